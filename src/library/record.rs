//! Game records, in any format that papan reads.

use std::path::Path;

use super::Error;
use crate::grid::Color;
use crate::record::{self, Context, Input, Loaded, Origin, sgf};
use crate::rules::{Game, GameKind, Rules};

/// A game with its players, result, variations and comments. `docs/records.md` lists the formats.
///
/// ```
/// let record = papan::Record::parse("(;GM[1]SZ[9]PB[Ana];B[ee];W[cc])")?;
/// assert_eq!((record.player(papan::Color::Black), record.game().history().len()), ("Ana", 2));
/// # Ok::<(), papan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    pub(super) inner: record::Record,
    warnings: Vec<String>,
    origins: Vec<Origin>,
}

/// As on the command line, a record that names no game is of Go.
fn context() -> Context {
    Context::new(Rules::usual(GameKind::Go))
}

impl Record {
    /// A record of the moves alone.
    ///
    /// ```
    /// # use papan::{Game, Record, Rules, Variant};
    /// let record = Record::new(Game::new(Rules::new(Variant::Othello, "8".parse()?)?));
    /// assert!(record.to_sgf().contains("GM[2]"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(game: Game) -> Record {
        Record::of(record::Record::new(game))
    }

    pub(super) fn of(inner: record::Record) -> Record {
        Record { inner, warnings: Vec::new(), origins: Vec::new() }
    }

    fn loaded(Loaded { record, warnings }: Loaded) -> Record {
        Record { warnings: warnings.iter().map(ToString::to_string).collect(), ..Record::of(record) }
    }

    /// Reads a file's contents. Of a collection it reads the first game.
    ///
    /// ```
    /// let othello = papan::Record::parse("f5d6c3d3c4")?;
    /// assert_eq!(othello.game().rules().variant(), papan::Variant::Othello);
    /// # Ok::<(), papan::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it is no record, or has a fault with no one sensible repair.
    pub fn parse(contents: impl AsRef<[u8]>) -> Result<Record, Error> {
        record::read(contents.as_ref(), context()).map(Record::loaded).map_err(Error::new)
    }

    /// Reads the first game of a file, or as `FILE:N` another.
    ///
    /// ```no_run
    /// let record = papan::Record::load("game.sgf")?;
    /// # Ok::<(), papan::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Record::parse`], or if the file cannot be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Record, Error> {
        let input = Input::file(path.as_ref());
        let (loaded, origin) = input.load(context()).map_err(|why| Error(format!("cannot read {input}: {why}")))?;
        Ok(Record { origins: Vec::from_iter(origin), ..Record::loaded(loaded) })
    }

    /// Reads each game of a file in turn. One that is faulty does not keep the others from being read.
    ///
    /// ```no_run
    /// for record in papan::Record::load_all("WTH_2020.wtb")? {
    ///     println!("{}", record?.result());
    /// }
    /// # Ok::<(), papan::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read, or holds no records.
    pub fn load_all(path: impl AsRef<Path>) -> Result<impl Iterator<Item = Result<Record, Error>>, Error> {
        let input = Input { path: Some(path.as_ref().to_owned()), number: None };
        let collection = input.open(context()).map_err(|why| Error(format!("cannot read {input}: {why}")))?;
        Ok((0..collection.len()).map(move |index| {
            let mut loaded = collection.game(index).map_err(|why| Error(format!("{input}, {why}")))?;
            loaded.warnings.extend(collection.warnings.iter().cloned());
            Ok(Record { origins: vec![Origin::new(input.source(), &collection, index)], ..Record::loaded(loaded) })
        }))
    }

    /// The position at the end of the main line, with the moves that lead to it.
    ///
    /// ```
    /// assert_eq!(papan::Record::parse("f5d6")?.game().to_move(), papan::Color::Black);
    /// # Ok::<(), papan::Error>(())
    /// ```
    pub fn game(&self) -> &Game {
        self.inner.game()
    }

    /// A player's name, or nothing.
    ///
    /// ```
    /// assert_eq!(papan::Record::parse("(;GM[1]PW[Budi])")?.player(papan::Color::White), "Budi");
    /// # Ok::<(), papan::Error>(())
    /// ```
    pub fn player(&self, color: Color) -> &str {
        &self.inner.info.players[color]
    }

    /// The recorded result, as SGF writes it, or nothing.
    ///
    /// ```
    /// assert_eq!(papan::Record::parse("(;GM[1]RE[W+R])")?.result(), "W+R");
    /// # Ok::<(), papan::Error>(())
    /// ```
    pub fn result(&self) -> &str {
        &self.inner.info.result
    }

    /// The repairs that reading it needed.
    ///
    /// ```
    /// assert!(papan::Record::parse("(;GM[1]SZ[9];B[ee])")?.warnings().is_empty());
    /// # Ok::<(), papan::Error>(())
    /// ```
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The whole record as SGF.
    ///
    /// ```
    /// assert!(papan::Record::parse("f5d6")?.to_sgf().contains(";B[fe]"));
    /// # Ok::<(), papan::Error>(())
    /// ```
    pub fn to_sgf(&self) -> String {
        sgf::write(&self.inner)
    }

    /// Writes SGF, whole or not at all. It replaces a file of one game. In a collection it takes the place that it came
    /// from, or else a new one.
    ///
    /// ```no_run
    /// papan::Record::load("game.gib")?.save("game.sgf")?;
    /// # Ok::<(), papan::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be written, or may hold other games that could not be kept.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let saved = record::save(&self.inner, path, &self.origins);
        let saved = saved.map_err(|why| Error(format!("cannot write {}: {why}", path.display())))?;
        self.origins.retain(|origin| origin.path != saved.path);
        self.origins.push(saved);
        Ok(())
    }
}
