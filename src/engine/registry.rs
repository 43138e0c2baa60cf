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
    /// For all the engines and the cache.
    bytes: usize,
    /// How many engines are alive at once.
    engines: usize,
    /// The Go network's outputs, from the first engine that has one.
    cache: Mutex<Option<Arc<Cache>>>,
}

impl Registry {
    pub fn new(resources: Resources, engines: usize) -> Registry {
        Registry { bytes: resources.hash.saturating_mul(1 << 20), resources, engines, cache: Mutex::default() }
    }

    /// An engine that shares no cache, and whose size depends on no earlier one. Alone, it takes the cache's memory.
    pub fn isolated_engine(&self, method: Method, rules: Rules) -> Box<dyn Engine> {
        self.cache().take_if(|_| self.engines == 1);
        Registry { bytes: self.share_beside_cache(), ..Registry::new(self.resources.clone(), 1) }.engine(method, rules)
    }

    /// An engine for these rules under any komi. The method must play the game.
    pub fn engine(&self, method: Method, rules: Rules) -> Box<dyn Engine> {
        use Method::*;
        match method {
            Best => self.strongest(rules),
            Rave => Box::new(RaveEngine::new(useful(self.share_beside_cache(), rules))),
            Random => Box::new(RandomEngine),
            Greedy | Corner | Priority | Minimax | Negamax | Alphabeta | Ida | Bnb | Mcts => {
                Box::new(TextbookEngine::new(method, self.share_beside_cache()))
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
                let bytes =
                    NetEngine::spare_bytes(&network, useful(self.bytes / self.engines, rules), self.resources.threads);
                let cache = self.shared_cache(bytes.saturating_mul(self.engines));
                Box::new(NetEngine::new(network, bytes, cache))
            }
            Family::Othello => {
                let model = net.and_then(|net| net.for_othello(size));
                Box::new(OthelloEngine::new(size, useful(self.share_beside_cache(), rules), model))
            }
            Family::Line(goal) => Box::new(LineEngine::new(
                goal,
                useful(self.share_beside_cache(), rules),
                net.and_then(|net| net.for_lines()),
            )),
        }
    }

    /// The bytes of an engine that has no use for the cache, which outlives its queries. No engine shrinks, so among
    /// several each leaves room for a cache that may yet be made.
    fn share_beside_cache(&self) -> usize {
        let cached = match self.engines {
            1 => self.cache().as_ref().map_or(0, |cache| cache.bytes()),
            _ => Cache::share_of(self.bytes),
        };
        self.bytes.saturating_sub(cached) / self.engines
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

/// Of so many bytes, those that a strong engine can use on this board.
fn useful(bytes: usize, rules: Rules) -> usize {
    let tiny_area = match rules.family() {
        Family::Othello => 16,
        Family::Go(_) | Family::Line(_) => 12,
    };
    if rules.size().area() <= tiny_area { BYTES_ON_A_TINY_BOARD } else { bytes }
}

impl Method {
    /// An engine that has all the resources to itself, and knows nothing from any other.
    pub(crate) fn engine(self, rules: Rules, resources: &Resources) -> Box<dyn Engine> {
        Registry::new(resources.clone(), 1).engine(self, rules)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::rules;

    #[test]
    fn the_engines_and_the_cache_fit_in_the_hash_in_whatever_order_they_are_built() {
        for engines in [1, 3] {
            let registry = Registry::new(Resources { hash: 64, threads: 1, ..Resources::default() }, engines);
            let cached = || registry.cache().as_ref().map_or(0, |cache| cache.bytes());
            let before = registry.share_beside_cache();
            registry.engine(Method::Best, rules("chinese 2"));
            registry.engine(Method::Best, rules("chinese 9"));
            // A lone engine is dropped before the next is built.
            let share = if engines == 1 { registry.share_beside_cache() } else { before };
            assert!(cached() > 20 << 20 && engines * share + cached() <= 64 << 20);
            registry.isolated_engine(Method::Best, rules("chinese 9"));
            assert_eq!((cached() == 0, registry.share_beside_cache()), (engines == 1, before));
        }
    }
}
