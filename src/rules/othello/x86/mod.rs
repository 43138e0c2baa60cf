//! The algorithms of [`super::Portable`] on four directions at once, a direction in each lane of a vector.

mod avx2;
mod avx512;

pub use avx2::Avx2;
pub use avx512::Avx512;
