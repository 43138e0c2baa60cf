//! The textbook searches, one to a file, written once for every game.
//!
//! Each moves through the game by a [`Walk`], which counts nodes, obeys the limits and draws the tree, so that the
//! file itself holds only the idea. What a search must know about a game is an [`Evaluator`] and a [`MoveFilter`].

pub mod alphabeta;
pub mod bnb;
mod deepening;
pub mod greedy;
pub mod ida;
pub mod mcts;
pub mod minimax;
pub mod negamax;
#[cfg(test)]
mod tests;
mod trace;
mod walk;

pub use deepening::{Schedule, deepen};
pub use walk::Walk;

use super::score::win_in;
use super::{Score, Value};
use crate::grid::Move;
use crate::random::Random;
use crate::rules::{Outcome, Position};

pub trait Evaluator<P: Position> {
    /// How good an unfinished position is for the side to move.
    fn evaluate(&self, position: &P) -> Score;

    /// How good a finished game is for the side to move, `ply` moves below the root.
    fn final_score(&self, position: &P, outcome: Outcome, ply: i32) -> Score {
        outcome.margin_for(position.to_move()) as Score * win_in(ply)
    }

    /// What a score means. It is `exact` if the search that found it saw every line to its end.
    fn value(&self, score: Score, exact: bool) -> Value {
        if exact && score == 0 { Value::Exact(0.0) } else { Value::from_score(score) }
    }

    /// The parts of the evaluation, in words and numbers, for the player who has just moved.
    fn explain(&self, _: &P) -> String {
        String::new()
    }
}

pub trait MoveFilter<P: Position> {
    /// Keeps the plausible moves, at least one. This is forward pruning, so a search that uses it proves nothing.
    fn keep_plausible(&self, _position: &mut P, _moves: &mut Vec<Move>, _at_root: bool) {}

    /// A move for a random playout; `None` once the game is over.
    fn random_move(&self, position: &P, random: &mut Random) -> Option<Move> {
        random.pick(&position.legal_moves())
    }
}

/// All that the searches know about a game, beyond its rules.
pub trait Knowledge<P: Position>: Evaluator<P> + MoveFilter<P> {}

impl<P: Position, K: Evaluator<P> + MoveFilter<P>> Knowledge<P> for K {}
