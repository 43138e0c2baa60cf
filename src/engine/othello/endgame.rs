//! The endgame solver: exact null-window alpha-beta for the last squares, where an evaluation or the shared
//! transposition table would cost more than it saves.
//!
//! It answers one question: is the mover's final margin above `alpha`? The answer is a fail-soft bound in discs, at
//! least what it says if it is above `alpha` and at most that otherwise. The fewer squares are left, the less it spends
//! on move ordering: fastest first, then parity alone.

use super::terms::Landmarks;
use crate::grid::{Bits, Point};
use crate::platform::prefetch;
use crate::rules::othello::{Batch, Discs, Geometry, PLACES, Preferences, Successors};

/// The most empty squares that the solver takes where the outcome is in doubt.
pub const MAX_EMPTIES: i32 = 12;
/// Where the evaluation is this many discs from the window, it takes one more, and at twice as many two. There almost
/// any move cuts off, or none does, so the evaluation would not order them any better.
const LOPSIDED: i32 = 12;
/// With this many or fewer, parity alone orders the moves.
const FEW_EMPTIES: i32 = 5;
/// The most that it takes on a board larger than 8x8.
const MAX_LARGE_EMPTIES: i32 = 7;
/// The nodes that the last three squares count as: what alpha-beta visits there on average. A [`Batch`]
/// visits others, and a limit on nodes must give the same move on every processor.
const LAST_THREE_NODES: u64 = 4;
const CACHE_SLOTS: usize = 1 << 13;
/// Below every margin.
const NONE: i32 = -1000;

/// An entry of the solver's own transposition table, which is small enough to stay in the processor's cache.
#[derive(Clone, Copy, Default)]
struct Cached {
    key: u64,
    at_least: i16,
    at_most: i16,
}

pub struct Solver<G: Geometry> {
    geometry: G,
    corners: G::Bits,
    /// For each square, the quadrant of the board that holds it.
    quadrants: Vec<G::Bits>,
    /// Empty until it is needed, which in most searches is never.
    cache: Vec<Cached>,
    pub nodes: u64,
}

/// The highest margin that the mover can still reach, if the opponent's stable discs keep that to `alpha` or less.
#[inline(always)]
pub fn stability_cutoff<G: Geometry>(geometry: &G, discs: Discs<G::Bits>, empties: i32, alpha: i32) -> Option<i32> {
    let ceiling = |theirs: G::Bits| geometry.layout().squares() as i32 - 2 * theirs.count() as i32;
    // Finding them is wasted unless the opponent has discs to spare: more, the more squares are empty and the more
    // discs must be stable. Both are counted twice here, as the margin counts them.
    let (needed, spare) = (geometry.layout().squares() as i32 - alpha, alpha - ceiling(discs.other));
    let likely = spare >= needed.min(2 * empties + 8);
    if likely { Some(ceiling(geometry.stable(discs.passed()))).filter(|&ceiling| ceiling <= alpha) } else { None }
}

impl<G: Geometry> Solver<G> {
    pub fn new(geometry: G) -> Self {
        let layout = geometry.layout();
        let quadrant = |point: Point| [point.column(), point.row()].map(|line| 2 * line / layout.side as usize);
        let mut quadrants = vec![G::Bits::EMPTY; (layout.stride * layout.stride) as usize];
        let mut found = [[G::Bits::EMPTY; 2]; 2];
        for square in layout.all.indices() {
            let [right, low] = quadrant(layout.point(square));
            found[right][low] = found[right][low] | G::Bits::bit(square);
        }
        for bits in found.into_iter().flatten() {
            bits.indices().for_each(|square| quadrants[square as usize] = bits);
        }
        let corners = Landmarks::new(layout).corners;
        Solver { geometry, corners, quadrants, cache: Vec::new(), nodes: 0 }
    }

    /// The squares in quadrants that have an odd number of empty ones. Who plays first there is likely to play last.
    #[inline(always)]
    fn odd_quadrants(&self, discs: Discs<G::Bits>) -> G::Bits {
        self.geometry.layout().empty(discs).indices().fold(G::Bits::EMPTY, |odd, square| self.filled(odd, square))
    }

    #[inline(always)]
    fn filled(&self, odd: G::Bits, square: u32) -> G::Bits {
        odd ^ self.quadrants[square as usize]
    }

    /// `lead` is the evaluation less `alpha`, in discs. Nothing interrupts the solver, so on a large board, where a move
    /// takes longer, it takes fewer squares.
    #[inline(always)]
    pub fn takes(&self, empties: i32, lead: i32) -> bool {
        let is_small = self.geometry.layout().side <= 8;
        (3..=if is_small { MAX_EMPTIES + (lead.abs() / LOPSIDED).min(2) } else { MAX_LARGE_EMPTIES }).contains(&empties)
    }

    /// For a position that it [takes](Self::takes).
    #[inline(always)]
    pub fn solve(&mut self, discs: Discs<G::Bits>, empties: i32, alpha: i32) -> i32 {
        let odd = self.odd_quadrants(discs);
        match empties {
            ..=3 => self.geometry.run(
                #[inline(always)]
                || self.last_three(discs, odd, alpha),
            ),
            _ if empties <= FEW_EMPTIES => self.by_parity(discs, odd, empties, alpha),
            _ => {
                self.cache.resize(CACHE_SLOTS, Cached::default());
                self.fastest_first(discs, self.geometry.moves(discs), odd, empties, alpha)
            }
        }
    }

    /// Tries first the moves that leave the fewest replies. They are good moves, and their subtrees are small.
    fn fastest_first(&mut self, discs: Discs<G::Bits>, moves: G::Bits, odd: G::Bits, empties: i32, alpha: i32) -> i32 {
        self.geometry.run(
            #[inline(always)]
            move || {
                self.nodes += 1;
                if !moves.any() {
                    return match self.geometry.moves(discs.passed()) {
                        replies if replies.any() => -self.fastest_first(discs.passed(), replies, odd, empties, !alpha),
                        _ => discs.margin(self.geometry.layout().squares()),
                    };
                }
                let key = discs.key();
                prefetch(&self.cache[key as usize % CACHE_SLOTS]);
                if let Some(ceiling) = stability_cutoff(&self.geometry, discs, empties, alpha) {
                    return ceiling;
                }

                let mut successors = self.successors(discs, moves, odd);
                // The cache seldom has the answer, so it is read only now that waiting for it costs nothing.
                let cached = self.cache[key as usize % CACHE_SLOTS];
                if cached.key == key && i32::from(cached.at_least) > alpha {
                    return cached.at_least.into();
                } else if cached.key == key && i32::from(cached.at_most) <= alpha {
                    return cached.at_most.into();
                }
                let mut best = NONE;
                for _ in 0..moves.count() {
                    let place = usize::from(successors.ranks.into_iter().fold(u16::MAX, u16::min)) % PLACES;
                    successors.ranks[place] = u16::MAX;
                    let (square, replies) = (successors.squares[place].into(), successors.replies[place]);
                    let next = discs.played(square, successors.flips[place]);
                    let odd = self.filled(odd, square);
                    best = best.max(-match empties - 1 > FEW_EMPTIES {
                        true => self.fastest_first(next, replies, odd, empties - 1, !alpha),
                        false => self.by_parity(next, odd, empties - 1, !alpha),
                    });
                    if best > alpha {
                        break;
                    }
                }
                let (at_least, at_most) = if best > alpha { (best, -NONE) } else { (NONE, best) };
                self.cache[key as usize % CACHE_SLOTS] =
                    Cached { key, at_least: at_least as i16, at_most: at_most as i16 };
                best
            },
        )
    }

    #[inline(always)]
    fn preferences(&self, discs: Discs<G::Bits>, odd: G::Bits) -> Preferences<G::Bits> {
        let layout = self.geometry.layout();
        Preferences { corners: self.corners, lone: !layout.around(layout.empty(discs)), odd }
    }

    #[inline(always)]
    fn successors(&self, discs: Discs<G::Bits>, moves: G::Bits, odd: G::Bits) -> Successors<G::Bits> {
        let preferences = self.preferences(discs, odd);
        if let Some(batch) = self.geometry.batch()
            && moves.count() <= 8
        {
            return batch.successors(self.geometry.layout(), discs, moves, preferences);
        }
        let none = [G::Bits::EMPTY; PLACES];
        let mut found = Successors { squares: [0; PLACES], flips: none, replies: none, ranks: [u16::MAX; PLACES] };
        for (place, square) in (0..PLACES).zip(moves.indices()) {
            found.squares[place] = square as u16;
            found.flips[place] = self.geometry.flips(discs, square);
            found.replies[place] = self.geometry.moves(discs.played(square, found.flips[place]));
            found.ranks[place] = (preferences.cost(square, found.replies[place]) as usize * PLACES + place) as u16;
        }
        found
    }

    /// For four empty squares or more.
    fn by_parity(&mut self, discs: Discs<G::Bits>, odd: G::Bits, empties: i32, alpha: i32) -> i32 {
        self.geometry.run(
            #[inline(always)]
            move || {
                if let Some(ceiling) = stability_cutoff(&self.geometry, discs, empties, alpha) {
                    return ceiling;
                }
                self.nodes += 1;
                self.odd_first(
                    discs,
                    odd,
                    alpha,
                    #[inline(always)]
                    |solver, next, odd, alpha| match empties {
                        4 => solver.last_three(next, odd, alpha),
                        _ => solver.by_parity(next, odd, empties - 1, alpha),
                    },
                )
            },
        )
    }

    /// Unless stable discs decide, the bound is the even margin next to `alpha`, so that a batch gives the same one.
    #[inline(always)]
    fn last_three(&mut self, discs: Discs<G::Bits>, odd: G::Bits, alpha: i32) -> i32 {
        if let Some(ceiling) = stability_cutoff(&self.geometry, discs, 3, alpha) {
            return ceiling;
        }
        self.nodes += LAST_THREE_NODES;
        let geometry = self.geometry;
        let is_above = match geometry.batch() {
            Some(batch) => match batch.last_three(geometry.layout(), discs, alpha) {
                Some(is_above) => is_above,
                None => match batch.last_three(geometry.layout(), discs.passed(), !alpha) {
                    Some(is_above) => !is_above,
                    None => discs.margin(geometry.layout().squares()) > alpha,
                },
            },
            None => {
                let margin = self.odd_first(
                    discs,
                    odd,
                    alpha,
                    #[inline(always)]
                    |solver, next, _, alpha| solver.last_two(next, alpha),
                );
                margin > alpha
            }
        };
        (alpha + 2 * i32::from(is_above)) & !1
    }

    /// Tries first the squares with no empty neighbour, then those in odd quadrants, and among equals the corners.
    /// `solve` takes the positions that they lead to.
    #[inline(always)]
    fn odd_first(
        &mut self,
        mut discs: Discs<G::Bits>,
        odd: G::Bits,
        mut alpha: i32,
        solve: impl Fn(&mut Self, Discs<G::Bits>, G::Bits, i32) -> i32,
    ) -> i32 {
        let geometry = self.geometry;
        let (mut moves, mut flips) = self.few_moves(discs);
        let mut sign = 1;
        if !moves.any() {
            // For the opponent, "above alpha" becomes "not above -alpha - 1", which is `!alpha`.
            (moves, flips) = self.few_moves(discs.passed());
            sign = -1;
            alpha = !alpha;
            if !moves.any() {
                return discs.margin(geometry.layout().squares());
            }
            discs = discs.passed();
        }
        let prefer = |moves: G::Bits, liked: G::Bits| {
            std::hint::select_unpredictable((moves & liked).any(), moves & liked, moves)
        };
        let Preferences { corners, lone, odd } = self.preferences(discs, odd);
        let empty = geometry.layout().empty(discs);
        let mut best = NONE;
        while let Some(square) = prefer(prefer(prefer(moves, lone), odd), corners).pop() {
            moves = moves ^ G::Bits::bit(square);
            let flips = match &flips {
                Some(flips) => flips[(empty & !(!G::Bits::EMPTY << square)).count() as usize % 8],
                None => geometry.flips(discs, square),
            };
            let next = discs.played(square, flips);
            best = best.max(-solve(self, next, self.filled(odd, square), !alpha));
            if best > alpha {
                break;
            }
        }
        sign * best
    }

    /// The moves, and if a batch finds them, the flips of each empty square.
    #[inline(always)]
    fn few_moves(&self, discs: Discs<G::Bits>) -> (G::Bits, Option<[G::Bits; 8]>) {
        match self.geometry.batch() {
            Some(batch) => {
                let (moves, flips) = batch.flips_of_few(self.geometry.layout(), discs);
                (moves, Some(flips))
            }
            None => (self.geometry.moves(discs), None),
        }
    }

    /// Trying two squares is quicker than finding the moves.
    #[inline(always)]
    fn last_two(&self, discs: Discs<G::Bits>, alpha: i32) -> i32 {
        let mut empty = self.geometry.layout().empty(discs);
        let squares = [empty.pop().unwrap_or_default(), empty.pop().unwrap_or_default()];
        match self.either(discs, squares, alpha) {
            NONE => match self.either(discs.passed(), squares, !alpha) {
                NONE => discs.margin(self.geometry.layout().squares()),
                best => -best,
            },
            best => best,
        }
    }

    /// The better of the last two squares, or [`NONE`] if the mover can play neither.
    #[inline(always)]
    fn either(&self, discs: Discs<G::Bits>, [first, second]: [u32; 2], alpha: i32) -> i32 {
        let mut best = NONE;
        let flips = self.geometry.flips(discs, first);
        if flips.any() {
            best = -self.last_one(discs.played(first, flips), second, !alpha);
            if best > alpha {
                return best;
            }
        }
        let flips = self.geometry.flips(discs, second);
        if flips.any() { best.max(-self.last_one(discs.played(second, flips), first, !alpha)) } else { best }
    }

    #[inline(always)]
    fn last_one(&self, discs: Discs<G::Bits>, square: u32, alpha: i32) -> i32 {
        // The number of discs is odd, so somebody leads, and takes the square if nobody can play it.
        let lead = 2 * discs.own.count() as i32 + 1 - self.geometry.layout().squares() as i32;
        match self.geometry.last_flips(discs, square) as i32 {
            0 if lead + lead.signum() <= alpha => lead + lead.signum(),
            0 => match self.geometry.last_flips(discs.passed(), square) as i32 {
                0 => lead + lead.signum(),
                flips => lead - 2 * flips - 1,
            },
            flips => lead + 2 * flips + 1,
        }
    }
}
