//! Who plays a game, on what terms, and how it stands: all of a contest that outlasts the process.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::board::limits;
use crate::board::wire::Named;
use crate::engine::{Level, Method};
use crate::rules::GameKind;
use crate::session::{OWN_NAME, Overtime, TimeControl};

const DAY: u32 = 86_400;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// Empty if none was given.
    pub name: String,
    /// `None` is a person.
    pub method: Option<Named<Method>>,
    pub level: Named<Level>,
}

/// Times are in seconds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Timing {
    Fischer { main: u32, extra: u32 },
    Byoyomi { main: u32, extra: u32, count: u32 },
    Canadian { main: u32, extra: u32, count: u32 },
}

impl Timing {
    pub fn control(self) -> TimeControl {
        let seconds = |count: u32| Duration::from_secs(count.into());
        let (main, overtime) = match self {
            Timing::Fischer { main, extra } => (main, Overtime::increment(seconds(extra))),
            Timing::Byoyomi { main, extra, count } => {
                (main, Overtime::Japanese { period: seconds(extra), periods: count })
            }
            Timing::Canadian { main, extra, count } => {
                (main, Overtime::Canadian { period: seconds(extra), stones: count })
            }
        };
        TimeControl { main: seconds(main), overtime }
    }

    fn check(self) -> Result<()> {
        let (main, extra) = match self {
            Timing::Fischer { main, extra } => {
                ensure!(main > 0, "a clock with an increment needs some main time");
                (main, extra)
            }
            Timing::Byoyomi { main, extra, count } | Timing::Canadian { main, extra, count } => {
                ensure!(extra > 0 && (1..=100).contains(&count), "overtime needs a period, and a count from 1 to 100");
                (main, extra)
            }
        };
        ensure!(main.max(extra) <= DAY, "a clock holds at most 24 hours");
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    /// The first is that of the player who begins as Black. An opening rule may swap their colours.
    pub seats: [Seat; 2],
    pub timing: Option<Timing>,
    /// The most that papan thinks about a move.
    pub seconds: Option<f64>,
}

impl Terms {
    pub fn check(&self, game: GameKind) -> Result<()> {
        for Seat { name, method, .. } in &self.seats {
            ensure!(name.chars().count() <= limits::NAME, "a name has at most {} characters", limits::NAME);
            method.map_or(Ok(()), |method| method.0.check(game))?;
        }
        let is_usable = |seconds: f64| (0.001..=3600.0).contains(&seconds);
        ensure!(self.seconds.is_none_or(is_usable), "papan's time for a move must be from 0.001 to 3600 seconds");
        self.timing.map_or(Ok(()), Timing::check)
    }

    pub fn has_person(&self) -> bool {
        self.seats.iter().any(|seat| seat.method.is_none())
    }

    pub fn name(&self, seat: usize) -> String {
        let Seat { name, method, level } = &self.seats[seat];
        match method.map(|method| method.0) {
            _ if !name.trim().is_empty() => name.trim().to_owned(),
            Some(Method::Best) if level.0 == Level::TOP => OWN_NAME.to_owned(),
            Some(Method::Best) => format!("{OWN_NAME} level {}", level.0),
            Some(method) => format!("{OWN_NAME} {method}"),
            None if self.seats[1 - seat].method.is_some() => "You".to_owned(),
            None => format!("Player {}", seat + 1),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ending {
    /// The seat.
    pub winner: Option<usize>,
    pub words: String,
    /// Whether the moves themselves ended the game, and not a resignation or a clock.
    pub is_played_out: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Contest {
    pub terms: Terms,
    /// The steps of the record that came before it.
    pub start: usize,
    /// The games that each seat has won before this one, and the draws.
    pub earlier: [u32; 3],
    pub ending: Option<Ending>,
    /// No clock runs before the first move.
    pub has_begun: bool,
    pub is_paused: bool,
    /// Each seat's clock before the present move: its seconds, and in overtime its count.
    pub clocks: Option<[(f64, u32); 2]>,
    /// The seconds that the present move took until the clocks last stopped.
    pub spent: f64,
    /// The stones that the players mark otherwise than papan does, in the page's numbering.
    pub remarked: Vec<i32>,
}

impl Contest {
    /// The tally goes on from a contest between the same two players, in either order.
    pub fn new(terms: Terms, start: usize, before: Option<&Contest>) -> Contest {
        let carried = |before: &Contest| {
            let ([first, second, draws], [a, b]) = (before.tally(), &before.terms.seats);
            let tallies = [([a, b], [first, second, draws]), ([b, a], [second, first, draws])];
            tallies.into_iter().find(|(seats, _)| *seats == terms.seats.each_ref()).map(|(_, tally)| tally)
        };
        Contest {
            earlier: before.and_then(carried).unwrap_or_default(),
            terms,
            start,
            ending: None,
            has_begun: false,
            is_paused: false,
            clocks: None,
            spent: 0.0,
            remarked: Vec::new(),
        }
    }

    pub fn tally(&self) -> [u32; 3] {
        let won = self.ending.as_ref().map(|ending| ending.winner.unwrap_or(2));
        std::array::from_fn(|place| self.earlier[place].saturating_add(u32::from(won == Some(place))))
    }
}
