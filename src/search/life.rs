//! The answer to a question of life and death in Go.

use crate::grid::Move;

/// What becomes of a group, from the worst for its owner to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    Dead,
    /// It depends on who has the ko threats, or on a rule of repetition.
    Ko,
    Unknown,
    Seki,
    Alive,
}

/// The fate of a group with one player first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub fate: Fate,
    /// Otherwise it is only likely.
    pub is_proven: bool,
    /// The main line, which is a lone pass where no move is needed or none helps.
    pub line: Vec<Move>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Life {
    /// With the group's opponent first.
    pub attack: Reading,
    /// With its owner first.
    pub defend: Reading,
}
