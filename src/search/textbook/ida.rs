//! Iterative-deepening A* (IDA*: Korf, 1985), against an opponent who does not cooperate.
//!
//! Each own move has a cost `f = g + h`: `g` own moves so far, and a heuristic `h` of the way still to go. A
//! depth-first search follows only moves whose `f` is within a bound. If it fails, the bound rises to the least `f`
//! that exceeded it, and the search starts again, so memory grows only with the depth. A position succeeds if one own
//! move succeeds against every reply.

use super::Walk;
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

pub struct Ida<'w, 'a, P> {
    pub walk: &'w mut Walk<'a, P>,
    pub target: &'w dyn Target<P>,
    pub player: Color,
    /// The own moves that `g` counts before the root.
    pub g_at_root: Score,
}

impl<P: Position> Ida<'_, '_, P> {
    /// Searches to each horizon in turn. With `every_move`, the bound goes on rising until each root move succeeds.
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
        let mut deepest = 0;
        while (every_move || !succeeded.contains(&true)) && self.walk.meter.visit() {
            let open = || (0..moves.len()).filter(|&index| !succeeded[index] && needs[index] < NEVER);
            let Some(bound) = open().map(|index| needs[index]).min() else { break };
            self.walk.trace.restart();
            self.walk.trace.label(self.walk.here(), format_args!("bound {bound}"));
            for index in open().collect::<Vec<_>>() {
                let before = self.walk.meter.nodes();
                let need = self.own_move(moves[index], estimates[index], g, horizon, bound);
                nodes[index] += self.walk.meter.nodes() - before;
                if self.walk.meter.stopped() {
                    break;
                }
                needs[index] = need.max(bound);
                succeeded[index] = need <= bound;
                if succeeded[index] && !every_move {
                    break;
                }
            }
            deepest = (bound - self.g_at_root) as u32;
        }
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
        let tree = self.walk.trace.to_dot();
        Analysis { candidates, depth: horizon.min(deepest), tree, ..Analysis::default() }
    }

    /// One own move, which is the `g`th, with `horizon` own moves left including it.
    fn own_move(&mut self, mv: Move, h: Score, g: Score, horizon: u32, bound: Score) -> Need {
        let f = g + h;
        if f > bound && mv != Move::Pass {
            self.walk.skip(&[mv]);
            return f;
        }
        self.walk.play(mv);
        let need = match self.walk.position.outcome() {
            _ if !self.walk.meter.visit() => NEVER,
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
        self.walk.undo(format_args!("f {f}"));
        need
    }

    /// The opponent is to move. One reply that is not met within the bound refutes the move.
    fn every_reply(&mut self, g: Score, horizon: u32, bound: Score) -> Need {
        let replies = self.walk.position.legal_moves();
        // The points that the player wants most are the likeliest refutations.
        let mut ranked: Vec<_> =
            self.target.estimates(&self.walk.position, self.player, &replies).into_iter().zip(replies).collect();
        ranked.sort_unstable();
        for (_, reply) in ranked {
            self.walk.play(reply);
            let need = self.any_own_move(g + 1, horizon, bound);
            self.walk.undo(if need <= bound { "met" } else { "refutes" });
            if need > bound {
                return need;
            }
        }
        bound
    }

    fn any_own_move(&mut self, g: Score, horizon: u32, bound: Score) -> Need {
        if !self.walk.meter.visit() {
            return NEVER;
        } else if let Some(outcome) = self.walk.position.outcome() {
            return if self.target.is_reached_by(outcome, self.player) { bound } else { NEVER };
        }
        let moves = self.walk.moves();
        let mut least = NEVER;
        for (h, mv) in self.target.estimates(&self.walk.position, self.player, &moves).into_iter().zip(moves) {
            least = least.min(self.own_move(mv, h, g, horizon, bound));
            if least <= bound || self.walk.meter.stopped() {
                break;
            }
        }
        least
    }
}
