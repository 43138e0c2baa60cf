//! The options, in the one table that feeds both the command line and `papan-set`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;
use std::{env, thread};

use super::weights::Net;
use super::{Level, Method, Skill, go};
use crate::grid::{Size, quoted};
use crate::nn::{Network, Precision};
use crate::rules::go::RuleSet;
use crate::rules::{GameKind, Rules, Variant};
use crate::time::parse_seconds;

const THREADS: RangeInclusive<usize> = 1..=256;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub game: GameKind,
    pub size: Size,
    /// Each game's rule settings are kept while another game is played.
    pub go_rules: RuleSet,
    pub exact_five: bool,
    pub line: u8,
    /// `None` is the rule set's usual komi.
    pub komi: Option<f64>,
    pub method: Method,
    pub level: Level,
    pub move_time: Option<Duration>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub threads: usize,
    /// In megabytes.
    pub hash: usize,
    pub seed: Option<u64>,
    pub resign: bool,
    pub ponder: bool,
    pub net: Option<Net>,
    pub precision: Precision,
    /// Whether Othello plays from its opening book.
    pub book: bool,
    /// Whether Othello's columns include I in GTP, as Quarry's do.
    pub column_i: bool,
    /// What GTP's `name` and `version` answer.
    pub gtp_name: String,
    pub gtp_version: String,
    /// Whether the textbook searches try only plausible moves; `None` leaves it to the method.
    pub filter: Option<bool>,
    /// Whether `greedy` uses Go's whole evaluation.
    pub strategy: bool,
    /// The file to which a textbook search writes its tree.
    pub tree: Option<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            game: GameKind::Go,
            size: GameKind::Go.default_size(),
            go_rules: RuleSet::Chinese,
            exact_five: false,
            line: 3,
            komi: None,
            method: Method::Best,
            level: Level::TOP,
            move_time: None,
            depth: None,
            nodes: None,
            threads: thread::available_parallelism().map_or(1, |cores| cores.get().min(8)),
            hash: 64,
            seed: None,
            resign: true,
            ponder: false,
            net: None,
            precision: Precision::Fast,
            book: true,
            column_i: false,
            gtp_name: "papan".to_owned(),
            gtp_version: env!("CARGO_PKG_VERSION").to_owned(),
            filter: None,
            strategy: false,
            tree: None,
        }
    }
}

impl Options {
    /// The defaults, with `PAPAN_THREADS` if it is set.
    pub fn from_environment() -> Result<Options, String> {
        let mut options = Options::default();
        if let Some(threads) = env::var_os("PAPAN_THREADS").filter(|value| !value.is_empty()) {
            options.threads =
                number(&threads.to_string_lossy(), THREADS).map_err(|why| format!("PAPAN_THREADS: {why}"))?;
        }
        Ok(options)
    }

    pub fn rules(&self) -> Result<Rules, String> {
        let variant = match self.game {
            GameKind::Go => Variant::Go(self.go_rules),
            GameKind::Gomoku if self.exact_five => Variant::StandardGomoku,
            GameKind::TicTacToe => Variant::TicTacToe(self.line),
            game => game.default_variant(),
        };
        let rules = Rules::new(variant, self.size).map_err(|error| error.to_string())?;
        self.komi.map_or(Ok(rules), |komi| rules.with_komi(komi)).map_err(|error| error.to_string())
    }

    /// Says so if tic-tac-toe's line is longer than the board, which makes every game a draw.
    pub fn unwinnable(&self) -> Option<String> {
        let too_long =
            self.game == GameKind::TicTacToe && usize::from(self.line) > self.size.width().max(self.size.height());
        too_long.then(|| format!("a line of {} does not fit on {}", self.line, self.size))
    }

    /// Says so if the option `net` names weights for another game or board, where the embedded ones play.
    pub fn unsuited_net(&self) -> Option<String> {
        self.net.as_ref()?.misfit(self.game, self.size)
    }

    /// How well moves are chosen, if not at full strength. Only the method `best` has levels.
    pub fn skill(&self) -> Option<Skill> {
        self.level.skill(self.game).filter(|_| self.method == Method::Best)
    }

    /// The network that plays and counts Go on this board, unless the method is `rave`. Making a large one ready
    /// takes seconds.
    pub fn go_network(&self, size: Size) -> Option<Arc<Network>> {
        let weights = || self.net.as_ref().and_then(Net::for_go).unwrap_or_else(|| go::net::Weights::embedded());
        (self.method != Method::Rave).then(|| weights().network(size, self.precision))
    }

    /// Changes to a game on its usual board. A method that does not play it gives way to `best`.
    pub fn choose_game(&mut self, game: GameKind) {
        (self.game, self.size) = (game, game.default_size());
        if !self.method.fits(game) {
            log::warn!("{} does not play {}, so the method is now best", self.method, game.title());
            self.method = Method::Best;
        }
    }

    /// Takes over the rules of a loaded game.
    pub fn adopt(&mut self, rules: Rules) {
        self.choose_game(rules.kind());
        self.size = rules.size();
        match rules.variant() {
            Variant::Go(rule_set) => (self.go_rules, self.komi) = (rule_set, Some(rules.komi())),
            Variant::FreestyleGomoku | Variant::StandardGomoku => {
                self.exact_five = rules.variant() == Variant::StandardGomoku
            }
            Variant::TicTacToe(line) => self.line = line,
            Variant::Othello | Variant::Renju => {}
        }
    }

    /// Sets an option from text. On an error, the options are unchanged.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let Some(setting) = SETTINGS.iter().find(|setting| setting.name == name.replace('_', "-")) else {
            let names: Vec<&str> = SETTINGS.iter().map(|setting| setting.name).collect();
            return Err(format!("{} is not an option; these are: {}", quoted(name), names.join(", ")));
        };
        let mut changed = self.clone();
        (setting.set)(&mut changed, value).and_then(|()| changed.rules()).map_err(|why| format!("{name}: {why}"))?;
        *self = changed;
        Ok(())
    }
}

/// What values an option takes, for a front end that draws a dialog.
pub enum Form {
    Text,
    Switch,
    /// One of these. If there are none, the option means nothing in the current game.
    Choice(fn(&Options) -> Vec<String>),
}

pub struct Setting {
    pub name: &'static str,
    /// The placeholder in `--help`.
    pub value: &'static str,
    pub help: &'static str,
    pub form: Form,
    pub get: fn(&Options) -> String,
    set: fn(&mut Options, &str) -> Result<(), String>,
}

/// In the order in which they are applied: the game comes first, since the others depend on it.
pub static SETTINGS: &[Setting] = &[
    Setting {
        name: "game",
        value: "GAME",
        help: "go, othello, gomoku, renju or tictactoe [default: go]",
        form: Form::Choice(|_| GameKind::ALL.map(|game| game.to_string()).to_vec()),
        get: |options| options.game.to_string(),
        set: |options, text| {
            parse(text).map(|game| {
                if game != options.game {
                    options.choose_game(game)
                }
            })
        },
    },
    Setting {
        name: "size",
        value: "N|WxH",
        help: "Board size, up to 25 [default: Go 19, Othello 8, Gomoku and Renju 15, tic-tac-toe 3]",
        form: Form::Text,
        get: |options| options.size.to_string(),
        set: |options, text| parse(text).map(|size| options.size = size),
    },
    Setting {
        name: "rules",
        value: "RULES",
        help: "Go: chinese (default), japanese, korean, aga, new-zealand or tromp-taylor. \
               Gomoku: freestyle (default) or standard",
        form: Form::Choice(|options| match options.game {
            GameKind::Go => RuleSet::ALL.map(|rule_set| rule_set.name().to_owned()).to_vec(),
            GameKind::Gomoku => vec!["freestyle".to_owned(), "standard".to_owned()],
            _ => Vec::new(),
        }),
        get: |options| {
            options.rules().ok().and_then(|rules| rules.variant().rules_name()).unwrap_or_default().to_owned()
        },
        set: set_rules,
    },
    Setting {
        name: "line",
        value: "K",
        help: "Stones in a row that win tic-tac-toe [default: 3]",
        form: Form::Text,
        get: |options| options.line.to_string(),
        set: |options, text| number(text, 2..=Size::MAX as u8).map(|line| options.line = line),
    },
    Setting {
        name: "komi",
        value: "POINTS",
        help: "Points added to White's score in Go [default: by the rules]",
        form: Form::Text,
        get: |options| or_none(options.komi),
        set: |options, text| optional(text, parse_komi).map(|komi| options.komi = komi),
    },
    Setting {
        name: "method",
        value: "METHOD",
        help: "How to choose moves: best (default), random, greedy, corner, priority, minimax, negamax, alphabeta, \
               ida, bnb, mcts or rave",
        form: Form::Choice(|options| Method::fitting(options.game).map(|method| method.to_string()).collect()),
        get: |options| options.method.to_string(),
        set: |options, text| {
            options.method = text.parse()?;
            options.method.check(options.game)
        },
    },
    Setting {
        name: "level",
        value: "1..10",
        help: "How well the method best plays: 1 is for a beginner, and 10 is full strength [default: 10]",
        form: Form::Choice(|_| Level::all().map(|level| level.to_string()).collect()),
        get: |options| options.level.to_string(),
        set: |options, text| parse(text).map(|level| options.level = level),
    },
    Setting {
        name: "move-time",
        value: "SECONDS",
        help: "Time for each move [default: 1, if there is no clock and no other limit]",
        form: Form::Text,
        get: |options| or_none(options.move_time.map(|time| time.as_secs_f64())),
        set: |options, text| optional(text, parse_seconds).map(|time| options.move_time = time),
    },
    Setting {
        name: "depth",
        value: "PLIES",
        help: "Search no deeper than this. A Monte Carlo search runs 1000 playouts for each ply",
        form: Form::Text,
        get: |options| or_none(options.depth),
        set: |options, text| optional(text, |text| number(text, 1..=1000)).map(|depth| options.depth = depth),
    },
    Setting {
        name: "nodes",
        value: "N",
        help: "Search no more positions or playouts than this",
        form: Form::Text,
        get: |options| or_none(options.nodes),
        set: |options, text| optional(text, |text| number(text, 1..=10u64.pow(15))).map(|nodes| options.nodes = nodes),
    },
    Setting {
        name: "threads",
        value: "N",
        help: "Search threads [default: PAPAN_THREADS, else the cores up to 8]",
        form: Form::Text,
        get: |options| options.threads.to_string(),
        set: |options, text| number(text, THREADS).map(|threads| options.threads = threads),
    },
    Setting {
        name: "hash",
        value: "MB",
        help: "Megabytes for tables and trees [default: 64]",
        form: Form::Text,
        get: |options| options.hash.to_string(),
        set: |options, text| number(text, 1..=262_144).map(|hash| options.hash = hash),
    },
    Setting {
        name: "seed",
        value: "N",
        help: "With one thread and a depth or node limit, the same seed gives the same game",
        form: Form::Text,
        get: |options| or_none(options.seed),
        set: |options, text| optional(text, |text| number(text, 0..=u64::MAX)).map(|seed| options.seed = seed),
    },
    Setting {
        name: "resign",
        value: "on|off",
        help: "Resign a lost game of Go [default: on]",
        form: Form::Switch,
        get: |options| u8::from(options.resign).to_string(),
        set: |options, text| switch(text).map(|resign| options.resign = resign),
    },
    Setting {
        name: "ponder",
        value: "on|off",
        help: "Think on the opponent's time [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.ponder).to_string(),
        set: |options, text| switch(text).map(|on| options.ponder = on),
    },
    Setting {
        name: "net",
        value: "FILE",
        help: "Weights to use in place of the embedded ones: from papan train, or for Go a KataGo network",
        form: Form::Text,
        get: |options| or_none(options.net.as_ref().map(|net| &net.name)),
        set: |options, text| {
            optional(text, |path| Net::load(path).map_err(|error| format!("{error}"))).map(|net| options.net = net)
        },
    },
    Setting {
        name: "precision",
        value: "fast|f32",
        help: "The arithmetic of a Go network [default: fast]",
        form: Form::Choice(|_| Precision::ALL.map(|precision| precision.to_string()).to_vec()),
        get: |options| options.precision.to_string(),
        set: |options, text| text.parse().map(|precision| options.precision = precision),
    },
    Setting {
        name: "book",
        value: "on|off",
        help: "Play Othello's first moves from the opening book, unless depth or nodes is set [default: on]",
        form: Form::Switch,
        get: |options| u8::from(options.book).to_string(),
        set: |options, text| switch(text).map(|on| options.book = on),
    },
    Setting {
        name: "filter",
        value: "auto|on|off",
        help: "Make a textbook search try only plausible moves [default: auto, which is on for bnb and mcts]",
        form: Form::Choice(|_| ["auto", "on", "off"].map(str::to_owned).to_vec()),
        get: |options| options.filter.map_or("auto", |on| if on { "on" } else { "off" }).to_owned(),
        set: |options, text| (text != "auto").then(|| switch(text)).transpose().map(|filter| options.filter = filter),
    },
    Setting {
        name: "strategy",
        value: "on|off",
        help: "Make greedy use Go's whole evaluation instead of area alone [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.strategy).to_string(),
        set: |options, text| switch(text).map(|strategy| options.strategy = strategy),
    },
    Setting {
        name: "tree",
        value: "FILE",
        help: "Write each textbook search's tree to this file, as Graphviz DOT",
        form: Form::Text,
        get: |options| or_none(options.tree.as_ref()),
        set: |options, text| optional(text, parse).map(|tree| options.tree = tree),
    },
    Setting {
        name: "column-i",
        value: "on|off",
        help: "Use the letter I for Othello's ninth column in GTP, as Quarry does [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.column_i).to_string(),
        set: |options, text| switch(text).map(|on| options.column_i = on),
    },
    Setting {
        name: "gtp-name",
        value: "TEXT",
        help: "The reply to GTP's name, for front ends that go by it [default: papan]",
        form: Form::Text,
        get: |options| options.gtp_name.clone(),
        set: |options, text| parse(text).map(|text| options.gtp_name = text),
    },
    Setting {
        name: "gtp-version",
        value: "TEXT",
        help: "The reply to GTP's version; Lizzie wants 0.17",
        form: Form::Text,
        get: |options| options.gtp_version.clone(),
        set: |options, text| parse(text).map(|text| options.gtp_version = text),
    },
];

fn set_rules(options: &mut Options, text: &str) -> Result<(), String> {
    match (options.game, text.to_ascii_lowercase().as_str()) {
        (GameKind::Go, _) => options.go_rules = parse(text)?,
        (GameKind::Gomoku, name @ ("freestyle" | "standard")) => options.exact_five = name == "standard",
        (GameKind::Gomoku, _) => {
            return Err(format!("{} is not a rule set of Gomoku (freestyle or standard)", quoted(text)));
        }
        (game, _) => return Err(format!("{} has only one rule set", game.title())),
    }
    Ok(())
}

pub fn parse_komi(text: &str) -> Result<f64, String> {
    let komi = text.parse().ok().filter(|&komi: &f64| (komi as f32).is_finite());
    komi.ok_or_else(|| format!("{} is not a finite 32-bit number", quoted(text)))
}

fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

/// Reads a whole number within a range.
pub fn number<T: FromStr + PartialOrd + Display>(text: &str, range: RangeInclusive<T>) -> Result<T, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("{} is not a whole number from {} to {}", quoted(text), range.start(), range.end()))
}

fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "on" | "true" | "yes" => Ok(true),
        "0" | "off" | "false" | "no" => Ok(false),
        _ => Err(format!("{} is neither on nor off", quoted(text))),
    }
}

fn optional<T>(text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    if text.eq_ignore_ascii_case("none") { Ok(None) } else { parse(text).map(Some) }
}

fn or_none(value: Option<impl Display>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}
