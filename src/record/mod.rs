//! Game records: reading what people have, and writing what other programs read.
//!
//! [`read`] decodes the text, tells the format by its content, and replays the moves through a `Replay`. A fault
//! that has one sensible repair is repaired with a warning. Anything else is refused, with its place and cause.

mod decode;
pub mod diagram;
pub mod file;
mod ggf;
mod plain;
mod replay;
pub mod sgf;
mod source;
pub mod svg;
#[cfg(test)]
mod tests;

pub use source::Problem;

use crate::grid::ByColor;
use crate::rules::{Game, Rules};
use source::Source;

/// What a record says about a game as a whole. Empty text means that it says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Info {
    pub players: ByColor<String>,
    /// As in SGF: `B+3.5`, `W+R`, `0`.
    pub result: String,
    pub event: String,
    pub date: String,
    /// Each player's main time, in seconds.
    pub main_time: Option<f64>,
    pub overtime: String,
    pub comment: String,
}

/// What a record says about one move.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub comment: String,
    /// The seconds left on the mover's clock.
    pub time_left: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub game: Game,
    pub info: Info,
    /// By the index of the move in the game's history. Later moves may have none.
    pub notes: Vec<Note>,
}

impl Record {
    pub fn new(game: Game) -> Record {
        Record { game, info: Info::default(), notes: Vec::new() }
    }

    /// The note on the last move, which must exist.
    pub fn last_note(&mut self) -> &mut Note {
        self.notes.resize_with(self.game.history().len(), Note::default);
        self.notes.last_mut().expect("a move has been played")
    }
}

/// What a reader needs to know besides the text.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The rules in use, which fill in what the record leaves open.
    pub current: Rules,
    /// Go's rule set, for a Go record that names none.
    pub go_rules: crate::rules::go::RuleSet,
    /// Stop before the move of this number, counted from 1. The rest must still be sound.
    pub stop_before: Option<usize>,
}

/// A record, and the repairs that it needed.
#[derive(Debug)]
pub struct Loaded {
    pub record: Record,
    pub warnings: Vec<Problem>,
}

/// Reads a record in any format. Of a collection it reads the first game, and of variations the main line.
pub fn read(bytes: &[u8], context: Context) -> Result<Loaded, Problem> {
    let (text, repair) = decode::decode(bytes);
    let mut source = Source::new(&text);
    source.warn_if(repair.is_some(), 0, || repair.unwrap_or_default());
    let record = if plain::is_psq(&text) {
        plain::read_psq(&mut source, context)
    } else if let Some(start) = sgf::find_start(&text) {
        let tree = sgf::Tree::parse(&mut source, start)?;
        if ggf::is_ggf(&tree) { ggf::read(&tree, &mut source, context) } else { sgf::read(&tree, &mut source, context) }
    } else {
        plain::read(&mut source, context)
    }?;
    Ok(Loaded { record, warnings: source.into_warnings() })
}
