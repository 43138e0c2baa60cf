//! The patterns of the [narrow network](super::network). A pattern's index is read as for the NNUE.

use super::lanes::{Lanes, SquareWeights};
use super::nnue::features::{mirrored_configurations, points};
use crate::grid::{Point, Size, Symmetry};
use crate::rules::othello::Layout;

/// A pattern and its reflections, which share their embeddings.
struct PatternFamily {
    copies: usize,
    on_8x8: &'static str,
    /// No longer than the pattern on 8x8, whose room in a table it takes.
    on_6x6: &'static str,
}

const FAMILIES: [PatternFamily; 11] = [
    PatternFamily { copies: 4, on_8x8: "a1 b1 a2 b2 c1 a3 c2 b3 c3", on_6x6: "a1 b1 a2 b2 c1 a3 c2 b3 c3" },
    PatternFamily { copies: 8, on_8x8: "a1 b1 a2 b2 c1 c2 d1 d2 e1 e2", on_6x6: "a1 b1 a2 b2 c1 c2 d1 d2" },
    PatternFamily { copies: 4, on_8x8: "a1 h1 b2 g2 b1 g1 c1 f1 d1 e1", on_6x6: "a1 f1 b2 e2 b1 e1 c1 d1" },
    PatternFamily { copies: 4, on_8x8: "a1 b1 a2 b2 c1 a3 d1 a4 c2 b3", on_6x6: "a1 b1 a2 b2 c1 a3 d1 a4" },
    PatternFamily { copies: 4, on_8x8: "a2 b2 c2 d2 e2 f2 g2 h2", on_6x6: "a2 b2 c2 d2 e2 f2" },
    PatternFamily { copies: 4, on_8x8: "a3 b3 c3 d3 e3 f3 g3 h3", on_6x6: "a3 b3 c3 d3 e3 f3" },
    PatternFamily { copies: 4, on_8x8: "a4 b4 c4 d4 e4 f4 g4 h4", on_6x6: "c1 d1 b2 c2 d2 e2 c3 d3" },
    PatternFamily { copies: 2, on_8x8: "a1 b2 c3 d4 e5 f6 g7 h8", on_6x6: "a1 b2 c3 d4 e5 f6" },
    PatternFamily { copies: 4, on_8x8: "b1 c2 d3 e4 f5 g6 h7", on_6x6: "b1 c2 d3 e4 f5" },
    PatternFamily { copies: 4, on_8x8: "c1 d2 e3 f4 g5 h6", on_6x6: "c1 d2 e3 f4" },
    PatternFamily { copies: 4, on_8x8: "d1 e2 f3 g4 h5", on_6x6: "d1 e2 f3" },
];
const PATTERNS: usize = 46;
/// The features that are active in one position: one for each pattern, and twice over one for the players' mobility,
/// which needs twice the range. So many 16-bit numbers fill three AVX2 registers.
pub const LANES: usize = PATTERNS + 2;
/// More moves than this count as this many.
const MOST_MOVES: u32 = 31;
const MOBILITY_FEATURES: u32 = (MOST_MOVES + 1).pow(2);

/// Where in a table the embedding of each empty pattern lies, and the table's length. Those for mobility come first.
const CENTRES_AND_PLACES: ([u32; LANES], u32) = {
    let mut centres = [0; LANES];
    let mut pattern = 0;
    let mut family = 0;
    let mut start = MOBILITY_FEATURES;
    while family < FAMILIES.len() {
        let configurations = 3u32.pow(FAMILIES[family].on_8x8.len().div_ceil(3) as u32);
        let last = pattern + FAMILIES[family].copies;
        while pattern < last {
            centres[pattern] = start + configurations / 2;
            pattern += 1;
        }
        family += 1;
        start += configurations;
    }
    (centres, start)
};
const CENTRES: [u32; LANES] = CENTRES_AND_PLACES.0;
pub const PLACES: usize = CENTRES_AND_PLACES.1 as usize;

/// The index of each pattern's configuration.
pub type PatternIndices = Lanes<LANES>;

/// The places in a table of a position's embeddings, given how many moves each player has.
#[inline(always)]
pub fn places(indices: &PatternIndices, [own, other]: [u32; 2]) -> [u32; LANES] {
    let mut places = CENTRES;
    for (place, &number) in places.iter_mut().zip(&indices.0) {
        *place = place.wrapping_add_signed(number.into());
    }
    places[PATTERNS..].fill(own.min(MOST_MOVES) * (MOST_MOVES + 1) + other.min(MOST_MOVES));
    places
}

/// The patterns of one size of board.
pub struct Patterns {
    /// What a disc of the mover on each square adds to each pattern's index.
    pub digits: SquareWeights<LANES>,
    /// For each place in a table, the number of its feature. Configurations that mirror each other share one.
    feature_numbers: Vec<u32>,
    feature_count: usize,
}

impl Patterns {
    pub fn new(size: Size) -> Patterns {
        let layout = Layout::<u64>::new(size);
        let mut digits = SquareWeights([Lanes::ZERO; 64]);
        let mut feature_count = MOBILITY_FEATURES as usize;
        let mut feature_numbers: Vec<u32> = (0..feature_count as u32).collect();
        feature_numbers.resize(PLACES, 0);
        let mut pattern = 0;
        for family in FAMILIES {
            let (copies, mirror) = reflect(size, if size.width() == 8 { family.on_8x8 } else { family.on_6x6 });
            assert_eq!(copies.len(), family.copies);
            let mirrored = mirrored_configurations(&mirror);
            let numbers = &mut feature_numbers[CENTRES[pattern] as usize - mirrored.len() / 2..];
            for (configuration, twin) in mirrored.iter().map(|&twin| twin as usize).enumerate() {
                numbers[configuration] = if twin < configuration { numbers[twin] } else { feature_count as u32 };
                feature_count += usize::from(twin >= configuration);
            }
            for copy in copies {
                for (point, digit) in copy.into_iter().zip(0..) {
                    digits.0[layout.square(point) as usize].0[pattern] = 3i16.pow(digit);
                }
                pattern += 1;
            }
        }
        Patterns { digits, feature_numbers, feature_count }
    }

    /// How many different features there are.
    pub fn feature_count(&self) -> usize {
        self.feature_count
    }

    pub fn feature_numbers(&self) -> &[u32] {
        &self.feature_numbers
    }
}

/// A pattern's copies on different squares, and the order of its own squares when it is mirrored onto itself.
fn reflect(size: Size, names: &str) -> (Vec<Vec<Point>>, Vec<usize>) {
    let points = points(names);
    let mut copies = Vec::<Vec<Point>>::new();
    let mut mirror = (0..points.len()).collect::<Vec<_>>();
    for symmetry in Symmetry::all(size) {
        let image: Vec<Point> = points.iter().map(|&point| symmetry.apply(point)).collect();
        let order: Option<Vec<usize>> = image.iter().map(|point| points.iter().position(|own| own == point)).collect();
        mirror = order.map_or(mirror.clone(), |order| order.max(mirror));
        if !copies.iter().any(|copy| image.iter().all(|point| copy.contains(point))) {
            copies.push(image);
        }
    }
    (copies, mirror)
}
