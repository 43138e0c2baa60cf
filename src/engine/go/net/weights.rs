//! A network's weights, built in or from a file, and their packing for one board.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::grid::Size;
use crate::nn::{Model, Network, Precision, katago};
use crate::platform::Simd;

/// A model, and its network for the board on which it was last used.
pub struct Weights {
    model: Arc<Model>,
    ready: Mutex<Option<(Precision, Arc<Network>)>>,
}

impl From<Model> for Weights {
    fn from(model: Model) -> Weights {
        Weights { model: Arc::new(model), ready: Mutex::new(None) }
    }
}

impl Weights {
    pub fn embedded() -> &'static Weights {
        static WEIGHTS: OnceLock<Weights> = OnceLock::new();
        let file: &[u8] = include_bytes!("../../../../weights/go.bin.gz");
        WEIGHTS.get_or_init(|| katago::read(file).expect("a test reads the embedded weights").0.into())
    }

    pub fn network(&self, size: Size, precision: Precision) -> Arc<Network> {
        let mut ready = self.ready.lock().unwrap_or_else(PoisonError::into_inner);
        ready.take_if(|ready| (ready.0, ready.1.size()) != (precision, size));
        let pack = || (precision, Arc::new(Network::new(Arc::clone(&self.model), size, precision, Simd::chosen())));
        Arc::clone(&ready.get_or_insert_with(pack).1)
    }
}
