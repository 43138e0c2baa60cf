//! Self-play games that are sampled from a network's policy, without a search, so that every evaluation is a sample.

use super::endings::{self, is_settled};
use super::{HELD_OUT, Labeller, even_out, noise};
use crate::engine::go::net::{Evaluator, PositionHistory, SYMMETRIES};
use crate::grid::{Color, Move, Size};
use crate::random::Random;
use crate::rules::go::{RuleSet, fixed_handicap};
use crate::rules::{Game, Rules, Setup, Variant};

/// Inverse temperatures: the power to which priors are raised. A search tries poor moves, and people play them.
const CAREFUL: f32 = 1.2;
const OPENING: f32 = 0.7;
const CARELESS: f32 = 0.3;

pub fn play(size: Size, labeller: &mut Labeller, mut student: Option<&mut Evaluator>) {
    let random = &mut labeller.random;
    let mut history = start(size, random);
    let held_out = random.bits().is_multiple_of(HELD_OUT);
    let is_kept_even = random.percent(60);
    let is_played_out = random.percent(30);
    let careless_percent = [Color::Black, Color::White].map(|_| random.pick(&[1, 2, 2, 5, 12]).unwrap_or(0));
    for turn in 0..3 * size.area() {
        // A position that was set up has no past, and nor has one whose final status is estimated.
        if labeller.random.percent(3) {
            history.forget_moves();
        }
        let label = labeller.label(&history, None, held_out);
        let random = &mut labeller.random;
        if history.passes() >= 2 || (!is_played_out && random.below(size.area()) < 20 && is_settled(&label, size, 16)) {
            return;
        }
        let prediction = student.as_mut().map(|student| student.evaluate(&history, random.below(SYMMETRIES)));
        let power = match random.percent(careless_percent[history.to_move() as usize]) {
            true => CARELESS,
            false if turn < size.area() / 12 => OPENING,
            false => CAREFUL,
        };
        if is_kept_even && random.percent(25) {
            even_out(&mut history, label.lead, size, random);
        }
        let mv = prediction.as_ref().unwrap_or(&label).sample_move(power, random);
        // A side line, for what the search would look at and reject.
        if random.percent(15) {
            let mut aside = history.clone();
            aside.play(if random.percent(10) { Move::Pass } else { label.sample_move(0.5, random) });
            labeller.label(&aside, None, held_out);
        }
        history.play(mv);
    }
}

/// The student plays a game alone, up to its first thought of a pass, and the teacher examines the end.
pub fn examine(size: Size, labeller: &mut Labeller, student: &mut Evaluator) {
    let random = &mut labeller.random;
    let mut history = start(size, random);
    let held_out = random.bits().is_multiple_of(HELD_OUT);
    for turn in 0..3 * size.area() {
        let prediction = student.evaluate(&history, random.below(SYMMETRIES));
        if prediction.prior(Move::Pass) > Some(0.05) {
            break;
        }
        history.play(prediction.sample_move(if turn < size.area() / 4 { OPENING } else { CAREFUL }, random));
    }
    endings::examine(&history, labeller, student, held_out);
}

fn start(size: Size, random: &mut Random) -> PositionHistory {
    use RuleSet::*;
    let rule_set =
        random.pick(&[Chinese, Chinese, Chinese, Japanese, Japanese, Japanese, TrompTaylor, Aga, NewZealand]);
    let rule_set = rule_set.unwrap_or(Chinese);
    let rules = Rules::new(Variant::Go(rule_set), size).expect("a board for Go");
    let stones = 2 + random.below(size.width().min(size.height()).div_ceil(3) + 1);
    let handicap = fixed_handicap(size, stones).ok().filter(|_| random.percent(15));
    let komi = match handicap {
        Some(_) => 0.5,
        None if random.percent(50) => rules.komi(),
        None => f64::from((13.0 + noise(random, 10.0)).round() / 2.0),
    };
    let rules = rules.with_komi(komi).expect("a modest komi");
    let setup = handicap.map_or(Setup::usual(rules), |points| Setup::handicap(&points));
    PositionHistory::before(&Game::from_setup(rules, setup).expect("a handicap is a valid setup"), rule_set.parts())
}
