//! GoGui's commands, by which an engine tells it the rules of any game.

use super::{Answer, Failure, Shape, done, fixed, joined, point, reply, search, vertex};
use crate::analyzer::{Query, Question};
use crate::engine::Focus;
use crate::grid::{Cell, Color, Move, Point};
use crate::record::diagram;
use crate::rules::go::regions;
use crate::rules::{Board, Game, Setup, Turn};
use crate::search::{Analysis, Value};
use crate::session::Session;

/// How many candidates are drawn.
const CANDIDATES: usize = 6;

/// GoGui wants one capital, then lower case.
pub fn game_id(session: &mut Session, _: &[&str]) -> Answer {
    let (first, rest) = session.game().rules().kind().title().split_at(1);
    reply(format_args!("{first}{}", rest.to_lowercase()))
}

pub fn board_size(session: &mut Session, _: &[&str]) -> Answer {
    let size = session.game().size();
    if size.is_square() { reply(size.width()) } else { reply(format_args!("{} {}", size.width(), size.height())) }
}

/// The highest row comes first in every game.
pub fn board(session: &mut Session, _: &[&str]) -> Answer {
    let game = session.game();
    let row = |row| {
        (0..game.size().width()).map(|column| diagram::symbol(game.stone(Point::at(column, row)))).collect::<String>()
    };
    reply(joined((0..game.size().height()).rev().map(row), "\n"))
}

/// Marks Othello's legal moves and Renju's forbidden points.
pub fn board_gfx(session: &mut Session, _: &[&str]) -> Answer {
    let (points, _) = diagram::marks(session.game());
    match session.game().board() {
        Board::Othello(_) if !points.is_empty() => reply(format_args!("CIRCLE {}", joined(points, " "))),
        Board::Line(_) if !points.is_empty() => reply(format_args!("MARK {}", joined(points, " "))),
        Board::Go(_) | Board::Othello(_) | Board::Line(_) => done(),
    }
}

/// The line games answer in the four words that course match scripts expect.
pub fn final_result(session: &mut Session, _: &[&str]) -> Answer {
    let Some(outcome) = session.result()? else { return reply("unknown") };
    match session.game().board() {
        Board::Line(_) => reply(outcome.winner().map_or("draw".to_owned(), |winner| winner.to_string())),
        Board::Go(_) | Board::Othello(_) => reply(format_args!("{} ({outcome})", outcome.in_words())),
    }
}

pub fn setup(session: &mut Session, arguments: &[&str]) -> Answer {
    let stone = |pair: &[&str]| match pair {
        [color, vertex] => Ok((color.parse()?, point(session, vertex)?)),
        _ => Err(Failure::from("the last colour has no vertex")),
    };
    let stones = arguments.chunks(2).map(stone).collect::<Result<_, _>>()?;
    session.set_position(Game::from_setup(session.game().rules(), Setup::new(stones, Color::Black))?);
    done()
}

/// The position as it stands becomes the setup.
pub fn setup_player(session: &mut Session, arguments: &[&str]) -> Answer {
    let game = session.game();
    let stones = game.stones().collect();
    let prisoners = game.prisoners();
    let setup = Setup { stones, prisoners, to_move: arguments[0].parse()?, handicap: game.setup().handicap };
    session.set_position(Game::from_setup(game.rules(), setup)?);
    done()
}

/// Plays all the moves, or none.
pub fn play_sequence(session: &mut Session, arguments: &[&str]) -> Answer {
    let turn = |pair: &[&str]| match pair {
        [color, text] => Ok(Turn { color: color.parse()?, mv: vertex(session, text)? }),
        _ => Err(Failure::from("the last colour has no vertex")),
    };
    let turns: Vec<Turn> = arguments.chunks(2).map(turn).collect::<Result<_, _>>()?;
    let illegal = |(Turn { color, mv }, cause)| fixed("illegal move", format_args!("{color} {mv}: {cause}"));
    session.play_all(&turns).map_err(illegal)?;
    done()
}

/// The entries of GoGui's analysis menu.
pub fn analyze_commands(session: &mut Session, _: &[&str]) -> Answer {
    let common = [
        "gfx/Candidates/papan-candidates",
        "gfx/Threats/papan-threats",
        "param/Options/papan-set",
        "string/Explain/papan-explain",
        "string/Solve/papan-solve 10",
        "string/Last search/papan-stats",
    ];
    let particular: &[&str] = match session.game().board() {
        Board::Go(_) => &[
            "dboard/Territory/papan-territory",
            "plist/Dead stones/final_status_list dead",
            "string/Life and death/papan-life %p",
        ],
        Board::Othello(_) => &["string/Book/papan-book", "string/Opening/papan-opening"],
        Board::Line(_) => &[],
    };
    reply(joined(common.iter().chain(particular), "\n"))
}

pub fn candidates(session: &mut Session, _: &[&str]) -> Answer {
    let focus = Focus { multi_pv: CANDIDATES, ..Focus::default() };
    search(Query { focus, ..session.query(Question::Assessment, session.game().to_move()) }, Shape::Graphics)
}

/// Labels the best moves with their chance of winning in per cent, and circles the first.
pub fn draw_candidates(session: &Session, analysis: &Analysis) -> String {
    let Some(best) = analysis.best() else { return "TEXT The game is over".to_owned() };
    let rated = analysis.candidates.iter().filter(|candidate| candidate.value != Value::Unknown);
    let placed = rated.filter(|candidate| candidate.mv != Move::Pass).take(CANDIDATES);
    let labels = placed.map(|candidate| format!("{} {:.0}", candidate.mv, 100.0 * candidate.value.win_rate()));
    let circle = best.mv.point().map(|point| format!("CIRCLE {point}\n")).unwrap_or_default();
    let mover = session.game().to_move().title();
    let line = joined(best.line().take(10), " ");
    format!("LABEL {}\n{circle}TEXT {mover} {}: {line}", joined(labels, " "), best.value)
}

pub fn territory(session: &mut Session, _: &[&str]) -> Answer {
    let ownership = session.analyzer().ask(session.query(Question::Ownership, Color::Black))?.analysis.ownership;
    let row = |shares: &[f32]| joined(shares.iter().map(|share| format!("{share:.2}")), " ");
    reply(joined(ownership.chunks(session.game().size().width()).rev().map(row), "\n"))
}

/// Marks what each player could do at once: capture, take a corner, or complete a line.
pub fn threats(session: &mut Session, _: &[&str]) -> Answer {
    let game = session.game();
    let size = session.game().size();
    let of = |color: Color| -> (Vec<Point>, &str) {
        let playable = game.moves_for(color).into_iter().filter_map(Move::point);
        match game.board() {
            Board::Go(board) => {
                let prey = regions(board.cells(), size).into_iter().filter(|chain| chain.cell == (!color).into());
                let liberties: Vec<Vec<Point>> = prey.map(|chain| chain.border(board.cells(), Cell::Empty)).collect();
                (playable.filter(|&point| liberties.contains(&vec![point])).collect(), "capture")
            }
            Board::Othello(_) => {
                let is_end = |index: usize| index == 0 || index + 1 == size.width();
                (playable.filter(|point| is_end(point.column()) && is_end(point.row())).collect(), "take a corner")
            }
            Board::Line(board) => (playable.filter(|&point| board.wins(color, point)).collect(), "win"),
        }
    };
    let (black, what) = of(Color::Black);
    let (white, _) = of(Color::White);
    reply(format_args!(
        "TRIANGLE {}\nSQUARE {}\nTEXT Black can {what} on a triangle, White on a square",
        joined(black, " "),
        joined(white, " ")
    ))
}
