//! GGF, the format of Othello servers and of NBoard. It has the syntax of SGF, with a whole game in one node.

use super::plain::{named_move, position};
use super::replay::Replay;
use super::sgf::Tree;
use super::source::{Problem, Source};
use super::{Context, Info, Record};
use crate::grid::{ByColor, Color, Move, Size, quoted};
use crate::rules::{Game, Outcome, Rules, Variant};

pub(super) fn is_ggf(tree: &Tree) -> bool {
    let named = |name: &str| ["othello", "reversi"].iter().any(|game| name.eq_ignore_ascii_case(game));
    tree.find("GM").is_some_and(|game| named(game.value()))
}

pub(super) fn read(tree: &Tree, source: &mut Source, context: Context) -> Result<Record, Problem> {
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
    // A clock is `main/increment/grace`. Unequal ones are in TB and TW.
    let clock = |color: Color, part| {
        let clock = tree.find(&format!("T{}", color.letter())).or(tree.find("TI"))?;
        seconds(clock.value().split('/').nth(part)?)
    };
    let least = |part| Color::BOTH.into_iter().filter_map(|color| clock(color, part)).reduce(f64::min);
    let mut left = ByColor::from_fn(|color| clock(color, 0));
    for property in tree.main_line().flatten() {
        if let Some(color) = Color::BOTH.into_iter().find(|color| property.name().chars().eq([color.letter()])) {
            // An evaluation and a time may follow the move.
            let name = property.value().split('/').next().unwrap_or_default();
            let refusal = || source.refuse(property.text, format_args!("{} is not a move", quoted(name)));
            replay.play(color, named_move(name).map_or_else(refusal, Ok)?, source, property.text)?;
            left[color] = left[color].map(|left| left - time_taken(property.value()) + clock(color, 1).unwrap_or(0.0));
            replay.record().last_note().time_left = left[color].map(|left| (left.max(0.0) * 1000.0).round() / 1000.0);
        }
    }
    let text = |name| tree.find(name).map(|property| property.simple_text()).unwrap_or_default();
    let players = ByColor([text("PB"), text("PW")]);
    Ok(replay.finish(Info {
        players,
        result: result(&text("RE")).unwrap_or_default(),
        date: text("DT"),
        main_time: least(0),
        overtime: least(1).filter(|&gain| gain > 0.0).map(|gain| format!("{gain} fischer")).unwrap_or_default(),
        ..Info::default()
    }))
}

/// `[[hours:]minutes:]seconds`.
fn seconds(clock: &str) -> Option<f64> {
    clock
        .split(':')
        .try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))
        .filter(|seconds| (0.0..1e9).contains(seconds))
}

/// The seconds in `move/evaluation/seconds`.
pub fn time_taken(mv: &str) -> f64 {
    mv.split('/').nth(2).and_then(seconds).unwrap_or(0.0)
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

/// A move as GGF and NBoard name it, where the letters include I.
pub fn move_name(mv: Move) -> String {
    mv.point()
        .map_or("PA".to_owned(), |point| format!("{}{}", char::from(b'A' + point.column() as u8), point.row() + 1))
}

/// An Othello game on one line, with every pass written out, and a clock of so many seconds if there is one.
pub fn write(game: &Game, seconds: Option<f64>) -> String {
    let side = game.size().width();
    let setup = game.setup();
    let symbol = |color| if color == Color::Black { '*' } else { 'O' };
    let cell = |point| setup.stones.iter().find(|stone| stone.1 == point).map_or('-', |stone| symbol(stone.0));
    let cells: String = game.size().points().map(cell).collect();
    let clock =
        seconds.map(|seconds| format!("TI[{}:{:02}]", seconds as u64 / 60, seconds as u64 % 60)).unwrap_or_default();
    let mut text = format!(
        "(;GM[Othello]PC[papan]PB[Black]PW[White]RE[?]{clock}TY[{side}]BO[{side} {cells} {}]",
        symbol(setup.to_move)
    );
    let mut due = setup.to_move;
    for (color, mv) in game.history().iter().map(|turn| (turn.color, Some(turn.mv))).chain([(game.to_move(), None)]) {
        if color != due {
            text += &format!("{}[PA]", due.letter());
        }
        text.extend(mv.map(|mv| format!("{}[{}]", color.letter(), move_name(mv))));
        due = !color;
    }
    text + ";)"
}
