//! The order in which moves are tried: by the policy's promise, and by what has refuted other moves lately.

use super::board::Board;
use super::evaluation::{Evaluator, Rated};
use crate::grid::{ByColor, Point, PointMap, PointSet};

/// The most promise that a point can gain or lose by its history.
const HISTORY: i32 = 500;
/// The promise of the move that last refuted the opponent's move.
const REFUTATION: i32 = 150;
/// A history of this much earns all of [`HISTORY`].
const FULL_CREDIT: i32 = 1 << 14;

pub struct Ordering {
    /// The moves of every node on the current path.
    moves: Vec<Rated>,
    history: ByColor<PointMap<i16>>,
    refutations: ByColor<PointMap<Point>>,
}

/// One node's part of the moves. They are rated only when the favourite has failed, which it mostly does not.
pub struct List {
    first: usize,
    next: usize,
    favourite: Option<Point>,
    /// The greatest promise, once the moves are rated.
    top: Option<i32>,
}

impl List {
    #[inline]
    pub fn wants_the_rest(&self) -> bool {
        self.top.is_none() && self.next - self.first == usize::from(self.favourite.is_some())
    }
}

impl Ordering {
    pub fn new() -> Ordering {
        let refutations = ByColor::from_fn(|_| PointMap::filled(Point::NOWHERE));
        Ordering { moves: Vec::with_capacity(4096), history: ByColor::from_fn(|_| PointMap::filled(0)), refutations }
    }

    /// Lists must end in the reverse order of their beginning.
    #[inline]
    pub fn begin(&mut self, favourite: Option<Point>) -> List {
        let first = self.moves.len();
        self.moves.extend(favourite.map(|point| Rated::new(point, 0)));
        List { first, next: first, favourite, top: None }
    }

    #[inline]
    pub fn end(&mut self, list: List) {
        self.moves.truncate(list.first);
    }

    pub fn add(&mut self, list: &mut List, points: PointSet, board: &Board, evaluator: &mut Evaluator) {
        let own = board.to_move();
        let start = self.moves.len();
        let refutation = board.past().last().map_or(Point::NOWHERE, |stone| self.refutations[own][stone.point]);
        let history = &self.history[own];
        let bonus =
            |point| i32::from(history[point]) * HISTORY / FULL_CREDIT + REFUTATION * i32::from(point == refutation);
        evaluator.rate(board, points, bonus, &mut self.moves);
        list.top = Some(board.kernel().greatest(&self.moves[start..]).map_or(0, |(_, top)| top.promise()));
    }

    /// The most promising of the remaining moves, and how far its promise is below the best. Most nodes stop early,
    /// so a sort would be wasted.
    #[inline]
    pub fn next(&mut self, list: &mut List, board: &Board) -> Option<(Point, i32)> {
        loop {
            let rest = &mut self.moves[list.next..];
            let (at, rated) = board.kernel().greatest(rest)?;
            if list.top.is_some() && Some(rated.point()) == list.favourite {
                self.moves.swap_remove(list.next + at);
            } else {
                rest.swap(0, at);
                list.next += 1;
                return Some((rated.point(), list.top.map_or(0, |top| top - rated.promise())));
            }
        }
    }

    /// Rewards the last move for a cut-off, and blames those tried before it. Old credit fades as new is added.
    pub fn reward_last(&mut self, list: &List, board: &Board, depth: i32) {
        let own = board.to_move();
        let tried = &self.moves[list.first..list.next];
        let credit = (depth * depth / 4).min(FULL_CREDIT / 4);
        for (rated, age) in tried.iter().rev().zip(0..) {
            let history = &mut self.history[own][rated.point()];
            let old = i32::from(*history);
            *history = (old + if age == 0 { credit } else { -credit } - old * credit / FULL_CREDIT) as i16;
        }
        if let Some((stone, rated)) = board.past().last().zip(tried.last()) {
            self.refutations[own][stone.point] = rated.point();
        }
    }
}
