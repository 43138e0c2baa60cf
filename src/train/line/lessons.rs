//! Self-play games as lessons: a position, its chance of winning, and perhaps the move that the search chose.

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
use crate::search::score::MOST;
use crate::train::games::Ply;

pub struct Lesson<'a> {
    pub board: &'a Board,
    pub chance: f32,
    /// The moves that a search would list, or none if the choice among them teaches nothing.
    pub moves: &'a [Point],
    /// The index of the chosen one.
    pub chosen: usize,
}

#[derive(Clone, Copy)]
struct Step {
    point: Point,
    chance: f32,
    is_a_model: bool,
}

#[derive(Default)]
pub struct Lessons {
    /// An empty board for each set of rules.
    boards: Vec<(Rules, Board)>,
    /// The index of the board, and the moves.
    games: Vec<(usize, Vec<Step>)>,
}

impl Lessons {
    /// Labels a game's positions from the last to the first, each with a blend of its own value and the next label.
    pub fn add(&mut self, rules: Rules, game: &[Ply], hindsight: f32) -> Result<(), String> {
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
                return Err("a game holds an illegal move".to_owned());
            }
            board.play(point);
            let chance = logistic(f32::from(value) / VALUE_ONE);
            steps.push(Step { point, chance, is_a_model: !random && i32::from(value) > -MOST });
        }
        for at in (0..game.len().saturating_sub(1)).rev().filter(|&at| !game[at].exact && !game[at].random) {
            steps[at].chance += hindsight * (1.0 - steps[at + 1].chance - steps[at].chance);
        }
        self.games.push((index, steps));
        Ok(())
    }

    pub fn games(&self) -> usize {
        self.games.len()
    }

    /// Goes through the games in a random order, and shows every `stride`th position from the `first`. Neighbouring
    /// positions are nearly alike, so a stride spreads them out. `show` is also told how many games have gone.
    pub fn visit(&mut self, first: usize, stride: usize, random: &mut Random, mut show: impl FnMut(&Lesson, usize)) {
        random.shuffle(&mut self.games);
        let mut moves = Vec::new();
        for (done, (index, steps)) in self.games.iter().enumerate() {
            let board = &mut self.boards[*index].1;
            let offset = first + steps[0].point.index();
            for (at, step) in steps.iter().enumerate() {
                // The search evaluates no other positions.
                if (at + offset).is_multiple_of(stride) && at > 0 && board.situation() == Situation::Open {
                    moves.clear();
                    moves.extend(board.defences().unwrap_or_else(|| board.plausible_points()).points());
                    let chosen = moves.iter().position(|&point| point == step.point).filter(|_| step.is_a_model);
                    let moves = if chosen.is_some() { &moves[..] } else { &[] };
                    show(&Lesson { board, chance: step.chance, moves, chosen: chosen.unwrap_or(0) }, done);
                }
                board.play(step.point);
            }
            steps.iter().for_each(|_| board.undo());
        }
    }
}

pub fn logistic(odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-odds))
}

/// How far predictions were from the lessons, as cross-entropy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    value: f64,
    values: u64,
    policy: f64,
    policies: u64,
}

impl Losses {
    /// Counts a predicted value, and returns the slope of its loss.
    pub fn of_value(&mut self, odds: f32, lesson: &Lesson) -> f32 {
        let predicted = logistic(odds).clamp(1e-6, 1.0 - 1e-6);
        let loss = lesson.chance * libm::logf(predicted) + (1.0 - lesson.chance) * libm::logf(1.0 - predicted);
        self.value -= f64::from(loss);
        self.values += 1;
        predicted - lesson.chance
    }

    /// Counts the promises of the lesson's moves, and replaces each with the slope of the loss.
    pub fn of_policy(&mut self, promises: &mut [f32], lesson: &Lesson) {
        let Some(top) = promises.iter().copied().reduce(f32::max) else { return };
        promises.iter_mut().for_each(|promise| *promise = libm::expf((*promise - top).max(-20.0)));
        let sum: f32 = promises.iter().sum();
        promises.iter_mut().for_each(|promise| *promise /= sum);
        self.policy -= f64::from(libm::logf(promises[lesson.chosen]));
        self.policies += 1;
        promises[lesson.chosen] -= 1.0;
    }

    /// The mean losses of the value and of the policy.
    pub fn means(&self) -> (f64, f64) {
        (self.value / self.values.max(1) as f64, self.policy / self.policies.max(1) as f64)
    }
}
