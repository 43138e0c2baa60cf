//! The final status of stones (alive, dead or in seki): what reading has found, or else the ownership of their points.

use super::protective::protective_moves;
use crate::grid::{Cell, Color, Move, Point, PointMap, PointSet};
use crate::rules::{Count, Position, Status, go};

/// A chain is dead if its mean ownership is below this.
pub const DEAD: f32 = -0.2;
/// A point is expected to be a player's above this.
const EXPECTED: f32 = 0.7;

/// An estimate of who will own each point when the game ends.
pub struct FinalStatus<'a> {
    pub position: &'a go::Board,
    /// From -1 to 1.
    pub black_ownership: PointMap<f32>,
    /// Whether neither player dares to fill the point: a liberty shared in a seki.
    pub neutral: PointMap<bool>,
    /// The status of the stones that reading has decided.
    pub(super) read: PointMap<Option<Status>>,
    pub unsettled: Vec<Unsettled>,
}

/// A chain whose status is still to be played for.
pub struct Unsettled {
    pub stones: Vec<Point>,
    /// The moves that kill and rescue it; `None` if it is dead but for ko threats.
    pub moves: Option<(Move, Move)>,
}

impl<'a> FinalStatus<'a> {
    pub(super) fn blank(position: &'a go::Board) -> FinalStatus<'a> {
        let (black_ownership, neutral) = (PointMap::filled(0.0), PointMap::filled(false));
        FinalStatus { position, black_ownership, neutral, read: PointMap::filled(None), unsettled: Vec::new() }
    }

    pub fn ownership(&self, player: Color, point: Point) -> f32 {
        self.black_ownership[point] * player.sign() as f32
    }

    pub fn status(&self) -> PointMap<Status> {
        let cells = self.position.cells();
        let mut status = PointMap::filled(Status::Alive);
        for chain in go::regions(cells, self.position.size()) {
            let Some(color) = chain.cell.stone() else { continue };
            let ownership = chain.points.iter().map(|&stone| self.ownership(color, stone)).sum::<f32>();
            let estimated = match ownership / chain.points.len() as f32 {
                ..DEAD => Status::Dead,
                _ if chain.around().any(|next| cells[next] == Cell::Empty && self.neutral[next]) => Status::Seki,
                _ => Status::Alive,
            };
            chain.points.iter().for_each(|&stone| status[stone] = self.read[stone].unwrap_or(estimated));
        }
        status
    }

    /// Corrects the ownership of the stones that reading has given another status, and of the empty regions beside them.
    pub(super) fn follow_reading(&mut self, estimated: &PointMap<Status>) {
        let (position, status) = (self.position, self.status());
        let owners = go::owners(position, &status);
        let is_changed = |point: Point| status[point] != estimated[point];
        for region in go::regions(position.cells(), position.size()) {
            if !is_changed(region.points[0]) && (region.cell != Cell::Empty || !region.around().any(is_changed)) {
                continue;
            }
            let beside_seki = |point: Point, player: Color| {
                let is_in_seki = |next: Point| position.cells()[next] == player.into() && status[next] == Status::Seki;
                point.neighbours().into_iter().any(is_in_seki)
            };
            for &point in &region.points {
                let living = region.cell.stone().filter(|_| status[point] != Status::Dead);
                let owner = living.or(region.cell.stone().map(|color| !color)).or(owners[point]);
                self.black_ownership[point] = owner.map_or(0, Color::sign) as f32;
                self.neutral[point] = beside_seki(point, Color::Black) && beside_seki(point, Color::White);
            }
        }
    }

    /// What the score goes by. Where dead stones stay on the board, any position is counted as it stands.
    pub fn count(&self) -> Count {
        if !self.position.rule_set().removes_dead_stones {
            let mut status = PointMap::filled(Status::Alive);
            if !self.position.rule_set().counts_as_it_stands() {
                let known = self.status();
                let in_seki = self.position.size().points().filter(|&point| known[point] == Status::Seki);
                in_seki.for_each(|stone| status[stone] = Status::Seki);
            }
            return Count::of(status);
        }
        let status = self.status();
        let is_finished = self.is_finished(&status);
        let unsettled = self.unsettled.iter().flat_map(|chain| chain.stones.iter().copied()).collect();
        let protective_moves = if is_finished { protective_moves(self.position, &status) } else { PointSet::default() };
        Count { status, unsettled, protective_moves, is_finished }
    }

    /// Whether the borders are closed, and most of the territory is expected to stay its owner's. A neutral point beside
    /// the stones is no sign of an unfinished game.
    fn is_finished(&self, status: &PointMap<Status>) -> bool {
        let position = self.position;
        let owners = go::owners(position, status);
        let is_near = |point: Point, player: Color| {
            point.neighbours().into_iter().chain(point.diagonals()).any(|next| position.cells()[next] == player.into())
        };
        let is_open = |&point: &Point| match [Color::Black, Color::White].map(|player| is_near(point, player)) {
            _ if point.neighbours().iter().any(|&next| status[next] == Status::Seki) => false,
            [true, true] => false,
            [false, false] => true,
            _ => self.black_ownership[point].abs() > EXPECTED,
        };
        let empty = || position.size().points().filter(|&point| position.stone(point).is_none());
        let open = empty().filter(|&point| owners[point].is_none()).filter(is_open).count();
        // A player without a living stone has not been shut out, unless the other is sure of the whole board.
        let lives =
            |player: Color| position.stones().any(|(color, stone)| color == player && status[stone] != Status::Dead);
        let most_doubt = if lives(Color::Black) && lives(Color::White) { 0.4 } else { 0.1 };
        let doubt: f32 = empty().filter_map(|point| Some(1.0 - self.ownership(owners[point]?, point))).sum();
        // On an empty board the komi is all that there is to count.
        position.stones().next().is_none()
            || open <= 1 + position.size().area() / 100 && doubt <= most_doubt * empty().count() as f32
    }
}
