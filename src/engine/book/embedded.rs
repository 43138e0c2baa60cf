//! The books inside the program.
//!
//! Reading a whole one takes longer than a quick move may. So a search reads only the positions with as many discs as
//! its own, when it first needs them.

use std::io::Read;
use std::sync::OnceLock;

use super::{Book, BookMove};
use crate::grid::Size;
use crate::rules::Position;
use crate::rules::othello::Board;

struct Embedded {
    packed: &'static [u8],
    text: OnceLock<String>,
    /// By the number of moves that have been made.
    parts: [OnceLock<Book>; 64],
}

impl Embedded {
    const fn new(packed: &'static [u8]) -> Embedded {
        Embedded { packed, text: OnceLock::new(), parts: [const { OnceLock::new() }; 64] }
    }

    fn of(size: Size) -> Option<&'static Embedded> {
        static SIX: Embedded = Embedded::new(include_bytes!("../../../weights/othello-6.book.gz"));
        static EIGHT: Embedded = Embedded::new(include_bytes!("../../../weights/othello-8.book.gz"));
        match size.width() {
            6 => Some(&SIX),
            8 => Some(&EIGHT),
            _ => None,
        }
    }

    /// The positions after so many moves as are wanted.
    fn read(&self, is_wanted: impl Fn(usize) -> bool) -> Book {
        let text = self.text.get_or_init(|| {
            let mut text = String::new();
            flate2::read::GzDecoder::new(self.packed).read_to_string(&mut text).expect("a test unpacks it");
            text
        });
        let mut lines = text.split_inclusive('\n');
        let header = lines.next();
        let wanted = lines.filter(|line| line.find(' ').is_some_and(|letters| is_wanted(letters / 2)));
        header.into_iter().chain(wanted).collect::<String>().parse().expect("a test reads it")
    }

    fn part(&self, made: usize) -> &Book {
        self.parts[made].get_or_init(|| self.read(|moves| moves == made))
    }
}

/// An empty book if there is none for the size.
pub fn whole(size: Size) -> Book {
    Embedded::of(size).map_or(Book::new(size), |embedded| embedded.read(|_| true))
}

/// The same as [`Book::moves`] of the whole.
pub fn moves(board: &Board) -> Vec<BookMove> {
    let Some(embedded) = Embedded::of(board.size()) else { return Vec::new() };
    let discs = board.discs::<u64>();
    let made = ((discs.own | discs.other).count_ones() as usize).saturating_sub(4);
    embedded.part(made).moves_into(embedded.part(made + 1), board)
}
