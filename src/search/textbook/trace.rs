//! What a search did at each node, noted as it goes. The [`Tree`](super::Tree) is made of it at the end.

use super::tree::{Figure, Relation, Step};
use crate::grid::Move;
use crate::search::Score;

/// Beyond this, a picture is unreadable, and its deepest level is dropped.
pub const MOST_NODES: usize = 2000;

/// A node's place, which stays the same when deeper levels are dropped.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub ply: u32,
    pub index: u32,
}

impl Place {
    pub const ROOT: Place = Place { ply: 0, index: 0 };
    /// A node that is not recorded.
    pub const NOWHERE: Place = Place { ply: u32::MAX, index: 0 };
}

/// Scores are for the node's side to move.
#[derive(Default)]
pub struct Notes {
    /// Its number in the order of visits. A node without one was cut off, or never reached.
    pub visit: Option<u64>,
    pub score: Option<(Relation, Score)>,
    /// Alpha and beta on entry.
    pub window: Option<[Score; 2]>,
    /// The bound of branch and bound on entry, which is for the root's player.
    pub bound: Option<Score>,
    /// The method's own numbers.
    pub figures: Vec<(&'static str, Figure)>,
    pub verdict: Option<Figure>,
    pub is_leaf: bool,
    pub is_game_over: bool,
}

pub(super) struct Entry {
    /// Its index in the level above.
    pub parent: u32,
    pub mv: Move,
    pub notes: Notes,
}

/// Empty when tracing is off, and then every call does nothing.
#[derive(Default)]
pub struct Trace {
    pub(super) levels: Vec<Vec<Entry>>,
    /// The deepest level that is kept.
    pub(super) deepest: u32,
    pub(super) is_cut_short: bool,
    pub visits: u64,
    pub(super) steps: Vec<Step<Score>>,
}

impl Trace {
    /// Keeps at most so many plies below the root; `None` is off.
    pub fn new(deepest: Option<u32>) -> Trace {
        let root = || vec![Entry { parent: 0, mv: Move::Pass, notes: Notes::default() }];
        Trace { levels: Vec::from_iter(deepest.map(|_| root())), deepest: deepest.unwrap_or(0), ..Trace::default() }
    }

    pub fn is_on(&self) -> bool {
        !self.levels.is_empty()
    }

    pub fn add(&mut self, parent: Place, mv: Move) -> Place {
        let ply = parent.ply as usize + 1;
        if ply > self.levels.len() {
            return Place::NOWHERE;
        } else if parent.ply >= self.deepest {
            self.is_cut_short = true;
            return Place::NOWHERE;
        }
        self.levels.resize_with(self.levels.len().max(ply + 1), Vec::new);
        self.levels[ply].push(Entry { parent: parent.index, mv, notes: Notes::default() });
        let place = Place { ply: ply as u32, index: self.levels[ply].len() as u32 - 1 };
        // No board has so many points, so the root's moves always stay.
        if self.levels.iter().map(Vec::len).sum::<usize>() > MOST_NODES {
            self.levels.pop();
            (self.deepest, self.is_cut_short) = (self.levels.len() as u32 - 1, true);
        }
        place
    }

    /// `write` is called only if the node is recorded.
    pub fn note(&mut self, place: Place, write: impl FnOnce(&mut Notes)) {
        if let Some(level) = self.levels.get_mut(place.ply as usize) {
            write(&mut level[place.index as usize].notes);
        }
    }

    pub fn visit(&mut self, place: Place) {
        self.visits += 1;
        let visit = Some(self.visits);
        self.note(place, |notes| notes.visit = visit);
    }

    /// Adds those of the root's moves that the search never came to.
    pub fn complete_root(&mut self, moves: &[Move]) {
        for &mv in moves {
            if self.is_on() && self.levels.get(1).is_none_or(|level| level.iter().all(|entry| entry.mv != mv)) {
                let place = self.add(Place::ROOT, mv);
                self.note(place, |notes| notes.verdict = Some(Figure::words("not reached")));
            }
        }
    }
}
