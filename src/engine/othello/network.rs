//! The narrow network, which files of the kind `othello-network` hold. Training makes an [NNUE](super::nnue) instead.
//!
//! Each configuration of each pattern is a feature with an embedding of 16 trained numbers, and a position's embeddings
//! are added up. The output layer, of which there is one for each number of empty squares, weighs both each sum and its
//! ReLU. The ReLU lets one part of the board matter more or less according to the rest.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::DISC;
use super::evaluation::Evaluator;
use super::patterns::{PLACES, PatternIndices, Patterns, places};
use crate::grid::{Bits, Size};
use crate::rules::othello::{Discs, Layout};
use crate::search::Score;

pub const CHANNELS: usize = 16;
/// An embedding is stored as bytes, in which this is one.
pub const EMBEDDING_ONE: f32 = 32.0;
/// An output layer's weights are quantised to integers, in which this is one.
const WEIGHT_ONE: f32 = 256.0;

/// The output layer for one number of empty squares.
///
/// With `s` a sum of embeddings plus its bias, a channel adds `linear * s + relu * max(s, 0)` discs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct OutputLayer<T> {
    pub bias: [T; CHANNELS],
    pub linear: [T; CHANNELS],
    pub relu: [T; CHANNELS],
}

impl OutputLayer<f32> {
    pub const NUMBERS: usize = 3 * CHANNELS;

    pub fn from_numbers(numbers: [f32; Self::NUMBERS]) -> Self {
        let [bias, linear, relu] = bytemuck::cast(numbers);
        OutputLayer { bias, linear, relu }
    }

    pub fn numbers(&self) -> [f32; Self::NUMBERS] {
        bytemuck::cast([self.bias, self.linear, self.relu])
    }

    /// The limit keeps every sum of products within 31 bits.
    fn quantised(&self) -> OutputLayer<i16> {
        let scale = |numbers: [f32; CHANNELS], one: f32| {
            numbers.map(|number| (number * one).round().clamp(-4096.0, 4096.0) as i16)
        };
        OutputLayer {
            bias: scale(self.bias, EMBEDDING_ONE),
            linear: scale(self.linear, WEIGHT_ONE),
            relu: scale(self.relu, WEIGHT_ONE),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Embedding([i8; CHANNELS]);

pub struct Network {
    pub patterns: Patterns,
    /// The feature embeddings in the order of their numbers, as the file has them.
    pub embeddings: Cow<'static, [u8]>,
    /// By the number of empty squares.
    pub output_layers: Vec<OutputLayer<f32>>,
    /// The same two, made ready for looking up.
    table: Box<[Embedding; PLACES]>,
    quantised_layers: Vec<OutputLayer<i16>>,
}

impl Network {
    /// `None` unless there is an embedding for each feature, and an output layer for each number of empty squares.
    pub fn new(
        size: Size,
        patterns: Patterns,
        embeddings: Cow<'static, [u8]>,
        output_layers: Vec<OutputLayer<f32>>,
    ) -> Option<Network> {
        if embeddings.len() != CHANNELS * patterns.feature_count() || output_layers.len() != size.area() {
            return None;
        }
        let embedding =
            |&number: &u32| bytemuck::pod_read_unaligned(&embeddings[CHANNELS * number as usize..][..CHANNELS]);
        let table = patterns.feature_numbers().iter().map(embedding).collect::<Vec<Embedding>>().try_into().ok()?;
        Some(Network {
            table,
            quantised_layers: output_layers.iter().map(OutputLayer::quantised).collect(),
            patterns,
            embeddings,
            output_layers,
        })
    }
}

impl Evaluator<u64> for &Network {
    type Features = PatternIndices;

    fn features(self, discs: Discs<u64>) -> PatternIndices {
        self.patterns.digits.of(discs)
    }

    #[inline(always)]
    fn played(self, indices: &PatternIndices, square: u32, flips: u64) -> PatternIndices {
        self.patterns.digits.played(indices, square, flips)
    }

    #[inline(always)]
    fn passed(self, indices: &PatternIndices) -> PatternIndices {
        indices.passed()
    }

    /// Channel by channel, which the compiler turns into vector instructions. Nothing overflows; the wrapping
    /// arithmetic only spares a debug build its checks.
    #[inline(always)]
    fn estimate(self, layout: &Layout<u64>, discs: Discs<u64>, indices: &PatternIndices, moves: Discs<u64>) -> Score {
        let layer = &self.quantised_layers[layout.empty(discs).count() as usize];
        let mut sums = layer.bias;
        for &place in &places(indices, [moves.own.count(), moves.other.count()]) {
            let embedding = &self.table[place as usize];
            for (sum, &weight) in sums.iter_mut().zip(&embedding.0) {
                *sum = sum.wrapping_add(weight.into());
            }
        }
        let mut total = 0i32;
        for ((sum, linear), relu) in sums.into_iter().zip(layer.linear).zip(layer.relu) {
            let weight = linear.wrapping_add(relu & -i16::from(sum > 0));
            total = total.wrapping_add(i32::from(sum).wrapping_mul(weight.into()));
        }
        total / ((EMBEDDING_ONE * WEIGHT_ONE) as Score / DISC)
    }
}
