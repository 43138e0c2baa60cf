//! Greedy choice: rate each move by itself, take the best, and never look at the reply.
//!
//! The studies' one-move players differ only in their rating, which each game supplies.

use std::cmp::Reverse;

use super::Walk;
use super::trace::Place;
use crate::grid::Move;
use crate::rules::Position;
use crate::search::{Analysis, Candidate, Score, Value};

/// What a one-move rule thinks of a move.
pub struct Rating {
    /// The highest is played. Of equal moves, the earliest.
    pub merit: (Score, Score),
    /// The rule's own number, as it is shown.
    pub value: Value,
    pub detail: String,
}

/// Rates the moves for as long as the budget lasts. `rate` returns `None` for one that the rule never plays.
pub fn choose<P: Position>(
    walk: &mut Walk<P>,
    moves: &[Move],
    rate: impl Fn(&mut Walk<P>, Move) -> Option<Rating>,
) -> Analysis {
    walk.meter.add(1);
    walk.trace.visit(Place::ROOT);
    let mut rated = Vec::new();
    for &mv in moves {
        if !walk.meter.visit() && !rated.is_empty() {
            break;
        } else if let Some(rating) = rate(walk, mv) {
            let node = walk.trace.add(Place::ROOT, mv);
            walk.trace.visit(node);
            walk.trace.note(node, |notes| notes.verdict = Some(rating.value.into()));
            rated.push((mv, rating));
        }
    }
    rated.sort_by_key(|(_, rating)| Reverse(rating.merit));
    let best = rated.first().map(|&(mv, _)| mv);
    let trees = Vec::from_iter(walk.take_tree(|| "one move".to_owned(), moves, best.as_slice()));
    let candidate = |(mv, Rating { value, detail, .. })| Candidate { nodes: 1, detail, ..Candidate::new(mv, value) };
    let candidates = rated.into_iter().map(candidate).collect();
    Analysis { candidates, depth: 1, nodes: walk.meter.nodes(), trees, ..Analysis::default() }
}

/// The rating that any game has: the evaluation after the move.
pub fn by_evaluation<P: Position>(walk: &mut Walk<P>, mv: Move) -> Option<Rating> {
    let score = walk.evaluate_after(mv);
    Some(Rating { merit: (score, 0), value: walk.knowledge.value(score, false), detail: String::new() })
}
