//! GoGui's commands, by which an engine tells it the rules of any game.

use super::{Answer, Failure, done, joined, point, reply};
use crate::grid::Point;
use crate::player::Player;
use crate::record::diagram;
use crate::rules::{Board, Game, Setup};

/// GoGui wants one capital, then lower case.
pub fn game_id(player: &mut Player, _: &[&str]) -> Answer {
    let (first, rest) = player.game().rules().kind().title().split_at(1);
    reply(format_args!("{first}{}", rest.to_lowercase()))
}

pub fn board_size(player: &mut Player, _: &[&str]) -> Answer {
    let size = player.game().size();
    if size.is_square() { reply(size.width()) } else { reply(format_args!("{} {}", size.width(), size.height())) }
}

/// The highest row comes first in every game.
pub fn board(player: &mut Player, _: &[&str]) -> Answer {
    let game = player.game();
    let row = |row| {
        (0..game.size().width()).map(|column| diagram::symbol(game.stone(Point::at(column, row)))).collect::<String>()
    };
    reply(joined((0..game.size().height()).rev().map(row), "\n"))
}

/// Marks Othello's legal moves and Renju's forbidden points.
pub fn board_gfx(player: &mut Player, _: &[&str]) -> Answer {
    let (points, _) = diagram::marks(player.game());
    match player.game().board() {
        Board::Othello(_) if !points.is_empty() => reply(format_args!("CIRCLE {}", joined(points, " "))),
        Board::Line(_) if !points.is_empty() => reply(format_args!("MARK {}", joined(points, " "))),
        _ => done(),
    }
}

/// The line games answer in the four words that course match scripts expect.
pub fn final_result(player: &mut Player, _: &[&str]) -> Answer {
    match (player.game().board(), player.game().outcome().and_then(|_| player.score())) {
        (_, None) => reply("unknown"),
        (Board::Line(_), Some(outcome)) => {
            reply(outcome.winner().map_or("draw".to_owned(), |winner| winner.to_string()))
        }
        (_, Some(outcome)) => reply(format_args!("{} ({outcome})", outcome.in_words())),
    }
}

pub fn setup(player: &mut Player, arguments: &[&str]) -> Answer {
    let stone = |pair: &[&str]| match pair {
        [color, vertex] => Ok((color.parse()?, point(player, vertex)?)),
        _ => Err(Failure::from("the last colour has no vertex")),
    };
    let stones = arguments.chunks(2).map(stone).collect::<Result<_, _>>()?;
    player.set_position(Game::from_setup(player.game().rules(), Setup::new(stones, crate::grid::Color::Black))?);
    done()
}

/// The position as it stands becomes the setup.
pub fn setup_player(player: &mut Player, arguments: &[&str]) -> Answer {
    let game = player.game();
    let (stones, prisoners) = (game.stones().collect(), game.prisoners());
    let setup = Setup { stones, prisoners, to_move: arguments[0].parse()?, handicap: game.setup().handicap };
    player.set_position(Game::from_setup(game.rules(), setup)?);
    done()
}
