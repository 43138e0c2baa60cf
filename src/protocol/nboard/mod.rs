//! The NBoard protocol, version 2, for Othello. Nothing is acknowledged, and unknown lines are ignored.

mod retrograde;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::time::Duration;

use retrograde::Retrograde;

use super::lines::Line;
use super::{Failure, Next, Protocol, Thought, nothing_found};
use crate::analyzer::{Query, QueryError, Question};
use crate::engine::book::{BookMove, Books, Depth, Lesson};
use crate::engine::{Method, SearchSettings};
use crate::grid::quoted;
use crate::record::ggf::{move_name, time_taken};
use crate::record::{self, named_move};
use crate::rules::Game;
use crate::search::{Analysis, Value};
use crate::session::{Clocks, Decision, Session, recorded_time};
use crate::text::number;

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// NBoard always sets a depth. One below this asks for a weak opponent, who should not know the book.
const BOOK_DEPTH: u32 = 12;
/// That of the embedded book, whose values a lesson's searches may replace. The depth of play may be far less.
const LEAST_LEARNING_DEPTH: u32 = 20;
/// Nothing interrupts `learn`, so each of its searches has a limit of time.
const LEARNING_TIME: Duration = Duration::from_secs(5);

pub struct Nboard {
    session: Session,
    task: Task,
    /// Whether a ping has come since the task began.
    is_interrupted: Cell<bool>,
}

/// What the running search is for.
enum Task {
    Move,
    Hints(usize),
    Analysis(Box<Retrograde>),
    Learning(Box<Lesson>),
}

impl Nboard {
    pub fn new(session: Session) -> Nboard {
        Nboard { session, task: Task::Move, is_interrupted: Cell::new(false) }
    }

    fn set_game(&mut self, ggf: &str) -> Result<(), Failure> {
        let record = record::read(ggf.as_bytes(), self.session.context())?.record;
        record.game().board().othello().ok_or("the game is not Othello")?;
        let clocks = Clocks::after(&record);
        self.session.load(record, None)?;
        self.session.clocks = clocks;
        Ok(())
    }

    fn play(&mut self, text: &str) -> Result<(), Failure> {
        let mv = named_move(text.split('/').next().unwrap_or(text))
            .ok_or_else(|| format!("{} is not a move", quoted(text)))?;
        let color = self.session.game().mover_of(mv);
        self.session.play(color, mv).map_err(|cause| format!("{}: {cause}", move_name(mv)))?;
        self.session.clocks.charge(color, recorded_time(time_taken(text)));
        Ok(())
    }

    fn set_books(&mut self, books: Books) -> Result<(), Failure> {
        let mut options = self.session.options().clone();
        options.search.books = books;
        Ok(self.session.configure(options)?)
    }

    fn uses_book(&self) -> bool {
        let SearchSettings { book, books, depth, method, .. } = &self.session.options().search;
        *book && *method == Method::Best && (books.file.is_some() || depth.is_none_or(|depth| depth >= BOOK_DEPTH))
    }

    fn search(&mut self, hints: Option<usize>, start: Duration, out: &mut String) -> Next {
        let (game, color) = (self.session.game(), self.session.game().due());
        let mut query = match hints {
            Some(_) => Query { color, ..assessment(&self.session, game.clone()) },
            None => self.session.query(Question::Move, color),
        };
        if !query.has_moves() {
            out.push_str(if hints.is_some() { "status\n" } else { "=== PA\n" });
            return Next::Read;
        }
        out.push_str("status Thinking\n");
        self.task = hints.map_or(Task::Move, Task::Hints);
        (query.focus.multi_pv, query.focus.book_at_any_depth) = (hints.unwrap_or(0), self.uses_book());
        let query = Query { start: Some(start), ..query };
        Next::Think(Box::new(Thought { query, open_ended: false, interval: Some(REPORT_INTERVAL) }))
    }

    fn begin(&mut self, task: Task, out: &mut String) -> Next {
        self.task = task;
        self.is_interrupted.set(false);
        self.go_on(out)
    }

    /// NBoard waits for `learned`, whatever became of the game.
    fn learn(&mut self, out: &mut String) -> Next {
        match Lesson::new(&self.session.options().search.books, self.session.game()) {
            Ok(lesson) => return self.begin(Task::Learning(Box::new(lesson)), out),
            Err(cause) => *out += &format!("learned\nstatus Nothing was learnt: {}\n", one_line(&cause.to_string())),
        }
        Next::Read
    }

    /// The book's moves, which come after the search's so that NBoard shows them.
    fn book_hints(&self, count: usize, out: &mut String) {
        let game = self.session.game();
        if !self.uses_book() || game.due() != game.to_move() {
            return;
        }
        for BookMove { point, discs, games, depth } in self.session.book_moves().into_iter().take(count) {
            let depth = if depth == Depth::Exact { "100%".to_owned() } else { depth.to_string() };
            *out += &format!("book {} {:.2} {games} {depth}\n", move_name(point.into()), discs + 0.0);
        }
    }

    fn command(&mut self, text: &str, start: Duration, out: &mut String) -> Result<Next, Failure> {
        let words: Vec<&str> = text.split_whitespace().take(4).collect();
        match words[..] {
            ["nboard", ..] => out.push_str("set myname papan\n"),
            ["set", "depth", depth] => {
                let depth = number(depth, 1..=1000)?;
                let mut options = self.session.options().clone();
                options.search.depth = Some(depth);
                self.session.configure(options)?;
                *out += &format!("set myname papan{depth}\n");
            }
            ["set", "contempt", discs] => {
                self.set_books(self.session.options().search.books.with_contempt(number(discs, -10_000..=10_000)?))?;
            }
            ["set", "game", ..] => self.set_game(text.split_once("game").unwrap_or_default().1.trim())?,
            ["move", mv, ..] => self.play(mv)?,
            ["go"] => return Ok(self.search(None, start, out)),
            ["hint", count] => return Ok(self.search(Some(number(count, 1..=1000)?), start, out)),
            ["ping", ..] => {
                *out += &format!("pong {}\n", words.get(1).and_then(|number| number.parse::<i64>().ok()).unwrap_or(0))
            }
            ["learn"] => return Ok(self.learn(out)),
            ["analyze"] => return Ok(self.begin(Task::Analysis(Box::new(Retrograde::new(self.session.game()))), out)),
            ["quit"] => return Ok(Next::Quit),
            _ => {}
        }
        Ok(Next::Read)
    }
}

/// It takes no time from the clock. Values are in discs, and `mcts` knows only win rates, so `best` stands in.
fn assessment(session: &Session, game: Game) -> Query {
    let color = game.to_move();
    let mut query = Query::new(game, color, Question::Assessment, session.options().search.clone());
    if query.settings.method == Method::Mcts {
        query.settings.method = Method::Best;
    }
    query
}

/// A file's name must not begin a line of the protocol.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Protocol for Nboard {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next {
        let result = if line.cut {
            Err("a line is too long".into())
        } else {
            self.command(&String::from_utf8_lossy(&line.bytes), start, out)
        };
        result.unwrap_or_else(|Failure(cause)| {
            log::warn!("{cause}");
            *out += &format!("status Error: {cause}\n");
            Next::Read
        })
    }

    fn interrupts(&self, line: &Line) -> bool {
        let is_ping = line.bytes.trim_ascii().split(u8::is_ascii_whitespace).next() == Some(b"ping");
        self.is_interrupted.set(self.is_interrupted.get() || is_ping);
        is_ping && !matches!(self.task, Task::Learning(_))
    }

    fn progress(&mut self, analysis: &Analysis, out: &mut String) {
        let valued = analysis.candidates.iter().filter_map(|candidate| Some((candidate, candidate.margin()?)));
        let count = if let Task::Hints(count) = self.task { count } else { 1 };
        for (candidate, discs) in valued.take(count) {
            let depth =
                if matches!(candidate.value, Value::Exact(_)) { "100%".to_owned() } else { analysis.depth.to_string() };
            let line: String = candidate.line().map(move_name).collect();
            let opening = candidate.opening.map(|name| format!(" {name}")).unwrap_or_default();
            *out += &format!("search {line} {discs:.2} 0 {depth}{opening}\n");
        }
        if let Task::Hints(count) = self.task {
            self.book_hints(count, out);
        }
    }

    fn finish(&mut self, result: Result<Analysis, QueryError>, out: &mut String) {
        let analysis = result.unwrap_or_else(nothing_found);
        match &mut self.task {
            Task::Analysis(_) if self.is_interrupted.get() => return,
            Task::Analysis(retrograde) => return retrograde.note(&analysis, out),
            Task::Learning(lesson) => return lesson.note(&analysis),
            Task::Move | Task::Hints(_) => {}
        }
        let seconds = self.session.last_answer().time.as_secs_f64();
        self.progress(&analysis, out);
        *out += &format!("nodestats {} {seconds:.3}\nstatus\n", analysis.nodes);
        if let (Task::Move, Decision::Play(mv)) =
            (&self.task, self.session.decide(self.session.game().due(), Some(&analysis)))
        {
            // A blank is an unknown value, whereas zero would be an even game.
            let discs = analysis.best().and_then(|best| best.margin()).map(|discs| format!("{discs:.2}"));
            *out += &format!("=== {}/{}/{seconds:.3}\n", move_name(mv), discs.unwrap_or_default());
        }
    }

    fn go_on(&mut self, out: &mut String) -> Next {
        let query = match &mut self.task {
            Task::Move | Task::Hints(_) => return Next::Read,
            Task::Analysis(_) if self.is_interrupted.get() => None,
            Task::Analysis(retrograde) => retrograde.due(out).map(|game| assessment(&self.session, game.clone())),
            Task::Learning(lesson) => lesson.due().map(|(gap, is_to_solve)| {
                *out += &format!("status Learning, with {} positions left\n", lesson.searches_left());
                let mut query = assessment(&self.session, gap.game());
                query.focus.avoid.clone_from(&gap.links);
                let SearchSettings { depth, nodes, move_time, .. } = &mut query.settings;
                if is_to_solve {
                    (*depth, *nodes, *move_time) = (None, None, Some(LEARNING_TIME));
                } else if let Some(depth) = depth {
                    *depth = LEAST_LEARNING_DEPTH.max(*depth);
                    move_time.get_or_insert(LEARNING_TIME);
                }
                query
            }),
        };
        if let Some(mut query) = query {
            // Only its values are in discs in every position.
            query.settings.method = Method::Best;
            return Next::think(query);
        }
        if let Task::Learning(lesson) = std::mem::replace(&mut self.task, Task::Move) {
            out.push_str("learned\n");
            if let Err(Failure(cause)) = lesson.finish().map_err(Failure::from).and_then(|books| self.set_books(books))
            {
                log::warn!("{cause}");
                *out += &format!("status Error: {}\n", one_line(&cause));
                return Next::Read;
            }
        }
        out.push_str("status\n");
        Next::Read
    }
}
