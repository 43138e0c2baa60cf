//! 8x8 move generation in plain 64-bit arithmetic, for any processor.

use super::{Discs, Kernel};

/// All but the first and last columns.
pub(super) const INNER: u64 = 0x7E7E_7E7E_7E7E_7E7E;
/// The bit distance of one step along a row, a column and the two diagonals.
pub(super) const SHIFTS: [u64; 4] = [1, 8, 9, 7];

/// The squares in a straight line from a square to the edge, in the directions of [`SHIFTS`].
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Rays {
    pub up: [u64; 4],
    pub down: [u64; 4],
}

pub(super) static RAYS: [Rays; 64] = {
    const fn ray(square: usize, columns: i32, rows: i32) -> u64 {
        let (mut column, mut row, mut bits) = (square as i32 % 8 + columns, square as i32 / 8 + rows, 0);
        while column >= 0 && column < 8 && row >= 0 && row < 8 {
            bits |= 1 << (row * 8 + column);
            (column, row) = (column + columns, row + rows);
        }
        bits
    }
    let mut rays = [Rays { up: [0; 4], down: [0; 4] }; 64];
    let mut square = 0;
    while square < 64 {
        rays[square].up = [ray(square, 1, 0), ray(square, 0, 1), ray(square, 1, 1), ray(square, -1, 1)];
        rays[square].down = [ray(square, -1, 0), ray(square, 0, -1), ray(square, -1, -1), ray(square, 1, -1)];
        square += 1;
    }
    rays
};

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Kernel for Portable {
    /// Grows runs of the opponent's discs out from our own: two single steps, then two double ones reach six.
    #[inline(always)]
    fn moves(self, Discs { own, other }: Discs<u64>) -> u64 {
        let mut moves = 0;
        for by in SHIFTS {
            let through = if by == 8 { other } else { other & INNER };
            let (mut up, mut down) = (through & own << by, through & own >> by);
            (up, down) = (up | through & up << by, down | through & down >> by);
            let pairs = through & through << by;
            for _ in 0..2 {
                (up, down) = (up | pairs & up << (2 * by), down | pairs >> by & down >> (2 * by));
            }
            moves |= up << by | down >> by;
        }
        moves & !(own | other)
    }

    /// On each ray, finds the nearest square that is not the opponent's. If it is ours, all before it flip.
    #[inline(always)]
    fn flips(self, Discs { own, other }: Discs<u64>, square: u32) -> u64 {
        let rays = &RAYS[square as usize % 64];
        let mut flips = 0;
        for ray in rays.up {
            let stops = ray & !other;
            flips |= (stops & stops.wrapping_neg() & own).saturating_sub(1) & ray;
        }
        for ray in rays.down {
            let nearest = (1 << 63) >> (ray & !other | 1).leading_zeros();
            flips |= ((nearest & ray & own) << 1).wrapping_neg() & ray;
        }
        flips
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}
