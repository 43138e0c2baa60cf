//! The inner loop of a matrix product on AVX-512, where one register holds a whole panel.
//!
//! It adds the same numbers in the same order as the narrow loop, so its results are the same to the bit.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::nn::gemm::{Gemm, PREFETCH_DISTANCE, Panel};
use crate::platform::{Feature, Simd};

/// The proof that the processor has AVX-512 with its instructions for neural networks.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn within(allowed: Simd) -> Option<Avx512> {
        allowed.has(Feature::Avx512).then_some(Avx512(()))
    }

    /// Does what [`Gemm::write`] does.
    pub fn write<const QUANTISED: bool>(self, gemm: &Gemm, out: &mut [Panel], step: usize) {
        // SAFETY: `self` exists, so the processor has both features.
        unsafe { write::<QUANTISED>(gemm, out, step) }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn write<const QUANTISED: bool>(gemm: &Gemm, out: &mut [Panel], step: usize) {
    let mut first = 0;
    let count = gemm.row_scales.len();
    while first < count {
        // Eight sums at once hide the wait for each one's last addition.
        first += match count - first {
            1 => write_rows::<QUANTISED, 1>(gemm, first, out, step),
            2 | 3 => write_rows::<QUANTISED, 2>(gemm, first, out, step),
            4..8 => write_rows::<QUANTISED, 4>(gemm, first, out, step),
            left if left % 8 == 0 => write_rows::<QUANTISED, 8>(gemm, first, out, step),
            _ => write_rows::<QUANTISED, 9>(gemm, first, out, step),
        };
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
#[inline]
fn write_rows<const QUANTISED: bool, const ROWS: usize>(
    gemm: &Gemm,
    first: usize,
    out: &mut [Panel],
    step: usize,
) -> usize {
    let mut sums = [_mm512_setzero_ps(); ROWS];
    for (index, slab) in gemm.slabs.iter().enumerate() {
        let rows = &gemm.rows[index * gemm.stride + first..][..ROWS];
        for (word, weights) in slab.iter().enumerate() {
            _mm_prefetch::<_MM_HINT_T0>(weights.as_ptr().wrapping_add(PREFETCH_DISTANCE).cast());
            for row in 0..ROWS {
                let input = _mm512_set1_ps(rows[row].0[word]);
                sums[row] = match QUANTISED {
                    true => cast(_mm512_dpwssd_epi32(cast(sums[row]), cast(*weights), cast(input))),
                    false => _mm512_fmadd_ps(input, cast(*weights), sums[row]),
                };
            }
        }
    }
    for (row, &scale) in gemm.row_scales[first..][..ROWS].iter().enumerate() {
        let scaled = |sum| _mm512_mul_ps(_mm512_mul_ps(sum, _mm512_set1_ps(scale)), cast(*gemm.scales));
        out[(first + row) * step] =
            cast(if QUANTISED { scaled(_mm512_cvtepi32_ps(cast(sums[row]))) } else { sums[row] });
    }
    ROWS
}
