//! A search on its own thread, so that the loop can go on reading.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::engine::{Engine, Focus, Job, Method};
use crate::search::{Analysis, Report, Stop};

/// A search that is ready to run on any thread.
pub struct Task {
    pub(super) engine: Box<dyn Engine>,
    pub(super) method: Method,
    pub(super) job: Job,
}

/// A search that has ended, to be handed back to the player.
pub struct Finished {
    /// A panic loses the engine, whose state can no longer be trusted, and leaves its message.
    pub(super) result: Result<(Box<dyn Engine>, Analysis), String>,
    pub(super) method: Method,
    pub(super) job: Job,
    pub(super) time: Duration,
}

impl Task {
    /// Enough for a search as deep as the largest board, with every frame unoptimised.
    const STACK_BYTES: usize = 16 << 20;

    /// Hands the task to a thread of its own, which should call [`Task::run`].
    pub fn spawn(self, work: impl FnOnce(Task) + Send + 'static) -> std::io::Result<()> {
        std::thread::Builder::new()
            .name("thinker".into())
            .stack_size(Task::STACK_BYTES)
            .spawn(move || work(self))
            .map(drop)
    }

    /// Narrows or widens what the search reports.
    pub fn focused(mut self, focus: Focus) -> Task {
        self.job.focus = focus;
        self
    }

    pub fn stop(&self) -> Stop {
        self.job.budget.stop.clone()
    }

    pub fn run(self, report: Report) -> Finished {
        let Task { mut engine, method, job } = self;
        let result = match catch_unwind(AssertUnwindSafe(|| engine.search(&job, report))) {
            Ok(analysis) => {
                // A search that ends by itself must leave its last word where a watcher looks.
                report(&analysis);
                Ok((engine, analysis))
            }
            Err(panic) => {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(format!("the search failed: {}", message.unwrap_or("no reason given")))
            }
        };
        Finished { result, method, time: job.budget.elapsed(), job }
    }
}
