//! Progress of a long run, on stderr: a bar on a terminal, and elsewhere a line now and then.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

pub struct Progress {
    bar: ProgressBar,
    last_line: Option<Instant>,
}

impl Progress {
    pub fn new() -> Progress {
        let style =
            ProgressStyle::with_template("{bar:24} {pos}/{len} eta {eta} {wide_msg}").expect("a valid template");
        Progress { bar: ProgressBar::new(0).with_style(style), last_line: None }
    }

    /// `message` is asked for only when it will be seen.
    pub fn show(&mut self, done: u64, total: u64, message: impl Fn() -> String) {
        if !self.bar.is_hidden() {
            self.bar.set_length(total);
            self.bar.set_position(done);
            self.bar.set_message(message());
        }
        match self.last_line {
            None => self.bar.reset_eta(),
            Some(last) if self.bar.is_hidden() && last.elapsed() >= Duration::from_secs(10) => {
                let _ = writeln!(io::stderr(), "{done}/{total} {}", message());
            }
            Some(_) => return,
        }
        self.last_line = Some(Instant::now());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
