//! The solver's slow twin: it lists every position that play can reach, and solves that graph by fixed points.
//!
//! It plays on the whole board, tries every move and pass, and knows only that a captured target is dead and a
//! pass-alive one alive.

use std::collections::HashMap;

use super::goal::{Goal, Phase};
use super::region::Problem;
use crate::engine::go::board::Board;
use crate::engine::go::board::pass_alive::pass_alive_area;
use crate::grid::{Cell, Color, Move, Point};

struct Edge {
    mv: Move,
    to: usize,
    retakes_ko: bool,
}

struct Vertex {
    defender_moves: bool,
    phase: Phase,
    /// Whether the target lives, once that is plain.
    end: Option<bool>,
    edges: Vec<Edge>,
}

/// Vertex 0 is the start with the attacker to move, and vertex 1 with the defender.
pub struct Graph(Vec<Vertex>);

impl Graph {
    /// `None` if there are more positions than `most`.
    pub fn new(problem: &Problem, most: usize) -> Option<Graph> {
        let points: Vec<Point> = problem.region.points().collect();
        let suicide = problem.rule_set().allows_suicide;
        let mut vertices = Vec::new();
        let mut known = HashMap::new();
        let mut pending = Vec::new();
        let mut find = |board: Board, phase: Phase, vertices: &mut Vec<Vertex>, pending: &mut Vec<(usize, Board)>| {
            let cells: Vec<u8> = points.iter().map(|&point| board.cell(point) as u8).collect();
            *known.entry((cells, board.state().to_move as u8, board.state().ko, phase as u8)).or_insert_with(|| {
                let is_dead = board.cell(problem.target) == Cell::Empty;
                let is_alive = !is_dead && pass_alive_area(&board, suicide)[problem.target] == Some(problem.defender);
                let end = (is_dead || is_alive).then_some(is_alive);
                let defender_moves = board.state().to_move == problem.defender;
                pending.extend(end.is_none().then_some((vertices.len(), board)));
                vertices.push(Vertex { defender_moves, phase, end, edges: Vec::new() });
                vertices.len() - 1
            })
        };
        for first in [!problem.defender, problem.defender] {
            find(starting_with(problem, first), Phase::Play, &mut vertices, &mut pending);
        }
        while let Some((index, board)) = pending.pop() {
            let Vertex { defender_moves, phase, .. } = vertices[index];
            let ko = board.state().ko;
            let may_play = |&point: &Point| {
                let joins = point.neighbours().iter().any(|&next| board.cell(next) == board.own());
                board.cell(point) == Cell::Empty && (point == ko || board.is_legal(point) || (suicide && joins))
            };
            for mv in points.iter().copied().filter(may_play).map(Move::Place).chain([Move::Pass]) {
                let mut next = board.clone();
                next.play_even_suicide(mv);
                let offers_end = mv == Move::Pass && ko == Point::NOWHERE && !problem.rule_set().counts_area;
                let to = find(next, phase.after(defender_moves, offers_end), &mut vertices, &mut pending);
                vertices[index].edges.push(Edge { mv, to, retakes_ko: mv == Move::Place(ko) });
            }
            if vertices.len() > most {
                return None;
            }
        }
        Some(Graph(vertices))
    }

    /// The first moves with which each player wins the game of a goal: the attacker's, and then the defender's.
    pub fn winning_moves(&self, goal: Goal) -> [Vec<Move>; 2] {
        let reached = self.reached(goal);
        [0, 1].map(|start| {
            let vertex = &self.0[start];
            let wins = |edge: &&Edge| reached[edge.to] == vertex.defender_moves;
            allowed(vertex, goal).filter(wins).map(|edge| edge.mv).collect()
        })
    }

    /// Where the defender reaches the goal. Each game is a Büchi game: one player, the seeker, must either end it in
    /// their favour or pass along certain edges again and again.
    pub fn reached(&self, goal: Goal) -> Vec<bool> {
        let defender_seeks = goal >= Goal::Survive;
        let counts = |vertex: &Vertex, edge: &Edge| {
            edge.retakes_ko || (goal == Goal::Survive && vertex.defender_moves && edge.mv == Move::Pass)
        };
        let mut hopeful = vec![true; self.0.len()];
        loop {
            let mut wins = vec![false; self.0.len()];
            let mut has_changed = true;
            while std::mem::take(&mut has_changed) {
                for (index, vertex) in self.0.iter().enumerate().rev() {
                    let is_good = |edge: &Edge| wins[edge.to] || (counts(vertex, edge) && hopeful[edge.to]);
                    let is_won = match vertex.end {
                        Some(is_alive) => is_alive == defender_seeks,
                        None if vertex.defender_moves == defender_seeks => allowed(vertex, goal).any(is_good),
                        None => allowed(vertex, goal).all(is_good),
                    };
                    has_changed |= std::mem::replace(&mut wins[index], is_won) != is_won;
                }
            }
            if wins == hopeful {
                return wins.into_iter().map(|seeker_wins| seeker_wins == defender_seeks).collect();
            }
            hopeful = wins;
        }
    }
}

fn allowed(vertex: &Vertex, goal: Goal) -> impl Iterator<Item = &Edge> {
    let has_lost_threats = vertex.defender_moves && vertex.phase == Phase::Confirmation;
    let may_retake = goal.has_threats(vertex.defender_moves) && !has_lost_threats;
    vertex.edges.iter().filter(move |edge| may_retake || !edge.retakes_ko)
}

fn starting_with(problem: &Problem, first: Color) -> Board {
    let mut board = Board::from(problem.position);
    if board.state().to_move != first {
        board.play(Move::Pass);
    }
    board
}
