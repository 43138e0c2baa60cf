//! What is known of a game's stones and points if it is counted now.

use crate::grid::{PointMap, PointSet};
use crate::rules::{Outcome, Status, go};

#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    pub status: PointMap<Status>,
    /// The stones whose status a move or a ko could still change.
    pub unsettled: PointSet,
    /// The points of territory that their owners must fill as the neutral points are filled.
    pub protective_moves: PointSet,
    /// Whether the borders are closed, so that a count means something.
    pub is_finished: bool,
}

impl Count {
    /// A count about which nothing more is to be said.
    pub fn of(status: PointMap<Status>) -> Count {
        Count { status, unsettled: PointSet::default(), protective_moves: PointSet::default(), is_finished: true }
    }

    pub fn outcome(&self, board: &go::Board) -> Outcome {
        board.count_without(&self.status, &self.protective_moves)
    }
}
