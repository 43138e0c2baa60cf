//! The final status of stones (alive, dead or in seki), read from the ownership of their points.

use crate::grid::{Cell, Color, Point, PointMap};
use crate::rules::{Position, Status, go};

/// A chain is dead if its mean ownership is below this.
pub const DEAD: f32 = -0.2;

/// An estimate of who will own each point when the game ends.
pub struct FinalStatus<'a> {
    pub position: &'a go::Board,
    /// From -1 to 1.
    pub black_ownership: PointMap<f32>,
    /// Whether neither player dares to fill the point: a liberty shared in a seki.
    pub neutral: PointMap<bool>,
}

impl FinalStatus<'_> {
    pub fn ownership(&self, player: Color, point: Point) -> f32 {
        self.black_ownership[point] * player.sign() as f32
    }

    pub fn status(&self) -> PointMap<Status> {
        let cells = self.position.cells();
        let mut status = PointMap::filled(Status::Alive);
        for chain in go::regions(cells, self.position.size()) {
            let Some(color) = chain.cell.stone() else { continue };
            let ownership = chain.points.iter().map(|&stone| self.ownership(color, stone)).sum::<f32>();
            let chain_status = match ownership / chain.points.len() as f32 {
                ..DEAD => Status::Dead,
                _ if chain.around().any(|next| cells[next] == Cell::Empty && self.neutral[next]) => Status::Seki,
                _ => Status::Alive,
            };
            chain.points.iter().for_each(|&stone| status[stone] = chain_status);
        }
        status
    }

    /// The status that the count goes by, which is not the true one where dead stones stay on the board.
    pub fn counted_status(&self) -> PointMap<Status> {
        if self.position.rule_set().removes_dead_stones() { self.status() } else { PointMap::filled(Status::Alive) }
    }
}
