//! `papan` alone: a protocol on stdin and stdout.

use std::path::Path;
use std::{env, io};

use anyhow::{Context, Result, anyhow, bail};

use super::EngineFlags;
use crate::player::Player;
use crate::protocol::{gomocup::Gomocup, gtp::Gtp, nboard::Nboard, serve};
use crate::referee::settings::Protocol;
use crate::rules::GameKind;
use crate::time::TimeSource;

pub fn run(flags: &EngineFlags<false>, protocol: Option<Protocol>) -> Result<()> {
    // Gomocup's managers pass no arguments, and know an engine by its name.
    let is_brain =
        |program| Path::new(&program).file_name().is_some_and(|name| name.to_string_lossy().starts_with("pbrain-"));
    let protocol =
        protocol.unwrap_or(if env::args_os().next().is_some_and(is_brain) { Protocol::Gomocup } else { Protocol::Gtp });
    let mut flags = flags.clone();
    let games: &[GameKind] = match protocol {
        Protocol::Gtp => &GameKind::ALL,
        Protocol::Gomocup => &[GameKind::Gomoku, GameKind::Renju],
        Protocol::Nboard => &[GameKind::Othello],
    };
    if !flags.has("game") {
        flags.0.insert(0, ("game", games[0].to_string()));
    }
    let mut options = flags.options()?;
    if !games.contains(&options.game) {
        bail!("that protocol cannot play {}", options.game.title());
    } else if protocol == Protocol::Gomocup && !flags.has("threads") && env::var_os("PAPAN_THREADS").is_none() {
        // Its tournaments allow one core, and its managers say so only if they allow more.
        options.threads = 1;
    }
    let (time, input, output) = (TimeSource::real(), io::stdin(), io::stdout().lock());
    let player = Player::new(options, time.clone()).map_err(|why| anyhow!(why))?;
    match protocol {
        Protocol::Gtp => serve(&mut Gtp::new(player), input, output, time),
        Protocol::Gomocup => serve(&mut Gomocup::new(player), input, output, time),
        Protocol::Nboard => serve(&mut Nboard::new(player), input, output, time),
    }
    .context("cannot go on talking")
}
