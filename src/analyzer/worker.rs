//! How one query is answered: by which engine, on how many threads, and what becomes of a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::pool::Pool;
use super::queue::Link;
use super::{Answer, Query, QueryError, Question};
use crate::engine::{Engine, Job, Method, Resources, go};
use crate::grid::{Point, PointMap};
use crate::rules::{Board, Count, Position, Status};
use crate::search::{Analysis, Budget, Crowd, Purpose};
use crate::time::TimeSource;

/// With less time than this, starting more threads costs more than they bring.
const TIME_FOR_THREADS: Duration = Duration::from_millis(4);
/// In megabytes: enough for level 9, whatever the option `hash` says, and cheap to make for every move.
const HASH_BELOW_TOP_LEVEL: usize = 4;

pub struct Worker<'a> {
    pub resources: &'a Resources,
    pub pool: &'a Pool,
    pub crowd: &'a Crowd,
    pub time: &'a TimeSource,
    pub link: &'a Link,
}

impl Worker<'_> {
    /// The query is gone when this returns, so its asker can go on with the game without copying the history.
    pub fn answer(&self, query: impl FnOnce() -> Query) -> Result<Answer, QueryError> {
        let _place = self.crowd.join();
        let work = || {
            let query = query();
            let start = query.start.unwrap_or_else(|| self.time.now());
            match (query.question, query.question.purpose()) {
                (_, Some(purpose)) => self.search(&query, purpose, start),
                (Question::Life(target, _), None) => self.life(&query, target, start),
                (_, None) => self.count(&query, start),
            }
        };
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(QueryError::Panicked(message.unwrap_or("no reason given").to_owned()))
        })
    }

    fn search(&self, query: &Query, purpose: Purpose, start: Duration) -> Result<Answer, QueryError> {
        let rules = query.game.rules();
        let method = query.method();
        method.check(rules.kind())?;
        if !query.has_moves() {
            return Err(QueryError::NoMove);
        }
        let skill = query.skill();
        let limits = query.limits();
        let alone = skill.is_some()
            || query.question == Question::Lead
            || limits.time.map_or(query.repeatable, |time| time.target < TIME_FOR_THREADS);
        let threads = if alone || !method.is_strong() { 1 } else { query.threads(self.resources) };
        let mut tuning = query.settings.tuning;
        // Only a search within the usual limits has this one.
        tuning.visits.take_if(|_| query.question == Question::Analysis);
        let is_for_humans =
            tuning.profile.is_some() && rules.go_rules().is_some() && query.focus.detailed | (tuning.human_share > 0.0);
        let human = self.resources.human_weights().filter(|_| is_for_humans);
        let mut budget = Budget::new(limits, self.time.clone(), start);
        budget.stop = self.link.stop.clone();
        let job = Job {
            game: query.game.clone(),
            color: query.color,
            purpose,
            budget,
            threads,
            sharing: Some((self.resources.threads, self.crowd.clone())),
            seed: query.seed(),
            focus: query.focus.clone(),
            aids: query.settings.aids(query.traced),
            tuning,
            human: human.map(|weights| weights.network(rules.size(), self.resources.precision)),
            skill,
        };

        let mut report = |analysis: &Analysis| {
            if query.watched {
                self.link.report(analysis);
            }
        };
        let mut search = |engine: &mut dyn Engine| engine.search(&job, &mut report);
        let analysis = if skill.is_some() {
            // A transposition table, tree or cache from an earlier search would let it see further.
            let resources = Resources { hash: HASH_BELOW_TOP_LEVEL, threads: 1, ..self.resources.clone() };
            search(method.engine(rules, &resources).as_mut())
        } else {
            self.pool.with_engine(query, search)
        };
        // A search that ends by itself must leave its last word where a watcher looks.
        report(&analysis);
        Ok(Answer { analysis, method, threads, time: job.budget.elapsed() })
    }

    fn life(&self, query: &Query, target: Point, start: Duration) -> Result<Answer, QueryError> {
        let position = query.game.board().go().ok_or(QueryError::NoLifeAndDeath)?;
        let size = position.size();
        if !size.contains(target) || position.stone(target).is_none() {
            return Err(QueryError::NoStone(target));
        }
        let mut budget = Budget::new(query.limits(), self.time.clone(), start);
        budget.stop = self.link.stop.clone();
        let life =
            go::life(position, target, |size| self.resources.go_network(size), &budget, self.resources.hash << 20);
        let analysis = Analysis { life: Some(Box::new(life)), nodes: budget.nodes(), ..Analysis::default() };
        Ok(Answer { analysis, method: query.method(), threads: 1, time: budget.elapsed() })
    }

    /// A count is a bounded piece of work that no limit cuts short, so the same stones always get the same one.
    fn count(&self, query: &Query, start: Duration) -> Result<Answer, QueryError> {
        let method = query.method();
        let size = query.game.size();
        let network = || (method == Method::Best).then(|| self.resources.go_network(size));
        let is_for_ownership = query.question == Question::Ownership;
        let with_count = |count| Analysis { count: Some(Box::new(count)), ..Analysis::default() };
        let count = |board| match is_for_ownership {
            true => {
                let for_black = go::ownership(board, network());
                let ownership = size.points().map(|point| for_black[point] * query.color.sign() as f32).collect();
                Analysis { ownership, ..Analysis::default() }
            }
            false => with_count(go::count(board, network())),
        };
        let key = (query.game.bookmark(), query.question, query.color, method);
        let analysis = match query.game.board() {
            Board::Go(board) => self.pool.count(key, || count(board)),
            Board::Othello(_) | Board::Line(_) if is_for_ownership => return Err(QueryError::NoTerritory),
            Board::Othello(_) | Board::Line(_) => with_count(Count::of(PointMap::filled(Status::Alive))),
        };
        Ok(Answer { analysis, method, threads: 1, time: self.time.now().saturating_sub(start) })
    }
}
