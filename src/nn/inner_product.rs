//! Winograd's inner product (1968), which trades half of a matrix product's multiplications for additions.
//!
//! `a * c + b * d` is `(a + d) * (b + c) - a * b - c * d`. The last two terms depend on the row alone and on the
//! weights alone, so they are summed once, as corrections. Processors have more units that add integers than units that
//! multiply them. The result is exactly that of [`Gemm::write`], provided that no number is beyond [`LARGEST`].

use super::gemm::{Gemm, Panel};
use super::simd::{F32x8, LANES, Lanes};

/// The sum of two such numbers still fits 16 bits.
pub const LARGEST: f32 = 16_380.0;

/// The bits of 32-bit integers, which are added to the sums.
pub struct Corrections<'a> {
    pub rows: &'a [f32],
    pub columns: &'a Panel,
}

/// A row's correction, given the sum over its slabs of each word's product with its neighbour.
#[inline(always)]
pub fn row_correction(products: F32x8) -> f32 {
    let even_lanes = products.0.iter().step_by(2);
    f32::from_bits(even_lanes.fold(0u32, |sum, product| sum.wrapping_sub(product.to_bits())))
}

#[inline(always)]
pub fn column_corrections<L: Lanes>(lanes: L, words: &[Panel]) -> Panel {
    let mut sums = [lanes.splat(0.0); 2];
    for [even, odd] in words.as_chunks().0 {
        for half in 0..2 {
            sums[half] = lanes.add_pair_products(lanes.load(&even[half]), lanes.load(&odd[half]), sums[half]);
        }
    }
    let negated = |sums: F32x8| F32x8(sums.0.map(|sum| f32::from_bits(sum.to_bits().wrapping_neg())));
    [negated(lanes.store(sums[0])), negated(lanes.store(sums[1]))]
}

impl Corrections<'_> {
    /// Does what [`Gemm::write`] does with quantised numbers.
    #[inline(always)]
    pub fn write<L: Lanes>(&self, lanes: L, gemm: &Gemm, out: &mut [Panel], step: usize) {
        // The sums of four rows fill the registers. Three are nearly as fast, so those take what is left over.
        let count = self.rows.len();
        let in_fours = count.saturating_sub(3 * (count.next_multiple_of(4) - count));
        let mut first = 0;
        while first < in_fours {
            first += self.write_rows::<L, 4>(lanes, gemm, first, out, step);
        }
        while first + 3 <= count {
            first += self.write_rows::<L, 3>(lanes, gemm, first, out, step);
        }
        while first < count {
            first += self.write_rows::<L, 1>(lanes, gemm, first, out, step);
        }
    }

    #[inline(always)]
    fn write_rows<L: Lanes, const ROWS: usize>(
        &self,
        lanes: L,
        gemm: &Gemm,
        first: usize,
        out: &mut [Panel],
        step: usize,
    ) -> usize {
        let mut sums = [[lanes.splat(0.0); 2]; ROWS];
        for (sums, &correction) in sums.iter_mut().zip(&self.rows[first..][..ROWS]) {
            for (sum, column) in sums.iter_mut().zip(self.columns) {
                *sum = lanes.add_integers(lanes.splat(correction), lanes.load(column));
            }
        }
        // The next panel's weights follow these. Each group of rows fetches an eighth of them.
        let ahead = gemm.slabs.len() * LANES + first / 4 % LANES;
        for (index, slab) in gemm.slabs.iter().enumerate() {
            let rows = &gemm.rows[index * gemm.stride + first..][..ROWS];
            lanes.prefetch(slab.as_ptr().wrapping_add(ahead).cast());
            for (pair, [even, odd]) in slab.as_chunks().0.iter().enumerate() {
                let c = [lanes.load(&even[0]), lanes.load(&even[1])];
                let d = [lanes.load(&odd[0]), lanes.load(&odd[1])];
                for row in 0..ROWS {
                    let (a, b) = (lanes.splat(rows[row].0[2 * pair]), lanes.splat(rows[row].0[2 * pair + 1]));
                    for half in 0..2 {
                        let (left, right) = (lanes.add_pairs(a, d[half]), lanes.add_pairs(b, c[half]));
                        sums[row][half] = lanes.add_pair_products(left, right, sums[row][half]);
                    }
                }
            }
        }
        gemm.store::<L, true, ROWS>(lanes, sums, first, out, step);
        ROWS
    }
}
