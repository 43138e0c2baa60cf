//! The playout policy: playing a game out to the end, fast.
//!
//! A light playout picks any legal move that fills no own eye. A heavy one first looks for an answer to the last
//! move: a capture or rescue, a nakade, a fight for liberties, a 3x3 pattern. Each is tried only most of the time,
//! so that no blind spot repeats in every playout.

use super::patterns::Patterns;
use crate::engine::go::board::Board;
use crate::engine::go::board::tactics::PointList;
use crate::grid::{Cell, Color, Move, Point};
use crate::random::Random;
use crate::rules::go;

/// How often each kind of answer is tried, in per cent.
const ATARI: usize = 92;
const VITAL_POINT: usize = 25;
const TWO_LIBERTIES: usize = 50;
const PATTERN: usize = 95;

/// Plays until both players pass, or so long that a ko fight must be going round in circles.
#[inline]
pub fn play_out(board: &mut Board, mut choose: impl FnMut(&Board) -> Option<Point>) {
    let mut passes = 0;
    for _ in 0..3 * board.size().area() {
        let point = choose(board);
        board.play(point.map_or(Move::Pass, Move::Place));
        passes = if point.is_some() { 0 } else { passes + 1 };
        if passes == 2 {
            break;
        }
    }
}

/// Runs light playouts from a position, as a measure of the board's speed. Returns how many Black wins.
pub fn light_playouts(position: &go::Board, count: u64, seed: u64) -> u64 {
    let start = Board::from(position);
    let mut random = Random::new(seed);
    let mut board = start.clone();
    let mut black_wins = || {
        board.copy_from(&start);
        play_out(&mut board, |board| any_move(board, &mut random, |_| true));
        f64::from(board.area_lead()) > position.white_bonus()
    };
    (0..count).map(|_| u64::from(black_wins())).sum()
}

/// The first acceptable legal move that fills no own eye, from a random place among the empty points.
#[inline]
fn any_move(board: &Board, random: &mut Random, acceptable: impl Fn(Point) -> bool) -> Option<Point> {
    let empties = board.empties();
    let mut index = random.below(empties.len());
    for _ in 0..empties.len() {
        let point = empties[index];
        if !board.is_own_eye(point) && board.is_legal(point) && acceptable(point) {
            return Some(point);
        }
        index = if index + 1 == empties.len() { 0 } else { index + 1 };
    }
    None
}

/// Chooses the moves of heavy playouts.
pub struct PlayoutPolicy {
    patterns: &'static Patterns,
    random: Random,
}

impl PlayoutPolicy {
    pub fn new(seed: u64) -> PlayoutPolicy {
        PlayoutPolicy { patterns: Patterns::get(), random: Random::new(seed) }
    }

    /// Plays a game out, and shows each move to `on_move`.
    pub fn play_out(&mut self, board: &mut Board, mut on_move: impl FnMut(Color, Point)) {
        play_out(board, |board| self.choose(board).inspect(|&point| on_move(board.state().to_move, point)));
    }

    #[inline]
    fn choose(&mut self, board: &Board) -> Option<Point> {
        let last = board.state().last;
        let mut moves = PointList::EMPTY;
        if last != Point::NOWHERE {
            if board.state().captured >= 3 || self.random.percent(VITAL_POINT) {
                add_vital_points(board, last, &mut moves);
            }
            if moves.is_empty() && self.random.percent(ATARI) {
                add_atari_answers(board, last, &mut moves);
            }
            if moves.is_empty() && self.random.percent(TWO_LIBERTIES) {
                add_two_liberty_moves(board, last, &mut moves);
            }
            if moves.is_empty() && self.random.percent(PATTERN) {
                self.add_patterns(board, last, &mut moves);
            }
        }
        let before_last = board.state().before_last;
        if moves.is_empty() && board.cell(before_last) == board.own() {
            // The opponent has ignored our last move: carry out its threat.
            for next in before_last.neighbours().into_iter().filter(|&next| board.cell(next) == board.enemy()) {
                add_capture(board, next, &mut moves);
            }
        }
        self.random.pick(&moves).or_else(|| any_move(board, &mut self.random, |point| !board.is_bad_self_atari(point)))
    }

    #[inline]
    fn add_patterns(&self, board: &Board, last: Point, moves: &mut PointList) {
        for points in [last.neighbours(), last.diagonals()] {
            for point in points {
                if board.cell(point) == Cell::Empty && self.patterns.matches(board, point) && board.is_safe(point) {
                    moves.add(point);
                }
            }
        }
    }
}

#[inline]
fn add_capture(board: &Board, enemy: Point, moves: &mut PointList) {
    let liberties = board.liberties(enemy);
    if liberties.in_atari() && board.is_legal(liberties.last()) {
        moves.add(liberties.last());
    }
}

/// Takes the last stone if it is in atari, and rescues the chains that it put in atari.
#[inline]
fn add_atari_answers(board: &Board, last: Point, moves: &mut PointList) {
    if board.cell(last) == board.enemy() {
        add_capture(board, last, moves);
    }
    for next in last.neighbours() {
        if board.cell(next) == board.own() && board.liberties(next).in_atari() {
            board.add_rescues(next, moves);
        }
    }
}

#[inline]
pub fn add_vital_points(board: &Board, last: Point, moves: &mut PointList) {
    // A point beside the last stone with three empty neighbours is in the open, unless stones were just taken there.
    let enclosed = |point: Point| board.state().captured >= 3 || board.empty_neighbours(point) < 3;
    for start in last.neighbours().into_iter().filter(|&next| board.cell(next) == Cell::Empty && enclosed(next)) {
        if let Some(point) = board.vital_point(start) {
            moves.add(point);
        }
    }
}

/// Gives atari to the last stone's chain where it would gain room, and makes room for own chains next to it.
#[inline]
fn add_two_liberty_moves(board: &Board, last: Point, moves: &mut PointList) {
    let [a, b, c, d] = last.neighbours();
    for (stone, wanted) in
        [(last, board.enemy()), (a, board.own()), (b, board.own()), (c, board.own()), (d, board.own())]
    {
        if board.cell(stone) == wanted
            && let Some([first, second]) = board.two_liberties(stone)
        {
            for (liberty, other) in [(first, second), (second, first)] {
                let worthwhile = match stone == last {
                    true => {
                        board.empty_neighbours(other) < 3
                            && (board.gains_liberties(stone, liberty) || !board.gains_liberties(stone, other))
                    }
                    false => board.gains_liberties(stone, liberty),
                };
                if worthwhile && board.is_safe(liberty) && !board.is_own_eye(liberty) {
                    moves.add(liberty);
                }
            }
        }
    }
}
