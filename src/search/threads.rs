//! The threads of one search.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{io, panic, thread};

/// Enough for the deepest search, a thousand plies, with every frame unoptimised.
const STACK_BYTES: usize = 16 << 20;

/// Counts the searches that share a process's threads.
#[derive(Clone, Default)]
pub struct Crowd(Arc<AtomicUsize>);

impl Crowd {
    /// Counts one more search for as long as the result lives.
    pub fn join(&self) -> impl Drop + use<> {
        struct Place(Crowd);
        impl Drop for Place {
            fn drop(&mut self) {
                self.0.0.fetch_sub(1, Relaxed);
            }
        }
        self.0.fetch_add(1, Relaxed);
        Place(self.clone())
    }

    /// Each search's share of so many threads, at this moment.
    pub fn share_of(&self, threads: usize) -> usize {
        (threads / self.0.load(Relaxed).max(1)).max(1)
    }
}

/// Every thread that searches is made by this, since a system's default stack can be as small as 512 kB.
pub fn search_thread() -> thread::Builder {
    thread::Builder::new().name("search".into()).stack_size(STACK_BYTES)
}

/// Waits for work that searches, from a thread whose own stack may be too small.
pub fn on_search_thread<R: Send>(work: impl FnOnce() -> R + Send) -> io::Result<R> {
    thread::scope(|scope| {
        Ok(search_thread().spawn_scoped(scope, work)?.join().unwrap_or_else(|why| panic::resume_unwind(why)))
    })
}

/// Runs `lead` on this thread, and `help` for each of the helpers on a thread of its own. Returns when all have
/// ended, with the leader's result and the helpers'.
///
/// A helper that the system cannot start is simply missed. One that panics passes its panic on to the caller.
pub fn with_helpers<H: Send, R: Send>(
    helpers: impl IntoIterator<Item = H>,
    help: impl Fn(H) -> R + Sync,
    lead: impl FnOnce() -> R,
) -> (R, Vec<R>) {
    let help = &help;
    thread::scope(|scope| {
        let spawn = |helper| search_thread().spawn_scoped(scope, move || help(helper)).ok();
        let started: Vec<_> = helpers.into_iter().filter_map(spawn).collect();
        let led = lead();
        let joined = started.into_iter().map(|helper| helper.join().unwrap_or_else(|why| panic::resume_unwind(why)));
        (led, joined.collect())
    })
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use super::*;
    use crate::time::wait_until;

    #[test]
    fn the_leader_and_its_helpers_run_at_once() {
        let arrived = AtomicU32::new(0);
        let meet = |number: u32| {
            arrived.fetch_add(1, Relaxed);
            wait_until(|| arrived.load(Relaxed) == 3);
            number
        };
        assert_eq!(with_helpers([1, 2], meet, || meet(0)), (0, vec![1, 2]));
    }

    #[test]
    fn a_helper_has_the_stack_for_a_thousand_large_frames() {
        #[inline(never)]
        fn descend(plies: u32) -> u32 {
            let frame = [1u8; 12_000];
            if plies == 0 { 0 } else { descend(plies - 1) + u32::from(black_box(&frame)[0]) }
        }
        assert_eq!(with_helpers([1000], descend, || 0).1, [1000]);
        assert_eq!(on_search_thread(|| descend(1000)).unwrap(), 1000);
    }

    #[test]
    #[should_panic(expected = "helper 2 failed")]
    fn a_helpers_panic_keeps_its_message() {
        with_helpers([1, 2], |number| assert!(number < 2, "helper {number} failed"), || ());
    }
}
