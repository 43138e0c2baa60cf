//! Perft straight on the bitboards.

use super::{Board, Discs, Geometry, with_geometry};
use crate::grid::Bits;
use crate::platform::Simd;
use crate::rules::Position;

pub fn perft(board: &Board, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    with_geometry!(board.size(), Simd::chosen(), geometry => {
        let discs = board.discs();
        if depth == 1 { last_ply(&geometry, discs) } else { paths(&geometry, discs, depth) }
    })
}

/// The moves of the last ply are counted, not played.
#[inline(always)]
fn last_ply<G: Geometry>(geometry: &G, discs: Discs<G::Bits>) -> u64 {
    match geometry.moves(discs).count() {
        0 => u64::from(geometry.moves(discs.passed()).any()),
        moves => u64::from(moves),
    }
}

/// The paths of length `depth`, which is two or more.
fn paths<G: Geometry>(geometry: &G, discs: Discs<G::Bits>, depth: u32) -> u64 {
    geometry.run(
        #[inline(always)]
        || {
            let mut moves = geometry.moves(discs);
            if !moves.any() {
                return match geometry.moves(discs.passed()).count() {
                    replies if replies == 0 || depth == 2 => u64::from(replies),
                    _ => paths(geometry, discs.passed(), depth - 1),
                };
            }
            let mut total = 0;
            while let Some(square) = moves.pop() {
                let next = discs.played(square, geometry.flips(discs, square));
                total += if depth == 2 { last_ply(geometry, next) } else { paths(geometry, next, depth - 1) };
            }
            total
        },
    )
}
