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

/// A way to choose moves. `docs/methods.md` explains each.
///
/// ```
/// assert_eq!("alphabeta".parse().ok(), Some(papan::Method::Alphabeta));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The strongest engine for the game.
    Best,
    /// Any legal move.
    Random,
    /// The move that looks best at once.
    Greedy,
    /// In Othello, the move nearest to a corner.
    Corner,
    /// In the line games, a list of four rules.
    Priority,
    /// Minimax, without pruning.
    Minimax,
    /// The same search in one function.
    Negamax,
    /// Alpha-beta pruning.
    Alphabeta,
    /// Iterative-deepening A*, in Othello and the line games.
    Ida,
    /// Best-first branch and bound.
    Bnb,
    /// Monte Carlo tree search with UCT.
    Mcts,
    /// Go's search by playouts.
    Rave,
}

impl Method {
    pub(crate) const ALL: [Method; 12] = {
        use Method::*;
        [Best, Random, Greedy, Corner, Priority, Minimax, Negamax, Alphabeta, Ida, Bnb, Mcts, Rave]
    };

    pub(crate) fn fits(self, game: GameKind) -> bool {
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
    pub(crate) fn evaluates(self) -> bool {
        !matches!(self, Method::Random | Method::Greedy | Method::Corner | Method::Priority | Method::Ida)
    }

    pub(crate) fn is_textbook(self) -> bool {
        !self.is_strong() && self != Method::Random
    }

    /// Whether it finds the minimax value of the textbook evaluation at a depth.
    pub(crate) fn is_minimax(self) -> bool {
        matches!(self, Method::Minimax | Method::Negamax | Method::Alphabeta | Method::Bnb)
    }

    /// Whether it uses threads, and keeps what it learns for the next search.
    pub(crate) fn is_strong(self) -> bool {
        matches!(self, Method::Best | Method::Rave)
    }

    pub(crate) fn fitting(game: GameKind) -> impl Iterator<Item = Method> {
        Method::ALL.into_iter().filter(move |method| method.fits(game))
    }

    /// Refuses a method that does not play the game, and names those that do.
    pub(crate) fn check(self, game: GameKind) -> Result<(), MethodError> {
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
