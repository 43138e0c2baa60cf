//! Points as each game's players name them. GTP skips the letter I in every game, but only Go's players do.

use crate::grid::{Move, Point};
use crate::rules::{Family, Rules};

pub fn column_letter(rules: Rules, column: usize) -> char {
    match rules.family() {
        Family::Go(_) => Point::column_letter(column),
        Family::Othello | Family::Line(_) => char::from(b'A' + column as u8),
    }
}

pub fn vertex(rules: Rules, mv: impl Into<Move>) -> String {
    match mv.into() {
        Move::Place(point) => format!("{}{}", column_letter(rules, point.column()), point.row() + 1),
        Move::Pass => "pass".to_owned(),
    }
}
