//! The engine without a network: MCTS with RAVE and heavy playouts.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use crate::engine::go::board::Board;
use crate::engine::go::mcts::{OwnershipSums, Pace, Search, Tree};
use crate::engine::go::passing::RavePassing;
use crate::engine::go::playout::{RaveGuide, RaveStats, add_priors, area_komi};
use crate::engine::{Engine, Job};
use crate::grid::keys;
use crate::random::Random;
use crate::rules::{Position, go};
use crate::search::{Analysis, Purpose, Report, prove};

pub struct RaveEngine {
    tree: Tree<RaveStats>,
}

impl RaveEngine {
    pub fn new(tree_bytes: usize) -> Self {
        Self { tree: Tree::new(tree_bytes) }
    }

    fn grow(&mut self, job: &Job, position: &go::Board, report: Report) -> Analysis {
        let legal = job.shuffled(position.legal_moves());
        let root = Board::from(position);
        self.tree.reuse_for(job);
        // Inside the tree only simple ko is known, so a kept root may offer a move that superko forbids.
        if self.tree.children(self.tree.root()).iter().any(|child| !legal.contains(&child.mv())) {
            self.tree.clear();
        }
        self.tree.expand(self.tree.root(), &mut Vec::new(), |moves| {
            add_priors(&root, moves);
            moves.retain(|(mv, _)| legal.contains(mv));
            Random::new(job.seed).shuffle(moves);
        });
        let guide = |thread: usize| RaveGuide::new(&root, area_komi(position), keys::mix(job.seed) ^ thread as u64);
        let area = root.size().area();
        let clock = if area > 100 { 1 } else { 4 };
        let every = if job.focus.detailed { 64 } else { 1024 };
        let pace = Pace { clock, report: every, visit_time: Duration::ZERO, needs_room: false };
        let search = Search {
            tree: &self.tree,
            job,
            pace,
            sums: &Mutex::new(OwnershipSums::new(area, job.focus.ownership_by_move)),
        };
        search.run(&mut (0..job.threads).map(guide).collect::<Vec<_>>(), report);
        search.analysis()
    }
}

impl Engine for RaveEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let board = job.board();
        let position = board.go().expect("the registry pairs engines with games");
        if job.purpose == Purpose::Solve {
            return prove(&mut position.clone(), &job.budget);
        }
        let passing = match RavePassing::before_search(job, position) {
            ControlFlow::Break(pass) => return pass,
            ControlFlow::Continue(passing) => passing,
        };
        let mut analysis = self.grow(job, position, report);
        passing.after_search(job, &mut analysis);
        analysis
    }
}
