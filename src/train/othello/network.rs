//! Fits the network by stochastic gradient descent.
//!
//! Each row has a step size of its own. A common row takes small steps, since it has many to take, and a rare one
//! still too few to learn its handful of positions by heart.

use std::array;

use super::Sample;
use crate::engine::othello::network::{CHANNELS, Head, Network, ROW_ONE};
use crate::engine::othello::patterns::{LANES, Patterns};
use crate::grid::Size;
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::othello::{Discs, Geometry, Small, with_kernel};
use crate::train::{Progress, add};

/// The step sizes of a rare row in a single epoch, of a head's slopes and bends, and of its biases.
const ROW_RATE: f32 = 0.01;
const HEAD_RATE: f32 = 4e-5;
const BIAS_RATE: f32 = 2e-4;
/// A row that occurs this often begins to take smaller steps.
const COMMON: f32 = 1000.0;
/// A larger error, in discs, teaches no more than this one (Huber's loss): it is mostly a tactic that no pattern sees.
const LARGEST_ERROR: f32 = 10.0;
/// The most that a byte holds.
const LARGEST_IN_A_ROW: f32 = 127.0 / ROW_ONE;

type Channels = [f32; CHANNELS];

/// A cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row(Channels);

/// What the network makes of a position.
struct Reading {
    empties: usize,
    rows: [u32; LANES],
    sums: Channels,
    /// How the value changes with each sum.
    slopes: Channels,
    value: f32,
}

struct Learner<G> {
    geometry: G,
    patterns: Patterns,
    rows: Vec<Row>,
    heads: Vec<Head<f32>>,
}

pub fn fit(
    size: Size,
    samples: Vec<Sample<u64>>,
    held_out: &[Sample<u64>],
    epochs: u32,
    progress: Progress,
) -> Network {
    let (patterns, rows, heads) = with_kernel!(Simd::chosen(), kernel => {
        let mut learner = Learner::new(Small::new(kernel, size), size);
        learner.train(samples, held_out, epochs, progress);
        (learner.patterns, learner.rows, learner.heads)
    });
    let bytes = rows.iter().flat_map(|row| row.0).map(|number| (number * ROW_ONE).round() as i8 as u8);
    Network::new(size, patterns, bytes.collect(), heads).expect("as many rows and heads as the size needs")
}

/// Three channels begin as plain sums for the ending, the middle and the opening, and one for parity. The rest begin as
/// bends, half of them for the mover and half against.
fn first_head(size: Size, empties: usize) -> Head<f32> {
    let stage = 3.5 * empties as f32 / size.area() as f32 - 0.3;
    let slope = |channel| match channel {
        0..3 => (1.5 - (stage - channel as f32).abs()).max(0.0),
        3 => (empties % 2) as f32 - 0.5,
        _ => 0.0,
    };
    let bend = |channel: usize| if channel < 4 { 0.0 } else { [1.0, -1.0][channel % 2] };
    Head { bias: [0.0; CHANNELS], slope: array::from_fn(slope), bend: array::from_fn(bend) }
}

impl<G: Geometry<Bits = u64>> Learner<G> {
    fn new(geometry: G, size: Size) -> Self {
        // Channels that began alike would learn alike.
        let patterns = Patterns::new(size);
        let mut random = Random::new(1);
        let mut noise = |_| Row(array::from_fn(|_| (random.below(2001) as f32 - 1000.0) / 30_000.0));
        let rows = (0..patterns.row_count()).map(&mut noise).collect();
        Learner { geometry, patterns, rows, heads: (0..size.area()).map(|empties| first_head(size, empties)).collect() }
    }

    #[inline(always)]
    fn read(&self, discs: Discs<u64>) -> Reading {
        let empties = self.geometry.layout().empty(discs).count_ones() as usize;
        let mobility = [self.geometry.moves(discs).count_ones(), self.geometry.moves(discs.passed()).count_ones()];
        let rows = self.patterns.summands(&self.patterns.fillings(discs), mobility);
        let head = &self.heads[empties];
        let mut sums = head.bias;
        let mut slopes = head.slope;
        let mut value = 0.0;
        for &number in &rows {
            add(&mut sums, 1.0, &self.rows[number as usize].0);
        }
        for channel in 0..CHANNELS {
            slopes[channel] += f32::from(sums[channel] > 0.0) * head.bend[channel];
            value += slopes[channel] * sums[channel];
        }
        Reading { empties, rows, sums, slopes, value }
    }

    fn train(&mut self, mut samples: Vec<Sample<u64>>, held_out: &[Sample<u64>], epochs: u32, progress: Progress) {
        let mut random = Random::new(2);
        random.shuffle(&mut samples);
        // A tenth of the positions tell well enough how common each row is.
        let mut counts = vec![0.0; self.rows.len()];
        samples
            .iter()
            .step_by(10)
            .flat_map(|sample| self.read(sample.discs).rows)
            .for_each(|number| counts[number as usize] += 10.0);
        let rate = |&count: &f32| ROW_RATE / (epochs as f32 * (1.0 + count / COMMON)).sqrt();
        let rates: Vec<f32> = counts.iter().map(rate).collect();

        let mut chunks: Vec<_> = samples.chunks(4096).collect();
        let mut done = 0;
        let total = u64::from(epochs) * chunks.len() as u64;
        let mut note = String::from("steps");
        for _ in 0..epochs {
            random.shuffle(&mut chunks);
            for chunk in &chunks {
                // Steps shrink to nothing, so that the last positions leave no more mark than the rest.
                let pace = 2.0 * (1.0 - done as f32 / total as f32);
                self.geometry.run(
                    #[inline(always)]
                    || {
                        for sample in *chunk {
                            self.learn(sample, &rates, pace)
                        }
                    },
                );
                done += 1;
                progress(done, total, &note);
            }
            if !held_out.is_empty() {
                let squares =
                    held_out.iter().map(|sample| f64::from(sample.label - self.read(sample.discs).value).powi(2));
                note = format!(
                    "steps; error on held-out games {:.3} discs",
                    (squares.sum::<f64>() / held_out.len() as f64).sqrt()
                );
            }
        }
        progress(done, total, &note);
        log::info!("{total} {note}");
    }

    #[inline(always)]
    fn learn(&mut self, sample: &Sample<u64>, rates: &[f32], pace: f32) {
        let Reading { empties, rows, sums, slopes, value } = self.read(sample.discs);
        let step = pace * (sample.label - value).clamp(-LARGEST_ERROR, LARGEST_ERROR);
        for &number in &rows {
            let row = &mut self.rows[number as usize].0;
            let step = step * rates[number as usize];
            for channel in 0..CHANNELS {
                row[channel] = (row[channel] + step * slopes[channel]).clamp(-LARGEST_IN_A_ROW, LARGEST_IN_A_ROW);
            }
        }
        let head = &mut self.heads[empties];
        add(&mut head.bias, step * BIAS_RATE, &slopes);
        for (channel, sum) in sums.into_iter().enumerate() {
            head.slope[channel] += step * HEAD_RATE * sum;
            head.bend[channel] += step * HEAD_RATE * sum.max(0.0);
        }
    }
}
