//! When the engine without a network passes or resigns.

use std::ops::ControlFlow;

use super::{fight, open_points, put_first, settled, winning_pass, with_reading, won_by_passing};
use crate::engine::Job;
use crate::engine::go::counting::by_playouts;
use crate::grid::Move;
use crate::rules::{Count, Outcome, Position, go};
use crate::search::{Analysis, Candidate};

const PLAYOUTS_TO_PASS: u32 = 160;
/// Ownership from fewer playouts says nothing.
const FEWEST_PLAYOUTS: u32 = 8;
/// An unsettled game is passed only if every move is worse than that by this much.
const PASS_MARGIN: f32 = 0.1;
const RESIGN_BELOW: f32 = 0.05;
const PLAYOUTS_TO_RESIGN: u64 = 1000;

/// What was found before a search, for the decision after it.
#[derive(Default)]
pub struct RavePassing {
    /// The result of counting now, if the game is settled.
    outcome: Option<Outcome>,
    /// The count behind that, unless it was hurried.
    count: Option<Box<Count>>,
    /// The solver's kill or rescue.
    fight: Option<Move>,
}

impl RavePassing {
    /// Breaks with the answer if the game is settled and won, which needs no search.
    pub fn before_search(job: &Job, position: &go::Board) -> ControlFlow<Analysis, RavePassing> {
        let passing = job.purpose.is_to_play().then(|| RavePassing::new(position, job)).flatten().unwrap_or_default();
        if passing.fight.is_none() && passing.outcome.is_some_and(|outcome| outcome.winner() == Some(job.color)) {
            return ControlFlow::Break(Analysis { count: passing.count, nodes: job.budget.nodes(), ..winning_pass() });
        }
        ControlFlow::Continue(passing)
    }

    /// `None` unless the end of the game may be near.
    fn new(position: &go::Board, job: &Job) -> Option<RavePassing> {
        if let Some(outcome) = won_by_passing(position) {
            return Some(RavePassing { outcome: Some(outcome), ..RavePassing::default() });
        } else if !position.follows_pass() && 4 * job.game.stones().count() < position.size().area() {
            return None;
        }
        let in_time = || job.budget.limits.time.is_none_or(|time| job.budget.elapsed() < time.target / 3);
        let (estimate, playouts) =
            by_playouts(position, &position.into(), job.seed, |playouts| playouts < PLAYOUTS_TO_PASS && in_time());
        let may_end =
            position.follows_pass() || 8 * open_points(&estimate, &estimate.status()) <= position.size().area();
        if playouts < FEWEST_PLAYOUTS || !may_end {
            return None;
        }
        let (final_status, is_read) = with_reading(estimate, job);
        let outcome = settled(&final_status, job);
        Some(RavePassing {
            outcome,
            count: (is_read && outcome.is_some()).then(|| Box::new(final_status.count())),
            fight: fight(&final_status, job).map(|(mv, _)| mv),
        })
    }

    /// Puts the move to play first, and says whether the game is hopeless.
    pub fn after_search(self, job: &Job, analysis: &mut Analysis) {
        if !job.purpose.is_to_play() {
            return;
        }
        let is_settled = self.outcome.is_some();
        analysis.count = self.count;
        choose_whether_to_pass(&mut analysis.candidates, is_settled);
        let late = 5 * job.game.stones().count() >= 2 * job.game.size().area();
        let lost = analysis.best().is_some_and(|best| best.value.win_rate() < RESIGN_BELOW);
        analysis.hopeless = !is_settled && late && lost && analysis.nodes >= PLAYOUTS_TO_RESIGN;
        let gives_up = is_settled || analysis.hopeless || analysis.best().is_some_and(|best| best.mv == Move::Pass);
        if let Some(mv) = self.fight.filter(|_| gives_up) {
            put_first(&mut analysis.candidates, mv);
            analysis.hopeless = false;
        }
    }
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
