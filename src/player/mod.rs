//! The engine as a player: the game, the options, the clocks, and the searches between them. Every protocol drives
//! this one type.

pub mod clock;
mod thinking;

use std::time::Duration;

use clock::{Clock, MovesLeft, Overtime, TimeControl};
pub use thinking::{Finished, Task};

use crate::engine::{Engine, Focus, Job, Method, Options, go};
use crate::grid::{ByColor, Color, Move, keys};
use crate::random::Random;
use crate::record::{Context, Info, Record, file};
use crate::rules::{Board, Game, GameKind, IllegalMove, Outcome, Position, Rules, on_board};
use crate::search::{Allowance, Analysis, Budget, Limits, Purpose};
use crate::time::TimeSource;

const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);
/// With less time than this, starting more threads costs more than they bring.
const TIME_FOR_THREADS: Duration = Duration::from_millis(4);

/// What to search for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// A move that will be played.
    Move(Color),
    /// The same, in a game of Go whose dead stones must be captured.
    CleanUp(Color),
    /// A move that depends on no earlier search, and is not played.
    Advice(Color),
    Explanation(Color),
    /// A search without limits, which somebody will stop.
    Analysis(Color),
    /// The value of the position, within the usual limits, with no thought of passing or resigning.
    Assessment(Color),
    /// The proven result, within this time.
    Proof(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Play(Move),
    Resign,
}

/// The last search.
#[derive(Clone, Debug)]
pub struct Stats {
    pub method: Method,
    pub threads: usize,
    pub time: Duration,
    pub analysis: Analysis,
}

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
}

impl Player {
    pub fn new(options: Options, time: TimeSource) -> Result<Player, String> {
        let record = Record::new(Game::new(options.rules()?));
        let stats = Stats { method: options.method, threads: 0, time: Duration::ZERO, analysis: Analysis::default() };
        Ok(Player { options, record, time, timing: Timing::Unknown, clocks: ByColor::default(), engine: None, stats })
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
        let built_with = |options: &Options| (options.hash, options.filter, options.strategy, options.tree.is_some());
        if old != new || built_with(&options) != built_with(&self.options) {
            self.forget();
        }
        if let Some(problem) = options.unwinnable() {
            log::warn!("{problem}");
        }
        self.options = options;
        Ok(())
    }

    /// Drops tables and trees.
    pub fn forget(&mut self) {
        self.engine = None;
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

    /// The result if the game ended now, with Go's dead stones off; `None` for another game that is not over.
    pub fn score(&self) -> Option<Outcome> {
        match self.record.game.board() {
            Board::Go(board) => Some(board.count(&go::stone_status(board))),
            _ => self.record.game.outcome(),
        }
    }

    /// Prepares a search whose time began at `start`. `None` if there is nothing to search: the game is over, or
    /// it is not that player's turn in Othello.
    pub fn prepare(&mut self, request: Request, start: Duration) -> Option<Task> {
        let (color, purpose) = match request {
            Request::Move(color) | Request::Advice(color) => (color, Purpose::Play),
            Request::CleanUp(color) => (color, Purpose::CleanUp),
            Request::Analysis(color) | Request::Assessment(color) => (color, Purpose::Analyse),
            Request::Explanation(color) => (color, Purpose::Explain),
            Request::Proof(_) => (self.record.game.to_move(), Purpose::Solve),
        };
        let rules = self.game().rules();
        let over = self.record.game.outcome().is_some() && (rules.kind() != GameKind::Go || purpose == Purpose::Solve);
        let out_of_turn =
            rules.kind() == GameKind::Othello && purpose.is_to_play() && color != self.record.game.to_move();
        if over || out_of_turn || self.game().moves_for(color).is_empty() {
            return None;
        }
        let evaluating = if self.options.method.evaluates() { self.options.method } else { Method::Best };
        let (method, limits) = match request {
            Request::Proof(time) => (Method::Best, Limits { time: Some(Allowance::fixed(time)), ..Limits::default() }),
            Request::Analysis(_) => (evaluating, Limits::default()),
            Request::Assessment(_) => (evaluating, self.limits(color)),
            _ => (self.options.method, self.limits(color)),
        };
        let repeatable = matches!(request, Request::Advice(_));
        let kept = self.engine.take().filter(|kept| (kept.0, kept.1) == (method, rules) && !repeatable);
        let engine = kept.map_or_else(|| method.engine(rules, &self.options), |kept| kept.2);
        let alone = limits.time.map_or(repeatable, |time| time.target < TIME_FOR_THREADS);
        let seed = self.options.seed.or(repeatable.then_some(0)).unwrap_or_else(Random::fresh_seed);
        let job = Job {
            focus: Default::default(),
            game: self.record.game.clone(),
            color,
            purpose,
            budget: Budget::new(limits, self.time.clone(), start),
            threads: if alone || !method.is_strong() { 1 } else { self.options.threads },
            seed: keys::mix(seed) ^ on_board!(self.record.game.board(), board => board.key()),
        };
        Some(Task { engine, method, job })
    }

    /// A search of the opponent's move, if pondering is on and would be of use.
    pub fn prepare_to_ponder(&mut self) -> Option<Task> {
        let useful = self.options.ponder && self.options.method.is_strong() && self.game().outcome().is_none();
        useful.then(|| self.prepare(Request::Analysis(self.game().to_move()), self.time.now()))?
    }

    /// Keeps what pondering has learnt. The statistics stay those of the last real search.
    pub fn conclude_pondering(&mut self, finished: Finished) {
        let stats = self.stats.clone();
        let _ = self.conclude(finished);
        self.stats = stats;
    }

    /// Runs a search to its end on this thread; `None` if there is nothing to search.
    pub fn search_now(&mut self, request: Request, focus: Focus) -> Result<Option<Analysis>, String> {
        let task = self.prepare(request, self.time.now());
        task.map(|task| self.conclude(task.focused(focus).run(&mut |_| {}))).transpose()
    }

    /// Takes a search back, and keeps its engine for the next.
    pub fn conclude(&mut self, finished: Finished) -> Result<Analysis, String> {
        let Finished { result, method, job, time } = finished;
        let (engine, analysis) = result?;
        self.engine = Some((method, job.game.rules(), engine));
        log::debug!("{method} searched {} nodes to depth {} in {time:.3?}", analysis.nodes, analysis.depth);
        if let Some((path, tree)) = self.options.tree.as_ref().zip(analysis.tree.as_ref()) {
            file::write(path.as_ref(), tree).unwrap_or_else(|cause| log::warn!("cannot write {path}: {cause}"));
        }
        self.stats = Stats { method, threads: job.threads, time, analysis: analysis.clone() };
        Ok(analysis)
    }

    /// What to do after a search, or without one. Whatever the engine said, the move is legal if any is.
    pub fn decide(&self, color: Color, analysis: Option<&Analysis>) -> Decision {
        let Some(analysis) = analysis else { return Decision::Play(Move::Pass) };
        if analysis.hopeless && self.options.resign {
            return Decision::Resign;
        }
        let mut choices = analysis.candidates.iter().map(|candidate| candidate.mv);
        let legal = choices.find(|&mv| self.record.game.judge(color, mv).is_ok());
        Decision::Play(legal.or_else(|| self.game().moves_for(color).first().copied()).unwrap_or(Move::Pass))
    }

    /// Plays the engine's own decision, and charges its clock with the time since `start`.
    pub fn commit(&mut self, color: Color, decision: Decision, start: Duration) {
        match decision {
            Decision::Resign => self.record.info.result = format!("{}+R", (!color).letter()),
            // A pass out of turn is refused here, and changes nothing.
            Decision::Play(mv) if self.play(color, mv).is_err() => return,
            Decision::Play(_) => {
                if let Some(clock) = &mut self.clocks[color] {
                    clock.charge(self.time.now().saturating_sub(start));
                    self.record.last_note().time_left = Some(clock.seconds_left());
                }
            }
        }
        if self.record.info.players[color].is_empty() {
            self.record.info.players[color] = "papan".to_owned();
        }
    }

    /// The time that a move would get now, if time is limited.
    pub fn allowance(&self, color: Color) -> Option<Duration> {
        self.limits(color).time.map(|time| time.target)
    }

    fn limits(&self, color: Color) -> Limits {
        let Options { move_time, depth, nodes, .. } = self.options;
        let by_clock = self.clocks[color].map(|clock| clock.allowance(self.moves_left()));
        let unlimited = by_clock.is_none() && depth.is_none() && nodes.is_none();
        // A little is kept back, so that the reply itself is in time.
        let fixed = move_time
            .or(unlimited.then_some(DEFAULT_MOVE_TIME))
            .map(|time| time - (time / 25).min(Duration::from_millis(10)));
        let time = match (by_clock, fixed) {
            (Some(clock), Some(fixed)) => {
                Some(Allowance { target: clock.target.min(fixed), most: clock.most.min(fixed) })
            }
            (clock, fixed) => clock.or(fixed.map(Allowance::fixed)),
        };
        Limits { time, depth, nodes }
    }

    fn moves_left(&self) -> MovesLeft {
        let area = self.record.game.size().area() as u32;
        let empties = area - self.record.game.stones().count() as u32;
        match self.game().rules().kind() {
            // A third of the points stay empty, but an opponent who never resigns can fill the board again.
            GameKind::Go => {
                MovesLeft { likely: (empties.saturating_sub(area / 3) / 2).max(area / 12 + 4), most: area + 50 }
            }
            // The last dozen squares are solved at once.
            GameKind::Othello => MovesLeft { likely: empties.saturating_sub(12) / 2 + 2, most: empties },
            _ => MovesLeft { likely: (empties / 2).clamp(2, 20), most: empties },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Report;

    struct Broken;

    impl Engine for Broken {
        fn search(&mut self, _: &Job, _: Report) -> Analysis {
            panic!("on purpose")
        }
    }

    #[test]
    fn a_panic_in_a_search_is_an_error_and_the_next_search_works() {
        let mut player =
            Player::new(Options { nodes: Some(10), threads: 1, ..Options::default() }, TimeSource::real()).unwrap();
        player.engine = Some((Method::Best, player.game().rules(), Box::new(Broken)));
        let mut search = || {
            let finished = player.prepare(Request::Move(Color::Black), Duration::ZERO).unwrap().run(&mut |_| {});
            player.conclude(finished)
        };
        assert_eq!(search(), Err("the search failed: on purpose".to_owned()));
        assert_eq!(search().unwrap().nodes, 10);
    }
}
