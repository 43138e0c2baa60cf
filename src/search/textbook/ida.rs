//! Iterative-deepening A* (IDA*: Korf, 1985), against an opponent who does not cooperate.
//!
//! Each own move has a cost `f = g + h`: `g` own moves so far, and a heuristic `h` of the way still to go. A
//! depth-first search follows only moves whose `f` is within a bound. If it fails, the bound rises to the least `f`
//! that exceeded it, and the search starts again, so memory grows only with the depth. A position succeeds if one own
//! move succeeds against every reply.

use super::trace::Notes;
use super::{Figure, Order, Tree, Walk};
use crate::grid::{Color, Move};
use crate::rules::{Outcome, Position};
use crate::search::{Analysis, Budget, Candidate, Score, Value};

/// What the player is trying to reach.
pub trait Target<P> {
    /// `h` for each of these moves, were `player` to make it. Zero is the goal.
    fn estimates(&self, position: &P, player: Color, moves: &[Move]) -> Vec<Score>;
    fn is_reached_by(&self, outcome: Outcome, player: Color) -> bool;
    /// Whether using up the own moves that `--depth` allows counts as reaching the goal.
    fn horizon_is_goal(&self) -> bool;
}

/// The least bound that a line needs, as far as is known. It has succeeded if that is within the present bound.
type Need = Score;
const NEVER: Need = Score::MAX;
/// Of the rounds before the last so many, only the root's moves are drawn.
const ROUNDS_DRAWN: usize = 12;

pub struct Ida<'w, 'a, P> {
    pub walk: &'w mut Walk<'a, P>,
    pub target: &'w dyn Target<P>,
    pub player: Color,
    /// The own moves that `g` counts before the root.
    pub g_at_root: Score,
}

impl<P: Position> Ida<'_, '_, P> {
    /// Searches to each horizon in turn. With `every_move`, the bound goes on rising until each root move succeeds.
    /// Where none does, the first of `moves` is played.
    pub fn run(
        &mut self,
        moves: &[Move],
        horizons: impl Iterator<Item = u32>,
        every_move: bool,
        budget: &Budget,
    ) -> Analysis {
        let mut analysis = Analysis::default();
        for horizon in horizons {
            self.walk.guessed = false;
            let found = self.raise_bound(moves, horizon, every_move);
            if analysis.candidates.is_empty() || !self.walk.meter.stopped() {
                analysis = found;
            }
            if self.walk.meter.stopped() || !self.walk.guessed || budget.could_save_time_after(0.3) {
                break;
            }
        }
        Analysis { nodes: self.walk.meter.nodes(), ..analysis }
    }

    fn raise_bound(&mut self, moves: &[Move], horizon: u32, every_move: bool) -> Analysis {
        let g = self.g_at_root + 1;
        let estimates = self.target.estimates(&self.walk.position, self.player, moves);
        let mut needs: Vec<Need> = estimates.iter().map(|h| g + h).collect();
        let mut succeeded = vec![false; moves.len()];
        let mut nodes = vec![0; moves.len()];
        let (mut deepest, mut trees) = (0, Vec::<Tree>::new());
        let mut in_order = moves.to_vec();
        self.walk.manner.order.arrange(&mut in_order);
        let in_order: Vec<usize> =
            in_order.iter().filter_map(|mv| moves.iter().position(|other| other == mv)).collect();
        while (every_move || !succeeded.contains(&true)) && self.walk.visit() {
            let is_open: Vec<bool> = (0..moves.len()).map(|index| !succeeded[index] && needs[index] < NEVER).collect();
            let bounds = (0..moves.len()).filter(|&index| is_open[index]).map(|index| needs[index]);
            let Some(bound) = bounds.min() else { break };
            self.walk.note(|notes| notes.figures.push(("bound", Figure::of(bound))));
            let mut found = None;
            for &index in &in_order {
                if !is_open[index] || self.walk.meter.stopped() || found.is_some() && !every_move {
                    let verdict = match (succeeded[index], is_open[index]) {
                        (true, _) => "succeeded",
                        (false, true) => "not needed",
                        (false, false) => "failed",
                    };
                    self.leave_out(moves[index], g, estimates[index], verdict);
                    continue;
                }
                let before = self.walk.meter.nodes();
                let need = self.own_move(moves[index], estimates[index], g, horizon, bound);
                nodes[index] += self.walk.meter.nodes() - before;
                if !self.walk.meter.stopped() {
                    (needs[index], succeeded[index]) = (need.max(bound), need <= bound);
                    found = found.or(succeeded[index].then_some(moves[index]));
                }
            }
            deepest = (bound - self.g_at_root) as u32;
            // Only the first move to succeed is the best.
            let is_first = trees.iter().all(|tree| tree.nodes.iter().skip(1).all(|node| !node.is_on_best_line));
            let title = || format!("round {} with the bound {bound}", trees.len() + 1);
            trees.extend(self.walk.take_tree(title, &[], found.filter(|_| is_first).as_slice()));
            if let Some(old) = trees.iter_mut().rev().nth(ROUNDS_DRAWN) {
                old.nodes.retain(|node| node.ply <= 1);
                old.cut_at = Some(1);
            }
        }
        // A round that had nothing left to try has visited the root.
        self.walk.take_tree(String::new, &[], &[]);
        // Moves that succeed come first, the cheapest ahead. Where the horizon is a goal, all would in the end.
        let mut order: Vec<usize> = (0..moves.len()).collect();
        order.sort_by_key(|&index| {
            (!succeeded[index], if succeeded[index] || self.target.horizon_is_goal() { needs[index] } else { 0 })
        });
        let candidate = |index: usize| {
            let h = estimates[index];
            let need = needs[index];
            let (value, verdict) = match (succeeded[index], need) {
                (true, _) => (need, "succeeds"),
                (false, NEVER) => (g + h, "fails"),
                (false, _) => (need, "open"),
            };
            let detail = format!("f {} g {g} h {h} {verdict}", g + h);
            Candidate { nodes: nodes[index], detail, ..Candidate::new(moves[index], Value::Units(value)) }
        };
        let candidates = order.into_iter().map(candidate).collect();
        Analysis { candidates, depth: horizon.min(deepest), trees, ..Analysis::default() }
    }

    /// One own move, which is the `g`th, with `horizon` own moves left including it.
    fn own_move(&mut self, mv: Move, h: Score, g: Score, horizon: u32, bound: Score) -> Need {
        let f = g + h;
        if f > bound && mv != Move::Pass {
            self.leave_out(mv, g, h, "over bound");
            return f;
        }
        self.walk.play(mv);
        let need = match self.walk.position.outcome() {
            _ if !self.walk.visit() => NEVER,
            Some(outcome) => {
                if self.target.is_reached_by(outcome, self.player) {
                    bound
                } else {
                    NEVER
                }
            }
            // A forced pass is not a move of the player's, and costs nothing.
            None if mv == Move::Pass => self.every_reply(g - 1, horizon, bound),
            None if h == 0 => f,
            None if horizon == 1 => {
                self.walk.guessed = true;
                if self.target.horizon_is_goal() { f } else { NEVER }
            }
            None => self.every_reply(g, horizon - 1, bound),
        };
        self.walk.note(|notes| note_cost(notes, g, h, if need <= bound { "succeeds" } else { "fails" }));
        self.walk.ascend();
        need
    }

    /// Notes in the trace a move that is not searched.
    fn leave_out(&mut self, mv: Move, g: Score, h: Score, why: &str) {
        let place = self.walk.trace.add(self.walk.here(), mv);
        self.walk.trace.note(place, |notes| note_cost(notes, g, h, why));
    }

    /// The opponent is to move. One reply that is not met within the bound refutes the move.
    fn every_reply(&mut self, g: Score, horizon: u32, bound: Score) -> Need {
        let mut replies = self.walk.position.legal_moves();
        self.walk.manner.order.arrange(&mut replies);
        // The points that the player wants most are the likeliest refutations.
        let mut ranked: Vec<_> =
            self.target.estimates(&self.walk.position, self.player, &replies).into_iter().zip(replies).collect();
        if self.walk.manner.order == Order::Own {
            ranked.sort_unstable();
        }
        let mut replies = ranked.into_iter().map(|(_, reply)| reply);
        while let Some(reply) = replies.next() {
            self.walk.play(reply);
            let need = self.any_own_move(g + 1, horizon, bound);
            self.walk.note(|notes| notes.verdict = Some(Figure::words(if need <= bound { "met" } else { "refutes" })));
            self.walk.ascend();
            if need > bound {
                self.walk.skip(replies);
                return need;
            }
        }
        bound
    }

    fn any_own_move(&mut self, g: Score, horizon: u32, bound: Score) -> Need {
        if !self.walk.visit() {
            return NEVER;
        } else if let Some(outcome) = self.walk.position.outcome() {
            return if self.target.is_reached_by(outcome, self.player) { bound } else { NEVER };
        }
        let moves = self.walk.moves();
        let mut least = NEVER;
        let mut moves = self.target.estimates(&self.walk.position, self.player, &moves).into_iter().zip(moves);
        while least > bound
            && !self.walk.meter.stopped()
            && let Some((h, mv)) = moves.next()
        {
            least = least.min(self.own_move(mv, h, g, horizon, bound));
        }
        moves.for_each(|(h, mv)| self.leave_out(mv, g, h, "not needed"));
        least
    }
}

fn note_cost(notes: &mut Notes, g: Score, h: Score, verdict: &str) {
    notes.figures = [("g", g), ("h", h), ("f", g + h)].map(|(name, cost)| (name, Figure::of(cost))).to_vec();
    notes.verdict = Some(Figure::words(verdict));
}
