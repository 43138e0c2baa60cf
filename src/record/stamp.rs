//! A checksum inside a file, by which papan knows that it wrote the file and that nobody has edited it since.

use crate::grid::keys;

/// The private property that holds it in SGF.
pub const PROPERTY: &str = "CHECKSUM";
const DIGITS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Stamp {
    Sgf,
    Svg,
    Html,
    Dot,
    Json,
}

impl Stamp {
    /// What stands before and after the digits.
    fn frame(self) -> [&'static str; 2] {
        match self {
            Stamp::Sgf => ["CHECKSUM[", "]"],
            Stamp::Svg => ["<!-- papan drawing ", " -->"],
            Stamp::Html => ["<!-- papan page ", " -->"],
            Stamp::Dot => ["/* papan tree ", " */"],
            Stamp::Json => [",\"checksum\":\"", "\""],
        }
    }

    /// Stamps SGF in its root before any outside text, and the others at their end, after all of it.
    pub fn on(self, text: &str) -> String {
        let place = match self {
            Stamp::Sgf => text.find("AP[papan:").and_then(|start| Some(start + text[start..].find(']')? + 1)),
            Stamp::Svg | Stamp::Html => text.rfind("</"),
            Stamp::Dot | Stamp::Json => text.rfind('}'),
        };
        let ((before, after), [open, close]) = (text.split_at(place.unwrap_or(0)), self.frame());
        format!("{before}{open}{:016x}{close}{after}", keys::digest(text.as_bytes()))
    }

    pub fn is_on(self, contents: &[u8]) -> bool {
        String::from_utf8_lossy(contents).contains(self.frame()[0])
    }

    pub fn is_intact(self, contents: &[u8]) -> bool {
        let [open, close] = self.frame();
        let unstamped = |text: &str| {
            let start = if self == Stamp::Sgf { text.find(open) } else { text.rfind(open) }?;
            Some([&text[..start], text.get(start + open.len() + DIGITS + close.len()..)?].concat())
        };
        str::from_utf8(contents).is_ok_and(|text| unstamped(text).is_some_and(|plain| self.on(&plain) == text))
    }
}
