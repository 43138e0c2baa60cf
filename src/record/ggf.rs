//! GGF, the format of Othello servers and of NBoard. It has the syntax of SGF, with a whole game in one node.

use super::plain::{named_move, position};
use super::replay::Replay;
use super::sgf::Tree;
use super::source::{Problem, Source};
use super::{Context, Info, Record};
use crate::grid::{ByColor, Color, Size, quoted};
use crate::rules::{Outcome, Rules, Variant};

pub fn is_ggf(tree: &Tree) -> bool {
    let named = |name: &str| ["othello", "reversi"].iter().any(|game| name.eq_ignore_ascii_case(game));
    tree.find("GM").is_some_and(|game| named(game.value()))
}

pub fn read(tree: &Tree, source: &mut Source, context: Context) -> Result<Record, Problem> {
    if !tree.is_closed() {
        // Unlike SGF, a game has no nodes to show where a cut fell, and servers never leave the end off.
        source.warn(&source.text[source.text.len()..], "the game may have been cut short");
    }
    let Some(board) = tree.find("BO") else { return source.refuse(tree.start(), "a GGF game needs a board, BO") };
    let (side, cells) = board.value().split_once(char::is_whitespace).unwrap_or_default();
    let size: Size = side.parse().or_else(|cause| source.refuse(board.text, cause))?;
    let rules = Rules::new(Variant::Othello, size).or_else(|cause| source.refuse(board.text, cause))?;
    if let Some(kind) = tree.find("TY").filter(|kind| kind.value().contains(['a', 'k'])) {
        source.warn(kind.text, "komi and anti games are scored as ordinary ones");
    }
    let mut replay = Replay::new(rules, context);
    replay.set_up(position(cells, size).or_else(|cause| source.refuse(board.text, cause))?, source, board.text)?;
    for property in tree.main_line().flatten() {
        if let Some(color) = Color::BOTH.into_iter().find(|color| property.name().chars().eq([color.letter()])) {
            // An evaluation and a time may follow the move.
            let name = property.value().split('/').next().unwrap_or_default();
            let refusal = || source.refuse(property.text, format_args!("{} is not a move", quoted(name)));
            replay.play(color, named_move(name).map_or_else(refusal, Ok)?, source, property.text)?;
        }
    }
    let text = |name| tree.find(name).map(|property| property.simple_text()).unwrap_or_default();
    let players = ByColor([text("PB"), text("PW")]);
    Ok(replay.finish(Info {
        players,
        result: result(&text("RE")).unwrap_or_default(),
        date: text("DT"),
        ..Info::default()
    }))
}

/// Black's margin, perhaps with `:r` for a resignation or `:t` for a loss on time, as SGF writes it.
fn result(text: &str) -> Option<String> {
    let (margin, how) = text.split_once(':').unwrap_or((text, ""));
    let outcome = Outcome::from_margin(margin.parse().ok().filter(|margin: &f64| margin.is_finite())?);
    Some(match (outcome.winner(), how) {
        (Some(winner), "r" | "t") => format!("{}+{}", winner.letter(), how.to_uppercase()),
        _ => outcome.to_string(),
    })
}
