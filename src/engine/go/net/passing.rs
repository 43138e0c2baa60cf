//! When the engine with a network passes or resigns.
//!
//! To a network a pass costs only a turn, since it learnt from games that were played out. Here two passes end the
//! game, so a pass must also be worth as much when the board is counted now.

use super::super::ending::Survey;
use super::evaluator::Evaluation;
use crate::engine::Job;
use crate::grid::Move;
use crate::rules::{Position, go};
use crate::search::{Analysis, Candidate};

/// The count may fall this many points short of the search's lead, which is only an estimate.
const SLACK: f32 = 1.5;
/// A move does harm if it is this many points worse than a pass, or is never tried and has no more prior than this.
const HARM: f32 = 0.5;
const UNTHINKABLE: f32 = 0.02;
const RESIGN_BELOW: f32 = 0.03;
const VISITS_TO_RESIGN: u64 = 16;

/// Whether the game may be near enough to its end for a survey to be worth its time.
pub fn is_in_question(position: &go::Board, root: &Evaluation) -> bool {
    let unsure = || position.size().points().filter(|&point| root.ownership(point).abs() < 0.6).count();
    position.follows_pass() || root.prior(Move::Pass) > Some(UNTHINKABLE) || 12 * unsure() <= position.size().area()
}

/// Puts a pass first or takes it from there, and says whether the game is hopeless.
pub fn decide(analysis: &mut Analysis, job: &Job, survey: Option<&Survey>) {
    let candidates = &mut analysis.candidates;
    let Some(pass) = candidates.iter().position(|candidate| candidate.mv == Move::Pass) else { return };
    let Some(best_move) = candidates.iter().find(|candidate| candidate.mv != Move::Pass) else { return };
    let (lead, win_rate) = (candidates[0].lead.unwrap_or(0.0), candidates[0].value.win_rate());
    let (mut is_settled, mut count_is_fair) = (false, false);
    if let Some(survey) = survey.filter(|survey| !survey.must_clean_up(job)) {
        let margin = survey.position.count(&survey.status()).margin_for(job.color) as f32;
        let loses_a_chance = margin <= 0.0 && win_rate > if margin == 0.0 { 0.7 } else { 0.3 };
        count_is_fair = margin >= lead - SLACK && !loses_a_chance;
        is_settled =
            survey.settled(job).is_some() && (count_is_fair || (margin > 0.0 && survey.position.follows_pass()));
    }
    if is_settled {
        candidates[..=pass].rotate_right(1);
    } else if pass == 0 && !count_is_fair && !does_harm(best_move, lead) {
        candidates.swap(0, 1);
    }
    let size = job.game.size();
    let is_late = 5 * job.game.stones().count() >= 2 * size.area();
    let is_lost = win_rate < RESIGN_BELOW && lead < -(size.area() as f32).sqrt() / 3.0;
    analysis.hopeless = !is_settled && is_late && is_lost && analysis.nodes >= VISITS_TO_RESIGN;
}

fn does_harm(mv: &Candidate, lead_by_passing: f32) -> bool {
    mv.lead.map_or(mv.prior < Some(UNTHINKABLE), |lead| lead < lead_by_passing - HARM)
}
