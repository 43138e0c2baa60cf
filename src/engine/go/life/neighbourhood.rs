//! The neighbourhood of an open problem: the stones that take part, the moves worth a try, and a board that holds them.

use crate::grid::{Move, Point, PointSet, Size};
use crate::rules::go::{self, RuleSet};
use crate::rules::{Position, Setup};

/// A stone takes part if it is within so many steps of the target, and linked to it by jumps of at most so many.
const REACH: u32 = 8;
const LINK: u32 = 3;
/// A move is worth a try within so many steps of such a stone.
const MOVE_STEPS: u32 = 2;
/// The empty lines that are kept around all the stones.
const MARGIN: usize = 3;

pub struct Neighbourhood {
    /// The board less its empty parts, on which a network is faster and has no big points to think of.
    pub position: go::Board,
    /// Where its lower left corner lies on the real board.
    corner: Point,
    pub target: Vec<Point>,
    pub stones: PointSet,
    pub moves: PointSet,
    /// The point of a ko that has just been taken.
    pub ko: Option<Point>,
}

impl Neighbourhood {
    pub fn new(position: &go::Board, target: Point) -> Neighbourhood {
        let size = position.size();
        let chains = go::regions(position.cells(), size);
        let chain = &chains.iter().find(|chain| chain.points.contains(&target)).expect("it is on the board").points;
        let reach = grown(chain.iter().copied().collect(), REACH, size);
        let all: PointSet = position.stones().map(|(_, point)| point).collect();
        let stones = linked(chain.iter().copied().collect(), &all.intersection(&reach), LINK, size);
        let moves = grown(stones, MOVE_STEPS, size);

        // No cut passes near a stone, so every chain keeps its liberties and its room.
        let span = |of: fn(Point) -> usize, length: usize| {
            let low = all.points().map(of).min().unwrap_or(0).saturating_sub(MARGIN);
            let high = all.points().map(of).max().map_or(length, |high| length.min(high + 1 + MARGIN));
            (low, high - low)
        };
        let ((left, width), (bottom, height)) = (span(Point::column, size.width()), span(Point::row, size.height()));
        let part = Size::new(width, height).expect("a part of a board");
        let inside = |point: Point| {
            Point::new(point.column().checked_sub(left)?, point.row().checked_sub(bottom)?)
                .filter(|&at| part.contains(at))
        };
        let moved = position.stones().filter_map(|(color, point)| Some((color, inside(point)?)));
        let setup = Setup::new(moved.collect(), position.to_move());
        Neighbourhood {
            position: go::Board::new(part, RuleSet::Chinese.parts(), 0.0, &setup)
                .expect("every chain has kept its liberties"),
            corner: Point::at(left, bottom),
            target: chain.iter().copied().filter_map(inside).collect(),
            stones: stones.points().filter_map(inside).collect(),
            moves: moves.points().filter_map(inside).collect(),
            ko: position.ko().and_then(inside),
        }
    }

    pub fn on_real_board(&self, mv: Move) -> Move {
        let moved = |point: Point| Point::at(point.column() + self.corner.column(), point.row() + self.corner.row());
        mv.point().map_or(Move::Pass, |point| moved(point).into())
    }
}

/// The points within so many steps.
fn grown(points: PointSet, steps: u32, size: Size) -> PointSet {
    (0..steps).fold(points, |points, _| {
        points.union(&points.points().flat_map(Point::neighbours).filter(|&next| size.contains(next)).collect())
    })
}

/// The `stones` that can be reached from some of them by jumps of at most so many steps.
fn linked(mut found: PointSet, stones: &PointSet, steps: u32, size: Size) -> PointSet {
    loop {
        let more = grown(found, steps, size).intersection(stones);
        if more == found {
            return found;
        }
        found = more;
    }
}
