//! The Go engine: Monte Carlo tree search on a fast board.
//!
//! `search` grows the `tree`, and asks a `guide` which moves look good and who is winning. Today's guide answers
//! with `priors` and `playout`s, both built on `tactics` and `patterns`. `ending` decides when to pass.

mod board;
mod ending;
mod guide;
mod patterns;
mod playout;
mod priors;
mod search;
pub mod study;
mod tactics;
mod tree;

pub use ending::{ownership, stone_status};
pub use playout::light_playouts;

use std::sync::Mutex;

use board::Board;
use guide::Playouts;
use search::Search;
use tree::Tree;

use super::{Engine, Job};
use crate::grid::{Color, Move};
use crate::rules::{self, Game, Position};
use crate::search::{Analysis, Candidate, Purpose, Report, Value, prove};

/// An unsettled game is passed only if every move is worse than that by this much.
const PASS_MARGIN: f32 = 0.1;
const RESIGN_BELOW: f32 = 0.05;
const PLAYOUTS_TO_RESIGN: u64 = 1000;

pub struct GoEngine {
    tree: Tree,
    /// The game and the player at the root of the tree.
    root: Option<(Game, Color)>,
}

impl GoEngine {
    pub fn new(tree_bytes: usize) -> Self {
        Self { tree: Tree::new(tree_bytes), root: None }
    }

    /// Keeps the part of the tree that the moves since the last search lead to.
    fn move_root(&mut self, job: &Job, legal: &[Move]) {
        let path = self.root.take().and_then(|(earlier, mut to_move)| {
            let turns = job.game.moves_since(&earlier)?;
            let alternate = turns.iter().all(|turn| turn.color == std::mem::replace(&mut to_move, !turn.color));
            (alternate && to_move == job.color).then(|| turns.iter().map(|turn| turn.mv).collect::<Vec<_>>())
        });
        // Inside the tree only simple ko is known, so a kept root may offer a move that superko forbids.
        let kept = path.is_some_and(|path| self.tree.descend(&path));
        if !kept || self.tree.children(self.tree.root()).iter().any(|child| !legal.contains(&child.mv())) {
            self.tree.clear();
        }
        // A root that lacks some of its moves is of no use to a later search.
        self.root = job.focus.avoid.is_empty().then(|| (job.game.clone(), job.color));
    }
}

impl Engine for GoEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let rules::Board::Go(mut position) = job.board() else { unreachable!("the registry pairs engines with games") };
        if job.purpose == Purpose::Solve {
            return prove(&mut position, &job.budget);
        }
        let ending = if job.purpose.is_to_play() { ending::consider(&position, job) } else { None };
        if ending.is_some_and(|outcome| outcome.winner() == Some(job.color)) {
            let candidates = vec![Candidate::new(Move::Pass, Value::WinRate(1.0))];
            return Analysis { candidates, nodes: job.budget.nodes(), ..Analysis::default() };
        }
        let legal = job.shuffled(position.legal_moves());
        self.move_root(job, &legal);
        let search =
            Search { tree: &self.tree, root: Board::from(&position), legal: &legal, job, finals: Mutex::default() };
        let mut analysis = search.run(|seed| Playouts::new(&position, seed), report);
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
