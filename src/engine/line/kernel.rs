//! SIMD kernels for the threat maps and the NNUE, each beside its portable twin. All give the same results.

use super::crossing::Threats;
#[cfg(target_arch = "x86_64")]
use crate::platform::Feature;
use crate::platform::Simd;

/// A layer's weights for two neighbouring inputs, output by output.
pub type Pairs<const OUTPUTS: usize> = [[i16; 2]; OUTPUTS];

/// The instructions to use. It never names any that the processor lacks.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(Simd);

impl Kernel {
    pub fn new(simd: Simd) -> Kernel {
        Kernel(simd)
    }

    /// Runs portable code that is inlined into `work`, compiled for these instructions.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.run(work)
    }

    /// The greatest item, after its index.
    #[inline(always)]
    pub fn argmax<T: Copy + Ord>(self, items: &[T]) -> Option<(usize, T)> {
        self.run(
            #[inline(always)]
            || {
                let mut most = *items.first()?;
                for &item in items {
                    most = if item > most { item } else { most };
                }
                Some((items.iter().position(|&item| item == most)?, most))
            },
        )
    }

    /// All the threats that any point has.
    #[inline(always)]
    pub fn gather(self, rows: &[[Threats; 32]]) -> Threats {
        #[cfg(target_arch = "x86_64")]
        if self.0.has(Feature::Avx2) {
            // SAFETY: a `Simd` has only what the processor has, here AVX2.
            return unsafe { x86::gather(rows) };
        }
        rows.as_flattened().iter().fold(Threats::NONE, |all, &threats| all | threats)
    }

    /// For each row, a bit for each point that has any of the wanted threats.
    #[inline(always)]
    pub fn find(self, rows: &[[Threats; 32]], wanted: Threats, found: &mut [u32]) {
        #[cfg(target_arch = "x86_64")]
        if self.0.has(Feature::Avx2) {
            // SAFETY: a `Simd` has only what the processor has, here AVX2.
            return unsafe { x86::find(rows, wanted, found) };
        }
        for (row, found) in rows.iter().zip(found) {
            // Most rows have nothing, which the compiler can tell with the vectors of any processor.
            if row.iter().fold(Threats::NONE, |all, &threats| all | threats).has(wanted) {
                *found = row.iter().rev().fold(0, |bits, threats| bits << 1 | u32::from(threats.has(wanted)));
            }
        }
    }

    /// A fully connected layer: adds the weighted inputs to each output. Sums wrap round, so that no weights file can
    /// cause a panic.
    #[inline(always)]
    pub fn affine<const N: usize>(self, inputs: &[i16], weights: &[Pairs<N>], outputs: &mut [i32; N]) {
        #[cfg(target_arch = "x86_64")]
        if self.0.has(Feature::Avx2) {
            // SAFETY: a `Simd` has only what the processor has, here AVX2.
            return unsafe { x86::affine(inputs, weights, outputs) };
        }
        for (&[first, second], weights) in inputs.as_chunks().0.iter().zip(weights) {
            for (output, &[for_first, for_second]) in outputs.iter_mut().zip(weights) {
                let products = [i32::from(first) * i32::from(for_first), i32::from(second) * i32::from(for_second)];
                *output = output.wrapping_add(products[0]).wrapping_add(products[1]);
            }
        }
    }

    /// The dot product of the weights with the ReLU of the inputs.
    #[inline(always)]
    pub fn relu_dot<const N: usize>(self, inputs: &[i16; N], weights: &[i16; N]) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if self.0.has(Feature::Avx2) {
            // SAFETY: a `Simd` has only what the processor has, here AVX2.
            return unsafe { x86::relu_dot(inputs, weights) };
        }
        let product = |(&input, &weight): (&i16, &i16)| i32::from(input.max(0)) * i32::from(weight);
        inputs.iter().zip(weights).map(product).fold(0, i32::wrapping_add)
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Pairs, Threats};

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn gather(rows: &[[Threats; 32]]) -> Threats {
        let mut all = _mm256_setzero_si256();
        for &row in rows {
            all = _mm256_or_si256(all, cast(row));
        }
        let half = _mm_or_si128(_mm256_castsi256_si128(all), _mm256_extracti128_si256::<1>(all));
        let word = _mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half)));
        Threats([32, 16, 8].into_iter().fold(word, |word, by| word | word >> by) as u8)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn find(rows: &[[Threats; 32]], wanted: Threats, found: &mut [u32]) {
        for (&row, found) in rows.iter().zip(found) {
            let common = _mm256_and_si256(cast(row), _mm256_set1_epi8(wanted.0 as i8));
            *found = !_mm256_movemask_epi8(_mm256_cmpeq_epi8(common, _mm256_setzero_si256())) as u32;
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn affine<const N: usize>(inputs: &[i16], weights: &[Pairs<N>], outputs: &mut [i32; N]) {
        const { assert!(N.is_multiple_of(8)) };
        let mut sums = *outputs;
        for (&pair, weights) in inputs.as_chunks::<2>().0.iter().zip(weights) {
            let pair = _mm256_set1_epi32(cast(pair));
            for (sums, &weights) in sums.as_chunks_mut::<8>().0.iter_mut().zip(weights.as_chunks::<8>().0) {
                *sums = cast(_mm256_add_epi32(cast(*sums), _mm256_madd_epi16(pair, cast(weights))));
            }
        }
        *outputs = sums;
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn relu_dot<const N: usize>(inputs: &[i16; N], weights: &[i16; N]) -> i32 {
        const { assert!(N.is_multiple_of(16)) };
        let mut sums = _mm256_setzero_si256();
        for (&inputs, &weights) in inputs.as_chunks::<16>().0.iter().zip(weights.as_chunks::<16>().0) {
            let positive = _mm256_max_epi16(cast(inputs), _mm256_setzero_si256());
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(positive, cast(weights)));
        }
        let four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
        let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
        _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
    }
}
