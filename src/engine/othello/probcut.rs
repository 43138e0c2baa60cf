//! Multi-ProbCut (Buro, 1997): the margins by which a shallow search predicts a deep one.
//!
//! If a shallow search lands far enough outside the window, the deep one very probably would too, and is skipped. "Far
//! enough" is a number of standard deviations of their difference, which training fits to the engine's own searches.

use super::DISC;
use crate::grid::Size;
use crate::search::Score;

/// Standard deviations by which a search that reaches the end of the game must miss, at each level of selectivity. A
/// search of `empties + level` plies uses that level, and one of `empties + EXACT` makes no ProbCut.
const ENDGAME_DEVIATIONS: [f32; 3] = [1.0, 1.6, 2.4];
pub const EXACT: i32 = ENDGAME_DEVIATIONS.len() as i32;
/// A search deeper than this is taken to be as far from a shallow one as a search of this depth.
const DEEPEST: usize = 63;

/// The standard deviation in discs, as a weighted sum of [`ErrorModel::terms`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorModel(pub [f32; ErrorModel::TERMS]);

impl ErrorModel {
    pub const TERMS: usize = 8;
    /// Until it has been fitted: five discs, whatever the depths.
    pub const GUESS: ErrorModel = ErrorModel([5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);

    pub fn terms(size: Size, empties: i32, shallow: i32, deep: i32) -> [f32; ErrorModel::TERMS] {
        let open = empties as f32 / size.area() as f32;
        let seen = libm::logf(1.0 + shallow as f32);
        let unseen = libm::logf((deep.min(empties) - shallow).max(1) as f32);
        [1.0, open, open * open, seen, seen * open, unseen, unseen * open, f32::from(deep >= empties)]
    }

    fn deviation(&self, size: Size, empties: i32, shallow: i32, deep: i32) -> f32 {
        let terms = ErrorModel::terms(size, empties, shallow, deep);
        terms.iter().zip(self.0).map(|(term, weight)| term * weight).sum::<f32>().clamp(1.0, size.area() as f32)
    }
}

/// The standard deviations by which a search that ends in evaluations must miss. A wrong cut near the root does more
/// harm than one near the leaves.
fn midgame_deviations(depth: i32) -> f32 {
    0.8 + 0.05 * depth.min(12) as f32
}

/// The depth that stands in for a deep one.
pub fn shallow_depth(deep: i32) -> i32 {
    deep / 2
}

/// How far outside the window a score must be.
#[derive(Clone, Copy, Debug)]
pub struct Margins {
    pub for_evaluation: Score,
    pub for_shallow_search: Score,
}

/// The deviations of the evaluation and of the shallow search, by the number of empty squares and the depth.
pub struct Deviations(Vec<[[f32; 2]; DEEPEST + 1]>);

impl Deviations {
    pub fn new(errors: &ErrorModel, size: Size) -> Deviations {
        let pair =
            |empties, deep| [0, shallow_depth(deep)].map(|shallow| errors.deviation(size, empties, shallow, deep));
        let row = |empties| std::array::from_fn(|deep| pair(empties, deep as i32));
        Deviations((0..=size.area() as i32).map(row).collect())
    }

    /// For a search that is not exact.
    #[inline]
    pub fn margins(&self, empties: i32, depth: i32) -> Margins {
        let deviations =
            if depth < empties { midgame_deviations(depth) } else { ENDGAME_DEVIATIONS[(depth - empties) as usize] };
        let pair = self.0[empties as usize][(depth.min(empties) as usize).min(DEEPEST)];
        let [for_evaluation, for_shallow_search] = pair.map(|discs| (discs * deviations * DISC as f32) as Score);
        // The evaluation alone needs more room: where it is wrong, it is often very wrong.
        Margins { for_evaluation: for_evaluation * 7 / 4, for_shallow_search }
    }
}
