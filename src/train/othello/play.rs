//! One game of Othello self-play.

use std::ops::RangeInclusive;

use crate::engine::othello::DISC;
use crate::engine::{Engine, Job};
use crate::grid::{Move, Point};
use crate::random::Random;
use crate::rules::{Game, Rules};
use crate::search::{Limits, Purpose, Value};
use crate::train::games::Ply;

/// The share of the board, in percent, that a game's opening fills. With fewer random moves, games repeat each other.
const RANDOM_OPENING: RangeInclusive<usize> = 12..=36;
/// The same for an opening from a record. On 8x8 it leaves 27 squares or more, so the ending is the engine's own.
const RECORDED_OPENING: RangeInclusive<usize> = 25..=52;

/// The game opens as a record does, or else at random. With `solve` empty squares or fewer, play is perfect.
pub fn play_game(
    engine: &mut dyn Engine,
    rules: Rules,
    limits: Limits,
    solve: usize,
    record: Option<&[Point]>,
    random: &mut Random,
) -> Vec<Ply> {
    let mut game = Game::new(rules);
    let mut plies = Vec::new();
    let percent = if record.is_some() { RECORDED_OPENING } else { RANDOM_OPENING };
    let [shortest, longest] = [percent.start(), percent.end()].map(|percent| rules.size().area() * percent / 100);
    let opening = shortest + random.below(longest - shortest + 1);
    let empties = rules.size().area() - game.stones().count();
    while game.outcome().is_none() {
        let limits = if empties - plies.len() <= solve { Limits::default() } else { limits };
        let color = game.to_move();
        let mut job = Job::new(game, Purpose::Analyse, limits, random.bits());
        job.focus.unseen = true;
        let best = engine.search(&job, &mut |_| {}).candidates.swap_remove(0);
        game = job.game;
        let lead = best.margin().unwrap_or_default();
        let in_the_opening = plies.len() < opening;
        let mv = match record.and_then(|points| points.get(plies.len())) {
            Some(&point) if in_the_opening && best.mv != Move::Pass => point.into(),
            _ if random.percent(chance_of_a_random_move(lead * 64.0 / rules.size().area() as f32, in_the_opening)) => {
                random.pick(&game.legal_moves()).unwrap_or(best.mv)
            }
            _ => best.mv,
        };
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
