//! From games of Gomoku and Renju to a model: the shape table, and then the network.

mod lessons;
mod network;
pub mod openings;
pub mod play;
mod rows;
mod shape_table;
#[cfg(test)]
mod tests;

use lessons::{Lesson, Lessons, Losses};

use super::Progress;
use super::games::Batch;
use crate::engine::line::Model;
use crate::random::Random;
use crate::rules::Rules;

/// The lessons between two steps of the weights.
const BATCH: usize = 512;
/// An epoch goes through the games this often, taking different positions each time.
const STRIDE: usize = 4;
/// One game in this many is kept out of training, to measure the result on.
const HELD_OUT: usize = 50;

pub struct Fit {
    /// How much of a label comes from the rest of the game, and not from the position's own search: TD(λ)'s λ.
    pub hindsight: f32,
    /// Passes over the positions, for the network.
    pub epochs: u32,
    pub network: bool,
}

trait Learner {
    /// Predicts a lesson, and with `learns` adds the slopes of the losses to those of the batch.
    fn study(&mut self, lesson: &Lesson, losses: &mut Losses, learns: bool);
    /// Ends a batch, with a step of this share of the usual length.
    fn step(&mut self, pace: f32);
}

impl Fit {
    pub fn run(&self, batches: &[Batch], progress: Progress) -> Result<Model, String> {
        let mut lessons = Lessons::default();
        let mut held_out = Lessons::default();
        for batch in batches {
            let rules = Rules::new(batch.game.default_variant(), batch.size).map_err(|error| error.to_string())?;
            for (game, number) in batch.games.iter().filter(|game| !game.is_empty()).zip(1..) {
                if number % HELD_OUT == 0 { &mut held_out } else { &mut lessons }.add(rules, game, self.hindsight)?;
            }
        }
        let mut table = shape_table::TableLearner::new();
        // The table has few weights, and some hundred thousand positions settle them.
        let passes = (50_000 / lessons.games().max(1)).clamp(1, STRIDE * self.epochs as usize);
        teach(&mut table, "the shape table", passes, [&mut lessons, &mut held_out], progress);
        let network = self.network.then(|| {
            let mut network = network::NetworkLearner::new();
            teach(&mut network, "the network", STRIDE * self.epochs as usize, [&mut lessons, &mut held_out], progress);
            network.finish()
        });
        Ok(Model { size: batches[0].size, table: table.finish(), network })
    }
}

fn teach(
    learner: &mut dyn Learner,
    name: &str,
    passes: usize,
    [lessons, held_out]: [&mut Lessons; 2],
    progress: Progress,
) {
    let mut random = Random::new(1);
    let games = lessons.games();
    let what = format!("games fitted to {name}");
    let mut studied = 0;
    let mut losses = Losses::default();
    for pass in 0..passes {
        losses = Losses::default();
        lessons.visit(pass, STRIDE, &mut random, |lesson, done| {
            learner.study(lesson, &mut losses, true);
            studied += 1;
            if studied % BATCH == 0 {
                let done = pass * games + done;
                let total = passes * games;
                let warmth = (studied as f32 / (20 * BATCH) as f32).min(1.0);
                learner.step(warmth * (1.0 - done as f32 / total as f32));
                progress(done as u64, total as u64, &what);
            }
        });
    }
    let mut unseen = Losses::default();
    held_out.visit(0, 1, &mut random, |lesson, _| learner.study(lesson, &mut unseen, false));
    log::info!(
        "losses of {name}, as value and policy: {:.4?} in training, {:.4?} held out",
        losses.means(),
        unseen.means()
    );
}
