//! How a game ended.

use std::fmt;

use crate::grid::{Color, PointMap, PointSet};

/// What becomes of a stone at the end of the game: its final status. Only Go has any that are not alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Alive,
    Dead,
    /// Alive without two eyes, because neither player can attack.
    Seki,
}

/// What a game is scored by if it ends now.
#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    pub status: PointMap<Status>,
    /// The stones whose status a move or a ko could still change.
    pub unsettled: PointSet,
    /// The points of territory that their owners must fill as the neutral points are filled.
    pub protective_moves: PointSet,
    /// Whether the borders are closed, so that a count means something.
    pub is_finished: bool,
}

impl Count {
    /// A count about which nothing more is to be said.
    pub fn of(status: PointMap<Status>) -> Count {
        Count { status, unsettled: PointSet::default(), protective_moves: PointSet::default(), is_finished: true }
    }
}

/// The result of a game, written as in GTP: `B+3.5`, `W+` or `0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// Nobody won.
    Draw,
    /// A win in a game that has no margin.
    Win(Color),
    /// A win by this many points or discs, more than zero.
    WinBy(Color, f64),
}

impl Outcome {
    /// The outcome when Black leads by `margin`, which may be negative.
    pub(crate) fn from_margin(margin: f64) -> Outcome {
        if margin > 0.0 {
            Outcome::WinBy(Color::Black, margin)
        } else if margin < 0.0 {
            Outcome::WinBy(Color::White, -margin)
        } else {
            Outcome::Draw
        }
    }

    /// Who won, unless it was a draw.
    pub fn winner(self) -> Option<Color> {
        match self {
            Outcome::Draw => None,
            Outcome::Win(color) | Outcome::WinBy(color, _) => Some(color),
        }
    }

    /// How far ahead a player finished. A win without a margin counts as one.
    pub(crate) fn margin_for(self, player: Color) -> f64 {
        match self {
            Outcome::Draw => 0.0,
            Outcome::Win(winner) => f64::from(winner.sign() * player.sign()),
            Outcome::WinBy(winner, margin) => margin * f64::from(winner.sign() * player.sign()),
        }
    }

    /// The result as a sentence, for people.
    pub(crate) fn in_words(self) -> String {
        match self {
            Outcome::Draw => "The game is drawn".to_owned(),
            Outcome::Win(winner) => format!("{} wins", winner.title()),
            Outcome::WinBy(winner, margin) => format!("{} wins by {}", winner.title(), margin as f32),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Outcome::Draw => f.write_str("0"),
            Outcome::Win(winner) => write!(f, "{}+", winner.letter()),
            // Single precision hides the rounding that a komi such as 6.4 leaves in the last digits.
            Outcome::WinBy(winner, margin) => write!(f, "{}+{}", winner.letter(), margin as f32),
        }
    }
}
