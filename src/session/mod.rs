//! A session: one game being played, with its record, options and `clocks`.
//!
//! It turns a wish for a move into a query for the analyzer, and the answer into a move (`moves`). It also remembers
//! which stones were agreed to be dead (`counting`).

mod clock;
mod clocks;
mod counting;
mod moves;
#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

pub use clock::{Overtime, TimeControl};
pub use clocks::{Clocks, recorded_time};
use counting::Agreement;
pub use moves::Decision;

use crate::analyzer::{Analyzer, Answer};
use crate::engine::Options;
use crate::grid::{Color, Move};
use crate::record::{Context, Info, Record};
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
}

pub struct Session {
    options: Options,
    record: Record,
    pub clocks: Clocks,
    time: TimeSource,
    analyzer: Analyzer,
    last_answer: Answer,
    agreement: Option<Agreement>,
    /// The game after the engine's own move: the position in which it may ponder.
    moved_at: Option<Bookmark>,
}

impl Session {
    pub fn new(options: Options, time: TimeSource) -> Result<Session, SessionError> {
        let rules = options.rules()?;
        let method = options.search.method;
        let analyzer = Analyzer::new(options.resources.clone(), 1, &time).map_err(SessionError::Thread)?;
        analyzer.warm_up(method, rules);
        Ok(Session {
            options,
            record: Record::new(Game::new(rules)),
            clocks: Clocks::default(),
            time,
            analyzer,
            last_answer: Answer { analysis: Analysis::default(), method, threads: 0, time: Duration::ZERO },
            agreement: None,
            moved_at: None,
        })
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn game(&self) -> &Game {
        &self.record.game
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
        Context { current: self.game().rules(), go_rules: self.options.rules.go_rules, stop_before: None }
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

    /// Takes over a loaded game, with its rules.
    pub fn load(&mut self, record: Record) -> Result<(), SessionError> {
        let mut options = self.options.clone();
        options.adopt(record.game.rules());
        self.restart(options)?;
        self.record = record;
        Ok(())
    }

    /// Changes the options. Another game or size starts afresh; other changes of rules keep the moves, and fail if
    /// those would no longer be legal.
    pub fn configure(&mut self, options: Options) -> Result<(), SessionError> {
        let (old, new) = (self.game().rules(), options.rules()?);
        if !is_same_board(old, new) {
            return self.restart(options);
        } else if old != new {
            self.record.game = self.game().replayed_under(new).map_err(SessionError::Replay)?;
        }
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
        self.record = Record::new(game);
        self.after_change();
        self.rest();
    }

    /// Any change to the moves voids a recorded result.
    fn after_change(&mut self) {
        self.void_result();
        if self.options.gtp.assumes_handicap {
            self.record.game.assume_handicap();
        }
    }

    pub fn play(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        self.record.game.play(color, mv).inspect(|()| self.after_change())
    }

    /// Plays all the moves, or else none, and then says which was illegal.
    pub fn play_all(&mut self, turns: &[Turn]) -> Result<(), (Turn, IllegalMove)> {
        for (played, &turn) in turns.iter().enumerate() {
            if let Err(cause) = self.record.game.play(turn.color, turn.mv) {
                (0..played).for_each(|_| _ = self.record.game.undo());
                return Err((turn, cause));
            }
        }
        if !turns.is_empty() {
            self.after_change();
        }
        Ok(())
    }

    /// False if there is no move to take back.
    pub fn undo(&mut self) -> bool {
        let undone = self.record.game.undo().inspect(|_| self.after_change());
        self.record.notes.truncate(self.game().history().len());
        undone.is_some()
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
