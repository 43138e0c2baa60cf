//! Pattern features (after Buro, 1997), by which the network sees 8x8 and 6x6.
//!
//! A pattern is a fixed group of squares, such as an edge or a corner, and each configuration of it is a feature with
//! an embedding in the network's table. Its pattern index is a number in base three whose digits are 1 for the mover's
//! disc, 0 for an empty square and -1 for the opponent's. So a move only adds to the indices, and the other player's
//! view is their negation.

use crate::grid::{Bits, Point, Size, Symmetry};
use crate::rules::othello::{Discs, Layout};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub struct PatternIndices([i16; LANES]);

impl PatternIndices {
    /// Lane by lane, which the compiler turns into vector instructions.
    #[inline(always)]
    fn plus(mut self, other: PatternIndices) -> PatternIndices {
        for lane in 0..LANES {
            self.0[lane] = self.0[lane].wrapping_add(other.0[lane]);
        }
        self
    }

    /// As the other player sees them.
    #[inline(always)]
    pub fn passed(mut self) -> PatternIndices {
        for number in &mut self.0 {
            *number = number.wrapping_neg();
        }
        self
    }

    /// The places in a table of a position's embeddings, given how many moves each player has.
    #[inline(always)]
    pub fn places(&self, [own, other]: [u32; 2]) -> [u32; LANES] {
        let mut places = CENTRES;
        for (place, &number) in places.iter_mut().zip(&self.0) {
            *place = place.wrapping_add_signed(number.into());
        }
        places[PATTERNS..].fill(own.min(MOST_MOVES) * (MOST_MOVES + 1) + other.min(MOST_MOVES));
        places
    }
}

/// The patterns of one size of board.
pub struct Patterns {
    /// What a disc of the mover on each square adds to each pattern's index.
    digits: [PatternIndices; 64],
    /// For each place in a table, the number of its feature. Configurations that mirror each other share one.
    feature_numbers: Vec<u32>,
    feature_count: usize,
}

impl Patterns {
    pub fn exist_for(size: Size) -> bool {
        matches!(size.width(), 6 | 8)
    }

    pub fn new(size: Size) -> Patterns {
        let layout = Layout::<u64>::new(size);
        let mut digits = [PatternIndices([0; LANES]); 64];
        let mut feature_count = MOBILITY_FEATURES as usize;
        let mut feature_numbers: Vec<u32> = (0..feature_count as u32).collect();
        feature_numbers.resize(PLACES, 0);
        let mut pattern = 0;
        for family in FAMILIES {
            let (copies, mirror) = reflect(size, if size.width() == 8 { family.on_8x8 } else { family.on_6x6 });
            assert_eq!(copies.len(), family.copies);
            let mirrored = mirrored_configurations(&mirror);
            let numbers = &mut feature_numbers[CENTRES[pattern] as usize - mirrored.len() / 2..];
            for (configuration, &twin) in mirrored.iter().enumerate() {
                numbers[configuration] = if twin < configuration { numbers[twin] } else { feature_count as u32 };
                feature_count += usize::from(twin >= configuration);
            }
            for copy in copies {
                for (point, digit) in copy.into_iter().zip(0..) {
                    digits[layout.square(point) as usize].0[pattern] = 3i16.pow(digit);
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

    /// The numbers of a position's features.
    #[inline(always)]
    pub fn active_features(&self, indices: &PatternIndices, mobility: [u32; 2]) -> [u32; LANES] {
        let mut numbers = indices.places(mobility);
        for number in &mut numbers {
            *number = self.feature_numbers[*number as usize];
        }
        numbers
    }

    #[inline(always)]
    fn sum(&self, mut squares: u64) -> PatternIndices {
        let mut sum = PatternIndices([0; LANES]);
        while let Some(square) = squares.pop() {
            sum = sum.plus(self.digits[square as usize % 64]);
        }
        sum
    }

    #[inline(always)]
    pub fn indices(&self, discs: Discs<u64>) -> PatternIndices {
        self.sum(discs.own).plus(self.sum(discs.other).passed())
    }

    /// The indices after a move, as the next player sees them. A flip changes a digit from -1 to 1.
    #[inline(always)]
    pub fn played(&self, indices: &PatternIndices, square: u32, flips: u64) -> PatternIndices {
        let flipped = self.sum(flips);
        indices.plus(self.digits[square as usize % 64]).plus(flipped).plus(flipped).passed()
    }
}

/// A pattern's copies on different squares, and the order of its own squares when it is mirrored onto itself.
fn reflect(size: Size, names: &str) -> (Vec<Vec<Point>>, Vec<usize>) {
    let points: Vec<Point> = names.split(' ').map(|name| name.parse().expect("a square")).collect();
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

/// For each configuration, counted from zero, the one that has its digits in the mirrored order.
fn mirrored_configurations(mirror: &[usize]) -> Vec<usize> {
    mirror.iter().fold(vec![0], |lower, &digit| {
        let unit = 3usize.pow(digit as u32);
        (0..3).flat_map(|value| lower.iter().map(move |configuration| configuration + value * unit)).collect()
    })
}
