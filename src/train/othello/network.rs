//! Fits the network by stochastic gradient descent (SGD).
//!
//! Each feature embedding has a learning rate of its own. A common feature takes small steps, since it has many to
//! take, and a rare one still too few to overfit its handful of positions.

use std::array;

use super::Sample;
use crate::engine::othello::network::{CHANNELS, EMBEDDING_ONE, Network, OutputLayer};
use crate::engine::othello::patterns::{LANES, Patterns};
use crate::grid::Size;
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::othello::{Discs, Geometry, Small, with_kernel};
use crate::train::{Progress, add};

/// The learning rates of a rare feature in a single epoch, of an output layer's weights, and of its biases.
const EMBEDDING_RATE: f32 = 0.01;
const OUTPUT_RATE: f32 = 4e-5;
const BIAS_RATE: f32 = 2e-4;
/// A feature that occurs this often begins to take smaller steps.
const COMMON: f32 = 1000.0;
/// A larger error, in discs, teaches no more than this one (Huber's loss): it is mostly a tactic that no pattern sees.
const HUBER_DELTA: f32 = 10.0;
/// The most that a byte holds.
const MAX_EMBEDDING: f32 = 127.0 / EMBEDDING_ONE;

type Channels = [f32; CHANNELS];

/// A cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Embedding(Channels);

/// The activations and output of a forward pass.
struct Forward {
    empties: usize,
    features: [u32; LANES],
    sums: Channels,
    /// The gradient of the value by each sum.
    gradients: Channels,
    value: f32,
}

struct Learner<G> {
    geometry: G,
    patterns: Patterns,
    embeddings: Vec<Embedding>,
    output_layers: Vec<OutputLayer<f32>>,
}

pub fn fit(
    size: Size,
    samples: Vec<Sample<u64>>,
    held_out: &[Sample<u64>],
    epochs: u32,
    progress: Progress,
) -> Network {
    let (patterns, embeddings, output_layers) = with_kernel!(Simd::chosen(), kernel => {
        let mut learner = Learner::new(Small::new(kernel, size), size);
        learner.train(samples, held_out, epochs, progress);
        (learner.patterns, learner.embeddings, learner.output_layers)
    });
    let bytes =
        embeddings.iter().flat_map(|embedding| embedding.0).map(|number| (number * EMBEDDING_ONE).round() as i8 as u8);
    Network::new(size, patterns, bytes.collect(), output_layers)
        .expect("as many embeddings and layers as the size needs")
}

/// Three channels begin as linear ones for the endgame, the midgame and the opening, and one for parity. The rest begin
/// as ReLUs, half of them for the mover and half against.
fn initial_layer(size: Size, empties: usize) -> OutputLayer<f32> {
    let stage = 3.5 * empties as f32 / size.area() as f32 - 0.3;
    let linear = |channel| match channel {
        0..3 => (1.5 - (stage - channel as f32).abs()).max(0.0),
        3 => (empties % 2) as f32 - 0.5,
        _ => 0.0,
    };
    let relu = |channel: usize| if channel < 4 { 0.0 } else { [1.0, -1.0][channel % 2] };
    OutputLayer { bias: [0.0; CHANNELS], linear: array::from_fn(linear), relu: array::from_fn(relu) }
}

impl<G: Geometry<Bits = u64>> Learner<G> {
    fn new(geometry: G, size: Size) -> Self {
        // Channels that began alike would learn alike.
        let patterns = Patterns::new(size);
        let mut random = Random::new(1);
        let mut noise = |_| Embedding(array::from_fn(|_| (random.below(2001) as f32 - 1000.0) / 30_000.0));
        let embeddings = (0..patterns.feature_count()).map(&mut noise).collect();
        Learner {
            geometry,
            patterns,
            embeddings,
            output_layers: (0..size.area()).map(|empties| initial_layer(size, empties)).collect(),
        }
    }

    #[inline(always)]
    fn forward(&self, discs: Discs<u64>) -> Forward {
        let empties = self.geometry.layout().empty(discs).count_ones() as usize;
        let mobility = [self.geometry.moves(discs).count_ones(), self.geometry.moves(discs.passed()).count_ones()];
        let features = self.patterns.active_features(&self.patterns.indices(discs), mobility);
        let layer = &self.output_layers[empties];
        let mut sums = layer.bias;
        let mut gradients = layer.linear;
        let mut value = 0.0;
        for &number in &features {
            add(&mut sums, 1.0, &self.embeddings[number as usize].0);
        }
        for channel in 0..CHANNELS {
            gradients[channel] += f32::from(sums[channel] > 0.0) * layer.relu[channel];
            value += gradients[channel] * sums[channel];
        }
        Forward { empties, features, sums, gradients, value }
    }

    fn train(&mut self, mut samples: Vec<Sample<u64>>, held_out: &[Sample<u64>], epochs: u32, progress: Progress) {
        let mut random = Random::new(2);
        random.shuffle(&mut samples);
        // A tenth of the positions tell well enough how common each feature is.
        let mut counts = vec![0.0; self.embeddings.len()];
        samples
            .iter()
            .step_by(10)
            .flat_map(|sample| self.forward(sample.discs).features)
            .for_each(|number| counts[number as usize] += 10.0);
        let rate = |&count: &f32| EMBEDDING_RATE / (epochs as f32 * (1.0 + count / COMMON)).sqrt();
        let rates: Vec<f32> = counts.iter().map(rate).collect();

        let mut chunks: Vec<_> = samples.chunks(4096).collect();
        let mut done = 0;
        let total = u64::from(epochs) * chunks.len() as u64;
        let mut note = String::from("steps");
        for _ in 0..epochs {
            random.shuffle(&mut chunks);
            for chunk in &chunks {
                // The learning rate decays to zero, so that the last positions leave no more mark than the rest.
                let rate_scale = 2.0 * (1.0 - done as f32 / total as f32);
                self.geometry.run(
                    #[inline(always)]
                    || {
                        for sample in *chunk {
                            self.sgd_step(sample, &rates, rate_scale)
                        }
                    },
                );
                done += 1;
                progress(done, total, &note);
            }
            if !held_out.is_empty() {
                let squares =
                    held_out.iter().map(|sample| f64::from(sample.label - self.forward(sample.discs).value).powi(2));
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
    fn sgd_step(&mut self, sample: &Sample<u64>, rates: &[f32], rate_scale: f32) {
        let Forward { empties, features, sums, gradients, value } = self.forward(sample.discs);
        let step = rate_scale * (sample.label - value).clamp(-HUBER_DELTA, HUBER_DELTA);
        for &number in &features {
            let embedding = &mut self.embeddings[number as usize].0;
            let step = step * rates[number as usize];
            for channel in 0..CHANNELS {
                embedding[channel] =
                    (embedding[channel] + step * gradients[channel]).clamp(-MAX_EMBEDDING, MAX_EMBEDDING);
            }
        }
        let layer = &mut self.output_layers[empties];
        add(&mut layer.bias, step * BIAS_RATE, &gradients);
        for (channel, sum) in sums.into_iter().enumerate() {
            layer.linear[channel] += step * OUTPUT_RATE * sum;
            layer.relu[channel] += step * OUTPUT_RATE * sum.max(0.0);
        }
    }
}
