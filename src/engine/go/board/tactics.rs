//! Tactical reading for playouts and priors: ataris, simple ladders, self-atari and nakade.

use std::ops::Deref;

use super::{Board, Liberties};
use crate::grid::{Cell, Point};

/// A few distinct points, without allocation. Any beyond its room are dropped.
#[derive(Clone, Copy)]
pub struct PointList {
    points: [Point; 15],
    len: u16,
}

impl PointList {
    pub const EMPTY: PointList = PointList { points: [Point::NOWHERE; 15], len: 0 };

    #[inline]
    pub fn add(&mut self, point: Point) {
        if usize::from(self.len) < self.points.len() && !self.contains(&point) {
            self.points[usize::from(self.len)] = point;
            self.len += 1;
        }
    }

    pub fn retain(&mut self, keep: impl Fn(Point) -> bool) {
        let all = std::mem::replace(self, PointList::EMPTY);
        all.iter().filter(|&&point| keep(point)).for_each(|&point| self.add(point));
    }
}

impl Deref for PointList {
    type Target = [Point];

    #[inline]
    fn deref(&self) -> &[Point] {
        &self.points[..usize::from(self.len)]
    }
}

impl Board {
    /// The liberties of a chain that has exactly two.
    #[inline]
    pub fn two_liberties(&self, stone: Point) -> Option<[Point; 2]> {
        let liberties = self.liberties(stone);
        if liberties.pseudo_count() > 8 || liberties.in_atari() {
            return None;
        }
        // Take one liberty out of the sums, as often as the chain touches it. What is left must be an atari.
        let first = self.stones(stone).flat_map(Point::neighbours).find(|&next| self.cell(next) == Cell::Empty)?;
        let touching = first.neighbours().into_iter().filter(|&next| self.chain(next) == self.chain(stone));
        let rest = touching.fold(liberties, |rest, _| rest - Liberties::of(first));
        rest.in_atari().then(|| [first, rest.last()])
    }

    #[inline]
    pub fn empty_neighbours(&self, point: Point) -> usize {
        point.neighbours().into_iter().filter(|&next| self.cell(next) == Cell::Empty).count()
    }

    /// If a legal move captures nothing and leaves its own chain in atari: that chain's size and last liberty.
    #[inline]
    pub fn self_atari(&self, point: Point) -> Option<(usize, Point)> {
        if self.empty_neighbours(point) >= 2 {
            return None;
        }
        let mut liberties = Liberties::default();
        let mut stones = 1;
        let neighbours = point.neighbours();
        for (side, next) in neighbours.into_iter().enumerate() {
            if self.cell(next) == Cell::Empty {
                liberties = liberties + Liberties::of(next);
            } else if self.cell(next) == self.own() {
                if neighbours[..side].iter().all(|&earlier| self.chain(earlier) != self.chain(next)) {
                    liberties = liberties + self.liberties(next);
                    stones += self.chain_size(next);
                }
                liberties = liberties - Liberties::of(point);
            } else if self.cell(next) == self.enemy() && self.liberties(next).in_atari() {
                return None;
            }
        }
        liberties.in_atari().then(|| (stones, liberties.last()))
    }

    /// Whether a move is legal and does not put its own stones in atari.
    #[inline]
    pub fn is_safe(&self, point: Point) -> bool {
        self.is_legal(point) && self.self_atari(point).is_none()
    }

    /// Whether a legal move throws stones away for nothing. A sacrifice makes sense as a throw-in, or if its
    /// capture leaves room for only one eye. Refusing the rest is what lets a seki survive a playout.
    #[inline]
    pub fn is_bad_self_atari(&self, point: Point) -> bool {
        let Some((stones @ 2.., liberty)) = self.self_atari(point) else { return false };
        if stones > 6 || !liberty.neighbours().iter().any(|&next| self.cell(next) == self.enemy()) {
            return true;
        }
        let mut shape = PointList::EMPTY;
        shape.add(point);
        for next in point.neighbours().into_iter().filter(|&next| self.cell(next) == self.own()) {
            self.stones(next).for_each(|stone| shape.add(stone));
        }
        !is_nakade_shape(&shape)
    }

    /// Adds the moves that get an own chain out of atari: capturing a neighbour, or extending.
    #[inline]
    pub fn add_rescues(&self, stone: Point, moves: &mut PointList) {
        for next in self.stones(stone).flat_map(Point::neighbours) {
            if self.cell(next) == self.enemy() && self.liberties(next).in_atari() {
                let capture = self.liberties(next).last();
                if self.is_legal(capture) {
                    moves.add(capture);
                }
            }
        }
        let extension = self.liberties(stone).last();
        if self.is_safe(extension) {
            moves.add(extension);
        }
    }

    /// Whether playing on `liberty` would give a chain more room than it has.
    #[inline]
    pub fn gains_liberties(&self, stone: Point, liberty: Point) -> bool {
        let joins = |next: Point| {
            self.cell(next) == self.cell(stone)
                && self.chain(next) != self.chain(stone)
                && !self.liberties(next).in_atari()
        };
        self.empty_neighbours(liberty) >= 2 || liberty.neighbours().into_iter().any(joins)
    }

    /// The vital point of a small empty region that only the opponent surrounds, around `start` (nakade).
    pub fn vital_point(&self, start: Point) -> Option<Point> {
        let mut region = PointList::EMPTY;
        region.add(start);
        let mut done = 0;
        while let Some(point) = region.get(done).copied() {
            for next in point.neighbours() {
                if self.cell(next) == self.own() {
                    return None;
                } else if self.cell(next) == Cell::Empty {
                    region.add(next);
                }
            }
            if region.len() > 6 {
                return None;
            }
            done += 1;
        }
        let centre = region.iter().copied().max_by_key(|&point| links(&region, point));
        centre.filter(|_| region.len() >= 3 && is_nakade_shape(&region))
    }

    /// Whether the chain of a stone just played, left with two liberties, dies in a ladder.
    pub fn runs_into_ladder(&self, point: Point) -> bool {
        let mut board = self.clone();
        board.play(point.into());
        board.ladder_catches(point, &mut 80)
    }

    /// Whether this atari on an enemy chain with two liberties captures it in a ladder.
    pub fn starts_ladder(&self, prey: Point, atari: Point) -> bool {
        self.atari_works(prey, atari, &mut 80)
    }

    /// The hunter is to move. `steps` bounds the reading; an unread ladder counts as an escape.
    fn ladder_catches(&self, prey: Point, steps: &mut u32) -> bool {
        self.liberties(prey).in_atari()
            || self
                .two_liberties(prey)
                .is_some_and(|both| both.iter().any(|&atari| self.atari_works(prey, atari, steps)))
    }

    fn atari_works(&self, prey: Point, atari: Point, steps: &mut u32) -> bool {
        let elsewhere = self.two_liberties(prey).and_then(|both| both.into_iter().find(|&other| other != atari));
        let runs_free =
            |exit: Point| exit.neighbours().iter().filter(|&&p| p != atari && self.cell(p) == Cell::Empty).count() >= 3;
        if *steps == 0 || !self.is_legal(atari) || elsewhere.is_none_or(runs_free) {
            return false;
        }
        *steps -= 1;
        let mut board = Box::new(self.clone());
        board.play(atari.into());
        let mut rescues = PointList::EMPTY;
        board.add_rescues(prey, &mut rescues);
        match rescues[..] {
            _ if !board.liberties(prey).in_atari() => false,
            [] => true,
            [extension] if Some(extension) == elsewhere => {
                board.play(extension.into());
                board.ladder_catches(prey, steps)
            }
            _ => false,
        }
    }
}

fn links(shape: &[Point], point: Point) -> usize {
    point.neighbours().iter().filter(|next| shape.contains(next)).count()
}

/// Whether an eye space of up to six points can be reduced to one eye: all its points touch one of them, except
/// for one that completes a square.
pub fn is_nakade_shape(shape: &[Point]) -> bool {
    let most_links = shape.iter().map(|&point| links(shape, point)).max().unwrap_or(0);
    let has_square = shape.iter().map(|&point| links(shape, point)).sum::<usize>() == 2 * shape.len();
    most_links + 1 + usize::from(has_square) >= shape.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::go::board::tests::{pictured, position};
    use crate::rules::testing::{point, random_game, rules};
    use crate::rules::{Position, go};

    #[test]
    fn liberty_shortcuts_agree_with_playing_and_counting() {
        let mut two_liberty_chains = 0;
        let mut self_ataris = 0;
        for seed in 0..60 {
            let slow = position(&random_game(rules("japanese 7"), 20 + seed as usize, seed));
            let board = Board::from(&slow);
            for chain in go::regions(slow.cells(), slow.size()).iter().filter(|chain| chain.cell != Cell::Empty) {
                let mut found = board.two_liberties(chain.points[0]).map(Vec::from);
                two_liberty_chains += usize::from(found.is_some());
                found.iter_mut().for_each(|both| both.sort());
                assert_eq!(found, Some(chain.border(slow.cells(), Cell::Empty)).filter(|all| all.len() == 2));
            }
            for &point in board.empties().iter().filter(|&&point| board.is_legal(point)) {
                let mut after = board.clone();
                after.play(point.into());
                let in_atari = after.state().captured == 0 && after.liberties(point).in_atari();
                self_ataris += usize::from(in_atari);
                assert_eq!(
                    board.self_atari(point),
                    in_atari.then(|| (after.chain_size(point), after.liberties(point).last()))
                );
            }
        }
        assert!(two_liberty_chains > 10 && self_ataris > 10, "{two_liberty_chains} {self_ataris}");
    }

    #[test]
    fn a_ladder_works_until_a_stone_breaks_it() {
        let ladder = pictured("....... ....... ....... ....... .XO.... ..XX... .......");
        assert!(ladder.starts_ladder(point("c3"), point("c4")));
        assert!(!ladder.starts_ladder(point("c3"), point("d3")));
        let broken = pictured("....... ....... .....O. ....... .XO.... ..XX... .......");
        assert!(!broken.starts_ladder(point("c3"), point("c4")));
    }

    #[test]
    fn three_in_a_row_has_a_vital_point_and_four_has_none() {
        assert_eq!(pictured("..... OOOO. ...O.").vital_point(point("a1")), Some(point("b1")));
        assert_eq!(pictured("..... OOOOO ....O").vital_point(point("a1")), None);
    }

    #[test]
    fn only_killing_shapes_are_worth_a_sacrifice() {
        assert!(!pictured("...... OOOOO. .XX.O.").is_bad_self_atari(point("a1")));
        assert!(pictured("...... OOOOOO .XXX.O").is_bad_self_atari(point("a1")));
    }
}
