//! The file that holds trained weights, and the option `net` that names one.
//!
//! Version 1 is a line of text, `papan-weights 1 KIND SIZE NUMBERS BYTES CHECKSUM`, and then that many little-endian
//! 32-bit floats and that many bytes. What they mean is up to the kind.

use std::borrow::Cow;
use std::fmt;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use super::{go, line, othello};
use crate::grid::{Size, keys, quoted};
use crate::nn::katago;
use crate::record::file;
use crate::rules::GameKind;

const MAGIC: &str = "papan-weights";
const VERSION: &str = "1";
/// No weight is nearly this large, and no sum of such weights overflows.
const LARGEST: f32 = 1e4;

#[derive(Clone, Debug, PartialEq)]
pub struct WeightsFile {
    pub kind: String,
    pub size: Size,
    pub numbers: Vec<f32>,
    pub bytes: Cow<'static, [u8]>,
}

impl WeightsFile {
    pub fn encode(&self) -> Vec<u8> {
        let WeightsFile { kind, size, numbers, bytes } = self;
        let body: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).chain(bytes.to_vec()).collect();
        let (numbers, bytes, checksum) = (numbers.len(), bytes.len(), keys::digest(&body));
        [format!("{MAGIC} {VERSION} {kind} {size} {numbers} {bytes} {checksum:016x}\n").into_bytes(), body].concat()
    }

    pub fn decode(file: Cow<'static, [u8]>) -> Result<WeightsFile, String> {
        let (words, body) = file::header(&file, MAGIC, VERSION)?;
        let damaged = || "its first line is damaged".to_owned();
        let [kind, size, numbers, bytes, checksum] = words[..] else { return Err(damaged()) };
        let [numbers, bytes] = [numbers, bytes].map(|count| count.parse::<u32>().map(u64::from).map_err(|_| damaged()));
        let (size, numbers, bytes) = (size.parse().map_err(|_| damaged())?, numbers?, bytes?);
        if !kind.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'-') {
            return Err(damaged());
        } else if body.len() as u64 != 4 * numbers + bytes {
            return Err(format!("it has {} bytes of weights instead of {}", body.len(), 4 * numbers + bytes));
        } else if u64::from_str_radix(checksum, 16) != Ok(keys::digest(body)) {
            return Err("its weights do not match their checksum".to_owned());
        }
        let floats = body[..4 * numbers as usize].as_chunks().0;
        let numbers: Vec<f32> = floats.iter().map(|&float| f32::from_le_bytes(float)).collect();
        if let Some(wild) = numbers.iter().find(|number| !(-LARGEST..=LARGEST).contains(*number)) {
            return Err(format!("it has a weight of {wild}"));
        }
        let (kind, start) = (kind.to_owned(), file.len() - bytes as usize);
        let bytes = match file {
            Cow::Borrowed(file) => Cow::Borrowed(&file[start..]),
            Cow::Owned(mut file) => Cow::Owned(file.split_off(start)),
        };
        Ok(WeightsFile { kind, size, numbers, bytes })
    }
}

/// Weights to use in place of the embedded ones.
#[derive(Clone)]
pub struct Net {
    pub name: String,
    /// Of the whole file.
    pub digest: u64,
    model: Model,
}

#[derive(Clone)]
enum Model {
    Othello(Arc<othello::Model>),
    Line(Arc<line::Model>),
    Go(Arc<go::net::Weights>),
}

impl Net {
    pub fn load(path: &str) -> Result<Net, String> {
        let read = || {
            let mut input = BufReader::new(file::open(Path::new(path)).map_err(|error| error.to_string())?);
            let start = input.fill_buf().map_err(|error| error.to_string())?;
            let is_unpacked =
                [".bin", ".txt"].iter().any(|end| path.to_lowercase().ends_with(end)) && !start.starts_with(b"papan-");
            if start.starts_with(&katago::GZIP) || is_unpacked {
                let (model, digest) = katago::read(input)?;
                return Ok(Net { name: path.to_owned(), digest, model: Model::Go(Arc::new(model.into())) });
            }
            let bytes = file::read(Path::new(path)).map_err(|error| error.to_string())?;
            let digest = keys::digest(&bytes);
            let file = WeightsFile::decode(bytes.into())?;
            let model = match file.kind.starts_with("line-") {
                true => Model::Line(Arc::new(line::Model::from_file(file)?)),
                false => Model::Othello(Arc::new(othello::Model::from_file(file)?)),
            };
            Ok(Net { name: path.to_owned(), digest, model })
        };
        read().map_err(|why: String| format!("cannot read {}: {why}", quoted(path)))
    }

    pub fn for_othello(&self, size: Size) -> Option<Arc<othello::Model>> {
        if let Model::Othello(model) = &self.model { model.suits(size).then(|| Arc::clone(model)) } else { None }
    }

    pub fn for_lines(&self) -> Option<Arc<line::Model>> {
        if let Model::Line(model) = &self.model { Some(Arc::clone(model)) } else { None }
    }

    pub fn for_go(&self) -> Option<&go::net::Weights> {
        if let Model::Go(weights) = &self.model { Some(weights) } else { None }
    }

    /// Says so if the weights are for another game or board.
    pub fn misfit(&self, game: GameKind, size: Size) -> Option<String> {
        let (suits, meant_for) = match &self.model {
            Model::Othello(model) => {
                (game == GameKind::Othello && model.suits(size), format!("Othello on {}", model.size))
            }
            Model::Line(_) => (game.default_variant().goal().is_some(), "the line games".to_owned()),
            Model::Go(_) => (game == GameKind::Go, "Go".to_owned()),
        };
        (!suits).then(|| format!("{} is for {meant_for}, not {} on {size}", quoted(&self.name), game.title()))
    }
}

impl fmt::Debug for Net {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl PartialEq for Net {
    fn eq(&self, other: &Net) -> bool {
        (&self.name, self.digest) == (&other.name, other.digest)
    }
}
