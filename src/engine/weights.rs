//! The file that holds the weights of Othello and of the line games.
//!
//! Version 1 is a line of text, `papan-weights 1 KIND SIZE NUMBERS BYTES CHECKSUM`, and then that many little-endian
//! 32-bit floats and that many bytes. What they mean is up to the kind.

use std::borrow::Cow;

use crate::grid::{Size, keys};
use crate::record::file::{self, HeaderError};

const MAGIC: &str = "papan-weights";
const VERSION: &str = "1";
/// No weight is nearly this large, and no sum of such weights overflows.
const LARGEST: f32 = 1e4;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum WeightsError {
    #[error(transparent)]
    Header(#[from] HeaderError),
    #[error("it has {found} bytes of weights instead of {wanted}")]
    Length { found: u64, wanted: u64 },
    #[error("its weights do not match their checksum")]
    Checksum,
    #[error("it has a weight of {0}")]
    WildWeight(f32),
    #[error("it does not hold the weights that {kind} on {size} need")]
    Shape { kind: String, size: Size },
}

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
        let checksum = keys::digest(&body);
        let header = format!("{MAGIC} {VERSION} {kind} {size} {} {} {checksum:016x}\n", numbers.len(), bytes.len());
        [header.into_bytes(), body].concat()
    }

    pub fn decode(file: Cow<'static, [u8]>) -> Result<WeightsFile, WeightsError> {
        let (words, body) = file::header(&file, MAGIC, VERSION)?;
        let damaged = || WeightsError::Header(HeaderError::Damaged);
        let [kind, size, numbers, bytes, checksum] = words[..] else { return Err(damaged()) };
        let count = |text: &str| text.parse::<u32>().map(u64::from).map_err(|_| damaged());
        let size = size.parse().map_err(|_| damaged())?;
        let numbers = count(numbers)?;
        let bytes = count(bytes)?;
        if !kind.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'-') {
            return Err(damaged());
        } else if body.len() as u64 != 4 * numbers + bytes {
            return Err(WeightsError::Length { found: body.len() as u64, wanted: 4 * numbers + bytes });
        } else if u64::from_str_radix(checksum, 16) != Ok(keys::digest(body)) {
            return Err(WeightsError::Checksum);
        }
        let floats = body[..4 * numbers as usize].as_chunks().0;
        let numbers: Vec<f32> = floats.iter().map(|&float| f32::from_le_bytes(float)).collect();
        if let Some(&wild) = numbers.iter().find(|number| !(-LARGEST..=LARGEST).contains(*number)) {
            return Err(WeightsError::WildWeight(wild));
        }
        let kind = kind.to_owned();
        let start = file.len() - bytes as usize;
        let bytes = match file {
            Cow::Borrowed(file) => Cow::Borrowed(&file[start..]),
            Cow::Owned(mut file) => Cow::Owned(file.split_off(start)),
        };
        Ok(WeightsFile { kind, size, numbers, bytes })
    }
}
