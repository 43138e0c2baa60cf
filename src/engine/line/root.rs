//! The root of the search: which moves it has, and what their scores mean.

use std::collections::HashMap;

use super::board::Board;
use super::crossing::Threats;
use super::evaluation::POLICY_ONE;
use super::search::{PRESUMED, Search};
use super::solve::proof::{Prover, Source};
use super::solve::tree::{Proofs, Win};
use super::tactics::Situation;
use crate::grid::{Cell, Move, Point, PointMap, PointSet};
use crate::search::abdada::Claim;
use crate::search::deepen::Searcher;
use crate::search::score::{MAX_EVAL, win_in};
use crate::search::{Means, Meter, Score, Value};

/// A long VCF is looked for only when its share of the search's nodes is this many.
const LEAST_FOR_VCF: u64 = 500;

pub struct Root<'a> {
    search: Search<'a>,
    /// How far each point's policy score is below the best.
    gaps: PointMap<i32>,
    proofs: &'a Proofs,
    /// Whether somebody reads the values. A presumed win is then turned into a forced one.
    is_watched: bool,
    /// The score and the line of each move that is proven to win or lose.
    proven: HashMap<Point, (Score, Vec<Point>)>,
    /// Whether an earlier search has proven that every move loses.
    is_lost: bool,
    /// That of the present iteration.
    depth: i32,
    /// Those of the meter's nodes that the prover has taken.
    proof_nodes: u64,
}

impl<'a> Root<'a> {
    pub fn new(mut search: Search<'a>, proofs: &'a Proofs, is_watched: bool) -> Self {
        let ranked = search.evaluator.ranked(&search.board, search.board.empty_points());
        let mut gaps = PointMap::filled(0);
        ranked.iter().for_each(|scored| gaps[scored.point()] = ranked[0].policy_score() - scored.policy_score());
        let mut root =
            Root { search, gaps, proofs, is_watched, proven: HashMap::new(), is_lost: false, depth: 0, proof_nodes: 0 };
        root.recall_proofs();
        root
    }

    /// Takes over what earlier searches and `papan-solve` have proven, so as never to say otherwise.
    fn recall_proofs(&mut self) {
        let win = Prover::new(self.proofs).recalled_win(&mut self.search);
        self.proven.extend(win.map(|win| (win.point, won(&win))));
        let (known, board) = (self.proofs.known(), &self.search.board);
        let loss = known.losses.get(&board.key());
        self.is_lost = loss.is_some();
        for point in board.empty_points().points().filter(|_| !known.wins.is_empty() || loss.is_some()) {
            let refutation = loss.and_then(|loss| loss.answer_to(point)).or(known.wins.get(&board.key_after(point)));
            let dismissed = loss.map(|loss| (-win_in(loss.plies), vec![point]));
            self.proven.extend(refutation.map(|win| lost(point, win)).or(dismissed).map(|lost| (point, lost)));
        }
    }

    /// Those of the legal moves that are worth a search, in the policy's order; never none. With `losing_too`,
    /// moves that ignore a threat stay in.
    pub fn moves(&self, mut legal: Vec<Point>, losing_too: bool) -> Vec<Point> {
        let board = &self.search.board;
        let urgent = match board.situation() {
            Situation::Won(..5) => PointSet::from_iter([board.winning_point()]),
            Situation::MustBlock(blocks) => blocks.points().collect(),
            _ => board.points_with(!board.to_move(), Threats::FIVE).points().take(1).collect(),
        };
        let forced = Some(urgent).filter(|urgent| !urgent.is_empty()).or_else(|| board.defences());
        let wanted = match forced.filter(|_| !losing_too) {
            Some(points) => points,
            None if !self.search.selective => board.empty_points(),
            None if board.empties() == board.size().area() => PointSet::from_iter([board.size().centre()]),
            None => board.plausible_points().union(&forced.unwrap_or_default()),
        };
        let wins = self.proven.iter().filter(|(_, (score, _))| *score > 0).map(|(&point, _)| point);
        let wanted = wanted.union(&wins.collect());
        if legal.iter().any(|&point| wanted.contains(point)) {
            legal.retain(|&point| wanted.contains(point));
        }
        legal.sort_by_key(|&point| (!urgent.contains(point), self.gaps[point]));
        legal
    }

    /// What a player sees without looking ahead: a five to make or else to stop, or otherwise the logarithm of each
    /// move's chance under the policy, against that of the best.
    pub fn policy_logits(&self, legal: Vec<Point>) -> Vec<(Move, f32)> {
        let board = &self.search.board;
        let own = self.search.board.to_move();
        let five = |color| legal.iter().copied().find(|&point| board.threats(color, point).has(Threats::FIVE));
        let points = five(own).or_else(|| five(!own)).map_or_else(|| self.moves(legal, true), |point| vec![point]);
        points.into_iter().map(|point| (Move::Place(point), -self.gaps[point] as f32 / POLICY_ONE)).collect()
    }

    /// Whether the moves that are left out are known to lose.
    fn sees_every_defence(&self) -> bool {
        let board = &self.search.board;
        self.is_lost || !self.search.selective || board.situation() != Situation::Open || board.defences().is_some()
    }

    /// The principal variation that begins with a move.
    fn principal_variation(&mut self, first: Point) -> Vec<Point> {
        let mut line = Vec::new();
        let mut next = Some(first);
        while let Some(point) = next {
            let board = &mut self.search.board;
            let wins = board.completes_line(point);
            board.play(point);
            line.push(point);
            next = if wins { None } else { self.expected_move() };
        }
        line.iter().for_each(|_| self.search.board.undo());
        line
    }

    /// What the transposition table or the threats suggest. A lost player blocks in vain, so that a forced line ends in
    /// its five.
    fn expected_move(&mut self) -> Option<Point> {
        let own = self.search.board.to_move();
        let search = &mut self.search;
        let block = |board: &Board, threats| board.points_with(!own, threats).points().next();
        let point = match search.board.situation() {
            Situation::Won(_) => Some(search.board.winning_point()),
            Situation::MustBlock(blocks) => Some(blocks.0),
            Situation::Lost(_) => block(&search.board, Threats::FIVE),
            Situation::Drawn => None,
            Situation::Open => search
                .hash_move()
                .or_else(|| Some(search.quick_vcf()?.1))
                .or_else(|| block(&search.board, Threats::OPEN_FOUR)),
        };
        point.filter(|&point| search.board.cell(point) == Cell::Empty && search.board.allows(own, point))
    }

    /// Lets the prover work, with the search's own nodes so far. In all it gets twice as many, and besides an allowance
    /// that doubles with each ply. So it can finish a proof when the search has little left to do, and a depth limit
    /// still bounds it.
    fn with_prover<T>(&mut self, work: impl FnOnce(&mut Prover, &mut Search, u64) -> T) -> T {
        let before = self.search.meter.nodes();
        let own = before - self.proof_nodes;
        let allowance = (2 * own + (LEAST_FOR_VCF << self.depth.min(40))).saturating_sub(self.proof_nodes);
        let mut prover = Prover::new(self.proofs);
        prover.end = before + allowance;
        let found = work(&mut prover, &mut self.search, own);
        self.proof_nodes += self.search.meter.nodes() - before;
        found
    }

    fn prove(&mut self, point: Point) -> Option<Score> {
        let effort = self.search.meter.nodes() / 16;
        let win =
            self.with_prover(|prover, search, _| prover.win_with(search, point, Source::new(Means::Any, effort)))?;
        self.proven.insert(point, won(&win));
        Some(win_in(win.plies()))
    }

    /// A VCF can be far longer than the search is deep. So each iteration looks for one, and for one against the best
    /// move. That seldom takes more than a few nodes.
    fn look_for_vcfs(&mut self, best: Point) {
        if !self.search.selective || self.proven.contains_key(&best) {
            return;
        }
        let is_watched = self.is_watched;
        let found = self.with_prover(|prover, search, own| {
            let effort = if is_watched { own.max(LEAST_FOR_VCF) } else { own / 16 };
            let source = (effort >= LEAST_FOR_VCF).then(|| Source::new(Means::Fours, effort))?;
            if let Some(win) = prover.win(search, source) {
                return Some((win.point, won(&win)));
            }
            search.with_stones(&[best], |search| prover.win(search, source)).map(|win| (best, lost(best, &win)))
        });
        if let Some((point, proof)) = found {
            self.proven.entry(point).or_insert(proof);
        }
    }
}

fn won(win: &Win) -> (Score, Vec<Point>) {
    (win_in(win.plies()), win.line())
}

fn lost(point: Point, refutation: &Win) -> (Score, Vec<Point>) {
    (-win_in(refutation.plies() + 1), [vec![point], refutation.line()].concat())
}

impl<'a> Searcher<'a> for Root<'a> {
    fn search_move(&mut self, mv: Move, depth: i32, alpha: Score, beta: Score) -> Score {
        let Move::Place(point) = mv else { unreachable!("the line games have no pass before the end") };
        if self.search.board.completes_line(point) {
            return win_in(1);
        } else if std::mem::replace(&mut self.depth, depth) != depth {
            self.look_for_vcfs(point);
        }
        let score = self.search.root_move(point, depth, (alpha, beta), self.gaps[point]);
        let is_presumed = score > alpha.max(MAX_EVAL) && score <= win_in(PRESUMED);
        match self.proven.get(&point) {
            // The search may find a quicker end, if its score is more than a bound.
            Some(&(proven, _)) if score * proven.signum() > proven.abs() && alpha < score && score < beta => {
                self.proven.remove(&point);
                score
            }
            Some(&(proven, _)) => proven,
            None if is_presumed && self.is_watched => self.prove(point).unwrap_or(score),
            None => score,
        }
    }

    fn replies(&mut self, mv: Move) -> Vec<Move> {
        let proven = mv.point().and_then(|point| Some(self.proven.get(&point)?.1.clone()));
        let line = proven.or_else(|| Some(self.principal_variation(mv.point()?)));
        line.into_iter().flatten().skip(1).map(Move::Place).collect()
    }

    fn value(&self, score: Score, depth: i32) -> Value {
        match score {
            0 if !self.search.selective && depth as usize >= self.search.board.empties() => Value::Exact(0.0),
            _ if score.abs() <= win_in(PRESUMED) => Value::Units(score),
            ..0 if !self.sees_every_defence() => Value::Units(score + PRESUMED),
            _ => Value::from_score(score),
        }
    }

    fn claim(&self, mv: Move) -> Option<Claim<'a>> {
        self.search.threads.claim(self.search.board.key_after(mv.point()?))
    }

    fn meter(&mut self) -> &mut Meter<'a> {
        &mut self.search.meter
    }
}
