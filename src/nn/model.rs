//! The layers of a residual network with a policy head and a value head, and what goes in and comes out.

/// Inputs for each point, and for the whole board.
pub const PLANES: usize = 22;
pub const GLOBALS: usize = 19;

/// Points go row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    /// Every plane is 0 or 1, so a point has one bit for each. Plane 0 marks the board, and is always set.
    pub points: Vec<u32>,
    pub globals: [f32; GLOBALS],
}

/// For the side to move, before any softmax or tanh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    /// For each point, and then for a pass.
    pub policy: Vec<f32>,
    /// A win, a loss, and no result.
    pub outcome: [f32; 3],
    /// The final score's mean and standard deviation, and the lead. See [`Model::score_multipliers`].
    pub score: [f32; 3],
    pub ownership: Vec<f32>,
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
}

impl Activation {
    pub fn apply(self, x: f32) -> f32 {
        match self {
            Activation::Identity => x,
            Activation::Relu => x.max(0.0),
            Activation::Mish => x * softplus(x).tanh(),
        }
    }
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { x.exp().ln_1p() }
}

/// A batch normalisation, folded into a scale and a shift for each channel, and then an activation.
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
    NestedBottleneck(Vec<ResidualBlock>),
}

pub struct PolicyHead {
    pub first: Layer,
    pub pooling: GlobalPooling,
    pub norm: BatchNorm,
    /// Only the first output is used, here and for the pass.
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

/// Whoever makes a model checks that the widths of its layers fit, that each of `convolutions` has a side of 1 or
/// 3, and that those which read the same input have the same side.
pub struct Model {
    pub stem: Convolution,
    pub globals: Dense,
    pub blocks: Vec<ResidualBlock>,
    pub trunk_tip: BatchNorm,
    pub policy: PolicyHead,
    pub value: ValueHead,
    pub convolutions: Vec<Convolution>,
    /// Points for each unit of the score's mean, of the softplus of its standard deviation, and of the lead.
    pub score_multipliers: [f32; 3],
    /// Whether its input of pass-alive area assumes that suicide is legal, whatever the rules say.
    pub assumes_suicide: bool,
}

impl Model {
    /// The multiplications of the plain convolutions, for each point of the board.
    pub fn work_per_point(&self) -> usize {
        self.convolutions.iter().map(|convolution| convolution.weights.len()).sum()
    }

    /// The score's mean and standard deviation, and the lead, in points.
    pub fn points(&self, outputs: &Outputs) -> [f32; 3] {
        let [mean, stdev, lead] = outputs.score;
        let multipliers = self.score_multipliers;
        [mean * multipliers[0], softplus(stdev) * multipliers[1], lead * multipliers[2]]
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

/// What the value head makes of each channel's mean.
pub fn pooled_for_value(means: &[f32], area: usize) -> Vec<f32> {
    let factors = [1.0, breadth(area), breadth(area).powi(2) - 0.1];
    factors.iter().flat_map(|factor| means.iter().map(move |mean| mean * factor)).collect()
}
