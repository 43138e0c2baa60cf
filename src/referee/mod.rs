//! The referee: matches between any engines, with enforced clocks and honest statistics.
//!
//! `settings` says what is played and `schedule` in which order. Each `table` runs games between engines, which are
//! `child` processes that speak a `dialect`. Results go to the `folder` and the `standings`, and end in a `report`.

mod child;
mod counting;
mod dialect;
pub mod folder;
pub mod guard;
pub mod openings;
pub mod report;
mod schedule;
pub mod settings;
pub mod standings;
pub mod statistics;
mod table;
mod verdict;

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::{io, thread};

use child::StartError;
use folder::{Folder, FolderError};
use guard::Guard;
use openings::Openings;
use schedule::Fixture;
use settings::{Settings, SettingsError};
use standings::{Standings, StandingsError};
use table::Table;
use verdict::Fault;

use crate::search::Stop;

/// What keeps a match from starting or going on.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error(transparent)]
    Standings(#[from] StandingsError),
    #[error("cannot start the engine '{engine}': {cause}")]
    Start { engine: String, cause: StartError },
    #[error("the scorer '{0}' does not answer final_status_list")]
    ScorerCannotScore(String),
    #[error("the scorer '{scorer}' failed: {}", .fault.detail)]
    ScorerFailed { scorer: String, fault: Fault },
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

pub struct Match {
    pub settings: Settings,
    pub openings: Openings,
    /// How many games are played at once.
    pub concurrency: usize,
}

impl Match {
    /// Plays the games that the folder lacks, and calls `progress` with the standings at the start and after each.
    /// If the guard is told to stop, games in flight are dropped and the rest are kept.
    pub fn run(
        mut self,
        out: &Path,
        guard: &Guard,
        mut progress: impl FnMut(&Standings),
    ) -> Result<Standings, MatchError> {
        for engine in self.settings.engines.iter().chain(&self.settings.scorer) {
            child::locate(engine)?;
        }
        let rules = self.settings.game_rules()?;
        let (mut folder, mut standings) = Folder::open(out, &mut self.settings)?;
        progress(&standings);

        let done = standings.played.clone();
        let decided = Stop::default();
        if standings.sprt_verdict.is_some() {
            decided.raise();
        }
        // Once the test has decided, only pairs that have begun are finished.
        let mut last_begun = 0;
        let done = &done;
        let is_decided = decided.clone();
        let fixtures =
            Mutex::new(schedule::fixtures(&self.settings).filter(move |&Fixture { number, is_return, .. }| {
                let ends_a_pair = is_return && (last_begun == number - 1 || done.contains(number - 1));
                let wanted = !done.contains(number) && (ends_a_pair || !is_decided.is_raised());
                if wanted {
                    last_begun = number;
                }
                wanted
            }));
        let next = || fixtures.lock().ok()?.next().filter(|_| !guard.is_stopped());

        // With no buffer, a table waits until its last result has been taken for writing.
        let (sender, results) = mpsc::sync_channel(0);
        thread::scope(|scope| {
            let _no_engine_outlives_a_failure = guard.stop_on_drop();
            for _ in 0..self.concurrency {
                let sender = sender.clone();
                let this = &self;
                let next = &next;
                let work = move || {
                    let mut table = Table::new(this, rules, guard);
                    while let Some(result) = next().map(|fixture| table.play(&fixture)) {
                        let failed = result.is_err();
                        if guard.is_stopped() || sender.send(result).is_err() || failed {
                            break;
                        }
                    }
                };
                thread::Builder::new().spawn_scoped(scope, work).map_err(MatchError::Thread)?;
            }
            drop(sender);
            for result in results {
                let (line, sgf) = result?;
                folder.add(&line, &sgf)?;
                standings.add(&line)?;
                if standings.sprt_verdict.is_some() {
                    decided.raise();
                }
                progress(&standings);
            }
            Ok::<_, MatchError>(())
        })?;
        Ok(standings)
    }
}
