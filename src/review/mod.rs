//! Reviewing a line of play: the value of every position, and the moves that threw the most away.
//!
//! A [`Review`] holds an `assessment` of each position, and says which to search next and with what `effort`. Whoever
//! owns it runs the searches: `papan review` one after another, and the board in the background. From the assessments
//! come each move's loss and each `mistake`, and a `summary` of the players. `text`, `json` and `page` present them.

mod assessment;
mod effort;
mod json;
mod mistake;
mod page;
mod summary;
#[cfg(test)]
mod tests;
mod text;

pub use assessment::{Assessment, legal_line};
pub use effort::{Effort, Look};
pub use json::json;
pub use mistake::{Grade, Mistake, Unit};
pub use page::page;
pub use text::text;

use crate::analyzer::{Query, QueryError};
use crate::engine::SearchSettings;
use crate::grid::{Color, keys};
use crate::record::{NodeId, Record, Step, StepError};
use crate::rules::{Game, Rules, Setup, Turn};
use crate::search::{Analysis, Value};
use crate::session::Session;

/// The private properties of SGF that hold a position's assessment, and in the root what made them.
const ANALYSIS: &str = "ANALYSIS";
const ANALYZER: &str = "ANALYZER";
/// So many mistakes are shown and looked at again, besides any further blunders.
pub const USUAL_MISTAKES: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Record(#[from] StepError),
}

pub struct Position {
    pub node: NodeId,
    /// The move that led here, unless it was a setup or an act of the opening.
    pub turn: Option<Turn>,
    /// The moves so far.
    pub number: usize,
    pub assessment: Option<Assessment>,
    /// Of the rules and the way here. A stored assessment with another is of a record that was edited since.
    key: u32,
    /// Whether a search has ended before it had any value, as one may on a cold start.
    was_unrated: bool,
}

/// Which of a game's mistakes are wanted.
#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub color: Option<Color>,
    /// `None` is [`USUAL_MISTAKES`] and every blunder.
    pub most: Option<usize>,
}

pub struct Review {
    pub rules: Rules,
    /// From the root on.
    pub positions: Vec<Position>,
    /// The stones under an opening rule, which are meant to leave the game even or are the opponent's pick.
    agreed: usize,
    /// The stones that were set up before the first move, beyond the usual ones.
    head_start: usize,
    /// The position that was searched last. The next is mostly one move before it.
    cursor: Option<(usize, Game)>,
}

impl Review {
    /// The line that ends at a node, with the assessments that the record has of it. It must be legal.
    pub fn new(record: &Record, end: NodeId) -> Review {
        let (rules, steps) = (record.game().rules(), record.steps_to(end));
        let (mut key, mut number) = (keys::digest(rules.to_string().as_bytes()), 0);
        let position = |&step: &Step| {
            key = keys::mix(key ^ record.step_key(step));
            number += usize::from(step.turn.is_some());
            let stored = record.property(step.node, ANALYSIS);
            let assessment = stored.and_then(|text| Assessment::read(&text, key as u32, rules));
            Position { node: step.node, turn: step.turn, number, assessment, key: key as u32, was_unrated: false }
        };
        let positions: Vec<Position> = steps.iter().map(position).collect();
        let start = positions.iter().rfind(|position| position.number == 0).map(|position| position.node);
        let stones = record.game_at(start.unwrap_or_default()).map_or(0, |game| game.stones().count());
        let head_start = stones.saturating_sub(Setup::usual(rules).stones.len());
        Review { rules, positions, agreed: record.opening_stones(end), head_start, cursor: None }
    }

    /// Searches every position, and then again those around the worst mistakes. `progress` hears how many are done,
    /// and how many there are as far as is known.
    pub fn complete(
        record: &mut Record,
        session: &mut Session,
        effort: &Effort,
        selection: Selection,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Review, ReviewError> {
        let mut review = Review::new(record, record.node());
        review.forget(record);
        let first_pass: Vec<usize> = review.lacking(Look::Full).collect();
        for done in 0.. {
            let next = first_pass.get(done).map(|&index| (index, Look::Full));
            let Some((index, look)) = next.or_else(|| review.next_deep(effort, selection)) else { break };
            progress(done, first_pass.len().max(done + 1));
            while !review.has_had(index, look) {
                let query = review.query(record, index, effort, look)?;
                let analysis = query.has_moves().then(|| session.ask(query)).transpose()?;
                review.note(record, index, effort, look, analysis.as_ref())?;
            }
        }
        Ok(review)
    }

    /// Drops the assessments, from the record too.
    pub fn forget(&mut self, record: &mut Record) {
        for position in &mut self.positions {
            position.assessment = None;
            record.set_property(position.node, ANALYSIS, "");
        }
        record.set_property(NodeId::ROOT, ANALYZER, "");
    }

    /// What made a record's assessments.
    pub fn analyzer(record: &Record) -> String {
        record.property(NodeId::ROOT, ANALYZER).unwrap_or_default()
    }

    pub fn moves(&self) -> usize {
        self.positions.last().map_or(0, |last| last.number)
    }

    /// Whether a position has had at least such a search.
    pub fn has_had(&self, index: usize, look: Look) -> bool {
        self.positions[index].assessment.as_ref().is_some_and(|known| known.look >= look)
    }

    /// The positions that have yet to get such a search. The last comes first, so that what is proven of the end
    /// helps with the moves before it. One between two setups or acts needs none.
    pub fn lacking(&self, look: Look) -> impl Iterator<Item = usize> {
        let is_by_a_move = |index: usize| {
            self.positions[index].turn.is_some() || self.positions.get(index + 1).is_none_or(|next| next.turn.is_some())
        };
        (0..self.positions.len()).rev().filter(move |&index| !self.has_had(index, look) && is_by_a_move(index))
    }

    /// A position before or after one of the worst mistakes that has had no deep search. Each such search may change
    /// which the worst are.
    pub fn next_deep(&self, effort: &Effort, selection: Selection) -> Option<(usize, Look)> {
        let around = self.worst(selection).into_iter().flat_map(|mistake| [mistake.index, mistake.index - 1]);
        let lacking = around.filter(|_| effort.can_deepen()).find(|&index| !self.has_had(index, Look::Deep));
        lacking.map(|index| (index, Look::Deep))
    }

    /// The search of a position. If it [has no moves](Query::has_moves), it need not be asked.
    pub fn query(&mut self, record: &Record, index: usize, effort: &Effort, look: Look) -> Result<Query, StepError> {
        let (game, mover) = self.seek(record, index)?;
        let mut query = effort.query(game.clone(), mover, look);
        if self.positions[index].was_unrated {
            query.settings = SearchSettings { move_time: None, nodes: None, depth: Some(2), ..query.settings };
        }
        Ok(query)
    }

    /// Takes in the answer to a [query](Review::query), and keeps it in the record too. After one without a value, the
    /// next query has a small depth in place of its limits.
    pub fn note(
        &mut self,
        record: &mut Record,
        index: usize,
        effort: &Effort,
        look: Look,
        analysis: Option<&Analysis>,
    ) -> Result<(), StepError> {
        let is_unrated =
            analysis.is_some_and(|analysis| analysis.best().is_none_or(|best| best.value == Value::Unknown));
        if !std::mem::replace(&mut self.positions[index].was_unrated, is_unrated) && is_unrated {
            return Ok(());
        }
        let (game, mover) = self.seek(record, index)?;
        let assessment = match analysis.and_then(Analysis::best) {
            Some(best) => Assessment::of(game, mover, look, best),
            None => Assessment::of_end(game),
        };
        let position = &mut self.positions[index];
        record.set_property(position.node, ANALYSIS, &assessment.write(position.key));
        position.assessment = Some(assessment);
        let (before, own) = (Review::analyzer(record), effort.to_string());
        if !before.contains(&own) {
            let both = if before.is_empty() { own } else { format!("{before}; and {own}") };
            record.set_property(NodeId::ROOT, ANALYZER, &both);
        }
        Ok(())
    }

    /// The game at a position, and who moved next, since turns need not alternate.
    fn seek(&mut self, record: &Record, index: usize) -> Result<(&mut Game, Color), StepError> {
        let next = self.positions.get(index + 1).and_then(|next| next.turn);
        let near = self.cursor.take().and_then(|(at, mut game)| {
            (at == index || at == index + 1 && next.is_some() && game.undo().is_some()).then_some(game)
        });
        let game = near.map_or_else(|| record.game_at(self.positions[index].node), Ok)?;
        let mover = next.map_or(game.to_move(), |turn| turn.color);
        Ok((&mut self.cursor.insert((index, game)).1, mover))
    }
}
