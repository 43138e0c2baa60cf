//! The NNUE's [`Vectors`] with AVX2, and with AVX-512, where one register holds a whole pair or a whole view.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::vectors::{Pair, Vectors, WIDENING};
use super::weights::SQUARE_CHANNELS;
use crate::rules::othello::x86::{Avx2, Avx512};

impl Vectors for Avx2 {
    type Bytes = __m256i;
    type Words = [__m256i; 2];

    #[inline(always)]
    fn first_words(self, numbers: &[i16; SQUARE_CHANNELS]) -> Self::Words {
        [cast(*numbers), cast([0; 8])]
    }

    #[inline(always)]
    fn saturating_sums(self, views: [__m256i; 2], Pair(pair): &Pair) -> [__m256i; 2] {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { [_mm256_adds_epi8(views[0], cast(pair[0])), _mm256_adds_epi8(views[1], cast(pair[1]))] }
    }

    #[inline(always)]
    fn widened(self, bytes: __m256i) -> Self::Words {
        let [low, high]: [__m128i; 2] = cast(bytes);
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe {
            [
                _mm256_slli_epi16::<WIDENING>(_mm256_cvtepi8_epi16(low)),
                _mm256_slli_epi16::<WIDENING>(_mm256_cvtepi8_epi16(high)),
            ]
        }
    }

    #[inline(always)]
    fn wrapping_sum(self, one: Self::Words, other: Self::Words) -> Self::Words {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { [_mm256_add_epi16(one[0], other[0]), _mm256_add_epi16(one[1], other[1])] }
    }

    #[inline(always)]
    fn negated(self, [low, high]: Self::Words) -> Self::Words {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { [_mm256_sub_epi16(_mm256_setzero_si256(), low), _mm256_sub_epi16(_mm256_setzero_si256(), high)] }
    }

    #[inline(always)]
    fn relu(self, [low, high]: Self::Words) -> Self::Words {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { [_mm256_max_epi16(low, _mm256_setzero_si256()), _mm256_max_epi16(high, _mm256_setzero_si256())] }
    }

    #[inline(always)]
    fn dot<const N: usize>(self, factors: [[Self::Words; 2]; N]) -> i32 {
        let mut sums = cast([0; 8]);
        for [one, other] in factors {
            for half in 0..2 {
                // SAFETY: `self` exists, so the processor has AVX2.
                sums = unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(one[half], other[half])) };
            }
        }
        cast::<_, [i32; 8]>(sums).into_iter().fold(0, i32::wrapping_add)
    }
}

impl Vectors for Avx512 {
    type Bytes = __m256i;
    type Words = __m512i;

    #[inline(always)]
    fn first_words(self, numbers: &[i16; SQUARE_CHANNELS]) -> __m512i {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe { _mm512_zextsi256_si512(cast(*numbers)) }
    }

    /// While the same two views go together, the compiler leaves them joined.
    #[inline(always)]
    fn saturating_sums(self, [low, high]: [__m256i; 2], Pair(pair): &Pair) -> [__m256i; 2] {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe {
            let sums = _mm512_adds_epi8(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high), cast(*pair));
            [_mm512_castsi512_si256(sums), _mm512_extracti64x4_epi64::<1>(sums)]
        }
    }

    #[inline(always)]
    fn widened(self, bytes: __m256i) -> __m512i {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe { _mm512_slli_epi16::<{ WIDENING as u32 }>(_mm512_cvtepi8_epi16(bytes)) }
    }

    #[inline(always)]
    fn wrapping_sum(self, one: __m512i, other: __m512i) -> __m512i {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe { _mm512_add_epi16(one, other) }
    }

    #[inline(always)]
    fn negated(self, words: __m512i) -> __m512i {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe { _mm512_sub_epi16(_mm512_setzero_si512(), words) }
    }

    #[inline(always)]
    fn relu(self, words: __m512i) -> __m512i {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe { _mm512_max_epi16(words, _mm512_setzero_si512()) }
    }

    #[inline(always)]
    fn dot<const N: usize>(self, factors: [[__m512i; 2]; N]) -> i32 {
        let mut sums = cast([0; 16]);
        for [one, other] in factors {
            // SAFETY: `self` exists, so the processor has AVX-512.
            sums = unsafe { _mm512_add_epi32(sums, _mm512_madd_epi16(one, other)) };
        }
        // SAFETY: as above.
        unsafe { _mm512_reduce_add_epi32(sums) }
    }
}
