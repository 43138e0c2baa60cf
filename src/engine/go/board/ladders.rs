//! Ladder reading, as KataGo's networks were taught to expect it in their inputs. A ko always saves the prey.

use super::Board;
use super::tactics::PointList;
use crate::grid::{Cell, Color, Point, PointSet, keys};

/// A ladder that takes more moves than this to read counts as an escape.
const MOST_MOVES: u32 = 25_000;
const CACHE_SIZE: usize = 1024;

#[derive(Clone, Copy, Default)]
pub struct Ladders {
    /// Stones with one liberty that cannot escape, and stones with two that an atari would catch.
    pub caught: PointSet,
    /// Such ataris on the opponent of the side to move.
    pub ataris: PointSet,
}

pub struct LadderReader {
    /// One for each choice that is still open.
    boards: Vec<Board>,
    prey: Point,
    moves: u32,
    /// Most boards are wanted again, as the past of their successors.
    cache: Vec<(u64, Ladders)>,
}

impl LadderReader {
    pub fn new() -> LadderReader {
        LadderReader { boards: Vec::new(), prey: Point::NOWHERE, moves: 0, cache: vec![Default::default(); CACHE_SIZE] }
    }

    /// All boards must have one size. `stones` is the key of this one's.
    pub fn read(&mut self, board: &Board, stones: u64) -> Ladders {
        let key = stones ^ keys::ko(board.state().ko) ^ keys::turn(board.state().to_move);
        let slot = key as usize % CACHE_SIZE;
        if self.cache[slot].0 != key {
            self.cache[slot] = (key, self.read_all(board));
        }
        self.cache[slot].1
    }

    fn read_all(&mut self, board: &Board) -> Ladders {
        let mut ladders = Ladders::default();
        for head in board.size().points().filter(|&point| board.chain(point) == point) {
            let Some(color) = board.cell(head).stone() else { continue };
            self.prey = head;
            let mut is_caught = board.liberties(head).in_atari() && self.catches(board, color, None);
            if let Some(both) = board.two_liberties(head) {
                for &atari in candidate_ataris(board, both).iter() {
                    if self.catches(board, color, Some(atari)) {
                        is_caught = true;
                        if color != board.state().to_move {
                            ladders.ataris.insert(atari);
                        }
                    }
                }
            }
            if is_caught {
                board.stones(head).for_each(|stone| ladders.caught.insert(stone));
            }
        }
        ladders
    }

    /// Whether the prey dies, after this atari or in the one that it is in.
    fn catches(&mut self, start: &Board, prey: Color, atari: Option<Point>) -> bool {
        match self.boards.first_mut() {
            Some(board) => board.copy_from(start),
            None => self.boards.push(start.clone()),
        }
        let board = &mut self.boards[0];
        if let Some(atari) = atari {
            board.give_turn(!prey);
            if !board.is_legal(atari) {
                return false;
            }
            board.play(atari.into());
        }
        board.give_turn(prey);
        board.lift_ko();
        self.moves = 0;
        self.prey_loses(0, 3 * start.size().area() / 2) && self.moves < MOST_MOVES
    }

    /// The prey is to move on the board of this level, which may be changed. An endless chase is a capture.
    fn prey_loses(&mut self, level: usize, plies_left: usize) -> bool {
        let board = &self.boards[level];
        let liberties = board.liberties(self.prey);
        if plies_left == 0 {
            return true;
        } else if !liberties.in_atari()
            || board.state().ko != Point::NOWHERE
            || board.empty_neighbours(liberties.last()) >= 3
        {
            return false;
        }
        let mut moves = counter_captures(board, self.prey);
        moves.add(liberties.last());
        (0..moves.len()).all(|i| self.play(level, &moves, i).is_none_or(|next| self.hunter_wins(next, plies_left - 1)))
    }

    fn hunter_wins(&mut self, level: usize, plies_left: usize) -> bool {
        let board = &self.boards[level];
        if plies_left == 0 || board.liberties(self.prey).in_atari() {
            return true;
        }
        let Some(both) = board.two_liberties(self.prey) else { return false };
        let moves = candidate_ataris(board, both);
        dies_in_double_ko(board, self.prey, both)
            || (0..moves.len())
                .any(|i| self.play(level, &moves, i).is_some_and(|next| self.prey_loses(next, plies_left - 1)))
    }

    /// Plays one of some moves if it is legal, and says on which level. The last one needs no copy of the board.
    fn play(&mut self, level: usize, moves: &[Point], which: usize) -> Option<usize> {
        if self.moves >= MOST_MOVES || !self.boards[level].is_legal(moves[which]) {
            return None;
        }
        self.moves += 1;
        let next = level + usize::from(which + 1 < moves.len());
        if next == self.boards.len() {
            self.boards.push(self.boards[level].clone());
        } else if let Ok([from, to]) = self.boards.get_disjoint_mut([level, next]) {
            to.copy_from(from);
        }
        self.boards[next].play(moves[which].into());
        Some(next)
    }
}

/// The ataris that do not let the prey run out to three liberties at once, the more open side first.
fn candidate_ataris(board: &Board, [a, b]: [Point; 2]) -> PointList {
    let (a, b) = if board.empty_neighbours(a) >= board.empty_neighbours(b) { (a, b) } else { (b, a) };
    let mut ataris = PointList::EMPTY;
    for (atari, exit) in [(a, b), (b, a)] {
        if board.empty_neighbours(exit) - usize::from(atari.distance(exit) == 1) < 3 {
            ataris.add(atari);
        }
    }
    ataris
}

/// The points that capture a chain next to the prey.
fn counter_captures(board: &Board, prey: Point) -> PointList {
    let mut captures = PointList::EMPTY;
    for next in board.stones(prey).flat_map(Point::neighbours) {
        if board.cell(next).stone().is_some()
            && board.cell(next) != board.cell(prey)
            && board.liberties(next).in_atari()
        {
            captures.add(board.liberties(next).last());
        }
    }
    captures
}

/// Whether both liberties are kos that the hunter, who is to move, can take, and connecting either gains nothing.
fn dies_in_double_ko(board: &Board, prey: Point, liberties: [Point; 2]) -> bool {
    let is_ko = |liberty: Point| {
        let sides = liberty.neighbours();
        let mut victims =
            sides.iter().filter(|&&next| board.cell(next) == board.enemy() && board.liberties(next).in_atari());
        sides.iter().all(|&next| [Cell::Edge, board.enemy()].contains(&board.cell(next)))
            && victims.next().is_some_and(|&victim| board.chain_size(victim) == 1)
            && victims.next().is_none()
    };
    let gains_nothing = |liberty: Point| {
        let mut after = Box::new(board.clone());
        after.give_turn(!board.state().to_move);
        after.play(liberty.into());
        after.liberties(liberty).in_atari() || after.two_liberties(liberty).is_some()
    };
    liberties.into_iter().all(is_ko)
        && liberties.into_iter().all(gains_nothing)
        && counter_captures(board, prey).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::go::board::tests::{names, pictured, position};
    use crate::rules::Position;
    use crate::rules::testing::{random_game, rules};

    /// The slow twin of the ladder reader: every move that the definition allows, on a copy, with no short cut.
    fn is_lost(board: &Board, prey: Point) -> bool {
        let after = |board: &Board, point: Point| {
            let mut after = Box::new(board.clone());
            board.is_legal(point).then(|| after.play(point.into())).map(|()| after)
        };
        let beside = board.stones(prey).flat_map(Point::neighbours).filter(|&next| board.cell(next) == board.enemy());
        let in_atari = beside.chain([prey]).filter(|&stone| board.liberties(stone).in_atari());
        let hunter_wins = |board: Box<Board>| {
            let ataris = board.two_liberties(prey).into_iter().flatten();
            board.liberties(prey).in_atari()
                || ataris.filter_map(|atari| after(&board, atari)).any(|next| is_lost(&next, prey))
        };
        board.liberties(prey).in_atari()
            && board.state().ko == Point::NOWHERE
            && in_atari.filter_map(|stone| after(board, board.liberties(stone).last())).all(hunter_wins)
    }

    #[test]
    fn ladders_are_read_as_by_trying_every_move() {
        let mut reader = LadderReader::new();
        let mut counts = [0; 2];
        for seed in 0..150 {
            let slow = position(&random_game(rules("japanese 9"), 20 + seed as usize % 50, seed));
            let mut board = Board::from(&slow);
            let caught = reader.read(&board, seed).caught;
            board.lift_ko();
            for (color, stone) in slow.size().points().filter_map(|point| Some((slow.stone(point)?, point))) {
                if board.liberties(stone).in_atari() {
                    board.give_turn(color);
                    assert_eq!(caught.contains(stone), is_lost(&board, stone), "{seed} {stone}");
                    counts[usize::from(caught.contains(stone))] += 1;
                }
            }
        }
        assert!(counts.iter().all(|&count| count > 100));
    }

    #[test]
    fn a_ladder_and_its_atari_are_marked_until_a_stone_breaks_it() {
        let read = |picture| LadderReader::new().read(&pictured(picture), 1);
        let ladder = read("....... ....... ....... ....... .XO.... ..XX... .......");
        assert_eq!([names(ladder.caught), names(ladder.ataris)], ["C3", "C4"]);
        assert!(read("....... ....... .....O. ....... .XO.... ..XX... .......").caught.is_empty());
    }
}
