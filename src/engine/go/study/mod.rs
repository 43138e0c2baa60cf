//! Go for the textbook methods, after the two Go studies: greedy's area, and the cost that branch and bound sums.
//!
//! `static_analysis` finds a position's chains, groups and influence, and `terms` prices them.

mod static_analysis;
mod terms;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

pub use terms::TERMS;
use terms::{POINT, Terms};

use crate::engine::go::board::Board;
use crate::engine::go::playout::add_priors;
use crate::grid::{Cell, Color, Move, Point, PointMap};
use crate::random::Random;
use crate::rules::go::{self, regions};
use crate::rules::{Outcome, Position};
use crate::search::score::MAX_EVAL;
use crate::search::textbook::greedy::{Rating, by_evaluation};
use crate::search::textbook::{Evaluator, MoveFilter, Walk};
use crate::search::{Score, Value};

/// How many moves, besides a pass, are plausible at the root and below it.
const PLAUSIBLE_AT_ROOT: usize = 12;
const PLAUSIBLE: usize = 8;
/// On a larger board, evaluating every root move would take longer than a quick move may.
const EVALUATE_ROOT_UP_TO: usize = 121;

/// With a weight for each of the [`TERMS`].
pub struct GoKnowledge(pub [f32; TERMS.len()]);

impl GoKnowledge {
    fn weighted(&self, position: &go::Board, player: Color) -> impl Iterator<Item = f32> {
        Terms::of(position, player).scores().into_iter().zip(self.0).map(|(score, weight)| score as f32 * weight)
    }
}

impl Evaluator<go::Board> for GoKnowledge {
    fn evaluate(&self, position: &go::Board) -> Score {
        (self.weighted(position, position.to_move()).sum::<f32>().round() as Score).clamp(-MAX_EVAL, MAX_EVAL)
    }

    /// Where dead stones are removed by agreement, the evaluation is a better count than one that leaves them on.
    fn final_score(&self, position: &go::Board, outcome: Outcome, _: i32) -> Score {
        let counted = ((outcome.margin_for(position.to_move()) * f64::from(POINT)) as Score).clamp(-MAX_EVAL, MAX_EVAL);
        if position.rule_set().removes_dead_stones { self.evaluate(position) } else { counted }
    }

    fn value(&self, score: Score, _: bool) -> Value {
        Value::Lead(score as f32 / POINT as f32)
    }

    fn shares(&self, position: &go::Board) -> Vec<(&'static str, f32)> {
        let points = self.weighted(position, !position.to_move()).map(|score| score / POINT as f32);
        TERMS.iter().map(|term| term.0).zip(points).collect()
    }
}

impl MoveFilter<go::Board> for GoKnowledge {
    /// A pass, and the few moves that the playout engine's priors rate best; or at the root, the evaluation.
    fn keep_plausible(&self, position: &mut go::Board, moves: &mut Vec<Move>, at_root: bool) {
        moves.retain(|&mv| mv != Move::Pass && !fills_own_eye(position, mv));
        if at_root && position.size().area() <= EVALUATE_ROOT_UP_TO {
            moves.sort_by_cached_key(|&mv| {
                position.play(mv);
                let for_opponent = self.evaluate(position);
                position.undo();
                for_opponent
            });
        } else {
            let mut priors = Vec::new();
            let mut net_wins = PointMap::filled(i32::MIN);
            add_priors(&Board::from(&*position), &mut priors);
            for (point, prior) in priors.into_iter().filter_map(|(mv, prior)| Some((mv.point()?, prior))) {
                net_wins[point] = i32::from(prior.wins) - i32::from(prior.losses);
            }
            // Equal moves are scattered by the position's key, or the same corner would always win.
            let scatter = |point: Point| crate::grid::keys::mix(position.key() ^ point.index() as u64);
            moves.sort_by_cached_key(|mv| mv.point().map(|point| (Reverse(net_wins[point]), scatter(point))));
        }
        moves.truncate(if at_root { PLAUSIBLE_AT_ROOT } else { PLAUSIBLE });
        moves.push(Move::Pass);
    }

    /// A random game ends only if the players keep their eyes, and pass when nothing else is left.
    fn random_move(&self, position: &go::Board, random: &mut Random) -> Option<Move> {
        if position.is_over() {
            return None;
        }
        let mut points: Vec<Point> =
            position.size().points().filter(|&point| position.stone(point).is_none()).collect();
        while !points.is_empty() {
            let mv = points.swap_remove(random.below(points.len())).into();
            if !fills_own_eye(position, mv) && position.judge(position.to_move(), mv).is_ok() {
                return Some(mv);
            }
        }
        Some(Move::Pass)
    }
}

/// Whether the mover's own stones, and the edge, are all around the point.
pub fn fills_own_eye(position: &go::Board, mv: Move) -> bool {
    let is_wall = |next: Point| [Cell::Edge, position.to_move().into()].contains(&position.cells()[next]);
    mv.point().is_some_and(|point| point.neighbours().into_iter().all(is_wall))
}

/// `greedy`: the most own stones and surrounded points after the move. A pass keeps the area as it is, and comes
/// first among equals, so it is played when no move raises it.
pub fn rate_by_area(walk: &mut Walk<go::Board>, mv: Move) -> Option<Rating> {
    let position = &mut walk.position;
    let (own, other) = (Cell::from(position.to_move()), Cell::from(!position.to_move()));
    if fills_own_eye(position, mv) {
        return None;
    }
    position.play(mv);
    let mut stones = 0;
    let mut territory = 0;
    for region in regions(position.cells(), position.size()) {
        let surrounded = || region.touches(position.cells(), own) && !region.touches(position.cells(), other);
        if region.cell == own {
            stones += region.points.len() as Score;
        } else if region.cell == Cell::Empty && surrounded() {
            territory += region.points.len() as Score;
        }
    }
    position.undo();
    let area = stones + territory;
    Some(Rating {
        merit: (area, 0),
        value: Value::Units(area),
        detail: format!("stones {stones} territory {territory}"),
    })
}

/// `greedy` with strategy: the same choice, by the whole evaluation.
pub fn rate_by_strategy(walk: &mut Walk<go::Board>, mv: Move) -> Option<Rating> {
    if fills_own_eye(&walk.position, mv) { None } else { by_evaluation(walk, mv) }
}
