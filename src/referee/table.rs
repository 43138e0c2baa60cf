//! One table of a match: its own copies of the engines, and the judging of one game after another.

use std::time::{Duration, Instant};

use super::child::{Child, StartError, cannot_start};
use super::counting::Opinion;
use super::dialect::{self, Dialect, Terms};
use super::guard::Guard;
use super::schedule::Fixture;
use super::settings::{EngineSettings, Protocol, Settings};
use super::verdict::{Fault, GameLine, Reason, Verdict};
use super::{Match, MatchError, openings};
use crate::engine::Options;
use crate::grid::{ByColor, Color, keys};
use crate::player::Decision;
use crate::record::{Record, sgf};
use crate::rules::{Board, Game, IllegalMove, Outcome, Rules, go, line};

/// How long an engine may take over a command that needs no thought, such as `play`.
const PROMPT: f64 = 10.0;

fn after(seconds: f64) -> Instant {
    Instant::now() + Duration::from_secs_f64(seconds.max(0.0))
}

/// An engine's place at the table.
struct Seat<'a> {
    settings: &'a EngineSettings,
    /// Started when it is first needed, and again after a fault.
    engine: Option<Box<dyn Dialect>>,
    /// Whether it has ever got as far as the start of a game.
    has_worked: bool,
}

impl Seat<'_> {
    fn engine(&mut self) -> &mut dyn Dialect {
        self.engine.as_deref_mut().expect("the seat was made ready for this game")
    }

    fn cpu_time(&mut self) -> Option<Duration> {
        self.engine.as_mut()?.child().cpu_time()
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        if let Some(engine) = &mut self.engine {
            let farewell = engine.farewell();
            engine.child().dismiss(farewell);
        }
    }
}

/// A game in progress.
struct Sitting {
    record: Record,
    /// Indices of seats.
    players: ByColor<usize>,
    /// The seconds on each clock. An overrun within the margin is a debt, so the margin is given only once.
    clocks: ByColor<Option<f64>>,
    thought: ByColor<Duration>,
}

pub struct Table<'a> {
    contest: &'a Match,
    settings: &'a Settings,
    rules: Rules,
    guard: &'a Guard,
    /// The players, and then any scorer.
    seats: Vec<Seat<'a>>,
}

impl<'a> Table<'a> {
    pub fn new(contest: &'a Match, rules: Rules, guard: &'a Guard) -> Table<'a> {
        let settings = &contest.settings;
        let seat = |settings| Seat { settings, engine: None, has_worked: false };
        let seats = settings.engines.iter().chain(&settings.scorer).map(seat).collect();
        Table { contest, settings, rules, guard, seats }
    }

    /// Plays a game, and returns its line and its SGF. An error stops the whole match.
    pub fn play(&mut self, fixture: &Fixture) -> Result<(GameLine, String), MatchError> {
        let rules = self.rules;
        let players = fixture.engines;
        let terms = ByColor::from_fn(|color| {
            let clocked = !self.seats[players[color]].settings.unclocked;
            let seed = self.settings.seed.map(|seed| keys::mix(keys::mix(seed) ^ (2 * fixture.number + color as u64)));
            Terms {
                rules,
                move_time: self.settings.move_time.filter(|_| clocked),
                time: self.settings.time.filter(|_| clocked),
                seed,
            }
        });
        let mut sitting = Sitting {
            record: Record::new(self.contest.openings.start(rules, self.settings, fixture.round)),
            players,
            clocks: ByColor::from_fn(|color| terms[color].time.map(|time| time.main)),
            thought: ByColor::default(),
        };
        let mut forfeit = None;
        for color in Color::BOTH {
            if forfeit.is_none() {
                forfeit =
                    self.make_ready(players[color], terms[color])?.err().map(|fault| Verdict::against(color, fault));
            }
        }
        let cpu_before = players.0.map(|seat| self.seats[seat].cpu_time());
        let verdict = forfeit.map_or_else(|| self.play_out(&mut sitting), Ok)?;
        let cpu = [0, 1].map(|side| Some(self.seats[players.0[side]].cpu_time()?.saturating_sub(cpu_before[side]?)));

        if let Some(winner) = verdict.outcome.winner().filter(|_| verdict.reason.is_fault() && !self.guard.is_stopped())
        {
            let seat = &mut self.seats[players[!winner]];
            log::warn!(
                "game {}: {} loses ({}): {}",
                fixture.number,
                seat.settings.name,
                verdict.reason,
                verdict.detail
            );
            seat.engine = None;
        }
        Ok(self.write_up(fixture, sitting, verdict, cpu))
    }

    /// Starts an engine if need be, and sets up a game. One that has never managed that, and now exits or refuses
    /// the game, was given a wrong command: that stops the match, where a later fault only loses a game.
    fn make_ready(&mut self, seat: usize, terms: Terms) -> Result<Result<(), Fault>, MatchError> {
        let seat = &mut self.seats[seat];
        let deadline = after(self.settings.startup_time);
        let is_new = seat.engine.is_none();
        if is_new {
            let child = Child::start(seat.settings, threads_each(self.contest.concurrency), self.guard)?;
            seat.engine = Some(dialect::speak(seat.settings.protocol, child));
        }
        let greeted = if is_new { seat.engine().greet(deadline) } else { Ok(()) };
        let init = &seat.settings.init;
        let wrong_command = if greeted.is_ok() { Reason::Protocol } else { Reason::Crash };
        match greeted.and_then(|()| seat.engine().new_game(terms, if is_new { init } else { &[] }, deadline)) {
            Err(fault) if !seat.has_worked && fault.reason == wrong_command => {
                Err(cannot_start(seat.settings, StartError::Fault(fault)))
            }
            result => {
                seat.has_worked |= result.is_ok();
                Ok(result)
            }
        }
    }

    fn play_out(&mut self, sitting: &mut Sitting) -> Result<Verdict, MatchError> {
        // After a dispute about dead stones, the number of moves at which play resumed.
        let mut resumed: Option<usize> = None;
        loop {
            let game = &sitting.record.game;
            if let Some(outcome) = game.outcome() {
                match game.board() {
                    Board::Go(_) if resumed.is_some_and(|moves| game.history().len() < moves + 2) => {}
                    Board::Go(board) => match self.count(sitting, board, resumed.is_some())? {
                        Some(verdict) => return Ok(verdict),
                        None => resumed = Some(game.history().len()),
                    },
                    Board::Line(board) => return Ok(Verdict::new(outcome, line_game_reason(game, board, outcome))),
                    Board::Othello(_) => return Ok(Verdict::new(outcome, Reason::Score)),
                }
            }
            let color = game.to_move();
            if game.history().len() >= self.settings.move_limit {
                return Ok(Verdict::new(Outcome::Draw, Reason::MoveLimit));
            } else if let Err(fault) = self.take_turn(sitting, color, resumed.is_some()) {
                return Ok(Verdict::against(color, fault));
            }
        }
    }

    fn take_turn(&mut self, sitting: &mut Sitting, color: Color, cleanup: bool) -> Result<(), Fault> {
        let settings = self.settings;
        let seat = &mut self.seats[sitting.players[color]];
        let game = &mut sitting.record.game;
        let clock = &mut sitting.clocks[color];
        seat.engine().prepare(game, clock.map(|left| left.max(0.0)), after(PROMPT.min(settings.hang_time)))?;

        let limits = clock.iter().copied().chain(settings.move_time.filter(|_| !seat.settings.unclocked));
        let allowed = limits.reduce(f64::min).map_or(settings.hang_time, |limit| limit + settings.margin);
        let start = Instant::now();
        let decision = seat.engine().choose(game, cleanup, after(allowed));
        let took = start.elapsed();
        sitting.thought[color] += took;
        let decision = decision?;
        if took.as_secs_f64() > allowed {
            return Err(Fault::new(
                Reason::Time,
                format_args!("a move took {took:.3?}, of {allowed:.3}s with the margin"),
            ));
        }
        *clock = clock.zip(settings.time).map(|(left, time)| left - took.as_secs_f64() + time.increment);

        let Decision::Play(mv) = decision else { return Err(Fault::new(Reason::Resign, "")) };
        match game.judge(color, mv) {
            // A forbidden point is played, and ends the game.
            Ok(()) | Err(IllegalMove::Forbidden) => game.force(color, mv),
            Err(cause) => return Err(Fault::new(Reason::Illegal, format_args!("{mv}: {cause}"))),
        }
        sitting.record.last_note().time_left = clock.map(|left| (left.max(0.0) * 1000.0).round() / 1000.0);
        Ok(())
    }

    /// Counts a game of Go after two passes; `None` if the players must play on. They do so only once: after that,
    /// whatever is still disputed lives.
    fn count(&mut self, sitting: &Sitting, board: &go::Board, played_on: bool) -> Result<Option<Verdict>, MatchError> {
        let counted = |opinion: Opinion, detail: &str| {
            Ok(Some(Verdict { detail: detail.to_owned(), ..Verdict::new(board.count(&opinion.0), Reason::Score) }))
        };
        if !board.rule_set().removes_dead_stones() {
            return counted(Opinion::all_alive(), "");
        }
        let game = &sitting.record.game;
        let patience = self.settings.hang_time;
        let mut opinions = Vec::new();
        for color in Color::BOTH {
            match Opinion::of(self.seats[sitting.players[color]].engine(), game, board, after(patience)) {
                Ok(opinion) => opinions.extend(opinion),
                Err(fault) => return Ok(Some(Verdict::against(color, fault))),
            }
        }
        let shared = if let [black, white] = &opinions[..] {
            Some((black.clone().shared_with(white, board), black.has_same_dead(white, board)))
        } else {
            None
        };
        match (shared, &self.settings.scorer) {
            (Some((shared, true)), _) => counted(shared, ""),
            (_, Some(scorer)) if scorer.protocol != Protocol::Gtp => {
                Err(MatchError::ScorerCannotScore(scorer.name.clone()))
            }
            (_, Some(scorer)) => {
                let seat = self.seats.len() - 1;
                let ready =
                    self.make_ready(seat, Terms { rules: game.rules(), move_time: None, time: None, seed: None })?;
                match ready.and_then(|()| Opinion::of(self.seats[seat].engine(), game, board, after(patience))) {
                    Ok(Some(opinion)) => counted(opinion, "the scorer chose the dead stones"),
                    Ok(None) => Err(MatchError::ScorerCannotScore(scorer.name.clone())),
                    Err(fault) => Err(MatchError::ScorerFailed { scorer: scorer.name.clone(), fault }),
                }
            }
            (shared, None) if played_on => counted(
                shared.map_or_else(Opinion::all_alive, |shared| shared.0),
                "disputed stones were counted as alive",
            ),
            (_, None) => Ok(None),
        }
    }

    fn write_up(
        &self,
        fixture: &Fixture,
        sitting: Sitting,
        verdict: Verdict,
        cpu: [Option<Duration>; 2],
    ) -> (GameLine, String) {
        let Sitting { mut record, players, thought, .. } = sitting;
        let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
        let [black, white] = players.0.map(|seat| self.seats[seat].settings.name.clone());
        let line = GameLine {
            game: fixture.number,
            black: black.clone(),
            white: white.clone(),
            winner: verdict.outcome.into(),
            reason: verdict.reason,
            result: verdict.result(),
            detail: verdict.detail,
            round: fixture.round + 1,
            moves: record.game.history().len(),
            digest: format!("{:016x}", openings::digest(record.game.history())),
            seconds: thought.0.map(seconds),
            cpu_seconds: cpu.map(|time| time.map(seconds)),
        };
        let info = &mut record.info;
        let Settings { time, move_time, .. } = self.settings;
        info.players = ByColor([black, white]);
        info.result = line.result.clone();
        info.event = format!("Game {} of a match", line.game);
        info.comment = format!("Ended by: {}. {}", line.reason, line.detail).trim_end().to_owned();
        info.main_time = time.map(|time| time.main);
        let increment = time.filter(|time| time.increment > 0.0).map(|time| format!("{} fischer", time.increment));
        info.overtime = increment.or(move_time.map(|time| format!("1x{time} byo-yomi"))).unwrap_or_default();
        (line, sgf::write(&record))
    }
}

/// Why a line game that is over has ended.
fn line_game_reason(game: &Game, board: &line::Board, outcome: Outcome) -> Reason {
    let last = game.history().last().and_then(|turn| Some((turn.color, turn.mv.point()?)));
    if last.is_some_and(|(color, point)| board.wins(color, point)) {
        Reason::Line
    } else if outcome == Outcome::Draw {
        Reason::Score
    } else {
        Reason::Forbidden
    }
}

/// The threads for each engine: the referee's own `PAPAN_THREADS`, or else a fair share of the cores.
fn threads_each(concurrency: usize) -> usize {
    let chosen = std::env::var("PAPAN_THREADS").ok().and_then(|threads| threads.parse().ok());
    chosen.unwrap_or_else(|| {
        (std::thread::available_parallelism().map_or(1, usize::from) / concurrency).clamp(1, Options::default().threads)
    })
}
