//! How each player did in each phase of the game.

use serde::Serialize;

use super::{Grade, Review};
use crate::grid::Color;
use crate::rules::Family;

const PHASES: [&str; 3] = ["opening", "middle game", "endgame"];

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub phase: &'static str,
    /// Those that were judged, and those that were the engine's own choice.
    pub moves: usize,
    pub best_moves: usize,
    pub mean_loss: f32,
    pub inaccuracies: usize,
    pub mistakes: usize,
    pub blunders: usize,
}

impl Review {
    /// Phases go by the number of stones that have been placed: 51 and 150 end the first two on a full Go board.
    pub fn phase(&self, index: usize) -> &'static str {
        let area = self.rules.size().area();
        let ends = match self.rules.family() {
            Family::Go(_) => [area / 7, area * 5 / 12],
            Family::Othello => [(area - 4) / 3, (area - 4) * 2 / 3],
            Family::Line(_) => [(area / 3).min(10), (area * 2 / 3).min(30)],
        };
        PHASES[ends.iter().filter(|&&end| self.head_start + self.positions[index].number > end).count()]
    }

    /// The phases in which a player moved, and then the whole game.
    pub fn summary(&self, color: Color) -> Vec<Totals> {
        let unit = self.unit();
        let totals = |phase: Option<&'static str>| {
            let mut totals = Totals { phase: phase.unwrap_or("whole game"), ..Totals::default() };
            for index in (0..self.positions.len()).filter(|&index| phase.is_none_or(|phase| phase == self.phase(index)))
            {
                let Some(judged) = self.judged(index, unit).filter(|judged| judged.turn.color == color) else {
                    continue;
                };
                totals.moves += 1;
                totals.best_moves += usize::from(judged.is_best);
                totals.mean_loss += (judged.loss - totals.mean_loss) / totals.moves as f32;
                match self.mistake_at(index, unit).map(|mistake| mistake.grade) {
                    Some(Grade::Inaccuracy) => totals.inaccuracies += 1,
                    Some(Grade::Mistake) => totals.mistakes += 1,
                    Some(Grade::Blunder) => totals.blunders += 1,
                    None => {}
                }
            }
            totals
        };
        PHASES.map(Some).into_iter().chain([None]).map(totals).filter(|totals| totals.moves > 0).collect()
    }
}
