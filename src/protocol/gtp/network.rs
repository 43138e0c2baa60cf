//! A Go network's own view of the position, without a search.

use super::{Answer, color_or_mover, joined, reply};
use crate::engine::go::net::Evaluation;
use crate::grid::{Color, Move, Point, Size};
use crate::session::Session;
use crate::text::number;

/// In KataGo's form, for White.
pub fn raw(session: &mut Session, arguments: &[&str]) -> Answer {
    let (color, symmetry) = arguments.split_at(arguments.len() - 1);
    let color = color_or_mover(session, color.first())?;
    let symmetries = if symmetry[0] == "all" { 0..=7 } else { number(symmetry[0], 0..=7).map(|one| one..=one)? };
    let game = session.game();
    let evaluations = session.analyzer().evaluate(game, color, session.options().search.method, symmetries.clone())?;
    let described = |(symmetry, evaluation)| describe(evaluation, symmetry, game.size(), color);
    reply(joined(symmetries.zip(&evaluations).map(described), "\n"))
}

fn describe(evaluation: &Evaluation, symmetry: usize, size: Size, to_move: Color) -> String {
    let Evaluation { win, loss, no_result, lead, score, score_square, .. } = *evaluation;
    let (sign, win, loss) = if to_move == Color::White { (1.0, win, loss) } else { (-1.0, loss, win) };
    let board = |value: &dyn Fn(Point) -> String| {
        let row = |row| joined((0..size.width()).map(|column| value(Point::at(column, row))), " ");
        joined((0..size.height()).rev().map(row), "\n")
    };
    let prior = |mv: Move| evaluation.prior(mv).map_or("NAN".to_owned(), |prior| format!("{prior:.6}"));
    format!(
        "symmetry {symmetry}\nwhiteWin {win:.6}\nwhiteLoss {loss:.6}\nnoResult {no_result:.6}\nwhiteLead {:.4}\n\
         whiteScoreSelfplay {:.4}\nwhiteScoreSelfplaySq {score_square:.3}\npolicy\n{}\npolicyPass {}\nwhiteOwnership\n{}",
        sign * lead,
        sign * score,
        board(&|point| prior(point.into())),
        prior(Move::Pass),
        board(&|point| format!("{:.6}", sign * evaluation.ownership(point))),
    )
}
