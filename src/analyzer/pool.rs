//! The engines that are kept between queries, with their transposition tables and trees.

use std::sync::{Arc, Mutex};

use super::lock;
use crate::engine::{Engine, Level, Method, Registry, Resources};
use crate::grid::Size;
use crate::rules::{Rules, Variant};

/// What an engine is built for. It serves any komi.
type Key = (Method, Variant, Size);

/// At most one engine for each worker, all built from the same resources.
pub struct Pool {
    registry: Registry,
    workers: usize,
    shelf: Mutex<Shelf>,
}

#[derive(Default)]
struct Shelf {
    /// The one that was used longest ago comes first.
    idle: Vec<(Key, Box<dyn Engine>)>,
    lent: usize,
}

/// Counts as an engine in use while it lives.
struct Loan<'a>(&'a Pool);

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        lock(&self.0.shelf).lent -= 1;
    }
}

impl Pool {
    pub fn new(resources: &Resources, workers: usize) -> Arc<Pool> {
        Arc::new(Pool { registry: Registry::new(resources.clone(), workers), workers, shelf: Mutex::default() })
    }

    /// Works with the engine that last served this method and game, or else with a new one. If `work` panics, the
    /// engine is lost, since its state can no longer be trusted.
    pub fn with_kept<R>(
        &self,
        method: Method,
        level: Level,
        rules: Rules,
        work: impl FnOnce(&mut dyn Engine) -> R,
    ) -> R {
        let key = (method, rules.variant(), rules.size());
        let (loan, kept) = self.lend(Some(key));
        let mut engine = kept.unwrap_or_else(|| {
            warn_of_level(method, level);
            self.registry.engine(method, rules)
        });
        let result = work(engine.as_mut());
        drop(loan);
        lock(&self.shelf).idle.push((key, engine));
        result
    }

    /// Works with an engine that knows nothing from any other, in the memory of one that was kept.
    pub fn with_fresh<R>(
        &self,
        method: Method,
        level: Level,
        rules: Rules,
        work: impl FnOnce(&mut dyn Engine) -> R,
    ) -> R {
        let _loan = self.lend(None);
        warn_of_level(method, level);
        work(self.registry.without_cache().engine(method, rules).as_mut())
    }

    /// Takes out the engine with this key, or else makes room for another.
    fn lend(&self, key: Option<Key>) -> (Loan<'_>, Option<Box<dyn Engine>>) {
        let mut shelf = lock(&self.shelf);
        shelf.lent += 1;
        let found = shelf.idle.iter().rposition(|kept| Some(kept.0) == key).map(|index| shelf.idle.remove(index).1);
        let excess = (shelf.idle.len() + shelf.lent).saturating_sub(self.workers);
        shelf.idle.drain(..excess);
        (Loan(self), found)
    }

    #[cfg(test)]
    pub fn plant(&self, method: Method, rules: Rules, engine: Box<dyn Engine>) {
        lock(&self.shelf).idle.push(((method, rules.variant(), rules.size()), engine));
    }
}

fn warn_of_level(method: Method, level: Level) {
    if method != Method::Best && level != Level::TOP {
        log::warn!("only the method best has levels, so {method} plays as it always does");
    }
}
