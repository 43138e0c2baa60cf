//! What the NNUE sees of a position: patterns of discs (after Buro, 1997), and where each player can move.
//!
//! The board has eight symmetries, and the network looks at it through each. Every such *view* has the same features,
//! which lie mostly by the corner A1 and the first row. Each family of features is its own mirror image about some
//! axis, so one reading of the board serves two views, and four readings serve all.

use std::array;

use crate::engine::othello::lanes::{Lanes, SquareWeights};
use crate::grid::{Point, Size, Symmetry};
use crate::rules::othello::{Discs, Layout, transposed};

pub const VIEWS: usize = 8;
/// The readings of one family.
pub const COPIES: usize = VIEWS / 2;

/// The line about which a family is symmetric.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Upright,
    ThroughA1,
    AcrossA1,
}

impl Axis {
    pub const fn of(family: usize) -> Axis {
        match family {
            0..4 => Axis::ThroughA1,
            4..7 => Axis::AcrossA1,
            _ => Axis::Upright,
        }
    }

    /// For each reading, the view that reads it as it is and the one that reads it mirrored. Views are numbered as
    /// [`Symmetry::all`] has them.
    pub const fn views(self) -> [[usize; 2]; COPIES] {
        match self {
            Axis::Upright => [[0, 1], [2, 3], [4, 5], [6, 7]],
            Axis::ThroughA1 => [[0, 4], [1, 6], [2, 5], [3, 7]],
            Axis::AcrossA1 => [[0, 7], [1, 5], [2, 6], [3, 4]],
        }
    }
}

/// A pattern is a fixed group of squares, here on 8x8 and on 6x6. Its index is a number in base three, whose digits are
/// 1 for the mover's disc, 0 for an empty square and -1 for the opponent's. Both sizes take the room of the first.
const PATTERNS: [[&str; 2]; 12] = [
    ["a1 b1 a2 b2 c1 a3 c2 b3 c3", "a1 b1 a2 b2 c1 a3 c2 b3 c3"],
    ["a1 b1 a2 b2 c1 a3 d1 a4 c2 b3", "a1 b1 a2 b2 c1 a3 d1 a4"],
    ["b2 c2 b3 d2 b4 c3 d3 c4", "b2 c2 b3 d2 b4 c3"],
    ["a1 b2 c3 d4 e5 f6 g7 h8", "a1 b2 c3 d4 e5 f6"],
    ["b1 c2 d3 e4 f5 g6 h7", "b1 c2 d3 e4 f5"],
    ["c1 d2 e3 f4 g5 h6", "c1 d2 e3 f4"],
    ["d1 e2 f3 g4 h5", "d1 e2 f3"],
    ["a1 h1 b1 g1 c1 f1 d1 e1 b2 g2", "a1 f1 b1 e1 c1 d1 b2 e2"],
    ["c1 d1 e1 f1 c2 d2 e2 f2", "c1 d1 b2 c2 d2 e2"],
    ["a2 b2 c2 d2 e2 f2 g2 h2", "a2 b2 c2 d2 e2 f2"],
    ["a3 b3 c3 d3 e3 f3 g3 h3", "a3 b3 c3 d3 e3 f3"],
    ["a4 b4 c4 d4 e4 f4 g4 h4", "c1 d1 c2 d2 c3 d3"],
];
/// The readings of patterns in one position.
pub const INDICES: usize = COPIES * PATTERNS.len();
/// After the patterns come the moves of each player in the first row and in the second, and last the two mobilities.
pub const FAMILIES: usize = PATTERNS.len() + 5;
/// More moves than this count as this many.
const MOST_MOVES: u32 = 31;
/// A pattern of more squares has too many configurations to learn each alone. So each also takes on the embedding of
/// a *factor*: the configuration of the pattern without its last two squares.
const LONGEST_UNFACTORED: usize = 8;

/// How many places in the table a family takes.
const fn room(family: usize) -> usize {
    match family {
        _ if family < PATTERNS.len() => 3usize.pow(PATTERNS[family][0].len().div_ceil(3) as u32),
        _ if family < FAMILIES - 1 => 256,
        _ => (MOST_MOVES as usize + 1).pow(2),
    }
}

/// The place of each family's index 0 in a table, and the table's length. The margins at both ends let the compiler see
/// that no 16-bit index leads outside.
const ORIGINS_AND_PLACES: ([usize; FAMILIES], usize) = {
    let (mut origins, mut start, mut family) = ([0; FAMILIES], 1 << 15, 0);
    while family < FAMILIES {
        origins[family] = start + if family < PATTERNS.len() { room(family) / 2 } else { 0 };
        start += room(family);
        family += 1;
    }
    (origins, start + (1 << 15))
};
const ORIGINS: [usize; FAMILIES] = ORIGINS_AND_PLACES.0;
pub const PLACES: usize = ORIGINS_AND_PLACES.1;

/// The indices of a position's readings.
pub struct Readings<'a> {
    patterns: &'a [i16; INDICES],
    moves: [[i16; COPIES]; FAMILIES - PATTERNS.len()],
}

impl<'a> Readings<'a> {
    /// `moves` are the squares where each player could play.
    #[inline(always)]
    pub fn new(layout: &Layout<u64>, patterns: &'a [i16; INDICES], moves: Discs<u64>) -> Self {
        let rows = |rows: u64, columns: u64, inward: u32| {
            let (near, far) = (8 * inward, 8 * (layout.side - 1 - inward));
            let byte = |bits: u64| i16::from(bits as u8);
            [byte(rows >> near), byte(rows >> far), byte(columns >> near), byte(columns >> far)]
        };
        let (own, other) = (transposed(moves.own), transposed(moves.other));
        let mobility = |moves: u64| moves.count_ones().min(MOST_MOVES);
        let moves = [
            rows(moves.own, own, 0),
            rows(moves.other, other, 0),
            rows(moves.own, own, 1),
            rows(moves.other, other, 1),
            [(mobility(moves.own) * (MOST_MOVES + 1) + mobility(moves.other)) as i16; COPIES],
        ];
        Readings { patterns, moves }
    }

    #[inline(always)]
    pub fn place(&self, family: usize, copy: usize) -> usize {
        let index = match family.checked_sub(PATTERNS.len()) {
            None => self.patterns[COPIES * family + copy],
            Some(later) => self.moves[later][copy],
        };
        ORIGINS[family].wrapping_add_signed(index.into())
    }
}

/// One configuration of one family, and the numbers of the features that it shows.
#[derive(Clone, Copy)]
pub struct Configuration {
    pub place: u32,
    /// To the view that reads it as it is, and to the one that reads it mirrored.
    pub features: [u32; 2],
    pub factors: Option<[u32; 2]>,
}

/// The families on one size of board.
pub struct Families {
    /// What a disc adds to the index of each reading.
    pub digits: SquareWeights<INDICES>,
    /// For each family, each configuration's mirror image. Both are counted from the family's first.
    mirrors: [Vec<u32>; FAMILIES],
}

impl Families {
    pub fn exist_for(size: Size) -> bool {
        size.is_square() && matches!(size.width(), 6 | 8)
    }

    pub fn new(size: Size) -> Families {
        let (layout, side) = (Layout::<u64>::new(size), size.width());
        let symmetries: Vec<Symmetry> = Symmetry::all(size).collect();
        let mut digits = SquareWeights([Lanes::ZERO; 64]);
        let mirrors = array::from_fn(|family| match PATTERNS.get(family) {
            Some(pattern) => {
                let points = points(pattern[usize::from(side == 6)]);
                let views = Axis::of(family).views();
                for (copy, [view, _]) in views.into_iter().enumerate() {
                    for (&point, digit) in points.iter().zip(0..) {
                        let square = layout.square(symmetries[view].apply(point));
                        digits.0[square as usize].0[COPIES * family + copy] = 3i16.pow(digit);
                    }
                }
                let twin = |&point: &Point| points.iter().position(|&own| own == symmetries[views[0][1]].apply(point));
                mirrored_configurations(&points.iter().map(twin).collect::<Option<Vec<_>>>().expect("it is symmetric"))
            }
            None if family < FAMILIES - 1 => (0..1u32 << side).map(|row| row.reverse_bits() >> (32 - side)).collect(),
            None => (0..room(family) as u32).collect(),
        });
        Families { digits, mirrors }
    }

    /// How many factors a family of so many configurations has.
    fn factor_count(configurations: usize) -> usize {
        if configurations > 3usize.pow(LONGEST_UNFACTORED as u32) { configurations / 9 } else { 0 }
    }

    #[inline]
    pub fn is_factored(&self, family: usize) -> bool {
        Families::factor_count(self.mirrors[family].len()) > 0
    }

    /// Features are numbered family by family, each one's factors after its configurations.
    pub fn feature_count(&self) -> usize {
        self.mirrors.iter().map(|mirror| mirror.len() + Families::factor_count(mirror.len())).sum()
    }

    pub fn for_each(&self, mut visit: impl FnMut(Configuration)) {
        let mut first = 0;
        for (family, mirror) in self.mirrors.iter().enumerate() {
            let start = ORIGINS[family] - if family < PATTERNS.len() { mirror.len() / 2 } else { 0 };
            let (count, factors) = (mirror.len() as u32, Families::factor_count(mirror.len()) as u32);
            for (own, &twin) in (0..).zip(mirror) {
                visit(Configuration {
                    place: start as u32 + own,
                    features: [first + own, first + twin],
                    factors: (factors > 0).then(|| [own, twin].map(|number| first + count + number % factors)),
                });
            }
            first += count + factors;
        }
    }
}

/// For each view, the square of its own at which it sees each square of the board.
pub fn seen_squares(size: Size) -> [[usize; 64]; VIEWS] {
    let layout = Layout::<u64>::new(size);
    let mut seen = [[0; 64]; VIEWS];
    for (view, symmetry) in Symmetry::all(size).enumerate() {
        for point in size.points() {
            seen[view][layout.square(symmetry.apply(point)) as usize] = layout.square(point) as usize;
        }
    }
    seen
}

pub fn points(names: &str) -> Vec<Point> {
    names.split(' ').map(|name| name.parse().expect("a square")).collect()
}

/// For each configuration, counted from zero, the one that has its digits in the mirrored order.
pub fn mirrored_configurations(mirror: &[usize]) -> Vec<u32> {
    mirror.iter().fold(vec![0], |lower, &digit| {
        let unit = 3u32.pow(digit as u32);
        (0..3).flat_map(|value| lower.iter().map(move |configuration| configuration + value * unit)).collect()
    })
}
