//! What MCTS leaves to each engine: selection, expansion and evaluation, and the node statistics that these need.

use super::tree::{Node, Tree};
use crate::search::Candidate;

/// The nodes of one visit, from the root on.
pub type Path<'a, N> = [&'a Node<N>];

/// One search thread's tree policy and leaf evaluation. It follows each visit on a board of its own.
pub trait Guide {
    type NodeStats: NodeStats;

    /// Goes back to the root's position.
    fn restart(&mut self);
    /// Selection: chooses a child of the path's last node and plays its move; `None` if the visit ends here.
    fn select<'a>(
        &mut self,
        tree: &'a Tree<Self::NodeStats>,
        path: &Path<'a, Self::NodeStats>,
    ) -> Option<&'a Node<Self::NodeStats>>;
    /// Black's utility from 0 to 1 at the end of the path, along which it backs up its own statistics. `None` is a
    /// collision: another thread is evaluating the same leaf.
    fn evaluate(&mut self, tree: &Tree<Self::NodeStats>, path: &Path<Self::NodeStats>) -> Option<f32>;
    /// Adds Black's ownership at the leaf just evaluated, and returns Black's lead there; `None` if it does not know.
    fn add_ownership(&self, ownership: &mut [f32]) -> Option<f32>;
}

/// The node statistics that a kind of guide keeps, beside the visits and their utilities.
pub trait NodeStats: bytemuck::Zeroable + Send + Sync + Sized {
    /// What it thinks of a move before the first visit.
    type Prior: Copy + Default;

    fn reset(&self, prior: Self::Prior);
    /// The visits to report. Unless a guide counts its own, those still on their way are among them.
    fn visits(node: &Node<Self>) -> u32 {
        node.totals.visits()
    }
    /// Puts the best of some siblings first.
    fn rank(siblings: &mut [&Node<Self>]);
    /// A node's move and values.
    fn candidate(node: &Node<Self>) -> Candidate;
}
