//! A tree in Graphviz's DOT language. MAX moves from square boxes, and MIN from round ones.

use super::{Drawing, figure_lines, is_max, value_text, visit_text};

/// No text here is a user's, or has a quote or a backslash.
pub fn draw(drawing: &Drawing) -> String {
    let frame = drawing.frame();
    let mut lines =
        ["digraph search {", "  ordering=out;", "  node [shape=box, fontname=Courier];"].map(str::to_owned).to_vec();
    let mut first = 0;
    for (number, tree) in drawing.trees.iter().enumerate() {
        let caption = [drawing.caption(tree), drawing.queues(tree)].concat().join("\\l\" +\n    \"");
        lines.push(format!("  subgraph cluster_{number} {{\n    label=\"{caption}\\l\"; labeljust=l;"));
        for (id, node) in (first..).zip(&tree.nodes) {
            let (level, corners) = if is_max(tree, node.ply) { ("MAX", "solid") } else { ("MIN", "rounded") };
            let heading = format!("{level} {}", visit_text(node));
            let board = frame.iter().flat_map(|frame| frame.diagram(&node.stones));
            let label: Vec<String> =
                [heading].into_iter().chain(board).chain(value_text(node)).chain(figure_lines(node)).collect();
            let (outline, edge) = match (node.visit, node.is_on_best_line) {
                (None, _) => (format!("style=\"{corners},dashed\", color=red"), ", style=dashed, color=red"),
                (_, true) => (format!("style={corners}, penwidth=3, color=blue"), ", penwidth=3, color=blue"),
                (_, false) => (format!("style={corners}"), ""),
            };
            lines.push(format!("    n{id} [label=\"{}\", {outline}];", label.join("\\n")));
            if let Some((parent, mv)) = node.parent.zip(node.mv) {
                lines.push(format!("    n{} -> n{id} [label=\"{}\"{edge}];", first + parent, drawing.name(mv)));
            }
        }
        lines.push("  }".to_owned());
        first += tree.nodes.len();
    }
    lines.join("\n") + "\n}\n"
}
