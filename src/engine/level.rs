//! The levels below full strength. They err as people do: they look less far ahead, and misjudge each move a little.
//!
//! Both faults are counted and never timed, so a level plays alike on every machine.

use std::fmt;
use std::str::FromStr;

use crate::grid::Move;
use crate::random::Random;
use crate::rules::Family;
use crate::search::Limits;
use crate::text::{ValueError, number};

const PLAUSIBLE_MOVES: usize = 8;
/// Any of the policy's top eight moves is good enough for about 13 kyu, which is no beginner's opponent.
const PLAUSIBLE_MOVES_IN_GO: usize = 16;

/// Forcing moves cost little depth, so a few plies of a sharp position could take long without this bound.
const MOST_NODES: u64 = 100_000;

/// From 1 to 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(u8);

/// How well a level below the top plays one game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skill {
    /// Visits in Go, and plies in the other games.
    pub horizon: u32,
    /// The most by which it overrates a move. In Othello this is in discs. Elsewhere it is the natural logarithm of
    /// a factor: on the policy's chance of the move, or on the odds of winning that a search of the line games finds.
    pub noise: f32,
    /// Where it does not look ahead, it chooses among this many of the moves that catch the eye.
    plausible_moves: usize,
}

/// Horizon and noise from level 1 up, spaced by `tools/ladder.sh`.
const GO: [(u32, f32); 9] =
    [(1, 42.0), (1, 19.0), (1, 11.0), (1, 6.7), (1, 3.8), (1, 0.5), (10, 0.5), (32, 0.5), (100, 0.5)];
const OTHELLO: [(u32, f32); 9] =
    [(1, 120.0), (1, 50.0), (1, 24.0), (1, 11.0), (2, 8.0), (3, 4.0), (4, 2.0), (6, 1.5), (8, 1.0)];
const LINES: [(u32, f32); 9] =
    [(0, 24.0), (0, 6.5), (0, 2.5), (1, 2.0), (2, 1.5), (3, 1.0), (4, 0.5), (5, 0.2), (8, 0.1)];

impl Level {
    pub const TOP: Level = Level(10);

    pub fn all() -> impl Iterator<Item = Level> {
        (1..=Level::TOP.0).map(Level)
    }

    /// `None` at the top, where nothing is held back.
    pub fn skill(self, family: Family) -> Option<Skill> {
        let (ladder, plausible_moves) = match family {
            Family::Go(_) => (&GO, PLAUSIBLE_MOVES_IN_GO),
            Family::Othello => (&OTHELLO, PLAUSIBLE_MOVES),
            Family::Line(_) => (&LINES, PLAUSIBLE_MOVES),
        };
        ladder.get(usize::from(self.0) - 1).map(|&(horizon, noise)| Skill { horizon, noise, plausible_moves })
    }
}

impl Skill {
    /// The limits, narrowed to its horizon.
    pub fn limit(self, family: Family, limits: Limits) -> Limits {
        let nodes = |most: u64| Some(limits.nodes.unwrap_or(most).min(most));
        let depth = Some(limits.depth.unwrap_or(self.horizon).min(self.horizon));
        match family {
            Family::Go(_) => Limits { nodes: nodes(self.horizon.into()), ..limits },
            Family::Othello | Family::Line(_) => Limits { nodes: nodes(MOST_NODES), depth, ..limits },
        }
    }

    /// The move that looks best to it, given the logarithm of each one's chance under a policy.
    pub fn choose(self, mut moves: Vec<(Move, f32)>, seed: u64) -> Option<Move> {
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut random = Random::new(seed);
        let misjudged = |(mv, worth): (Move, f32)| (mv, worth + self.noise * random.below(1000) as f32 / 1000.0);
        moves
            .into_iter()
            .take(self.plausible_moves)
            .map(misjudged)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|best| best.0)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Level {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Level, ValueError> {
        number(text, 1..=Level::TOP.0).map(Level)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::grid::Size;

    #[test]
    fn a_horizon_in_plies_has_a_bound_of_nodes_too() {
        let family = crate::rules::GameKind::Gomoku.family();
        let nodes = |nodes| Level(9).skill(family).unwrap().limit(family, Limits { nodes, ..Limits::default() }).nodes;
        assert_eq!([None, Some(1_000_000), Some(7)].map(nodes), [100_000, 100_000, 7].map(Some));
    }

    #[test]
    fn a_chosen_move_is_one_of_the_first_few_moves_and_within_the_noise_of_the_best() {
        let moves: Vec<(Move, f32)> =
            Size::square(5).points().zip(0..).map(|(point, rank)| (Move::Place(point), -rank as f32)).collect();
        for (noise, wanted) in [(0.0, 1), (2.5, 3), (1000.0, 8)] {
            let skill = Skill { horizon: 0, noise, plausible_moves: 8 };
            let choose = |seed| skill.choose(moves.iter().copied().rev().collect(), seed);
            let chosen: HashSet<Move> = (0..2000).filter_map(choose).collect();
            assert_eq!(chosen, moves[..wanted].iter().map(|choice| choice.0).collect());
        }
    }
}
