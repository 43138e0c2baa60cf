//! Line patterns, or shapes: what a stone would make along one line.
//!
//! The names are Gomoku's, whatever the winning length: a "four" is one stone short of a win, a "three" is one short
//! of a four. A table gives the shape from the cells on each side, and is filled by plain recursion on the rules.

use super::strip::{Strip, outwards};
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

/// Longer goals would need too large a table, and count stones in windows instead.
const LONGEST_TABULATED: usize = Strip::MARGIN as usize;

/// The cells on one side of a point, up to the first that is blocked: a bit for each, set for an own stone, the
/// nearest lowest, under a leading one that marks the length.
#[derive(Clone, Copy, PartialEq)]
struct Side(u8);

impl Side {
    fn new(cells: impl Iterator<Item = usize>, color: Color) -> Side {
        let open = cells.take_while(|cell| cell >> !color as usize & 1 == 0);
        let (bits, length) =
            open.fold((0, 0), |(bits, length), cell| (bits | u8::from(cell != 0) << length, length + 1));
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
    /// For the cells below a point and those above it, their part of each colour's index in `table`.
    sides: Vec<[[u16; 2]; 2]>,
    /// By the codes of the two sides.
    table: ByColor<Box<[Shape; 1 << 16]>>,
}

impl Shapes {
    pub fn new(goal: Goal) -> Shapes {
        // Where an overline does not win, the cell just beyond a full line matters too.
        let reach = goal.length as u32 - u32::from(goal.overline_wins(Color::Black));
        let blank = |_| vec![Shape::Dead; 1 << 16].try_into().expect("a shape for each index");
        let mut shapes = Shapes { goal, reach, sides: Vec::new(), table: ByColor::from_fn(blank) };
        if goal.length <= LONGEST_TABULATED {
            let part = |cells, side, color| {
                u16::from(Side::new(outwards(cells, side, reach), color).0) << if side == 0 { reach + 1 } else { 0 }
            };
            let parts = |cells| [0, 1].map(|side| Color::BOTH.map(|color| part(cells, side, color)));
            shapes.sides = (0..1 << (2 * reach)).map(parts).collect();
            Color::BOTH.into_iter().for_each(|color| shapes.tabulate(color));
        }
        shapes
    }

    pub fn reach(&self) -> u32 {
        self.reach
    }

    /// What a stone of each colour would make on an empty place.
    #[inline(always)]
    pub fn at(&self, strip: Strip, place: u32) -> ByColor<Shape> {
        if self.sides.is_empty() {
            return ByColor::from_fn(|color| self.count_windows(strip, color, place));
        }
        let [below, above] = strip.sides(place, self.reach);
        let (below, above) = (self.sides[below][0], self.sides[above][1]);
        let shape = |color: usize| self.table.0[color][usize::from(below[color] | above[color])];
        ByColor([shape(0), shape(1)])
    }

    fn index(&self, below: Side, above: Side) -> usize {
        usize::from(below.0) << (self.reach + 1) | usize::from(above.0)
    }

    /// One more stone makes a side's code larger, so going downwards finds each follow-up already in the table.
    fn tabulate(&mut self, color: Color) {
        let reach = self.reach;
        let codes = || (1..2 << reach).rev().map(|code: u32| Side(code as u8));
        for (below, above) in codes().flat_map(|below| codes().map(move |above| (below, above))) {
            let grown =
                below.with_a_stone().map(|side| (side, above)).chain(above.with_a_stone().map(|side| (below, side)));
            let next: Vec<Shape> = grown.map(|(below, above)| self.table[color][self.index(below, above)]).collect();
            let index = self.index(below, above);
            self.table[color][index] = self.classify(color, (below.run() + 1 + above.run()) as usize, &next);
        }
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
    /// overlines win, which they do for every goal this long. No three is called open, since a proof relies on that.
    #[cold]
    fn count_windows(&self, strip: Strip, color: Color, bit: u32) -> Shape {
        let length = self.goal.length as u32;
        let line = ByColor::from_fn(|color| strip.places_of(color));
        let windows = (bit.saturating_sub(length - 1)..=bit).map(|from| ((1u64 << length) - 1) << from);
        let mut fewest = u32::MAX;
        let mut winning_points = 0;
        for window in windows.filter(|window| window & line[!color] == 0 && window.count_ones() == length) {
            let missing = window & !line[color] & !(1 << bit);
            fewest = fewest.min(missing.count_ones());
            winning_points |= if missing.count_ones() == 1 { missing } else { 0 };
        }
        match fewest {
            0 => Shape::Five,
            1 if winning_points.count_ones() > 1 => Shape::OpenFour,
            1 => Shape::Four,
            2 => Shape::Three,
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
        let cell = |strip: Strip, (cell, place)| match cell {
            'X' => strip.with_empty(place).with_stone(place, Color::Black),
            'O' => strip.with_empty(place).with_stone(place, Color::White),
            _ => strip.with_empty(place),
        };
        let shapes = Shapes::new(rules(rules_text).variant().goal().unwrap());
        let strip = cells.chars().zip(0..).fold(Strip::OFF_THE_BOARD, cell);
        shapes.at(strip, cells.find('*').unwrap() as u32)[Color::Black]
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
