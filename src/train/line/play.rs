//! Self-play on a line of five.

use std::sync::Arc;

use crate::engine::line::constants::Constants;
use crate::engine::line::{LineEngine, Model};
use crate::engine::{Engine, Job};
use crate::grid::Move;
use crate::random::Random;
use crate::rules::{Game, Rules};
use crate::search::score::is_decisive;
use crate::search::{Candidate, Limits, Purpose, Value};
use crate::train::games::{Ply, UNSEARCHED};
use crate::train::openings::balanced;

const OPENING_STONES: std::ops::Range<usize> = 2..10;
/// The percentage of games that open at the centre, as people's do. Each takes the most even of up to so many.
const CENTRAL_OPENINGS: usize = 16;
const CENTRAL_TRIES: usize = 10;
/// A game this long is nearly always a draw, and has little more to teach.
const LONGEST_GAME: usize = 110;
/// Playout cap randomisation (Wu, 2019): only this percentage of moves get the whole search, and become samples. The
/// value learns from the number of games more than from their neighbouring positions.
const FULL_SEARCHES: usize = 30;
/// The share of the nodes that the other moves get, and always those of a decided game and the answers to a four.
const QUICK: f64 = 0.15;

/// One engine against itself, or two with different constants.
pub struct Players {
    engines: Vec<LineEngine>,
    rules: Rules,
    limits: Limits,
}

impl Players {
    pub fn new(rules: Rules, limits: Limits, model: Option<Arc<Model>>, rivals: Option<[Constants; 2]>) -> Players {
        let engine = |constants| {
            let mut engine = LineEngine::new(rules.variant().goal().expect("a line game"), 1 << 20, model.clone());
            engine.constants = constants;
            engine
        };
        let constants = rivals.map_or(vec![Constants::TUNED], Vec::from);
        Players { engines: constants.into_iter().map(engine).collect(), rules, limits }
    }

    /// Two engines play each opening twice, with the colours exchanged.
    pub fn play(&mut self, count: usize, random: &mut Random) -> Vec<Vec<Ply>> {
        let mut games = Vec::new();
        while games.len() < count {
            let opening = self.opening(random);
            for black in (0..self.engines.len()).take(count - games.len()) {
                games.push(self.play_game(opening.clone(), black, random));
            }
        }
        games
    }

    /// `share` is of the usual nodes.
    fn search(&mut self, engine: usize, game: &Game, share: f64, avoid: Vec<Move>, seed: u64) -> Candidate {
        let nodes = self.limits.nodes.map(|nodes| (nodes as f64 * share).ceil() as u64);
        let mut job = Job::new(game.clone(), Purpose::Play, Limits { nodes, ..self.limits }, seed);
        job.focus.avoid = avoid;
        self.engines[engine].search(&job, &mut |_| {}).candidates.swap_remove(0)
    }

    fn opening(&mut self, random: &mut Random) -> Game {
        let stones = OPENING_STONES.start + random.below(OPENING_STONES.len());
        let judge = random.below(self.engines.len());
        if random.percent(CENTRAL_OPENINGS) {
            let tries: Vec<Game> =
                (0..=random.below(CENTRAL_TRIES)).map(|_| central(self.rules, stones, random)).collect();
            let unevenness = |game: &Game| self.search(judge, game, QUICK, Vec::new(), 0).value.to_score().abs();
            return tries.into_iter().min_by_key(unevenness).expect("there is a try");
        }
        balanced(&mut self.engines[judge], self.rules, stones, self.limits, random.bits())
    }

    fn play_game(&mut self, mut game: Game, black: usize, random: &mut Random) -> Vec<Ply> {
        let unsearched = |point| Ply { point, value: UNSEARCHED, exact: false, random: true };
        let mut plies: Vec<Ply> = game.history().iter().filter_map(|turn| turn.mv.point()).map(unsearched).collect();
        let mut values = [0; 2];
        while game.outcome().is_none() && plies.len() < LONGEST_GAME {
            let engine = (black + plies.len()) % self.engines.len();
            // Rivals are compared at their full strength.
            let is_chosen = self.engines.len() > 1 || random.percent(FULL_SEARCHES);
            let is_full = self.limits.nodes.is_none()
                || (is_chosen && !values.into_iter().all(is_decisive) && !faces_a_four(&game));
            let best = self.search(engine, &game, if is_full { 1.0 } else { QUICK }, Vec::new(), random.bits());
            let value = best.value.to_score();
            values = [values[1], value];
            // The leader sometimes plays the second best move, which keeps games close, where accuracy matters most.
            let second = (is_full && (200..1000).contains(&value) && random.percent(15))
                .then(|| self.search(engine, &game, 0.5, vec![best.mv], random.bits()));
            let mv = second.filter(|second| second.value.to_score() > -100).map_or(best.mv, |second| second.mv);
            let exact = best.value.outcome(game.to_move()).is_some();
            let is_kept = best.value != Value::Unknown && (is_full || exact || is_decisive(value));
            let value = if is_kept { value as i16 } else { UNSEARCHED };
            plies.extend(mv.point().map(|point| Ply { point, value, exact, random: mv != best.mv }));
            if matches!(best.value, Value::WinIn(..=5)) {
                break;
            }
            game.force(game.to_move(), mv);
        }
        plies
    }
}

/// At most five random stones, within ever larger squares round the centre, as the opening rules have them.
fn central(rules: Rules, stones: usize, random: &mut Random) -> Game {
    let mut game = Game::new(rules);
    for reach in 0..stones.min(5) {
        let mut moves = game.legal_moves();
        moves.retain(|mv| mv.point().is_some_and(|point| point.king_distance(game.size().centre()) <= reach.min(3)));
        random.pick(&moves).into_iter().for_each(|mv| game.force(game.to_move(), mv));
    }
    game
}

fn faces_a_four(game: &Game) -> bool {
    let board = game.board();
    let is_five =
        |point| game.stone(point).is_none() && board.line().is_some_and(|line| line.wins(!game.to_move(), point));
    game.size().points().any(is_five)
}

/// The wins, draws and losses of the first of two engines.
pub fn results<'a>(games: impl Iterator<Item = &'a Vec<Ply>>) -> [usize; 3] {
    let mut results = [0; 3];
    for (number, game) in games.enumerate() {
        let last = game.last().filter(|ply| ply.exact).map_or(0, |ply| ply.value.signum());
        let moved_last = (number + game.len()) % 2 == 1;
        results[(1 - if moved_last { last } else { -last }) as usize] += 1;
    }
    results
}
