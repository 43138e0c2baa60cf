//! The fast board, with pseudo-liberties: quick to copy and to play on, with no undo and only simple ko.
//!
//! `tactics`, `ladders` and `pass_alive` read a position from this board alone.

pub mod ladders;
pub mod pass_alive;
pub mod tactics;

use std::ops::{Add, Sub};

use crate::grid::{Cell, Color, Move, Point, PointMap, Size};
use crate::rules::{Position, go};

/// A chain's pseudo-liberties: an empty point counts once for each stone that it touches.
///
/// Their number, the sum of their indices and the sum of the squares share one word, so that one addition updates
/// all three. The liberties are all the same point exactly when `count * squares == sum * sum`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Liberties(u64);

impl Liberties {
    #[inline]
    pub fn of(point: Point) -> Liberties {
        let index = point.index() as u64;
        Liberties(1 | index << 12 | (index * index) << 33)
    }

    #[inline]
    pub fn pseudo_count(self) -> u64 {
        self.0 & 0xFFF
    }

    #[inline]
    fn sum(self) -> u64 {
        self.0 >> 12 & 0x1F_FFFF
    }

    /// Whether there is at most one real liberty.
    #[inline]
    pub fn in_atari(self) -> bool {
        self.pseudo_count() * (self.0 >> 33) == self.sum() * self.sum()
    }

    /// The liberty of a chain in atari.
    #[inline]
    pub fn last(self) -> Point {
        Point::from_index((self.sum() as u32 / (self.pseudo_count() as u32).max(1)) as usize)
    }
}

impl Add for Liberties {
    type Output = Liberties;

    #[inline]
    fn add(self, other: Liberties) -> Liberties {
        Liberties(self.0.wrapping_add(other.0))
    }
}

impl Sub for Liberties {
    type Output = Liberties;

    #[inline]
    fn sub(self, other: Liberties) -> Liberties {
        Liberties(self.0.wrapping_sub(other.0))
    }
}

/// A point's place in its chain.
#[derive(Clone, Copy)]
struct Link {
    /// The stone that stands for the chain. An empty or edge point is its own head, and its liberties mean nothing.
    head: Point,
    /// The next stone, round a ring.
    next: Point,
    /// At a head, the number of stones.
    stones: u16,
    /// At an empty point, its place in `empties`.
    slot: u16,
}

/// What is small about a position.
#[derive(Clone, Copy)]
pub struct State {
    pub to_move: Color,
    /// Points are [`Point::NOWHERE`] when there is no ko, or the move was a pass.
    pub ko: Point,
    pub last: Point,
    pub before_last: Point,
    /// How many stones the last move captured.
    pub captured: u16,
    empty_count: usize,
}

#[derive(Clone)]
pub struct Board {
    size: Size,
    state: State,
    cells: PointMap<Cell>,
    links: PointMap<Link>,
    liberties: PointMap<Liberties>,
    empties: [Point; Point::INDICES],
}

impl From<&go::Board> for Board {
    fn from(position: &go::Board) -> Board {
        let size = position.size();
        let nowhere = Point::NOWHERE;
        let mut board = Board {
            size,
            state: State {
                to_move: Color::Black,
                ko: nowhere,
                last: nowhere,
                before_last: nowhere,
                captured: 0,
                empty_count: 0,
            },
            cells: PointMap::empty_board(size),
            links: PointMap::filled(Link { head: nowhere, next: nowhere, stones: 0, slot: 0 }),
            liberties: PointMap::filled(Liberties::default()),
            empties: [nowhere; Point::INDICES],
        };
        size.points().for_each(|point| board.vacate(point));
        // Every chain of a legal position has a liberty, so no order of placing its stones captures any.
        for (color, point) in position.stones() {
            board.state.to_move = color;
            board.place(point);
        }
        let ko = position.ko().unwrap_or(nowhere);
        let last = position.last_point().unwrap_or(nowhere);
        board.state = State { to_move: position.to_move(), ko, last, before_last: nowhere, ..board.state };
        board
    }
}

impl Board {
    /// Becomes a copy of a board of the same size.
    #[inline]
    pub fn copy_from(&mut self, other: &Board) {
        self.state = other.state;
        self.cells.copy_from(&other.cells, self.size);
        self.links.copy_from(&other.links, self.size);
        self.liberties.copy_from(&other.liberties, self.size);
        self.empties[..other.state.empty_count].copy_from_slice(other.empties());
    }

    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    #[inline]
    pub fn own(&self) -> Cell {
        self.state.to_move.into()
    }

    #[inline]
    pub fn enemy(&self) -> Cell {
        (!self.state.to_move).into()
    }

    #[inline]
    pub fn cell(&self, point: Point) -> Cell {
        self.cells[point]
    }

    #[inline]
    pub fn empties(&self) -> &[Point] {
        &self.empties[..self.state.empty_count]
    }

    /// The stone that stands for a stone's chain.
    #[inline]
    pub fn chain(&self, stone: Point) -> Point {
        self.links[stone].head
    }

    #[inline]
    pub fn liberties(&self, stone: Point) -> Liberties {
        self.liberties[self.chain(stone)]
    }

    #[inline]
    pub fn chain_size(&self, stone: Point) -> usize {
        usize::from(self.links[self.chain(stone)].stones)
    }

    #[inline]
    pub fn stones(&self, start: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(start), move |&stone| Some(self.links[stone].next).filter(|&next| next != start))
    }

    /// One bit for each kind of cell among these points.
    #[inline]
    fn kinds(&self, points: [Point; 4]) -> u8 {
        points.into_iter().fold(0, |kinds, point| kinds | 1 << self.cells[point] as u8)
    }

    /// Whether the side to move may play on an empty point.
    #[inline]
    pub fn is_legal(&self, point: Point) -> bool {
        let gives_a_liberty = |next: Point| {
            self.cells[next] != Cell::Edge && (self.cells[next] == self.own()) != self.liberties(next).in_atari()
        };
        self.kinds(point.neighbours()) & 1 << Cell::Empty as u8 != 0
            || (point != self.state.ko && point.neighbours().into_iter().any(gives_a_liberty))
    }

    /// Whether an empty point is an eye of the side to move that the opponent has not made false.
    #[inline]
    pub fn is_own_eye(&self, point: Point) -> bool {
        let sides = self.kinds(point.neighbours());
        let spoilers = || point.diagonals().into_iter().filter(|&corner| self.cells[corner] == self.enemy()).count();
        sides & !(1 << Cell::Edge as u8) == 1 << self.own() as u8
            && spoilers() + usize::from(sides >> Cell::Edge as u8) < 2
    }

    /// Who has a point at the end of a playout: its stone's colour, or the only colour around it.
    #[inline]
    pub fn owner(&self, point: Point) -> Option<Color> {
        self.cells[point].stone().or_else(|| match self.kinds(point.neighbours()) >> 1 & 3 {
            1 => Some(Color::Black),
            2 => Some(Color::White),
            _ => None,
        })
    }

    /// Black's area less White's at the end of a playout.
    pub fn area_lead(&self) -> i32 {
        let stones = self.cells.count(Cell::Black, self.size) as i32 - self.cells.count(Cell::White, self.size) as i32;
        stones + self.empties().iter().map(|&point| self.owner(point).map_or(0, Color::sign)).sum::<i32>()
    }

    /// Plays a legal move.
    #[inline]
    pub fn play(&mut self, mv: Move) {
        let last = mv.packed();
        self.state = State { ko: Point::NOWHERE, last, before_last: self.state.last, captured: 0, ..self.state };
        if let Move::Place(point) = mv {
            self.place(point);
        }
        self.state.to_move = !self.state.to_move;
    }

    /// Plays on any empty point. A chain that the move leaves without liberties comes off.
    pub fn play_even_suicide(&mut self, mv: Move) {
        self.play(mv);
        if let Some(point) = mv.point().filter(|&point| self.liberties(point).pseudo_count() == 0) {
            self.capture(point);
        }
    }

    /// Lets a player move, whoever moved last. The ko stays as it is.
    pub fn give_turn(&mut self, player: Color) {
        self.state.to_move = player;
    }

    pub fn lift_ko(&mut self) {
        self.state.ko = Point::NOWHERE;
    }

    #[inline]
    fn place(&mut self, point: Point) {
        let (own, enemy) = (self.own(), self.enemy());
        self.state.empty_count -= 1;
        let slot = self.links[point].slot;
        let moved = self.empties[self.state.empty_count % Point::INDICES];
        self.empties[usize::from(slot) % Point::INDICES] = moved;
        self.links[moved].slot = slot;
        self.cells[point] = own;
        self.links[point] = Link { head: point, next: point, stones: 1, slot };

        // Bit masks in place of branches, which a random game would mispredict.
        let mut liberties = Liberties::default();
        let mut friends = 0u32;
        let mut captures = 0u32;
        for (side, next) in point.neighbours().into_iter().enumerate() {
            let cell = self.cells[next];
            let head = self.links[next].head;
            let left = self.liberties[head] - Liberties::of(point);
            self.liberties[head] = left;
            liberties.0 += Liberties::of(next).0 * u64::from(cell == Cell::Empty);
            friends |= u32::from(cell == own) << side;
            captures |= u32::from((cell == enemy) & (left.0 == 0)) << side;
        }
        self.liberties[point] = liberties;
        let could_be_ko = friends == 0 && liberties.0 == 0;
        while friends != 0 {
            self.join(self.chain(point), self.chain(point.neighbours()[friends.trailing_zeros() as usize % 4]));
            friends &= friends - 1;
        }
        while captures != 0 {
            let victim = point.neighbours()[captures.trailing_zeros() as usize % 4];
            self.capture(victim);
            self.state.ko = if could_be_ko && self.state.captured == 1 { victim } else { Point::NOWHERE };
            captures &= captures - 1;
        }
    }

    #[inline]
    fn join(&mut self, a: Point, b: Point) {
        if a == b {
            return;
        }
        let (small, large) = if self.links[a].stones <= self.links[b].stones { (a, b) } else { (b, a) };
        self.liberties[large] = self.liberties[large] + self.liberties[small];
        self.links[large].stones += self.links[small].stones;
        let mut stone = small;
        for _ in 0..self.links[small].stones {
            self.links[stone].head = large;
            stone = self.links[stone].next;
        }
        (self.links[small].next, self.links[large].next) = (self.links[large].next, self.links[small].next);
    }

    fn capture(&mut self, mut stone: Point) {
        let stones = self.links[self.chain(stone)].stones;
        self.state.captured += stones;
        for _ in 0..stones {
            self.vacate(stone);
            for next in stone.neighbours() {
                let head = self.chain(next);
                self.liberties[head] = self.liberties[head] + Liberties::of(stone);
            }
            stone = self.links[stone].next;
        }
    }

    #[inline]
    fn vacate(&mut self, point: Point) {
        self.cells[point] = Cell::Empty;
        self.links[point].head = point;
        self.links[point].slot = self.state.empty_count as u16;
        self.empties[self.state.empty_count % Point::INDICES] = point;
        self.state.empty_count += 1;
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::grid::PointSet;
    use crate::random::Random;
    use crate::rules::Game;
    use crate::rules::testing::{drawn, game};

    pub fn position(game: &Game) -> go::Board {
        game.board().go().expect("a game of Go").clone()
    }

    /// A board from a picture, with Black to move.
    pub fn pictured(picture: &str) -> Board {
        Board::from(&position(&drawn("chinese", picture, Color::Black)))
    }

    pub fn names(points: PointSet) -> String {
        points.points().map(|point| point.to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_fast_board_agrees_with_the_rules() {
        let mut random = Random::new(5);
        for size in ["2", "5", "5", "9", "7x4", "9", "25"] {
            let mut slow = position(&game(&format!("japanese {size}"), ""));
            let mut fast = Board::from(&slow);
            for turn in 0..3 * slow.size().area() {
                let mut legal: Vec<Move> =
                    fast.empties().iter().filter(|&&p| fast.is_legal(p)).map(|&p| p.into()).collect();
                legal.push(Move::Pass);
                legal.sort();
                assert_eq!(legal, slow.legal_moves());
                for chain in go::regions(slow.cells(), slow.size()).iter().filter(|chain| chain.cell != Cell::Empty) {
                    let stone = chain.points[0];
                    let liberties = chain.border(slow.cells(), Cell::Empty);
                    // A broken ring may never come back to its start.
                    let stones = fast.stones(stone).take(Point::INDICES).count();
                    assert_eq!((fast.cell(stone), stones), (chain.cell, chain.points.len()));
                    assert_eq!(fast.liberties(stone).in_atari(), liberties.len() == 1);
                    assert!(liberties.len() > 1 || fast.liberties(stone).last() == liberties[0]);
                }
                let mv = random.pick(&legal).unwrap();
                slow.play(mv);
                slow.resume();
                fast.play(mv);
                if turn % 50 == 49 {
                    fast.copy_from(&Board::from(&slow));
                }
            }
        }
    }
}
