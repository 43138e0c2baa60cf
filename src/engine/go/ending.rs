//! The end of a game: which stones are dead, and whether anything is left to play for.
//!
//! Both come from a survey of who will own each point, by many playouts or by a network.

use std::sync::Arc;

use super::board::Board;
use super::net::{Evaluator, survey};
use super::playout::Policy;
use crate::engine::Job;
use crate::grid::{Cell, Color, Point, PointMap};
use crate::nn::Network;
use crate::rules::{Outcome, Position};
use crate::rules::{Status, go};
use crate::search::Purpose;

const PLAYOUTS_TO_SCORE: u32 = 1000;
const PLAYOUTS_TO_PASS: u32 = 160;
/// A survey of fewer playouts says nothing.
const FEWEST_PLAYOUTS: u32 = 8;
/// Ownership runs from -1 to 1. A point is safe above this.
const SAFE: f32 = 0.6;
/// A chain is dead below this.
pub const DEAD: f32 = -0.2;

pub struct Survey<'a> {
    pub position: &'a go::Board,
    /// For Black.
    pub shares: PointMap<f32>,
    /// Whether neither player dares to fill the point: a liberty shared in a seki.
    pub neutral: PointMap<bool>,
}

impl<'a> Survey<'a> {
    /// Runs playouts from `start` for as long as `more` allows, given their number so far. Returns that number too.
    pub fn by_playouts(
        position: &'a go::Board,
        start: &Board,
        seed: u64,
        more: impl Fn(u32) -> bool,
    ) -> (Survey<'a>, u32) {
        let (mut playouts, mut lead, mut unowned) = (0, PointMap::filled(0), PointMap::filled(0));
        let (mut board, mut policy) = (start.clone(), Policy::new(seed));
        while more(playouts) {
            board.copy_from(start);
            // The players take turns to begin, so that the move itself favours neither.
            if playouts % 2 == 1 {
                board.play(crate::grid::Move::Pass);
            }
            policy.play_out(&mut board, |_, _| {});
            for point in position.size().points() {
                match board.owner(point) {
                    Some(owner) => lead[point] += owner.sign(),
                    None => unowned[point] += 1,
                }
            }
            playouts += 1;
        }
        let mut survey = Survey { position, shares: PointMap::filled(0.0), neutral: PointMap::filled(false) };
        for point in position.size().points() {
            survey.shares[point] = lead[point] as f32 / playouts.max(1) as f32;
            survey.neutral[point] = 2 * unowned[point] > playouts;
        }
        (survey, playouts)
    }

    /// The same position always gets the same answer.
    pub fn of(position: &'a go::Board, network: Option<Arc<Network>>) -> Survey<'a> {
        match network {
            Some(network) => survey(&mut Evaluator::new(network), position, || true),
            None => Survey::by_playouts(position, &position.into(), 0, |playouts| playouts < PLAYOUTS_TO_SCORE).0,
        }
    }

    pub fn ownership(&self, player: Color, point: Point) -> f32 {
        self.shares[point] * player.sign() as f32
    }

    fn status(&self) -> PointMap<Status> {
        let cells = self.position.cells();
        let mut status = PointMap::filled(Status::Alive);
        for chain in go::regions(cells, self.position.size()) {
            let Some(color) = chain.cell.stone() else { continue };
            let ownership = chain.points.iter().map(|&stone| self.ownership(color, stone)).sum::<f32>();
            let verdict = match ownership / chain.points.len() as f32 {
                ..DEAD => Status::Dead,
                _ if chain.around().any(|next| cells[next] == Cell::Empty && self.neutral[next]) => Status::Seki,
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
            None if self.position.rule_set().counts_area() => !self.neutral[point],
            None => !self.neutral[point] && !in_seki(point),
        };
        self.position.size().points().filter(|&point| is_open(point)).count()
    }

    /// The status that the count goes by, which is not the true one where dead stones stay on the board.
    pub fn counted_status(&self) -> PointMap<Status> {
        if self.position.rule_set().removes_dead_stones() { self.status() } else { PointMap::filled(Status::Alive) }
    }

    /// The opponent's dead stones, if the job or the rules want them captured.
    pub fn to_capture(&self, job: &Job) -> Vec<Point> {
        let (position, status) = (self.position, self.status());
        let must_capture = job.purpose == Purpose::CleanUp || !position.rule_set().removes_dead_stones();
        let is_dead = |&point: &Point| status[point] == Status::Dead && position.stone(point) == Some(!job.color);
        position.size().points().filter(|point| must_capture && is_dead(point)).collect()
    }

    /// Whether anything is left to play for, apart from capturing dead stones.
    pub fn is_open(&self) -> bool {
        self.open_points(&self.status()) > 0
    }

    /// The result of counting now, if the game is settled enough to pass.
    pub fn settled(&self, job: &Job) -> Option<Outcome> {
        let (position, status) = (self.position, self.status());
        let (outcome, open) = (position.count(&status), self.open_points(&status));
        // After the opponent's pass, a few open points do not matter if they could not change the result.
        let out_of_reach = outcome.margin_for(job.color) > 2.0 * open as f64 && 12 * open <= position.size().area();
        (self.to_capture(job).is_empty() && (open == 0 || (position.follows_pass() && out_of_reach))).then_some(outcome)
    }
}

/// The status of every stone if the game ended now.
pub fn stone_status(position: &go::Board, network: Option<Arc<Network>>) -> PointMap<Status> {
    if !position.rule_set().removes_dead_stones() {
        return PointMap::filled(Status::Alive);
    }
    Survey::of(position, network).status()
}

/// How surely each point will be Black's, from -1 to 1.
pub fn ownership(position: &go::Board, network: Option<Arc<Network>>) -> PointMap<f32> {
    Survey::of(position, network).shares
}

/// The result, if a pass now would win a game that is counted as it stands.
pub fn won_by_passing(position: &go::Board) -> Option<Outcome> {
    let is_final = position.follows_pass() && !position.rule_set().removes_dead_stones();
    let outcome = is_final.then(|| position.count(&PointMap::filled(Status::Alive)));
    outcome.filter(|outcome| outcome.winner() == Some(position.to_move()))
}

/// The result of counting now and the status of the stones, if playouts find the game settled enough to pass.
pub fn consider(position: &go::Board, job: &Job) -> Option<(Outcome, PointMap<Status>)> {
    if let Some(outcome) = won_by_passing(position) {
        return Some((outcome, PointMap::filled(Status::Alive)));
    } else if !position.follows_pass() && 4 * job.game.stones().count() < position.size().area() {
        return None;
    }
    let in_time = || job.budget.limits.time.is_none_or(|time| job.budget.elapsed() < time.target / 3);
    let (survey, playouts) =
        Survey::by_playouts(position, &position.into(), job.seed, |playouts| playouts < PLAYOUTS_TO_PASS && in_time());
    (playouts >= FEWEST_PLAYOUTS).then(|| Some((survey.settled(job)?, survey.counted_status())))?
}
