//! The queries that wait for a worker, by priority, and the tickets by which their askers follow them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::{Answer, Query, QueryError, lock};
use crate::search::{Analysis, Stop};

/// Where a query's one answer goes.
pub struct Reply(pub Box<dyn FnOnce(Result<Answer, QueryError>) + Send>);

impl Reply {
    /// One asker's panic, which the hook has already printed, must not cost the others their answers.
    pub fn give(self, answer: Result<Answer, QueryError>) {
        drop(catch_unwind(AssertUnwindSafe(|| self.0(answer))));
    }
}

/// A query's priority and serial number. The least is served first.
pub type Place = (Reverse<i64>, u64);

/// What a search shares with whoever asked for it.
#[derive(Default)]
pub struct Link {
    pub stop: Stop,
    progress: Mutex<Option<Analysis>>,
}

impl Link {
    pub fn report(&self, analysis: &Analysis) {
        *lock(&self.progress) = Some(analysis.clone());
    }
}

/// Whoever takes an entry out of the queue owes its reply. So each query gets exactly one.
pub struct Entry {
    /// Called when its turn comes.
    pub query: Box<dyn FnOnce() -> Query + Send>,
    pub link: Arc<Link>,
    pub reply: Reply,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: BTreeMap<Place, Entry>,
    running: BTreeMap<Place, Stop>,
    submitted: u64,
    is_closed: bool,
}

impl Queue {
    pub fn push(self: &Arc<Queue>, priority: i64, query: Box<dyn FnOnce() -> Query + Send>, reply: Reply) -> Ticket {
        let link = Arc::new(Link::default());
        let mut state = lock(&self.state);
        state.submitted += 1;
        let place = (Reverse(priority), state.submitted);
        state.waiting.insert(place, Entry { query, link: Arc::clone(&link), reply });
        drop(state);
        self.changed.notify_one();
        Ticket { queue: Arc::clone(self), place, link }
    }

    /// Waits for the next query, which counts as running until [`Queue::finish`]. `None` once the queue is closed.
    pub fn take(&self) -> Option<(Place, Entry)> {
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.is_closed;
        let mut state = self.changed.wait_while(lock(&self.state), is_idle).unwrap_or_else(PoisonError::into_inner);
        let (place, entry) = state.waiting.pop_first()?;
        state.running.insert(place, entry.link.stop.clone());
        Some((place, entry))
    }

    pub fn finish(&self, place: Place) {
        lock(&self.state).running.remove(&place);
    }

    pub fn cancel_all(&self) {
        let mut state = lock(&self.state);
        state.running.values().for_each(Stop::raise);
        let waiting = mem::take(&mut state.waiting);
        // A reply may submit another query.
        drop(state);
        waiting.into_values().for_each(|entry| entry.reply.give(Err(QueryError::Cancelled)));
    }

    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        let state = lock(&self.state);
        state.waiting.is_empty() && state.running.is_empty()
    }

    /// Lets the workers end when nothing waits.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_all();
    }
}

/// A hold on a submitted query. Dropping it changes nothing.
pub struct Ticket {
    queue: Arc<Queue>,
    place: Place,
    link: Arc<Link>,
}

impl Ticket {
    /// Asks for an analysis as soon as there is any, even if the search has yet to begin.
    pub fn stop(&self) {
        self.link.stop.raise();
    }

    /// Stops the search if it has begun. If not, the answer is [`QueryError::Cancelled`], and is given on this thread.
    pub fn cancel(&self) {
        self.stop();
        self.withdraw();
    }

    /// Cancels the search only if it has not begun.
    pub fn withdraw(&self) {
        let waiting = lock(&self.queue.state).waiting.remove(&self.place);
        if let Some(entry) = waiting {
            entry.reply.give(Err(QueryError::Cancelled));
        }
    }

    /// The latest results of a watched query, if they are new.
    pub fn progress(&self) -> Option<Analysis> {
        lock(&self.link.progress).take()
    }
}
