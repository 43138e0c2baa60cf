//! Making sure that no engine outlives the referee.
//!
//! Each engine leads a process group, so that whatever it starts can be ended with it. A referee that is killed
//! cannot end them itself, so it tells a small watcher process of each group. The watcher ends them all when its
//! input closes, which happens however the referee dies. Windows has no such groups: there an engine is ended alone, or
//! sees its input close.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::platform::process::{die_with_this_thread, kill_group, lead_a_group};
use crate::search::Stop;

#[derive(Clone)]
pub struct Guard {
    stopped: Stop,
    state: Arc<Mutex<State>>,
}

struct State {
    groups: HashSet<u32>,
    watcher: Child,
}

impl Guard {
    /// `watcher` is a command that runs [`watch`].
    pub fn new(mut watcher: Command) -> io::Result<Guard> {
        lead_a_group(&mut watcher);
        let watcher = watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Guard { stopped: Stop::default(), state: Arc::new(Mutex::new(State { groups: HashSet::new(), watcher })) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts an engine. The thread that calls this must live for as long as the engine should.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        lead_a_group(command);
        // This covers the moment between the engine's start and the watcher's hearing of it.
        die_with_this_thread(command);
        let mut state = self.state();
        let child = command.spawn()?;
        state.groups.insert(child.id());
        state.tell_watcher('+', child.id());
        Ok(child)
    }

    /// Ends an engine and all that it started.
    pub fn end(&self, child: &mut Child) {
        kill_group(child.id());
        let _ = child.kill();
        let mut state = self.state();
        state.groups.remove(&child.id());
        state.tell_watcher('-', child.id());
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

    /// Makes every table give up when the result is dropped.
    pub fn stop_on_drop(&self) -> impl Drop + use<> {
        self.stopped.on_drop()
    }

    /// Dismisses the watcher, once every engine has ended.
    pub fn finish(&self) {
        let _ = self.state().watcher.wait();
    }
}

impl State {
    fn tell_watcher(&mut self, sign: char, group: u32) {
        if let Some(input) = &mut self.watcher.stdin {
            let _ = input.write_all(format!("{sign}{group}\n").as_bytes());
        }
    }
}

/// The watcher's whole life: note `+GROUP` and `-GROUP` lines, and at the end kill the groups that remain.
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
