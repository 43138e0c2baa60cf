//! Combined patterns and their threats: what a stone would make on all four lines together.

use std::ops::BitOr;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::shape::Shape;

/// The shapes on a point's four lines, four bits each. An occupied point has the default, which is all dead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Crossing(u16);

impl Crossing {
    #[inline(always)]
    pub fn with(self, direction: usize, shape: Shape) -> Crossing {
        Crossing(self.0 & !(15 << (4 * direction)) | (shape as u16) << (4 * direction))
    }

    #[inline(always)]
    pub fn reaches(self, direction: usize, shape: Shape) -> bool {
        self.0 >> (4 * direction) & 15 >= shape as u16
    }

    pub fn shapes(self) -> [Shape; 4] {
        [0, 1, 2, 3].map(|direction| Shape::ALL[usize::from(self.0 >> (4 * direction) & 15)])
    }

    /// A value for every crossing, to be found at its [`index`](Crossing::index).
    pub fn tabulate<T: Copy + Default>(value: impl Fn([Shape; 4]) -> T) -> Box<[T; 1 << 16]> {
        let mut table = vec![T::default(); 1 << 16];
        let kinds = Shape::ALL.len();
        for number in 0..kinds.pow(4) {
            let shapes = [0, 1, 2, 3].map(|digit| Shape::ALL[number / kinds.pow(digit) % kinds]);
            let crossing = (0..4).fold(Crossing::default(), |crossing, line| crossing.with(line, shapes[line]));
            table[crossing.index()] = value(shapes);
        }
        table.try_into().unwrap_or_else(|_| unreachable!("the table has its length"))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The classes of threat that a stone would belong to, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Threats(pub u8);

impl Threats {
    pub const NONE: Threats = Threats(0);
    /// Must be answered, or an open four follows.
    pub const OPEN_THREE: Threats = Threats(1);
    pub const DOUBLE_THREE: Threats = Threats(2);
    /// Any four. It must be answered on one point.
    pub const FOUR: Threats = Threats(4);
    /// A four with a three, open or not, so that another four can follow.
    pub const FOUR_AND_MORE: Threats = Threats(8);
    /// A four with an open three.
    pub const FOUR_THREE: Threats = Threats(16);
    /// Two ways to win next move: an open four, or two fours.
    pub const OPEN_FOUR: Threats = Threats(32);
    pub const FIVE: Threats = Threats(64);
    /// The point may be forbidden. Only the full rule can tell.
    pub const MAYBE_FORBIDDEN: Threats = Threats(128);

    /// Whether it has any of these.
    #[inline(always)]
    pub fn has(self, threats: Threats) -> bool {
        self.0 & threats.0 != 0
    }

    /// The threats of every crossing, for a player to whom Renju's restrictions do or do not apply.
    pub fn table(restricted: bool) -> &'static [Threats; 1 << 16] {
        static TABLES: [LazyLock<Box<[Threats; 1 << 16]>>; 2] = [
            LazyLock::new(|| Crossing::tabulate(|shapes| Threats::of(shapes, false))),
            LazyLock::new(|| Crossing::tabulate(|shapes| Threats::of(shapes, true))),
        ];
        &TABLES[usize::from(restricted)]
    }

    fn of(shapes: [Shape; 4], restricted: bool) -> Threats {
        let count = |wanted: Shape| shapes.iter().filter(|&&shape| shape == wanted).count();
        let fours = count(Shape::Four) + count(Shape::OpenFour) + 2 * count(Shape::DoubleFour);
        let threes = count(Shape::OpenThree);
        if count(Shape::Five) > 0 {
            return Threats::FIVE;
        } else if restricted && (fours >= 2 || count(Shape::Overline) > 0) {
            return Threats::MAYBE_FORBIDDEN;
        }
        let classes = [
            (Threats::OPEN_THREE, threes > 0),
            (Threats::DOUBLE_THREE, threes > 1 && !restricted),
            (Threats::FOUR, fours > 0),
            (Threats::FOUR_AND_MORE, fours > 0 && threes + count(Shape::Three) > 0),
            (Threats::FOUR_THREE, fours > 0 && threes > 0),
            (Threats::OPEN_FOUR, fours > 1 || count(Shape::OpenFour) > 0),
            (Threats::MAYBE_FORBIDDEN, threes > 1 && restricted),
        ];
        classes.into_iter().filter(|&(_, holds)| holds).fold(Threats::NONE, |all, (class, _)| all | class)
    }
}

impl BitOr for Threats {
    type Output = Threats;

    #[inline(always)]
    fn bitor(self, other: Threats) -> Threats {
        Threats(self.0 | other.0)
    }
}
