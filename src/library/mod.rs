//! The typed interface for other programs: an `engine` to ask, a `record` to load and save, and a `duel` between two
//! engines. All that is public here is a promise for good, so it wraps the inner types and shows little of them.

mod duel;
mod engine;
mod record;

use std::fmt::Display;

pub use duel::{Match, MatchResult};
pub use engine::{Analysis, Candidate, Engine, Solution};
pub use record::Record;

/// Why something could not be done. Its text names the cause.
///
/// ```
/// let error = papan::Engine::new(papan::Method::Best).option("depth", "deep").unwrap_err();
/// assert!(error.to_string().contains("not a whole number"));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl Display) -> Error {
        Error(cause.to_string())
    }
}
