//! The small network that evaluates 8x8 and 6x6.
//!
//! Each filling of each pattern has a row of 16 trained numbers, and a position's rows are added up. The sums are 16
//! notions of the network's own, which it weighs differently for each number of empty squares. A sum counts one way
//! while it is negative and another when it is positive; that bend lets one part of the board matter more or less
//! according to the rest.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::DISC;
use super::evaluation::Evaluator;
use super::patterns::{Fillings, PLACES, Patterns};
use crate::grid::{Bits, Size};
use crate::rules::othello::{Discs, Layout};
use crate::search::Score;

pub const CHANNELS: usize = 16;
/// A row is stored as bytes, in which this is one.
pub const ROW_ONE: f32 = 32.0;
/// A head's slopes are worked with as whole numbers, in which this is one.
const SLOPE_ONE: f32 = 256.0;

/// What the sums are worth at one number of empty squares. With `s` a sum plus its bias, a channel adds
/// `slope * s + bend * max(s, 0)` discs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Head<T> {
    pub bias: [T; CHANNELS],
    pub slope: [T; CHANNELS],
    pub bend: [T; CHANNELS],
}

impl Head<f32> {
    pub const NUMBERS: usize = 3 * CHANNELS;

    pub fn from_numbers(numbers: [f32; Self::NUMBERS]) -> Self {
        let [bias, slope, bend] = bytemuck::cast(numbers);
        Head { bias, slope, bend }
    }

    pub fn numbers(&self) -> [f32; Self::NUMBERS] {
        bytemuck::cast([self.bias, self.slope, self.bend])
    }

    /// The limit keeps every sum of products within 31 bits.
    fn whole(&self) -> Head<i16> {
        let scale = |numbers: [f32; CHANNELS], one: f32| {
            numbers.map(|number| (number * one).round().clamp(-4096.0, 4096.0) as i16)
        };
        Head { bias: scale(self.bias, ROW_ONE), slope: scale(self.slope, SLOPE_ONE), bend: scale(self.bend, SLOPE_ONE) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Row([i8; CHANNELS]);

pub struct Network {
    pub patterns: Patterns,
    /// The rows in the order of their numbers, as the file has them.
    pub rows: Cow<'static, [u8]>,
    /// By the number of empty squares.
    pub heads: Vec<Head<f32>>,
    /// The same two, made ready for looking up.
    table: Box<[Row; PLACES]>,
    whole_heads: Vec<Head<i16>>,
}

impl Network {
    /// `None` unless there is a row for each that the patterns have, and a head for each number of empty squares.
    pub fn new(size: Size, patterns: Patterns, rows: Cow<'static, [u8]>, heads: Vec<Head<f32>>) -> Option<Network> {
        if rows.len() != CHANNELS * patterns.row_count() || heads.len() != size.area() {
            return None;
        }
        let row = |&number: &u32| bytemuck::pod_read_unaligned(&rows[CHANNELS * number as usize..][..CHANNELS]);
        let table = patterns.row_numbers().iter().map(row).collect::<Vec<Row>>().try_into().ok()?;
        Some(Network { table, whole_heads: heads.iter().map(Head::whole).collect(), patterns, rows, heads })
    }
}

impl Evaluator<u64> for &Network {
    type Features = Fillings;

    fn features(self, discs: Discs<u64>) -> Fillings {
        self.patterns.fillings(discs)
    }

    #[inline(always)]
    fn played(self, fillings: &Fillings, square: u32, flips: u64) -> Fillings {
        self.patterns.played(fillings, square, flips)
    }

    #[inline(always)]
    fn passed(self, fillings: &Fillings) -> Fillings {
        fillings.passed()
    }

    /// Channel by channel, which the compiler turns into vector instructions. Nothing overflows; the wrapping
    /// arithmetic only spares a debug build its checks.
    #[inline(always)]
    fn estimate(self, layout: &Layout<u64>, discs: Discs<u64>, fillings: &Fillings, moves: Discs<u64>) -> Score {
        let head = &self.whole_heads[layout.empty(discs).count() as usize];
        let mut sums = head.bias;
        for &place in &fillings.places([moves.own.count(), moves.other.count()]) {
            let row = &self.table[place as usize];
            for (sum, &weight) in sums.iter_mut().zip(&row.0) {
                *sum = sum.wrapping_add(weight.into());
            }
        }
        let mut total = 0i32;
        for ((sum, slope), bend) in sums.into_iter().zip(head.slope).zip(head.bend) {
            let slope = slope.wrapping_add(bend & -i16::from(sum > 0));
            total = total.wrapping_add(i32::from(sum).wrapping_mul(slope.into()));
        }
        total / ((ROW_ONE * SLOPE_ONE) as Score / DISC)
    }
}
