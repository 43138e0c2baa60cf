//! The NNUE's weights as training gives them, and as a file holds them.
//!
//! The file's numbers are the output layers, by the number of empty squares. Its bytes are the squares' weights, then a
//! bit for each feature that says whether it has an embedding, lowest bit first, and then those embeddings.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::features::Families;
use super::vectors::WIDENING;
use crate::grid::Size;

pub const CHANNELS: usize = 32;
/// The first so many channels also have a weight for a disc on each square.
pub const SQUARE_CHANNELS: usize = 16;
/// An embedding is stored as bytes, in which this is one.
pub const EMBEDDING_ONE: f32 = 32.0;
/// The same for a square's weights, which are smaller, and for the accumulator.
pub const SQUARE_ONE: f32 = EMBEDDING_ONE * (1 << WIDENING) as f32;

pub type Embedding = [i8; CHANNELS];
pub type Squares = [[i8; SQUARE_CHANNELS]; 64];

/// The output layer for one number of empty squares.
///
/// With `a` a channel of each view's accumulator, the channel adds `local * max(a + local_bias, 0)` discs for each
/// view. With `s` the sum of all views' `a` and of `bias`, it also adds `linear * s + relu * max(s, 0)`.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(C)]
pub struct OutputLayer<T> {
    pub local_bias: [T; CHANNELS],
    pub local: [T; CHANNELS],
    pub bias: [T; CHANNELS],
    pub linear: [T; CHANNELS],
    pub relu: [T; CHANNELS],
}

// SAFETY: it is `repr(C)` and holds only arrays of one plain type, so it has no padding and any bits are valid.
unsafe impl<T: Pod> Pod for OutputLayer<T> {}

pub struct Weights {
    pub output_layers: Vec<OutputLayer<f32>>,
    bytes: Cow<'static, [u8]>,
    feature_count: usize,
}

impl Weights {
    /// A feature without an embedding adds nothing.
    pub fn new(output_layers: Vec<OutputLayer<f32>>, squares: &Squares, embeddings: &[Option<Embedding>]) -> Weights {
        let mut bytes = bytemuck::bytes_of(squares).to_vec();
        let bits = |eight: &[Option<Embedding>]| eight.iter().rfold(0, |bits, one| 2 * bits + u8::from(one.is_some()));
        bytes.extend(embeddings.chunks(8).map(bits));
        bytes.extend(embeddings.iter().flatten().flat_map(bytemuck::bytes_of));
        Weights { output_layers, bytes: bytes.into(), feature_count: embeddings.len() }
    }

    /// `None` unless they are all that the size needs, and no more.
    pub fn decode(size: Size, numbers: &[f32], bytes: Cow<'static, [u8]>) -> Option<Weights> {
        let output_layers: &[OutputLayer<f32>] = bytemuck::try_cast_slice(numbers).ok()?;
        let feature_count = Families::exist_for(size).then(|| Families::new(size).feature_count())?;
        let (bits, embeddings) = bytes.get(size_of::<Squares>()..)?.split_at_checked(feature_count.div_ceil(8))?;
        let present: usize = bits.iter().map(|eight| eight.count_ones() as usize).sum();
        let fits = output_layers.len() == size.area() && embeddings.len() == CHANNELS * present;
        fits.then(|| Weights { output_layers: output_layers.to_vec(), bytes, feature_count })
    }

    pub fn encode(&self) -> (Vec<f32>, Cow<'static, [u8]>) {
        (bytemuck::cast_slice(&self.output_layers).to_vec(), self.bytes.clone())
    }

    pub fn squares(&self) -> &Squares {
        bytemuck::from_bytes(&self.bytes[..size_of::<Squares>()])
    }

    /// By the features' numbers.
    pub fn embeddings(&self) -> Vec<&Embedding> {
        let (bits, embeddings) = self.bytes[size_of::<Squares>()..].split_at(self.feature_count.div_ceil(8));
        let mut present = bytemuck::cast_slice::<u8, Embedding>(embeddings).iter();
        let embedding = |feature: usize| (bits[feature / 8] >> (feature % 8) & 1 == 1).then(|| present.next())?;
        (0..self.feature_count).map(embedding).map(|found| found.unwrap_or(&[0; CHANNELS])).collect()
    }
}
