//! The Go Text Protocol, version 2, for every game. `table` lists the commands; the other files answer them.

mod board;
mod clocks;
mod gogui;
mod records;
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
use super::{Next, Protocol};
use crate::grid::{Color, Move, Point, quoted};
use crate::player::{Finished, Player, Request};

/// The state of one conversation.
pub struct Gtp {
    player: Player,
    /// The command that a running search will answer: its id, what it asked, and when its time began.
    waiting: Option<(String, Request, Duration)>,
}

/// What a command does when it succeeds.
enum Action {
    Reply(String),
    Search(Request),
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

/// Reads a move that is a pass or lies on the board.
fn vertex(player: &Player, text: &str) -> Result<Move, Failure> {
    match (text.parse()?, player.game().size()) {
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
        Gtp { player, waiting: None }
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
            Ok(Action::Quit) => (Ok(String::new()), Next::Quit),
            Ok(Action::Search(request)) => match self.player.prepare(request, start) {
                Some(task) => {
                    self.waiting = Some((id, request, start));
                    return Next::Think(Box::new(task));
                }
                None => (Ok(searches::answer(&mut self.player, request, None, start)), Next::Read),
            },
            Err(Failure(message)) => (Err(message), Next::Read),
        };
        syntax::write_reply(&id, result.as_deref().map_err(String::as_str), out);
        next
    }

    fn finish(&mut self, finished: Finished, out: &mut String) {
        let Some((id, request, start)) = self.waiting.take() else { return };
        let analysis = self.player.conclude(finished);
        let result = analysis.map(|analysis| searches::answer(&mut self.player, request, Some(&analysis), start));
        syntax::write_reply(&id, result.as_deref().map_err(String::as_str), out);
    }
}
