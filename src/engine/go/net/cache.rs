//! The evaluation cache: network outputs in a hash table that threads share without locks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};

use super::evaluator::Evaluation;
use crate::grid::{Move, Point, keys};
use crate::platform::Zeroed;

/// Below the root, a node has only its likeliest moves. That makes the tree many times smaller on a large board.
const MOST_MOVES: usize = 36;
const LEAST_PRIOR: f32 = 2e-4;
const WORDS: usize = size_of::<CompactOutput>() / 8;

/// The part of a network output that the tree needs, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CompactOutput {
    pub win_rate: f32,
    pub lead: f32,
    pub score: f32,
    pub score_variance: f32,
    /// A point's index and a prior in 65,535ths, the likeliest first. A prior of zero ends the list.
    moves: [[u16; 2]; MOST_MOVES],
}

impl CompactOutput {
    /// A pass that would end the game is kept however unlikely it looks.
    pub fn new(evaluation: &Evaluation, follows_pass: bool) -> CompactOutput {
        let Evaluation { lead, score, score_square, .. } = *evaluation;
        let worth = |&(mv, prior): &(Move, f32)| if follows_pass && mv == Move::Pass { prior.max(0.03) } else { prior };
        let choices = evaluation.policy.iter().map(|choice| (choice.0, worth(choice)));
        let mut likely: Vec<(Move, f32)> = choices.filter(|choice| choice.1 >= LEAST_PRIOR).collect();
        likely.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let mut moves = [[0; 2]; MOST_MOVES];
        for (packed, (mv, prior)) in moves.iter_mut().zip(likely) {
            *packed = [mv.packed().index() as u16, (prior * f32::from(u16::MAX)) as u16];
        }
        let score_variance = (score_square - score * score).max(0.0);
        CompactOutput { win_rate: evaluation.win_rate(), lead, score, score_variance, moves }
    }

    /// Of a game that has been counted.
    pub fn exact(margin: f32) -> CompactOutput {
        let win_rate = (1.0 + f32::from(margin > 0.0) - f32::from(margin < 0.0)) / 2.0;
        CompactOutput { win_rate, lead: margin, score: margin, ..CompactOutput::zeroed() }
    }

    pub fn moves(&self) -> impl Iterator<Item = (Move, f32)> {
        self.moves.into_iter().take_while(|&[_, prior]| prior > 0).map(|[index, prior]| {
            (Move::unpacked(Point::from_index(index.into())), f32::from(prior) / f32::from(u16::MAX))
        })
    }
}

/// The check is a digest of the key and the words, so an entry that two threads have mixed up matches no key.
#[derive(Zeroable)]
struct Entry {
    check: AtomicU64,
    words: [AtomicU64; WORDS],
}

pub struct Cache(Zeroed<Entry>);

fn check(key: u64, words: &[u64; WORDS]) -> u64 {
    words.iter().fold(key, |check, word| keys::mix(check ^ word))
}

impl Cache {
    pub fn new(bytes: usize) -> Cache {
        Cache(Zeroed::within(bytes))
    }

    fn entry(&self, key: u64) -> &Entry {
        &self.0[(key % self.0.len() as u64) as usize]
    }

    pub fn get(&self, key: u64) -> Option<CompactOutput> {
        let entry = self.entry(key);
        let words = entry.words.each_ref().map(|word| word.load(Relaxed));
        (entry.check.load(Relaxed) == check(key, &words)).then(|| bytemuck::cast(words))
    }

    pub fn put(&self, key: u64, output: CompactOutput) {
        let entry = self.entry(key);
        let words = bytemuck::cast::<_, [u64; WORDS]>(output);
        entry.words.iter().zip(words).for_each(|(place, word)| place.store(word, Relaxed));
        entry.check.store(check(key, &words), Relaxed);
    }
}
