//! Sums over the discs on a board of one word, which a move updates without reading the board again.
//!
//! A square adds its weights if it holds the mover's disc, and takes them away if it holds the opponent's. So a move
//! only adds to the sums, and the other player's view is their negation.

use crate::grid::Bits;
use crate::rules::othello::Discs;

/// Numbers that are worked on lane by lane, which the compiler turns into vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Lanes<const N: usize>(pub [i16; N]);

impl<const N: usize> Lanes<N> {
    pub const ZERO: Self = Lanes([0; N]);

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for lane in 0..N {
            self.0[lane] = self.0[lane].wrapping_add(other.0[lane]);
        }
    }

    /// As the other player sees them.
    #[inline(always)]
    pub fn passed(mut self) -> Self {
        for number in &mut self.0 {
            *number = number.wrapping_neg();
        }
        self
    }
}

/// What a disc of the mover adds on each square.
pub struct SquareWeights<const N: usize>(pub [Lanes<N>; 64]);

impl<const N: usize> SquareWeights<N> {
    #[inline(always)]
    fn sum(&self, mut squares: u64) -> Lanes<N> {
        let mut sum = Lanes::ZERO;
        while let Some(square) = squares.pop() {
            sum.add(&self.0[square as usize % 64]);
        }
        sum
    }

    /// The sums of a position, from scratch.
    #[inline(always)]
    pub fn of(&self, discs: Discs<u64>) -> Lanes<N> {
        let mut sums = self.sum(discs.other).passed();
        sums.add(&self.sum(discs.own));
        sums
    }

    /// The sums after a move, as the next player sees them. A disc that flips counts twice.
    #[inline(always)]
    pub fn played(&self, before: &Lanes<N>, square: u32, flips: u64) -> Lanes<N> {
        let mut sums = self.sum(flips);
        for lane in 0..N {
            let change = sums.0[lane].wrapping_mul(2).wrapping_add(self.0[square as usize % 64].0[lane]);
            sums.0[lane] = before.0[lane].wrapping_add(change).wrapping_neg();
        }
        sums
    }
}
