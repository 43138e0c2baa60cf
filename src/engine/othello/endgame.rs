//! The last few squares, where a table and move ordering would cost more than they save.

use super::DISC;
use crate::grid::Bits;
use crate::rules::othello::{Discs, Geometry};
use crate::search::score::INFINITY;
use crate::search::{Meter, Score};

/// With this many empty squares or fewer, [`finish`] takes over.
pub const FEW_EMPTIES: i32 = 5;

/// The exact score by plain alpha-beta. It tries each empty square, which is quicker than generating moves.
pub fn finish<G: Geometry>(geometry: &G, discs: Discs<G::Bits>, alpha: Score, beta: Score, meter: &mut Meter) -> Score {
    geometry.run(
        #[inline(always)]
        || {
            meter.count();
            let empty = geometry.layout().empty(discs);
            let mut best = -INFINITY;
            for square in empty.indices() {
                let flips = geometry.flips(discs, square);
                if flips.any() {
                    let next = discs.played(square, flips);
                    best = best.max(if empty.count() == 2 {
                        meter.count();
                        -last_square(geometry, next)
                    } else {
                        -finish(geometry, next, -beta, -alpha.max(best), meter)
                    });
                    if best >= beta {
                        break;
                    }
                }
            }
            match best > -INFINITY {
                true => best,
                false if geometry.moves(discs.passed()).any() => {
                    -finish(geometry, discs.passed(), -beta, -alpha, meter)
                }
                false => discs.margin(geometry.layout().squares()) * DISC,
            }
        },
    )
}

/// The exact score with one square left.
#[inline(always)]
fn last_square<G: Geometry>(geometry: &G, discs: Discs<G::Bits>) -> Score {
    let squares = geometry.layout().squares();
    let square = geometry.layout().empty(discs).pop().unwrap_or_default();
    let lead = 2 * discs.own.count() as Score - (squares as Score - 1);
    let gain = |discs| match geometry.flips(discs, square).count() as Score {
        0 => None,
        flips => Some(2 * flips + 1),
    };
    // The number of discs is odd, so somebody leads, and takes the square if nobody can play it.
    DISC * (lead + gain(discs).or_else(|| gain(discs.passed()).map(|gain| -gain)).unwrap_or(lead.signum()))
}
