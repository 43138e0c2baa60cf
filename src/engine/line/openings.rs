//! Balanced openings, which favour neither player: stones scattered at random, and kept only if a search finds them
//! even.

use crate::grid::{Move, Point};
use crate::random::Random;
use crate::rules::{Game, Rules};

/// Each round of elimination keeps one opening in this many.
const KEPT: usize = 4;

/// The most even of `KEPT` to the power `rounds` openings of so many stones. `win_rate` searches a position with a
/// share of the whole effort; each round has the same effort for fewer openings.
pub fn balanced<E>(
    rules: Rules,
    stones: usize,
    rounds: u32,
    random: &mut Random,
    mut win_rate: impl FnMut(&Game, f64) -> Result<f32, E>,
) -> Result<Game, E> {
    let mut field: Vec<(f32, Game)> = (0..KEPT.pow(rounds)).map(|_| (0.0, scattered(rules, stones, random))).collect();
    for _ in 0..rounds {
        let share = 1.0 / (rounds as usize * field.len()) as f64;
        for (bias, game) in &mut field {
            // An opening that two searches disagree on is less surely even.
            *bias = *bias / 4.0 + (win_rate(game, share)? - 0.5).abs();
        }
        field.sort_by(|first, second| first.0.total_cmp(&second.0));
        field.truncate(field.len() / KEPT);
    }
    Ok(field.swap_remove(0).1)
}

/// It stops short of the stone that would end the game.
fn scattered(rules: Rules, stones: usize, random: &mut Random) -> Game {
    let mut game = Game::new(rules);
    while game.history().len() < stones
        && let Some(mv) = random_move(&game, random)
    {
        game.force(game.to_move(), mv);
        if game.outcome().is_some() {
            game.undo();
            break;
        }
    }
    game
}

/// A legal move a few steps from one of the stones, or anywhere on an empty board.
pub fn random_move(game: &Game, random: &mut Random) -> Option<Move> {
    let stones: Vec<Point> = game.stones().map(|(_, point)| point).collect();
    let anchor = random.pick(&stones);
    let reach = 1 + random.below(4);
    let legal = game.legal_moves();
    let is_near = |mv: &Move| mv.point().zip(anchor).is_none_or(|(point, anchor)| point.king_distance(anchor) <= reach);
    let near: Vec<Move> = legal.iter().copied().filter(is_near).collect();
    random.pick(&near).or_else(|| random.pick(&legal))
}
