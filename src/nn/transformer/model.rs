//! The layers of a transformer, as a file gives them. Each adds its result to its input.

use crate::nn::model::{BatchNorm, Dense};

pub enum TransformerLayer {
    Attention(Attention),
    FeedForward(FeedForward),
    Bottleneck(Bottleneck),
}

/// Divides a point's channels by their root mean square, and scales each.
pub struct RmsNorm {
    pub epsilon: f32,
    pub scale: Vec<f32>,
}

/// Multi-head attention: each point takes a mean of every point's values, weighted by how its query meets their keys.
pub struct Attention {
    pub norm: RmsNorm,
    pub heads: usize,
    /// The heads of keys and values. Each serves equally many heads of queries (grouped-query attention).
    pub shared_heads: usize,
    /// Of one head.
    pub key_width: usize,
    pub value_width: usize,
    pub query: Dense,
    pub key: Dense,
    pub value: Dense,
    pub output: Dense,
    /// By shared head and pair of channels, or empty. See [`Attention::frequencies`].
    pub frequencies: Vec<[f32; 2]>,
}

impl Attention {
    /// Rotary positions (RoPE): the angles by which a pair of channels of a query or key turns, for each column and for
    /// each row. A query then meets a key according to where they lie from each other.
    pub fn frequencies(&self, shared_head: usize, pair: usize) -> [f32; 2] {
        let pairs = self.key_width / 2;
        self.frequencies.get(shared_head * pairs + pair).filter(|_| pair < pairs).copied().unwrap_or_default()
    }
}

/// SwiGLU: `second(silu(first(x)) * gate(x))`, for each point alone.
pub struct FeedForward {
    pub norm: RmsNorm,
    pub first: Dense,
    pub gate: Dense,
    pub second: Dense,
}

/// A narrower transformer of its own.
pub struct Bottleneck {
    pub first_norm: BatchNorm,
    pub first: Dense,
    pub layers: Vec<TransformerLayer>,
    pub second_norm: BatchNorm,
    pub second: Dense,
}

impl TransformerLayer {
    pub fn weights(&self) -> usize {
        let count = |layers: &[&Dense]| layers.iter().map(|layer| layer.weights.len()).sum::<usize>();
        match self {
            Self::Attention(Attention { query, key, value, output, .. }) => count(&[query, key, value, output]),
            Self::FeedForward(FeedForward { first, gate, second, .. }) => count(&[first, gate, second]),
            Self::Bottleneck(Bottleneck { first, layers, second, .. }) => {
                count(&[first, second]) + layers.iter().map(Self::weights).sum::<usize>()
            }
        }
    }

    /// The channels that it reads and writes.
    pub fn width(&self) -> usize {
        match self {
            Self::Attention(Attention { output: last, .. })
            | Self::FeedForward(FeedForward { second: last, .. })
            | Self::Bottleneck(Bottleneck { second: last, .. }) => last.outputs(),
        }
    }
}
