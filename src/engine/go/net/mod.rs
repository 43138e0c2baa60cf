//! The search with a network: MCTS with PUCT, as in AlphaZero and KataGo.
//!
//! A position `history` gives the `inputs`, which go through the network in the `evaluator`. `puct` guides the tree by
//! the network outputs, which it keeps in a `cache`. `weights` makes a network for a board.

mod cache;
mod evaluator;
mod history;
mod inputs;
mod puct;
#[cfg(test)]
mod tests;
mod weights;

pub use cache::Cache;
pub use evaluator::{Evaluation, Evaluator, SYMMETRIES};
pub use history::PositionHistory;
pub use inputs::viewed;
pub use puct::{PuctGuide, PuctStats, Utility};
pub use weights::Weights;
