//! The interface that searches written for every game rely on.

use super::{Outcome, go, line, othello};
use crate::grid::{Color, Move, Point, Size};

/// A board with a side to move. Moves are not checked: play only what [`Position::moves`] offers.
pub trait Position: Clone + Send {
    fn size(&self) -> Size;
    fn stone(&self, point: Point) -> Option<Color>;
    fn to_move(&self) -> Color;
    /// Hands the turn to a player, since turns need not alternate on the wire.
    fn set_to_move(&mut self, color: Color);
    /// Appends the legal moves. A forced pass is a move; there are none once the game is over.
    fn moves(&self, out: &mut Vec<Move>);
    fn play(&mut self, mv: Move);
    /// Takes back the last `play`.
    fn undo(&mut self);
    /// The result, once the game is over.
    fn outcome(&self) -> Option<Outcome>;
    /// A hash of the stones, the side to move and whatever else limits the next move, superko aside.
    fn key(&self) -> u64;

    /// Every stone, row by row from A1.
    fn stones(&self) -> impl Iterator<Item = (Color, Point)> {
        self.size().points().filter_map(|point| Some((self.stone(point)?, point)))
    }

    fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        self.moves(&mut moves);
        moves
    }
}

/// The board of whichever game is being played.
#[derive(Clone, Debug)]
pub enum Board {
    Go(go::Board),
    Othello(othello::Board),
    Line(line::Board),
}

/// For code that serves one family alone, such as its engine.
impl Board {
    pub fn go(&self) -> Option<&go::Board> {
        match self {
            Board::Go(board) => Some(board),
            Board::Othello(_) | Board::Line(_) => None,
        }
    }

    pub fn othello(&self) -> Option<&othello::Board> {
        match self {
            Board::Othello(board) => Some(board),
            Board::Go(_) | Board::Line(_) => None,
        }
    }

    pub fn line(&self) -> Option<&line::Board> {
        match self {
            Board::Line(board) => Some(board),
            Board::Go(_) | Board::Othello(_) => None,
        }
    }
}

/// Evaluates an expression that is generic over [`Position`] on the concrete board inside a [`Board`].
macro_rules! on_board {
    ($board:expr, $position:pat => $body:expr) => {
        match $board {
            $crate::rules::Board::Go($position) => $body,
            $crate::rules::Board::Othello($position) => $body,
            $crate::rules::Board::Line($position) => $body,
        }
    };
}
pub(crate) use on_board;
