//! The textbook searches, one to a file, written once for every game.
//!
//! Each moves through the game by a [`Walk`], which counts nodes, obeys the limits and draws the tree, so that the
//! file itself holds only the idea. What a search must know about a game is an [`Evaluator`] and a [`MoveFilter`].

pub mod alphabeta;
pub mod bnb;
mod deepening;
pub mod exercise;
pub mod greedy;
pub mod ida;
pub mod mcts;
pub mod minimax;
pub mod negamax;
#[cfg(test)]
mod tests;
mod trace;
mod tree;
mod walk;

pub use deepening::{Schedule, deepen};
pub use trace::MOST_NODES;
pub use tree::{Figure, Node, Queued, Relation, Step, Tree, View};
pub use walk::{Manner, Order, Walk};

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
        outcome.winner().map_or(0, |winner| winner.sign() * position.to_move().sign() * win_in(ply))
    }

    /// What a score means. It is `exact` if the search that found it saw every line to its end.
    fn value(&self, score: Score, exact: bool) -> Value {
        if exact && score == 0 { Value::Exact(0.0) } else { Value::from_score(score) }
    }

    /// The same, as a tree shows it.
    fn figure(&self, score: Score, exact: bool) -> Figure {
        self.value(score, exact).into()
    }

    /// A score that is known without a search, which a tree shows even where it was cut off.
    fn given(&self, _: &P) -> Option<Score> {
        None
    }

    /// What each named term adds to the evaluation, for the player who has just moved.
    fn shares(&self, _: &P) -> Vec<(&'static str, f32)> {
        Vec::new()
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
