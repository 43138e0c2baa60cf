//! Points and moves, and their GTP names.

use std::fmt;
use std::ops::{Add, Mul, Neg};
use std::str::FromStr;

use super::{NotationError, Size};

/// GTP's column letters, which skip I.
const COLUMNS: &[u8; Size::MAX] = b"ABCDEFGHJKLMNOPQRSTUVWXYZ";
/// Rows lie this far apart on every board, so a point means the same whatever the size.
const STRIDE: u16 = 32;

/// A point of the grid, written as in GTP: `A1`, `Q16`.
///
/// Column 0 is A and row 0 is the row labelled 1, in every game. Othello only draws that row at the top.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point(u16);

impl Point {
    /// The number of distinct indices, the edge included.
    pub(crate) const INDICES: usize = 1024;
    /// A point that is off every board.
    pub(crate) const NOWHERE: Point = Point(0);

    /// The point at a column and row counted from zero, or `None` beyond the largest board.
    pub fn new(column: usize, row: usize) -> Option<Point> {
        (column < Size::MAX && row < Size::MAX).then(|| Point::at(column, row))
    }

    #[inline]
    pub(crate) const fn at(column: usize, row: usize) -> Point {
        debug_assert!(column < Size::MAX && row < Size::MAX);
        Point((row as u16 + 1) * STRIDE + column as u16 + 1)
    }

    /// The column, from zero.
    #[inline]
    pub fn column(self) -> usize {
        usize::from(self.0 % STRIDE).wrapping_sub(1)
    }

    /// The row, from zero.
    #[inline]
    pub fn row(self) -> usize {
        usize::from(self.0 / STRIDE).wrapping_sub(1)
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize % Point::INDICES
    }

    #[inline]
    pub(crate) const fn from_index(index: usize) -> Point {
        Point(index as u16)
    }

    #[inline]
    pub(crate) fn neighbours(self) -> [Point; 4] {
        Step::SIDES.map(|step| self + step)
    }

    #[inline]
    pub(crate) fn diagonals(self) -> [Point; 4] {
        Step::CORNERS.map(|step| self + step)
    }

    /// The number of steps to `other` along the lines of the board.
    pub(crate) fn distance(self, other: Point) -> usize {
        self.column().abs_diff(other.column()) + self.row().abs_diff(other.row())
    }

    /// The number of steps to `other` if diagonal ones are allowed.
    pub(crate) fn king_distance(self, other: Point) -> usize {
        self.column().abs_diff(other.column()).max(self.row().abs_diff(other.row()))
    }

    pub(crate) fn column_letter(column: usize) -> char {
        char::from(COLUMNS[column])
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match COLUMNS.get(self.column()) {
            Some(&letter) => f.pad(&format!("{}{}", char::from(letter), self.row().wrapping_add(1))),
            None => f.pad("edge"),
        }
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Point {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let read = || {
            let (letter, digits) = text.as_bytes().split_first()?;
            let column = COLUMNS.iter().position(|&known| known == letter.to_ascii_uppercase())?;
            let row: usize = digits.iter().all(u8::is_ascii_digit).then(|| text[1..].parse().ok())??;
            Point::new(column, row.checked_sub(1)?)
        };
        read().ok_or_else(|| NotationError::new(text, "a vertex (a letter other than I, then a row from 1 to 25)"))
    }
}

/// The difference between two points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step(i16);

impl Step {
    pub const SIDES: [Step; 4] = [Step::new(0, -1), Step::new(-1, 0), Step::new(1, 0), Step::new(0, 1)];
    pub const CORNERS: [Step; 4] = [Step::new(-1, -1), Step::new(1, -1), Step::new(-1, 1), Step::new(1, 1)];
    /// One direction of each of the four lines through a point: row, column and the two diagonals.
    pub const LINES: [Step; 4] = [Step::new(1, 0), Step::new(0, 1), Step::new(1, 1), Step::new(1, -1)];

    pub const fn new(columns: i16, rows: i16) -> Step {
        Step(rows * STRIDE as i16 + columns)
    }
}

impl Add<Step> for Point {
    type Output = Point;

    #[inline]
    fn add(self, step: Step) -> Point {
        Point(self.0.wrapping_add_signed(step.0))
    }
}

impl Neg for Step {
    type Output = Step;

    #[inline]
    fn neg(self) -> Step {
        Step(-self.0)
    }
}

impl Mul<i32> for Step {
    type Output = Step;

    #[inline]
    fn mul(self, times: i32) -> Step {
        Step(self.0 * times as i16)
    }
}

/// What a player does in a turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Move {
    /// Puts a stone or disc on the point.
    Place(Point),
    /// Leaves the board as it is.
    Pass,
}

impl Move {
    /// The point played, unless this is a pass.
    pub fn point(self) -> Option<Point> {
        match self {
            Move::Place(point) => Some(point),
            Move::Pass => None,
        }
    }

    /// The move in the room of a point: a pass is [`Point::NOWHERE`].
    #[inline]
    pub(crate) fn packed(self) -> Point {
        self.point().unwrap_or(Point::NOWHERE)
    }

    #[inline]
    pub(crate) fn unpacked(point: Point) -> Move {
        if point == Point::NOWHERE { Move::Pass } else { Move::Place(point) }
    }
}

impl From<Point> for Move {
    fn from(point: Point) -> Move {
        Move::Place(point)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Move::Place(point) => point.fmt(f),
            Move::Pass => f.pad("pass"),
        }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Move {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        if text.eq_ignore_ascii_case("pass") { Ok(Move::Pass) } else { text.parse().map(Move::Place) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_skip_i_and_ignore_case() {
        assert_eq!("j10".parse(), Ok(Point::at(8, 9)));
        assert_eq!(Point::at(24, 24).to_string(), "Z25");
        assert_eq!("PASS".parse(), Ok(Move::Pass));
    }

    #[test]
    fn malformed_names_are_refused() {
        for text in ["", "A", "I5", "A0", "A26", "A+1", "1A", "é1", "Aé", "A99999999999999999999999", "resign"] {
            assert!(text.parse::<Move>().is_err(), "{text}");
        }
    }
}
