//! The random player: the floor of every rating table.

use super::go::study::fills_own_eye;
use super::{Engine, Job};
use crate::grid::Move;
use crate::rules::Board;
use crate::search::{Analysis, Candidate, Report, Value};

pub struct RandomEngine;

impl Engine for RandomEngine {
    fn search(&mut self, job: &Job, _: Report) -> Analysis {
        let mut moves = job.shuffled(job.game.moves_for(job.color));
        // In Go, a player who filled its own eyes would never finish a game, and one who passed at random would
        // finish it too soon.
        match job.board() {
            Board::Go(board) => moves.sort_by_key(|&mv| (fills_own_eye(&board, mv), mv == Move::Pass)),
            Board::Othello(_) | Board::Line(_) => {}
        }
        let candidates = moves.into_iter().map(|mv| Candidate::new(mv, Value::Unknown)).collect();
        Analysis { candidates, nodes: 1, ..Analysis::default() }
    }
}
