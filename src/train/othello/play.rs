//! One game of Othello self-play.

use crate::engine::othello::DISC;
use crate::engine::{Engine, Job};
use crate::random::Random;
use crate::rules::{Game, Rules};
use crate::search::{Limits, Purpose, Value};
use crate::train::games::Ply;

/// Games open with random moves, on up to this share of the board.
const OPENING_PERCENT: usize = 18;

/// With `solve` empty squares or fewer, play is perfect.
pub fn play_game(engine: &mut dyn Engine, rules: Rules, limits: Limits, solve: usize, random: &mut Random) -> Vec<Ply> {
    let mut game = Game::new(rules);
    let mut plies = Vec::new();
    let opening = 1 + random.below(rules.size().area() * OPENING_PERCENT / 100 + 1);
    let empties = rules.size().area() - game.stones().count();
    while game.outcome().is_none() {
        let limits = if empties - plies.len() <= solve { Limits::default() } else { limits };
        let color = game.to_move();
        let job = Job::new(game, Purpose::Analyse, limits, random.bits());
        let best = engine.search(&job, &mut |_| {}).candidates.swap_remove(0);
        game = job.game;
        let lead = best.margin().unwrap_or_default();
        let wanders =
            random.percent(chance_of_a_random_move(lead * 64.0 / rules.size().area() as f32, plies.len() < opening));
        let mv = wanders.then(|| random.pick(&game.legal_moves())).flatten().unwrap_or(best.mv);
        plies.extend(mv.point().map(|point| Ply {
            point,
            value: (lead * DISC as f32) as i16,
            exact: matches!(best.value, Value::Exact(_)),
            random: mv != best.mv,
        }));
        game.force(color, mv);
    }
    plies
}

/// In percent, given the mover's lead as it would be on 8x8. A search also meets positions that follow bad moves, so
/// the games need some. Leaving most of them to the player who leads keeps games close, where accuracy matters most.
fn chance_of_a_random_move(lead: f32, in_the_opening: bool) -> usize {
    match lead {
        -4.0.. if in_the_opening => 100,
        12.0.. => 25,
        4.0.. => 8,
        _ => 2,
    }
}
