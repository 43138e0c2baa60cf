//! The strong Othello engine: principal variation search on bitboards, exact near the end.

mod endgame;
mod eval;
mod search;

use search::Search;

use super::{Engine, Job};
use crate::grid::Size;
use crate::platform::Simd;
use crate::rules::othello::{self, Geometry, with_geometry};
use crate::rules::{Board, Position};
use crate::search::deepen::{Plan, deepen};
use crate::search::{Analysis, Purpose, Report, Score, Table};

/// Scores count in parts of a disc.
pub const DISC: Score = 32;

/// The score of the side to move on boards of one size.
pub type Evaluation = Box<dyn Fn(&othello::Board) -> Score>;

/// This engine's evaluation, for other searches to use.
pub fn evaluation(size: Size) -> Evaluation {
    with_geometry!(size, Simd::Scalar, geometry => {
        let landmarks = eval::Landmarks::new(geometry.layout());
        Box::new(move |board: &othello::Board| eval::evaluate(&geometry, &landmarks, board.discs())) as Evaluation
    })
}

pub struct OthelloEngine {
    table: Table,
}

impl OthelloEngine {
    pub fn new(table_bytes: usize) -> Self {
        Self { table: Table::new(table_bytes) }
    }
}

impl Engine for OthelloEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let Board::Othello(board) = job.board() else { unreachable!("the registry pairs engines with games") };
        self.table.begin_search();
        let size = board.size();
        let discs = job.game.stones().count();
        let empties = (size.area() - discs) as i32;
        let plan = Plan {
            full_depth: empties,
            // Solving is so much faster per ply that it costs about as much as a search this many plies short.
            leap_from: empties - if job.purpose == Purpose::Solve { 14 } else { 10 },
            window: DISC,
            variety: if discs < 16 { DISC } else { 0 },
            ..job.plan(job.shuffled(board.legal_moves()))
        };
        with_geometry!(size, Simd::chosen(), geometry => {
            deepen(&plan, &job.budget, || Search::new(geometry, board.discs(), &self.table, &job.budget), report)
        })
    }
}
