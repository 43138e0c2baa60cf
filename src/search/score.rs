//! Scores of the alpha-beta searches: integers, always for the side to move (negamax).

/// In the evaluator's own unit, except near [`WIN`].
pub type Score = i32;

/// Beyond every real score.
pub const INFINITY: Score = 32_000;
/// A game that is won now. A win `n` plies ahead scores `WIN - n`, so that the quickest is preferred.
pub const WIN: Score = 30_000;
/// No evaluation is larger, and no win is smaller.
pub const MAX_EVAL: Score = WIN - 1_000;

#[inline]
pub fn win_in(plies: i32) -> Score {
    WIN - plies
}

#[inline]
pub fn is_decisive(score: Score) -> bool {
    score.abs() > MAX_EVAL
}

/// Restates a win or loss as seen from `plies` further down the tree (the mate-score adjustment). A transposition table
/// must count from the stored position, not from the root.
#[inline]
pub fn seen_from(score: Score, plies: i32) -> Score {
    if is_decisive(score) { score + score.signum() * plies } else { score }
}
