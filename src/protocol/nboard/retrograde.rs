//! NBoard's `analyze`: the value of every position of a game, from the last to the first.
//!
//! Going backwards lets each value gain from what came after. A position is worth at least what the move that was
//! played turned out to be worth, and exactly that if the search finds no better move.

use crate::grid::{Color, Move};
use crate::rules::{Game, Turn};
use crate::search::Analysis;

pub struct Retrograde {
    /// At the position to value next.
    game: Game,
    /// The moves that lead to it, passes included.
    made: usize,
    /// The move that was played there, and the value for Black after it.
    later: Option<(Turn, f32)>,
    is_done: bool,
}

impl Retrograde {
    pub fn new(game: &Game) -> Retrograde {
        let movers = [!game.setup().to_move].into_iter().chain(game.history().iter().map(|turn| turn.color));
        let left_out = movers.zip(game.history()).filter(|(before, turn)| *before == turn.color).count();
        Retrograde { game: game.clone(), made: game.history().len() + left_out, later: None, is_done: false }
    }

    /// Writes the values that need no search, and returns the next position that does.
    pub fn due(&mut self, out: &mut String) -> Option<&Game> {
        while !self.is_done {
            let for_black = match (self.game.outcome(), self.later) {
                (Some(outcome), _) => outcome.margin_for(Color::Black) as f32,
                (None, Some((turn, later))) if turn.mv == Move::Pass || self.game.legal_moves().len() == 1 => later,
                (None, _) => return Some(&self.game),
            };
            self.step_back(for_black, out);
        }
        None
    }

    /// Takes the search of the position that was due. If that has no value, the analysis ends.
    pub fn note(&mut self, analysis: &Analysis, out: &mut String) {
        let sign = self.game.to_move().sign() as f32;
        let Some((mv, discs)) = analysis.best().and_then(|best| Some((best.mv, best.margin()?))) else {
            return self.is_done = true;
        };
        let for_black = match self.later {
            Some((turn, later)) if turn.mv == mv || sign * later > discs => later,
            _ => sign * discs,
        };
        self.step_back(for_black, out);
    }

    fn step_back(&mut self, for_black: f32, out: &mut String) {
        // Before a pass that was left out, the value is the same.
        let was_skipped = self.later.is_some_and(|(turn, _)| turn.color != self.game.due());
        for _ in 0..=usize::from(was_skipped) {
            *out += &format!("analysis {} {:.2}\n", self.made, for_black + 0.0);
            self.made = self.made.saturating_sub(1);
        }
        self.later = self.game.undo().map(|turn| (turn, for_black));
        self.is_done = self.later.is_none();
    }
}
