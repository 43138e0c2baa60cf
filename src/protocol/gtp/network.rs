//! A Go network's own view of the position, without a search.

use super::{Answer, color_or_mover, joined, reply};
use crate::engine::go::net::{Evaluation, Evaluator, Trail};
use crate::engine::options::number;
use crate::grid::{Color, Move, Point, Size};
use crate::player::Player;
use crate::rules::GameKind;

/// In KataGo's form, for White.
pub fn raw(player: &mut Player, arguments: &[&str]) -> Answer {
    let (color, symmetry) = arguments.split_at(arguments.len() - 1);
    let color = color_or_mover(player, color.first())?;
    let symmetries = if symmetry[0] == "all" { 0..=7 } else { number(symmetry[0], 0..=7).map(|one| one..=one)? };
    let game = player.game();
    let network = (game.rules().kind() == GameKind::Go).then(|| player.go_network()).flatten();
    let mut evaluator = Evaluator::new(network.ok_or("no Go network is in use")?);
    let mut trail = Trail::new(game);
    trail.give_turn(color);
    let described = |symmetry| describe(&evaluator.evaluate(&trail, symmetry), symmetry, game.size(), color);
    reply(joined(symmetries.map(described).collect::<Vec<_>>(), "\n"))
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
