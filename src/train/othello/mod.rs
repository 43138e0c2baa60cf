//! From Othello games to a model: label every position, fit the evaluation, then measure its errors for ProbCut.

pub mod book;
mod nnue;
pub mod play;
mod probcut;
pub mod records;

use std::collections::HashSet;

use super::Progress;
use super::games::{Batch, Ply};
use super::least_squares::LeastSquares;
use crate::engine::othello::evaluation::{TermWeights, safety};
use crate::engine::othello::nnue::Nnue;
use crate::engine::othello::nnue::features::Families;
use crate::engine::othello::probcut::ErrorModel;
use crate::engine::othello::terms::{Landmarks, TERMS, terms};
use crate::engine::othello::{DISC, Model, Weights};
use crate::grid::{Bits, Size, Wide};
use crate::rules::othello::{Board, Canonical, Discs, Geometry, Large, Portable, Small, Transcript, canonical};
use crate::rules::{Rules, Setup, Variant};
use crate::train::TrainError;

/// With so few empty squares a search seldom wants an estimate, so the NNUE learns only one such position in eight.
const SOLVED_ANYWAY: u32 = 6;

pub struct Fit {
    /// How much of a label comes from the rest of the game, and not from the position's own search: TD(λ)'s λ.
    pub hindsight: f32,
    /// Passes over the positions, for a network.
    pub epochs: u32,
    /// Positions that are searched to measure the errors.
    pub probes: usize,
    /// Test problems. A game that passes through one is left out.
    pub except: HashSet<Canonical>,
}

/// A position in which the side to move has a move, and its label in discs.
#[derive(Clone, Copy)]
struct Sample<B> {
    discs: Discs<B>,
    label: f32,
}

impl Fit {
    pub fn run(&self, batches: Vec<Batch>, progress: Progress) -> Result<Model, TrainError> {
        let rules = Rules::new(Variant::Othello, batches[0].size)?;
        let mut games: Vec<_> =
            batches.into_iter().flat_map(|batch| batch.games).filter(|game| !game.is_empty()).collect();
        let size = rules.size();
        let weights = if Families::exist_for(size) {
            games.retain(|game| !self.reaches_a_problem(size, game));
            let (held_out, training) = games.split_at((games.len() / 50).min(10_000));
            let (mut held_out, training) = (self.distinct(rules, held_out)?, self.distinct(rules, training)?);
            let is_learnt =
                |discs: Discs<u64>| training.binary_search_by_key(&discs.key(), |one| one.discs.key()).is_ok();
            held_out.retain(|sample| !is_learnt(sample.discs));
            if training.is_empty() {
                return Err(if games.is_empty() { TrainError::OnlyProblems } else { TrainError::NoGames });
            }
            Weights::Nnue(Box::new(Nnue::new(size, nnue::fit(size, &training, &held_out, self.epochs, progress))))
        } else {
            Weights::Terms(Box::new(self.fit_terms(rules, &games, progress)?))
        };
        probcut::fit(Model { size, errors: ErrorModel::GUESS, weights }, rules, &games, self.probes, progress)
    }

    fn reaches_a_problem(&self, size: Size, game: &[Ply]) -> bool {
        let mut line = Transcript::start(size);
        let mut positions = game.iter().map_while(|ply| line.play(ply.point).map(|()| line.key()));
        !self.except.is_empty() && positions.any(|key| self.except.contains(&key))
    }

    /// Each position of the games once, mirrored or not, with the mean of its labels. They are in the order of their
    /// keys, which is as good as a random one.
    fn distinct(&self, rules: Rules, games: &[Vec<Ply>]) -> Result<Vec<Sample<u64>>, TrainError> {
        let size = rules.size();
        let geometry = Small::new(Portable, size);
        let mut samples = self.label_all(geometry, rules, games)?;
        samples.retain_mut(|Sample { discs, .. }| {
            ((discs.own, discs.other), _) = canonical(*discs, size);
            geometry.layout().empty(*discs).count() > SOLVED_ANYWAY || discs.key().is_multiple_of(8)
        });
        samples.sort_unstable_by_key(|sample| sample.discs.key());
        let mut kept = 0;
        let mut next = 0;
        while let Some(&Sample { discs, .. }) = samples.get(next) {
            let count = samples[next..].iter().take_while(|sample| sample.discs == discs).count();
            let sum: f64 = samples[next..][..count].iter().map(|sample| f64::from(sample.label)).sum();
            samples[kept] = Sample { discs, label: (sum / count as f64) as f32 };
            (kept, next) = (kept + 1, next + count);
        }
        samples.truncate(kept);
        Ok(samples)
    }

    fn label_all<G: Geometry>(
        &self,
        geometry: G,
        rules: Rules,
        games: &[Vec<Ply>],
    ) -> Result<Vec<Sample<G::Bits>>, TrainError> {
        let start = Board::new(rules.size(), &Setup::usual(rules)).discs();
        let mut samples = Vec::with_capacity(games.iter().map(Vec::len).sum());
        for game in games {
            samples.extend(self.label(geometry, start, game).ok_or(TrainError::IllegalMove)?);
        }
        Ok(samples)
    }

    /// Labels a game's positions by TD(λ): from the last to the first, each with a blend of its own value and the next
    /// label.
    fn label<G: Geometry>(&self, geometry: G, mut discs: Discs<G::Bits>, game: &[Ply]) -> Option<Vec<Sample<G::Bits>>> {
        let mut samples = Vec::new();
        let mut moves_again = Vec::new();
        for ply in game {
            let square = geometry.layout().square(ply.point);
            geometry.moves(discs).has(square).then_some(())?;
            samples.push(Sample { discs, label: f32::from(ply.value) / DISC as f32 });
            discs = discs.played(square, geometry.flips(discs, square));
            let passes = !geometry.moves(discs).any();
            moves_again.push(passes);
            discs = if passes { discs.passed() } else { discs };
        }
        for index in (0..game.len().saturating_sub(1)).rev().filter(|&index| !game[index].exact && !game[index].random)
        {
            let later = if moves_again[index] { samples[index + 1].label } else { -samples[index + 1].label };
            samples[index].label += self.hindsight * (later - samples[index].label);
        }
        Some(samples)
    }

    fn fit_terms(&self, rules: Rules, games: &[Vec<Ply>], progress: Progress) -> Result<TermWeights, TrainError> {
        let geometry = Large::<Wide<9>>::new(rules.size());
        let layout = geometry.layout();
        let landmarks = Landmarks::new(geometry.layout());
        let mut equations = LeastSquares::new(TermWeights::STAGES * TERMS);
        for (chunk, done) in games.chunks(100).zip((0..).step_by(100)) {
            progress(done, games.len() as u64, "games fitted");
            for Sample { discs, label } in self.label_all(geometry, rules, chunk)? {
                let moves = Discs { own: geometry.moves(discs), other: geometry.moves(discs.passed()) };
                let (stage, share) = TermWeights::between(rules.size(), layout.empty(discs).count() as usize);
                let terms = terms(layout, &landmarks, discs, moves);
                let split = [1.0 - share, share].map(|share| terms.map(|term| share * term as f32));
                equations.add(stage * TERMS, split.as_flattened(), label - safety(discs) as f32 / DISC as f32);
            }
        }
        Ok(TermWeights(equations.solve(10.0).as_chunks().0.try_into().expect("a weight for each unknown")))
    }
}
