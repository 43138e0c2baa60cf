//! Reading KataGo's convolutional networks, formats 8 to 16.
//!
//! A file lists its layers in the order in which they run, each as a name, its sizes and its arrays. Every reader
//! here is told the width of its input, so a model that has been read has no layers that do not fit.

mod error;
mod tokens;

use std::io::{BufRead, BufReader};
use std::ops::RangeInclusive;

pub use error::ReadError;
use flate2::bufread::MultiGzDecoder;
use tokens::Tokens;

use super::model::{
    Activation, BatchNorm, BlockKind, Convolution, Dense, GLOBALS, GlobalPooling, Layer, Model, PLANES, PolicyHead,
    ResidualBlock, ValueHead,
};

pub const GZIP: [u8; 2] = [0x1F, 0x8B];
const FORMATS: RangeInclusive<usize> = 8..=16;
const TRANSFORMER_FORMAT: usize = 17;
const CHANNELS: RangeInclusive<usize> = 1..=4096;
const BLOCKS: RangeInclusive<usize> = 1..=256;
const MOST_LAYERS: usize = 2000;
const DEEPEST_NESTING: usize = 3;

/// The model in a file, compressed or not, and a digest of it.
pub fn read(mut file: impl BufRead) -> Result<(Model, u64), ReadError> {
    let compressed = file.fill_buf().map_err(ReadError::Io)?.starts_with(&GZIP);
    let input: Box<dyn std::io::Read> = if compressed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut reader = Reader { tokens: Tokens::new(BufReader::new(input)), format: 0, convolutions: Vec::new() };
    let model = reader.model()?;
    reader.tokens.end()?;
    Ok((model, reader.tokens.digest))
}

struct Reader<R> {
    tokens: Tokens<R>,
    format: usize,
    convolutions: Vec<Convolution>,
}

fn exactly(count: usize) -> RangeInclusive<usize> {
    count..=count
}

impl<R: BufRead> Reader<R> {
    fn model(&mut self) -> Result<Model, ReadError> {
        self.read_format()?;
        self.tokens.count("the number of input planes", exactly(PLANES))?;
        self.tokens.count("the number of global inputs", exactly(GLOBALS))?;
        let mut score_multipliers = [20.0; 3];
        if self.format >= 13 {
            // The multipliers of seven outputs, of which only these three are used.
            score_multipliers.copy_from_slice(&self.tokens.array(7)?[1..4]);
        }
        let mut assumes_suicide = false;
        if self.format >= 15 {
            if self.tokens.word()? != "0" {
                return Err(ReadError::HumanStyle);
            }
            assumes_suicide = self.tokens.count("the pass-alive option", 0..=1)? == 1;
            self.no_options(6)?;
        }

        self.tokens.word()?;
        let blocks = self.tokens.count("the number of blocks", BLOCKS)?;
        let width = self.tokens.count("the trunk's width", CHANNELS)?;
        // Widths that the blocks state again.
        for _ in 0..4 {
            self.tokens.count("a block's width", 0..=*CHANNELS.end())?;
        }
        if self.format >= 15 {
            self.no_options(6)?;
        }
        let stem = self.convolution(1..=9, PLANES, exactly(width))?;
        let globals = self.matrix(GLOBALS, exactly(width))?;
        let blocks = self.blocks(blocks, width, 0)?;
        let trunk_tip = self.norm(width)?;
        let policy = self.policy_head(width)?;
        let value = self.value_head(width, self.side(policy.first))?;
        let convolutions = std::mem::take(&mut self.convolutions);
        Ok(Model { stem, globals, blocks, trunk_tip, policy, value, convolutions, score_multipliers, assumes_suicide })
    }

    fn read_format(&mut self) -> Result<(), ReadError> {
        let foreign = |cause| ReadError::NotKataGo(Box::new(cause));
        self.tokens.word().map_err(foreign)?;
        self.format = self.tokens.count("its format", 0..=1000).map_err(foreign)?;
        if FORMATS.contains(&self.format) { Ok(()) } else { Err(ReadError::Format(self.format)) }
    }

    /// Room that the format keeps for later kinds of network.
    fn no_options(&mut self, count: usize) -> Result<(), ReadError> {
        (0..count).try_for_each(|_| self.tokens.count("an option that papan does not support", 0..=0).map(drop))
    }

    fn blocks(&mut self, count: usize, width: usize, nesting: usize) -> Result<Vec<ResidualBlock>, ReadError> {
        (0..count).map(|_| self.block(width, nesting)).collect()
    }

    fn block(&mut self, width: usize, nesting: usize) -> Result<ResidualBlock, ReadError> {
        let keyword = self.tokens.word()?.to_owned();
        let pooled = keyword == "gpool_block";
        let nested = keyword == "nested_bottleneck_block";
        if keyword.starts_with("transformer") {
            return Err(ReadError::Transformer);
        } else if !pooled && !nested && keyword != "ordinary_block" {
            return Err(ReadError::UnknownBlock(keyword));
        } else if nesting > DEEPEST_NESTING {
            return Err(ReadError::TooDeep);
        }
        self.tokens.word()?;
        let inner_blocks = if nested { self.tokens.count("the number of inner blocks", BLOCKS)? } else { 0 };
        let first_norm = self.norm(width)?;
        let first = self.layer(1..=3, width, CHANNELS)?;
        let inner_width = self.outputs(first);
        let kind = if pooled {
            BlockKind::GlobalPooling(self.pooling(first)?)
        } else if nested {
            BlockKind::NestedBottleneck(self.blocks(inner_blocks, inner_width, nesting + 1)?)
        } else {
            BlockKind::Plain
        };
        let second_norm = self.norm(inner_width)?;
        Ok(ResidualBlock {
            first_norm,
            first,
            kind,
            second_norm,
            second: self.layer(1..=3, inner_width, exactly(width))?,
        })
    }

    fn pooling(&mut self, beside: Layer) -> Result<GlobalPooling, ReadError> {
        let layer = self.layer(self.side(beside), self.convolutions[beside].inputs, CHANNELS)?;
        let norm = self.norm(self.outputs(layer))?;
        Ok(GlobalPooling { layer, norm, to_bias: self.matrix(3 * self.outputs(layer), exactly(self.outputs(beside)))? })
    }

    fn policy_head(&mut self, width: usize) -> Result<PolicyHead, ReadError> {
        let policies = exactly(match self.format {
            ..12 => 1,
            12..16 => 2,
            _ => 4,
        });
        self.tokens.word()?;
        let first = self.layer(1..=3, width, CHANNELS)?;
        let pooling = self.pooling(first)?;
        let width = self.outputs(first);
        let norm = self.norm(width)?;
        let last = self.layer(1..=3, width, policies.clone())?;
        let pooled = 3 * self.outputs(pooling.layer);
        let pass = match self.format {
            ..15 => vec![self.matrix(pooled, policies)?],
            _ => vec![self.hidden(pooled, exactly(width))?, self.matrix(width, policies)?],
        };
        Ok(PolicyHead { first, pooling, norm, last, pass })
    }

    fn value_head(&mut self, width: usize, side: RangeInclusive<usize>) -> Result<ValueHead, ReadError> {
        self.tokens.word()?;
        let first = self.layer(side, width, CHANNELS)?;
        let width = self.outputs(first);
        let norm = self.norm(width)?;
        let hidden = self.hidden(3 * width, CHANNELS)?;
        let outcome = self.biased(hidden.bias.len(), exactly(3))?;
        let score = self.biased(hidden.bias.len(), exactly(if self.format >= 9 { 6 } else { 4 }))?;
        Ok(ValueHead { first, norm, hidden, outcome, score, ownership: self.layer(1..=3, width, exactly(1))? })
    }

    fn outputs(&self, layer: Layer) -> usize {
        self.convolutions[layer].outputs
    }

    fn side(&self, layer: Layer) -> RangeInclusive<usize> {
        exactly(self.convolutions[layer].side)
    }

    /// Reads a layer's name and then the layer, and names it in any error.
    fn named<T>(&mut self, read: impl FnOnce(&mut Tokens<R>) -> Result<T, ReadError>) -> Result<T, ReadError> {
        let layer = self.tokens.word()?.to_owned();
        read(&mut self.tokens).map_err(|cause| ReadError::InLayer { layer, cause: Box::new(cause) })
    }

    fn layer(
        &mut self,
        sides: RangeInclusive<usize>,
        inputs: usize,
        outputs: RangeInclusive<usize>,
    ) -> Result<Layer, ReadError> {
        if self.convolutions.len() == MOST_LAYERS {
            return Err(ReadError::TooManyLayers);
        }
        let convolution = self.convolution(sides, inputs, outputs)?;
        self.convolutions.push(convolution);
        Ok(self.convolutions.len() - 1)
    }

    fn convolution(
        &mut self,
        sides: RangeInclusive<usize>,
        inputs: usize,
        outputs: RangeInclusive<usize>,
    ) -> Result<Convolution, ReadError> {
        self.named(|tokens| {
            let side = tokens.count("the kernel's height", sides)?;
            tokens.count("the kernel's width", exactly(side))?;
            if side.is_multiple_of(2) {
                return Err(ReadError::EvenKernel);
            }
            tokens.count("the number of inputs", exactly(inputs))?;
            let outputs = tokens.count("the number of outputs", outputs)?;
            (0..2).try_for_each(|_| tokens.count("the dilation", exactly(1)).map(drop))?;
            Ok(Convolution { side, inputs, outputs, weights: tokens.array(side * side * inputs * outputs)? })
        })
    }

    /// A batch normalisation, folded into one scale and shift, and the activation after it.
    fn norm(&mut self, width: usize) -> Result<BatchNorm, ReadError> {
        let (scale, shift) = self.named(|tokens| {
            tokens.count("the number of channels", exactly(width))?;
            let epsilon = tokens.number()?;
            let (has_scale, has_shift) = (tokens.count("a switch", 0..=1)?, tokens.count("a switch", 0..=1)?);
            let means = tokens.array(width)?;
            let variances = tokens.array(width)?;
            let mut scale = if has_scale == 1 { tokens.array(width)? } else { vec![1.0; width] };
            let mut shift = if has_shift == 1 { tokens.array(width)? } else { vec![0.0; width] };
            for channel in 0..width {
                scale[channel] /= (variances[channel] + epsilon).sqrt();
                shift[channel] -= scale[channel] * means[channel];
            }
            match scale.iter().chain(&shift).all(|number| number.is_finite()) {
                true => Ok((scale, shift)),
                false => Err(ReadError::BadVariance),
            }
        })?;
        Ok(BatchNorm { scale, shift, activation: self.activation()? })
    }

    fn activation(&mut self) -> Result<Activation, ReadError> {
        let is_stated = self.format >= 11;
        self.named(|tokens| match if is_stated { tokens.word()? } else { "ACTIVATION_RELU" } {
            "ACTIVATION_IDENTITY" => Ok(Activation::Identity),
            "ACTIVATION_RELU" => Ok(Activation::Relu),
            "ACTIVATION_MISH" => Ok(Activation::Mish),
            other => Err(ReadError::UnknownActivation(other.to_owned())),
        })
    }

    fn matrix(&mut self, inputs: usize, outputs: RangeInclusive<usize>) -> Result<Dense, ReadError> {
        self.named(|tokens| {
            tokens.count("the number of inputs", exactly(inputs))?;
            let outputs = tokens.count("the number of outputs", outputs)?;
            let weights = tokens.array(inputs * outputs)?;
            Ok(Dense { weights, bias: vec![0.0; outputs], activation: Activation::Identity })
        })
    }

    fn biased(&mut self, inputs: usize, outputs: RangeInclusive<usize>) -> Result<Dense, ReadError> {
        let matrix = self.matrix(inputs, outputs)?;
        let outputs = matrix.bias.len();
        let bias =
            self.named(|tokens| tokens.count("the number of biases", exactly(outputs)).and_then(|n| tokens.array(n)))?;
        Ok(Dense { bias, ..matrix })
    }

    fn hidden(&mut self, inputs: usize, outputs: RangeInclusive<usize>) -> Result<Dense, ReadError> {
        let layer = self.biased(inputs, outputs)?;
        Ok(Dense { activation: self.activation()?, ..layer })
    }
}
