//! Wins in which every move of the attacker is a threat: by continuous fours (VCF), and by continuous fours and
//! threes (VCT). The attacker may overlook a move, but every defence is tried, so a win that is found is real.

use super::crossing::Threats;
use super::search::Search;
use super::tactics::Situation;
use crate::grid::{Point, PointSet, keys};
use crate::search::{Bound, Entry};

/// The longest run of fours tried at the horizon.
const MOST_FOURS: i32 = 12;
/// Keeps these results apart from the main search's in the table.
const SALT: u64 = keys::mix(!1);

/// The plies to a win, and its first move.
pub type Win = (i32, Point);

impl Search<'_> {
    /// From an open position, a win in which each four leads to the next. It is cheap enough to try at every leaf.
    #[inline]
    pub fn chain_of_fours(&mut self) -> Option<Win> {
        self.chain_fours(None, MOST_FOURS)
    }

    /// The fours that can lead somewhere. Where Black has a doubtful point, any four may force a stone onto it.
    #[inline]
    fn useful_fours(&self) -> Threats {
        let traps = self.board.present(!self.board.to_move()).has(Threats::DOUBTFUL);
        if traps { Threats::FOUR } else { Threats::FOUR_AND_MORE }
    }

    fn chain_fours(&mut self, last: Option<Point>, fours_left: i32) -> Option<Win> {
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
                        let win = self.chain_fours(Some(point), fours_left - 1);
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

    /// A win with at most this many threats before a closing chain of fours.
    pub fn win_by_threats(&mut self, threats_left: i32) -> Option<Win> {
        self.attack(Threats::FOUR | Threats::OPEN_THREE, threats_left)
    }

    /// A win by fours of any kind, in any order.
    pub fn win_by_fours(&mut self, fours_left: i32) -> Option<Win> {
        self.attack(Threats::FOUR, fours_left)
    }

    /// The first move of a win by threats that has been found before.
    pub fn stored_threat(&self) -> Option<Point> {
        let entry = self.table.get(self.threats_key(Threats::FOUR | Threats::OPEN_THREE))?;
        (entry.bound == Bound::AtLeast).then(|| Point::from_index(entry.best.into()))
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
            Situation::Open if left == 0 => return self.chain_of_fours(),
            Situation::Open => {}
        }
        let key = self.threats_key(kinds);
        match self.table.get(key) {
            Some(Entry { bound: Bound::AtLeast, score, best, .. }) => {
                return Some((score, Point::from_index(best.into())));
            }
            Some(Entry { depth, .. }) if depth >= left => return None,
            _ => {}
        }
        let mut win = self.chain_of_fours();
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
            let bound = if win.is_some() { Bound::AtLeast } else { Bound::AtMost };
            self.table.put(key, Entry { score, bound, depth: left, best: best.index() as u16 });
        }
        win
    }

    /// Shows the points that are allowed, the most promising first, for as long as `go_on` says.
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
