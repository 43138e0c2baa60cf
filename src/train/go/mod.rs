//! Distillation for Go's network: positions from `selfplay` or from `records`, labelled by a teacher and kept in
//! `samples`. A run may keep to the games' `endings`. The fit itself is in `tools/go_net`.

mod endings;
mod records;
mod samples;
mod selfplay;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use records::Library;
pub use samples::Samples;

use super::run::{Amount, Run};
use super::{Progress, TrainError, net_name};
use crate::engine::go::net::{Evaluation, Evaluator, PositionHistory, SYMMETRIES};
use crate::engine::{Options, Resources};
use crate::grid::{Move, Size, keys};
use crate::random::Random;

/// A run of labelling. A batch depends only on its number and on this.
pub struct Labelling {
    /// The board, the seed, the threads, and the teacher as `net`.
    pub teacher: Options,
    /// The network that plays the games, or whose endings are examined, if that is not the teacher.
    pub student: Option<Options>,
    pub source: Source,
    /// Whether only the ends of the games are labelled, with more of those that the student misjudges.
    pub only_endings: bool,
}

pub enum Source {
    SelfPlay {
        games: u64,
    },
    /// So many positions from each of these files and of the files in these folders, but none from the `unseen` games.
    Records {
        paths: Vec<PathBuf>,
        unseen: Vec<PathBuf>,
        positions: usize,
    },
}

/// One thread's teacher, and the batch that it fills.
struct Labeller {
    teacher: Evaluator,
    random: Random,
    samples: Samples,
}

impl Labeller {
    fn label(&mut self, history: &PositionHistory, played: Option<Move>, held_out: bool) -> Evaluation {
        let evaluation = self.teacher.evaluate(history, self.random.below(SYMMETRIES));
        self.samples.add(&self.teacher.plain_inputs(history), &evaluation, played, held_out);
        evaluation
    }
}

impl Labelling {
    /// Makes those of the numbered batches that the folder lacks.
    pub fn run(&self, numbers: impl Iterator<Item = u64>, folder: &Path, progress: Progress) -> Result<(), TrainError> {
        let size = self.teacher.rules.size;
        let Resources { precision, threads, .. } = self.teacher.resources;
        let seed = self.teacher.search.seed.unwrap_or_default();
        let teacher = self.teacher.resources.go_network(size);
        let name = net_name(&self.teacher);
        let student = self.student.as_ref().map(|student| student.resources.go_network(size));
        let player = format!("player={}", self.student.as_ref().map_or("teacher".to_owned(), net_name));
        let mut library = None;
        let (games, mut source) = match &self.source {
            Source::SelfPlay { games } => (*games, player.clone()),
            Source::Records { paths, unseen, positions } => {
                let library = library.insert(Library::new(paths, unseen, size, *positions)?);
                (library.len() as u64, format!("records={:016x}", library.digest()))
            }
        };
        if self.only_endings {
            source += &format!(",endings-of-{player}");
        }
        let blank = Samples::new(size, format!("net={name},precision={precision},{source},seed={seed}"));
        let make = |number: u64, games: Range<u64>| {
            let teacher = Evaluator::new(Arc::clone(&teacher));
            let random = Random::new(keys::mix(seed) ^ number);
            let mut labeller = Labeller { teacher, random, samples: blank.clone() };
            let mut student = student.clone().map(Evaluator::new);
            for game in games {
                let examinee = student.as_mut().filter(|_| self.only_endings);
                match (&library, examinee) {
                    (Some(library), Some(student)) => library.examine(game as usize, &mut labeller, student),
                    (Some(library), None) => library.label(game as usize, &mut labeller),
                    (None, Some(student)) => selfplay::examine(size, &mut labeller, student),
                    (None, None) => selfplay::play(size, &mut labeller, student.as_mut()),
                }
                labeller.samples.games += 1;
            }
            labeller.samples
        };
        let progress = |done: Amount, total: Amount| progress(done.batches, total.batches, "batches");
        Run { blank: &blank, games, folder, threads }.complete(numbers, make, progress)
    }
}

/// One game in so many is kept from the fit, to measure it.
const HELD_OUT: u64 = 40;

/// About normal, with this standard deviation.
fn noise(random: &mut Random, deviation: f32) -> f32 {
    let sum: usize = (0..3).map(|_| random.below(1001)).sum();
    deviation * (sum as f32 - 1500.0) / 500.0
}

/// Changes the komi so that the side to move, who led by `lead`, is about even. Only then does a label say much
/// about who wins, and does the teacher's policy care about every point.
fn even_out(history: &mut PositionHistory, lead: f32, size: Size, random: &mut Random) {
    let deviation = (size.area() as f32).sqrt() / if random.percent(80) { 7.0 } else { 2.0 };
    history.add_own_komi((2.0 * (noise(random, deviation) - lead)).round() / 2.0);
}
