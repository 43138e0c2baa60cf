//! A position in the search, and its evaluation, which is put off for as long as possible.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::evaluation::{Evaluator, evaluate};
use crate::platform::{Zeroed, prefetch};
use crate::rules::othello::{Discs, Geometry};
use crate::search::Score;

/// Evaluations by the positions' keys. Iterative deepening and ProbCut come back to most positions several times.
///
/// A slot is one word, with the score in the place of its key's lowest 16 bits, so threads share it without locks.
pub struct EvaluationCache(Zeroed<AtomicU64>);

impl EvaluationCache {
    /// One in proportion to a transposition table, up to what the processor's own cache is likely to hold.
    pub fn beside(table_bytes: usize) -> Self {
        EvaluationCache(Zeroed::within((table_bytes / 4).next_power_of_two().min(2 << 20)))
    }

    /// The number of slots is a power of two.
    #[inline(always)]
    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[key as usize & (self.0.len() - 1)]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(self.slot(key));
    }

    #[inline(always)]
    fn get_or(&self, key: u64, evaluate: impl FnOnce() -> Score) -> Score {
        let slot = self.slot(key);
        let stored = slot.load(Relaxed);
        if (stored ^ key) >> 16 == 0 {
            return (stored as i16).into();
        }
        let score = evaluate();
        slot.store(key & !0xFFFF | u64::from(score as u16), Relaxed);
        score
    }
}

/// How a node came about, which is how its features follow from its parent's.
enum Origin<'p, B, F> {
    Root,
    Pass(&'p Node<'p, B, F>),
    Move { parent: &'p Node<'p, B, F>, square: u32, flips: B },
}

pub struct Node<'p, B, F> {
    pub discs: Discs<B>,
    pub key: u64,
    /// Where the side to move can play.
    pub moves: B,
    pub estimate: Cell<Option<Score>>,
    features: OnceCell<F>,
    origin: Origin<'p, B, F>,
}

/// The node type of a search.
pub type At<'p, G, E> = Node<'p, <G as Geometry>::Bits, <E as Evaluator<<G as Geometry>::Bits>>::Features>;

/// Makes nodes and evaluates them.
#[derive(Clone, Copy)]
pub struct Nodes<'a, G, E> {
    pub geometry: G,
    pub evaluator: E,
    pub cache: &'a EvaluationCache,
}

impl<G: Geometry, E: Evaluator<G::Bits>> Nodes<'_, G, E> {
    #[inline(always)]
    fn node<'p>(&self, discs: Discs<G::Bits>, origin: Origin<'p, G::Bits, E::Features>) -> At<'p, G, E> {
        let moves = self.geometry.moves(discs);
        Node { discs, key: discs.key(), moves, estimate: Cell::new(None), features: OnceCell::new(), origin }
    }

    #[inline(always)]
    pub fn root<'p>(&self, discs: Discs<G::Bits>) -> At<'p, G, E> {
        self.node(discs, Origin::Root)
    }

    #[inline(always)]
    pub fn played<'p>(&self, parent: &'p At<'p, G, E>, square: u32, flips: G::Bits) -> At<'p, G, E> {
        self.node(parent.discs.played(square, flips), Origin::Move { parent, square, flips })
    }

    #[inline(always)]
    pub fn passed<'p>(&self, parent: &'p At<'p, G, E>) -> At<'p, G, E> {
        self.node(parent.discs.passed(), Origin::Pass(parent))
    }

    #[inline(always)]
    pub fn evaluate(&self, node: &At<G, E>) -> Score {
        node.estimate.get().unwrap_or_else(
            #[inline(always)]
            || {
                let score = self.cache.get_or(node.key, || self.evaluate_afresh(node));
                node.estimate.set(Some(score));
                score
            },
        )
    }

    fn evaluate_afresh(&self, node: &At<G, E>) -> Score {
        self.geometry.run(
            #[inline(always)]
            || {
                let moves = Discs { own: node.moves, other: self.geometry.moves(node.discs.passed()) };
                // Most nodes have no children, so their features are not worth keeping.
                let derived;
                let features = match node.origin {
                    Origin::Move { parent, square, flips } if node.features.get().is_none() => {
                        derived = self.evaluator.played(self.features(parent), square, flips);
                        &derived
                    }
                    _ => self.features(node),
                };
                evaluate(&self.geometry, self.evaluator, node.discs, features, moves)
            },
        )
    }

    #[inline(always)]
    fn features<'n>(&self, node: &'n At<G, E>) -> &'n E::Features {
        node.features.get_or_init(|| {
            self.geometry.run(
                #[inline(always)]
                || match node.origin {
                    Origin::Root => self.evaluator.features(node.discs),
                    Origin::Pass(parent) => self.evaluator.passed(self.features(parent)),
                    Origin::Move { parent, square, flips } => {
                        self.evaluator.played(self.features(parent), square, flips)
                    }
                },
            )
        })
    }
}
