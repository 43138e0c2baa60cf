//! Best-first branch and bound for two players: SSS* (Stockman, 1979).
//!
//! Plain branch and bound looks for one best path, but an opponent will not follow it. So here a solution is a
//! strategy: one move wherever the root's player chooses, and every reply. A strategy is worth its worst leaf, so the
//! leaves seen so far bound it from above. A priority queue holds the unfinished strategies, and the one with the
//! highest bound is always extended. The first to be finished is the best, and its worth is the minimax value.

use std::collections::BinaryHeap;

use super::deepening::Scored;
use super::trace::Place;
use super::{Queued, Relation, Step, Walk};
use crate::grid::Move;
use crate::rules::Position;
use crate::search::Score;
use crate::search::score::INFINITY;

/// The depth that iterations deepen towards when none is given.
pub const HORIZON: u32 = 10;
/// How much of the queue's story a tree tells.
const STEPS_SHOWN: usize = 60;
const TASKS_SHOWN: usize = 5;

struct Node {
    mv: Move,
    parent: usize,
    ply: u32,
    has_next_sibling: bool,
    /// Once a node is solved, whatever waits in the queue below it is dropped.
    solved: bool,
    traced: Place,
}

/// An entry of the queue: the highest bound first, and of equal bounds the newest, which keeps the search leftmost.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    bound: Score,
    serial: u64,
    node: usize,
    /// Whether `bound` is final for this node, and must be passed upwards.
    solved: bool,
}

pub fn search_root<P: Position>(walk: &mut Walk<P>, moves: &[Move], depth: u32, bytes: usize) -> Vec<Scored> {
    let before = walk.meter.nodes();
    let best = Search::new(walk, depth, bytes).run(moves);
    Vec::from_iter(best.map(|(mv, score)| (mv, score, walk.meter.nodes() - before)))
}

/// MultiPV: finds the value of every move, by a search of its own for each.
pub fn search_multi_pv<P: Position>(walk: &mut Walk<P>, moves: &[Move], depth: u32, bytes: usize) -> Vec<Scored> {
    moves.iter().map_while(|&mv| search_root(walk, &[mv], depth, bytes).pop()).collect()
}

struct Search<'w, 'a, P> {
    walk: &'w mut Walk<'a, P>,
    depth: u32,
    nodes: Vec<Node>,
    queue: BinaryHeap<Task>,
    serial: u64,
    /// How many nodes fit in memory, each with a place in the queue.
    room: usize,
    /// The nodes below the root that the walk has played.
    path: Vec<usize>,
}

impl<'w, 'a, P: Position> Search<'w, 'a, P> {
    fn new(walk: &'w mut Walk<'a, P>, depth: u32, bytes: usize) -> Self {
        let root =
            Node { mv: Move::Pass, parent: 0, ply: 0, has_next_sibling: false, solved: false, traced: walk.here() };
        let room = bytes / (size_of::<Node>() + size_of::<Task>());
        let mut nodes = vec![root];
        let mut queue = BinaryHeap::new();
        // Growing would hold the old and the new array at once. Reserved room costs nothing until it is used, and if
        // the system refuses it they simply grow.
        let _ = nodes.try_reserve_exact(room).and_then(|()| queue.try_reserve_exact(room));
        Search { walk, depth, nodes, queue, serial: 0, room, path: Vec::new() }
    }

    /// The best move and its score; `None` if the budget or the memory runs out.
    fn run(mut self, moves: &[Move]) -> Option<(Move, Score)> {
        self.branch(0, moves, INFINITY);
        let mut best = None;
        while best.is_none() && !self.walk.meter.stopped() {
            self.note_queue();
            let Task { bound, node, solved, .. } = self.queue.pop()?;
            if self.is_dropped(node) {
                continue;
            } else if !solved {
                self.extend(node, bound);
                continue;
            }
            let Node { mv, parent, ply, has_next_sibling, .. } = self.nodes[node];
            self.note_solved(node, bound);
            if parent == 0 {
                best = Some((mv, bound));
            } else if ply % 2 == 0 && has_next_sibling {
                // The strategy holds against this reply. It must hold against the next one too.
                self.push(node + 1, bound, false);
            } else {
                // Either no reply is left, or this is our move and no rival in the queue can beat it.
                self.nodes[parent].solved = true;
                self.push(parent, bound, true);
            }
        }
        self.go_to(0);
        self.note_rivals();
        best
    }

    fn extend(&mut self, node: usize, bound: Score) {
        self.go_to(node);
        let ply = self.nodes[node].ply;
        match self.walk.leaf(self.depth - ply) {
            Some(score) => self.push(node, bound.min(if ply.is_multiple_of(2) { score } else { -score }), true),
            None => {
                self.walk.note(|notes| notes.bound = Some(bound));
                let moves = self.walk.moves();
                self.branch(node, &moves, bound);
            }
        }
    }

    /// Each of our moves begins a strategy of its own. The opponent's replies are taken one at a time.
    fn branch(&mut self, parent: usize, moves: &[Move], bound: Score) {
        let first = self.nodes.len();
        let ply = self.nodes[parent].ply + 1;
        if first + moves.len() > self.room {
            return self.walk.meter.give_up();
        }
        for (index, &mv) in moves.iter().enumerate() {
            let traced = self.walk.trace.add(self.nodes[parent].traced, mv);
            self.nodes.push(Node { mv, parent, ply, has_next_sibling: index + 1 < moves.len(), solved: false, traced });
        }
        let begun = if ply % 2 == 1 { moves.len() } else { 1 };
        (first..first + begun).rev().for_each(|child| self.push(child, bound, false));
    }

    fn push(&mut self, node: usize, bound: Score, solved: bool) {
        self.serial += 1;
        self.queue.push(Task { bound, serial: self.serial, node, solved });
    }

    fn is_dropped(&self, node: usize) -> bool {
        self.ancestors(node).skip(1).any(|ancestor| self.nodes[ancestor].solved)
    }

    /// The node and those above it, without the root.
    fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent)).take_while(|&node| node != 0)
    }

    /// Best-first search jumps about the tree, so the position follows by way of the common ancestor.
    fn go_to(&mut self, node: usize) {
        let mut wanted: Vec<usize> = self.ancestors(node).collect();
        wanted.reverse();
        let shared = wanted.iter().zip(&self.path).take_while(|(wanted, played)| wanted == played).count();
        self.path[shared..].iter().for_each(|_| self.walk.ascend());
        wanted[shared..].iter().for_each(|&next| self.walk.descend(self.nodes[next].mv, self.nodes[next].traced));
        self.path = wanted;
    }
}

/// What the tree shows. None of it affects the search.
impl<P: Position> Search<'_, '_, P> {
    /// The tasks that still count, the next one first.
    fn waiting(&self) -> Vec<&Task> {
        let mut tasks: Vec<&Task> = self.queue.iter().filter(|task| !self.is_dropped(task.node)).collect();
        tasks.sort_by(|a, b| b.cmp(a));
        tasks
    }

    fn note_queue(&mut self) {
        let has_room = self.walk.trace.is_on() && self.walk.trace.steps.len() < STEPS_SHOWN;
        if has_room && self.queue.peek().is_some_and(|next| !self.is_dropped(next.node)) {
            let queued = |task: &&Task| {
                let mut line: Vec<Move> = self.ancestors(task.node).map(|node| self.nodes[node].mv).collect();
                line.reverse();
                Queued { line, bound: task.bound, is_solved: task.solved }
            };
            let waiting = self.waiting();
            let step = Step { queue: waiting.iter().take(TASKS_SHOWN).map(queued).collect(), length: waiting.len() };
            self.walk.trace.steps.push(step);
        }
    }

    /// A node that keeps the bound that it was entered with is only known to be worth as much.
    fn note_solved(&mut self, node: usize, bound: Score) {
        let sign = if self.nodes[node].ply.is_multiple_of(2) { 1 } else { -1 };
        self.walk.trace.note(self.nodes[node].traced, |notes| {
            let relation = if notes.bound == Some(bound) { Relation::AtLeast } else { Relation::Equal };
            notes.score.get_or_insert((relation.times(sign), sign * bound));
        });
    }

    /// Each other root move is worth at most the highest bound that waits below it.
    fn note_rivals(&mut self) {
        let waiting = if self.walk.trace.is_on() { self.waiting() } else { Vec::new() };
        let rival = |task: &Task| Some((self.nodes[self.ancestors(task.node).last()?].traced, task.bound));
        for (place, bound) in Vec::from_iter(waiting.into_iter().filter_map(rival)) {
            self.walk.trace.note(place, |notes| _ = notes.score.get_or_insert((Relation::AtLeast, -bound)));
        }
    }
}
