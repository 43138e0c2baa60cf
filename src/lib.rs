//! One engine for Go, Othello, Gomoku, Renju and tic-tac-toe, over the Go Text Protocol.
//!
//! The library offers the rules of every game through [`Game`], and the whole engine through [`serve_gtp`].
//! `docs/architecture.md` is the guide to the rest of the source.

mod cli;
mod engine;
#[cfg(fuzzing)]
pub mod fuzz;
mod grid;
mod nn;
mod platform;
mod player;
mod protocol;
mod random;
mod record;
mod referee;
mod review;
mod rules;
mod search;
mod time;
mod train;

use std::io::{self, Read, Write};

pub use cli::run as run_cli;
pub use grid::{Color, Move, NotationError, Point, Size};
pub use rules::go::RuleSet;
pub use rules::{Game, IllegalMove, Outcome, Rules, RulesError, Turn, Variant};

/// Answers the GTP commands of `input` on `output`, until `quit` or the end of the input.
///
/// ```
/// let mut replies = Vec::new();
/// papan::serve_gtp("set_game Othello\npapan-perft 5\n".as_bytes(), &mut replies)?;
/// assert_eq!(replies, b"= \n\n= 1396\n\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
/// If reading or writing fails. An output that has been closed is not an error.
pub fn serve_gtp(input: impl Read + Send + 'static, output: impl Write) -> io::Result<()> {
    let time = time::TimeSource::real();
    let player = player::Player::new(engine::Options::default(), time.clone()).map_err(io::Error::other)?;
    protocol::serve(&mut protocol::gtp::Gtp::new(player), input, output, time)
}
