//! Games of the engine against itself. A batch depends only on its number and the recipe, so any may be played
//! anywhere, and a run that is killed loses only the batches in flight.

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::{fs, thread};

use super::games::{Batch, Ply};
use super::{Progress, line, othello};
use crate::engine::Options;
use crate::grid::keys;
use crate::random::Random;
use crate::rules::{GameKind, Rules};
use crate::search::Limits;

pub const GAMES_IN_A_BATCH: u64 = 250;

pub struct SelfPlay {
    /// The game, the weights, the seed, the threads, and the depth or nodes of each search.
    pub options: Options,
    /// With this many empty squares or fewer, Othello is played perfectly.
    pub solve: usize,
    pub games: u64,
}

impl SelfPlay {
    /// Plays those of the numbered batches that the folder lacks.
    pub fn run(&self, numbers: impl Iterator<Item = u64>, folder: &Path, progress: Progress) -> Result<(), String> {
        let rules = self.options.rules()?;
        let blank = Batch { game: rules.kind(), size: rules.size(), recipe: self.recipe(), games: Vec::new() };
        fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
        Batch::paths(folder)?.iter().try_for_each(|path| blank.check_same_run(path))?;
        let length = |number: u64| (self.games - number * GAMES_IN_A_BATCH).min(GAMES_IN_A_BATCH);
        let is_whole = |&number: &u64| {
            Batch::read(&Batch::path(folder, number)).is_ok_and(|batch| batch.games.len() as u64 >= length(number))
        };
        let (whole, missing): (Vec<u64>, Vec<u64>) = numbers.partition(is_whole);
        let mut done: u64 = whole.into_iter().map(length).sum();
        let total = done + missing.iter().copied().map(length).sum::<u64>();
        progress(done, total, "games");

        let play = |number| self.play_batch(rules, number, length(number));
        in_parallel(missing, self.options.threads, play, |number, games| {
            Batch { games, ..blank.clone() }.write(&Batch::path(folder, number))?;
            done += length(number);
            progress(done, total, "games");
            Ok(())
        })
    }

    fn recipe(&self) -> String {
        let Options { depth, nodes, seed, net, .. } = &self.options;
        let net = net.as_ref().map_or("embedded".to_owned(), |net| format!("{:016x}", net.digest));
        let [depth, nodes, seed] = [depth.map(u64::from), *nodes, *seed].map(Option::unwrap_or_default);
        format!("depth={depth},nodes={nodes},solve={},seed={seed},net={net}", self.solve)
    }

    fn play_batch(&self, rules: Rules, number: u64, length: u64) -> Vec<Vec<Ply>> {
        let mut engine = self.options.method.engine(rules, &Options { hash: 1, ..self.options.clone() });
        let mut random = Random::new(keys::mix(self.options.seed.unwrap_or_default()) ^ number);
        let limits = Limits { depth: self.options.depth, nodes: self.options.nodes, time: None };
        let play = |_| match rules.kind() {
            GameKind::Othello => othello::play::play_game(engine.as_mut(), rules, limits, self.solve, &mut random),
            _ => line::play::play_game(engine.as_mut(), rules, limits, &mut random),
        };
        (0..length).map(play).collect()
    }
}

/// Makes numbered batches on several threads, and hands each to `keep` on this one, until that fails.
pub fn in_parallel<T: Send>(
    numbers: Vec<u64>,
    threads: usize,
    make: impl Fn(u64) -> T + Sync,
    mut keep: impl FnMut(u64, T) -> Result<(), String>,
) -> Result<(), String> {
    let (queue, (sender, finished), make) = (Mutex::new(numbers.into_iter()), mpsc::channel(), &make);
    thread::scope(|scope| {
        for sender in vec![sender; threads] {
            let next = || queue.lock().ok()?.next();
            scope.spawn(move || std::iter::from_fn(next).all(|number| sender.send((number, make(number))).is_ok()));
        }
        finished.into_iter().try_for_each(|(number, batch)| keep(number, batch))
    })
}
