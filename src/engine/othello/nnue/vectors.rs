//! The few vector operations of which the NNUE is made, for each instruction set. All give the same results.

use std::array;

use super::weights::CHANNELS;
use crate::rules::othello::Portable;

/// Half of a view's channels.
pub const WORDS: usize = CHANNELS / 2;
/// A byte of an embedding is shifted up by this many bits as it enters the accumulator.
pub const WIDENING: i32 = 2;

pub trait Vectors: Copy + Sync {
    /// A view's channels, in 8 bits each.
    type Bytes: Copy;
    /// Half of them, in 16 bits each.
    type Words: Copy;

    fn bytes(self, numbers: &[i8; CHANNELS]) -> Self::Bytes;
    fn words(self, numbers: &[i16; WORDS]) -> Self::Words;
    fn saturating_sum(self, one: Self::Bytes, other: Self::Bytes) -> Self::Bytes;
    fn widened(self, bytes: Self::Bytes) -> [Self::Words; 2];
    fn wrapping_sum(self, one: Self::Words, other: Self::Words) -> Self::Words;
    fn relu(self, words: Self::Words) -> Self::Words;
    /// The wrapping sum of all the lanes' products.
    fn dot<const N: usize>(self, factors: [[Self::Words; 2]; N]) -> i32;
}

impl Vectors for Portable {
    type Bytes = [i8; CHANNELS];
    type Words = [i16; WORDS];

    #[inline(always)]
    fn bytes(self, numbers: &[i8; CHANNELS]) -> Self::Bytes {
        *numbers
    }

    #[inline(always)]
    fn words(self, numbers: &[i16; WORDS]) -> Self::Words {
        *numbers
    }

    #[inline(always)]
    fn saturating_sum(self, one: Self::Bytes, other: Self::Bytes) -> Self::Bytes {
        array::from_fn(|lane| one[lane].saturating_add(other[lane]))
    }

    #[inline(always)]
    fn widened(self, bytes: Self::Bytes) -> [Self::Words; 2] {
        bytemuck::cast(bytes.map(|byte| i16::from(byte) << WIDENING))
    }

    #[inline(always)]
    fn wrapping_sum(self, one: Self::Words, other: Self::Words) -> Self::Words {
        array::from_fn(|lane| one[lane].wrapping_add(other[lane]))
    }

    #[inline(always)]
    fn relu(self, words: Self::Words) -> Self::Words {
        words.map(|word| word.max(0))
    }

    #[inline(always)]
    fn dot<const N: usize>(self, factors: [[Self::Words; 2]; N]) -> i32 {
        let mut sum = 0i32;
        for [one, other] in factors {
            for lane in 0..WORDS {
                sum = sum.wrapping_add(i32::from(one[lane]) * i32::from(other[lane]));
            }
        }
        sum
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{CHANNELS, Vectors, WIDENING, WORDS};
    use crate::rules::othello::x86::Avx2;

    impl Vectors for Avx2 {
        type Bytes = __m256i;
        type Words = __m256i;

        #[inline(always)]
        fn bytes(self, numbers: &[i8; CHANNELS]) -> __m256i {
            cast(*numbers)
        }

        #[inline(always)]
        fn words(self, numbers: &[i16; WORDS]) -> __m256i {
            cast(*numbers)
        }

        #[inline(always)]
        fn saturating_sum(self, one: __m256i, other: __m256i) -> __m256i {
            // SAFETY: `self` exists, so the processor has AVX2.
            unsafe { _mm256_adds_epi8(one, other) }
        }

        #[inline(always)]
        fn widened(self, bytes: __m256i) -> [__m256i; 2] {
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
        fn wrapping_sum(self, one: __m256i, other: __m256i) -> __m256i {
            // SAFETY: `self` exists, so the processor has AVX2.
            unsafe { _mm256_add_epi16(one, other) }
        }

        #[inline(always)]
        fn relu(self, words: __m256i) -> __m256i {
            // SAFETY: `self` exists, so the processor has AVX2.
            unsafe { _mm256_max_epi16(words, _mm256_setzero_si256()) }
        }

        #[inline(always)]
        fn dot<const N: usize>(self, factors: [[__m256i; 2]; N]) -> i32 {
            let mut sums = cast([0i32; 8]);
            for [one, other] in factors {
                // SAFETY: `self` exists, so the processor has AVX2.
                sums = unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(one, other)) };
            }
            cast::<_, [i32; 8]>(sums).into_iter().fold(0, i32::wrapping_add)
        }
    }
}
