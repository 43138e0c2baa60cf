//! The Go engine: Monte Carlo tree search on a fast board.
//!
//! `search` grows the `tree`, and asks a `guide` which moves look good and who is winning. One guide is in `net`.
//! The other, `rave`, answers with `priors` and `playout`s, both built on `tactics` and `patterns`. `ending` decides
//! when to pass.

mod board;
mod ending;
mod guide;
pub mod net;
mod patterns;
mod playout;
mod priors;
mod rave;
mod search;
pub mod study;
mod tactics;
mod tree;

pub use ending::{ownership, stone_status};
pub use playout::light_playouts;

use std::sync::Mutex;
use std::time::Duration;

use board::Board;
use rave::{Amaf, Playouts, area_komi};
use search::{Finals, Pace, Search};
use tree::Tree;

use super::{Engine, Job};
use crate::grid::{Move, keys};
use crate::random::Random;
use crate::rules::{self, Position, go};
use crate::search::{Analysis, Candidate, Purpose, Report, Value, prove};

/// An unsettled game is passed only if every move is worse than that by this much.
const PASS_MARGIN: f32 = 0.1;
const RESIGN_BELOW: f32 = 0.05;
const PLAYOUTS_TO_RESIGN: u64 = 1000;

/// The engine without a network.
pub struct RaveEngine {
    tree: Tree<Amaf>,
}

impl RaveEngine {
    pub fn new(tree_bytes: usize) -> Self {
        Self { tree: Tree::new(tree_bytes) }
    }

    fn grow(&mut self, job: &Job, position: &go::Board, report: Report) -> Analysis {
        let (legal, root) = (job.shuffled(position.legal_moves()), Board::from(position));
        self.tree.follow(job);
        // Inside the tree only simple ko is known, so a kept root may offer a move that superko forbids.
        if self.tree.children(self.tree.root()).iter().any(|child| !legal.contains(&child.mv())) {
            self.tree.clear();
        }
        self.tree.expand(self.tree.root(), &mut Vec::new(), |moves| {
            priors::add_priors(&root, moves);
            moves.retain(|(mv, _)| legal.contains(mv));
            Random::new(job.seed).shuffle(moves);
        });
        let guide = |thread: usize| Playouts::new(&root, area_komi(position), keys::mix(job.seed) ^ thread as u64);
        let area = root.size().area();
        let (clock, every) = (if area > 100 { 1 } else { 4 }, if job.focus.detailed { 64 } else { 1024 });
        let pace = Pace { clock, report: every, visit_time: Duration::ZERO, needs_room: false };
        let search = Search { tree: &self.tree, job, pace, finals: &Mutex::new(Finals::new(area)) };
        search.run(&mut (0..job.threads).map(guide).collect::<Vec<_>>(), report);
        search.analysis()
    }
}

impl Engine for RaveEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let rules::Board::Go(mut position) = job.board() else { unreachable!("the registry pairs engines with games") };
        if job.purpose == Purpose::Solve {
            return prove(&mut position, &job.budget);
        }
        let ending = if job.purpose.is_to_play() { ending::consider(&position, job) } else { None };
        let (ending, assumed) = ending.map(|(outcome, status)| (outcome, Box::new(status))).unzip();
        if ending.is_some_and(|outcome| outcome.winner() == Some(job.color)) {
            let candidates = vec![Candidate::new(Move::Pass, Value::WinRate(1.0))];
            return Analysis { candidates, assumed, nodes: job.budget.nodes(), ..Analysis::default() };
        }
        let mut analysis = Analysis { assumed, ..self.grow(job, &position, report) };
        if job.purpose.is_to_play() {
            choose_whether_to_pass(&mut analysis.candidates, ending.is_some());
            let late = 5 * job.game.stones().count() >= 2 * position.size().area();
            let lost = analysis.best().is_some_and(|best| best.value.win_rate() < RESIGN_BELOW);
            analysis.hopeless = ending.is_none() && late && lost && analysis.nodes >= PLAYOUTS_TO_RESIGN;
        }
        analysis
    }
}

/// Playouts finish every game, so to the tree a pass often looks as good as any move. It goes first only if the
/// game is settled and no trick is in sight, or if every move does harm.
fn choose_whether_to_pass(candidates: &mut [Candidate], settled: bool) {
    let Some(pass) = candidates.iter().position(|candidate| candidate.mv == Move::Pass) else { return };
    let Some(best_move) =
        candidates.iter().find(|candidate| candidate.mv != Move::Pass).map(|best| best.value.win_rate())
    else {
        return;
    };
    let moves_do_harm = pass == 0 && best_move < candidates[pass].value.win_rate() - PASS_MARGIN;
    if (settled && best_move < 0.6) || moves_do_harm {
        candidates[..=pass].rotate_right(1);
    } else if pass == 0 {
        candidates.swap(0, 1);
    }
}
