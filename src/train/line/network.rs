//! Fits the network by backpropagation. This is also the slow, floating-point twin of the engine's integer one.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::rows::{Both, Rows};
use super::{Learner, Lesson, Losses};
use crate::engine::line::board::Board;
use crate::engine::line::evaluation::network::{BOTH, CHANNELS, HEADS, HIDDEN, Head, INPUTS, Network, POOL, nearness};
use crate::engine::line::evaluation::window::Windows;
use crate::engine::line::kernel::Kernel;
use crate::grid::{Bits, Color, Point, PointMap};
use crate::platform::Simd;
use crate::random::Random;
use crate::train::adam::Adam;
use crate::train::add;

const HEAD_RATE: f32 = 0.005;
const HEAD_DECAY: f32 = 0.02;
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
struct Spot {
    /// The positive parts of its sums.
    active: Both,
    windows: [usize; 4],
    count: usize,
    /// The slope of the loss by its promise.
    slope: f32,
}

/// What the network makes of a position.
struct Reading {
    inputs: [f32; INPUTS],
    hidden: [f32; HIDDEN],
    taste: [f32; BOTH],
    odds: f32,
    promises: Vec<f32>,
}

pub struct NetworkLearner {
    kernel: Kernel,
    windows: Windows,
    rows: Rows,
    bias: [f32; CHANNELS],
    bias_slopes: [f32; BOTH],
    /// Each head is the sum of a part of its own and of the last part, which all share.
    parts: Vec<Head>,
    heads: Vec<Head>,
    slopes: Vec<Head>,
    adams: [Adam; 2],
    spots: Vec<Spot>,
    spot_at: PointMap<Option<u16>>,
}

impl NetworkLearner {
    pub fn new() -> Self {
        let mut random = Random::new(1);
        let mut parts = vec![Head::zeroed(); HEADS + 1];
        let Head { hidden, value, taste, taste_bias, .. } = &mut parts[HEADS];
        for (weights, most) in
            [(hidden.as_flattened_mut(), 0.1), (value, 0.1), (taste.as_flattened_mut(), 0.02), (taste_bias, 0.1)]
        {
            weights.iter_mut().for_each(|weight| *weight = noise(&mut random, most));
        }
        NetworkLearner {
            kernel: Kernel::new(Simd::chosen()),
            windows: Windows::new(),
            rows: Rows::new(&mut random),
            bias: [-0.2; CHANNELS],
            bias_slopes: [0.0; BOTH],
            heads: vec![parts[HEADS]; HEADS],
            slopes: vec![Head::zeroed(); HEADS + 1],
            adams: [Adam::new(CHANNELS), Adam::new(cast_slice::<_, f32>(&parts).len())],
            parts,
            spots: Vec::new(),
            spot_at: PointMap::filled(None),
        }
    }

    pub fn finish(&self) -> Network {
        Network::new(self.rows.bytes().into(), self.bias, self.heads.clone())
            .expect("the learner has the network's shape")
    }

    /// Fills `spots`, and returns their pool.
    #[inline(always)]
    fn look(&mut self, board: &Board) -> [f32; BOTH] {
        let mut pool = [0.0; BOTH];
        let bias: [f32; BOTH] = bytemuck::cast([self.bias; 2]);
        self.spots.clear();
        for point in board.empty_points().points() {
            let mut windows = [0; 4];
            let mut count = 0;
            for direction in 0..4 {
                let (strip, place) = board.strip(point, direction);
                let window = self.windows.at(strip, place);
                windows[count] = if board.to_move() == Color::Black { window } else { self.rows.swapped[window] };
                count += usize::from(self.rows.counts(window));
            }
            self.spot_at[point] = (count > 0).then_some(self.spots.len() as u16);
            if count > 0 {
                let mut active = bias;
                for &window in &windows[..count] {
                    add(&mut active, 1.0, &self.rows.rows[window].0);
                }
                for sum in &mut active {
                    *sum = if *sum > 0.0 { *sum } else { 0.0 };
                }
                add(&mut pool, 1.0 / POOL, &active);
                self.spots.push(Spot { active: Both(active), windows, count, slope: 0.0 });
            }
        }
        pool
    }

    #[inline(always)]
    fn read(&mut self, board: &Board, moves: &[Point]) -> Reading {
        let own = board.to_move();
        let mut inputs = [0.0; INPUTS];
        inputs[..BOTH].copy_from_slice(&self.look(board));
        let present = u16::from_le_bytes([board.present(own).0, board.present(!own).0]);
        inputs[BOTH..].iter_mut().zip(0..).for_each(|(input, bit)| *input = f32::from(present >> bit & 1));
        let head = &mut self.heads[Head::index(board.goal(), own)];
        let mut hidden = head.hidden_bias;
        let mut taste = head.taste_bias;
        for (&input, weights) in inputs.iter().zip(&head.hidden) {
            add(&mut hidden, input, weights);
        }
        for (unit, weights) in hidden.iter_mut().zip(&head.taste) {
            *unit = unit.max(0.0);
            add(&mut taste, *unit, weights);
        }
        let mut promises = Vec::with_capacity(moves.len());
        for &point in moves {
            let mut promise =
                self.spot_at[point].map_or(0.0, |spot| dot(&self.spots[usize::from(spot)].active.0, &taste));
            for_each_bonus(head, board, point, |bonus| promise += *bonus);
            promises.push(promise);
        }
        Reading { odds: dot(&hidden, &head.value) + head.value_bias, inputs, hidden, taste, promises }
    }

    /// Passes the slopes of the losses, which are in the reading's `odds` and `promises`, back to every weight.
    #[inline(always)]
    fn blame(&mut self, lesson: &Lesson, reading: &Reading) {
        let index = Head::index(lesson.board.goal(), lesson.board.to_move());
        let head = &self.heads[index];
        let slopes = &mut self.slopes[index];
        let mut by_taste = [0.0; BOTH];
        for (&point, &slope) in lesson.moves.iter().zip(&reading.promises) {
            for_each_bonus(slopes, lesson.board, point, |bonus| *bonus += POLICY_WEIGHT * slope);
            if let Some(spot) = self.spot_at[point].map(|spot| &mut self.spots[usize::from(spot)]) {
                spot.slope = POLICY_WEIGHT * slope;
                add(&mut by_taste, spot.slope, &spot.active.0);
            }
        }
        add(&mut slopes.taste_bias, 1.0, &by_taste);
        add(&mut slopes.value, reading.odds, &reading.hidden);
        slopes.value_bias += reading.odds;
        let mut by_hidden = [0.0; HIDDEN];
        let mut by_pool = [0.0; BOTH];
        for unit in (0..HIDDEN).filter(|&unit| reading.hidden[unit] > 0.0) {
            add(&mut slopes.taste[unit], reading.hidden[unit], &by_taste);
            by_hidden[unit] = reading.odds * head.value[unit] + dot(&by_taste, &head.taste[unit]);
        }
        add(&mut slopes.hidden_bias, 1.0, &by_hidden);
        for (slopes, &input) in slopes.hidden.iter_mut().zip(&reading.inputs) {
            add(slopes, input, &by_hidden);
        }
        for (slope, weights) in by_pool.iter_mut().zip(&head.hidden) {
            *slope = dot(&by_hidden, weights) / POOL;
        }
        for spot in &self.spots {
            let mut by_sums = by_pool;
            add(&mut by_sums, spot.slope, &reading.taste);
            for (slope, &active) in by_sums.iter_mut().zip(&spot.active.0) {
                *slope = f32::from_bits(slope.to_bits() & u32::from(active > 0.0).wrapping_neg());
            }
            add(&mut self.bias_slopes, 1.0, &by_sums);
            for &window in &spot.windows[..spot.count] {
                add(&mut self.rows.slopes[window].0, 1.0, &by_sums);
            }
        }
    }
}

/// Shows the head's numbers that are simply added to a point's promise.
#[inline(always)]
fn for_each_bonus(head: &mut Head, board: &Board, point: Point, mut show: impl FnMut(&mut f32)) {
    for (classes, color) in head.threats.iter_mut().zip([board.to_move(), !board.to_move()]) {
        u64::from(board.threats(color, point).0).indices().for_each(|bit| show(&mut classes[bit as usize]));
    }
    for (near, stone) in head.near.iter_mut().zip(board.past().iter().rev()) {
        let apart = nearness(point.column().abs_diff(stone.point.column()), point.row().abs_diff(stone.point.row()));
        apart.into_iter().for_each(|apart| show(&mut near[apart]));
    }
}

impl Learner for NetworkLearner {
    fn study(&mut self, lesson: &Lesson, losses: &mut Losses, learns: bool) {
        self.kernel.run(
            #[inline(always)]
            || {
                let mut reading = self.read(lesson.board, lesson.moves);
                reading.odds = losses.of_value(reading.odds, lesson);
                losses.of_policy(&mut reading.promises, lesson);
                if learns {
                    self.blame(lesson, &reading);
                }
            },
        );
    }

    fn step(&mut self, pace: f32) {
        self.kernel.run(
            #[inline(always)]
            || {
                self.rows.step(pace);
                let [mut own, other]: [[f32; CHANNELS]; 2] =
                    bytemuck::cast(std::mem::replace(&mut self.bias_slopes, [0.0; BOTH]));
                add(&mut own, 1.0, &other);
                self.adams[0].step(&mut self.bias, &mut own, HEAD_RATE * pace, 0.0);
                self.bias = self.bias.map(|bias| bias.min(0.0));

                let (each, shared) = self.slopes.split_at_mut(HEADS);
                each.iter().for_each(|slopes| add_head(&mut shared[0], slopes));
                self.adams[1].step(
                    cast_slice_mut(&mut self.parts),
                    cast_slice_mut(&mut self.slopes),
                    HEAD_RATE * pace,
                    HEAD_DECAY,
                );
                self.heads.copy_from_slice(&self.parts[..HEADS]);
                self.heads.iter_mut().for_each(|head| add_head(head, &self.parts[HEADS]));
            },
        );
    }
}

#[inline(always)]
fn add_head(to: &mut Head, other: &Head) {
    let (to, other): (&mut [f32], &[f32]) =
        (cast_slice_mut(bytemuck::bytes_of_mut(to)), cast_slice(bytemuck::bytes_of(other)));
    to.iter_mut().zip(other).for_each(|(to, other)| *to += other);
}
