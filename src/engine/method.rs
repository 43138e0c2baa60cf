//! The registry of methods: their names, the games they play, and how to build them.

use std::fmt;
use std::str::FromStr;

use super::go::RaveEngine;
use super::go::net::NetEngine;
use super::line::LineEngine;
use super::othello::OthelloEngine;
use super::random::RandomEngine;
use super::textbook::TextbookEngine;
use super::{Engine, Level, Options};
use crate::grid::quoted;
use crate::rules::{GameKind, Rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Best,
    Random,
    Greedy,
    Corner,
    Priority,
    Minimax,
    Negamax,
    Alphabeta,
    Ida,
    Bnb,
    Mcts,
    Rave,
}

impl Method {
    pub const ALL: [Method; 12] = {
        use Method::*;
        [Best, Random, Greedy, Corner, Priority, Minimax, Negamax, Alphabeta, Ida, Bnb, Mcts, Rave]
    };

    pub fn fits(self, game: GameKind) -> bool {
        match self {
            Method::Corner => game == GameKind::Othello,
            Method::Priority => game.default_variant().goal().is_some(),
            Method::Ida => game != GameKind::Go,
            Method::Rave => game == GameKind::Go,
            _ => true,
        }
    }

    /// Whether its values say who is winning, as analysis needs.
    pub fn evaluates(self) -> bool {
        !matches!(self, Method::Random | Method::Greedy | Method::Corner | Method::Priority | Method::Ida)
    }

    /// Whether it uses threads, and keeps what it learns for the next search.
    pub fn is_strong(self) -> bool {
        matches!(self, Method::Best | Method::Rave)
    }

    pub fn fitting(game: GameKind) -> impl Iterator<Item = Method> {
        Method::ALL.into_iter().filter(move |method| method.fits(game))
    }

    /// Refuses a method that does not play the game, and names those that do.
    pub fn check(self, game: GameKind) -> Result<(), String> {
        let refusal = || format!("{self} does not play {}; these do: {}", game.title(), list(Method::fitting(game)));
        if self.fits(game) { Ok(()) } else { Err(refusal()) }
    }

    /// An engine for these rules, whose table or tree stays within the option `hash`.
    pub fn engine(self, rules: Rules, options: &Options) -> Box<dyn Engine> {
        // A tiny board has too few positions to fill a large table, and would only pay for clearing it.
        let tiny = rules.size().area() <= 12 || (rules.kind() == GameKind::Othello && rules.size().area() <= 16);
        let bytes = if tiny { 1 << 20 } else { options.hash.saturating_mul(1 << 20) };
        if let Some(why) = options.unsuited_net().filter(|_| self == Method::Best) {
            log::warn!("{why}, so it is not used");
        } else if self != Method::Best && options.level != Level::TOP {
            log::warn!("only the method best has levels, so {self} plays as it always does");
        }
        match (self, rules.kind(), rules.variant().goal()) {
            (Method::Random, ..) => Box::new(RandomEngine),
            (Method::Rave, ..) | (Method::Best, GameKind::Go, _) => match options.go_network(rules.size()) {
                Some(network) if self == Method::Best => Box::new(NetEngine::new(network, bytes, options.threads)),
                _ => Box::new(RaveEngine::new(bytes)),
            },
            (Method::Best, _, Some(goal)) => Box::new(LineEngine::new(goal, bytes, options)),
            (Method::Best, _, None) => Box::new(OthelloEngine::new(rules.size(), bytes, options)),
            _ => Box::new(TextbookEngine::new(self, options)),
        }
    }
}

fn list(methods: impl Iterator<Item = Method>) -> String {
    methods.map(|method| method.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Method, String> {
        let known = Method::ALL.into_iter().find(|method| method.to_string().eq_ignore_ascii_case(text));
        known.ok_or_else(|| format!("{} is not a method; these are: {}", quoted(text), list(Method::ALL.into_iter())))
    }
}
