//! Gomocup's `INFO` settings. They may come at any time and get no reply, so they are kept until a move is wanted.

use std::time::Duration;

use crate::engine::Options;
use crate::player::Player;
use crate::player::clock::{Overtime, TimeControl};
use crate::rules::GameKind;

/// Kept back from each move for the manager and the pipe.
const SAFETY: Duration = Duration::from_millis(30);
/// The megabytes that the process needs besides its table.
const BASE_MEMORY: u64 = 12;

pub struct Info {
    /// Whether the front end is Yixin-Board, whose rule 2 is Renju.
    pub yixin: bool,
    options: Options,
    rule: Option<u64>,
    game_time: Option<Duration>,
    time_left: Option<Duration>,
    /// Whether the manager has sent `time_left` since the last move. It then outranks our own reckoning.
    time_is_told: bool,
    /// The most bytes that the process may have.
    memory: Option<u64>,
}

impl Info {
    pub fn new(options: &Options) -> Info {
        Info {
            yixin: false,
            options: options.clone(),
            rule: None,
            game_time: None,
            time_left: None,
            time_is_told: false,
            memory: None,
        }
    }

    /// Takes in `KEY VALUE`. What is unknown or unreadable is ignored, as the protocol demands.
    pub fn read(&mut self, text: &str) {
        let Some((key, Ok(number))) =
            text.split_once(char::is_whitespace).map(|(key, value)| (key, value.trim().parse::<i64>()))
        else {
            return;
        };
        let (number, options) = (number.max(0).unsigned_abs(), &mut self.options);
        let (time, limit) =
            (Duration::from_millis(number.min(i32::MAX as u64)), Some(number).filter(|&number| number > 0));
        match key.to_lowercase().as_str() {
            "rule" => self.rule = Some(number),
            "timeout_turn" => options.move_time = Some(time.saturating_sub(SAFETY.min(time / 2))),
            "timeout_match" => {
                self.game_time = limit.map(|_| time);
                let told = self.time_left.filter(|_| self.time_is_told);
                self.time_left = self.game_time.map(|whole| whole.min(told.unwrap_or(whole)));
            }
            "time_left" => (self.time_left, self.time_is_told) = ((number < i32::MAX as u64).then_some(time), true),
            "max_memory" => self.memory = limit,
            "max_depth" => options.depth = limit.map(|depth| depth.min(1000) as u32),
            "max_node" => options.nodes = limit,
            "thread_num" => options.threads = number.clamp(1, 256) as usize,
            "hash_size" => options.hash = (number >> 10).clamp(1, 1 << 18) as usize,
            "pondering" => options.ponder = number > 0,
            _ => {}
        }
    }

    /// Yixin-Board sends `time_left` and then `START` before each move, so only our own reckoning starts afresh.
    pub fn new_game(&mut self) {
        if !self.time_is_told {
            self.time_left = self.game_time;
        }
    }

    /// Keeps the clock for a manager that sends no `time_left`.
    pub fn charge(&mut self, time: Duration) {
        self.time_left = self.time_left.map(|left| left.saturating_sub(time));
        self.time_is_told = false;
    }

    /// The most megabytes that the table may have.
    fn table_limit(&self) -> Result<usize, String> {
        let Some(bytes) = self.memory else { return Ok(usize::MAX) };
        let spare = (bytes >> 20).checked_sub(BASE_MEMORY);
        spare
            .map(|spare| (spare * 9 / 10).max(1) as usize)
            .ok_or_else(|| format!("max_memory {bytes} is too small; papan needs {BASE_MEMORY} MB"))
    }

    pub fn apply(&self, player: &mut Player) -> Result<(), String> {
        let (game, exact_five) = match self.rule {
            None => (self.options.game, self.options.exact_five),
            Some(rule @ (0 | 1)) => (GameKind::Gomoku, rule == 1),
            Some(4 | 5) => (GameKind::Renju, false),
            Some(2) if self.yixin => (GameKind::Renju, false),
            Some(rule) => {
                return Err(format!("rule {rule} is not played; these are: 0 freestyle, 1 standard, 4 Renju"));
            }
        };
        let (size, hash) = (player.game().size(), self.options.hash.min(self.table_limit()?));
        player.configure(Options { game, exact_five, size, hash, ..self.options.clone() })?;
        player.set_time_control(self.time_left.map(|main| TimeControl { main, overtime: Overtime::None }));
        Ok(())
    }
}
