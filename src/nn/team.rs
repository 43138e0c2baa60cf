//! Threads that share one evaluation. Each runs the whole forward pass on its share of the work, and they meet only to
//! exchange results (an all-gather). They meet every fraction of a millisecond, so they wait without sleeping.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{PoisonError, RwLock};
use std::{hint, thread};

use super::simd::F32x8;

/// After so many looks, a thread that waits offers its core to others, among them perhaps the one that it waits for.
const SPINS: usize = 200;

#[derive(Default)]
struct Team {
    posts: Vec<Post>,
    /// Whether a member has panicked or never started. Nobody waits then, and the results mean nothing.
    is_broken: AtomicBool,
}

/// What one member offers the others.
#[derive(Default)]
#[repr(align(128))]
struct Post {
    rounds: AtomicUsize,
    /// For even and odd rounds. No member can be more than one round ahead of another.
    shares: [RwLock<Vec<F32x8>>; 2],
}

pub struct Member<'a> {
    team: &'a Team,
    index: usize,
}

/// Runs `lead` on this thread and `help` on the others. If one cannot be started, `lead` runs again alone.
pub fn run<R>(threads: usize, help: impl Fn(Member) + Sync, mut lead: impl FnMut(Member) -> R) -> R {
    if threads > 1 {
        let team = &Team { posts: (0..threads).map(|_| Post::default()).collect(), ..Team::default() };
        let help = &help;
        let result = thread::scope(|scope| {
            for index in 1..threads {
                if thread::Builder::new().spawn_scoped(scope, move || help(Member { team, index })).is_err() {
                    team.is_broken.store(true, Relaxed);
                }
            }
            lead(Member { team, index: 0 })
        });
        if !team.is_broken.load(Relaxed) {
            return result;
        }
    }
    lead(Member { team: &Team::default(), index: 0 })
}

impl Member<'_> {
    /// Which of so many items are this member's to make.
    pub fn share(&self, items: usize) -> Range<usize> {
        self.share_of(self.index, items)
    }

    fn share_of(&self, member: usize, items: usize) -> Range<usize> {
        let members = self.team.posts.len().max(1);
        items * member / members..items * (member + 1) / members
    }

    /// `data` holds so many items of equal length, of which this member has made its share. Fills in the others.
    pub fn all_gather(&mut self, data: &mut [F32x8], items: usize) {
        let Team { posts, is_broken } = self.team;
        let Some(own) = posts.get(self.index) else { return };
        let length = data.len() / items;
        let place = |member: usize| {
            let share = self.share_of(member, items);
            share.start * length..share.end * length
        };
        let round = own.rounds.load(Relaxed);
        data[place(self.index)].clone_into(&mut own.shares[round % 2].write().unwrap_or_else(PoisonError::into_inner));
        own.rounds.store(round + 1, Release);
        for (member, post) in posts.iter().enumerate().filter(|&(member, _)| member != self.index) {
            for looks in 0.. {
                if is_broken.load(Relaxed) {
                    return;
                } else if post.rounds.load(Acquire) > round {
                    break;
                }
                if looks < SPINS { hint::spin_loop() } else { thread::yield_now() }
            }
            let share = post.shares[round % 2].read().unwrap_or_else(PoisonError::into_inner);
            data[place(member)].copy_from_slice(&share);
        }
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        self.team.is_broken.fetch_or(thread::panicking(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::without_hanging;

    #[test]
    fn a_member_that_panics_leaves_nobody_waiting() {
        let lead = |mut member: Member| member.all_gather(&mut [F32x8::default(); 2], 2);
        assert!(
            without_hanging(move || std::panic::catch_unwind(|| run(2, |_member| panic!("failed"), lead)).is_err())
        );
    }
}
