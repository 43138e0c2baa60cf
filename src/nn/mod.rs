//! Residual convolutional networks for Go, run on the processor. This layer knows no rules.
//!
//! A `model` holds the weights as a file gives them, and `katago` reads one. A `network` is a model made ready for one
//! board and one precision. Its work is in `convolution`, which multiplies matrices (`gemm`) between the two halves of
//! Winograd's transform (`winograd`), and in `planes`. All of that is written once, over the vectors of `simd`.

mod convolution;
mod gemm;
pub mod katago;
mod model;
mod network;
mod planes;
#[cfg(test)]
mod reference;
mod simd;
mod stem;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod winograd;

pub use model::{GLOBALS, Inputs, Model};
pub use network::{Network, Precision, Workspace};
