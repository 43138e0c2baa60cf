//! Reflections and rotations of a board.

use super::{Point, Size};

/// One of the eight symmetries of a square, or the four of a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    size: Size,
    mirror_columns: bool,
    mirror_rows: bool,
    transpose: bool,
}

impl Symmetry {
    /// The symmetries of a board, the identity first.
    pub fn all(size: Size) -> impl Iterator<Item = Symmetry> {
        let count = if size.is_square() { 8 } else { 4 };
        (0..count).map(move |n| Symmetry {
            size,
            mirror_columns: n & 1 != 0,
            mirror_rows: n & 2 != 0,
            transpose: n & 4 != 0,
        })
    }

    pub fn apply(self, point: Point) -> Point {
        let column = if self.mirror_columns { self.size.width() - 1 - point.column() } else { point.column() };
        let row = if self.mirror_rows { self.size.height() - 1 - point.row() } else { point.row() };
        if self.transpose { Point::at(row, column) } else { Point::at(column, row) }
    }

    /// The point that [`Symmetry::apply`] takes to this one.
    pub fn undo(self, point: Point) -> Point {
        // Each symmetry of a square comes back to the start within four turns.
        self.apply(self.apply(self.apply(point)))
    }
}
