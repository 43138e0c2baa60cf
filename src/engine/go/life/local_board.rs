//! The region of a problem as bitboards, and the rules of play on it.

use super::region::Problem;
use crate::grid::{Bits, Color, Move, Point};
use crate::rules::Position;

/// A bit of a local board, or [`PASS`].
pub type LocalMove = u16;
pub const PASS: LocalMove = LocalMove::MAX;

/// The smallest rectangle around a region. Rows lie one bit further apart than they are long, so that a shift does not
/// carry a point into the next row.
#[derive(Clone, Copy)]
pub struct Window {
    column: usize,
    row: usize,
    stride: usize,
    rows: usize,
}

impl Window {
    pub fn around(problem: &Problem) -> Window {
        let span = |of: fn(Point) -> usize| {
            let places = || problem.region.points().map(of);
            places().min().zip(places().max()).expect("a region holds its target")
        };
        let (left, right) = span(Point::column);
        let (bottom, top) = span(Point::row);
        Window { column: left, row: bottom, stride: right - left + 2, rows: top - bottom + 1 }
    }

    pub fn bits(self) -> usize {
        self.stride * self.rows - 1
    }

    pub fn index(self, point: Point) -> LocalMove {
        ((point.row() - self.row) * self.stride + point.column() - self.column) as LocalMove
    }

    pub fn point(self, index: u32) -> Point {
        Point::at(self.column + index as usize % self.stride, self.row + index as usize / self.stride)
    }

    pub fn mv(self, mv: LocalMove) -> Move {
        if mv == PASS { Move::Pass } else { self.point(mv.into()).into() }
    }
}

/// What does not change in a problem.
pub struct LocalBoard<B> {
    pub window: Window,
    pub defender: Color,
    pub allows_suicide: bool,
    /// The points beside a wall of each player.
    pub defender_anchors: B,
    attacker_anchors: B,
    region: B,
    start: State<B>,
}

/// A position of a problem.
#[derive(Clone, Copy)]
pub struct State<B> {
    /// The points that still matter. The attacker's stones that join a wall leave it, and so does all that they cut off
    /// from the target.
    pub open: B,
    pub defender: B,
    pub attacker: B,
    /// Empty once it is captured.
    pub target: B,
    /// The point of a ko that has just been taken, or [`PASS`].
    pub ko: LocalMove,
    pub defender_moves: bool,
}

impl<B: Bits> State<B> {
    #[inline]
    pub fn empty(&self) -> B {
        self.open & !(self.defender | self.attacker)
    }

    #[inline]
    pub fn key(&self, seed: u64) -> u64 {
        let rest = u64::from(self.ko) << 1 | u64::from(self.defender_moves);
        // A point outside `open` is in both sets, which no other point is.
        (self.defender | !self.open).hash((self.attacker | !self.open).hash(crate::grid::keys::mix(seed ^ rest)))
    }

    #[inline]
    pub fn passed(&self) -> State<B> {
        State { ko: PASS, defender_moves: !self.defender_moves, ..*self }
    }
}

impl<B: Bits> LocalBoard<B> {
    pub fn new(problem: &Problem) -> LocalBoard<B> {
        let Problem { position, defender, region, .. } = problem;
        let window = Window::around(problem);
        let all = |wanted: &dyn Fn(Point) -> bool| {
            let points = region.points().filter(|&point| wanted(point));
            points.fold(B::EMPTY, |bits, point| bits | B::bit(window.index(point).into()))
        };
        let stones = |color: Color| all(&|point| position.cells()[point] == color.into());
        let anchors = |color: Color| {
            let is_wall = |next: Point| !region.contains(next) && position.cells()[next] == color.into();
            all(&|point| point.neighbours().into_iter().any(is_wall))
        };
        let ko = position.ko().filter(|&point| region.contains(point));
        let start = State {
            open: all(&|_| true),
            defender: stones(*defender),
            attacker: stones(!*defender),
            target: all(&|point| point == problem.target),
            ko: ko.map_or(PASS, |point| window.index(point)),
            defender_moves: position.to_move() == *defender,
        };
        let mut board = LocalBoard {
            window,
            defender: *defender,
            allows_suicide: problem.rule_set().allows_suicide,
            defender_anchors: anchors(*defender),
            attacker_anchors: anchors(!*defender),
            region: start.open,
            start,
        };
        board.start.target = board.flood(start.target, start.defender);
        board
    }

    /// The first position. A ko binds only the player whose turn it really is.
    pub fn start(&self, defender_moves: bool) -> State<B> {
        if self.start.defender_moves == defender_moves { self.start } else { self.start.passed() }
    }

    /// The stones of the region. What the attacker has cut off counts as filled.
    pub fn stones(&self, state: &State<B>) -> Vec<(Color, Point)> {
        let of = |color: Color, stones: B| stones.indices().map(move |index| (color, self.window.point(index)));
        of(self.defender, state.defender)
            .chain(of(!self.defender, state.attacker | self.region & !state.open))
            .collect()
    }

    /// The empty points that are worth a try. Those between the target and a wall alone are all alike: the attacker
    /// needs only one of them, and the defender does better to pass.
    #[inline(always)]
    pub fn moves(&self, state: &State<B>) -> B {
        let beside_others = self.around(state.open ^ state.target) | self.defender_anchors;
        let mut liberties = state.empty() & self.beside_attackers_wall(state) & !beside_others;
        if !state.defender_moves {
            liberties.pop();
        }
        state.empty() ^ liberties
    }

    /// The neighbours of some points. They may lie outside the region.
    #[inline(always)]
    pub fn around(&self, points: B) -> B {
        let stride = self.window.stride as u32;
        points << 1 | points >> 1 | points << stride | points >> stride
    }

    /// Some points and the eight around each.
    #[inline(always)]
    pub fn square(&self, points: B) -> B {
        let (row, stride) = (points | points << 1 | points >> 1, self.window.stride as u32);
        row | row << stride | row >> stride
    }

    /// What is connected to `seeds` through `within`.
    #[inline(always)]
    pub fn flood(&self, mut seeds: B, within: B) -> B {
        loop {
            let grown = seeds | self.around(seeds) & within;
            if grown == seeds {
                return seeds;
            }
            seeds = grown;
        }
    }

    /// The connected parts of a set.
    #[inline(always)]
    pub fn parts(&self, mut points: B) -> impl Iterator<Item = B> {
        std::iter::from_fn(move || {
            let part = self.flood(B::bit({ points }.pop()?), points);
            points = points ^ part;
            Some(part)
        })
    }

    /// The open points on which the attacker's stone would join a wall.
    #[inline(always)]
    pub fn beside_attackers_wall(&self, state: &State<B>) -> B {
        (self.attacker_anchors | self.around(self.region & !state.open)) & state.open
    }

    /// The chain through `stone`, if none of its stones is among those that `breathe`.
    #[inline(always)]
    fn smothered(&self, mut stone: B, stones: B, breathe: B) -> B {
        while !(stone & breathe).any() {
            let grown = stone | self.around(stone) & stones;
            if grown == stone {
                return stone;
            }
            stone = grown;
        }
        B::EMPTY
    }

    /// The position after a move on an empty point, even on that of a ko; `None` for a forbidden suicide.
    #[inline(always)]
    pub fn play(&self, state: &State<B>, point: u32) -> Option<State<B>> {
        let stone = B::bit(point);
        let sides = self.around(stone) & state.open;
        let wall = self.beside_attackers_wall(state);
        // No stone of the attacker that is still open touches a wall.
        let (mut own, mut enemy, own_anchors, enemy_anchors) = match state.defender_moves {
            true => (state.defender | stone, state.attacker, self.defender_anchors, B::EMPTY),
            false => (state.attacker | stone, state.defender, wall, self.defender_anchors),
        };
        let breathe = self.around(state.empty() ^ stone);
        let mut captured = B::EMPTY;
        for side in (sides & enemy & !breathe).indices() {
            captured = captured | self.smothered(B::bit(side), enemy, breathe | enemy_anchors);
        }
        enemy = enemy ^ captured;
        let mut next = state.passed();
        if !captured.any() {
            let lost = self.smothered(stone, own, breathe | own_anchors);
            if lost.any() && (!self.allows_suicide || lost == stone) {
                return None;
            }
            own = own ^ lost;
        } else if captured.count() == 1 && sides & !enemy == captured && !(stone & own_anchors).any() {
            next.ko = captured.pop().map_or(PASS, |point| point as LocalMove);
        }
        (next.defender, next.attacker) = if state.defender_moves { (own, enemy) } else { (enemy, own) };
        next.target = next.target & next.defender;
        if state.defender_moves {
            if (sides & next.target).any() {
                next.target = self.flood(next.target | stone, next.defender);
            }
        } else if (stone & wall).any() && next.target.any() {
            next.open = self.flood(next.target, next.open ^ self.flood(stone, next.attacker));
            next.defender = next.defender & next.open;
            next.attacker = next.attacker & next.open;
        }
        Some(next)
    }
}
