//! The end of a game: which stones are dead, and whether anything is left to play for.
//!
//! Both come from a survey: many playouts, and a count of who ends up with each point.

use super::board::Board;
use super::playout::Policy;
use crate::engine::Job;
use crate::grid::{Cell, Color, Point, PointMap};
use crate::rules::go::{self, Status};
use crate::rules::{Outcome, Position};
use crate::search::Purpose;

const PLAYOUTS_TO_SCORE: u32 = 1000;
const PLAYOUTS_TO_PASS: u32 = 160;
/// A survey of fewer playouts says nothing.
const FEWEST_PLAYOUTS: u32 = 8;
/// Ownership runs from -1 to 1. A point is safe above this.
const SAFE: f32 = 0.6;
/// A chain is dead below this.
const DEAD: f32 = -0.2;

struct Survey<'a> {
    position: &'a go::Board,
    playouts: u32,
    /// Playouts that gave the point to Black, less those that gave it to White.
    lead: PointMap<i32>,
    /// Playouts that gave the point to nobody.
    neutral: PointMap<u32>,
}

impl<'a> Survey<'a> {
    /// Runs playouts for as long as `more` allows, given their number so far.
    fn new(position: &'a go::Board, seed: u64, mut more: impl FnMut(u32) -> bool) -> Survey<'a> {
        let mut survey = Survey { position, playouts: 0, lead: PointMap::filled(0), neutral: PointMap::filled(0) };
        let (start, mut policy) = (Board::from(position), Policy::new(seed));
        let mut board = start.clone();
        while more(survey.playouts) {
            board.copy_from(&start);
            // The players take turns to begin, so that the move itself favours neither.
            if survey.playouts % 2 == 1 {
                board.play(crate::grid::Move::Pass);
            }
            policy.play_out(&mut board, |_, _| {});
            for point in position.size().points() {
                match board.owner(point) {
                    Some(owner) => survey.lead[point] += owner.sign(),
                    None => survey.neutral[point] += 1,
                }
            }
            survey.playouts += 1;
        }
        survey
    }

    fn ownership(&self, player: Color, point: Point) -> f32 {
        (self.lead[point] * player.sign()) as f32 / self.playouts as f32
    }

    /// Whether neither player dares to fill the point: a liberty shared in a seki.
    fn stays_neutral(&self, point: Point) -> bool {
        2 * self.neutral[point] > self.playouts
    }

    fn status(&self) -> PointMap<Status> {
        let cells = self.position.cells();
        let mut status = PointMap::filled(Status::Alive);
        for chain in go::regions(cells, self.position.size()) {
            let Some(color) = chain.cell.stone() else { continue };
            let ownership = chain.points.iter().map(|&stone| self.ownership(color, stone)).sum::<f32>();
            let verdict = match ownership / chain.points.len() as f32 {
                ..DEAD => Status::Dead,
                _ if chain.around().any(|next| cells[next] == Cell::Empty && self.stays_neutral(next)) => Status::Seki,
                _ => Status::Alive,
            };
            chain.points.iter().for_each(|&stone| status[stone] = verdict);
        }
        status
    }

    /// The points where counting now and playing on would disagree.
    fn open_points(&self, status: &PointMap<Status>) -> usize {
        let owners = go::owners(self.position, status);
        let in_seki = |point: Point| point.neighbours().iter().any(|&next| status[next] == Status::Seki);
        let is_open = |point: Point| match owners[point] {
            Some(owner) => self.ownership(owner, point) < SAFE,
            None if self.position.rule_set().counts_area() => !self.stays_neutral(point),
            None => !self.stays_neutral(point) && !in_seki(point),
        };
        self.position.size().points().filter(|&point| is_open(point)).count()
    }
}

/// The status of every stone if the game ended now. The same position always gets the same answer.
pub fn stone_status(position: &go::Board) -> PointMap<Status> {
    if !position.rule_set().removes_dead_stones() {
        return PointMap::filled(Status::Alive);
    }
    Survey::new(position, 0, |playouts| playouts < PLAYOUTS_TO_SCORE).status()
}

/// How surely each point will be Black's, from -1 to 1.
pub fn ownership(position: &go::Board) -> PointMap<f32> {
    let (survey, mut shares) =
        (Survey::new(position, 0, |playouts| playouts < PLAYOUTS_TO_SCORE), PointMap::filled(0.0));
    position.size().points().for_each(|point| shares[point] = survey.ownership(Color::Black, point));
    shares
}

/// The result of counting now, if the game is settled enough to pass.
pub fn consider(position: &go::Board, job: &Job) -> Option<Outcome> {
    let ends_game = position.follows_pass();
    if ends_game && !position.rule_set().removes_dead_stones() {
        let outcome = position.count(&PointMap::filled(Status::Alive));
        if outcome.winner() == Some(job.color) {
            return Some(outcome);
        }
    }
    if !ends_game && 4 * job.game.stones().count() < position.size().area() {
        return None;
    }
    let in_time = || job.budget.limits.time.is_none_or(|time| job.budget.elapsed() < time.target / 3);
    let survey = Survey::new(position, job.seed, |playouts| playouts < PLAYOUTS_TO_PASS && in_time());
    if survey.playouts < FEWEST_PLAYOUTS {
        return None;
    }
    let status = survey.status();
    let must_be_taken = |point| status[point] == Status::Dead && position.stone(point) == Some(!job.color);
    if job.purpose == Purpose::CleanUp && position.size().points().any(must_be_taken) {
        return None;
    }
    let (outcome, open) = (position.count(&status), survey.open_points(&status));
    // After the opponent's pass, a few open points do not matter if they could not change the result.
    let out_of_reach = outcome.margin_for(job.color) > 2.0 * open as f64 && 12 * open <= position.size().area();
    (open == 0 || (ends_game && out_of_reach)).then_some(outcome)
}
