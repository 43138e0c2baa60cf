//! Counting a game: the ownership of points, and the final status of stones.
//!
//! Ownership is estimated `by_playouts` or `by_network`, and `final_status` reads the dead stones and sekis from it.

mod by_network;
mod by_playouts;
mod final_status;

use std::sync::Arc;

pub use by_network::by_network;
pub use by_playouts::by_playouts;
pub use final_status::FinalStatus;

use crate::engine::go::net::Evaluator;
use crate::grid::PointMap;
use crate::nn::Network;
use crate::rules::{Status, go};

const PLAYOUTS_TO_SCORE: u32 = 1000;

/// The status of every stone if the game ended now.
pub fn stone_status(position: &go::Board, network: Option<Arc<Network>>) -> PointMap<Status> {
    if !position.rule_set().removes_dead_stones() {
        return PointMap::filled(Status::Alive);
    }
    estimate(position, network).status()
}

/// How surely each point will be Black's, from -1 to 1.
pub fn ownership(position: &go::Board, network: Option<Arc<Network>>) -> PointMap<f32> {
    estimate(position, network).black_ownership
}

/// The same position always gets the same answer.
fn estimate(position: &go::Board, network: Option<Arc<Network>>) -> FinalStatus<'_> {
    match network {
        Some(network) => by_network(&mut Evaluator::new(network), position, || true),
        None => by_playouts(position, &position.into(), 0, |playouts| playouts < PLAYOUTS_TO_SCORE).0,
    }
}
