//! A caller's evaluation in the place of a game's own.

use crate::engine::evaluation::{Evaluation, View};
use crate::grid::Move;
use crate::random::Random;
use crate::rules::Position;
use crate::search::Score;
use crate::search::score::MAX_EVAL;
use crate::search::textbook::{Evaluator, Knowledge, MoveFilter};

/// Its unit is unknown, so a finished game is a win or a loss beyond any evaluation, whatever the margin.
pub struct OwnKnowledge<'a, P> {
    pub evaluation: &'a dyn Evaluation,
    pub usual: &'a dyn Knowledge<P>,
}

impl<P: Position> Evaluator<P> for OwnKnowledge<'_, P> {
    fn evaluate(&self, position: &P) -> Score {
        self.evaluation.evaluate(&View::of(position)).clamp(-MAX_EVAL, MAX_EVAL)
    }
}

impl<P: Position> MoveFilter<P> for OwnKnowledge<'_, P> {
    fn keep_plausible(&self, position: &mut P, moves: &mut Vec<Move>, at_root: bool) {
        self.usual.keep_plausible(position, moves, at_root);
    }

    fn random_move(&self, position: &P, random: &mut Random) -> Option<Move> {
        self.usual.random_move(position, random)
    }
}
