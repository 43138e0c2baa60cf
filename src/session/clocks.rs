//! Both players' clocks. Every protocol's time is kept here.

use std::time::Duration;

use super::clock::{Clock, MovesLeft, Overtime, TimeControl};
use crate::grid::{ByColor, Color};
use crate::record::Record;
use crate::rules::{Family, Game};
use crate::search::Allowance;
use crate::text::parse_seconds;

#[derive(Clone, Copy, Default)]
enum Timing {
    /// Nothing has been said, so a `time_left` is taken at its word.
    #[default]
    Unknown,
    Unlimited,
    Control(TimeControl),
}

#[derive(Default)]
pub struct Clocks {
    timing: Timing,
    clocks: ByColor<Option<Clock>>,
}

impl Clocks {
    /// As they stand after a record's last move. Of overtime, only an increment is read.
    pub fn after(record: &Record) -> Clocks {
        let increment = record.info.overtime.strip_suffix(" fischer").and_then(|text| parse_seconds(text).ok());
        let overtime = Overtime::increment(increment.unwrap_or_default());
        let clock = |color| {
            let main = record.info.main_time.filter(|&main| main > 0.0)?;
            let left = record.time_left(color).unwrap_or(main);
            Some(Clock::new(TimeControl { main: recorded_time(left), overtime }))
        };
        Clocks { timing: Timing::Unknown, clocks: ByColor::from_fn(clock) }
    }

    /// What each game starts with, if it is known and limited.
    pub fn control(&self) -> Option<TimeControl> {
        if let Timing::Control(control) = self.timing { Some(control) } else { None }
    }

    /// For this game and the next. `None` is no limit.
    pub fn set_control(&mut self, control: Option<TimeControl>) {
        self.timing = control.map_or(Timing::Unlimited, Timing::Control);
        self.refill();
    }

    pub(super) fn refill(&mut self) {
        self.clocks = ByColor([self.control().map(Clock::new); 2]);
    }

    /// Gives one player a clock of their own for the rest of this game. `None` is no limit.
    pub fn set(&mut self, color: Color, control: Option<TimeControl>) {
        self.clocks[color] = control.map(Clock::new);
    }

    /// Takes the controller's word, as in `time_left`: `count` is zero in main time.
    pub fn set_left(&mut self, color: Color, time: Duration, count: u32) {
        if let Timing::Unknown = self.timing {
            let overtime = if count == 0 { Overtime::None } else { Overtime::Canadian { period: time, stones: count } };
            self.set(color, Some(TimeControl { main: time, overtime }));
        }
        if let Some(clock) = &mut self.clocks[color] {
            clock.set_left(time, count);
        }
    }

    /// The players change colours, and keep their time.
    pub fn swap(&mut self) {
        self.clocks.0.reverse();
    }

    /// What a player's clock shows when their move has taken so long. `None` without one, or if its flag has fallen.
    pub fn reading_after(&self, color: Color, time: Duration) -> Option<(Duration, u32)> {
        self.clocks[color]?.reading_after(time)
    }

    /// Charges a move, and returns the seconds that the clock then shows.
    pub fn charge(&mut self, color: Color, time: Duration) -> Option<f64> {
        let clock = self.clocks[color].as_mut()?;
        clock.charge(time);
        Some(clock.seconds_left())
    }

    /// The time for a player's next move, if there is a clock.
    pub(super) fn allowance(&self, color: Color, game: &Game) -> Option<Allowance> {
        self.clocks[color].map(|clock| clock.allowance(moves_left(game)))
    }
}

/// A record can state any number of seconds, even a negative one.
pub fn recorded_time(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.clamp(0.0, i32::MAX.into())).unwrap_or_default()
}

fn moves_left(game: &Game) -> MovesLeft {
    let area = game.size().area() as u32;
    let empties = area - game.stones().count() as u32;
    match game.rules().family() {
        // A third of the points stay empty, but an opponent who never resigns can fill the board again.
        Family::Go(_) => {
            MovesLeft { likely: (empties.saturating_sub(area / 3) / 2).max(area / 12 + 4), most: area + 50 }
        }
        // The last 18 squares or so are solved at once.
        Family::Othello => MovesLeft { likely: empties.saturating_sub(18) / 2 + 2, most: empties },
        Family::Line(_) => MovesLeft { likely: (empties / 2).clamp(2, 20), most: empties },
    }
}
