//! Principal variation search for the line games.
//!
//! Threats keep the tree narrow. A four has one answer, which costs no depth. An open three is answered only where
//! it can be stopped, or by a four. At the horizon, the side to move looks for a win by continuous fours.

use std::cmp::Reverse;

use super::board::Board;
use super::rating::Threat;
use crate::grid::{ByColor, Move, Point, PointMap, PointSet, keys};
use crate::search::deepen::Searcher;
use crate::search::score::{INFINITY, MOST, is_decisive, seen_from, win_in};
use crate::search::{Bound, Budget, Entry, Meter, Score, Table, Value};

/// Depth is counted in halves, so that an answer to an open three can cost less than a free move.
const PLY: i32 = 2;
/// The longest run of fours tried at the horizon.
const MOST_FOURS: i32 = 12;
/// How much an evaluation is trusted to move in one ply.
const SWING: Score = 90;

/// Which moves a search looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    /// Promising points near the stones. This is a guess, and voids a proof.
    Selective,
    /// Every move that could matter.
    Full,
    /// As `Full`, without the evaluation, which a proof does not need and which slows it down.
    Proof,
}

/// What the threats on the board leave to the side to move.
enum Situation {
    Decided(Score),
    /// The opponent has a four, to be blocked here.
    MustBlock(Point),
    Free,
}

pub struct Search<'a> {
    board: Board,
    breadth: Breadth,
    table: &'a Table,
    meter: Meter<'a>,
    /// The moves of every ply on the current path, each with its promise.
    moves: Vec<(Point, i32)>,
    /// How often a move has caused a cut-off lately.
    history: ByColor<PointMap<i16>>,
}

impl<'a> Search<'a> {
    pub fn new(board: Board, breadth: Breadth, table: &'a Table, budget: &'a Budget) -> Self {
        let history = ByColor::from_fn(|_| PointMap::filled(0));
        Search { board, breadth, table, meter: budget.meter(128), moves: Vec::new(), history }
    }

    /// Those of the legal moves that are worth a search, the most promising first; never none. With `losing_too`,
    /// moves that ignore a threat stay in.
    pub fn root_moves(&self, mut legal: Vec<Point>, losing_too: bool) -> Vec<Point> {
        let (board, own) = (&self.board, self.board.to_move());
        let urgent = board.find(own, Threat::Five).or_else(|| board.find(!own, Threat::Five));
        let wanted = match urgent {
            Some(point) if !losing_too => PointSet::from_iter([point]),
            _ if board.empties() == board.size().area() && self.breadth == Breadth::Selective => {
                PointSet::from_iter([board.size().centre()])
            }
            _ => self.candidates(!losing_too && self.is_threatened()),
        };
        if legal.iter().any(|&point| wanted.contains(point)) {
            legal.retain(|&point| wanted.contains(point));
        }
        legal.sort_by_key(|&point| Reverse((Some(point) == urgent, self.promise(point))));
        legal
    }

    fn situation(&self, ply: i32) -> Situation {
        let (board, own) = (&self.board, self.board.to_move());
        if board.count(own, Threat::Five) > 0 {
            Situation::Decided(win_in(ply + 1))
        } else if let Some(point) = board.find(!own, Threat::Five) {
            let blockable = board.count(!own, Threat::Five) == 1 && board.allows(own, point);
            if blockable { Situation::MustBlock(point) } else { Situation::Decided(-win_in(ply + 2)) }
        } else if board.find(own, Threat::OpenFour).is_some() {
            Situation::Decided(win_in(ply + 3))
        } else if board.is_drawn() {
            Situation::Decided(0)
        } else {
            Situation::Free
        }
    }

    /// Whether the opponent would make an open four next, so that only defences need be tried.
    fn is_threatened(&self) -> bool {
        let other = !self.board.to_move();
        // A distant white stone can turn Black's point into a forbidden one, so a proof must try them all.
        let provable = self.breadth == Breadth::Selective || !self.board.goal().restricts(other);
        provable && self.board.find(other, Threat::OpenFour).is_some()
    }

    fn candidates(&self, threatened: bool) -> PointSet {
        let (board, own) = (&self.board, self.board.to_move());
        if threatened {
            // Whatever stops an open four takes its point or one of its ends, and those all make fours.
            board.forcing_points(own).union(&board.forcing_points(!own))
        } else if self.breadth == Breadth::Selective && board.points_near_stones() != PointSet::default() {
            board.points_near_stones()
        } else {
            board.empty_points()
        }
    }

    /// A point is good if it builds for the mover or spoils for the opponent.
    #[inline]
    fn promise(&self, point: Point) -> i32 {
        let own = self.board.to_move();
        let worth = |color| i32::from(self.board.rating(color, point).worth);
        12 * worth(own) + 8 * worth(!own) + i32::from(self.history[own][point]) / 64
    }

    /// Having the move is worth much: one's own shapes can be used first.
    fn evaluate(&self) -> Score {
        let own = self.board.to_move();
        match self.breadth {
            Breadth::Proof => 0,
            _ => (self.board.worth(own) * 9 / 8 - self.board.worth(!own) + 20).clamp(-MOST / 2, MOST / 2),
        }
    }

    /// Searches of different breadth must not trust each other's results.
    fn key(&self) -> u64 {
        self.board.key() ^ keys::mix(!(self.breadth as u64))
    }

    fn after(&mut self, point: Point, depth: i32, ply: i32, alpha: Score, beta: Score) -> Score {
        self.board.play(point);
        self.table.prefetch(self.key());
        let score = -self.search(depth, ply + 1, -beta, -alpha);
        self.board.undo();
        score
    }

    fn search(&mut self, depth: i32, ply: i32, alpha: Score, beta: Score) -> Score {
        if !self.meter.visit() {
            return 0;
        }
        match self.situation(ply) {
            Situation::Decided(score) => return score,
            Situation::MustBlock(point) => return self.after(point, depth, ply, alpha, beta),
            // Nothing quicker than an open four next move is left to find.
            Situation::Free if alpha >= win_in(ply + 3) && !self.board.goal().restricts(!self.board.to_move()) => {
                return alpha;
            }
            Situation::Free => {}
        }
        let estimate = self.evaluate();
        if depth <= 0 {
            return if estimate >= beta {
                estimate
            } else {
                self.win_by_fours(ply, None, MOST_FOURS).unwrap_or(estimate)
            };
        }
        // Depth beyond the end of the game adds nothing, and would only make stored results look too shallow.
        let depth =
            if self.breadth == Breadth::Selective { depth } else { depth.min(self.board.empties() as i32 * PLY) };
        let key = self.key();
        let known = self.table.get(key).map(|entry| Entry { score: seen_from(entry.score, -ply), ..entry });
        if let Some(entry) = known.filter(|entry| entry.settles(depth, alpha, beta)) {
            return entry.score;
        }
        let threatened = self.is_threatened();
        let may_guess = self.breadth == Breadth::Selective && !threatened;
        if may_guess && beta == alpha + 1 && !is_decisive(beta) && estimate - SWING * depth / PLY >= beta {
            return estimate;
        }

        let first = self.moves.len();
        let favourite = known.map(|entry| Point::from_index(entry.best.into()));
        for point in self.candidates(threatened).points() {
            self.moves.push((point, if Some(point) == favourite { i32::MAX } else { self.promise(point) }));
        }
        let depth_after = depth - if threatened && self.breadth == Breadth::Selective { PLY / 2 } else { PLY };
        let (score, best) = self.search_moves(first, depth_after, ply, (alpha, beta), may_guess);
        self.moves.truncate(first);
        // Only Renju's Black can be left without a move: every defence is forbidden, or every point.
        let Some(best) = best else { return -win_in(if threatened { ply + 4 } else { ply }) };
        if !self.meter.stopped() {
            let bound = Bound::of(score, alpha, beta);
            self.table.put(key, Entry { score: seen_from(score, ply), bound, depth, best: best.index() as u16 });
        }
        score
    }

    /// Tries the moves from `first` on, best first, each with `depth` left after it.
    fn search_moves(
        &mut self,
        first: usize,
        depth: i32,
        ply: i32,
        window: (Score, Score),
        may_guess: bool,
    ) -> (Score, Option<Point>) {
        let (own, (alpha, beta)) = (self.board.to_move(), window);
        let (mut score, mut best) = (-INFINITY, None);
        for (index, tried) in (first..self.moves.len()).zip(0i32..) {
            // While every move so far loses, a saving one may be anywhere in the list.
            let may_skip = may_guess && score > -MOST;
            if may_skip && tried > 5 + 2 * depth {
                break;
            }
            let point = self.select(index);
            if !self.board.allows(own, point) {
                continue;
            }
            let floor = alpha.max(score);
            let quiet = self.board.rating(own, point).threat < Threat::OpenThree;
            let reduction = match may_skip && tried >= 2 && depth >= PLY {
                true => (tried.ilog2() * (depth + PLY).ilog2()) as i32 / 2 + i32::from(quiet),
                false => 0,
            };
            let ceiling = if best.is_none() { beta } else { floor + 1 };
            let mut value = self.after(point, depth - reduction, ply, floor, ceiling);
            if value >= ceiling && (reduction > 0 || value < beta) {
                value = self.after(point, depth, ply, floor, beta);
            }
            if value > score {
                (score, best) = (value, Some(point));
            }
            if score >= beta || self.meter.stopped() {
                self.remember_cut_off(first, index, depth);
                break;
            }
        }
        (score, best)
    }

    /// Brings the most promising of the remaining moves to `index`. Most nodes cut off early, so a sort is wasted.
    #[inline]
    fn select(&mut self, index: usize) -> Point {
        let rest = &mut self.moves[index..];
        let most = rest.iter().map(|&(_, promise)| promise).max();
        rest.swap(0, rest.iter().position(|&(_, promise)| Some(promise) == most).unwrap_or(0));
        rest[0].0
    }

    /// Rewards the move that cut off and blames those tried before it. Old credit fades as new is added.
    fn remember_cut_off(&mut self, first: usize, cutter: usize, depth: i32) {
        const CEILING: i32 = 16_000;
        let credit = (16 * (depth + PLY) * (depth + PLY)).min(CEILING / 4);
        for index in first..=cutter {
            let history = &mut self.history[self.board.to_move()][self.moves[index].0];
            let old = i32::from(*history);
            *history = (old + if index == cutter { credit } else { -credit } - old * credit / CEILING) as i16;
        }
    }

    /// A win in which each of the mover's stones makes a four (VCF). After the first, only fours that build on the
    /// `last` one are tried.
    fn win_by_fours(&mut self, ply: i32, last: Option<Point>, fours_left: i32) -> Option<Score> {
        let own = self.board.to_move();
        let fours = match self.situation(ply) {
            Situation::Decided(score) => return (score > 0).then_some(score),
            _ if fours_left == 0 => return None,
            Situation::MustBlock(point) => self.board.forcing_points(own).intersection(&PointSet::from_iter([point])),
            Situation::Free => self.board.forcing_points(own),
        };
        let reach = self.board.goal().length;
        for point in fours.points() {
            let builds_on = |last: Point| {
                let (columns, rows) = (point.column().abs_diff(last.column()), point.row().abs_diff(last.row()));
                (columns == 0 || rows == 0 || columns == rows) && columns.max(rows) < reach
            };
            if !last.is_none_or(builds_on) || !self.board.allows(own, point) || !self.meter.visit() {
                continue;
            }
            self.board.play(point);
            let win = match self.situation(ply + 1) {
                Situation::Decided(score) => (score < 0).then_some(-score),
                Situation::MustBlock(block) => {
                    self.board.play(block);
                    let win = self.win_by_fours(ply + 2, Some(point), fours_left - 1);
                    self.board.undo();
                    win
                }
                Situation::Free => None,
            };
            self.board.undo();
            if win.is_some() {
                return win;
            }
        }
        None
    }
}

impl<'a> Searcher<'a> for Search<'a> {
    fn search_move(&mut self, mv: Move, depth: i32, alpha: Score, beta: Score) -> Score {
        let Move::Place(point) = mv else { unreachable!("the line games have no pass before the end") };
        if self.board.rating(self.board.to_move(), point).threat == Threat::Five {
            return win_in(1);
        }
        self.after(point, (depth - 1) * PLY, 0, alpha, beta)
    }

    fn replies(&mut self, mv: Move) -> Vec<Move> {
        let (mut line, mut next) = (Vec::new(), mv.point());
        while let Some(point) = next {
            let wins = self.board.rating(self.board.to_move(), point).threat == Threat::Five;
            self.board.play(point);
            line.push(Move::Place(point));
            let (board, own) = (&self.board, self.board.to_move());
            let urgent = [(own, Threat::Five), (!own, Threat::Five), (own, Threat::OpenFour)];
            let stored = || Some(Point::from_index(self.table.get(self.key())?.best.into()));
            next = urgent.into_iter().find_map(|(color, threat)| board.find(color, threat)).or_else(stored);
            next = next.filter(|&point| !wins && board.empty_points().contains(point) && board.allows(own, point));
        }
        line.iter().for_each(|_| self.board.undo());
        line.split_off(line.len().min(1))
    }

    fn value(&self, score: Score, depth: i32) -> Value {
        let saw_the_end = self.breadth != Breadth::Selective && depth as usize >= self.board.empties();
        if saw_the_end && score == 0 { Value::Exact(0.0) } else { Value::from_score(score) }
    }

    fn meter(&mut self) -> &mut Meter<'a> {
        &mut self.meter
    }
}
