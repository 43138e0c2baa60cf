//! Commands that count the game.

use super::{Answer, joined, reply};
use crate::grid::{Cell, quoted};
use crate::rules::Status;
use crate::rules::go::regions;
use crate::rules::{Board, Count};
use crate::session::Session;

pub fn final_score(session: &mut Session, _: &[&str]) -> Answer {
    if let Some(estimate) = session.estimate()? {
        log::warn!("the game is not finished, so this score is an estimate");
        return reply(estimate);
    }
    let score = session.score()?.ok_or_else(|| super::fixed("cannot score", "the game is not over"))?;
    warn_if_unsettled(&session.count()?);
    reply(score)
}

fn warn_if_unsettled(count: &Count) {
    if count.is_finished && !count.unsettled.is_empty() {
        let stones = joined(count.unsettled.points(), " ");
        log::warn!("the status of {stones} is unsettled: it depends on who plays there first, or on a ko");
    }
}

pub fn final_status_list(session: &mut Session, arguments: &[&str]) -> Answer {
    let wanted = match arguments[0].to_ascii_lowercase().as_str() {
        "alive" => Status::Alive,
        "dead" => Status::Dead,
        "seki" => Status::Seki,
        other => return Err(format!("{} is not a status (alive, dead or seki)", quoted(other)).into()),
    };
    let count = session.count()?;
    warn_if_unsettled(&count);
    let status = count.status;
    let game = session.game();
    let board = match game.board() {
        Board::Go(board) => board,
        Board::Othello(_) | Board::Line(_) => {
            return reply(joined(game.stones().map(|(_, point)| point).filter(|&point| status[point] == wanted), " "));
        }
    };
    let chains = regions(board.cells(), game.size()).into_iter().filter(|chain| chain.cell != Cell::Empty);
    let lines = chains.filter(|chain| status[chain.points[0]] == wanted).map(|mut chain| {
        chain.points.sort();
        joined(chain.points, " ")
    });
    reply(joined(lines, "\n"))
}
