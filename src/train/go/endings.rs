//! Hard example mining: the ends of games that a student misjudges.
//!
//! A seki or a dead dragon is rare among all positions, but decides a count. So the teacher looks at many endings
//! once, and dwells on those where it and the student disagree about a stone.

use super::Labeller;
use crate::engine::go::net::{Evaluation, Evaluator, PositionHistory, SYMMETRIES};
use crate::grid::{Color, Move, Size};

/// A stone is disputed if the two ownerships of it, from -1 to 1, are this far apart.
const DISPUTE: f32 = 0.5;
/// The most moves that are played from a disputed ending, with each colour beginning.
const ROLLOUT_LENGTH: usize = 6;

/// Whether all but one point in `parts` seem to have an owner.
pub fn is_settled(evaluation: &Evaluation, size: Size, parts: usize) -> bool {
    parts * size.points().filter(|&point| evaluation.ownership(point).abs() < 0.7).count() < size.area()
}

/// Labels a position as the estimate of the final status would see it, if it is near the end.
pub fn examine(ending: &PositionHistory, labeller: &mut Labeller, student: &mut Evaluator, held_out: bool) {
    let size = ending.board().size();
    let mut movers = [Color::Black, Color::White];
    labeller.random.shuffle(&mut movers);
    for mover in movers {
        let mut history = ending.clone();
        history.give_turn(mover);
        for length in 0..=ROLLOUT_LENGTH {
            history.forget_moves();
            let prediction = student.evaluate(&history, labeller.random.below(SYMMETRIES));
            if !is_settled(&prediction, size, 5) {
                return;
            }
            let label = labeller.label(&history, None, held_out);
            let mut stones = size.points().filter(|&point| history.board().cell(point).stone().is_some());
            let is_disputed =
                stones.any(|stone| (prediction.ownership(stone) - label.ownership(stone)).abs() > DISPUTE);
            match (is_disputed, length) {
                (false, 0) => return,
                (false, _) => break,
                // The student's moves show it what its mistakes lead to.
                (true, _) => {
                    match if labeller.random.percent(50) { prediction } else { label }
                        .sample_move(1.0, &mut labeller.random)
                    {
                        Move::Pass => break,
                        mv => history.play(mv),
                    }
                }
            }
        }
    }
}
