//! Othello's opening books, for boards up to 8x8.
//!
//! A position is found however it was reached or mirrored. Each of its moves is a *link*, which leads to another
//! position of the book and takes its value from there by negamax, or a *leaf*, whose value is from a search. The best
//! move that is no link should be there as a leaf, or else the position may be worth more than the book says.

mod embedded;
mod format;
mod lesson;
mod own;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;

pub use format::BookError;
pub use lesson::Lesson;
pub use own::Books;

use crate::grid::{Move, Point, Size};
use crate::rules::Game;
use crate::rules::othello::{Board, Canonical, Transcript, canonical};
use crate::search::{Analysis, Value};

/// How far a position was searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Plies(u32),
    /// To the end, so that no link changes the value.
    Exact,
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Depth::Plies(plies) = self { plies.fmt(f) } else { f.pad("exact") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valued {
    pub point: Point,
    pub discs: f32,
    /// Of the search that the value goes back to.
    pub depth: Depth,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// One way to the position. The moves are turned as it is.
    pub transcript: Transcript,
    /// How many of the games that the book was shown came here.
    pub games: u32,
    /// The best first. If one is exact, all are, and the first is a best move.
    pub moves: Vec<Valued>,
}

impl Entry {
    pub fn is_solved(&self) -> bool {
        self.moves.first().is_some_and(|best| best.depth == Depth::Exact)
    }

    fn sort(&mut self) {
        self.moves.sort_by(|one, other| other.discs.total_cmp(&one.discs).then(one.point.cmp(&other.point)));
    }
}

/// What a book says of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BookMove {
    pub point: Point,
    pub discs: f32,
    pub games: u32,
    pub depth: Depth,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Book {
    pub size: Size,
    entries: HashMap<Canonical, Entry>,
}

impl Book {
    pub fn new(size: Size) -> Book {
        Book { size, entries: HashMap::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, transcript: &Transcript) -> Option<&Entry> {
        self.entries.get(&transcript.key())
    }

    /// The entry of a position, which is added without moves if it is new.
    pub fn entry(&mut self, transcript: &Transcript) -> &mut Entry {
        let new = || Entry { transcript: transcript.clone(), games: 0, moves: Vec::new() };
        self.entries.entry(transcript.key()).or_insert_with(new)
    }

    /// In the order of their transcripts, so that neighbours are alike.
    pub fn entries(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.entries.values().collect();
        entries.sort_by_key(|entry| &entry.transcript.points);
        entries
    }

    /// The moves of the side to move, the best first, and each of those that mirror each other.
    pub fn moves(&self, board: &Board) -> Vec<BookMove> {
        self.moves_into(self, board)
    }

    /// `later` has the positions that they lead to.
    fn moves_into(&self, later: &Book, board: &Board) -> Vec<BookMove> {
        let (key, to_canonical) = canonical(board.discs(), self.size);
        let Some(Entry { transcript, moves, .. }) = self.entries.get(&key) else { return Vec::new() };
        let from_entry = canonical(transcript.discs, self.size).1;
        let mut found: Vec<BookMove> = Vec::new();
        for &Valued { point: listed, discs, depth } in moves {
            let next = transcript.after(listed).map(|next| next.key());
            let games = next.and_then(|next| later.entries.get(&next)).map_or(0, |next| next.games);
            let twins = transcript.moves().filter(|&twin| transcript.after(twin).map(|twin| twin.key()) == next);
            for point in twins.map(|twin| to_canonical.undo(from_entry.apply(twin))) {
                if found.iter().all(|earlier| earlier.point != point) {
                    found.push(BookMove { point, discs, games, depth });
                }
            }
        }
        found
    }

    /// The search that would give a position its leaf, if it lacks one.
    pub fn gap(&self, transcript: &Transcript) -> Option<Gap> {
        let entry @ Entry { transcript, moves, .. } = self.get(transcript)?;
        let is_link = |point: &Point| transcript.after(*point).is_some_and(|next| self.get(&next).is_some());
        let is_whole = entry.is_solved()
            || moves.iter().any(|valued| !is_link(&valued.point))
            || transcript.moves().all(|point| is_link(&point));
        let links = transcript.moves().filter(is_link).map(Move::Place).collect();
        (!is_whole).then(|| Gap { transcript: transcript.clone(), links })
    }

    /// Adds the best move of a search, unless that had no time to value one.
    pub fn fill(&mut self, gap: &Gap, analysis: &Analysis) {
        let Some(best) = analysis.best() else { return };
        let (Some(point), Some(discs)) = (best.mv.point(), best.margin()) else { return };
        // As the file has it, so that a book is the same whether or not it was made in steps.
        let discs = (100.0 * discs).round() / 100.0;
        let is_solved = gap.links.is_empty() && matches!(best.value, Value::Exact(_));
        let depth = if is_solved { Depth::Exact } else { Depth::Plies(analysis.depth) };
        self.add(&Entry { transcript: gap.transcript.clone(), games: 0, moves: vec![Valued { point, discs, depth }] });
    }

    /// Joins an entry to the one that is here. Where they differ, the deeper search is believed.
    fn add(&mut self, new: &Entry) {
        let size = self.size;
        let old = self.entry(&new.transcript);
        let [from, to] = [&new.transcript, &old.transcript].map(|transcript| canonical(transcript.discs, size).1);
        old.games = old.games.saturating_add(new.games);
        let is_solved = old.is_solved() || new.is_solved();
        let turned = new.moves.iter().map(|valued| Valued { point: to.undo(from.apply(valued.point)), ..*valued });
        old.moves.splice(..0, turned);
        old.moves.retain(|valued| !is_solved || valued.depth == Depth::Exact);
        old.moves.sort_by_key(|valued| (valued.point, Reverse(valued.depth)));
        old.moves.dedup_by_key(|valued| valued.point);
        old.sort();
    }

    /// Negamax, from the fullest boards to the emptiest. A proven draw counts as `contempt` discs for Black.
    pub fn back_up(&mut self, contempt: f32) {
        let open = self.entries.iter().filter(|(_, entry)| !entry.is_solved());
        let mut keys: Vec<Canonical> = open.map(|(&key, _)| key).collect();
        keys.sort_by_key(|(own, other)| Reverse((own | other).count_ones()));
        for key in keys {
            let Entry { transcript, moves, .. } = &self.entries[&key];
            let link = |point: Point| {
                let next = transcript.after(point)?;
                let Valued { discs, depth, .. } = *self.get(&next)?.moves.first()?;
                let is_draw = depth == Depth::Exact && discs == 0.0;
                let for_black = if is_draw { contempt } else { discs * next.to_move.sign() as f32 };
                // This position is not solved, though the next may be.
                let depth = depth.min(Depth::Plies(transcript.empties() as u32));
                Some((next.key(), Valued { point, discs: for_black * transcript.to_move.sign() as f32, depth }))
            };
            let mut links: Vec<_> = transcript.moves().filter_map(link).collect();
            let mut moves = moves.clone();
            moves.retain(|leaf| links.iter().all(|(_, link)| link.point != leaf.point));
            // Of moves that mirror each other, one is enough.
            links.sort_by_key(|&(next, _)| next);
            links.dedup_by_key(|&mut (next, _)| next);
            moves.extend(links.into_iter().map(|(_, link)| link));
            self.entries.entry(key).and_modify(|entry| entry.moves = moves).and_modify(Entry::sort);
        }
    }
}

/// A position to search, and the moves to leave out there.
pub struct Gap {
    pub transcript: Transcript,
    pub links: Vec<Move>,
}

impl Gap {
    pub fn game(&self) -> Game {
        self.transcript.game()
    }
}
