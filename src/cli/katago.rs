//! `papan gtp`, `papan analysis` and `papan version`, with KataGo's flags.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::EngineFlags;
use crate::engine::Options;
use crate::protocol::gtp::Gtp;
use crate::protocol::katago::config::Config;
use crate::protocol::katago::{self, ServerOptions, VERSION, params};
use crate::protocol::serve;
use crate::session::Session;
use crate::time::TimeSource;

const FLAGS: [&str; 8] = [
    "-model",
    "-config",
    "-override-config",
    "-override-version",
    "-human-model",
    "-analysis-threads",
    "-quit-without-waiting",
    "-help",
];

#[derive(Args)]
#[command(after_help = "KataGo's flags may have one dash, as in -model FILE. papan's own options override a config.")]
pub struct KataGoArgs {
    /// A KataGo network [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    model: Option<String>,
    /// KataGo's human-style network
    #[arg(long, value_name = "FILE")]
    human_model: Option<String>,
    /// A KataGo config file; later ones override earlier ones
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// Keys that override the config files
    #[arg(long, value_name = "KEY=VALUE,...")]
    override_config: Vec<String>,
    /// The reply to GTP's version
    #[arg(long, value_name = "TEXT")]
    override_version: Option<String>,
    /// The most positions to analyse at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    analysis_threads: Option<u16>,
    /// When the input ends, leave the open queries unanswered
    #[arg(long)]
    quit_without_waiting: bool,
    #[command(flatten)]
    engine: EngineFlags<false>,
}

/// The program's arguments, with a second dash on each of KataGo's flags if they are for one of its subcommands.
pub fn with_double_dashes(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_some_and(|command| command == "gtp" || command == "analysis") {
        for argument in &mut arguments {
            if let Some(flag) = argument.to_str().filter(|text| FLAGS.contains(&text.split('=').next().unwrap_or(text)))
            {
                *argument = format!("-{flag}").into();
            }
        }
    }
    arguments
}

pub fn version() -> Result<()> {
    Ok(writeln!(io::stdout(), "KataGo v{VERSION} compatible: papan {}", env!("CARGO_PKG_VERSION"))?)
}

/// Front ends wait for these words on stderr.
fn announce(words: &str) {
    let _ = writeln!(io::stderr(), "{words}");
}

impl KataGoArgs {
    fn options(&self, is_gtp: bool) -> Result<(Options, ServerOptions)> {
        let mut config = Config::default();
        self.config.iter().try_for_each(|path| config.read_file(path))?;
        self.override_config.iter().try_for_each(|text| config.read_overrides(text))?;
        let mut options = Options::from_environment()?;
        katago::adopt_defaults(&mut options, is_gtp);
        let mut server = ServerOptions { quits_without_waiting: self.quit_without_waiting, ..ServerOptions::default() };
        config.apply(&mut options, &mut server)?;
        server.most_searches = self.analysis_threads.map_or(server.most_searches, usize::from);
        for (name, value) in
            [("net", &self.model), ("human-net", &self.human_model), ("gtp-version", &self.override_version)]
        {
            value.iter().try_for_each(|value| options.set(name, value))?;
        }
        let mut options = self.engine.applied_to(options)?;
        options.search.most_threads.take_if(|_| self.engine.has("threads"));
        if let Some(why) = params::unused_profile(&options) {
            log::warn!("{why}");
        }
        Ok((options, server))
    }

    pub fn run_gtp(self) -> Result<()> {
        let time = TimeSource::real();
        let session = Session::new(self.options(true)?.0, time.clone())?;
        announce("GTP ready, beginning main protocol loop");
        serve(&mut Gtp::new(session), io::stdin(), io::stdout().lock(), time).context("cannot go on talking")
    }

    pub fn run_analysis(self) -> Result<()> {
        let (options, server) = self.options(false)?;
        let ready = || announce("Started, ready to begin handling requests");
        katago::serve(options, server, io::stdin(), io::stdout(), &TimeSource::real(), ready)
            .context("cannot go on talking")
    }
}
