//! The option `net`: a file of weights for any game, and the games and boards that it suits.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use super::WeightsFile;
use crate::engine::{go, line, othello};
use crate::grid::{Size, keys, quoted};
use crate::nn::katago;
use crate::record::file;
use crate::rules::GameKind;

/// Weights to use in place of the embedded ones.
#[derive(Clone)]
pub struct Net {
    pub name: String,
    /// Of the whole file.
    pub digest: u64,
    model: Model,
}

#[derive(Clone)]
enum Model {
    Othello(Arc<othello::Model>),
    Line(Arc<line::Model>),
    Go(Arc<go::net::Weights>),
}

impl Net {
    pub fn load(path: &str) -> Result<Net, String> {
        let read = || {
            let mut input = BufReader::new(file::open(Path::new(path)).map_err(|error| error.to_string())?);
            let start = input.fill_buf().map_err(|error| error.to_string())?;
            let is_unpacked =
                [".bin", ".txt"].iter().any(|end| path.to_lowercase().ends_with(end)) && !start.starts_with(b"papan-");
            if start.starts_with(&katago::GZIP) || is_unpacked {
                let (model, digest) = katago::read(input)?;
                return Ok(Net { name: path.to_owned(), digest, model: Model::Go(Arc::new(model.into())) });
            }
            let bytes = file::read(Path::new(path)).map_err(|error| error.to_string())?;
            let digest = keys::digest(&bytes);
            let file = WeightsFile::decode(bytes.into())?;
            let model = match file.kind.starts_with("line-") {
                true => Model::Line(Arc::new(line::Model::from_file(file)?)),
                false => Model::Othello(Arc::new(othello::Model::from_file(file)?)),
            };
            Ok(Net { name: path.to_owned(), digest, model })
        };
        read().map_err(|why: String| format!("cannot read {}: {why}", quoted(path)))
    }

    pub fn for_othello(&self, size: Size) -> Option<Arc<othello::Model>> {
        if let Model::Othello(model) = &self.model { model.suits(size).then(|| Arc::clone(model)) } else { None }
    }

    pub fn for_lines(&self) -> Option<Arc<line::Model>> {
        if let Model::Line(model) = &self.model { Some(Arc::clone(model)) } else { None }
    }

    pub fn for_go(&self) -> Option<&go::net::Weights> {
        if let Model::Go(weights) = &self.model { Some(weights) } else { None }
    }

    /// Says so if the weights are for another game or board.
    pub fn misfit(&self, game: GameKind, size: Size) -> Option<String> {
        let (suits, meant_for) = match &self.model {
            Model::Othello(model) => {
                (game == GameKind::Othello && model.suits(size), format!("Othello on {}", model.size))
            }
            Model::Line(_) => (game.default_variant().goal().is_some(), "the line games".to_owned()),
            Model::Go(_) => (game == GameKind::Go, "Go".to_owned()),
        };
        (!suits).then(|| format!("{} is for {meant_for}, not {} on {size}", quoted(&self.name), game.title()))
    }
}

impl fmt::Debug for Net {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl PartialEq for Net {
    fn eq(&self, other: &Net) -> bool {
        (&self.name, self.digest) == (&other.name, other.digest)
    }
}
