//! How points, stones and names travel to the page and back.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use crate::grid::{Color, Move, Point};
use crate::record::diagram::{row_1_is_at_top, symbol};
use crate::record::sgf::from_top_left;
use crate::review::legal_line;
use crate::rules::{Game, Rules, Turn};

const PASS: i32 = -1;

/// A value that JSON holds as its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Named<T>(pub T);

impl<T: Display> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Named).map_err(de::Error::custom)
    }
}

/// The page numbers the points as it draws them, row by row from the top left. A pass is -1.
#[derive(Clone, Copy)]
pub struct Numbering(pub Rules);

impl Numbering {
    pub fn of(self, mv: impl Into<Move>) -> i32 {
        let size = self.0.size();
        let row = |point: Point| if row_1_is_at_top(self.0) { point.row() } else { size.height() - 1 - point.row() };
        mv.into().point().map_or(PASS, |point| (row(point) * size.width() + point.column()) as i32)
    }

    pub fn all(self, points: impl IntoIterator<Item = Point>) -> Vec<i32> {
        points.into_iter().map(|point| self.of(point)).collect()
    }

    pub fn point(self, number: i32) -> Result<Point> {
        let width = self.0.size().width();
        let point = usize::try_from(number).ok().and_then(|at| from_top_left(self.0, at % width, at / width));
        point.context("that point is off the board")
    }

    pub fn mv(self, number: i32) -> Result<Move> {
        if number == PASS { Ok(Move::Pass) } else { self.point(number).map(Move::Place) }
    }

    pub fn points(self) -> impl Iterator<Item = Point> {
        (0..).map_while(move |number| self.point(number).ok())
    }

    /// A character for each point: `X` for Black, `O` for White, or a dot.
    pub fn picture(self, owner: impl Fn(Point) -> Option<Color>) -> String {
        self.points().map(|point| symbol(owner(point))).collect()
    }
}

pub fn stones(game: &Game) -> String {
    Numbering(game.rules()).picture(|point| game.stone(point))
}

/// A line as far as it is legal, with the board after each move.
pub fn frames(game: &Game, mover: Color, moves: impl Iterator<Item = Move>) -> Vec<Value> {
    let mut game = game.clone();
    let line = legal_line(&mut game, mover, moves);
    let frame = |Turn { color, mv }| {
        game.force(color, mv);
        json!({ "point": Numbering(game.rules()).of(mv), "color": Named(color), "stones": stones(&game) })
    };
    line.into_iter().map(frame).collect()
}

/// Three decimals are all that the page shows, and keep a long list short.
pub fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e3).round() / 1e3 + 0.0
}
