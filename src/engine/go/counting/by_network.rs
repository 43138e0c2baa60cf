//! Ownership of a finished game, by a network.
//!
//! Pass-alive area is certain. For the rest, the network's ownership is averaged with that of playouts, which know
//! nothing of shape but do count liberties. If a chain is still in doubt, the network's policy plays on for a while in
//! several rollouts, and both are asked about it again. Rollouts judge no other chain, since they also exploit the weak
//! points that players mend as they fill the last neutral points.
//!
//! All this is under area rules, where a capture costs nothing and the stones of a seki have an owner too.

use super::by_playouts;
use super::final_status::{DEAD, FinalStatus};
use crate::engine::go::board::Board;
use crate::engine::go::board::pass_alive::pass_alive_area;
use crate::engine::go::net::{Evaluation, Evaluator, PositionHistory, SYMMETRIES};
use crate::grid::{Color, Point, PointMap};
use crate::random::Random;
use crate::rules::Position;
use crate::rules::go::{self, RuleSet};

/// A chain is in doubt if its ownership is this near to that at which it counts as dead.
const DOUBT: f32 = 0.3;
/// An empty point whose owner is less sure than this may be a liberty of a seki, as may any between living chains.
const UNOWNED: f32 = 0.5;
/// The rollouts by the network's policy, and their moves.
const ROLLOUTS: usize = 12;
const ROLLOUT_LENGTH: usize = 40;
/// The playouts from the position itself, and from the end of a rollout.
const PLAYOUTS: u32 = 200;
const PLAYOUTS_AFTER_ROLLOUT: u32 = 16;
/// The weights of the estimates: one evaluation, the position's playouts, and the same two at the end of a rollout.
const NETWORK_WEIGHT: f32 = 0.15;
const PLAYOUT_WEIGHT: f32 = 0.4;
const ROLLOUT_NETWORK_WEIGHT: f32 = 0.02;
const ROLLOUT_PLAYOUT_WEIGHT: f32 = 0.02;
/// The multiplications that all the evaluations may take, which is a fraction of a second with any network.
const MOST_WORK: u64 = 40_000_000_000;

/// A weighted mean of estimates of Black's ownership.
struct Estimates<'a> {
    position: &'a go::Board,
    /// The points on which estimates are still taken.
    pending: Vec<Point>,
    sums: PointMap<f32>,
    weights: PointMap<f32>,
}

impl Estimates<'_> {
    fn add(&mut self, weight: f32, ownership: impl Fn(Point) -> f32) {
        for &point in &self.pending {
            self.sums[point] += weight * ownership(point);
            self.weights[point] += weight;
        }
    }

    fn add_evaluation(&mut self, weight: f32, history: &PositionHistory, evaluation: &Evaluation) {
        self.add(weight, |point| evaluation.ownership(point) * history.to_move().sign() as f32);
    }

    /// Fewer playouts than were wanted count for less.
    fn add_playouts(
        &mut self,
        weight: f32,
        history: &PositionHistory,
        wanted: u32,
        seed: u64,
        has_time: &impl Fn() -> bool,
    ) {
        let (final_status, count) =
            by_playouts(self.position, history.board(), seed, |count| count < wanted && has_time());
        self.add(weight * (count as f32 / wanted as f32).sqrt(), |point| final_status.black_ownership[point]);
    }
}

/// `has_time` is asked before every playout and every evaluation but the first two. If it always agrees, the same
/// stones always get the same answer.
pub fn by_network<'a>(
    evaluator: &mut Evaluator,
    position: &'a go::Board,
    has_time: impl Fn() -> bool,
) -> FinalStatus<'a> {
    let for_stones = if position.rule_set().counts_area { 0 } else { position.extra_stones() };
    let mut start = PositionHistory::starting_at(
        position,
        RuleSet::Chinese.parts(),
        position.white_bonus() as f32 + for_stones as f32,
    );
    // This lifts any ko, since neither player is to be favoured.
    start.give_turn(!position.to_move());
    let with_turn = |number: usize| {
        let mut history = start.clone();
        history.give_turn([Color::Black, Color::White][number % 2]);
        history
    };
    let most_evals = evaluator.evals + MOST_WORK / evaluator.work() as u64;
    let may_go_on = |evaluator: &Evaluator| evaluator.evals < most_evals && has_time();

    let pending = position.size().points().collect();
    let mut estimates = Estimates { position, pending, sums: PointMap::filled(0.0), weights: PointMap::filled(0.0) };
    for (number, symmetry) in [0, 7, 5, 2].into_iter().enumerate() {
        if number < 2 || may_go_on(evaluator) {
            let history = with_turn(number);
            estimates.add_evaluation(NETWORK_WEIGHT, &history, &evaluator.evaluate(&history, symmetry));
        }
    }
    estimates.add_playouts(PLAYOUT_WEIGHT, &with_turn(0), PLAYOUTS, 0, &has_time);
    estimates.pending = doubtful_stones(&conclude(&estimates));
    let rollouts = if estimates.pending.is_empty() { 0 } else { ROLLOUTS };
    let mut random = Random::new(0);
    for number in 0..rollouts {
        let mut history = with_turn(number);
        for length in 0.. {
            if !may_go_on(evaluator) {
                return conclude(&estimates);
            }
            let mut evaluation = evaluator.evaluate(&history, random.below(SYMMETRIES));
            if history.passes() >= 2 || length == ROLLOUT_LENGTH {
                estimates.add_evaluation(ROLLOUT_NETWORK_WEIGHT, &history, &evaluation);
                estimates.add_playouts(
                    ROLLOUT_PLAYOUT_WEIGHT,
                    &history,
                    PLAYOUTS_AFTER_ROLLOUT,
                    random.bits(),
                    &has_time,
                );
                break;
            }
            // A network that takes a seki for a dead group would throw it away.
            let board = history.board();
            let is_sound = |point| board.is_legal(point) && !board.is_bad_self_atari(point) && !board.is_own_eye(point);
            evaluation.policy.retain(|(mv, _)| mv.point().is_none_or(is_sound));
            history.play(evaluation.sample_move(2.0, &mut random));
        }
    }
    conclude(&estimates)
}

fn doubtful_stones(final_status: &FinalStatus) -> Vec<Point> {
    let chains = go::regions(final_status.position.cells(), final_status.position.size()).into_iter();
    let is_doubtful = |chain: &go::Region| {
        let for_black = chain.points.iter().map(|&stone| final_status.black_ownership[stone]).sum::<f32>()
            / chain.points.len() as f32;
        chain.cell.stone().is_some_and(|color| (for_black * color.sign() as f32 - DEAD).abs() < DOUBT)
    };
    chains.filter(is_doubtful).flat_map(|chain| chain.points).collect()
}

fn conclude<'a>(estimates: &Estimates<'a>) -> FinalStatus<'a> {
    let position = estimates.position;
    let mut final_status = FinalStatus::blank(position);
    let mut board = Board::from(position);
    board.lift_ko();
    let certain = pass_alive_area(&board, position.rule_set().allows_suicide);
    for point in position.size().points() {
        final_status.black_ownership[point] =
            certain[point].map_or(estimates.sums[point] / estimates.weights[point], |owner| owner.sign() as f32);
    }
    for point in position.size().points().filter(|&point| position.stone(point).is_none()) {
        let lives_beside = |player: Color| {
            let is_own = |next: Point| board.cell(next).stone() == Some(player);
            point.neighbours().into_iter().any(|next| is_own(next) && final_status.ownership(player, next) >= DEAD)
        };
        let is_shared = final_status.black_ownership[point].abs() < UNOWNED
            || (lives_beside(Color::Black) && lives_beside(Color::White));
        let mut is_feared_by = |player: Color| {
            board.give_turn(player);
            !board.is_safe(point)
        };
        final_status.neutral[point] = is_shared && is_feared_by(Color::Black) && is_feared_by(Color::White);
    }
    final_status
}
