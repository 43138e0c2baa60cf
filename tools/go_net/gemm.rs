//! The matrix product of `winograd.rs` and `pointwise.rs`.

use std::ops::Range;

use crate::vector::{LANES, Vector, ZERO};

const CACHE_LINE: usize = 64;
const LINES_AHEAD: usize = 11;

/// A matrix of floats, with the steps to the next row and column.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub numbers: &'a [f32],
    pub down: usize,
    pub across: usize,
}

/// Fetches some arrays into the cache, a little before each product, since a batch is larger than the cache.
#[derive(Default)]
pub struct Prefetcher([Range<usize>; 3]);

impl Prefetcher {
    pub fn new(arrays: [&[Vector]; 3]) -> Prefetcher {
        Prefetcher(arrays.map(|array| array.as_ptr().addr()..array.as_ptr_range().end.addr()))
    }

    #[inline(always)]
    fn step(&mut self) {
        for addresses in &mut self.0 {
            let end = addresses.end.min(addresses.start + LINES_AHEAD * CACHE_LINE);
            #[cfg(target_arch = "x86_64")]
            for address in (addresses.start..end).step_by(CACHE_LINE) {
                use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
                // SAFETY: a prefetch is only a hint, and never faults.
                unsafe { _mm_prefetch::<_MM_HINT_T1>(address as *const i8) };
            }
            addresses.start = end;
        }
    }
}

/// Sets `out` to `left` times `right`, or adds that. The rows of those two are `width` vectors long.
pub fn multiply<const ADDS: bool>(
    left: Matrix,
    right: &[Vector],
    out: &mut [Vector],
    width: usize,
    ahead: &mut Prefetcher,
) {
    let mut column = 0;
    while column < width {
        // The sums of a panel's rows fill the registers, of which there are twice as many as lanes.
        column += match (LANES, width - column) {
            (16, 1) => multiply_panel::<12, 1, ADDS>(left, right, out, width, column, ahead),
            (16, 3 | 5 | 6) => multiply_panel::<8, 3, ADDS>(left, right, out, width, column, ahead),
            (16, 4..) => multiply_panel::<6, 4, ADDS>(left, right, out, width, column, ahead),
            _ => multiply_panel::<6, 2, ADDS>(left, right, out, width, column, ahead),
        };
    }
}

/// The same for `W` columns of vectors, and as far as possible `N` rows at a time.
fn multiply_panel<const N: usize, const W: usize, const ADDS: bool>(
    left: Matrix,
    right: &[Vector],
    out: &mut [Vector],
    width: usize,
    column: usize,
    ahead: &mut Prefetcher,
) -> usize {
    let (mut row, rows) = (0, out.len() / width);
    while row < rows {
        let left = Matrix { numbers: &left.numbers[row * left.down..], ..left };
        let out = &mut out[row * width..];
        ahead.step();
        row += match rows - row {
            1..4 => multiply_rows::<1, W, ADDS>(left, right, out, width, column),
            count if count < N || count == 8 && N == 6 => multiply_rows::<4, W, ADDS>(left, right, out, width, column),
            _ => multiply_rows::<N, W, ADDS>(left, right, out, width, column),
        };
    }
    W
}

#[expect(clippy::needless_range_loop, reason = "iterators would move the sums from the registers to the stack")]
#[inline(never)]
fn multiply_rows<const N: usize, const W: usize, const ADDS: bool>(
    left: Matrix,
    right: &[Vector],
    out: &mut [Vector],
    width: usize,
    column: usize,
) -> usize {
    let depth = right.len() / width;
    assert!(column + W <= width && (N - 1) * left.down + (depth - 1) * left.across < left.numbers.len());
    assert!(N * width <= out.len());
    let mut sums = [[ZERO; W]; N];
    for step in 0..depth {
        // SAFETY: the columns end within the width, and `step` is below the number of whole rows.
        let vectors = unsafe { right.as_ptr().add(step * width + column).cast::<[Vector; W]>().read() };
        for row in 0..N {
            // SAFETY: the last of these numbers is checked above.
            let factor = unsafe { *left.numbers.get_unchecked(row * left.down + step * left.across) };
            for index in 0..W {
                sums[row][index] = sums[row][index].plus(factor, vectors[index]);
            }
        }
    }
    for row in 0..N {
        for index in 0..W {
            // SAFETY: the rows and the columns are checked above.
            let place = unsafe { out.get_unchecked_mut(row * width + column + index) };
            *place = if ADDS { place.plus(1.0, sums[row][index]) } else { sums[row][index] };
        }
    }
    N
}
