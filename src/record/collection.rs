//! A file of one game or many. Its format is told by its content, and each game is read when it is wanted.

use std::io::Read;
use std::ops::Range;

use encoding_rs::UTF_8;
use flate2::read::MultiGzDecoder;

use super::decode::{Decoded, decode};
use super::source::{Place, Problem, Source, trimmed};
use super::{Context, Loaded, file, ggf, gib, ngf, pgn, psq, quest, renlib, rif, sgf, transcript, wthor};
use crate::rules::{GameKind, Rules};

const MOST_GAMES: usize = 1_000_000;
/// The bytes of one game in a text format other than SGF.
const LONGEST_GAME: usize = 4 << 20;
/// A text format shows itself within so many bytes.
pub const HEAD: usize = 1 << 13;

/// Where each game of a text begins. Whatever stands before the first is part of it.
#[derive(Default)]
pub struct Starts(Vec<usize>);

impl Starts {
    pub fn push(&mut self, start: usize) -> Result<(), Problem> {
        self.0.push(start);
        if self.0.len() > MOST_GAMES { Err(too_many_games()) } else { Ok(()) }
    }

    /// Refuses a last game that is too long at this offset already.
    pub fn check_length(&self, source: &Source, at: usize) -> Result<(), Problem> {
        let start = self.0.last().copied().unwrap_or(0);
        if at - start > LONGEST_GAME { too_long(source, start) } else { Ok(()) }
    }

    /// Joins the last games to the one before them.
    pub fn drop_while(&mut self, is_stray: impl Fn(usize) -> bool) {
        while self.0.len() > 1 && self.0.pop_if(|start| is_stray(*start)).is_some() {}
    }
}

fn too_long<T>(source: &Source, start: usize) -> Result<T, Problem> {
    source.refuse(&source.text[start..], format_args!("the game is longer than {} MiB", LONGEST_GAME >> 20))
}

pub fn too_many_games() -> Problem {
    Place::Anywhere.has(format_args!("the file has more than {MOST_GAMES} games"))
}

enum Format {
    /// Or GGF, which has its syntax.
    Sgf,
    Gib,
    Ngf,
    Pgn,
    Psq,
    Transcript,
    Rif(rif::Tables),
    Quest(Vec<quest::Entry>),
    Wthor(wthor::Base),
    Renlib(Vec<u8>),
}

pub struct Collection {
    format: Format,
    context: Context,
    decoded: Decoded,
    is_compressed: bool,
    /// Each game's part of the text, and where that begins.
    parts: Vec<(Range<usize>, Place)>,
    /// Those about the whole file.
    pub warnings: Vec<Problem>,
}

/// The most bytes that a file may have, by its first few.
pub fn size_limit(head: &[u8]) -> u64 {
    if rif::is_rif(&String::from_utf8_lossy(&head[..head.len().min(HEAD)])) { rif::LARGEST } else { file::LARGEST }
}

/// Reads to the end, or refuses what is larger than its format allows.
pub fn read_within_limit(mut input: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.by_ref().take(HEAD as u64).read_to_end(&mut bytes)?;
    let limit = size_limit(&bytes);
    input.take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(file::too_large(limit)) } else { Ok(bytes) }
}

impl Collection {
    pub fn new(mut bytes: Vec<u8>, context: Context) -> Result<Collection, Problem> {
        let is_compressed = bytes.starts_with(&[0x1f, 0x8b]);
        if is_compressed {
            let unpacked = read_within_limit(MultiGzDecoder::new(&bytes[..]));
            bytes = unpacked.map_err(|cause| Place::Anywhere.has(format_args!("it cannot be unzipped: {cause}")))?;
        }
        let (binary, text) = match bytes {
            bytes if renlib::is_renlib(&bytes) => (Some(Format::Renlib(bytes)), Vec::new()),
            bytes if wthor::is_wthor(&bytes) => (Some(Format::Wthor(wthor::Base::new(bytes)?)), Vec::new()),
            bytes => (None, bytes),
        };
        let decoded = decode(text);
        let mut source = Source::new(&decoded.text);
        let encoding = decoded.encoding.name();
        if decoded.is_guessed {
            source.warn(Place::Anywhere, format_args!("the encoding was taken to be {encoding}"));
        }
        if let Some(at) = decoded.text.find(char::REPLACEMENT_CHARACTER).filter(|_| decoded.is_lossy) {
            source.warn(&decoded.text[at..], format_args!("bytes that are not {encoding} were replaced"));
        }
        let (format, Starts(starts)) =
            binary.map_or_else(|| split(&mut source, context), |binary| Ok((binary, Starts::default())))?;

        let (mut parts, mut start, mut place) = (Vec::new(), 0, Place::START);
        for end in starts.into_iter().skip(1).chain([decoded.text.len()]) {
            parts.push((start..end, place));
            (start, place) =
                (end, if end < decoded.text.len() { place.after(&decoded.text[start..end]) } else { place });
        }
        Ok(Collection { format, context, is_compressed, parts, warnings: source.into_warnings(), decoded })
    }

    /// At least one, though that may be no game.
    pub fn len(&self) -> usize {
        match &self.format {
            Format::Quest(games) => games.len(),
            Format::Wthor(base) => base.len(),
            _ => self.parts.len(),
        }
    }

    pub(super) fn wthor_base(&mut self) -> Option<&mut wthor::Base> {
        if let Format::Wthor(base) = &mut self.format { Some(base) } else { None }
    }

    /// Where a game begins.
    pub fn place(&self, index: usize) -> Place {
        let Some((range, place)) = self.parts.get(index).filter(|_| self.parts.len() == self.len()) else {
            return Place::Anywhere;
        };
        let text = &self.decoded.text[range.clone()];
        place.after(&text[..transcript::first_content(text)])
    }

    /// A game by its index, with the warnings that are its own.
    pub fn game(&self, index: usize) -> Result<Loaded, Problem> {
        let Context { current, is_incidental, .. } = self.context;
        let found = self.game_in(index, self.context);
        let fits = |found: &Loaded| found.record.game().size() == current.size();
        if is_incidental && current.go_rules().is_none() && !found.as_ref().is_ok_and(fits) {
            return self.game_in(index, Context { current: Rules::usual(GameKind::Go), ..self.context }).or(found);
        }
        found
    }

    fn game_in(&self, index: usize, context: Context) -> Result<Loaded, Problem> {
        let (range, place) = self.parts[index.min(self.parts.len() - 1)].clone();
        let mut whole = Source::part(&self.decoded.text[range], place);
        let source = &mut whole;
        let record = match &self.format {
            Format::Sgf => match sgf::Syntax::parse(source)? {
                syntax if ggf::is_ggf(&syntax) => ggf::read(&syntax, source),
                syntax => sgf::read(&syntax, source, context),
            },
            Format::Quest(games) => quest::read(&games[index], source),
            Format::Wthor(base) => base.read(index, source),
            Format::Renlib(bytes) => renlib::read(bytes, source, context),
            Format::Rif(tables) => rif::read(tables, source),
            _ if source.text.len() > LONGEST_GAME => too_long(source, 0),
            Format::Gib => gib::read(source),
            Format::Ngf => ngf::read(source),
            Format::Pgn => pgn::read(source),
            Format::Psq => psq::read(source, context),
            Format::Transcript => transcript::read(source, context),
        }?;
        Ok(Loaded { record, warnings: whole.into_warnings() })
    }

    /// The indices that a number from 1 chooses, or else all.
    pub fn indices(&self, number: Option<usize>) -> Result<Range<usize>, Problem> {
        match number {
            None => Ok(0..self.len()),
            Some(number) if (1..=self.len()).contains(&number) => Ok(number - 1..number),
            Some(number) => {
                Err(Place::Anywhere.has(format_args!("there is no game {number}; they run from 1 to {}", self.len())))
            }
        }
    }

    /// The game of a number, or else the first, with every warning.
    pub fn choose(&self, number: Option<usize>) -> Result<Loaded, Problem> {
        let mut loaded = self.game(self.indices(number)?.start)?;
        loaded.warnings.splice(..0, self.warnings.iter().cloned());
        if number.is_none() && self.len() > 1 {
            let cause = format_args!("only the first game of {} is read; FILE:N chooses another", self.len());
            loaded.warnings.push(self.place(1).has(cause));
        }
        Ok(loaded)
    }

    /// A game's part of the text, if the file is SGF.
    pub(super) fn sgf_text(&self, index: usize) -> Option<&str> {
        let text = &self.decoded.text[self.parts.get(index)?.0.clone()];
        (matches!(self.format, Format::Sgf) && !ggf::looks_like_ggf(text)).then_some(text)
    }

    /// The file with other SGF in the place of a game or, without an index, after the last. `None` if something would be
    /// lost: it is not SGF, or its text was damaged.
    pub fn with_game(&self, index: Option<usize>, game: &str) -> Option<String> {
        let mut text = String::new();
        for number in 0..self.len() {
            let part = self.sgf_text(number).filter(|_| !self.decoded.is_lossy && !self.is_compressed)?;
            if Some(number) == index {
                let tree = sgf::tree_in(part);
                text.extend([&part[..tree.start], game.trim_end(), &part[tree.end..]]);
            } else if self.decoded.encoding == UTF_8 {
                text += part;
            } else {
                text += &sgf::in_utf8(part);
            }
        }
        text.extend((!text.ends_with('\n')).then_some('\n'));
        Some(if index.is_none() { text + game } else { text })
    }
}

fn split(source: &mut Source, context: Context) -> Result<(Format, Starts), Problem> {
    let text = source.text;
    let first_tree = sgf::find_start(text);
    // Another format's signs count only before any SGF, whose comments may hold anything.
    let end = (0..=HEAD.min(first_tree.unwrap_or(text.len()))).rfind(|&end| text.is_char_boundary(end));
    let head = Source::new(&text[..end.unwrap_or(0)]);
    Ok(if head.lines().any(psq::is_header) {
        (Format::Psq, psq::split(source)?)
    } else if head.lines().any(gib::is_section) {
        (Format::Gib, gib::split(source)?)
    } else if rif::is_rif(head.text) {
        rif::split(source).map(|(tables, starts)| (Format::Rif(tables), starts))?
    } else if first_tree.is_none() && quest::is_json(head.text) {
        (Format::Quest(quest::split(source)?), Starts::default())
    } else if head.lines().any(pgn::is_tag) {
        (Format::Pgn, pgn::split(source)?)
    } else if ngf::is_ngf(&head) {
        (Format::Ngf, Starts::default())
    } else if first_tree.is_some() {
        (Format::Sgf, sgf::split(source)?)
    } else if text.starts_with("PK\u{3}\u{4}") {
        return source.refuse(Place::Anywhere, "it is a zip archive, which must be unpacked first");
    } else if trimmed(head.text).contains('\0') {
        return source.refuse(Place::Anywhere, "it is binary in no known format, or UTF-16 without a byte-order mark");
    } else {
        (Format::Transcript, transcript::split(source, context)?)
    })
}
