//! A search's way through the game tree: down by `play`, up by `undo`.

use std::cmp::Reverse;
use std::fmt::Display;

use super::Knowledge;
use super::trace::Trace;
use crate::grid::Move;
use crate::rules::Position;
use crate::search::{Budget, Meter, Score};

pub struct Walk<'a, P> {
    pub position: P,
    pub knowledge: &'a dyn Knowledge<P>,
    pub meter: Meter<'a>,
    pub trace: Trace,
    /// Whether only plausible moves are searched.
    filtered: bool,
    /// Whether a line has been left unfinished or a move left out, so that the result is an estimate.
    pub guessed: bool,
    /// The trace's nodes from below the root down to here.
    path: Vec<usize>,
}

impl<'a, P: Position> Walk<'a, P> {
    /// With `traced`, the tree is recorded as it is walked.
    pub fn new(position: P, knowledge: &'a dyn Knowledge<P>, budget: &'a Budget, filtered: bool, traced: bool) -> Self {
        let meter = budget.meter(if position.size().area() > 64 { 2 } else { 32 });
        Walk { position, knowledge, meter, trace: Trace::new(traced), filtered, guessed: false, path: Vec::new() }
    }

    /// Counts this node, and returns its score for the side to move if the search goes no deeper: because the game
    /// is over, no depth is left, or the budget is spent.
    pub fn leaf(&mut self, depth: u32) -> Option<Score> {
        if self.meter.visit() { self.score_unless_open(depth > 0) } else { Some(0) }
    }

    fn score_unless_open(&mut self, may_go_on: bool) -> Option<Score> {
        match self.position.outcome() {
            Some(outcome) => Some(self.knowledge.final_score(&self.position, outcome, self.path.len() as i32)),
            None if may_go_on => None,
            None => {
                self.guessed = true;
                Some(self.knowledge.evaluate(&self.position))
            }
        }
    }

    pub fn moves(&mut self) -> Vec<Move> {
        let mut moves = self.position.legal_moves();
        let legal = moves.len();
        if self.filtered && legal > 1 {
            self.knowledge.keep_plausible(&mut self.position, &mut moves, self.path.is_empty());
        }
        self.guessed |= moves.len() < legal;
        moves
    }

    /// Puts first the moves that look best after one ply. Looking is not counted as visiting.
    pub fn order_greedily(&mut self, moves: &mut [Move]) {
        let guessed = self.guessed;
        moves.sort_by_cached_key(|&mv| Reverse(if self.meter.is_spent() { 0 } else { self.evaluate_after(mv) }));
        self.guessed = guessed;
    }

    /// The mover's score right after a move.
    pub fn evaluate_after(&mut self, mv: Move) -> Score {
        self.descend(mv, Trace::NOWHERE);
        let score = -self.score_unless_open(false).unwrap_or_default();
        self.ascend();
        score
    }

    pub fn play(&mut self, mv: Move) {
        let node = self.trace.add(self.here(), mv);
        self.descend(mv, node);
    }

    /// Leaves a node, noting in the trace what was found there.
    pub fn undo(&mut self, found: impl Display) {
        self.trace.label(self.here(), found);
        self.ascend();
    }

    /// Notes in the trace that these moves were cut off.
    pub fn skip(&mut self, moves: &[Move]) {
        self.trace.add_skipped(self.here(), moves);
    }

    /// The present node of the trace.
    pub fn here(&self) -> usize {
        self.path.last().copied().unwrap_or(Trace::ROOT)
    }

    /// As `play`, for a search that keeps a tree of its own and has already traced the node.
    pub fn descend(&mut self, mv: Move, node: usize) {
        self.position.play(mv);
        self.path.push(node);
    }

    pub fn ascend(&mut self) {
        self.position.undo();
        self.path.pop();
    }
}
