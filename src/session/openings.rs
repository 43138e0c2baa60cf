//! What Othello's books and openings have for the present game.

use super::{Session, SessionError};
use crate::engine::book::BookMove;
use crate::engine::othello::openings;
use crate::grid::keys;
use crate::random::Random;
use crate::rules::Turn;

impl Session {
    /// None outside the book, or outside Othello.
    pub fn book_moves(&self) -> Vec<BookMove> {
        let game = self.game();
        let board = game.board_for(game.to_move());
        board.othello().map(|board| self.options.search.books.moves(board)).unwrap_or_default()
    }

    /// The moves of a random even opening. Under a seed too, each is another than the last.
    pub fn even_opening(&mut self) -> Result<Vec<Turn>, SessionError> {
        let seed =
            self.options.search.seed.map_or_else(Random::fresh_seed, |seed| keys::mix(seed) ^ self.openings_drawn);
        let game = openings::even(self.game().rules(), seed).ok_or(SessionError::NoOpenings)?;
        self.openings_drawn += 1;
        Ok(game.history().to_vec())
    }
}
