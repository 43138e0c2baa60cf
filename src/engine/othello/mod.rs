//! The strong Othello engine: PVS with Multi-ProbCut, on several threads by ABDADA.
//!
//! `search` is the heart, with its `ordering` of moves. The `evaluation` of a `node` is an `nnue` on 8x8 and 6x6, and a
//! sum of `terms` elsewhere. It prunes with `probcut`, and hands the last squares to `endgame`. A `model` holds what
//! was trained, which may also be a narrow `network` over `patterns`.

mod endgame;
pub mod evaluation;
mod lanes;
mod model;
mod network;
pub mod nnue;
mod node;
pub mod openings;
mod ordering;
mod patterns;
pub mod probcut;
mod search;
pub mod terms;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use evaluation::{Evaluator, TermEvaluator};
pub use model::{Model, Weights};
use node::EvaluationCache;
use probcut::{Deviations, EXACT};
use search::{Search, Shared};
use terms::Landmarks;

use super::book::{BookMove, Depth};
use super::{Engine, Job};
use crate::grid::{Size, Wide};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::Position;
use crate::rules::othello::{self, Discs, Geometry, Large, Small, with_geometry, with_kernel};
use crate::search::abdada::Claims;
use crate::search::deepen::{Plan, deepen};
use crate::search::{Analysis, Candidate, Purpose, Report, Score, TranspositionTable, Value};

/// Scores count in parts of a disc.
pub const DISC: Score = 32;
/// A book's move this many discs short of its best is still played, for variety.
const BOOK_TOLERANCE: f32 = 1.0;

/// The terms of the side to move on boards of one size.
pub type TermReader = Box<dyn Fn(&othello::Board) -> [Score; terms::TERMS]>;

/// What the textbook searches evaluate by.
pub fn term_reader(size: Size) -> TermReader {
    with_geometry!(size, Simd::SCALAR, geometry => {
        let landmarks = Landmarks::new(geometry.layout());
        Box::new(move |board: &othello::Board| {
            let discs = board.discs();
            let moves = Discs { own: geometry.moves(discs), other: geometry.moves(discs.passed()) };
            terms::terms(geometry.layout(), &landmarks, discs, moves)
        }) as TermReader
    })
}

pub struct OthelloEngine {
    table: TranspositionTable,
    cache: EvaluationCache,
    model: Arc<Model>,
    deviations: Deviations,
}

impl OthelloEngine {
    /// Without a model, the embedded one plays.
    pub fn new(size: Size, table_bytes: usize, model: Option<Arc<Model>>) -> Self {
        let model = model.unwrap_or_else(|| Model::embedded(size));
        Self {
            cache: EvaluationCache::beside(table_bytes),
            table: TranspositionTable::new(table_bytes),
            deviations: Deviations::new(&model.errors, size),
            model,
        }
    }

    fn deepen<G: Geometry>(
        &self,
        geometry: G,
        evaluator: impl Evaluator<G::Bits>,
        job: &Job,
        board: &othello::Board,
        report: Report,
    ) -> Analysis {
        let discs = job.game.stones().count();
        let empties = (board.size().area() - discs) as i32;
        let mut moves = job.shuffled(board.legal_moves());
        if job.purpose != Purpose::Explain && job.focus.multi_pv <= 1 {
            job.drop_mirrored(&mut moves);
        }
        // A selective search to the end costs about as much as stopping this many plies short of it. A solver's
        // iterations before that only order its moves.
        let leap = if job.purpose == Purpose::Solve { 12 } else { 8 };
        // With few squares left, a barely selective iteration is no cheaper than the exact one.
        let levels = (0..EXACT).filter(|&level| empties > 14 + 3 * level).chain([EXACT]);
        let plan = Plan {
            depths: (1..(empties - leap).max(2).min(empties)).chain(levels.map(|level| empties + level)).collect(),
            plies_left: empties,
            window: 3 * DISC / 4,
            variety: job.variety(DISC as f32, if discs < 12 { DISC } else { 0 }),
            ..job.plan(moves)
        };
        let claims = Claims::for_threads(job.threads);
        let shared = Shared {
            table: &self.table,
            cache: &self.cache,
            deviations: &self.deviations,
            budget: &job.budget,
            claims: claims.as_ref(),
            winner_only: job.focus.winner_only,
        };
        deepen(&plan, &job.budget, || Search::new(geometry, evaluator, board.discs(), shared), report)
    }

    fn search_board(&mut self, job: &Job, board: &othello::Board, report: Report) -> Analysis {
        self.table.begin_search(job.budget.limits, job.threads);
        let size = board.size();
        match &self.model.weights {
            Weights::Nnue(nnue) => {
                with_kernel!(Simd::chosen(), kernel => {
                    self.deepen(Small::new(kernel, size), nnue.with(kernel), job, board, report)
                })
            }
            Weights::Network(network) => {
                with_kernel!(Simd::chosen(), kernel => {
                    self.deepen(Small::new(kernel, size), &**network, job, board, report)
                })
            }
            Weights::Terms(weights) if size.width() <= 16 => {
                self.deepen(Large::<Wide<4>>::new(size), &TermEvaluator::new(weights, size), job, board, report)
            }
            Weights::Terms(weights) => {
                self.deepen(Large::<Wide<9>>::new(size), &TermEvaluator::new(weights, size), job, board, report)
            }
        }
    }
}

impl Engine for OthelloEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let any_board = job.board();
        let board = any_board.othello().expect("the registry pairs engines with games");
        let limits = job.budget.limits;
        // A depth or node limit asks for a search.
        let is_unlimited = (limits.depth.is_none() || job.focus.book_at_any_depth) && limits.nodes.is_none();
        let is_shown = matches!(job.purpose, Purpose::Explain | Purpose::Analyse) && !job.focus.unseen;
        let uses_book = job.aids.book && (is_shown || job.purpose.is_to_play() && is_unlimited);
        let listed = if uses_book { job.aids.books.moves(board) } else { Vec::new() };
        if !is_shown {
            return from_book(job, listed).unwrap_or_else(|| self.search_board(job, board, report));
        }
        let annotated = |mut analysis: Analysis| {
            let mut board = board.clone();
            for candidate in &mut analysis.candidates {
                candidate.book =
                    listed.iter().find(|found| candidate.mv == found.point.into()).map(|found| found.discs);
                board.play(candidate.mv);
                candidate.opening = openings::name_of(&board);
                board.undo();
            }
            analysis
        };
        annotated(self.search_board(job, board, &mut |analysis| report(&annotated(analysis.clone()))))
    }
}

/// Any of the book's good moves.
fn from_book(job: &Job, mut moves: Vec<BookMove>) -> Option<Analysis> {
    let least = moves.first()?.discs - BOOK_TOLERANCE;
    moves.retain(|found| found.discs >= least && !job.focus.avoid.contains(&found.point.into()));
    let BookMove { point, discs, depth, .. } = Random::new(job.seed).pick(&moves)?;
    let value = if depth == Depth::Exact { Value::Exact(discs.into()) } else { Value::Lead(discs) };
    let candidate = Candidate { detail: "book".to_owned(), ..Candidate::new(point.into(), value) };
    Some(Analysis { candidates: vec![candidate], nodes: 1, ..Analysis::default() })
}
