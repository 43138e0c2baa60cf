//! Commands that set the clocks. Every time may have decimals.

use std::time::Duration;

use super::{Answer, Failure, done, joined, reply};
use crate::grid::quoted;
use crate::session::Session;
use crate::session::{Overtime, TimeControl};
use crate::text::{ValueError, number, parse_seconds};

/// The kinds of `kata-time_settings`, with their arguments. `kgs-time_settings` has the first four.
const KINDS: [(&str, &str); 6] = [
    ("none", ""),
    ("absolute", "MAIN"),
    ("byoyomi", "MAIN PERIOD PERIODS"),
    ("canadian", "MAIN PERIOD STONES"),
    ("fischer", "MAIN INCREMENT"),
    ("fischer-capped", "MAIN INCREMENT CAP LONGEST_MOVE"),
];

fn count(text: &str) -> Result<u32, ValueError> {
    number(text, 0..=i32::MAX as u32)
}

/// A negative limit is no limit.
fn limit(text: &str) -> Result<Duration, ValueError> {
    if text.parse().is_ok_and(|limit: f64| limit < 0.0 && limit.is_finite()) {
        Ok(Duration::MAX)
    } else {
        parse_seconds(text)
    }
}

pub fn time_settings(session: &mut Session, arguments: &[&str]) -> Answer {
    session.clocks.set_control(control("canadian", arguments)?);
    done()
}

pub fn named_settings(session: &mut Session, arguments: &[&str]) -> Answer {
    session.clocks.set_control(control(&arguments[0].to_ascii_lowercase(), &arguments[1..])?);
    done()
}

pub fn list_kinds(_: &mut Session, _: &[&str]) -> Answer {
    reply(joined(KINDS.map(|(name, _)| name), " "))
}

pub fn time_left(session: &mut Session, arguments: &[&str]) -> Answer {
    // A controller that has let the clock run over reports a negative time.
    let time = arguments[1]
        .strip_prefix('-')
        .map_or(parse_seconds(arguments[1]), |over| parse_seconds(over).map(|_| Duration::ZERO));
    session.clocks.set_left(arguments[0].parse()?, time?, count(arguments[2])?);
    done()
}

/// `None` is no limit.
fn control(kind: &str, numbers: &[&str]) -> Result<Option<TimeControl>, Failure> {
    let overtime = match (kind, numbers) {
        ("none", []) => return Ok(None),
        ("absolute", [_]) => Some(Overtime::None),
        ("byoyomi" | "canadian", [_, period, number]) => match (parse_seconds(period)?, count(number)?) {
            (Duration::ZERO, _) => Some(Overtime::None),
            (period, periods @ 1..) if kind == "byoyomi" => Some(Overtime::Japanese { period, periods }),
            (period, stones @ 1..) => Some(Overtime::Canadian { period, stones }),
            (_, 0) => (kind == "byoyomi").then_some(Overtime::None),
        },
        ("fischer", [_, increment]) => Some(Overtime::increment(parse_seconds(increment)?)),
        ("fischer-capped", [_, increment, cap, longest]) => Some(Overtime::Fischer {
            increment: parse_seconds(increment)?,
            cap: limit(cap)?,
            longest_move: limit(longest)?,
        }),
        _ => {
            return Err(Failure(match KINDS.iter().find(|(name, _)| *name == kind) {
                Some((_, usage)) => format!("wrong number of arguments; usage: {kind} {usage}"),
                None => format!(
                    "{} is not a kind of time; these are: {}",
                    quoted(kind),
                    joined(KINDS.map(|kind| kind.0), ", ")
                ),
            }));
        }
    };
    let main = parse_seconds(numbers[0])?;
    Ok(overtime.map(|overtime| TimeControl { main, overtime }))
}
