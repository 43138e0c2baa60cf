//! A model made ready for one board, and its forward pass.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::convolution::{Packed, Rows};
use super::gemm::PANEL;
use super::model::{
    BatchNorm, BlockKind, GlobalPooling, Inputs, Layer, Model, Outputs, ResidualBlock, pooled, pooled_for_value,
};
use super::planes::{Layout, Planes};
#[cfg(target_arch = "x86_64")]
use super::simd::Avx2;
use super::simd::{F32x8, Lanes, Portable};
use super::stem::Stem;
use crate::grid::{NotationError, Size};
use crate::platform::Simd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 16-bit integers in the convolutions, where the processor makes those faster.
    Fast,
    F32,
}

impl Precision {
    pub const ALL: [Precision; 2] = [Precision::Fast, Precision::F32];
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(if *self == Precision::Fast { "fast" } else { "f32" })
    }
}

impl FromStr for Precision {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Precision, NotationError> {
        let known = Precision::ALL.into_iter().find(|precision| precision.to_string().eq_ignore_ascii_case(text));
        known.ok_or_else(|| NotationError::new(text, "a precision (fast or f32)"))
    }
}

#[derive(Clone, Copy)]
enum Path {
    Portable,
    #[cfg(target_arch = "x86_64")]
    F32(Avx2),
    #[cfg(target_arch = "x86_64")]
    Int16(Avx2),
}

impl Path {
    /// The path, and whether its weights are quantised.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn choose(precision: Precision, simd: Simd) -> (Path, bool) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::within(simd) {
            return if precision == Precision::Fast { (Path::Int16(avx2), true) } else { (Path::F32(avx2), false) };
        }
        (Path::Portable, false)
    }
}

pub struct Network {
    model: Arc<Model>,
    layout: Layout,
    path: Path,
    stem: Stem,
    layers: Vec<Packed>,
}

/// What one thread needs to run one network.
pub struct Workspace {
    rows: Rows,
    /// The input of the next convolution.
    active: Planes,
    /// Planes for sums, not now in use.
    spare: Vec<Planes>,
}

impl Network {
    pub fn new(model: Arc<Model>, size: Size, precision: Precision, simd: Simd) -> Network {
        let layout = Layout::new(size);
        let (path, quantised) = Path::choose(precision, simd);
        let layers = model.convolutions.iter().map(|convolution| Packed::new(convolution, layout, quantised)).collect();
        Network { stem: Stem::new(Portable, &model.stem, layout), model, layout, path, layers }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn size(&self) -> Size {
        self.layout.size
    }

    pub fn workspace(&self) -> Workspace {
        let active = Planes(vec![F32x8::default(); self.widest_planes()]);
        Workspace { rows: Rows::default(), active, spare: Vec::new() }
    }

    /// About what a workspace grows to: five sets of planes, and rows that take up to three times as much as one.
    pub fn workspace_bytes(&self) -> usize {
        8 * self.widest_planes() * size_of::<F32x8>()
    }

    fn widest_planes(&self) -> usize {
        let widest = self.model.convolutions.iter().map(|layer| layer.inputs.max(layer.outputs)).max().unwrap_or(0);
        2 * widest.div_ceil(PANEL) * self.layout.length
    }

    pub fn run(&self, inputs: &Inputs, work: &mut Workspace) -> Outputs {
        let network = self;
        let layout = self.layout;
        match self.path {
            Path::Portable => ForwardPass::<_, false> { network, layout, lanes: Portable, work }.run(inputs),
            #[cfg(target_arch = "x86_64")]
            Path::F32(lanes) => ForwardPass::<_, false> { network, layout, lanes, work }.run(inputs),
            #[cfg(target_arch = "x86_64")]
            Path::Int16(lanes) => ForwardPass::<_, true> { network, layout, lanes, work }.run(inputs),
        }
    }
}

/// One forward pass.
struct ForwardPass<'a, L, const QUANTISED: bool> {
    network: &'a Network,
    layout: Layout,
    lanes: L,
    work: &'a mut Workspace,
}

impl<L: Lanes, const QUANTISED: bool> ForwardPass<'_, L, QUANTISED> {
    fn run(&mut self, inputs: &Inputs) -> Outputs {
        let Model { globals, blocks, trunk_tip, policy, value, .. } = self.network.model();
        let mut trunk = self.planes();
        self.network.stem.run(self.lanes, self.layout, &inputs.points, &globals.apply(&inputs.globals), &mut trunk);
        blocks.iter().for_each(|block| self.block(block, &mut trunk));

        self.feed(&trunk, trunk_tip, &[], policy.first);
        self.work.spare.push(trunk);
        let mut for_policy = self.convolve(policy.first);
        let mut for_value = self.convolve(value.first);
        let pooled = self.pool(&policy.pooling);
        self.feed(&for_policy, &policy.norm, &policy.pooling.to_bias.apply(&pooled), policy.last);
        self.multiply(policy.last, &mut for_policy, false);
        let mut moves = for_policy.first_channel(self.layout);
        moves.push(policy.pass.iter().fold(pooled, |inputs, layer| layer.apply(&inputs))[0]);

        self.feed(&for_value, &value.norm, &[], value.ownership);
        let (means, _) = self.work.active.mean_and_max(self.lanes, self.layout, value.norm.scale.len());
        self.multiply(value.ownership, &mut for_value, false);
        let hidden = value.hidden.apply(&pooled_for_value(&means, self.layout.size.area()));
        let [outcome, score] =
            [&value.outcome, &value.score].map(|layer| layer.apply(&hidden)).map(|x| [x[0], x[1], x[2]]);
        let ownership = for_value.first_channel(self.layout);
        self.work.spare.extend([for_value, for_policy]);
        Outputs { policy: moves, outcome, score, ownership }
    }

    fn block(&mut self, block: &ResidualBlock, trunk: &mut Planes) {
        self.feed(trunk, &block.first_norm, &[], block.first);
        let mut inner = self.convolve(block.first);
        let mut bias = Vec::new();
        match &block.kind {
            BlockKind::Plain => {}
            BlockKind::GlobalPooling(pooling) => bias = pooling.to_bias.apply(&self.pool(pooling)),
            BlockKind::NestedBottleneck(blocks) => blocks.iter().for_each(|block| self.block(block, &mut inner)),
        }
        self.feed(&inner, &block.second_norm, &bias, block.second);
        self.multiply(block.second, trunk, true);
        self.work.spare.push(inner);
    }

    /// Reads the gathered rows, and leaves them as they are.
    fn pool(&mut self, pooling: &GlobalPooling) -> Vec<f32> {
        let sums = self.convolve(pooling.layer);
        self.work.active.activate(self.lanes, self.layout, &sums, &pooling.norm, &[]);
        self.work.spare.push(sums);
        let (means, largest) = self.work.active.mean_and_max(self.lanes, self.layout, pooling.norm.scale.len());
        pooled(&means, &largest, self.layout.size.area())
    }

    /// Activates some sums, and gathers them as the input of a layer.
    fn feed(&mut self, sums: &Planes, norm: &BatchNorm, bias: &[f32], layer: Layer) {
        let Workspace { rows, active, .. } = self.work;
        active.activate(self.lanes, self.layout, sums, norm, bias);
        rows.gather::<L, QUANTISED>(self.lanes, self.layout, active, &self.network.layers[layer]);
    }

    fn convolve(&mut self, layer: Layer) -> Planes {
        let mut sums = self.planes();
        self.multiply(layer, &mut sums, false);
        sums
    }

    fn multiply(&mut self, layer: Layer, sums: &mut Planes, add: bool) {
        self.work.rows.multiply::<L, QUANTISED>(self.lanes, self.layout, &self.network.layers[layer], sums, add);
    }

    /// Planes that are wide enough for any layer, with anything in them.
    fn planes(&mut self) -> Planes {
        self.work.spare.pop().unwrap_or_else(|| self.work.active.clone())
    }
}
