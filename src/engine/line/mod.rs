//! The strong engine of the line games: principal variation search over threats.
//!
//! Read `shape` (what a stone would make on one line), `rating` (on all four), `board`, then `search`.

mod board;
mod rating;
mod search;
mod shape;

use std::sync::Arc;

use board::Board;
use search::{Breadth, Search};
use shape::Shapes;

use super::{Engine, Job};
use crate::grid::Move;
use crate::rules::line::Goal;
use crate::rules::{self, Position};
use crate::search::deepen::{Plan, deepen};
use crate::search::{Analysis, Purpose, Report, Table};

/// With this few empty points, every move is searched, and the end of the game comes within reach.
const FEW_EMPTIES: usize = 25;

pub struct LineEngine {
    table: Table,
    shapes: Arc<Shapes>,
}

impl LineEngine {
    pub fn new(goal: Goal, table_bytes: usize) -> Self {
        Self { table: Table::new(table_bytes), shapes: Arc::new(Shapes::new(goal)) }
    }
}

impl Engine for LineEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let rules::Board::Line(position) = job.board() else { unreachable!("the registry pairs engines with games") };
        self.table.begin_search();
        let board = Board::new(&position, Arc::clone(&self.shapes));
        let breadth = match job.purpose {
            Purpose::Solve => Breadth::Proof,
            _ if board.empties() <= FEW_EMPTIES => Breadth::Full,
            _ => Breadth::Selective,
        };
        let searcher = || Search::new(board.clone(), breadth, &self.table, &job.budget);
        let legal = job.shuffled(position.legal_moves()).into_iter().filter_map(Move::point).collect();
        let moves = searcher().root_moves(legal, job.purpose == Purpose::Explain || job.focus.lines > 1);
        // A selective search reduces some lines, so no depth makes it exact.
        let full_depth = board.empties() as i32 + i32::from(breadth == Breadth::Selective);
        let plan = Plan {
            depths: (1..=full_depth).collect(),
            plies_left: full_depth,
            window: if breadth == Breadth::Proof { 1 } else { 30 },
            variety: if position.size().area() - board.empties() < 6 { 30 } else { 0 },
            ..job.plan(moves.into_iter().map(Move::Place).collect())
        };
        deepen(&plan, &job.budget, searcher, report)
    }
}
