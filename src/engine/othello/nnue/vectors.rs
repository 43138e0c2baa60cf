//! The few vector operations of which the NNUE is made. Every instruction set gives the results of the portable code.

use std::array;

use bytemuck::{Pod, Zeroable};

use super::weights::{CHANNELS, Embedding, SQUARE_CHANNELS};
use crate::rules::othello::Portable;

/// A byte of an embedding is shifted up by this many bits as it enters the accumulator.
pub const WIDENING: i32 = 2;

/// The embeddings that one reading gives to its two views: a cache line.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub struct Pair(pub [Embedding; 2]);

pub trait Vectors: Copy + Sync {
    /// A view's channels, in 8 bits each.
    type Bytes: Pod;
    /// The same, in 16 bits each.
    type Words: Pod;

    #[inline(always)]
    fn words(self, numbers: &[i16; CHANNELS]) -> Self::Words {
        bytemuck::cast(*numbers)
    }
    /// The remaining channels are zero.
    fn first_words(self, numbers: &[i16; SQUARE_CHANNELS]) -> Self::Words;
    fn saturating_sums(self, views: [Self::Bytes; 2], pair: &Pair) -> [Self::Bytes; 2];
    fn widened(self, bytes: Self::Bytes) -> Self::Words;
    fn wrapping_sum(self, one: Self::Words, other: Self::Words) -> Self::Words;
    fn negated(self, words: Self::Words) -> Self::Words;
    fn relu(self, words: Self::Words) -> Self::Words;
    /// The wrapping sum of all the lanes' products.
    fn dot<const N: usize>(self, factors: [[Self::Words; 2]; N]) -> i32;
}

#[inline(always)]
pub fn saturating_sum(one: &Embedding, other: &Embedding) -> Embedding {
    array::from_fn(|lane| one[lane].saturating_add(other[lane]))
}

impl Vectors for Portable {
    type Bytes = Embedding;
    type Words = [i16; CHANNELS];

    #[inline(always)]
    fn first_words(self, numbers: &[i16; SQUARE_CHANNELS]) -> Self::Words {
        bytemuck::cast([*numbers, [0; SQUARE_CHANNELS]])
    }

    #[inline(always)]
    fn saturating_sums(self, views: [Embedding; 2], Pair(pair): &Pair) -> [Embedding; 2] {
        [saturating_sum(&views[0], &pair[0]), saturating_sum(&views[1], &pair[1])]
    }

    #[inline(always)]
    fn widened(self, bytes: Embedding) -> Self::Words {
        bytes.map(|byte| i16::from(byte) << WIDENING)
    }

    #[inline(always)]
    fn wrapping_sum(self, one: Self::Words, other: Self::Words) -> Self::Words {
        array::from_fn(|lane| one[lane].wrapping_add(other[lane]))
    }

    #[inline(always)]
    fn negated(self, words: Self::Words) -> Self::Words {
        words.map(i16::wrapping_neg)
    }

    #[inline(always)]
    fn relu(self, words: Self::Words) -> Self::Words {
        words.map(|word| word.max(0))
    }

    #[inline(always)]
    fn dot<const N: usize>(self, factors: [[Self::Words; 2]; N]) -> i32 {
        let mut sum = 0i32;
        for [one, other] in factors {
            for lane in 0..CHANNELS {
                sum = sum.wrapping_add(i32::from(one[lane]) * i32::from(other[lane]));
            }
        }
        sum
    }
}
