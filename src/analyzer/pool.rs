//! What is kept between queries: engines, with their transposition tables and trees, and the last few counts.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::{Query, Question, lock};
use crate::engine::{Engine, Level, Method, Registry, Resources};
use crate::grid::{Color, Size};
use crate::rules::{Bookmark, Variant};
use crate::search::Analysis;

/// A few kilobytes each.
const COUNTS_KEPT: usize = 32;

/// What an engine is built for. It serves any komi.
type EngineKey = (Method, Variant, Size);

/// All that a count depends on, apart from the resources.
type CountKey = (Bookmark, Question, Color, Method);

/// At most one engine for each worker, all built from the same resources.
pub struct Pool {
    registry: Registry,
    workers: usize,
    shelf: Mutex<Shelf>,
    counts: Mutex<VecDeque<(CountKey, Analysis)>>,
}

#[derive(Default)]
struct Shelf {
    /// The one that was used longest ago comes first.
    idle: Vec<(EngineKey, Box<dyn Engine>)>,
    lent: usize,
}

/// Counts as an engine in use while it lives, and then shelves the one that it was given back.
struct Loan<'a> {
    pool: &'a Pool,
    returned: Option<(EngineKey, Box<dyn Engine>)>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut shelf = lock(&self.pool.shelf);
        shelf.lent -= 1;
        shelf.idle.extend(self.returned.take());
    }
}

impl Pool {
    pub fn new(resources: &Resources, workers: usize) -> Arc<Pool> {
        let registry = Registry::new(resources.clone(), workers);
        Arc::new(Pool { registry, workers, shelf: Mutex::default(), counts: Mutex::default() })
    }

    /// Works with the engine that last served the query's method and game, or else with a new one. A repeatable query
    /// gets one that knows nothing from any other, and is not kept. Nor is one whose `work` panics, since its state
    /// can no longer be trusted.
    pub fn with_engine<R>(&self, query: &Query, work: impl FnOnce(&mut dyn Engine) -> R) -> R {
        let method = query.method();
        let rules = query.game.rules();
        let key = (!query.repeatable).then_some((method, rules.variant(), rules.size()));
        let (mut loan, kept) = self.lend(key);
        let mut engine = kept.unwrap_or_else(|| {
            if method != Method::Best && query.settings.level != Level::TOP {
                log::warn!("only the method best has levels, so {method} plays as it always does");
            }
            match key {
                Some(_) => self.registry.engine(method, rules),
                None => self.registry.isolated_engine(method, rules),
            }
        });
        let result = work(engine.as_mut());
        loan.returned = key.map(|key| (key, engine));
        result
    }

    /// Takes out the engine with this key, or else makes room for another.
    fn lend(&self, key: Option<EngineKey>) -> (Loan<'_>, Option<Box<dyn Engine>>) {
        let mut shelf = lock(&self.shelf);
        shelf.lent += 1;
        let found = shelf.idle.iter().rposition(|kept| Some(kept.0) == key).map(|index| shelf.idle.remove(index).1);
        let excess = (shelf.idle.len() + shelf.lent).saturating_sub(self.workers);
        shelf.idle.drain(..excess);
        (Loan { pool: self, returned: None }, found)
    }

    /// A recent count with this key, or else the one that `count` makes.
    pub fn count(&self, key: CountKey, count: impl FnOnce() -> Analysis) -> Analysis {
        let known = lock(&self.counts).iter().find(|kept| kept.0 == key).map(|kept| kept.1.clone());
        known.unwrap_or_else(|| {
            let analysis = count();
            let mut counts = lock(&self.counts);
            counts.truncate(COUNTS_KEPT - 1);
            counts.push_front((key, analysis.clone()));
            analysis
        })
    }

    #[cfg(test)]
    pub fn plant(&self, method: Method, rules: crate::rules::Rules, engine: Box<dyn Engine>) {
        lock(&self.shelf).idle.push(((method, rules.variant(), rules.size()), engine));
    }
}
