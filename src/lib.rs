//! One engine for Go, Othello, Gomoku, Renju and tic-tac-toe, over the Go Text Protocol.
//!
//! The library offers the rules of every game through [`Game`], records through [`Record`], searches through
//! [`Engine`], with an [`Evaluation`] of your own if you like, and matches through [`Match`]. [`serve_gtp`] is the whole
//! engine, and [`run_cli`] the program itself. `docs/architecture.md` is the guide to the rest of the source.
//!
//! # The rules
//!
//! [`Rules`] name a [`Variant`] and a [`Size`]. A [`Game`] judges each [`Move`] and keeps the history. Colours,
//! points, moves and sizes are read and written as in GTP.
//!
//! ```
//! use papan::{Color, Game, IllegalMove, RuleSet, Rules, Variant};
//!
//! let rules = Rules::new(Variant::Go(RuleSet::Chinese), "9".parse()?)?.with_komi(5.5)?;
//! let mut game = Game::new(rules);
//! for name in ["a2", "a1", "b1"] {
//!     game.play(game.to_move(), name.parse()?)?;
//! }
//! // Black has captured the stone in the corner, and White may not play there again.
//! assert_eq!(game.stone("a1".parse()?), None);
//! assert_eq!(game.play(Color::White, "a1".parse()?), Err(IllegalMove::Suicide));
//!
//! game.undo();
//! assert_eq!(game.stone("a1".parse()?), Some(Color::White));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The engine
//!
//! [`serve_gtp`] takes any reader and writer. `protocol.md` lists the commands.
//!
//! ```
//! let commands = "set_game TicTacToe\nplay b a1\nplay w b2\nplay b a2\ngenmove w\n";
//! let mut replies = Vec::new();
//! papan::serve_gtp(commands.as_bytes(), &mut replies)?;
//! // White blocks the column.
//! assert!(replies.ends_with(b"= A3\n\n"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod analyzer;
mod board;
mod cli;
mod drawing;
mod engine;
#[cfg(fuzzing)]
pub mod fuzz;
mod grid;
mod library;
mod nn;
mod platform;
mod protocol;
mod random;
mod record;
mod referee;
mod review;
mod rules;
mod search;
mod session;
mod text;
mod time;
mod train;

use std::io::{self, Read, Write};

pub use cli::run as run_cli;
pub use engine::Method;
pub use engine::evaluation::{Evaluation, View};
pub use grid::{Color, Move, NotationError, Point, Size};
pub use library::{Analysis, Candidate, Engine, Error, Match, MatchResult, Record, Solution};
pub use rules::go::RuleSet;
pub use rules::{Game, IllegalMove, Outcome, Rules, RulesError, Turn, Variant};
pub use search::Value;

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
    let session = session::Session::new(engine::Options::default(), time.clone()).map_err(io::Error::other)?;
    protocol::serve(&mut protocol::gtp::Gtp::new(session), input, output, time)
}
