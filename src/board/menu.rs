//! What the page may offer for each game, from the one table of options.

use serde_json::{Value, json};

use super::limits;
use super::wire::Named;
use crate::engine::options::{Form, SETTINGS};
use crate::engine::{Method, Options};
use crate::rules::{Family, GameKind};

fn choices(options: &Options, name: &str) -> Vec<String> {
    match SETTINGS.iter().find(|setting| setting.name == name).map(|setting| &setting.form) {
        Some(Form::Choice(choices)) => choices(options),
        _ => Vec::new(),
    }
}

fn game(kind: GameKind) -> Value {
    let mut options = Options::default();
    options.choose_game(kind);
    let (has_handicap, has_even_openings) = match kind.family() {
        Family::Go(_) => (true, false),
        Family::Othello => (false, true),
        Family::Line(_) => (false, false),
    };
    let (title, has_line) = match kind {
        GameKind::TicTacToe => ("Tic-tac-toe", true),
        GameKind::Go | GameKind::Othello | GameKind::Gomoku | GameKind::Renju => (kind.title(), false),
    };
    json!({
        "name": Named(kind),
        "title": title,
        "size": kind.default_size().width(),
        "rules": choices(&options, "rules"),
        "opening_rules": choices(&options, "opening-rule"),
        "methods": choices(&options, "method"),
        "textbook": Vec::from_iter(Method::fitting(kind).filter(|method| method.is_textbook()).map(Named)),
        "has_handicap": has_handicap,
        "has_even_openings": has_even_openings,
        "has_line": has_line,
    })
}

/// `given` names the collection or match of the command line.
pub fn menu(given: Option<String>) -> Value {
    json!({
        "games": GameKind::ALL.map(game),
        "levels": choices(&Options::default(), "level"),
        "limits": { "upload": limits::UPLOAD, "comment": limits::COMMENT, "name": limits::NAME },
        "given": given,
    })
}
