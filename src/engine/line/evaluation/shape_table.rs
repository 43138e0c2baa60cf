//! A linear evaluation and policy: each pair of shapes that cross on an empty point has trained weights.
//!
//! Shapes have the same names whatever the winning length, so what is learnt on Gomoku serves every line game.

use std::sync::OnceLock;

use super::{POLICY_ONE, VALUE_ONE};
use crate::engine::line::board::{Board, Change};
use crate::engine::line::crossing::Crossing;
use crate::engine::line::shape::Shape;
use crate::grid::{ByColor, Color, Point, PointSet};
use crate::search::Score;

pub const PAIRS: usize = Shape::ALL.len() * (Shape::ALL.len() + 1) / 2;
/// Values are summed more finely than they are reported, since there are hundreds of small ones.
const FINENESS: i32 = 8;

/// What the shapes of the side to move, and then those of the opponent, add to the value and to a policy score.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PairWeights {
    pub value: [f32; 2],
    pub policy_score: [f32; 2],
}

#[derive(Clone, Copy, Default)]
struct QuantisedWeights {
    value: [i16; 2],
    policy_score: [i16; 2],
}

pub struct ShapeTable {
    pub pairs: [PairWeights; PAIRS],
    /// The sums for every crossing, made when a search first needs them.
    crossings: OnceLock<Box<[QuantisedWeights; 1 << 16]>>,
}

impl ShapeTable {
    pub fn new(pairs: [PairWeights; PAIRS]) -> ShapeTable {
        ShapeTable { pairs, crossings: OnceLock::new() }
    }

    /// Where training starts: a longer shape is worth more, and one's own a little more than the opponent's.
    pub fn heuristic() -> ShapeTable {
        let single = [0.0, 0.0, 0.0, 1.0, 2.0, 5.0, 6.0, 14.0, 14.0, 40.0, 40.0, 60.0];
        let mut pairs = [PairWeights::default(); PAIRS];
        for (first, second) in Shape::ALL.into_iter().flat_map(|first| Shape::ALL.map(|second| (first, second))) {
            let strength = (single[first as usize] + single[second as usize]) / 3.0;
            pairs[pair(first, second)] = PairWeights {
                value: [0.0045, -0.004].map(|by| by * strength),
                policy_score: [0.15, 0.1].map(|by| by * strength),
            };
        }
        ShapeTable::new(pairs)
    }

    fn crossings(&self) -> &[QuantisedWeights; 1 << 16] {
        let quantised = |shapes| {
            let sum = |part: &dyn Fn(&PairWeights) -> f32| {
                pairs_of(shapes).iter().map(|&pair| part(&self.pairs[pair])).sum::<f32>()
            };
            QuantisedWeights {
                value: [0, 1]
                    .map(|whose| (sum(&|weights| weights.value[whose]) * VALUE_ONE * FINENESS as f32).round() as i16),
                policy_score: [0, 1]
                    .map(|whose| (sum(&|weights| weights.policy_score[whose]) * POLICY_ONE).round() as i16),
            }
        };
        self.crossings.get_or_init(|| Crossing::tabulate(quantised))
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
    crossings: &'a [QuantisedWeights; 1 << 16],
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

    pub fn undo(&mut self) {
        self.now = self.before.pop().unwrap_or(self.now);
    }

    pub fn value(&self, board: &Board) -> Score {
        self.now[board.to_move()] / FINENESS
    }

    pub fn score_moves(&self, board: &Board, points: PointSet, mut show: impl FnMut(Point, i32)) {
        for point in points.points() {
            let weights = |color| self.crossings[board.crossings(point)[color].index()].policy_score;
            show(point, i32::from(weights(board.to_move())[0]) + i32::from(weights(!board.to_move())[1]));
        }
    }
}
