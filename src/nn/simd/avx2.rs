//! The lanes on AVX2 with fused multiplication.

use std::arch::{asm, x86_64::*};
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::cast;

use super::avx512::Avx512;
use super::{F32x8, LANES, Lanes, avx2_tile};
use crate::nn::gemm::{Gemm, Panel, Slab};
use crate::nn::inner_product::{TILE, TileSlab};
use crate::platform::{Feature, Simd};

#[derive(Clone, Copy)]
pub struct Avx2 {
    wider: Option<Avx512>,
}

/// Only an [`Avx2`] makes one, so it is the same proof.
#[derive(Clone, Copy)]
pub struct Vector(__m256);

impl Avx2 {
    pub fn within(allowed: Simd) -> Option<Avx2> {
        allowed.has(Feature::Avx2).then_some(Avx2 { wider: Avx512::within(allowed) })
    }
}

/// For use only where an [`Avx2`] or a [`Vector`] is at hand, and with instructions that touch no memory.
macro_rules! vector {
    ($instructions:expr) => {
        // SAFETY: an `Avx2` exists, so the processor has AVX2 and FMA, which is all that these need.
        Vector(unsafe { $instructions })
    };
}

macro_rules! operators {
    ($($name:ident $method:ident $instruction:ident),*) => {$(
        impl $name for Vector {
            type Output = Vector;

            #[inline(always)]
            fn $method(self, other: Vector) -> Vector {
                vector!($instruction(self.0, other.0))
            }
        }
    )*};
}
operators!(Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

impl Vector {
    #[inline(always)]
    fn bits(self) -> __m256i {
        cast(self.0)
    }
}

impl Lanes for Avx2 {
    type Vector = Vector;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,fma")]
        #[inline(never)]
        fn enter<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` is the proof of both features.
        unsafe { enter(work) }
    }

    #[inline(always)]
    fn splat(self, x: f32) -> Vector {
        vector!(_mm256_set1_ps(x))
    }

    #[inline(always)]
    fn load(self, from: &F32x8) -> Vector {
        Vector(cast(*from))
    }

    #[inline(always)]
    fn store(self, vector: Vector) -> F32x8 {
        cast(vector.0)
    }

    #[inline(always)]
    fn mul_add(self, a: Vector, b: Vector, c: Vector) -> Vector {
        vector!(_mm256_fmadd_ps(a.0, b.0, c.0))
    }

    #[inline(always)]
    fn max(self, a: Vector, b: Vector) -> Vector {
        vector!(_mm256_max_ps(a.0, b.0))
    }

    #[inline(always)]
    fn min(self, a: Vector, b: Vector) -> Vector {
        vector!(_mm256_min_ps(a.0, b.0))
    }

    #[inline(always)]
    fn sqrt(self, a: Vector) -> Vector {
        vector!(_mm256_sqrt_ps(a.0))
    }

    #[inline(always)]
    fn totals(self, [a, b, c, d, e, f, g, h]: [Vector; LANES]) -> Vector {
        // Each round adds halves, and so packs the vectors into half as many.
        let [ae, bf, cg, dh] = [fold_halves(a, e), fold_halves(b, f), fold_halves(c, g), fold_halves(d, h)];
        let (abef, cdgh) = (fold_quarters(ae, bf), fold_quarters(cg, dh));
        vector!(_mm256_shuffle_ps::<0x88>(abef.0, cdgh.0)) + vector!(_mm256_shuffle_ps::<0xDD>(abef.0, cdgh.0))
    }

    #[inline(always)]
    fn power_of_two(self, rounded: Vector) -> Vector {
        vector!(cast(_mm256_slli_epi32::<23>(_mm256_add_epi32(rounded.bits(), _mm256_set1_epi32(127)))))
    }

    #[inline(always)]
    fn pair(self, low: Vector, high: Vector) -> Vector {
        vector!(cast(_mm256_blend_epi16::<0xAA>(low.bits(), _mm256_slli_epi32::<16>(high.bits()))))
    }

    #[inline(always)]
    fn add_pair_products(self, a: Vector, b: Vector, sums: Vector) -> Vector {
        vector!(cast(pinned(_mm256_add_epi32(sums.bits(), _mm256_madd_epi16(a.bits(), b.bits())))))
    }

    #[inline(always)]
    fn add_pairs(self, a: Vector, b: Vector) -> Vector {
        vector!(cast(_mm256_add_epi16(a.bits(), b.bits())))
    }

    #[inline(always)]
    fn add_tile_products(self, tile: &[TileSlab], slabs: &[Slab], ahead: usize, sums: &mut [[Vector; 2]; TILE]) {
        let mut registers = sums.map(|row| row.map(|sum| sum.0));
        // SAFETY: `self` is the proof of AVX2.
        unsafe { avx2_tile::add_products(tile, slabs, ahead, &mut registers) };
        *sums = registers.map(|row| row.map(Vector));
    }

    #[inline(always)]
    fn add_integers(self, a: Vector, b: Vector) -> Vector {
        vector!(cast(_mm256_add_epi32(a.bits(), b.bits())))
    }

    #[inline(always)]
    fn swap_neighbours(self, a: Vector) -> Vector {
        vector!(_mm256_permute_ps::<0xB1>(a.0))
    }

    #[inline(always)]
    fn to_floats(self, integers: Vector) -> Vector {
        vector!(_mm256_cvtepi32_ps(integers.bits()))
    }

    #[inline(always)]
    fn prefetch(self, address: *const F32x8) {
        // SAFETY: a prefetch is only a hint, and never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }

    #[inline(always)]
    fn write_gemm<const QUANTISED: bool>(self, gemm: &Gemm, out: &mut [Panel], step: usize) {
        match self.wider {
            Some(wider) => wider.write::<QUANTISED>(gemm, out, step),
            None => gemm.write::<Avx2, QUANTISED>(self, out, step),
        }
    }

    /// AVX-512 multiplies and adds in one instruction, so it has nothing to gain by more additions.
    fn prefers_additions(self) -> bool {
        self.wider.is_none()
    }
}

#[inline(always)]
fn fold_halves(a: Vector, b: Vector) -> Vector {
    vector!(_mm256_blend_ps::<0xF0>(a.0, b.0)) + vector!(_mm256_permute2f128_ps::<0x21>(a.0, b.0))
}

#[inline(always)]
fn fold_quarters(a: Vector, b: Vector) -> Vector {
    vector!(_mm256_shuffle_ps::<0x44>(a.0, b.0)) + vector!(_mm256_shuffle_ps::<0xEE>(a.0, b.0))
}

/// Hides a sum from the compiler, which would regroup a chain of integer additions and run out of registers.
#[target_feature(enable = "avx2")]
#[inline]
fn pinned(mut sum: __m256i) -> __m256i {
    // SAFETY: there is no instruction here.
    unsafe { asm!("/* {0} */", inout(ymm_reg) sum, options(nomem, nostack, preserves_flags)) };
    sum
}
