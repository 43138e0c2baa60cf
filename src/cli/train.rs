//! `papan train`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, Subcommand, value_parser};

use super::progress::Progress;
use crate::engine::Options;
use crate::engine::othello::Model;
use crate::grid::Size;
use crate::record::file;
use crate::referee::settings::Shard;
use crate::rules::GameKind;
use crate::train::selfplay::{GAMES_IN_A_BATCH, SelfPlay};
use crate::train::{games, othello};

#[derive(Subcommand)]
pub enum Train {
    /// Write the weights that training starts from, which have learnt nothing
    Start {
        #[command(flatten)]
        board: BoardFlags,
        /// The file for the weights
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Play the engine against itself, and keep the games with their values
    Play {
        #[command(flatten)]
        board: BoardFlags,
        #[command(flatten)]
        search: SearchFlags,
        /// The number of games
        #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000_000))]
        games: u64,
        /// Play perfectly from this many empty squares
        #[arg(long, value_name = "EMPTIES", default_value_t = 12, value_parser = value_parser!(u8).range(1..=30))]
        solve: u8,
        /// Runs with different seeds play different games
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        /// Play only every Nth batch of games, from batch I
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
        /// The folder for the games. The same command run again resumes
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Join the shards of a run of games
    Merge {
        #[arg(value_name = "DIR", required = true)]
        shards: Vec<PathBuf>,
        /// The folder for all the games
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Fit weights to games
    Fit {
        #[arg(value_name = "DIR", required = true)]
        games: Vec<PathBuf>,
        /// How much of a position's label comes from the rest of its game, and not from its own search
        #[arg(long, value_name = "PERCENT", default_value_t = 75, value_parser = value_parser!(u8).range(..=100))]
        hindsight: u8,
        /// Passes over the positions
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=1000))]
        epochs: u32,
        /// Positions to search, to learn how far a shallow search can be trusted
        #[arg(long, value_name = "N", default_value_t = 1000)]
        probes: usize,
        /// The file for the weights
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Make the opening book of 8x8 Othello
    Book {
        #[command(flatten)]
        search: SearchFlags,
        /// The number of positions
        #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u32).range(1..=100_000))]
        positions: u32,
        /// The file for the book
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

#[derive(Args)]
pub struct BoardFlags {
    /// The game
    #[arg(long)]
    game: GameKind,
    /// The board [default: the game's usual one]
    #[arg(long, value_name = "N")]
    size: Option<Size>,
}

impl BoardFlags {
    fn options(&self) -> Result<Options> {
        ensure!(self.game == GameKind::Othello, "{} has nothing to train; Othello has", self.game.title());
        let mut options = Options::from_environment().map_err(|why| anyhow!(why))?;
        options.choose_game(self.game);
        options.size = self.size.unwrap_or(options.size);
        options.rules().map_err(|why| anyhow!("--size: {why}"))?;
        Ok(options)
    }
}

#[derive(Args)]
pub struct SearchFlags {
    /// The depth of each search
    #[arg(long, value_name = "PLIES", value_parser = value_parser!(u32).range(1..=60))]
    depth: u32,
    /// The weights to search with [default: the embedded ones]
    #[arg(long, value_name = "FILE")]
    net: Option<String>,
    /// Threads [default: PAPAN_THREADS, else the cores up to 8]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
}

impl SearchFlags {
    fn options(&self, board: &BoardFlags) -> Result<Options> {
        let mut options = Options { depth: Some(self.depth), ..board.options()? };
        for (name, value) in [("net", &self.net), ("threads", &self.threads)] {
            value.iter().try_for_each(|value| options.set(name, value)).map_err(|why| anyhow!("--{why}"))?;
        }
        options.unsuited_net().map_or(Ok(options), |why| bail!("--net: {why}"))
    }
}

impl Train {
    pub fn run(self) -> Result<()> {
        let mut bar = Progress::new();
        let progress = &mut |done, total, what: &str| bar.show(done, total, || what.to_owned());
        match self {
            Train::Start { board, out } => {
                save(&out, || Ok(Model::untrained(board.options()?.size).to_file().encode()))
            }
            Train::Play { board, search, games, solve, seed, shard, out } => {
                let options = Options { seed: Some(seed), ..search.options(&board)? };
                let Shard { index, of } = shard.unwrap_or(Shard { index: 1, of: 1 });
                let batches = (index - 1..games.div_ceil(GAMES_IN_A_BATCH)).step_by(of as usize);
                SelfPlay { options, solve: solve.into(), games }
                    .run(batches, &out, progress)
                    .map_err(|why| anyhow!(why))
            }
            Train::Merge { shards, out } => {
                let games = games::merge(&shards, &out).map_err(|why| anyhow!(why))?;
                Ok(writeln!(io::stdout(), "{games} games")?)
            }
            Train::Fit { games, hindsight, epochs, probes, out } => save(&out, || {
                let fit = othello::Fit { hindsight: f32::from(hindsight) / 100.0, epochs, probes };
                Ok(fit.run(&games, progress).map_err(|why| anyhow!(why))?.to_file().encode())
            }),
            Train::Book { search, positions, out } => save(&out, || {
                let options = search.options(&BoardFlags { game: GameKind::Othello, size: None })?;
                Ok(othello::book::make(&options, positions as usize, progress).into_bytes())
            }),
        }
    }
}

/// Writes the result of long work, which is not begun if there is no folder to write it to.
fn save(path: &Path, work: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    ensure!(!path.is_dir(), "{}: it is a folder", cannot());
    tempfile::tempfile_in(file::folder_of(path)).with_context(cannot)?;
    file::write(path, work()?).with_context(cannot)
}
