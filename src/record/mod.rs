//! Game records: reading what people have, and writing what other programs read.
//!
//! [`read`] decodes the text, tells the format by its content, and replays the moves through a `Replay`. A fault
//! that has one sensible repair is repaired with a warning. Anything else is refused, with its place and cause.

mod columns;
mod decode;
pub mod diagram;
pub mod file;
pub mod ggf;
pub mod offsets;
mod plain;
mod psq;
mod replay;
pub mod sgf;
mod source;
pub mod svg;
#[cfg(test)]
mod tests;

pub use columns::columns;
pub use plain::named_move;
pub use source::Problem;

use crate::grid::ByColor;
use crate::rules::{Family, Game, GameKind, Rules};
use source::Source;

/// The game info: what a record says about a game as a whole. Empty text means that it says nothing.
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
    pub go_rules: crate::rules::go::RuleParts,
    /// Stop before the move of this number, counted from 1. The rest must still be sound.
    pub stop_before: Option<usize>,
}

impl Context {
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

/// Reads a record in any format. Of a collection it reads the first game, and of variations the main line.
pub fn read(bytes: &[u8], context: Context) -> Result<Loaded, Problem> {
    let (text, repair) = decode::decode(bytes);
    let mut source = Source::new(&text);
    source.warn_if(repair.is_some(), 0, || repair.unwrap_or_default());
    let record = if psq::is_psq(&text) {
        psq::read(&mut source, context)
    } else if let Some(start) = sgf::find_start(&text) {
        let tree = sgf::Tree::parse(&mut source, start)?;
        if ggf::is_ggf(&tree) { ggf::read(&tree, &mut source, context) } else { sgf::read(&tree, &mut source, context) }
    } else {
        plain::read(&mut source, context)
    }?;
    Ok(Loaded { record, warnings: source.into_warnings() })
}

/// Whether a text is SGF, and not GGF or a format without brackets.
pub fn is_sgf(text: &str) -> bool {
    let tree = sgf::find_start(text).and_then(|start| sgf::Tree::parse(&mut Source::new(text), start).ok());
    !psq::is_psq(text) && tree.is_some_and(|tree| !ggf::is_ggf(&tree))
}

/// A file's text, whatever its encoding and line ends.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    decode::decode(bytes).0
}

/// The games of a collection, or else the lines that are neither blank nor comments, each after its line number.
pub fn split(text: &str) -> Vec<(usize, &str)> {
    if psq::is_psq(text) {
        return vec![(1, text)];
    }
    let Some(first) = sgf::find_start(text) else {
        let lines = (1..).zip(text.lines().map(str::trim));
        return lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%'])).collect();
    };
    let newlines = |text: &str| text.matches('\n').count();
    let mut games = Vec::new();
    let mut line = 1 + newlines(&text[..first]);
    let mut rest = &text[first..];
    while !rest.is_empty() {
        // A damaged game takes all the rest with it, and is refused when it is read.
        let end = sgf::Tree::length(rest).unwrap_or(rest.len());
        let (game, after) = rest.split_at(sgf::find_start(&rest[end..]).map_or(rest.len(), |next| end + next));
        games.push((line, game));
        line += newlines(game);
        rest = after;
    }
    games
}
