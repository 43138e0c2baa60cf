//! A user's evaluation in the place of a game's own.

use crate::engine::evaluation::{Evaluation, View};
use crate::grid::Move;
use crate::random::Random;
use crate::rules::Position;
use crate::search::score::{MAX_EVAL, is_decisive};
use crate::search::textbook::{Evaluator, Knowledge, MoveFilter};
use crate::search::{Score, Value};

/// A score has too few values for weights of any size, so it stands for four significant digits of their sum. From each
/// of these scores on, which stands for that sum, a step is so large.
const SCALES: [(Score, f32, f32); 4] = [(0, 0.0, 0.01), (10_000, 100.0, 0.1), (19_000, 1e3, 1.0), (28_000, 1e4, 1e3)];

fn score_of(sum: f32) -> Score {
    let (score, start, step) = SCALES.into_iter().rfind(|scale| scale.1 <= sum.abs()).unwrap_or(SCALES[0]);
    (score as f32 + (sum.abs() - start) / step).round().min(MAX_EVAL as f32).copysign(sum) as Score
}

fn sum_of(score: Score) -> f32 {
    let (first, start, step) = SCALES.into_iter().rfind(|scale| scale.0 <= score.abs()).unwrap_or(SCALES[0]);
    (start + (score.abs() - first) as f32 * step).copysign(score as f32)
}

/// Its unit is unknown, so a finished game is a win or a loss beyond any evaluation, whatever the margin.
pub struct OwnKnowledge<'a, P> {
    /// `None` is the sum of the shares that `usual` gives, which has the user's weights.
    pub evaluation: Option<&'a dyn Evaluation>,
    pub usual: &'a dyn Knowledge<P>,
}

impl<P: Position> Evaluator<P> for OwnKnowledge<'_, P> {
    fn evaluate(&self, position: &P) -> Score {
        match self.evaluation {
            Some(own) => own.evaluate(&View::of(position)).clamp(-MAX_EVAL, MAX_EVAL),
            None => -score_of(self.shares(position).iter().map(|(_, share)| share).sum()),
        }
    }

    fn value(&self, score: Score, exact: bool) -> Value {
        match self.evaluation {
            _ if exact && score == 0 => Value::Exact(0.0),
            None if !is_decisive(score) => Value::Lead(sum_of(score)),
            _ => Value::from_score(score),
        }
    }

    fn shares(&self, position: &P) -> Vec<(&'static str, f32)> {
        if self.evaluation.is_some() { Vec::new() } else { self.usual.shares(position) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_score_stands_for_a_sum_of_its_own_in_order() {
        for score in -MAX_EVAL..MAX_EVAL {
            assert!(score_of(sum_of(score)) == score && sum_of(score) < sum_of(score + 1), "{score}");
        }
        assert_eq!([-0.3, 500.0, 1e12].map(score_of), [-30, 14_000, MAX_EVAL]);
    }
}
