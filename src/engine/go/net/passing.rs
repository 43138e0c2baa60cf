//! When the engine with a network passes or resigns.
//!
//! To a network a pass costs only a turn, since it learnt from games that were played out. Here two passes end the
//! game, so the board must be settled, or else a count of it must give what the search expects.

use super::super::board::Board;
use super::super::ending::Survey;
use super::evaluator::Evaluation;
use crate::engine::Job;
use crate::grid::{Cell, Color, Move, Point};
use crate::rules::{Game, Position, go};
use crate::search::{Analysis, Candidate};

/// The count may fall this many points short of the search's lead, which is only an estimate.
const SLACK: f32 = 1.5;
/// A move does harm if it is this many points worse than a pass, or is never tried and has no more prior than this.
const HARM: f32 = 0.5;
const UNTHINKABLE: f32 = 0.02;
/// While dead stones must be captured, a pass must be this many points better than any move, and a capture may seem
/// to cost this much of the chance of winning. A small network's values are rough in such positions.
const CLEAN_UP_HARM: f32 = 3.0;
const CLEAN_UP_RISK: f32 = 0.25;
const RESIGN_BELOW: f32 = 0.03;
const VISITS_TO_RESIGN: u64 = 16;

/// Whether the game may be near enough to its end for a survey to be worth its time.
pub fn is_in_question(position: &go::Board, root: &Evaluation) -> bool {
    let unsure = || position.size().points().filter(|&point| root.ownership(point).abs() < 0.6).count();
    position.follows_pass() || root.prior(Move::Pass) > Some(UNTHINKABLE) || 12 * unsure() <= position.size().area()
}

/// The moves that begin to capture dead stones, if that is wanted and all that is left to do.
pub fn clean_up_moves(job: &Job, survey: &Survey) -> Vec<Move> {
    let dead = if survey.is_open() { Vec::new() } else { survey.to_capture(job) };
    let (board, around) = (Board::from(survey.position), dead.into_iter().flat_map(Point::neighbours));
    let is_sound =
        |point| board.cell(point) == Cell::Empty && board.is_legal(point) && !board.is_pointless_sacrifice(point);
    around.filter(|&point| is_sound(point)).map(Move::Place).collect()
}

/// Puts the move to play first, and says whether the game is hopeless.
pub fn decide(analysis: &mut Analysis, job: &Job, survey: Option<&Survey>) {
    let Some(best) = analysis.best() else { return };
    let (lead, win_rate) = (best.lead.unwrap_or(0.0), best.value.win_rate());
    let (mut is_settled, mut count_is_fair, mut harm) = (false, false, HARM);
    let candidates = &mut analysis.candidates;
    if let Some(survey) = survey.filter(|survey| !survey.to_capture(job).is_empty()) {
        let wanted = clean_up_moves(job, survey);
        let is_safe = |mv: &Candidate| mv.nodes == 0 || mv.value.win_rate() > win_rate - CLEAN_UP_RISK;
        if let Some(capture) = candidates.iter().position(|mv| wanted.contains(&mv.mv) && is_safe(mv)) {
            candidates[..=capture].rotate_right(1);
        }
        harm = CLEAN_UP_HARM;
    } else if let Some(survey) = survey {
        let status = analysis.assumed.insert(Box::new(survey.counted_status()));
        let margin = survey.position.count(status).margin_for(job.color) as f32;
        let loses_a_chance = margin <= 0.0 && win_rate > if margin == 0.0 { 0.7 } else { 0.3 };
        count_is_fair = margin >= lead - SLACK && !loses_a_chance;
        is_settled = survey.settled(job).is_some() && !loses_a_chance;
    }
    match candidates.iter().position(|candidate| candidate.mv == Move::Pass) {
        Some(pass) if is_settled => candidates[..=pass].rotate_right(1),
        Some(0) if !count_is_fair && candidates.get(1).is_some_and(|mv| !does_harm(mv, lead - harm)) => {
            candidates.swap(0, 1)
        }
        _ => {}
    }
    analysis.hopeless = !is_settled && analysis.nodes >= VISITS_TO_RESIGN && is_lost(job, lead, win_rate);
}

fn does_harm(mv: &Candidate, least_lead: f32) -> bool {
    mv.lead.map_or(mv.prior < Some(UNTHINKABLE), |lead| lead < least_lead)
}

fn is_lost(job: &Job, lead: f32, win_rate: f32) -> bool {
    // White is meant to be behind for most of a handicap game.
    let share_to_resign = if job.color == Color::White && has_handicap(&job.game) { 0.6 } else { 0.4 };
    let area = job.game.size().area() as f32;
    job.game.stones().count() as f32 >= share_to_resign * area && win_rate < RESIGN_BELOW && lead < -area.sqrt() / 3.0
}

/// Whether Black had two stones or more before White's first, set up or played.
fn has_handicap(game: &Game) -> bool {
    let before_white = game.history().iter().take_while(|turn| turn.color == Color::Black || turn.mv == Move::Pass);
    game.setup().handicap + before_white.filter(|turn| turn.mv != Move::Pass).count() >= 2
}
