//! The one table of options, which feeds the command line, `papan-set` and their help.

use std::fmt::Display;

use super::{Options, RuleOptions, THREADS};
use crate::engine::book::BookError;
use crate::engine::evaluation::{TermFile, TermsError};
use crate::engine::net::{Net, NetError};
use crate::engine::textbook::usual_terms;
use crate::engine::{Level, Method, MethodError};
use crate::grid::{NotationError, Size, quoted};
use crate::nn::Precision;
use crate::rules::go::RuleSet;
use crate::rules::opening::OpeningRule;
use crate::rules::{GameKind, Rules, RulesError, Variant};
use crate::text::{ValueError, number, parse_komi, parse_seconds, switch};

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("{} is not an option; these are: {}", quoted(.0), names())]
    Unknown(String),
    #[error("{name}: {cause}")]
    Refused { name: String, cause: Refusal },
}

/// Why an option cannot have a value.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error(transparent)]
    Notation(#[from] NotationError),
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Method(#[from] MethodError),
    #[error(transparent)]
    Net(#[from] NetError),
    #[error(transparent)]
    Terms(#[from] TermsError),
    #[error("cannot read {}: {}", quoted(.0), .1)]
    Book(String, Box<BookError>),
    #[error("{} has only one rule set", .0.title())]
    OneRuleSet(GameKind),
    #[error("that is not a human-style network")]
    NotHumanStyle,
}

impl Options {
    /// Sets an option from text. On an error, the options are unchanged.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        let setting = SETTINGS.iter().find(|setting| setting.name == name.replace('_', "-"));
        let setting = setting.ok_or_else(|| OptionError::Unknown(name.to_owned()))?;
        let mut changed = self.clone();
        let checked = (setting.set)(&mut changed, value).and_then(|()| Ok(changed.rules()?));
        checked.map_err(|cause| OptionError::Refused { name: name.to_owned(), cause })?;
        *self = changed;
        Ok(())
    }

    /// The same options with some changed, as in `game othello depth 3`.
    #[cfg(any(test, fuzzing))]
    pub fn with(mut self, pairs: &str) -> Options {
        let words: Vec<&str> = pairs.split_whitespace().collect();
        words.chunks(2).for_each(|pair| self.set(pair[0], pair[1]).unwrap());
        self
    }
}

fn names() -> String {
    SETTINGS.iter().map(|setting| setting.name).collect::<Vec<_>>().join(", ")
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
    set: fn(&mut Options, &str) -> Result<(), Refusal>,
}

/// The options that define a game, in the order of the table.
pub const RULE_NAMES: [&str; 6] = ["game", "size", "rules", "opening-rule", "line", "komi"];

/// In the order in which they are applied: the game comes first, since the others depend on it.
pub static SETTINGS: &[Setting] = &[
    Setting {
        name: "game",
        value: "GAME",
        help: "go, othello, gomoku, renju or tictactoe [default: go]",
        form: Form::Choice(|_| GameKind::ALL.map(|game| game.to_string()).to_vec()),
        get: |options| options.rules.game.to_string(),
        set: |options, text| {
            let game = text.parse()?;
            if game != options.rules.game {
                options.choose_game(game);
            }
            Ok(())
        },
    },
    Setting {
        name: "size",
        value: "N|WxH",
        help: "Board size, up to 25 [default: Go 19, Othello 8, Gomoku and Renju 15, tic-tac-toe 3]",
        form: Form::Text,
        get: |options| options.rules.size.to_string(),
        set: |options, text| assign(&mut options.rules.size, text.parse()),
    },
    Setting {
        name: "rules",
        value: "RULES",
        help: "Go: chinese (default), japanese, korean, aga, new-zealand, tromp-taylor, or any of KataGo's. \
               Gomoku: freestyle (default), standard, caro or caro-overline",
        form: Form::Choice(|options| rule_sets(options.rules)),
        get: |options| options.rules().ok().and_then(Rules::name).unwrap_or_default(),
        set: set_rules,
    },
    Setting {
        name: "opening-rule",
        value: "RULE",
        help: "In Gomoku and Renju: none (default), swap2, soosyrv-8 or taraguchi-10",
        form: Form::Choice(|options| {
            let fits = |rule: &OpeningRule| options.rules().is_ok_and(|rules| rule.check(rules).is_ok());
            [None].into_iter().chain(OpeningRule::ALL.into_iter().filter(fits).map(Some)).map(or_none).collect()
        }),
        get: |options| or_none(options.rules.opening_rule),
        set: |options, text| assign(&mut options.rules.opening_rule, optional(text, str::parse)),
    },
    Setting {
        name: "line",
        value: "K",
        help: "Stones in a row that win tic-tac-toe [default: 3]",
        form: Form::Text,
        get: |options| options.rules.line.to_string(),
        set: |options, text| assign(&mut options.rules.line, number(text, 2..=Size::MAX as u8)),
    },
    Setting {
        name: "komi",
        value: "POINTS",
        help: "Points added to White's score in Go [default: by the rules]",
        form: Form::Text,
        get: |options| or_none(options.rules.komi),
        set: |options, text| assign(&mut options.rules.komi, optional(text, parse_komi)),
    },
    Setting {
        name: "method",
        value: "METHOD",
        help: "How to choose moves: best (default), random, greedy, corner, priority, minimax, negamax, alphabeta, \
               ida, bnb, mcts or rave",
        form: Form::Choice(|options| Method::fitting(options.rules.game).map(|method| method.to_string()).collect()),
        get: |options| options.search.method.to_string(),
        set: |options, text| {
            options.search.method = text.parse()?;
            Ok(options.search.method.check(options.rules.game)?)
        },
    },
    Setting {
        name: "level",
        value: "1..10",
        help: "How well the method best plays: 1 is for a beginner, and 10 is full strength [default: 10]",
        form: Form::Choice(|_| Level::all().map(|level| level.to_string()).collect()),
        get: |options| options.search.level.to_string(),
        set: |options, text| assign(&mut options.search.level, text.parse()),
    },
    Setting {
        name: "move-time",
        value: "SECONDS",
        help: "Time for each move [default: 1, if there is no clock and no other limit]",
        form: Form::Text,
        get: |options| or_none(options.search.move_time.map(|time| time.as_secs_f64())),
        set: |options, text| assign(&mut options.search.move_time, optional(text, parse_seconds)),
    },
    Setting {
        name: "depth",
        value: "PLIES",
        help: "Search no deeper than this. A Monte Carlo search runs 1000 playouts for each ply",
        form: Form::Text,
        get: |options| or_none(options.search.depth),
        set: |options, text| assign(&mut options.search.depth, optional(text, |text| number(text, 1..=1000))),
    },
    Setting {
        name: "nodes",
        value: "N",
        help: "Search no more positions or playouts than this",
        form: Form::Text,
        get: |options| or_none(options.search.nodes),
        set: |options, text| assign(&mut options.search.nodes, optional(text, |text| number(text, 1..=10u64.pow(15)))),
    },
    Setting {
        name: "threads",
        value: "N",
        help: "Search threads [default: PAPAN_THREADS, else the cores up to 8]",
        form: Form::Text,
        get: |options| options.resources.threads.to_string(),
        set: |options, text| assign(&mut options.resources.threads, number(text, THREADS)),
    },
    Setting {
        name: "hash",
        value: "MB",
        help: "Megabytes for tables and trees [default: 64]",
        form: Form::Text,
        get: |options| options.resources.hash.to_string(),
        set: |options, text| assign(&mut options.resources.hash, number(text, 1..=262_144)),
    },
    Setting {
        name: "seed",
        value: "N",
        help: "With one thread and a depth or node limit, the same seed gives the same game",
        form: Form::Text,
        get: |options| or_none(options.search.seed),
        set: |options, text| assign(&mut options.search.seed, optional(text, |text| number(text, 0..=u64::MAX))),
    },
    Setting {
        name: "resign",
        value: "on|off",
        help: "Resign a lost game of Go [default: on]",
        form: Form::Switch,
        get: |options| u8::from(options.search.resign).to_string(),
        set: |options, text| assign(&mut options.search.resign, switch(text)),
    },
    Setting {
        name: "ponder",
        value: "on|off",
        help: "Think on the opponent's time [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.search.ponder).to_string(),
        set: |options, text| assign(&mut options.search.ponder, switch(text)),
    },
    Setting {
        name: "net",
        value: "FILE",
        help: "Weights to use in place of the embedded ones: from papan train, or for Go a KataGo network or its name in papan net",
        form: Form::Text,
        get: |options| or_none(options.resources.net.as_ref().map(|net| &net.name)),
        set: |options, text| assign(&mut options.resources.net, optional(text, Net::load)),
    },
    Setting {
        name: "human-net",
        value: "FILE",
        help: "KataGo's human-style network, to say what players of some rank would play",
        form: Form::Text,
        get: |options| or_none(options.resources.human_net.as_ref().map(|net| &net.name)),
        set: |options, text| {
            options.resources.human_net = optional(text, Net::load)?;
            let is_unfit = |net: &Net| !net.for_go().is_some_and(|weights| weights.model().is_human_style());
            if options.resources.human_net.as_ref().is_some_and(is_unfit) {
                Err(Refusal::NotHumanStyle)
            } else {
                Ok(())
            }
        },
    },
    Setting {
        name: "precision",
        value: "fast|f32|bf16",
        help: "The arithmetic of a Go network [default: fast]",
        form: Form::Choice(|_| Precision::ALL.map(|precision| precision.to_string()).to_vec()),
        get: |options| options.resources.precision.to_string(),
        set: |options, text| assign(&mut options.resources.precision, text.parse()),
    },
    Setting {
        name: "book",
        value: "on|off",
        help: "Play Othello's first moves from the opening book, unless depth or nodes is set [default: on]",
        form: Form::Switch,
        get: |options| u8::from(options.search.book).to_string(),
        set: |options, text| assign(&mut options.search.book, switch(text)),
    },
    Setting {
        name: "book-file",
        value: "FILE",
        help: "An opening book of your own for Othello, beside the embedded one. NBoard's learn writes it",
        form: Form::Text,
        get: |options| or_none(options.search.books.file.as_ref()),
        set: |options, text| {
            let books = options.search.books.with_file(optional(text, verbatim)?.as_deref());
            assign(&mut options.search.books, books.map_err(|cause| Refusal::Book(text.to_owned(), cause.into())))
        },
    },
    Setting {
        name: "filter",
        value: "auto|on|off",
        help: "Make a textbook search try only plausible moves [default: auto, which is on for bnb and mcts]",
        form: Form::Choice(|_| ["auto", "on", "off"].map(str::to_owned).to_vec()),
        get: |options| options.search.filter.map_or("auto", |on| if on { "on" } else { "off" }).to_owned(),
        set: |options, text| assign(&mut options.search.filter, (text != "auto").then(|| switch(text)).transpose()),
    },
    Setting {
        name: "strategy",
        value: "on|off",
        help: "Make greedy use Go's whole evaluation instead of area alone [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.search.strategy).to_string(),
        set: |options, text| assign(&mut options.search.strategy, switch(text)),
    },
    Setting {
        name: "ordering",
        value: "on|off",
        help: "Off, a textbook search tries moves row by row from the top left, and all wins are equal [default: on]",
        form: Form::Switch,
        get: |options| u8::from(options.search.ordering).to_string(),
        set: |options, text| assign(&mut options.search.ordering, switch(text)),
    },
    Setting {
        name: "terms",
        value: "FILE",
        help: "Weights for the terms of the textbook evaluation: a name and a number on each line",
        form: Form::Text,
        get: |options| or_none(options.search.terms.as_ref().map(|file| &file.name)),
        set: |options, text| {
            let game = options.rules.game;
            assign(
                &mut options.search.terms,
                optional(text, |name| TermFile::read(name, game, usual_terms(game.family()))),
            )
        },
    },
    Setting {
        name: "tree-depth",
        value: "PLIES",
        help: "Draw no more of a tree than this [default: as much as fits in 2000 nodes]",
        form: Form::Text,
        get: |options| or_none(options.search.tree_depth),
        set: |options, text| assign(&mut options.search.tree_depth, optional(text, |text| number(text, 1..=1000))),
    },
    Setting {
        name: "tree",
        value: "FILE",
        help: "Write each textbook search's tree to this file: as SVG or JSON by its name, or else as Graphviz DOT",
        form: Form::Text,
        get: |options| or_none(options.search.tree.as_ref()),
        set: |options, text| assign(&mut options.search.tree, optional(text, verbatim)),
    },
    Setting {
        name: "overwrite",
        value: "on|off",
        help: "Replace a file even if papan did not write it, or it was edited since [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.overwrite).to_string(),
        set: |options, text| assign(&mut options.overwrite, switch(text)),
    },
    Setting {
        name: "column-i",
        value: "on|off",
        help: "Use the letter I for Othello's ninth column in GTP, as Quarry does [default: off]",
        form: Form::Switch,
        get: |options| u8::from(options.gtp.column_i).to_string(),
        set: |options, text| assign(&mut options.gtp.column_i, switch(text)),
    },
    Setting {
        name: "gtp-name",
        value: "TEXT",
        help: "The reply to GTP's name, for front ends that go by it [default: papan]",
        form: Form::Text,
        get: |options| options.gtp.name.clone(),
        set: |options, text| assign(&mut options.gtp.name, verbatim(text)),
    },
    Setting {
        name: "gtp-version",
        value: "TEXT",
        help: "The reply to GTP's version; Lizzie wants 0.17",
        form: Form::Text,
        get: |options| options.gtp.version.clone(),
        set: |options, text| assign(&mut options.gtp.version, verbatim(text)),
    },
];

/// The rule sets of a game that has a choice.
fn rule_sets(rules: RuleOptions) -> Vec<String> {
    match rules.game {
        GameKind::Go => {
            let unnamed = rules.go_rules.rule_set().is_none().then_some(rules.go_rules);
            RuleSet::ALL.map(RuleSet::parts).into_iter().chain(unnamed).map(|parts| parts.to_string()).collect()
        }
        GameKind::Gomoku => {
            Variant::GOMOKU.iter().filter_map(|variant| variant.rules_name()).map(str::to_owned).collect()
        }
        GameKind::Othello | GameKind::Renju | GameKind::TicTacToe => Vec::new(),
    }
}

fn set_rules(options: &mut Options, text: &str) -> Result<(), Refusal> {
    let rules = &mut options.rules;
    match rules.game {
        GameKind::Go => rules.go_rules = text.parse()?,
        GameKind::Gomoku => {
            let expected = "a rule set of Gomoku (freestyle, standard, caro or caro-overline)";
            rules.gomoku_rules = Variant::of_gomoku(text).ok_or_else(|| NotationError::new(text, expected))?;
        }
        GameKind::Othello | GameKind::Renju | GameKind::TicTacToe => return Err(Refusal::OneRuleSet(rules.game)),
    }
    Ok(())
}

fn assign<T>(option: &mut T, value: Result<T, impl Into<Refusal>>) -> Result<(), Refusal> {
    *option = value.map_err(Into::into)?;
    Ok(())
}

fn verbatim(text: &str) -> Result<String, Refusal> {
    Ok(text.to_owned())
}

fn optional<T, E>(text: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<Option<T>, E> {
    if text.eq_ignore_ascii_case("none") { Ok(None) } else { parse(text).map(Some) }
}

fn or_none(value: Option<impl Display>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::{ALL_RULES, rules};

    #[test]
    fn every_variant_can_be_chosen_by_the_values_that_the_table_shows_for_it() {
        for rules in ALL_RULES.map(rules) {
            let mut shown = Options::default();
            shown.adopt(rules);
            let mut chosen = Options::default();
            for setting in SETTINGS {
                let value = (setting.get)(&shown);
                if let Form::Choice(choices) = setting.form {
                    assert!(value.is_empty() || choices(&shown).contains(&value), "{rules}: {value}");
                }
                if !value.is_empty() {
                    chosen.set(setting.name, &value).unwrap();
                }
            }
            assert_eq!((chosen.rules().unwrap(), chosen), (rules, shown));
        }
    }
}
