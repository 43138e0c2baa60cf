//! The threads of one search.

use std::{panic, thread};

/// Enough for the deepest search, a thousand plies, with every frame unoptimised.
const STACK_BYTES: usize = 16 << 20;

/// Every thread that searches is made by this, since a system's default stack can be as small as 512 kB.
pub fn search_thread() -> thread::Builder {
    thread::Builder::new().name("search".into()).stack_size(STACK_BYTES)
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
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn the_leader_and_its_helpers_run_at_once() {
        let all_here = Barrier::new(3);
        let meet = |number: u32| {
            all_here.wait();
            number
        };
        assert_eq!(with_helpers([1, 2], meet, || meet(0)), (0, vec![1, 2]));
    }

    #[test]
    #[should_panic(expected = "helper 2 failed")]
    fn a_helpers_panic_keeps_its_message() {
        with_helpers([1, 2], |number| assert!(number < 2, "helper {number} failed"), || ());
    }
}
