//! A Go network's own view of the position, without a search.

use super::{Answer, color_or_mover, joined, reply};
use crate::analyzer::Question;
use crate::engine::go::net::Evaluation;
use crate::grid::{Color, Move, Point, Size};
use crate::nn::Uncertainty;
use crate::session::Session;
use crate::text::{decimal, number};

/// `[COLOR] SYMMETRY [OPTIMISM]`, in KataGo's form, for White.
pub fn raw(session: &mut Session, arguments: &[&str]) -> Answer {
    evaluate(session, arguments, false)
}

pub fn raw_human(session: &mut Session, arguments: &[&str]) -> Answer {
    evaluate(session, arguments, true)
}

fn evaluate(session: &Session, arguments: &[&str], is_human: bool) -> Answer {
    let has_color = arguments.len() == 3 || arguments.len() == 2 && (is_human || arguments[0].parse::<Color>().is_ok());
    let (color, arguments) = arguments.split_at(has_color.into());
    let mut query = session.query(Question::Assessment, color_or_mover(session, color.first())?);
    let symmetries = if arguments[0] == "all" { 0..=7 } else { number(arguments[0], 0..=7).map(|one| one..=one)? };
    if let Some(optimism) = arguments.get(1) {
        query.settings.tuning.root_optimism = decimal(optimism, 0.0..=1.0)?;
    }
    let evaluations = session.analyzer().evaluate(&query, is_human, symmetries.clone())?;
    let described = |(symmetry, evaluation)| describe(evaluation, symmetry, query.game.size(), query.color, is_human);
    reply(joined(symmetries.zip(&evaluations).map(described), "\n"))
}

fn describe(evaluation: &Evaluation, symmetry: usize, size: Size, to_move: Color, is_human: bool) -> String {
    let Evaluation { win, loss, no_result, lead, score, score_square, uncertainty, .. } = *evaluation;
    let (sign, win, loss) = if to_move == Color::White { (1.0, win, loss) } else { (-1.0, loss, win) };
    let board = |value: &dyn Fn(Point) -> String| {
        let row = |row| joined((0..size.width()).map(|column| value(Point::at(column, row))), " ");
        joined((0..size.height()).rev().map(row), "\n")
    };
    let prior = |mv: Move| evaluation.prior(mv).map_or("NAN".to_owned(), |prior| format!("{prior:.6}"));
    let Uncertainty { time_left, outcome, score: score_error } =
        uncertainty.unwrap_or(Uncertainty { time_left: -1.0, outcome: -1.0, score: -1.0 });
    let (lead, score) = (sign * lead, sign * score);
    // A human-style network has learnt only the final score of people's games.
    let scores = match is_human {
        true => format!("whiteScore {score:.4}\nwhiteScoreSq {score_square:.3}"),
        false => format!(
            "whiteLead {lead:.4}\nwhiteScoreSelfplay {score:.4}\nwhiteScoreSelfplaySq {score_square:.3}\n\
             varTimeLeft {time_left:.4}"
        ),
    };
    format!(
        "symmetry {symmetry}\nwhiteWin {win:.6}\nwhiteLoss {loss:.6}\nnoResult {no_result:.6}\n{scores}\n\
         shorttermWinlossError {outcome:.4}\nshorttermScoreError {score_error:.4}\n\
         policy\n{}\npolicyPass {}\nwhiteOwnership\n{}",
        board(&|point| prior(point.into())),
        prior(Move::Pass),
        board(&|point| format!("{:.6}", sign * evaluation.ownership(point))),
    )
}
