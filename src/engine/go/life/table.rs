//! The solver's transposition table. When a bucket is full, the entry that took the least work gives way.

use bytemuck::Zeroable;

use super::goal::Bounds;
use crate::platform::{Zeroed, prefetch};

#[derive(Clone, Copy, Zeroable)]
pub struct Entry {
    pub key: u64,
    /// The positions expanded below this one, in all searches. Zero marks a free slot.
    pub work: u32,
    /// For the side to move, in the game of `goal`.
    pub proof: u32,
    pub disproof: u32,
    pub bounds: Bounds,
    pub goal: u8,
    /// If not zero, this result rests on a repetition of the position at this depth less one, so it has a key that
    /// holds the path. In a position's own entry it only says that there is such a twin.
    pub repeats: u8,
}

type Bucket = [Entry; 4];

pub struct Table {
    buckets: Zeroed<Bucket>,
}

impl Table {
    pub fn new(bytes: usize) -> Table {
        Table { buckets: Zeroed::within(bytes) }
    }

    #[inline]
    fn index(&self, key: u64) -> usize {
        ((u128::from(key) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.buckets[self.index(key)]);
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<&Entry> {
        self.buckets[self.index(key)].iter().take_while(|entry| entry.work > 0).find(|entry| entry.key == key)
    }

    pub fn put(&mut self, entry: Entry) {
        let index = self.index(entry.key);
        let slots = self.buckets[index].iter_mut();
        *slots.min_by_key(|slot| (slot.key != entry.key, slot.work)).expect("a bucket has slots") = entry;
    }
}
