//! What a front end may change in the search with a network of Go. The numbers are on KataGo's scales.

use std::fmt;
use std::str::FromStr;

use crate::grid::{ByColor, Color, NotationError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// A limit that, unlike `nodes`, counts the visits that were kept from an earlier search.
    pub visits: Option<u64>,
    /// Playout doubling advantage (PDA): how many doublings of the visits a player is supposed to have on the other.
    pub advantage: f32,
    /// That player; `None` is the one to move at the root.
    pub advantage_for: Option<Color>,
    /// In a handicap game without such an advantage, White's for each point that Black leads by.
    pub advantage_per_point: f32,
    /// Whether an analysis prepares the engine's next move, and so must suppose what that will.
    pub is_pondering: bool,
    pub profile: Option<Profile>,
    /// The chance that a move is drawn from the human-style policy instead of being chosen by the search.
    pub human_share: f32,
    /// The loss of utility that makes such a move `e` times less likely to be drawn.
    pub human_tolerance: f32,
    /// The chance to win less the chance to lose, below which a game may be resigned.
    pub resign_threshold: f32,
    /// The factor of PUCT's exploration constant.
    pub exploration: f32,
    /// First-play urgency (FPU): how much worse than its parent an unvisited move is presumed to be, once the likely
    /// ones have been visited.
    pub fpu_reduction: f32,
    pub root_fpu_reduction: f32,
    /// The optimistic policy's share.
    pub optimism: f32,
    pub root_optimism: f32,
    /// Whether a visit counts for more the surer the network is.
    pub weighs_visits: bool,
    /// Flattens the root's policy, and adds noise to its choices, so that more moves are valued.
    pub wide_root_noise: f32,
    pub root_temperature: f32,
    /// Whether the network is kept from seeing the moves before the root.
    pub ignores_history: bool,
    /// Whether the root is evaluated as if no pass could end the game.
    pub hides_end: bool,
    /// Whether a root after two passes is evaluated as if after one. Where dead stones come off unplayed, a network
    /// then does not fear that the board is counted as it stands.
    pub hides_second_pass: bool,
    /// Whether the root's prior for a pass is held to 95%.
    pub caps_pass: bool,
    /// Whether an analysis searches only one of the moves that mirror each other, and copies its results.
    pub mirrors_moves: bool,
    /// How many symmetries the root's evaluation is the mean of.
    pub root_symmetries: usize,
    /// The one symmetry of all evaluations; `None` draws one for each.
    pub symmetry: Option<usize>,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            visits: None,
            advantage: 0.0,
            advantage_for: None,
            advantage_per_point: 0.045,
            is_pondering: false,
            profile: None,
            human_share: 0.0,
            human_tolerance: 1e9,
            resign_threshold: -0.94,
            exploration: 1.0,
            fpu_reduction: 0.2,
            root_fpu_reduction: 0.1,
            optimism: 1.0,
            root_optimism: 0.0,
            weighs_visits: true,
            wide_root_noise: 0.0,
            root_temperature: 1.0,
            ignores_history: false,
            hides_end: false,
            hides_second_pass: true,
            caps_pass: false,
            mirrors_moves: false,
            root_symmetries: 1,
            symmetry: None,
        }
    }
}

/// The players whom a human-style network imitates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Their ranks count from 1 for 9 dan to 29 for 20 kyu.
    Amateurs {
        ranks: ByColor<u8>,
        before_alphago: bool,
    },
    Professionals {
        year: u16,
    },
}

impl Default for Profile {
    fn default() -> Profile {
        Profile::Amateurs { ranks: ByColor([1; 2]), before_alphago: false }
    }
}

impl Profile {
    pub fn key(self) -> u64 {
        match self {
            Profile::Amateurs { ranks: ByColor([black, white]), before_alphago } => {
                u32::from_le_bytes([black, white, before_alphago.into(), 1]).into()
            }
            Profile::Professionals { year } => year.into(),
        }
    }
}

fn rank_name(rank: u8) -> String {
    if rank < 10 { format!("{}d", 10 - rank) } else { format!("{}k", rank - 9) }
}

impl FromStr for Profile {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Profile, NotationError> {
        let rank = |name: &str| (1..=29).find(|&rank| rank_name(rank) == name);
        let read = || match text.split_once('_')? {
            ("proyear", year) => year
                .parse()
                .ok()
                .filter(|year| (1800..=2023).contains(year))
                .map(|year| Profile::Professionals { year }),
            (era @ ("rank" | "preaz"), ranks) => {
                let (black, white) = ranks.split_once('_').unwrap_or((ranks, ranks));
                Some(Profile::Amateurs { ranks: ByColor([rank(black)?, rank(white)?]), before_alphago: era == "preaz" })
            }
            _ => None,
        };
        let expected = "a profile (rank_20k to rank_9d, preaz_20k to preaz_9d, or proyear_1800 to proyear_2023)";
        read().ok_or_else(|| NotationError::new(text, expected))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Profile::Professionals { year } => write!(f, "proyear_{year}"),
            Profile::Amateurs { ranks: ByColor([black, white]), before_alphago } => {
                write!(f, "{}_{}", if before_alphago { "preaz" } else { "rank" }, rank_name(black))?;
                if black == white { Ok(()) } else { write!(f, "_{}", rank_name(white)) }
            }
        }
    }
}
