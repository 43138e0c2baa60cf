//! Relevance zones (Wu and Lin, 2010): the points on which one more stone of the defender could spoil a proof.
//!
//! A stone spoils a proof only by standing where the attacker needs to, or by helping the defender to a four. Wherever
//! the proof dismisses defences without trying them, one of those may come on top, and so a weaker shape is enough.

use super::proof::Win;
use crate::engine::line::board::Board;
use crate::engine::line::crossing::Threats;
use crate::engine::line::search::Search;
use crate::engine::line::shape::Shape;
use crate::grid::{Color, PointSet};

/// The zone of a win for the side to move. A distant stone can change what Renju forbids, so a proof that depends on
/// that has the whole board for its zone.
pub fn relevance_zone(search: &mut Search, win: &Win) -> PointSet {
    let empty = search.board.empty_points();
    let mut zone = PointSet::default();
    if widen(search, win, 1, &mut zone).is_none() {
        return empty;
    }
    zone.intersection(&empty)
}

/// Adds the points that matter if the defender has `extra` more stones. `None` if all do, or time has run out.
fn widen(search: &mut Search, win: &Win, extra: usize, zone: &mut PointSet) -> Option<()> {
    let attacker = search.board.to_move();
    zone.insert(win.point);
    if win.then.plies == 0 {
        return Some(());
    }
    let maybe_forbidden = search.board.threats(attacker, win.point).has(Threats::MAYBE_FORBIDDEN);
    (search.meter.visit() && !maybe_forbidden && !win.then.traps).then_some(())?;
    add_steps_to_a_four(&search.board, !attacker, extra, zone)?;
    search.board.play(win.point);
    let mut after_the_move = || {
        let board = &mut search.board;
        if let Some(win) = &win.then.after_null_move {
            board.null_move();
            let widened = widen(search, win, extra + 1, zone);
            search.board.null_move();
            widened?;
        } else if board.present(attacker).has(Threats::FIVE) {
            *zone = zone.union(&board.points_with(attacker, Threats::FIVE));
        } else {
            // The threat is an open four, whose point and whose ends all make fours.
            *zone = zone.union(&board.points_with(attacker, Threats::FOUR));
            add_steps_to_a_four(board, !attacker, extra + 1, zone)?;
        }
        win.then.answers.iter().try_for_each(|(defence, win)| {
            search.board.play(*defence);
            let widened = widen(search, win, extra, zone);
            search.board.undo();
            widened
        })
    };
    let widened = after_the_move();
    search.board.undo();
    widened
}

/// Adds the points that could be among so many stones that together make a four.
fn add_steps_to_a_four(board: &Board, color: Color, stones: usize, zone: &mut PointSet) -> Option<()> {
    let least = *[Shape::Four, Shape::Three, Shape::Two].get(stones - 1)?;
    let helps = |&point: &_| (0..4).any(|direction| board.crossings(point)[color].reaches(direction, least));
    board.empty_points().points().filter(helps).for_each(|point| zone.insert(point));
    Some(())
}
