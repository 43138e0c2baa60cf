//! 8x8 move generation in plain 64-bit arithmetic, for any processor.

use std::ops::{BitAnd, BitOr, Shl, Shr};

use super::{Discs, Kernel};

/// All but the first and last columns.
pub(super) const INNER: u64 = 0x7E7E_7E7E_7E7E_7E7E;
/// The first column.
pub(super) const COLUMN: u64 = 0x0101_0101_0101_0101;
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
        let mut column = square as i32 % 8 + columns;
        let mut row = square as i32 / 8 + rows;
        let mut bits = 0;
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

/// By a square's place in a full line of eight and the mover's discs there, how many discs a move on it flips.
static LINE_FLIPS: [[u8; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 {
        let place = index / 256;
        let own = index % 256;
        let (above, below) = ((own >> (place + 1)) as u8, (own << (8 - place)) as u8);
        table[place][own] = (above.trailing_zeros() % 8 + below.leading_zeros() % 8) as u8;
        index += 1;
    }
    table
};

/// A column's squares in the lowest byte, the first row's lowest.
#[inline(always)]
pub(super) fn column_as_row(bits: u64, column: u32) -> u64 {
    (bits >> column & COLUMN).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The flips of a move on the only empty square, where whatever is not the mover's is the opponent's. A multiplication
/// gathers each line into a byte.
#[inline(always)]
pub(super) fn last_flips(own: u64, square: u32) -> u32 {
    let (column, row) = (square as usize % 8, square as usize / 8 % 8);
    let Rays { up, down } = &RAYS[square as usize % 64];
    let diagonal = |line: usize| (own & (up[line] | down[line])).wrapping_mul(COLUMN) >> 56;
    let upright = column_as_row(own, column as u32);
    let flips = |place: usize, line: u64| u32::from(LINE_FLIPS[place][line as u8 as usize]);
    flips(column, own >> (8 * row)) + flips(row, upright) + flips(column, diagonal(2)) + flips(column, diagonal(3))
}

/// Mirrored about the diagonal through A1. Three delta swaps exchange blocks of 4x4, 2x2 and single squares.
#[inline(always)]
pub fn transposed(bits: u64) -> u64 {
    let swap = |bits: u64, mask: u64, by: u32| {
        let differing = mask & (bits ^ bits << by);
        bits ^ differing ^ differing >> by
    };
    swap(swap(swap(bits, 0x0F0F_0F0F_0000_0000, 28), 0x3333_0000_3333_0000, 14), 0x5500_5500_5500_5500, 7)
}

/// The squares just beyond runs of the opponent's discs, on one bitboard or a vector of them. Those that are empty are
/// moves. A parallel-prefix fill grows the runs out from our own discs: two single steps, then two double ones reach six.
#[inline(always)]
pub(super) fn ends_of_runs<B>(Discs { own, other }: Discs<B>) -> B
where
    B: Copy + BitAnd<Output = B> + BitAnd<u64, Output = B> + BitOr<Output = B>,
    B: Shl<u64, Output = B> + Shr<u64, Output = B>,
{
    let mut ends = [own; 4];
    for (ends, by) in ends.iter_mut().zip(SHIFTS) {
        let through = if by == 8 { other } else { other & INNER };
        let (mut up, mut down) = (through & own << by, through & own >> by);
        (up, down) = (up | through & up << by, down | through & down >> by);
        let pairs = through & through << by;
        for _ in 0..2 {
            (up, down) = (up | pairs & up << (2 * by), down | pairs >> by & down >> (2 * by));
        }
        *ends = up << by | down >> by;
    }
    ends[0] | ends[1] | ends[2] | ends[3]
}

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Kernel for Portable {
    #[inline(always)]
    fn moves(self, discs: Discs<u64>) -> u64 {
        ends_of_runs(discs) & !(discs.own | discs.other)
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
