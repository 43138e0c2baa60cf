//! A session: one game being played, with its record, options and `clocks`.
//!
//! It turns a wish for a move into a query for the analyzer, and the answer into a move (`moves`). It also remembers
//! which stones were agreed to be dead (`counting`).

mod clock;
mod clocks;
mod counting;
mod moves;
mod opening_rules;
mod openings;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use clock::{Overtime, TimeControl};
pub use clocks::{Clocks, recorded_time};
use counting::Agreement;
pub use moves::{Decision, OWN_NAME};

use crate::analyzer::{Analyzer, Answer};
use crate::engine::Options;
use crate::grid::{Color, Move};
use crate::record::output::Output;
use crate::record::{self, Context, Info, NodeId, Origin, Record, StepError};
use crate::rules::go::Dialect;
use crate::rules::{Bookmark, Game, IllegalMove, ReplayError, Rules, RulesError, Turn};
use crate::search::Analysis;
use crate::time::TimeSource;

#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("the game so far breaks those rules: {0}")]
    Replay(ReplayError),
    #[error("cannot start a thread to search on: {0}")]
    Thread(io::Error),
    #[error("only Othello has random even openings")]
    NoOpenings,
}

pub struct Session {
    options: Options,
    record: Record,
    /// The files that hold the game: the one that it came from, and those that it was saved to.
    origins: Vec<Origin>,
    pub clocks: Clocks,
    time: TimeSource,
    analyzer: Arc<Analyzer>,
    last_answer: Answer,
    agreement: Option<Agreement>,
    /// The game after the engine's own move: the position in which it may ponder.
    moved_at: Option<Bookmark>,
    openings_drawn: u64,
    /// Whether the clocks have changed colours with their players, under an opening rule.
    has_swapped_clocks: bool,
}

impl Session {
    pub fn new(options: Options, time: TimeSource) -> Result<Session, SessionError> {
        let rules = options.rules()?;
        let analyzer = Analyzer::new(options.resources.clone(), 1, &time).map_err(SessionError::Thread)?;
        analyzer.warm_up(options.search.method, rules);
        let mut record = Record::new(Game::new(rules));
        record.set_opening_rule(options.rules.opening_rule);
        Ok(Session::sharing(Arc::new(analyzer), options, record, time))
    }

    /// One of several that use the same analyzer. The options take the record's rules.
    pub fn sharing(analyzer: Arc<Analyzer>, mut options: Options, record: Record, time: TimeSource) -> Session {
        if options.rules().ok() != Some(record.game().rules()) {
            options.adopt(record.game().rules());
        }
        options.rules.opening_rule = record.opening_rule();
        let method = options.search.method;
        Session {
            options,
            has_swapped_clocks: record.is_swapped(),
            record,
            origins: Vec::new(),
            clocks: Clocks::default(),
            time,
            analyzer,
            last_answer: Answer { analysis: Analysis::default(), method, threads: 0, time: Duration::ZERO },
            agreement: None,
            moved_at: None,
            openings_drawn: 0,
        }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn game(&self) -> &Game {
        self.record.game()
    }

    pub fn info(&self) -> &Info {
        &self.record.info
    }

    pub fn analyzer(&self) -> &Analyzer {
        &self.analyzer
    }

    pub fn now(&self) -> Duration {
        self.time.now()
    }

    /// What a record that is read now may leave open.
    pub fn context(&self) -> Context {
        Context { go_rules: self.options.rules.go_rules, ..Context::new(self.game().rules()) }
    }

    /// The game as it would be saved now, with its result and time control where those are known.
    pub fn record(&mut self) -> Record {
        let mut record = self.record.clone();
        if record.info.result.is_empty() {
            // A count that fails must not keep the moves from being saved.
            record.info.result = self.result().ok().flatten().map(|outcome| outcome.to_string()).unwrap_or_default();
        }
        if let (Some(control), None) = (self.clocks.control(), record.info.main_time) {
            control.describe(&mut record.info);
        }
        record
    }

    /// The record as it stands, and the files that hold it.
    pub fn kept(&self) -> (&Record, &[Origin]) {
        (&self.record, &self.origins)
    }

    /// Takes over a loaded game, with its rules.
    pub fn load(&mut self, record: Record, origins: impl IntoIterator<Item = Origin>) -> Result<(), SessionError> {
        let mut options = self.options.clone();
        options.adopt(record.game().rules());
        options.rules.opening_rule = record.opening_rule();
        self.restart(options)?;
        self.has_swapped_clocks = record.is_swapped();
        (self.record, self.origins) = (record, origins.into_iter().collect());
        Ok(())
    }

    /// Saves this game's [record](Session::record), and keeps any other games that the file holds.
    pub fn save(&mut self, record: &Record, path: &Path) -> io::Result<()> {
        let saved = record::save(record, path, &self.origins)?;
        self.origins.retain(|origin| origin.path != saved.path);
        self.origins.push(saved);
        Ok(())
    }

    /// Writes a file that is not the record, and never over the record.
    pub fn write(&self, path: &Path, contents: &str, is_ours: &dyn Fn(&[u8]) -> bool) -> io::Result<()> {
        Output { path, inputs: &self.inputs(), overwrite: self.options.overwrite, is_ours }.write(contents)
    }

    fn inputs(&self) -> Vec<&Path> {
        let book = self.options.search.books.file.as_deref().map(Path::new);
        self.origins.iter().map(|origin| &*origin.path).chain(book).collect()
    }

    /// Changes the options. Another game or size starts afresh; other changes of rules keep the moves, and fail if
    /// those would no longer be legal. An opening rule applies to a game that has not begun, or else from the next.
    pub fn configure(&mut self, options: Options) -> Result<(), SessionError> {
        let (old, new) = (self.game().rules(), options.rules()?);
        if !is_same_board(old, new) {
            return self.restart(options);
        } else if old != new {
            self.record.change_rules(new).map_err(SessionError::Replay)?;
        }
        self.record.set_opening_rule(options.rules.opening_rule);
        self.take_options(options, new);
        Ok(())
    }

    /// Changes the options and begins another game, even if the rules are the same.
    pub fn restart(&mut self, options: Options) -> Result<(), SessionError> {
        let rules = options.rules()?;
        // Another game or board has no use for what is kept, and needs the memory.
        if !is_same_board(rules, self.game().rules()) {
            self.forget();
        }
        self.take_options(options, rules);
        self.start(rules);
        Ok(())
    }

    /// Begins another game under the same rules.
    pub fn new_game(&mut self) {
        self.start(self.game().rules());
    }

    fn start(&mut self, rules: Rules) {
        self.set_position(Game::new(rules));
        self.clocks.refill();
        // A seeded game must not depend on the games before it.
        if self.options.search.seed.is_some() {
            self.forget();
        }
    }

    fn take_options(&mut self, options: Options, rules: Rules) {
        let judge =
            |options: &Options| (options.search.method, options.resources.net.clone(), options.resources.precision);
        if judge(&options) != judge(&self.options) {
            self.agreement = None;
        }
        if let Some(problem) = options.unwinnable() {
            log::warn!("{problem}");
        }
        self.analyzer.set_resources(options.resources.clone());
        self.analyzer.warm_up(options.search.method, rules);
        self.options = options;
    }

    /// Drops all that earlier searches have learnt.
    pub fn forget(&mut self) {
        self.analyzer.clear();
        self.agreement = None;
    }

    /// Replaces the position and its history under the current rules. The clocks run on.
    pub fn set_position(&mut self, game: Game) {
        (self.record, self.origins) = (Record::new(game), Vec::new());
        self.record.set_opening_rule(self.options.rules.opening_rule);
        self.after_change();
        self.rest();
    }

    fn after_change(&mut self) {
        if std::mem::replace(&mut self.has_swapped_clocks, self.record.is_swapped()) != self.record.is_swapped() {
            self.clocks.swap();
        }
        if self.options.gtp.assumes_handicap {
            self.record.assume_handicap(self.options.gtp.dialect != Dialect::Papan);
        }
    }

    pub fn play(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        self.record.play(Turn { color, mv }).inspect(|()| self.after_change())
    }

    /// Plays all the moves, or else none, and then says which was illegal.
    pub fn play_all(&mut self, turns: &[Turn]) -> Result<(), (Turn, IllegalMove)> {
        let mut trial = self.game().clone();
        turns.iter().try_for_each(|&turn| trial.play(turn.color, turn.mv).map_err(|cause| (turn, cause)))?;
        drop(trial);
        if let Some(mut trial) = self.record.open_opening().map(|_| self.record.clone()) {
            turns.iter().try_for_each(|&turn| trial.play(turn).map_err(|cause| (turn, cause)))?;
        }
        turns.iter().try_for_each(|&turn| self.play(turn.color, turn.mv).map_err(|cause| (turn, cause)))
    }

    /// False if there is no move to take back.
    pub fn undo(&mut self) -> bool {
        self.record.undo().then(|| self.after_change()).is_some()
    }

    /// Takes back a move, a setup or an act of the record. False at its root.
    pub fn back(&mut self) -> bool {
        self.record.back().then(|| self.after_change()).is_some()
    }

    /// Follows one of the record's variations by a step.
    pub fn enter(&mut self, variation: NodeId) -> Result<(), StepError> {
        self.record.enter(variation).inspect(|()| self.after_change())
    }

    /// Changes the record, or the place in it.
    pub fn edit<R>(&mut self, change: impl FnOnce(&mut Record) -> R) -> R {
        let result = change(&mut self.record);
        self.after_change();
        result
    }

    pub fn name_player(&mut self, color: Color, name: &str) {
        name.clone_into(&mut self.record.info.players[color]);
    }

    pub fn resign(&mut self, color: Color) {
        self.record.info.result = format!("{}+R", (!color).letter());
    }

    /// Takes back a resignation, or any other recorded result.
    pub fn void_result(&mut self) {
        self.record.info.result.clear();
    }
}

fn is_same_board(first: Rules, second: Rules) -> bool {
    first.kind() == second.kind() && first.size() == second.size()
}
