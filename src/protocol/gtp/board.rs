//! Commands that change or show the position.

use super::{Answer, Failure, done, fixed, joined, point, reply, vertex};
use crate::grid::{Point, Size};
use crate::record::diagram;
use crate::rules::{self, Game, Setup, go};
use crate::session::Session;
use crate::text::number;

pub fn clear(session: &mut Session, _: &[&str]) -> Answer {
    session.new_game();
    done()
}

pub fn play(session: &mut Session, arguments: &[&str]) -> Answer {
    let color = arguments[0].parse()?;
    let mv = vertex(session, arguments[1])?;
    session.play(color, mv).map_err(|cause| fixed("illegal move", format_args!("{color} {mv}: {cause}")))?;
    done()
}

pub fn undo(session: &mut Session, _: &[&str]) -> Answer {
    if session.undo() { done() } else { Err(fixed("cannot undo", "no move has been played")) }
}

pub fn show(session: &mut Session, _: &[&str]) -> Answer {
    reply(format_args!("\n{}", diagram::text(session.game(), false)))
}

pub fn perft(session: &mut Session, arguments: &[&str]) -> Answer {
    reply(rules::perft(session.game(), number(arguments[0], 0..=1000)?)?)
}

pub fn fixed_handicap(session: &mut Session, arguments: &[&str]) -> Answer {
    let size = empty_go_board(session)?;
    let stones = go::fixed_handicap(size, number(arguments[0], 2..=9)?).map_err(|most| match most {
        0 => format!("{size} is too small for a fixed handicap"),
        most => format!("a fixed handicap on {size} has at most {most} stones"),
    })?;
    give_handicap(session, &stones)?;
    reply(joined(stones, " "))
}

pub fn place_free_handicap(session: &mut Session, arguments: &[&str]) -> Answer {
    let size = empty_go_board(session)?;
    let stones = go::free_handicap(size, number(arguments[0], 2..=size.area() - 1)?);
    give_handicap(session, &stones)?;
    reply(joined(stones, " "))
}

pub fn set_free_handicap(session: &mut Session, arguments: &[&str]) -> Answer {
    empty_go_board(session)?;
    let stones: Vec<Point> = arguments.iter().map(|text| point(session, text)).collect::<Result<_, _>>()?;
    give_handicap(session, &stones)?;
    done()
}

fn empty_go_board(session: &Session) -> Result<Size, Failure> {
    match session.game() {
        game if game.board().go().is_none() => Err("only Go has handicap stones".into()),
        game if game.stones().next().is_some() => Err("board not empty".into()),
        game => Ok(game.size()),
    }
}

fn give_handicap(session: &mut Session, stones: &[Point]) -> Result<(), Failure> {
    session.set_position(Game::from_setup(session.game().rules(), Setup::handicap(stones))?);
    Ok(())
}
