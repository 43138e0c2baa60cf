//! The two engines. Each sets up the tree search with its guide, and leaves passing and resigning to `passing`.

mod net;
mod rave;
mod root;
#[cfg(test)]
mod tests;

pub use net::NetEngine;
pub use rave::RaveEngine;
