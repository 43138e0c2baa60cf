//! Othello's openings: their names, the book, and random even ones.

use super::{Answer, joined, reply, spell};
use crate::engine::book::BookMove;
use crate::engine::othello::openings;
use crate::session::Session;

pub fn name(session: &mut Session, _: &[&str]) -> Answer {
    reply(openings::name(session.game()).unwrap_or_default())
}

pub fn book(session: &mut Session, _: &[&str]) -> Answer {
    let row = |BookMove { point, discs, games, depth }| {
        format!("{} {:.2} games {games} depth {depth}", spell(session, [point.into()]), discs + 0.0)
    };
    reply(joined(session.book_moves().into_iter().map(row), "\n"))
}

pub fn random(session: &mut Session, _: &[&str]) -> Answer {
    let opening = session.even_opening()?;
    session.new_game();
    session.play_all(&opening).map_err(|(_, cause)| cause)?;
    reply(spell(session, opening.iter().map(|turn| turn.mv)))
}
