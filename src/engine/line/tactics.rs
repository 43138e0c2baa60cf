//! Static threat analysis: what the threats on the board leave to the side to move. Nothing here is a heuristic, since
//! proofs rest on it.

use super::board::Board;
use super::crossing::{Crossing, Threats};
use super::shape::Shape;
use crate::grid::{ByColor, Color, Point, PointSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Situation {
    /// In this many plies, beginning with [`Board::winning_point`].
    Won(i32),
    Lost(i32),
    Drawn,
    /// The opponent has a four.
    MustBlock(Blocks),
    Open,
}

/// The answers to a four. Only in Caro can there be a second: the far end of a row that is closed at the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks(pub Point, pub Option<Point>);

impl Blocks {
    #[inline]
    pub fn points(self) -> impl Iterator<Item = Point> {
        std::iter::once(self.0).chain(self.1)
    }
}

impl Board {
    #[inline]
    pub fn situation(&self) -> Situation {
        let (own, other) = (self.present(self.to_move()), self.present(!self.to_move()));
        if own.has(Threats::FIVE) {
            Situation::Won(1)
        } else if other.has(Threats::FIVE) {
            self.blocks().map_or(Situation::Lost(2), Situation::MustBlock)
        } else if own.has(Threats::OPEN_FOUR)
            && (!own.has(Threats::MAYBE_FORBIDDEN) || self.own(Threats::OPEN_FOUR).is_some())
        {
            Situation::Won(3)
        } else if self.has_a_winning_fork() {
            Situation::Won(5)
        } else if self.empties() == 0 {
            Situation::Drawn
        } else {
            Situation::Open
        }
    }

    /// `None` if the opponent's five cannot be stopped.
    #[inline]
    fn blocks(&self) -> Option<Blocks> {
        if self.goal().can_be_enclosed {
            let mut stops = self.stops(Threats::FIVE, Shape::Five)?.points();
            return Some(Blocks(stops.next()?, stops.next()));
        }
        let mut fives = self.points_with(!self.to_move(), Threats::FIVE).points();
        let point = fives.next().filter(|&point| fives.next().is_none() && self.allows(self.to_move(), point))?;
        Some(Blocks(point, None))
    }

    /// One stone cannot stop two threats on different lines, unless it makes a four. Renju's Black must still find
    /// the open four allowed, and so is left to the search.
    #[inline]
    fn has_a_winning_fork(&self) -> bool {
        self.present(self.to_move()).has(Threats::FOUR_THREE | Threats::DOUBLE_THREE)
            && !self.present(!self.to_move()).has(Threats::FOUR | Threats::MAYBE_FORBIDDEN)
            && !self.goal().restricts(self.to_move())
    }

    /// The first move of a [`Situation::Won`].
    pub fn winning_point(&self) -> Point {
        let kinds = [Threats::FIVE, Threats::OPEN_FOUR, Threats::FOUR_THREE, Threats::DOUBLE_THREE];
        kinds.into_iter().find_map(|kind| self.own(kind)).expect("the situation is won")
    }

    /// Whether the side to move wins at once on this point.
    #[inline]
    pub fn completes_line(&self, point: Point) -> bool {
        self.threats(self.to_move(), point).has(Threats::FIVE)
    }

    /// Those of the points that are not forbidden to the side to move.
    pub fn allowed(&self, mut points: PointSet) -> PointSet {
        let own = self.to_move();
        if self.present(own).has(Threats::MAYBE_FORBIDDEN) {
            let maybe_forbidden = self.points_with(own, Threats::MAYBE_FORBIDDEN).intersection(&points);
            maybe_forbidden.for_each(|point| points.set(point, self.allows(own, point)));
        }
        points
    }

    fn own(&self, wanted: Threats) -> Option<Point> {
        self.points_with(self.to_move(), wanted).points().find(|&point| self.allows(self.to_move(), point))
    }

    /// If the opponent threatens an open four, the only moves that do not lose to it: those that stop every such
    /// four, and fours of one's own.
    #[inline]
    pub fn defences(&self) -> Option<PointSet> {
        Some(self.direct_defences()?.union(&self.points_with(self.to_move(), Threats::FOUR)))
    }

    /// The same without the fours that only delay.
    #[inline]
    pub fn direct_defences(&self) -> Option<PointSet> {
        self.present(!self.to_move()).has(Threats::OPEN_FOUR).then(|| self.stops(Threats::OPEN_FOUR, Shape::Four))?
    }

    /// The points that stop every one of the opponent's threats of a class, which rest on lines of at least that
    /// shape; `None` without any. A point that may be forbidden is no threat, since a distant stone could change that.
    fn stops(&self, class: Threats, shape: Shape) -> Option<PointSet> {
        let other = !self.to_move();
        let is_sure = |threats: Threats| threats.has(class) && !threats.has(Threats::MAYBE_FORBIDDEN);
        let mut common: Option<PointSet> = None;
        for threat in self.points_with(other, class).points().filter(|&point| is_sure(self.threats(other, point))) {
            let mut stops = PointSet::from_iter([threat]);
            for direction in (0..4).filter(|&direction| self.crossings(threat)[other].reaches(direction, shape)) {
                self.after_blocks(other, threat, direction).for_each(|(block, left)| stops.set(block, !is_sure(left)));
            }
            common = Some(common.map_or(stops, |common| common.intersection(&stops)));
        }
        common
    }

    /// A point, and the empty ones near it on the lines where a player would make at least this shape there.
    pub fn with_its_lines(&self, point: Point, color: Color, least: Shape) -> PointSet {
        let directions = (0..4).filter(|&direction| self.crossings(point)[color].reaches(direction, least));
        let near = directions.flat_map(|direction| self.after_blocks(color, point, direction).map(|(near, _)| near));
        near.chain([point]).collect()
    }

    /// Whether two points lie close enough on one line to be part of one five.
    #[inline]
    pub fn are_linked(&self, point: Point, other: Point) -> bool {
        let (columns, rows) = (point.column().abs_diff(other.column()), point.row().abs_diff(other.row()));
        (columns == 0 || rows == 0 || columns == rows) && columns.max(rows) < self.goal().length
    }

    /// The candidate moves of a selective search when there is no threat: those near the stones.
    #[inline]
    pub fn plausible_points(&self) -> PointSet {
        Some(self.points_near_stones()).filter(|near| !near.is_empty()).unwrap_or_else(|| self.empty_points())
    }

    /// Whether a winning line of either player could still pass through the point.
    pub fn is_alive(&self, point: Point) -> bool {
        self.crossings(point) != ByColor::default()
    }

    /// Whether the player could still win. Renju's White always can, by leaving Black only forbidden points.
    pub fn could_win(&self, color: Color) -> bool {
        self.goal().restricts(!color)
            || self.empty_points().points().any(|point| self.crossings(point)[color] != Crossing::default())
    }
}
