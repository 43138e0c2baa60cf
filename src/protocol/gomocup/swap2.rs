//! The Swap2 opening: one player offers three stones, and the other chooses a colour.

use std::time::Duration;

use super::{Awaited, Gomocup, Stone};
use crate::analyzer::{Query, Question};
use crate::engine::line::openings;
use crate::grid::Color::White;
use crate::protocol::{Failure, Next};
use crate::random::Random;
use crate::rules::{Game, Setup};

/// The most time that an offer takes.
const LONGEST: Duration = Duration::from_secs(3);
/// With less time than this, fewer openings are tried.
const HURRIED: Duration = Duration::from_millis(300);

impl Gomocup {
    pub(super) fn swap2(&mut self, stones: Vec<Stone>, start: Duration, out: &mut String) -> Result<Next, Failure> {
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
                Ok(self.ask(Awaited::Swap, start, out))
            }
            count => Err(format!("Swap2 has 0, 3 or 5 stones, not {count}").into()),
        }
    }

    /// Whichever colour is better, the opponent will take it, so the best offer is the most even one.
    fn fairest_opening(&mut self) -> Result<Vec<Stone>, Failure> {
        let mut random = Random::new(self.session.options().search.seed.unwrap_or_else(Random::fresh_seed));
        self.set_up(&[], White, White)?;
        let rules = self.session.game().rules();
        let usual = self.session.query(Question::Assessment, White);
        // All the searches together take most of one move's time.
        let time = usual.limits().time.map_or(LONGEST, |time| time.target.mul_f64(0.8).min(LONGEST));
        let rounds = if time < HURRIED { 2 } else { 3 };
        let opening = openings::balanced(rules, 3, rounds, &mut random, |game, share| {
            let game = Game::from_setup(rules, Setup::new(game.stones().collect(), White))?;
            let mut query = Query { game, ..usual.clone() };
            query.settings.move_time = Some(time.mul_f64(share));
            Ok::<_, Failure>(self.session.ask(query)?.best().map_or(1.0, |best| best.value.win_rate()))
        })?;
        Ok(opening.history().iter().filter_map(|turn| Some((turn.mv.point()?, turn.color == White))).collect())
    }
}
