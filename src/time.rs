//! The source of time, which tests replace.

use std::sync::Arc;
use std::time::{Duration, Instant};

/// Tells the time since some fixed moment.
#[derive(Clone)]
pub struct TimeSource(Arc<dyn Fn() -> Duration + Send + Sync>);

impl TimeSource {
    pub fn real() -> TimeSource {
        let origin = Instant::now();
        TimeSource(Arc::new(move || origin.elapsed()))
    }

    /// A clock that moves by `tick` each time it is read, so that a test of time limits gives the same result on
    /// any machine. The thread that reads input runs at its own pace, so it does not move the clock.
    #[cfg(test)]
    pub fn ticking(tick: Duration) -> TimeSource {
        use std::sync::atomic::{AtomicU32, Ordering};
        let readings = AtomicU32::new(0);
        let step = || u32::from(std::thread::current().name() != Some("reader"));
        TimeSource(Arc::new(move || tick * readings.fetch_add(step(), Ordering::Relaxed)))
    }

    pub fn now(&self) -> Duration {
        self.0()
    }
}

/// Reads a number of seconds, decimals allowed.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.0..=f64::from(i32::MAX)).contains(seconds));
    seconds
        .map(|seconds| Duration::from_secs_f64(seconds.abs()))
        .ok_or_else(|| format!("{} is not a number of seconds from 0 to {}", crate::grid::quoted(text), i32::MAX))
}
