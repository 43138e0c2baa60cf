//! Fits the NNUE by backpropagation. This is also the slow, floating-point twin of the engine's quantised one.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::embeddings::{EmbeddingPair, Embeddings};
use super::{Learner, Losses, Sample};
use crate::engine::line::board::Board;
use crate::engine::line::evaluation::nnue::{
    BOTH, CHANNELS, HIDDEN, INPUTS, LAYER_STACKS, LayerStack, Network, POOL, nearness,
};
use crate::engine::line::evaluation::window::Windows;
use crate::engine::line::kernel::Kernel;
use crate::grid::{Bits, Color, Point, PointMap};
use crate::platform::Simd;
use crate::random::Random;
use crate::train::adam::Adam;
use crate::train::add;

const STACK_LEARNING_RATE: f32 = 0.005;
const STACK_WEIGHT_DECAY: f32 = 0.02;
/// The policy's loss is far larger than the value's, and would otherwise take all of the network for itself.
const POLICY_WEIGHT: f32 = 0.15;

pub fn noise(random: &mut Random, most: f32) -> f32 {
    most * (random.below(2001) as f32 / 1000.0 - 1.0)
}

/// Summed in eight lanes, so that every processor gets the same result, and quickly.
#[inline(always)]
fn dot<const N: usize>(left: &[f32; N], right: &[f32; N]) -> f32 {
    let mut lanes = [0.0; 8];
    for (left, right) in left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0) {
        for lane in 0..8 {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

/// An empty point with a stone in sight.
struct ActivePoint {
    /// Its accumulator, after the ReLU.
    activations: EmbeddingPair,
    windows: [usize; 4],
    count: usize,
    /// The gradient of the loss by its policy score.
    gradient: f32,
}

/// The activations and outputs of a forward pass.
struct Forward {
    inputs: [f32; INPUTS],
    hidden: [f32; HIDDEN],
    policy_weights: [f32; BOTH],
    logit: f32,
    policy_scores: Vec<f32>,
}

pub struct NetworkLearner {
    kernel: Kernel,
    windows: Windows,
    embeddings: Embeddings,
    bias: [f32; CHANNELS],
    bias_gradients: [f32; BOTH],
    /// Each layer stack is the sum of a part of its own and of the last part, which all share.
    parts: Vec<LayerStack>,
    layer_stacks: Vec<LayerStack>,
    gradients: Vec<LayerStack>,
    adams: [Adam; 2],
    active_points: Vec<ActivePoint>,
    active_at: PointMap<Option<u16>>,
}

impl NetworkLearner {
    pub fn new() -> Self {
        let mut random = Random::new(1);
        let mut parts = vec![LayerStack::zeroed(); LAYER_STACKS + 1];
        let LayerStack { hidden, value_head, policy_head, policy_bias, .. } = &mut parts[LAYER_STACKS];
        for (weights, most) in [
            (hidden.as_flattened_mut(), 0.1),
            (value_head, 0.1),
            (policy_head.as_flattened_mut(), 0.02),
            (policy_bias, 0.1),
        ] {
            weights.iter_mut().for_each(|weight| *weight = noise(&mut random, most));
        }
        NetworkLearner {
            kernel: Kernel::new(Simd::chosen()),
            windows: Windows::new(),
            embeddings: Embeddings::new(&mut random),
            bias: [-0.2; CHANNELS],
            bias_gradients: [0.0; BOTH],
            layer_stacks: vec![parts[LAYER_STACKS]; LAYER_STACKS],
            gradients: vec![LayerStack::zeroed(); LAYER_STACKS + 1],
            adams: [Adam::new(CHANNELS), Adam::new(cast_slice::<_, f32>(&parts).len())],
            parts,
            active_points: Vec::new(),
            active_at: PointMap::filled(None),
        }
    }

    pub fn finish(&self) -> Network {
        Network::new(self.embeddings.bytes().into(), self.bias, self.layer_stacks.clone())
            .expect("the learner has the network's shape")
    }

    /// Fills `active_points`, and returns their pool.
    #[inline(always)]
    fn accumulate(&mut self, board: &Board) -> [f32; BOTH] {
        let mut pool = [0.0; BOTH];
        let bias: [f32; BOTH] = bytemuck::cast([self.bias; 2]);
        self.active_points.clear();
        for point in board.empty_points().points() {
            let mut windows = [0; 4];
            let mut count = 0;
            for direction in 0..4 {
                let (strip, place) = board.strip(point, direction);
                let window = self.windows.at(strip, place);
                windows[count] = if board.to_move() == Color::Black { window } else { self.embeddings.swapped[window] };
                count += usize::from(self.embeddings.counts(window));
            }
            self.active_at[point] = (count > 0).then_some(self.active_points.len() as u16);
            if count > 0 {
                let mut activations = bias;
                for &window in &windows[..count] {
                    add(&mut activations, 1.0, &self.embeddings.pairs[window].0);
                }
                for sum in &mut activations {
                    *sum = if *sum > 0.0 { *sum } else { 0.0 };
                }
                add(&mut pool, 1.0 / POOL, &activations);
                self.active_points.push(ActivePoint {
                    activations: EmbeddingPair(activations),
                    windows,
                    count,
                    gradient: 0.0,
                });
            }
        }
        pool
    }

    #[inline(always)]
    fn forward(&mut self, board: &Board, moves: &[Point]) -> Forward {
        let own = board.to_move();
        let mut inputs = [0.0; INPUTS];
        inputs[..BOTH].copy_from_slice(&self.accumulate(board));
        let present = u16::from_le_bytes([board.present(own).0, board.present(!own).0]);
        inputs[BOTH..].iter_mut().zip(0..).for_each(|(input, bit)| *input = f32::from(present >> bit & 1));
        let layers = &mut self.layer_stacks[LayerStack::index(board.goal(), own)];
        let mut hidden = layers.hidden_bias;
        let mut policy_weights = layers.policy_bias;
        for (&input, weights) in inputs.iter().zip(&layers.hidden) {
            add(&mut hidden, input, weights);
        }
        for (unit, weights) in hidden.iter_mut().zip(&layers.policy_head) {
            *unit = unit.max(0.0);
            add(&mut policy_weights, *unit, weights);
        }
        let mut policy_scores = Vec::with_capacity(moves.len());
        for &point in moves {
            let mut policy_score = self.active_at[point]
                .map_or(0.0, |at| dot(&self.active_points[usize::from(at)].activations.0, &policy_weights));
            for_each_bonus(layers, board, point, |bonus| policy_score += *bonus);
            policy_scores.push(policy_score);
        }
        Forward {
            logit: dot(&hidden, &layers.value_head) + layers.value_bias,
            inputs,
            hidden,
            policy_weights,
            policy_scores,
        }
    }

    /// Backpropagates to every weight. The gradients of the losses have replaced `logit` and `policy_scores`.
    #[inline(always)]
    fn backward(&mut self, sample: &Sample, forward: &Forward) {
        let index = LayerStack::index(sample.board.goal(), sample.board.to_move());
        let layers = &self.layer_stacks[index];
        let gradients = &mut self.gradients[index];
        let mut policy_gradients = [0.0; BOTH];
        for (&point, &gradient) in sample.moves.iter().zip(&forward.policy_scores) {
            for_each_bonus(gradients, sample.board, point, |bonus| *bonus += POLICY_WEIGHT * gradient);
            if let Some(active_point) = self.active_at[point].map(|at| &mut self.active_points[usize::from(at)]) {
                active_point.gradient = POLICY_WEIGHT * gradient;
                add(&mut policy_gradients, active_point.gradient, &active_point.activations.0);
            }
        }
        add(&mut gradients.policy_bias, 1.0, &policy_gradients);
        add(&mut gradients.value_head, forward.logit, &forward.hidden);
        gradients.value_bias += forward.logit;
        let mut hidden_gradients = [0.0; HIDDEN];
        let mut pool_gradients = [0.0; BOTH];
        for unit in (0..HIDDEN).filter(|&unit| forward.hidden[unit] > 0.0) {
            add(&mut gradients.policy_head[unit], forward.hidden[unit], &policy_gradients);
            hidden_gradients[unit] =
                forward.logit * layers.value_head[unit] + dot(&policy_gradients, &layers.policy_head[unit]);
        }
        add(&mut gradients.hidden_bias, 1.0, &hidden_gradients);
        for (gradients, &input) in gradients.hidden.iter_mut().zip(&forward.inputs) {
            add(gradients, input, &hidden_gradients);
        }
        for (gradient, weights) in pool_gradients.iter_mut().zip(&layers.hidden) {
            *gradient = dot(&hidden_gradients, weights) / POOL;
        }
        for active_point in &self.active_points {
            let mut accumulator_gradients = pool_gradients;
            add(&mut accumulator_gradients, active_point.gradient, &forward.policy_weights);
            for (gradient, &activation) in accumulator_gradients.iter_mut().zip(&active_point.activations.0) {
                *gradient = f32::from_bits(gradient.to_bits() & u32::from(activation > 0.0).wrapping_neg());
            }
            add(&mut self.bias_gradients, 1.0, &accumulator_gradients);
            for &window in &active_point.windows[..active_point.count] {
                add(&mut self.embeddings.gradients[window].0, 1.0, &accumulator_gradients);
            }
        }
    }
}

/// Shows the weights that are simply added to a point's policy score.
#[inline(always)]
fn for_each_bonus(layers: &mut LayerStack, board: &Board, point: Point, mut show: impl FnMut(&mut f32)) {
    for (classes, color) in layers.threats.iter_mut().zip([board.to_move(), !board.to_move()]) {
        u64::from(board.threats(color, point).0).indices().for_each(|bit| show(&mut classes[bit as usize]));
    }
    for (near, stone) in layers.near.iter_mut().zip(board.past().iter().rev()) {
        let apart = nearness(point.column().abs_diff(stone.point.column()), point.row().abs_diff(stone.point.row()));
        apart.into_iter().for_each(|apart| show(&mut near[apart]));
    }
}

impl Learner for NetworkLearner {
    fn observe(&mut self, sample: &Sample, losses: &mut Losses, backpropagate: bool) {
        self.kernel.run(
            #[inline(always)]
            || {
                let mut forward = self.forward(sample.board, sample.moves);
                forward.logit = losses.of_value(forward.logit, sample);
                losses.of_policy(&mut forward.policy_scores, sample);
                if backpropagate {
                    self.backward(sample, &forward);
                }
            },
        );
    }

    fn step(&mut self, rate_scale: f32) {
        self.kernel.run(
            #[inline(always)]
            || {
                self.embeddings.step(rate_scale);
                let [mut own, other]: [[f32; CHANNELS]; 2] =
                    bytemuck::cast(std::mem::replace(&mut self.bias_gradients, [0.0; BOTH]));
                add(&mut own, 1.0, &other);
                self.adams[0].step(&mut self.bias, &mut own, STACK_LEARNING_RATE * rate_scale, 0.0);
                self.bias = self.bias.map(|bias| bias.min(0.0));

                let (each, shared) = self.gradients.split_at_mut(LAYER_STACKS);
                each.iter().for_each(|gradients| add_stack(&mut shared[0], gradients));
                self.adams[1].step(
                    cast_slice_mut(&mut self.parts),
                    cast_slice_mut(&mut self.gradients),
                    STACK_LEARNING_RATE * rate_scale,
                    STACK_WEIGHT_DECAY,
                );
                self.layer_stacks.copy_from_slice(&self.parts[..LAYER_STACKS]);
                self.layer_stacks.iter_mut().for_each(|layers| add_stack(layers, &self.parts[LAYER_STACKS]));
            },
        );
    }
}

#[inline(always)]
fn add_stack(to: &mut LayerStack, other: &LayerStack) {
    let (to, other): (&mut [f32], &[f32]) =
        (cast_slice_mut(bytemuck::bytes_of_mut(to)), cast_slice(bytemuck::bytes_of(other)));
    to.iter_mut().zip(other).for_each(|(to, other)| *to += other);
}
