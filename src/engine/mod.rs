//! The engines: each game's strong search, the textbook methods, and the registry that picks one by name.

pub mod bench;
pub mod go;
mod level;
pub mod line;
mod method;
pub mod options;
pub mod othello;
mod random;
#[cfg(test)]
mod tests;
mod textbook;
pub mod weights;

pub use level::{Level, Skill};
pub use method::Method;
pub use options::Options;

use crate::grid::{Color, Move, PointSet, Symmetry};
use crate::random::Random;
use crate::rules::{Board, Game};
use crate::search::deepen::Plan;
use crate::search::{Analysis, Budget, Limits, Purpose, Report, Score};

/// Chooses moves under one set of rules. It may keep a table or tree from one search to the next.
pub trait Engine: Send {
    /// Searches until the job's budget is spent or the answer is certain. The player has at least one legal move.
    fn search(&mut self, job: &Job, report: Report) -> Analysis;
}

/// One search. It carries the whole game, so an engine cannot drift out of step.
pub struct Job {
    pub game: Game,
    /// The player to search for, whether or not it is their turn.
    pub color: Color,
    pub purpose: Purpose,
    pub budget: Budget,
    pub threads: usize,
    pub seed: u64,
    pub focus: Focus,
    /// Below the top level, how well to play. The budget already holds its sight.
    pub skill: Option<Skill>,
}

/// What somebody who watches a search wants of it.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// Root moves to leave out. They must not be all.
    pub avoid: Vec<Move>,
    /// How many moves an alpha-beta search should value, if more than one.
    pub lines: usize,
    /// Whether Go's margins and ownership are wanted, which take a little time.
    pub detailed: bool,
}

impl Job {
    /// A search for the side to move, on one thread, that starts now.
    pub fn new(game: Game, purpose: Purpose, limits: Limits, seed: u64) -> Job {
        let (color, budget) = (game.to_move(), Budget::starting_now(limits));
        Job { game, color, purpose, budget, threads: 1, seed, focus: Focus::default(), skill: None }
    }

    fn board(&self) -> Board {
        self.game.board_for(self.color)
    }

    /// The root moves that are wanted, in an order that depends on the seed, which is how ties come to be broken.
    fn shuffled(&self, mut moves: Vec<Move>) -> Vec<Move> {
        if moves.iter().any(|mv| !self.focus.avoid.contains(mv)) {
            moves.retain(|mv| !self.focus.avoid.contains(mv));
        }
        Random::new(self.seed).shuffle(&mut moves);
        moves
    }

    /// The reflections and rotations that leave the stones as they are.
    fn symmetries(&self) -> impl Iterator<Item = Symmetry> {
        let keeps = |symmetry: &Symmetry| {
            self.game.stones().all(|(color, point)| self.game.stone(symmetry.apply(point)) == Some(color))
        };
        Symmetry::all(self.game.size()).filter(keeps)
    }

    /// Keeps the first of each group of moves that mirror each other.
    fn drop_mirrored(&self, moves: &mut Vec<Move>) {
        let (symmetries, mut seen) = (self.symmetries().collect::<Vec<_>>(), PointSet::default());
        moves.retain(|mv| {
            let Some(point) = mv.point() else { return true };
            let is_new = !seen.contains(point);
            symmetries.iter().for_each(|symmetry| seen.insert(symmetry.apply(point)));
            is_new
        });
    }

    /// The most by which a root move is overrated, in scores of which `unit` make one of [`Skill::blur`]. At full
    /// strength it is only enough for openings to differ.
    fn variety(&self, unit: f32, at_full_strength: Score) -> Score {
        self.skill.map_or(at_full_strength, |skill| (skill.blur * unit) as Score)
    }

    /// The parts of a plan for deepening that every engine fills in alike.
    fn plan(&self, moves: Vec<Move>) -> Plan {
        let Job { purpose, threads, seed, .. } = *self;
        let lines = if purpose == Purpose::Explain { moves.len() } else { self.focus.lines };
        let (depths, plies_left, staggered) = (vec![1], 1, true);
        Plan {
            moves,
            lines: lines.max(1),
            depths,
            plies_left,
            staggered,
            window: 1,
            variety: 0,
            purpose,
            threads,
            seed,
        }
    }
}
