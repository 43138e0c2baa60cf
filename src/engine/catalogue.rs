//! The networks of Go that are worth downloading, and the folder that keeps them under short names.

use std::env;
use std::path::PathBuf;

const ENDING: &str = ".bin.gz";

pub struct Known {
    pub name: &'static str,
    pub url: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
    /// On KataGo's own scale, at equal visits.
    pub rating: Option<u32>,
    /// Its time for an evaluation on 9x9 and on 19x19, as a multiple of the embedded network's. It is the mean of
    /// AVX2 and AVX-512 on a Zen 5.
    pub cost: [f32; 2],
    pub suits: &'static str,
}

/// All are from David J. Wu's KataGo project.
pub const KNOWN: [Known; 4] = [
    Known {
        name: "b6c96",
        url: "https://raw.githubusercontent.com/lightvector/KataGo/6a1fc5de9fc253723ac475a0683bf0b9d9b7bd19/cpp/tests/models/g170-b6c96-s175395328-d26788732.bin.gz",
        bytes: 3_827_339,
        sha256: "f5d32604e3675c480c7c8f6aa579a1ea857135628a0afccc8fa56330fbacd38d",
        rating: Some(9_960),
        cost: [0.8, 0.73],
        suits: "comparing with KataGo's smallest",
    },
    Known {
        name: "b10c128",
        url: "https://raw.githubusercontent.com/lightvector/KataGo/6a1fc5de9fc253723ac475a0683bf0b9d9b7bd19/cpp/tests/models/g170e-b10c128-s1141046784-d204142634.bin.gz",
        bytes: 11_138_361,
        sha256: "1a8e05a4ea3fca20dab79410cbb566c760767fcdd2fa0b701cfe259a84cc8b04",
        rating: Some(11_520),
        cost: [2.6, 2.2],
        suits: "stronger play and live analysis",
    },
    Known {
        name: "b10c384",
        url: "https://github.com/lightvector/KataGo/releases/download/v1.17.1/b10c384h6nbttflrs.bin.gz",
        bytes: 38_245_488,
        sha256: "0ba27eced5180b3e3d0b898b280c541112989765e789d1eb6cd0d31b2b2c1229",
        rating: Some(13_710),
        cost: [23.0, 34.0],
        suits: "9x9 and reviews; a transformer",
    },
    Known {
        name: "human",
        url: "https://github.com/lightvector/KataGo/releases/download/v1.15.0/b18c384nbt-humanv0.bin.gz",
        bytes: 99_066_230,
        sha256: "637746e44f0efe00ad1245a50aa9bbf0716efe364c43965ead97bd6835d84ab5",
        rating: None,
        // Estimated, not timed.
        cost: [36.0, 27.0],
        suits: "--human-net: how people of each rank play",
    },
];

pub fn known(name: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|known| known.name.eq_ignore_ascii_case(name))
}

/// `None` for a user without a home.
pub fn folder() -> Option<PathBuf> {
    let chosen = env::var_os("PAPAN_NETWORKS").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("papan").join("networks")))
}

/// Whether a text can name a download: it is no path, and means nothing else to `--net`.
pub fn is_name(text: &str) -> bool {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    is_plain && (1..=100).contains(&text.len()) && !["none", "embedded"].contains(&text.to_lowercase().as_str())
}

/// Where the download of this name is, or would be.
pub fn path(name: &str) -> Option<PathBuf> {
    Some(folder().filter(|_| is_name(name))?.join(name.to_lowercase() + ENDING))
}

/// The names in the folder, in order.
pub fn downloaded() -> Vec<String> {
    let entries = folder().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let name = |entry: std::fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(ENDING)?.to_owned());
    let mut names: Vec<String> = entries.filter_map(name).filter(|name| is_name(name)).collect();
    names.sort();
    names
}
