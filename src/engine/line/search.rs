//! Principal variation search (PVS) for the line games, with late move reductions, late move pruning and reverse
//! futility pruning.
//!
//! Threats keep the tree narrow. A four has one answer, which costs no depth. An open three is answered only where it
//! can be stopped, or by a four. Elsewhere the policy decides how deeply each move is searched, and whether at all.
//!
//! A search that prunes moves cannot prove a loss. Such a loss is only *presumed*: it scores as if it were [`PRESUMED`]
//! plies further off, and is never reported as forced.

use super::board::Board;
use super::crossing::Threats;
use super::evaluation::model::Model;
use super::evaluation::{Evaluator, ScoredMove};
use super::ordering::MoveOrdering;
use super::tactics::Situation;
use crate::grid::{Cell, Point, PointSet, keys};
use crate::search::score::{INFINITY, MAX_EVAL, WIN, is_decisive, seen_from, win_in};
use crate::search::{Bound, Budget, Entry, Meter, Score, TranspositionTable};

/// Depth is counted in fractions of a ply.
const PLY: i32 = 16;
/// More than the length of any line that is searched.
pub const PRESUMED: i32 = 500;
const MAX_PLY: i32 = 200;

/// The depth that a threat, or an answer to one, uses up: a fractional extension.
const FORCING_COST: i32 = 8;
/// Reverse futility pruning: for each ply of depth, how far above beta an evaluation must be to stand without a search.
const FUTILITY_MARGIN: Score = 120;
/// Late move pruning: the moves that a node tries, and how many more for each ply of depth.
const LMP_MOVES: i32 = 4;
const LMP_MOVES_PER_PLY: i32 = 2;
/// The moves that it tries while all of them lose.
const LMP_MOVES_WHEN_LOST: i32 = 13;
/// Late move reduction (LMR): the depth that a move loses for each 1024 by which its policy score is below the best.
const LATE_MOVE_REDUCTION: i32 = 66;
/// An evaluation this good at the horizon is worth a VCT search.
const VCT_THRESHOLD: Score = 800;
/// The same on the principal variation, which has few leaves.
const PV_VCT_THRESHOLD: Score = 300;

pub struct Search<'a> {
    pub board: Board,
    pub evaluator: Evaluator<'a>,
    pub ordering: MoveOrdering,
    pub table: &'a TranspositionTable,
    pub meter: Meter<'a>,
    /// Whether moves may be left out or searched less deeply.
    pub selective: bool,
}

/// One position's search.
#[derive(Clone, Copy)]
struct Node {
    depth: i32,
    ply: i32,
    alpha: Score,
    beta: Score,
}

impl Node {
    /// Whether it is a PV node, which wants a value, and not only the yes or no of a null window.
    fn is_pv(self) -> bool {
        self.beta > self.alpha + 1
    }
}

impl<'a> Search<'a> {
    pub fn new(
        board: Board,
        model: &'a Model,
        selective: bool,
        table: &'a TranspositionTable,
        budget: &'a Budget,
    ) -> Self {
        let evaluator = Evaluator::new(model, &board);
        let ordering = MoveOrdering::new();
        Search { board, evaluator, ordering, table, meter: budget.meter(128), selective }
    }

    /// The value of a root move, whose policy score is `gap` below the best.
    pub fn root_move(&mut self, point: Point, plies: i32, (alpha, beta): (Score, Score), gap: i32) -> Score {
        let node = Node { depth: (plies - 1) * PLY, ply: 0, alpha, beta };
        if node.is_pv() { self.search_child(point, node) } else { self.null_window_search(point, node, gap) }
    }

    /// The best move of an open position, apart from those to `avoid`, and its value. Any win is as good as another.
    pub fn best_move(&mut self, plies: i32, avoid: &[Point]) -> Option<(Score, Point)> {
        let mut points = self.board.defences().unwrap_or_else(|| self.board.plausible_points());
        avoid.iter().for_each(|&point| points.set(point, false));
        let hash_move = self.hash_move().filter(|&point| points.contains(point));
        let node = Node { depth: plies * PLY, ply: 0, alpha: -INFINITY, beta: MAX_EVAL + 1 };
        let (score, best) = self.search_moves(node, hash_move, Some(points))?;
        // Only the move is kept, since the value leaves some moves out.
        self.table
            .store(self.key(), Entry { score: -WIN, bound: Bound::Lower, depth: 0, hash_move: best.index() as u16 });
        Some((score, best))
    }

    /// The points in the order of the policy alone, the best first.
    pub fn by_policy(&mut self, points: PointSet) -> impl Iterator<Item = Point> + use<> {
        self.evaluator.ranked(&self.board, points).into_iter().map(ScoredMove::point)
    }

    pub fn hash_move(&self) -> Option<Point> {
        self.table.probe(self.key()).map(|entry| Point::from_index(entry.hash_move.into()))
    }

    /// Selective and full searches must not trust each other's results.
    #[inline]
    fn salt(&self) -> u64 {
        if self.selective { 0 } else { keys::mix(!0) }
    }

    #[inline]
    fn key(&self) -> u64 {
        self.board.key() ^ self.salt()
    }

    /// The value of a move. `node` has the mover's window, and the depth that is left after the move.
    #[inline]
    fn search_child(&mut self, point: Point, node: Node) -> Score {
        self.table.prefetch(self.board.key_after(point) ^ self.salt());
        self.board.play(point);
        let score = -self.search(Node { depth: node.depth, ply: node.ply + 1, alpha: -node.beta, beta: -node.alpha });
        self.board.undo();
        score
    }

    fn search(&mut self, mut node: Node) -> Score {
        let Node { ply, alpha, beta, .. } = node;
        let own = self.board.to_move();
        match self.board.situation() {
            _ if !self.meter.visit() => return 0,
            Situation::Won(plies) => return win_in(ply + plies),
            Situation::Lost(plies) => return -win_in(ply + plies),
            Situation::Drawn => return 0,
            Situation::MustBlock(point) => return self.search_child(point, node),
            // Mate distance pruning. Renju's Black, though, may lose at once for want of a move.
            Situation::Open if alpha >= win_in(ply + 3) && !self.board.goal().restricts(!own) => return alpha,
            Situation::Open => {}
        }
        let defences = self.board.defences();
        let prunes = self.selective && defences.is_none();
        if prunes && beta <= -win_in(ply + PRESUMED) {
            return -win_in(ply + PRESUMED);
        } else if !self.selective {
            if !self.board.could_win(own) && !self.board.could_win(!own) {
                return 0;
            }
            // Depth beyond the end of the game adds nothing, and would only make stored results look too shallow.
            node.depth = node.depth.min(self.board.empties() as i32 * PLY);
        }
        if node.depth <= 0 || ply >= MAX_PLY {
            return self.quiescence(node);
        }
        let key = self.key();
        let depth = node.depth;
        let tt_entry = self.table.probe(key).map(|entry| Entry { score: seen_from(entry.score, -ply), ..entry });
        if let Some(entry) = tt_entry.filter(|entry| entry.cuts_off(depth, alpha, beta)) {
            return entry.score;
        } else if prunes && !node.is_pv() && !is_decisive(beta) {
            let eval = self.corrected_eval(tt_entry);
            if eval - FUTILITY_MARGIN * depth / PLY >= beta {
                return eval;
            }
        }
        let hash_move = tt_entry.map(|entry| Point::from_index(entry.hash_move.into()));
        let Some((mut score, best)) = self.search_moves(node, hash_move, defences) else {
            // The threat has no defence; or Renju's Black has no defence that is allowed, or no move at all.
            return -win_in(ply + if defences.is_some() { 4 } else { PRESUMED * i32::from(prunes) });
        };
        if prunes && score < -win_in(PRESUMED) {
            score += PRESUMED;
        }
        if !self.meter.stopped() {
            let bound = Bound::of(score, alpha, beta);
            let best = hash_move.filter(|_| bound == Bound::Upper).unwrap_or(best);
            self.table.store(key, Entry { score: seen_from(score, ply), bound, depth, hash_move: best.index() as u16 });
        }
        score
    }

    /// The static evaluation, unless the side to move has a VCF or, where it stands well, a short VCT.
    fn quiescence(&mut self, node: Node) -> Score {
        let eval = self.evaluator.value(&self.board);
        let win = match eval {
            _ if eval >= node.beta => None,
            _ if eval >= if node.is_pv() { PV_VCT_THRESHOLD } else { VCT_THRESHOLD } => self.vct(1),
            _ => self.quick_vcf(),
        };
        win.map_or(eval, |(plies, _)| win_in(node.ply + plies))
    }

    /// The static evaluation, unless a shallower search has shown it to be too high or too low.
    fn corrected_eval(&mut self, tt_entry: Option<Entry>) -> Score {
        let value = self.evaluator.value(&self.board);
        let corrects = |entry: &Entry| entry.cuts_off(0, value - 1, value) && !is_decisive(entry.score);
        tt_entry.filter(corrects).map_or(value, |entry| entry.score)
    }

    /// Tries the hash move, and then the other moves from the best score down: all of `only`, or else as many as late
    /// move pruning allows. `None` if there is no move.
    fn search_moves(&mut self, node: Node, hash_move: Option<Point>, only: Option<PointSet>) -> Option<(Score, Point)> {
        let own = self.board.to_move();
        let hash_move = hash_move.filter(|&point| self.board.cell(point) == Cell::Empty);
        let mut list = self.ordering.begin(hash_move);
        let mut best: Option<(Score, Point)> = None;
        let mut tried = 0;
        loop {
            if list.wants_the_rest() {
                let board = &self.board;
                let points = only
                    .unwrap_or_else(|| if self.selective { board.plausible_points() } else { board.empty_points() });
                self.ordering.add(&mut list, points, board, &mut self.evaluator);
            }
            let score = best.map_or(-INFINITY, |(score, _)| score);
            let at_least = if score < -MAX_EVAL { LMP_MOVES_WHEN_LOST } else { 0 };
            let move_limit = (LMP_MOVES + LMP_MOVES_PER_PLY * node.depth / PLY).max(at_least);
            if self.selective && only.is_none() && tried >= move_limit {
                break;
            }
            let Some((point, gap)) = self.ordering.next(&mut list, &self.board) else { break };
            if !self.board.allows(own, point) {
                continue;
            }
            let is_forcing = only.is_some() || self.board.threats(own, point).has(Threats::FOUR | Threats::OPEN_THREE);
            let cost = if is_forcing && self.selective { FORCING_COST } else { PLY };
            let deeper = Node { depth: node.depth - cost, alpha: node.alpha.max(score), ..node };
            let value =
                if tried == 0 { self.search_child(point, deeper) } else { self.null_window_search(point, deeper, gap) };
            tried += 1;
            if value > score {
                best = Some((value, point));
            }
            if value >= node.beta || self.meter.stopped() {
                self.ordering.update_history(&list, &self.board, node.depth + PLY);
                break;
            }
        }
        self.ordering.end(list);
        best
    }

    /// PVS: a null window tells whether a move beats `alpha`, and only then a re-search finds its value. The first
    /// search has a late move reduction, which grows as the move's policy score falls below the best.
    fn null_window_search(&mut self, point: Point, node: Node, gap: i32) -> Score {
        let reduction = if self.selective { (gap * LATE_MOVE_REDUCTION / 1024).min(node.depth).max(0) } else { 0 };
        let null_window = Node { beta: node.alpha + 1, ..node };
        let mut value = self.search_child(point, Node { depth: node.depth - reduction, ..null_window });
        if value > node.alpha && reduction > 0 {
            value = self.search_child(point, null_window);
        }
        if value > node.alpha && value < node.beta {
            value = self.search_child(point, node);
        }
        value
    }
}
