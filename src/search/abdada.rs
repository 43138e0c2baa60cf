//! ABDADA (Weill, 1996): parallel alpha-beta, in which threads divide one tree among themselves.
//!
//! Every thread runs the whole search. Before a move other than the first, it claims the position; if another thread
//! has it, the move is deferred, and by the time it comes up again the transposition table usually has its score. A
//! thread also watches the nodes above it, and drops its work as soon as the table gives a cut-off at one of them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Score, TranspositionTable};

/// The position, depth and window with which a node is searched.
#[derive(Clone, Copy, Debug)]
pub struct NodeParams {
    pub key: u64,
    pub depth: i32,
    pub alpha: Score,
    pub beta: Score,
}

/// The keys of the positions that are being searched. A lost or doubled claim only costs time.
pub struct Claims(Vec<AtomicU64>);

impl Claims {
    /// `None` for one thread, which has nobody to share with.
    pub fn for_threads(threads: usize) -> Option<Claims> {
        (threads > 1).then(|| Claims((0..512 * threads).map(|_| AtomicU64::new(0)).collect()))
    }
}

/// Gives a position up when it is dropped.
#[derive(Default)]
pub struct Claim<'a>(Option<&'a AtomicU64>);

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.inspect(|slot| slot.store(0, Relaxed));
    }
}

/// A node's moves, in their order apart from those that are deferred.
pub struct Queue<T> {
    moves: VecDeque<T>,
    /// How many at the front have not been looked at.
    fresh: usize,
    may_defer: bool,
}

impl<T> Queue<T> {
    /// With `together_first`, the first move is never deferred: it is likely to make the others needless.
    pub fn new(moves: Vec<T>, together_first: bool) -> Queue<T> {
        Queue { fresh: moves.len(), moves: moves.into(), may_defer: !together_first }
    }
}

/// One thread's part.
pub struct Abdada<'a> {
    claims: Option<&'a Claims>,
    table: &'a TranspositionTable,
    /// The nodes that this thread is inside, from the root down.
    path: Vec<NodeParams>,
    /// The highest of them that another thread has finished, and its score.
    cutoff_above: Option<(usize, Score)>,
}

impl<'a> Abdada<'a> {
    pub fn new(claims: Option<&'a Claims>, table: &'a TranspositionTable) -> Self {
        Abdada { claims, table, path: Vec::new(), cutoff_above: None }
    }

    pub fn are_several(&self) -> bool {
        self.claims.is_some()
    }

    /// `None` if another thread is searching the position.
    #[inline]
    pub fn claim(&self, key: u64) -> Option<Claim<'a>> {
        let Some(Claims(slots)) = self.claims else { return Some(Claim(None)) };
        let slot = &slots[key as usize % slots.len()];
        (slot.swap(key, Relaxed) != key).then(|| Claim(Some(slot)))
    }

    /// The next move of a queue, with a claim on the position that `key` gives for it.
    pub fn next<T>(&self, queue: &mut Queue<T>, key: impl Fn(&T) -> u64) -> Option<(T, Option<Claim<'a>>)> {
        loop {
            let mv = queue.moves.pop_front()?;
            let claim = self.claim(key(&mv));
            let may_defer = std::mem::replace(&mut queue.may_defer, true) && queue.fresh > 0;
            queue.fresh = queue.fresh.saturating_sub(1);
            if claim.is_some() || !may_defer {
                return Some((mv, claim));
            }
            queue.moves.push_back(mv);
        }
    }

    /// Enters a node, and looks whether another thread has meanwhile finished any above it.
    #[inline]
    pub fn enter(&mut self, params: NodeParams) {
        if self.claims.is_some() {
            let answer = |(height, &NodeParams { key, depth, alpha, beta }): (usize, &NodeParams)| {
                Some((height, self.table.probe(key).filter(|entry| entry.cuts_off(depth, alpha, beta))?.score))
            };
            self.cutoff_above = self.cutoff_above.or_else(|| self.path.iter().enumerate().find_map(answer));
            self.path.push(params);
        }
    }

    /// Whether the search must return, without trusting or storing anything, to the node that was finished.
    #[inline]
    pub fn is_cut_off_above(&self) -> bool {
        self.cutoff_above.is_some()
    }

    /// Leaves the last node. If it is the one that another thread finished, this is its score.
    #[inline]
    pub fn leave(&mut self) -> Option<Score> {
        self.path.pop();
        self.cutoff_above.take_if(|(height, _)| *height == self.path.len()).map(|(_, score)| score)
    }
}
