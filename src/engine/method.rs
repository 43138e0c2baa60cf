//! The methods of choosing a move: their names, and the games that they play.

use std::fmt;
use std::str::FromStr;

use crate::grid::quoted;
use crate::rules::{Family, GameKind};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MethodError {
    #[error("{} is not a method; these are: {}", quoted(.0), list(Method::ALL.into_iter()))]
    Unknown(String),
    #[error("{method} does not play {}; these do: {}", game.title(), list(Method::fitting(*game)))]
    WrongGame { method: Method, game: GameKind },
}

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
        use Method::*;
        let particular: &[Method] = match game.family() {
            Family::Go(_) => &[Rave],
            Family::Othello => &[Corner, Ida],
            Family::Line(_) => &[Priority, Ida],
        };
        match self {
            Corner | Priority | Ida | Rave => particular.contains(&self),
            Best | Random | Greedy | Minimax | Negamax | Alphabeta | Bnb | Mcts => true,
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
    pub fn check(self, game: GameKind) -> Result<(), MethodError> {
        if self.fits(game) { Ok(()) } else { Err(MethodError::WrongGame { method: self, game }) }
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
    type Err = MethodError;

    fn from_str(text: &str) -> Result<Method, MethodError> {
        let known = Method::ALL.into_iter().find(|method| method.to_string().eq_ignore_ascii_case(text));
        known.ok_or_else(|| MethodError::Unknown(text.to_owned()))
    }
}
