//! Why training stops.

use std::io;
use std::path::PathBuf;

use crate::grid::Size;
use crate::record::Problem;
use crate::record::file::HeaderError;
use crate::rules::{GameKind, RulesError};

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: FileError },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot use {}: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error("{} is of another run:\n  was {was}\n  now {now}", path.display())]
    OtherRun { path: PathBuf, was: String, now: String },
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("{} has nothing to train; Othello, Gomoku and Renju have", .0.title())]
    Untrainable(GameKind),
    #[error("{} holds {game}, which has nothing to train", path.display())]
    UntrainableBatch { path: PathBuf, game: GameKind },
    #[error("{} holds {} on {}, not {} on {}", path.display(), found.0, found.1, wanted.0, wanted.1)]
    MixedBatches { path: PathBuf, found: (GameKind, Size), wanted: (GameKind, Size) },
    #[error("{} holds no games", .0.display())]
    EmptyFolder(PathBuf),
    #[error("cannot use the games in {input}: {cause}")]
    Games { input: String, cause: String },
    #[error("there are no games")]
    NoGames,
    #[error("every game reaches a position of --except")]
    OnlyProblems,
    #[error("there are no records")]
    NoRecords,
    #[error("a game holds an illegal move")]
    IllegalMove,
    #[error("{size} has only {found} different even openings to be found")]
    TooFewOpenings { size: Size, found: usize },
}

/// What is wrong with one file.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Header(#[from] HeaderError),
    #[error(transparent)]
    Record(#[from] Problem),
    #[error("its {0} do not match their checksum")]
    Checksum(&'static str),
    #[error("a game is cut short or off the board")]
    BrokenGame,
}

impl TrainError {
    pub(super) fn reading(path: impl Into<PathBuf>, cause: impl Into<FileError>) -> TrainError {
        TrainError::Read { path: path.into(), cause: cause.into() }
    }
}
