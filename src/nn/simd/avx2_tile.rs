//! The inner loop of Winograd's inner product on AVX2, where a transformer spends three quarters of its time.
//!
//! It is assembly because the order of the instructions decides how evenly Zen 3 spreads them over its four pipes, and
//! because the processor has hardly room for one instruction more. Its twin is `inner_product::add_products`.

use std::arch::{asm, x86_64::__m256};

use crate::nn::gemm::Slab;
use crate::nn::inner_product::{TILE, TileSlab};

/// Adds `(a + d) * (b + c)` to both sums of a row. `c` is in registers 8 and 9, and `d` in 10 and 11.
#[rustfmt::skip]
macro_rules! add_row {
    ($row:literal, $low:literal, $high:literal) => {concat!(
        "vbroadcastss ymm12, dword ptr [{rows} + 32 * ", $row, " + 8 * \\pair]\n", // a
        "vbroadcastss ymm13, dword ptr [{rows} + 32 * ", $row, " + 8 * \\pair + 4]\n", // b
        "vpaddw ymm14, ymm13, ymm8\n",
        "vpaddw ymm15, ymm12, ymm10\n",
        "vpmaddwd ymm14, ymm14, ymm15\n",
        "vpaddw ymm12, ymm12, ymm11\n",
        "vpaddw ymm13, ymm13, ymm9\n",
        "vpaddd ", $low, ", ", $low, ", ymm14\n",
        "vpmaddwd ymm12, ymm12, ymm13\n",
        "vpaddd ", $high, ", ", $high, ", ymm12",
    )};
}

/// Prefetches the memory that is `ahead` bytes beyond each slab.
#[target_feature(enable = "avx2")]
#[inline]
pub fn add_products(tile: &[TileSlab], slabs: &[Slab], ahead: usize, sums: &mut [[__m256; 2]; TILE]) {
    assert!(!slabs.is_empty() && tile.len() == slabs.len());
    // SAFETY: each round reads one item of the tile and one slab, which is aligned to 32 bytes, and the loop ends with
    // the last of both. A prefetch never faults. Every register that changes is named.
    unsafe {
        asm!(
            ".p2align 5",
            "2:",
            "prefetcht0 [{slab} + {ahead}]",
            ".irp pair, 0, 1, 2, 3",
            "vmovdqa ymm8, [{slab} + 128 * \\pair]",
            "vmovdqa ymm9, [{slab} + 128 * \\pair + 32]",
            "vmovdqa ymm10, [{slab} + 128 * \\pair + 64]",
            "vmovdqa ymm11, [{slab} + 128 * \\pair + 96]",
            add_row!(0, "ymm0", "ymm1"),
            add_row!(1, "ymm2", "ymm3"),
            add_row!(2, "ymm4", "ymm5"),
            add_row!(3, "ymm6", "ymm7"),
            ".endr",
            "add {rows}, {rows_size}",
            "add {slab}, {slab_size}",
            "cmp {slab}, {end}",
            "jne 2b",
            rows = inout(reg) tile.as_ptr() => _,
            slab = inout(reg) slabs.as_ptr() => _,
            end = in(reg) slabs.as_ptr_range().end,
            ahead = in(reg) ahead,
            rows_size = const size_of::<TileSlab>(),
            slab_size = const size_of::<Slab>(),
            inout("ymm0") sums[0][0], inout("ymm1") sums[0][1],
            inout("ymm2") sums[1][0], inout("ymm3") sums[1][1],
            inout("ymm4") sums[2][0], inout("ymm5") sums[2][1],
            inout("ymm6") sums[3][0], inout("ymm7") sums[3][1],
            out("ymm8") _, out("ymm9") _, out("ymm10") _, out("ymm11") _,
            out("ymm12") _, out("ymm13") _, out("ymm14") _, out("ymm15") _,
            options(readonly, nostack),
        );
    }
}
