//! A written evaluation for any size: what a club player looks at, in parts of a disc.

use super::DISC;
use crate::grid::Bits;
use crate::rules::othello::{Discs, Geometry, Layout};
use crate::search::Score;

/// The worth of having all the moves while the opponent has none. Each move counts for more when there are few.
const MOBILITY: Score = 20 * DISC;
/// For each empty square next to the opponent's discs: a move that may open later.
const POTENTIAL_MOBILITY: Score = DISC / 2;
const CORNER: Score = 7 * DISC;
/// For a corner that can be taken at once.
const CORNER_MOVE: Score = 2 * DISC;
/// For a disc diagonally next to an empty corner.
const X_SQUARE: Score = -5 * DISC;
/// For a disc on the edge next to an empty corner.
const C_SQUARE: Score = -3 * DISC / 2;
/// For an edge disc joined to its own corner, which can never be flipped.
const STABLE_EDGE: Score = DISC;
const EDGE: Score = DISC / 4;
/// For being the one who will play last, if nobody passes.
const PARITY: Score = DISC;

/// The squares that the evaluation treats specially.
#[derive(Clone, Copy)]
pub struct Landmarks<B> {
    pub corners: B,
    edges: B,
}

impl<B: Bits> Landmarks<B> {
    pub fn new(layout: &Layout<B>) -> Self {
        let (last, stride) = (layout.side - 1, layout.stride);
        let corners = B::bit(0) | B::bit(last) | B::bit(last * stride) | B::bit(last * stride + last);
        Landmarks { corners, edges: layout.all & !(layout.inner << stride & layout.inner >> stride) }
    }
}

/// The expected final margin of the side to move.
#[inline(always)]
pub fn evaluate<G: Geometry>(geometry: &G, landmarks: &Landmarks<G::Bits>, discs: Discs<G::Bits>) -> Score {
    let layout = geometry.layout();
    let (own_moves, other_moves) = (geometry.moves(discs), geometry.moves(discs.passed()));
    if !(own_moves | other_moves).any() {
        return discs.margin(layout.squares()) * DISC;
    }
    let (own_count, other_count) = (count(own_moves), count(other_moves));
    let empty = layout.empty(discs);
    let parity = if count(empty) % 2 == 1 { PARITY } else { -PARITY };
    let score = MOBILITY * (own_count - other_count) / (own_count + other_count + 4)
        + CORNER_MOVE * (2 * count(own_moves & landmarks.corners) - count(other_moves & landmarks.corners))
        + standing(layout, landmarks, discs.own, empty)
        - standing(layout, landmarks, discs.other, empty)
        + parity;
    // An estimate must never outrank a wipe-out.
    let most = layout.squares() as Score * DISC - DISC;
    score.clamp(-most, most)
}

#[inline(always)]
fn count(bits: impl Bits) -> Score {
    bits.count() as Score
}

/// The worth of one player's discs by where they stand.
#[inline(always)]
fn standing<B: Bits>(layout: &Layout<B>, &Landmarks { corners, edges }: &Landmarks<B>, discs: B, empty: B) -> Score {
    let exposed = discs & layout.around(corners & empty);
    let mut stable = discs & corners;
    loop {
        let grown = stable | (layout.beside(stable) | layout.above_and_below(stable)) & edges & discs;
        if grown == stable {
            break;
        }
        stable = grown;
    }
    CORNER * count(discs & corners)
        + X_SQUARE * count(exposed & !edges)
        + C_SQUARE * count(exposed & edges)
        + STABLE_EDGE * count(stable)
        + EDGE * count(discs & edges)
        - POTENTIAL_MOBILITY * count(layout.around(discs) & empty)
}
