//! A small search's tree, drawn in Graphviz's DOT language.

use std::fmt::Display;

use crate::grid::Move;

/// Beyond this, a picture is unreadable.
const MOST_NODES: usize = 2000;

struct Node {
    parent: usize,
    mv: Move,
    label: String,
    skipped: bool,
}

/// Empty when tracing is off, and then every call does nothing.
pub struct Trace {
    nodes: Vec<Node>,
    overflowed: bool,
}

impl Trace {
    pub const ROOT: usize = 0;
    /// A node that is not recorded.
    pub const NOWHERE: usize = usize::MAX;

    pub fn new(on: bool) -> Trace {
        let root = Node { parent: Trace::NOWHERE, mv: Move::Pass, label: "root".to_owned(), skipped: false };
        Trace { nodes: Vec::from_iter(on.then_some(root)), overflowed: false }
    }

    /// Starts afresh, and returns the tree so far.
    pub fn restart(&mut self) -> Trace {
        std::mem::replace(self, Trace::new(!self.nodes.is_empty()))
    }

    pub fn add(&mut self, parent: usize, mv: Move) -> usize {
        self.overflowed |= self.nodes.len() == MOST_NODES;
        if parent >= self.nodes.len() || self.overflowed {
            return Trace::NOWHERE;
        }
        self.nodes.push(Node { parent, mv, label: String::new(), skipped: false });
        self.nodes.len() - 1
    }

    pub fn add_skipped(&mut self, parent: usize, moves: &[Move]) {
        for &mv in if self.nodes.is_empty() { &[] } else { moves } {
            let node = self.add(parent, mv);
            self.nodes.get_mut(node).into_iter().for_each(|node| node.skipped = true);
        }
    }

    pub fn label(&mut self, node: usize, text: impl Display) {
        if let Some(node) = self.nodes.get_mut(node) {
            node.label = text.to_string();
        }
    }

    /// The root's player moves from boxes and the opponent from ellipses. A move that was cut off is dashed and red.
    pub fn to_dot(&self) -> Option<String> {
        self.nodes.first()?;
        let mut lines = vec!["digraph search {".to_owned(), "  ordering=out;".to_owned()];
        if self.overflowed {
            lines.push(format!("  label=\"Only the first {MOST_NODES} nodes are shown\";"));
        }
        let mut own_turn = Vec::new();
        for (id, Node { parent, mv, label, skipped }) in self.nodes.iter().enumerate() {
            own_turn.push(own_turn.get(*parent).is_none_or(|own: &bool| !own));
            let shape = if own_turn[id] { "box" } else { "ellipse" };
            // A best-first search may make a node and never come to it.
            let (label, style) =
                if *skipped || label.is_empty() { ("cut", ", style=dashed, color=red") } else { (label.as_str(), "") };
            lines.push(format!("  n{id} [label=\"{label}\", shape={shape}{style}];"));
            lines.extend((id != Trace::ROOT).then(|| format!("  n{parent} -> n{id} [label=\"{mv}\"{style}];")));
        }
        Some(lines.join("\n") + "\n}\n")
    }
}
