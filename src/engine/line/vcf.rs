//! Victory by continuous fours (VCF). The attacker may overlook a four, but every answer is tried, so a win that is
//! found is real.

use super::crossing::Threats;
use super::search::Search;
use super::tactics::Situation;
use crate::grid::{Point, PointSet, keys};
use crate::search::{Bound, Entry};

/// The longest run of fours in a quick VCF.
const MAX_QUICK_DEPTH: i32 = 12;
/// The most fours that it plays in all, which bounds the work at each leaf of the main search.
const MAX_QUICK_NODES: u64 = 300;
/// Keeps these results apart from the other searches' in the transposition table.
const SALT: u64 = keys::mix(!1);

/// The plies to a win, and its first move.
pub type Win = (i32, Point);

/// The limits of a quick VCF.
#[derive(Clone, Copy)]
struct Quick {
    /// The four before, to which the next must be linked.
    last: Option<Point>,
    fours_left: i32,
    /// The meter's reading at which it gives up.
    end: u64,
    /// Whether it keeps to the letter: every linked four is tried, and a double three is no last move.
    is_strict: bool,
}

impl Search<'_> {
    /// From an open position, a VCF in which each four leads to the next, and which may end in a double three. It is
    /// cheap enough to try at every leaf.
    #[inline]
    pub fn quick_vcf(&mut self) -> Option<Win> {
        self.board.present(self.board.to_move()).has(self.useful_fours()).then(|| self.begin_quick_vcf(false))?
    }

    /// The same without the first test. A strict one tries any linked fours, and ends in no double three.
    pub fn begin_quick_vcf(&mut self, is_strict: bool) -> Option<Win> {
        let end = self.meter.nodes() + MAX_QUICK_NODES;
        self.extend_vcf(Quick { last: None, fours_left: MAX_QUICK_DEPTH, end, is_strict })
    }

    /// The fours that can lead somewhere. Where a point may be forbidden to Black, any four may force a stone onto it.
    #[inline]
    fn useful_fours(&self) -> Threats {
        let traps = self.board.present(!self.board.to_move()).has(Threats::MAYBE_FORBIDDEN);
        if traps { Threats::FOUR } else { Threats::FOUR_AND_MORE }
    }

    /// The fours of these classes that the attacker is free to play, or else the result.
    #[inline]
    fn fours(&self, classes: Threats, is_strict: bool) -> Result<PointSet, Option<Win>> {
        let own = self.board.to_move();
        let is_four = |&point: &Point| self.board.threats(own, point).has(Threats::FOUR);
        match self.board.situation() {
            Situation::Won(plies) if plies < 5 || !is_strict || self.board.present(own).has(Threats::FOUR_THREE) => {
                Err(Some((plies, self.board.winning_point())))
            }
            Situation::MustBlock(blocks) => Ok(blocks.points().filter(is_four).collect()),
            Situation::Open | Situation::Won(_) if self.board.present(own).has(classes) => {
                Ok(self.board.points_with(own, classes))
            }
            _ => Err(None),
        }
    }

    fn extend_vcf(&mut self, quick: Quick) -> Option<Win> {
        let fours = match self.fours(if quick.is_strict { Threats::FOUR } else { self.useful_fours() }, quick.is_strict)
        {
            Ok(fours) => Some(fours).filter(|_| quick.fours_left > 0)?,
            Err(result) => return result,
        };
        fours.points().find_map(|point| {
            let is_linked = quick.last.is_none_or(|last| self.board.are_linked(point, last));
            let next = Quick { last: Some(point), fours_left: quick.fours_left - 1, ..quick };
            (is_linked && self.meter.nodes() < quick.end)
                .then(|| self.try_four(point, |search| search.extend_vcf(next)))?
        })
    }

    /// The win that a four begins, if `go_on` finds one after each block.
    #[inline]
    fn try_four(&mut self, point: Point, go_on: impl Fn(&mut Self) -> Option<Win>) -> Option<Win> {
        (self.board.allows(self.board.to_move(), point) && self.meter.visit()).then_some(())?;
        self.board.play(point);
        let plies = match self.board.situation() {
            Situation::Lost(plies) => Some(plies),
            Situation::MustBlock(blocks) => blocks.points().try_fold(0, |longest, block| {
                self.board.play(block);
                let win = go_on(self);
                self.board.undo();
                Some((win?.0 + 1).max(longest))
            }),
            _ => None,
        };
        self.board.undo();
        Some((plies? + 1, point))
    }

    /// A VCF with at most this many fours of any kind, before a quick one. The transposition table merges their orders.
    pub fn vcf(&mut self, fours_left: i32) -> Option<Win> {
        let fours = match self.fours(Threats::FOUR, true) {
            Ok(fours) => Some(fours).filter(|fours| !fours.is_empty())?,
            Err(result) => return result,
        };
        let key = self.board.key() ^ SALT;
        match self.table.probe(key) {
            Some(Entry { bound: Bound::Lower, score, hash_move, .. }) => {
                return Some((score, Point::from_index(hash_move.into())));
            }
            Some(Entry { depth, .. }) if depth >= fours_left => return None,
            _ => {}
        }
        let win = self.begin_quick_vcf(true).or_else(|| {
            let fours = (fours_left > 0).then(|| self.by_policy(fours))?;
            fours.into_iter().find_map(|point| self.try_four(point, |search| search.vcf(fours_left - 1)))
        });
        if !self.meter.stopped() {
            let (score, best) = win.unwrap_or((0, Point::NOWHERE));
            let bound = if win.is_some() { Bound::Lower } else { Bound::Upper };
            self.table.store(key, Entry { score, bound, depth: fours_left, hash_move: best.index() as u16 });
        }
        win
    }
}
