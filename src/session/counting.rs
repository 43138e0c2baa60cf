//! Agreeing on dead stones, and the score that follows.

use super::Session;
use crate::analyzer::{QueryError, Question};
use crate::grid::{Move, PointMap};
use crate::rules::{Board, Bookmark, Outcome, Status};

/// The final status by which the engine last passed or counted. It stands until a stone is played.
pub struct Agreement {
    made_at: Bookmark,
    status: Box<PointMap<Status>>,
}

impl Session {
    pub(super) fn agree(&mut self, status: Option<Box<PointMap<Status>>>) {
        self.agreement = status.map(|status| Agreement { made_at: self.game().bookmark(), status });
    }

    /// The status of each stone if the game ended now. After the engine's own pass it is what that pass assumed.
    pub fn final_status(&mut self) -> Result<PointMap<Status>, QueryError> {
        let stands = |agreement: &Agreement| {
            self.game()
                .moves_since(agreement.made_at)
                .is_some_and(|since| since.iter().all(|turn| turn.mv == Move::Pass))
        };
        if !self.agreement.as_ref().is_some_and(stands) {
            let answer = self.analyzer.ask(self.query(Question::FinalStatus, self.game().to_move()))?;
            self.agree(answer.analysis.final_status);
        }
        Ok(*self.agreement.as_ref().expect("the analyzer has answered the question").status.clone())
    }

    /// The score, once the game is over.
    pub fn result(&mut self) -> Result<Option<Outcome>, QueryError> {
        if self.game().outcome().is_some() { self.score() } else { Ok(None) }
    }

    /// The result if the game ended now, with Go's dead stones off; `None` for another game that is not over.
    pub fn score(&mut self) -> Result<Option<Outcome>, QueryError> {
        Ok(match self.game().board().clone() {
            Board::Go(board) => Some(board.count(&self.final_status()?)),
            Board::Othello(_) | Board::Line(_) => self.game().outcome(),
        })
    }
}
