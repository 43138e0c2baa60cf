//! The kernel for AVX2.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::platform::{Feature, Simd};
use crate::rules::othello::portable::{INNER, RAYS, SHIFTS};
use crate::rules::othello::{Discs, Kernel, Layout};

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    /// That a kernel exists proves that the processor has the instructions, which makes its methods sound.
    pub fn within(allowed: Simd) -> Option<Avx2> {
        allowed.has(Feature::Avx2).then_some(Avx2(()))
    }
}

impl Kernel for Avx2 {
    #[inline(always)]
    fn moves(self, discs: Discs<u64>) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { moves(discs) }
    }

    #[inline(always)]
    fn flips(self, discs: Discs<u64>, square: u32) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { flips(discs, square) }
    }

    #[inline(always)]
    fn stable(self, layout: &Layout<u64>, discs: Discs<u64>, known: u64, rounds: u32) -> u64 {
        // SAFETY: `self` exists, so the processor has AVX2.
        unsafe { stable(layout, discs, known, rounds) }
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn compiled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` exists, so the processor has each of these features.
        unsafe { compiled(work) }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn splat(bits: u64) -> __m256i {
    _mm256_set1_epi64x(bits as i64)
}

/// The union of the four lanes.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn union(lanes: __m256i) -> u64 {
    let halves = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    _mm_cvtsi128_si64(_mm_or_si128(halves, _mm_unpackhi_epi64(halves, halves))) as u64
}

/// The unbroken runs of `through` that start next to `from`, towards higher bits and towards lower ones.
#[inline]
#[target_feature(enable = "avx2")]
fn runs(from: u64, through: __m256i) -> (__m256i, __m256i) {
    let by: __m256i = cast(SHIFTS);
    let twice: __m256i = cast(SHIFTS.map(|by| 2 * by));
    let mut up = _mm256_and_si256(through, _mm256_sllv_epi64(splat(from), by));
    let mut down = _mm256_and_si256(through, _mm256_srlv_epi64(splat(from), by));
    up = _mm256_or_si256(up, _mm256_and_si256(through, _mm256_sllv_epi64(up, by)));
    down = _mm256_or_si256(down, _mm256_and_si256(through, _mm256_srlv_epi64(down, by)));
    let pairs_up = _mm256_and_si256(through, _mm256_sllv_epi64(through, by));
    let pairs_down = _mm256_srlv_epi64(pairs_up, by);
    for _ in 0..2 {
        up = _mm256_or_si256(up, _mm256_and_si256(pairs_up, _mm256_sllv_epi64(up, twice)));
        down = _mm256_or_si256(down, _mm256_and_si256(pairs_down, _mm256_srlv_epi64(down, twice)));
    }
    (up, down)
}

/// `up` moved one step up, and `down` one step down.
#[inline]
#[target_feature(enable = "avx2")]
fn stepped(up: __m256i, down: __m256i) -> __m256i {
    _mm256_or_si256(_mm256_sllv_epi64(up, cast(SHIFTS)), _mm256_srlv_epi64(down, cast(SHIFTS)))
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn moves(Discs { own, other }: Discs<u64>) -> u64 {
    let (up, down) = runs(own, _mm256_and_si256(splat(other), cast([INNER, !0, INNER, INNER])));
    union(stepped(up, down)) & !(own | other)
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn stable(layout: &Layout<u64>, discs: Discs<u64>, known: u64, rounds: u32) -> u64 {
    let (up, down) = runs(layout.empty(discs), cast(layout.flippable));
    let open = _mm256_or_si256(up, down);
    let mut stable = known;
    for _ in 0..rounds {
        stable |= discs.own & !union(_mm256_andnot_si256(stepped(splat(stable), splat(stable)), open));
    }
    stable
}

/// The flips on the four rays towards higher bits.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn flips_up(own: __m256i, other: __m256i, rays: __m256i) -> __m256i {
    let zero = _mm256_setzero_si256();
    let stops = _mm256_andnot_si256(other, rays);
    let anchor = _mm256_and_si256(_mm256_and_si256(stops, own), _mm256_sub_epi64(zero, stops));
    let before = _mm256_and_si256(_mm256_add_epi64(anchor, splat(!0)), rays);
    _mm256_andnot_si256(_mm256_cmpeq_epi64(anchor, zero), before)
}

/// AVX2 cannot count leading zeros, so on the downward rays it smears the nearest stop over all beyond it.
#[inline]
#[target_feature(enable = "avx2")]
fn flips(discs: Discs<u64>, square: u32) -> u64 {
    let own = splat(discs.own);
    let other = splat(discs.other);
    let rays = &RAYS[square as usize % 64];
    let down: __m256i = cast(rays.down);
    let stops = _mm256_andnot_si256(other, down);
    let mut beyond = stops;
    for times in [1, 2, 4] {
        beyond = _mm256_or_si256(beyond, _mm256_srlv_epi64(beyond, cast(SHIFTS.map(|by| times * by))));
    }
    // The nearest stop is ours if our stops outweigh the empty ones. No downward ray holds the sign bit.
    let anchored = _mm256_cmpgt_epi64(_mm256_and_si256(own, stops), _mm256_andnot_si256(own, stops));
    let flips = _mm256_and_si256(_mm256_andnot_si256(beyond, down), anchored);
    union(_mm256_or_si256(flips, flips_up(own, other, cast(rays.up))))
}
