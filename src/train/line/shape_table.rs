//! Fits the shape table, which is linear: a logistic regression for the value and a softmax one for the policy.

use bytemuck::cast_slice_mut;

use super::{Learner, Losses, Sample};
use crate::engine::line::evaluation::shape_table::{PAIRS, PairWeights, ShapeTable, pairs_of};
use crate::grid::Point;
use crate::train::adam::Adam;

const LEARNING_RATE: f32 = 0.03;
/// A value is a sum over the whole board and a policy score is not, so its weights take shorter steps.
const VALUE_SCALE: f32 = 0.05;

pub struct TableLearner {
    pairs: [PairWeights; PAIRS],
    gradients: [PairWeights; PAIRS],
    adam: Adam,
}

impl TableLearner {
    pub fn new() -> Self {
        let mut pairs = ShapeTable::heuristic().pairs;
        pairs.iter_mut().for_each(|weights| weights.value = weights.value.map(|value| value / VALUE_SCALE));
        TableLearner { pairs, gradients: [PairWeights::default(); PAIRS], adam: Adam::new(4 * PAIRS) }
    }

    pub fn finish(self) -> ShapeTable {
        ShapeTable::new(
            self.pairs.map(|weights| PairWeights { value: weights.value.map(|value| value * VALUE_SCALE), ..weights }),
        )
    }
}

/// Whose shapes (0 for the side to move) and which pair, for all the pairs on a point.
fn features(sample: &Sample, point: Point) -> impl Iterator<Item = (usize, usize)> {
    let crossings = sample.board.crossings(point);
    let own = sample.board.to_move();
    let of = move |(whose, color)| pairs_of(crossings[color].shapes()).map(|pair| (whose, pair));
    [own, !own].into_iter().enumerate().flat_map(of)
}

impl Learner for TableLearner {
    fn observe(&mut self, sample: &Sample, losses: &mut Losses, backpropagate: bool) {
        let mut counts = [[0u16; PAIRS]; 2];
        for point in sample.board.empty_points().points() {
            features(sample, point).for_each(|(whose, pair)| counts[whose][pair] += 1);
        }
        // Pair 0 is two dead lines, and stays worth nothing, as an occupied point is.
        let counted =
            || (0..2).flat_map(|whose| (1..PAIRS).map(move |pair| (whose, pair, f32::from(counts[whose][pair]))));
        let logit: f32 = counted().map(|(whose, pair, count)| count * self.pairs[pair].value[whose]).sum();
        let gradient = losses.of_value(VALUE_SCALE * logit, sample);

        let policy_score =
            |&point: &Point| features(sample, point).map(|(whose, pair)| self.pairs[pair].policy_score[whose]).sum();
        let mut policy_scores: Vec<f32> = sample.moves.iter().map(policy_score).collect();
        losses.of_policy(&mut policy_scores, sample);
        if backpropagate {
            counted().for_each(|(whose, pair, count)| self.gradients[pair].value[whose] += gradient * count);
            for (&point, gradient) in sample.moves.iter().zip(policy_scores) {
                features(sample, point).for_each(|(whose, pair)| self.gradients[pair].policy_score[whose] += gradient);
            }
        }
    }

    fn step(&mut self, rate_scale: f32) {
        self.adam.step(
            cast_slice_mut(&mut self.pairs),
            cast_slice_mut(&mut self.gradients),
            LEARNING_RATE * rate_scale,
            0.0,
        );
    }
}
