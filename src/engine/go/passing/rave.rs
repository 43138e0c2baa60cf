//! When the engine without a network passes or resigns.

use std::ops::ControlFlow;

use super::{settled, winning_pass, won_by_passing};
use crate::engine::Job;
use crate::engine::go::counting::by_playouts;
use crate::grid::{Move, PointMap};
use crate::rules::{Outcome, Position, Status, go};
use crate::search::{Analysis, Candidate};

const PLAYOUTS_TO_PASS: u32 = 160;
/// Ownership from fewer playouts says nothing.
const FEWEST_PLAYOUTS: u32 = 8;
/// An unsettled game is passed only if every move is worse than that by this much.
const PASS_MARGIN: f32 = 0.1;
const RESIGN_BELOW: f32 = 0.05;
const PLAYOUTS_TO_RESIGN: u64 = 1000;

/// What was found before a search, for the decision after it.
pub struct RavePassing {
    /// The status of the stones, if the game is settled.
    final_status: Option<Box<PointMap<Status>>>,
}

impl RavePassing {
    /// Breaks with the answer if the game is settled and won, which needs no search.
    pub fn before_search(job: &Job, position: &go::Board) -> ControlFlow<Analysis, RavePassing> {
        let count = if job.purpose.is_to_play() { count_if_settled(position, job) } else { None };
        let (outcome, final_status) = count.map(|(outcome, status)| (outcome, Box::new(status))).unzip();
        if outcome.is_some_and(|outcome| outcome.winner() == Some(job.color)) {
            return ControlFlow::Break(Analysis { final_status, nodes: job.budget.nodes(), ..winning_pass() });
        }
        ControlFlow::Continue(RavePassing { final_status })
    }

    /// Puts the move to play first, and says whether the game is hopeless.
    pub fn after_search(self, job: &Job, analysis: &mut Analysis) {
        if !job.purpose.is_to_play() {
            return;
        }
        let is_settled = self.final_status.is_some();
        analysis.final_status = self.final_status;
        choose_whether_to_pass(&mut analysis.candidates, is_settled);
        let late = 5 * job.game.stones().count() >= 2 * job.game.size().area();
        let lost = analysis.best().is_some_and(|best| best.value.win_rate() < RESIGN_BELOW);
        analysis.hopeless = !is_settled && late && lost && analysis.nodes >= PLAYOUTS_TO_RESIGN;
    }
}

/// The result of counting now and the status of the stones, if playouts find the game settled enough to pass.
fn count_if_settled(position: &go::Board, job: &Job) -> Option<(Outcome, PointMap<Status>)> {
    if let Some(outcome) = won_by_passing(position) {
        return Some((outcome, PointMap::filled(Status::Alive)));
    } else if !position.follows_pass() && 4 * job.game.stones().count() < position.size().area() {
        return None;
    }
    let in_time = || job.budget.limits.time.is_none_or(|time| job.budget.elapsed() < time.target / 3);
    let (final_status, playouts) =
        by_playouts(position, &position.into(), job.seed, |playouts| playouts < PLAYOUTS_TO_PASS && in_time());
    (playouts >= FEWEST_PLAYOUTS).then(|| Some((settled(&final_status, job)?, final_status.counted_status())))?
}

/// Playouts finish every game, so to the tree a pass often looks as good as any move. It goes first only if the
/// game is settled and no trick is in sight, or if every move does harm.
fn choose_whether_to_pass(candidates: &mut [Candidate], settled: bool) {
    let Some(pass) = candidates.iter().position(|candidate| candidate.mv == Move::Pass) else { return };
    let Some(best_move) =
        candidates.iter().find(|candidate| candidate.mv != Move::Pass).map(|best| best.value.win_rate())
    else {
        return;
    };
    let moves_do_harm = pass == 0 && best_move < candidates[pass].value.win_rate() - PASS_MARGIN;
    if (settled && best_move < 0.6) || moves_do_harm {
        candidates[..=pass].rotate_right(1);
    } else if pass == 0 {
        candidates.swap(0, 1);
    }
}
