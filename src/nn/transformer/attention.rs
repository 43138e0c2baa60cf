//! Attention, packed: the projections, the rotary positions, and each head's softmax between two matrix products.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use super::matrix::Matrix;
use super::model::Attention;
use super::rows::{Divisor, Rows};
use super::weights::{Packer, Source, Weights};
use super::{CHUNK, Pass, Workspace, add, all_outputs, chunks, normed_inputs};
use crate::grid::Size;
use crate::nn::activation::{EXACT, ROUGH, exp2};
use crate::nn::gemm::{PANEL, Panel};
use crate::nn::inner_product::TILE;
use crate::nn::model::Dense;
use crate::nn::simd::{F32x8, LANES, Lanes};

/// Each head has whole panels. A panel of a query or key holds the first channel of eight pairs, and then the second.
pub struct PackedAttention {
    divisor: Divisor,
    heads: usize,
    shared_heads: usize,
    key_panels: usize,
    value_panels: usize,
    query: Weights,
    /// The keys of every head, and then the values.
    key_and_value: Weights,
    output: Weights,
    /// Cosines and sines, with a row for each column of the board and then for each of its rows.
    rotations: Matrix,
}

impl PackedAttention {
    pub fn new(layer: &Attention, size: Size, packer: &mut Packer) -> PackedAttention {
        let Attention { heads, shared_heads, key_width, value_width, .. } = *layer;
        let in_pairs = |place: usize| place / PANEL * PANEL + place % LANES * 2 + place / LANES % 2;
        let query = outputs(&layer.query, by_head(heads, key_width, in_pairs));
        let key = outputs(&layer.key, by_head(shared_heads, key_width, in_pairs));
        let value = outputs(&layer.value, by_head(shared_heads, value_width, |place| place));
        let attended: Vec<_> = by_head(heads, value_width, |place| place).map(|row| Some((row?, 1.0))).collect();
        // With this factor in the queries, softmax needs only powers of two.
        let sharpness = LOG2_E / (key_width as f32).sqrt();
        PackedAttention {
            divisor: Divisor::Rms(layer.norm.epsilon, layer.norm.scale.len()),
            heads,
            shared_heads,
            key_panels: key_width.div_ceil(PANEL),
            value_panels: value_width.div_ceil(PANEL),
            query: packer.layer(&normed_inputs(&layer.norm, sharpness), &query),
            key_and_value: packer.layer(&normed_inputs(&layer.norm, 1.0), &[key, value].concat()),
            output: packer.layer(&attended, &all_outputs(&layer.output)),
            rotations: rotations(layer, size),
        }
    }
}

/// For each place in the heads' panels, the channel that `order` puts there, if a head is so wide.
fn by_head(heads: usize, width: usize, order: impl Fn(usize) -> usize) -> impl Iterator<Item = Option<usize>> {
    let places = width.next_multiple_of(PANEL);
    (0..heads * places).map(move |place| {
        Some(order(place % places)).filter(|&channel| channel < width).map(|channel| place / places * width + channel)
    })
}

fn outputs(layer: &Dense, channels: impl Iterator<Item = Option<usize>>) -> Vec<Source<'_>> {
    channels.map(|channel| Some((layer, channel?))).collect()
}

fn rotations(layer: &Attention, size: Size) -> Matrix {
    let panels = layer.key_width.div_ceil(PANEL);
    let mut rotations = Matrix::default();
    rotations.shaped(size.width() + size.height(), layer.shared_heads * panels);
    let lines = (0..size.width()).map(|column| (0, column)).chain((0..size.height()).map(|row| (1, row)));
    for (line, (axis, distance)) in lines.enumerate() {
        for (panel, rotation) in rotations.row_mut(line).iter_mut().enumerate() {
            let frequency = |lane| layer.frequencies(panel / panels, panel % panels * LANES + lane)[axis];
            let angles: [f32; LANES] = std::array::from_fn(|lane| distance as f32 * frequency(lane));
            *rotation = [F32x8(angles.map(f32::cos)), F32x8(angles.map(f32::sin))];
        }
    }
    rotations
}

impl<L: Lanes, const QUANTISED: bool> Pass<'_, '_, L, QUANTISED> {
    pub(super) fn attend(&mut self, layer: &PackedAttention, trunk: &mut Matrix) {
        let (lanes, area, own) = (self.lanes, self.size.area(), self.points.clone());
        let PackedAttention { heads, shared_heads, key_panels, value_panels, .. } = *layer;
        let Workspace { rows, products, queries, keys_and_values, packer, attended, .. } = self.work;
        queries.shaped(own.len(), layer.query.panels);
        keys_and_values.shaped(area, layer.key_and_value.panels);
        for chunk in chunks(own.len()) {
            rows.fill::<L, QUANTISED>(lanes, trunk.some_rows(chunk.clone()), layer.divisor);
            rows.multiply::<L, QUANTISED>(lanes, layer.query.within(self.words), queries, (chunk.start, 0));
            rows.multiply::<L, QUANTISED>(
                lanes,
                layer.key_and_value.within(self.words),
                keys_and_values,
                (own.start + chunk.start, 0),
            );
            rotate(lanes, layer, self.size, own.start, chunk, queries, keys_and_values);
        }
        self.member.all_gather(keys_and_values.rows_mut(0..area), area);

        attended.shaped(own.len(), heads * value_panels);
        for shared in 0..shared_heads {
            let [key, value] = [shared * key_panels, shared_heads * key_panels + shared * value_panels];
            packer.restart(QUANTISED);
            rows.fill::<L, QUANTISED>(lanes, keys_and_values.part(0..area, key..key + key_panels), Divisor::One);
            let keys = rows.pack_transposed(packer);
            let values = packer.matrix(lanes, keys_and_values.part(0..area, value..value + value_panels));
            let (keys, values) = (keys.within(packer.words()), values.within(packer.words()));
            let group = shared * heads / shared_heads..(shared + 1) * heads / shared_heads;
            for (head, chunk) in group.flat_map(|head| chunks(own.len()).map(move |chunk| (head, chunk))) {
                let query = queries.part(chunk.clone(), head * key_panels..(head + 1) * key_panels);
                rows.fill::<L, QUANTISED>(lanes, query, Divisor::One).product::<L, QUANTISED>(lanes, keys, products);
                softmax::<L, QUANTISED>(lanes, products, (chunk.len(), area), rows);
                rows.multiply::<L, QUANTISED>(lanes, values, attended, (chunk.start, head * value_panels));
            }
        }
        for chunk in chunks(own.len()) {
            rows.fill::<L, QUANTISED>(lanes, attended.some_rows(chunk.clone()), Divisor::One);
            add(lanes, rows.product::<L, QUANTISED>(lanes, layer.output.within(self.words), products), trunk, chunk);
        }
    }
}

/// Turns the queries and keys of some of a thread's points, of which `first` is the first.
fn rotate<L: Lanes>(
    lanes: L,
    layer: &PackedAttention,
    size: Size,
    first: usize,
    chunk: Range<usize>,
    queries: &mut Matrix,
    keys: &mut Matrix,
) {
    let (panels, group) = (layer.key_panels, layer.heads / layer.shared_heads);
    lanes.run(
        #[inline(always)]
        || {
            for row in chunk {
                let point = first + row;
                let across = layer.rotations.row(point % size.width());
                let down = layer.rotations.row(size.width() + point / size.width());
                let (queries, keys) = (queries.row_mut(row), keys.row_mut(point));
                for shared in 0..layer.shared_heads {
                    for panel in 0..panels {
                        let index = shared * panels + panel;
                        let rotation = turned(lanes, &across[index], &down[index]);
                        keys[index] = turned(lanes, &keys[index], &rotation);
                        for head in shared * group..(shared + 1) * group {
                            let query = &mut queries[head * panels + panel];
                            *query = turned(lanes, query, &rotation);
                        }
                    }
                }
            }
        },
    );
}

/// A product of complex numbers.
#[inline(always)]
fn turned<L: Lanes>(lanes: L, [a, b]: &Panel, [cos, sin]: &Panel) -> Panel {
    let (a, b, cos, sin) = (lanes.load(a), lanes.load(b), lanes.load(cos), lanes.load(sin));
    [lanes.store(a * cos - b * sin), lanes.store(lanes.mul_add(a, sin, b * cos))]
}

/// Fills `rows` with the softmax, in powers of two, of so many queries' scores for so many keys.
fn softmax<L: Lanes, const QUANTISED: bool>(
    lanes: L,
    scores: &mut Matrix,
    (queries, keys): (usize, usize),
    rows: &mut Rows,
) {
    let used = keys.div_ceil(LANES);
    let beyond_keys = F32x8(std::array::from_fn(|lane| if (used - 1) * LANES + lane < keys { 0.0 } else { -1e30 }));
    let mut largest = [0.0; CHUNK + TILE];
    lanes.run(
        #[inline(always)]
        || {
            for (row, largest) in largest[..queries].iter_mut().enumerate() {
                let (others, last) = scores.row_mut(row).as_flattened_mut().split_at_mut(used - 1);
                let mut most = lanes.load(&last[0]) + lanes.load(&beyond_keys);
                last[0] = lanes.store(most);
                for score in others {
                    most = lanes.max(most, lanes.load(score));
                }
                let most = lanes.store(lanes.max(most, lanes.swap_neighbours(most))).0;
                let larger = |a: f32, b: f32| if a > b { a } else { b };
                *largest = larger(larger(most[0], most[2]), larger(most[4], most[6]));
            }
        },
    );
    rows.fill_with::<L, QUANTISED>(
        lanes,
        (queries, keys.div_ceil(PANEL)),
        Divisor::Sum,
        #[inline(always)]
        |row, powers| {
            powers[powers.len() - 1] = F32x8::default();
            for (power, score) in powers.iter_mut().zip(&scores.row(row).as_flattened()[..used]) {
                // The bound keeps the squares of these powers from being denormal, and so slow.
                let x = lanes.max(lanes.load(score) - lanes.splat(largest[row]), lanes.splat(-50.0));
                *power = lanes.store(exp2(lanes, x, if QUANTISED { ROUGH } else { EXACT }));
            }
        },
    );
}
