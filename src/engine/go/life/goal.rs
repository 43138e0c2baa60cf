//! The four games that grade a problem, and what each says about ko, passing and repetition.
//!
//! The ko master may retake a ko at once, as if after a threat and its answer, as often as needed but not for ever.
//! Endless play is judged by what happens within its cycle alone. That makes each game a parity game, whose value does
//! not depend on how a position was reached.

/// What the defender tries for. Whoever reaches a goal reaches all before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// Not to be captured, with the defender as ko master.
    SurviveWithThreats = 1,
    /// The same when nobody has a ko threat.
    SurviveWithoutThreats,
    /// The same with the attacker as ko master.
    Survive,
    /// To become pass-alive, with the attacker as ko master.
    TwoEyes,
}

impl Goal {
    pub const ALL: [Goal; 4] = [Goal::SurviveWithThreats, Goal::SurviveWithoutThreats, Goal::Survive, Goal::TwoEyes];

    /// Whether a player is the ko master.
    pub fn has_threats(self, is_defender: bool) -> bool {
        if is_defender { self == Goal::SurviveWithThreats } else { self >= Goal::Survive }
    }

    /// Whether a player wins if both pass for ever. The other gains nothing by a pass but the lifting of a ko.
    pub fn can_wait(self, is_defender: bool) -> bool {
        is_defender != (self == Goal::TwoEyes)
    }

    /// Whether the defender wins by a cycle. One in which the defender never has time to pass, such as a triple ko or
    /// eternal life, counts as a ko.
    pub fn is_reached_by_cycle(self, has_ko_threat: bool, has_defenders_pass: bool) -> bool {
        match self {
            Goal::SurviveWithThreats | Goal::SurviveWithoutThreats => !has_ko_threat,
            Goal::Survive => has_ko_threat || has_defenders_pass,
            Goal::TwoEyes => has_ko_threat,
        }
    }
}

/// The least and the most goals that the defender may reach, from 0 to 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Zeroable)]
pub struct Bounds {
    pub least: u8,
    pub most: u8,
}

impl Bounds {
    pub const UNKNOWN: Bounds = Bounds { least: 0, most: Goal::TwoEyes as u8 };
    pub const DEAD: Bounds = Bounds { most: 0, ..Bounds::UNKNOWN };
    pub const ALIVE: Bounds = Bounds::after(Goal::TwoEyes, true);

    /// What follows from the result of one game.
    pub const fn after(goal: Goal, is_reached: bool) -> Bounds {
        match is_reached {
            true => Bounds { least: goal as u8, ..Bounds::UNKNOWN },
            false => Bounds { most: goal as u8 - 1, ..Bounds::UNKNOWN },
        }
    }

    pub fn and(self, other: Bounds) -> Bounds {
        Bounds { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    pub fn reaches(self, goal: Goal) -> Option<bool> {
        (self.least >= goal as u8 || self.most < goal as u8).then_some(self.least >= goal as u8)
    }
}

/// Under territory rules, ko threats count for nothing once both players have passed. That is why bent four in the
/// corner is dead there: the attacker can wait until then, and the defender cannot begin the ko.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Play,
    AttackerHasPassed,
    Confirmation,
}

impl Phase {
    /// The phase after a move. Only a pass without a ko to lift is an offer to end the game.
    pub fn after(self, is_defender: bool, offers_end: bool) -> Phase {
        match self {
            Phase::Confirmation => Phase::Confirmation,
            Phase::AttackerHasPassed if offers_end => Phase::Confirmation,
            Phase::Play if offers_end && !is_defender => Phase::AttackerHasPassed,
            Phase::Play | Phase::AttackerHasPassed => Phase::Play,
        }
    }
}
