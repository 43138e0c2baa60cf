//! The formats without brackets: strings of moves (transcripts), and Othello's position lines (OBF).

use nom::bytes::complete::{tag, tag_no_case, take_while, take_while_m_n};
use nom::character::complete::{char, digit1, satisfy};
use nom::combinator::{all_consuming, consumed, map_opt, value};
use nom::multi::many0_count;
use nom::{IResult, Parser, branch::alt};

use super::replay::Replay;
use super::source::{Problem, Source};
use super::{Context, Info, Record};
use crate::grid::{Color, Move, Point, Size, quoted};
use crate::rules::{Family, Game, GameKind, Rules, Setup};

/// A square as Othello and Renju players write it: unlike GTP's, its letters include I.
fn square(input: &str) -> IResult<&str, Point> {
    let point = |(letter, row): (char, &str)| {
        Point::new(usize::from(letter.to_ascii_lowercase() as u8 - b'a'), row.parse::<usize>().ok()?.checked_sub(1)?)
    };
    map_opt((satisfy(|c| c.is_ascii_alphabetic()), take_while_m_n(1, 2, |c: char| c.is_ascii_digit())), point)
        .parse(input)
}

fn pass(input: &str) -> IResult<&str, Move> {
    value(Move::Pass, alt((tag_no_case("pass"), tag_no_case("pa"), tag_no_case("ps"), tag("--")))).parse(input)
}

/// A whole text that is one square or a pass.
pub fn named_move(text: &str) -> Option<Move> {
    all_consuming(alt((square.map(Move::Place), pass))).parse(text.trim()).ok().map(|(_, mv)| mv)
}

/// Skips separators and move numbers.
fn gap(input: &str) -> &str {
    let separators = || take_while(|c: char| c.is_whitespace() || ",;\u{1a}".contains(c));
    let skipped: IResult<&str, _> = (separators(), many0_count((digit1, char('.'), separators()))).parse(input);
    skipped.map_or(input, |(rest, _)| rest)
}

/// The moves of a string such as `f5d6c3`, each with its text, up to the first that cannot be read.
fn moves(text: &str) -> impl Iterator<Item = Result<(&str, Move), &str>> + Clone {
    let mut rest = Some(gap(text));
    std::iter::from_fn(move || {
        let here = rest.take().filter(|rest| !rest.is_empty())?;
        let found = consumed(alt((square.map(Move::Place), pass))).parse(here).map_err(|_| here);
        Some(found.map(|(after, mv)| {
            rest = Some(gap(after));
            mv
        }))
    })
}

/// Reads a position line or a string of moves.
pub fn read(source: &mut Source, context: Context) -> Result<Record, Problem> {
    let mut lines = source.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['%', '#']));
    let Some(first) = lines.next() else { return source.refuse(source.text, "the file holds no game") };
    if first.chars().filter(|c| !c.is_whitespace()).take(8).all(|c| disc(c).is_some()) {
        if let Some(second) = lines.next() {
            source.warn(second, "only the first position is read");
        }
        return read_position(first, source, context);
    }
    let text = &source.text[source.offset(first)..];
    let opening = moves(text).next().and_then(Result::ok).map(|(_, mv)| mv);
    let opens = |rules: Rules| opening.is_some_and(|mv| Game::new(rules).legal_moves().contains(&mv));
    let othello = [context.othello_rules(), Rules::usual(GameKind::Othello)].into_iter().find(|&rules| opens(rules));
    let leaves_board =
        || moves(text).flatten().filter_map(|(_, mv)| mv.point()).any(|point| !context.current.size().contains(point));
    match (context.current.family(), othello) {
        (Family::Go(_) | Family::Othello, Some(othello)) => read_moves(text, othello, source, context),
        // Any string is legal Gomoku, so a damaged transcript must not slip through as one.
        (Family::Othello, None) if !leaves_board() => read_moves(text, context.current, source, context),
        (Family::Go(_) | Family::Othello, None) | (Family::Line(_), _) => {
            let as_line_game = read_moves(text, context.line_rules(), source, context);
            as_line_game.or_else(|problem| {
                othello.and_then(|rules| read_moves(text, rules, source, context).ok()).ok_or(problem)
            })
        }
    }
}

fn read_moves(text: &str, rules: Rules, source: &mut Source, context: Context) -> Result<Record, Problem> {
    let mut replay = Replay::new(rules, context);
    for found in moves(text) {
        let (at, mv) = found.or_else(|rest| {
            let word = rest.split_whitespace().next().unwrap_or(rest);
            source
                .refuse(rest, format_args!("{} is not a move, and the file is in no other known format", quoted(word)))
        })?;
        // The side to move skips a forced pass, so a pass that is written down is the other player's.
        let game = replay.game();
        let color = if mv == Move::Pass { game.due() } else { game.to_move() };
        replay.play(color, mv, source, at)?;
    }
    Ok(replay.finish(Info::default()))
}

/// What a character of an Othello diagram stands for.
fn disc(symbol: char) -> Option<Option<Color>> {
    match symbol.to_ascii_uppercase() {
        'X' | '*' => Some(Some(Color::Black)),
        'O' => Some(Some(Color::White)),
        '-' | '.' => Some(None),
        _ => None,
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PositionError {
    #[error("{} is not a disc or an empty square", quoted(&.0.to_string()))]
    Symbol(char),
    #[error("a position needs {0} squares and then the side to move")]
    Length(usize),
}

/// An Othello position: its cells from A1 by rows, then the side to move.
pub fn position(text: &str, size: Size) -> Result<Setup, PositionError> {
    let symbols = text.chars().filter(|c| !c.is_whitespace()).take(2 * Point::INDICES);
    let cells = symbols.map(|c| disc(c).ok_or(PositionError::Symbol(c)));
    match cells.collect::<Result<Vec<_>, _>>()?.split_last() {
        Some((&Some(to_move), cells)) if cells.len() == size.area() => Ok(Setup::new(
            cells.iter().zip(size.points()).filter_map(|(&cell, point)| Some((cell?, point))).collect(),
            to_move,
        )),
        _ => Err(PositionError::Length(size.area())),
    }
}

fn read_position(line: &str, source: &mut Source, context: Context) -> Result<Record, Problem> {
    let rules = Rules::usual(GameKind::Othello);
    let setup = position(line.split([';', '%']).next().unwrap_or(line), rules.size())
        .or_else(|cause| source.refuse(line, cause))?;
    let mut replay = Replay::new(rules, context);
    replay.set_up(setup, source, line)?;
    Ok(replay.finish(Info::default()))
}
