//! What the textbook methods know about Othello.

use crate::engine::evaluation::Term;
use crate::engine::othello::terms::{self, HEURISTIC};
use crate::engine::othello::{DISC, TermReader, term_reader};
use crate::grid::{Color, Move, Point, Size};
use crate::rules::othello::Board;
use crate::rules::{Outcome, Position};
use crate::search::textbook::greedy::Rating;
use crate::search::textbook::ida::Target;
use crate::search::textbook::{Evaluator, MoveFilter, Walk};
use crate::search::{Score, Value};

/// In discs, and in the order of [`terms::terms`].
pub const TERMS: [Term; terms::TERMS] = {
    let names = [
        "mobility",
        "corner-moves",
        "corner-threats",
        "parity",
        "corners",
        "x-squares",
        "c-squares",
        "stable",
        "edges",
        "liberties",
        "frontier",
        "second-ring",
        "discs",
        "safe-moves",
        "edge-moves",
        "tempo",
    ];
    // The mobility is a score already, and the others are counts.
    let (mut named, mut index) = ([(names[0], HEURISTIC[0] * DISC as f32); terms::TERMS], 1);
    while index < named.len() {
        named[index] = (names[index], HEURISTIC[index]);
        index += 1;
    }
    named
};

/// A heuristic evaluation. Every legal move is plausible, since there are so few.
pub struct OthelloKnowledge {
    read: TermReader,
    weights: [f32; terms::TERMS],
}

impl OthelloKnowledge {
    pub fn new(size: Size, mut weights: [f32; terms::TERMS]) -> Self {
        weights[0] /= DISC as f32;
        Self { read: term_reader(size), weights }
    }
}

impl Evaluator<Board> for OthelloKnowledge {
    /// An estimate never outranks a wipe-out.
    fn evaluate(&self, board: &Board) -> Score {
        let most = (board.size().area() as Score - 1) * DISC;
        terms::weigh((self.read)(board), &self.weights).clamp(-most, most)
    }

    fn shares(&self, board: &Board) -> Vec<(&'static str, f32)> {
        let counts = (self.read)(board);
        let used = (0..TERMS.len()).filter(|&index| self.weights[index] != 0.0);
        used.map(|index| (TERMS[index].0, -counts[index] as f32 * self.weights[index])).collect()
    }

    fn final_score(&self, board: &Board, outcome: Outcome, _: i32) -> Score {
        outcome.margin_for(board.to_move()) as Score * DISC
    }

    fn value(&self, score: Score, exact: bool) -> Value {
        if exact { Value::Exact((score / DISC).into()) } else { Value::Lead(score as f32 / DISC as f32) }
    }
}

impl MoveFilter<Board> for OthelloKnowledge {}

fn corners(size: Size) -> [Point; 4] {
    let last = size.width() - 1;
    [(0, 0), (last, 0), (0, last), (last, last)].map(|(column, row)| Point::at(column, row))
}

/// The IDA* study's heuristic: the distances from the square to all the corners that are still empty.
impl Target<Board> for OthelloKnowledge {
    fn estimates(&self, board: &Board, _: Color, moves: &[Move]) -> Vec<Score> {
        let empty: Vec<Point> =
            corners(board.size()).into_iter().filter(|&corner| board.stone(corner).is_none()).collect();
        let sum = |point: Point| empty.iter().map(|&corner| point.king_distance(corner) as Score).sum();
        moves.iter().map(|mv| mv.point().map_or(0, sum)).collect()
    }

    fn is_reached_by(&self, _: Outcome, _: Color) -> bool {
        true
    }

    fn horizon_is_goal(&self) -> bool {
        true
    }
}

/// `greedy`: the most own discs after the move.
pub fn rate_by_discs(walk: &mut Walk<Board>, mv: Move) -> Option<Rating> {
    let board = &mut walk.position;
    let own = |board: &Board, color| board.disc_count(color) as Score;
    let color = board.to_move();
    let before = own(board, !board.to_move());
    board.play(mv);
    let discs = own(board, color);
    let flips = before - own(board, !color);
    board.undo();
    Some(Rating { merit: (discs, 0), value: Value::Units(discs), detail: format!("discs {discs} flips {flips}") })
}

/// `corner`: the least distance to any corner.
pub fn rate_by_corner(walk: &mut Walk<Board>, mv: Move) -> Option<Rating> {
    let nearest = |point: Point| {
        corners(walk.position.size()).map(|corner| (point.king_distance(corner), corner)).into_iter().min()
    };
    let (distance, detail) = mv
        .point()
        .and_then(nearest)
        .map_or((0, String::new()), |(steps, corner)| (steps as Score, format!("corner {corner}")));
    Some(Rating { merit: (-distance, 0), value: Value::Units(distance), detail })
}
