//! Network evaluation: runs a network on a position, and decodes its policy head and value head into Go's own terms.

use std::sync::Arc;

use super::history::{Choices, PositionHistory};
use super::inputs::{inputs, viewed};
use crate::engine::go::board::ladders::LadderReader;
use crate::grid::{Move, Point, PointMap};
use crate::nn::{Inputs, Network, Workspace};
use crate::random::Random;
use crate::rules::go::Repetition;

pub const SYMMETRIES: usize = 8;

/// A network output, for the side to move.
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
    /// Every legal move, with priors that add up to 1.
    pub policy: Vec<(Move, f32)>,
    /// Before the tanh, which most evaluations never need.
    pub(super) raw_ownership: Box<PointMap<f32>>,
}

impl Evaluation {
    pub fn win_rate(&self) -> f32 {
        self.win + self.no_result / 2.0
    }

    pub fn prior(&self, mv: Move) -> Option<f32> {
        self.policy.iter().find(|choice| choice.0 == mv).map(|choice| choice.1)
    }

    /// A move at random, with a chance in proportion to this power of its prior.
    pub fn sample_move(&self, power: f32, random: &mut Random) -> Move {
        let weights: Vec<f32> = self.policy.iter().map(|choice| choice.1.powf(power)).collect();
        let mut left = weights.iter().sum::<f32>() * random.below(1 << 24) as f32 / (1 << 24) as f32;
        let drawn = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        drawn.map_or(Move::Pass, |index| self.policy[index].0)
    }

    /// From -1 to 1.
    pub fn ownership(&self, point: Point) -> f32 {
        self.raw_ownership[point].tanh()
    }
}

/// One thread's means to run a network.
pub struct Evaluator {
    network: Arc<Network>,
    workspace: Workspace,
    ladders: LadderReader,
    views: [Vec<Point>; SYMMETRIES],
    /// How often the network has run.
    pub evals: u64,
}

impl Evaluator {
    pub fn new(network: Arc<Network>) -> Evaluator {
        let views = std::array::from_fn(|symmetry| viewed(network.size(), symmetry));
        Evaluator { workspace: network.workspace(), network, ladders: LadderReader::new(), views, evals: 0 }
    }

    pub fn evaluate(&mut self, history: &PositionHistory, symmetry: usize) -> Evaluation {
        self.evaluate_choices(history, &history.choices(), symmetry)
    }

    pub fn evaluate_choices(&mut self, history: &PositionHistory, choices: &Choices, symmetry: usize) -> Evaluation {
        let model = self.network.model();
        let view = &self.views[symmetry];
        let inputs = inputs(history, choices, view, &mut self.ladders, model.assumes_suicide);
        let outputs = self.network.run(&inputs, &mut self.workspace);
        self.evals += 1;

        let mut logits = PointMap::filled(0.0);
        let mut raw_ownership = Box::new(PointMap::filled(0.0));
        for (index, &point) in view.iter().enumerate() {
            logits[point] = outputs.policy[index];
            raw_ownership[point] = sanitised(outputs.ownership[index]);
        }
        let logit = |mv: &Move| mv.point().map_or(outputs.policy[view.len()], |point| logits[point]);
        let policy = choices.legal.iter().copied().zip(softmax(choices.legal.iter().map(logit).collect())).collect();
        let may_cycle = history.rule_set().repetition() == Repetition::SimpleKo;
        let outcome = softmax(outputs.outcome[..if may_cycle { 3 } else { 2 }].to_vec());
        let (win, loss, no_result) = (outcome[0], outcome[1], outcome.get(2).copied().unwrap_or(0.0));
        let [score, stdev, lead] = model.points(&outputs).map(sanitised);
        let [lead, score, score_square] = [lead, score, score * score + stdev * stdev].map(|x| x * (1.0 - no_result));
        Evaluation { win, loss, no_result, lead, score, score_square, policy, raw_ownership }
    }

    /// What a network that is being trained is shown.
    pub fn plain_inputs(&mut self, history: &PositionHistory) -> Inputs {
        inputs(history, &history.choices(), &self.views[0], &mut self.ladders, false)
    }

    /// The multiplications of one evaluation, without Winograd's saving.
    pub fn work(&self) -> usize {
        self.network.model().work_per_point() * self.network.size().area()
    }
}

/// A file of wild weights can make any number, and must not make the search fail.
fn sanitised(x: f32) -> f32 {
    if x.is_nan() { 0.0 } else { x.clamp(-1e4, 1e4) }
}

fn softmax(mut logits: Vec<f32>) -> Vec<f32> {
    let largest = logits.iter().copied().map(sanitised).fold(f32::MIN, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (sanitised(*logit) - largest).max(-60.0).exp());
    let sum: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|share| *share /= sum);
    logits
}
