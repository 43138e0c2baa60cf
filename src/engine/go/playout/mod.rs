//! The search without a network: MCTS with RAVE and heavy playouts.
//!
//! `rave` guides the tree. It starts each move with `priors`, and values a leaf by a game of the playout `policy`.
//! Both use the 3x3 `patterns`.

mod patterns;
mod policy;
mod priors;
mod rave;

pub use policy::{PlayoutPolicy, light_playouts};
pub use priors::add_priors;
pub use rave::{RaveGuide, RaveStats, area_komi};
