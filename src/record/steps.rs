//! A record as its readers see it: a tree of steps, each of which is a move, a setup or an act of the opening.
//! The nodes between them, which only have comments or marks, belong to the step before.

use std::collections::BTreeMap;

use super::sgf::{STONES, properties, rectangle};
use super::{NodeId, Record};
use crate::grid::{Point, keys};
use crate::rules::Turn;

/// SGF's properties that mark points.
const SHAPES: [(&str, &str); 4] = [("CR", "○"), ("MA", "×"), ("SQ", "□"), ("TR", "△")];
const LONGEST_LABEL: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub node: NodeId,
    /// Its place in the list of steps. The root is its own parent.
    pub parent: usize,
    pub turn: Option<Turn>,
}

impl Record {
    /// The root and every step, each before its variations, the main line first.
    pub fn steps(&self) -> Vec<Step> {
        let (mut steps, mut open) = (Vec::new(), vec![(NodeId::ROOT, 0)]);
        while let Some((node, mut parent)) = open.pop() {
            if node == NodeId::ROOT || self.is_step(node) {
                steps.push(Step { node, parent, turn: self.tree.turn(node) });
                parent = steps.len() - 1;
            }
            let first = open.len();
            open.extend(self.tree.children(node).map(|child| (child, parent)));
            open[first..].reverse();
        }
        steps
    }

    /// The root and the steps that lead to a node.
    pub fn steps_to(&self, end: NodeId) -> Vec<Step> {
        let nodes = self.tree.path(end).into_iter().filter(|&node| node == NodeId::ROOT || self.is_step(node));
        let step =
            |(index, node): (usize, _)| Step { node, parent: index.saturating_sub(1), turn: self.tree.turn(node) };
        nodes.enumerate().map(step).collect()
    }

    /// Whether a node lies on the path to another, or is that one.
    pub fn leads_to(&self, node: NodeId, end: NodeId) -> bool {
        self.tree.ancestors(end).any(|above| above == node)
    }

    /// The end of the main line from a node, as far as it is legal.
    pub fn line_end(&self, from: NodeId) -> NodeId {
        let mut walk = self.walk();
        let line = self.tree.path(from).into_iter().chain(self.tree.main_line(from).skip(1));
        let legal: Vec<NodeId> = line.take_while(|&node| walk.visit(node).is_ok()).collect();
        match legal.last() {
            Some(&last) if walk.stop_at(last).is_ok() => last,
            // A setup is judged only when it is complete.
            _ => legal.into_iter().rfind(|&node| self.tree.turn(node).is_some()).unwrap_or_default(),
        }
    }

    /// A hash of what a step does to the position.
    pub fn step_key(&self, step: Step) -> u64 {
        let setups = properties(self.tree.text(step.node)).filter(|property| STONES.contains(&&*property.name()));
        let of_move = step.turn.map_or(0, |turn| keys::stone(turn.color, turn.mv.packed()));
        setups.fold(of_move, |key, property| key ^ keys::digest(property.text.as_bytes()))
    }

    pub fn has_comment(&self, step: NodeId) -> bool {
        self.commenting_nodes(step).into_iter().any(|node| self.tree.has_any(node, &["C"]))
    }

    /// The labels and shapes that the record puts on the present position. What cannot be read is left out.
    pub fn markup(&self) -> Vec<(Point, String)> {
        let (rules, mut marks) = (self.game().rules(), BTreeMap::new());
        for property in
            self.commenting_nodes(self.anchor()).into_iter().flat_map(|node| properties(self.tree.text(node)))
        {
            let name = property.name();
            let shape = SHAPES.iter().find(|shape| shape.0 == name).map(|shape| shape.1);
            for value in property.values().filter(|_| shape.is_some() || name == "LB").take(Point::INDICES) {
                let Some((place, text)) = shape.map(|shape| (value, shape)).or(value.split_once(':')) else { continue };
                let Ok([a, b]) = rectangle(rules, place.trim()) else { continue };
                let is_between =
                    |of: fn(Point) -> usize, point| (of(a).min(of(b))..=of(a).max(of(b))).contains(&of(point));
                let points =
                    rules.size().points().filter(|&it| is_between(Point::row, it) && is_between(Point::column, it));
                marks.extend(
                    points.map(|point| (point, text.chars().filter(|&c| c != '\\').take(LONGEST_LABEL).collect())),
                );
            }
        }
        marks.into_iter().collect()
    }
}
