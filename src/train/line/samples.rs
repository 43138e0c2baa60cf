//! Training samples from self-play games: a position, its win probability, and perhaps the move that the search chose.
//! Also the losses on them, and their gradients.

use std::sync::Arc;

use crate::engine::line::board::Board;
use crate::engine::line::evaluation::VALUE_ONE;
use crate::engine::line::kernel::Kernel;
use crate::engine::line::shape::Shapes;
use crate::engine::line::tactics::Situation;
use crate::grid::{Cell, Point};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::{Game, Rules};
use crate::search::score::MAX_EVAL;
use crate::train::TrainError;
use crate::train::games::{Ply, UNSEARCHED};

pub struct Sample<'a> {
    pub board: &'a Board,
    pub win_probability: f32,
    /// The moves that a search would list, or none if the choice among them teaches nothing.
    pub moves: &'a [Point],
    /// The index of the chosen one, which is the policy's target.
    pub chosen: usize,
}

#[derive(Clone, Copy)]
struct Step {
    point: Point,
    win_probability: f32,
    is_searched: bool,
    is_policy_target: bool,
}

#[derive(Default)]
pub struct Samples {
    /// An empty board for each set of rules.
    boards: Vec<(Rules, Board)>,
    /// The index of the board, and the moves.
    games: Vec<(usize, Vec<Step>)>,
}

impl Samples {
    /// Labels a game's positions by TD(λ): from the last to the first, each with a blend of its own value and the next
    /// label.
    pub fn add(&mut self, rules: Rules, game: &[Ply], hindsight: f32) -> Result<(), TrainError> {
        let index = self.boards.iter().position(|(known, _)| *known == rules).unwrap_or(self.boards.len());
        if index == self.boards.len()
            && let Some(empty) = Game::new(rules).board().line()
        {
            let shapes = Arc::new(Shapes::new(empty.goal()));
            self.boards.push((rules, Board::new(empty, shapes, Kernel::new(Simd::chosen()))));
        }
        let mut board = self.boards[index].1.clone();
        let mut steps = Vec::with_capacity(game.len());
        for &Ply { point, value, random, .. } in game {
            if board.cell(point) != Cell::Empty {
                return Err(TrainError::IllegalMove);
            }
            board.play(point);
            let win_probability = sigmoid(f32::from(value) / VALUE_ONE);
            let is_policy_target = !random && i32::from(value) > -MAX_EVAL;
            steps.push(Step { point, win_probability, is_searched: value != UNSEARCHED, is_policy_target });
        }
        // The next label, as the mover sees it, and its weight, which falls by `hindsight` with each ply.
        let (mut next, mut weight) = (0.5, 0.0);
        for (ply, step) in game.iter().zip(&mut steps).rev() {
            (next, weight) = (1.0 - next, if ply.exact || ply.random { 0.0 } else { weight * hindsight });
            if step.is_searched {
                step.win_probability += weight * (next - step.win_probability);
                (next, weight) = (step.win_probability, 1.0);
            }
        }
        self.games.push((index, steps));
        Ok(())
    }

    pub fn games(&self) -> usize {
        self.games.len()
    }

    /// Goes through the games in a random order, and shows every `stride`th position from the `first`. Neighbouring
    /// positions are nearly alike, so a stride spreads them out. `show` is also told how many games have gone.
    pub fn visit(&mut self, first: usize, stride: usize, random: &mut Random, mut show: impl FnMut(&Sample, usize)) {
        random.shuffle(&mut self.games);
        let mut moves = Vec::new();
        for (done, (index, steps)) in self.games.iter().enumerate() {
            let board = &mut self.boards[*index].1;
            let offset = first + steps[0].point.index();
            for (at, step) in steps.iter().enumerate() {
                // The search evaluates no other positions.
                if (at + offset).is_multiple_of(stride)
                    && at > 0
                    && step.is_searched
                    && board.situation() == Situation::Open
                {
                    moves.clear();
                    moves.extend(board.defences().unwrap_or_else(|| board.plausible_points()).points());
                    let chosen = moves.iter().position(|&point| point == step.point).filter(|_| step.is_policy_target);
                    let moves = if chosen.is_some() { &moves[..] } else { &[] };
                    show(
                        &Sample { board, win_probability: step.win_probability, moves, chosen: chosen.unwrap_or(0) },
                        done,
                    );
                }
                board.play(step.point);
            }
            steps.iter().for_each(|_| board.undo());
        }
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// How far predictions were from the samples' targets, as cross-entropy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    value: f64,
    values: u64,
    policy: f64,
    policies: u64,
}

impl Losses {
    /// Counts a predicted value, and returns the gradient of its loss.
    pub fn of_value(&mut self, logit: f32, sample: &Sample) -> f32 {
        let predicted = sigmoid(logit).clamp(1e-6, 1.0 - 1e-6);
        let loss = sample.win_probability * libm::logf(predicted)
            + (1.0 - sample.win_probability) * libm::logf(1.0 - predicted);
        self.value -= f64::from(loss);
        self.values += 1;
        predicted - sample.win_probability
    }

    /// Counts the policy's logits for the sample's moves, and replaces each with the gradient of the softmax loss.
    pub fn of_policy(&mut self, policy_scores: &mut [f32], sample: &Sample) {
        let Some(top) = policy_scores.iter().copied().reduce(f32::max) else { return };
        policy_scores.iter_mut().for_each(|score| *score = libm::expf((*score - top).max(-20.0)));
        let sum: f32 = policy_scores.iter().sum();
        policy_scores.iter_mut().for_each(|score| *score /= sum);
        self.policy -= f64::from(libm::logf(policy_scores[sample.chosen]));
        self.policies += 1;
        policy_scores[sample.chosen] -= 1.0;
    }

    /// The mean losses of the value and of the policy.
    pub fn means(&self) -> (f64, f64) {
        (self.value / self.values.max(1) as f64, self.policy / self.policies.max(1) as f64)
    }
}
