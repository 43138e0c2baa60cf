//! The words and numbers of a KataGo network file. An array is either text, or `@BIN@` and little-endian floats.

use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use crate::grid::{keys, quoted};

/// No word, and no run of spaces, is longer in a real file.
const LONGEST: usize = 200;
/// The largest published networks have fewer than this.
const MOST_WEIGHTS: usize = 400_000_000;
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

fn explained(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::UnexpectedEof { "it is cut short".to_owned() } else { error.to_string() }
}

impl<R: BufRead> Tokens<R> {
    pub fn new(input: R) -> Self {
        Tokens { input, word: Vec::new(), weights: 0, digest: 0 }
    }

    fn peek(&mut self) -> Result<Option<u8>, String> {
        Ok(self.input.fill_buf().map_err(explained)?.first().copied())
    }

    /// The byte after any spaces, without taking it.
    fn next_mark(&mut self) -> Result<Option<u8>, String> {
        for _ in 0..LONGEST {
            match self.peek()? {
                Some(byte) if byte.is_ascii_whitespace() => self.input.consume(1),
                other => return Ok(other),
            }
        }
        Err("it has a long blank stretch".to_owned())
    }

    pub fn word(&mut self) -> Result<&str, String> {
        self.next_mark()?.ok_or("it is cut short")?;
        self.word.clear();
        while let Some(byte) = self.peek()?.filter(|byte| !byte.is_ascii_whitespace()) {
            if !byte.is_ascii_graphic() || self.word.len() == LONGEST {
                return Err("it has binary data where a word belongs".to_owned());
            }
            self.word.push(byte);
            self.input.consume(1);
        }
        self.digest = keys::mix(self.digest ^ keys::digest(&self.word));
        Ok(str::from_utf8(&self.word).unwrap_or_default())
    }

    pub fn count(&mut self, what: &str, allowed: RangeInclusive<usize>) -> Result<usize, String> {
        let (word, (least, most)) = (self.word()?, allowed.clone().into_inner());
        word.parse().ok().filter(|count| allowed.contains(count)).ok_or_else(|| match least == most {
            true => format!("{what} is {}, and must be {least}", quoted(word)),
            false => format!("{what} is {}, and must be from {least} to {most}", quoted(word)),
        })
    }

    pub fn number(&mut self) -> Result<f32, String> {
        let word = self.word()?;
        word.parse()
            .ok()
            .filter(|number: &f32| number.is_finite())
            .ok_or_else(|| format!("{} is not a number", quoted(word)))
    }

    /// Memory is taken as the numbers arrive, so a header alone cannot claim any.
    pub fn array(&mut self, length: usize) -> Result<Vec<f32>, String> {
        self.weights += length;
        if self.weights > MOST_WEIGHTS {
            return Err(format!("it asks for more than {} million weights", MOST_WEIGHTS / 1_000_000));
        }
        let mut numbers = Vec::new();
        if self.next_mark()? == Some(BINARY[0]) {
            let mut bytes = [0; 4096];
            self.input.read_exact(&mut bytes[..BINARY.len()]).map_err(explained)?;
            if !bytes.starts_with(BINARY) {
                return Err("an array is neither text nor binary".to_owned());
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
        if let Some(wild) = numbers.iter().find(|number| !number.is_finite()) {
            return Err(format!("it has a weight of {wild}"));
        }
        numbers.iter_mut().filter(|number| number.abs() < TINY).for_each(|number| *number = 0.0);
        numbers.shrink_to_fit();
        Ok(numbers)
    }

    /// Reading to the end is also what checks a compressed file's checksum.
    pub fn end(&mut self) -> Result<(), String> {
        self.next_mark()?.map_or(Ok(()), |_| Err("it goes on after its last layer".to_owned()))
    }
}
