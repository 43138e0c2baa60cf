//! The engine as a player: the game, the options, the clocks, and the searches between them. Every protocol drives
//! this one type.

pub mod clock;
mod searches;
mod thinking;

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use clock::{Clock, Overtime, TimeControl};
pub use searches::{Decision, Request, Stats};
pub use thinking::{Finished, Task};

use crate::engine::{Engine, Method, Options, go};
use crate::grid::{ByColor, Color, Move, PointMap};
use crate::nn::Network;
use crate::record::{Context, Info, Record};
use crate::rules::Status;
use crate::rules::{self, Board, Game, GameKind, IllegalMove, Outcome, Rules, Turn};
use crate::search::Analysis;
use crate::time::TimeSource;

#[derive(Clone, Copy)]
enum Timing {
    /// Nothing has been said, so a `time_left` is taken at its word.
    Unknown,
    Unlimited,
    Control(TimeControl),
}

pub struct Player {
    options: Options,
    record: Record,
    time: TimeSource,
    timing: Timing,
    clocks: ByColor<Option<Clock>>,
    /// Made at the first search, and kept while the method and the rules stay the same.
    engine: Option<(Method, Rules, Box<dyn Engine>)>,
    stats: Stats,
    /// The game when the engine last passed or counted in Go, and the status of the stones that it then assumed.
    assumed: RefCell<Option<(Game, Box<PointMap<Status>>)>>,
}

impl Player {
    pub fn new(options: Options, time: TimeSource) -> Result<Player, String> {
        let record = Record::new(Game::new(options.rules()?));
        let stats = Stats { method: options.method, threads: 0, time: Duration::ZERO, analysis: Analysis::default() };
        ready_network(&options);
        Ok(Player {
            options,
            record,
            time,
            timing: Timing::Unknown,
            clocks: ByColor::default(),
            engine: None,
            stats,
            assumed: RefCell::default(),
        })
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn game(&self) -> &Game {
        &self.record.game
    }

    pub fn now(&self) -> Duration {
        self.time.now()
    }

    pub fn info_mut(&mut self) -> &mut Info {
        &mut self.record.info
    }

    /// What a record that is read now may leave open.
    pub fn context(&self) -> Context {
        Context { current: self.game().rules(), go_rules: self.options.go_rules, stop_before: None }
    }

    pub fn info(&self) -> &Info {
        &self.record.info
    }

    /// The game as it would be saved now, with its result and time control where those are known.
    pub fn record(&self) -> Record {
        let mut record = self.record.clone();
        if record.info.result.is_empty() && record.game.outcome().is_some() {
            record.info.result = self.score().map(|outcome| outcome.to_string()).unwrap_or_default();
        }
        if let (Timing::Control(control), None) = (self.timing, record.info.main_time) {
            control.describe(&mut record.info);
        }
        record
    }

    /// Takes over a loaded game, with its rules.
    pub fn load(&mut self, record: Record) -> Result<(), String> {
        let mut options = self.options.clone();
        options.adopt(record.game.rules());
        self.start(Game::new(self.game().rules()));
        self.configure(options)?;
        self.record = record;
        Ok(())
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Changes the options. Another game or size starts afresh; other changes of rules keep the moves, and fail if
    /// those would no longer be legal.
    pub fn configure(&mut self, options: Options) -> Result<(), String> {
        let (old, new) = (self.game().rules(), options.rules()?);
        if (old.kind(), old.size()) != (new.kind(), new.size()) {
            self.start(Game::new(new));
        } else if old != new {
            self.record.game = self
                .record
                .game
                .replayed_under(new)
                .map_err(|why| format!("the game so far breaks those rules: {why}"))?;
        }
        let built_with = |options: &Options| {
            let weights = (options.net.clone(), options.precision, options.book);
            (options.hash, options.filter, options.strategy, options.tree.is_some(), weights)
        };
        if old != new || built_with(&options) != built_with(&self.options) {
            self.forget();
        } else if options.method != self.options.method {
            self.assumed.take();
        }
        if let Some(problem) = options.unwinnable() {
            log::warn!("{problem}");
        }
        ready_network(&options);
        self.options = options;
        Ok(())
    }

    /// Drops tables and trees.
    pub fn forget(&mut self) {
        (self.engine, self.assumed) = (None, RefCell::default());
    }

    /// Begins another game under the current rules, with full clocks.
    pub fn start(&mut self, game: Game) {
        self.set_position(game);
        let clock = if let Timing::Control(control) = self.timing { Some(Clock::new(control)) } else { None };
        self.clocks = ByColor([clock; 2]);
        // A seeded game must not depend on the games before it.
        if self.options.seed.is_some() {
            self.forget();
        }
    }

    /// Replaces the position and its history under the current rules. The clocks run on.
    pub fn set_position(&mut self, game: Game) {
        self.record = Record::new(game);
    }

    /// Any change to the moves voids a recorded result.
    pub fn play(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        self.record.game.play(color, mv).inspect(|()| self.record.info.result.clear())
    }

    /// False if there is no move to take back.
    pub fn undo(&mut self) -> bool {
        let undone = self.record.game.undo().inspect(|_| self.record.info.result.clear());
        self.record.notes.truncate(self.game().history().len());
        undone.is_some()
    }

    /// `None` is no limit.
    pub fn set_time_control(&mut self, control: Option<TimeControl>) {
        self.timing = control.map_or(Timing::Unlimited, Timing::Control);
        self.clocks = ByColor([control.map(Clock::new); 2]);
    }

    pub fn set_time_left(&mut self, color: Color, time: Duration, count: u32) {
        if let Timing::Unknown = self.timing {
            let overtime = if count == 0 { Overtime::None } else { Overtime::Canadian { period: time, stones: count } };
            self.clocks[color] = Some(Clock::new(TimeControl { main: time, overtime }));
        }
        if let Some(clock) = &mut self.clocks[color] {
            clock.set_left(time, count);
        }
    }

    pub fn go_network(&self) -> Option<Arc<Network>> {
        self.options.go_network(self.options.size)
    }

    /// The status of each stone of this game's board. After the engine's own pass it is what that pass assumed.
    pub fn stone_status(&self, board: &rules::go::Board) -> PointMap<Status> {
        let only_passes = |turns: &[Turn]| turns.iter().all(|turn| turn.mv == Move::Pass);
        let mut assumed = self.assumed.borrow_mut();
        assumed.take_if(|(then, _)| !self.game().moves_since(then).is_some_and(only_passes));
        let survey = || (self.game().clone(), Box::new(go::stone_status(board, self.go_network())));
        (*assumed.get_or_insert_with(survey).1).clone()
    }

    /// The result if the game ended now, with Go's dead stones off; `None` for another game that is not over.
    pub fn score(&self) -> Option<Outcome> {
        match self.record.game.board() {
            Board::Go(board) => Some(board.count(&self.stone_status(board))),
            _ => self.record.game.outcome(),
        }
    }
}

/// Packs a Go network from a file for the board now, so that the first move's clock does not pay for it.
fn ready_network(options: &Options) {
    if (options.game, options.method) == (GameKind::Go, Method::Best) && options.net.is_some() {
        options.go_network(options.size);
    }
}
