//! Fits ProbCut's error model, by searching positions from the games at every depth.

use std::sync::Arc;

use crate::engine::othello::probcut::{ErrorModel, shallow_depth};
use crate::engine::othello::{DISC, Model, OthelloEngine};
use crate::engine::{Engine, Job};
use crate::random::Random;
use crate::rules::{Game, Rules};
use crate::search::{Limits, Purpose};
use crate::train::Progress;
use crate::train::TrainError;
use crate::train::games::Ply;
use crate::train::least_squares::LeastSquares;

/// The mean of a normal error's size, times this, is its standard deviation. The mean minds wild errors less.
const DEVIATION_PER_MEAN: f32 = 1.2533;

/// The model with its errors fitted to `probes` positions, which it searches with the errors that it came with.
pub fn fit(
    model: Model,
    rules: Rules,
    games: &[Vec<Ply>],
    probes: usize,
    progress: Progress,
) -> Result<Model, TrainError> {
    let size = rules.size();
    let model = Arc::new(model);
    let (deepest, most_solved) = if size.width() <= 8 { (12, 20) } else { (6, 14) };
    let mut equations = LeastSquares::new(ErrorModel::TERMS);
    let mut random = Random::new(1);
    for probe in 0..probes {
        progress(probe as u64, probes as u64, "positions searched");
        let plies = &games[random.below(games.len())];
        let mut game = Game::new(rules);
        for ply in &plies[..random.below(plies.len().saturating_sub(6).max(1))] {
            game.play(game.to_move(), ply.point.into()).map_err(|_| TrainError::IllegalMove)?;
        }
        if game.outcome().is_some() {
            continue;
        }
        let any_board = game.board_for(game.to_move());
        let board = any_board.othello().expect("the rules are Othello's");
        let empties = (size.area() - game.stones().count()) as i32;
        let mut engine = OthelloEngine::new(size, 1 << 22, Some(Arc::clone(&model)));
        let mut values = vec![model.evaluate(board) as f32 / DISC as f32];
        for deep in (1..empties.min(deepest + 1)).chain((empties <= most_solved).then_some(empties)) {
            let mut job =
                Job::new(game.clone(), Purpose::Analyse, Limits { depth: Some(deep as u32), ..Limits::default() }, 1);
            job.focus.unseen = true;
            let value = engine.search(&job, &mut |_| {}).candidates[0].margin().unwrap_or_default();
            for shallow in [0, shallow_depth(deep)] {
                if let Some(guess) = values.get(shallow as usize) {
                    equations.add(
                        0,
                        &ErrorModel::terms(size, empties, shallow, deep),
                        DEVIATION_PER_MEAN * (value - guess).abs(),
                    );
                }
            }
            values.push(value);
        }
    }
    let mut model = Arc::into_inner(model).expect("the engines are gone");
    if probes > 0 {
        model.errors = ErrorModel(equations.solve(0.1).try_into().expect("a weight for each term"));
    }
    Ok(model)
}
