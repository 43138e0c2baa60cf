//! The rule sets of Go that have names.

use std::str::FromStr;

use super::parts::{HandicapBonus, Repetition, RuleParts, Tax};
use crate::grid::NotationError;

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

    pub(crate) fn parts(self) -> RuleParts {
        let area = |repetition, allows_suicide, handicap_bonus| RuleParts {
            nearest: self,
            repetition,
            counts_area: true,
            tax: Tax::None,
            allows_suicide,
            has_button: false,
            handicap_bonus,
            removes_dead_stones: self != Self::TrompTaylor,
        };
        match self {
            Self::Chinese => area(Repetition::Positional, false, HandicapBonus::All),
            Self::Japanese | Self::Korean => {
                RuleParts { counts_area: false, tax: Tax::Seki, ..area(Repetition::Simple, false, HandicapBonus::None) }
            }
            Self::Aga => area(Repetition::Situational, false, HandicapBonus::AllButOne),
            Self::NewZealand => area(Repetition::Situational, true, HandicapBonus::None),
            Self::TrompTaylor => area(Repetition::Positional, true, HandicapBonus::None),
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
