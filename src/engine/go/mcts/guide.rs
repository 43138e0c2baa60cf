//! What the tree search knows about Go: which moves look good, and who is winning.

use super::tree::{Node, Tree};
use crate::search::Candidate;

/// The nodes of one visit, from the root on.
pub type Path<'a, N> = [&'a Node<N>];

/// One search thread's adviser. It follows each visit on a board of its own.
pub trait Guide {
    type Notes: Notes;

    /// Goes back to the root's position.
    fn restart(&mut self);
    /// Chooses a child of the path's last node and plays its move; `None` if the visit ends here.
    fn advance<'a>(
        &mut self,
        tree: &'a Tree<Self::Notes>,
        path: &Path<'a, Self::Notes>,
    ) -> Option<&'a Node<Self::Notes>>;
    /// Black's reward from 0 to 1 at the end of the path, along which it takes its notes. `None` if another thread
    /// is judging the same position.
    fn judge(&mut self, tree: &Tree<Self::Notes>, path: &Path<Self::Notes>) -> Option<f32>;
    /// Black's margin as just judged, and adds to each point how surely it is Black's; `None` if it does not know.
    fn foresee(&self, ownership: &mut [f32]) -> Option<f32>;
}

/// What a kind of guide keeps in each node, beside the rewards.
pub trait Notes: bytemuck::Zeroable + Send + Sync + Sized {
    /// What it thinks of a move before the first visit.
    type Prior: Copy + Default;

    fn start(&self, prior: Self::Prior);
    /// Puts the best of some siblings first.
    fn rank(siblings: &mut [&Node<Self>]);
    /// A node's move and values.
    fn describe(node: &Node<Self>) -> Candidate;
}
