//! Reading the blocks of a transformer.

use std::io::BufRead;

use super::{CHANNELS, Part, ReadError, Reader, exactly};
use crate::nn::gemm::PANEL;
use crate::nn::model::{Block, BlockKind, Convolution, Dense, ResidualBlock};
use crate::nn::transformer::{Attention, Bottleneck, FeedForward, RmsNorm, TransformerLayer};

impl<R: BufRead> Reader<R> {
    pub(super) fn attention(&mut self, width: usize) -> Result<TransformerLayer, ReadError> {
        let (heads, shared_heads, key_width, value_width, rotates, is_learnt) = self.named(|tokens| {
            let heads = tokens.count("the number of heads", CHANNELS)?;
            let shared_heads = tokens.count("the number of key and value heads", 1..=heads)?;
            let key_width = tokens.count("a key's width", CHANNELS)?;
            let value_width = tokens.count("a value's width", CHANNELS)?;
            let (rotates, is_learnt) = (tokens.switch("a switch")?, tokens.switch("a switch")?);
            if !heads.is_multiple_of(shared_heads) {
                Err(ReadError::Heads("the keys cannot be shared evenly"))
            } else if rotates && !key_width.is_multiple_of(2) {
                Err(ReadError::Heads("keys of an odd width cannot be rotated"))
            } else if heads * key_width.max(value_width).next_multiple_of(PANEL) > *CHANNELS.end() {
                Err(ReadError::Heads("they are too wide together"))
            } else {
                Ok((heads, shared_heads, key_width, value_width, rotates, is_learnt))
            }
        })?;
        let norm = self.rms_norm(width)?;
        let query = self.matrix(width, exactly(heads * key_width))?;
        let key = self.matrix(width, exactly(shared_heads * key_width))?;
        let value = self.matrix(width, exactly(shared_heads * value_width))?;
        let output = self.matrix(heads * value_width, exactly(width))?;
        let frequencies = match (rotates, is_learnt) {
            (false, _) => Vec::new(),
            (true, true) => self.learnt_frequencies(shared_heads, key_width / 2)?,
            (true, false) => {
                fixed_frequencies(self.named(|tokens| tokens.positive())?, key_width / 2).repeat(shared_heads)
            }
        };
        Ok(TransformerLayer::Attention(Attention {
            norm,
            heads,
            shared_heads,
            key_width,
            value_width,
            query,
            key,
            value,
            output,
            frequencies,
        }))
    }

    fn learnt_frequencies(&mut self, heads: usize, pairs: usize) -> Result<Vec<[f32; 2]>, ReadError> {
        self.named(|tokens| {
            for size in [heads, pairs, 2] {
                tokens.count("a size of the rotations", exactly(size))?;
            }
            Ok(tokens.array(heads * pairs * 2)?.as_chunks().0.to_vec())
        })
    }

    pub(super) fn feed_forward(&mut self, width: usize) -> Result<TransformerLayer, ReadError> {
        let hidden = self.named(|tokens| {
            tokens.count("the number of channels", exactly(width))?;
            let hidden = tokens.count("the number of hidden channels", CHANNELS)?;
            tokens.count("the switch for SwiGLU", exactly(1))?;
            Ok(hidden)
        })?;
        Ok(TransformerLayer::FeedForward(FeedForward {
            norm: self.rms_norm(width)?,
            first: self.matrix(width, exactly(hidden))?,
            gate: self.matrix(width, exactly(hidden))?,
            second: self.matrix(hidden, exactly(width))?,
        }))
    }

    fn rms_norm(&mut self, width: usize) -> Result<RmsNorm, ReadError> {
        self.named(|tokens| {
            tokens.count("the number of channels", exactly(width))?;
            Ok(RmsNorm { epsilon: tokens.positive()?, scale: tokens.array(width)? })
        })
    }

    /// A bottleneck of 1x1 convolutions around a transformer becomes a layer of a transformer itself. The block must be
    /// the last that was read.
    pub(super) fn as_transformer_if_pointwise(&mut self, block: ResidualBlock) -> Part {
        let holds_transformer =
            matches!(&block.kind, BlockKind::NestedBottleneck(inner) if matches!(inner[..], [Block::Transformer(_)]));
        if !holds_transformer || self.convolutions[block.first..].iter().any(|layer| layer.side > 1) {
            return Part::Residual(Box::new(block));
        }
        let mut last_convolution = || {
            let Convolution { weights, outputs, .. } = self.convolutions.pop().expect("a block has two");
            Dense::without_bias(weights, outputs)
        };
        let (second, first) = (last_convolution(), last_convolution());
        let layers = self.transformers.pop().expect("the block holds one");
        let ResidualBlock { first_norm, second_norm, .. } = block;
        let bottleneck = Bottleneck { first_norm, first, layers, second_norm, second };
        Part::Transformer(Box::new(TransformerLayer::Bottleneck(bottleneck)))
    }
}

/// The first half of the pairs turn with the row and the others with the column, each more slowly than the last.
fn fixed_frequencies(base: f32, pairs: usize) -> Vec<[f32; 2]> {
    let frequency = |index: usize| base.powf(-2.0 * index as f32 / pairs as f32);
    let of_pair =
        |pair: usize| pair.checked_sub(pairs / 2).map_or([0.0, frequency(pair)], |index| [frequency(index), 0.0]);
    (0..pairs).map(of_pair).collect()
}
