//! The state of `papan play`: the game, who sits where, the tally, and the search in progress.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::keys::Prompt;
use crate::analyzer::{Answer, Query, QueryError, Question, Ticket};
use crate::engine::options::OptionError;
use crate::engine::{Level, Method, MethodError, Options};
use crate::grid::{ByColor, Color, Move, Point};
use crate::record::{self, file, sgf};
use crate::rules::{Game, GameKind};
use crate::session::{Decision, Session};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Controller {
    Person,
    Computer(Method),
}

impl FromStr for Controller {
    type Err = MethodError;

    fn from_str(text: &str) -> Result<Self, MethodError> {
        if ["person", "human"].contains(&text) {
            Ok(Controller::Person)
        } else {
            text.parse().map(Controller::Computer)
        }
    }
}

impl fmt::Display for Controller {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Controller::Computer(method) = self { write!(f, "computer, {method}") } else { f.write_str("person") }
    }
}

pub struct Seat {
    pub controller: Controller,
    /// Empty if none was given.
    pub name: String,
}

impl Seat {
    pub fn new(controller: Controller, name: &str) -> Seat {
        Seat { controller, name: name.chars().filter(|c| !c.is_control()).collect() }
    }
}

/// How the present game ended.
pub struct Ending {
    pub winner: Option<Color>,
    pub words: String,
    /// False for a game that was already over when it was loaded.
    counted: bool,
}

struct Thinking {
    ticket: Ticket,
    answer: Receiver<Result<Answer, QueryError>>,
    start: Duration,
    is_hint: bool,
}

pub struct Room {
    session: Session,
    pub seats: ByColor<Seat>,
    pub cursor: Point,
    pub message: String,
    pub prompt: Option<Prompt>,
    pub ending: Option<Ending>,
    /// The winner of each earlier game.
    results: Vec<Option<Color>>,
    thinking: Option<Thinking>,
    /// Set when two computers play and a move is taken back, or a search fails.
    pub is_paused: bool,
    pub is_closed: bool,
}

impl Room {
    pub fn new(session: Session, seats: ByColor<Seat>) -> Room {
        Room {
            cursor: session.game().size().centre(),
            session,
            seats,
            message: String::new(),
            prompt: None,
            ending: None,
            results: Vec::new(),
            thinking: None,
            is_paused: false,
            is_closed: false,
        }
    }

    pub fn game(&self) -> &Game {
        self.session.game()
    }

    pub fn is_thinking(&self) -> bool {
        self.thinking.is_some()
    }

    /// The games that Black has won, that White has, and that were drawn.
    pub fn tally(&self) -> [usize; 3] {
        let present = self.ending.iter().filter(|ending| ending.counted).map(|ending| ending.winner);
        let all: Vec<Option<Color>> = self.results.iter().copied().chain(present).collect();
        [Some(Color::Black), Some(Color::White), None]
            .map(|result| all.iter().filter(|&&winner| winner == result).count())
    }

    /// Takes in a search that has ended, and starts the computer's next.
    pub fn tick(&mut self) {
        if let Some(answer) = self.thinking.as_ref().and_then(|thinking| thinking.answer.try_recv().ok())
            && let Some(thinking) = self.thinking.take()
        {
            match answer {
                Ok(answer) => self.take_in(answer, &thinking),
                Err(cause) => self.fail(&cause),
            }
        }
        if let Controller::Computer(method) = self.seats[self.game().to_move()].controller
            && self.thinking.is_none()
            && self.ending.is_none()
            && !self.is_paused
        {
            self.think(method, false);
        }
    }

    fn think(&mut self, method: Method, is_hint: bool) {
        let start = self.session.now();
        let mut query = Query { start: Some(start), ..self.session.query(Question::Move, self.game().to_move()) };
        query.settings.method = method;
        // A hint is at full strength, whatever the opponent's level.
        if is_hint {
            query.settings.level = Level::TOP;
        }
        let (ticket, answer) = self.session.analyzer().begin(query);
        self.thinking = Some(Thinking { ticket, answer, start, is_hint });
    }

    fn take_in(&mut self, answer: Answer, thinking: &Thinking) {
        let color = self.game().to_move();
        let analysis = self.session.conclude(answer);
        match self.session.decide(color, Some(&analysis)) {
            Decision::Resign if thinking.is_hint => self.message = "Hint: the game is lost".to_owned(),
            Decision::Play(mv) if thinking.is_hint => {
                self.message = format!("Hint: {mv}");
                self.cursor = mv.point().unwrap_or(self.cursor);
            }
            decision => {
                self.session.commit(color, decision, Some(&analysis), thinking.start);
                self.announce(color, decision);
            }
        }
    }

    fn fail(&mut self, cause: &QueryError) {
        self.message = cause.to_string();
        self.is_paused = true;
    }

    /// Abandons the search, whose answer would be for a position that is about to change.
    fn interrupt(&mut self) {
        if let Some(thinking) = self.thinking.take() {
            thinking.ticket.cancel();
        }
    }

    fn play(&mut self, color: Color, mv: Move) {
        if let Err(cause) = self.game().judge(color, mv).and_then(|()| self.session.play(color, mv)) {
            return self.message = format!("{mv} is invalid: {cause}");
        }
        self.announce(color, Decision::Play(mv));
    }

    /// Shows what a player has just done.
    fn announce(&mut self, color: Color, decision: Decision) {
        let Decision::Play(mv) = decision else {
            let words = format!("{} wins: {} resigns", (!color).title(), color.title());
            return self.ending = Some(Ending { winner: Some(!color), words, counted: true });
        };
        let skipped = self.game().to_move() == color && self.game().outcome().is_none();
        self.message = match mv {
            _ if skipped => format!("{} has no move and passes", (!color).title()),
            Move::Pass => format!("{} passes", color.title()),
            Move::Place(_) => String::new(),
        };
        self.note_ending(true);
    }

    fn note_ending(&mut self, counted: bool) {
        let outcome = self.session.result().inspect_err(|cause| self.fail(cause)).unwrap_or_default();
        self.ending = outcome.map(|outcome| Ending { winner: outcome.winner(), words: outcome.in_words(), counted });
    }

    fn resign(&mut self, color: Color) {
        self.session.resign(color);
        self.announce(color, Decision::Resign);
    }

    /// Whether a person may act now. If not, the message says why.
    fn is_persons_turn(&mut self) -> bool {
        match (&self.ending, self.seats[self.game().to_move()].controller) {
            (Some(_), _) => self.message = "The game is over; n starts another".to_owned(),
            (None, Controller::Computer(_)) => self.message = "It is the computer's turn".to_owned(),
            (None, Controller::Person) => {
                self.interrupt();
                return true;
            }
        }
        false
    }

    pub fn decide(&mut self, decision: Decision) {
        match (self.is_persons_turn(), decision) {
            (true, Decision::Play(mv)) => self.play(self.game().to_move(), mv),
            (true, Decision::Resign) => self.resign(self.game().to_move()),
            (false, _) => {}
        }
    }

    pub fn click(&mut self, point: Point) {
        if self.prompt.is_none() {
            self.cursor = point;
            self.decide(Decision::Play(point.into()));
        }
    }

    pub fn hint(&mut self) {
        if self.is_persons_turn() {
            self.think(Method::Best, true);
        }
    }

    /// Goes back to a person's last turn; between two computers, by one move, and pauses.
    pub fn undo(&mut self) {
        self.interrupt();
        let is_person = |seat: &Seat| seat.controller == Controller::Person;
        self.is_paused = !self.seats.0.iter().any(is_person);
        // A resignation is taken back by itself.
        let resigned = self.ending.take().is_some() && self.game().outcome().is_none();
        self.session.void_result();
        self.message =
            if resigned || self.session.undo() { String::new() } else { "There is no move to take back".to_owned() };
        while !self.is_paused && !is_person(&self.seats[self.game().to_move()]) && self.session.undo() {}
        self.note_ending(false);
    }

    /// Starts a new game, after `change` has had its way with the options.
    pub fn restart(&mut self, change: impl FnOnce(&mut Options) -> Result<(), OptionError>) -> Result<()> {
        let mut options = self.session.options().clone();
        change(&mut options)?;
        if let Some(problem) = options.unwinnable() {
            bail!(problem);
        }
        self.interrupt();
        self.session.restart(options)?;
        self.sit_down();
        Ok(())
    }

    pub fn next_kind_of_game(&mut self) -> Result<()> {
        let next = GameKind::ALL[(self.game().rules().kind() as usize + 1) % GameKind::ALL.len()];
        self.restart(|options| {
            options.choose_game(next);
            options.set("line", "3")
        })
    }

    /// Closes the books on the last game, and suits the room to the present one.
    fn sit_down(&mut self) {
        self.results.extend(self.ending.take().filter(|ending| ending.counted).map(|ending| ending.winner));
        self.cursor = self.game().size().centre();
        self.message.clear();
        self.is_paused = false;
        let kind = self.game().rules().kind();
        for seat in &mut self.seats.0 {
            if matches!(seat.controller, Controller::Computer(method) if !method.fits(kind)) {
                seat.controller = Controller::Computer(Method::Best);
            }
        }
        self.note_ending(false);
    }

    /// Hands a colour to the next in the round of a person and every method that plays this game.
    pub fn next_controller(&mut self, color: Color) {
        self.interrupt();
        let all: Vec<Controller> = [Controller::Person]
            .into_iter()
            .chain(Method::fitting(self.game().rules().kind()).map(Controller::Computer))
            .collect();
        let present = all.iter().position(|&controller| controller == self.seats[color].controller);
        self.seats[color].controller = all[present.map_or(0, |index| index + 1) % all.len()];
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        let mut record = self.session.record();
        record.info.players = ByColor::from_fn(|color| match &self.seats[color] {
            Seat { name, controller: Controller::Computer(method) } if name.is_empty() => format!("papan {method}"),
            seat => seat.name.clone(),
        });
        file::write(path, sgf::write(&record)).with_context(|| format!("Cannot write {}", path.display()))?;
        self.message = format!("Saved {}", path.display());
        Ok(())
    }

    pub fn load(&mut self, path: &Path) -> Result<()> {
        let refusal = || format!("Cannot load {}", path.display());
        let bytes = file::read(path).with_context(refusal)?;
        let loaded = record::read(&bytes, self.session.context()).with_context(refusal)?;
        self.interrupt();
        for (seat, name) in
            self.seats.0.iter_mut().zip(&loaded.record.info.players.0).filter(|(seat, _)| seat.name.is_empty())
        {
            *seat = Seat::new(seat.controller, name);
        }
        self.session.load(loaded.record)?;
        self.sit_down();
        self.message = loaded
            .warnings
            .first()
            .map_or(format!("Loaded {}", path.display()), |repair| format!("Loaded, but at {repair}"));
        Ok(())
    }
}
