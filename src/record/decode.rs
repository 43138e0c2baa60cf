//! From bytes to text. This comes before parsing, since a character of Shift_JIS, GBK or Big5 can end in the byte of
//! a backslash or a bracket.

use std::borrow::Cow;
use std::cmp::Reverse;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GB18030, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::sgf;
use super::source::Source;

/// Detection needs no more text than this.
const SAMPLE: usize = 1 << 16;

/// The text, and a warning if the encoding had to be guessed. The order of trust is a byte-order mark, valid UTF-8,
/// SGF's `CA` property, and detection.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    let (text, repair) = decode_as_is(bytes);
    // Old Mac editors end lines with a lone carriage return, and Windows with one before the line feed.
    (if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }, repair)
}

fn decode_as_is(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        return (text, damaged.then(|| format!("bytes that are not {} were replaced", encoding.name())));
    }
    let guessed = |encoding: &'static Encoding| {
        (
            encoding.decode_without_bom_handling(bytes).0,
            Some(format!("the encoding was taken to be {}", encoding.name())),
        )
    };
    // Every format begins in ASCII, whose UTF-16 has a zero in each pair of bytes.
    match (bytes, str::from_utf8(bytes)) {
        ([1..=127, 0, 1..=127, 0, ..], _) => return guessed(UTF_16LE),
        ([0, 1..=127, 0, 1..=127, ..], _) => return guessed(UTF_16BE),
        (_, Ok(text)) => return (text.into(), None),
        _ => {}
    }
    let declared = declared(bytes);
    let candidates = declared.into_iter().chain([detected(bytes), SHIFT_JIS, GB18030, BIG5, WINDOWS_1252]);
    // A wrong encoding can swallow a closing bracket, and with it a move. The right one finds the most properties.
    let ambiguous = bytes.windows(2).any(|pair| !pair[0].is_ascii() && b"[\\]".contains(&pair[1]));
    let mut readings = candidates.filter_map(|encoding| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        Some((encoding, if ambiguous { properties(&text) } else { 0 }))
    });
    let best = if ambiguous { readings.min_by_key(|&(_, properties)| Reverse(properties)) } else { readings.next() };
    let encoding = best.map_or(WINDOWS_1252, |(encoding, _)| encoding);
    let (text, warning) = guessed(encoding);
    (text, warning.filter(|_| Some(encoding) != declared))
}

/// The encoding in `CA[...]`, if it is one that these bytes could be in.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let label = &bytes[bytes.windows(3).take(SAMPLE).position(|window| window == b"CA[")? + 3..];
    let encoding = Encoding::for_label_no_replacement(label.split(|&byte| byte == b']').next()?)?;
    (encoding.is_ascii_compatible() && encoding != UTF_8).then_some(encoding)
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(SAMPLE)], rest.len() <= SAMPLE);
    detector.guess(None, Utf8Detection::Deny)
}

fn properties(text: &str) -> usize {
    let tree = sgf::find_start(text).and_then(|start| sgf::Tree::parse(&mut Source::new(text), start).ok());
    tree.map_or(0, |tree| tree.property_count())
}
