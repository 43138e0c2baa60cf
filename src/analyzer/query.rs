//! A whole question about one position, and the search that it calls for.

use std::time::Duration;

use crate::engine::{Focus, Method, MethodError, Resources, SearchSettings, Skill};
use crate::grid::{Color, Point, keys};
use crate::random::Random;
use crate::rules::{Family, Game, Position, on_board};
use crate::search::{Allowance, Analysis, Limits, Purpose};

const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);
/// The visits for [`Question::Lead`] times the board's area. Only a very large network runs out of its time first.
const POINTS_FOR_LEAD: u64 = 60_000;
const TIME_FOR_LEAD: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// The move to play.
    Move,
    /// The same, in a game of Go whose dead stones must be captured.
    CleanUp,
    /// A value for every move, in the method's own terms.
    Explanation,
    /// The value of the position, within the usual limits, with no thought of passing or resigning.
    Assessment,
    /// The same without limits, so somebody must stop it.
    Analysis,
    /// An assessment of a Go position by a short search of fixed length, whatever the settings.
    Lead,
    /// The proven result, within this time.
    Proof(Duration),
    /// Which stones would be dead if the game ended now.
    FinalStatus,
    /// Who would have each point if the game ended now.
    Ownership,
    /// The fate of the Go group on a point with either player first, within this time.
    Life(Point, Duration),
}

impl Question {
    /// `None` if it needs no search.
    pub(super) fn purpose(self) -> Option<Purpose> {
        match self {
            Question::Move => Some(Purpose::Play),
            Question::CleanUp => Some(Purpose::CleanUp),
            Question::Explanation => Some(Purpose::Explain),
            Question::Assessment | Question::Analysis | Question::Lead => Some(Purpose::Analyse),
            Question::Proof(_) => Some(Purpose::Solve),
            Question::FinalStatus | Question::Ownership | Question::Life(..) => None,
        }
    }

    pub fn is_for_a_move(self) -> bool {
        self.purpose().is_some_and(Purpose::is_to_play)
    }
}

/// All that an answer depends on, apart from the analyzer's resources. Asking changes no setting.
#[derive(Clone, Debug)]
pub struct Query {
    /// The position, with its rules and history.
    pub game: Game,
    /// The player to answer for, whether or not it is their turn.
    pub color: Color,
    pub question: Question,
    pub settings: SearchSettings,
    pub focus: Focus,
    /// What a clock allows, beside the limits of the settings.
    pub allowance: Option<Allowance>,
    /// When its time began; `None` is when its search does.
    pub start: Option<Duration>,
    /// Whether the answer must depend on no earlier query, and without a seed on no chance.
    pub repeatable: bool,
    /// Whether its results so far are kept for [`Ticket::progress`](super::Ticket::progress).
    pub watched: bool,
    /// Whether a textbook search notes its tree, even if the settings name no file for it.
    pub traced: bool,
    /// Of the queries that wait, the highest goes first, and of equals the earliest.
    pub priority: i64,
}

/// An analysis, and how it was made.
#[derive(Clone, Debug)]
pub struct Answer {
    pub analysis: Analysis,
    pub method: Method,
    pub threads: usize,
    pub time: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    #[error("the search was cancelled before it began")]
    Cancelled,
    #[error("there is no move to search")]
    NoMove,
    #[error("only Go has territory")]
    NoTerritory,
    #[error("only Go has life and death")]
    NoLifeAndDeath,
    #[error("there is no stone on {0}")]
    NoStone(Point),
    #[error("no Go network is in use")]
    NoNetwork,
    #[error("no human-style network is in use")]
    NoHumanNetwork,
    #[error(transparent)]
    Method(#[from] MethodError),
    #[error("the search failed: {0}")]
    Panicked(String),
}

impl Query {
    pub fn new(game: Game, color: Color, question: Question, settings: SearchSettings) -> Query {
        Query {
            game,
            color,
            question,
            settings,
            focus: Focus::default(),
            allowance: None,
            start: None,
            repeatable: false,
            watched: false,
            traced: false,
            priority: 0,
        }
    }

    /// False if the game is over, or if a move is wanted out of turn where turns must alternate.
    pub fn has_moves(&self) -> bool {
        let Query { game, color, question, .. } = self;
        // A question that is no search for a move has its own answer to a game that is over.
        if question.purpose().is_none() {
            return true;
        }
        let can_move = || game.outcome().is_none() && !game.moves_for(*color).is_empty();
        match game.rules().family() {
            // A pass is always legal, and play may go on after two.
            Family::Go(_) => !matches!(question, Question::Proof(_)) || game.outcome().is_none(),
            Family::Othello => (*color == game.to_move() || !question.is_for_a_move()) && can_move(),
            Family::Line(_) => can_move(),
        }
    }

    /// `best` stands in for a method that cannot answer the question.
    pub(super) fn method(&self) -> Method {
        let chosen = self.settings.method;
        let can_answer = match self.question {
            Question::Move | Question::CleanUp | Question::Explanation => true,
            Question::Assessment | Question::Analysis => chosen.evaluates(),
            Question::FinalStatus | Question::Ownership => chosen.is_strong(),
            Question::Lead | Question::Proof(_) | Question::Life(..) => false,
        };
        if can_answer { chosen } else { Method::Best }
    }

    /// The most threads that it may use.
    pub(super) fn threads(&self, resources: &Resources) -> usize {
        self.settings.most_threads.map_or(resources.threads, |most| most.min(resources.threads))
    }

    /// A level weakens only the choice of a move.
    pub(super) fn skill(&self) -> Option<Skill> {
        self.settings.skill(self.game.rules().family()).filter(|_| self.question.is_for_a_move())
    }

    pub fn limits(&self) -> Limits {
        match self.question {
            Question::Analysis => return Limits::default(),
            Question::Proof(time) | Question::Life(_, time) => {
                return Limits { time: Some(Allowance::fixed(time)), ..Limits::default() };
            }
            Question::Lead => {
                let nodes = Some(POINTS_FOR_LEAD / self.game.size().area().max(81) as u64);
                return Limits { nodes, time: Some(Allowance::fixed(TIME_FOR_LEAD)), depth: None };
            }
            _ => {}
        }
        let SearchSettings { move_time, depth, nodes, tuning, .. } = self.settings;
        let nodes = nodes.into_iter().chain(tuning.visits).min();
        let skill = self.skill();
        let unlimited = self.allowance.is_none() && depth.is_none() && nodes.is_none() && skill.is_none();
        // A little is kept back, so that the reply itself is in time.
        let fixed = move_time
            .or(unlimited.then_some(DEFAULT_MOVE_TIME))
            .map(|time| time - (time / 25).min(Duration::from_millis(10)));
        let time = match (self.allowance, fixed) {
            (Some(clock), Some(fixed)) => {
                Some(Allowance { target: clock.target.min(fixed), most: clock.most.min(fixed) })
            }
            (clock, fixed) => clock.or(fixed.map(Allowance::fixed)),
        };
        let Some(skill) = skill else { return Limits { time, depth, nodes } };
        // A level saves no time for later, and is hurried only where it would otherwise be late.
        let time = time.map(|time| Allowance::fixed(time.most));
        skill.limit(self.game.rules().family(), Limits { time, depth, nodes })
    }

    pub(super) fn seed(&self) -> u64 {
        let seed = self.settings.seed.or(self.repeatable.then_some(0)).unwrap_or_else(Random::fresh_seed);
        // With the move number in it, a seeded game that repeats a position need not repeat it for ever.
        keys::mix(keys::mix(seed) ^ self.game.history().len() as u64)
            ^ on_board!(self.game.board(), board => board.key())
    }
}
