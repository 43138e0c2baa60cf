//! Principal variation search (PVS) for the line games, with late move reductions, late move pruning, razoring and
//! reverse futility pruning. Threads divide the tree by [ABDADA](crate::search::abdada).
//!
//! Threats keep the tree narrow. The answer to a four costs no depth. An open three is answered only where it can be
//! stopped, or by a four. Elsewhere the policy decides how deeply each move is searched, and whether at all.
//!
//! A search that prunes moves cannot prove a loss. Such a loss is only *presumed*: it scores as if it were [`PRESUMED`]
//! plies further off, and is never reported as forced.

use super::board::Board;
use super::constants::Constants;
use super::crossing::Threats;
use super::evaluation::model::Model;
use super::evaluation::{Evaluator, ScoredMove};
use super::ordering::{MoveList, MoveOrdering};
use super::tactics::{Blocks, Situation};
use crate::grid::{Cell, Point, PointSet, keys};
use crate::search::abdada::{Abdada, Claims, NodeParams};
use crate::search::score::{INFINITY, MAX_EVAL, WIN, is_decisive, seen_from, win_in};
use crate::search::{Bound, Budget, Entry, Meter, Score, TranspositionTable};

/// Depth is counted in fractions of a ply.
pub const PLY: i32 = 32;
/// More than the length of any line that is searched.
pub const PRESUMED: i32 = 500;
const MAX_PLY: i32 = 200;
/// Threads divide only the nodes with this much depth. Smaller ones are over before another thread could join in.
const LEAST_DIVIDED: i32 = 2 * PLY;

/// What the threads of one search have in common.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub model: &'a Model,
    pub constants: &'a Constants,
    pub table: &'a TranspositionTable,
    pub claims: Option<&'a Claims>,
    pub budget: &'a Budget,
}

pub struct Search<'a> {
    pub board: Board,
    pub evaluator: Evaluator<'a>,
    pub ordering: MoveOrdering<'a>,
    pub constants: &'a Constants,
    pub table: &'a TranspositionTable,
    pub threads: Abdada<'a>,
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

/// What the transposition table keeps of a node's moves: the best, and their spread, so that the best can be searched
/// again without the policy.
#[derive(Clone, Copy)]
struct Hint {
    point: Point,
    spread: i32,
}

impl Hint {
    const NONE: Hint = Hint { point: Point::NOWHERE, spread: 0 };
    const SPREAD_STEP: i32 = 16;

    fn pack(self) -> u16 {
        (self.point.index() + Point::INDICES * (self.spread / Hint::SPREAD_STEP).min(63) as usize) as u16
    }

    fn unpack(packed: u16) -> Hint {
        let (point, steps) = (usize::from(packed) % Point::INDICES, usize::from(packed) / Point::INDICES);
        Hint { point: Point::from_index(point), spread: steps as i32 * Hint::SPREAD_STEP }
    }
}

/// A node's moves, while they are tried.
struct Trials {
    list: MoveList,
    /// All the moves that do not lose at once, if a threat leaves few.
    only: Option<PointSet>,
    /// Those that were taken from the list.
    taken: i32,
    is_pruned: bool,
    score: Score,
    best: Hint,
}

impl<'a> Search<'a> {
    pub fn new(board: Board, shared: Shared<'a>, selective: bool) -> Self {
        let Shared { model, constants, table, claims, budget } = shared;
        let evaluator = Evaluator::new(model, &board);
        let (ordering, threads) = (MoveOrdering::new(constants), Abdada::new(claims, table));
        Search { board, evaluator, ordering, constants, table, threads, meter: budget.meter(128), selective }
    }

    /// The value of a root move, whose policy score is `gap` below the best.
    pub fn root_move(&mut self, point: Point, plies: i32, (alpha, beta): (Score, Score), gap: i32) -> Score {
        let node = Node { depth: (plies - 1) * PLY, ply: 0, alpha, beta };
        if node.is_pv() {
            self.search_child(point, node)
        } else if self.selective && alpha >= -MAX_EVAL && gap > self.largest_gap(plies * PLY) + self.constants.root_gap
        {
            alpha
        } else {
            self.null_window_search(point, node, self.reduction(node.depth, gap, true))
        }
    }

    /// The best move of an open position, apart from those to `avoid`, and its value. Any win is as good as another.
    pub fn best_move(&mut self, plies: i32, avoid: &[Point]) -> Option<(Score, Point)> {
        let mut points = self.board.defences().unwrap_or_else(|| self.board.plausible_points());
        avoid.iter().for_each(|&point| points.set(point, false));
        let point = self.hash_move().filter(|&point| points.contains(point)).unwrap_or(Point::NOWHERE);
        let node = Node { depth: plies * PLY, ply: 0, alpha: -INFINITY, beta: MAX_EVAL + 1 };
        let (score, best) = self.search_moves(node, Hint { point, spread: 0 }, Some(points))?;
        // Only the move is kept, since the value leaves some moves out.
        self.table.store(self.key(), Entry { score: -WIN, bound: Bound::Lower, depth: 0, hash_move: best.pack() });
        Some((score, best.point))
    }

    /// The points in the order of the policy alone, the best first.
    pub fn by_policy(&mut self, points: PointSet) -> Vec<Point> {
        self.evaluator.ranked(&self.board, points).into_iter().map(ScoredMove::point).collect()
    }

    /// Plays stones, looks, and takes them back.
    pub fn with_stones<T>(&mut self, stones: &[Point], look: impl FnOnce(&mut Self) -> T) -> T {
        stones.iter().for_each(|&point| self.board.play(point));
        let found = look(self);
        stones.iter().for_each(|_| self.board.undo());
        found
    }

    pub fn hash_move(&self) -> Option<Point> {
        let entry = self.table.probe(self.key())?;
        Some(Hint::unpack(entry.hash_move).point).filter(|&point| point != Point::NOWHERE)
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

    /// Whether all that is found from now on must be thrown away.
    #[inline]
    fn is_abandoned(&self) -> bool {
        self.meter.stopped() || self.threads.is_cut_off_above()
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
            Situation::MustBlock(blocks) => return self.search_blocks(blocks, node),
            // Mate distance pruning. Renju's Black, though, may lose at once for want of a move.
            Situation::Open if alpha >= win_in(ply + 3) && !self.board.goal().restricts(!own) => return alpha,
            Situation::Open => {}
        }
        if !self.selective {
            if !self.board.could_win(own) && !self.board.could_win(!own) {
                return 0;
            }
            // Depth beyond the end of the game adds nothing, and would only make stored results look too shallow.
            node.depth = node.depth.min(self.board.empties() as i32 * PLY);
        }
        node.depth = if ply < MAX_PLY { node.depth.max(0) } else { 0 };
        let stored = self.table.probe(self.key()).map(|entry| Entry { score: seen_from(entry.score, -ply), ..entry });
        let entry = stored.unwrap_or_else(|| {
            let entry = self.quiescence(node);
            self.store(entry, ply);
            entry
        });
        // A proof holds at any depth.
        let is_proven = self.selective && entry.score.abs() > win_in(PRESUMED);
        if entry.cuts_off(if is_proven { 0 } else { node.depth }, alpha, beta) {
            entry.score
        } else if node.depth == 0 {
            self.quiescence(node).score
        } else {
            self.expand(node, entry)
        }
    }

    fn search_blocks(&mut self, Blocks(first, second): Blocks, node: Node) -> Score {
        let score = self.search_child(first, node);
        match second.filter(|_| score < node.beta) {
            Some(point) => score.max(self.search_child(point, Node { alpha: node.alpha.max(score), ..node })),
            None => score,
        }
    }

    /// The static evaluation, unless the side to move has a VCF.
    fn quiescence(&mut self, node: Node) -> Entry {
        let eval = self.evaluator.value(&self.board);
        let entry = Entry { score: eval, bound: Bound::Exact, depth: 0, hash_move: Hint::NONE.pack() };
        if eval >= node.beta {
            return Entry { bound: Bound::Lower, ..entry };
        }
        let Some((plies, point)) = self.quick_vcf() else { return entry };
        Entry { score: win_in(node.ply + plies), hash_move: Hint { point, spread: 0 }.pack(), ..entry }
    }

    #[inline]
    fn store(&self, entry: Entry, ply: i32) {
        if !self.is_abandoned() {
            self.table.store(self.key(), Entry { score: seen_from(entry.score, ply), ..entry });
        }
    }

    /// Searches a node that its entry in the transposition table does not settle.
    fn expand(&mut self, node: Node, entry: Entry) -> Score {
        let Node { depth, ply, alpha, beta } = node;
        let constants = self.constants;
        let defences = self.board.defences();
        let prunes = self.selective && defences.is_none();
        if prunes && beta <= -win_in(ply + PRESUMED) {
            return -win_in(ply + PRESUMED);
        }
        let hint = Hint::unpack(entry.hash_move);
        let mut reduction = 0;
        if self.selective && !node.is_pv() && !is_decisive(beta) {
            let eval = self.corrected_eval(entry);
            let margin = constants.futility_margin
                + constants.futility_margin_per_ply * depth / PLY
                + constants.futility_margin_in_danger * i32::from(defences.is_some());
            reduction = constants.razoring * (alpha - eval).max(0) / 1024
                + constants.unknown_reduction * i32::from(hint.point == Point::NOWHERE);
            if eval - margin.max(0) >= beta || reduction >= depth {
                return eval;
            }
        }

        let is_divided = depth >= LEAST_DIVIDED;
        if is_divided {
            let [alpha, beta] = [alpha, beta].map(|bound| seen_from(bound, ply));
            self.threads.enter(NodeParams { key: self.key(), depth, alpha, beta });
        }
        let found = self.search_moves(Node { depth: depth - reduction, ..node }, hint, defences);
        if is_divided && let Some(score) = self.threads.leave() {
            return seen_from(score, -ply);
        }
        let Some((mut score, mut best)) = found else {
            // The threat has no defence; or Renju's Black has no defence that is allowed, or no move at all.
            return -win_in(ply + if defences.is_some() { 4 } else { PRESUMED * i32::from(prunes) });
        };
        if prunes && score < -win_in(PRESUMED) {
            score += PRESUMED;
        }
        let bound = Bound::of(score, alpha, beta);
        if bound == Bound::Upper && hint.point != Point::NOWHERE {
            best.point = hint.point;
        }
        self.store(Entry { score, bound, depth, hash_move: best.pack() }, ply);
        score
    }

    /// The static evaluation, unless a shallower search has shown it to be too high or too low.
    fn corrected_eval(&mut self, entry: Entry) -> Score {
        if !is_decisive(entry.score) && (entry.depth == 0 || entry.bound == Bound::Exact) {
            return entry.score;
        }
        let value = self.evaluator.value(&self.board);
        if entry.cuts_off(0, value - 1, value) && !is_decisive(entry.score) { entry.score } else { value }
    }

    /// Tries the hash move, and then the other moves from the best score down. `None` if there is no move.
    fn search_moves(&mut self, node: Node, hint: Hint, only: Option<PointSet>) -> Option<(Score, Hint)> {
        let list = self.ordering.begin(Some(hint.point).filter(|&point| self.board.cell(point) == Cell::Empty));
        let mut trials = Trials { list, only, taken: 0, is_pruned: false, score: -INFINITY, best: hint };
        let mut deferred = Vec::new();
        loop {
            let fresh = self.next_move(&mut trials, node.depth);
            let Some((point, gap)) = fresh.or_else(|| (!deferred.is_empty()).then(|| deferred.remove(0))) else {
                break;
            };
            let is_first = trials.score == -INFINITY;
            let may_defer = fresh.is_some() && !is_first && node.depth >= LEAST_DIVIDED;
            let claim = may_defer.then(|| self.threads.claim(self.board.key_after(point)));
            if let Some(None) = claim {
                deferred.push((point, gap));
                continue;
            }
            let depth = node.depth - self.cost(point, &trials);
            let deeper = Node { depth, alpha: node.alpha.max(trials.score), ..node };
            let value = match is_first {
                true => self.search_child(point, deeper),
                false => self.null_window_search(point, deeper, self.reduction(depth, gap, node.is_pv())),
            };
            if value > trials.score {
                (trials.score, trials.best.point) = (value, point);
            }
            if self.is_abandoned() {
                break;
            } else if value >= node.beta {
                self.ordering.reward(&trials.list, point, &self.board, (node.depth + PLY).pow(2) / 16);
                break;
            }
        }
        self.ordering.end(trials.list);
        (trials.score > -INFINITY).then_some((trials.score, trials.best))
    }

    /// The next move that is allowed, and its gap, unless late move pruning ends the list. It never does so in a lost
    /// node that has few moves, so that loss is proven.
    #[inline]
    fn next_move(&mut self, trials: &mut Trials, depth: i32) -> Option<(Point, i32)> {
        let (board, constants) = (&self.board, self.constants);
        let is_lost = trials.score < -MAX_EVAL;
        let most = (constants.pruning_moves + constants.pruning_moves_per_ply * depth / PLY) / 8;
        let most = if is_lost { most.max(constants.pruning_moves_when_lost) } else { most };
        if trials.is_pruned || (self.selective && trials.only.is_none() && trials.taken >= most) {
            return None;
        }
        loop {
            if trials.list.wants_the_rest() {
                let all = || if self.selective { board.plausible_points() } else { board.empty_points() };
                let points = trials.only.unwrap_or_else(all);
                let spread = self.ordering.add(&mut trials.list, points, board, &mut self.evaluator);
                trials.best.spread = spread - spread % Hint::SPREAD_STEP;
            }
            let (point, gap) = self.ordering.next(&mut trials.list, board)?;
            if self.selective && !is_lost && gap > self.largest_gap(depth) {
                trials.is_pruned = true;
                return None;
            } else if board.allows(board.to_move(), point) {
                trials.taken += 1;
                return Some((point, gap));
            }
        }
    }

    #[inline]
    fn largest_gap(&self, depth: i32) -> i32 {
        self.constants.pruning_gap + self.constants.pruning_gap_per_ply * depth / PLY
    }

    /// The depth that a move uses up.
    #[inline]
    fn cost(&self, point: Point, trials: &Trials) -> i32 {
        let constants = self.constants;
        let threats = self.board.threats(self.board.to_move(), point);
        let is_lost = (1 - INFINITY..-MAX_EVAL).contains(&trials.score);
        let cost = match threats.has(Threats::FOUR) {
            _ if !self.selective => return PLY,
            true if is_lost => constants.delay_cost,
            true => constants.four_cost,
            false if trials.only.is_some() => constants.defence_cost,
            false if threats.has(Threats::OPEN_THREE) => constants.three_cost,
            false => PLY,
        };
        cost + constants.spread_cost * trials.best.spread / 256
    }

    /// The late move reduction of a move that has so much depth left.
    #[inline]
    fn reduction(&self, depth: i32, gap: i32, is_pv: bool) -> i32 {
        let Constants { reduction, deep_reduction, base_reduction, pv_reduction, .. } = *self.constants;
        let per_gap = reduction + deep_reduction * depth.min(16 * PLY) / (8 * PLY);
        let reduction = base_reduction + gap.min(1 << 14) * per_gap / 1024;
        let reduction = if is_pv { reduction * pv_reduction / 100 } else { reduction };
        if self.selective { reduction.min(depth).max(0) } else { 0 }
    }

    /// PVS: a null window, at first with a reduction, tells whether a move beats `alpha`. Only then a re-search finds
    /// its value.
    fn null_window_search(&mut self, point: Point, node: Node, reduction: i32) -> Score {
        let null_window = Node { beta: node.alpha + 1, ..node };
        let mut value = self.search_child(point, Node { depth: node.depth - reduction, ..null_window });
        if value > node.alpha && reduction > 0 && !self.is_abandoned() {
            value = self.search_child(point, null_window);
        }
        if value > node.alpha && value < node.beta && !self.is_abandoned() {
            value = self.search_child(point, node);
        }
        value
    }
}
