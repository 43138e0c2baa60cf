//! Fits the shape table, which is linear: a logistic regression for the value and a softmax one for the policy.

use bytemuck::cast_slice_mut;

use super::{Learner, Lesson, Losses};
use crate::engine::line::evaluation::shape_table::{PAIRS, ShapeTable, Worth, pairs_of};
use crate::grid::Point;
use crate::train::adam::Adam;

const RATE: f32 = 0.03;
/// A value is a sum over the whole board and a promise is not, so its weights take shorter steps.
const VALUE_SCALE: f32 = 0.05;

pub struct TableLearner {
    pairs: [Worth; PAIRS],
    slopes: [Worth; PAIRS],
    adam: Adam,
}

impl TableLearner {
    pub fn new() -> Self {
        let mut pairs = ShapeTable::written().pairs;
        pairs.iter_mut().for_each(|worth| worth.value = worth.value.map(|value| value / VALUE_SCALE));
        TableLearner { pairs, slopes: [Worth::default(); PAIRS], adam: Adam::new(4 * PAIRS) }
    }

    pub fn finish(self) -> ShapeTable {
        ShapeTable::new(self.pairs.map(|worth| Worth { value: worth.value.map(|value| value * VALUE_SCALE), ..worth }))
    }
}

/// Whose shapes (0 for the side to move) and which pair, for all the pairs on a point.
fn features(lesson: &Lesson, point: Point) -> impl Iterator<Item = (usize, usize)> {
    let crossings = lesson.board.crossings(point);
    let own = lesson.board.to_move();
    let of = move |(whose, color)| pairs_of(crossings[color].shapes()).map(|pair| (whose, pair));
    [own, !own].into_iter().enumerate().flat_map(of)
}

impl Learner for TableLearner {
    fn study(&mut self, lesson: &Lesson, losses: &mut Losses, learns: bool) {
        let mut counts = [[0u16; PAIRS]; 2];
        for point in lesson.board.empty_points().points() {
            features(lesson, point).for_each(|(whose, pair)| counts[whose][pair] += 1);
        }
        // Pair 0 is two dead lines, and stays worth nothing, as an occupied point is.
        let counted =
            || (0..2).flat_map(|whose| (1..PAIRS).map(move |pair| (whose, pair, f32::from(counts[whose][pair]))));
        let odds: f32 = counted().map(|(whose, pair, count)| count * self.pairs[pair].value[whose]).sum();
        let slope = losses.of_value(VALUE_SCALE * odds, lesson);

        let promise =
            |&point: &Point| features(lesson, point).map(|(whose, pair)| self.pairs[pair].promise[whose]).sum();
        let mut promises: Vec<f32> = lesson.moves.iter().map(promise).collect();
        losses.of_policy(&mut promises, lesson);
        if learns {
            counted().for_each(|(whose, pair, count)| self.slopes[pair].value[whose] += slope * count);
            for (&point, slope) in lesson.moves.iter().zip(promises) {
                features(lesson, point).for_each(|(whose, pair)| self.slopes[pair].promise[whose] += slope);
            }
        }
    }

    fn step(&mut self, pace: f32) {
        self.adam.step(cast_slice_mut(&mut self.pairs), cast_slice_mut(&mut self.slopes), RATE * pace, 0.0);
    }
}
