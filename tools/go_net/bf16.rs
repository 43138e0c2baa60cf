//! A ReLU and a convolution, with their gradients, in bf16 on AMX. `layers.py` compiles and calls it.
//!
//! As in src/nn/direct.rs, a board is laid out as one strip, so that each tap sees the same rows, shifted. Channels come
//! last in every array of bf16, in multiples of 16. Weights are floats, by output, input, row and column.

#[path = "../../src/nn/simd/amx.rs"]
mod amx;
mod arrays;
#[path = "../../src/platform/tiles.rs"]
mod platform;

use std::arch::x86_64::*;
use std::array::from_fn;
use std::mem::transmute_copy;

use amx::{Amx, ROWS, Row, Sums, Tile, Unit, bf16, tile};
use arrays::{Array, Shape};

/// The channels in a row of a tile, and the places that are multiplied together.
const DEPTH: usize = 2 * ROWS;
/// The weights' gradient is summed over so many places at a time, whose tiles fit the nearest cache.
const SPAN: usize = 96;

/// Sixteen channels of a point.
type Half = __m256i;

/// Where a board lies in a strip.
struct Strip {
    /// The point at each place, if there is one.
    points: Vec<Option<usize>>,
    /// Where each tap starts, and what lies before the first place.
    taps: Vec<usize>,
    margin: usize,
    length: usize,
}

impl Strip {
    fn new(Shape { height, width, side, .. }: Shape) -> Strip {
        let pitch = width + side / 2;
        let point = |place: usize| {
            (place % pitch < width && place / pitch < height).then(|| place / pitch * width + place % pitch)
        };
        let points: Vec<_> = (0..(height * pitch).next_multiple_of(DEPTH)).map(point).collect();
        let taps = (0..side * side).map(|tap| tap / side * pitch + tap % side).collect();
        let margin = side / 2 * (pitch + 1);
        Strip { length: points.len() + 2 * margin, points, taps, margin }
    }

    /// Lays a board out by slice of `DEPTH` channels and place. With `relu`, negative numbers become zero.
    #[target_feature(enable = "avx512bw,avx512bf16")]
    fn gather(&self, board: &[Half], channels: usize, relu: bool, rows: &mut [Row]) {
        let least = _mm512_set1_epi16(if relu { 0 } else { i16::MIN });
        for (slice, rows) in rows.chunks_exact_mut(self.length).enumerate() {
            for (row, point) in rows[self.margin..].iter_mut().zip(&self.points) {
                if let Some(point) = point {
                    let halves = &board[point * channels / ROWS..][2 * slice..channels / ROWS];
                    let high = halves.get(1).map_or(_mm256_setzero_si256(), |&half| half);
                    *row = cast(_mm512_max_epi16(cast([halves[0], high]), least));
                }
            }
        }
    }

    /// Calls `finish` with each point, slice of the outputs, and its sums.
    #[target_feature(enable = "avx512bw,avx512bf16")]
    fn convolve(
        &self,
        unit: &mut Unit,
        rows: &[Row],
        kernels: &[[Tile; 2]],
        ahead: &mut Prefetcher,
        mut finish: impl FnMut(usize, usize, [__m512; 2]),
    ) {
        let slices = (0..rows.len()).step_by(self.length);
        let starts: Vec<usize> = slices.flat_map(|slice| self.taps.iter().map(move |tap| slice + tap)).collect();
        let mut sums = Sums::default();
        let blocks = self.points.len() / DEPTH;
        let tasks = kernels.len() / starts.len() * blocks;
        for task in 0..=tasks {
            if task < tasks {
                let rows = &rows[task % blocks * DEPTH..];
                unit.clear();
                for (&start, [first, second]) in starts.iter().zip(&kernels[task / blocks * starts.len()..]) {
                    unit.add_products([tile(rows, start), tile(rows, start + ROWS)], [first, second]);
                    ahead.step();
                }
            }
            // The last block is finished while the unit still works on this one.
            if let Some(last) = task.checked_sub(1) {
                for (place, point) in self.points[last % blocks * DEPTH..][..DEPTH].iter().enumerate() {
                    if let &Some(point) = point {
                        finish(point, last / blocks, from_fn(|half| cast(sums[place / ROWS][half][place % ROWS])));
                    }
                }
            }
            unit.store(&mut sums);
        }
    }
}

/// Fetches what will be needed next, a little at each step, since a batch is larger than the cache.
struct Prefetcher([*const Half; 3]);

impl Prefetcher {
    #[inline(always)]
    fn step(&mut self) {
        for next in self.0.iter_mut().filter(|next| !next.is_null()) {
            for _ in 0..2 {
                // SAFETY: every x86-64 processor has it, and the address need not be valid.
                unsafe { _mm_prefetch::<_MM_HINT_T1>(next.cast()) };
                *next = next.wrapping_add(2);
            }
        }
    }
}

/// Where an array starts, or null if it is empty.
fn start(array: &[Half]) -> *const Half {
    array.first().map_or(std::ptr::null(), |first| first)
}

/// The same bits as another type. It is used only between vectors and arrays of numbers.
#[inline(always)]
fn cast<A: Copy, B: Copy>(bits: A) -> B {
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: the sizes are equal, and any bits are valid numbers.
    unsafe { transmute_copy(&bits) }
}

#[target_feature(enable = "avx512bw,avx512bf16")]
fn widened(half: Half) -> __m512 {
    cast(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(half)))
}

/// The lanes of a permutation that takes the first or second halves of two vectors, number by number in turn.
macro_rules! zip_order {
    ($number:ty, $lanes:expr) => {
        const {
            let (mut order, mut lane) = ([[0; $lanes]; 2], 0);
            while lane < 2 * $lanes {
                order[lane / $lanes][lane % $lanes] = (lane / 2 + lane % 2 * $lanes) as $number;
                lane += 1;
            }
            order
        }
    };
}

/// Two rows of bf16 as two rows of pairs.
#[target_feature(enable = "avx512bw,avx512bf16")]
#[inline]
fn zipped(a: Row, b: Row) -> [Row; 2] {
    let [low, high]: [__m512i; 2] = cast(zip_order!(u16, DEPTH));
    cast([_mm512_permutex2var_epi16(cast(a), low, cast(b)), _mm512_permutex2var_epi16(cast(a), high, cast(b))])
}

/// A perfect shuffle of the words. Four of them transpose a tile.
#[target_feature(enable = "avx512bw,avx512bf16")]
#[inline]
fn shuffled(rows: [__m512i; ROWS]) -> [__m512i; ROWS] {
    let (orders, mut next): ([__m512i; 2], _) = (cast(zip_order!(u32, ROWS)), rows);
    for row in 0..ROWS {
        next[row] = _mm512_permutex2var_epi32(rows[row / 2], orders[row % 2], rows[row / 2 + ROWS / 2]);
    }
    next
}

/// By slice of the outputs, slice of the inputs, tap, and half of the outputs. Turned, they carry a gradient back.
fn kernels(Shape { inputs, outputs, side, .. }: Shape, weights: &[f32], turned: bool) -> Vec<[Tile; 2]> {
    let (taps, slices) = (side * side, if turned { outputs } else { inputs }.div_ceil(DEPTH));
    let mut tiles = vec![[Tile::default(); 2]; inputs.div_ceil(DEPTH) * outputs.div_ceil(DEPTH) * taps];
    for (output, weights) in weights.chunks_exact(inputs * taps).enumerate() {
        for (input, weights) in weights.chunks_exact(taps).enumerate() {
            let (from, to) = if turned { (output, input) } else { (input, output) };
            let tiles = &mut tiles[(to / DEPTH * slices + from / DEPTH) * taps..][..taps];
            for (tap, &weight) in weights.iter().enumerate() {
                let tile = &mut tiles[if turned { taps - 1 - tap } else { tap }][to % DEPTH / ROWS];
                tile[from % DEPTH / 2].0[to % ROWS] |= bf16(weight) << (from % 2 * 16);
            }
        }
    }
    tiles
}

impl Shape {
    /// One board of an array, which is empty if the array has no such board.
    fn board(self, array: &[Half], channels: usize, board: usize) -> &[Half] {
        let length = self.height * self.width * channels / ROWS;
        array.get(board * length..(board + 1) * length).unwrap_or_default()
    }
}

#[target_feature(enable = "avx512bw,avx512bf16")]
fn run_forward(
    shape: Shape,
    [x, skip]: [&[Half]; 2],
    weights: &[f32],
    bias: &[__m512],
    y: &mut [Half],
    unit: &mut Unit,
) {
    let Shape { inputs, outputs, .. } = shape;
    let (strip, kernels) = (Strip::new(shape), kernels(shape, weights, false));
    let mut rows = vec![Row::default(); inputs.div_ceil(DEPTH) * strip.length];
    for (board, y) in y.chunks_exact_mut(y.len() / shape.boards).enumerate() {
        strip.gather(shape.board(x, inputs, board), inputs, true, &mut rows);
        let next =
            [(x, inputs), (skip, outputs)].map(|(array, channels)| start(shape.board(array, channels, board + 1)));
        let mut ahead = Prefetcher([next[0], next[1], y.as_ptr_range().end]);
        let skip = shape.board(skip, outputs, board);
        strip.convolve(unit, &rows, &kernels, &mut ahead, |point, slice, sums| {
            for ((index, &bias), sum) in (point * bias.len() + 2 * slice..).zip(&bias[2 * slice..]).zip(sums) {
                let sum = skip.get(index).map_or(sum, |&skip| _mm512_add_ps(sum, widened(skip)));
                y[index] = cast(_mm512_cvtneps_pbh(_mm512_add_ps(sum, bias)));
            }
        });
    }
}

/// The gradient of the weights and the biases. A pair of bf16 holds a number from each of two boards.
struct Gradient {
    /// The inputs, by sixteen channels and place.
    inputs: Vec<Row>,
    /// The outputs' gradient, by sixteen channels and sixteen places. A row is one channel.
    outputs: Vec<Tile>,
    /// By slice of the outputs, slice of the inputs, and tap.
    sums: Vec<Sums>,
    biases: Vec<__m512>,
}

impl Gradient {
    fn new(Shape { inputs, outputs, .. }: Shape, strip: &Strip) -> Gradient {
        let (inputs, outputs) = (inputs.div_ceil(DEPTH), outputs.div_ceil(DEPTH));
        Gradient {
            inputs: vec![Row::default(); 2 * inputs * strip.length],
            outputs: vec![Tile::default(); 2 * outputs * strip.points.len() / ROWS],
            sums: vec![Sums::default(); outputs * inputs * strip.taps.len()],
            biases: vec![cast(Row::default()); 2 * outputs],
        }
    }

    #[target_feature(enable = "avx512bw,avx512bf16")]
    fn gather(&mut self, strip: &Strip, x: &[Vec<Row>; 2], dy: &[Vec<Row>; 2]) {
        let (length, blocks, ones) = (strip.length, strip.points.len() / ROWS, cast([bf16(1.0) as u16; DEPTH]));
        for (slice, rows) in self.inputs.chunks_exact_mut(2 * length).enumerate() {
            for place in 0..length {
                [rows[place], rows[length + place]] =
                    zipped(x[0][slice * length + place], x[1][slice * length + place]);
            }
        }
        for (slice, block) in (0..self.biases.len() / 2).flat_map(|slice| (0..blocks).map(move |block| (slice, block)))
        {
            let [a, b] = dy.each_ref().map(|rows| tile(rows, slice * length + strip.margin + block * ROWS));
            for half in 0..2 {
                let (mut pairs, bias) = (Tile::default(), &mut self.biases[2 * slice + half]);
                for row in 0..ROWS {
                    pairs[row] = zipped(a[row], b[row])[half];
                    *bias = _mm512_dpbf16_ps(*bias, cast(pairs[row]), ones);
                }
                self.outputs[(2 * slice + half) * blocks + block] =
                    cast(shuffled(shuffled(shuffled(shuffled(cast(pairs))))));
            }
        }
    }

    #[target_feature(enable = "avx512bw,avx512bf16")]
    fn add(&mut self, strip: &Strip, unit: &mut Unit, ahead: &mut Prefetcher) {
        let (length, blocks) = (strip.length, strip.points.len() / ROWS);
        let (mut products, mut waiting) = (Sums::default(), None);
        let add = |sums: &mut Sums, products: &Sums| {
            let rows =
                sums.as_flattened_mut().as_flattened_mut().iter_mut().zip(products.as_flattened().as_flattened());
            rows.for_each(|(sum, &product)| *sum = cast(_mm512_add_ps(cast(*sum), cast(product))));
        };
        for first in (0..blocks).step_by(SPAN / ROWS) {
            let mut index = 0;
            for outputs in self.outputs.chunks_exact(2 * blocks) {
                for inputs in self.inputs.chunks_exact(2 * length) {
                    for tap in &strip.taps {
                        unit.clear();
                        for block in first..blocks.min(first + SPAN / ROWS) {
                            let right = [0, length].map(|half| tile(inputs, half + tap + block * ROWS));
                            unit.add_products([&outputs[block], &outputs[blocks + block]], right);
                            ahead.step();
                        }
                        if let Some(last) = waiting.replace(index) {
                            add(&mut self.sums[last], &products);
                        }
                        unit.store(&mut products);
                        index += 1;
                    }
                }
            }
        }
        waiting.into_iter().for_each(|last| add(&mut self.sums[last], &products));
    }

    fn write(&self, Shape { inputs, side, .. }: Shape, dweights: &mut [f32], dbias: &mut [__m512]) {
        let taps = side * side;
        for (output, dweights) in dweights.chunks_exact_mut(inputs * taps).enumerate() {
            for (input, dweights) in dweights.chunks_exact_mut(taps).enumerate() {
                let sums = &self.sums[(output / DEPTH * inputs.div_ceil(DEPTH) + input / DEPTH) * taps..];
                for (dweight, sums) in dweights.iter_mut().zip(sums) {
                    let tile = &sums[output % DEPTH / ROWS][input % DEPTH / ROWS];
                    *dweight = f32::from_bits(tile[output % ROWS].0[input % ROWS]);
                }
            }
        }
        dbias.copy_from_slice(&self.biases[..dbias.len()]);
    }
}

#[target_feature(enable = "avx512bw,avx512bf16")]
fn run_backward(shape: Shape, [x, dy]: [&[Half]; 2], weights: &[f32], dx: &mut [Half], unit: &mut Unit) -> Gradient {
    let Shape { inputs, outputs, .. } = shape;
    let (strip, kernels) = (Strip::new(shape), kernels(shape, weights, true));
    let [mut x_rows, mut dy_rows] = [inputs, outputs]
        .map(|channels| from_fn::<_, 2, _>(|_| vec![Row::default(); channels.div_ceil(DEPTH) * strip.length]));
    let mut gradient = Gradient::new(shape, &strip);
    let (length, halves) = (x.len() / shape.boards, inputs / ROWS);
    for first in (0..shape.boards).step_by(2) {
        let next = [(x, inputs), (dy, outputs), (dx, inputs)];
        let mut ahead = Prefetcher(next.map(|(array, channels)| start(shape.board(array, channels, first + 2))));
        for (board, (x_rows, dy_rows)) in (first..).zip(x_rows.iter_mut().zip(&mut dy_rows)) {
            if board == shape.boards {
                dy_rows.fill(Row::default());
                break;
            }
            let x = shape.board(x, inputs, board);
            strip.gather(x, inputs, true, x_rows);
            strip.gather(shape.board(dy, outputs, board), outputs, false, dy_rows);
            let Some(dx) = dx.get_mut(board * length..(board + 1) * length) else { continue };
            strip.convolve(unit, dy_rows, &kernels, &mut ahead, |point, slice, sums| {
                for (index, sum) in (point * halves + 2 * slice..(point + 1) * halves).zip(sums) {
                    let is_positive = _mm256_cmpgt_epi16(x[index], _mm256_setzero_si256());
                    dx[index] = _mm256_and_si256(cast(_mm512_cvtneps_pbh(sum)), is_positive);
                }
            });
        }
        gradient.gather(&strip, &x_rows, &dy_rows);
        gradient.add(&strip, unit, &mut ahead);
    }
    gradient
}

#[unsafe(no_mangle)]
pub extern "C" fn is_usable() -> bool {
    Amx::detected().is_some()
}

/// `y = convolution(relu(x)) + bias + skip`. `skip` may be absent.
///
/// # Safety
/// Each array is valid and aligned, and `y` overlaps no other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn forward(shape: &Shape, [x, weights, bias, skip, y]: &[Array; 5]) {
    let unit = &mut Amx::detected().expect("it is usable").unit();
    // SAFETY: by the caller's promise, and a processor with AMX has the features.
    unsafe { run_forward(*shape, [x.read(), skip.read()], weights.read(), bias.read(), y.write(), unit) }
}

/// The gradients of [`forward`]. `dx` may be absent.
///
/// # Safety
/// Each array is valid and aligned, and none of the last three overlaps another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backward(shape: &Shape, [x, weights, dy, dx, dweights, dbias]: &[Array; 6]) {
    let unit = &mut Amx::detected().expect("it is usable").unit();
    // SAFETY: by the caller's promise, and a processor with AMX has the features.
    unsafe {
        let gradient = run_backward(*shape, [x.read(), dy.read()], weights.read(), dx.write(), unit);
        gradient.write(*shape, dweights.write(), dbias.write());
    }
}
