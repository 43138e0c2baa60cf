//! Zobrist hash keys: a position's key is the XOR of the keys of its parts.

use super::{Color, Point};

/// Scatters the bits of a number (the SplitMix64 finaliser). Cheap enough to need no table of keys.
#[inline]
pub const fn mix(value: u64) -> u64 {
    let mut bits = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

#[inline]
const fn key(kind: usize, number: usize) -> u64 {
    mix((kind * Point::INDICES + number) as u64)
}

#[inline]
pub fn stone(color: Color, point: Point) -> u64 {
    key(color as usize, point.index())
}

#[inline]
pub fn turn(color: Color) -> u64 {
    key(2, color as usize)
}

pub fn ko(point: Point) -> u64 {
    key(3, point.index())
}

pub fn passes(count: u8) -> u64 {
    key(4, usize::from(count))
}

pub const BUTTON: u64 = key(5, 0);

/// A checksum, against accidents only.
pub fn digest(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    words.chain(rest.iter().map(|&byte| byte.into())).fold(0, |digest, word| mix(digest ^ word))
}
