//! The 8x8 opening book, which `papan train book` makes from the engine's own deep searches.
//!
//! It is text. After the first line, each line is a position and its good moves with their values in discs:
//! `f5d6 c3:0.1 c5:-0.4`. It lists a position once, however it is reached or mirrored.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::engine::Job;
use crate::grid::{Move, Point, Size, Symmetry};
use crate::random::Random;
use crate::record::file;
use crate::rules::othello::{Board, Discs, Geometry, Portable, Small};
use crate::rules::{GameKind, Position, Rules, Setup};
use crate::search::{Analysis, Candidate, Value};

pub const MAGIC: &str = "papan-book";
pub const VERSION: &str = "1";
/// A move this many discs short of the best is still played, for variety.
pub const TOLERANCE: f32 = 1.0;

pub struct Book(HashMap<u64, Vec<(Point, f32)>>);

impl Book {
    pub fn embedded() -> &'static Book {
        static BOOK: LazyLock<Book> = LazyLock::new(|| {
            Book::read(include_bytes!("../../../weights/othello-8.book")).expect("a test reads the embedded book")
        });
        &BOOK
    }

    pub fn read(text: &[u8]) -> Option<Book> {
        let size = Size::square(8);
        let geometry = Small::new(Portable, size);
        let start: Discs<u64> = Board::new(size, &Setup::usual(Rules::usual(GameKind::Othello))).discs();
        let mut positions = HashMap::new();
        for line in str::from_utf8(file::header(text, MAGIC, VERSION).ok()?.1).ok()?.lines() {
            let mut words = line.split(' ');
            let mut discs = start;
            for name in words.next()?.as_bytes().chunks_exact(2) {
                let square = geometry.layout().square(str::from_utf8(name).ok()?.parse().ok()?);
                discs = discs.played(square, geometry.flips(discs, square));
            }
            let valued =
                |word: &str| word.split_once(':').and_then(|(name, value)| name.parse().ok().zip(value.parse().ok()));
            positions.insert(discs.key(), words.map(valued).collect::<Option<_>>()?);
        }
        Some(Book(positions))
    }

    /// The book's moves in a position, the best first.
    pub fn moves(&self, board: &Board) -> Option<Vec<(Point, f32)>> {
        Symmetry::all(board.size()).find_map(|symmetry| {
            let moves = self.0.get(&board.mirrored_key(symmetry))?;
            Some(moves.iter().map(|&(point, value)| (symmetry.undo(point), value)).collect())
        })
    }

    /// Any of the good moves, if the job is to play at full strength. A depth or node limit asks for a search.
    pub(super) fn choose(&self, job: &Job, board: &Board) -> Option<Analysis> {
        let limits = job.budget.limits;
        if !job.purpose.is_to_play() || limits.depth.is_some() || limits.nodes.is_some() {
            return None;
        }
        let listed = self.moves(board)?;
        let least = listed.first()?.1 - TOLERANCE;
        // Where the position is its own mirror image, the book lists one of the moves that mirror each other.
        let good = listed.into_iter().filter(|&(_, value)| value >= least);
        let mut moves: Vec<_> = good
            .flat_map(|(point, value)| {
                job.symmetries().map(move |symmetry| (Move::Place(symmetry.apply(point)), value))
            })
            .collect();
        moves.retain(|(mv, _)| !job.focus.avoid.contains(mv));
        let (mv, value) = Random::new(job.seed).pick(&moves)?;
        let candidate = Candidate { detail: "book".to_owned(), ..Candidate::new(mv, Value::Lead(value)) };
        Some(Analysis { candidates: vec![candidate], nodes: 1, ..Analysis::default() })
    }
}
