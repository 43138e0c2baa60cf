//! Transformers. `model` has the layers as a file gives them; here they are packed and run, as products of `rows`,
//! one for each point, with `weights`. Only `attention` looks from one point to another, so each thread takes its share of the
//! points through every layer, and the threads meet only to exchange keys and values.

mod attention;
mod matrix;
mod model;
mod rows;
mod weights;

use std::ops::Range;

use attention::PackedAttention;
use matrix::Matrix;
pub use model::{Attention, Bottleneck, FeedForward, RmsNorm, TransformerLayer};
use rows::{Divisor, Rows};
use weights::{Packer, Source, Weights};

use super::activation::{EXACT, ROUGH, activate, silu};
use super::gemm::{PANEL, Panel};
use super::inner_product::TILE;
use super::model::{Activation, BatchNorm, Dense};
use super::planes::{Layout, Planes};
use super::simd::{F32x8, LANES, Lanes};
use super::team::Member;
use crate::grid::Size;
use crate::platform::Zeroed;

/// The points that go through a layer together. Their inputs and results then stay in the second-level cache.
const CHUNK: usize = 96;
/// Weight decay leaves some hidden channels with no weights to speak of. One is dropped if the product of its three
/// layers' largest weights is below this.
const DEAD: f32 = 1e-18;

/// A run of layers, made ready for one board and one precision.
pub struct Transformer {
    /// The channels that it reads and writes.
    width: usize,
    layers: Vec<PackedLayer>,
    /// All their weights, in the order in which they are read, and on huge pages where the system has those.
    words: Zeroed<Panel>,
}

enum PackedLayer {
    Attention(PackedAttention),
    FeedForward(PackedFeedForward),
    Bottleneck(Projection, Vec<PackedLayer>, Projection),
}

struct PackedFeedForward {
    divisor: Divisor,
    /// Each panel has eight channels of `first`, and then their gates.
    first_and_gate: Weights,
    second: Weights,
}

/// A batch norm, an activation and a matrix.
struct Projection {
    scales: Vec<F32x8>,
    shifts: Vec<F32x8>,
    activation: Activation,
    weights: Weights,
}

/// What one thread needs to run any transformer.
#[derive(Default)]
pub struct Workspace {
    rows: Rows,
    products: Matrix,
    queries: Matrix,
    keys_and_values: Matrix,
    /// One head's keys and values.
    packer: Packer,
    attended: Matrix,
    /// Trunks, not now in use.
    spare: Vec<Matrix>,
}

impl Transformer {
    pub fn new(layers: &[TransformerLayer], size: Size, quantised: bool) -> Transformer {
        let mut packer = Packer::default();
        packer.restart(quantised);
        let packed = PackedLayer::all(layers, size, &mut packer);
        let mut words = Zeroed::within(size_of_val(packer.words()));
        words.copy_from_slice(packer.words());
        Transformer { width: layers[0].width(), layers: packed, words }
    }

    pub fn run<L: Lanes, const QUANTISED: bool>(
        &self,
        lanes: L,
        layout: Layout,
        planes: &mut Planes,
        work: &mut Workspace,
        member: &mut Member,
    ) {
        let (area, panels, used) = (layout.size.area(), self.width.div_ceil(PANEL), self.width.div_ceil(LANES));
        let points = member.share(area);
        let mut trunk = work.spare.pop().unwrap_or_default();
        trunk.shaped(area, panels);
        for (row, place) in layout.points().skip(points.start).take(points.len()).enumerate() {
            for (plane, x) in trunk.rows_mut(row..row + 1).iter_mut().enumerate() {
                *x = if plane < used { planes.0[plane * layout.length + place] } else { F32x8::default() };
            }
        }
        Pass::<L, QUANTISED> { lanes, size: layout.size, points: points.clone(), words: &self.words, work, member }
            .run(&self.layers, &mut trunk);
        let whole = trunk.rows_mut(0..area);
        whole.copy_within(..points.len() * 2 * panels, points.start * 2 * panels);
        member.all_gather(whole, area);
        for (row, place) in whole.chunks_exact(2 * panels).zip(layout.points()) {
            row[..used].iter().enumerate().for_each(|(plane, &x)| planes.0[plane * layout.length + place] = x);
        }
        work.spare.push(trunk);
    }
}

impl PackedLayer {
    fn all(layers: &[TransformerLayer], size: Size, packer: &mut Packer) -> Vec<PackedLayer> {
        let pack = |layer: &TransformerLayer| match layer {
            TransformerLayer::Attention(layer) => PackedLayer::Attention(PackedAttention::new(layer, size, packer)),
            TransformerLayer::FeedForward(layer) => PackedLayer::FeedForward(PackedFeedForward::new(layer, packer)),
            TransformerLayer::Bottleneck(Bottleneck { first_norm, first, layers, second_norm, second }) => {
                PackedLayer::Bottleneck(
                    Projection::new(first_norm, first, packer),
                    PackedLayer::all(layers, size, packer),
                    Projection::new(second_norm, second, packer),
                )
            }
        };
        layers.iter().map(pack).collect()
    }
}

impl PackedFeedForward {
    fn new(FeedForward { norm, first, gate, second }: &FeedForward, packer: &mut Packer) -> PackedFeedForward {
        let largest = |layer: &Dense, start: usize, step: usize, count: usize| {
            layer.weights[start..].iter().step_by(step).take(count).fold(0f32, |most, weight| most.max(weight.abs()))
        };
        let (width, hidden) = (first.inputs(), first.outputs());
        let is_dead = |&channel: &usize| {
            let inward = largest(first, channel, hidden, width) * largest(gate, channel, hidden, width);
            channel > 0 && inward * largest(second, channel * width, 1, width) < DEAD
        };
        let mut live: Vec<Option<usize>> = (0..hidden).filter(|channel| !is_dead(channel)).map(Some).collect();
        live.resize(live.len().next_multiple_of(LANES), None);
        let mut outputs: Vec<Source> = Vec::new();
        for (channels, layer) in live.chunks(LANES).flat_map(|channels| [(channels, first), (channels, gate)]) {
            outputs.extend(channels.iter().map(|&channel| Some((layer, channel?))));
        }
        let inputs: Vec<_> = live.iter().map(|&channel| Some((channel?, 1.0))).collect();
        PackedFeedForward {
            divisor: Divisor::Rms(norm.epsilon, width),
            first_and_gate: packer.layer(&normed_inputs(norm, 1.0), &outputs),
            second: packer.layer(&inputs, &all_outputs(second)),
        }
    }
}

impl Projection {
    fn new(norm: &BatchNorm, layer: &Dense, packer: &mut Packer) -> Projection {
        let inputs: Vec<_> = (0..layer.inputs()).map(|row| Some((row, 1.0))).collect();
        let [scales, shifts] = [&norm.scale, &norm.shift].map(|numbers| {
            let mut packed = F32x8::packed(numbers);
            packed.resize(packed.len().next_multiple_of(2), F32x8::default());
            packed
        });
        let weights = packer.layer(&inputs, &all_outputs(layer));
        Projection { scales, shifts, activation: norm.activation, weights }
    }
}

/// The inputs of a layer that follows a norm, whose scales become part of the layer's weights.
fn normed_inputs(norm: &RmsNorm, factor: f32) -> Vec<Option<(usize, f32)>> {
    norm.scale.iter().map(|scale| scale * factor).enumerate().map(Some).collect()
}

fn all_outputs(layer: &Dense) -> Vec<Source<'_>> {
    (0..layer.outputs()).map(|output| Some((layer, output))).collect()
}

/// Divides rows about evenly, at whole tiles. No chunk exceeds [`CHUNK`] by a tile.
fn chunks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    let count = rows.div_ceil(CHUNK);
    let start = move |chunk: usize| if chunk == count { rows } else { rows * chunk / count / TILE * TILE };
    (0..count).map(move |chunk| start(chunk)..start(chunk + 1))
}

/// One thread's way through a transformer. A trunk has a row for each of its points.
struct Pass<'a, 'team, L, const QUANTISED: bool> {
    lanes: L,
    size: Size,
    points: Range<usize>,
    words: &'a [Panel],
    work: &'a mut Workspace,
    member: &'a mut Member<'team>,
}

impl<L: Lanes, const QUANTISED: bool> Pass<'_, '_, L, QUANTISED> {
    fn run(&mut self, layers: &[PackedLayer], trunk: &mut Matrix) {
        let (lanes, count) = (self.lanes, self.points.len());
        for layer in layers {
            match layer {
                PackedLayer::Attention(layer) => self.attend(layer, trunk),
                PackedLayer::FeedForward(layer) => {
                    chunks(count).for_each(|chunk| self.feed_forward(layer, trunk, chunk))
                }
                PackedLayer::Bottleneck(first, nested, second) => {
                    let mut inner = self.work.spare.pop().unwrap_or_default();
                    inner.shaped(count, first.weights.panels);
                    for chunk in chunks(count) {
                        self.activate(first, trunk, chunk.clone());
                        self.work.rows.multiply::<L, QUANTISED>(
                            lanes,
                            first.weights.within(self.words),
                            &mut inner,
                            (chunk.start, 0),
                        );
                    }
                    self.run(nested, &mut inner);
                    for chunk in chunks(count) {
                        self.activate(second, &inner, chunk.clone());
                        let Workspace { rows, products, .. } = self.work;
                        add(
                            lanes,
                            rows.product::<L, QUANTISED>(lanes, second.weights.within(self.words), products),
                            trunk,
                            chunk,
                        );
                    }
                    self.work.spare.push(inner);
                }
            }
        }
    }

    fn feed_forward(&mut self, layer: &PackedFeedForward, trunk: &mut Matrix, chunk: Range<usize>) {
        let lanes = self.lanes;
        let Workspace { rows, products, .. } = self.work;
        rows.fill::<L, QUANTISED>(lanes, trunk.some_rows(chunk.clone()), layer.divisor);
        rows.product::<L, QUANTISED>(lanes, layer.first_and_gate.within(self.words), products);
        rows.fill_with::<L, QUANTISED>(
            lanes,
            (chunk.len(), layer.first_and_gate.panels.div_ceil(2)),
            Divisor::One,
            #[inline(always)]
            |row, hidden| {
                hidden[hidden.len() - 1] = F32x8::default();
                for (hidden, [x, gate]) in hidden.iter_mut().zip(products.row(row)) {
                    let x = silu(lanes, lanes.load(x), if QUANTISED { ROUGH } else { EXACT });
                    *hidden = lanes.store(x * lanes.load(gate));
                }
            },
        );
        add(lanes, rows.product::<L, QUANTISED>(lanes, layer.second.within(self.words), products), trunk, chunk);
    }

    /// Fills the workspace's rows with the input of a projection's matrix.
    fn activate(&mut self, projection: &Projection, trunk: &Matrix, chunk: Range<usize>) {
        let lanes = self.lanes;
        let Projection { scales, shifts, activation, .. } = projection;
        self.work.rows.fill_with::<L, QUANTISED>(
            lanes,
            (chunk.len(), scales.len() / 2),
            Divisor::One,
            #[inline(always)]
            |row, active| {
                let inputs = trunk.row(chunk.start + row).as_flattened().iter().zip(scales.iter().zip(shifts));
                for (active, (x, (scale, shift))) in active.iter_mut().zip(inputs) {
                    let x = lanes.mul_add(lanes.load(x), lanes.load(scale), lanes.load(shift));
                    *active = lanes.store(activate(lanes, *activation, x));
                }
            },
        );
    }
}

/// Adds a whole matrix to some rows of a trunk.
fn add<L: Lanes>(lanes: L, change: &mut Matrix, trunk: &mut Matrix, rows: Range<usize>) {
    lanes.run(
        #[inline(always)]
        || {
            for (change, sum) in change.rows_mut(0..rows.len()).iter().zip(trunk.rows_mut(rows)) {
                *sum = lanes.store(lanes.load(sum) + lanes.load(change));
            }
        },
    );
}
