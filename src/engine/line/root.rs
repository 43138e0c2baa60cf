//! The root of the search: which moves it has, and what their scores mean.

use std::collections::HashMap;

use super::board::Board;
use super::crossing::Threats;
use super::evaluation::POLICY_ONE;
use super::search::{PRESUMED, Search};
use super::solve::proof::Prover;
use super::tactics::Situation;
use crate::grid::{Cell, Move, Point, PointMap, PointSet};
use crate::search::deepen::Searcher;
use crate::search::score::{MAX_EVAL, win_in};
use crate::search::{Meter, Score, Value};

pub struct Root<'a> {
    search: Search<'a>,
    /// How far each point's policy score is below the best.
    gaps: PointMap<i32>,
    /// Turns a presumed win into a forced one, for somebody who is watching.
    prover: Option<Prover>,
    /// The length and the line of each win that it has proven.
    proven: HashMap<Point, (i32, Vec<Point>)>,
}

impl<'a> Root<'a> {
    pub fn new(mut search: Search<'a>, prover: Option<Prover>) -> Self {
        let ranked = search.evaluator.ranked(&search.board, search.board.empty_points());
        let mut gaps = PointMap::filled(0);
        ranked.iter().for_each(|scored| gaps[scored.point()] = ranked[0].policy_score() - scored.policy_score());
        Root { search, gaps, prover, proven: HashMap::new() }
    }

    /// Those of the legal moves that are worth a search, in the policy's order; never none. With `losing_too`,
    /// moves that ignore a threat stay in.
    pub fn moves(&self, mut legal: Vec<Point>, losing_too: bool) -> Vec<Point> {
        let board = &self.search.board;
        let urgent = match board.situation() {
            Situation::Won(..5) => Some(board.winning_point()),
            _ => board.points_with(!board.to_move(), Threats::FIVE).points().next(),
        };
        let forced = urgent.map(|point| PointSet::from_iter([point])).or_else(|| board.defences());
        let wanted = match forced.filter(|_| !losing_too) {
            Some(points) => points,
            None if !self.search.selective => board.empty_points(),
            None if board.empties() == board.size().area() => PointSet::from_iter([board.size().centre()]),
            None => board.plausible_points().union(&forced.unwrap_or_default()),
        };
        if legal.iter().any(|&point| wanted.contains(point)) {
            legal.retain(|&point| wanted.contains(point));
        }
        legal.sort_by_key(|&point| (Some(point) != urgent, self.gaps[point]));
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
        !self.search.selective || board.situation() != Situation::Open || board.defences().is_some()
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
            Situation::MustBlock(_) | Situation::Lost(_) => block(&search.board, Threats::FIVE),
            Situation::Drawn => None,
            Situation::Open => search
                .hash_move()
                .or_else(|| search.stored_vct_move())
                .or_else(|| Some(search.quick_vcf()?.1))
                .or_else(|| block(&search.board, Threats::OPEN_FOUR)),
        };
        point.filter(|&point| search.board.cell(point) == Cell::Empty && search.board.allows(own, point))
    }

    /// The prover's effort grows with the search, so that it never takes much the larger share.
    fn prove(&mut self, point: Point) -> Option<Score> {
        let effort = self.search.meter.nodes() / 16;
        let win = self.prover.as_mut()?.win_with(&mut self.search, point, effort)?;
        self.proven.insert(point, (win.plies(), win.line()));
        Some(win_in(win.plies()))
    }
}

impl<'a> Searcher<'a> for Root<'a> {
    fn search_move(&mut self, mv: Move, depth: i32, alpha: Score, beta: Score) -> Score {
        let Move::Place(point) = mv else { unreachable!("the line games have no pass before the end") };
        if self.search.board.completes_line(point) {
            return win_in(1);
        }
        let score = self.search.root_move(point, depth, (alpha, beta), self.gaps[point]);
        match self.proven.get(&point).map(|&(plies, _)| win_in(plies)) {
            Some(proven) if score <= proven => proven,
            None if score > alpha.max(MAX_EVAL) && score <= win_in(PRESUMED) => self.prove(point).unwrap_or(score),
            _ => {
                self.proven.remove(&point);
                score
            }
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

    fn meter(&mut self) -> &mut Meter<'a> {
        &mut self.search.meter
    }
}
