//! Reading KataGo's networks, formats 8 to 17.
//!
//! A file lists its layers in the order in which they run, each as a name, its sizes and its arrays. Every reader
//! here is told the width of its input, so a model that has been read has no layers that do not fit.

mod error;
mod tokens;
mod transformer;

use std::io::{BufRead, BufReader};
use std::ops::RangeInclusive;

pub use error::ReadError;
use flate2::bufread::MultiGzDecoder;
use tokens::Tokens;

use super::model::{
    Activation, BatchNorm, Block, BlockKind, Convolution, Dense, GLOBALS, GlobalPooling, Layer, METADATA, Model,
    PLANES, PolicyHead, ResidualBlock, TipRms, ValueHead,
};
use super::transformer::TransformerLayer;

pub const GZIP: [u8; 2] = [0x1F, 0x8B];
const FORMATS: RangeInclusive<usize> = 8..=17;
const CHANNELS: RangeInclusive<usize> = 1..=4096;
const BLOCKS: RangeInclusive<usize> = 1..=256;
/// Normalisations and activations count too.
const MOST_LAYERS: usize = 6000;
const DEEPEST_NESTING: usize = 3;

/// The model in a file, compressed or not, and a digest of it.
pub fn read(mut file: impl BufRead) -> Result<(Model, u64), ReadError> {
    let compressed = file.fill_buf().map_err(ReadError::Io)?.starts_with(&GZIP);
    let input: Box<dyn std::io::Read> = if compressed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let tokens = Tokens::new(BufReader::with_capacity(1 << 16, input));
    let mut reader = Reader { tokens, format: 0, layers: 0, convolutions: Vec::new(), transformers: Vec::new() };
    let model = reader.model()?;
    reader.tokens.end()?;
    Ok((model, reader.tokens.digest))
}

struct Reader<R> {
    tokens: Tokens<R>,
    format: usize,
    /// How many have been read.
    layers: usize,
    convolutions: Vec<Convolution>,
    transformers: Vec<Vec<TransformerLayer>>,
}

/// A block of the file. Transformer layers in a row become one block of the model.
enum Part {
    Residual(Box<ResidualBlock>),
    Transformer(Box<TransformerLayer>),
}

fn exactly(count: usize) -> RangeInclusive<usize> {
    count..=count
}

impl<R: BufRead> Reader<R> {
    fn model(&mut self) -> Result<Model, ReadError> {
        let name = self.name_and_format()?;
        self.tokens.count("the number of input planes", exactly(PLANES))?;
        self.tokens.count("the number of global inputs", exactly(GLOBALS))?;
        let mut score_multipliers = [20.0, 20.0, 20.0, 40.0, 0.25, 30.0];
        if self.format >= 13 {
            // The first is for an output that only training uses.
            score_multipliers.copy_from_slice(&self.tokens.array(7)?[1..]);
        }
        let (mut is_human_style, mut assumes_suicide) = (false, false);
        if self.format >= 15 {
            is_human_style = self.tokens.switch("the kind of metadata")?;
            assumes_suicide = self.tokens.switch("the pass-alive option")?;
            self.no_options(6)?;
        }

        self.tokens.word()?;
        let blocks = self.tokens.count("the number of blocks", BLOCKS)?;
        let width = self.tokens.count("the trunk's width", CHANNELS)?;
        // Widths that the blocks state again.
        for _ in 0..4 {
            self.tokens.count("a block's width", 0..=*CHANNELS.end())?;
        }
        let mut has_rms_tip = false;
        if self.format >= 15 {
            has_rms_tip = self.tokens.switch("the kind of the trunk's last normalisation")?;
            self.no_options(5)?;
        }
        let stem = self.convolution(1..=9, PLANES, exactly(width))?;
        let globals = self.matrix(GLOBALS, exactly(width))?;
        let metadata = if is_human_style { self.metadata_encoder(width)? } else { Vec::new() };
        let blocks = self.blocks(blocks, width, 0)?;
        let (tip_rms, trunk_tip) = if has_rms_tip { self.rms_tip(width)? } else { (None, self.norm(width)?) };
        let policy = self.policy_head(width)?;
        let value = self.value_head(width, self.side(policy.first))?;
        Ok(Model {
            name,
            format: self.format,
            stem,
            globals,
            metadata,
            blocks,
            tip_rms,
            trunk_tip,
            policy,
            value,
            convolutions: std::mem::take(&mut self.convolutions),
            transformers: std::mem::take(&mut self.transformers),
            score_multipliers,
            assumes_suicide,
        })
    }

    fn name_and_format(&mut self) -> Result<String, ReadError> {
        let foreign = |cause| ReadError::NotKataGo(Box::new(cause));
        let name = self.tokens.word().map_err(foreign)?.to_owned();
        self.format = self.tokens.count("its format", 0..=1000).map_err(foreign)?;
        if FORMATS.contains(&self.format) { Ok(name) } else { Err(ReadError::Format(self.format)) }
    }

    /// Room that the format keeps for later kinds of network.
    fn no_options(&mut self, count: usize) -> Result<(), ReadError> {
        (0..count).try_for_each(|_| self.tokens.count("an option that papan does not support", 0..=0).map(drop))
    }

    fn metadata_encoder(&mut self, width: usize) -> Result<Vec<Dense>, ReadError> {
        self.named(|tokens| tokens.count("the number of inputs", exactly(METADATA)))?;
        let first = self.hidden(METADATA, CHANNELS)?;
        let second = self.hidden(first.outputs(), CHANNELS)?;
        let third = self.matrix(second.outputs(), exactly(width))?;
        Ok(vec![first, second, third])
    }

    fn blocks(&mut self, count: usize, width: usize, nesting: usize) -> Result<Vec<Block>, ReadError> {
        let mut blocks = Vec::new();
        for _ in 0..count {
            match (self.block(width, nesting)?, blocks.last()) {
                (Part::Residual(block), _) => blocks.push(Block::Residual(block)),
                (Part::Transformer(layer), Some(&Block::Transformer(run))) => self.transformers[run].push(*layer),
                (Part::Transformer(layer), _) => {
                    blocks.push(Block::Transformer(self.transformers.len()));
                    self.transformers.push(vec![*layer]);
                }
            }
        }
        Ok(blocks)
    }

    fn block(&mut self, width: usize, nesting: usize) -> Result<Part, ReadError> {
        let keyword = self.tokens.word()?.to_owned();
        let (pooled, nested) = match keyword.as_str() {
            _ if nesting > DEEPEST_NESTING => return Err(ReadError::TooDeep),
            "transformer_attention_block" => return Ok(Part::Transformer(self.attention(width)?.into())),
            "transformer_ffn_block" => return Ok(Part::Transformer(self.feed_forward(width)?.into())),
            "ordinary_block" => (false, false),
            "gpool_block" => (true, false),
            "nested_bottleneck_block" => (false, true),
            _ => return Err(ReadError::UnknownBlock(keyword)),
        };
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
        let second = self.layer(1..=3, inner_width, exactly(width))?;
        Ok(self.as_transformer_if_pointwise(ResidualBlock { first_norm, first, kind, second_norm, second }))
    }

    fn pooling(&mut self, beside: Layer) -> Result<GlobalPooling, ReadError> {
        let layer = self.layer(self.side(beside), self.convolutions[beside].inputs, CHANNELS)?;
        let norm = self.norm(self.outputs(layer))?;
        Ok(GlobalPooling { layer, norm, to_bias: self.matrix(3 * self.outputs(layer), exactly(self.outputs(beside)))? })
    }

    fn policy_head(&mut self, width: usize) -> Result<PolicyHead, ReadError> {
        self.tokens.word()?;
        let policies = exactly(match self.format {
            ..12 => 1,
            12..16 => 2,
            16 => 4,
            _ => self.tokens.count("the number of policies", 2..=4)?,
        });
        self.no_options(if self.format >= 17 { 3 } else { 0 })?;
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
        self.no_options(if self.format >= 17 { 3 } else { 0 })?;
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
        self.layers += 1;
        if self.layers > MOST_LAYERS {
            return Err(ReadError::TooManyLayers);
        }
        let layer = self.tokens.word()?.to_owned();
        read(&mut self.tokens).map_err(|cause| ReadError::InLayer { layer, cause: Box::new(cause) })
    }

    fn layer(
        &mut self,
        sides: RangeInclusive<usize>,
        inputs: usize,
        outputs: RangeInclusive<usize>,
    ) -> Result<Layer, ReadError> {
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
            let (has_scale, has_shift) = (tokens.switch("a switch")?, tokens.switch("a switch")?);
            let means = tokens.array(width)?;
            let variances = tokens.array(width)?;
            let mut scale = if has_scale { tokens.array(width)? } else { vec![1.0; width] };
            let mut shift = if has_shift { tokens.array(width)? } else { vec![0.0; width] };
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

    fn rms_tip(&mut self, width: usize) -> Result<(Option<TipRms>, BatchNorm), ReadError> {
        let (rms, scale, shift) = self.named(|tokens| {
            tokens.count("the number of channels", exactly(width))?;
            let rms = TipRms { epsilon: tokens.positive()?, whole_board: tokens.switch("a switch")? };
            tokens.count("the size of a group of channels", exactly(0))?;
            Ok((rms, tokens.array(width)?, tokens.array(width)?))
        })?;
        Ok((Some(rms), BatchNorm { scale, shift, activation: self.activation()? }))
    }

    fn activation(&mut self) -> Result<Activation, ReadError> {
        let is_stated = self.format >= 11;
        self.named(|tokens| match if is_stated { tokens.word()? } else { "ACTIVATION_RELU" } {
            "ACTIVATION_IDENTITY" => Ok(Activation::Identity),
            "ACTIVATION_RELU" => Ok(Activation::Relu),
            "ACTIVATION_MISH" => Ok(Activation::Mish),
            "ACTIVATION_SILU" => Ok(Activation::Silu),
            other => Err(ReadError::UnknownActivation(other.to_owned())),
        })
    }

    fn matrix(&mut self, inputs: usize, outputs: RangeInclusive<usize>) -> Result<Dense, ReadError> {
        self.named(|tokens| {
            tokens.count("the number of inputs", exactly(inputs))?;
            let outputs = tokens.count("the number of outputs", outputs)?;
            Ok(Dense::without_bias(tokens.array(inputs * outputs)?, outputs))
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
