//! A vector of floats, as wide as a register of the processor that compiles it.

pub use lanes::{LANES, Vector, ZERO};

#[cfg(target_feature = "avx512f")]
mod lanes {
    use std::arch::x86_64::*;

    pub const LANES: usize = 16;

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Vector(__m512);

    // SAFETY: any bits are valid floats.
    pub const ZERO: Vector = unsafe { std::mem::zeroed() };

    macro_rules! vector {
        ($instructions:expr) => {
            // SAFETY: this module is compiled only for a processor with AVX-512.
            Vector(unsafe { $instructions })
        };
    }

    impl Vector {
        #[inline(always)]
        pub fn times(self, factor: f32) -> Vector {
            vector!(_mm512_mul_ps(_mm512_set1_ps(factor), self.0))
        }

        /// `self + factor * other`
        #[inline(always)]
        pub fn plus(self, factor: f32, other: Vector) -> Vector {
            vector!(_mm512_fmadd_ps(_mm512_set1_ps(factor), other.0, self.0))
        }

        /// Zero in the lanes where `gate` is not positive.
        #[inline(always)]
        pub fn gated(self, gate: Vector) -> Vector {
            vector!(_mm512_maskz_mov_ps(_mm512_cmp_ps_mask::<_CMP_GT_OQ>(gate.0, ZERO.0), self.0))
        }
    }
}

#[cfg(not(target_feature = "avx512f"))]
mod lanes {
    use std::array::from_fn;

    pub const LANES: usize = 8;

    #[derive(Clone, Copy)]
    #[repr(C, align(32))]
    pub struct Vector([f32; LANES]);

    pub const ZERO: Vector = Vector([0.0; LANES]);

    impl Vector {
        #[inline(always)]
        pub fn times(self, factor: f32) -> Vector {
            Vector(from_fn(|lane| factor * self.0[lane]))
        }

        #[inline(always)]
        pub fn plus(self, factor: f32, other: Vector) -> Vector {
            Vector(from_fn(|lane| factor.mul_add(other.0[lane], self.0[lane])))
        }

        #[inline(always)]
        pub fn gated(self, gate: Vector) -> Vector {
            Vector(from_fn(|lane| if gate.0[lane] > 0.0 { self.0[lane] } else { 0.0 }))
        }
    }
}

pub fn floats(vectors: &[Vector]) -> &[f32] {
    // SAFETY: a vector is its floats and nothing else.
    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), LANES * vectors.len()) }
}
