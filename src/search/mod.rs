//! What searches share, whatever the game: limits, scores, results, the hash table and the deepening driver.

mod analysis;
pub mod deepen;
mod limits;
mod prove;
pub mod score;
pub mod sharing;
mod table;
pub mod textbook;

pub use analysis::{Analysis, Candidate, Purpose, Report, Value};
pub use limits::{Allowance, Budget, Limits, Meter, Stop};
pub use prove::prove;
pub use score::Score;
pub use table::{Bound, Entry, Table};
