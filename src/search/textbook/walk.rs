//! A search's way through the game tree: down by `play`, up by `undo`.

use std::cmp::Reverse;

use super::Knowledge;
use super::trace::{Notes, Place, Trace};
use super::tree::{Painter, Relation, Tree, View};
use crate::grid::Move;
use crate::rules::Position;
use crate::search::{Budget, Meter, Score};

/// In which order moves are tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// The method's own.
    Own,
    /// Row by row from row 1, as a student's first program does. Then a win is also worth the same whenever it comes.
    RisingRows,
    /// Likewise from the highest row.
    FallingRows,
}

impl Order {
    /// A pass comes last.
    pub fn arrange(self, moves: &mut [Move]) {
        let sign = match self {
            Order::Own => return,
            Order::RisingRows => 1,
            Order::FallingRows => -1,
        };
        moves.sort_by_key(|mv| {
            mv.point().map_or((isize::MAX, 0), |point| (sign * point.row() as isize, point.column()))
        });
    }
}

#[derive(Clone, Copy)]
pub struct Manner {
    /// Whether only plausible moves are searched.
    pub filtered: bool,
    pub order: Order,
    /// How many plies of the tree are recorded, if any.
    pub traced: Option<u32>,
    pub view: View,
}

pub struct Walk<'a, P> {
    pub position: P,
    pub knowledge: &'a dyn Knowledge<P>,
    pub meter: Meter<'a>,
    pub manner: Manner,
    pub trace: Trace,
    /// Whether a line has been left unfinished or a move left out, so that the result is an estimate.
    pub guessed: bool,
    /// The trace's nodes from below the root down to here.
    path: Vec<Place>,
}

impl<'a, P: Position> Walk<'a, P> {
    pub fn new(position: P, knowledge: &'a dyn Knowledge<P>, budget: &'a Budget, manner: Manner) -> Self {
        let meter = budget.meter(if position.size().area() > 64 { 2 } else { 32 });
        Walk { position, knowledge, meter, manner, trace: Trace::new(manner.traced), guessed: false, path: Vec::new() }
    }

    /// Counts this node. False if the budget is spent.
    pub fn visit(&mut self) -> bool {
        self.meter.visit().then(|| self.trace.visit(self.here())).is_some()
    }

    /// Counts this node, and returns its score for the side to move if the search goes no deeper: because the game
    /// is over, no depth is left, or the budget is spent.
    pub fn leaf(&mut self, depth: u32) -> Option<Score> {
        if !self.visit() {
            return Some(0);
        }
        let score = self.score_unless_open(depth > 0)?;
        self.trace.note(self.here(), |notes| {
            (notes.is_leaf, notes.is_game_over) = (true, self.position.outcome().is_some());
            notes.score = Some((Relation::Equal, score));
        });
        Some(score)
    }

    fn score_unless_open(&mut self, may_go_on: bool) -> Option<Score> {
        let ply = if self.manner.order == Order::Own { self.path.len() as i32 } else { 0 };
        match self.position.outcome() {
            Some(outcome) => Some(self.knowledge.final_score(&self.position, outcome, ply)),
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
        if self.manner.filtered && legal > 1 {
            self.knowledge.keep_plausible(&mut self.position, &mut moves, self.path.is_empty());
        }
        self.guessed |= moves.len() < legal;
        self.manner.order.arrange(&mut moves);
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
        self.descend(mv, Place::NOWHERE);
        let score = -self.score_unless_open(false).unwrap_or_default();
        self.ascend();
        score
    }

    pub fn play(&mut self, mv: Move) {
        let node = self.trace.add(self.here(), mv);
        self.descend(mv, node);
    }

    /// Leaves a node, whose score for the player who moved to it was found to be this.
    pub fn undo(&mut self, score: Score) {
        if !self.meter.stopped() {
            self.note(|notes| {
                let relation = match notes.window.filter(|_| !notes.is_leaf) {
                    Some([_, beta]) if -score >= beta => Relation::AtLeast,
                    Some([alpha, _]) if -score <= alpha => Relation::AtMost,
                    _ => Relation::Equal,
                };
                notes.score = Some((relation, -score));
            });
        }
        self.ascend();
    }

    /// Writes in the trace, if this node is in it.
    pub fn note(&mut self, write: impl FnOnce(&mut Notes)) {
        self.trace.note(self.here(), write);
    }

    /// Notes in the trace that these moves were cut off.
    pub fn skip(&mut self, moves: impl IntoIterator<Item = Move>) {
        if self.trace.is_on() {
            moves.into_iter().for_each(|mv| _ = self.trace.add(self.here(), mv));
        }
    }

    /// The present node of the trace.
    pub fn here(&self) -> Place {
        self.path.last().copied().unwrap_or(Place::ROOT)
    }

    /// At the root, ends the trace and begins another. `best` is the start of the best line.
    pub fn take_tree(&mut self, title: impl FnOnce() -> String, moves: &[Move], best: &[Move]) -> Option<Tree> {
        self.manner.traced?;
        self.trace.complete_root(moves);
        let trace = std::mem::replace(&mut self.trace, Trace::new(self.manner.traced));
        let is_exact = !self.guessed && !self.meter.stopped();
        let mut painter =
            Painter { position: &mut self.position, knowledge: self.knowledge, view: self.manner.view, is_exact };
        Some(painter.paint(trace, title(), best))
    }

    /// As `play`, for a search that keeps a tree of its own and has already traced the node.
    pub fn descend(&mut self, mv: Move, node: Place) {
        self.position.play(mv);
        self.path.push(node);
    }

    pub fn ascend(&mut self) {
        self.position.undo();
        self.path.pop();
    }
}
