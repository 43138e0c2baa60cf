//! The NNUE (efficiently updatable neural network) that evaluates lines of five, quantised to integers.
//!
//! Each [window](super::window) is a feature with a trained embedding, from Black's perspective and from White's. Every
//! empty point has an accumulator, the sum of the embeddings of its four lines, and a ReLU on that sum lets it notice
//! lines that cross. The activations, pooled over the board, go through one hidden layer with a ReLU. From there the
//! value head gives the value. The policy head gives a vector of weights, whose dot product with a point's own
//! activations is that point's policy score.
//!
//! A stone changes the windows of at most 32 points, so only their accumulators are updated.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::window::{REACH, WINDOWS, Windows};
use super::{POLICY_ONE, VALUE_ONE};
use crate::engine::line::board::{Board, Played};
use crate::engine::line::kernel::{Kernel, Pairs};
use crate::engine::line::strip::Strip;
use crate::grid::{ByColor, Color, Point, PointMap, PointSet, Step};
use crate::rules::line::{Goal, Overline};
use crate::search::Score;

/// The winning length that the windows suit.
pub const LENGTH: usize = 5;
/// The length of a feature embedding, from one perspective.
pub const CHANNELS: usize = 32;
/// Both perspectives together. To the hidden layer, that of the side to move comes first.
pub const BOTH: usize = 2 * CHANNELS;
/// The pooled activations, and whether each player has each class of threat.
pub const INPUTS: usize = BOTH + 16;
pub const HIDDEN: usize = 32;
/// For Gomoku, for Renju with Black to move, and for Renju with White to move.
pub const LAYER_STACKS: usize = 3;
/// An embedding is stored as bytes, in which this is one.
pub const EMBEDDING_ONE: f32 = 32.0;
/// The pooled activations are divided by this.
pub const POOL: f32 = 8.0;
/// A move is near another if it is fewer than this many rows and columns away.
const NEAR: usize = 6;

/// One, in the inputs and outputs of the layers.
const ACTIVE_ONE: f32 = EMBEDDING_ONE * POOL;
const WEIGHT_BITS: u32 = 10;
const WEIGHT_ONE: f32 = (1 << WEIGHT_BITS) as f32;
const POLICY_SHIFT: u32 = ((EMBEDDING_ONE * WEIGHT_ONE / POLICY_ONE) as u32).ilog2();

/// The layers above the accumulators: the hidden layer, the value head and the policy head.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LayerStack {
    pub hidden: [[f32; HIDDEN]; INPUTS],
    pub hidden_bias: [f32; HIDDEN],
    pub value_head: [f32; HIDDEN],
    pub value_bias: f32,
    pub policy_head: [[f32; BOTH]; HIDDEN],
    pub policy_bias: [f32; BOTH],
    /// The policy bonus for each class of threat that the mover, and the opponent, would make on the point.
    pub threats: [[f32; 8]; 2],
    /// The policy bonus for being near the last move, and the one before it, by [`nearness`].
    pub near: [[f32; NEAR * NEAR]; 2],
}

impl LayerStack {
    pub fn index(goal: Goal, to_move: Color) -> usize {
        match goal.overline {
            Overline::Wins | Overline::Ignored => 0,
            Overline::Renju => 1 + to_move as usize,
        }
    }
}

pub fn nearness(columns: usize, rows: usize) -> Option<usize> {
    (columns.max(rows) < NEAR).then(|| NEAR * columns.max(rows) + columns.min(rows))
}

/// A [`LayerStack`] quantised to integers, for one side to move, with Black's channels first.
struct QuantisedStack {
    hidden: Vec<Pairs<HIDDEN>>,
    hidden_bias: [i32; HIDDEN],
    value_head: [i16; HIDDEN],
    value_bias: i32,
    policy_head: Vec<Pairs<BOTH>>,
    policy_bias: [i32; BOTH],
    threats: [[i16; 256]; 2],
    /// By the difference between the indices of the points.
    near: [[i16; Point::INDICES]; 2],
}

impl QuantisedStack {
    fn new(layers: &LayerStack, to_move: Color) -> QuantisedStack {
        use std::array::from_fn;
        let channel = |index: usize| if index < BOTH { (index + CHANNELS * to_move as usize) % BOTH } else { index };
        let weight = |weight: f32| (weight * WEIGHT_ONE).round() as i16;
        let bias = |bias: f32| (bias * WEIGHT_ONE * ACTIVE_ONE).round() as i32;
        let policy_score = |logit: f32| (logit * POLICY_ONE).round() as i16;
        let hidden =
            |pair: usize| from_fn(|unit| from_fn(|half| weight(layers.hidden[channel(2 * pair + half)][unit])));
        let policy_weights =
            |pair: usize| from_fn(|index| from_fn(|half| weight(layers.policy_head[2 * pair + half][channel(index)])));
        let threats = |classes: [f32; 8]| {
            from_fn(|bits| policy_score((0..8).filter(|bit| bits >> bit & 1 == 1).map(|bit| classes[bit]).sum()))
        };
        let near = |near: [f32; NEAR * NEAR]| {
            let centre = Point::INDICES / 2 + 16;
            let distances = |index: usize| ((index % 32).abs_diff(centre % 32), (index / 32).abs_diff(centre / 32));
            let distances = |difference| distances((centre + difference) % Point::INDICES);
            from_fn(|difference| {
                nearness(distances(difference).0, distances(difference).1).map_or(0, |at| policy_score(near[at]))
            })
        };
        QuantisedStack {
            hidden: (0..INPUTS / 2).map(hidden).collect(),
            hidden_bias: layers.hidden_bias.map(bias),
            value_head: layers.value_head.map(weight),
            value_bias: bias(layers.value_bias),
            policy_head: (0..HIDDEN / 2).map(policy_weights).collect(),
            policy_bias: from_fn(|index| bias(layers.policy_bias[channel(index)])),
            threats: layers.threats.map(threats),
            near: layers.near.map(near),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes<T>([T; BOTH]);

pub struct Network {
    /// Each window's feature embedding from Black's perspective. A window without stones has zeros, so the size of the
    /// board is no input.
    pub embeddings: Cow<'static, [u8]>,
    /// Added to every point's accumulator, and never positive, for the same reason.
    pub bias: [f32; CHANNELS],
    pub layer_stacks: Vec<LayerStack>,
    /// The same, made ready for looking up.
    windows: Windows,
    table: Box<[Lanes<i8>; WINDOWS]>,
    quantised_stacks: Vec<ByColor<QuantisedStack>>,
}

impl Network {
    /// `None` unless there is an embedding for each window and a layer stack for each use.
    pub fn new(
        embeddings: Cow<'static, [u8]>,
        bias: [f32; CHANNELS],
        layer_stacks: Vec<LayerStack>,
    ) -> Option<Network> {
        if embeddings.len() != WINDOWS * CHANNELS || layer_stacks.len() != LAYER_STACKS {
            return None;
        }
        let windows = Windows::new();
        let by_window = embeddings.as_chunks::<CHANNELS>().0;
        let both = |(window, swapped): (usize, usize)| Lanes(bytemuck::cast([by_window[window], by_window[swapped]]));
        let table = windows.swapped().into_iter().enumerate().map(both).collect::<Vec<_>>().try_into().ok()?;
        let quantised_stacks =
            layer_stacks.iter().map(|layers| ByColor::from_fn(|color| QuantisedStack::new(layers, color))).collect();
        Some(Network { embeddings, bias, layer_stacks, windows, table, quantised_stacks })
    }

    #[inline(always)]
    fn embedding(&self, strip: Strip, place: u32) -> &[i8; BOTH] {
        &self.table[self.windows.at(strip, place)].0
    }
}

/// Every point's accumulator and the pool of their activations, updated stone by stone. The arithmetic wraps only so
/// that no weights file can cause a panic.
pub struct Accumulator<'a> {
    network: &'a Network,
    kernel: Kernel,
    /// New accumulators are put on top and old ones left below, so that taking a stone back copies nothing.
    stack: Vec<Lanes<i16>>,
    /// For each item of the stack, its point and the item that it shadows.
    shadowed: Vec<(Point, u16)>,
    current: PointMap<u16>,
    pool: Lanes<i16>,
    /// The pool and the height of the stack before each stone.
    before: Vec<(Lanes<i16>, usize)>,
}

impl<'a> Accumulator<'a> {
    pub fn new(network: &'a Network, board: &Board) -> Self {
        let kernel = board.kernel();
        let current = PointMap::filled(0);
        let pool = Lanes([0; BOTH]);
        let stack = Vec::with_capacity(2048);
        let shadowed = Vec::with_capacity(2048);
        let mut accumulator = Accumulator { network, kernel, stack, shadowed, current, pool, before: Vec::new() };
        let bias: [i16; BOTH] =
            std::array::from_fn(|lane| (network.bias[lane % CHANNELS] * EMBEDDING_ONE).round() as i16);
        for point in board.empty_points().points() {
            let mut lanes = bias;
            for (strip, place) in (0..4).map(|direction| board.strip(point, direction)) {
                lanes
                    .iter_mut()
                    .zip(network.embedding(strip, place))
                    .for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight.into()));
            }
            accumulator.pool.0.iter_mut().zip(lanes).for_each(|(pool, sum)| *pool = pool.wrapping_add(sum.max(0)));
            accumulator.push(point, lanes);
        }
        accumulator
    }

    #[inline(always)]
    fn push(&mut self, point: Point, lanes: [i16; BOTH]) {
        self.shadowed.push((point, std::mem::replace(&mut self.current[point], self.stack.len() as u16)));
        self.stack.push(Lanes(lanes));
    }

    #[inline(always)]
    fn of(&self, point: Point) -> &[i16; BOTH] {
        &self.stack[usize::from(self.current[point])].0
    }

    pub fn add(&mut self, stone: &Played) {
        self.kernel.run(
            #[inline(always)]
            || {
                self.before.push((self.pool, self.stack.len()));
                let mut pool = self.pool.0;
                for (pool, sum) in pool.iter_mut().zip(self.of(stone.point)) {
                    *pool = pool.wrapping_sub((*sum).max(0));
                }
                for (direction, &old) in stone.strips.iter().enumerate() {
                    let centre = Strip::locate(stone.point, direction).1;
                    let new = old.with_stone(centre, stone.color);
                    for place in new.empties_near(centre, REACH) {
                        let point = stone.point + Step::LINES[direction] * (place as i32 - centre as i32);
                        let (removed, added) = (self.network.embedding(old, place), self.network.embedding(new, place));
                        let mut sums = *self.of(point);
                        for lane in 0..BOTH {
                            let sum = sums[lane].wrapping_sub(removed[lane].into()).wrapping_add(added[lane].into());
                            pool[lane] = pool[lane].wrapping_sub(sums[lane].max(0)).wrapping_add(sum.max(0));
                            sums[lane] = sum;
                        }
                        self.push(point, sums);
                    }
                }
                self.pool.0 = pool;
            },
        );
    }

    pub fn undo(&mut self) {
        let Some((pool, height)) = self.before.pop() else { return };
        for (point, item) in self.shadowed.drain(height..) {
            self.current[point] = item;
        }
        self.stack.truncate(height);
        self.pool = pool;
    }

    /// The layer stack for the position, and its hidden layer after the ReLU.
    #[inline(always)]
    fn hidden_layer(&self, board: &Board) -> (&'a QuantisedStack, [i16; HIDDEN]) {
        let own = board.to_move();
        let layers = &self.network.quantised_stacks[LayerStack::index(board.goal(), own)][own];
        let present = u16::from_le_bytes([board.present(own).0, board.present(!own).0]);
        let mut inputs = [0; INPUTS];
        inputs[..BOTH].copy_from_slice(&self.pool.0);
        for (bit, input) in inputs[BOTH..].iter_mut().enumerate() {
            *input = if present & 1 << bit == 0 { 0 } else { ACTIVE_ONE as i16 };
        }
        let mut sums = layers.hidden_bias;
        let mut hidden = [0; HIDDEN];
        self.kernel.affine(&inputs, &layers.hidden, &mut sums);
        for (unit, sum) in hidden.iter_mut().zip(sums) {
            *unit = (sum >> WEIGHT_BITS).clamp(0, i16::MAX.into()) as i16;
        }
        (layers, hidden)
    }

    /// The value head.
    pub fn value(&self, board: &Board) -> Score {
        self.kernel.run(
            #[inline(always)]
            || {
                let (layers, hidden) = self.hidden_layer(board);
                let sum = self.kernel.relu_dot(&hidden, &layers.value_head).wrapping_add(layers.value_bias);
                sum / (WEIGHT_ONE * ACTIVE_ONE / VALUE_ONE) as i32
            },
        )
    }

    /// The policy head.
    pub fn score_moves(&self, board: &Board, points: PointSet, mut show: impl FnMut(Point, i32)) {
        self.kernel.run(
            #[inline(always)]
            || {
                let (layers, hidden) = self.hidden_layer(board);
                let own = board.to_move();
                let mut sums = layers.policy_bias;
                let mut policy_weights = [0; BOTH];
                self.kernel.affine(&hidden, &layers.policy_head, &mut sums);
                for (weight, sum) in policy_weights.iter_mut().zip(sums) {
                    *weight = (sum / ACTIVE_ONE as i32).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
                }
                let recent = |age: usize| match board.past().iter().rev().nth(age) {
                    Some(stone) => (&layers.near[age], stone.point.index()),
                    None => (&[0; Point::INDICES], 0),
                };
                let recent = [recent(0), recent(1)];
                points.for_each(
                    #[inline(always)]
                    |point| {
                        let mut policy_score = self.kernel.relu_dot(self.of(point), &policy_weights) >> POLICY_SHIFT;
                        for (index, color) in [own, !own].into_iter().enumerate() {
                            let (near, other) = recent[index];
                            policy_score +=
                                i32::from(layers.threats[index][usize::from(board.threats(color, point).0)]);
                            policy_score += i32::from(near[point.index().wrapping_sub(other) % Point::INDICES]);
                        }
                        show(point, policy_score);
                    },
                );
            },
        );
    }
}
