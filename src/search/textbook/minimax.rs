//! Minimax (von Neumann, 1928; Shannon, 1950).
//!
//! Every score is from the root player's view. That player takes the highest, and assumes that the opponent takes
//! the lowest. Nothing is pruned and nothing is remembered, so every position is visited once for each path to it.

use super::Walk;
use super::deepening::{Scored, each_move};
use crate::grid::Move;
use crate::rules::Position;
use crate::search::Score;
use crate::search::score::INFINITY;

pub fn search_root<P: Position>(walk: &mut Walk<P>, moves: &[Move], depth: u32) -> Vec<Scored> {
    each_move(walk, moves, |walk, _| min(walk, depth - 1))
}

/// The root's player is to move.
fn max<P: Position>(walk: &mut Walk<P>, depth: u32) -> Score {
    if let Some(score) = walk.leaf(depth) {
        return score;
    }
    let mut highest = -INFINITY;
    for mv in walk.moves() {
        walk.play(mv);
        let score = min(walk, depth - 1);
        walk.undo(score);
        highest = highest.max(score);
        if walk.meter.stopped() {
            break;
        }
    }
    highest
}

/// The opponent is to move.
fn min<P: Position>(walk: &mut Walk<P>, depth: u32) -> Score {
    if let Some(score_for_opponent) = walk.leaf(depth) {
        return -score_for_opponent;
    }
    let mut lowest = INFINITY;
    for mv in walk.moves() {
        walk.play(mv);
        let score = max(walk, depth - 1);
        walk.undo(-score);
        lowest = lowest.min(score);
        if walk.meter.stopped() {
            break;
        }
    }
    lowest
}
