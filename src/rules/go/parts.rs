//! The parts in which the rules of Go differ, as KataGo divides them.

use strum::{Display, EnumString};

use super::RuleSet;
use crate::grid::{Color, keys};

/// Rules of Go. Whoever changes a part calls [`RuleParts::settled`] afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleParts {
    /// The rule set with these parts, or else the most like them.
    pub nearest: RuleSet,
    pub repetition: Repetition,
    /// Whether stones on the board score, rather than prisoners.
    pub counts_area: bool,
    pub tax: Tax,
    pub allows_suicide: bool,
    /// Whether the first pass earns half a point, and does not count toward the two that end the game.
    pub has_button: bool,
    pub handicap_bonus: HandicapBonus,
    /// Whether dead stones come off before the count without being captured.
    pub removes_dead_stones: bool,
}

/// Which repetitions are illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Repetition {
    /// Only an immediate retake.
    Simple,
    /// The same stones as at any earlier time.
    Positional,
    /// The same stones with the same player to move.
    Situational,
}

/// Which surrounded points do not score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Tax {
    None,
    /// The eyes of a seki.
    Seki,
    /// Those, and two points of every other group.
    All,
}

/// The handicap stones for each of which White gets a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum HandicapBonus {
    #[strum(serialize = "0")]
    None,
    #[strum(serialize = "N-1")]
    AllButOne,
    #[strum(serialize = "N")]
    All,
}

impl RuleParts {
    /// With `nearest` put right, and without what territory scoring cannot have: a button, or dead stones that stay.
    pub fn settled(self) -> RuleParts {
        let nearest = match (self.counts_area, self.repetition, self.allows_suicide) {
            (false, ..) if self.nearest == RuleSet::Korean => RuleSet::Korean,
            (false, ..) => RuleSet::Japanese,
            (true, Repetition::Situational, false) => RuleSet::Aga,
            (true, Repetition::Situational, true) => RuleSet::NewZealand,
            (true, _, false) => RuleSet::Chinese,
            (true, _, true) => RuleSet::TrompTaylor,
        };
        let has_button = self.has_button && self.counts_area;
        RuleParts { nearest, has_button, removes_dead_stones: self.removes_dead_stones || !self.counts_area, ..self }
    }

    /// The rule set that has exactly these parts.
    pub fn rule_set(self) -> Option<RuleSet> {
        Some(self.nearest).filter(|nearest| nearest.parts() == self)
    }

    /// Whether the count needs no judgement of which stones are dead or in seki.
    pub fn counts_as_it_stands(self) -> bool {
        !self.removes_dead_stones && self.tax == Tax::None
    }

    /// What must be the same for superko to call a position a repetition, given the key of its stones.
    pub fn repetition_key(self, stones: u64, to_move: Color) -> u64 {
        if self.repetition == Repetition::Situational { stones ^ keys::turn(to_move) } else { stones }
    }

    /// Differs between rules that play or count differently, apart from handicaps.
    pub fn key(self) -> u64 {
        let switches = [self.counts_area, self.allows_suicide, self.has_button, self.removes_dead_stones];
        switches.into_iter().fold(self.repetition as u64 * 3 + self.tax as u64, |key, on| key * 2 + u64::from(on))
    }

    pub fn usual_komi(self) -> f64 {
        match self.rule_set() {
            _ if !self.counts_area => 6.5,
            rule_set if self.has_button || rule_set == Some(RuleSet::NewZealand) => 7.0,
            _ => 7.5,
        }
    }

    /// The points that White gets for Black's handicap stones.
    pub(super) fn compensation(self, handicap: usize) -> usize {
        match self.handicap_bonus {
            HandicapBonus::None => 0,
            HandicapBonus::AllButOne => handicap.saturating_sub(1),
            HandicapBonus::All => handicap,
        }
    }
}
