//! Talking to front ends. A protocol only translates syntax, coordinates, units and errors for the player.

mod event_loop;
pub mod gtp;
pub mod lines;

pub use event_loop::serve;

use std::time::Duration;

use crate::player::{Finished, Task};
use lines::Line;

/// What the loop does after a line.
pub enum Next {
    Read,
    /// Runs a search. Lines wait until it ends.
    Think(Box<Task>),
    Quit,
}

/// One side of a conversation. Each method appends what is to be written to `out`.
pub trait Protocol {
    /// Handles a line, whose time began at `start`.
    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next;
    /// Handles the end of the search that `handle` asked for.
    fn finish(&mut self, finished: Finished, out: &mut String);
}
