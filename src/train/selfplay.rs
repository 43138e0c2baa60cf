//! Games of the engine against itself.

use std::path::Path;

use super::games::{Batch, Ply};
use super::run::Run;
use super::{Progress, TrainError, Trainer, line, net_name, othello};
use crate::engine::{Options, Resources, SearchSettings};
use crate::grid::keys;
use crate::random::Random;
use crate::rules::Rules;
use crate::search::Limits;

pub struct SelfPlay {
    /// The game, the weights, the seed, the threads, and the depth or nodes of each search.
    pub options: Options,
    /// With this many empty squares or fewer, Othello is played perfectly.
    pub solve: usize,
    pub games: u64,
}

impl SelfPlay {
    /// Plays those of the numbered batches that the folder lacks.
    pub fn run(&self, numbers: impl Iterator<Item = u64>, folder: &Path, progress: Progress) -> Result<(), TrainError> {
        let rules = self.options.rules()?;
        let trainer = Trainer::of(rules.kind())?;
        let blank = Batch { game: rules.kind(), size: rules.size(), recipe: self.recipe(), games: Vec::new() };
        Run { blank: &blank, games: self.games, folder, threads: self.options.resources.threads }.complete(
            numbers,
            |number, games| Batch { games: self.play_batch(trainer, rules, number, games.count()), ..blank.clone() },
            |done, total| progress(done.games, total.games, "games"),
        )
    }

    fn recipe(&self) -> String {
        let SearchSettings { depth, nodes, seed, .. } = self.options.search;
        let net = net_name(&self.options);
        let [depth, nodes, seed] = [depth.map(u64::from), nodes, seed].map(Option::unwrap_or_default);
        format!("depth={depth},nodes={nodes},solve={},seed={seed},net={net}", self.solve)
    }

    fn play_batch(&self, trainer: Trainer, rules: Rules, number: u64, length: usize) -> Vec<Vec<Ply>> {
        let mut engine =
            self.options.search.method.engine(rules, &Resources { hash: 1, ..self.options.resources.clone() });
        let mut random = Random::new(keys::mix(self.options.search.seed.unwrap_or_default()) ^ number);
        let limits = Limits { depth: self.options.search.depth, nodes: self.options.search.nodes, time: None };
        let play = |_| match trainer {
            Trainer::Othello => othello::play::play_game(engine.as_mut(), rules, limits, self.solve, &mut random),
            Trainer::Line => line::play::play_game(engine.as_mut(), rules, limits, &mut random),
        };
        (0..length).map(play).collect()
    }
}
