//! One player's clock, under any time control, and how much of it to spend on a move.

use std::time::Duration;

use crate::record::Info;
use crate::search::Allowance;

/// Kept back for the pipe and the controller.
const SAFETY: Duration = Duration::from_millis(30);
/// Kept back for each move that may still have to be made, since even an instant one takes time.
const PER_MOVE: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub main: Duration,
    pub overtime: Overtime,
}

impl TimeControl {
    /// Notes the control in a record, in the words that Go servers use.
    pub fn describe(self, info: &mut Info) {
        info.main_time = Some(self.main.as_secs_f64());
        info.overtime = match self.overtime {
            Overtime::None => String::new(),
            Overtime::Fischer { increment, .. } => format!("{} fischer", increment.as_secs_f64()),
            Overtime::Canadian { period, stones } => format!("{stones}/{} Canadian", period.as_secs_f64()),
            Overtime::Japanese { period, periods } => format!("{periods}x{} byo-yomi", period.as_secs_f64()),
        };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overtime {
    /// Sudden death.
    None,
    /// Each move adds `increment`. The clock holds at most `cap`, and one move may take at most `longest_move`.
    Fischer { increment: Duration, cap: Duration, longest_move: Duration },
    /// Each `period` must cover this many moves.
    Canadian { period: Duration, stones: u32 },
    /// Byo-yomi: a period is lost only if a move uses all of it.
    Japanese { period: Duration, periods: u32 },
}

impl Overtime {
    pub fn increment(increment: Duration) -> Overtime {
        Overtime::Fischer { increment, cap: Duration::MAX, longest_move: Duration::MAX }
    }
}

/// How many more moves a player is likely to make, and how many at the worst.
#[derive(Clone, Copy, Debug)]
pub struct MovesLeft {
    pub likely: u32,
    pub most: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    control: TimeControl,
    main: Duration,
    /// What is left of the current overtime period.
    period: Duration,
    /// The stones still due in a Canadian period, or the Japanese periods left.
    count: u32,
}

impl Clock {
    pub fn new(control: TimeControl) -> Clock {
        let (period, count) = match control.overtime {
            Overtime::Canadian { period, stones: count } | Overtime::Japanese { period, periods: count } => {
                (period, count)
            }
            Overtime::None | Overtime::Fischer { .. } => (Duration::ZERO, 0),
        };
        Clock { control, main: control.main, period, count }
    }

    /// Takes the controller's word, as in `time_left`: `count` is zero in main time. Some bridges send a count in main
    /// time too, so a time that no period could hold is main time.
    pub fn set_left(&mut self, time: Duration, count: u32) {
        let in_overtime = match self.control.overtime {
            Overtime::Canadian { period, .. } | Overtime::Japanese { period, .. } => {
                count > 0 && (time <= period || self.control.main.is_zero())
            }
            Overtime::None | Overtime::Fischer { .. } => false,
        };
        *self = match in_overtime {
            true => Clock { main: Duration::ZERO, period: time, count, ..*self },
            false => Clock { main: time, ..Clock::new(self.control) },
        };
    }

    /// What the clock shows, to the millisecond: main time, or else the current period.
    pub fn seconds_left(&self) -> f64 {
        (if self.main.is_zero() { self.period } else { self.main }).as_millis() as f64 / 1000.0
    }

    /// What the clock shows when a move has taken so long, as [`Clock::set_left`] takes it. `None` if the flag has
    /// fallen.
    pub fn reading_after(&self, time: Duration) -> Option<(Duration, u32)> {
        if time < self.main {
            return Some((self.main - time, 0));
        }
        let over = time - self.main;
        match self.control.overtime {
            Overtime::None | Overtime::Fischer { .. } => None,
            Overtime::Canadian { .. } => (over < self.period).then(|| (self.period - over, self.count)),
            Overtime::Japanese { period, .. } => {
                let lost = u32::try_from(over.as_nanos() / period.as_nanos().max(1)).ok()?;
                (lost < self.count).then(|| (period * (lost + 1) - over, self.count - lost))
            }
        }
    }

    /// Charges a move.
    pub fn charge(&mut self, time: Duration) {
        let over = time.saturating_sub(self.main);
        self.main = self.main.saturating_sub(time);
        match self.control.overtime {
            Overtime::Fischer { increment, cap, .. } => self.main = self.main.saturating_add(increment).min(cap),
            Overtime::Canadian { period, stones } if self.main.is_zero() => {
                (self.period, self.count) =
                    if self.count > 1 { (self.period.saturating_sub(over), self.count - 1) } else { (period, stones) };
            }
            Overtime::Japanese { period, .. } if self.main.is_zero() => {
                let lost = over.as_nanos().saturating_sub(1) / period.as_nanos().max(1);
                (self.period, self.count) = (period, u128::from(self.count).saturating_sub(lost).max(1) as u32);
            }
            _ => {}
        }
    }

    /// The time to spend on the next move.
    pub fn allowance(&self, moves: MovesLeft) -> Allowance {
        let usable = |time: Duration, moves: u32| time.saturating_sub(SAFETY + PER_MOVE * moves + time / 50);
        let spread = |time: Duration, moves: u32, extra: Duration| {
            let target = (time / moves.max(1)).saturating_add(extra);
            let most = target.saturating_mul(3).min(time / 3).max(target).min(time);
            Allowance { target: target.min(most), most }
        };
        match self.control.overtime {
            Overtime::None => spread(usable(self.main, moves.most), moves.likely, Duration::ZERO),
            Overtime::Fischer { increment, longest_move, .. } => {
                let unpaid_moves = if increment > 2 * PER_MOVE { 1 } else { moves.most };
                let Allowance { target, most } =
                    spread(usable(self.main, unpaid_moves), moves.likely, increment * 9 / 10);
                let most = most.min(usable(longest_move, 1));
                Allowance { target: target.min(most), most }
            }
            Overtime::Canadian { .. } | Overtime::Japanese { .. } => {
                let stones =
                    if matches!(self.control.overtime, Overtime::Canadian { .. }) { self.count.max(1) } else { 1 };
                // Overtime comes back, so main time can go faster than in sudden death.
                Allowance::fixed(self.main / (moves.likely / 2 + 1) + usable(self.period, stones) / stones)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOVES: MovesLeft = MovesLeft { likely: 20, most: 300 };

    fn seconds(seconds: f64) -> Duration {
        Duration::from_secs_f64(seconds)
    }

    fn clock(main: f64, overtime: Overtime) -> Clock {
        Clock::new(TimeControl { main: seconds(main), overtime })
    }

    fn after(mut clock: Clock, moves: &[f64]) -> (f64, f64, u32) {
        moves.iter().for_each(|&time| clock.charge(seconds(time)));
        (clock.main.as_secs_f64(), clock.period.as_secs_f64(), clock.count)
    }

    #[test]
    fn each_kind_of_overtime_is_charged_by_its_own_rule() {
        let canadian = clock(10.0, Overtime::Canadian { period: seconds(30.0), stones: 3 });
        assert_eq!(after(canadian, &[4.0, 8.0, 5.0]), (0.0, 23.0, 1));
        assert_eq!(after(canadian, &[4.0, 8.0, 5.0, 1.0]), (0.0, 30.0, 3));
        let japanese = clock(1.0, Overtime::Japanese { period: seconds(5.0), periods: 3 });
        assert_eq!(after(japanese, &[6.0, 4.0]), (0.0, 5.0, 3));
        assert_eq!(after(japanese, &[6.0, 7.0]), (0.0, 5.0, 2));
        let capped = Overtime::Fischer { increment: seconds(3.0), cap: seconds(12.0), longest_move: Duration::MAX };
        assert_eq!(after(clock(10.0, capped), &[5.0]).0, 8.0);
        assert_eq!(after(clock(10.0, capped), &[0.0, 0.0]).0, 12.0);
    }

    #[test]
    fn a_running_clock_goes_through_its_overtime_and_then_falls() {
        let readings = |clock: Clock, times: [f64; 4]| {
            times.map(|time| clock.reading_after(seconds(time)).map(|(left, count)| (left.as_secs_f64(), count)))
        };
        let japanese = clock(10.0, Overtime::Japanese { period: seconds(5.0), periods: 2 });
        let wanted = [Some((1.0, 0)), Some((5.0, 2)), Some((4.0, 1)), None];
        assert_eq!(readings(japanese, [9.0, 10.0, 16.0, 20.0]), wanted);
        let canadian = clock(10.0, Overtime::Canadian { period: seconds(30.0), stones: 3 });
        assert_eq!(
            readings(canadian, [0.0, 11.0, 39.0, 40.0]),
            [Some((10.0, 0)), Some((29.0, 3)), Some((1.0, 3)), None]
        );
        assert_eq!(clock(10.0, Overtime::increment(seconds(5.0))).reading_after(seconds(10.0)), None);
    }

    #[test]
    fn spending_the_most_on_every_move_never_runs_out() {
        let overtimes = [
            Overtime::None,
            Overtime::increment(seconds(0.05)),
            Overtime::Canadian { period: seconds(2.0), stones: 25 },
            Overtime::Japanese { period: seconds(0.5), periods: 1 },
        ];
        for overtime in overtimes {
            let mut clock = clock(5.0, overtime);
            for most in (1..=300).rev() {
                let spent = clock.allowance(MovesLeft { most, ..MOVES }).most + PER_MOVE / 2;
                assert!(spent < clock.main + clock.period, "{overtime:?} with {most} moves left");
                clock.charge(spent);
            }
        }
    }

    #[test]
    fn a_japanese_period_is_used_almost_whole() {
        let mut clock = clock(0.0, Overtime::Japanese { period: seconds(5.0), periods: 3 });
        clock.set_left(seconds(5.0), 3);
        assert!((seconds(4.5)..seconds(5.0)).contains(&clock.allowance(MOVES).target));
    }
}
