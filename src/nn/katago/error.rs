//! Why a file is refused.

use std::io;
use std::ops::RangeInclusive;

use super::tokens::MOST_WEIGHTS;
use super::{FORMATS, MOST_LAYERS};
use crate::grid::quoted;

/// Each message follows the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Io(io::Error),
    #[error("it is not a KataGo network: {0}")]
    NotKataGo(Box<ReadError>),
    #[error("{cause}, at layer {}", quoted(.layer))]
    InLayer { layer: String, cause: Box<ReadError> },

    // A network that papan does not run.
    #[error("it has KataGo's format {0}, and papan reads {span}", span = span(&FORMATS))]
    Format(usize),
    #[error("{} is not a kind of block that papan supports", quoted(.0))]
    UnknownBlock(String),
    #[error("{} is not an activation that papan supports", quoted(.0))]
    UnknownActivation(String),
    #[error("the kernel's side is even")]
    EvenKernel,

    // One that is too large, or whose layers do not fit.
    #[error("{what} is {}, and must be {}", quoted(.found), requirement(.allowed))]
    OutOfRange { what: &'static str, found: String, allowed: RangeInclusive<usize> },
    #[error("its attention heads do not fit: {0}")]
    Heads(&'static str),
    #[error("its blocks are nested too deeply")]
    TooDeep,
    #[error("it has more than {} layers", MOST_LAYERS)]
    TooManyLayers,
    #[error("it asks for more than {} million weights", MOST_WEIGHTS / 1_000_000)]
    TooManyWeights,

    // A damaged file.
    #[error("it is cut short")]
    CutShort,
    #[error("it goes on after its last layer")]
    TrailingData,
    #[error("it has a long blank stretch")]
    LongBlank,
    #[error("it has binary data where a word belongs")]
    NotAWord,
    #[error("{} is not a number", quoted(.0))]
    NotANumber(String),
    #[error("an array is neither text nor binary")]
    NotAnArray,
    #[error("it has a weight of {0}")]
    NonFiniteWeight(f32),
    #[error("{0} is not positive")]
    NotPositive(f32),
    #[error("a variance is not positive")]
    BadVariance,
}

fn span(range: &RangeInclusive<usize>) -> String {
    format!("{} to {}", range.start(), range.end())
}

fn requirement(allowed: &RangeInclusive<usize>) -> String {
    if allowed.start() == allowed.end() { allowed.start().to_string() } else { format!("from {}", span(allowed)) }
}
