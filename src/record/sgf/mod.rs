//! SGF: `tree` is its syntax, `header` the rules that a record names, `game` its moves, and `write` the way back.

mod annotate;
mod game;
mod header;
mod tree;
mod write;

pub use annotate::{Annotation, annotate};
pub use game::read;
pub use tree::{Tree, find_start};
pub use write::write;

use super::diagram::row_1_is_at_top;
use crate::grid::Point;
use crate::rules::{Family, Rules};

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

/// SGF counts rows from the top of the picture. This turns its numbering into the game's, or back.
fn flip_row(rules: Rules, row: usize) -> usize {
    if row_1_is_at_top(rules) { row } else { rules.size().height() - 1 - row }
}

fn letters(rules: Rules, point: Point) -> String {
    [point.column(), flip_row(rules, point.row())].iter().map(|&index| char::from(b'a' + index as u8)).collect()
}
