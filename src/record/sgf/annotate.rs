//! Adding annotations to an SGF record while keeping all that it has: every property, comment and variation.

use super::game::mover;
use super::write::escape;
use super::{Tree, find_start, has_pass, letters};
use crate::grid::Move;
use crate::record::source::{Problem, Source};
use crate::rules::{Rules, Turn};

/// What is said about one move.
pub struct Annotation {
    pub comment: String,
    /// A variation to offer in its place, or none.
    pub better: Vec<Turn>,
}

#[derive(Default)]
struct Node {
    /// Each name with its values, brackets and escapes included.
    properties: Vec<(String, String)>,
    has_move: bool,
    children: Vec<usize>,
}

struct Nodes(Vec<Node>);

impl Nodes {
    fn add(&mut self, parent: Option<usize>) -> usize {
        let node = self.0.len();
        self.0.push(Node::default());
        parent.into_iter().for_each(|parent| self.0[parent].children.push(node));
        node
    }

    /// A copy of a tree in which each move has a node of its own, below the root.
    fn of(tree: &Tree) -> Nodes {
        let mut nodes = Nodes(Vec::new());
        let mut last_part = Vec::new();
        for (parent, properties) in tree.nodes() {
            let first = nodes.add(parent.map(|parent| last_part[parent]));
            let mut node = first;
            for property in properties.filter(|property| property.name() != "CA") {
                let is_move = mover(property).is_some();
                if is_move && (node == 0 || nodes.0[node].has_move) {
                    node = nodes.add(Some(node));
                }
                let home = &mut nodes.0[if is_move { node } else { first }];
                home.has_move |= is_move;
                home.properties.push((
                    property.name().into_owned(),
                    property.values().map(|value| format!("[{value}]")).collect(),
                ));
            }
            last_part.push(node);
        }
        if nodes.0.is_empty() {
            nodes.add(None);
        }
        nodes.0[0].properties.insert(0, ("CA".to_owned(), "[UTF-8]".to_owned()));
        nodes
    }

    fn comment(&mut self, node: usize, text: &str) {
        let properties = &mut self.0[node].properties;
        let text = escape(text, true);
        match properties.iter_mut().find(|(name, _)| name == "C") {
            Some((_, old)) => old.insert_str(old.len() - 1, &format!("\n\n{text}")),
            None => properties.push(("C".to_owned(), format!("[{text}]"))),
        }
    }

    fn write(&self) -> String {
        // `None` closes a bracket, and a flag says whether the node opens one.
        let mut text = String::new();
        let mut stack = vec![None, Some((0, true))];
        while let Some(next) = stack.pop() {
            let Some((node, opens)) = next else {
                text.push(')');
                continue;
            };
            let Node { properties, children, .. } = &self.0[node];
            text += if node == 0 {
                "(;"
            } else if opens {
                "\n(;"
            } else {
                "\n;"
            };
            text.extend(properties.iter().flat_map(|(name, values)| [name.as_str(), values]));
            for &child in children.iter().rev() {
                stack.extend((children.len() > 1).then_some(None));
                stack.push(Some((child, children.len() > 1)));
            }
        }
        text + "\n"
    }
}

/// The text's first game with annotations on the last moves of its main line, one each, and then any later games.
pub fn annotate(text: &str, rules: Rules, annotations: &[Annotation]) -> Result<String, Problem> {
    let start = find_start(text).unwrap_or(0);
    let mut nodes = Nodes::of(&Tree::parse(&mut Source::new(text), start)?);
    let main_line: Vec<usize> =
        std::iter::successors(Some(0), |&node| nodes.0[node].children.first().copied()).collect();
    let moves: Vec<(usize, usize)> =
        main_line.windows(2).filter(|pair| nodes.0[pair[1]].has_move).map(|pair| (pair[0], pair[1])).collect();
    for (&(parent, node), annotation) in moves.iter().rev().zip(annotations.iter().rev()) {
        nodes.comment(node, &annotation.comment);
        let mut last = parent;
        for &Turn { color, mv } in &annotation.better {
            let value = match mv {
                Move::Place(point) => letters(rules, point),
                Move::Pass if has_pass(rules) => String::new(),
                Move::Pass => continue,
            };
            let added = nodes.add(Some(last));
            nodes.0[added].properties.push((color.letter().to_string(), format!("[{value}]")));
            if last == parent {
                nodes.comment(added, "papan prefers this.");
            }
            last = added;
        }
    }
    let rest = &text[start + Tree::length(&text[start..]).unwrap_or(text.len() - start)..];
    Ok(nodes.write() + find_start(rest).map_or("", |next| &rest[next..]))
}
