//! Talking to front ends. A protocol only translates syntax, coordinates, units and errors for a session.

mod event_loop;
pub mod gomocup;
pub mod gtp;
pub mod katago;
pub mod lines;
pub mod nboard;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::time::Duration;

pub use event_loop::serve;
use lines::Line;

use crate::analyzer::{Query, QueryError};
use crate::search::Analysis;
use crate::session::Session;

/// MultiPV: how many moves an alpha-beta search values in an analysis. Each costs depth, so fewer are valued when a
/// move is to be played.
const MULTI_PV: usize = 5;
const MULTI_PV_WHEN_PLAYING: usize = 3;

/// What the loop does after a line.
pub enum Next {
    Read,
    Think(Box<Thought>),
    Quit,
}

/// A search for the loop to run.
pub struct Thought {
    pub query: Query,
    /// Whether it lasts until the next line or the end of input, even if the search itself ends sooner. Otherwise
    /// lines wait for it, and only one that [`Protocol::interrupts`] cuts it short.
    pub open_ended: bool,
    /// How often [`Protocol::progress`] is called.
    pub interval: Option<Duration>,
}

impl Next {
    fn think(query: Query) -> Next {
        Next::Think(Box::new(Thought { query, open_ended: false, interval: None }))
    }
}

/// The message of a failed command. This is where typed errors become text.
#[derive(Debug)]
struct Failure(String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure(error.to_string())
    }
}

/// What stands in for a failed search where a protocol cannot report one. Some legal move is then played.
fn nothing_found(cause: QueryError) -> Analysis {
    log::error!("{cause}");
    Analysis::default()
}

/// One side of a conversation. Each method appends what is to be written to `out`.
pub trait Protocol {
    fn session(&mut self) -> &mut Session;
    /// Handles a line, whose time began at `start`.
    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next;
    /// Whether a line ends the running search early. It is then handled in its turn, like any other.
    fn interrupts(&self, line: &Line) -> bool;
    /// Shows the running search's latest results.
    fn progress(&mut self, _analysis: &Analysis, _out: &mut String) {}
    /// Handles the end of a search that `handle` asked for.
    fn finish(&mut self, result: Result<Analysis, QueryError>, out: &mut String);
    /// After that, the next search of a command that makes several.
    fn go_on(&mut self, _out: &mut String) -> Next {
        Next::Read
    }
}
