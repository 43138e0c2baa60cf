//! Alpha-beta pruning (Knuth and Moore, 1975), with greedy move ordering.
//!
//! `alpha` is what the side to move can already get elsewhere, and `beta` is the most that the opponent will allow.
//! Once a move reaches `beta`, the opponent will avoid this position, and its other moves need no look. The value is
//! that of minimax. The sooner the best move is tried the more is cut off, so moves go in the order of their
//! evaluation after one ply.

use super::deepening::{Scored, each_move};
use super::{Order, Walk};
use crate::grid::Move;
use crate::rules::Position;
use crate::search::Score;
use crate::search::score::INFINITY;

/// Finds the best move. The others get only a bound: they are shown to be no better.
pub fn search_root<P: Position>(walk: &mut Walk<P>, moves: &[Move], depth: u32) -> Vec<Scored> {
    walk.note(|notes| notes.window = Some([-INFINITY, INFINITY]));
    each_move(walk, moves, |walk, best| -alphabeta(walk, depth - 1, -INFINITY, -best))
}

/// MultiPV: finds the value of every move, by giving each the full window.
pub fn search_multi_pv<P: Position>(walk: &mut Walk<P>, moves: &[Move], depth: u32) -> Vec<Scored> {
    each_move(walk, moves, |walk, _| -alphabeta(walk, depth - 1, -INFINITY, INFINITY))
}

fn alphabeta<P: Position>(walk: &mut Walk<P>, depth: u32, alpha: Score, beta: Score) -> Score {
    walk.note(|notes| notes.window = Some([alpha, beta]));
    if let Some(score) = walk.leaf(depth) {
        return score;
    }
    let mut moves = walk.moves();
    // On the last ply, ordering would evaluate the very leaves that a cut-off saves.
    if depth > 1 && walk.manner.order == Order::Own {
        walk.order_greedily(&mut moves);
    }
    let mut best = -INFINITY;
    for (index, &mv) in moves.iter().enumerate() {
        walk.play(mv);
        let score = -alphabeta(walk, depth - 1, -beta, -alpha.max(best));
        walk.undo(score);
        best = best.max(score);
        if walk.meter.stopped() {
            break;
        } else if best >= beta {
            walk.skip(moves[index + 1..].iter().copied());
            break;
        }
    }
    best
}
