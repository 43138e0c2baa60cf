//! What the tree search knows about Go: which moves look good, and who is winning.

use super::board::Board;
use super::playout::Policy;
use super::priors::add_priors;
use crate::grid::{Color, Move, Point, PointMap};
use crate::rules::{Position, go};

/// A belief about a move, as imagined games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prior {
    pub wins: u16,
    pub losses: u16,
}

impl Prior {
    /// Adds wins, or for a negative number losses.
    pub fn add(&mut self, games: i16) {
        *if games > 0 { &mut self.wins } else { &mut self.losses } += games.unsigned_abs();
    }
}

/// Who played first on each point, from some position on.
pub type FirstPlayers = PointMap<Option<Color>>;

/// The source of priors and leaf values for one search thread.
pub trait Guide {
    /// Appends every legal move, a pass included, with a prior for the side to move.
    fn priors(&mut self, board: &Board, out: &mut Vec<(Move, Prior)>);
    /// Black's chance of winning, from 0 to 1. A guide that plays on from `board` may leave it changed, and notes
    /// its moves in `played`.
    fn value(&mut self, board: &mut Board, played: &mut FirstPlayers) -> f32;
    /// Black's margin on a board that `value` has just left.
    fn lead(&self, board: &Board) -> f32;
}

/// Rules of thumb for the priors, and one heavy playout for a value.
pub struct Playouts {
    policy: Policy,
    komi: f32,
}

/// The share of a result that depends on the margin, so that a decided game is still played well.
const MARGIN_SHARE: f32 = 0.04;

impl Playouts {
    pub fn new(root: &go::Board, seed: u64) -> Playouts {
        Playouts { policy: Policy::new(seed), komi: area_komi(root) }
    }
}

/// The komi under which counting area gives the same result as the game's own rules.
///
/// Area is territory plus a point for each stone played. The two agree if both players play equally many.
pub fn area_komi(position: &go::Board) -> f32 {
    let played = |color: Color| {
        position.cells().count(color.into(), position.size()) as f32 + position.prisoners()[!color] as f32
    };
    let extra_stones = played(Color::Black) - played(Color::White) - f32::from(position.to_move() == Color::White);
    position.white_bonus() as f32 + if position.rule_set().counts_area() { 0.0 } else { extra_stones }
}

impl Guide for Playouts {
    fn lead(&self, board: &Board) -> f32 {
        board.area_lead() as f32 - self.komi
    }

    fn priors(&mut self, board: &Board, out: &mut Vec<(Move, Prior)>) {
        add_priors(board, out);
    }

    fn value(&mut self, board: &mut Board, played: &mut FirstPlayers) -> f32 {
        self.policy.play_out(board, |color, point: Point| played[point] = played[point].or(Some(color)));
        let lead = self.lead(board);
        let result = f32::from(lead > 0.0) - f32::from(lead < 0.0);
        let margin = lead / (lead.abs() + board.size().area() as f32 / 8.0);
        0.5 + 0.5 * ((1.0 - MARGIN_SHARE) * result + MARGIN_SHARE * margin)
    }
}
