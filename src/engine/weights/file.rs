//! The file that holds the weights of Othello and of the line games.
//!
//! Version 1 is a line of text, `papan-weights 1 KIND SIZE NUMBERS BYTES CHECKSUM`, and then that many little-endian
//! 32-bit floats and that many bytes. What they mean is up to the kind.

use std::borrow::Cow;

use crate::grid::{Size, keys};
use crate::record::file;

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
