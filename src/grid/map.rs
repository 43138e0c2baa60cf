//! A value for every point.

use std::ops::{Index, IndexMut};

use super::{Cell, Point, Size};

/// An array indexed by [`Point`], the points beyond the edge included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointMap<T>([T; Point::INDICES]);

impl<T: Copy> PointMap<T> {
    pub fn filled(value: T) -> Self {
        Self([value; Point::INDICES])
    }

    /// The rows of the board, each with its margins: column A is item 1.
    #[inline]
    pub fn rows(&self, size: Size) -> &[[T; 32]] {
        &self.0.as_chunks().0[1..=size.height()]
    }

    /// Copies only the rows that a board of this size uses.
    #[inline]
    pub fn copy_from(&mut self, other: &Self, size: Size) {
        let end = Self::rows_end(size);
        self.0[..end].copy_from_slice(&other.0[..end]);
    }

    /// Sets only the rows that a board of this size uses.
    #[inline]
    pub fn fill(&mut self, value: T, size: Size) {
        self.0[..Self::rows_end(size)].fill(value);
    }

    #[inline]
    fn rows_end(size: Size) -> usize {
        Point::at(size.width() - 1, size.height() - 1).index() + 1
    }
}

impl PointMap<Cell> {
    pub fn empty_board(size: Size) -> Self {
        let mut cells = Self::filled(Cell::Edge);
        for point in size.points() {
            cells[point] = Cell::Empty;
        }
        cells
    }

    /// How many points of a board of this size hold `wanted`.
    #[inline]
    pub fn count(&self, wanted: Cell, size: Size) -> usize {
        self.0[..Self::rows_end(size)].iter().map(|&cell| u16::from(cell == wanted)).sum::<u16>().into()
    }
}

impl<T> Index<Point> for PointMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, point: Point) -> &T {
        &self.0[point.index()]
    }
}

impl<T> IndexMut<Point> for PointMap<T> {
    #[inline]
    fn index_mut(&mut self, point: Point) -> &mut T {
        &mut self.0[point.index()]
    }
}
