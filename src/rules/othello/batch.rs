//! What a kernel with wide vectors can do for the endgame solver, with a move in each lane.
//!
//! The solver's time goes to mispredicted branches and to waiting for one result before it can ask for the next. A batch
//! does more work, but without either. The solver has a plain twin of each routine, and the two give the same answers.

use std::convert::Infallible;

use super::{Discs, Layout};
use crate::grid::Bits;

/// Room for the moves of one position.
pub const PLACES: usize = 16;

/// The moves of a position, each with what it leads to.
pub struct Successors<B> {
    pub squares: [u16; PLACES],
    pub flips: [B; PLACES],
    pub replies: [B; PLACES],
    /// A move's [cost](Preferences::cost) times [`PLACES`], plus its place in these arrays. Unused places hold the maximum.
    pub ranks: [u16; PLACES],
}

/// The squares that the solver would rather play on.
#[derive(Clone, Copy)]
pub struct Preferences<B> {
    pub corners: B,
    /// Those with no empty neighbour.
    pub lone: B,
    /// Those in quadrants with an odd number of empty squares.
    pub odd: B,
}

impl<B: Bits> Preferences<B> {
    /// What each reply costs. One in a corner counts twice.
    pub const REPLY: u32 = 4;

    /// What it costs to play outside each kind of square.
    #[inline(always)]
    pub fn penalties(self) -> [(B, u32); 3] {
        [(self.corners, 2), (self.lone, 2), (self.odd, 1)]
    }

    /// The lowest is for the move to try first.
    #[inline(always)]
    pub fn cost(self, square: u32, replies: B) -> u32 {
        let [corner, lone, odd] = self.penalties().map(|(liked, penalty)| penalty * u32::from(!liked.has(square)));
        Self::REPLY * (replies.count() + (replies & self.corners).count()) + corner + lone + odd
    }
}

pub trait Batch<B>: Copy {
    /// For up to eight empty squares: those that are moves, and the flips of each empty square, lowest first.
    fn flips_of_few(self, layout: &Layout<B>, discs: Discs<B>) -> (B, [B; 8]);
    /// For up to eight moves.
    fn successors(self, layout: &Layout<B>, discs: Discs<B>, moves: B, preferences: Preferences<B>) -> Successors<B>;
    /// For three empty squares: whether the mover's final margin is above `alpha`. `None` if the mover must pass.
    fn last_three(self, layout: &Layout<B>, discs: Discs<B>, alpha: i32) -> Option<bool>;
}

/// For the kernels that have no batches.
impl<B> Batch<B> for Infallible {
    fn flips_of_few(self, _: &Layout<B>, _: Discs<B>) -> (B, [B; 8]) {
        match self {}
    }

    fn successors(self, _: &Layout<B>, _: Discs<B>, _: B, _: Preferences<B>) -> Successors<B> {
        match self {}
    }

    fn last_three(self, _: &Layout<B>, _: Discs<B>, _: i32) -> Option<bool> {
        match self {}
    }
}
