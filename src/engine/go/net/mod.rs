//! The search with a network: MCTS with PUCT, as in AlphaZero and KataGo.
//!
//! A position `history` gives the `inputs`, and a profile the `metadata`, which go through the network in the
//! `evaluator`. `puct` guides the tree by the `statistics` of the network outputs, which it keeps in a `cache`.
//! `weights` makes a network for a board.

mod cache;
mod evaluator;
mod history;
mod inputs;
mod metadata;
mod puct;
mod statistics;
#[cfg(test)]
mod tests;
mod weights;

pub use cache::Cache;
pub use evaluator::{Conditions, Evaluation, Evaluator, SYMMETRIES};
pub use history::PositionHistory;
pub use inputs::viewed;
pub use puct::{PuctGuide, Shared};
pub use statistics::{PuctStats, Utility};
pub use weights::Weights;
