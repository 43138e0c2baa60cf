//! The layers of a residual network with a policy head and a value head, and what goes in and comes out.

use super::transformer::TransformerLayer;

/// Inputs for each point, and for the whole board.
pub const PLANES: usize = 22;
pub const GLOBALS: usize = 19;
/// The inputs that describe the players to a human-style network.
pub const METADATA: usize = 192;

/// Points go row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    /// Every plane is 0 or 1, so a point has one bit for each. Plane 0 marks the board, and is always set.
    pub points: Vec<u32>,
    pub globals: [f32; GLOBALS],
    /// Empty unless the network is human-style.
    pub metadata: Vec<f32>,
}

/// For the side to move, before any softmax or tanh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    /// For each point, and then for a pass.
    pub policy: Vec<f32>,
    /// The policy of games that went better than expected; the plain one if the network has no other.
    pub optimistic_policy: Vec<f32>,
    /// A win, a loss, and no result.
    pub outcome: [f32; 3],
    /// Four or six numbers, for [`Model::points`] and [`Model::uncertainty`].
    pub score: Vec<f32>,
    pub ownership: Vec<f32>,
}

/// How unsure a network is of its own values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uncertainty {
    /// How long the winner will stay in doubt, in no fixed unit.
    pub time_left: f32,
    /// The error that a few more moves are expected to reveal in the chance to win less the chance to lose.
    pub outcome: f32,
    /// The same for the score, in points.
    pub score: f32,
}

/// A square kernel with an odd side. Beyond the board's edge its input is zero.
pub struct Convolution {
    pub side: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// By row, column, input and output.
    pub weights: Vec<f32>,
}

impl Convolution {
    /// The weights from one input to every output.
    pub fn tap(&self, row: usize, column: usize, input: usize) -> &[f32] {
        &self.weights[((row * self.side + column) * self.inputs + input) * self.outputs..][..self.outputs]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Relu,
    Mish,
    Silu,
}

impl Activation {
    pub fn apply(self, x: f32) -> f32 {
        match self {
            Activation::Identity => x,
            Activation::Relu => x.max(0.0),
            Activation::Mish => x * softplus(x).tanh(),
            Activation::Silu => x / (1.0 + (-x).exp()),
        }
    }
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { x.exp().ln_1p() }
}

/// A batch normalisation, folded into a scale and a shift for each channel, and then an activation.
#[derive(Clone)]
pub struct BatchNorm {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub activation: Activation,
}

/// A fully connected layer.
pub struct Dense {
    /// By input and output.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
    pub activation: Activation,
}

impl Dense {
    pub fn without_bias(weights: Vec<f32>, outputs: usize) -> Dense {
        Dense { weights, bias: vec![0.0; outputs], activation: Activation::Identity }
    }

    pub fn inputs(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let mut outputs = self.bias.clone();
        for (input, weights) in inputs.iter().zip(self.weights.chunks_exact(outputs.len())) {
            outputs.iter_mut().zip(weights).for_each(|(output, weight)| *output += input * weight);
        }
        outputs.iter_mut().for_each(|output| *output = self.activation.apply(*output));
        outputs
    }
}

/// A convolution's place in [`Model::convolutions`].
pub type Layer = usize;

/// Channels that are summed up over the whole board, and then bias the channels beside them.
pub struct GlobalPooling {
    pub layer: Layer,
    pub norm: BatchNorm,
    pub to_bias: Dense,
}

pub enum Block {
    Residual(Box<ResidualBlock>),
    /// A place in [`Model::transformers`].
    Transformer(usize),
}

/// Adds `second(second_norm(first(first_norm(x))))` to its input `x`, with more work in the middle if it is not plain.
pub struct ResidualBlock {
    pub first_norm: BatchNorm,
    pub first: Layer,
    pub kind: BlockKind,
    pub second_norm: BatchNorm,
    pub second: Layer,
}

pub enum BlockKind {
    Plain,
    /// Reads what `first` reads.
    GlobalPooling(GlobalPooling),
    /// A narrower trunk of its own.
    NestedBottleneck(Vec<Block>),
}

pub struct PolicyHead {
    pub first: Layer,
    pub pooling: GlobalPooling,
    pub norm: BatchNorm,
    /// Here and for the pass, the first output is the policy and any second one the optimistic policy.
    pub last: Layer,
    /// From the pooled channels.
    pub pass: Vec<Dense>,
}

pub struct ValueHead {
    pub first: Layer,
    pub norm: BatchNorm,
    pub hidden: Dense,
    pub outcome: Dense,
    pub score: Dense,
    pub ownership: Layer,
}

/// Divides the trunk by its root mean square (RMS) before its last scale and shift.
#[derive(Clone, Copy)]
pub struct TipRms {
    pub epsilon: f32,
    /// Whether the mean is over the whole board, or over each point's channels.
    pub whole_board: bool,
}

/// Whoever makes a model checks that the widths of its layers fit, that each of `convolutions` has a side of 1 or
/// 3, and that those which read the same input have the same side.
pub struct Model {
    pub name: String,
    pub format: usize,
    pub stem: Convolution,
    pub globals: Dense,
    /// The layers on [`Inputs::metadata`], which only a human-style network has.
    pub metadata: Vec<Dense>,
    pub blocks: Vec<Block>,
    pub tip_rms: Option<TipRms>,
    pub trunk_tip: BatchNorm,
    pub policy: PolicyHead,
    pub value: ValueHead,
    pub convolutions: Vec<Convolution>,
    /// Each is a run of layers with no convolution between them.
    pub transformers: Vec<Vec<TransformerLayer>>,
    /// The unit of each of [`Outputs::score`].
    pub score_multipliers: [f32; 6],
    /// Whether its input of pass-alive area assumes that suicide is legal, whatever the rules say.
    pub assumes_suicide: bool,
}

impl Model {
    /// The weights that each point is multiplied by, without Winograd's saving.
    pub fn work_per_point(&self) -> usize {
        let convolutions = self.convolutions.iter().map(|convolution| convolution.weights.len());
        convolutions.chain(self.transformers.iter().flatten().map(TransformerLayer::weights)).sum()
    }

    pub fn is_human_style(&self) -> bool {
        !self.metadata.is_empty()
    }

    /// Whether a global input makes any difference.
    pub fn heeds_global(&self, input: usize) -> bool {
        self.globals.weights[input * self.stem.outputs..][..self.stem.outputs].iter().any(|&weight| weight != 0.0)
    }

    pub fn ignore_global(&mut self, input: usize) {
        self.globals.weights[input * self.stem.outputs..][..self.stem.outputs].fill(0.0);
    }

    /// What the inputs for the whole board add to each channel of the stem.
    pub fn stem_bias(&self, inputs: &Inputs) -> Vec<f32> {
        let mut bias = self.globals.apply(&inputs.globals);
        let encoded = through(&self.metadata, inputs.metadata.clone());
        bias.iter_mut().zip(encoded).for_each(|(bias, encoded)| *bias += encoded);
        bias
    }

    /// The score's mean and standard deviation, and the lead, in points.
    pub fn points(&self, outputs: &Outputs) -> [f32; 3] {
        let (raw, units) = (&outputs.score, self.score_multipliers);
        [raw[0] * units[0], softplus(raw[1]) * units[1], raw[2] * units[2]]
    }

    /// `None` for the oldest format.
    pub fn uncertainty(&self, outputs: &Outputs) -> Option<Uncertainty> {
        let [.., time_left, outcome, score] = *outputs.score.first_chunk::<6>()?;
        let [.., time_unit, outcome_unit, score_unit] = self.score_multipliers;
        let error = |raw: f32, unit: f32, old_unit: f32| match self.format {
            ..10 => softplus(raw) * old_unit,
            10..14 => (softplus(raw) * unit).sqrt(),
            _ => softplus(raw / 2.0) * unit.sqrt(),
        };
        Some(Uncertainty {
            time_left: softplus(time_left) * time_unit,
            outcome: error(outcome, outcome_unit, 1.0),
            score: error(score, score_unit, 10.0),
        })
    }
}

/// Applies each layer to the outputs of the one before.
pub fn through(layers: &[Dense], inputs: Vec<f32>) -> Vec<f32> {
    layers.iter().fold(inputs, |inputs, layer| layer.apply(&inputs))
}

impl PolicyHead {
    /// The plain and the optimistic policy, given the channels of `last` and the pooled channels.
    pub fn policies(&self, channel: impl Fn(usize) -> Vec<f32>, pooled: Vec<f32>) -> [Vec<f32>; 2] {
        let pass = through(&self.pass, pooled);
        [0, 1.min(pass.len() - 1)].map(|index| [channel(index), vec![pass[index]]].concat())
    }
}

impl ValueHead {
    /// [`Outputs::outcome`] and [`Outputs::score`], given the mean of each channel.
    pub fn values(&self, means: &[f32], area: usize) -> ([f32; 3], Vec<f32>) {
        let factors = [1.0, breadth(area), breadth(area).powi(2) - 0.1];
        let pooled: Vec<f32> = factors.iter().flat_map(|factor| means.iter().map(move |mean| mean * factor)).collect();
        let hidden = self.hidden.apply(&pooled);
        let outcome = self.outcome.apply(&hidden);
        ([outcome[0], outcome[1], outcome[2]], self.score.apply(&hidden))
    }
}

/// How much wider than 14 the board is, in tens. It lets a sum over the board be told from a mean.
fn breadth(area: usize) -> f32 {
    ((area as f32).sqrt() - 14.0) / 10.0
}

/// What a [`GlobalPooling`] makes of each channel's mean and largest value.
pub fn pooled(means: &[f32], largest: &[f32], area: usize) -> Vec<f32> {
    let scaled = means.iter().map(|mean| mean * breadth(area));
    means.iter().copied().chain(scaled).chain(largest.iter().copied()).collect()
}
