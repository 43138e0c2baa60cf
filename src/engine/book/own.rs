//! The options `book-file` and contempt: a user's own book, joined to the embedded one.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io, thread};

use super::{Book, BookError, BookMove, embedded};
use crate::grid::Size;
use crate::platform::open_folder_lock;
use crate::record::output::Output;
use crate::record::{decode, file, output};
use crate::rules::Position;
use crate::rules::othello::Board;

/// The books that a search may use.
#[derive(Clone, Default)]
pub struct Books {
    /// The user's. It need not exist until a game is learnt.
    pub file: Option<String>,
    /// What a proven draw is worth to Black, in discs.
    contempt: i32,
    own: Option<Arc<Book>>,
    /// The book in effect, where that is not simply the embedded one.
    joined: Option<Arc<Book>>,
}

impl Book {
    /// `None` if the file is empty, or its folder exists and it does not.
    pub fn read(path: &Path) -> Result<Option<Book>, BookError> {
        match file::read(path).map(|bytes| decode(bytes).text) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && file::folder_of(path).is_dir() => Ok(None),
            Ok(text) if text.trim().is_empty() => Ok(None),
            text => text?.parse().map(Some),
        }
    }
}

impl Books {
    /// See [`Book::moves`].
    pub fn moves(&self, board: &Board) -> Vec<BookMove> {
        self.joined_for(board.size()).map_or_else(|| embedded::moves(board), |book| book.moves(board))
    }

    pub(super) fn whole(&self, size: Size) -> Book {
        self.joined_for(size).cloned().unwrap_or_else(|| embedded::whole(size))
    }

    fn joined_for(&self, size: Size) -> Option<&Book> {
        self.joined.as_deref().filter(|book| book.size == size)
    }

    pub fn with_file(&self, file: Option<&str>) -> Result<Books, BookError> {
        let own = file.map(|file| Book::read(file.as_ref())).transpose()?.flatten();
        Ok(Books::joining(file.map(str::to_owned), own.map(Arc::new), self.contempt))
    }

    pub fn with_contempt(&self, contempt: i32) -> Books {
        if contempt == self.contempt {
            self.clone()
        } else {
            Books::joining(self.file.clone(), self.own.clone(), contempt)
        }
    }

    fn joining(file: Option<String>, own: Option<Arc<Book>>, contempt: i32) -> Books {
        // Contempt alone changes nothing: no embedded book has a choice that leads to a proven draw.
        let join = |own: &Arc<Book>| {
            let mut joined = embedded::whole(own.size);
            own.entries().into_iter().for_each(|entry| joined.add(entry));
            joined.back_up(contempt as f32);
            Arc::new(joined)
        };
        Books { joined: own.as_ref().map(join), file, contempt, own }
    }

    /// Fails if the user's book is for another board, or could not be written.
    pub(super) fn check(&self, size: Size) -> Result<(), BookError> {
        let writable =
            |file: &String| Output { path: file.as_ref(), inputs: &[], overwrite: true, is_ours: &|_| true }.check();
        self.file.iter().try_for_each(writable)?;
        self.own.iter().find(|own| own.size != size).map_or(Ok(()), |own| Err(BookError::OtherSize(own.size, size)))
    }

    /// Adds to the user's file. It is read again first, since another papan may have added to it too.
    pub(super) fn add_to_file(&self, learnt: &Book) -> Result<Books, BookError> {
        let Some(file) = &self.file else { return Ok(self.clone()) };
        let _lock = lock_folder(file.as_ref())?;
        let mut own = Book::read(file.as_ref())?.unwrap_or(Book::new(learnt.size));
        if own.size != learnt.size {
            return Err(BookError::OtherSize(own.size, learnt.size));
        }
        learnt.entries().into_iter().for_each(|entry| own.add(entry));
        output::replace(file.as_ref(), own.to_string())?;
        Ok(Books::joining(self.file.clone(), Some(Arc::new(own)), self.contempt))
    }
}

/// Keeps other writers of books out of a file's folder. A match or a training run locks its own folder for hours, so
/// the wait for the lock is limited.
fn lock_folder(path: &Path) -> io::Result<File> {
    const PAUSE: Duration = Duration::from_millis(10);
    const TRIES: u32 = 300;
    let lock = open_folder_lock(file::folder_of(&output::real_path(path)))?;
    let is_busy = |_: &u32| matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
    (0..TRIES).take_while(is_busy).for_each(|_| thread::sleep(PAUSE));
    Ok(lock)
}

impl fmt::Debug for Books {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} with a contempt of {}", self.file, self.contempt)
    }
}

impl PartialEq for Books {
    fn eq(&self, other: &Books) -> bool {
        (&self.file, self.contempt, &self.own) == (&other.file, other.contempt, &other.own)
    }
}
