//! Where a record comes from: a file or stdin, and perhaps the number of one of its games.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::collection::{HEAD, read_within_limit, size_limit};
use super::wthor::NAME_FILES;
use super::{Collection, Context, Loaded, Origin, Problem, file};

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Record(#[from] Problem),
}

#[derive(Clone, Debug)]
pub struct Input {
    /// `None` is stdin.
    pub path: Option<PathBuf>,
    /// From 1.
    pub number: Option<usize>,
}

impl Input {
    /// `FILE:N` is game N of FILE, unless a file has that very name.
    pub fn file(name: &Path) -> Input {
        let parts = name.to_str().and_then(|name| name.rsplit_once(':')).filter(|_| !name.exists());
        match parts.and_then(|(path, number)| Some((path, number.parse().ok()?))) {
            Some((path, number)) => Input { path: Some(path.into()), number: Some(number) },
            None => Input { path: Some(name.to_owned()), number: None },
        }
    }

    /// Likewise, but `-` is stdin.
    pub fn file_or_stdin(name: &Path) -> Input {
        let input = Input::file(name);
        Input { path: input.path.filter(|path| !["-", "/dev/stdin"].map(Path::new).contains(&&**path)), ..input }
    }

    /// The file that must not be written over. Stdin may come from one.
    pub fn source(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("/dev/stdin"))
    }

    pub fn open(&self, context: Context) -> Result<Collection, InputError> {
        let Some(path) = &self.path else {
            return Ok(Collection::new(read_within_limit(io::stdin().lock())?, context)?);
        };
        let mut collection = Collection::new(read(path)?, context)?;
        if let Some(base) = collection.wthor_base() {
            let warning = base.read_names(file::folder_of(path));
            collection.warnings.extend(warning);
        }
        Ok(collection)
    }

    /// Its one game, and where to put that back.
    pub fn load(&self, context: Context) -> Result<(Loaded, Option<Origin>), InputError> {
        let collection = self.open(context)?;
        let loaded = collection.choose(self.number)?;
        Ok((loaded, self.path.as_ref().map(|path| Origin::new(path, &collection, self.number.unwrap_or(1) - 1))))
    }
}

/// The files below a folder that may be records, in order, but for the files and folders to be left out. Each comes
/// with a stem for what is made of it: its path without the ending, unless another differs only in that, or in case.
pub fn files_below(
    folder: &Path,
    is_left_out: impl Fn(&DirEntry) -> bool,
) -> Result<Vec<(PathBuf, PathBuf)>, walkdir::Error> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name();
        let is_aid = name.to_string_lossy().starts_with('.')
            || NAME_FILES.iter().any(|(known, _)| name.eq_ignore_ascii_case(known));
        entry.depth() == 0 || !(is_aid || is_left_out(entry))
    };
    let entries: Vec<_> =
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted).collect::<Result<_, _>>()?;
    // A link to a folder is not followed, and so is reported like any other file that is no record.
    let is_file = |entry: &DirEntry| entry.depth() > 0 && !entry.file_type().is_dir();
    let files: Vec<PathBuf> = entries.into_iter().filter(is_file).map(DirEntry::into_path).collect();
    let key = |path: &Path| path.with_extension("").to_string_lossy().to_lowercase();
    let mut sharing: HashMap<String, usize> = HashMap::new();
    files.iter().for_each(|path| *sharing.entry(key(path)).or_default() += 1);
    let stem = |path: &Path| if sharing[&key(path)] == 1 { path.with_extension("") } else { path.to_owned() };
    Ok(files.iter().map(|path| (path.clone(), stem(path))).collect())
}

/// A file's size is known, so one that is too large is not read.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut head) = (file::open(path)?, Vec::new());
    if file.metadata()?.len() <= file::LARGEST {
        return file::read(path);
    }
    file.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
    file::read_up_to(path, size_limit(&head))
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.as_deref().unwrap_or(Path::new("stdin")).display().fmt(f)?;
        self.number.map_or(Ok(()), |number| write!(f, ":{number}"))
    }
}
