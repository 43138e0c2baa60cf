//! MoGo's 3x3 patterns, for contact fights: hane, cuts, and blocks on the edge.
//!
//! Answering locally with such shapes is what makes a playout look like Go (Gelly, Wang, Munos and Teytaud, 2006).
//! A point that is urgent for one player is urgent for the other, so colours are interchangeable.

use std::sync::LazyLock;

use crate::engine::go::board::Board;
use crate::grid::Cell::{self, Black, Edge, Empty, White};
use crate::grid::{Point, Step};

/// Clockwise from the north.
const RING: [Step; 8] = [
    Step::new(0, 1),
    Step::new(1, 1),
    Step::new(1, 0),
    Step::new(1, -1),
    Step::new(0, -1),
    Step::new(-1, -1),
    Step::new(-1, 0),
    Step::new(-1, 1),
];

/// A bit for each of the 65,536 rings, two bits a cell.
pub struct Patterns([u64; 1024]);

impl Patterns {
    pub fn get() -> &'static Patterns {
        static PATTERNS: LazyLock<Patterns> = LazyLock::new(Patterns::new);
        &PATTERNS
    }

    /// Tests each ring in one orientation, and marks all its turns, reflections and colourings.
    fn new() -> Patterns {
        let mut bits = [0; 1024];
        for number in 0..1usize << 16 {
            let ring: [Cell; 8] = std::array::from_fn(|n| [Empty, Black, White, Edge][number >> (2 * n) & 3]);
            if is_urgent(ring) {
                let swapped = ring.map(|cell| cell.stone().map_or(cell, |color| (!color).into()));
                for (ring, turn) in [ring, swapped].into_iter().flat_map(|ring| [0, 2, 4, 6].map(|turn| (ring, turn))) {
                    for code in [code(|n| ring[(turn + n) % 8]), code(|n| ring[(turn + 8 - n) % 8])] {
                        bits[code / 64] |= 1 << (code % 64);
                    }
                }
            }
        }
        Patterns(bits)
    }

    #[inline]
    pub fn matches(&self, board: &Board, point: Point) -> bool {
        let code = code(|n| board.cell(point + RING[n]));
        self.0[code / 64 % 1024] >> (code % 64) & 1 != 0
    }
}

#[inline]
fn code(cell: impl Fn(usize) -> Cell) -> usize {
    (0..8).fold(0, |code, n| code | (cell(n) as usize) << (2 * n))
}

fn is_urgent([n, ne, e, se, s, sw, w, nw]: [Cell; 8]) -> bool {
    if [n, e, w].contains(&Edge) {
        return false;
    }
    if s == Edge {
        let crawls_under = nw == Black && n == Empty && w == White && e == Empty;
        let blocks = n == Black && e == White && (w != Black || ne == White);
        let descends = n == Black && ne == White && (e != White || w == Black);
        return crawls_under || blocks || descends;
    }
    // Black's stone in the north-west touches White's in the north.
    let contact = nw == Black && n == White;
    let hane = contact && w == Empty && e == Empty && (ne == Black || s == Empty);
    let bend = contact && w == Black && e == Empty && s == Empty;
    // The cut is pointless where White has a tiger's mouth.
    let cut = contact && w == White && !matches!((e, s), (White, Empty) | (Empty, White));
    let pushes_through = n == Black && w == White && e == White && ![sw, s, se].contains(&White);
    hane || bend || cut || pushes_through
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::go::board::tests::pictured;
    use crate::rules::testing::point;

    #[test]
    fn shapes_match_in_any_orientation_and_colour() {
        let urgent = |picture| Patterns::get().matches(&pictured(picture), point("c3"));
        assert!(urgent("..... .XO.. ..... ..... ....."), "hane");
        assert!(urgent("..... ..... ...X. ...O. ....."), "hane, turned and swapped");
        assert!(urgent("..... .XO.. .O... ..... ....."), "cut");
        assert!(!urgent("..... .XO.. .O.O. ..... ....."), "tiger's mouth");
        assert!(!urgent("..... .X... ..... ..... ....."), "no contact");
    }
}
