//! [`Batch`] with AVX-512: the algorithms of the portable kernel, with a position in each lane.

use super::Avx512;
use super::eight::Eight;
use crate::rules::othello::portable::{INNER, SHIFTS, ends_of_runs};
use crate::rules::othello::{Batch, Discs, Layout, PLACES, Preferences, Successors};

impl Avx512 {
    /// The rays wrap round the board's sides, but no run of discs gets that far: it stops at the outer columns.
    #[inline(always)]
    fn flips_of_each(self, Discs { own, other }: Discs<Eight>, squares: Eight) -> Eight {
        let zero = self.splat(0);
        let mut flips = zero;
        for by in SHIFTS {
            let through = if by == 8 { other } else { other & INNER };
            let ray = (1..8).fold(0u64, |ray, steps| ray | 1 << (steps * by));
            let (up, down) = (self.splat(ray) << (squares & 63), self.splat(ray.reverse_bits()) >> (!squares & 63));
            let stops = up & !through;
            let anchors = [stops & (zero - stops) & own, (down & !through).highest() & own];
            flips = flips | (anchors[0].below() & up | (zero - anchors[1]) & down);
        }
        flips & other
    }

    #[inline(always)]
    fn in_each(self, discs: Discs<u64>) -> Discs<Eight> {
        Discs { own: self.splat(discs.own), other: self.splat(discs.other) }
    }

    #[inline(always)]
    fn played_in_each(self, discs: Discs<Eight>, squares: Eight, flips: Eight) -> Discs<Eight> {
        Discs { own: discs.other ^ flips, other: discs.own ^ self.splat(1) << (squares & 63) ^ flips }
    }
}

/// The positions as they are in some lanes, and after a pass in the rest.
#[inline(always)]
fn passed_unless(lanes: u8, Discs { own, other }: Discs<Eight>) -> Discs<Eight> {
    Discs { own: own.or_else(lanes, other), other: other.or_else(lanes, own) }
}

impl Batch<u64> for Avx512 {
    #[inline(always)]
    fn flips_of_few(self, layout: &Layout<u64>, discs: Discs<u64>) -> (u64, [u64; 8]) {
        let empty = layout.empty(discs);
        let flips = self.flips_of_each(self.in_each(discs), self.listed(empty));
        (self.among(empty, flips.any()), flips.words())
    }

    #[inline(always)]
    fn successors(
        self,
        layout: &Layout<u64>,
        discs: Discs<u64>,
        moves: u64,
        preferences: Preferences<u64>,
    ) -> Successors<u64> {
        let squares = self.listed(moves);
        let bits = self.splat(1) << (squares & 63);
        let flips = self.flips_of_each(self.in_each(discs), squares);
        let next = self.played_in_each(self.in_each(discs), squares, flips);
        let replies = ends_of_runs(next) & (bits ^ layout.empty(discs));

        let mut ranks = self.lanes([0, 1, 2, 3, 4, 5, 6, 7]);
        for (liked, penalty) in preferences.penalties() {
            ranks = ranks.or_else((bits & liked).any(), ranks + u64::from(penalty) * PLACES as u64);
        }
        let per_reply = u64::from((Preferences::<u64>::REPLY * PLACES as u32).ilog2());
        ranks = ranks + ((replies.count() + (replies & preferences.corners).count()) << per_reply);
        Successors {
            squares: squares.shorts(!0),
            flips: bytemuck::cast([flips.words(), [0; 8]]),
            replies: bytemuck::cast([replies.words(), [0; 8]]),
            ranks: ranks.shorts(((1u32 << moves.count_ones()) - 1) as u8),
        }
    }

    /// Each lane fills the squares in one order, and a pair of lanes shares the first move. The last pair is a copy.
    #[inline(always)]
    fn last_three(self, layout: &Layout<u64>, discs: Discs<u64>, alpha: i32) -> Option<bool> {
        const PARTNERS: [u64; 8] = [1, 0, 3, 2, 5, 4, 7, 6];
        const PAIRS: u8 = 0b0101_0101;
        let either = |lanes: u8| (lanes | lanes >> 1) & PAIRS;
        let empty = self.listed(layout.empty(discs));
        let first = empty.permuted([0, 0, 1, 1, 2, 2, 2, 2]);
        let second = empty.permuted([1, 2, 0, 2, 0, 1, 0, 1]);
        let third = empty.permuted([2, 1, 2, 0, 1, 0, 1, 0]);

        let flips = self.flips_of_each(self.in_each(discs), first);
        let legal_first = flips.any() & PAIRS;
        if legal_first == 0 {
            return None;
        }
        let after_one = self.played_in_each(self.in_each(discs), first, flips);

        // The opponent replies if they can on either square.
        let [theirs, ours] = [self.flips_of_each(after_one, second), self.flips_of_each(after_one.passed(), second)];
        let replied = (theirs | theirs.permuted(PARTNERS)).any();
        let flips = theirs.or_else(replied, ours);
        let legal_second = flips.any();
        let last = self.played_in_each(passed_unless(replied, after_one), second, flips);

        // The final discs of whoever is to move in `last`. A square that nobody can play goes to the leader.
        let [gained, lost] = [self.flips_of_each(last, third), self.flips_of_each(last.passed(), third)];
        let held = (last.own ^ gained.or_else(gained.any(), lost)).count();
        let squares = layout.squares() as i32;
        let held = (held + 1).or_else(gained.any() | !lost.any() & held.exceeds(squares / 2 - 1), held);
        let wins = held.or_else(replied, self.splat(squares as u64) - held).exceeds((alpha + squares) >> 1);

        let mut good = replied & !either(legal_second & !wins) | !replied & either(legal_second & wins);
        let ended = legal_first & !either(legal_second);
        if ended != 0 {
            let lead = after_one.other.count() - after_one.own.count();
            let margin = (lead + 2).or_else(lead.exceeds(0), (lead - 2).or_else(lead.any(), lead));
            good |= ended & margin.exceeds(alpha);
        }
        Some(good & legal_first != 0)
    }
}
