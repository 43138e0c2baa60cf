//! From the game to a query, and from its answer to the engine's move.

use std::time::Duration;

use super::Session;
use crate::analyzer::{Answer, Query, QueryError, Question};
use crate::drawing::Drawing;
use crate::engine::SearchSettings;
use crate::grid::{Color, Move};
use crate::search::{Allowance, Analysis};

/// The name of a player who had none when the engine moved for them.
pub const OWN_NAME: &str = "papan";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Play(Move),
    Resign,
}

impl Session {
    /// A question about the present position, under the options and the player's clock. A front end that wants
    /// anything else changes the query.
    pub fn query(&self, question: Question, color: Color) -> Query {
        let less_lag = |time: Duration| time.saturating_sub(self.options.search.lag).max(time / 2);
        let allowance = self.clocks.allowance(color, self.game());
        let allowance = allowance.map(|time| Allowance { target: less_lag(time.target), most: less_lag(time.most) });
        Query { allowance, ..Query::new(self.game().clone(), color, question, self.options.search.clone()) }
    }

    /// A search of the opponent's move, if pondering is on and would be of use. Its answer can be thrown away, since
    /// the analyzer keeps what it has learnt.
    pub fn ponder_query(&self) -> Option<Query> {
        let game = self.game();
        let settings = &self.options.search;
        let remembers = settings.method.is_strong() && settings.skill(game.rules().family()).is_none();
        let useful = settings.ponder && remembers && self.moved_at == Some(game.bookmark()) && game.outcome().is_none();
        let mut query = useful.then(|| self.query(Question::Analysis, game.to_move()))?;
        // An advantage that is for the side to move stays the engine's, or the tree would be of no use to it.
        query.settings.tuning.advantage_for.get_or_insert(!game.to_move());
        query.settings.tuning.is_pondering = true;
        if let Some(time) = settings.ponder_time {
            let SearchSettings { move_time, depth, nodes, tuning, .. } = &mut query.settings;
            (*move_time, *depth, *nodes, tuning.visits) = (Some(time), None, None, None);
            (query.question, query.allowance) = (Question::Assessment, None);
        }
        Some(query)
    }

    /// Ends pondering until the engine has moved again.
    pub fn rest(&mut self) {
        self.moved_at = None;
    }

    /// Waits for a search, and concludes it.
    pub fn ask(&mut self, query: Query) -> Result<Analysis, QueryError> {
        self.analyzer.ask(query).map(|answer| self.conclude(answer))
    }

    /// Takes note of a search that has ended, and writes its tree if that is wanted.
    pub fn conclude(&mut self, answer: Answer) -> Analysis {
        let Answer { analysis, method, time, .. } = &answer;
        log::debug!("{method} searched {} nodes to depth {} in {time:.3?}", analysis.nodes, analysis.depth);
        if let Some(path) = self.options.search.tree.as_ref().filter(|_| !analysis.trees.is_empty()) {
            let picture = Drawing { method: *method, game: Some(self.game()), trees: &analysis.trees };
            let written = picture.write(path.as_ref(), &self.inputs(), self.options.overwrite);
            written.unwrap_or_else(|cause| log::warn!("cannot write {path}: {cause}"));
        }
        self.last_answer = answer;
        self.last_answer.analysis.clone()
    }

    /// That of the last search that was concluded.
    pub fn last_answer(&self) -> &Answer {
        &self.last_answer
    }

    /// What to do after a search, or without one. Whatever the engine said, the move is legal if any is.
    pub fn decide(&self, color: Color, analysis: Option<&Analysis>) -> Decision {
        let Some(analysis) = analysis else { return Decision::Play(Move::Pass) };
        if analysis.hopeless && self.options.search.resign {
            return Decision::Resign;
        }
        let mut choices = analysis.candidates.iter().map(|candidate| candidate.mv);
        let legal = choices.find(|&mv| self.game().judge(color, mv).is_ok());
        Decision::Play(legal.or_else(|| self.game().moves_for(color).first().copied()).unwrap_or(Move::Pass))
    }

    /// Carries out the engine's own decision, which rests on `analysis`, and charges its clock from `start`.
    pub fn commit(&mut self, color: Color, decision: Decision, analysis: Option<&Analysis>, start: Duration) {
        match decision {
            Decision::Resign => self.resign(color),
            // A pass out of turn is refused here, and changes nothing.
            Decision::Play(mv) if self.play(color, mv).is_err() => return,
            Decision::Play(mv) => {
                self.agree(analysis.filter(|_| mv == Move::Pass).and_then(|analysis| analysis.count.clone()));
                self.moved_at = Some(self.game().bookmark());
                if let Some(left) = self.clocks.charge(color, self.time.now().saturating_sub(start)) {
                    self.record.note_time_left(left);
                }
            }
        }
        if self.record.info.players[color].is_empty() {
            self.name_player(color, OWN_NAME);
        }
    }
}
