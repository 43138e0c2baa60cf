//! Talking to front ends. A protocol only translates syntax, coordinates, units and errors for the player.

mod event_loop;
pub mod gomocup;
pub mod gtp;
pub mod lines;
pub mod nboard;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use event_loop::serve;
use lines::Line;

use crate::player::{Finished, Task};
use crate::search::Analysis;

/// What the loop does after a line.
pub enum Next {
    Read,
    Think(Box<Thought>),
    Quit,
}

/// A search for the loop to run.
pub struct Thought {
    pub task: Task,
    /// Whether it lasts until the next line or the end of input, even if the search itself ends sooner. Otherwise
    /// lines wait for it, and only one that [`Protocol::interrupts`] cuts it short.
    pub open_ended: bool,
    /// How often [`Protocol::progress`] is called.
    pub interval: Option<Duration>,
}

impl Next {
    fn think(task: Task) -> Next {
        Next::Think(Box::new(Thought { task, open_ended: false, interval: None }))
    }
}

/// What stands in for a failed search where a protocol cannot report one. Some legal move is then played.
fn nothing_found(cause: String) -> Analysis {
    log::error!("{cause}");
    Analysis::default()
}

/// One side of a conversation. Each method appends what is to be written to `out`.
pub trait Protocol {
    /// Handles a line, whose time began at `start`.
    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next;
    /// Whether a line ends the running search early. It is then handled in its turn, like any other.
    fn interrupts(&self, line: &Line) -> bool;
    /// Shows the running search's latest results.
    fn progress(&mut self, _analysis: &Analysis, _out: &mut String) {}
    /// Handles the end of a search that `handle` or `ponder` asked for.
    fn finish(&mut self, finished: Finished, out: &mut String);
    /// A search to run while no line is waiting.
    fn ponder(&mut self) -> Option<Task> {
        None
    }
}
