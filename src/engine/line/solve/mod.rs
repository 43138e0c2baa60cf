//! `papan-solve`: a win or loss by [`proof`], or any result by [`exhaustive`] search, whichever comes first.
//!
//! Threads all run the same rounds, and divide each node's moves by [ABDADA](crate::search::abdada).

mod exhaustive;
pub mod proof;
#[cfg(test)]
mod tests;
pub mod tree;
mod vct;
mod zone;

use std::sync::Arc;

use proof::{Prover, Source};
use tree::Proofs;

use super::search::Search;
use crate::engine::Job;
use crate::grid::Point;
use crate::search::{Analysis, Candidate, Means, Value, with_helpers};

/// The nodes that the first round may spend on finding one move.
const FIRST_EFFORT: u64 = 3000;
/// With this few empty points, trying everything is likely to finish, and gets most of the time.
const SMALL: usize = 40;

/// The result with best play and a line that gets it, or no candidates if the budget runs out first.
pub fn solve<'a>(job: &Job, proofs: &Proofs, search: impl Fn() -> Search<'a> + Sync) -> Analysis {
    let run = || {
        let _stop_all_on_leaving = job.budget.stop.on_drop();
        let mut search = search();
        let (value, line) = rounds(&mut search, proofs, job.focus.means)?;
        let line = if job.focus.whole_line { played_out(&mut search, proofs, line)? } else { line };
        Some(super::candidate(&line, value))
    };
    let (found, by_helpers) = with_helpers(1..job.threads_now(), |_| run(), run);
    let candidate = found.or(by_helpers.into_iter().flatten().next());
    let depth = candidate.iter().flat_map(Candidate::line).count() as u32;
    Analysis { candidates: candidate.into_iter().collect(), depth, nodes: job.budget.nodes(), ..Analysis::default() }
}

/// Gives the methods turns of growing length. The exhaustive search's line is only its first move.
fn rounds(search: &mut Search, proofs: &Proofs, means: Means) -> Option<(Value, Vec<Point>)> {
    let share = if search.board.empties() <= SMALL { 16.0 } else { 0.1 };
    // A player who stands well is seldom lost.
    let loss_divisor = if search.evaluator.value(&search.board) > 0 { 12 } else { 3 };
    let mut effort = FIRST_EFFORT;
    while search.meter.visit() {
        let mut prover = Prover::new(proofs);
        if let Some(win) = prover.win(search, Source::new(means, effort)) {
            proofs.keep(&search.board, &win);
            return Some((Value::WinIn(win.plies()), win.line()));
        } else if let Some(loss) = prover.loss(search, Source::new(means, effort / loss_divisor)) {
            proofs.known().losses.insert(search.board.key(), Arc::clone(&loss));
            // It has no line if every defence is forbidden.
            let line = Some(loss.line()).filter(|line| !line.is_empty()).or_else(|| Some(vec![any_move(search)?]));
            return Some((Value::LossIn(loss.plies), line?));
        } else if means != Means::Any {
            prover.was_cut_short.then_some(())?;
        } else if let Some((score, point)) = exhaustive::solve(search, (effort as f64 * share) as u64) {
            return Some((if score == 0 { Value::Exact(0.0) } else { Value::from_score(score) }, vec![point]));
        }
        effort = effort.saturating_mul(2);
    }
    None
}

/// Continues a line with perfect play until the game ends, or Black has no point that is allowed.
fn played_out(search: &mut Search, proofs: &Proofs, mut line: Vec<Point>) -> Option<Vec<Point>> {
    let mut played = 0;
    loop {
        for &point in &line[played..] {
            if search.board.completes_line(point) {
                return Some(line);
            }
            search.board.play(point);
        }
        played = line.len();
        if any_move(search).is_none() {
            return Some(line);
        }
        line.extend(rounds(search, proofs, Means::Any)?.1);
    }
}

fn any_move(search: &Search) -> Option<Point> {
    search.board.allowed(search.board.empty_points()).points().next()
}
