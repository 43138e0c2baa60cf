//! A set of points.

use super::{Bits, Point};

/// One bit for every [`Point`], the points beyond the edge included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PointSet([u64; Point::INDICES / 64]);

impl PointSet {
    /// The set with the points of each row as bits, from bit 1 for column A. Row 1 is the board's first.
    #[inline]
    pub fn from_rows(rows: &[u32; 32]) -> PointSet {
        let mut set = PointSet::default();
        for (word, [low, high]) in set.0.iter_mut().zip(rows.as_chunks().0) {
            *word = u64::from(*low) | u64::from(*high) << 32;
        }
        set
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.0[point.index() / 64] >> (point.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, point: Point) {
        self.0[point.index() / 64] |= 1 << (point.index() % 64);
    }

    #[inline]
    pub fn set(&mut self, point: Point, member: bool) {
        let word = &mut self.0[point.index() / 64];
        let bit = point.index() % 64;
        *word = *word & !(1 << bit) | u64::from(member) << bit;
    }

    #[inline]
    pub fn union(&self, other: &PointSet) -> PointSet {
        PointSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    pub fn intersection(&self, other: &PointSet) -> PointSet {
        PointSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    /// As [`PointSet::points`], in a form that is compiled into the caller.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(Point)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while let Some(bit) = bits.pop() {
                visit(Point::from_index(64 * word + bit as usize));
            }
        }
    }

    /// The members, row by row from A1.
    #[inline]
    pub fn points(mut self) -> impl Iterator<Item = Point> {
        let mut word = 0;
        std::iter::from_fn(move || {
            loop {
                match self.0.get_mut(word)?.pop() {
                    Some(bit) => return Some(Point::from_index(64 * word + bit as usize)),
                    None => word += 1,
                }
            }
        })
    }
}

impl FromIterator<Point> for PointSet {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut set = PointSet::default();
        points.into_iter().for_each(|point| set.insert(point));
        set
    }
}
