//! One game of self-play on a line of five.

use crate::engine::line::openings::random_move;
use crate::engine::{Engine, Job};
use crate::random::Random;
use crate::rules::{Game, Rules};
use crate::search::score::win_in;
use crate::search::{Candidate, Limits, Purpose, Score, Value};
use crate::train::games::Ply;

/// Games open with up to this many moves in which the player who is not behind plays at random.
const LONGEST_OPENING: usize = 12;
/// A game this long is nearly always a draw, and has little more to teach.
const LONGEST_GAME: usize = 140;

pub fn play_game(engine: &mut dyn Engine, rules: Rules, limits: Limits, random: &mut Random) -> Vec<Ply> {
    let mut game = Game::new(rules);
    let mut plies = Vec::new();
    let opening = 2 + random.below(LONGEST_OPENING - 1);
    while game.outcome().is_none() && plies.len() < LONGEST_GAME {
        let mut search = |avoid, seed| -> Candidate {
            let mut job = Job::new(game.clone(), Purpose::Play, limits, seed);
            job.focus.avoid = avoid;
            engine.search(&job, &mut |_| {}).candidates.swap_remove(0)
        };
        let best = search(Vec::new(), random.bits());
        let value = score(best.value);
        // The leader sometimes plays the second best move, which keeps games close, where accuracy matters most.
        let mv = match value {
            ..-100 if plies.len() >= 2 => best.mv,
            _ if plies.len() < opening => random_move(&game, random).unwrap_or(best.mv),
            200..1000 if random.percent(10) => search(vec![best.mv], random.bits()).mv,
            _ => best.mv,
        };
        let exact = best.value.outcome(game.to_move()).is_some();
        plies.extend(mv.point().map(|point| Ply { point, value: value as i16, exact, random: mv != best.mv }));
        if matches!(best.value, Value::WinIn(..=5)) {
            break;
        }
        game.force(game.to_move(), mv);
    }
    plies
}

fn score(value: Value) -> Score {
    match value {
        Value::Units(units) => units,
        Value::WinIn(plies) => win_in(plies),
        Value::LossIn(plies) => -win_in(plies),
        _ => 0,
    }
}
