//! What a Go board remembers: its moves, to take them back, and its positions, for superko.
//!
//! A game has no bound on its length, so copies of a board share the game's moves and own only those played since.

use std::sync::Arc;

use foldhash::HashMap;

use super::board::Undo;
use crate::grid::{Move, PointSet};

#[derive(Clone, Debug, Default)]
pub struct History {
    shared: Arc<Shared>,
    own: Stretch,
}

#[derive(Clone, Debug, Default)]
struct Shared {
    stretch: Stretch,
    /// At least the points that have held a stone.
    touched: PointSet,
}

/// Moves in a row.
#[derive(Clone, Debug, Default)]
struct Stretch {
    moves: Vec<Undo>,
    /// How often each position has stood on the board, by its repetition key.
    positions: Counts,
    /// How often a player has passed in each situation.
    passes: Counts,
}

#[derive(Clone, Debug, Default)]
struct Counts(HashMap<u64, u32>);

impl Counts {
    fn add(&mut self, key: u64) {
        *self.0.entry(key).or_default() += 1;
    }

    fn remove(&mut self, key: u64) {
        if let Some(times @ 2..) = self.0.remove(&key) {
            self.0.insert(key, times - 1);
        }
    }

    #[inline]
    fn has(&self, key: u64) -> bool {
        self.0.contains_key(&key)
    }
}

impl Stretch {
    fn push(&mut self, undo: Undo) {
        self.positions.add(undo.repetition_key);
        if undo.mv == Move::Pass {
            self.passes.add(undo.situation());
        }
        self.moves.push(undo);
    }

    fn pop(&mut self) -> Option<Undo> {
        let undo = self.moves.pop()?;
        self.positions.remove(undo.repetition_key);
        if undo.mv == Move::Pass {
            self.passes.remove(undo.situation());
        }
        Some(undo)
    }
}

impl History {
    /// Of a first position with this repetition key and these stones.
    pub(super) fn starting_at(key: u64, touched: PointSet) -> History {
        let mut stretch = Stretch::default();
        stretch.positions.add(key);
        History { shared: Arc::new(Shared { stretch, touched }), own: Stretch::default() }
    }

    pub(super) fn push(&mut self, undo: Undo) {
        self.own.push(undo);
    }

    pub(super) fn pop(&mut self) -> Option<Undo> {
        self.own.pop().or_else(|| Arc::make_mut(&mut self.shared).stretch.pop())
    }

    /// Makes every move so far free to copy. That is itself free unless an earlier copy is still alive.
    pub(super) fn share(&mut self) {
        let shared = Arc::make_mut(&mut self.shared);
        for undo in self.own.moves.drain(..) {
            undo.mv.point().into_iter().for_each(|point| shared.touched.insert(point));
            shared.stretch.push(undo);
        }
        self.own.positions.0.clear();
        self.own.passes.0.clear();
    }

    /// How many boards and searches hold the shared moves.
    #[cfg(test)]
    pub fn holders(&self) -> usize {
        Arc::strong_count(&self.shared)
    }

    /// The latest first.
    pub(super) fn moves(&self) -> impl Iterator<Item = &Undo> {
        self.shared.stretch.moves.iter().chain(&self.own.moves).rev()
    }

    /// Whether a position with this repetition key has stood on the board.
    #[inline]
    pub fn has_position(&self, key: u64) -> bool {
        self.shared.stretch.positions.has(key) || self.own.positions.has(key)
    }

    /// Whether the player to move has passed before, with the same stones on the board.
    pub fn has_pass_in(&self, situation: u64) -> bool {
        self.shared.stretch.passes.has(situation) || self.own.passes.has(situation)
    }

    /// At least the points that have held a stone. A stone anywhere else makes a new position.
    pub fn touched(&self) -> PointSet {
        self.shared.touched.union(&self.own.moves.iter().filter_map(|undo| undo.mv.point()).collect())
    }
}
