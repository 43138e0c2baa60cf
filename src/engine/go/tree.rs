//! The search tree: one array of nodes that threads share without locks. A node's children lie side by side, and
//! always after it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, AtomicUsize};

use bytemuck::Zeroable;

use super::guide::Prior;
use crate::grid::{Move, Point};
use crate::platform::Zeroed;

/// A count of games and the sum of their rewards, in one word so that they change together.
#[derive(Zeroable)]
pub struct Tally(AtomicU64);

impl Tally {
    /// Half of what the count can hold, which leaves room for threads that are still on their way.
    pub const MOST_GAMES: u32 = 1 << 25;
    const GAME: u64 = 1 << 38;
    const WIN: f32 = 4096.0;

    #[inline]
    pub fn games(&self) -> u32 {
        (self.0.load(Relaxed) / Tally::GAME) as u32
    }

    /// Games and wins.
    #[inline]
    pub fn read(&self) -> (f32, f32) {
        let word = self.0.load(Relaxed);
        ((word / Tally::GAME) as f32, (word % Tally::GAME) as i64 as f32 / Tally::WIN)
    }

    /// Counts a game as lost until its reward arrives, which steers other threads elsewhere ("virtual loss").
    #[inline]
    pub fn begin(&self) {
        self.0.fetch_add(Tally::GAME, Relaxed);
    }

    #[inline]
    pub fn finish(&self, reward: f32) {
        self.0.fetch_add((reward * Tally::WIN) as u64, Relaxed);
    }

    /// Counts a whole game cheaply. A race may lose one, which does no harm among so many.
    #[inline]
    pub fn note(&self, reward: f32) {
        self.0.store(self.0.load(Relaxed) + Tally::GAME + u64::from((reward * Tally::WIN) as u32), Relaxed);
    }
}

/// A move, with rewards for the player who makes it.
#[derive(Zeroable)]
#[repr(align(32))]
pub struct Node {
    pub results: Tally,
    /// Games in which the player made this move at any later time ("all moves as first").
    pub amaf: Tally,
    /// Zero for a leaf. Written last, so that whoever sees it sees the children.
    first_child: AtomicU32,
    child_count: AtomicU16,
    point: AtomicU16,
    prior: [AtomicU16; 2],
}

/// In `first_child`: one thread is making the children.
const EXPANDING: u32 = u32::MAX;

impl Node {
    /// [`Point::NOWHERE`] for a pass.
    #[inline]
    pub fn point(&self) -> Point {
        Point::from_index(self.point.load(Relaxed).into())
    }

    #[inline]
    pub fn mv(&self) -> Move {
        if self.point() == Point::NOWHERE { Move::Pass } else { self.point().into() }
    }

    #[inline]
    pub fn prior(&self) -> Prior {
        Prior { wins: self.prior[0].load(Relaxed), losses: self.prior[1].load(Relaxed) }
    }

    fn reset(&self, mv: Move, prior: Prior) {
        self.results.0.store(0, Relaxed);
        self.amaf.0.store(0, Relaxed);
        self.first_child.store(0, Relaxed);
        self.child_count.store(0, Relaxed);
        self.point.store(mv.point().unwrap_or(Point::NOWHERE).index() as u16, Relaxed);
        self.prior[0].store(prior.wins, Relaxed);
        self.prior[1].store(prior.losses, Relaxed);
    }

    fn copy_from(&self, other: &Node) {
        self.reset(other.mv(), other.prior());
        self.results.0.store(other.results.0.load(Relaxed), Relaxed);
        self.amaf.0.store(other.amaf.0.load(Relaxed), Relaxed);
        self.first_child.store(other.first_child.load(Relaxed), Relaxed);
        self.child_count.store(other.child_count.load(Relaxed), Relaxed);
    }

    #[inline]
    fn child_range(&self) -> std::ops::Range<usize> {
        match self.first_child.load(Acquire) {
            0 | EXPANDING => 0..0,
            first => first as usize..first as usize + usize::from(self.child_count.load(Relaxed)),
        }
    }
}

pub struct Tree {
    nodes: Zeroed<Node>,
    used: AtomicUsize,
}

impl Tree {
    pub fn new(bytes: usize) -> Tree {
        // Room for the root's children at least, and for no more nodes than an index can name.
        let nodes = (bytes / size_of::<Node>()).clamp(Point::INDICES, i32::MAX as usize / size_of::<Node>() * 8);
        Tree { nodes: Zeroed::within(nodes.saturating_mul(size_of::<Node>())), used: AtomicUsize::new(1) }
    }

    pub fn root(&self) -> &Node {
        &self.nodes[0]
    }

    #[inline]
    pub fn children(&self, node: &Node) -> &[Node] {
        &self.nodes[node.child_range()]
    }

    pub fn clear(&mut self) {
        self.root().reset(Move::Pass, Prior { wins: 0, losses: 0 });
        *self.used.get_mut() = 1;
    }

    /// Gives a leaf the children that `make` lists in `scratch`, unless another thread is at it or the tree is full.
    pub fn expand(&self, leaf: &Node, scratch: &mut Vec<(Move, Prior)>, make: impl FnOnce(&mut Vec<(Move, Prior)>)) {
        let full = self.used.load(Relaxed) >= self.nodes.len();
        if full || leaf.first_child.compare_exchange(0, EXPANDING, Relaxed, Relaxed).is_err() {
            return;
        }
        scratch.clear();
        make(scratch);
        let first = self.used.fetch_add(scratch.len(), Relaxed);
        let Some(children) = self.nodes.get(first..first + scratch.len()) else {
            return leaf.first_child.store(0, Relaxed);
        };
        children.iter().zip(scratch.iter()).for_each(|(child, &(mv, prior))| child.reset(mv, prior));
        leaf.child_count.store(children.len() as u16, Relaxed);
        leaf.first_child.store(first as u32, Release);
    }

    /// Makes the node at the end of a path the root, and frees all that is not below it. False if there is none.
    pub fn descend(&mut self, path: &[Move]) -> bool {
        let step =
            |index: usize, mv: &Move| self.nodes[index].child_range().find(|&child| self.nodes[child].mv() == *mv);
        let Some(root) = path.iter().try_fold(0, step) else { return false };
        if root == 0 {
            return true;
        }
        // Families keep their order as they slide to the front, so none overwrites one that has yet to move.
        let mut families = vec![self.nodes[root].child_range()];
        let mut done = 0;
        while let Some(family) = families.get(done).cloned() {
            families.extend(self.nodes[family].iter().map(Node::child_range).filter(|children| !children.is_empty()));
            done += 1;
        }
        families.sort_unstable_by_key(|family| family.start);
        let starts: Vec<usize> =
            families.iter().scan(1, |next, family| Some(std::mem::replace(next, *next + family.len()))).collect();
        let survivors = std::iter::once(root).chain(families.iter().cloned().flatten());
        let mut used = 0;
        for old in survivors {
            let node = &self.nodes[used];
            if old != used {
                node.copy_from(&self.nodes[old]);
            }
            let children = node.child_range();
            if !children.is_empty() {
                let family = families.partition_point(|family| family.start < children.start);
                node.first_child.store(starts[family] as u32, Relaxed);
            }
            used += 1;
        }
        *self.used.get_mut() = used;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn outline(tree: &Tree, node: &Node) -> String {
        let children: String = tree.children(node).iter().map(|child| outline(tree, child)).collect();
        format!("({} {} {children})", node.mv(), node.results.games())
    }

    fn grow(tree: &Tree, random: &mut Random) {
        let mut node = tree.root();
        while !tree.children(node).is_empty() {
            node = &tree.children(node)[random.below(3)];
            node.results.begin();
        }
        let family = (0..3).map(|column| (Point::at(column, 0).into(), Prior { wins: 1, losses: 1 }));
        tree.expand(node, &mut Vec::new(), |out| out.extend(family));
    }

    #[test]
    fn descending_keeps_the_subtree_and_frees_the_rest_even_when_full() {
        let (mut tree, mut random) = (Tree::new(0), Random::new(2));
        for column in [1, 0, 2, 2, 1] {
            (0..500).for_each(|_| grow(&tree, &mut random));
            assert!(*tree.used.get_mut() >= tree.nodes.len());
            let expected = outline(&tree, &tree.children(tree.root())[column]);
            assert!(tree.descend(&[Point::at(column, 0).into()]));
            assert_eq!(outline(&tree, tree.root()), expected);
            assert_eq!(*tree.used.get_mut(), expected.matches('(').count());
        }
        assert!(!tree.descend(&[Move::Pass]));
    }
}
