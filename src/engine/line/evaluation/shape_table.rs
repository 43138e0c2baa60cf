//! The evaluation by shapes: each pair of shapes that cross on an empty point has a trained worth.
//!
//! Shapes have the same names whatever the winning length, so what is learnt on Gomoku serves every line game.

use std::sync::OnceLock;

use super::{PROMISE_ONE, VALUE_ONE};
use crate::engine::line::board::{Board, Change};
use crate::engine::line::crossing::Crossing;
use crate::engine::line::shape::Shape;
use crate::grid::{ByColor, Color, Point, PointSet};
use crate::search::Score;

pub const PAIRS: usize = Shape::ALL.len() * (Shape::ALL.len() + 1) / 2;
/// Values are summed more finely than they are reported, since there are hundreds of small ones.
const FINENESS: i32 = 8;

/// What the shapes of the side to move, and then those of the opponent, add to the value and to a move's promise.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Worth {
    pub value: [f32; 2],
    pub promise: [f32; 2],
}

#[derive(Clone, Copy, Default)]
struct WholeWorth {
    value: [i16; 2],
    promise: [i16; 2],
}

pub struct ShapeTable {
    pub pairs: [Worth; PAIRS],
    /// The sums for every crossing, made when a search first needs them.
    crossings: OnceLock<Box<[WholeWorth; 1 << 16]>>,
}

impl ShapeTable {
    pub fn new(pairs: [Worth; PAIRS]) -> ShapeTable {
        ShapeTable { pairs, crossings: OnceLock::new() }
    }

    /// Where training starts: a longer shape is worth more, and one's own a little more than the opponent's.
    pub fn written() -> ShapeTable {
        let single = [0.0, 0.0, 0.0, 1.0, 2.0, 5.0, 6.0, 14.0, 14.0, 40.0, 40.0, 60.0];
        let mut pairs = [Worth::default(); PAIRS];
        for (first, second) in Shape::ALL.into_iter().flat_map(|first| Shape::ALL.map(|second| (first, second))) {
            let worth = (single[first as usize] + single[second as usize]) / 3.0;
            pairs[pair(first, second)] =
                Worth { value: [0.0045, -0.004].map(|by| by * worth), promise: [0.15, 0.1].map(|by| by * worth) };
        }
        ShapeTable::new(pairs)
    }

    fn crossings(&self) -> &[WholeWorth; 1 << 16] {
        let whole = |shapes| {
            let sum = |part: &dyn Fn(&Worth) -> f32| {
                pairs_of(shapes).iter().map(|&pair| part(&self.pairs[pair])).sum::<f32>()
            };
            WholeWorth {
                value: [0, 1]
                    .map(|whose| (sum(&|worth| worth.value[whose]) * VALUE_ONE * FINENESS as f32).round() as i16),
                promise: [0, 1].map(|whose| (sum(&|worth| worth.promise[whose]) * PROMISE_ONE).round() as i16),
            }
        };
        self.crossings.get_or_init(|| Crossing::tabulate(whole))
    }
}

pub fn pair(first: Shape, second: Shape) -> usize {
    let (low, high) = (first.min(second) as usize, first.max(second) as usize);
    high * (high + 1) / 2 + low
}

pub fn pairs_of([a, b, c, d]: [Shape; 4]) -> [usize; 6] {
    [pair(a, b), pair(a, c), pair(a, d), pair(b, c), pair(b, d), pair(c, d)]
}

/// The value of the board for each side to move, before each stone and now.
pub struct Totals<'a> {
    crossings: &'a [WholeWorth; 1 << 16],
    now: ByColor<i32>,
    before: Vec<ByColor<i32>>,
}

impl<'a> Totals<'a> {
    pub fn new(table: &'a ShapeTable, board: &Board) -> Self {
        let mut totals = Totals { crossings: table.crossings(), now: ByColor::default(), before: Vec::new() };
        // An occupied point counts as a dead one.
        board.size().points().for_each(|point| totals.count(board.crossings(point), 1));
        totals
    }

    #[inline(always)]
    fn count(&mut self, crossings: ByColor<Crossing>, sign: i32) {
        for color in Color::BOTH {
            let [to_move, waiting] = self.crossings[crossings[color].index()].value;
            self.now[color] += sign * i32::from(to_move);
            self.now[!color] += sign * i32::from(waiting);
        }
    }

    pub fn add(&mut self, changes: &[Change]) {
        self.before.push(self.now);
        for change in changes {
            self.count(change.before, -1);
            self.count(change.after, 1);
        }
    }

    pub fn take_back(&mut self) {
        self.now = self.before.pop().unwrap_or(self.now);
    }

    pub fn value(&self, board: &Board) -> Score {
        self.now[board.to_move()] / FINENESS
    }

    pub fn rate(&self, board: &Board, points: PointSet, mut show: impl FnMut(Point, i32)) {
        for point in points.points() {
            let worth = |color| self.crossings[board.crossings(point)[color].index()].promise;
            show(point, i32::from(worth(board.to_move())[0]) + i32::from(worth(!board.to_move())[1]));
        }
    }
}
