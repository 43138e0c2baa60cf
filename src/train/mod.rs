//! Training from self-play: `selfplay` writes `games`, and each game's own module fits weights to them. `go` only
//! makes samples. Games and samples alike are made in the batches of a `run`.

mod adam;
mod error;
pub mod games;
pub mod go;
mod least_squares;
pub mod line;
pub mod openings;
pub mod othello;
pub mod run;
pub mod selfplay;
#[cfg(test)]
mod tests;

pub use error::TrainError;

use crate::engine::Options;
use crate::rules::GameKind;

/// Which module plays a game's self-play and fits its weights.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trainer {
    Othello,
    Line,
}

impl Trainer {
    pub fn of(game: GameKind) -> Result<Trainer, TrainError> {
        match game {
            GameKind::Othello => Ok(Trainer::Othello),
            GameKind::Gomoku | GameKind::Renju => Ok(Trainer::Line),
            GameKind::Go | GameKind::TicTacToe => Err(TrainError::Untrainable(game)),
        }
    }
}

/// Told now and then how many steps of how many are done, and what they are.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64, &str);

/// The word for a player's weights in a recipe.
fn net_name(options: &Options) -> String {
    options.resources.net.as_ref().map_or("embedded".to_owned(), |net| format!("{:016x}", net.digest))
}

/// Adds a multiple of one row of numbers to another.
#[inline(always)]
fn add<const N: usize>(to: &mut [f32; N], factor: f32, other: &[f32; N]) {
    for index in 0..N {
        to[index] += factor * other[index];
    }
}
