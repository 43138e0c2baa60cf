//! What every engine is given for one search, and the interface that it answers through.

use super::level::Skill;
use crate::grid::{Color, Move, PointSet, Symmetry};
use crate::random::Random;
use crate::rules::{Board, Game};
use crate::search::deepen::Plan;
use crate::search::{Analysis, Budget, Limits, Purpose, Report, Score};

/// Chooses moves under one set of rules. It may keep a transposition table or a tree from one search to the next,
/// whatever the komi.
pub trait Engine: Send {
    /// Searches until the job's budget is spent or the answer is certain. The player has at least one legal move.
    fn search(&mut self, job: &Job, report: Report) -> Analysis;
}

/// One search. It carries the whole game, sharing its history, so an engine cannot drift out of step.
pub struct Job {
    pub game: Game,
    /// The player to search for, whether or not it is their turn.
    pub color: Color,
    pub purpose: Purpose,
    pub budget: Budget,
    pub threads: usize,
    pub seed: u64,
    pub focus: Focus,
    pub aids: Aids,
    /// Below the top level, how well to play. The budget already holds its horizon.
    pub skill: Option<Skill>,
}

/// Switches that some methods heed, and the others ignore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aids {
    /// Whether Othello plays from its opening book.
    pub book: bool,
    /// Whether a textbook search tries only plausible moves; `None` leaves it to the method.
    pub filter: Option<bool>,
    /// Whether `greedy` uses Go's whole evaluation.
    pub strategy: bool,
    /// Whether a textbook search draws its tree.
    pub traced: bool,
}

impl Default for Aids {
    fn default() -> Aids {
        Aids { book: true, filter: None, strategy: false, traced: false }
    }
}

/// What somebody who watches a search wants of it.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// Root moves to leave out. They must not be all.
    pub avoid: Vec<Move>,
    /// MultiPV: how many root moves an alpha-beta search should value, if more than one.
    pub multi_pv: usize,
    /// Whether Go's margins and ownership are wanted, which take a little time.
    pub detailed: bool,
}

impl Job {
    /// A search for the side to move, on one thread, that starts now.
    pub fn new(game: Game, purpose: Purpose, limits: Limits, seed: u64) -> Job {
        let color = game.to_move();
        let budget = Budget::starting_now(limits);
        Job {
            game,
            color,
            purpose,
            budget,
            threads: 1,
            seed,
            focus: Focus::default(),
            aids: Aids::default(),
            skill: None,
        }
    }

    pub(super) fn board(&self) -> Board {
        self.game.board_for(self.color)
    }

    /// The root moves that are wanted, in an order that depends on the seed, which is how ties come to be broken.
    pub(super) fn shuffled(&self, mut moves: Vec<Move>) -> Vec<Move> {
        if moves.iter().any(|mv| !self.focus.avoid.contains(mv)) {
            moves.retain(|mv| !self.focus.avoid.contains(mv));
        }
        Random::new(self.seed).shuffle(&mut moves);
        moves
    }

    /// The reflections and rotations that leave the stones as they are.
    pub(super) fn symmetries(&self) -> impl Iterator<Item = Symmetry> {
        let keeps = |symmetry: &Symmetry| {
            self.game.stones().all(|(color, point)| self.game.stone(symmetry.apply(point)) == Some(color))
        };
        Symmetry::all(self.game.size()).filter(keeps)
    }

    /// Keeps the first of each group of moves that mirror each other.
    pub(super) fn drop_mirrored(&self, moves: &mut Vec<Move>) {
        let symmetries: Vec<Symmetry> = self.symmetries().collect();
        let mut seen = PointSet::default();
        moves.retain(|mv| {
            let Some(point) = mv.point() else { return true };
            let is_new = !seen.contains(point);
            symmetries.iter().for_each(|symmetry| seen.insert(symmetry.apply(point)));
            is_new
        });
    }

    /// The most by which a root move is overrated, in scores of which `unit` make one of [`Skill::noise`]. At full
    /// strength it is only enough for openings to differ.
    pub(super) fn variety(&self, unit: f32, at_full_strength: Score) -> Score {
        self.skill.map_or(at_full_strength, |skill| (skill.noise * unit) as Score)
    }

    /// The parts of a plan for deepening that every engine fills in alike.
    pub(super) fn plan(&self, moves: Vec<Move>) -> Plan {
        let Job { purpose, threads, seed, .. } = *self;
        let multi_pv = if purpose == Purpose::Explain { moves.len() } else { self.focus.multi_pv };
        Plan {
            moves,
            multi_pv: multi_pv.max(1),
            depths: vec![1],
            plies_left: 1,
            staggered: true,
            window: 1,
            variety: 0,
            purpose,
            threads,
            seed,
        }
    }
}
