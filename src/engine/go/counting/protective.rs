//! Protective moves (teire): those inside a territory that filling the neutral points forces.
//!
//! Under territory rules players stop before the neutral points, and fill them as they count. A chain that can then be
//! captured needs another stone, which costs its owner a point.

use crate::engine::go::board::Board;
use crate::grid::{Cell, Color, Point, PointMap, PointSet};
use crate::rules::{Position, Status, go};

struct Filling<'a> {
    board: Board,
    status: &'a PointMap<Status>,
    owners: PointMap<Option<Color>>,
}

pub fn protective_moves(position: &go::Board, status: &PointMap<Status>) -> PointSet {
    let mut moves = PointSet::default();
    let mut filling = Filling { board: position.into(), status, owners: go::owners(position, status) };
    let is_neutral = |&point: &Point| position.stone(point).is_none() && filling.owners[point].is_none();
    let in_seki = |point: Point| point.neighbours().iter().any(|&next| status[next] == Status::Seki);
    let neutral: Vec<Point> = position.size().points().filter(is_neutral).filter(|&point| !in_seki(point)).collect();
    if position.rule_set().counts_area || neutral.is_empty() {
        return moves;
    }
    // A ko that is left open must be connected too.
    let stones = position.stones().map(|(_, stone)| stone);
    let mut pressed: Vec<Point> = stones.filter(|&stone| filling.board.liberties(stone).in_atari()).collect();
    for _ in 0..=neutral.len() {
        for stone in pressed {
            if let Some((owner, answer)) = filling.answer(stone) {
                filling.board = after(&filling.board, owner, answer);
                moves.set(answer, filling.owners[answer] == Some(owner));
            }
        }
        let Some((player, point)) = filling.next_move(&neutral) else { break };
        filling.board = after(&filling.board, player, point);
        pressed = filling.living_beside(point, !player).collect();
    }
    moves
}

impl Filling<'_> {
    /// A player joins chains where that is possible, and else presses the chain with the fewest liberties.
    fn next_move(&self, neutral: &[Point]) -> Option<(Color, Point)> {
        let empty = neutral.iter().copied().filter(|&point| self.board.cell(point) == Cell::Empty);
        let moves = empty.flat_map(|point| [Color::Black, Color::White].map(|player| (player, point)));
        let liberties = |player: Color, point: Point| {
            let chains: PointSet = self.living_beside(point, player).map(|stone| self.board.chain(stone)).collect();
            chains.points().map(|chain| liberties(&self.board, chain).points().count()).collect::<Vec<_>>()
        };
        let is_sound = |&(player, point): &(Color, Point)| {
            let mut board = self.board.clone();
            board.give_turn(player);
            self.living_beside(point, player).next().is_some()
                && board.is_safe(point)
                && !can_be_taken(&after(&board, player, point), point)
        };
        let mut moves: Vec<(Color, Point)> = moves.collect();
        moves.sort_by_cached_key(|&(player, point)| match &liberties(player, point)[..] {
            own @ [_, _, ..] => (0, own.iter().copied().min()),
            _ => (1, liberties(!player, point).into_iter().min().or(Some(usize::MAX))),
        });
        moves.into_iter().find(is_sound)
    }

    fn living_beside(&self, point: Point, player: Color) -> impl Iterator<Item = Point> {
        point.neighbours().into_iter().filter(move |&next| self.is_living(next, player))
    }

    fn is_living(&self, stone: Point, player: Color) -> bool {
        self.board.cell(stone) == player.into() && self.status[stone] == Status::Alive
    }

    /// The move that saves a living chain if it needs one: on a neutral point if that will do.
    fn answer(&self, stone: Point) -> Option<(Color, Point)> {
        let owner = self.board.cell(stone).stone().filter(|&owner| self.is_living(stone, owner))?;
        if !can_be_taken(&self.board, stone) {
            return None;
        }
        let mut board = self.board.clone();
        board.give_turn(owner);
        let moves = board.stones(stone).flat_map(Point::neighbours).filter_map(|next| match board.cell(next) {
            Cell::Empty => Some(next),
            cell => (cell == board.enemy() && board.liberties(next).in_atari()).then(|| board.liberties(next).last()),
        });
        let saves = |&point: &Point| board.is_legal(point) && !can_be_taken(&after(&board, owner, point), stone);
        Some((owner, moves.filter(saves).min_by_key(|&point| self.owners[point].is_some())?))
    }
}

fn after(board: &Board, player: Color, point: Point) -> Board {
    let mut board = board.clone();
    board.give_turn(player);
    board.play(point.into());
    board
}

fn liberties(board: &Board, stone: Point) -> PointSet {
    board.stones(stone).flat_map(Point::neighbours).filter(|&next| board.cell(next) == Cell::Empty).collect()
}

/// Whether the opponent, moving first, captures a chain in a ladder, or at once and not into a snapback.
fn can_be_taken(board: &Board, stone: Point) -> bool {
    let Some(owner) = board.cell(stone).stone() else { return true };
    let mut board = board.clone();
    board.give_turn(!owner);
    board.lift_ko();
    if board.liberties(stone).in_atari() {
        let (last, size) = (board.liberties(stone).last(), board.chain_size(stone));
        board.play(last.into());
        return !(board.liberties(last).in_atari() && board.chain_size(last) > size);
    }
    board.two_liberties(stone).is_some_and(|both| both.into_iter().any(|atari| board.starts_ladder(stone, atari)))
}
