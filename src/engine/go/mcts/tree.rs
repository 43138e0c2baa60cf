//! The MCTS tree: one array of nodes that threads share without locks. A node's children lie side by side.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, AtomicUsize};

use bytemuck::Zeroable;

use super::guide::NodeStats;
use crate::engine::Job;
use crate::grid::{Color, Move, Point};
use crate::platform::Zeroed;
use crate::rules::Bookmark;

/// A visit count and the sum of the visits' values, each from 0 to 1, in one word so that they change together.
#[derive(Zeroable)]
pub struct VisitTotals(AtomicU64);

impl VisitTotals {
    /// Half of what the count can hold, which leaves room for threads that are still on their way.
    pub const MOST_VISITS: u32 = 1 << 25;
    const VISIT: u64 = 1 << 38;
    const ONE: f32 = 4096.0;

    #[inline]
    pub fn visits(&self) -> u32 {
        (self.0.load(Relaxed) / VisitTotals::VISIT) as u32
    }

    /// The visits, and the sum of their values.
    #[inline]
    pub fn read(&self) -> (f32, f32) {
        let word = self.0.load(Relaxed);
        ((word / VisitTotals::VISIT) as f32, (word % VisitTotals::VISIT) as i64 as f32 / VisitTotals::ONE)
    }

    /// Counts a visit as lost until its value is backed up, which steers other threads elsewhere.
    #[inline]
    pub fn add_virtual_loss(&self) {
        self.0.fetch_add(VisitTotals::VISIT, Relaxed);
    }

    /// Turns a virtual loss into a real visit.
    #[inline]
    pub fn back_up(&self, value: f32) {
        self.0.fetch_add((value * VisitTotals::ONE) as u64, Relaxed);
    }

    /// For a visit that is given up.
    pub fn remove_virtual_loss(&self) {
        self.0.fetch_sub(VisitTotals::VISIT, Relaxed);
    }

    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }

    /// Forgets the values.
    pub fn restart_at(&self, visits: u32) {
        self.0.store(u64::from(visits) * VisitTotals::VISIT, Relaxed);
    }

    /// Counts a whole visit cheaply, with no virtual loss. A race may lose one, which does no harm among so many.
    #[inline]
    pub fn add_visit(&self, value: f32) {
        self.0.store(self.0.load(Relaxed) + VisitTotals::VISIT + u64::from((value * VisitTotals::ONE) as u32), Relaxed);
    }
}

/// A move, with statistics for the player who makes it.
#[derive(Zeroable)]
pub struct Node<N> {
    /// Of utilities, virtual losses included.
    pub totals: VisitTotals,
    pub stats: N,
    /// Zero for a leaf. Written last, so that whoever sees it sees the children.
    first_child: AtomicU32,
    child_count: AtomicU16,
    point: AtomicU16,
}

/// In `first_child`: one thread is making the children.
const EXPANDING: u32 = u32::MAX;

impl<N: NodeStats> Node<N> {
    /// [`Point::NOWHERE`] for a pass.
    #[inline]
    pub fn point(&self) -> Point {
        Point::from_index(self.point.load(Relaxed).into())
    }

    #[inline]
    pub fn mv(&self) -> Move {
        Move::unpacked(self.point())
    }

    fn reset(&self, mv: Move, prior: N::Prior) {
        self.totals.clear();
        self.stats.reset(prior);
        self.first_child.store(0, Relaxed);
        self.child_count.store(0, Relaxed);
        self.point.store(mv.packed().index() as u16, Relaxed);
    }

    #[inline]
    fn child_range(&self) -> Range<usize> {
        match self.first_child.load(Acquire) {
            0 | EXPANDING => 0..0,
            first => first as usize..first as usize + usize::from(self.child_count.load(Relaxed)),
        }
    }
}

pub struct Tree<N> {
    nodes: Zeroed<Node<N>>,
    used: AtomicUsize,
    /// The game and the player at the root, if a later search may use the tree.
    origin: Option<(Bookmark, Color)>,
}

impl<N: NodeStats> Tree<N> {
    pub fn new(bytes: usize) -> Tree<N> {
        // Room for the root's children a few times over, and for no more nodes than an index can name.
        let node = size_of::<Node<N>>();
        let nodes = (bytes / node).clamp(2 * Point::INDICES, i32::MAX as usize / node * 8);
        Tree { nodes: Zeroed::within(nodes.saturating_mul(node)), used: AtomicUsize::new(1), origin: None }
    }

    pub fn root(&self) -> &Node<N> {
        &self.nodes[0]
    }

    #[inline]
    pub fn children(&self, node: &Node<N>) -> &[Node<N>] {
        &self.nodes[node.child_range()]
    }

    pub fn is_full(&self) -> bool {
        self.used.load(Relaxed) >= self.nodes.len()
    }

    pub fn clear(&mut self) {
        self.root().reset(Move::Pass, N::Prior::default());
        *self.used.get_mut() = 1;
    }

    /// Expansion: gives a leaf the children that `make` lists in `scratch`, unless another thread is at it or the tree
    /// is full.
    pub fn expand(
        &self,
        leaf: &Node<N>,
        scratch: &mut Vec<(Move, N::Prior)>,
        make: impl FnOnce(&mut Vec<(Move, N::Prior)>),
    ) {
        if self.is_full() || leaf.first_child.compare_exchange(0, EXPANDING, Relaxed, Relaxed).is_err() {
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

    /// Gives the root exactly these children. Those that it had already keep all that is known of them.
    pub fn set_root_children(&mut self, moves: &[(Move, N::Prior)]) {
        if *self.used.get_mut() + moves.len() >= self.nodes.len() {
            self.prune();
        }
        let old = self.root().child_range();
        self.root().first_child.store(0, Relaxed);
        self.expand(self.root(), &mut Vec::new(), |out| out.extend(moves));
        for new in self.root().child_range() {
            if let Some(old) = old.clone().find(|&old| self.nodes[old].point() == self.nodes[new].point()) {
                self.nodes.swap(old, new);
            }
        }
    }

    /// Tree reuse: keeps only the part of the tree that the moves since the last search lead to.
    pub fn reuse_for(&mut self, job: &Job) {
        let path = self.origin.take().and_then(|(earlier, mut to_move)| {
            let turns = job.game.moves_since(earlier)?;
            let alternate = turns.iter().all(|turn| turn.color == std::mem::replace(&mut to_move, !turn.color));
            (alternate && to_move == job.color).then(|| turns.iter().map(|turn| turn.mv).collect::<Vec<_>>())
        });
        let needs_new = job.focus.new_tree || job.focus.ownership_by_move || !job.focus.bans.is_empty();
        if needs_new || !path.is_some_and(|path| self.reroot(&path)) {
            self.clear();
        }
        // A tree that lacks some of its moves is of no use to a later search.
        self.origin =
            (job.focus.avoid.is_empty() && job.focus.bans.is_empty()).then(|| (job.game.bookmark(), job.color));
    }

    /// Makes the node at the end of a path the root, and frees all that is not below it. False if there is none.
    fn reroot(&mut self, path: &[Move]) -> bool {
        let step =
            |index: usize, mv: &Move| self.nodes[index].child_range().find(|&child| self.nodes[child].mv() == *mv);
        let Some(root) = path.iter().try_fold(0, step) else { return false };
        if root != 0 {
            self.keep(root, self.sibling_groups(root, 0));
        }
        true
    }

    /// Frees half of the tree at least. The nodes with the fewest visits become leaves again, and keep their values.
    pub fn prune(&mut self) {
        let mut least_visits = 2;
        let groups = loop {
            let groups = self.sibling_groups(0, least_visits);
            if 2 * groups.iter().map(Range::len).sum::<usize>() <= self.nodes.len() {
                break groups;
            }
            least_visits *= 2;
        };
        self.keep(0, groups);
    }

    /// The children of `root`, and of every node below it that has so many visits.
    fn sibling_groups(&self, root: usize, least_visits: u32) -> Vec<Range<usize>> {
        let mut groups = vec![self.nodes[root].child_range()];
        let mut done = 0;
        while let Some(group) = groups.get(done).cloned() {
            let parents = self.nodes[group].iter().filter(|node| node.totals.visits() >= least_visits);
            groups.extend(parents.map(Node::child_range).filter(|children| !children.is_empty()));
            done += 1;
        }
        groups
    }

    /// Moves a root and these groups of siblings to the front. They keep their order as they slide, so none
    /// overwrites one that has yet to move.
    fn keep(&mut self, root: usize, mut groups: Vec<Range<usize>>) {
        groups.sort_unstable_by_key(|group| group.start);
        let starts: Vec<u32> =
            groups.iter().scan(1, |next, group| Some(std::mem::replace(next, *next + group.len() as u32))).collect();
        let mut used = 0;
        for old in std::iter::once(root).chain(groups.iter().cloned().flatten()) {
            self.nodes.swap(used, old);
            let children = self.nodes[used].child_range();
            if !children.is_empty() {
                let group = groups.binary_search_by_key(&children.start, |group| group.start);
                *self.nodes[used].first_child.get_mut() = group.map_or(0, |group| starts[group]);
            }
            used += 1;
        }
        *self.used.get_mut() = used;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::search::{Candidate, Value};

    /// The tree's own work needs no statistics.
    impl NodeStats for () {
        type Prior = ();

        fn reset(&self, (): ()) {}

        fn rank(_: &mut [&Node<()>]) {}

        fn candidate(node: &Node<()>) -> Candidate {
            Candidate::new(node.mv(), Value::Unknown)
        }
    }

    fn outline(tree: &Tree<()>, node: &Node<()>) -> String {
        let children: String = tree.children(node).iter().map(|child| outline(tree, child)).collect();
        format!("({} {} {children})", node.mv(), node.totals.visits())
    }

    fn grow(tree: &Tree<()>, random: &mut Random) {
        let mut node = tree.root();
        for depth in 0.. {
            if tree.children(node).is_empty() {
                break;
            }
            assert!(depth < tree.nodes.len(), "the tree has a cycle");
            node = &tree.children(node)[random.below(3)];
            node.totals.add_virtual_loss();
        }
        let group = (0..3).map(|column| (Point::at(column, 0).into(), ()));
        tree.expand(node, &mut Vec::new(), |out| out.extend(group));
    }

    #[test]
    fn rerooting_keeps_the_subtree_and_frees_the_rest_even_when_full() {
        let mut tree = Tree::new(0);
        let mut random = Random::new(2);
        for column in [1, 0, 2, 2, 1] {
            (0..1000).for_each(|_| grow(&tree, &mut random));
            assert!(*tree.used.get_mut() >= tree.nodes.len());
            let expected = outline(&tree, &tree.children(tree.root())[column]);
            assert!(tree.reroot(&[Point::at(column, 0).into()]));
            assert_eq!(outline(&tree, tree.root()), expected);
            assert_eq!(*tree.used.get_mut(), expected.matches('(').count());
        }
        assert!(!tree.reroot(&[Move::Pass]));
    }

    #[test]
    fn pruning_and_setting_the_roots_children_keep_the_visits_of_the_main_lines() {
        let mut tree = Tree::new(0);
        let mut random = Random::new(3);
        let visits = |tree: &Tree<()>, child: usize| {
            let child = &tree.children(tree.root())[child];
            [child].into_iter().chain(tree.children(child)).map(|node| node.totals.visits()).collect::<Vec<_>>()
        };
        for _ in 0..3 {
            (0..1000).for_each(|_| grow(&tree, &mut random));
            let before = visits(&tree, 1);
            assert!(tree.is_full() && before.len() == 4);
            tree.prune();
            assert!((100..=1 + tree.nodes.len() / 2).contains(tree.used.get_mut()));
            assert_eq!(visits(&tree, 1), before);
        }
        (0..1000).for_each(|_| grow(&tree, &mut random));
        let before = visits(&tree, 1);
        tree.set_root_children(&[Point::at(1, 0).into(), Move::Pass].map(|mv| (mv, ())));
        assert_eq!((visits(&tree, 0), visits(&tree, 1)), (before, vec![0]));
    }
}
