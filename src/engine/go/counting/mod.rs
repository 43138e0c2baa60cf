//! Counting a game: the ownership of points, and the final status of stones.
//!
//! Ownership is estimated `by_playouts` or `by_network`, `reading` corrects it wherever the solver can, and
//! `final_status` makes a count of it.

mod by_network;
mod by_playouts;
mod final_status;
mod protective;
mod reading;

use std::sync::Arc;

pub use by_network::by_network;
pub use by_playouts::by_playouts;
pub use final_status::FinalStatus;
pub use reading::{NODES_TO_READ, read};

use crate::engine::go::net::Evaluator;
use crate::grid::PointMap;
use crate::nn::Network;
use crate::rules::{Count, go};
use crate::search::{Budget, Limits};

const PLAYOUTS_TO_SCORE: u32 = 1000;

/// The count if the game ended now.
pub fn count(position: &go::Board, network: Option<Arc<Network>>) -> Count {
    if position.rule_set().counts_as_it_stands() {
        return FinalStatus::blank(position).count();
    }
    final_status(position, network).count()
}

/// How surely each point will be Black's, from -1 to 1.
pub fn ownership(position: &go::Board, network: Option<Arc<Network>>) -> PointMap<f32> {
    final_status(position, network).black_ownership
}

/// The same position always gets the same answer.
fn final_status(position: &go::Board, network: Option<Arc<Network>>) -> FinalStatus<'_> {
    let estimate = match network {
        Some(network) => by_network(&mut Evaluator::new(network), position, || true),
        None => by_playouts(position, &position.into(), 0, |playouts| playouts < PLAYOUTS_TO_SCORE).0,
    };
    read(estimate, &Budget::starting_now(Limits { nodes: Some(NODES_TO_READ), ..Limits::default() }))
}
