//! The words and numbers of a KataGo network file. An array is either text, or `@BIN@` and little-endian floats.

use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use super::ReadError;
use crate::grid::keys;

/// No word, and no run of spaces, is longer in a real file.
const LONGEST: usize = 200;
/// The largest published networks have fewer than this.
pub const MOST_WEIGHTS: usize = 400_000_000;
const BINARY: &[u8] = b"@BIN@";
/// Smaller weights count as zero: they change nothing, and some processors multiply them very slowly.
const TINY: f32 = 1e-20;

pub struct Tokens<R> {
    input: R,
    word: Vec<u8>,
    weights: usize,
    /// Of all that has been read.
    pub digest: u64,
}

fn explained(error: io::Error) -> ReadError {
    if error.kind() == io::ErrorKind::UnexpectedEof { ReadError::CutShort } else { ReadError::Io(error) }
}

impl<R: BufRead> Tokens<R> {
    pub fn new(input: R) -> Self {
        Tokens { input, word: Vec::new(), weights: 0, digest: 0 }
    }

    fn peek(&mut self) -> Result<Option<u8>, ReadError> {
        Ok(self.input.fill_buf().map_err(explained)?.first().copied())
    }

    /// The byte after any spaces, without taking it.
    fn next_mark(&mut self) -> Result<Option<u8>, ReadError> {
        for _ in 0..LONGEST {
            match self.peek()? {
                Some(byte) if byte.is_ascii_whitespace() => self.input.consume(1),
                other => return Ok(other),
            }
        }
        Err(ReadError::LongBlank)
    }

    pub fn word(&mut self) -> Result<&str, ReadError> {
        self.next_mark()?.ok_or(ReadError::CutShort)?;
        self.word.clear();
        while let Some(byte) = self.peek()?.filter(|byte| !byte.is_ascii_whitespace()) {
            if !byte.is_ascii_graphic() || self.word.len() == LONGEST {
                return Err(ReadError::NotAWord);
            }
            self.word.push(byte);
            self.input.consume(1);
        }
        self.digest = keys::mix(self.digest ^ keys::digest(&self.word));
        Ok(str::from_utf8(&self.word).unwrap_or_default())
    }

    pub fn count(&mut self, what: &'static str, allowed: RangeInclusive<usize>) -> Result<usize, ReadError> {
        let word = self.word()?;
        let count = word.parse().ok().filter(|count| allowed.contains(count));
        count.ok_or_else(|| ReadError::OutOfRange { what, found: word.to_owned(), allowed })
    }

    pub fn switch(&mut self, what: &'static str) -> Result<bool, ReadError> {
        Ok(self.count(what, 0..=1)? == 1)
    }

    pub fn positive(&mut self) -> Result<f32, ReadError> {
        self.number().and_then(|number| if number > 0.0 { Ok(number) } else { Err(ReadError::NotPositive(number)) })
    }

    pub fn number(&mut self) -> Result<f32, ReadError> {
        let word = self.word()?;
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| ReadError::NotANumber(word.to_owned()))
    }

    /// Memory is taken as the numbers arrive, so a header alone cannot claim any.
    pub fn array(&mut self, length: usize) -> Result<Vec<f32>, ReadError> {
        self.weights += length;
        if self.weights > MOST_WEIGHTS {
            return Err(ReadError::TooManyWeights);
        }
        let mut numbers = Vec::new();
        if self.next_mark()? == Some(BINARY[0]) {
            let mut bytes = [0; 4096];
            self.input.read_exact(&mut bytes[..BINARY.len()]).map_err(explained)?;
            if !bytes.starts_with(BINARY) {
                return Err(ReadError::NotAnArray);
            }
            while numbers.len() < length {
                let bytes = &mut bytes[..4 * (length - numbers.len()).min(1024)];
                self.input.read_exact(bytes).map_err(explained)?;
                self.digest = keys::mix(self.digest ^ keys::digest(bytes));
                numbers.extend(bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)));
            }
        }
        while numbers.len() < length {
            numbers.push(self.number()?);
        }
        if let Some(&wild) = numbers.iter().find(|number| !number.is_finite()) {
            return Err(ReadError::NonFiniteWeight(wild));
        }
        numbers.iter_mut().filter(|number| number.abs() < TINY).for_each(|number| *number = 0.0);
        numbers.shrink_to_fit();
        Ok(numbers)
    }

    /// Reading to the end is also what checks a compressed file's checksum.
    pub fn end(&mut self) -> Result<(), ReadError> {
        self.next_mark()?.map_or(Ok(()), |_| Err(ReadError::TrailingData))
    }
}
