//! Commands that count the game.

use super::{Answer, joined, reply};
use crate::grid::{Cell, quoted};
use crate::player::Player;
use crate::rules::Board;
use crate::rules::Status;
use crate::rules::go::regions;

pub fn final_score(player: &mut Player, _: &[&str]) -> Answer {
    reply(player.score().ok_or_else(|| super::fixed("cannot score", "the game is not over"))?)
}

pub fn final_status_list(player: &mut Player, arguments: &[&str]) -> Answer {
    let wanted = match arguments[0].to_ascii_lowercase().as_str() {
        "alive" => Status::Alive,
        "dead" => Status::Dead,
        "seki" => Status::Seki,
        other => return Err(format!("{} is not a status (alive, dead or seki)", quoted(other)).into()),
    };
    let game = player.game();
    let Board::Go(board) = game.board() else {
        return reply(joined(game.stones().filter(|_| wanted == Status::Alive).map(|(_, point)| point), " "));
    };
    let status = player.stone_status(board);
    let chains = regions(board.cells(), game.size()).into_iter().filter(|chain| chain.cell != Cell::Empty);
    let lines = chains.filter(|chain| status[chain.points[0]] == wanted).map(|mut chain| {
        chain.points.sort();
        joined(chain.points, " ")
    });
    reply(joined(lines, "\n"))
}
