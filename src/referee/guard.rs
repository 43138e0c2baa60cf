//! Making sure that no engine outlives the referee.
//!
//! Each engine leads a process group, so that whatever it starts can be ended with it. A referee that is killed
//! cannot end them itself, so it tells a small watchdog process of each group. The watchdog ends them all when its
//! input closes, which happens however the referee dies. Windows has no such groups: there an engine is ended alone, or
//! sees its input close.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::platform::process::{kill_group, new_process_group, set_parent_death_signal};
use crate::search::Stop;

#[derive(Clone)]
pub struct Guard {
    stopped: Stop,
    state: Arc<Mutex<State>>,
}

struct State {
    groups: HashSet<u32>,
    watchdog: Child,
}

impl Guard {
    /// `watchdog` is a command that runs [`watch`].
    pub fn new(mut watchdog: Command) -> io::Result<Guard> {
        new_process_group(&mut watchdog);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Guard { stopped: Stop::default(), state: Arc::new(Mutex::new(State { groups: HashSet::new(), watchdog })) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts an engine. The thread that calls this must live for as long as the engine should.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        new_process_group(command);
        // This covers the moment between the engine's start and its being reported to the watchdog.
        set_parent_death_signal(command);
        let mut state = self.state();
        let child = command.spawn()?;
        state.groups.insert(child.id());
        state.tell_watchdog('+', child.id());
        Ok(child)
    }

    /// Ends an engine and all that it started.
    pub fn end(&self, child: &mut Child) {
        kill_group(child.id());
        let _ = child.kill();
        let mut state = self.state();
        state.groups.remove(&child.id());
        state.tell_watchdog('-', child.id());
        drop(state);
        let _ = child.wait();
    }

    /// Abandons the games in flight.
    pub fn stop(&self) {
        self.stopped.raise();
        self.state().groups.iter().copied().for_each(kill_group);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.is_raised()
    }

    /// Makes every worker give up when the result is dropped.
    pub fn stop_on_drop(&self) -> impl Drop + use<> {
        self.stopped.on_drop()
    }

    /// Waits for the watchdog to exit, once every engine has ended.
    pub fn finish(&self) {
        let _ = self.state().watchdog.wait();
    }
}

impl State {
    fn tell_watchdog(&mut self, sign: char, group: u32) {
        if let Some(input) = &mut self.watchdog.stdin {
            let _ = input.write_all(format!("{sign}{group}\n").as_bytes());
        }
    }
}

/// The watchdog's main loop: note `+GROUP` and `-GROUP` lines, and at the end kill the groups that remain.
pub fn watch(input: impl BufRead) {
    let mut groups = HashSet::new();
    for line in input.lines().map_while(Result::ok) {
        match line.parse::<i32>() {
            Ok(group @ 2..) => groups.insert(group.unsigned_abs()),
            Ok(group) => groups.remove(&group.unsigned_abs()),
            Err(_) => false,
        };
    }
    groups.into_iter().for_each(kill_group);
}
