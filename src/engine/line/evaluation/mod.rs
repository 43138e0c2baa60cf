//! What a position is worth to the side to move, and how promising each move is (the policy).
//!
//! Lines of five have a trained [`network`]; other lengths have trained [`shape_table`]s. Neither follows the board
//! move by move. Each catches up when it is asked, so a run of fours costs it nothing.

pub mod model;
pub mod network;
pub mod shape_table;
pub mod window;

use model::Model;
use network::Sums;
use shape_table::Totals;

use super::board::Board;
use crate::grid::{Point, PointSet};
use crate::search::Score;

/// A value is the log of the odds of winning, times this.
pub const VALUE_ONE: f32 = 250.0;
/// A move's promise is the log of its chance of being best, times this, plus the same constant for every move.
pub const PROMISE_ONE: f32 = 256.0;
/// Odds beyond this are all alike.
const MOST_VALUE: Score = 5000;

/// A move and its promise, in one number, so that vector code can find the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rated(i32);

impl Rated {
    #[inline(always)]
    pub fn new(point: Point, promise: i32) -> Rated {
        Rated(promise << Point::INDICES.ilog2() | point.index() as i32)
    }

    #[inline(always)]
    pub fn point(self) -> Point {
        Point::from_index(self.0 as usize % Point::INDICES)
    }

    #[inline(always)]
    pub fn promise(self) -> i32 {
        self.0 >> Point::INDICES.ilog2()
    }
}

pub struct Evaluator<'a> {
    state: State<'a>,
    /// The key after each stone that the state includes.
    keys: Vec<u64>,
}

enum State<'a> {
    Table(Totals<'a>),
    Network(Box<Sums<'a>>),
}

impl<'a> Evaluator<'a> {
    /// For a board on which nothing has been played since it was made.
    pub fn new(model: &'a Model, board: &Board) -> Self {
        debug_assert!(board.past().is_empty());
        let state = match model.network.as_ref().filter(|_| board.goal().length == network::LENGTH) {
            Some(network) => State::Network(Box::new(Sums::new(network, board))),
            None => State::Table(Totals::new(&model.table, board)),
        };
        Evaluator { state, keys: Vec::new() }
    }

    pub fn value(&mut self, board: &Board) -> Score {
        self.catch_up(board);
        let value = match &mut self.state {
            State::Table(totals) => totals.value(board),
            State::Network(sums) => sums.value(board),
        };
        value.clamp(-MOST_VALUE, MOST_VALUE)
    }

    /// Adds the points to `moves`, each with its promise and a bonus.
    #[inline]
    pub fn rate(&mut self, board: &Board, points: PointSet, bonus: impl Fn(Point) -> i32, moves: &mut Vec<Rated>) {
        self.catch_up(board);
        let add = |point, promise: i32| moves.push(Rated::new(point, promise + bonus(point)));
        match &mut self.state {
            State::Table(totals) => totals.rate(board, points, add),
            State::Network(sums) => sums.rate(board, points, add),
        }
    }

    /// The points with their promise, the best first.
    pub fn ranked(&mut self, board: &Board, points: PointSet) -> Vec<Rated> {
        let mut moves = Vec::new();
        self.rate(board, points, |_| 0, &mut moves);
        moves.sort_unstable_by(|first, second| second.cmp(first));
        moves
    }

    /// Takes back the stones that the board has taken back, and adds those that it has played since.
    #[inline]
    fn catch_up(&mut self, board: &Board) {
        let past = board.past();
        while self.keys.last().is_some_and(|&key| past.get(self.keys.len() - 1).is_none_or(|stone| stone.key != key)) {
            self.keys.pop();
            match &mut self.state {
                State::Table(totals) => totals.take_back(),
                State::Network(sums) => sums.take_back(),
            }
        }
        for (index, stone) in past.iter().enumerate().skip(self.keys.len()) {
            self.keys.push(stone.key);
            match &mut self.state {
                State::Table(totals) => totals.add(board.changes(index)),
                State::Network(sums) => sums.add(stone),
            }
        }
    }
}
