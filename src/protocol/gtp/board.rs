//! Commands that change or show the position.

use super::{Answer, Failure, done, fixed, joined, point, reply, vertex};
use crate::engine::options::number;
use crate::grid::{Point, Size};
use crate::player::Player;
use crate::record::diagram;
use crate::rules::{self, Game, GameKind, Setup, go};

pub fn clear(player: &mut Player, _: &[&str]) -> Answer {
    player.start(Game::new(player.game().rules()));
    done()
}

pub fn play(player: &mut Player, arguments: &[&str]) -> Answer {
    let (color, mv) = (arguments[0].parse()?, vertex(player, arguments[1])?);
    player.play(color, mv).map_err(|cause| fixed("illegal move", format_args!("{color} {mv}: {cause}")))?;
    done()
}

pub fn undo(player: &mut Player, _: &[&str]) -> Answer {
    if player.undo() { done() } else { Err(fixed("cannot undo", "no move has been played")) }
}

pub fn show(player: &mut Player, _: &[&str]) -> Answer {
    reply(format_args!("\n{}", diagram::text(player.game(), false)))
}

pub fn perft(player: &mut Player, arguments: &[&str]) -> Answer {
    reply(rules::perft(player.game(), number(arguments[0], 0..=1000)?)?)
}

pub fn fixed_handicap(player: &mut Player, arguments: &[&str]) -> Answer {
    let size = empty_go_board(player)?;
    let stones = go::fixed_handicap(size, number(arguments[0], 2..=9)?).map_err(|most| match most {
        0 => format!("{size} is too small for a fixed handicap"),
        most => format!("a fixed handicap on {size} has at most {most} stones"),
    })?;
    give_handicap(player, &stones)?;
    reply(joined(stones, " "))
}

pub fn place_free_handicap(player: &mut Player, arguments: &[&str]) -> Answer {
    let size = empty_go_board(player)?;
    let stones = go::free_handicap(size, number(arguments[0], 2..=size.area() - 1)?);
    give_handicap(player, &stones)?;
    reply(joined(stones, " "))
}

pub fn set_free_handicap(player: &mut Player, arguments: &[&str]) -> Answer {
    empty_go_board(player)?;
    let stones: Vec<Point> = arguments.iter().map(|text| point(player, text)).collect::<Result<_, _>>()?;
    give_handicap(player, &stones)?;
    done()
}

fn empty_go_board(player: &Player) -> Result<Size, Failure> {
    match player.game() {
        game if game.rules().kind() != GameKind::Go => Err("only Go has handicap stones".into()),
        game if game.stones().next().is_some() => Err("board not empty".into()),
        game => Ok(game.size()),
    }
}

fn give_handicap(player: &mut Player, stones: &[Point]) -> Result<(), Failure> {
    player.set_position(Game::from_setup(player.game().rules(), Setup::handicap(stones))?);
    Ok(())
}
