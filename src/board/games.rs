//! The open games. One is in memory only while a tab shows it. Otherwise it is in the store alone, so its searches have
//! ended and its clocks stand.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::address::random_name;
use super::game::{NewGame, OpenGame, Saved, Workshop};
use super::limits::GAMES;
use super::sources::Found;
use super::store::Store;

const ID_BYTES: usize = 6;

/// Whether a tab shows the game with this id.
type IsShown<'a> = &'a dyn Fn(&str) -> bool;

struct Entry {
    /// As it was last written.
    saved: Saved,
    loaded: Option<OpenGame>,
}

impl Entry {
    fn used(&self) -> u64 {
        self.loaded.as_ref().map_or(self.saved.used, OpenGame::used)
    }

    fn is_blank(&self) -> bool {
        self.loaded.as_ref().map_or(self.saved.summary.is_blank, OpenGame::is_blank)
    }
}

pub struct Games {
    pub workshop: Workshop,
    store: Store,
    entries: BTreeMap<String, Entry>,
    has_new_list: bool,
}

impl Games {
    pub fn new(workshop: Workshop, store: Store) -> Result<Games> {
        let entries = store.list()?.into_iter().map(|(id, saved)| (id, Entry { saved, loaded: None })).collect();
        Ok(Games { workshop, store, entries, has_new_list: false })
    }

    /// A game, if it is in memory.
    pub fn get(&self, id: &str) -> Option<&OpenGame> {
        self.entries.get(id)?.loaded.as_ref()
    }

    pub fn loaded(&mut self) -> impl Iterator<Item = (&str, &mut OpenGame)> {
        self.entries.iter_mut().filter_map(|(id, entry)| Some((id.as_str(), entry.loaded.as_mut()?)))
    }

    /// Loads a game if need be, and makes it the one that was used last.
    pub fn take_up(&mut self, id: &str) -> Result<&mut OpenGame> {
        let (is_latest, next) = (self.latest_first().first() == Some(&id), self.next_use());
        let entry = self.entries.get_mut(id).context("that game has been removed")?;
        if entry.loaded.is_none() {
            let (saved, sgf) = self.store.read(id)?;
            entry.loaded = Some(OpenGame::restore(&self.workshop, saved, &sgf)?);
        }
        let game = entry.loaded.as_mut().expect("it has just been loaded");
        if !is_latest {
            game.mark_used(next);
        }
        Ok(game)
    }

    /// The wanted game, or else the latest, or else a new one; and why any on the way could not be loaded.
    pub fn choose(&mut self, wanted: Option<String>) -> Result<(String, Option<anyhow::Error>)> {
        let wanted = wanted.filter(|id| self.entries.contains_key(id));
        let ids = Vec::from_iter(wanted.into_iter().chain(self.latest_first().into_iter().map(str::to_owned)));
        let mut fault = None;
        let readable = ids.into_iter().find(|id| self.take_up(id).map_err(|error| fault = Some(error)).is_ok());
        Ok((readable.map_or_else(|| self.add_usual(), Ok)?, fault))
    }

    /// A game in which nothing has happened gives way, unless it is shown.
    pub fn add(&mut self, mut game: OpenGame, is_shown: IsShown) -> Result<String> {
        let blanks = self.entries.iter().filter(|(id, entry)| entry.is_blank() && !is_shown(id));
        let blanks: Vec<String> = blanks.map(|(id, _)| id.clone()).collect();
        ensure!(self.entries.len() - blanks.len() < GAMES, "{GAMES} games are open; remove some under Games");
        game.mark_used(self.next_use());
        let id = random_name(ID_BYTES)?;
        let saved = game.save(&id, &self.store)?;
        self.entries.insert(id.clone(), Entry { saved, loaded: Some(game) });
        self.entries.retain(|id, _| !(blanks.contains(id) && self.store.discard(id).is_ok()));
        self.has_new_list = true;
        Ok(id)
    }

    /// The game of the command line's options, against papan, for when no tab shows any.
    pub fn add_usual(&mut self) -> Result<String> {
        self.add(OpenGame::new(&self.workshop, &NewGame::usual(&self.workshop.options), None)?, &|_| false)
    }

    /// A file that is open already, and has not changed since, is not opened twice.
    pub fn open(&mut self, found: Found, is_shown: IsShown) -> Result<String> {
        let is_same = |entry: &Entry| found.origin.is_some() && entry.saved.origin == found.origin;
        let known = self.entries.iter().find(|(_, entry)| is_same(entry)).map(|(id, _)| id.clone());
        match known.filter(|id| self.take_up(id).is_ok()) {
            Some(id) => Ok(id),
            None => self.add(OpenGame::of_record(&self.workshop, found)?, is_shown),
        }
    }

    /// Says where its record now is.
    pub fn close(&mut self, id: &str) -> Result<PathBuf> {
        if let Some(game) = &mut self.entries.get_mut(id).context("that game has been removed")?.loaded {
            game.save(id, &self.store)?;
        }
        let path = self.store.close(id)?;
        self.entries.remove(id);
        self.has_new_list = true;
        Ok(path)
    }

    pub fn sgf(&self, id: &str) -> Result<Vec<u8>> {
        match &self.entries.get(id).context("there is no such game")?.loaded {
            Some(game) => Ok(game.sgf().into_bytes()),
            None => Ok(self.store.read(id)?.1),
        }
    }

    fn next_use(&self) -> u64 {
        self.entries.values().map(Entry::used).max().unwrap_or(0).saturating_add(1)
    }

    fn latest_first(&self) -> Vec<&str> {
        let mut ranked: Vec<_> = self.entries.iter().map(|(id, entry)| (Reverse(entry.used()), id.as_str())).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, id)| id).collect()
    }

    pub fn list(&self) -> Value {
        let row = |id| json!({ "id": id, "summary": self.entries[id].saved.summary });
        self.latest_first().into_iter().map(row).collect()
    }

    /// The list, if it has changed since this was last asked.
    pub fn fresh_list(&mut self) -> Option<Value> {
        std::mem::take(&mut self.has_new_list).then(|| self.list())
    }

    /// Writes the games that `is_due` picks, and drops from memory those that are written and not shown.
    pub fn save(&mut self, is_due: fn(&OpenGame) -> bool, is_shown: IsShown) -> Result<()> {
        let mut result = Ok(());
        for (id, entry) in &mut self.entries {
            match entry.loaded.as_mut().filter(|game| is_due(game)).map(|game| game.save(id, &self.store)) {
                Some(Ok(saved)) => {
                    self.has_new_list |= (&saved.summary, saved.used) != (&entry.saved.summary, entry.saved.used);
                    entry.saved = saved;
                }
                Some(Err(error)) => result = Err(error),
                None => {}
            }
            entry.loaded.take_if(|game| game.is_saved() && !is_shown(id));
        }
        result
    }

    /// Falls back on what the store has.
    pub fn unload(&mut self) {
        self.entries.values_mut().for_each(|entry| entry.loaded = None);
    }
}
