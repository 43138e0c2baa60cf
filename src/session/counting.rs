//! Agreeing on dead stones, and the score that follows.

use super::Session;
use crate::analyzer::{Query, QueryError, Question};
use crate::engine::Tuning;
use crate::grid::Move;
use crate::rules::{Board, Bookmark, Count, Outcome};

/// A network has seen no komi much larger than this, so an estimate adds the rest itself.
const USUAL_KOMI: f64 = 15.0;

/// The count by which the engine last passed or scored. It stands until a stone is played.
pub struct Agreement {
    made_at: Bookmark,
    count: Box<Count>,
}

impl Session {
    pub(super) fn agree(&mut self, count: Option<Box<Count>>) {
        self.agreement = count.map(|count| Agreement { made_at: self.game().bookmark(), count });
    }

    /// The count if the game ended now. After the engine's own pass it is what that pass assumed.
    pub fn count(&mut self) -> Result<Count, QueryError> {
        let stands = |agreement: &Agreement| {
            self.game()
                .moves_since(agreement.made_at)
                .is_some_and(|since| since.iter().all(|turn| turn.mv == Move::Pass))
        };
        if !self.agreement.as_ref().is_some_and(stands) {
            let answer = self.analyzer.ask(self.query(Question::FinalStatus, self.game().to_move()))?;
            self.agree(answer.analysis.count);
        }
        Ok(*self.agreement.as_ref().expect("the analyzer has answered the question").count.clone())
    }

    /// The score, once the game is over.
    pub fn result(&mut self) -> Result<Option<Outcome>, QueryError> {
        if self.game().outcome().is_some() { self.score() } else { Ok(None) }
    }

    /// The result if the game ended now, with Go's dead stones off; `None` for another game that is not over.
    pub fn score(&mut self) -> Result<Option<Outcome>, QueryError> {
        Ok(match self.game().board().clone() {
            Board::Go(board) => Some(board.score(&self.count()?)),
            Board::Othello(_) | Board::Line(_) => self.game().outcome(),
        })
    }

    /// The result that a search expects of a game of Go that is neither over nor ready to be counted.
    pub fn estimate(&mut self) -> Result<Option<Outcome>, QueryError> {
        let Some(bonus) = self.game().board().go().map(|board| board.white_bonus()) else { return Ok(None) };
        if self.game().outcome().is_some() || self.count()?.is_finished {
            return Ok(None);
        }
        let mut query = Query { repeatable: true, ..self.query(Question::Lead, self.game().to_move()) };
        query.settings.tuning = Tuning::default();
        let (rules, sign) = (self.game().rules(), f64::from(query.color.sign()));
        let excess = rules.komi() - rules.komi().clamp(-USUAL_KOMI, USUAL_KOMI);
        if excess != 0.0 {
            let usual = rules.with_komi(USUAL_KOMI.copysign(excess)).expect("Go takes any finite komi");
            query.game = query.game.replayed_under(usual).expect("komi makes no move illegal");
        }
        let analysis = self.analyzer.ask(query)?.analysis;
        let for_black = analysis.best().and_then(|best| best.lead).map(|lead| f64::from(lead) * sign - excess);
        // Points are whole, so a margin differs from the komi by a whole number.
        Ok(for_black.map(|lead| Outcome::from_margin((lead + bonus).round() - bonus)))
    }
}
