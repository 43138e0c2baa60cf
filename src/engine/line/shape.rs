//! What a stone would make along one line.
//!
//! The names are Gomoku's, whatever the winning length: a "four" is one stone short of a win, a "three" is one short
//! of a four. A table gives the shape from the cells on each side, and is filled by plain recursion on the rules.

use crate::grid::{ByColor, Color};
use crate::rules::line::Goal;

/// From the weakest to the strongest. An open shape grows into the next open one; the others can be blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// No winning line fits.
    Dead,
    /// Too long, for a player to whom that is forbidden.
    Overline,
    One,
    OpenOne,
    Two,
    OpenTwo,
    Three,
    OpenThree,
    Four,
    /// Two separate fours on the line, as in `X.XXX.X`.
    DoubleFour,
    OpenFour,
    Five,
}

impl Shape {
    pub const ALL: [Shape; 12] = {
        use Shape::*;
        [Dead, Overline, One, OpenOne, Two, OpenTwo, Three, OpenThree, Four, DoubleFour, OpenFour, Five]
    };
}

/// One line of the board as bits, for each colour. Beyond the ends, both colours' bits are set.
pub type Line = ByColor<u64>;
/// The bit of a line's first point. The margin lets a window reach past the end.
pub const MARGIN: u32 = 16;
/// Longer goals would need too large a table, and count stones in windows instead.
const LONGEST_TABULATED: usize = 7;

/// The cells on one side of a point, up to the first that is blocked: a bit for each, set for an own stone, the
/// nearest lowest, under a leading one that marks the length.
#[derive(Clone, Copy, PartialEq)]
struct Side(u8);

impl Side {
    fn new(cells: impl Iterator<Item = (bool, bool)>) -> Side {
        let open = cells.take_while(|&(_, blocked)| !blocked);
        let (bits, length) = open.fold((0, 0), |(bits, length), (own, _)| (bits | u8::from(own) << length, length + 1));
        Side(bits | 1 << length)
    }

    fn length(self) -> u32 {
        self.0.ilog2()
    }

    /// The own stones that touch the point.
    fn run(self) -> u32 {
        self.0.trailing_ones().min(self.length())
    }

    /// This side with one more stone, in each way.
    fn with_a_stone(self) -> impl Iterator<Item = Side> {
        (0..self.length()).filter(move |cell| self.0 >> cell & 1 == 0).map(move |cell| Side(self.0 | 1 << cell))
    }
}

/// The shapes of one goal.
pub struct Shapes {
    goal: Goal,
    /// How far away a stone can change a shape.
    reach: u32,
    /// The side below and the side above a point, by `own | blocked << reach`.
    sides: Vec<[Side; 2]>,
    /// By the codes of the two sides.
    table: ByColor<Vec<Shape>>,
}

impl Shapes {
    pub fn new(goal: Goal) -> Shapes {
        // Where an overline does not win, the cell just beyond a full line matters too.
        let reach = goal.length as u32 - u32::from(goal.overline_wins(Color::Black));
        let mut shapes = Shapes { goal, reach, sides: Vec::new(), table: ByColor::default() };
        if goal.length <= LONGEST_TABULATED {
            let sides = |window: u32| {
                let cell = move |bit: u32| (window >> bit & 1 == 1, window >> (reach + bit) & 1 == 1);
                [Side::new((0..reach).rev().map(cell)), Side::new((0..reach).map(cell))]
            };
            shapes.sides = (0..1 << (2 * reach)).map(sides).collect();
            shapes.table = ByColor::from_fn(|color| shapes.tabulate(color));
        }
        shapes
    }

    pub fn reach(&self) -> u32 {
        self.reach
    }

    /// What a stone of this colour would make on an empty point, given by its bit in the line.
    #[inline]
    pub fn shape(&self, line: &Line, color: Color, bit: u32) -> Shape {
        if self.sides.is_empty() {
            return self.count_windows(line, color, bit);
        }
        let mask = (1 << self.reach) - 1;
        let window = |from: u32| ((line[color] >> from & mask) | (line[!color] >> from & mask) << self.reach) as usize;
        self.table[color][self.index(self.sides[window(bit - self.reach)][0], self.sides[window(bit + 1)][1])]
    }

    #[inline]
    fn index(&self, below: Side, above: Side) -> usize {
        usize::from(below.0) << (self.reach + 1) | usize::from(above.0)
    }

    /// One more stone makes a side's code larger, so going downwards finds each follow-up already in the table.
    fn tabulate(&self, color: Color) -> Vec<Shape> {
        let codes = || (1..2 << self.reach).rev().map(|code: u32| Side(code as u8));
        let mut table = vec![Shape::Dead; 4 << (2 * self.reach)];
        for (below, above) in codes().flat_map(|below| codes().map(move |above| (below, above))) {
            let grown =
                below.with_a_stone().map(|side| (side, above)).chain(above.with_a_stone().map(|side| (below, side)));
            let next: Vec<Shape> = grown.map(|(below, above)| table[self.index(below, above)]).collect();
            table[self.index(below, above)] = self.classify(color, (below.run() + 1 + above.run()) as usize, &next);
        }
        table
    }

    /// The shape of a run, given the shapes that one more stone can make of it.
    fn classify(&self, color: Color, run: usize, next: &[Shape]) -> Shape {
        let restricted = self.goal.restricts(color);
        if self.goal.is_met(color, run) {
            return Shape::Five;
        } else if run > self.goal.length {
            return if restricted { Shape::Overline } else { Shape::Dead };
        }
        match next.iter().filter(|&&shape| shape == Shape::Five).count() {
            0 => {}
            1 => return Shape::Four,
            _ => return if run + 1 == self.goal.length { Shape::OpenFour } else { Shape::DoubleFour },
        }
        let before = |shape: &Shape| match shape {
            Shape::DoubleFour if restricted => Shape::Three,
            Shape::OpenFour | Shape::DoubleFour => Shape::OpenThree,
            Shape::Four => Shape::Three,
            Shape::OpenThree => Shape::OpenTwo,
            Shape::Three => Shape::Two,
            Shape::OpenTwo => Shape::OpenOne,
            Shape::Two | Shape::OpenOne | Shape::One => Shape::One,
            Shape::Dead | Shape::Overline | Shape::Five => Shape::Dead,
        };
        next.iter().map(before).max().unwrap_or(Shape::Dead)
    }

    /// The shape by the fullest window that the opponent has not entered. Fours and fives are exact, as long as
    /// overlines win, which they do for every goal this long.
    fn count_windows(&self, line: &Line, color: Color, bit: u32) -> Shape {
        let length = self.goal.length as u32;
        let windows = (bit.saturating_sub(length - 1)..=bit).map(|from| ((1u64 << length) - 1) << from);
        let (mut fewest, mut winning_points) = (u32::MAX, 0);
        for window in windows.filter(|window| window & line[!color] == 0 && window.count_ones() == length) {
            let missing = window & !line[color] & !(1 << bit);
            fewest = fewest.min(missing.count_ones());
            winning_points |= if missing.count_ones() == 1 { missing } else { 0 };
        }
        match fewest {
            0 => Shape::Five,
            1 if winning_points.count_ones() > 1 => Shape::OpenFour,
            1 => Shape::Four,
            2 => Shape::OpenThree,
            3 => Shape::OpenTwo,
            u32::MAX => Shape::Dead,
            _ if fewest + 2 < length => Shape::Two,
            _ if fewest + 1 < length => Shape::OpenOne,
            _ => Shape::One,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::*;
    use super::*;
    use crate::rules::testing::rules;

    /// The shape that Black makes at the `*`.
    fn shape(rules_text: &str, cells: &str) -> Shape {
        let outside = !(((1 << cells.len()) - 1) << MARGIN);
        let bits =
            |stone| cells.bytes().zip(MARGIN..).fold(outside, |all, (cell, bit)| all | u64::from(cell == stone) << bit);
        let shapes = Shapes::new(rules(rules_text).variant().goal().unwrap());
        shapes.shape(&ByColor([bits(b'X'), bits(b'O')]), Color::Black, MARGIN + cells.find('*').unwrap() as u32)
    }

    #[test]
    fn shapes_have_the_names_that_players_use() {
        let named = [
            ("XX*XX", Five),
            (".XX*X.", OpenFour),
            ("OXX*X.", Four),
            ("X.X*X.X", DoubleFour),
            (".X.*X.", OpenThree),
            ("O.X*X.O", Three),
            ("..X*...", OpenTwo),
            ("OX*X.O", Dead),
        ];
        for (cells, expected) in named {
            assert_eq!(shape("gomoku 15", cells), expected, "{cells}");
        }
    }

    #[test]
    fn overlines_follow_the_rules() {
        assert_eq!(
            ["gomoku 15", "standard 15", "renju 15"].map(|rules| shape(rules, "XXX*XX")),
            [Five, Dead, Overline]
        );
        assert_eq!(["gomoku 15", "standard 15"].map(|rules| shape(rules, "X.XX*X..")), [OpenFour, Four]);
    }

    #[test]
    fn other_lengths_use_the_same_names() {
        assert_eq!(shape("tictactoe 5 3", ".X*."), OpenFour);
        assert_eq!(shape("tictactoe 12 9", ".XXXX*XXX."), OpenFour);
        assert_eq!(shape("tictactoe 12 9", "XXXX*XXX"), Dead);
    }
}
