//! All that training gives the engine for one kind of board, and its file.
//!
//! The file's numbers begin with the [`ErrorModel`]. In the kind `othello-terms` the [`TermWeights`] follow them. The
//! rest of an `othello-nnue` is as [`nnue::weights`] says. In `othello-network` the narrow network's output layers
//! follow, and the bytes are its feature embeddings.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::evaluation::{Evaluator, TermEvaluator, TermWeights, evaluate};
use super::network::{Network, OutputLayer};
use super::nnue::features::Families;
use super::nnue::{self, Nnue};
use super::patterns::Patterns;
use super::probcut::ErrorModel;
use super::terms::{HEURISTIC, TERMS};
use crate::engine::weights::{WeightsError, WeightsFile};
use crate::grid::{Size, Wide};
use crate::rules::Position;
use crate::rules::othello::{Board, Discs, Geometry, Large, Portable, Small};
use crate::search::Score;

pub enum Weights {
    Nnue(Box<Nnue>),
    Network(Box<Network>),
    Terms(Box<TermWeights>),
}

pub struct Model {
    /// The size that it was trained on.
    pub size: Size,
    pub errors: ErrorModel,
    pub weights: Weights,
}

impl Model {
    /// The model inside the program for a size.
    pub fn embedded(size: Size) -> Arc<Model> {
        static MODELS: [OnceLock<Arc<Model>>; 3] = [const { OnceLock::new() }; 3];
        let (model, bytes): (_, &[u8]) = match size.width() {
            6 => (&MODELS[0], include_bytes!("../../../weights/othello-6.weights")),
            8 => (&MODELS[1], include_bytes!("../../../weights/othello-8.weights")),
            _ => (&MODELS[2], include_bytes!("../../../weights/othello-12.weights")),
        };
        let decode = || Model::from_file(WeightsFile::decode(Cow::Borrowed(bytes))?);
        Arc::clone(model.get_or_init(|| Arc::new(decode().expect("a test reads the embedded weights"))))
    }

    /// Where training starts: the heuristic weights, which play any size.
    pub fn untrained(size: Size) -> Model {
        let weights = Weights::Terms(Box::new(TermWeights([HEURISTIC; TermWeights::STAGES])));
        Model { size, errors: ErrorModel::GUESS, weights }
    }

    /// A network belongs to one size; terms serve all that have no patterns for a network.
    pub fn suits(&self, size: Size) -> bool {
        self.size == size || !(Families::exist_for(self.size) || Families::exist_for(size))
    }

    /// The evaluation of one position, from scratch.
    pub fn evaluate(&self, board: &Board) -> Score {
        fn afresh<G: Geometry>(geometry: G, evaluator: impl Evaluator<G::Bits>, discs: Discs<G::Bits>) -> Score {
            let moves = Discs { own: geometry.moves(discs), other: geometry.moves(discs.passed()) };
            evaluate(&geometry, evaluator, discs, &evaluator.features(discs), moves)
        }
        let size = board.size();
        match &self.weights {
            Weights::Nnue(nnue) => afresh(Small::new(Portable, size), nnue.with(Portable), board.discs()),
            Weights::Network(network) => afresh(Small::new(Portable, size), &**network, board.discs()),
            Weights::Terms(weights) => {
                afresh(Large::<Wide<9>>::new(size), &TermEvaluator::new(weights, size), board.discs())
            }
        }
    }

    pub fn from_file(file: WeightsFile) -> Result<Model, WeightsError> {
        let WeightsFile { kind, size, numbers, bytes } = file;
        let misfit = || WeightsError::Shape { kind: kind.clone(), size };
        let (errors, rest) = numbers.split_first_chunk().ok_or_else(misfit)?;
        let weights = match kind.as_str() {
            "othello-nnue" => {
                let weights = nnue::weights::Weights::decode(size, rest, bytes).ok_or_else(misfit)?;
                Weights::Nnue(Box::new(Nnue::new(size, weights)))
            }
            "othello-network" if Families::exist_for(size) && rest.len() % OutputLayer::NUMBERS == 0 => {
                let output_layers = rest.as_chunks().0.iter().copied().map(OutputLayer::from_numbers).collect();
                Weights::Network(Box::new(
                    Network::new(size, Patterns::new(size), bytes, output_layers).ok_or_else(misfit)?,
                ))
            }
            "othello-terms" if bytes.is_empty() && rest.len() % TERMS == 0 => {
                Weights::Terms(Box::new(TermWeights(rest.as_chunks().0.try_into().map_err(|_| misfit())?)))
            }
            _ => return Err(misfit()),
        };
        Ok(Model { size, errors: ErrorModel(*errors), weights })
    }

    pub fn to_file(&self) -> WeightsFile {
        let (kind, numbers, bytes) = match &self.weights {
            Weights::Nnue(nnue) => {
                let (numbers, bytes) = nnue.weights.encode();
                ("othello-nnue", numbers, bytes)
            }
            Weights::Network(network) => (
                "othello-network",
                network.output_layers.iter().flat_map(OutputLayer::numbers).collect(),
                network.embeddings.clone(),
            ),
            Weights::Terms(weights) => ("othello-terms", weights.0.concat(), Cow::default()),
        };
        WeightsFile {
            kind: kind.to_owned(),
            size: self.size,
            numbers: [self.errors.0.to_vec(), numbers].concat(),
            bytes,
        }
    }
}
