//! Piskvork's `.psq`: a header with the board's size, a move on each line, and then the players.

use nom::bytes::complete::tag_no_case;
use nom::character::complete::{char, digit1, space0, usize as number};
use nom::combinator::{all_consuming, map_opt, opt};
use nom::sequence::{delimited, preceded, separated_pair};
use nom::{IResult, Parser};

use super::replay::Replay;
use super::source::{Problem, Source};
use super::{Context, Info, Record};
use crate::grid::{ByColor, Point, Size, quoted};
use crate::rules::{GameKind, Rules, Variant};

pub fn is_psq(text: &str) -> bool {
    text.trim_start().get(..9).is_some_and(|start| start.eq_ignore_ascii_case("piskvorky"))
}

fn board_size(header: &str) -> IResult<&str, Size> {
    let sides = preceded((tag_no_case("piskvorky"), space0), separated_pair(number, tag_no_case("x"), number));
    map_opt(sides, |(width, height)| Size::new(width, height)).parse(header)
}

/// `x,y,milliseconds`, counted from 1 at the top left.
fn placement(line: &str) -> Option<(usize, usize)> {
    let comma = || delimited(space0, char(','), space0);
    let parsed: IResult<&str, _> =
        all_consuming((number, comma(), number, comma(), opt(char('-')), digit1)).parse(line);
    parsed.ok().map(|(_, (x, _, y, ..))| (x, y))
}

pub fn read(source: &mut Source, context: Context) -> Result<Record, Problem> {
    let mut lines = source.text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let header = lines.next().unwrap_or_default();
    let (_, size) =
        board_size(header).or_else(|_| source.refuse(header, "the header has no board size up to 25x25"))?;
    // The rule is not in the file.
    let variant = match context.current.kind() {
        GameKind::Gomoku | GameKind::Renju => context.current.variant(),
        GameKind::Go | GameKind::Othello | GameKind::TicTacToe => Variant::FreestyleGomoku,
    };
    let rules = Rules::new(variant, size).or_else(|cause| source.refuse(header, cause))?;
    let mut replay = Replay::new(rules, context);
    while let Some((line, (x, y))) = lines.peek().and_then(|&line| Some((line, placement(line)?))) {
        let point =
            x.checked_sub(1).zip(size.height().checked_sub(y)).and_then(|(column, row)| Point::new(column, row));
        let point = point.map_or_else(|| source.refuse(line, "the point is off the board"), Ok)?;
        replay.play(replay.game().to_move(), point.into(), source, line)?;
        lines.next();
    }
    let after = lines.peek().copied().unwrap_or_default();
    let half_a_move = after.contains(',') && after.chars().all(|c| c.is_ascii_digit() || c == ',');
    if half_a_move || lines.clone().any(|line| placement(line).is_some()) {
        return source.refuse(after, format_args!("{} is not a move of three numbers", quoted(after)));
    }
    let mut names = lines.take_while(|line| !line.starts_with(|c: char| c.is_ascii_digit() || c == '-'));
    let players = ByColor::from_fn(|_| names.next().unwrap_or_default().to_owned());
    Ok(replay.finish(Info { players, ..Info::default() }))
}
