//! Eight bitboards in one AVX-512 register, with the operators of one. A `u8` is a set of lanes.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use bytemuck::cast;

use super::Avx512;

/// It can only be made from the kernel that it holds, so it proves the same of the processor.
#[derive(Clone, Copy)]
pub struct Eight(__m512i, Avx512);

/// Calls instructions on behalf of an [`Eight`] or an [`Avx512`].
macro_rules! avx512 {
    ($call:expr) => {
        // SAFETY: every use is in a method of one of those types, so the processor has the kernel's features.
        unsafe { $call }
    };
}

impl Avx512 {
    #[inline(always)]
    pub(super) fn splat(self, bits: u64) -> Eight {
        self.lanes([bits; 8])
    }

    #[inline(always)]
    pub(super) fn lanes(self, lanes: [u64; 8]) -> Eight {
        Eight(cast(lanes), self)
    }

    /// The lowest eight squares of a set, and then zeros.
    #[inline(always)]
    pub(super) fn listed(self, squares: u64) -> Eight {
        let all: [u8; 64] = std::array::from_fn(|square| square as u8);
        let packed = avx512!(_mm512_maskz_compress_epi8(squares, cast(all)));
        Eight(avx512!(_mm512_cvtepu8_epi64(_mm512_castsi512_si128(packed))), self)
    }

    /// The squares of a set that lie in some lanes of its [list](Self::listed).
    #[inline(always)]
    pub(super) fn among(self, squares: u64, lanes: u8) -> u64 {
        avx512!(_pdep_u64(lanes.into(), squares))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $instruction:ident,)*) => {$(
        impl $operator for Eight {
            type Output = Eight;

            #[inline(always)]
            fn $method(self, other: Eight) -> Eight {
                Eight(avx512!($instruction(self.0, other.0)), self.1)
            }
        }

        impl $operator<u64> for Eight {
            type Output = Eight;

            #[inline(always)]
            fn $method(self, other: u64) -> Eight {
                self.$method(self.1.splat(other))
            }
        }
    )*};
}

operators! {
    Add add _mm512_add_epi64,
    Sub sub _mm512_sub_epi64,
    BitAnd bitand _mm512_and_si512,
    BitOr bitor _mm512_or_si512,
    BitXor bitxor _mm512_xor_si512,
    Shl shl _mm512_sllv_epi64,
    Shr shr _mm512_srlv_epi64,
}

impl Not for Eight {
    type Output = Eight;

    #[inline(always)]
    fn not(self) -> Eight {
        self ^ !0
    }
}

impl Eight {
    #[inline(always)]
    pub fn count(self) -> Eight {
        Eight(avx512!(_mm512_popcnt_epi64(self.0)), self.1)
    }

    /// The highest bit of each lane, or bit 63 if it has none.
    #[inline(always)]
    pub fn highest(self) -> Eight {
        Eight(avx512!(_mm512_rorv_epi64(self.1.splat(1 << 63).0, _mm512_lzcnt_epi64(self.0))), self.1)
    }

    /// All that lies below each lane's one bit, or nothing if it has none.
    #[inline(always)]
    pub fn below(self) -> Eight {
        Eight(avx512!(_mm512_max_epi64((self - 1).0, self.1.splat(0).0)), self.1)
    }

    /// The lanes that are not zero.
    #[inline(always)]
    pub fn any(self) -> u8 {
        avx512!(_mm512_test_epi64_mask(self.0, self.0))
    }

    /// The lanes that hold a greater signed number.
    #[inline(always)]
    pub fn exceeds(self, number: i32) -> u8 {
        avx512!(_mm512_cmpgt_epi64_mask(self.0, _mm512_set1_epi64(number.into())))
    }

    /// These values in some lanes, and others in the rest.
    #[inline(always)]
    pub fn or_else(self, lanes: u8, rest: Eight) -> Eight {
        Eight(avx512!(_mm512_mask_blend_epi64(lanes, rest.0, self.0)), self.1)
    }

    /// Each lane takes the value of the one that it names.
    #[inline(always)]
    pub fn permuted(self, from: [u64; 8]) -> Eight {
        Eight(avx512!(_mm512_permutexvar_epi64(cast(from), self.0)), self.1)
    }

    #[inline(always)]
    pub fn words(self) -> [u64; 8] {
        cast(self.0)
    }

    /// The low 16 bits of some lanes, and the maximum for the rest and for eight more.
    #[inline(always)]
    pub fn shorts(self, lanes: u8) -> [u16; 16] {
        let maximum = cast([u16::MAX; 8]);
        cast([avx512!(_mm512_mask_cvtepi64_epi16(maximum, lanes, self.0)), maximum])
    }
}
