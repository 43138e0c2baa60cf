//! The kernel for AVX-512, which counts leading zeros in each lane and has room for two squares' flips.
//!
//! Moves and stable discs are found as with AVX2. Compiled for AVX-512, each pair of their bit operations becomes one
//! instruction of ternary logic.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::avx2::{flips_up, moves, splat, stable, union};
use crate::platform::{Feature, Simd};
use crate::rules::othello::portable::RAYS;
use crate::rules::othello::{Discs, Kernel, Layout};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    /// That a kernel exists proves that the processor has the instructions, which makes its methods sound.
    pub fn within(allowed: Simd) -> Option<Avx512> {
        allowed.has(Feature::Avx512).then_some(Avx512(()))
    }
}

impl Kernel for Avx512 {
    #[inline(always)]
    fn moves(self, discs: Discs<u64>) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX-512, which builds on AVX2.
        unsafe { moves(discs) }
    }

    #[inline(always)]
    fn flips(self, discs: Discs<u64>, square: u32) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX-512.
        unsafe { flips(discs, square) }
    }

    #[inline(always)]
    fn flips_of_two(self, discs: Discs<u64>, squares: [u32; 2]) -> impl Fn(usize) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX-512.
        let both = unsafe { flips_of_two(discs, squares) };
        move |which| both[which]
    }

    #[inline(always)]
    fn stable(self, layout: &Layout<u64>, discs: Discs<u64>, known: u64, rounds: u32) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX-512, which builds on AVX2.
        unsafe { stable(layout, discs, known, rounds) }
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512vl,avx512vnni,bmi1,bmi2,lzcnt,popcnt")]
        fn compiled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` exists, so the processor has each of these features.
        unsafe { compiled(work) }
    }
}

/// On a downward ray, the anchor is the highest square that is not the opponent's, if it is the mover's. Twice its bit,
/// negated, has all the bits above it. Without an anchor that is zero.
#[inline]
#[target_feature(enable = "avx512f,avx512cd,avx512vl")]
fn flips(discs: Discs<u64>, square: u32) -> u64 {
    let (own, other) = (splat(discs.own), splat(discs.other));
    let rays = &RAYS[square as usize % 64];
    let nearest = _mm256_srlv_epi64(splat(1 << 63), _mm256_lzcnt_epi64(_mm256_andnot_si256(other, cast(rays.down))));
    let above = _mm256_sub_epi64(splat(0), _mm256_slli_epi64::<1>(_mm256_and_si256(nearest, own)));
    union(_mm256_or_si256(_mm256_and_si256(above, cast(rays.down)), flips_up(own, other, cast(rays.up))))
}

/// As [`flips`], with one square in each half of the vectors.
#[inline]
#[target_feature(enable = "avx512f,avx512cd")]
fn flips_of_two(discs: Discs<u64>, [first, second]: [u32; 2]) -> [u64; 2] {
    let splat = |bits: u64| _mm512_set1_epi64(bits as i64);
    let joined = |low: [u64; 4], high: [u64; 4]| _mm512_inserti64x4::<1>(_mm512_castsi256_si512(cast(low)), cast(high));
    let (own, other) = (splat(discs.own), splat(discs.other));
    let (first, second) = (&RAYS[first as usize % 64], &RAYS[second as usize % 64]);
    let (up, down) = (joined(first.up, second.up), joined(first.down, second.down));

    let nearest = _mm512_srlv_epi64(splat(1 << 63), _mm512_lzcnt_epi64(_mm512_andnot_si512(other, down)));
    let above = _mm512_sub_epi64(splat(0), _mm512_slli_epi64::<1>(_mm512_and_si512(nearest, own)));
    let stops = _mm512_andnot_si512(other, up);
    let anchor = _mm512_and_si512(_mm512_and_si512(stops, own), _mm512_sub_epi64(splat(0), stops));
    let below = _mm512_maskz_sub_epi64(_mm512_test_epi64_mask(anchor, anchor), anchor, splat(1));
    let lanes = _mm512_or_si512(_mm512_and_si512(above, down), _mm512_and_si512(below, up));

    let pairs = _mm512_or_si512(lanes, _mm512_unpackhi_epi64(lanes, lanes));
    let unions: [u64; 8] = cast(_mm512_or_si512(pairs, _mm512_permutex_epi64::<2>(pairs)));
    [unions[0], unions[4]]
}
