//! SGF: its `syntax`, a file's `games`, the rules in a `header`, and the way from `nodes` to a `game` and back (`write`).

mod game;
mod games;
mod handicap;
mod header;
mod nodes;
mod property;
mod syntax;
mod write;

pub use game::read;
pub use games::{charset, find_start, in_utf8, raw_games, split, tree_in};
pub use property::{Property, escape, properties};
pub use syntax::Syntax;
pub use write::{replacing_setup_text, setup_text, write};

use super::diagram::row_1_is_at_top;
use super::named_move;
use crate::grid::{Color, Move, Point};
use crate::rules::{Family, Rules};

/// The properties that set stones up.
pub const STONES: [&str; 3] = ["AB", "AW", "AE"];

/// The value of `GM`.
fn game_number(family: Family) -> &'static str {
    match family {
        Family::Go(_) => "1",
        Family::Othello => "2",
        Family::Line(_) => "4",
    }
}

/// Whether SGF has a pass for the game, written as an empty move.
fn has_pass(rules: Rules) -> bool {
    match rules.family() {
        Family::Go(_) => true,
        Family::Othello | Family::Line(_) => false,
    }
}

/// Whether the game's records may write moves as GGF does, such as `d3` and `PA`.
fn has_named_moves(rules: Rules) -> bool {
    match rules.family() {
        Family::Othello => true,
        Family::Go(_) | Family::Line(_) => false,
    }
}

/// The property for the time that a player has left.
pub fn clock_name(color: Color) -> &'static str {
    if color == Color::Black { "BL" } else { "WL" }
}

/// SGF counts rows from the top of the picture. This turns its numbering into the game's, or back.
fn flip_row(rules: Rules, row: usize) -> usize {
    if row_1_is_at_top(rules) { row } else { rules.size().height() - 1 - row }
}

/// The point so many steps from the top left of the picture, if the board has it.
pub fn from_top_left(rules: Rules, column: usize, row: usize) -> Option<Point> {
    let size = rules.size();
    (column < size.width() && row < size.height()).then(|| Point::at(column, flip_row(rules, row)))
}

pub fn letters(rules: Rules, point: Point) -> String {
    [point.column(), flip_row(rules, point.row())].iter().map(|&index| char::from(b'a' + index as u8)).collect()
}

/// Two letters from the top left or, in Othello, a square's name. The error is the text.
fn point(rules: Rules, text: &str) -> Result<Point, &str> {
    let index = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    let point = match *text.as_bytes() {
        [column, row] if column.is_ascii_alphabetic() && row.is_ascii_alphabetic() => {
            from_top_left(rules, index(column), index(row))
        }
        _ => named_move(text)
            .and_then(Move::point)
            .filter(|&point| has_named_moves(rules) && rules.size().contains(point)),
    };
    point.ok_or(text)
}

/// Two opposite corners, of a value in a compressed list of points.
pub fn rectangle(rules: Rules, value: &str) -> Result<[Point; 2], &str> {
    let (from, to) = value.split_once(':').unwrap_or((value, value));
    Ok([point(rules, from)?, point(rules, to)?])
}

pub fn prisoners(property: Property) -> Option<[u32; 2]> {
    let (by_black, by_white) = property.value().split_once(':')?;
    Some([by_black.parse().ok()?, by_white.parse().ok()?])
}
