//! Principal variation search for Othello. Nothing is pruned on a guess, so a search as deep as there are empty
//! squares is exact. A pass costs no depth.

use super::DISC;
use super::endgame::{FEW_EMPTIES, finish};
use super::eval::{Landmarks, evaluate};
use crate::grid::{Bits, Move};
use crate::rules::othello::{Discs, Geometry};
use crate::search::deepen::Searcher;
use crate::search::score::INFINITY;
use crate::search::{Bound, Budget, Entry, Meter, Score, Table, Value};

/// With this many empty squares, a solver orders by evaluation; with fewer, by the opponent's mobility alone.
const EVALUATE_FROM_EMPTIES: i32 = 13;
/// From this depth, each move is ordered by a search of its own.
const SEARCH_TO_ORDER_FROM: i32 = 9;

/// A move that waits its turn.
#[derive(Clone, Copy)]
struct Child<B> {
    discs: Discs<B>,
    square: u16,
    /// The lowest is searched first.
    rank: Score,
}

pub struct Search<'a, G: Geometry> {
    geometry: G,
    landmarks: Landmarks<G::Bits>,
    root: Discs<G::Bits>,
    table: &'a Table,
    meter: Meter<'a>,
    /// The moves of every ply on the current path.
    children: Vec<Child<G::Bits>>,
}

impl<'a, G: Geometry> Search<'a, G> {
    pub fn new(geometry: G, root: Discs<G::Bits>, table: &'a Table, budget: &'a Budget) -> Self {
        let landmarks = Landmarks::new(geometry.layout());
        let meter = budget.meter(if geometry.layout().side <= 8 { 1024 } else { 64 });
        Search { geometry, landmarks, root, table, meter, children: Vec::new() }
    }

    #[inline(always)]
    fn empties(&self, discs: Discs<G::Bits>) -> i32 {
        self.geometry.layout().empty(discs).count() as i32
    }

    #[inline(always)]
    fn play(&self, discs: Discs<G::Bits>, square: u32) -> Discs<G::Bits> {
        discs.played(square, self.geometry.flips(discs, square))
    }

    fn after(&self, mv: Move) -> Discs<G::Bits> {
        mv.point().map_or(self.root.passed(), |point| self.play(self.root, self.geometry.layout().square(point)))
    }

    fn search(&mut self, discs: Discs<G::Bits>, depth: i32, alpha: Score, beta: Score) -> Score {
        self.geometry.run(
            #[inline(always)]
            || {
                let empties = self.empties(discs);
                if depth >= empties && empties <= FEW_EMPTIES {
                    return finish(&self.geometry, discs, alpha, beta, &mut self.meter);
                } else if !self.meter.visit() {
                    return 0;
                } else if depth == 0 {
                    return evaluate(&self.geometry, &self.landmarks, discs);
                }
                match self.geometry.moves(discs) {
                    moves if moves.any() && depth == 1 => self.last_ply(discs, moves, beta),
                    moves if moves.any() => self.search_moves(discs, moves, depth.min(empties), alpha, beta),
                    _ if self.geometry.moves(discs.passed()).any() => {
                        -self.search(discs.passed(), depth, -beta, -alpha)
                    }
                    _ => discs.margin(self.geometry.layout().squares()) * DISC,
                }
            },
        )
    }

    #[inline(always)]
    fn last_ply(&mut self, discs: Discs<G::Bits>, moves: G::Bits, beta: Score) -> Score {
        let mut best = -INFINITY;
        for square in moves.indices() {
            self.meter.count();
            best = best.max(-evaluate(&self.geometry, &self.landmarks, self.play(discs, square)));
            if best >= beta {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn search_moves(&mut self, discs: Discs<G::Bits>, moves: G::Bits, depth: i32, alpha: Score, beta: Score) -> Score {
        let key = discs.key();
        let known = self.table.get(key);
        if let Some(entry) = known.filter(|entry| entry.settles(depth, alpha, beta)) {
            return entry.score;
        }
        let first = self.children.len();
        for square in moves.indices() {
            let next = self.play(discs, square);
            self.table.prefetch(next.key());
            let was_best = known.is_some_and(|entry| u32::from(entry.best) == square);
            let rank = if was_best { Score::MIN } else { self.rank(next, depth - 1) };
            self.children.push(Child { discs: next, square: square as u16, rank });
        }
        self.children[first..].sort_unstable_by_key(|child| child.rank);

        let (mut score, mut best) = (-INFINITY, 0);
        for index in first..self.children.len() {
            let Child { discs: next, square, .. } = self.children[index];
            let floor = alpha.max(score);
            let ceiling = if index == first { beta } else { floor + 1 };
            let mut value = -self.search(next, depth - 1, -ceiling, -floor);
            if value >= ceiling && value < beta {
                value = -self.search(next, depth - 1, -beta, -floor);
            }
            if value > score {
                (score, best) = (value, square);
            }
            if score >= beta || self.meter.stopped() {
                break;
            }
        }
        self.children.truncate(first);
        if !self.meter.stopped() {
            self.table.put(key, Entry { score, bound: Bound::of(score, alpha, beta), depth, best });
        }
        score
    }

    /// How good a position looks for the opponent, who is to move in it with `depth` plies left to search.
    #[inline(always)]
    fn rank(&mut self, next: Discs<G::Bits>, depth: i32) -> Score {
        let solving = depth >= self.empties(next);
        // Leaving few replies is good play, and it also makes the subtree small ("fastest first").
        let replies = self.geometry.moves(next);
        let breadth = (replies.count() + (replies & self.landmarks.corners).count()) as Score;
        let effort = if solving { depth - EVALUATE_FROM_EMPTIES + SEARCH_TO_ORDER_FROM - 4 } else { depth };
        if solving && depth < EVALUATE_FROM_EMPTIES {
            let layout = self.geometry.layout();
            let frontier = (layout.around(next.other) & layout.empty(next)).count() as Score;
            4 * breadth + frontier - 2 * (next.other & self.landmarks.corners).count() as Score
        } else if effort < SEARCH_TO_ORDER_FROM {
            evaluate(&self.geometry, &self.landmarks, next) + if solving { breadth * 2 * DISC } else { 0 }
        } else {
            self.search(next, effort / 4, -INFINITY, INFINITY) + if solving { breadth * 2 * DISC } else { 0 }
        }
    }
}

impl<'a, G: Geometry> Searcher<'a> for Search<'a, G> {
    fn search_move(&mut self, mv: Move, depth: i32, alpha: Score, beta: Score) -> Score {
        -self.search(self.after(mv), depth - i32::from(mv != Move::Pass), -beta, -alpha)
    }

    fn replies(&mut self, mv: Move) -> Vec<Move> {
        let (mut discs, mut line) = (self.after(mv), Vec::new());
        loop {
            let moves = self.geometry.moves(discs);
            let stored = self.table.get(discs.key()).map(|entry| u32::from(entry.best));
            if let Some(square) = stored.filter(|&best| moves.indices().any(|square| square == best)) {
                line.push(self.geometry.layout().point(square).into());
                discs = self.play(discs, square);
            } else if !moves.any() && self.geometry.moves(discs.passed()).any() {
                line.push(Move::Pass);
                discs = discs.passed();
            } else {
                return line;
            }
        }
    }

    fn value(&self, score: Score, depth: i32) -> Value {
        let discs = score as f32 / DISC as f32;
        if depth >= self.empties(self.root) { Value::Exact(discs.into()) } else { Value::Lead(discs) }
    }

    fn meter(&mut self) -> &mut Meter<'a> {
        &mut self.meter
    }
}
