//! The folder that keeps the open games between runs, in the format `papan-board` 1.
//!
//! A running board locks one of its numbered folders, so that several can run at once, and takes over the games of
//! those that are not in use. A game's file is a line with the format, a line of JSON, and then SGF.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::address::Address;
use super::game::Saved;
use crate::platform::open_folder_lock;
use crate::record::{file, output};

const FORMAT: &str = "papan-board";
const VERSION: &str = "1";
const ENDING: &str = ".game";
const ADDRESS: &str = "address";
const CLOSED: &str = "closed";
/// The first two lines of a game's file are never as long.
const LONGEST_HEAD: u64 = 1 << 20;

pub struct Store {
    folder: PathBuf,
    closed: PathBuf,
    _lock: File,
}

/// `None` if another board has it. Some file systems have no locks, and must still be usable.
fn claim(folder: &Path) -> io::Result<Option<File>> {
    fs::create_dir_all(folder)?;
    let lock = open_folder_lock(folder)?;
    Ok((!matches!(lock.try_lock(), Err(TryLockError::WouldBlock))).then_some(lock))
}

fn ids_in(folder: &Path) -> io::Result<Vec<String>> {
    let id = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(ENDING)?.to_owned());
    Ok(fs::read_dir(folder)?.flatten().filter_map(id).collect())
}

/// The state and the SGF.
fn split(contents: &[u8]) -> Result<(Saved, &[u8])> {
    let (_, rest) = file::header(contents, FORMAT, VERSION)?;
    let end = rest.iter().position(|&byte| byte == b'\n').context("it is cut short")?;
    Ok((serde_json::from_slice(&rest[..end])?, &rest[end + 1..]))
}

impl Store {
    pub fn open(root: &Path) -> io::Result<Store> {
        let mut numbered = (1..).map(|number: u32| root.join(number.to_string()));
        let (folder, lock) = numbered
            .find_map(|folder| claim(&folder).map(|lock| Some(folder).zip(lock)).transpose())
            .expect("some folder is free")?;
        let store = Store { folder, closed: root.join(CLOSED), _lock: lock };
        for other in numbered.take_while(|other| other.is_dir()) {
            if let Some(_lock) = claim(&other)? {
                ids_in(&other)?
                    .iter()
                    .try_for_each(|id| fs::rename(other.join(format!("{id}{ENDING}")), store.path(id)))?;
            }
        }
        Ok(store)
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}{ENDING}"))
    }

    pub fn last_address(&self) -> Option<Address> {
        Address::read(&fs::read_to_string(self.folder.join(ADDRESS)).ok()?)
    }

    /// A temporary file can be read by its owner alone, and stays so when it is renamed.
    pub fn keep_address(&self, address: &Address) -> io::Result<()> {
        let mut private = NamedTempFile::new_in(&self.folder)?;
        writeln!(private, "{address}")?;
        Ok(private.persist(self.folder.join(ADDRESS)).map(drop)?)
    }

    /// Every game's id and state. A file that cannot be read is left as it is, with a warning.
    pub fn list(&self) -> io::Result<Vec<(String, Saved)>> {
        let head = |id: &str| {
            let (mut lines, mut head) = (BufReader::new(file::open(&self.path(id))?.take(LONGEST_HEAD)), Vec::new());
            lines.read_until(b'\n', &mut head)?;
            lines.read_until(b'\n', &mut head)?;
            anyhow::Ok(split(&head)?.0)
        };
        let entry = |id: String| {
            let saved = head(&id).inspect_err(|cause| log::warn!("cannot read {}: {cause}", self.path(&id).display()));
            saved.ok().map(|saved| (id, saved))
        };
        Ok(ids_in(&self.folder)?.into_iter().filter_map(entry).collect())
    }

    pub fn read(&self, id: &str) -> Result<(Saved, Vec<u8>)> {
        let read = || {
            let contents = fs::read(self.path(id))?;
            split(&contents).map(|(saved, sgf)| (saved, sgf.to_vec()))
        };
        read().with_context(|| format!("cannot read {}", self.path(id).display()))
    }

    pub fn write(&self, id: &str, saved: &Saved, sgf: &str) -> Result<()> {
        let contents = format!("{FORMAT} {VERSION}\n{}\n{sgf}", serde_json::to_string(saved)?);
        output::replace(&self.path(id), contents).with_context(|| format!("cannot save in {}", self.folder.display()))
    }

    /// Leaves a game's record among the closed ones, and says where.
    pub fn close(&self, id: &str) -> Result<PathBuf> {
        let (path, (_, sgf)) = (self.closed.join(format!("{id}.sgf")), self.read(id)?);
        fs::create_dir_all(&self.closed)?;
        output::replace(&path, sgf).with_context(|| format!("cannot write {}", path.display()))?;
        self.discard(id)?;
        Ok(path)
    }

    pub fn discard(&self, id: &str) -> io::Result<()> {
        fs::remove_file(self.path(id))
    }
}
