//! `papan match` and `papan merge`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use clap::{ArgAction, ArgMatches, Args, value_parser};

use super::progress::Progress;
use super::{EngineFlags, Interrupted};
use crate::random::Random;
use crate::record::file;
use crate::referee::guard::Guard;
use crate::referee::openings::Openings;
use crate::referee::report::{self, Summary};
use crate::referee::settings::{EngineSettings, Protocol, Settings, Shard, TimeControl};
use crate::referee::standings::Standings;
use crate::referee::statistics::{Model, Sprt};
use crate::referee::{Match, folder};
use crate::rules::Variant;
use crate::text::parse_seconds;

const PER_ENGINE: &str = "Options of the engine named before them";

#[derive(Args)]
pub struct MatchArgs {
    #[command(flatten)]
    game: EngineFlags<true>,
    /// An engine's command line; give two or more. It is split into words, and no shell sees it
    #[arg(long, value_name = "COMMAND", required = true)]
    engine: Vec<String>,
    /// Games for each two engines that meet, in pairs with colours swapped
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u64).range(1..=100_000_000))]
    games: u64,
    /// The folder for the results. The same command run again resumes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Seconds for each move
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    move_time: Option<f64>,
    /// Seconds for the game, and seconds added after each move
    #[arg(long, value_name = "MAIN+INCREMENT", value_parser = time_control)]
    time: Option<TimeControl>,
    /// Seconds by which a clock may be overrun
    #[arg(long, value_name = "SECONDS", default_value = "0.1", value_parser = seconds)]
    margin: f64,
    /// Seconds for an engine to start and set up a game; they are not charged
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    startup_time: f64,
    /// Seconds after which an engine without a clock is taken to have hung
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    hang_time: f64,
    /// A game that reaches this many moves is drawn [default: ten for each point of the board, and 100]
    #[arg(long, value_name = "MOVES")]
    move_limit: Option<usize>,
    /// Openings: SGF or GGF games, or lines of move strings or Gomocup offsets
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Begin each pair of games with this many random moves
    #[arg(long, value_name = "MOVES", default_value_t = 0, value_parser = value_parser!(u16).range(..=625))]
    random_openings: u16,
    /// Fixes the openings, and gives each game's own seed to engines that know papan-set
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Games played at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    concurrency: u16,
    /// The first engine plays each of the others, instead of all playing all
    #[arg(long)]
    gauntlet: bool,
    /// Stop once it is clear whether the first engine is stronger by ELO0 or by ELO1
    #[arg(long, value_name = "ELO0,ELO1", value_parser = bounds, allow_hyphen_values = true, conflicts_with = "shard")]
    sprt: Option<(f64, f64)>,
    /// The unit of the SPRT's bounds
    #[arg(long, value_name = "MODEL", default_value = "logistic", requires = "sprt")]
    sprt_model: Model,
    /// Play only every Nth pair of games, from pair I; `papan merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// A GTP engine that chooses the dead stones when two players of Go disagree
    #[arg(long, value_name = "COMMAND")]
    scorer: Option<String>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Its name in the results [default: its command]
    #[arg(long, help_heading = PER_ENGINE)]
    name: Vec<String>,
    /// Its protocol [default: gomocup for a program called pbrain-..., else gtp]
    #[arg(long, help_heading = PER_ENGINE)]
    protocol: Vec<Protocol>,
    /// Its working folder
    #[arg(long, help_heading = PER_ENGINE)]
    dir: Vec<PathBuf>,
    /// A command to send when it starts; may be repeated
    #[arg(long, value_name = "COMMAND", help_heading = PER_ENGINE)]
    init: Vec<String>,
    /// It plays by its own limits, and is neither told the clock nor held to it
    #[arg(long, help_heading = PER_ENGINE, action = ArgAction::Append, num_args = 0, default_missing_value = "true")]
    unclocked: Vec<bool>,
}

fn seconds(text: &str) -> Result<f64, String> {
    parse_seconds(text).map(|time| time.as_secs_f64()).map_err(|error| error.to_string())
}

fn time_control(text: &str) -> Result<TimeControl, String> {
    let (main, increment) = text.split_once('+').unwrap_or((text, "0"));
    Ok(TimeControl { main: seconds(main)?, increment: seconds(increment)? })
}

fn bounds(text: &str) -> Result<(f64, f64), String> {
    let bounds =
        text.split_once(',').and_then(|(low, high)| Some((low.trim().parse().ok()?, high.trim().parse().ok()?)));
    bounds
        .filter(|&(low, high)| -1000.0 <= low && low < high && high <= 1000.0)
        .ok_or("give two rising numbers within 1000 Elo of zero".to_owned())
}

impl MatchArgs {
    pub fn run(self, matches: &ArgMatches) -> Result<()> {
        let rules = self.game.options()?.rules().map_err(|why| anyhow!(why))?;
        let openings = self
            .openings
            .as_deref()
            .map(|path| Openings::read(path, rules, self.seed))
            .transpose()?
            .unwrap_or_default();
        let settings = Settings {
            game: rules.kind().to_string(),
            size: rules.size().to_string(),
            rules: rules.name(),
            line: match rules.variant() {
                Variant::TicTacToe(line) => Some(line),
                Variant::Go(_)
                | Variant::Othello
                | Variant::FreestyleGomoku
                | Variant::StandardGomoku
                | Variant::Renju => None,
            },
            komi: rules.go_rules().map(|_| rules.komi()),
            engines: self.engines(matches)?,
            scorer: self.scorer.as_deref().map(EngineSettings::new).transpose()?,
            gauntlet: self.gauntlet,
            games: self.games,
            move_time: self.move_time,
            time: self.time,
            margin: self.margin,
            startup_time: self.startup_time,
            hang_time: self.hang_time,
            move_limit: self.move_limit.unwrap_or(10 * rules.size().area() + 100),
            openings: openings.digest(),
            random_openings: self.random_openings.into(),
            seed: self.seed,
            opening_seed: self.seed.unwrap_or_else(Random::fresh_seed),
            sprt: self.sprt.map(|(elo0, elo1)| Sprt { elo0, elo1, model: self.sprt_model }),
            shard: self.shard,
        };
        settings.check()?;

        let mut watchdog = Command::new(std::env::current_exe()?);
        watchdog.arg("watch-engines");
        let guard = Guard::new(watchdog).context("cannot start the process that watches the engines")?;
        let on_signal = guard.clone();
        let interrupted = crate::search::Stop::default();
        let flag = interrupted.clone();
        ctrlc::set_handler(move || {
            flag.raise();
            on_signal.stop();
        })?;
        let mut progress = Progress::new();
        let result =
            Match { settings, openings, concurrency: self.concurrency.into() }.run(&self.out, &guard, |standings| {
                progress.show(standings.games(), standings.games_planned(), || report::running_score(standings))
            });
        drop(progress);
        guard.finish();
        summarise(&result?, &self.out, self.json)?;
        if interrupted.is_raised() { Err(Interrupted.into()) } else { Ok(()) }
    }

    /// Each engine with the options that follow it on the command line.
    fn engines(&self, matches: &ArgMatches) -> Result<Vec<EngineSettings>> {
        let mut engines =
            self.engine.iter().map(|command| EngineSettings::new(command)).collect::<Result<Vec<_>, _>>()?;
        for index in (1..engines.len()).rev() {
            let twins = engines[..index].iter().filter(|earlier| earlier.name == engines[index].name).count();
            if twins > 0 {
                engines[index].name += &format!(" ({})", twins + 1);
            }
        }
        let places = |flag: &str| matches.indices_of(flag).into_iter().flatten();
        let mut apply = |flag: &str, set: &dyn Fn(&mut EngineSettings, usize)| {
            for (nth, place) in places(flag).enumerate() {
                let Some(owner) = places("engine").filter(|&engine| engine < place).count().checked_sub(1) else {
                    bail!("--{flag} must follow the --engine that it is for");
                };
                set(&mut engines[owner], nth);
            }
            Ok(())
        };
        apply("name", &|engine, nth| engine.name = self.name[nth].clone())?;
        apply("protocol", &|engine, nth| engine.protocol = self.protocol[nth])?;
        apply("dir", &|engine, nth| engine.dir = Some(self.dir[nth].clone()))?;
        apply("init", &|engine, nth| engine.init.push(self.init[nth].clone()))?;
        apply("unclocked", &|engine, nth| engine.unclocked = self.unclocked[nth])?;
        Ok(engines)
    }
}

#[derive(Args)]
pub struct MergeArgs {
    /// The folders of the shards; or one whole match, to print its summary again
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole match
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

impl MergeArgs {
    pub fn run(self) -> Result<()> {
        let standings = folder::merge(&self.shards, &self.out)?;
        if standings.games() < standings.games_planned() && standings.sprt_verdict.is_none() {
            log::warn!("{} games are still missing", standings.games_planned() - standings.games());
        }
        summarise(&standings, &self.out, self.json)
    }
}

fn summarise(standings: &Standings, out: &Path, json: bool) -> Result<()> {
    let summary = Summary::of(standings);
    let chart = out.join("ratings.svg");
    file::write(&chart, report::chart(&summary)).with_context(|| format!("cannot write {}", chart.display()))?;
    if summary.repeated_games > 0 {
        log::warn!(
            "{} of {} games repeat an earlier game, so the error bounds are too narrow; \
             try --openings or --random-openings",
            summary.repeated_games,
            summary.games
        );
    }
    let text = if json { serde_json::to_string_pretty(&summary)? + "\n" } else { report::text(&summary) };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
