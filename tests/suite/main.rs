//! Tests of the built program. Those marked `#[ignore]` need outside programs or data, and `.ci/full` runs them.

mod convert;
mod data;
mod downloads;
mod layers;
mod library;
mod methods;
mod overwriting;
mod peers;
mod process;
mod records;
#[cfg(unix)]
mod referee;
mod released_api;
mod review;
mod support;
mod training;
mod trees;
