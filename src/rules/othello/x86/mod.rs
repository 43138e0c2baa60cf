//! The algorithms of [`super::Portable`] with vectors: a kernel has a direction in each lane, and a batch a position.

mod avx2;
mod avx512;
mod batch;
mod eight;

pub use avx2::Avx2;
pub use avx512::Avx512;
