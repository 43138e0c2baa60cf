//! A match's folder: `match.json`, `games.jsonl` and an SGF file for each game.
//!
//! A game counts once its line is in `games.jsonl`, and its SGF file is written first. So whenever the referee is
//! killed, the worst that it leaves is a record that will be written again, and half a line that is cut off.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::settings::{Settings, SettingsError};
use super::standings::{Standings, StandingsError};
use super::verdict::GameLine;
use crate::record::file;

/// The version of the folder's format.
const FORMAT: u32 = 1;
const SETTINGS: &str = "match.json";
const RESULTS: &str = "games.jsonl";

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    format: u32,
    settings: S,
}

/// Why a match's folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{}: {cause}", .path.display())]
    Path { path: PathBuf, cause: PathError },
    #[error("{} holds a match with other settings:\n  {}", .folder.display(), .differences.join("\n  "))]
    OtherSettings { folder: PathBuf, differences: Vec<String> },
    #[error("no folder to merge")]
    NothingToMerge,
    #[error(transparent)]
    Standings(#[from] StandingsError),
}

/// What is wrong with the folder itself, or with one of its files.
#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("its format is version {0}, and this papan reads version {FORMAT}")]
    OtherFormat(u32),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("line {number}: {cause}")]
    DamagedLine { number: u64, cause: serde_json::Error },
    #[error("line {number}: {cause}")]
    UncountableLine { number: u64, cause: StandingsError },
    #[error("it holds games but no {SETTINGS}, and they would be overwritten")]
    GamesWithoutSettings,
    #[error("another referee is using this folder")]
    Locked,
}

fn at<E: Into<PathError>>(path: &Path) -> impl Fn(E) -> FolderError {
    move |cause| FolderError::Path { path: path.to_owned(), cause: cause.into() }
}

fn record_name(game: u64) -> String {
    format!("game-{game:06}.sgf")
}

fn read_settings(folder: &Path) -> Result<Settings, FolderError> {
    let path = folder.join(SETTINGS);
    let bytes = file::read(&path).map_err(at(&path))?;
    let stored: Stored<serde_json::Value> = serde_json::from_str(&crate::record::text(&bytes)).map_err(at(&path))?;
    if stored.format != FORMAT {
        return Err(at(&path)(PathError::OtherFormat(stored.format)));
    }
    let settings: Settings = serde_json::from_value(stored.settings).map_err(at(&path))?;
    settings.check().map(|()| settings).map_err(at(&path))
}

/// Passes each game to `take`, and returns the length of the file without any half-written last line.
fn read_results(
    file: &File,
    path: &Path,
    mut take: impl FnMut(GameLine) -> Result<(), StandingsError>,
) -> Result<u64, FolderError> {
    let mut reader = BufReader::new(file);
    let mut bytes = Vec::new();
    let mut whole = 0;
    for number in 1.. {
        bytes.clear();
        if reader.read_until(b'\n', &mut bytes).map_err(at(path))? == 0 {
            break;
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        match serde_json::from_slice(json) {
            Err(_) if !bytes.ends_with(b"\n") => break,
            Err(_) if json.is_empty() => {}
            Err(cause) => return Err(at(path)(PathError::DamagedLine { number, cause })),
            Ok(line) => take(line).map_err(|cause| at(path)(PathError::UncountableLine { number, cause }))?,
        }
        whole += bytes.len() as u64;
    }
    Ok(whole)
}

fn refuse_differences(folder: &Path, settings: &Settings, stored: &Settings) -> Result<(), FolderError> {
    match settings.differences(stored) {
        same if same.is_empty() => Ok(()),
        differences => Err(FolderError::OtherSettings { folder: folder.to_owned(), differences }),
    }
}

pub struct Folder {
    path: PathBuf,
    /// Locked for as long as the match runs.
    results: File,
}

impl Folder {
    /// Starts a match or resumes one, whose opening seed then replaces that of `settings`.
    pub fn open(path: &Path, settings: &mut Settings) -> Result<(Folder, Standings), FolderError> {
        let settings_path = path.join(SETTINGS);
        let results_path = path.join(RESULTS);
        fs::create_dir_all(path).map_err(at(path))?;
        let names = || {
            fs::read_dir(path)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name().to_string_lossy().into_owned())
        };
        if !settings_path.exists() && names().any(|name| name.starts_with("game-") && name.ends_with(".sgf")) {
            return Err(at(path)(PathError::GamesWithoutSettings));
        }
        // Windows can neither lock nor shorten a file that is open only to append, and lets no other handle read a
        // locked one. So this handle does everything.
        let opened = File::options().read(true).write(true).create(true).truncate(false).open(&results_path);
        let mut results = opened.map_err(at(&results_path))?;
        if let Err(TryLockError::WouldBlock) = results.try_lock() {
            return Err(at(path)(PathError::Locked));
        }
        // Until a game has been recorded, a mistake in the command can simply be corrected.
        if results.metadata().map_err(at(&results_path))?.len() > 0 {
            let stored = read_settings(path)?;
            refuse_differences(path, settings, &stored)?;
            settings.opening_seed = stored.opening_seed;
        } else {
            let json = serde_json::to_string_pretty(&Stored { format: FORMAT, settings: &*settings })
                .map_err(at(&settings_path))?;
            file::write(&settings_path, &(json + "\n")).map_err(at(&settings_path))?;
        }
        let mut standings = Standings::new(settings);
        let whole = read_results(&results, &results_path, |line| standings.add(&line))?;
        end_with_line_feed(&mut results, whole).map_err(at(&results_path))?;
        for temporary in names().filter(|name| name.starts_with(file::TEMPORARY_PREFIX)) {
            let _ = fs::remove_file(path.join(temporary));
        }
        Ok((Folder { path: path.to_owned(), results }, standings))
    }

    /// Stores a game. It is on the disk when this returns.
    pub fn add(&mut self, line: &GameLine, sgf: &str) -> Result<(), FolderError> {
        let record = self.path.join(record_name(line.game));
        let results = self.path.join(RESULTS);
        file::write(&record, sgf).map_err(at(&record))?;
        let json = serde_json::to_string(line).map_err(at(&results))? + "\n";
        self.results.write_all(json.as_bytes()).and_then(|()| self.results.sync_data()).map_err(at(&results))
    }
}

/// Cuts a file to a length, and moves to the start of a new line at its end.
fn end_with_line_feed(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    file.seek(SeekFrom::Start(length.saturating_sub(1)))?;
    let mut last = Vec::new();
    file.read_to_end(&mut last)?;
    if matches!(last[..], [] | [b'\n']) { Ok(()) } else { file.write_all(b"\n") }
}

/// Gathers shards of one match into a folder, as if it had been played there. Games that it already has are kept.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Standings, FolderError> {
    let mut settings: Option<Settings> = None;
    let mut games: Vec<(GameLine, &Path)> = Vec::new();
    for shard in shards {
        let own = Settings { shard: None, ..read_settings(shard)? };
        refuse_differences(shard, settings.get_or_insert_with(|| own.clone()), &own)?;
        let mut standings = Standings::new(&own);
        let path = shard.join(RESULTS);
        let results = File::open(&path).map_err(at(&path))?;
        read_results(&results, &path, |line| standings.add(&line).map(|()| games.push((line, shard))))?;
    }
    games.sort_by_key(|(line, _)| line.game);
    let (mut folder, mut standings) = Folder::open(out, &mut settings.ok_or(FolderError::NothingToMerge)?)?;
    for (line, shard) in games {
        if !standings.played.contains(line.game) {
            let record = shard.join(record_name(line.game));
            folder.add(&line, &fs::read_to_string(&record).map_err(at(&record))?)?;
            standings.add(&line)?;
        }
    }
    Ok(standings)
}
