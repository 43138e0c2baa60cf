//! Move ordering: the hash move first, then by policy score, with the history and countermove heuristics.

use super::board::Board;
use super::evaluation::{Evaluator, ScoredMove};
use crate::grid::{ByColor, Point, PointMap, PointSet};

/// The most policy score that a point can gain or lose by its history.
const HISTORY_BONUS: i32 = 500;
/// The bonus of the countermove: the move that last refuted the opponent's move.
const COUNTERMOVE_BONUS: i32 = 150;
/// A history of this much earns all of [`HISTORY_BONUS`].
const MAX_HISTORY: i32 = 1 << 14;

pub struct MoveOrdering {
    /// The moves of every node on the current path.
    moves: Vec<ScoredMove>,
    history: ByColor<PointMap<i16>>,
    countermoves: ByColor<PointMap<Point>>,
}

/// One node's part of the moves. Generation is staged: the rest are scored only when the hash move has failed to cut
/// off, which is seldom.
pub struct MoveList {
    first: usize,
    next: usize,
    hash_move: Option<Point>,
    /// The top policy score, once the moves are scored.
    top: Option<i32>,
}

impl MoveList {
    #[inline]
    pub fn wants_the_rest(&self) -> bool {
        self.top.is_none() && self.next - self.first == usize::from(self.hash_move.is_some())
    }
}

impl MoveOrdering {
    pub fn new() -> MoveOrdering {
        let countermoves = ByColor::from_fn(|_| PointMap::filled(Point::NOWHERE));
        MoveOrdering {
            moves: Vec::with_capacity(4096),
            history: ByColor::from_fn(|_| PointMap::filled(0)),
            countermoves,
        }
    }

    /// Lists must end in the reverse order of their beginning.
    #[inline]
    pub fn begin(&mut self, hash_move: Option<Point>) -> MoveList {
        let first = self.moves.len();
        self.moves.extend(hash_move.map(|point| ScoredMove::new(point, 0)));
        MoveList { first, next: first, hash_move, top: None }
    }

    #[inline]
    pub fn end(&mut self, list: MoveList) {
        self.moves.truncate(list.first);
    }

    pub fn add(&mut self, list: &mut MoveList, points: PointSet, board: &Board, evaluator: &mut Evaluator) {
        let own = board.to_move();
        let start = self.moves.len();
        let countermove = board.past().last().map_or(Point::NOWHERE, |stone| self.countermoves[own][stone.point]);
        let history = &self.history[own];
        let bonus = |point| {
            i32::from(history[point]) * HISTORY_BONUS / MAX_HISTORY
                + COUNTERMOVE_BONUS * i32::from(point == countermove)
        };
        evaluator.score_moves(board, points, bonus, &mut self.moves);
        list.top = Some(board.kernel().argmax(&self.moves[start..]).map_or(0, |(_, top)| top.policy_score()));
    }

    /// The best of the remaining moves, and how far its score is below the top one. Most nodes stop early, so a sort
    /// would be wasted.
    #[inline]
    pub fn next(&mut self, list: &mut MoveList, board: &Board) -> Option<(Point, i32)> {
        loop {
            let rest = &mut self.moves[list.next..];
            let (at, scored) = board.kernel().argmax(rest)?;
            if list.top.is_some() && Some(scored.point()) == list.hash_move {
                self.moves.swap_remove(list.next + at);
            } else {
                rest.swap(0, at);
                list.next += 1;
                return Some((scored.point(), list.top.map_or(0, |top| top - scored.policy_score())));
            }
        }
    }

    /// After a cut-off, gives the last move a history bonus and makes it the countermove, and gives those tried before
    /// it a malus. Old history fades as new is added.
    pub fn update_history(&mut self, list: &MoveList, board: &Board, depth: i32) {
        let own = board.to_move();
        let tried = &self.moves[list.first..list.next];
        let bonus = (depth * depth / 4).min(MAX_HISTORY / 4);
        for (scored, age) in tried.iter().rev().zip(0..) {
            let history = &mut self.history[own][scored.point()];
            let old = i32::from(*history);
            *history = (old + if age == 0 { bonus } else { -bonus } - old * bonus / MAX_HISTORY) as i16;
        }
        if let Some((stone, scored)) = board.past().last().zip(tried.last()) {
            self.countermoves[own][stone.point] = scored.point();
        }
    }
}
