//! Monte Carlo tree search (MCTS) with UCT (Kocsis and Szepesvári, 2006).
//!
//! It needs no evaluation. Each simulation selects a path down the tree, expands its end, plays a random game from
//! there (a playout), and backs the result up. Selection weighs a move's win rate against how seldom it has been tried.

use std::cmp::Reverse;
use std::ops::Range;

use super::trace::Place;
use super::{Figure, Order, Walk};
use crate::grid::{Color, Move};
use crate::random::Random;
use crate::rules::Position;
use crate::search::{Analysis, Budget, Candidate, Report, Value};

const EXPLORATION: f64 = std::f64::consts::SQRT_2;

struct Node {
    mv: Move,
    visits: u64,
    /// For the player who made the move. A draw is half a win.
    wins: f64,
    children: Range<usize>,
    /// The simulation that first came here, from 1.
    first_visit: u64,
}

impl Node {
    fn new(mv: Move) -> Node {
        Node { mv, visits: 0, wins: 0.0, children: 0..0, first_visit: 0 }
    }

    fn mean(&self) -> f64 {
        self.wins / self.visits as f64
    }

    /// It grows while the move is neglected.
    fn bonus(&self, parent_visits: u64) -> f64 {
        EXPLORATION * ((parent_visits as f64).ln() / self.visits as f64).sqrt()
    }

    fn ucb1(&self, parent_visits: u64) -> f64 {
        if self.visits == 0 { f64::INFINITY } else { self.mean() + self.bonus(parent_visits) }
    }
}

pub struct Mcts<'w, 'a, P> {
    walk: &'w mut Walk<'a, P>,
    random: Random,
    nodes: Vec<Node>,
    /// When this many nodes exist, the tree stops growing and the playouts go on.
    room: usize,
    /// Whether a playout is cut short, and given to the player whom the evaluation favours.
    evaluates: bool,
}

impl<'w, 'a, P: Position> Mcts<'w, 'a, P> {
    pub fn new(walk: &'w mut Walk<'a, P>, moves: Vec<Move>, bytes: usize, seed: u64, evaluates: bool) -> Self {
        let (nodes, room) = (vec![Node::new(Move::Pass)], bytes / size_of::<Node>());
        let mut search = Mcts { walk, random: Random::new(seed), nodes, room, evaluates };
        search.expand(0, moves);
        search
    }

    pub fn run(mut self, budget: &Budget, report: Report) -> Analysis {
        while self.nodes[0].visits < budget.limits.playouts()
            && !budget.could_save_time_after(1.0)
            && self.walk.meter.visit()
        {
            self.simulate();
            if self.nodes[0].visits.is_multiple_of(64) {
                report(&self.analysis());
            }
        }
        let analysis = self.analysis();
        self.draw(0, Place::ROOT, None);
        self.walk.trace.visits = analysis.nodes;
        let best: Vec<Move> = analysis.best().into_iter().flat_map(Candidate::line).collect();
        let tree = self.walk.take_tree(|| "UCT".to_owned(), &[], &best);
        Analysis { trees: Vec::from_iter(tree), ..analysis }
    }

    fn simulate(&mut self) {
        // Select.
        let mut node = 0;
        let mut path = Vec::new();
        while let Some(child) = self.select_child(node) {
            path.push((child, self.walk.position.to_move()));
            self.walk.descend(self.nodes[child].mv, Place::NOWHERE);
            node = child;
            // Expand a leaf that is reached for the second time.
            if self.nodes[node].visits > 0 && self.nodes[node].children.is_empty() && self.nodes.len() < self.room {
                let moves = self.walk.moves();
                self.expand(node, moves);
            }
        }
        // Play out.
        let result = self.play_out();
        // Back up.
        path.iter().for_each(|_| self.walk.ascend());
        let Some(winner) = result else { return };
        self.nodes[0].visits += 1;
        for (node, mover) in path {
            if self.nodes[node].visits == 0 {
                self.nodes[node].first_visit = self.nodes[0].visits;
            }
            self.nodes[node].visits += 1;
            self.nodes[node].wins += winner.map_or(0.5, |winner| f64::from(winner == mover));
        }
    }

    fn select_child(&self, node: usize) -> Option<usize> {
        let bound = |child: &usize| self.nodes[*child].ucb1(self.nodes[node].visits);
        self.nodes[node].children.clone().max_by(|a, b| bound(a).total_cmp(&bound(b)))
    }

    fn expand(&mut self, node: usize, mut moves: Vec<Move>) {
        // Of equal children the last is selected.
        if self.walk.manner.order == Order::Own {
            self.random.shuffle(&mut moves)
        } else {
            moves.reverse()
        }
        self.nodes[node].children = self.nodes.len()..self.nodes.len() + moves.len();
        self.nodes.extend(moves.into_iter().map(Node::new));
    }

    /// The winner of a random game, if it has one; `None` if the time ran out first. A game that goes round in
    /// circles is a draw.
    fn play_out(&mut self) -> Option<Option<Color>> {
        let walk = &mut *self.walk;
        let mut length = 0;
        let longest = if self.evaluates { 0 } else { 3 * walk.position.size().area() };
        while length < longest
            && (length % 16 < 15 || !walk.meter.is_spent())
            && let Some(mv) = walk.knowledge.random_move(&walk.position, &mut self.random)
        {
            walk.position.play(mv);
            length += 1;
        }
        let winner = match walk.position.outcome() {
            Some(outcome) => outcome.winner(),
            None if self.evaluates => {
                let (score, mover) = (walk.knowledge.evaluate(&walk.position), walk.position.to_move());
                (score != 0).then_some(if score > 0 { mover } else { !mover })
            }
            None => None,
        };
        (0..length).for_each(|_| walk.position.undo());
        (!walk.meter.stopped()).then_some(winner)
    }

    /// The children of a node, the most visited first.
    fn ranked(&self, node: &Node) -> Vec<&Node> {
        let mut children: Vec<&Node> = self.nodes[node.children.clone()].iter().collect();
        children.sort_by_key(|child| Reverse((child.visits, (2.0 * child.wins) as u64, child.mv != Move::Pass)));
        children
    }

    fn analysis(&self) -> Analysis {
        let root = &self.nodes[0];
        let most_visited = |node: &&Node| self.ranked(node).first().copied().filter(|child| child.visits > 0);
        let value = |child: &Node| match child.visits {
            0 => Value::Unknown,
            _ => Value::WinRate(child.mean() as f32),
        };
        let candidate = |child: &Node| Candidate {
            nodes: child.visits,
            detail: format!("wins {} ucb {:.3}", child.wins, child.ucb1(root.visits)),
            replies: std::iter::successors(most_visited(&child), most_visited).map(|node| node.mv).collect(),
            ..Candidate::new(child.mv, value(child))
        };
        let candidates: Vec<Candidate> = self.ranked(root).into_iter().map(candidate).collect();
        let depth = candidates.first().map_or(0, |best| best.replies.len() as u32 + 1);
        Analysis { candidates, depth, nodes: root.visits, ..Analysis::default() }
    }

    /// Below the root's own moves, only those that were tried are drawn.
    fn draw(&mut self, index: usize, place: Place, parent_visits: Option<u64>) {
        let node = &self.nodes[index];
        self.walk.trace.note(place, |notes| {
            notes.visit = (node.visits > 0 || index == 0).then_some(node.first_visit);
            notes.figures.push(("visits", Figure::of(node.visits as f64)));
            if let Some(parent_visits) = parent_visits.filter(|_| node.visits > 0) {
                let figures = [("mean", node.mean()), ("bonus", node.bonus(parent_visits))];
                notes.figures.extend(figures.map(|(name, number)| (name, Figure::rounded(number))));
            }
        });
        let visits = node.visits;
        for child in node.children.clone().rev() {
            let Node { mv, visits: own, .. } = self.nodes[child];
            let below = if own > 0 || index == 0 { self.walk.trace.add(place, mv) } else { Place::NOWHERE };
            if below != Place::NOWHERE {
                self.draw(child, below, Some(visits));
            }
        }
    }
}
