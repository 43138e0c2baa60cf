//! The width and height of a board.

use std::fmt;
use std::str::FromStr;

use super::{NotationError, Point};

/// The dimensions of a board, written `19` or `9x7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u8,
    height: u8,
}

impl Size {
    /// The longest side that GTP can name.
    pub const MAX: usize = 25;

    /// A size, or `None` unless both sides are from 1 to [`Size::MAX`].
    pub fn new(width: usize, height: usize) -> Option<Size> {
        let fits = |side: usize| (1..=Size::MAX).contains(&side);
        (fits(width) && fits(height)).then_some(Size { width: width as u8, height: height as u8 })
    }

    pub(crate) const fn square(side: u8) -> Size {
        assert!(side >= 1 && side as usize <= Size::MAX);
        Size { width: side, height: side }
    }

    /// The number of columns.
    #[inline]
    pub fn width(self) -> usize {
        usize::from(self.width)
    }

    /// The number of rows.
    #[inline]
    pub fn height(self) -> usize {
        usize::from(self.height)
    }

    /// Whether the point is on the board.
    #[inline]
    pub fn contains(self, point: Point) -> bool {
        point.column() < self.width() && point.row() < self.height()
    }

    /// Every point, row by row from A1.
    pub fn points(self) -> impl Iterator<Item = Point> + Clone {
        (0..self.height()).flat_map(move |row| (0..self.width()).map(move |column| Point::at(column, row)))
    }

    #[inline]
    pub(crate) fn area(self) -> usize {
        self.width() * self.height()
    }

    pub(crate) fn is_square(self) -> bool {
        self.width == self.height
    }

    pub(crate) fn centre(self) -> Point {
        Point::at(self.width() / 2, self.height() / 2)
    }

    /// The line that a point is on, as Go players count: 1 at the edge.
    pub(crate) fn line_of(self, point: Point) -> usize {
        let (column, row) = (point.column(), point.row());
        (column + 1).min(row + 1).min(self.width() - column).min(self.height() - row)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
        let read = || Size::new(width.parse().ok()?, height.parse().ok()?);
        read().ok_or_else(|| NotationError::new(text, "a board size (N or WxH, at most 25 a side)"))
    }
}
