//! The options, split by how long they last: the rules of a game, the resources of a process and the settings of a
//! search. The `table` gives each its name, help and reader.

mod table;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;
use std::{env, thread};

pub use table::{Form, OptionError, RULE_NAMES, SETTINGS, Setting};

use super::book::Books;
use super::evaluation::{OwnEvaluation, TermFile};
use super::net::Net;
use super::textbook::usual_terms;
use super::{Aids, Level, Method, Skill, Tuning, go};
use crate::grid::{Color, Size};
use crate::nn::{Network, Precision};
use crate::rules::go::{Dialect, RuleParts, RuleSet};
use crate::rules::opening::OpeningRule;
use crate::rules::{Family, GameKind, Rules, RulesError, Variant};
use crate::text::number;

const THREADS: RangeInclusive<usize> = 1..=256;

/// All that the command line and `papan-set` can say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub rules: RuleOptions,
    pub resources: Resources,
    pub search: SearchSettings,
    pub gtp: GtpStyle,
    /// Whether a file that papan did not write, or that was edited since, may be replaced.
    pub overwrite: bool,
}

/// What holds for a game. Each game's rule set is remembered while another game is played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleOptions {
    pub game: GameKind,
    pub size: Size,
    pub go_rules: RuleParts,
    pub gomoku_rules: Variant,
    pub line: u8,
    pub opening_rule: Option<OpeningRule>,
    /// `None` is the rule set's usual komi.
    pub komi: Option<f64>,
}

/// What holds for a process, and is shared by all its searches.
#[derive(Clone, Debug, PartialEq)]
pub struct Resources {
    /// Searches that run at once divide them.
    pub threads: usize,
    /// The megabytes for transposition tables, trees and the cache of network outputs.
    pub hash: usize,
    pub net: Option<Net>,
    /// A human-style network of Go, beside the one that searches.
    pub human_net: Option<Net>,
    pub precision: Precision,
}

/// What holds for one search. Each query carries its own.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchSettings {
    pub method: Method,
    pub level: Level,
    pub move_time: Option<Duration>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub seed: Option<u64>,
    pub resign: bool,
    pub ponder: bool,
    pub ponder_time: Option<Duration>,
    /// What each move may lose on its way to the clock.
    pub lag: Duration,
    pub book: bool,
    pub books: Books,
    pub filter: Option<bool>,
    pub strategy: bool,
    pub ordering: bool,
    pub terms: Option<TermFile>,
    pub evaluation: Option<OwnEvaluation>,
    /// The file to which a textbook search's tree is written.
    pub tree: Option<String>,
    pub tree_depth: Option<u32>,
    /// The most of the process's threads that it may use.
    pub most_threads: Option<usize>,
    pub tuning: Tuning,
}

/// How commands are read and replies are worded.
#[derive(Clone, Debug, PartialEq)]
pub struct GtpStyle {
    /// Whether Othello's columns include I, as Quarry's do.
    pub column_i: bool,
    pub name: String,
    pub version: String,
    pub dialect: Dialect,
    /// For whom an analysis gives its values; `None` is the side to move.
    pub perspective: Option<Color>,
    /// The most replies that it shows after a move.
    pub most_replies: usize,
    /// These take the place of the [`Tuning`]'s own in GTP's analysis.
    pub analysis_noise: f32,
    pub analysis_ignores_history: bool,
    /// Whether each move's figures go to stderr, from where gtp2ogs sends them to a game's chat.
    pub chat: bool,
    /// Whether Black's first moves in a row count as a handicap.
    pub assumes_handicap: bool,
}

impl Default for RuleOptions {
    fn default() -> RuleOptions {
        RuleOptions {
            game: GameKind::Go,
            size: GameKind::Go.default_size(),
            go_rules: RuleSet::Chinese.parts(),
            gomoku_rules: Variant::FreestyleGomoku,
            line: 3,
            opening_rule: None,
            komi: None,
        }
    }
}

impl Default for Resources {
    fn default() -> Resources {
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        Resources { threads, hash: 64, net: None, human_net: None, precision: Precision::Fast }
    }
}

impl Default for SearchSettings {
    fn default() -> SearchSettings {
        let Aids { book, books, filter, strategy, ordering, terms, evaluation, .. } = Aids::default();
        SearchSettings {
            method: Method::Best,
            level: Level::TOP,
            move_time: None,
            depth: None,
            nodes: None,
            seed: None,
            resign: true,
            ponder: false,
            ponder_time: None,
            lag: Duration::ZERO,
            book,
            books,
            filter,
            strategy,
            ordering,
            terms,
            evaluation,
            tree: None,
            tree_depth: None,
            most_threads: None,
            tuning: Tuning::default(),
        }
    }
}

impl Default for GtpStyle {
    fn default() -> GtpStyle {
        GtpStyle {
            column_i: false,
            name: "papan".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            dialect: Dialect::Papan,
            perspective: None,
            most_replies: 29,
            analysis_noise: 0.0,
            analysis_ignores_history: false,
            chat: false,
            assumes_handicap: true,
        }
    }
}

impl Options {
    /// The defaults, with `PAPAN_THREADS` if it is set.
    pub fn from_environment() -> Result<Options, OptionError> {
        let mut options = Options::default();
        if let Some(threads) = env::var_os("PAPAN_THREADS").filter(|value| !value.is_empty()) {
            options.resources.threads = number(&threads.to_string_lossy(), THREADS)
                .map_err(|cause| OptionError::Refused { name: "PAPAN_THREADS".to_owned(), cause: cause.into() })?;
        }
        Ok(options)
    }

    pub fn rules(&self) -> Result<Rules, RulesError> {
        let RuleOptions { game, size, go_rules, gomoku_rules, line, opening_rule, komi } = self.rules;
        let rules = match game {
            GameKind::Go => Rules::go(go_rules, size),
            GameKind::Gomoku => Rules::new(gomoku_rules, size),
            GameKind::TicTacToe => Rules::new(Variant::TicTacToe(line), size),
            GameKind::Othello | GameKind::Renju => Rules::new(game.default_variant(), size),
        }?;
        opening_rule.map_or(Ok(()), |rule| rule.check(rules))?;
        komi.map_or(Ok(rules), |komi| rules.with_komi(komi))
    }

    /// Says so if a winning line is longer than the board, which makes every game a draw.
    pub fn unwinnable(&self) -> Option<String> {
        let length = self.rules().ok()?.variant().goal()?.length;
        let size = self.rules.size;
        (length > size.width().max(size.height())).then(|| format!("a line of {length} does not fit on {size}"))
    }

    /// Says so if the option `net` names weights for another game or board, where the embedded ones play.
    pub fn unsuited_net(&self) -> Option<String> {
        self.resources.net.as_ref()?.misfit(self.rules.game, self.rules.size)
    }

    /// Says so if the option `net` is set, and the method searches without it.
    pub fn unused_net(&self) -> Option<String> {
        let method = self.search.method;
        (self.resources.net.is_some() && method != Method::Best)
            .then(|| format!("only the method best uses it, and not {method}"))
    }

    /// Says so if the evaluation has been changed, and a search of this game would not heed that.
    pub fn unused_evaluation(&self, game: GameKind) -> Option<String> {
        let SearchSettings { method, terms, evaluation, .. } = &self.search;
        if (terms.is_some() || evaluation.is_some()) && !method.is_textbook() {
            return Some(format!("only the textbook methods use it, such as alphabeta, and not {method}"));
        }
        let file = terms.as_ref().filter(|file| !file.is_for(usual_terms(game.family())))?;
        Some(format!("{} has no terms of {}", file.name, game.title()))
    }

    /// Changes to a game on its usual board. A method that does not play it gives way to `best`.
    pub fn choose_game(&mut self, game: GameKind) {
        self.rules.game = game;
        self.rules.size = game.default_size();
        if let Some(rule) = self.rules.opening_rule.take_if(|rule| rule.check(Rules::usual(game)).is_err()) {
            log::warn!("{} has no opening rule, so {rule} is no longer used", game.title());
        }
        if !self.search.method.fits(game) {
            log::warn!("{} does not play {}, so the method is now best", self.search.method, game.title());
            self.search.method = Method::Best;
        }
        if let Some(file) = self.search.terms.take_if(|file| !file.is_for(usual_terms(game.family()))) {
            log::warn!("{} has no terms of {}, so it is no longer used", file.name, game.title());
        }
    }

    /// Takes over the rules of a loaded game, with no opening rule.
    pub fn adopt(&mut self, rules: Rules) {
        self.rules.opening_rule = None;
        self.choose_game(rules.kind());
        self.rules.size = rules.size();
        match rules.variant() {
            Variant::Go(rule_set) => {
                self.rules.go_rules = rules.go_rules().unwrap_or(rule_set.parts());
                self.rules.komi = Some(rules.komi());
            }
            Variant::FreestyleGomoku | Variant::StandardGomoku | Variant::Caro | Variant::CaroOverline => {
                self.rules.gomoku_rules = rules.variant()
            }
            Variant::TicTacToe(line) => self.rules.line = line,
            Variant::Othello | Variant::Renju => {}
        }
    }
}

impl Resources {
    /// The network that plays and counts Go on this board. Packing a large one for a new size takes seconds.
    pub fn go_network(&self, size: Size) -> Arc<Network> {
        self.go_weights().network(size, self.precision)
    }

    pub fn go_weights(&self) -> &go::net::Weights {
        self.net.as_ref().and_then(Net::for_go).unwrap_or_else(|| go::net::Weights::embedded())
    }

    pub fn human_weights(&self) -> Option<&go::net::Weights> {
        self.human_net.as_ref().and_then(Net::for_go)
    }
}

impl SearchSettings {
    /// How well moves are chosen, if not at full strength. Only the method `best` has levels.
    pub fn skill(&self, family: Family) -> Option<Skill> {
        self.level.skill(family).filter(|_| self.method == Method::Best)
    }

    pub fn aids(&self, is_traced: bool) -> Aids {
        let SearchSettings { book, books, filter, strategy, ordering, terms, evaluation, tree, tree_depth, .. } =
            self.clone();
        let traced = (is_traced || tree.is_some()).then(|| tree_depth.unwrap_or(u32::MAX));
        Aids { book, books, filter, strategy, ordering, traced, terms, evaluation }
    }
}
