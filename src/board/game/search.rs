//! A search that the board does not wait for, and that ends when nobody holds it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::Workshop;
use crate::analyzer::{Analyzer, Answer, Query, QueryError, Ticket};
use crate::search::Analysis;

/// Which search goes first if all the workers are busy.
#[derive(Clone, Copy)]
pub enum Priority {
    Background,
    /// Somebody has asked for it.
    Asked,
    /// A clock may be running.
    Play,
}

pub struct Searcher {
    analyzer: Arc<Analyzer>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Searcher {
    pub fn new(workshop: &Workshop) -> Searcher {
        Searcher { analyzer: Arc::clone(&workshop.analyzer), wake: Arc::clone(&workshop.wake) }
    }

    pub fn begin(&self, query: Query, priority: Priority) -> Search {
        let ((sender, answer), wake) = (mpsc::channel(), Arc::clone(&self.wake));
        let reply = move |answer| sender.send(answer).map_or((), |()| wake());
        Search { ticket: self.analyzer.submit(Query { priority: priority as i64, ..query }, reply), answer }
    }
}

pub struct Search {
    ticket: Ticket,
    answer: Receiver<Result<Answer, QueryError>>,
}

impl Search {
    /// The answer of the search in a slot, which is then empty.
    pub fn take_answer(slot: &mut Option<Search>) -> Result<Option<Answer>, QueryError> {
        let answer = slot.as_ref().and_then(|search| search.answer.try_recv().ok());
        slot.take_if(|_| answer.is_some());
        answer.transpose()
    }

    pub fn progress(&self) -> Option<Analysis> {
        self.ticket.progress()
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.ticket.cancel();
    }
}
