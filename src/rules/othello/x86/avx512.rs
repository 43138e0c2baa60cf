//! The kernel for AVX-512, which counts leading zeros in each lane and has room for [batches](super::batch).
//!
//! Moves and stable discs are found as with AVX2. Compiled for AVX-512, each pair of their bit operations becomes one
//! instruction of ternary logic.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::avx2::{flips_up, moves, splat, stable, union};
use crate::platform::Simd;
use crate::rules::othello::portable::RAYS;
use crate::rules::othello::{Batch, Discs, Kernel, Layout};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    /// That a kernel exists proves that the processor has the instructions, which makes its methods sound.
    pub fn within(allowed: Simd) -> Option<Avx512> {
        allowed.has_avx512_bits().then_some(Avx512(()))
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
    fn batch(self) -> Option<impl Batch<u64>> {
        Some(self)
    }

    #[inline(always)]
    fn stable(self, layout: &Layout<u64>, discs: Discs<u64>, known: u64, rounds: u32) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX-512, which builds on AVX2.
        unsafe { stable(layout, discs, known, rounds) }
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512vl,avx512vnni,avx512vbmi2,avx512vpopcntdq")]
        #[target_feature(enable = "bmi1,bmi2,lzcnt,popcnt")]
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
