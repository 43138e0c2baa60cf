//! Where games come from: an upload, or what the command line named. A collection or a match is first listed.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::limits;
use crate::engine::Options;
use crate::record::{Collection, Context, Input, Origin, Record, file};
use crate::referee::folder::{RESULTS, SETTINGS, record_name, standings_from};
use crate::referee::report::Summary;

/// The games of a listing.
const PAGE: usize = 50;
const MOST_WARNINGS: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Choice {
    /// The number of the game to open.
    pub game: Option<usize>,
    /// Otherwise, how many games the listing skips.
    pub from: usize,
}

pub struct Found {
    pub record: Record,
    pub name: String,
    pub warnings: Vec<String>,
    /// The file to which it may be saved.
    pub origin: Option<Origin>,
}

pub enum Opened {
    Game(Box<Found>),
    Listing(Value),
}

pub fn context_of(options: &Options) -> Result<Context> {
    Ok(Context { go_rules: options.rules.go_rules, ..Context::new(options.rules()?) })
}

pub fn uploaded_record(bytes: Vec<u8>, name: &str, context: Context, choice: Choice) -> Result<Opened> {
    from_collection(&Collection::new(bytes, context)?, name, choice)
}

pub fn uploaded_match(body: &[u8], choice: Choice) -> Result<Opened> {
    #[derive(Deserialize)]
    struct Files {
        settings: String,
        results: String,
    }
    let Files { settings, results } = serde_json::from_slice(body)?;
    match_listing(settings.as_bytes(), results.as_bytes(), choice.from)
}

fn from_collection(collection: &Collection, name: &str, Choice { game, from }: Choice) -> Result<Opened> {
    if game.is_none() && collection.len() > 1 {
        let row = |index: usize| match collection.game(index) {
            Ok(loaded) => {
                let (info, moves) = (&loaded.record.info, loaded.record.moves_played());
                let [black, white] = &info.players.0;
                json!({ "number": index + 1, "black": black, "white": white, "result": info.result, "moves": moves })
            }
            Err(problem) => json!({ "number": index + 1, "error": problem.to_string() }),
        };
        let games: Vec<Value> = (from..collection.len()).take(PAGE).map(row).collect();
        return Ok(Opened::Listing(json!({ "count": collection.len(), "from": from, "page": PAGE, "games": games })));
    }
    let loaded = collection.choose(game)?;
    let number = game.filter(|_| collection.len() > 1).map(|number| format!(":{number}")).unwrap_or_default();
    Ok(Opened::Game(Box::new(Found {
        record: loaded.record,
        name: name.chars().take(limits::NAME).chain(number.chars()).collect(),
        warnings: loaded.warnings.iter().take(MOST_WARNINGS).map(ToString::to_string).collect(),
        origin: None,
    })))
}

fn match_listing(settings: &[u8], results: impl Read, from: usize) -> Result<Opened> {
    let (mut count, mut games) = (0, Vec::new());
    let standings = standings_from(settings, results, |line| {
        if count >= from && games.len() < PAGE {
            games.push(json!({
                "number": line.game, "black": line.black, "white": line.white, "result": line.result,
                "moves": line.moves, "file": record_name(line.game),
            }));
        }
        count += 1;
    })?;
    let standings = Summary::of(&standings);
    Ok(Opened::Listing(json!({ "count": count, "from": from, "page": PAGE, "games": games, "standings": standings })))
}

/// The file or folder that the command line named.
pub struct Given(PathBuf);

impl Given {
    pub fn new(path: PathBuf) -> Given {
        Given(path)
    }

    pub fn name(&self) -> String {
        name_of(&self.0)
    }

    pub fn open(&self, context: Context, choice: Choice) -> Result<Opened> {
        let opened = if self.0.is_dir() { self.open_match(context, choice) } else { self.open_file(context, choice) };
        opened.with_context(|| format!("cannot open {}", self.0.display()))
    }

    fn open_file(&self, context: Context, choice: Choice) -> Result<Opened> {
        let input = Input::file_or_stdin(&self.0);
        let collection = input.open(context)?;
        // Stdin cannot be read again, so it is never listed.
        let game = input.number.or(choice.game).or(input.path.is_none().then_some(1));
        let name = input.path.as_deref().map_or("stdin".to_owned(), name_of);
        let mut opened = from_collection(&collection, &name, Choice { game, ..choice })?;
        if let (Opened::Game(found), Some(path)) = (&mut opened, &input.path) {
            let origin = Origin::new(path, &collection, game.unwrap_or(1) - 1);
            // It is kept as JSON, which has no other paths.
            found.origin = Some(origin).filter(|origin| origin.path.to_str().is_some() && origin.is_intact(context));
        }
        Ok(opened)
    }

    /// A match's records are its evidence, so none is ever saved over.
    fn open_match(&self, context: Context, choice: Choice) -> Result<Opened> {
        ensure!(self.0.join(SETTINGS).exists(), "it is a folder, but has no {SETTINGS} as a match's has");
        let Some(game) = choice.game else {
            let results = file::open(&self.0.join(RESULTS)).context(RESULTS)?;
            return match_listing(&file::read(&self.0.join(SETTINGS))?, results, choice.from);
        };
        let name = record_name(game as u64);
        uploaded_record(file::read(&self.0.join(&name)).context(name.clone())?, &name, context, Choice::default())
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}
