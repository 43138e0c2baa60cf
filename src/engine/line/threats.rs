//! Threat search: victory by continuous fours (VCF), and by continuous threats, which are fours and open threes (VCT).
//!
//! The attacker may overlook a move, but every defence is tried, so a win that is found is real.

use super::crossing::Threats;
use super::search::Search;
use super::tactics::Situation;
use crate::grid::{Point, PointSet, keys};
use crate::search::{Bound, Entry};

/// The longest run of fours tried at the horizon.
const MAX_QUICK_VCF_DEPTH: i32 = 12;
/// Keeps these results apart from the main search's in the transposition table.
const SALT: u64 = keys::mix(!1);

/// The plies to a win, and its first move.
pub type Win = (i32, Point);

impl Search<'_> {
    /// From an open position, a VCF in which each four leads to the next. It is cheap enough to try at every leaf.
    #[inline]
    pub fn quick_vcf(&mut self) -> Option<Win> {
        self.extend_vcf(None, MAX_QUICK_VCF_DEPTH)
    }

    /// The fours that can lead somewhere. Where a point may be forbidden to Black, any four may force a stone onto it.
    #[inline]
    fn useful_fours(&self) -> Threats {
        let traps = self.board.present(!self.board.to_move()).has(Threats::MAYBE_FORBIDDEN);
        if traps { Threats::FOUR } else { Threats::FOUR_AND_MORE }
    }

    fn extend_vcf(&mut self, last: Option<Point>, fours_left: i32) -> Option<Win> {
        let own = self.board.to_move();
        let fours = match self.board.situation() {
            Situation::Won(plies) => return Some((plies, Point::NOWHERE)),
            Situation::MustBlock(point) if self.board.threats(own, point).has(Threats::FOUR) => {
                PointSet::from_iter([point])
            }
            Situation::Open if fours_left > 0 && self.board.present(own).has(self.useful_fours()) => {
                self.board.points_with(own, self.useful_fours())
            }
            _ => return None,
        };
        for point in fours.points() {
            if last.is_none_or(|last| self.builds_on(point, last))
                && self.board.allows(own, point)
                && self.meter.visit()
            {
                self.board.play(point);
                let plies = match self.board.situation() {
                    Situation::Lost(plies) => Some(plies),
                    Situation::MustBlock(block) => {
                        self.board.play(block);
                        let win = self.extend_vcf(Some(point), fours_left - 1);
                        self.board.undo();
                        win.map(|(plies, _)| plies + 1)
                    }
                    _ => None,
                };
                self.board.undo();
                if let Some(plies) = plies {
                    return Some((plies + 1, point));
                }
            }
        }
        None
    }

    /// Whether two points lie close enough on one line to be part of one five.
    #[inline]
    fn builds_on(&self, point: Point, last: Point) -> bool {
        let (columns, rows) = (point.column().abs_diff(last.column()), point.row().abs_diff(last.row()));
        (columns == 0 || rows == 0 || columns == rows) && columns.max(rows) < self.board.goal().length
    }

    /// A VCT with at most this many threats before a closing VCF.
    pub fn vct(&mut self, threats_left: i32) -> Option<Win> {
        self.attack(Threats::FOUR | Threats::OPEN_THREE, threats_left)
    }

    /// A VCF by fours of any kind, in any order.
    pub fn vcf(&mut self, fours_left: i32) -> Option<Win> {
        self.attack(Threats::FOUR, fours_left)
    }

    /// The first move of a VCT that has been found before.
    pub fn stored_vct_move(&self) -> Option<Point> {
        let entry = self.table.probe(self.threats_key(Threats::FOUR | Threats::OPEN_THREE))?;
        (entry.bound == Bound::Lower).then(|| Point::from_index(entry.hash_move.into()))
    }

    fn threats_key(&self, kinds: Threats) -> u64 {
        self.board.key() ^ SALT ^ u64::from(kinds.0)
    }

    fn attack(&mut self, kinds: Threats, left: i32) -> Option<Win> {
        let own = self.board.to_move();
        match self.board.situation() {
            _ if !self.meter.visit() => return None,
            Situation::Won(plies) => return Some((plies, self.board.winning_point())),
            Situation::MustBlock(point) => return self.try_threat(point, kinds, left),
            Situation::Lost(_) | Situation::Drawn => return None,
            Situation::Open if left == 0 => return self.quick_vcf(),
            Situation::Open => {}
        }
        let key = self.threats_key(kinds);
        match self.table.probe(key) {
            Some(Entry { bound: Bound::Lower, score, hash_move: best, .. }) => {
                return Some((score, Point::from_index(best.into())));
            }
            Some(Entry { depth, .. }) if depth >= left => return None,
            _ => {}
        }
        let mut win = self.quick_vcf();
        if win.is_none() {
            let points = self.board.points_with(own, kinds);
            let points = self.board.defences().map_or(points, |defences| defences.intersection(&points));
            self.try_each(points, |search, point| {
                win = search.try_threat(point, kinds, left - 1);
                win.is_none()
            });
        }
        if !self.meter.stopped() {
            let (score, best) = win.unwrap_or((0, Point::NOWHERE));
            let bound = if win.is_some() { Bound::Lower } else { Bound::Upper };
            self.table.store(key, Entry { score, bound, depth: left, hash_move: best.index() as u16 });
        }
        win
    }

    /// Shows the points that are allowed, in the policy's order, for as long as `go_on` says.
    fn try_each(&mut self, points: PointSet, mut go_on: impl FnMut(&mut Self, Point) -> bool) {
        let mut list = self.ordering.begin(None);
        self.ordering.add(&mut list, points, &self.board, &mut self.evaluator);
        while let Some((point, _)) = self.ordering.next(&mut list, &self.board) {
            if self.board.allows(self.board.to_move(), point) && !go_on(self, point) {
                break;
            }
        }
        self.ordering.end(list);
    }

    /// The win that a move begins, if it is a threat and every defence fails.
    fn try_threat(&mut self, point: Point, kinds: Threats, left: i32) -> Option<Win> {
        self.board.play(point);
        let refute = |search: &mut Self, defence: Point| {
            search.board.play(defence);
            let win = search.attack(kinds, left);
            search.board.undo();
            win.map(|(plies, _)| plies + 1)
        };
        let plies = match self.board.situation() {
            Situation::Lost(plies) => Some(plies),
            Situation::MustBlock(block) => refute(self, block),
            Situation::Open => self.board.defences().and_then(|defences| {
                let mut longest = Some(4);
                self.try_each(defences, |search, defence| {
                    longest = longest.zip(refute(search, defence)).map(|(longest, plies)| plies.max(longest));
                    longest.is_some()
                });
                longest
            }),
            Situation::Won(_) | Situation::Drawn => None,
        };
        self.board.undo();
        plies.map(|plies| (plies + 1, point))
    }
}
