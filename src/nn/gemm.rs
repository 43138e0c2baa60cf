//! GEMM, the matrix product at the heart of every layer: in floats, or quantised to pairs of 16-bit integers.
//!
//! Either way a word of a row meets a word of weights for each of 16 outputs. A pair holds channels `i` and `i + 8`
//! of 16, and one instruction multiplies both, which doubles the speed and halves the memory.

use super::simd::{F32x8, LANES, Lanes, ROUNDER};

/// The outputs that are made together.
pub const PANEL: usize = 2 * LANES;
pub type Panel = [F32x8; 2];
/// The weights for eight words of a row.
pub type Slab = [Panel; LANES];

/// Integer rows and columns are scaled to at most these Euclidean lengths. By Cauchy and Schwarz their product
/// then fits 31 bits, with room for the rounding of 4096 channels.
pub const ROW_LENGTH: f32 = 32_760.0;
const COLUMN_LENGTH: f32 = 65_000.0;
/// Four kilobytes.
pub const PREFETCH_DISTANCE: usize = 128;

/// Appends the weights of a panel, given by input, as slabs. Returns each output's scale, which is 1 unless they are
/// quantised, to integers up to `largest`.
#[inline(always)]
pub fn pack<L: Lanes>(lanes: L, weights: &[Panel], largest: Option<f32>, packed: &mut Vec<Panel>) -> Panel {
    let Some(largest) = largest else {
        packed.extend(weights);
        return bytemuck::cast([1f32; PANEL]);
    };
    let zero = lanes.splat(0.0);
    let (mut squares, mut most) = ([zero; 2], [lanes.splat(1e-30); 2]);
    for input in weights {
        for half in 0..2 {
            let weight = lanes.load(&input[half]);
            squares[half] = squares[half] + weight * weight;
            most[half] = lanes.max(most[half], lanes.max(weight, zero - weight));
        }
    }
    let mut scales = [zero; 2];
    for half in 0..2 {
        scales[half] =
            lanes.max(most[half] / lanes.splat(largest), lanes.sqrt(squares[half]) / lanes.splat(COLUMN_LENGTH));
    }
    for inputs in weights.as_chunks::<PANEL>().0 {
        let mut slab = Slab::default();
        for (word, pairs) in slab.iter_mut().enumerate() {
            for half in 0..2 {
                let low = lanes.load(&inputs[word][half]) / scales[half] + lanes.splat(ROUNDER);
                let high = lanes.load(&inputs[word + LANES][half]) / scales[half] + lanes.splat(ROUNDER);
                pairs[half] = lanes.store(lanes.pair(low, high));
            }
        }
        packed.extend(slab);
    }
    [lanes.store(scales[0]), lanes.store(scales[1])]
}

/// One matrix product: some rows with the weights of one panel.
pub struct Gemm<'a> {
    /// For each slab, `stride` apart, eight words of every row.
    pub rows: &'a [F32x8],
    pub stride: usize,
    /// One for each row, though only quantised rows use them.
    pub row_scales: &'a [f32],
    pub slabs: &'a [Slab],
    pub scales: &'a Panel,
}

impl Gemm<'_> {
    /// Writes the result for each row to every `step`th item of `out`.
    #[inline(always)]
    pub fn write<L: Lanes, const QUANTISED: bool>(&self, lanes: L, out: &mut [Panel], step: usize) {
        let mut first = 0;
        let count = self.row_scales.len();
        while first < count {
            // The sums of five rows fill the registers. With fewer than three, the weights' loads hold the work up.
            first += match count - first {
                1 => self.write_rows::<L, QUANTISED, 1>(lanes, first, out, step),
                2 => self.write_rows::<L, QUANTISED, 2>(lanes, first, out, step),
                3 | 6 => self.write_rows::<L, QUANTISED, 3>(lanes, first, out, step),
                4 | 7 | 8 | 12 | 16 => self.write_rows::<L, QUANTISED, 4>(lanes, first, out, step),
                _ => self.write_rows::<L, QUANTISED, 5>(lanes, first, out, step),
            };
        }
    }

    #[inline(always)]
    fn write_rows<L: Lanes, const QUANTISED: bool, const ROWS: usize>(
        &self,
        lanes: L,
        first: usize,
        out: &mut [Panel],
        step: usize,
    ) -> usize {
        let mut sums = [[lanes.splat(0.0); 2]; ROWS];
        for (index, slab) in self.slabs.iter().enumerate() {
            let rows = &self.rows[index * self.stride + first..][..ROWS];
            for (word, weights) in slab.iter().enumerate() {
                // The weights are read in order, and are too many to stay in the nearer caches.
                lanes.prefetch(weights.as_ptr().wrapping_add(PREFETCH_DISTANCE));
                let weights = [lanes.load(&weights[0]), lanes.load(&weights[1])];
                for row in 0..ROWS {
                    let input = lanes.splat(rows[row].0[word]);
                    for half in 0..2 {
                        sums[row][half] = match QUANTISED {
                            true => lanes.add_pair_products(input, weights[half], sums[row][half]),
                            false => lanes.mul_add(input, weights[half], sums[row][half]),
                        };
                    }
                }
            }
        }
        self.store::<L, QUANTISED, ROWS>(lanes, sums, first, out, step);
        ROWS
    }

    #[inline(always)]
    pub fn store<L: Lanes, const QUANTISED: bool, const ROWS: usize>(
        &self,
        lanes: L,
        sums: [[L::Vector; 2]; ROWS],
        first: usize,
        out: &mut [Panel],
        step: usize,
    ) {
        let scales = [lanes.load(&self.scales[0]), lanes.load(&self.scales[1])];
        for (row, &scale) in self.row_scales[first..][..ROWS].iter().enumerate() {
            let out = &mut out[(first + row) * step];
            let scale = lanes.splat(scale);
            for half in 0..2 {
                let sum = sums[row][half];
                out[half] = lanes.store(if QUANTISED { lanes.to_floats(sum) * scale * scales[half] } else { sum });
            }
        }
    }
}
