//! A tree as JSON, in the format `papan-tree` 1. `docs/trees.md` lists its fields.

use serde_json::{Map, Value, json};

use super::{Drawing, is_max};
use crate::grid::Move;
use crate::search::textbook::{Figure, Node, Queued, Relation, Step, Tree, View};

fn figure(figure: &Figure) -> Value {
    json!({ "number": figure.number, "text": figure.text })
}

pub fn draw(drawing: &Drawing) -> String {
    format!("{}\n", value(drawing, &|mv| drawing.name(mv)))
}

pub fn value(drawing: &Drawing, name: &dyn Fn(Move) -> String) -> Value {
    let whole = drawing.game.map(super::Frame::whole);
    let node = |tree: &Tree, node: &Node| {
        let relation = node.value.as_ref().map(|(relation, _)| match relation {
            Relation::Equal => "=",
            Relation::AtLeast => ">=",
            Relation::AtMost => "<=",
        });
        let figures: Map<_, _> = node.figures.iter().map(|(name, value)| (name.to_string(), figure(value))).collect();
        json!({
            "parent": node.parent,
            "move": node.mv.map(name),
            "ply": node.ply,
            "level": if is_max(tree, node.ply) { "max" } else { "min" },
            "visit": node.visit,
            "best": node.is_on_best_line,
            "relation": relation,
            "value": node.value.as_ref().map(|(_, value)| figure(value)),
            "figures": figures,
            "board": whole.as_ref().map(|frame| frame.diagram(&node.stones)),
        })
    };
    let entry = |Queued { line, bound, is_solved }: &Queued<Figure>| {
        let line: Vec<String> = line.iter().map(|&mv| name(mv)).collect();
        json!({ "line": line, "bound": figure(bound), "solved": is_solved })
    };
    let step =
        |step: &Step<Figure>| json!({ "queue": Vec::from_iter(step.queue.iter().map(entry)), "length": step.length });
    let tree = |tree: &Tree| {
        json!({
            "title": tree.title,
            "view": if tree.view == View::Mover { "mover" } else { "max" },
            "visits": tree.visits,
            "cut_at": tree.cut_at,
            "nodes": Vec::from_iter(tree.nodes.iter().map(|each| node(tree, each))),
            "steps": Vec::from_iter(tree.steps.iter().map(step)),
        })
    };
    json!({
        "format": "papan-tree",
        "version": 1,
        "method": drawing.method.to_string(),
        "game": drawing.game.map(|game| game.rules().kind().to_string()),
        "trees": Vec::from_iter(drawing.trees.iter().map(tree)),
    })
}
