//! Every decision on passing and resigning.
//!
//! An engine calls this before its search, which may then be needless, and after it, to put the move to play first.
//! `rave` and `net` hold each engine's thresholds. What they share is here: whether a game is settled, and whether the
//! solver has a kill or a rescue.

mod net;
mod rave;

pub use net::NetPassing;
pub use rave::RavePassing;

use std::time::Duration;

use crate::engine::Job;
use crate::engine::go::counting::{FinalStatus, NODES_TO_READ, read};
use crate::grid::{Move, Point, PointMap};
use crate::rules::{Outcome, Position, Status, go};
use crate::search::{Analysis, Candidate, Purpose, Value};

/// Ownership runs from -1 to 1. A point is safe above this.
const SAFE: f32 = 0.6;

/// The answer of an engine that passes without a search.
fn winning_pass() -> Analysis {
    Analysis { candidates: vec![Candidate::new(Move::Pass, Value::WinRate(1.0))], ..Analysis::default() }
}

/// The result, if a pass now would win a game that is counted as it stands.
fn won_by_passing(position: &go::Board) -> Option<Outcome> {
    let is_final = position.follows_pass() && position.rule_set().counts_as_it_stands();
    let outcome = is_final.then(|| position.count(&PointMap::filled(Status::Alive)));
    outcome.filter(|outcome| outcome.winner() == Some(position.to_move()))
}

/// The estimate as the solver corrects it, in at most three quarters of the move's time; and whether that was enough.
fn with_reading<'a>(estimate: FinalStatus<'a>, job: &Job) -> (FinalStatus<'a>, bool) {
    let budget = job.budget.part(|time| time.target * 3 / 4, Some(NODES_TO_READ));
    if !budget.has_time_for(Duration::ZERO) {
        return (estimate, false);
    }
    (read(estimate, &budget), budget.has_time_for(Duration::ZERO))
}

/// The solver's move that kills or rescues the most stones, and their number.
fn fight(final_status: &FinalStatus, job: &Job) -> Option<(Move, usize)> {
    let position = final_status.position;
    let moves = final_status.unsettled.iter().filter_map(|chain| {
        let (kill, rescue) = chain.moves?;
        Some((if position.stone(chain.stones[0]) == Some(job.color) { rescue } else { kill }, chain.stones.len()))
    });
    let allowed = job.shuffled(job.game.moves_for(job.color));
    moves.filter(|(mv, _)| *mv != Move::Pass && allowed.contains(mv)).max_by_key(|&(_, stones)| stones)
}

/// Puts a move first. If the search never tried it, the value of its best move stands in.
pub fn put_first(candidates: &mut Vec<Candidate>, mv: Move) {
    match candidates.iter().position(|candidate| candidate.mv == mv) {
        Some(index) => candidates[..=index].rotate_right(1),
        None => candidates.insert(0, Candidate::new(mv, candidates.first().map_or(Value::Unknown, |best| best.value))),
    }
}

/// The result of counting now, if the game is settled enough to pass.
fn settled(final_status: &FinalStatus, job: &Job) -> Option<Outcome> {
    let position = final_status.position;
    let status = final_status.status();
    let outcome = position.count(&status);
    let open = open_points(final_status, &status);
    // After the opponent's pass, a few open points do not matter if they could not change the result.
    let out_of_reach = outcome.margin_for(job.color) > 2.0 * open as f64 && 12 * open <= position.size().area();
    (to_capture(final_status, job).is_empty() && (open == 0 || (position.follows_pass() && out_of_reach)))
        .then_some(outcome)
}

/// Whether anything is left to play for, apart from capturing dead stones.
fn is_open(final_status: &FinalStatus) -> bool {
    open_points(final_status, &final_status.status()) > 0
}

/// The points where counting now and playing on would disagree.
fn open_points(final_status: &FinalStatus, status: &PointMap<Status>) -> usize {
    let position = final_status.position;
    let owners = go::owners(position, status);
    let in_seki = |point: Point| point.neighbours().iter().any(|&next| status[next] == Status::Seki);
    let is_open = |point: Point| match owners[point] {
        Some(owner) => final_status.ownership(owner, point) < SAFE,
        None if position.rule_set().counts_area => !final_status.neutral[point],
        None => !final_status.neutral[point] && !in_seki(point),
    };
    position.size().points().filter(|&point| is_open(point)).count()
}

/// The opponent's dead stones, if the job or the rules want them captured.
fn to_capture(final_status: &FinalStatus, job: &Job) -> Vec<Point> {
    let position = final_status.position;
    let status = final_status.status();
    let must_capture = job.purpose == Purpose::CleanUp || !position.rule_set().removes_dead_stones;
    let is_dead = |&point: &Point| status[point] == Status::Dead && position.stone(point) == Some(!job.color);
    position.size().points().filter(|point| must_capture && is_dead(point)).collect()
}
