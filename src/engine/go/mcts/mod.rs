//! Monte Carlo tree search (MCTS), apart from what it knows of Go.
//!
//! `search` grows the `tree`, and asks a `guide` which move to select and what a leaf is worth.

mod guide;
mod ownership;
mod search;
mod tree;

pub use guide::{Guide, NodeStats, Path};
pub use ownership::OwnershipSums;
pub use search::{Pace, Search};
pub use tree::{Node, Tree, VisitTotals};
