//! The textbook methods as engines: each search of `search::textbook`, joined to what it needs to know of a game.

mod line;
mod othello;
#[cfg(test)]
mod tests;

use line::LineKnowledge;
use othello::OthelloKnowledge;

use super::go::study::{self, GoKnowledge};
use super::{Engine, Job, Method};
use crate::grid::Move;
use crate::rules::{Board, Position};
use crate::search::textbook::ida::{Ida, Target};
use crate::search::textbook::mcts::Mcts;
use crate::search::textbook::{Knowledge, Schedule, Walk, alphabeta, bnb, deepen, greedy, minimax, negamax};
use crate::search::{Analysis, Purpose, Report, Score};

/// No game of ours is deeper, but Go can go round in circles.
const MAX_DEPTH: u32 = 1000;

/// These engines remember nothing between searches, and use one thread.
pub struct TextbookEngine {
    method: Method,
    bytes: usize,
}

impl Engine for TextbookEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        match job.board() {
            Board::Go(board) => self.with_walk(board, &GoKnowledge, job, |walk, moves| match self.method {
                Method::Greedy if job.aids.strategy => greedy::choose(walk, &moves, study::rate_by_strategy),
                Method::Greedy => greedy::choose(walk, &moves, study::rate_by_area),
                _ => self.generic(walk, moves, job, report),
            }),
            Board::Othello(board) => {
                let knowledge = OthelloKnowledge::new(board.size());
                self.with_walk(board, &knowledge, job, |walk, moves| match self.method {
                    Method::Greedy => greedy::choose(walk, &moves, othello::rate_by_discs),
                    Method::Corner => greedy::choose(walk, &moves, othello::rate_by_corner),
                    Method::Ida => {
                        let placed =
                            job.game.history().iter().filter(|turn| turn.color == job.color && turn.mv != Move::Pass);
                        ida(walk, &knowledge, placed.count() as Score, &moves, job)
                    }
                    _ => self.generic(walk, moves, job, report),
                })
            }
            Board::Line(board) => self.with_walk(board, &LineKnowledge, job, |walk, mut moves| match self.method {
                Method::Greedy | Method::Priority => {
                    line::put_urgent_first(&walk.position, &mut moves);
                    let forks = line::fork_points(&walk.position, !job.color);
                    greedy::choose(walk, &moves, |walk, mv| match self.method {
                        Method::Greedy => greedy::by_evaluation(walk, mv),
                        _ => line::rate_by_priority(walk, mv, &forks),
                    })
                }
                Method::Ida => {
                    // When no forced win is found, the first of these is played.
                    walk.order_greedily(&mut moves);
                    line::put_urgent_first(&walk.position, &mut moves);
                    ida(walk, &LineKnowledge, 0, &moves, job)
                }
                _ => self.generic(walk, moves, job, report),
            }),
        }
    }
}

impl TextbookEngine {
    pub fn new(method: Method, bytes: usize) -> Self {
        TextbookEngine { method, bytes }
    }

    /// Runs a search on the root moves. The seed orders them and so breaks ties, except that a pass wins a tie.
    fn with_walk<P: Position>(
        &self,
        position: P,
        knowledge: &dyn Knowledge<P>,
        job: &Job,
        search: impl FnOnce(&mut Walk<P>, Vec<Move>) -> Analysis,
    ) -> Analysis {
        let filtered = job.aids.filter.unwrap_or(matches!(self.method, Method::Bnb | Method::Mcts));
        let mut walk = Walk::new(position, knowledge, &job.budget, filtered, job.aids.traced);
        let mut moves = job.shuffled(walk.moves());
        moves.sort_by_key(|&mv| mv != Move::Pass);
        let mut analysis = search(&mut walk, moves);
        let uses_evaluation = self.method != Method::Mcts && (self.method != Method::Greedy || job.aids.strategy);
        for candidate in analysis.candidates.iter_mut().filter(|_| job.purpose == Purpose::Explain && uses_evaluation) {
            walk.position.play(candidate.mv);
            candidate.detail += &knowledge.explain(&walk.position);
            walk.position.undo();
        }
        analysis
    }

    /// The searches that run on every game.
    fn generic<P: Position>(&self, walk: &mut Walk<P>, moves: Vec<Move>, job: &Job, report: Report) -> Analysis {
        let budget = &job.budget;
        let explaining = job.purpose == Purpose::Explain || job.focus.multi_pv > 1;
        let depths = match (self.method, budget.limits.depth) {
            (Method::Mcts, _) => return Mcts::new(walk, moves, self.bytes, job.seed).run(budget, report),
            (Method::Bnb, horizon) => 1..=horizon.unwrap_or(bnb::HORIZON),
            (_, Some(depth)) => depth..=depth,
            (_, None) => 1..=MAX_DEPTH,
        };
        let search_root = |walk: &mut Walk<P>, moves: &[Move], depth| match self.method {
            Method::Minimax => minimax::search_root(walk, moves, depth),
            Method::Negamax => negamax::search_root(walk, moves, depth),
            Method::Bnb if explaining => bnb::search_multi_pv(walk, moves, depth, self.bytes),
            Method::Bnb => bnb::search_root(walk, moves, depth, self.bytes),
            _ if explaining => alphabeta::search_multi_pv(walk, moves, depth),
            _ => alphabeta::search_root(walk, moves, depth),
        };
        let shown = |mut analysis: Analysis| {
            // The other moves of an alpha-beta search have only bounds, which must not pass for values.
            analysis.candidates.truncate(if explaining { usize::MAX } else { 1 });
            analysis
        };
        shown(deepen(walk, Schedule { depths, moves }, budget, search_root, &mut |analysis| {
            report(&shown(analysis.clone()))
        }))
    }
}

fn ida<P: Position>(
    walk: &mut Walk<P>,
    target: &dyn Target<P>,
    g_at_root: Score,
    moves: &[Move],
    job: &Job,
) -> Analysis {
    // Where the horizon is a goal it must be deepened. Elsewhere the rising bound does the deepening.
    let horizons = match job.budget.limits.depth {
        Some(depth) => depth..=depth,
        None if target.horizon_is_goal() => 1..=MAX_DEPTH,
        None => MAX_DEPTH..=MAX_DEPTH,
    };
    Ida { walk, target, player: job.color, g_at_root }.run(
        moves,
        horizons,
        job.purpose == Purpose::Explain,
        &job.budget,
    )
}
