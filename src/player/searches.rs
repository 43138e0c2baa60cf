//! A player's search from beginning to end: its limits, its engine, and the decision that comes of it.

use std::time::Duration;

use super::clock::MovesLeft;
use super::{Finished, Player, Task};
use crate::engine::{Focus, Job, Method, Options, Skill};
use crate::grid::{Color, Move, keys};
use crate::random::Random;
use crate::record::file;
use crate::rules::{GameKind, Position, on_board};
use crate::search::{Allowance, Analysis, Budget, Limits, Purpose};

const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);
/// With less time than this, starting more threads costs more than they bring.
const TIME_FOR_THREADS: Duration = Duration::from_millis(4);
/// In megabytes: enough for level 9, whatever the option `hash` says, and cheap to make for every move.
const HASH_BELOW_TOP_LEVEL: usize = 4;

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

impl Player {
    /// Prepares a search whose time began at `start`. `None` if there is nothing to search: the game is over, or
    /// it is not that player's turn in Othello.
    pub fn prepare(&mut self, request: Request, start: Duration) -> Option<Task> {
        let (color, purpose) = match request {
            Request::Move(color) | Request::Advice(color) => (color, Purpose::Play),
            Request::CleanUp(color) => (color, Purpose::CleanUp),
            Request::Analysis(color) | Request::Assessment(color) => (color, Purpose::Analyse),
            Request::Explanation(color) => (color, Purpose::Explain),
            Request::Proof(_) => (self.game().to_move(), Purpose::Solve),
        };
        let rules = self.game().rules();
        let over = self.game().outcome().is_some() && (rules.kind() != GameKind::Go || purpose == Purpose::Solve);
        let out_of_turn = rules.kind() == GameKind::Othello && purpose.is_to_play() && color != self.game().to_move();
        if over || out_of_turn || self.game().moves_for(color).is_empty() {
            return None;
        }
        let evaluating = if self.options.method.evaluates() { self.options.method } else { Method::Best };
        let skill = self.options.skill().filter(|_| purpose.is_to_play());
        let (method, limits) = match request {
            Request::Proof(time) => (Method::Best, Limits { time: Some(Allowance::fixed(time)), ..Limits::default() }),
            Request::Analysis(_) => (evaluating, Limits::default()),
            Request::Assessment(_) => (evaluating, self.limits(color, None)),
            _ => (self.options.method, self.limits(color, skill)),
        };
        let repeatable = matches!(request, Request::Advice(_));
        let engine = if skill.is_some() {
            // A table or tree from an earlier search would lengthen its sight.
            method.engine(rules, &Options { hash: HASH_BELOW_TOP_LEVEL, threads: 1, ..self.options.clone() })
        } else {
            let kept = self.engine.take().filter(|kept| (kept.0, kept.1) == (method, rules) && !repeatable);
            kept.map_or_else(|| method.engine(rules, &self.options), |kept| kept.2)
        };
        let alone = skill.is_some() || limits.time.map_or(repeatable, |time| time.target < TIME_FOR_THREADS);
        let seed = self.options.seed.or(repeatable.then_some(0)).unwrap_or_else(Random::fresh_seed);
        let job = Job {
            focus: Focus::default(),
            skill,
            game: self.game().clone(),
            color,
            purpose,
            budget: Budget::new(limits, self.time.clone(), start),
            threads: if alone || !method.is_strong() { 1 } else { self.options.threads },
            // With the move number in it, a seeded game that repeats a position need not repeat it for ever.
            seed: keys::mix(keys::mix(seed) ^ self.game().history().len() as u64)
                ^ on_board!(self.game().board(), board => board.key()),
        };
        Some(Task { engine, method, job })
    }

    /// A search of the opponent's move, if pondering is on and would be of use.
    pub fn prepare_to_ponder(&mut self) -> Option<Task> {
        let remembers = self.options.method.is_strong() && self.options.skill().is_none();
        let useful = self.options.ponder && remembers && self.game().outcome().is_none();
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
        if job.skill.is_none() {
            self.engine = Some((method, job.game.rules(), engine));
        }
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
        let legal = choices.find(|&mv| self.game().judge(color, mv).is_ok());
        Decision::Play(legal.or_else(|| self.game().moves_for(color).first().copied()).unwrap_or(Move::Pass))
    }

    /// Plays the engine's own decision, and charges its clock with the time since `start`.
    pub fn commit(&mut self, color: Color, decision: Decision, start: Duration) {
        match decision {
            Decision::Resign => self.record.info.result = format!("{}+R", (!color).letter()),
            // A pass out of turn is refused here, and changes nothing.
            Decision::Play(mv) if self.play(color, mv).is_err() => return,
            Decision::Play(mv) => {
                let assumed = self.stats.analysis.assumed.take().filter(|_| mv == Move::Pass);
                self.assumed.replace(assumed.map(|status| (self.game().clone(), status)));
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
        self.limits(color, None).time.map(|time| time.target)
    }

    fn limits(&self, color: Color, skill: Option<Skill>) -> Limits {
        let Options { move_time, depth, nodes, .. } = self.options;
        let by_clock = self.clocks[color].map(|clock| clock.allowance(self.moves_left()));
        let unlimited = by_clock.is_none() && depth.is_none() && nodes.is_none() && skill.is_none();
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
        let Some(skill) = skill else { return Limits { time, depth, nodes } };
        // A level saves no time for later, and is hurried only where it would otherwise be late.
        skill.limit(self.options.game, Limits { time: time.map(|time| Allowance::fixed(time.most)), depth, nodes })
    }

    fn moves_left(&self) -> MovesLeft {
        let area = self.game().size().area() as u32;
        let empties = area - self.game().stones().count() as u32;
        match self.game().rules().kind() {
            // A third of the points stay empty, but an opponent who never resigns can fill the board again.
            GameKind::Go => {
                MovesLeft { likely: (empties.saturating_sub(area / 3) / 2).max(area / 12 + 4), most: area + 50 }
            }
            // The last 18 squares or so are solved at once.
            GameKind::Othello => MovesLeft { likely: empties.saturating_sub(18) / 2 + 2, most: empties },
            _ => MovesLeft { likely: (empties / 2).clamp(2, 20), most: empties },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Engine;
    use crate::grid::PointMap;
    use crate::rules::Status;
    use crate::search::{Candidate, Report, Value};
    use crate::time::TimeSource;

    struct Broken;

    impl Engine for Broken {
        fn search(&mut self, _: &Job, _: Report) -> Analysis {
            panic!("on purpose")
        }
    }

    /// Passes, and takes every stone for dead.
    struct Gloomy;

    impl Engine for Gloomy {
        fn search(&mut self, _: &Job, _: Report) -> Analysis {
            let (pass, dead) = (Candidate::new(Move::Pass, Value::Unknown), PointMap::filled(Status::Dead));
            Analysis { candidates: vec![pass], assumed: Some(Box::new(dead)), ..Analysis::default() }
        }
    }

    #[test]
    fn the_count_after_a_pass_is_the_one_that_it_assumed_until_a_stone_is_played() {
        let options = Options { size: "5".parse().unwrap(), ..Options::default() };
        let mut player = Player::new(options, TimeSource::real()).unwrap();
        let score = |player: &Player| player.score().unwrap().to_string();
        player.play(Color::Black, "c3".parse().unwrap()).unwrap();
        player.engine = Some((Method::Best, player.game().rules(), Box::new(Gloomy)));
        let analysis = player.search_now(Request::Move(Color::White), Focus::default()).unwrap();
        assert_eq!(score(&player), "B+17.5");
        player.commit(Color::White, player.decide(Color::White, analysis.as_ref()), Duration::ZERO);
        player.play(Color::Black, Move::Pass).unwrap();
        assert_eq!(score(&player), "W+7.5");
        player.play(Color::Black, "c2".parse().unwrap()).unwrap();
        assert_eq!(score(&player), "B+17.5");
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
