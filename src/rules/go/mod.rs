//! Go: captures, ko, counting and handicaps.

mod board;
mod chains;
mod count;
mod handicap;
mod history;
mod rule_set;

pub use board::Board;
pub use chains::{Region, regions};
pub use count::owners;
pub use handicap::{fixed_handicap, free_handicap};
pub use history::History;
pub(crate) use rule_set::Repetition;
pub use rule_set::RuleSet;
