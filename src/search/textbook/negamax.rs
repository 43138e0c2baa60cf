//! Negamax (Knuth and Moore, 1975): minimax in one function.
//!
//! Every score is from the view of the side to move. What is good for one player is as bad for the other, so both
//! take the highest of their children's scores, negated. It visits exactly the nodes that minimax does.

use super::Walk;
use super::deepening::{Scored, each_move};
use crate::grid::Move;
use crate::rules::Position;
use crate::search::Score;
use crate::search::score::INFINITY;

pub fn search_root<P: Position>(walk: &mut Walk<P>, moves: &[Move], depth: u32) -> Vec<Scored> {
    each_move(walk, moves, |walk, _| -negamax(walk, depth - 1))
}

fn negamax<P: Position>(walk: &mut Walk<P>, depth: u32) -> Score {
    if let Some(score) = walk.leaf(depth) {
        return score;
    }
    let mut best = -INFINITY;
    for mv in walk.moves() {
        walk.play(mv);
        let score = -negamax(walk, depth - 1);
        walk.undo(score);
        best = best.max(score);
        if walk.meter.stopped() {
            break;
        }
    }
    best
}
