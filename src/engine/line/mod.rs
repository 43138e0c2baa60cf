//! The strong engine of the line games: PVS over an NNUE with a policy head, on several threads by Lazy SMP.
//!
//! Read `shape` (what a stone would make on one line), `crossing` (on all four), `board` and `tactics` (what that
//! leaves to the mover). Then `search` chooses moves with `evaluation`, `ordering` and `threats` (VCF and VCT), and
//! `solve` proves results.

pub mod board;
pub mod crossing;
pub mod evaluation;
pub mod kernel;
pub mod openings;
mod ordering;
mod root;
mod search;
pub mod shape;
mod solve;
mod strip;
pub mod tactics;
#[cfg(test)]
mod tests;
mod threats;

use std::sync::Arc;

use board::Board;
pub use evaluation::model::Model;
use kernel::Kernel;
use root::Root;
use search::Search;
use shape::Shapes;
use solve::proof::Prover;

use super::{Engine, Job};
use crate::grid::Move;
use crate::platform::Simd;
use crate::rules::Position;
use crate::rules::line::Goal;
use crate::search::deepen::{Plan, deepen};
use crate::search::score::INFINITY;
use crate::search::{Analysis, Candidate, Purpose, Report, TranspositionTable, Value};

/// With this few empty points, every move is searched, and the end of the game comes within reach.
const FEW_EMPTIES: usize = 25;

/// Proofs get an eighth of the memory, and at least this.
const LEAST_FOR_PROOFS: usize = 4 << 20;

pub struct LineEngine {
    table: TranspositionTable,
    proof_bytes: usize,
    shapes: Arc<Shapes>,
    model: Arc<Model>,
}

impl LineEngine {
    /// Without a model, the embedded one plays.
    pub fn new(goal: Goal, bytes: usize, model: Option<Arc<Model>>) -> Self {
        let model = model.unwrap_or_else(Model::embedded);
        let proof_bytes = (bytes / 8).max(LEAST_FOR_PROOFS);
        Self {
            table: TranspositionTable::new(bytes - bytes / 8),
            proof_bytes,
            shapes: Arc::new(Shapes::new(goal)),
            model,
        }
    }
}

impl Engine for LineEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let any_board = job.board();
        let position = any_board.line().expect("the registry pairs engines with games");
        self.table.begin_search();
        let board = Board::new(position, Arc::clone(&self.shapes), Kernel::new(Simd::chosen()));
        if job.purpose == Purpose::Solve {
            return solve::solve(Search::new(board, &self.model, true, &self.table, &job.budget), self.proof_bytes);
        }
        let selective = board.empties() > FEW_EMPTIES;
        let searcher = || {
            let prover = (selective && !job.purpose.is_to_play()).then(|| Prover::new(self.proof_bytes / job.threads));
            Root::new(Search::new(board.clone(), &self.model, selective, &self.table, &job.budget), prover)
        };
        let legal = job.shuffled(position.legal_moves()).into_iter().filter_map(Move::point).collect();
        if let Some(skill) = job.skill.filter(|skill| skill.horizon == 0) {
            let chosen = skill.choose(searcher().policy_logits(legal), job.seed);
            let candidates = chosen.map(|mv| Candidate::new(mv, Value::Unknown)).into_iter().collect();
            return Analysis { candidates, nodes: 1, ..Analysis::default() };
        }
        let moves = searcher().moves(legal, job.purpose == Purpose::Explain || job.focus.multi_pv > 1);
        // A selective search reduces some lines, so no depth makes it exact.
        let full_depth = board.empties() as i32 + i32::from(selective);
        let plan = Plan {
            depths: (1..=full_depth).collect(),
            plies_left: full_depth,
            // Aspiration windows gain nothing here.
            window: 2 * INFINITY,
            variety: job
                .variety(evaluation::VALUE_ONE, if position.size().area() - board.empties() < 6 { 30 } else { 0 }),
            ..job.plan(moves.into_iter().map(Move::Place).collect())
        };
        deepen(&plan, &job.budget, searcher, report)
    }
}
