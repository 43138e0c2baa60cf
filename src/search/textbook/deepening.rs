//! Iterative deepening at the root of the fixed-depth searches: one iteration, or ever deeper ones until the budget is
//! spent.

use std::cmp::Reverse;

use super::{Relation, Walk};
use crate::grid::Move;
use crate::rules::Position;
use crate::search::score::{INFINITY, is_decisive};
use crate::search::{Analysis, Budget, Candidate, Report, Score, Value};

/// A root move, its score and the nodes below it.
pub type Scored = (Move, Score, u64);

/// Scores the root moves one after another, for as long as the budget lasts. `search` gets the position after the
/// move and the best score so far, and returns the root player's score.
pub fn each_move<P: Position>(
    walk: &mut Walk<P>,
    moves: &[Move],
    mut search: impl FnMut(&mut Walk<P>, Score) -> Score,
) -> Vec<Scored> {
    let mut scored = Vec::new();
    let mut best = -INFINITY;
    for &mv in moves {
        let before = walk.meter.nodes();
        walk.play(mv);
        let score = search(walk, best);
        walk.undo(score);
        if walk.meter.stopped() {
            break;
        }
        best = best.max(score);
        scored.push((mv, score, walk.meter.nodes() - before));
    }
    scored
}

/// The depths of the iterations, and the root moves in the order in which ties are broken.
pub struct Schedule {
    pub depths: std::ops::RangeInclusive<u32>,
    pub moves: Vec<Move>,
}

/// Runs `search_root` at each depth, and keeps the last that was finished; or, if none was, what the first had found.
pub fn deepen<P: Position>(
    walk: &mut Walk<P>,
    Schedule { depths, moves }: Schedule,
    budget: &Budget,
    search_root: impl Fn(&mut Walk<P>, &[Move], u32) -> Vec<Scored>,
    report: Report,
) -> Analysis {
    let filtered_at_root = walk.guessed;
    let mut analysis = Analysis::default();
    for depth in depths {
        walk.guessed = filtered_at_root;
        let mut scored = if walk.visit() { search_root(walk, &moves, depth) } else { Vec::new() };
        let finished = !walk.meter.stopped();
        if !finished && analysis.depth > 0 {
            break;
        }
        scored.sort_by_key(|&(_, score, _)| Reverse(score));
        let settled = !walk.guessed || scored.iter().all(|&(_, score, _)| is_decisive(score));
        let won = scored.first().is_some_and(|&(_, score, _)| score > 0 && is_decisive(score));
        let best = scored.first().copied();
        let relation = if finished { Relation::Equal } else { Relation::AtLeast };
        walk.note(|notes| notes.score = best.map(|(_, score, _)| (relation, score)));
        let title = || format!("depth {depth}{}", if finished { "" } else { ", unfinished" });
        let trees = Vec::from_iter(walk.take_tree(title, &moves, best.map(|(mv, ..)| mv).as_slice()));
        let exact = finished && !walk.guessed;
        let candidate =
            |(mv, score, nodes): Scored| Candidate { nodes, ..Candidate::new(mv, walk.knowledge.value(score, exact)) };
        let candidates = scored.into_iter().map(candidate).collect();
        let depth = if finished { depth } else { 0 };
        analysis = Analysis { candidates, depth, nodes: walk.meter.nodes(), trees, ..Analysis::default() };
        report(&analysis);
        if !finished || settled || won || budget.could_save_time_after(0.3) {
            break;
        }
    }
    // With no time to compare, any stone is likelier to be right than a pass.
    if analysis.depth == 0 && analysis.candidates.iter().all(|candidate| candidate.mv == Move::Pass) {
        let fallback = moves.iter().copied().min_by_key(|&mv| mv == Move::Pass);
        analysis.candidates = Vec::from_iter(fallback.map(|mv| Candidate::new(mv, Value::Unknown)));
    }
    Analysis { nodes: walk.meter.nodes(), ..analysis }
}
