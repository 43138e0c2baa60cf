//! What the textbook methods know about Othello.

use crate::engine::othello::{DISC, Evaluation, heuristic_evaluation};
use crate::grid::{Color, Move, Point, Size};
use crate::rules::othello::Board;
use crate::rules::{Outcome, Position};
use crate::search::textbook::greedy::Rating;
use crate::search::textbook::ida::Target;
use crate::search::textbook::{Evaluator, MoveFilter, Walk};
use crate::search::{Score, Value};

/// A heuristic evaluation. Every legal move is plausible, since there are so few.
pub struct OthelloKnowledge(Evaluation);

impl OthelloKnowledge {
    pub fn new(size: Size) -> Self {
        Self(heuristic_evaluation(size))
    }
}

impl Evaluator<Board> for OthelloKnowledge {
    fn evaluate(&self, board: &Board) -> Score {
        self.0(board)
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
