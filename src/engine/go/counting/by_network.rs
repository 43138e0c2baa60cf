//! Who will own each point of a finished game, by a network.
//!
//! Pass-alive area is certain. For the rest, the network's opinion is joined with that of playouts, which know
//! nothing of shape but do count liberties. If a chain is still in doubt, the network plays on for a while, several
//! times, and both are asked about it again. Such lines judge no other chain, since they also exploit the weak points
//! that players mend as they fill the last neutral points.
//!
//! All this is under area rules, where a capture costs nothing and the stones of a seki have an owner too.

use super::by_playouts;
use super::final_status::{DEAD, Survey};
use crate::engine::go::board::Board;
use crate::engine::go::board::pass_alive::pass_alive_area;
use crate::engine::go::net::{Evaluation, Evaluator, SYMMETRIES, Trail};
use crate::grid::{Color, Point, PointMap};
use crate::random::Random;
use crate::rules::Position;
use crate::rules::go::{self, RuleSet};

/// A chain is in doubt if its ownership is this near to that at which it counts as dead.
const DOUBT: f32 = 0.3;
/// An empty point whose owner is less sure than this may be a liberty of a seki, as may any between living chains.
const UNOWNED: f32 = 0.5;
/// The lines that are played out, and their moves.
const LINES: usize = 12;
const LINE_LENGTH: usize = 40;
/// The playouts from the position itself, and from the end of a line.
const PLAYOUTS: u32 = 200;
const PLAYOUTS_AFTER_LINE: u32 = 16;
/// The weights of the opinions: a view of the position, its playouts, and the same two at the end of a line.
const VIEW_WEIGHT: f32 = 0.15;
const PLAYOUT_WEIGHT: f32 = 0.4;
const LINE_VIEW_WEIGHT: f32 = 0.02;
const LINE_PLAYOUT_WEIGHT: f32 = 0.02;
/// The multiplications that a survey may take, which is a fraction of a second with any network.
const MOST_WORK: u64 = 40_000_000_000;

/// A weighted mean of opinions on how surely each point is Black's.
struct Opinions<'a> {
    position: &'a go::Board,
    /// The points on which opinions are still taken.
    asked: Vec<Point>,
    sums: PointMap<f32>,
    weights: PointMap<f32>,
}

impl Opinions<'_> {
    fn add(&mut self, weight: f32, share: impl Fn(Point) -> f32) {
        for &point in &self.asked {
            self.sums[point] += weight * share(point);
            self.weights[point] += weight;
        }
    }

    fn add_evaluation(&mut self, weight: f32, trail: &Trail, evaluation: &Evaluation) {
        self.add(weight, |point| evaluation.ownership(point) * trail.to_move().sign() as f32);
    }

    /// Fewer playouts than were wanted count for less.
    fn add_playouts(&mut self, weight: f32, trail: &Trail, wanted: u32, seed: u64, has_time: &impl Fn() -> bool) {
        let (survey, count) = by_playouts(self.position, trail.board(), seed, |count| count < wanted && has_time());
        self.add(weight * (count as f32 / wanted as f32).sqrt(), |point| survey.shares[point]);
    }
}

/// `has_time` is asked before every playout and every evaluation but the first two. If it always agrees, the same
/// stones always get the same answer.
pub fn by_network<'a>(evaluator: &mut Evaluator, position: &'a go::Board, has_time: impl Fn() -> bool) -> Survey<'a> {
    let for_stones = if position.rule_set().counts_area() { 0 } else { position.extra_stones() };
    let mut start = Trail::starting_at(position, RuleSet::Chinese, position.white_bonus() as f32 + for_stones as f32);
    // This lifts any ko, since neither player is to be favoured.
    start.give_turn(!position.to_move());
    let with_turn = |number: usize| {
        let mut trail = start.clone();
        trail.give_turn([Color::Black, Color::White][number % 2]);
        trail
    };
    let most_evals = evaluator.evals + MOST_WORK / evaluator.work() as u64;
    let may_go_on = |evaluator: &Evaluator| evaluator.evals < most_evals && has_time();

    let asked = position.size().points().collect();
    let mut opinions = Opinions { position, asked, sums: PointMap::filled(0.0), weights: PointMap::filled(0.0) };
    for (number, symmetry) in [0, 7, 5, 2].into_iter().enumerate() {
        if number < 2 || may_go_on(evaluator) {
            let trail = with_turn(number);
            opinions.add_evaluation(VIEW_WEIGHT, &trail, &evaluator.evaluate(&trail, symmetry));
        }
    }
    opinions.add_playouts(PLAYOUT_WEIGHT, &with_turn(0), PLAYOUTS, 0, &has_time);
    opinions.asked = doubtful_stones(&conclude(&opinions));
    let (lines, mut random) = (if opinions.asked.is_empty() { 0 } else { LINES }, Random::new(0));
    for number in 0..lines {
        let mut trail = with_turn(number);
        for length in 0.. {
            if !may_go_on(evaluator) {
                return conclude(&opinions);
            }
            let mut evaluation = evaluator.evaluate(&trail, random.below(SYMMETRIES));
            if trail.passes() >= 2 || length == LINE_LENGTH {
                opinions.add_evaluation(LINE_VIEW_WEIGHT, &trail, &evaluation);
                opinions.add_playouts(LINE_PLAYOUT_WEIGHT, &trail, PLAYOUTS_AFTER_LINE, random.bits(), &has_time);
                break;
            }
            // A network that takes a seki for a dead group would throw it away.
            let board = trail.board();
            let is_sound =
                |point| board.is_legal(point) && !board.is_pointless_sacrifice(point) && !board.is_own_eye(point);
            evaluation.policy.retain(|(mv, _)| mv.point().is_none_or(is_sound));
            trail.play(evaluation.draw(2.0, &mut random));
        }
    }
    conclude(&opinions)
}

fn doubtful_stones(survey: &Survey) -> Vec<Point> {
    let chains = go::regions(survey.position.cells(), survey.position.size()).into_iter();
    let is_doubtful = |chain: &go::Region| {
        let for_black = chain.points.iter().map(|&stone| survey.shares[stone]).sum::<f32>() / chain.points.len() as f32;
        chain.cell.stone().is_some_and(|color| (for_black * color.sign() as f32 - DEAD).abs() < DOUBT)
    };
    chains.filter(is_doubtful).flat_map(|chain| chain.points).collect()
}

fn conclude<'a>(opinions: &Opinions<'a>) -> Survey<'a> {
    let position = opinions.position;
    let mut survey = Survey { position, shares: PointMap::filled(0.0), neutral: PointMap::filled(false) };
    let mut board = Board::from(position);
    board.lift_ko();
    let certain = pass_alive_area(&board, position.rule_set().allows_suicide());
    for point in position.size().points() {
        survey.shares[point] =
            certain[point].map_or(opinions.sums[point] / opinions.weights[point], |owner| owner.sign() as f32);
    }
    for point in position.size().points().filter(|&point| position.stone(point).is_none()) {
        let lives_beside = |player: Color| {
            let is_own = |next: Point| board.cell(next).stone() == Some(player);
            point.neighbours().into_iter().any(|next| is_own(next) && survey.ownership(player, next) >= DEAD)
        };
        let is_shared =
            survey.shares[point].abs() < UNOWNED || (lives_beside(Color::Black) && lives_beside(Color::White));
        let mut is_feared_by = |player: Color| {
            board.give_turn(player);
            !board.is_safe(point)
        };
        survey.neutral[point] = is_shared && is_feared_by(Color::Black) && is_feared_by(Color::White);
    }
    survey
}
