//! Training from self-play: `selfplay` writes `games`, and each game's own module fits weights to them. `go` only
//! makes samples.

mod adam;
pub mod games;
pub mod go;
mod least_squares;
pub mod line;
pub mod othello;
pub mod selfplay;
#[cfg(test)]
mod tests;

/// Told now and then how many steps of how many are done, and what they are.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64, &str);

/// Adds a multiple of one row of numbers to another.
#[inline(always)]
fn add<const N: usize>(to: &mut [f32; N], factor: f32, other: &[f32; N]) {
    for index in 0..N {
        to[index] += factor * other[index];
    }
}
