//! Self-play games with the search's value at every move, and the files that hold them.
//!
//! A folder holds numbered batches. Version 2 of a batch is a line of text, `papan-games 2 GAME SIZE RECIPE CHECKSUM`,
//! and then little-endian 16-bit words. Each game is its number of moves, and for each move two words: the column, with
//! the row times 32, plus 16384 if the value is exact and 32768 if the move was random; and the signed value.
//!
//! Version 1 is the same, but its GAME is never one of Gomoku's rule sets, and no value is [`UNSEARCHED`].

use std::path::PathBuf;

use super::error::FileError;
use super::run::BatchFile;
use super::{TrainError, Trainer};
use crate::grid::{Point, Size, keys};
use crate::record::file::{self, HeaderError};
use crate::rules::{GameKind, Variant};

const MAGIC: &str = "papan-games";
const VERSION: &str = "2";
const EXACT: u16 = 1 << 14;
const RANDOM: u16 = 1 << 15;

/// The value before a move of an opening, or of a search that was too short to trust.
pub const UNSEARCHED: i16 = i16::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    pub point: Point,
    /// What the search made of the position before the move, for the mover, in the engine's units.
    pub value: i16,
    pub exact: bool,
    /// Whether the move was chosen at random, so that the rest of the game says nothing about the position.
    pub random: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    pub variant: Variant,
    pub size: Size,
    /// How the games were played, in one word.
    pub recipe: String,
    pub games: Vec<Vec<Ply>>,
}

impl BatchFile for Batch {
    const EXTENSION: &str = "games";
    const LARGEST_FILE: u64 = file::LARGEST;
    const GAMES: u64 = 250;

    fn encode(&self) -> Vec<u8> {
        let words = |ply: &Ply| {
            let place = (32 * ply.point.row() + ply.point.column()) as u16;
            [place + EXACT * u16::from(ply.exact) + RANDOM * u16::from(ply.random), ply.value as u16]
        };
        let games =
            self.games.iter().flat_map(|game| [game.len() as u16].into_iter().chain(game.iter().flat_map(words)));
        let body: Vec<u8> = games.flat_map(u16::to_le_bytes).collect();
        let header = format!("{MAGIC} {VERSION} {} {:016x}\n", self.run_name(), keys::digest(&body));
        [header.into_bytes(), body].concat()
    }

    fn decode(bytes: &[u8]) -> Result<Batch, FileError> {
        let (words, body) = file::header(bytes, MAGIC, "1").or_else(|_| file::header(bytes, MAGIC, VERSION))?;
        let [game, size, recipe, checksum] = words[..] else { return Err(HeaderError::Damaged.into()) };
        let variant = Variant::of_gomoku(game).or(game.parse().ok().map(GameKind::default_variant));
        let (variant, size): (Variant, Size) = variant.zip(size.parse().ok()).ok_or(HeaderError::Damaged)?;
        if u64::from_str_radix(checksum, 16) != Ok(keys::digest(body)) {
            return Err(FileError::Checksum("games"));
        }
        let mut words = body.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word));
        let mut games = Vec::new();
        while let Some(length) = words.next() {
            let mut ply = || {
                let place = words.next()?;
                let value = words.next()? as i16;
                let point = Point::new(usize::from(place % 32), usize::from(place % EXACT / 32));
                let point = point.filter(|&point| size.contains(point))?;
                Some(Ply { point, value, exact: place & EXACT != 0, random: place & RANDOM != 0 })
            };
            games.push((0..length).map(|_| ply()).collect::<Option<_>>().ok_or(FileError::BrokenGame)?);
        }
        Ok(Batch { variant, size, recipe: recipe.to_owned(), games })
    }

    fn run_name(&self) -> String {
        let kind = self.variant.kind();
        let rules = self.variant.rules_name().filter(|_| self.variant != kind.default_variant());
        format!("{} {} {}", rules.map_or(kind.to_string(), str::to_owned), self.size, self.recipe)
    }

    fn game_count(&self) -> usize {
        self.games.len()
    }
}

/// The batches of several folders, at least one, if a single set of weights can be fitted to them all.
pub fn read_all(folders: &[PathBuf]) -> Result<Vec<Batch>, TrainError> {
    let mut batches: Vec<Batch> = Vec::new();
    for folder in folders {
        let before = batches.len();
        for path in Batch::paths(folder)? {
            let batch = Batch::read(&path)?;
            let first = batches.first().unwrap_or(&batch);
            let (found, wanted) = ((batch.variant.kind(), batch.size), (first.variant.kind(), first.size));
            let goes_with_first = match Trainer::of(found.0) {
                Ok(Trainer::Othello) => found == wanted,
                // One set of weights serves every rule and board.
                Ok(Trainer::Line) => Trainer::of(wanted.0).is_ok_and(|trainer| trainer == Trainer::Line),
                Err(_) => return Err(TrainError::UntrainableBatch { path, game: found.0 }),
            };
            if !goes_with_first {
                return Err(TrainError::MixedBatches { path, found, wanted });
            }
            batches.push(batch);
        }
        if batches[before..].iter().flat_map(|batch| &batch.games).all(Vec::is_empty) {
            return Err(TrainError::EmptyFolder(folder.clone()));
        }
    }
    if batches.is_empty() { Err(TrainError::NoGames) } else { Ok(batches) }
}
