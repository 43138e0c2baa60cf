//! Game records: reading what people have, and writing what other programs read.
//!
//! An `input` is opened as a `collection`, which tells the format by its content and finds the games. Each format's
//! reader turns one game into a [`Record`]: a `tree` of moves, and a place in it. A fault that has one sensible repair
//! is repaired with a warning. Anything else is refused, with its place and cause. Files are written through `output`.

mod collection;
mod columns;
pub mod coordinates;
mod decode;
pub mod diagram;
mod editing;
pub mod file;
pub mod folder;
mod game_record;
pub mod ggf;
mod gib;
mod input;
mod ngf;
mod obf;
pub mod offsets;
mod opening;
pub mod output;
pub mod pgn;
pub mod psq;
mod quest;
mod renlib;
mod replay;
mod rif;
mod save;
mod server;
pub mod sgf;
mod source;
pub mod stamp;
mod steps;
pub mod svg;
#[cfg(test)]
mod tests;
pub mod transcript;
mod tree;
mod walk;
mod wthor;

pub use collection::Collection;
pub use columns::columns;
pub use decode::decode;
pub use game_record::{Info, Record};
pub use input::{Input, InputError, files_below};
pub use save::{Origin, save};
pub use source::{Place, Problem};
pub use steps::Step;
pub use transcript::named_move;
pub use tree::NodeId;
pub use walk::StepError;

use crate::rules::go::{RuleParts, RuleSet};
use crate::rules::{Family, GameKind, Rules};

/// What a reader needs to know besides the text.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The rules in use, which fill in what the record leaves open.
    pub current: Rules,
    /// Go's rule set, for a Go record that names none.
    pub go_rules: RuleParts,
    /// Whether a list is wanted, so that lines of moves are taken for games of their own if they can be.
    pub is_list: bool,
    /// Whether the current rules merely happen to be on a screen, and so say nothing about a board of another size.
    pub is_incidental: bool,
}

impl Context {
    pub fn new(current: Rules) -> Context {
        Context {
            current,
            go_rules: current.go_rules().unwrap_or(RuleSet::Chinese.parts()),
            is_list: false,
            is_incidental: false,
        }
    }

    /// The current rules if they are a line game's, or else the usual Gomoku.
    fn line_rules(self) -> Rules {
        match self.current.family() {
            Family::Line(_) => self.current,
            Family::Go(_) | Family::Othello => Rules::usual(GameKind::Gomoku),
        }
    }

    /// The current rules if they are Othello's, or else the usual Othello.
    fn othello_rules(self) -> Rules {
        match self.current.family() {
            Family::Othello => self.current,
            Family::Go(_) | Family::Line(_) => Rules::usual(GameKind::Othello),
        }
    }
}

/// A record, and the repairs that it needed.
#[derive(Debug)]
pub struct Loaded {
    pub record: Record,
    pub warnings: Vec<Problem>,
}

/// Why a record cannot be written in a format.
#[derive(Debug, thiserror::Error)]
#[error("{format} holds only {holds}")]
pub struct Unwritable {
    format: &'static str,
    holds: &'static str,
}

/// Reads a record in any format. Of a collection it reads the first game.
pub fn read(bytes: &[u8], context: Context) -> Result<Loaded, Problem> {
    Collection::new(bytes.to_vec(), context)?.choose(None)
}
