//! What a search is asked for, and what it answers.

use std::fmt;

use super::Life;
use super::score::{self, Score};
use crate::grid::{Color, Move};
use crate::rules::{Count, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Find the best move. The others need only be shown to be worse.
    Play,
    /// The same, but in Go without passing while the opponent has dead stones on the board.
    CleanUp,
    /// Give every root move its own value.
    Explain,
    /// Keep the best few moves valued, for somebody who is watching.
    Analyse,
    /// Prove the result with best play, using nothing that could make the proof false.
    Solve,
}

impl Purpose {
    pub fn is_to_play(self) -> bool {
        matches!(self, Purpose::Play | Purpose::CleanUp)
    }
}

/// What a move is worth to the player who makes it. Each kind keeps its unit until it is printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// The search had no time to look, or does not evaluate.
    Unknown,
    /// In the evaluator's own unit.
    Units(Score),
    /// An estimate of the final margin, in discs or points.
    Lead(f32),
    /// The final margin with best play; zero is a draw in any game.
    Exact(f64),
    /// The chance of winning, from 0 to 1.
    WinRate(f32),
    /// A forced win in this many plies, this move included.
    WinIn(i32),
    LossIn(i32),
}

impl Value {
    /// A forced result if the score is one, and otherwise evaluator's units.
    pub fn from_score(score: Score) -> Value {
        match score::is_decisive(score) {
            true if score > 0 => Value::WinIn(score::WIN - score),
            true => Value::LossIn(score::WIN + score),
            false => Value::Units(score),
        }
    }

    /// The chance of winning. For an evaluation this is only a rough guide, by a fixed curve.
    pub fn win_rate(self) -> f32 {
        let curve = |x: f32| 1.0 / (1.0 + (-x).exp());
        match self {
            Value::Unknown => 0.5,
            Value::Units(units) => curve(units as f32 / 250.0),
            Value::Lead(lead) => curve(lead / 10.0),
            Value::Exact(margin) => (1.0 + f32::from(margin > 0.0) - f32::from(margin < 0.0)) / 2.0,
            Value::WinRate(rate) => rate,
            Value::WinIn(_) => 1.0,
            Value::LossIn(_) => 0.0,
        }
    }

    /// The result of the game, if this value settles it.
    pub fn outcome(self, mover: Color) -> Option<Outcome> {
        match self {
            Value::Exact(margin) => Some(Outcome::from_margin(margin * f64::from(mover.sign()))),
            Value::WinIn(_) => Some(Outcome::Win(mover)),
            Value::LossIn(_) => Some(Outcome::Win(!mover)),
            _ => None,
        }
    }
}

/// A number first, so that scripts can read it, and then any words.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match *self {
            Value::Unknown => "0 unrated".to_owned(),
            Value::Units(units) => units.to_string(),
            Value::Lead(lead) => format!("{:.2}", lead + 0.0),
            Value::Exact(margin) => format!("{} exact", margin as f32 + 0.0),
            Value::WinRate(rate) => format!("{rate:.3}"),
            Value::WinIn(plies) => format!("{} win in {plies}", score::win_in(plies)),
            Value::LossIn(plies) => format!("{} loss in {plies}", -score::win_in(plies)),
        })
    }
}

/// A root move and what the search found out about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub mv: Move,
    pub value: Value,
    /// The expected margin in discs or points, where the search has one.
    pub lead: Option<f32>,
    /// The share of a network's policy that it has.
    pub prior: Option<f32>,
    /// The nodes or playouts spent on it.
    pub nodes: u64,
    /// The method's own numbers, in words.
    pub detail: String,
    /// The expected play after it.
    pub replies: Vec<Move>,
}

impl Candidate {
    /// The expected margin, whether it is the value itself or goes with it.
    pub fn margin(&self) -> Option<f32> {
        match self.value {
            Value::Lead(lead) => Some(lead),
            Value::Exact(margin) => Some(margin as f32),
            _ => self.lead,
        }
    }

    /// The move and the expected play after it.
    pub fn line(&self) -> impl Iterator<Item = Move> {
        std::iter::once(self.mv).chain(self.replies.iter().copied())
    }

    pub fn new(mv: Move, value: Value) -> Candidate {
        Candidate { mv, value, lead: None, prior: None, nodes: 0, detail: String::new(), replies: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    /// The best first.
    pub candidates: Vec<Candidate>,
    pub depth: u32,
    /// Positions visited, the root included; or playouts.
    pub nodes: u64,
    /// How often a network ran, in a search whose time goes mostly on that.
    pub evals: Option<u64>,
    /// Whether the game is so clearly lost that playing on would waste the opponent's time.
    pub hopeless: bool,
    /// Where points have owners, how surely each point will be the mover's, from -1 to 1, row by row from A1; or empty.
    pub ownership: Vec<f32>,
    /// The count, if that was asked for or a pass in Go was judged by it.
    pub count: Option<Box<Count>>,
    /// The fate of a group in Go, if that was asked for.
    pub life: Option<Box<Life>>,
    /// The search tree in Graphviz's DOT language, if it was asked for.
    pub tree: Option<String>,
}

impl Analysis {
    pub fn best(&self) -> Option<&Candidate> {
        self.candidates.first()
    }
}

/// Receives a search's results so far.
pub type Report<'a> = &'a mut dyn FnMut(&Analysis);
