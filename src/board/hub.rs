//! The one thread that owns the open games and the tabs. It obeys, lets each game go on, and sends what has changed.
//!
//! A game is in memory only while a tab shows it. Otherwise it is in the store alone, so its searches have ended and its
//! clocks stand.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc::Sender as Outbox, oneshot};

use super::address::random_name;
use super::game::{Attention, Command, NewGame, OpenGame, Saved, Workshop};
use super::sources::Found;
use super::store::Store;
use super::{limits, menu};
use crate::analyzer::Analyzer;
use crate::engine::Options;
use crate::record::Context;
use crate::time::TimeSource;

/// For a move, the live analysis, the graph, and a proof or a lesson.
const SEARCHES_AT_ONCE: usize = 4;
/// How often clocks and live analysis are looked at.
const TICK: Duration = Duration::from_millis(100);

type Call = Box<dyn FnOnce(&mut Hub) + Send>;

/// How other threads reach the hub.
#[derive(Clone)]
pub struct Handle(Sender<Call>);

impl Handle {
    pub fn tell(&self, call: impl FnOnce(&mut Hub) + Send + 'static) {
        drop(self.0.send(Box::new(call)));
    }

    pub fn wake(&self) {
        self.tell(|_| {});
    }

    pub async fn ask<R: Send + 'static>(&self, call: impl FnOnce(&mut Hub) -> Result<R> + Send + 'static) -> Result<R> {
        let (sender, answer) = oneshot::channel();
        self.tell(move |hub| drop(sender.send(call(hub))));
        answer.await.context("papan is stopping")?
    }
}

#[derive(Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
enum Request {
    /// Shows that game or, if there is none, the one that was used last.
    Watch {
        id: Option<String>,
    },
    Visibility {
        is_visible: bool,
    },
    New(NewGame),
    Again {
        changes_colors: bool,
    },
    Close {
        id: String,
    },
    /// A command for the game that the tab shows.
    Game {
        command: Command,
    },
}

struct Tab {
    outbox: Outbox<String>,
    game: Option<String>,
    is_visible: bool,
    /// Whether it has had every view of its game.
    is_informed: bool,
    /// The parts of its next message.
    due: Map<String, Value>,
}

struct Entry {
    /// As it was last written.
    saved: Saved,
    open: Option<OpenGame>,
}

pub struct Hub {
    workshop: Workshop,
    store: Store,
    menu: Value,
    games: BTreeMap<String, Entry>,
    has_new_list: bool,
    tabs: BTreeMap<u64, Tab>,
    tabs_so_far: u64,
    handle: Handle,
    calls: Receiver<Call>,
    is_stopping: bool,
}

impl Hub {
    pub fn new(options: Options, store: Store, given: Option<String>, time: TimeSource) -> Result<Hub> {
        let (sender, calls) = mpsc::channel();
        let (handle, waker) = (Handle(sender.clone()), Handle(sender));
        let analyzer = Arc::new(Analyzer::new(options.resources.clone(), SEARCHES_AT_ONCE, &time)?);
        let games = store.list()?.into_iter().map(|(id, saved)| (id, Entry { saved, open: None })).collect();
        Ok(Hub {
            workshop: Workshop { options, analyzer, time, wake: Arc::new(move || waker.wake()) },
            store,
            menu: menu::menu(given),
            games,
            has_new_list: false,
            tabs: BTreeMap::new(),
            tabs_so_far: 0,
            handle,
            calls,
            is_stopping: false,
        })
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    #[cfg(test)]
    pub fn is_searching(&self) -> bool {
        !self.workshop.analyzer.is_idle()
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
    }

    pub fn run(mut self) -> Result<()> {
        while !self.is_stopping {
            // The panic's hook has said what failed. The tabs connect again, and get their games from the store.
            if catch_unwind(AssertUnwindSafe(|| self.take_turn())).is_err() {
                self.tabs.clear();
                self.games.values_mut().for_each(|entry| entry.open = None);
            }
        }
        self.tabs.clear();
        self.games.values_mut().filter_map(|entry| entry.open.as_mut()).for_each(OpenGame::leave);
        self.save()
    }

    fn take_turn(&mut self) {
        let is_idle = self.tabs.is_empty() && self.games.values().all(|entry| entry.open.is_none());
        if let Ok(call) = self.calls.recv_timeout(if is_idle { Duration::MAX } else { TICK }) {
            call(self);
        }
        self.tabs.retain(|_, tab| !tab.outbox.is_closed());
        self.advance();
        self.send();
        // A write waits for the disk, so it comes after what the user is waiting for.
        if let Err(error) = self.save() {
            log::warn!("{error:#}");
            self.tabs.values_mut().for_each(|tab| drop(tab.due.insert("error".into(), format!("{error:#}").into())));
        }
    }

    pub fn join(&mut self, outbox: Outbox<String>) -> Result<u64> {
        ensure!(self.tabs.len() < limits::TABS, "at most {} tabs may be open", limits::TABS);
        let due = Map::from_iter([("menu".to_owned(), self.menu.clone()), ("games".to_owned(), self.list())]);
        self.tabs_so_far += 1;
        self.tabs.insert(self.tabs_so_far, Tab { outbox, game: None, is_visible: true, is_informed: false, due });
        Ok(self.tabs_so_far)
    }

    /// Fails only for a tab that has been dropped. Any other fault goes to the tab.
    pub fn hear(&mut self, tab: u64, text: &str) -> Result<()> {
        let request = serde_json::from_str(text).context("the page sent what papan does not understand");
        let (name, words) = match request.and_then(|request| self.obey(tab, request)) {
            Ok(None) => return Ok(()),
            Ok(Some(notice)) => ("notice", notice),
            Err(error) => ("error", format!("{error:#}")),
        };
        self.tab(tab)?.due.insert(name.to_owned(), words.into());
        Ok(())
    }

    fn tab(&mut self, tab: u64) -> Result<&mut Tab> {
        self.tabs.get_mut(&tab).context("the tab is gone")
    }

    /// It may return a notice.
    fn obey(&mut self, tab: u64, request: Request) -> Result<Option<String>> {
        let shown = self.tab(tab)?.game.clone();
        match request {
            Request::Watch { id } => self.show(tab, id)?,
            Request::Visibility { is_visible } => self.tab(tab)?.is_visible = is_visible,
            Request::New(wishes) => self.begin(tab, |workshop, before| OpenGame::new(workshop, &wishes, before))?,
            Request::Again { changes_colors } => {
                self.begin(tab, |workshop, before| {
                    before.context("no game is shown")?.again(workshop, changes_colors)
                })?;
            }
            Request::Close { id } => return self.close(&id).map(Some),
            Request::Game { command } => return self.use_game(&shown.context("no game is shown")?)?.obey(command),
        }
        Ok(None)
    }

    /// Shows a new game, which is made with a view to the one that the tab shows.
    fn begin(&mut self, tab: u64, make: impl FnOnce(&Workshop, Option<&OpenGame>) -> Result<OpenGame>) -> Result<()> {
        let shown = self.tab(tab)?.game.clone();
        let game = make(&self.workshop, shown.and_then(|id| self.games.get(&id)?.open.as_ref()))?;
        let id = self.add(game, Some(tab))?;
        self.show(tab, Some(id))
    }

    /// A game that cannot be read is reported, and the tab gets another.
    fn show(&mut self, tab: u64, wanted: Option<String>) -> Result<()> {
        let (id, fault) = self.choose(wanted)?;
        let tab = self.tab(tab)?;
        (tab.game, tab.is_informed) = (Some(id), false);
        fault.map_or(Ok(()), Err)
    }

    /// The wanted game, or else the latest, or else a new one; and why any on the way could not be loaded.
    fn choose(&mut self, wanted: Option<String>) -> Result<(String, Option<anyhow::Error>)> {
        let wanted = wanted.filter(|id| self.games.contains_key(id));
        let ids = Vec::from_iter(wanted.into_iter().chain(self.latest_first().into_iter().map(str::to_owned)));
        let mut fault = None;
        let readable = ids.into_iter().find(|id| self.use_game(id).map_err(|error| fault = Some(error)).is_ok());
        Ok((readable.map_or_else(|| self.start_usual_game(), Ok)?, fault))
    }

    /// What a new tab would be told. The page comes with it, so that its first board does not wait for a connection.
    pub fn first_views(&mut self, wanted: Option<String>) -> Result<Value> {
        let (id, _) = self.choose(wanted)?;
        let mut views = self.use_game(&id)?.present_views();
        let own = [("menu", self.menu.clone()), ("games", self.list()), ("id", id.into())];
        views.extend(own.map(|(name, view)| (name.to_owned(), view)));
        Ok(views.into())
    }

    /// Loads a game if need be, and makes it the one that was used last.
    fn use_game(&mut self, id: &str) -> Result<&mut OpenGame> {
        let latest = self.games.iter().map(|(id, entry)| (entry.used(), id)).max().map(|(used, its)| (used, its == id));
        let entry = self.games.get_mut(id).context("that game has been closed")?;
        if entry.open.is_none() {
            let (saved, sgf) = self.store.read(id)?;
            entry.open = Some(OpenGame::restore(&self.workshop, saved, &sgf)?);
        }
        let game = entry.open.as_mut().expect("it has just been loaded");
        if let Some((used, false)) = latest {
            game.mark_used(used + 1);
        }
        Ok(game)
    }

    /// A game in which nothing has happened gives way, unless a tab other than the asking one shows it.
    fn add(&mut self, mut game: OpenGame, asking: Option<u64>) -> Result<String> {
        let is_shown = |id: &str| self.tabs.iter().any(|(&key, tab)| Some(key) != asking && tab.shows(id));
        let is_blank = |entry: &Entry| entry.open.as_ref().map_or(entry.saved.summary.is_blank, OpenGame::is_blank);
        let blanks = self.games.iter().filter(|(id, entry)| is_blank(entry) && !is_shown(id));
        let blanks: Vec<String> = blanks.map(|(id, _)| id.clone()).collect();
        ensure!(
            self.games.len() - blanks.len() < limits::GAMES,
            "{} games are open; remove some under Games",
            limits::GAMES
        );
        game.mark_used(self.games.values().map(Entry::used).max().unwrap_or(0) + 1);
        let id = random_name(6)?;
        let saved = game.save(|saved, sgf| self.store.write(&id, saved, sgf))?;
        self.games.insert(id.clone(), Entry { saved, open: Some(game) });
        self.games.retain(|id, _| !(blanks.contains(id) && self.store.discard(id).is_ok()));
        self.has_new_list = true;
        Ok(id)
    }

    /// The game of the command line's options, against papan.
    pub fn start_usual_game(&mut self) -> Result<String> {
        self.add(OpenGame::new(&self.workshop, &NewGame::usual(&self.workshop.options), None)?, None)
    }

    /// A file that is open already, and has not changed since, is not opened twice.
    pub fn open(&mut self, found: Found) -> Result<String> {
        let is_same = |entry: &Entry| found.origin.is_some() && entry.saved.origin == found.origin;
        let known = self.games.iter().find(|(_, entry)| is_same(entry)).map(|(id, _)| id.clone());
        match known.filter(|id| self.use_game(id).is_ok()) {
            Some(id) => Ok(id),
            None => self.add(OpenGame::of_record(&self.workshop, found)?, None),
        }
    }

    fn close(&mut self, id: &str) -> Result<String> {
        let entry = self.games.get_mut(id).context("that game has been closed")?;
        entry
            .open
            .iter_mut()
            .try_for_each(|game| game.save(|saved, sgf| self.store.write(id, saved, sgf)).map(drop))?;
        let path = self.store.close(id)?;
        self.games.remove(id);
        self.has_new_list = true;
        let orphans: Vec<u64> = self.tabs.iter().filter(|(_, tab)| tab.shows(id)).map(|(&key, _)| key).collect();
        orphans.into_iter().try_for_each(|tab| self.show(tab, None))?;
        Ok(format!("Removed. Its record is {}", path.display()))
    }

    pub fn sgf(&self, id: &str) -> Result<Vec<u8>> {
        match &self.games.get(id).context("there is no such game")?.open {
            Some(game) => Ok(game.sgf().into_bytes()),
            None => Ok(self.store.read(id)?.1),
        }
    }

    pub fn context(&self, id: &str) -> Option<Context> {
        self.games.get(id)?.open.as_ref().map(OpenGame::context)
    }

    fn latest_first(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = self.games.keys().map(String::as_str).collect();
        ids.sort_by_key(|&id| Reverse(self.games[id].used()));
        ids
    }

    fn list(&self) -> Value {
        self.latest_first().into_iter().map(|id| json!({ "id": id, "summary": self.games[id].saved.summary })).collect()
    }

    /// Lets each game go on, and notes for its tabs what has changed.
    fn advance(&mut self) {
        let seen = || self.tabs.values().filter(|tab| tab.is_visible).filter_map(|tab| tab.game.as_ref());
        let studied = seen()
            .filter_map(|id| Some((self.games.get(id)?.open.as_ref().filter(|game| game.is_analysed())?.used(), id)));
        let (foremost, seen) = (studied.max().map(|(_, id)| id.clone()), Vec::from_iter(seen().cloned()));
        for (id, game) in self.games.iter_mut().filter_map(|(id, entry)| Some((id, entry.open.as_mut()?))) {
            let tabs: Vec<&mut Tab> = self.tabs.values_mut().filter(|tab| tab.shows(id)).collect();
            if tabs.is_empty() {
                game.leave();
                continue;
            }
            let attention = match &foremost {
                _ if !seen.contains(id) => Attention::Hidden,
                Some(other) if other != id => Attention::Shared,
                _ => Attention::Full,
            };
            let fault = game.advance(attention).err().map(|error| ("error".to_owned(), format!("{error:#}").into()));
            let changed = game.changed_views();
            for tab in tabs {
                if std::mem::replace(&mut tab.is_informed, true) {
                    tab.due.extend(changed.clone());
                } else {
                    tab.due.extend(game.views().clone().into_iter().chain([("id".to_owned(), id.as_str().into())]));
                }
                tab.due.extend(fault.clone());
            }
        }
    }

    fn send(&mut self) {
        let list = std::mem::take(&mut self.has_new_list).then(|| ("games".to_owned(), self.list()));
        self.tabs.retain(|_, tab| {
            tab.due.extend(list.clone());
            tab.due.is_empty() || tab.outbox.try_send(Value::from(std::mem::take(&mut tab.due)).to_string()).is_ok()
        });
    }

    /// Writes the games that are due, and drops from memory those that are written and not shown.
    fn save(&mut self) -> Result<()> {
        let mut result = Ok(());
        for (id, entry) in &mut self.games {
            let Some(game) = &mut entry.open else { continue };
            if game.is_due_for_saving() || self.is_stopping && !game.is_saved() {
                match game.save(|saved, sgf| self.store.write(id, saved, sgf)) {
                    Ok(saved) => {
                        self.has_new_list |= (&saved.summary, saved.used) != (&entry.saved.summary, entry.saved.used);
                        entry.saved = saved;
                    }
                    Err(error) => result = Err(error),
                }
            }
            entry.open.take_if(|game| game.is_saved() && !self.tabs.values().any(|tab| tab.shows(id)));
        }
        result
    }
}

impl Tab {
    fn shows(&self, id: &str) -> bool {
        self.game.as_deref() == Some(id)
    }
}

impl Entry {
    fn used(&self) -> u64 {
        self.open.as_ref().map_or(self.saved.used, OpenGame::used)
    }
}
