//! The discs on the edges of 8x8 that can never flip. Only moves on its own edge can flip such a disc, so a table can
//! hold the answer for every state of an edge.

use std::sync::LazyLock;

use super::portable::{COLUMN, column_as_row};
use super::{Discs, Kernel, Portable};

/// The mover's stable discs, by the mover's discs on an edge and the opponent's.
#[derive(Debug)]
pub struct StableEdges([[u8; 256]; 256]);

impl StableEdges {
    pub fn shared() -> &'static StableEdges {
        static TABLE: LazyLock<Box<StableEdges>> = LazyLock::new(StableEdges::new);
        &TABLE
    }

    /// A disc is stable if it is so after any move. Either player may take any empty square, since the move can be
    /// legal by its flips elsewhere. Fuller edges come first, so their answers are there when they are needed.
    fn new() -> Box<StableEdges> {
        let mut table = Box::new(StableEdges([[0; 256]; 256]));
        for filled in (0..256u64).rev() {
            for own in (0..=filled).filter(|own| own & !filled == 0) {
                let discs = Discs { own, other: filled ^ own };
                let after = |discs: Discs<u64>, square| discs.played(square, Portable.flips(discs, square));
                let empty = (0..8).filter(|square| filled >> square & 1 == 0);
                let next = empty.flat_map(|square| [after(discs, square).passed(), after(discs.passed(), square)]);
                let stable = next.fold(own, |stable, next| stable & table.of_first_row(next));
                table.0[own as usize][discs.other as usize] = stable as u8;
            }
        }
        table
    }

    #[inline(always)]
    fn of_first_row(&self, Discs { own, other }: Discs<u64>) -> u64 {
        self.0[usize::from(own as u8)][usize::from(other as u8)].into()
    }

    /// A multiplication turns a row back into a column, without its corners, which the rows have.
    #[inline(always)]
    pub fn of(&self, Discs { own, other }: Discs<u64>) -> u64 {
        let row = |row: u32| self.of_first_row(Discs { own: own >> (8 * row), other: other >> (8 * row) }) << (8 * row);
        let column = |column: u32| {
            let stable =
                self.of_first_row(Discs { own: column_as_row(own, column), other: column_as_row(other, column) });
            (((stable & 0x7E) * 0x0000_0408_1020_4080) & COLUMN) << column
        };
        row(0) | row(7) | column(0) | column(7)
    }
}
