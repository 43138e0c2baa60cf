//! Evaluation terms: mobility, corners, stability, frontier and parity. Boards without a network are evaluated by a
//! weighted sum of these.

use super::DISC;
use crate::grid::Bits;
use crate::rules::othello::{Discs, Layout};
use crate::search::Score;

pub const TERMS: usize = 16;

/// Untrained weights, in discs, for the textbook searches. [`terms`] says what each is for.
pub const HEURISTIC: [f32; TERMS] =
    [1.0 / DISC as f32, 4.0, -2.0, 1.0, 7.0, -5.0, -1.5, 1.0, 0.25, -0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];

/// The squares that have names.
#[derive(Clone, Copy)]
pub struct Landmarks<B> {
    pub corners: B,
    edges: B,
    /// One square in from the edges.
    second_ring: B,
}

impl<B: Bits> Landmarks<B> {
    pub fn new(layout: &Layout<B>) -> Self {
        let last = layout.side - 1;
        let stride = layout.stride;
        let corners = B::bit(0) | B::bit(last) | B::bit(last * stride) | B::bit(last * stride + last);
        let edges = layout.all & !(layout.inner << stride & layout.inner >> stride);
        Landmarks { corners, edges, second_ring: layout.around(edges) & !edges }
    }
}

/// The terms of a position, given the squares where each player could move.
#[inline(always)]
pub fn terms<B: Bits>(layout: &Layout<B>, marks: &Landmarks<B>, discs: Discs<B>, moves: Discs<B>) -> [Score; TERMS] {
    let count = |bits: B| bits.count() as Score;
    let lead = |of: Discs<B>, within: B| count(of.own & within) - count(of.other & within);
    let each = |find: &dyn Fn(B) -> B| Discs { own: find(discs.own), other: find(discs.other) };
    let empty = layout.empty(discs);
    let by_empty_corner = layout.around(marks.corners & empty);
    [
        // Mobility, as a share of 20 discs: each move counts for more when there are few.
        20 * DISC * lead(moves, layout.all) / (count(moves.own) + count(moves.other) + 4),
        // Corners that can be taken at once, and those that the opponent could take.
        count(moves.own & marks.corners),
        count(moves.other & marks.corners),
        // Parity: who will play last, if nobody passes.
        count(empty) % 2 * 2 - 1,
        lead(discs, marks.corners),
        // X-squares and C-squares, which give a corner away.
        lead(discs, by_empty_corner & !marks.edges),
        lead(discs, by_empty_corner & marks.edges),
        lead(each(&|discs| stable_edges(layout, marks, discs)), layout.all),
        lead(discs, marks.edges),
        // Potential mobility: empty squares beside one's discs, which are moves that the opponent may get later.
        lead(each(&|discs| layout.around(discs)), empty),
        // The frontier: discs beside an empty square.
        lead(discs, layout.around(empty)),
        lead(discs, marks.second_ring),
        lead(discs, layout.all),
        // Moves that risk no corner, and moves onto an edge.
        lead(moves, !by_empty_corner),
        lead(moves, marks.edges & !by_empty_corner),
        // Having the move.
        1,
    ]
}

/// The edge discs that are joined to a corner of their own colour, and so can never be flipped.
#[inline(always)]
fn stable_edges<B: Bits>(layout: &Layout<B>, marks: &Landmarks<B>, discs: B) -> B {
    let mut stable = discs & marks.corners;
    loop {
        let grown = stable | (layout.beside(stable) | layout.above_and_below(stable)) & marks.edges & discs;
        if grown == stable {
            return stable;
        }
        stable = grown;
    }
}

/// The expected margin, with weights in discs.
#[inline(always)]
pub fn weigh(terms: [Score; TERMS], weights: &[f32; TERMS]) -> Score {
    (terms.iter().zip(weights).map(|(&term, weight)| term as f32 * weight).sum::<f32>() * DISC as f32) as Score
}
