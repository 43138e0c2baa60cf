//! The Swap2 opening: one player offers three stones, and the other chooses a colour.

use std::time::Duration;

use super::{Gomocup, Question, Stone};
use crate::engine::{Focus, Options};
use crate::grid::Color::White;
use crate::grid::Point;
use crate::player::Request;
use crate::protocol::Next;
use crate::random::Random;

/// How many openings are tried before the fairest is offered.
const TRIALS: u32 = 12;
const LONGEST_TRIAL: Duration = Duration::from_millis(200);

impl Gomocup {
    pub(super) fn swap2(&mut self, stones: Vec<Stone>, start: Duration, out: &mut String) -> Result<Next, String> {
        self.stones()?;
        match stones.len() {
            0 => {
                let opening = self.fairest_opening()?;
                *out +=
                    &format!("{}\n", opening.iter().map(|&(point, _)| self.name(point)).collect::<Vec<_>>().join(" "));
                self.stones = Some(opening);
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
        let (mut fairest, size) = ((f32::MAX, Vec::new()), self.size());
        for _ in 0..TRIALS {
            let first = random
                .pick(&size.points().filter(|&point| size.line_of(point) >= 2).collect::<Vec<_>>())
                .unwrap_or(size.centre());
            let mut near: Vec<Point> =
                size.points().filter(|point| (1..=3).contains(&point.king_distance(first))).collect();
            random.shuffle(&mut near);
            let stones = vec![(first, false), (near[0], true), (near[1], false)];
            self.set_up(&stones, White, White)?;
            // All the trials together take about one move's time.
            let time =
                self.player.allowance(White).map_or(LONGEST_TRIAL, |time| (time / (TRIALS + 2)).min(LONGEST_TRIAL));
            self.player.configure(Options { move_time: Some(time), ..self.player.options().clone() })?;
            let analysis = self.player.search_now(Request::Assessment(White), Focus::default())?.unwrap_or_default();
            let bias = analysis.best().map_or(1.0, |best| (best.value.win_rate() - 0.5).abs());
            if bias < fairest.0 {
                fairest = (bias, stones);
            }
        }
        Ok(fairest.1)
    }
}
