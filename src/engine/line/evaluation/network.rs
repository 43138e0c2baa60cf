//! The small integer network that evaluates lines of five.
//!
//! Each [window](super::window) has a row of trained numbers, as Black sees it and as White does. An empty point adds
//! up the rows of its four lines and keeps what is positive, which lets it notice lines that cross. Those sums, pooled
//! over the board, go through one hidden layer. That gives the value, and a "taste" by which each point's own sums are
//! weighed to give its promise. A stone changes the windows of at most 32 points, so most of the work is kept.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::window::{REACH, WINDOWS, Windows};
use super::{PROMISE_ONE, VALUE_ONE};
use crate::engine::line::board::{Board, Played};
use crate::engine::line::kernel::{Kernel, Pairs};
use crate::engine::line::strip::Strip;
use crate::grid::{ByColor, Color, Point, PointMap, PointSet, Step};
use crate::rules::line::{Goal, Overline};
use crate::search::Score;

/// The winning length that the windows suit.
pub const LENGTH: usize = 5;
/// The numbers in a row, for one player.
pub const CHANNELS: usize = 32;
/// Both players' rows together. To the hidden layer, those of the side to move come first.
pub const BOTH: usize = 2 * CHANNELS;
/// The pooled sums, and whether each player has each class of threat.
pub const INPUTS: usize = BOTH + 16;
pub const HIDDEN: usize = 32;
/// For Gomoku, for Renju with Black to move, and for Renju with White to move.
pub const HEADS: usize = 3;
/// A row is stored as bytes, in which this is one.
pub const ROW_ONE: f32 = 32.0;
/// The pooled sums are divided by this.
pub const POOL: f32 = 8.0;
/// A move is near another if it is fewer than this many rows and columns away.
const NEAR: usize = 6;

/// One, in the inputs and outputs of the layers.
const ACTIVE_ONE: f32 = ROW_ONE * POOL;
const WEIGHT_BITS: u32 = 10;
const WEIGHT_ONE: f32 = (1 << WEIGHT_BITS) as f32;
const PROMISE_SHIFT: u32 = ((ROW_ONE * WEIGHT_ONE / PROMISE_ONE) as u32).ilog2();

/// The layers above the points.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Head {
    pub hidden: [[f32; HIDDEN]; INPUTS],
    pub hidden_bias: [f32; HIDDEN],
    pub value: [f32; HIDDEN],
    pub value_bias: f32,
    pub taste: [[f32; BOTH]; HIDDEN],
    pub taste_bias: [f32; BOTH],
    /// The promise of each class of threat that the mover, and the opponent, would make on the point.
    pub threats: [[f32; 8]; 2],
    /// The promise of being near the last move, and the one before it, by [`nearness`].
    pub near: [[f32; NEAR * NEAR]; 2],
}

impl Head {
    pub fn index(goal: Goal, to_move: Color) -> usize {
        match goal.overline {
            Overline::Wins | Overline::Ignored => 0,
            Overline::Renju => 1 + to_move as usize,
        }
    }
}

pub fn nearness(columns: usize, rows: usize) -> Option<usize> {
    (columns.max(rows) < NEAR).then(|| NEAR * columns.max(rows) + columns.min(rows))
}

/// A [`Head`] in whole numbers, for one side to move, with Black's channels first.
struct WholeHead {
    hidden: Vec<Pairs<HIDDEN>>,
    hidden_bias: [i32; HIDDEN],
    value: [i16; HIDDEN],
    value_bias: i32,
    taste: Vec<Pairs<BOTH>>,
    taste_bias: [i32; BOTH],
    threats: [[i16; 256]; 2],
    /// By the difference between the indices of the points.
    near: [[i16; Point::INDICES]; 2],
}

impl WholeHead {
    fn new(head: &Head, to_move: Color) -> WholeHead {
        use std::array::from_fn;
        let channel = |index: usize| if index < BOTH { (index + CHANNELS * to_move as usize) % BOTH } else { index };
        let weight = |weight: f32| (weight * WEIGHT_ONE).round() as i16;
        let bias = |bias: f32| (bias * WEIGHT_ONE * ACTIVE_ONE).round() as i32;
        let promise = |promise: f32| (promise * PROMISE_ONE).round() as i16;
        let hidden = |pair: usize| from_fn(|unit| from_fn(|half| weight(head.hidden[channel(2 * pair + half)][unit])));
        let taste = |pair: usize| from_fn(|index| from_fn(|half| weight(head.taste[2 * pair + half][channel(index)])));
        let threats = |classes: [f32; 8]| {
            from_fn(|bits| promise((0..8).filter(|bit| bits >> bit & 1 == 1).map(|bit| classes[bit]).sum()))
        };
        let near = |near: [f32; NEAR * NEAR]| {
            let centre = Point::INDICES / 2 + 16;
            let distances = |index: usize| ((index % 32).abs_diff(centre % 32), (index / 32).abs_diff(centre / 32));
            let distances = |difference| distances((centre + difference) % Point::INDICES);
            from_fn(|difference| {
                nearness(distances(difference).0, distances(difference).1).map_or(0, |at| promise(near[at]))
            })
        };
        WholeHead {
            hidden: (0..INPUTS / 2).map(hidden).collect(),
            hidden_bias: head.hidden_bias.map(bias),
            value: head.value.map(weight),
            value_bias: bias(head.value_bias),
            taste: (0..HIDDEN / 2).map(taste).collect(),
            taste_bias: from_fn(|index| bias(head.taste_bias[channel(index)])),
            threats: head.threats.map(threats),
            near: head.near.map(near),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes<T>([T; BOTH]);

pub struct Network {
    /// Each window's row as Black sees it. A window without stones has zeros, so the size of the board is no input.
    pub rows: Cow<'static, [u8]>,
    /// Added to every point's sums, and never positive, for the same reason.
    pub bias: [f32; CHANNELS],
    pub heads: Vec<Head>,
    /// The same, made ready for looking up.
    windows: Windows,
    table: Box<[Lanes<i8>; WINDOWS]>,
    whole_heads: Vec<ByColor<WholeHead>>,
}

impl Network {
    /// `None` unless there is a row for each window and a head for each use.
    pub fn new(rows: Cow<'static, [u8]>, bias: [f32; CHANNELS], heads: Vec<Head>) -> Option<Network> {
        if rows.len() != WINDOWS * CHANNELS || heads.len() != HEADS {
            return None;
        }
        let windows = Windows::new();
        let by_window = rows.as_chunks::<CHANNELS>().0;
        let both = |(window, swapped): (usize, usize)| Lanes(bytemuck::cast([by_window[window], by_window[swapped]]));
        let table = windows.swapped().into_iter().enumerate().map(both).collect::<Vec<_>>().try_into().ok()?;
        let whole_heads = heads.iter().map(|head| ByColor::from_fn(|color| WholeHead::new(head, color))).collect();
        Some(Network { rows, bias, heads, windows, table, whole_heads })
    }

    #[inline(always)]
    fn row(&self, strip: Strip, place: u32) -> &[i8; BOTH] {
        &self.table[self.windows.at(strip, place)].0
    }
}

/// Every point's sums and their pool. The arithmetic wraps only so that no weights file can cause a panic.
pub struct Sums<'a> {
    network: &'a Network,
    kernel: Kernel,
    /// New sums are put on top and old ones left below, so that taking a stone back copies nothing.
    stack: Vec<Lanes<i16>>,
    /// For each item of the stack, its point and the item that it hides.
    hidden_items: Vec<(Point, u16)>,
    current: PointMap<u16>,
    pool: Lanes<i16>,
    /// The pool and the height of the stack before each stone.
    before: Vec<(Lanes<i16>, usize)>,
}

impl<'a> Sums<'a> {
    pub fn new(network: &'a Network, board: &Board) -> Self {
        let kernel = board.kernel();
        let current = PointMap::filled(0);
        let pool = Lanes([0; BOTH]);
        let stack = Vec::with_capacity(2048);
        let hidden_items = Vec::with_capacity(2048);
        let mut sums = Sums { network, kernel, stack, hidden_items, current, pool, before: Vec::new() };
        let bias: [i16; BOTH] = std::array::from_fn(|lane| (network.bias[lane % CHANNELS] * ROW_ONE).round() as i16);
        for point in board.empty_points().points() {
            let mut lanes = bias;
            for (strip, place) in (0..4).map(|direction| board.strip(point, direction)) {
                lanes
                    .iter_mut()
                    .zip(network.row(strip, place))
                    .for_each(|(sum, &row)| *sum = sum.wrapping_add(row.into()));
            }
            sums.pool.0.iter_mut().zip(lanes).for_each(|(pool, sum)| *pool = pool.wrapping_add(sum.max(0)));
            sums.push(point, lanes);
        }
        sums
    }

    #[inline(always)]
    fn push(&mut self, point: Point, lanes: [i16; BOTH]) {
        self.hidden_items.push((point, std::mem::replace(&mut self.current[point], self.stack.len() as u16)));
        self.stack.push(Lanes(lanes));
    }

    #[inline(always)]
    fn of(&self, point: Point) -> &[i16; BOTH] {
        &self.stack[usize::from(self.current[point])].0
    }

    pub fn add(&mut self, stone: &Played) {
        self.kernel.run(
            #[inline(always)]
            || {
                self.before.push((self.pool, self.stack.len()));
                let mut pool = self.pool.0;
                for (pool, sum) in pool.iter_mut().zip(self.of(stone.point)) {
                    *pool = pool.wrapping_sub((*sum).max(0));
                }
                for (direction, &old) in stone.strips.iter().enumerate() {
                    let centre = Strip::locate(stone.point, direction).1;
                    let new = old.with_stone(centre, stone.color);
                    for place in new.empties_near(centre, REACH) {
                        let point = stone.point + Step::LINES[direction] * (place as i32 - centre as i32);
                        let (gone, come) = (self.network.row(old, place), self.network.row(new, place));
                        let mut sums = *self.of(point);
                        for lane in 0..BOTH {
                            let sum = sums[lane].wrapping_sub(gone[lane].into()).wrapping_add(come[lane].into());
                            pool[lane] = pool[lane].wrapping_sub(sums[lane].max(0)).wrapping_add(sum.max(0));
                            sums[lane] = sum;
                        }
                        self.push(point, sums);
                    }
                }
                self.pool.0 = pool;
            },
        );
    }

    pub fn take_back(&mut self) {
        let Some((pool, height)) = self.before.pop() else { return };
        for (point, item) in self.hidden_items.drain(height..) {
            self.current[point] = item;
        }
        self.stack.truncate(height);
        self.pool = pool;
    }

    /// The head for the position, and its hidden layer.
    #[inline(always)]
    fn think(&self, board: &Board) -> (&'a WholeHead, [i16; HIDDEN]) {
        let own = board.to_move();
        let head = &self.network.whole_heads[Head::index(board.goal(), own)][own];
        let present = u16::from_le_bytes([board.present(own).0, board.present(!own).0]);
        let mut inputs = [0; INPUTS];
        inputs[..BOTH].copy_from_slice(&self.pool.0);
        for (bit, input) in inputs[BOTH..].iter_mut().enumerate() {
            *input = if present & 1 << bit == 0 { 0 } else { ACTIVE_ONE as i16 };
        }
        let mut sums = head.hidden_bias;
        let mut hidden = [0; HIDDEN];
        self.kernel.layer(&inputs, &head.hidden, &mut sums);
        for (unit, sum) in hidden.iter_mut().zip(sums) {
            *unit = (sum >> WEIGHT_BITS).clamp(0, i16::MAX.into()) as i16;
        }
        (head, hidden)
    }

    pub fn value(&self, board: &Board) -> Score {
        self.kernel.run(
            #[inline(always)]
            || {
                let (head, hidden) = self.think(board);
                let sum = self.kernel.weigh(&hidden, &head.value).wrapping_add(head.value_bias);
                sum / (WEIGHT_ONE * ACTIVE_ONE / VALUE_ONE) as i32
            },
        )
    }

    pub fn rate(&self, board: &Board, points: PointSet, mut show: impl FnMut(Point, i32)) {
        self.kernel.run(
            #[inline(always)]
            || {
                let (head, hidden) = self.think(board);
                let own = board.to_move();
                let mut sums = head.taste_bias;
                let mut taste = [0; BOTH];
                self.kernel.layer(&hidden, &head.taste, &mut sums);
                for (taste, sum) in taste.iter_mut().zip(sums) {
                    *taste = (sum / ACTIVE_ONE as i32).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
                }
                let recent = |age: usize| match board.past().iter().rev().nth(age) {
                    Some(stone) => (&head.near[age], stone.point.index()),
                    None => (&[0; Point::INDICES], 0),
                };
                let recent = [recent(0), recent(1)];
                points.for_each(
                    #[inline(always)]
                    |point| {
                        let mut promise = self.kernel.weigh(self.of(point), &taste) >> PROMISE_SHIFT;
                        for (index, color) in [own, !own].into_iter().enumerate() {
                            let (near, other) = recent[index];
                            promise += i32::from(head.threats[index][usize::from(board.threats(color, point).0)]);
                            promise += i32::from(near[point.index().wrapping_sub(other) % Point::INDICES]);
                        }
                        show(point, promise);
                    },
                );
            },
        );
    }
}
