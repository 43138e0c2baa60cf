//! A search's tree as a course draws it, with every score in words and every position's stones.

use super::Knowledge;
use super::trace::{Notes, Trace};
use crate::grid::{Color, Move, Point};
use crate::rules::Position;
use crate::search::score::INFINITY;
use crate::search::{Score, Value};

/// A number, and how it is said.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub number: Option<f64>,
    pub text: String,
}

impl Figure {
    pub fn of(number: impl Into<f64>) -> Figure {
        let number = number.into() + 0.0;
        Figure { number: Some(number), text: number.to_string() }
    }

    pub fn rounded(number: f64) -> Figure {
        Figure { number: Some(number), text: format!("{:.2}", number + 0.0) }
    }

    pub fn words(text: impl Into<String>) -> Figure {
        Figure { number: None, text: text.into() }
    }
}

impl From<Value> for Figure {
    fn from(value: Value) -> Figure {
        let margin = |margin: f64, text: String| Figure { number: Some(margin), text };
        match value {
            Value::Unknown => Figure::words("unrated"),
            Value::Units(units) => Figure::of(units),
            Value::Lead(number) | Value::WinRate(number) => Figure::rounded((f64::from(number) * 1e4).round() / 1e4),
            Value::Exact(0.0) => margin(0.0, "draw".to_owned()),
            Value::Exact(by) => margin(by, format!("{} by {}", if by > 0.0 { "win" } else { "loss" }, by.abs())),
            Value::WinIn(0) => Figure::words("win"),
            Value::LossIn(0) => Figure::words("loss"),
            Value::WinIn(plies) => Figure::words(format!("win in {plies}")),
            Value::LossIn(plies) => Figure::words(format!("loss in {plies}")),
        }
    }
}

/// How a node's true value compares with the one that the search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    AtLeast,
    AtMost,
}

impl Relation {
    /// As the other player sees it, if `sign` is negative.
    pub fn times(self, sign: Score) -> Relation {
        match (self, sign < 0) {
            (Relation::AtLeast, true) => Relation::AtMost,
            (Relation::AtMost, true) => Relation::AtLeast,
            _ => self,
        }
    }
}

/// Whose view the values take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum View {
    /// That of the root's player, who is MAX.
    #[default]
    Root,
    /// That of the opponent, as in an exercise whose root is MIN.
    Opponent,
    /// That of each node's side to move, as in negamax.
    Mover,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub parent: Option<usize>,
    pub mv: Option<Move>,
    pub ply: u32,
    /// Its number in the order of visits. A node without one was cut off, or never reached.
    pub visit: Option<u64>,
    pub is_on_best_line: bool,
    pub value: Option<(Relation, Figure)>,
    pub figures: Vec<(&'static str, Figure)>,
    pub stones: Vec<(Color, Point)>,
}

/// One turn of a best-first search's loop: the head of its queue, which is then taken, and what waits behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Step<Bound> {
    pub queue: Vec<Queued<Bound>>,
    /// The whole queue's, of which only the first entries are kept.
    pub length: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Queued<Bound> {
    pub line: Vec<Move>,
    pub bound: Bound,
    pub is_solved: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// Which iteration or round it is.
    pub title: String,
    /// The side to move at the root.
    pub mover: Color,
    pub is_root_max: bool,
    pub view: View,
    /// Level by level, so that each comes after its parent.
    pub nodes: Vec<Node>,
    /// Those of the whole search, drawn or not.
    pub visits: u64,
    /// The last level, if the search went deeper.
    pub cut_at: Option<u32>,
    pub steps: Vec<Step<Figure>>,
}

/// What turns a trace into a tree.
pub(super) struct Painter<'a, P> {
    pub position: &'a mut P,
    pub knowledge: &'a dyn Knowledge<P>,
    pub view: View,
    /// Whether the search saw every line to its end.
    pub is_exact: bool,
}

impl<P: Position> Painter<'_, P> {
    /// The best line begins with `best`, and goes on by the first child that has its parent's value.
    pub fn paint(&mut self, trace: Trace, title: String, best: &[Move]) -> Tree {
        let mut nodes: Vec<Node> = Vec::new();
        let (mut first_above, mut on_line) = (0, Some((0, None)));
        for (ply, level) in (0..).zip(trace.levels) {
            let (first, above) = (nodes.len(), on_line.take());
            for entry in level {
                let parent = (ply > 0).then_some(first_above + entry.parent as usize);
                let score = entry.notes.score.map(|(_, score)| score);
                let follows = |(node, wanted): (usize, Option<Score>)| match best.get(ply as usize - 1) {
                    Some(&mv) => parent == Some(node) && mv == entry.mv,
                    None => parent == Some(node) && wanted.is_some() && wanted == score.map(|score| -score),
                };
                let is_on_best_line = ply == 0 || on_line.is_none() && above.is_some_and(follows);
                on_line = if is_on_best_line { Some((nodes.len(), score)) } else { on_line };
                let (value, figures) = (self.value(&entry.notes, ply), self.figures(&entry.notes, ply));
                let (mv, visit) = (parent.map(|_| entry.mv), entry.notes.visit);
                nodes.push(Node { parent, mv, ply, visit, is_on_best_line, value, figures, stones: Vec::new() });
            }
            first_above = first;
        }
        (0..nodes.len()).for_each(|index| self.look_at(&mut nodes, index));
        let queued = |Queued { line, bound, is_solved }| Queued { line, bound: self.said(bound, 0, false), is_solved };
        let step =
            |Step { queue, length }: Step<Score>| Step { queue: queue.into_iter().map(queued).collect(), length };
        let (steps, cut_at) =
            (trace.steps.into_iter().map(step).collect(), trace.is_cut_short.then_some(trace.deepest));
        Tree {
            title,
            mover: self.position.to_move(),
            is_root_max: true,
            view: self.view,
            nodes,
            visits: trace.visits,
            cut_at,
            steps,
        }
    }

    fn sign(&self, ply: u32) -> Score {
        match (self.view, ply % 2) {
            (View::Mover, _) | (View::Root, 0) | (View::Opponent, 1) => 1,
            _ => -1,
        }
    }

    fn said(&self, score: Score, ply: u32, is_game_over: bool) -> Figure {
        match score * self.sign(ply) {
            INFINITY => Figure::words("+∞"),
            score if score == -INFINITY => Figure::words("-∞"),
            score => self.knowledge.figure(score, self.is_exact || is_game_over),
        }
    }

    fn value(&self, notes: &Notes, ply: u32) -> Option<(Relation, Figure)> {
        let said = |score| self.said(score, ply, notes.is_game_over);
        let found = notes.score.map(|(relation, score)| (relation.times(self.sign(ply)), said(score)));
        notes.verdict.clone().map(|verdict| (Relation::Equal, verdict)).or(found)
    }

    fn figures(&self, notes: &Notes, ply: u32) -> Vec<(&'static str, Figure)> {
        // One player's alpha is the other's beta.
        let window = notes.window.map(|[alpha, beta]| if self.sign(ply) > 0 { [alpha, beta] } else { [beta, alpha] });
        let window =
            ["alpha", "beta"].into_iter().zip(window.into_iter().flatten().map(|end| self.said(end, ply, false)));
        let bound = notes.bound.map(|bound| ("bound", self.said(bound, 0, false)));
        window.chain(bound).chain(notes.figures.iter().cloned()).collect()
    }

    fn look_at(&mut self, nodes: &mut [Node], index: usize) {
        let upwards = std::iter::successors(Some(&nodes[index]), |node| Some(&nodes[node.parent?]));
        let line: Vec<Move> = upwards.filter_map(|node| node.mv).collect();
        line.iter().rev().for_each(|&mv| self.position.play(mv));
        let node = &mut nodes[index];
        node.stones = self.position.stones().collect();
        if let Some(score) = self.knowledge.given(self.position).filter(|_| node.value.is_none()) {
            node.value = Some((Relation::Equal, self.said(score, node.ply, true)));
        }
        line.iter().for_each(|_| self.position.undo());
    }
}
