//! `papan-solve`: a win or loss by [`proof`], or any result by [`exhaustive`] search, whichever comes first.

mod exhaustive;
pub mod proof;
#[cfg(test)]
mod tests;
mod zone;

use proof::Prover;

use super::search::Search;
use crate::grid::Move;
use crate::search::{Analysis, Candidate, Value};

/// The nodes that the first round may spend on finding one move.
const FIRST_EFFORT: u64 = 3000;
/// With this few empty points, trying everything is likely to finish, and gets most of the time.
const SMALL: usize = 40;

/// The result with best play and a move that gets it, or no candidates if the budget runs out first.
pub fn solve(mut search: Search, bytes: usize) -> Analysis {
    let share = if search.board.empties() <= SMALL { 16.0 } else { 0.1 };
    let mut prover = Prover::new(bytes);
    let mut effort = FIRST_EFFORT;
    let found = loop {
        if let Some(win) = prover.win(&mut search, effort) {
            break Some((Value::WinIn(win.plies()), win.line()));
        } else if let Some(loss) = prover.loss(&mut search, effort).filter(|loss| !loss.line().is_empty()) {
            break Some((Value::LossIn(loss.plies), loss.line()));
        }
        if let Some((score, point)) = exhaustive::solve(&mut search, (effort as f64 * share) as u64) {
            break Some((if score == 0 { Value::Exact(0.0) } else { Value::from_score(score) }, vec![point]));
        } else if !search.meter.visit() {
            break None;
        }
        effort = effort.saturating_mul(2);
    };
    let candidate = found.map(|(value, line)| Candidate {
        replies: line[1..].iter().copied().map(Move::Place).collect(),
        ..Candidate::new(line[0].into(), value)
    });
    let depth = candidate.iter().flat_map(Candidate::line).count() as u32;
    Analysis { candidates: candidate.into_iter().collect(), depth, nodes: search.meter.report(), ..Analysis::default() }
}
