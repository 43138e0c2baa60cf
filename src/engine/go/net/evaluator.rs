//! A network's opinion of a position, in Go's own terms.

use std::sync::Arc;

use super::super::board::Board;
use super::super::ending::Survey;
use super::super::rave::area_komi;
use super::inputs::{inputs, viewed};
use super::ladders::Reader;
use super::trail::{Choices, Trail};
use crate::grid::{Color, Move, Point, PointMap};
use crate::nn::{Inputs, Network, Workspace};
use crate::rules::Position;
use crate::rules::go::{self, Repetition, RuleSet};

pub const SYMMETRIES: usize = 8;
/// An empty point whose owner is less sure than this may be a liberty of a seki.
const UNOWNED: f32 = 0.5;

/// For the side to move.
#[derive(Clone)]
pub struct Evaluation {
    pub win: f32,
    pub loss: f32,
    /// The chance of a cycle that voids the game. The score and the lead count it as zero.
    pub no_result: f32,
    /// The change of komi that would make the game even.
    pub lead: f32,
    /// The means of the final margin and of its square.
    pub score: f32,
    pub score_square: f32,
    /// Every legal move, with shares that add up to 1.
    pub policy: Vec<(Move, f32)>,
    /// Before the tanh, which most evaluations never need.
    owners: Box<PointMap<f32>>,
}

impl Evaluation {
    pub fn win_rate(&self) -> f32 {
        self.win + self.no_result / 2.0
    }

    pub fn prior(&self, mv: Move) -> Option<f32> {
        self.policy.iter().find(|choice| choice.0 == mv).map(|choice| choice.1)
    }

    /// From -1 to 1.
    pub fn ownership(&self, point: Point) -> f32 {
        self.owners[point].tanh()
    }
}

/// One thread's means to run a network.
pub struct Evaluator {
    network: Arc<Network>,
    workspace: Workspace,
    ladders: Reader,
    views: [Vec<Point>; SYMMETRIES],
    /// How often the network has run.
    pub evals: u64,
}

impl Evaluator {
    pub fn new(network: Arc<Network>) -> Evaluator {
        let views = std::array::from_fn(|symmetry| viewed(network.size(), symmetry));
        Evaluator { workspace: network.workspace(), network, ladders: Reader::new(), views, evals: 0 }
    }

    pub fn evaluate(&mut self, trail: &Trail, symmetry: usize) -> Evaluation {
        self.evaluate_choices(trail, &trail.choices(), symmetry)
    }

    pub fn evaluate_choices(&mut self, trail: &Trail, choices: &Choices, symmetry: usize) -> Evaluation {
        let (model, view) = (self.network.model(), &self.views[symmetry]);
        let inputs = inputs(trail, choices, view, &mut self.ladders, model.assumes_suicide);
        let outputs = self.network.run(&inputs, &mut self.workspace);
        self.evals += 1;

        let (mut logits, mut owners) = (PointMap::filled(0.0), Box::new(PointMap::filled(0.0)));
        for (index, &point) in view.iter().enumerate() {
            (logits[point], owners[point]) = (outputs.policy[index], tamed(outputs.ownership[index]));
        }
        let logit = |mv: &Move| mv.point().map_or(outputs.policy[view.len()], |point| logits[point]);
        let policy = choices.legal.iter().copied().zip(softmax(choices.legal.iter().map(logit).collect())).collect();
        let may_cycle = trail.rule_set().repetition() == Repetition::SimpleKo;
        let outcome = softmax(outputs.outcome[..if may_cycle { 3 } else { 2 }].to_vec());
        let (win, loss, no_result) = (outcome[0], outcome[1], outcome.get(2).copied().unwrap_or(0.0));
        let [score, spread, lead] = model.points(&outputs).map(tamed);
        let [lead, score, score_square] = [lead, score, score * score + spread * spread].map(|x| x * (1.0 - no_result));
        Evaluation { win, loss, no_result, lead, score, score_square, policy, owners }
    }

    /// What a network that is being trained is shown.
    pub fn plain_inputs(&mut self, trail: &Trail) -> Inputs {
        inputs(trail, &trail.choices(), &self.views[0], &mut self.ladders, false)
    }

    /// Asks who will own each point, once with each player to move. It asks under area rules, where the stones of
    /// a seki have an owner too.
    pub fn survey<'a>(&mut self, position: &'a go::Board) -> Survey<'a> {
        let mut trail = Trail::starting_at(position, RuleSet::Chinese, area_komi(position));
        let opinions = [(position.to_move(), 0), (!position.to_move(), SYMMETRIES - 1)].map(|(player, symmetry)| {
            trail.give_turn(player);
            (player, self.evaluate(&trail, symmetry))
        });
        survey_from(position, &opinions)
    }
}

/// The mean of some evaluations, each with its side to move.
pub fn survey_from<'a>(position: &'a go::Board, opinions: &[(Color, Evaluation)]) -> Survey<'a> {
    let mut survey = Survey { position, shares: PointMap::filled(0.0), neutral: PointMap::filled(false) };
    let mut board = Board::from(position);
    board.lift_ko();
    for point in position.size().points() {
        let shares = opinions.iter().map(|(player, evaluation)| evaluation.ownership(point) * player.sign() as f32);
        survey.shares[point] = shares.sum::<f32>() / opinions.len() as f32;
        let mut is_feared_by = |player: Color| {
            board.give_turn(player);
            !board.is_safe(point)
        };
        survey.neutral[point] = position.stone(point).is_none()
            && survey.shares[point].abs() < UNOWNED
            && is_feared_by(Color::Black)
            && is_feared_by(Color::White);
    }
    survey
}

/// A file of wild weights can make any number, and must not make the search fail.
fn tamed(x: f32) -> f32 {
    if x.is_nan() { 0.0 } else { x.clamp(-1e4, 1e4) }
}

fn softmax(mut logits: Vec<f32>) -> Vec<f32> {
    let largest = logits.iter().copied().map(tamed).fold(f32::MIN, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (tamed(*logit) - largest).max(-60.0).exp());
    let sum: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|share| *share /= sum);
    logits
}
