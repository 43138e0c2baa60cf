//! Monte Carlo ownership: who has each point at the end of many playouts.

use super::Survey;
use crate::engine::go::board::Board;
use crate::engine::go::playout::Policy;
use crate::grid::{Move, PointMap};
use crate::rules::{Position, go};

/// Runs playouts from `start` for as long as `more` allows, given their number so far. Returns that number too.
pub fn by_playouts<'a>(
    position: &'a go::Board,
    start: &Board,
    seed: u64,
    more: impl Fn(u32) -> bool,
) -> (Survey<'a>, u32) {
    let (mut playouts, mut lead, mut unowned) = (0, PointMap::filled(0), PointMap::filled(0));
    let (mut board, mut policy) = (start.clone(), Policy::new(seed));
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
    let mut survey = Survey { position, shares: PointMap::filled(0.0), neutral: PointMap::filled(false) };
    for point in position.size().points() {
        survey.shares[point] = lead[point] as f32 / playouts.max(1) as f32;
        survey.neutral[point] = 2 * unowned[point] > playouts;
    }
    (survey, playouts)
}
