//! The strong engine of the line games: PVS over an NNUE with a policy head, on several threads by ABDADA.
//!
//! Read `shape` (what a stone would make on one line), `crossing` (on all four), `board` and `tactics` (what that
//! leaves to the mover). Then `search` chooses moves with `evaluation`, `ordering`, `vcf` and its
//! `constants`, `solve` proves results, and `balance` and `negotiate` make openings.

mod balance;
pub mod board;
pub mod constants;
pub mod crossing;
pub mod evaluation;
pub mod kernel;
mod negotiate;
mod ordering;
mod root;
mod search;
pub mod shape;
mod solve;
mod strip;
pub mod tactics;
#[cfg(test)]
mod tests;
mod vcf;

use std::sync::Arc;

use board::Board;
use constants::Constants;
pub use evaluation::model::Model;
use kernel::Kernel;
use root::Root;
use search::{PLY, Search, Shared};
use shape::Shapes;
use solve::tree::Proofs;

use super::{Engine, Job};
use crate::grid::{Move, Point};
use crate::platform::Simd;
use crate::rules::Position;
use crate::rules::line::Goal;
use crate::search::abdada::Claims;
use crate::search::deepen::{Plan, deepen};
use crate::search::score::INFINITY;
use crate::search::{Analysis, Candidate, Purpose, Report, TranspositionTable, Value};

/// With this few empty points, every move is searched, and the end of the game comes within reach.
const FEW_EMPTIES: usize = 25;

/// Proofs get an eighth of the memory, and at least this.
const LEAST_FOR_PROOFS: usize = 4 << 20;

pub struct LineEngine {
    table: TranspositionTable,
    proofs: Proofs,
    shapes: Arc<Shapes>,
    model: Arc<Model>,
    pub constants: Constants,
}

impl LineEngine {
    /// Without a model, the embedded one plays.
    pub fn new(goal: Goal, bytes: usize, model: Option<Arc<Model>>) -> Self {
        let model = model.unwrap_or_else(Model::embedded);
        Self {
            table: TranspositionTable::new(bytes - bytes / 8).with_ply(PLY / 2),
            proofs: Proofs::new((bytes / 8).max(LEAST_FOR_PROOFS)),
            shapes: Arc::new(Shapes::new(goal)),
            model,
            constants: Constants::TUNED,
        }
    }
}

impl Engine for LineEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let any_board = job.board();
        let position = any_board.line().expect("the registry pairs engines with games");
        self.table.begin_search(job.budget.limits, job.threads);
        let board = Board::new(position, Arc::clone(&self.shapes), Kernel::new(Simd::chosen()));
        let claims = Claims::for_threads(job.threads);
        let Self { table, proofs, model, constants, .. } = &*self;
        let shared = Shared { model, constants, table, claims: claims.as_ref(), budget: &job.budget };
        let legal = job.shuffled(position.legal_moves()).into_iter().filter_map(Move::point).collect();
        let search = || Search::new(board.clone(), shared, true);
        if job.purpose == Purpose::Solve {
            return solve::solve(job, proofs, search);
        } else if let Some(opening) = &job.focus.opening {
            return negotiate::decide(search(), job, opening);
        } else if let Some(wanted) = job.focus.balance {
            return balance::balance(search(), job, wanted, legal);
        }
        let selective = board.empties() > FEW_EMPTIES;
        let is_watched = selective && !job.purpose.is_to_play();
        let searcher = || Root::new(Search::new(board.clone(), shared, selective), proofs, is_watched);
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

/// The first move of a line, with the rest as its replies.
fn candidate(line: &[Point], value: Value) -> Candidate {
    let replies = line[1..].iter().copied().map(Move::Place).collect();
    Candidate { replies, ..Candidate::new(line[0].into(), value) }
}
