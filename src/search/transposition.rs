//! The transposition table, shared by threads without locks.
//!
//! A slot stores its data and `key ^ data` (Hyatt and Mann, 2002). If two threads write it at once, the halves no
//! longer match any key, and the slot reads as a miss.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::{Limits, Score};
use crate::platform::{Zeroed, prefetch};

/// How a stored score relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The search failed low: the true score is at most this.
    Upper = 1,
    /// The search failed high: the true score is at least this.
    Lower = 2,
    Exact = 3,
}

impl Bound {
    /// The kind of result that a search of the window `alpha..beta` has returned.
    #[inline]
    pub fn of(score: Score, alpha: Score, beta: Score) -> Bound {
        match score {
            _ if score <= alpha => Bound::Upper,
            _ if score >= beta => Bound::Lower,
            _ => Bound::Exact,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub score: Score,
    pub bound: Bound,
    pub depth: i32,
    /// The hash move, in the engine's own numbering.
    pub hash_move: u16,
}

impl Entry {
    /// Whether the score gives a transposition cut-off in a search of this depth and window.
    #[inline]
    pub fn cuts_off(&self, depth: i32, alpha: Score, beta: Score) -> bool {
        self.depth >= depth && (self.bound == Bound::Exact || self.bound == Bound::of(self.score, alpha, beta))
    }

    #[inline]
    fn pack(self, age: u8) -> u64 {
        let [score, depth] = [self.score, self.depth].map(|field| u64::from(field as u16));
        score | depth << 16 | u64::from(self.hash_move) << 32 | (self.bound as u64) << 48 | u64::from(age) << 56
    }

    #[inline]
    fn unpack(data: u64) -> Option<Entry> {
        let bound = [None, Some(Bound::Upper), Some(Bound::Lower), Some(Bound::Exact)][(data >> 48 & 3) as usize]?;
        Some(Entry {
            score: (data as i16).into(),
            depth: ((data >> 16) as i16).into(),
            hash_move: (data >> 32) as u16,
            bound,
        })
    }
}

#[derive(Zeroable)]
struct Slot {
    check: AtomicU64,
    data: AtomicU64,
}

/// The slots that one key may use: a cache line.
#[derive(Zeroable)]
#[repr(align(64))]
struct Bucket([Slot; 4]);

/// The room that a thread gets for each second of a search, which holds the entries of several such searches.
const BUCKETS_A_SECOND: f64 = (128 << 20) as f64 / size_of::<Bucket>() as f64;
const LEAST_BUCKETS: usize = (4 << 20) / size_of::<Bucket>();

pub struct TranspositionTable {
    buckets: Zeroed<Bucket>,
    /// How many of them are in use. Keys scatter over all of those at once, and on a virtual machine the first touch of
    /// 200 MB takes longer than a short search has.
    used: usize,
    age: u8,
    /// The depth by which an entry must be deeper to be kept over one from the next search.
    ageing: i32,
}

impl TranspositionTable {
    pub fn new(bytes: usize) -> TranspositionTable {
        let buckets = Zeroed::within(bytes);
        TranspositionTable { used: LEAST_BUCKETS.min(buckets.len()), buckets, age: 0, ageing: 4 }
    }

    /// For an engine whose depths are fractional, with so many to a ply.
    pub fn with_ply(self, ply: i32) -> TranspositionTable {
        TranspositionTable { ageing: self.ageing * ply, ..self }
    }

    /// Marks all that is stored as old, and so the first to be replaced, and takes as much room as the time calls for.
    /// Growing loses the entries, so the table grows by powers of two, and never shrinks.
    pub fn begin_search(&mut self, limits: Limits, threads: usize) {
        self.age = self.age.wrapping_add(1);
        let seconds = limits.time.map_or(f64::INFINITY, |time| time.target.as_secs_f64());
        let wanted = ((seconds * threads as f64 * BUCKETS_A_SECOND) as usize).min(self.buckets.len());
        self.used = wanted.next_power_of_two().clamp(self.used, self.buckets.len());
    }

    #[inline]
    fn bucket(&self, key: u64) -> &Bucket {
        &self.buckets[((u128::from(key) * self.used as u128) >> 64) as usize]
    }

    /// Starts to fetch a key's bucket from memory, to be read soon.
    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key));
    }

    #[inline]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        self.bucket(key).0.iter().find_map(|slot| {
            let data = slot.data.load(Relaxed);
            if slot.check.load(Relaxed) ^ data == key { Entry::unpack(data) } else { None }
        })
    }

    /// Stores an entry over the same key's, or else over the oldest and shallowest in the bucket.
    #[inline]
    pub fn store(&self, key: u64, entry: Entry) {
        let worth = |slot: &&Slot| {
            let data = slot.data.load(Relaxed);
            let age = i32::from(self.age.wrapping_sub((data >> 56) as u8));
            let same_key = slot.check.load(Relaxed) ^ data == key;
            if same_key {
                i32::MIN
            } else {
                Entry::unpack(data).map_or(i32::MIN + 1, |old| old.depth - self.ageing * age)
            }
        };
        let Some(slot) = self.bucket(key).0.iter().min_by_key(worth) else { return };
        let data = entry.pack(self.age);
        slot.check.store(key ^ data, Relaxed);
        slot.data.store(data, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::grid::keys::mix;
    use crate::search::limits::Allowance;

    fn entry(key: u64) -> Entry {
        Entry {
            score: key as i32 % 30_000,
            bound: Bound::Lower,
            depth: (key >> 32) as i32 % 600,
            hash_move: key as u16,
        }
    }

    #[test]
    fn a_full_bucket_gives_up_its_shallowest_entry() {
        let table = TranspositionTable::new(64);
        for (key, depth) in [(1, 5), (2, 1), (3, 7), (4, 6), (5, 2)] {
            table.store(key, Entry { depth, ..entry(key) });
        }
        assert_eq!(
            [1, 2, 3, 4, 5].map(|key| table.probe(key).map(|found| found.depth)),
            [Some(5), None, Some(7), Some(6), Some(2)]
        );
    }

    #[test]
    fn a_search_uses_as_much_of_the_table_as_its_time_calls_for() {
        let mut table = TranspositionTable::new(200 << 20);
        let mut search = |milliseconds: Option<u64>, threads| {
            let time = milliseconds.map(Duration::from_millis).map(Allowance::fixed);
            table.begin_search(Limits { time, ..Limits::default() }, threads);
            let is_kept = table.probe(!0).is_some();
            table.store(!0, entry(1));
            let last = table.buckets.iter().position(|bucket| std::ptr::eq(bucket, table.bucket(!0))).unwrap();
            (((last + 1) * size_of::<Bucket>()) >> 20, is_kept)
        };
        assert_eq!(search(Some(0), 1), (4, false));
        assert_eq!(search(Some(70), 1), (16, false));
        assert_eq!(search(Some(100), 1), (16, true));
        assert_eq!(search(Some(100), 2), (32, false));
        assert_eq!(search(Some(10), 1), (32, true));
        assert_eq!(search(None, 1), (200, false));
        assert_eq!(search(Some(u64::MAX), 64), (200, true));
    }

    #[test]
    fn racing_threads_never_read_another_keys_entry() {
        let table = TranspositionTable::new(128);
        std::thread::scope(|scope| {
            for thread in 0..3 {
                let table = &table;
                scope.spawn(move || {
                    let mut hits = 0;
                    for n in 0..200_000 {
                        let written = mix(mix(n + thread) % 20);
                        let read = mix(mix(!n) % 20);
                        table.store(written, entry(written));
                        if let Some(found) = table.probe(read) {
                            assert_eq!(found, entry(read));
                            hits += 1;
                        }
                    }
                    assert!(hits > 0);
                });
            }
        });
    }
}
