//! Life and death: the fate of a group with either player first.

mod dfpn;
#[cfg(test)]
mod exhaustive;
mod goal;
mod knowledge;
mod local_board;
mod local_search;
mod neighbourhood;
mod ordering;
mod proof;
#[cfg(test)]
mod random_regions;
mod region;
mod solver;
mod table;

pub use goal::Goal;
pub use region::Problem;
pub use solver::{Grade, Solver, with_solver};
pub use table::Table;

use std::sync::Arc;

use crate::engine::go::net::Evaluator;
use crate::grid::{Point, Size};
use crate::rules::Position;
use crate::nn::Network;
use crate::rules::go;
use crate::search::{Budget, Life};

#[inline(always)]
pub fn tune(index: usize, default: u32) -> u32 {
    static VALUES: std::sync::OnceLock<[Option<u32>; 64]> = std::sync::OnceLock::new();
    VALUES.get_or_init(|| std::array::from_fn(|i| std::env::var(format!("T{i}")).ok().map(|v| v.parse().unwrap())))[index]
        .unwrap_or(default)
}

pub fn life(
    position: &go::Board,
    target: Point,
    network: impl Fn(Size) -> Arc<Network>,
    budget: &Budget,
    bytes: usize,
) -> Life {
    if tune(41, 0) > 0 {
        let budget = Budget::starting_now(crate::search::Limits { nodes: Some(tune(41, 0).into()), ..Default::default() });
        let mut evaluator = Evaluator::new(network(position.size()));
        proof::prove(&Problem::enclosed(position, target).unwrap(), &mut evaluator, &budget, 32 << 20);
        eprintln!("COST {}", budget.nodes() + 300 * evaluator.evals);
        std::process::exit(0);
    }
    let prove = |problem| proof::prove(&problem, &mut Evaluator::new(network(position.size())), budget, bytes);
    let [attack, defend] = match Problem::enclosed(position, target).filter(|_| tune(44, 1) == 1).map(prove) {
        Some([Some(attack), Some(defend)]) => [attack, defend],
        _ => {
            let neighbourhood = neighbourhood::Neighbourhood::new(position, target);
            let mut evaluator = Evaluator::new(network(neighbourhood.position.size()));
            let mut search = local_search::LocalSearch::new(&neighbourhood, &mut evaluator);
            search.run(&mut budget.meter(1), bytes);
            search.readings()
        }
    };
    Life { attack, defend }
}
