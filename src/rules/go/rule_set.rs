//! How the rule sets of Go differ.

use std::str::FromStr;

use crate::grid::{Color, NotationError, keys};

/// A rule set of Go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleSet {
    /// Area counting, positional superko.
    Chinese,
    /// Territory counting, simple ko.
    Japanese,
    /// Territory counting, simple ko.
    Korean,
    /// Area counting, situational superko.
    Aga,
    /// Area counting, situational superko, suicide allowed.
    NewZealand,
    /// Area counting with no stones removed, positional superko, suicide allowed.
    TrompTaylor,
}

/// Which repetitions are illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repetition {
    /// Only an immediate retake.
    SimpleKo,
    /// The same stones as at any earlier time.
    Positional,
    /// The same stones with the same player to move.
    Situational,
}

impl RuleSet {
    pub(crate) const ALL: [RuleSet; 6] =
        [Self::Chinese, Self::Japanese, Self::Korean, Self::Aga, Self::NewZealand, Self::TrompTaylor];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Chinese => "chinese",
            Self::Japanese => "japanese",
            Self::Korean => "korean",
            Self::Aga => "aga",
            Self::NewZealand => "new-zealand",
            Self::TrompTaylor => "tromp-taylor",
        }
    }

    /// Whether stones on the board score, rather than prisoners.
    pub(crate) fn counts_area(self) -> bool {
        !matches!(self, Self::Japanese | Self::Korean)
    }

    /// Whether dead stones come off before the count without being captured.
    pub(crate) fn removes_dead_stones(self) -> bool {
        self != Self::TrompTaylor
    }

    pub(crate) fn allows_suicide(self) -> bool {
        matches!(self, Self::NewZealand | Self::TrompTaylor)
    }

    pub(crate) fn repetition(self) -> Repetition {
        match self {
            Self::Japanese | Self::Korean => Repetition::SimpleKo,
            Self::Chinese | Self::TrompTaylor => Repetition::Positional,
            Self::Aga | Self::NewZealand => Repetition::Situational,
        }
    }

    /// What must be the same for superko to call a position a repetition, given the key of its stones.
    pub(crate) fn repetition_key(self, stones: u64, to_move: Color) -> u64 {
        if self.repetition() == Repetition::Situational { stones ^ keys::turn(to_move) } else { stones }
    }

    pub(crate) fn usual_komi(self) -> f64 {
        match self {
            Self::Japanese | Self::Korean => 6.5,
            Self::NewZealand => 7.0,
            Self::Chinese | Self::Aga | Self::TrompTaylor => 7.5,
        }
    }

    /// The points that White gets for Black's handicap stones.
    pub(super) fn compensation(self, handicap: usize) -> usize {
        match self {
            Self::Chinese => handicap,
            Self::Aga => handicap.saturating_sub(1),
            _ => 0,
        }
    }
}

impl FromStr for RuleSet {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let name = text.to_ascii_lowercase().replace(['_', ' '], "-");
        let expected = "a rule set of Go (chinese, japanese, korean, aga, new-zealand or tromp-taylor)";
        Self::ALL.into_iter().find(|rule_set| rule_set.name() == name).ok_or_else(|| NotationError::new(text, expected))
    }
}
