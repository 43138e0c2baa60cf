//! How threads divide one alpha-beta tree among themselves (ABDADA: Weill, 1996).
//!
//! Every thread runs the whole search. Before a move other than the first, it claims the position; if another thread
//! has it, the move is put off, and by the time it comes up again the table usually has its answer. A thread also
//! watches the positions above it, and drops its work as soon as another has answered one of them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Score, Table};

/// What a search wants to know of a position.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub key: u64,
    pub depth: i32,
    pub alpha: Score,
    pub beta: Score,
}

/// The keys of the positions that are being searched. A lost or doubled claim only costs time.
pub struct Claims(Vec<AtomicU64>);

impl Claims {
    /// `None` for one thread, which has nobody to share with.
    pub fn for_threads(threads: usize) -> Option<Claims> {
        (threads > 1).then(|| Claims((0..512 * threads).map(|_| AtomicU64::new(0)).collect()))
    }
}

/// Gives a position up when it is dropped.
pub struct Claim<'a>(Option<&'a AtomicU64>);

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.inspect(|slot| slot.store(0, Relaxed));
    }
}

/// One thread's part.
pub struct Share<'a> {
    claims: Option<&'a Claims>,
    table: &'a Table,
    /// The questions that this thread is inside, from the root down.
    path: Vec<Question>,
    /// The highest of them that another thread has answered, and the answer.
    overtaken: Option<(usize, Score)>,
}

impl<'a> Share<'a> {
    pub fn new(claims: Option<&'a Claims>, table: &'a Table) -> Self {
        Share { claims, table, path: Vec::new(), overtaken: None }
    }

    /// `None` if another thread is searching the position.
    #[inline]
    pub fn claim(&self, key: u64) -> Option<Claim<'a>> {
        let Some(Claims(slots)) = self.claims else { return Some(Claim(None)) };
        let slot = &slots[key as usize % slots.len()];
        (slot.swap(key, Relaxed) != key).then(|| Claim(Some(slot)))
    }

    /// Begins a question, and looks whether any above it has been answered meanwhile.
    #[inline]
    pub fn enter(&mut self, question: Question) {
        if self.claims.is_some() {
            let answer = |(height, &Question { key, depth, alpha, beta }): (usize, &Question)| {
                Some((height, self.table.get(key).filter(|entry| entry.settles(depth, alpha, beta))?.score))
            };
            self.overtaken = self.overtaken.or_else(|| self.path.iter().enumerate().find_map(answer));
            self.path.push(question);
        }
    }

    /// Whether the search must return, without trusting or storing anything, to the question that was answered.
    #[inline]
    pub fn is_overtaken(&self) -> bool {
        self.overtaken.is_some()
    }

    /// Ends the last question. If it is the one that another thread answered, this is the answer.
    #[inline]
    pub fn leave(&mut self) -> Option<Score> {
        self.path.pop();
        self.overtaken.take_if(|(height, _)| *height == self.path.len()).map(|(_, score)| score)
    }
}
