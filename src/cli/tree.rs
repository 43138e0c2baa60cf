//! `papan tree`: a textbook search on a tree that is typed as nested lists.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::Args;

use crate::drawing::Drawing;
use crate::engine::{Method, search_exercise};
use crate::grid::Color;
use crate::rules::Position;
use crate::search::textbook::exercise::{Exercise, Leaves, branch_number};

#[derive(Args)]
pub struct TreeArgs {
    /// The leaves' values for MAX, in nested lists such as '[[3, 5], [6, 9]]'. Branches are tried from the left
    #[arg(value_name = "LISTS", required = true, allow_negative_numbers = true)]
    lists: Vec<String>,
    /// minimax, negamax, alphabeta, bnb or mcts, for which a leaf above zero is a win of MAX's
    #[arg(long, default_value = "alphabeta")]
    method: Method,
    /// MIN moves at the root
    #[arg(long)]
    min: bool,
    /// The playouts of mcts
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    nodes: u64,
    /// Draw the search: as SVG or JSON by the file's name, or else as Graphviz DOT
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,
    /// Draw no more of the tree than this
    #[arg(long, value_name = "PLIES", value_parser = clap::value_parser!(u32).range(1..))]
    tree_depth: Option<u32>,
    /// Replace that file even if papan did not write it, or it was edited since
    #[arg(long, alias = "force")]
    overwrite: bool,
}

impl TreeArgs {
    pub fn run(self) -> Result<()> {
        let mut exercise: Exercise = self.lists.join(" ").parse()?;
        exercise.set_to_move(if self.min { Color::White } else { Color::Black });
        let leaves = Leaves::of(&exercise);
        let Some(analysis) =
            search_exercise(self.method, &exercise, &leaves, self.nodes, self.tree_depth.unwrap_or(Exercise::DEPTH))
        else {
            bail!("{} needs a board; minimax, negamax, alphabeta, bnb and mcts do not", self.method);
        };
        if let Some(path) = &self.tree {
            let picture = Drawing { method: self.method, game: None, trees: &analysis.trees };
            picture
                .write(path, &[], self.overwrite)
                .with_context(|| format!("--tree: cannot write {}", path.display()))?;
        }
        let (tree, best) = analysis.trees.first().zip(analysis.best()).context("the search found no move")?;
        let mut lines = vec![format!("best branch: {}", branch_number(best.mv))];
        if self.method == Method::Mcts {
            lines.insert(0, format!("win rate for {}: {}", if self.min { "MIN" } else { "MAX" }, best.value));
        } else {
            let value = tree.nodes[0].value.as_ref().and_then(|(_, figure)| figure.number).unwrap_or_default();
            let for_max = if self.min && self.method == Method::Negamax { -value } else { value };
            let list = |values: Vec<f64>| values.iter().map(|value| format!(" {value}")).collect::<String>();
            let [visited, others] = leaves.visited_and_not(&exercise).map(list);
            lines.insert(0, format!("value: {}", for_max + 0.0));
            lines.push(format!("nodes visited: {} of {}", analysis.nodes, exercise.node_count()));
            lines.push(format!("leaves visited:{visited}"));
            lines.push(format!("leaves not visited:{}", if others.is_empty() { " none" } else { &others }));
        }
        Ok(writeln!(io::stdout(), "{}", lines.join("\n"))?)
    }
}
