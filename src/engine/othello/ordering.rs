//! Move ordering for the [search](super::search).

use super::DISC;
use super::evaluation::Evaluator;
use super::node::At;
use super::search::Search;
use crate::grid::Bits;
use crate::rules::othello::{Geometry, Layout};
use crate::search::Score;
use crate::search::abdada::NodeParams;
use crate::search::score::INFINITY;

/// Up to this depth, the first move that looks good enough is searched before the others are even evaluated.
const HASTY_DEPTH: i32 = 3;

/// A move that waits its turn.
#[derive(Clone, Copy)]
pub struct Child<B> {
    pub flips: B,
    pub square: u16,
    /// Whether it has been deferred once already, because another thread was searching it.
    pub deferred: bool,
    pub estimate: Option<Score>,
    /// The lowest is searched first.
    pub rank: Score,
}

/// The history heuristic: by how much a move on each square has lately lowered the evaluation. The parity of the empty
/// squares stands for the player.
pub struct History(Vec<[Score; 2]>);

impl History {
    pub fn new<B>(layout: &Layout<B>) -> History {
        History(vec![[0; 2]; (layout.stride * layout.stride) as usize])
    }

    #[inline(always)]
    pub fn note(&mut self, square: u16, empties: i32, loss: Score) {
        let mean = &mut self.0[usize::from(square)][empties as usize % 2];
        *mean += (loss - *mean) >> 2;
    }
}

impl<G: Geometry, E: Evaluator<G::Bits>> Search<'_, G, E> {
    /// Adds moves to `children` with their ranks by history, and starts to fetch what is known of their positions.
    #[inline(always)]
    pub(super) fn list(&mut self, node: &At<G, E>, squares: G::Bits, empties: i32, depth: i32) {
        for square in squares.indices() {
            let flips = self.geometry.flips(node.discs, square);
            let key = node.discs.played(square, flips).key();
            self.nodes.cache.prefetch(key);
            if depth > 2 {
                self.table.prefetch(key);
            }
            let rank = self.history.0[square as usize][empties as usize % 2];
            self.children.push(Child { flips, square: square as u16, deferred: false, estimate: None, rank });
        }
    }

    /// Brings the lowest rank of those from `index` on to that place.
    #[inline(always)]
    pub(super) fn pick(&mut self, index: usize) -> Child<G::Bits> {
        let waiting = &mut self.children[index..];
        let ranked = waiting.iter().zip(0..).map(|(child, place)| i64::from(child.rank) << 32 | place);
        waiting.swap(0, ranked.min().unwrap_or(0) as u32 as usize);
        waiting[0]
    }

    /// Adds moves to `children` in the order in which to search them, and returns the squares that it left for later.
    #[inline(always)]
    pub(super) fn list_in_order(&mut self, node: &At<G, E>, squares: G::Bits, params: NodeParams) -> G::Bits {
        let NodeParams { depth, alpha, beta, .. } = params;
        let (first, empties) = (self.children.len(), self.empties(node.discs));
        // The larger a subtree, the more a better order saves.
        let mut look_ahead = if depth < empties { depth / 3 - 3 } else { empties / 3 - 5 };
        // Where every move is likely to fail, their order hardly matters.
        if look_ahead > 0 && self.nodes.evaluate(node) < alpha - 8 * DISC {
            look_ahead -= 2;
        }
        if squares.count() == 1 {
            look_ahead = 0;
        }
        let is_hasty = depth <= HASTY_DEPTH && depth < empties && beta == alpha + 1;
        self.list(node, squares, empties, depth);
        for index in first..self.children.len() {
            let child = if is_hasty { self.pick(index) } else { self.children[index] };
            let next = self.nodes.played(node, child.square.into(), child.flips);
            let estimate = self.nodes.evaluate(&next);
            self.meter.add(1);
            if is_hasty && -estimate >= beta + depth * DISC / 2 {
                self.children.truncate(first);
                self.children.push(Child { estimate: Some(estimate), ..child });
                return squares ^ G::Bits::bit(child.square.into());
            }
            let value = match look_ahead {
                ..=0 => estimate,
                _ => self.search(&next, look_ahead.min(10), -INFINITY, (8 * DISC - alpha).min(INFINITY)),
            };
            let rank = self.rank(&next, value, alpha, depth >= empties);
            self.children[index] = Child { estimate: Some(estimate), rank, ..child };
        }
        self.children[first..].sort_unstable_by_key(|child| child.rank);
        G::Bits::EMPTY
    }

    /// How good a position is for the opponent, who is to move in it, and how much work it is likely to be.
    #[inline(always)]
    fn rank(&self, next: &At<G, E>, value: Score, alpha: Score, to_the_end: bool) -> Score {
        // Once a move is clearly good enough, being better still counts half.
        let surplus = (-value - alpha - 10 * DISC).max(0);
        let replies = (next.moves.count() + (next.moves & self.corners).count()) as Score;
        if !to_the_end {
            return value + surplus / 2 + replies * DISC / 4;
        }
        // A move that leaves few replies, now and later, is worth some discs, because its subtree is small.
        let layout = self.geometry.layout();
        let later_replies = (layout.around(next.discs.other) & layout.empty(next.discs)).count() as Score;
        value + surplus / 2 + (3 * replies + later_replies) * DISC / 2
    }
}
