//! Relevance zones (Wu and Lin, 2010): the points on which one more stone of the defender could spoil a proof.
//!
//! A stone spoils a proof only by standing where the attacker needs to, by helping the defender to a four, or in Caro
//! by closing an end of a row. Wherever the proof dismisses defences without trying them, one of those may come on top,
//! and so a weaker shape is enough.

use std::sync::Arc;

use foldhash::HashSet;

use super::tree::{Loss, Win};
use crate::engine::line::board::Board;
use crate::engine::line::crossing::Threats;
use crate::engine::line::search::Search;
use crate::engine::line::shape::Shape;
use crate::grid::{Color, Point, PointSet};

#[derive(Default)]
struct Zone {
    points: PointSet,
    /// The subtrees that are in it already, each with its number of extra stones.
    seen: HashSet<(*const Loss, usize)>,
}

/// The zone of a win for the side to move. A distant stone can change what Renju forbids, so a proof that depends on
/// that has the whole board for its zone.
pub fn relevance_zone(search: &mut Search, win: &Win) -> PointSet {
    let empty = search.board.empty_points();
    let mut zone = Zone::default();
    zone.widen(search, win, 1).map_or(empty, |()| zone.points.intersection(&empty))
}

impl Zone {
    /// Adds the points that matter if the defender has `extra` more stones. `None` if all do, or time has run out.
    fn widen(&mut self, search: &mut Search, win: &Win, extra: usize) -> Option<()> {
        let attacker = search.board.to_move();
        self.add_with_its_rows(&search.board, attacker, win.point);
        if win.then.plies == 0 {
            return Some(());
        }
        let maybe_forbidden = search.board.threats(attacker, win.point).has(Threats::MAYBE_FORBIDDEN);
        (search.meter.visit() && !maybe_forbidden && !win.then.traps).then_some(())?;
        self.add_steps_to_a_four(&search.board, !attacker, extra)?;
        if !self.seen.insert((Arc::as_ptr(&win.then), extra)) {
            return Some(());
        }
        search.with_stones(&[win.point], |search| self.widen_by_loss(search, &win.then, extra))
    }

    fn widen_by_loss(&mut self, search: &mut Search, loss: &Loss, extra: usize) -> Option<()> {
        let board = &mut search.board;
        let attacker = !board.to_move();
        if let Some(win) = &loss.after_null_move {
            board.null_move();
            let widened = self.widen(search, win, extra + 1);
            search.board.null_move();
            widened?;
        } else if board.present(attacker).has(Threats::FIVE) {
            board.points_with(attacker, Threats::FIVE).for_each(|point| self.add_with_its_rows(board, attacker, point));
        } else {
            // The threat is an open four, whose point and whose ends all make fours.
            board.points_with(attacker, Threats::FOUR).for_each(|point| self.add_with_its_rows(board, attacker, point));
            self.add_steps_to_a_four(board, !attacker, extra + 1)?;
        }
        let mut answers = loss.answers.iter();
        answers.try_for_each(|(defence, win)| search.with_stones(&[*defence], |search| self.widen(search, win, extra)))
    }

    /// Adds a point that the attacker needs, and in Caro all that could close a four or a five that it makes.
    fn add_with_its_rows(&mut self, board: &Board, attacker: Color, point: Point) {
        self.points.insert(point);
        if board.goal().can_be_enclosed {
            self.points = self.points.union(&board.with_its_lines(point, attacker, Shape::Four));
        }
    }

    /// Adds the points that could be among so many stones that together make a four.
    fn add_steps_to_a_four(&mut self, board: &Board, color: Color, stones: usize) -> Option<()> {
        let least = *[Shape::Four, Shape::Three, Shape::Two].get(stones - 1)?;
        let helps = |&point: &_| (0..4).any(|direction| board.crossings(point)[color].reaches(direction, least));
        board.empty_points().points().filter(helps).for_each(|point| self.points.insert(point));
        Some(())
    }
}
