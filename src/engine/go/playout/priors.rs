//! Heuristic priors: prior knowledge of each move, as wins and losses that real playouts soon outweigh.

use super::patterns::Patterns;
use super::policy::add_vital_points;
use crate::engine::go::board::Board;
use crate::engine::go::board::tactics::PointList;
use crate::grid::{Cell, Move, Point, PointMap, Step};

/// Equivalent experience: the playouts that a move is credited with before its first visit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prior {
    pub wins: u16,
    pub losses: u16,
}

impl Prior {
    /// Adds wins, or for a negative number losses.
    fn add(&mut self, games: i16) {
        *if games > 0 { &mut self.wins } else { &mut self.losses } += games.unsigned_abs();
    }
}

/// Each move starts with this many wins and as many losses.
const EVEN: u16 = 5;
/// The rest are wins if positive and losses if negative.
const CAPTURE_STONE: i16 = 15;
const CAPTURE_CHAIN: i16 = 30;
const LADDER: i16 = 15;
const RUN_INTO_LADDER: i16 = -20;
const VITAL_POINT: i16 = 30;
const PATTERN: i16 = 10;
const SELF_ATARI: i16 = -15;
const FILL_OWN_EYE: i16 = -40;
const PASS: i16 = -30;
/// By distance from the last move, where a diagonal step counts one and a half, doubled.
const NEAR_LAST: [i16; 8] = [0, 0, 16, 16, 14, 10, 6, 4];
/// By line from the edge, in an empty part of the board.
const OPEN_LINE: [i16; 5] = [0, -20, -12, 10, 10];

/// Appends each legal move with its prior.
pub fn add_priors(board: &Board, out: &mut Vec<(Move, Prior)>) {
    let tactics = tactics(board);
    let last = board.state().last;
    let patterns = Patterns::get();
    for &point in board.empties().iter().filter(|&&point| board.is_legal(point)) {
        let mut prior = Prior { wins: EVEN, losses: EVEN };
        prior.add(tactics[point]);
        if board.is_own_eye(point) {
            prior.add(FILL_OWN_EYE);
        } else if board.self_atari(point).is_some() {
            prior.add(SELF_ATARI);
        } else {
            prior.add(if patterns.matches(board, point) { PATTERN } else { 0 });
            if last != Point::NOWHERE {
                prior.add(NEAR_LAST.get(point.distance(last) + point.king_distance(last)).copied().unwrap_or(0));
            }
            if let Some(&bonus) = OPEN_LINE.get(board.size().line_of(point)).filter(|_| is_open(board, point)) {
                prior.add(bonus);
            }
        }
        out.push((point.into(), prior));
    }
    let mut pass = Prior { wins: EVEN, losses: EVEN };
    pass.add(PASS);
    out.push((Move::Pass, pass));
}

/// What each point does for the chains that are short of liberties.
fn tactics(board: &Board) -> PointMap<i16> {
    let mut worth = PointMap::filled(0);
    let heads = board.size().points().filter(|&point| board.cell(point) != Cell::Empty && board.chain(point) == point);
    for chain in heads {
        let stake = if board.chain_size(chain) > 1 { CAPTURE_CHAIN } else { CAPTURE_STONE };
        let liberties = board.liberties(chain);
        match (board.cell(chain) == board.own(), liberties.in_atari()) {
            (false, true) => worth[liberties.last()] += stake,
            (false, false) => {
                for atari in board.two_liberties(chain).into_iter().flatten() {
                    worth[atari] += if board.starts_ladder(chain, atari) { LADDER } else { 0 };
                }
            }
            (true, true) => {
                let mut rescues = PointList::EMPTY;
                board.add_rescues(chain, &mut rescues);
                for &point in rescues.iter() {
                    let doomed = point == liberties.last() && board.runs_into_ladder(point);
                    worth[point] += if doomed { RUN_INTO_LADDER } else { stake };
                }
            }
            (true, false) => {}
        }
    }
    let mut vital = PointList::EMPTY;
    add_vital_points(board, board.state().last, &mut vital);
    vital.iter().for_each(|&point| worth[point] += VITAL_POINT);
    worth
}

/// Whether no stone lies within two steps, diagonal ones included.
fn is_open(board: &Board, point: Point) -> bool {
    (-2..=2).all(|rows| (-2..=2).all(|columns| board.cell(point + Step::new(columns, rows)).stone().is_none()))
}
