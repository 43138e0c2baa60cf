//! Static evaluation: what the search needs of one, and the linear one by terms. The others are the
//! [NNUE](super::nnue) and the [narrow network](super::network).

use std::array;

use super::DISC;
use super::terms::{self, Landmarks, TERMS};
use crate::grid::{Bits, Size};
use crate::rules::othello::{Discs, Geometry, Layout};
use crate::search::Score;

/// An estimate of the final margin, from features that a search updates incrementally.
pub trait Evaluator<B>: Copy + Sync {
    type Features: Copy;

    fn features(self, discs: Discs<B>) -> Self::Features;
    fn played(self, features: &Self::Features, square: u32, flips: B) -> Self::Features;
    fn passed(self, features: &Self::Features) -> Self::Features;
    /// For the side to move, which has a move. `moves` are the squares where each player could play.
    fn estimate(self, layout: &Layout<B>, discs: Discs<B>, features: &Self::Features, moves: Discs<B>) -> Score;
}

/// The expected final margin of the side to move, in any position.
#[inline(always)]
pub fn evaluate<G: Geometry, E: Evaluator<G::Bits>>(
    geometry: &G,
    evaluator: E,
    discs: Discs<G::Bits>,
    features: &E::Features,
    moves: Discs<G::Bits>,
) -> Score {
    // One call serves both players, since its code is long.
    let (layout, passes) = (geometry.layout(), !moves.own.any());
    let passed;
    let (discs, features, moves) = match passes {
        false => (discs, features, moves),
        true if !moves.other.any() => return discs.margin(layout.squares()) * DISC,
        true => {
            passed = evaluator.passed(features);
            (discs.passed(), &passed, moves.passed())
        }
    };
    let estimate = below_wipe_out(layout, evaluator.estimate(layout, discs, features, moves));
    if passes { -estimate } else { estimate }
}

/// An estimate must never outrank a wipe-out.
#[inline(always)]
pub fn below_wipe_out<B: Bits>(layout: &Layout<B>, estimate: Score) -> Score {
    let most = layout.squares() as Score * DISC - DISC;
    estimate.max(-most).min(most)
}

/// Weights of the terms, in discs, at evenly spaced stages from a full board to an empty one. They serve any size.
#[derive(Clone, Debug, PartialEq)]
pub struct TermWeights(pub [[f32; TERMS]; TermWeights::STAGES]);

impl TermWeights {
    pub const STAGES: usize = 8;

    /// A position between two stages takes a blend of their weights. This is the lower, and the upper one's share.
    pub fn between(size: Size, empties: usize) -> (usize, f32) {
        let place = (empties * (Self::STAGES - 1)) as f32 / size.area() as f32;
        let stage = (place as usize).min(Self::STAGES - 2);
        (stage, place - stage as f32)
    }
}

/// [`TermWeights`] made ready for one size.
pub struct TermEvaluator<B> {
    landmarks: Landmarks<B>,
    by_empties: Vec<[f32; TERMS]>,
}

impl<B: Bits> TermEvaluator<B> {
    pub fn new(TermWeights(stages): &TermWeights, size: Size) -> Self {
        let blend = |empties| {
            let (stage, share) = TermWeights::between(size, empties);
            array::from_fn(|term| (1.0 - share) * stages[stage][term] + share * stages[stage + 1][term])
        };
        Self { landmarks: Landmarks::new(&Layout::new(size)), by_empties: (0..=size.area()).map(blend).collect() }
    }
}

impl<B: Bits> Evaluator<B> for &TermEvaluator<B> {
    type Features = ();

    fn features(self, _: Discs<B>) {}
    fn played(self, (): &(), _: u32, _: B) {}
    fn passed(self, (): &()) {}

    fn estimate(self, layout: &Layout<B>, discs: Discs<B>, (): &(), moves: Discs<B>) -> Score {
        let weights = &self.by_empties[layout.empty(discs).count() as usize];
        terms::weigh(terms::terms(layout, &self.landmarks, discs, moves), weights) + safety(discs)
    }
}

/// The part of the evaluation that is a fixed heuristic, and not trained.
pub fn safety<B: Bits>(discs: Discs<B>) -> Score {
    peril(discs.passed()) - peril(discs)
}

/// The risk that the mover is wiped out. Having few discs is good, say the weights, because in self-play nobody grabs
/// discs. An opponent who does can take the last few, with moves that look too bad for the search to try.
fn peril<B: Bits>(discs: Discs<B>) -> Score {
    let (own, other) = (discs.own.count().max(1) as Score, discs.other.count() as Score);
    32 * DISC * (other - 2 * own).max(0) / (own * own)
}
