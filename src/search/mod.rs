//! What searches share, whatever the game: limits, scores, results, threads, the hash table and deepening.

mod analysis;
pub mod deepen;
mod limits;
mod prove;
pub mod score;
pub mod sharing;
mod table;
pub mod textbook;
mod threads;

pub use analysis::{Analysis, Candidate, Purpose, Report, Value};
pub use limits::{Allowance, Budget, Limits, Meter, Stop};
pub use prove::prove;
pub use score::Score;
pub use table::{Bound, Entry, TranspositionTable};
pub use threads::{search_thread, with_helpers};
