//! One engine for Go, Othello, Gomoku, Renju and tic-tac-toe, over the Go Text Protocol.

mod engine;
mod grid;
mod platform;
mod random;
mod rules;
mod search;
mod time;

pub use grid::{Color, Move, NotationError, Point, Size};
pub use rules::go::RuleSet;
pub use rules::{Game, IllegalMove, Outcome, Rules, RulesError, Turn, Variant};
