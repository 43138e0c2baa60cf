//! Which engine plays a method in a game, and how the option `hash` is divided among engines.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::go::net::Cache;
use super::go::{NetEngine, RaveEngine};
use super::line::LineEngine;
use super::othello::OthelloEngine;
use super::random::RandomEngine;
use super::textbook::TextbookEngine;
use super::{Engine, Method, Resources};
use crate::rules::{Family, Rules};

/// A tiny board has too few positions to fill more, and would only pay for clearing it.
const BYTES_ON_A_TINY_BOARD: usize = 1 << 20;

/// Builds engines that share one process's resources.
pub struct Registry {
    resources: Resources,
    /// How many of them are alive at once.
    engines: usize,
    /// The Go network's outputs, from the first engine that has one.
    cache: Mutex<Option<Arc<Cache>>>,
}

impl Registry {
    pub fn new(resources: Resources, engines: usize) -> Registry {
        Registry { resources, engines, cache: Mutex::default() }
    }

    /// One whose engines get the same memory, but none of the outputs that are cached here.
    pub fn without_cache(&self) -> Registry {
        Registry::new(self.resources.clone(), self.engines)
    }

    /// An engine for these rules under any komi. The method must play the game.
    pub fn engine(&self, method: Method, rules: Rules) -> Box<dyn Engine> {
        use Method::*;
        match method {
            Best => self.strongest(rules),
            Rave => Box::new(RaveEngine::new(self.bytes_beside_cache(rules))),
            Random => Box::new(RandomEngine),
            Greedy | Corner | Priority | Minimax | Negamax | Alphabeta | Ida | Bnb | Mcts => {
                Box::new(TextbookEngine::new(method, self.resources.hash.saturating_mul(1 << 20) / self.engines))
            }
        }
    }

    fn strongest(&self, rules: Rules) -> Box<dyn Engine> {
        let net = self.resources.net.as_ref();
        let size = rules.size();
        if let Some(why) = net.and_then(|net| net.misfit(rules.kind(), size)) {
            log::warn!("{why}, so it is not used");
        }
        match rules.family() {
            Family::Go(_) => {
                let network = self.resources.go_network(size);
                let bytes = NetEngine::spare_bytes(&network, self.bytes(rules, 0), self.resources.threads);
                let cache = self.shared_cache(bytes.saturating_mul(self.engines));
                Box::new(NetEngine::new(network, bytes, cache))
            }
            Family::Othello => {
                let model = net.and_then(|net| net.for_othello(size));
                Box::new(OthelloEngine::new(size, self.bytes_beside_cache(rules), model))
            }
            Family::Line(goal) => {
                Box::new(LineEngine::new(goal, self.bytes_beside_cache(rules), net.and_then(|net| net.for_lines())))
            }
        }
    }

    /// One engine's share of what is not `taken`.
    fn bytes(&self, rules: Rules, taken: usize) -> usize {
        let tiny_area = match rules.family() {
            Family::Othello => 16,
            Family::Go(_) | Family::Line(_) => 12,
        };
        let free = self.resources.hash.saturating_mul(1 << 20).saturating_sub(taken);
        if rules.size().area() <= tiny_area { BYTES_ON_A_TINY_BOARD } else { free / self.engines }
    }

    /// The cache outlives queries of other games, which get what it leaves.
    fn bytes_beside_cache(&self, rules: Rules) -> usize {
        self.bytes(rules, self.cache().as_ref().map_or(0, |cache| cache.bytes()))
    }

    /// The cache for engines with so many bytes in all. One that was made for a tiny board is replaced.
    fn shared_cache(&self, bytes: usize) -> Arc<Cache> {
        let mut cache = self.cache();
        cache.take_if(|cache| 2 * cache.bytes() < Cache::share_of(bytes));
        Arc::clone(cache.get_or_insert_with(|| Arc::new(Cache::for_engines_with(bytes))))
    }

    fn cache(&self) -> MutexGuard<'_, Option<Arc<Cache>>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Method {
    /// An engine that has all the resources to itself, and knows nothing from any other.
    pub fn engine(self, rules: Rules, resources: &Resources) -> Box<dyn Engine> {
        Registry::new(resources.clone(), 1).engine(self, rules)
    }
}
