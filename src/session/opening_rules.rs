//! Decisions under an opening rule of Gomoku or Renju.

use std::time::Duration;

use super::Session;
use crate::analyzer::{Query, Question};
use crate::engine::Method;
use crate::grid::Color;
use crate::rules::opening::{Act, Opening, OpeningError};

impl Session {
    pub fn decider(&self) -> Color {
        self.record.decider()
    }

    /// Makes all the acts, or else none.
    pub fn act(&mut self, acts: &[Act]) -> Result<(), OpeningError> {
        self.record.act(acts).inspect(|()| self.after_change())
    }

    /// Asks for the next decision of an opening whose stones are on the board. It has the time of one move, and is made
    /// by the method `best` at full strength.
    pub fn opening_query(&self, opening: &Opening) -> Query {
        let decider = opening.choice().map_or(opening.next_color(), |choice| choice.color);
        let mut query = Query { color: opening.next_color(), ..self.query(Question::Assessment, decider) };
        query.settings.method = Method::Best;
        query.focus.opening = Some(opening.clone());
        query
    }

    /// Carries out the engine's own decision, and charges its clock from `start`.
    pub fn commit_acts(&mut self, acts: &[Act], start: Duration) -> Result<(), OpeningError> {
        self.clocks.charge(self.decider(), self.now().saturating_sub(start));
        self.act(acts)
    }
}
