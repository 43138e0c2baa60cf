//! Exact solving by iterative-deepening alpha-beta, for small positions of any game with a margin.
//!
//! Each iteration searches twice: once counting every unfinished line as lost, once as won. When the two agree, the
//! horizon no longer matters. There is no transposition table, since under superko a value depends on the path.

use super::{Analysis, Budget, Candidate, Meter, Value};
use crate::grid::Move;
use crate::rules::Position;

/// Bounds the recursion, since a game under simple ko can go on for ever.
const MAX_DEPTH: u32 = 600;

/// The exact margin and a best move, or no candidates if the budget runs out first.
pub fn prove(position: &mut impl Position, budget: &Budget) -> Analysis {
    let mut meter = budget.meter(16);
    let mut analysis = Analysis::default();
    for depth in 1..=MAX_DEPTH {
        let all = (f64::NEG_INFINITY, f64::INFINITY);
        let (least, best) = search(position, depth, all, f64::NEG_INFINITY, &mut meter);
        let just_above = (least, least.next_up());
        let proven = least.is_finite() && search(position, depth, just_above, f64::INFINITY, &mut meter).0 <= least;
        if meter.stopped() {
            break;
        }
        analysis.depth = depth;
        if proven {
            analysis.candidates.push(Candidate::new(best, Value::Exact(least)));
            break;
        }
    }
    Analysis { nodes: meter.nodes(), ..analysis }
}

/// Alpha-beta in which an unfinished line is worth `horizon` to the side to move.
fn search<P: Position>(
    position: &mut P,
    depth: u32,
    window: (f64, f64),
    horizon: f64,
    meter: &mut Meter,
) -> (f64, Move) {
    if let Some(outcome) = position.outcome() {
        return (outcome.margin_for(position.to_move()), Move::Pass);
    } else if depth == 0 || !meter.visit() {
        return (horizon, Move::Pass);
    }
    let (alpha, beta) = window;
    let mut best = (f64::NEG_INFINITY, Move::Pass);
    // A pass is last in the list. Trying it first ends lines early, and gives bounds that cut the rest.
    for mv in position.legal_moves().into_iter().rev() {
        position.play(mv);
        let value = -search(position, depth - 1, (-beta, -alpha.max(best.0)), -horizon, meter).0;
        position.undo();
        if value > best.0 {
            best = (value, mv);
        }
        if value >= beta || meter.stopped() {
            break;
        }
    }
    best
}
