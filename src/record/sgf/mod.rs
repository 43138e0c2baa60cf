//! SGF: `tree` is its syntax, `header` the rules that a record names, `game` its moves, and `write` the way back.

mod annotate;
mod game;
mod header;
mod tree;
mod write;

pub use annotate::{Remark, annotate};
pub use game::read;
pub use tree::{Tree, find_start};
pub use write::write;

use crate::grid::Point;
use crate::rules::{GameKind, Rules};

/// SGF counts rows from the top of the picture, where Othello has row 1 and the other games their highest.
/// This turns either numbering into the other.
fn flip_row(rules: Rules, row: usize) -> usize {
    if rules.kind() == GameKind::Othello { row } else { rules.size().height() - 1 - row }
}

fn letters(rules: Rules, point: Point) -> String {
    [point.column(), flip_row(rules, point.row())].iter().map(|&index| char::from(b'a' + index as u8)).collect()
}
