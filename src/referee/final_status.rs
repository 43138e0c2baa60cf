//! The final status of stones in Go (alive, dead or in seki), as engines give it in `final_status_list`.

use std::time::Instant;

use super::driver::Driver;
use super::verdict::Fault;
use crate::grid::{Cell, Point, PointMap};
use crate::rules::{Game, Position};
use crate::rules::{Status, go};

/// The status that one engine gives each stone.
#[derive(Clone)]
pub struct FinalStatus(pub PointMap<Status>);

impl FinalStatus {
    pub fn all_alive() -> FinalStatus {
        FinalStatus(PointMap::filled(Status::Alive))
    }

    /// Asks an engine; `None` if it will not say. Naming one stone of a chain names it all.
    pub fn of(
        engine: &mut dyn Driver,
        game: &Game,
        board: &go::Board,
        deadline: Instant,
    ) -> Result<Option<FinalStatus>, Fault> {
        let Some(engine) = engine.as_gtp() else { return Ok(None) };
        let Some(dead) = engine.stones("dead", game, deadline)? else { return Ok(None) };
        // Seki matters only where its eyes are taxed.
        let seki = if board.rule_set().tax == go::Tax::None { None } else { engine.stones("seki", game, deadline)? }
            .unwrap_or_default();
        let mut statuses = FinalStatus::all_alive();
        for chain in go::regions(board.cells(), board.size()).iter().filter(|chain| chain.cell != Cell::Empty) {
            let named = |(list, _): &(&Vec<Point>, Status)| chain.points.iter().any(|stone| list.contains(stone));
            if let Some((_, status)) = [(&dead, Status::Dead), (&seki, Status::Seki)].into_iter().find(named) {
                chain.points.iter().for_each(|&stone| statuses.0[stone] = status);
            }
        }
        Ok(Some(statuses))
    }

    pub fn has_same_dead(&self, other: &FinalStatus, board: &go::Board) -> bool {
        board.size().points().all(|point| (self.0[point] == Status::Dead) == (other.0[point] == Status::Dead))
    }

    /// What both accept. A stone whose status is disputed is simply alive.
    pub fn shared_with(mut self, other: &FinalStatus, board: &go::Board) -> FinalStatus {
        for point in board.size().points().filter(|&point| other.0[point] != self.0[point]).collect::<Vec<_>>() {
            self.0[point] = Status::Alive;
        }
        self
    }
}
