//! GoGui's commands, by which an engine tells it the rules of any game.

use super::{Action, Answer, Failure, Shape, done, fixed, joined, point, reply, vertex};
use crate::engine::{Focus, go::ownership};
use crate::grid::{Cell, Color, Move, Point};
use crate::player::{Player, Request};
use crate::record::diagram;
use crate::rules::go::regions;
use crate::rules::{Board, Game, Setup};
use crate::search::{Analysis, Value};

/// How many candidates are drawn.
const CANDIDATES: usize = 6;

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
    player.set_position(Game::from_setup(player.game().rules(), Setup::new(stones, Color::Black))?);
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

/// Plays all the moves, or none.
pub fn play_sequence(player: &mut Player, arguments: &[&str]) -> Answer {
    let (mut trial, mut turns) = (player.game().clone(), Vec::new());
    for pair in arguments.chunks(2) {
        let (color, mv) = (pair[0].parse()?, vertex(player, pair.get(1).ok_or("the last colour has no vertex")?)?);
        trial.play(color, mv).map_err(|cause| fixed("illegal move", format_args!("{color} {mv}: {cause}")))?;
        turns.push((color, mv));
    }
    turns.into_iter().try_for_each(|(color, mv)| player.play(color, mv))?;
    done()
}

/// The entries of GoGui's analysis menu.
pub fn analyze_commands(player: &mut Player, _: &[&str]) -> Answer {
    let go_only = ["dboard/Territory/papan-territory", "plist/Dead stones/final_status_list dead"];
    let common = [
        "gfx/Candidates/papan-candidates",
        "gfx/Threats/papan-threats",
        "param/Options/papan-set",
        "string/Explain/papan-explain",
        "string/Solve/papan-solve 10",
        "string/Last search/papan-stats",
    ];
    let is_go = matches!(player.game().board(), Board::Go(_));
    reply(joined(common.into_iter().chain(go_only.into_iter().filter(|_| is_go)), "\n"))
}

pub fn candidates(player: &mut Player, _: &[&str]) -> Answer {
    let focus = Focus { lines: CANDIDATES, ..Focus::default() };
    Ok(Action::Watch(Request::Assessment(player.game().to_move()), focus, Shape::Graphics))
}

/// Labels the best moves with their chance of winning in per cent, and circles the first.
pub fn draw_candidates(player: &Player, analysis: &Analysis) -> String {
    let Some(best) = analysis.best() else { return "TEXT The game is over".to_owned() };
    let rated = analysis.candidates.iter().filter(|candidate| candidate.value != Value::Unknown);
    let placed = rated.filter(|candidate| candidate.mv != Move::Pass).take(CANDIDATES);
    let labels = placed.map(|candidate| format!("{} {:.0}", candidate.mv, 100.0 * candidate.value.win_rate()));
    let circle = best.mv.point().map(|point| format!("CIRCLE {point}\n")).unwrap_or_default();
    let (mover, line) = (player.game().to_move().title(), joined(best.line().take(10), " "));
    format!("LABEL {}\n{circle}TEXT {mover} {}: {line}", joined(labels, " "), best.value)
}

pub fn territory(player: &mut Player, _: &[&str]) -> Answer {
    let (Board::Go(board), size) = (player.game().board(), player.game().size()) else {
        return Err("only Go has territory".into());
    };
    let shares = ownership(board, player.go_network());
    let row = |row| joined((0..size.width()).map(|column| format!("{:.2}", shares[Point::at(column, row)])), " ");
    reply(joined((0..size.height()).rev().map(row), "\n"))
}

/// Marks what each player could do at once: capture, take a corner, or complete a line.
pub fn threats(player: &mut Player, _: &[&str]) -> Answer {
    let (game, size) = (player.game(), player.game().size());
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
    let ((black, what), (white, _)) = (of(Color::Black), of(Color::White));
    reply(format_args!(
        "TRIANGLE {}\nSQUARE {}\nTEXT Black can {what} on a triangle, White on a square",
        joined(black, " "),
        joined(white, " ")
    ))
}
