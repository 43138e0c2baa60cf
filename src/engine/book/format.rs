//! A book as text.
//!
//! Version 2 begins `papan-book 2 SIZE`, and then has a checksum if `papan train book` wrote it. Each further line is a
//! position: the moves that lead to it, or `-` for none; a depth, or `exact`; a number of games; and moves with their
//! values in discs at that depth: `f5d6 23 4521 c3:0.1 c5:-0.4`. The lines of one position add up. Version 1 is for
//! 8x8, and has only the moves before and after.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::{fmt, io};

use super::{Book, Depth, Entry, Valued};
use crate::grid::{Size, keys, quoted};
use crate::record::file::{self, HeaderError};
use crate::rules::othello::Transcript;

const MAGIC: &str = "papan-book";
const VERSION: &str = "2";

#[derive(Debug, thiserror::Error)]
pub enum BookError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Header(#[from] HeaderError),
    #[error("line {line}: {} is not {wanted}", quoted(.word))]
    Word { line: usize, word: String, wanted: &'static str },
    #[error("line {line} ends where {wanted} should be")]
    Short { line: usize, wanted: &'static str },
    #[error("it is a book of {0}, not of {1}")]
    OtherSize(Size, Size),
}

impl FromStr for Book {
    type Err = BookError;

    fn from_str(text: &str) -> Result<Book, BookError> {
        let blank = text.len() - text.trim_start().len();
        let (first, body) = text[blank..].split_once('\n').unwrap_or((&text[blank..], ""));
        let first = format!("{first}\n");
        let is_old = file::header(first.as_bytes(), MAGIC, "1").is_ok();
        let size = if is_old {
            Size::square(8)
        } else {
            let [size, ..] = file::header(first.as_bytes(), MAGIC, VERSION)?.0[..] else { Err(HeaderError::Damaged)? };
            size.parse().ok().filter(|&size| Transcript::fits(size)).ok_or_else(|| BookError::Word {
                line: 1,
                word: size.to_owned(),
                wanted: "4x4, 6x6 or 8x8",
            })?
        };
        let (mut book, start) = (Book::new(size), Transcript::start(size));
        let lines = body.lines().zip(2 + text[..blank].matches('\n').count()..);
        for (text, line) in lines.filter(|(text, _)| !text.trim().is_empty()) {
            let fault = |(word, wanted): Fault| match word {
                "" => BookError::Short { line, wanted },
                _ => BookError::Word { line, word: word.to_owned(), wanted },
            };
            book.add(&entry(text, &start, is_old).map_err(fault)?);
        }
        Ok(book)
    }
}

/// A word, and what should be there.
type Fault<'a> = (&'a str, &'static str);

fn entry<'a>(text: &'a str, start: &Transcript, is_old: bool) -> Result<Entry, Fault<'a>> {
    let mut words = text.split_whitespace().peekable();
    let word = words.next_if(|word| !word.contains(':')).filter(|&word| word != "-").unwrap_or_default();
    let transcript = start.clone().extended(word).ok_or((word, "a sequence of legal moves"))?;
    let mut field = || if is_old { "0" } else { words.next().unwrap_or_default() };
    let depth = match field() {
        word if word.eq_ignore_ascii_case("exact") => Depth::Exact,
        word => Depth::Plies(word.parse().or(Err((word, "a depth")))?),
    };
    let word = field();
    let games = word.parse().or(Err((word, "a number of games")))?;
    let valued = |word: &str| {
        let (point, discs) = word.split_once(':')?;
        let discs = discs.parse().ok().filter(|discs: &f32| discs.abs() <= start.size.area() as f32);
        point.parse().ok().filter(|&point| transcript.allows(point)).zip(discs).map(|(point, discs)| Valued {
            point,
            discs,
            depth,
        })
    };
    let moves = words.map(|word| valued(word).ok_or((word, "a legal move with its value, such as c3:-0.5")));
    Ok(Entry { moves: moves.collect::<Result<_, _>>()?, transcript, games })
}

impl Book {
    /// The text with a checksum, which shows that nothing in it was learnt or typed since.
    pub fn stamped(&self) -> String {
        stamp(&self.to_string())
    }

    /// Whether a file is just as `papan train book` wrote it, as far as its version can tell.
    pub fn is_as_made(contents: &[u8]) -> bool {
        let text = String::from_utf8_lossy(contents);
        let (first, body) = text.split_once('\n').unwrap_or_default();
        let is_intact = first.rsplit_once(' ').is_some_and(|(first, _)| stamp(&format!("{first}\n{body}")) == text);
        (is_intact || file::header(contents, MAGIC, "1").is_ok()) && text.parse::<Book>().is_ok()
    }
}

fn stamp(text: &str) -> String {
    text.replacen('\n', &format!(" {:016x}\n", keys::digest(text.as_bytes())), 1)
}

impl fmt::Display for Book {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{MAGIC} {VERSION} {}", self.size)?;
        for Entry { transcript, games, moves } in self.entries() {
            let mut depths: BTreeSet<Depth> = moves.iter().map(|valued| valued.depth).collect();
            depths.extend(moves.is_empty().then_some(Depth::Plies(0)));
            for (depth, games) in depths.into_iter().zip([*games].into_iter().chain(std::iter::repeat(0))) {
                write!(f, "{transcript}{} {depth} {games}", if transcript.points.is_empty() { "-" } else { "" })?;
                for Valued { point, discs, .. } in moves.iter().filter(|valued| valued.depth == depth) {
                    write!(f, " {}:{}", point.to_string().to_ascii_lowercase(), discs + 0.0)?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
