//! One search's figures, or the mean of several.

use anyhow::{Context as _, Result};

use crate::analyzer::{Query, Question};
use crate::engine::Method;
use crate::session::Session;

pub struct Row {
    /// From 1. A mean has none.
    pub position: Option<usize>,
    pub method: Method,
    /// The depth that was asked for. A search may end sooner.
    pub limit: Option<u32>,
    /// The move, its value and the depth that was reached.
    found: [String; 3],
    pub nodes: f64,
    pub seconds: f64,
    pub branching: Option<f64>,
}

impl Row {
    pub const HEADING: [&str; 9] =
        ["position", "method", "move", "value", "depth", "nodes", "seconds", "limit", "branching"];

    /// No search learns from another.
    pub fn search(session: &mut Session, position: usize, method: Method, limit: Option<u32>) -> Result<Row> {
        let mut query = Query { repeatable: true, ..session.query(Question::Move, session.game().to_move()) };
        (query.settings.method, query.settings.depth) = (method, limit);
        let found = ["pass", "game over", "0"].map(str::to_owned);
        let row = Row { position: Some(position), method, limit, found, nodes: 0.0, seconds: 0.0, branching: None };
        if !query.has_moves() {
            return Ok(row);
        }
        let analysis = session.ask(query)?;
        let best = analysis.best().context("the search found no move")?;
        let counts_playouts = matches!(method, Method::Mcts | Method::Rave) || analysis.evals.is_some();
        let has_tree = analysis.depth > 0 && !counts_playouts && method != Method::Random;
        Ok(Row {
            found: [best.mv.to_string(), best.value.to_string(), analysis.depth.to_string()],
            nodes: analysis.nodes as f64,
            seconds: session.last_answer().time.as_secs_f64(),
            branching: has_tree.then(|| effective_branching_factor(analysis.nodes as f64, analysis.depth)),
            ..row
        })
    }

    pub fn cells(&self) -> [String; 9] {
        let [mv, value, depth] = self.found.clone();
        [
            self.position.map_or("mean".to_owned(), |number| number.to_string()),
            self.method.to_string(),
            mv,
            value,
            depth,
            format!("{:.0}", self.nodes),
            format!("{:.6}", self.seconds),
            self.limit.map(|limit| limit.to_string()).unwrap_or_default(),
            self.branching.map(|factor| format!("{factor:.2}")).unwrap_or_default(),
        ]
    }
}

/// Over the positions that have a move, for each method and limit.
pub fn means(rows: &[Row]) -> Vec<Row> {
    let kind = |row: &&Row| (row.method as usize, row.limit);
    let mut searched: Vec<&Row> = rows.iter().filter(|row| row.nodes > 0.0).collect();
    searched.sort_by_key(kind);
    let mean_of = |alike: &[&Row]| {
        let mean = |of: fn(&Row) -> Option<f64>| {
            let values: Vec<f64> = alike.iter().filter_map(|row| of(row)).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let [nodes, seconds] =
            [mean(|row| Some(row.nodes)), mean(|row| Some(row.seconds))].map(Option::unwrap_or_default);
        Row {
            position: None,
            found: Default::default(),
            nodes,
            seconds,
            branching: mean(|row| row.branching),
            ..*alike[0]
        }
    };
    searched.chunk_by(|a, b| kind(a) == kind(b)).map(mean_of).collect()
}

/// The `b` of a uniform tree with as many nodes: `nodes = 1 + b + ... + b^depth` (Nilsson, 1980). Found by bisection.
fn effective_branching_factor(nodes: f64, depth: u32) -> f64 {
    let (mut low, mut high) = (0.0, nodes);
    for _ in 0..100 {
        let factor = (low + high) / 2.0;
        *(if (0..depth).fold(1.0, |below, _| 1.0 + factor * below) < nodes { &mut low } else { &mut high }) = factor;
    }
    low
}

#[cfg(test)]
mod tests {
    use super::effective_branching_factor;

    #[test]
    fn a_uniform_tree_has_its_own_branching_factor() {
        for (nodes, depth, factor) in [(15.0, 3, 2.0), (10.0, 1, 9.0), (1001.0, 1000, 1.0), (111_111.0, 5, 10.0)] {
            assert!((effective_branching_factor(nodes, depth) - factor).abs() < 1e-9);
        }
    }
}
