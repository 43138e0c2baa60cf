//! Book learning: a game's positions join the user's book, each with the best move that was not played.
//!
//! The ending is solved, and negamax carries that result towards the opening, so a line that lost is not played again.

use super::{Book, BookError, Books, Gap};
use crate::rules::Game;
use crate::rules::othello::Transcript;
use crate::search::Analysis;

/// A game is followed to the first position with so many empty squares, which is solved.
const SOLVED_EMPTIES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum LessonError {
    #[error("there is no book to learn into; give papan --book-file FILE")]
    NoFile,
    #[error("a book takes only games from the usual start, on a board up to 8x8")]
    Unusual,
    #[error("cannot learn into {0}: {1}")]
    Book(String, BookError),
}

/// One game that is being learnt. Its owner makes the searches.
pub struct Lesson {
    books: Books,
    learnt: Book,
    /// The next is last, so that the transposition table has the later positions for the earlier ones.
    gaps: Vec<Gap>,
}

impl Lesson {
    pub fn new(books: &Books, game: &Game) -> Result<Lesson, LessonError> {
        let file = books.file.as_ref().ok_or(LessonError::NoFile)?;
        let transcripts = Transcript::through(game).ok_or(LessonError::Unusual)?;
        books.check(game.size()).map_err(|cause| LessonError::Book(file.clone(), cause))?;
        let mut learnt = Book::new(game.size());
        let mut known = books.whole(game.size());
        let mut kept = Vec::new();
        for transcript in transcripts.iter().filter(|transcript| transcript.moves().next().is_some()) {
            learnt.entry(transcript).games = 1;
            kept.push(transcript);
            if known.entry(transcript).is_solved() || transcript.empties() <= SOLVED_EMPTIES {
                break;
            }
        }
        let gaps = kept.into_iter().filter_map(|transcript| known.gap(transcript)).collect();
        Ok(Lesson { books: books.clone(), learnt, gaps })
    }

    /// The search that is due, and whether it should go to the end of the game.
    pub fn due(&self) -> Option<(&Gap, bool)> {
        self.gaps.last().map(|gap| (gap, gap.transcript.empties() <= SOLVED_EMPTIES))
    }

    pub fn searches_left(&self) -> usize {
        self.gaps.len()
    }

    /// Takes the result of the search that was due.
    pub fn note(&mut self, analysis: &Analysis) {
        self.gaps.pop().iter().for_each(|gap| self.learnt.fill(gap, analysis));
    }

    /// Writes the user's book, and returns the books as they are now.
    pub fn finish(self) -> Result<Books, LessonError> {
        let file = self.books.file.clone().unwrap_or_default();
        self.books.add_to_file(&self.learnt).map_err(|cause| LessonError::Book(file, cause))
    }
}
