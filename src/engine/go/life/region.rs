//! Finding the region of a life-and-death problem: the points on which the fate of a chain is decided.
//!
//! A region grows from the target over empty points and chains until only walls surround it. A wall is a chain that
//! the search takes to be beyond capture, so every proof is as good as its walls.

use crate::engine::go::board::Board;
use crate::engine::go::board::pass_alive::pass_alive_area;
use crate::grid::{Cell, Color, Point, PointSet};
use crate::rules::Position;
use crate::rules::go::{self, RuleParts};

/// A region with more empty points than this is open: no search of it would end.
pub const MOST_EMPTY: usize = 48;
/// A chain faces the open board if it has this many liberties outside the region, which lead to this much room.
const WALL_LIBERTIES: usize = 4;
const WALL_ROOM: usize = 10;

/// A chain whose fate is asked, and the region around it.
#[derive(Clone)]
pub struct Problem<'a> {
    pub position: &'a go::Board,
    pub target: Point,
    pub defender: Color,
    /// Every neighbour of the region is a stone of a wall, or the edge.
    pub region: PointSet,
}

impl<'a> Problem<'a> {
    /// The problem of the chain on `target`, if walls enclose it that are pass-alive or face the open board.
    pub fn enclosed(position: &'a go::Board, target: Point) -> Option<Problem<'a>> {
        let board = Board::from(position);
        let certain = pass_alive_area(&board, position.rule_set().allows_suicide);
        let attacker = board.cell(target).stone().map(|defender| !defender);
        // The defender's own chains are walls only if need be, as in a capturing race: their room may be an eye space.
        [false, true].into_iter().find_map(|may_be_either| {
            Problem::within(position, &board, target, |stone, region| {
                let color = board.cell(stone).stone();
                certain[stone] == color
                    || ((may_be_either || color == attacker) && faces_open_board(&board, stone, region))
            })
        })
    }

    /// The problem inside the chains that `is_wall` accepts, given one of their stones and the region so far. It must
    /// accept no more as the region grows. `None` if the region is open, or `target` is empty.
    pub fn within(
        position: &'a go::Board,
        board: &Board,
        target: Point,
        is_wall: impl Fn(Point, &PointSet) -> bool,
    ) -> Option<Problem<'a>> {
        let defender = position.stone(target)?;
        let mut region = PointSet::default();
        let mut empty = 0;
        let mut pending: Vec<Point> = board.stones(target).collect();
        let mut border = PointSet::default();
        while !pending.is_empty() {
            pending.iter().for_each(|&stone| region.insert(stone));
            while let Some(point) = pending.pop() {
                for next in point.neighbours() {
                    match board.cell(next) {
                        _ if region.contains(next) => {}
                        Cell::Empty if empty == MOST_EMPTY => return None,
                        Cell::Empty => {
                            empty += 1;
                            region.insert(next);
                            pending.push(next);
                        }
                        Cell::Black | Cell::White => border.insert(board.chain(next)),
                        Cell::Edge => {}
                    }
                }
            }
            let mortal = border.points().filter(|&chain| !region.contains(chain) && !is_wall(chain, &region));
            pending.extend(mortal.flat_map(|chain| board.stones(chain)));
        }
        Some(Problem { position, target, defender, region })
    }

    pub fn rule_set(&self) -> RuleParts {
        self.position.rule_set()
    }

    pub fn empty_points(&self) -> usize {
        self.region.points().filter(|&point| self.position.stone(point).is_none()).count()
    }
}

/// Room is empty points outside the region that no enemy stone touches, even by a corner.
fn faces_open_board(board: &Board, stone: Point, region: &PointSet) -> bool {
    let is_enemy = |next: Point| board.cell(next).stone().is_some() && board.cell(next) != board.cell(stone);
    let is_room = |point: Point| {
        let mut near = point.neighbours().into_iter().chain(point.diagonals());
        board.cell(point) == Cell::Empty && !region.contains(point) && !near.any(is_enemy)
    };
    let mut seen: PointSet = board.stones(stone).flat_map(Point::neighbours).filter(|&next| is_room(next)).collect();
    let mut room: Vec<Point> = seen.points().collect();
    let liberties = room.len();
    let mut done = 0;
    while let Some(point) = room.get(done).copied().filter(|_| room.len() < WALL_ROOM) {
        for next in point.neighbours() {
            if !seen.contains(next) && is_room(next) {
                seen.insert(next);
                room.push(next);
            }
        }
        done += 1;
    }
    liberties >= WALL_LIBERTIES && room.len() >= WALL_ROOM
}
