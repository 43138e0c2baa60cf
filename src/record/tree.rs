//! The tree of a record: its moves and variations, with all else that each node says.
//!
//! Whatever is not a move is kept as SGF's properties, in SGF's text, so nothing that another program wrote is lost.
//! Nodes lie in an arena and nothing recurses, so a tree may be of any depth.

use std::iter::successors;

use super::sgf::{Property, escape, properties};
use crate::rules::Turn;

/// Nodes are numbered in the order in which they were added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    pub const ROOT: NodeId = NodeId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The root is nobody's child or sibling, so in those places it stands for none.
    fn unless_root(self) -> Option<NodeId> {
        Some(self).filter(|&node| node != NodeId::ROOT)
    }
}

#[derive(Clone, Debug, Default)]
struct Node {
    parent: NodeId,
    first_child: NodeId,
    last_child: NodeId,
    next_sibling: NodeId,
    turn: Option<Turn>,
    /// Each name occurs once.
    properties: Box<str>,
}

/// The root has no move, and nor has a node that sets stones up.
#[derive(Clone, Debug)]
pub struct Tree(Vec<Node>);

impl Tree {
    pub fn new() -> Tree {
        Tree(vec![Node::default()])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a last child.
    pub fn add(&mut self, parent: NodeId, turn: Option<Turn>) -> NodeId {
        let node = NodeId(self.0.len() as u32);
        self.0.push(Node { parent, turn, ..Node::default() });
        match std::mem::replace(&mut self.0[parent.index()].last_child, node).unless_root() {
            Some(sibling) => self.0[sibling.index()].next_sibling = node,
            None => self.0[parent.index()].first_child = node,
        }
        node
    }

    /// Removes the node that was added last, which has no children.
    pub fn remove_newest(&mut self) {
        if let Some(node) = NodeId(self.0.len() as u32 - 1).unless_root() {
            self.unlink(node);
            self.0.pop();
        }
    }

    /// Takes a node from its parent's children. It stays in the arena, so that no other node's number changes.
    pub fn unlink(&mut self, node: NodeId) {
        let Some(parent) = self.parent(node) else { return };
        let before = self.children(parent).take_while(|&child| child != node).last();
        let after = std::mem::take(&mut self.0[node.index()].next_sibling);
        match before {
            Some(sibling) => self.0[sibling.index()].next_sibling = after,
            None => self.0[parent.index()].first_child = after,
        }
        if after == NodeId::ROOT {
            self.0[parent.index()].last_child = before.unwrap_or_default();
        }
    }

    /// Makes a node its parent's first child.
    pub fn put_first(&mut self, node: NodeId) {
        if let Some(parent) = self.parent(node).filter(|parent| self.0[parent.index()].first_child != node) {
            self.unlink(node);
            self.0[node.index()].next_sibling = std::mem::replace(&mut self.0[parent.index()].first_child, node);
        }
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        node.unless_root().map(|node| self.0[node.index()].parent)
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.0[node.index()].first_child.unless_root(), |child| {
            self.0[child.index()].next_sibling.unless_root()
        })
    }

    /// The node, and then those above it.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| self.parent(node))
    }

    /// From the root to the node.
    pub fn path(&self, node: NodeId) -> Vec<NodeId> {
        let mut path: Vec<NodeId> = self.ancestors(node).collect();
        path.reverse();
        path
    }

    /// The node, and then every first child.
    pub fn main_line(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        successors(Some(node), |&node| self.children(node).next())
    }

    pub fn turn(&self, node: NodeId) -> Option<Turn> {
        self.0[node.index()].turn
    }

    /// As SGF.
    pub fn text(&self, node: NodeId) -> &str {
        &self.0[node.index()].properties
    }

    pub fn set_text(&mut self, node: NodeId, properties: String) {
        self.0[node.index()].properties = properties.into();
    }

    pub fn find(&self, node: NodeId, name: &str) -> Option<Property<'_>> {
        properties(self.text(node)).find(|property| property.name() == name)
    }

    pub fn has_any(&self, node: NodeId, names: &[&str]) -> bool {
        properties(self.text(node)).any(|property| names.contains(&&*property.name()))
    }

    /// Gives a property one value, which may be any text. An empty one takes the property out.
    pub fn set(&mut self, node: NodeId, name: &str, value: &str) {
        let others = properties(self.text(node)).filter(|property| property.name() != name);
        let mut text: String = others.map(|property| property.text).collect();
        if !value.is_empty() {
            text += &format!("{name}[{}]", escape(value, matches!(name, "C" | "GC")));
        }
        self.set_text(node, text);
    }

    pub fn comment(&self, node: NodeId) -> String {
        self.find(node, "C").map(Property::formatted_text).unwrap_or_default()
    }

    /// Adds a paragraph to a node's comment.
    pub fn add_comment(&mut self, node: NodeId, text: &str) {
        let old = self.comment(node);
        let gap = if old.is_empty() || text.is_empty() { "" } else { "\n\n" };
        self.set(node, "C", &format!("{old}{gap}{text}"));
    }
}
