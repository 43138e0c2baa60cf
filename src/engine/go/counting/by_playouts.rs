//! Monte Carlo ownership: who has each point at the end of many playouts.

use super::FinalStatus;
use crate::engine::go::board::Board;
use crate::engine::go::playout::PlayoutPolicy;
use crate::grid::{Move, PointMap};
use crate::rules::{Position, go};

/// Runs playouts from `start` for as long as `more` allows, given their number so far. Returns that number too.
pub fn by_playouts<'a>(
    position: &'a go::Board,
    start: &Board,
    seed: u64,
    more: impl Fn(u32) -> bool,
) -> (FinalStatus<'a>, u32) {
    let mut playouts = 0;
    let mut lead = PointMap::filled(0);
    let mut unowned = PointMap::filled(0);
    let mut board = start.clone();
    let mut policy = PlayoutPolicy::new(seed);
    while more(playouts) {
        board.copy_from(start);
        // The players take turns to begin, so that the move itself favours neither.
        if playouts % 2 == 1 {
            board.play(Move::Pass);
        }
        policy.play_out(&mut board, |_, _| {});
        for point in position.size().points() {
            match board.owner(point) {
                Some(owner) => lead[point] += owner.sign(),
                None => unowned[point] += 1,
            }
        }
        playouts += 1;
    }
    let mut final_status = FinalStatus::blank(position);
    for point in position.size().points() {
        final_status.black_ownership[point] = lead[point] as f32 / playouts.max(1) as f32;
        final_status.neutral[point] = 2 * unowned[point] > playouts;
    }
    (final_status, playouts)
}
