//! Life and death: the fate of a group with either player first.
//!
//! `region` finds the points that matter. If walls enclose them, `proof` has the `solver` play the games of `goal` by
//! `dfpn` on a `local_board`. If not, `local_search` gives a likely answer from the group's `neighbourhood`.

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
use crate::nn::Network;
use crate::rules::{Position, go};
use crate::search::{Budget, Life};

/// The share of the time after which a proof gives way to the local search, in a region that may well be proven, and in
/// one with more empty points than that.
const SHARE_FOR_PROOF: [f64; 2] = [0.92, 0.3];
const MOST_EMPTY_TO_EXPECT_PROOF: usize = 40;

/// The fate of the group on `target`, by a proof if it is enclosed and time allows. `network` gives one for a size.
pub fn life(
    position: &go::Board,
    target: Point,
    network: impl Fn(Size) -> Arc<Network>,
    budget: &Budget,
    bytes: usize,
) -> Life {
    let prove = |problem: Problem| {
        let share = SHARE_FOR_PROOF[usize::from(problem.empty_points() > MOST_EMPTY_TO_EXPECT_PROOF)];
        let part = budget.part(|time| time.most.mul_f64(share), budget.limits.nodes);
        let readings = proof::prove(&problem, &mut Evaluator::new(network(position.size())), &part, bytes);
        budget.meter(1).add(part.nodes());
        readings
    };
    let [attack, defend] = match Problem::enclosed(position, target).map(prove).unwrap_or_default() {
        [Some(attack), Some(defend)] => [attack, defend],
        [attack, defend] => {
            let neighbourhood = neighbourhood::Neighbourhood::new(position, target);
            let mut evaluator = Evaluator::new(network(neighbourhood.position.size()));
            let mut search = local_search::LocalSearch::new(&neighbourhood, &mut evaluator);
            search.run(&mut budget.meter(1), bytes);
            let [likely_attack, likely_defend] = search.readings();
            [attack.unwrap_or(likely_attack), defend.unwrap_or(likely_defend)]
        }
    };
    Life { attack, defend }
}
