//! Counting a game of Go from what engines say about its stones.

use std::time::Instant;

use super::dialect::Dialect;
use super::verdict::Fault;
use crate::grid::{Cell, Point, PointMap};
use crate::rules::{Game, Position};
use crate::rules::{Status, go};

/// One engine's view of every stone.
#[derive(Clone)]
pub struct Opinion(pub PointMap<Status>);

impl Opinion {
    pub fn all_alive() -> Opinion {
        Opinion(PointMap::filled(Status::Alive))
    }

    /// Asks an engine; `None` if it will not say. Naming one stone of a chain names it all.
    pub fn of(
        engine: &mut dyn Dialect,
        game: &Game,
        board: &go::Board,
        deadline: Instant,
    ) -> Result<Option<Opinion>, Fault> {
        let Some(engine) = engine.as_gtp() else { return Ok(None) };
        let Some(dead) = engine.stones("dead", game, deadline)? else { return Ok(None) };
        // Seki matters only to a count of territory.
        let seki = if board.rule_set().counts_area() { None } else { engine.stones("seki", game, deadline)? }
            .unwrap_or_default();
        let mut opinion = Opinion::all_alive();
        for chain in go::regions(board.cells(), board.size()).iter().filter(|chain| chain.cell != Cell::Empty) {
            let named = |(list, _): &(&Vec<Point>, Status)| chain.points.iter().any(|stone| list.contains(stone));
            if let Some((_, status)) = [(&dead, Status::Dead), (&seki, Status::Seki)].into_iter().find(named) {
                chain.points.iter().for_each(|&stone| opinion.0[stone] = status);
            }
        }
        Ok(Some(opinion))
    }

    pub fn has_same_dead(&self, other: &Opinion, board: &go::Board) -> bool {
        board.size().points().all(|point| (self.0[point] == Status::Dead) == (other.0[point] == Status::Dead))
    }

    /// What both accept. A stone whose status is disputed is simply alive.
    pub fn shared_with(mut self, other: &Opinion, board: &go::Board) -> Opinion {
        for point in board.size().points().filter(|&point| other.0[point] != self.0[point]).collect::<Vec<_>>() {
            self.0[point] = Status::Alive;
        }
        self
    }
}
