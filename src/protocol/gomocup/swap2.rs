//! The Swap2 opening: one player offers three stones, and the other chooses a colour.

use std::time::Duration;

use super::{Gomocup, Question, Stone};
use crate::engine::line::openings;
use crate::engine::{Focus, Options};
use crate::grid::Color::White;
use crate::player::Request;
use crate::protocol::Next;
use crate::random::Random;
use crate::rules::Game;

/// The most time that an offer takes.
const LONGEST: Duration = Duration::from_secs(3);
/// With less time than this, fewer openings are tried.
const HURRIED: Duration = Duration::from_millis(300);

impl Gomocup {
    pub(super) fn swap2(&mut self, stones: Vec<Stone>, start: Duration, out: &mut String) -> Result<Next, String> {
        self.stones()?;
        match stones.len() {
            0 => {
                let opening = self.fairest_opening()?;
                *out +=
                    &format!("{}\n", opening.iter().map(|&(point, _)| self.name(point)).collect::<Vec<_>>().join(" "));
                // Only an opponent who takes White can answer with a `TURN`, so Black's stones are kept as our own.
                self.stones = Some(opening.into_iter().map(|(point, is_white)| (point, !is_white)).collect());
                Ok(Next::Read)
            }
            3 | 5 => {
                self.set_up(&stones, White, White)?;
                self.stones = Some(stones);
                Ok(self.ask(Question::Swap, Request::Assessment(White), start, out))
            }
            count => Err(format!("Swap2 has 0, 3 or 5 stones, not {count}")),
        }
    }

    /// Whichever colour is better, the opponent will take it, so the best offer is the most even one.
    fn fairest_opening(&mut self) -> Result<Vec<Stone>, String> {
        let mut random = Random::new(self.player.options().seed.unwrap_or_else(Random::fresh_seed));
        let stones = |game: &Game| -> Vec<Stone> {
            game.history().iter().filter_map(|turn| Some((turn.mv.point()?, turn.color == White))).collect()
        };
        self.set_up(&[], White, White)?;
        // All the searches together take most of one move's time.
        let time = self.player.allowance(White).map_or(LONGEST, |time| time.mul_f64(0.8).min(LONGEST));
        let rounds = if time < HURRIED { 2 } else { 3 };
        let opening = openings::balanced(self.player.game().rules(), 3, rounds, &mut random, |game, share| {
            self.set_up(&stones(game), White, White)?;
            self.player.configure(Options { move_time: Some(time.mul_f64(share)), ..self.player.options().clone() })?;
            let analysis = self.player.search_now(Request::Assessment(White), Focus::default())?.unwrap_or_default();
            Ok::<_, String>(analysis.best().map_or(1.0, |best| best.value.win_rate()))
        })?;
        Ok(stones(&opening))
    }
}
