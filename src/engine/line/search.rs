//! Principal variation search for the line games.
//!
//! Threats keep the tree narrow. A four has one answer, which costs no depth. An open three is answered only where it
//! can be stopped, or by a four. Elsewhere the policy decides how deeply each move is searched, and whether at all.
//!
//! A search that leaves moves out cannot prove a loss. Such a loss is only *presumed*: it scores as if it were
//! [`PRESUMED`] plies further off, and is never reported as forced.

use super::board::Board;
use super::crossing::Threats;
use super::evaluation::model::Model;
use super::evaluation::{Evaluator, Rated};
use super::ordering::Ordering;
use super::tactics::Situation;
use crate::grid::{Cell, Point, PointSet, keys};
use crate::search::score::{INFINITY, MOST, WIN, is_decisive, seen_from, win_in};
use crate::search::{Bound, Budget, Entry, Meter, Score, Table};

/// Depth is counted in fractions of a ply.
const PLY: i32 = 16;
/// More than the length of any line that is searched.
pub const PRESUMED: i32 = 500;
const DEEPEST_PLY: i32 = 200;

/// The depth that a threat, or an answer to one, uses up.
const FORCING_COST: i32 = 8;
/// For each ply of depth, how far above the window an evaluation must be to stand without a search (futility).
const FUTILITY: Score = 120;
/// The moves that a node tries, and how many more for each ply of depth.
const MOVES: i32 = 4;
const MOVES_A_PLY: i32 = 2;
/// The moves that it tries while all of them lose.
const MOVES_WHEN_LOST: i32 = 13;
/// The depth that a move loses for each 1024 by which its promise is below the best.
const REDUCTION: i32 = 66;
/// An evaluation this good at the horizon is worth a look for a win by threats.
const PROMISING: Score = 800;
/// The same on the principal variation, which has few leaves.
const PRINCIPAL_PROMISING: Score = 300;

pub struct Search<'a> {
    pub board: Board,
    pub evaluator: Evaluator<'a>,
    pub ordering: Ordering,
    pub table: &'a Table,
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
    /// Whether it wants a value, and not only a yes or no.
    fn is_principal(self) -> bool {
        self.beta > self.alpha + 1
    }
}

impl<'a> Search<'a> {
    pub fn new(board: Board, model: &'a Model, selective: bool, table: &'a Table, budget: &'a Budget) -> Self {
        let evaluator = Evaluator::new(model, &board);
        let ordering = Ordering::new();
        Search { board, evaluator, ordering, table, meter: budget.meter(128), selective }
    }

    /// The value of a root move, whose promise is `gap` below the best.
    pub fn root_move(&mut self, point: Point, plies: i32, (alpha, beta): (Score, Score), gap: i32) -> Score {
        let node = Node { depth: (plies - 1) * PLY, ply: 0, alpha, beta };
        if node.is_principal() { self.after(point, node) } else { self.challenge(point, node, gap) }
    }

    /// The best move of an open position, apart from those to `avoid`, and its value. Any win is as good as another.
    pub fn best_move(&mut self, plies: i32, avoid: &[Point]) -> Option<(Score, Point)> {
        let mut points = self.board.defences().unwrap_or_else(|| self.board.plausible_points());
        avoid.iter().for_each(|&point| points.set(point, false));
        let favourite = self.stored_move().filter(|&point| points.contains(point));
        let node = Node { depth: plies * PLY, ply: 0, alpha: -INFINITY, beta: MOST + 1 };
        let (score, best) = self.search_moves(node, favourite, Some(points))?;
        // Only the move is kept, since the value leaves some moves out.
        self.table.put(self.key(), Entry { score: -WIN, bound: Bound::AtLeast, depth: 0, best: best.index() as u16 });
        Some((score, best))
    }

    /// The points from the most promising down, by the policy alone.
    pub fn by_promise(&mut self, points: PointSet) -> impl Iterator<Item = Point> + use<> {
        self.evaluator.ranked(&self.board, points).into_iter().map(Rated::point)
    }

    pub fn stored_move(&self) -> Option<Point> {
        self.table.get(self.key()).map(|entry| Point::from_index(entry.best.into()))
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
    fn after(&mut self, point: Point, node: Node) -> Score {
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
            Situation::MustBlock(point) => return self.after(point, node),
            // Nothing quicker is left to find, except that Renju's Black may lose at once for want of a move.
            Situation::Open if alpha >= win_in(ply + 3) && !self.board.goal().restricts(!own) => return alpha,
            Situation::Open => {}
        }
        let defences = self.board.defences();
        let guesses = self.selective && defences.is_none();
        if guesses && beta <= -win_in(ply + PRESUMED) {
            return -win_in(ply + PRESUMED);
        } else if !self.selective {
            if !self.board.could_win(own) && !self.board.could_win(!own) {
                return 0;
            }
            // Depth beyond the end of the game adds nothing, and would only make stored results look too shallow.
            node.depth = node.depth.min(self.board.empties() as i32 * PLY);
        }
        if node.depth <= 0 || ply >= DEEPEST_PLY {
            return self.at_the_horizon(node);
        }
        let key = self.key();
        let depth = node.depth;
        let known = self.table.get(key).map(|entry| Entry { score: seen_from(entry.score, -ply), ..entry });
        if let Some(entry) = known.filter(|entry| entry.settles(depth, alpha, beta)) {
            return entry.score;
        } else if guesses && !node.is_principal() && !is_decisive(beta) {
            let estimate = self.estimate(known);
            if estimate - FUTILITY * depth / PLY >= beta {
                return estimate;
            }
        }
        let favourite = known.map(|entry| Point::from_index(entry.best.into()));
        let Some((mut score, best)) = self.search_moves(node, favourite, defences) else {
            // The threat has no defence; or Renju's Black has no defence that is allowed, or no move at all.
            return -win_in(ply + if defences.is_some() { 4 } else { PRESUMED * i32::from(guesses) });
        };
        if guesses && score < -win_in(PRESUMED) {
            score += PRESUMED;
        }
        if !self.meter.stopped() {
            let bound = Bound::of(score, alpha, beta);
            let best = favourite.filter(|_| bound == Bound::AtMost).unwrap_or(best);
            self.table.put(key, Entry { score: seen_from(score, ply), bound, depth, best: best.index() as u16 });
        }
        score
    }

    /// The evaluation, unless the side to move has a win by force.
    fn at_the_horizon(&mut self, node: Node) -> Score {
        let estimate = self.evaluator.value(&self.board);
        let win = match estimate {
            _ if estimate >= node.beta => None,
            _ if estimate >= if node.is_principal() { PRINCIPAL_PROMISING } else { PROMISING } => {
                self.win_by_threats(1)
            }
            _ => self.chain_of_fours(),
        };
        win.map_or(estimate, |(plies, _)| win_in(node.ply + plies))
    }

    /// The evaluation, unless a shallower search has shown it to be too high or too low.
    fn estimate(&mut self, known: Option<Entry>) -> Score {
        let value = self.evaluator.value(&self.board);
        let corrects = |entry: &Entry| entry.settles(0, value - 1, value) && !is_decisive(entry.score);
        known.filter(corrects).map_or(value, |entry| entry.score)
    }

    /// Tries the stored favourite, and then the other moves from the most promising down: all of `only`, or else as
    /// many as the depth allows. `None` if there is no move.
    fn search_moves(&mut self, node: Node, favourite: Option<Point>, only: Option<PointSet>) -> Option<(Score, Point)> {
        let own = self.board.to_move();
        let favourite = favourite.filter(|&point| self.board.cell(point) == Cell::Empty);
        let mut list = self.ordering.begin(favourite);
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
            let enough = (MOVES + MOVES_A_PLY * node.depth / PLY).max(if score < -MOST { MOVES_WHEN_LOST } else { 0 });
            if self.selective && only.is_none() && tried >= enough {
                break;
            }
            let Some((point, gap)) = self.ordering.next(&mut list, &self.board) else { break };
            if !self.board.allows(own, point) {
                continue;
            }
            let is_forcing = only.is_some() || self.board.threats(own, point).has(Threats::FOUR | Threats::OPEN_THREE);
            let cost = if is_forcing && self.selective { FORCING_COST } else { PLY };
            let deeper = Node { depth: node.depth - cost, alpha: node.alpha.max(score), ..node };
            let value = if tried == 0 { self.after(point, deeper) } else { self.challenge(point, deeper, gap) };
            tried += 1;
            if value > score {
                best = Some((value, point));
            }
            if value >= node.beta || self.meter.stopped() {
                self.ordering.reward_last(&list, &self.board, node.depth + PLY);
                break;
            }
        }
        self.ordering.end(list);
        best
    }

    /// Asks only whether a move beats `alpha`, and finds its value if it does. The further its promise is below the
    /// best, the less depth it gets at first.
    fn challenge(&mut self, point: Point, node: Node, gap: i32) -> Score {
        let reduction = if self.selective { (gap * REDUCTION / 1024).min(node.depth).max(0) } else { 0 };
        let narrow = Node { beta: node.alpha + 1, ..node };
        let mut value = self.after(point, Node { depth: node.depth - reduction, ..narrow });
        if value > node.alpha && reduction > 0 {
            value = self.after(point, narrow);
        }
        if value > node.alpha && value < node.beta {
            value = self.after(point, node);
        }
        value
    }
}
