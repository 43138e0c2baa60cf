//! Bitboards, or sets of squares as bits: one machine word, or several for larger boards.

use std::array;
use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::keys;

/// A fixed-width set of bits. Shifts are by 1 to 63 places.
pub trait Bits:
    Copy
    + Eq
    + Debug
    + Send
    + Sync
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const EMPTY: Self;

    /// The set that holds only this index.
    fn bit(index: u32) -> Self;
    /// The low words of a longer set.
    fn from_words(words: &[u64]) -> Self;
    fn count(self) -> u32;
    /// Removes and returns the lowest index.
    fn pop(&mut self) -> Option<u32>;
    /// A hash of the bits and the seed.
    fn hash(self, seed: u64) -> u64;

    #[inline(always)]
    fn any(self) -> bool {
        self != Self::EMPTY
    }

    #[inline(always)]
    fn has(self, index: u32) -> bool {
        (self & Self::bit(index)).any()
    }

    #[inline(always)]
    fn indices(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || self.pop())
    }
}

impl Bits for u64 {
    const EMPTY: u64 = 0;

    #[inline(always)]
    fn bit(index: u32) -> u64 {
        1 << index
    }

    fn from_words(words: &[u64]) -> u64 {
        words[0]
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.count_ones()
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        let index = (*self != 0).then(|| self.trailing_zeros())?;
        *self &= *self - 1;
        Some(index)
    }

    #[inline(always)]
    fn hash(self, seed: u64) -> u64 {
        keys::mix(self ^ seed)
    }
}

/// `N` words of bits, the lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide<const N: usize>(pub [u64; N]);

impl<const N: usize> Bits for Wide<N> {
    const EMPTY: Self = Wide([0; N]);

    #[inline]
    fn bit(index: u32) -> Self {
        Wide(array::from_fn(|word| u64::from(word as u32 == index / 64) << (index % 64)))
    }

    fn from_words(words: &[u64]) -> Self {
        Wide(array::from_fn(|word| words[word]))
    }

    #[inline]
    fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        self.0.iter_mut().zip(0..).find_map(|(word, n)| Some(64 * n + word.pop()?))
    }

    #[inline]
    fn hash(self, seed: u64) -> u64 {
        self.0.iter().fold(seed, |hash, word| word.hash(hash))
    }

    #[inline]
    fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }
}

macro_rules! word_by_word {
    ($($name:ident $method:ident),*) => {$(
        impl<const N: usize> $name for Wide<N> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Wide(array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const N: usize> Not for Wide<N> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Wide(array::from_fn(|word| !self.0[word]))
    }
}

impl<const N: usize> Shl<u32> for Wide<N> {
    type Output = Self;

    #[inline]
    fn shl(self, by: u32) -> Self {
        Wide(array::from_fn(|word| self.0[word] << by | if word > 0 { self.0[word - 1] >> (64 - by) } else { 0 }))
    }
}

impl<const N: usize> Shr<u32> for Wide<N> {
    type Output = Self;

    #[inline]
    fn shr(self, by: u32) -> Self {
        Wide(array::from_fn(|word| self.0[word] >> by | if word + 1 < N { self.0[word + 1] << (64 - by) } else { 0 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_words_act_like_one_long_number() {
        let wide = |n: u128| Wide([n as u64, (n >> 64) as u64]);
        for seed in 0..200 {
            let n = u128::from(keys::mix(seed)) << 64 | u128::from(keys::mix(!seed));
            let by = seed as u32 % 63 + 1;
            assert_eq!(wide(n) << by, wide(n << by));
            assert_eq!(wide(n) >> by, wide(n >> by));
            assert_eq!(wide(n).count(), n.count_ones());
            assert!(wide(n).indices().eq((0..128).filter(|i| n >> i & 1 == 1)));
        }
    }
}
