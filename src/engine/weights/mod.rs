//! Trained weights: the `file` that holds them, and the option `net` that names one.

mod file;
mod net;

pub use file::WeightsFile;
pub use net::Net;
