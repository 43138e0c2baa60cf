//! Scores of the alpha-beta searches: whole numbers, always for the side to move.

/// In the evaluator's own unit, except near [`WIN`].
pub type Score = i32;

/// Beyond every real score.
pub const INFINITY: Score = 32_000;
/// A game that is won now. A win `n` plies ahead scores `WIN - n`, so that the quickest is preferred.
pub const WIN: Score = 30_000;
/// No evaluation is larger, and no win is smaller.
pub const MOST: Score = WIN - 1_000;

#[inline]
pub fn win_in(plies: i32) -> Score {
    WIN - plies
}

#[inline]
pub fn is_decisive(score: Score) -> bool {
    score.abs() > MOST
}

/// Restates a win or loss as seen from `plies` further down the tree. A table must count from the stored position,
/// not from the root.
#[inline]
pub fn seen_from(score: Score, plies: i32) -> Score {
    if is_decisive(score) { score + score.signum() * plies } else { score }
}
