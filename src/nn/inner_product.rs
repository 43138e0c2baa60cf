//! Winograd's inner product (1968), which trades half of a matrix product's multiplications for additions.
//!
//! `a * c + b * d` is `(a + d) * (b + c) - a * b - c * d`. The last two terms depend on the row alone and on the
//! weights alone, so they are summed once, as corrections. Processors have more units that add integers than units that
//! multiply them. The result is exactly that of [`Gemm::write`], provided that no number is beyond [`LARGEST`].

use super::gemm::{Gemm, Panel, Slab};
use super::simd::{F32x8, LANES, Lanes};

/// The sum of two such numbers still fits 16 bits.
pub const LARGEST: f32 = 16_380.0;

/// The rows whose sums fill the registers. A tile's words lie together, by slab and then by row, and so are read in
/// the order in which the processor fetches them.
pub const TILE: usize = 4;
pub type TileSlab = [F32x8; TILE];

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
    /// Does what [`Gemm::write`] does with quantised numbers, if the rows lie in whole [tiles](TILE).
    #[inline(always)]
    pub fn write<L: Lanes>(&self, lanes: L, gemm: &Gemm, out: &mut [Panel], step: usize) {
        let count = self.rows.len();
        let last = count / TILE * TILE;
        for first in (0..last).step_by(TILE) {
            self.write_rows::<L, TILE>(lanes, gemm, first, out, step);
        }
        match count - last {
            0 => {}
            1 => self.write_rows::<L, 1>(lanes, gemm, last, out, step),
            2 => self.write_rows::<L, 2>(lanes, gemm, last, out, step),
            _ => self.write_rows::<L, 3>(lanes, gemm, last, out, step),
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
    ) {
        let mut sums = [[lanes.splat(0.0); 2]; ROWS];
        for (sums, &correction) in sums.iter_mut().zip(&self.rows[first..][..ROWS]) {
            for (sum, column) in sums.iter_mut().zip(self.columns) {
                *sum = lanes.add_integers(lanes.splat(correction), lanes.load(column));
            }
        }
        let tile = &gemm.rows[first * gemm.slabs.len()..].as_chunks().0[..gemm.slabs.len()];
        // The next panel's weights follow these. Each tile fetches an eighth of them.
        let ahead = size_of_val(gemm.slabs) + first / TILE % LANES * size_of::<Panel>();
        match sums.as_mut_slice().try_into() {
            Ok(whole_tile) => lanes.add_tile_products(tile, gemm.slabs, ahead, whole_tile),
            Err(_) => add_products(lanes, tile, gemm.slabs, &mut sums),
        }
        gemm.store::<L, true, ROWS>(lanes, sums, first, out, step);
    }
}

/// Adds `(a + d) * (b + c)` to the sums of a tile's first rows.
#[inline(always)]
pub fn add_products<L: Lanes, const ROWS: usize>(
    lanes: L,
    tile: &[TileSlab],
    slabs: &[Slab],
    sums: &mut [[L::Vector; 2]; ROWS],
) {
    for (rows, slab) in tile.iter().zip(slabs) {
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
}
