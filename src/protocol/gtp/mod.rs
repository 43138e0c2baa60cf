//! The Go Text Protocol, version 2, for every game. `table` lists the commands; the other files answer them.

mod analysis;
mod board;
mod clocks;
mod gogui;
mod network;
mod records;
mod rule_sets;
mod scoring;
mod searches;
mod settings;
pub mod syntax;
mod table;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::time::Duration;

use super::lines::{LONGEST, Line};
use super::{Next, Protocol, Thought, nothing_found};
use crate::engine::Focus;
use crate::grid::{Color, Move, Point, quoted};
use crate::player::{Finished, Player, Request, Task};
use crate::record::ggf::move_name;
use crate::record::named_move;
use crate::rules::GameKind;
use crate::search::Analysis;

/// The state of one conversation.
pub struct Gtp {
    player: Player,
    waiting: Option<Waiting>,
    /// The length of the game after the engine's own move: the position in which it may ponder.
    moved_at: Option<usize>,
}

/// The command that a running search will answer.
struct Waiting {
    id: String,
    request: Request,
    start: Duration,
    shape: Shape,
}

/// How a search's result is written.
enum Shape {
    Plain,
    /// As drawing commands for GoGui.
    Graphics,
    Stream(analysis::Stream),
}

/// What a command does when it succeeds.
enum Action {
    Reply(String),
    Search(Request),
    Watch(Request, Focus, Shape),
    /// Ends pondering until the engine has moved again.
    Rest,
    Quit,
}

/// The message of a failed command.
struct Failure(String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure(error.to_string())
    }
}

type Answer = Result<Action, Failure>;

fn reply(text: impl Display) -> Answer {
    Ok(Action::Reply(text.to_string()))
}

fn done() -> Answer {
    reply("")
}

/// One of the protocol's fixed messages. It must stand alone, so the cause goes to the log.
fn fixed(message: &str, cause: impl Display) -> Failure {
    log::warn!("{message}: {cause}");
    message.into()
}

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn uses_column_i(player: &Player) -> bool {
    player.options().column_i && player.game().rules().kind() == GameKind::Othello
}

/// Moves as the front end names them, separated by spaces.
fn spell(player: &Player, moves: impl IntoIterator<Item = Move>) -> String {
    let name = |mv: Move| if uses_column_i(player) && mv != Move::Pass { move_name(mv) } else { mv.to_string() };
    joined(moves.into_iter().map(name), " ")
}

/// Reads a move that is a pass or lies on the board.
fn vertex(player: &Player, text: &str) -> Result<Move, Failure> {
    let named = named_move(text).filter(|_| uses_column_i(player));
    match (named.map_or_else(|| text.parse(), Ok)?, player.game().size()) {
        (Move::Place(point), size) if !size.contains(point) => Err(format!("{point} is off the {size} board").into()),
        (mv, _) => Ok(mv),
    }
}

fn point(player: &Player, text: &str) -> Result<Point, Failure> {
    vertex(player, text)?.point().ok_or_else(|| "a stone cannot be placed on 'pass'".into())
}

/// Reads an optional colour, by default the side to move.
fn color_or_mover(player: &Player, text: Option<&&str>) -> Result<Color, Failure> {
    Ok(text.map_or(Ok(player.game().to_move()), |text| text.parse())?)
}

impl Gtp {
    pub fn new(player: Player) -> Gtp {
        Gtp { player, waiting: None, moved_at: None }
    }

    fn begin(&mut self, waiting: Waiting, focus: Focus, out: &mut String) -> Next {
        let Waiting { request, start, .. } = waiting;
        let interval = if let Shape::Stream(stream) = &waiting.shape { Some(stream.interval) } else { None };
        if interval.is_some() {
            *out += &format!("={}\n", waiting.id);
        }
        let Some(task) = self.player.prepare(request, start) else {
            self.answer(waiting, Ok(None), out);
            return Next::Read;
        };
        self.waiting = Some(waiting);
        Next::Think(Box::new(Thought {
            task: task.focused(focus),
            open_ended: matches!(request, Request::Analysis(_)),
            interval,
        }))
    }

    /// Replies to a search, which may have failed or have had nothing to search.
    fn answer(&mut self, waiting: Waiting, result: Result<Option<Analysis>, String>, out: &mut String) {
        let (Waiting { id, request, start, shape }, player) = (waiting, &mut self.player);
        match (shape, result) {
            (Shape::Stream(stream), result) => {
                // The reply has begun as a success, and cannot become a failure.
                let analysis = result.unwrap_or_else(|cause| Some(nothing_found(cause)));
                analysis.iter().for_each(|analysis| stream.write(player, analysis, out));
                if let Request::Move(_) = request {
                    *out += &format!("play {}\n", searches::answer(player, request, analysis.as_ref(), start));
                }
                out.push('\n');
            }
            (_, Err(cause)) => syntax::write_reply(&id, Err(&cause), out),
            (Shape::Graphics, Ok(analysis)) => {
                syntax::write_reply(&id, Ok(&gogui::draw_candidates(player, &analysis.unwrap_or_default())), out)
            }
            (Shape::Plain, Ok(analysis)) => {
                syntax::write_reply(&id, Ok(&searches::answer(player, request, analysis.as_ref(), start)), out)
            }
        }
        if matches!(request, Request::Move(_) | Request::CleanUp(_)) {
            self.moved_at = Some(self.player.game().history().len());
        }
    }

    fn dispatch(&mut self, words: Option<Vec<String>>) -> Answer {
        let words = words.ok_or("the command is not valid UTF-8")?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (name, arguments) = words.split_first().unwrap_or((&"", &[]));
        let command = table::find(name).ok_or_else(|| fixed("unknown command", quoted(name)))?;
        command.check_count(arguments.len())?;
        (command.run)(&mut self.player, arguments)
    }
}

impl Protocol for Gtp {
    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next {
        let (id, answer) = match (syntax::parse(&line.bytes), line.cut) {
            (None, false) => return Next::Read,
            (Some(command), false) => (command.id, self.dispatch(command.words)),
            (command, true) => {
                // Digits up to the cut are not known to be an id.
                let id = command.map(|command| command.id).filter(|id| id.len() < line.bytes.len() / 2);
                (id.unwrap_or_default(), Err(format!("the line is longer than {LONGEST} bytes").into()))
            }
        };
        let (result, next) = match answer {
            Ok(Action::Reply(text)) => (Ok(text), Next::Read),
            Ok(Action::Rest) => {
                self.moved_at = None;
                (Ok(String::new()), Next::Read)
            }
            Ok(Action::Quit) => (Ok(String::new()), Next::Quit),
            Ok(Action::Search(request)) => {
                return self.begin(Waiting { id, request, start, shape: Shape::Plain }, Focus::default(), out);
            }
            Ok(Action::Watch(request, focus, shape)) => {
                return self.begin(Waiting { id, request, start, shape }, focus, out);
            }
            Err(Failure(message)) => (Err(message), Next::Read),
        };
        syntax::write_reply(&id, result.as_deref().map_err(String::as_str), out);
        next
    }

    /// GoGui's interrupt is a comment, so that engines which do not know it ignore it.
    fn interrupts(&self, line: &Line) -> bool {
        line.bytes.trim_ascii() == b"# interrupt"
    }

    fn progress(&mut self, analysis: &Analysis, out: &mut String) {
        if let Some(Waiting { shape: Shape::Stream(stream), .. }) = &self.waiting {
            stream.write(&self.player, analysis, out);
        }
    }

    fn finish(&mut self, finished: Finished, out: &mut String) {
        let Some(waiting) = self.waiting.take() else { return self.player.conclude_pondering(finished) };
        let result = self.player.conclude(finished).map(Some);
        self.answer(waiting, result, out);
    }

    fn ponder(&mut self) -> Option<Task> {
        self.moved_at = self.moved_at.filter(|&length| length == self.player.game().history().len());
        self.moved_at.and_then(|_| self.player.prepare_to_ponder())
    }
}
