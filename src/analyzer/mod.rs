//! The analyzer: a [`Query`] in, an [`Answer`] out. It has no current game, and every front end searches through it.
//!
//! Queries wait in a `queue`, from any thread. A `worker` answers each with an engine from the `pool`. What is reused
//! from one query to the next is the analyzer's own business: a transposition table, a tree that the next position
//! extends, the outputs of Go's network, and recent counts.

mod pool;
mod query;
mod queue;
#[cfg(test)]
mod tests;
mod worker;

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use pool::Pool;
pub use query::{Answer, Query, QueryError, Question};
pub use queue::Ticket;
use queue::{Entry, Queue, Reply};
use worker::Worker;

use crate::engine::go::net::{Conditions, Evaluation, Evaluator, PositionHistory};
use crate::engine::{Method, Resources};
use crate::rules::{Family, Rules};
use crate::search::{Crowd, search_thread};
use crate::time::TimeSource;

pub struct Analyzer {
    queue: Arc<Queue>,
    stock: Arc<Mutex<Stock>>,
    workers: Vec<JoinHandle<()>>,
}

/// What the next search will be given. One that is running keeps what it has.
#[derive(Clone)]
struct Stock {
    resources: Resources,
    pool: Arc<Pool>,
}

impl Analyzer {
    /// An analyzer that runs up to `workers` searches at once, and at least one. They divide the options `hash`
    /// and `threads`.
    pub fn new(resources: Resources, workers: usize, time: &TimeSource) -> io::Result<Analyzer> {
        let workers = workers.max(1);
        let stock = Arc::new(Mutex::new(Stock { pool: Pool::new(&resources, workers), resources }));
        let mut analyzer = Analyzer { queue: Arc::default(), stock, workers: Vec::new() };
        let crowd = Crowd::default();
        for _ in 0..workers {
            let queue = Arc::clone(&analyzer.queue);
            let stock = Arc::clone(&analyzer.stock);
            let (crowd, time) = (crowd.clone(), time.clone());
            analyzer.workers.push(search_thread().spawn(move || serve(&queue, &stock, &crowd, &time))?);
        }
        Ok(analyzer)
    }

    /// Returns at once. `reply` is called exactly once, mostly on a worker's thread, so it must not wait for another
    /// answer.
    pub fn submit(&self, query: Query, reply: impl FnOnce(Result<Answer, QueryError>) + Send + 'static) -> Ticket {
        self.submit_later(query.priority, move || query, reply)
    }

    /// The same for a query that a worker makes when its turn comes, so that thousands can wait in little memory.
    pub fn submit_later(
        &self,
        priority: i64,
        query: impl FnOnce() -> Query + Send + 'static,
        reply: impl FnOnce(Result<Answer, QueryError>) + Send + 'static,
    ) -> Ticket {
        self.queue.push(priority, Box::new(query), Reply(Box::new(reply)))
    }

    /// Returns at once, with the channel on which the answer will come.
    pub fn begin(&self, query: Query) -> (Ticket, Receiver<Result<Answer, QueryError>>) {
        let (sender, answer) = mpsc::channel();
        (self.submit(query, move |answer| drop(sender.send(answer))), answer)
    }

    /// Waits for the answer.
    pub fn ask(&self, query: Query) -> Result<Answer, QueryError> {
        self.begin(query).1.recv().expect("every query is answered")
    }

    /// Does to every query what [`Ticket::cancel`] does to one.
    pub fn cancel_all(&self) {
        self.queue.cancel_all();
    }

    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        self.queue.is_idle()
    }

    /// Holds from the next search on. Engines are kept if only the number of threads changes.
    pub fn set_resources(&self, resources: Resources) {
        let mut stock = lock(&self.stock);
        if resources != (Resources { threads: resources.threads, ..stock.resources.clone() }) {
            stock.pool = Pool::new(&resources, self.workers.len());
        }
        stock.resources = resources;
    }

    /// Drops transposition tables, trees and cached outputs. Networks stay loaded.
    pub fn clear(&self) {
        let mut stock = lock(&self.stock);
        stock.pool = Pool::new(&stock.resources, self.workers.len());
    }

    /// Packs a network from a file for the board now, so that the first move's clock does not pay for it.
    pub fn warm_up(&self, method: Method, rules: Rules) {
        let resources = lock(&self.stock).resources.clone();
        match rules.family() {
            Family::Go(_) if method == Method::Best && resources.net.is_some() => {
                resources.go_network(rules.size());
            }
            Family::Go(_) | Family::Othello | Family::Line(_) => {}
        }
    }

    /// The outputs of Go's network, or of the human-style one, under each of some symmetries. They are computed now,
    /// without a search and whatever the query's question.
    pub fn evaluate(
        &self,
        query: &Query,
        is_human: bool,
        symmetries: impl Iterator<Item = usize>,
    ) -> Result<Vec<Evaluation>, QueryError> {
        let Query { game, color, settings, .. } = query;
        let board = game.board().go().filter(|_| settings.method != Method::Rave).ok_or(QueryError::NoNetwork)?;
        let resources = lock(&self.stock).resources.clone();
        let weights = if is_human {
            resources.human_weights().ok_or(QueryError::NoHumanNetwork)?
        } else {
            resources.go_weights()
        };
        let mut evaluator = Evaluator::new(weights.network(game.size(), resources.precision));
        evaluator.threads = query.threads(&resources);
        let mut history = PositionHistory::new(board);
        history.give_turn(*color);
        let conditions =
            Conditions { optimism: settings.tuning.root_optimism, ..Conditions::new(&settings.tuning, *color) };
        evaluator.prepare(conditions, &mut history);
        Ok(symmetries.map(|symmetry| evaluator.evaluate(&history, symmetry)).collect())
    }
}

impl Drop for Analyzer {
    fn drop(&mut self) {
        self.cancel_all();
        self.queue.close();
        // The last owner may be a reply, on a worker's own thread.
        let others = self.workers.drain(..).filter(|worker| worker.thread().id() != thread::current().id());
        others.for_each(|worker| drop(worker.join()));
    }
}

/// One worker's life.
fn serve(queue: &Queue, stock: &Mutex<Stock>, crowd: &Crowd, time: &TimeSource) {
    while let Some((place, Entry { query, link, reply })) = queue.take() {
        let Stock { resources, pool } = lock(stock).clone();
        let answer = Worker { resources: &resources, pool: &pool, crowd, time, link: &link }.answer(query);
        queue.finish(place);
        // The asker may clear the pool next, and expects the memory back.
        drop(pool);
        reply.give(answer);
    }
}

/// No search or reply runs under a lock, so what a panic leaves behind is whole.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
