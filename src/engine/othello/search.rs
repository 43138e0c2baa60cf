//! Principal variation search (PVS) for Othello, with ProbCut and ABDADA. A pass costs no depth.
//!
//! A depth below the number of empty squares ends in evaluations. From that number on, the search reaches the end of
//! the game, and each further "ply" makes it less selective, until at [`EXACT`] more it is exact. So one number says
//! how much a result in the transposition table can be trusted.

use super::DISC;
use super::endgame::{MAX_EMPTIES, Solver, stability_cutoff};
use super::evaluation::Evaluator;
use super::node::{At, EvaluationCache, Nodes};
use super::ordering::{Child, History};
use super::probcut::{Deviations, EXACT, shallow_depth};
use super::terms::Landmarks;
use crate::grid::{Bits, Move};
use crate::rules::othello::{Discs, Geometry};
use crate::search::abdada::{Abdada, Claims, NodeParams};
use crate::search::deepen::Searcher;
use crate::search::score::INFINITY;
use crate::search::{Bound, Budget, Entry, Meter, Score, TranspositionTable, Value};

/// Final margins are even, so they lie this far apart.
const FINAL_STEP: Score = 2 * DISC;
/// Threads divide a subtree from this depth, or this many empty squares if it reaches the end. A smaller one is over
/// too soon. From those empty squares on, enhanced transposition cut-offs also pay.
const SHARED_DEPTH: i32 = 6;
const SHARED_EMPTIES: i32 = 14;

/// What the threads of one search have in common.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub table: &'a TranspositionTable,
    pub cache: &'a EvaluationCache,
    pub deviations: &'a Deviations,
    pub budget: &'a Budget,
    /// `None` on one thread.
    pub claims: Option<&'a Claims>,
    /// Whether at the end of the game all wins are equal, which makes the window narrow.
    pub winner_only: bool,
}

pub struct Search<'a, G: Geometry, E: Evaluator<G::Bits>> {
    pub(super) geometry: G,
    pub(super) nodes: Nodes<'a, G, E>,
    pub(super) corners: G::Bits,
    root: Discs<G::Bits>,
    pub(super) table: &'a TranspositionTable,
    deviations: &'a Deviations,
    pub(super) meter: Meter<'a>,
    abdada: Abdada<'a>,
    solver: Solver<G>,
    winner_only: bool,
    /// The moves of every ply on the current path.
    pub(super) children: Vec<Child<G::Bits>>,
    pub(super) history: History,
    /// Whether the last score from a search to the end rests on a ProbCut. If not, it is as good as an exact search's.
    is_guess: bool,
}

/// Whether a player is down to a few discs. Taking them all looks like bad play until the last move, so nothing may be
/// pruned on an estimate here.
#[inline(always)]
fn is_near_wipe_out<B: Bits>(discs: Discs<B>) -> bool {
    let (own, other) = (discs.own.count(), discs.other.count());
    own.min(other) <= 4 && own.abs_diff(other) >= 5
}

impl<'a, G: Geometry, E: Evaluator<G::Bits>> Search<'a, G, E> {
    pub fn new(geometry: G, evaluator: E, root: Discs<G::Bits>, shared: Shared<'a>) -> Self {
        let Shared { table, cache, deviations, budget, claims, winner_only } = shared;
        Search {
            geometry,
            nodes: Nodes { geometry, evaluator, cache },
            corners: Landmarks::new(geometry.layout()).corners,
            root,
            table,
            deviations,
            meter: budget.meter(if geometry.layout().side <= 8 { 1024 } else { 64 }),
            abdada: Abdada::new(claims, table),
            solver: Solver::new(geometry),
            winner_only,
            children: Vec::new(),
            history: History::new(geometry.layout()),
            is_guess: false,
        }
    }

    #[inline(always)]
    pub(super) fn empties(&self, discs: Discs<G::Bits>) -> i32 {
        self.geometry.layout().empty(discs).count() as i32
    }

    /// Whether what the search returns now must be thrown away.
    #[inline(always)]
    fn is_aborted(&self) -> bool {
        self.meter.stopped() || self.abdada.is_cut_off_above()
    }

    pub(super) fn search(&mut self, node: &At<G, E>, depth: i32, alpha: Score, beta: Score) -> Score {
        self.geometry.run(
            #[inline(always)]
            || {
                let empties = self.empties(node.discs);
                self.is_guess = false;
                if !self.meter.visit() {
                    0
                } else if !node.moves.any() {
                    let next = self.nodes.passed(node);
                    match next.moves.any() {
                        true => -self.search(&next, depth, -beta, -alpha),
                        false => node.discs.margin(self.geometry.layout().squares()) * DISC,
                    }
                } else if depth >= empties {
                    self.endgame(node, empties, depth, alpha, beta)
                } else if depth == 0 {
                    self.nodes.evaluate(node)
                } else if depth == 1 {
                    self.last_ply(node, empties, alpha, beta)
                } else {
                    self.interior_node(node, NodeParams { key: node.key, depth, alpha, beta })
                }
            },
        )
    }

    #[inline(always)]
    fn endgame(&mut self, node: &At<G, E>, empties: i32, depth: i32, alpha: Score, beta: Score) -> Score {
        // No final margin lies between the old bounds and these, so the window is as good.
        let [alpha, below_beta] = [alpha, beta - 1].map(|bound| bound - bound.rem_euclid(FINAL_STEP));
        let depth = if empties <= MAX_EMPTIES { empties + EXACT } else { depth };
        let lead = node.estimate.get().map_or(0, |estimate| (estimate - alpha) / DISC);
        if alpha == below_beta && self.solver.takes(empties, lead) && depth >= empties + EXACT {
            let margin = self.solver.solve(node.discs, empties, alpha / DISC);
            self.meter.add(std::mem::take(&mut self.solver.nodes));
            margin * DISC
        } else if let Some(ceiling) = stability_cutoff(&self.geometry, node.discs, empties, alpha / DISC) {
            ceiling * DISC
        } else {
            self.interior_node(node, NodeParams { key: node.key, depth, alpha, beta: below_beta + FINAL_STEP })
        }
    }

    /// Futility pruning at depth 1: the moves are looked at only if one of them may well bring the evaluation into the
    /// window.
    #[inline(always)]
    fn last_ply(&mut self, node: &At<G, E>, empties: i32, alpha: Score, beta: Score) -> Score {
        let estimate = self.nodes.evaluate(node);
        let margin = self.deviations.margins(empties, 1).for_shallow_search;
        if (estimate + margin <= alpha || estimate - margin >= beta) && !is_near_wipe_out(node.discs) {
            return if estimate < alpha { estimate + margin } else { estimate - margin };
        }
        let (first, mut best) = (self.children.len(), -INFINITY);
        self.list(node, node.moves, empties, 1);
        for index in first..self.children.len() {
            let Child { square, flips, .. } = self.pick(index);
            self.meter.add(1);
            let value = -self.nodes.evaluate(&self.nodes.played(node, square.into(), flips));
            self.history.note(square, empties, estimate - value);
            best = best.max(value);
            if best >= beta {
                break;
            }
        }
        self.children.truncate(first);
        best
    }

    /// An interior node: a transposition cut-off, a ProbCut, or else a search of the moves.
    fn interior_node(&mut self, node: &At<G, E>, params: NodeParams) -> Score {
        self.geometry.run(
            #[inline(always)]
            || {
                let NodeParams { key, depth, alpha, beta } = params;
                let empties = self.empties(node.discs);
                let tt_entry = self.table.probe(key);
                if let Some(entry) = tt_entry.filter(|entry| entry.cuts_off(depth, alpha, beta)) {
                    self.is_guess = entry.depth < empties + EXACT;
                    return entry.score;
                }
                let step = if depth < empties { 1 } else { FINAL_STEP };
                if beta == alpha + step
                    && depth < empties + EXACT
                    && !is_near_wipe_out(node.discs)
                    && let Some(score) = self.probcut(node, empties, params)
                {
                    self.is_guess = true;
                    return score;
                }
                let is_shared = if depth < empties { depth >= SHARED_DEPTH } else { empties >= SHARED_EMPTIES };
                if is_shared {
                    self.abdada.enter(params);
                }
                let first = self.children.len();
                // The shallow search of ProbCut may have found a move.
                let hash_move = tt_entry.or_else(|| self.table.probe(key)).map(|entry| entry.hash_move);
                let (score, best) = self.search_moves(node, params, step, hash_move, is_shared);
                self.children.truncate(first);
                if is_shared && let Some(answer) = self.abdada.leave() {
                    self.is_guess = true;
                    return answer;
                }
                let depth = if depth >= empties && !self.is_guess { empties + EXACT } else { depth };
                if !self.is_aborted() && tt_entry.is_none_or(|entry| entry.depth <= depth) {
                    // When every move fails low, the least bad bound says little about which is best.
                    let best = if score <= alpha { hash_move.unwrap_or(best) } else { best };
                    self.table
                        .store(key, Entry { score, bound: Bound::of(score, alpha, beta), depth, hash_move: best });
                }
                score
            },
        )
    }

    /// A bound of a null window, if the evaluation or a shallow search is far enough beyond it.
    #[inline(always)]
    fn probcut(&mut self, node: &At<G, E>, empties: i32, params: NodeParams) -> Option<Score> {
        let NodeParams { depth, alpha, beta, .. } = params;
        let margins = self.deviations.margins(empties, depth);
        let middle = (alpha + beta) >> 1;
        let lead = self.nodes.evaluate(node) - middle;
        let margin = margins.for_shallow_search;
        let shallow = shallow_depth(depth.min(empties));
        let bound = middle + if lead > 0 { margin } else { -margin };
        // The shallow search is not worth trying unless the evaluation is already most of the way there.
        let beyond = lead.abs() > margins.for_evaluation
            || (5 * lead.abs() > 4 * margin && (self.search(node, shallow, bound, bound + 1) > bound) == (lead > 0));
        beyond.then_some(if lead > 0 { beta } else { alpha })
    }

    /// The score and the best square, by PVS: each move after the first gets a null window, and a re-search if it fails
    /// high. The hash move goes first, so that if it cuts off the rest need no ranks.
    #[inline(always)]
    fn search_moves(
        &mut self,
        node: &At<G, E>,
        params: NodeParams,
        step: Score,
        hash_move: Option<u16>,
        is_shared: bool,
    ) -> (Score, u16) {
        let NodeParams { depth, alpha, beta, .. } = params;
        let first = self.children.len();
        let mut unlisted = node.moves;
        if is_shared
            && step == FINAL_STEP
            && let Some(cut) = self.enhanced_transposition_cutoff(node, params)
        {
            return cut;
        }
        if let Some(square) = hash_move.filter(|&square| node.moves.indices().any(|legal| legal == u32::from(square))) {
            let flips = self.geometry.flips(node.discs, square.into());
            self.children.push(Child { flips, square, deferred: false, estimate: None, rank: 0 });
            unlisted = unlisted ^ G::Bits::bit(square.into());
        }
        let mut score = -INFINITY;
        let (mut best, mut any_guess) = (0, false);
        for index in first.. {
            if index == self.children.len() {
                if !unlisted.any() {
                    break;
                }
                unlisted = self.list_in_order(node, unlisted, params);
            }
            let child = self.children[index];
            let next = self.nodes.played(node, child.square.into(), child.flips);
            next.estimate.set(child.estimate);
            // All threads search the first move together. After it, each takes a move of its own while there are any.
            let claim = (is_shared && index > first).then(|| self.abdada.claim(next.key));
            if !child.deferred && claim.as_ref().is_some_and(Option::is_none) {
                self.children.push(Child { deferred: true, ..child });
                continue;
            }
            let floor = alpha.max(score);
            let ceiling = if index == first { beta } else { floor + step };
            let mut value = -self.search(&next, depth - 1, -ceiling, -floor);
            if value >= ceiling && value < beta {
                value = -self.search(&next, depth - 1, -beta, -floor);
            }
            if value > score {
                score = value;
                best = child.square;
            }
            // A cut-off rests on its own move alone, and any other score on all moves.
            any_guess = self.is_guess || any_guess && score < beta;
            if score >= beta || self.is_aborted() {
                break;
            }
        }
        self.is_guess = any_guess;
        (score, best)
    }

    /// A move whose position the transposition table already knows to be good enough (ETC).
    #[inline(always)]
    fn enhanced_transposition_cutoff(
        &mut self,
        node: &At<G, E>,
        NodeParams { depth, beta, .. }: NodeParams,
    ) -> Option<(Score, u16)> {
        let geometry = self.geometry;
        let key = |square| node.discs.played(square, geometry.flips(node.discs, square)).key();
        for square in node.moves.indices() {
            self.table.prefetch(key(square));
        }
        for square in node.moves.indices() {
            if let Some(entry) = self.table.probe(key(square))
                && entry.depth >= depth - 1
                && entry.bound != Bound::Lower
                && -entry.score >= beta
            {
                self.is_guess = entry.depth < self.empties(node.discs) - 1 + EXACT;
                return Some((-entry.score, square as u16));
            }
        }
        None
    }

    fn score_of(&mut self, discs: Discs<G::Bits>, mv: Move, depth: i32, [alpha, beta]: [Score; 2]) -> Score {
        let discs = self.after(discs, mv);
        let node = self.nodes.root(discs);
        -self.search(&node, depth - i32::from(mv != Move::Pass), -beta, -alpha)
    }

    fn after(&self, discs: Discs<G::Bits>, mv: Move) -> Discs<G::Bits> {
        let square = mv.point().map(|point| self.geometry.layout().square(point));
        square.map_or(discs.passed(), |square| discs.played(square, self.geometry.flips(discs, square)))
    }
}

impl<'a, G: Geometry, E: Evaluator<G::Bits>> Searcher<'a> for Search<'a, G, E> {
    fn search_move(&mut self, mv: Move, depth: i32, alpha: Score, beta: Score) -> Score {
        if self.winner_only && depth >= self.empties(self.root) {
            let window = [alpha.clamp(-FINAL_STEP, 0), beta.clamp(0, FINAL_STEP)];
            let is_beyond_all = alpha >= FINAL_STEP || beta <= -FINAL_STEP;
            let score = if is_beyond_all { alpha } else { self.score_of(self.root, mv, depth, window) };
            return score.clamp(-FINAL_STEP, FINAL_STEP);
        }
        self.score_of(self.root, mv, depth, [alpha, beta])
    }

    /// Each move is shown by a null window to keep the margin. The transposition table makes most of that quick.
    fn perfect_replies(&mut self, mv: Move, score: Score) -> Option<Vec<Move>> {
        let (mut discs, mut score, mut line) = (self.after(self.root, mv), -score, Vec::new());
        while self.geometry.moves(discs).any() || self.geometry.moves(discs.passed()).any() {
            let stored = self.table.probe(discs.key()).map(|entry| u32::from(entry.hash_move));
            let mut squares: Vec<u32> = self.geometry.moves(discs).indices().collect();
            squares.sort_by_key(|&square| Some(square) != stored);
            let moves: Vec<Move> =
                squares.into_iter().map(|square| self.geometry.layout().point(square).into()).collect();
            let depth = self.empties(discs) + EXACT;
            let best = moves.into_iter().find(|&mv| self.score_of(discs, mv, depth, [score - 1, score]) >= score);
            if self.meter.stopped() {
                return None;
            }
            let next = best.unwrap_or(Move::Pass);
            line.push(next);
            (discs, score) = (self.after(discs, next), -score);
        }
        Some(line)
    }

    fn replies(&mut self, mv: Move) -> Vec<Move> {
        let mut discs = self.after(self.root, mv);
        let mut line = Vec::new();
        loop {
            let moves = self.geometry.moves(discs);
            let stored = self.table.probe(discs.key()).map(|entry| u32::from(entry.hash_move));
            let next = match stored.filter(|&best| moves.indices().any(|square| square == best)) {
                Some(square) => self.geometry.layout().point(square).into(),
                None if !moves.any() && self.geometry.moves(discs.passed()).any() => Move::Pass,
                None => return line,
            };
            line.push(next);
            discs = self.after(discs, next);
        }
    }

    fn value(&self, score: Score, depth: i32) -> Value {
        let discs = score as f32 / DISC as f32;
        match score.signum() {
            _ if depth < self.empties(self.root) + EXACT => Value::Lead(discs),
            1 if self.winner_only => Value::WinIn(0),
            -1 if self.winner_only => Value::LossIn(0),
            _ => Value::Exact(discs.into()),
        }
    }

    fn meter(&mut self) -> &mut Meter<'a> {
        &mut self.meter
    }
}
