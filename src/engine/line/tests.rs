//! The board, the tactics and the evaluation against the plain rules and against themselves from scratch.

use std::sync::Arc;

use super::board::Board;
use super::crossing::Threats;
use super::evaluation::Evaluator;
use super::evaluation::window::{REACH, WINDOWS, Windows};
use super::kernel::Kernel;
use super::shape::Shapes;
use super::tactics::Situation;
use super::{LineEngine, Model};
use crate::engine::weights::WeightsFile;
use crate::engine::{Engine, Job};
use crate::grid::{Color, Move, Point, PointSet, Size, Symmetry};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::testing::{game, mv};
use crate::rules::{self, Game, Outcome, Position, Setup, line};
use crate::search::{Candidate, Limits, Purpose, Value};

const RULES: [&str; 7] =
    ["gomoku 9", "standard 11x7", "renju 9", "renju 8", "tictactoe 4", "tictactoe 25x3 7", "tictactoe 3x25 8"];

pub fn position(game: &Game) -> line::Board {
    let rules::Board::Line(position) = game.board().clone() else { unreachable!() };
    position
}

pub fn board(position: &line::Board, simd: Simd) -> Board {
    Board::new(position, Arc::new(Shapes::new(position.goal())), Kernel::new(simd))
}

/// A move that often builds on the mover's stones, so that long shapes arise.
pub fn lively_move(board: &Board, position: &line::Board, random: &mut Random) -> Option<Point> {
    let interest = |&point: &Point| {
        let shapes = board.crossings(point)[board.to_move()].shapes();
        shapes.iter().map(|&shape| (shape as usize).min(7)).sum::<usize>() + random.below(16)
    };
    position.legal_moves().into_iter().filter_map(Move::point).max_by_key(interest)
}

/// Shows every position of some seeded games.
fn for_positions(games: usize, mut show: impl FnMut(&mut Board, &mut line::Board)) {
    let mut random = Random::new(3);
    for (name, simd) in RULES.into_iter().cycle().zip([Simd::detected(), Simd::SCALAR].into_iter().cycle()).take(games)
    {
        let mut position = position(&game(name, ""));
        let mut board = board(&position, simd);
        while let Some(point) = lively_move(&board, &position, &mut random) {
            show(&mut board, &mut position);
            position.play(point.into());
            board.play(point);
        }
        assert!(position.outcome().is_some(), "{name} was not played to its end");
    }
}

/// The points where a player would win after playing on `point`, by the rules alone.
fn wins_after(position: &line::Board, color: Color, point: Point) -> usize {
    let mut position = position.clone();
    position.set_to_move(color);
    position.play(point.into());
    position.size().points().filter(|&next| position.stone(next).is_none() && position.wins(color, next)).count()
}

#[test]
fn threats_agree_with_the_rules_through_play_and_undo() {
    for_positions(28, |board, position| {
        for point in board.empty_points().points().step_by(5) {
            board.play(point);
            board.undo();
        }
        for color in Color::BOTH {
            let mut present = Threats::NONE;
            for point in board.empty_points().points() {
                let threats = board.threats(color, point);
                present = present | threats;
                assert_eq!(threats.has(Threats::FIVE), position.wins(color, point));
                assert_eq!(board.allows(color, point), !position.forbids(color, point));
                assert_eq!(board.points_with(color, Threats::FOUR).contains(point), threats.has(Threats::FOUR));
                if !board.present(color).has(Threats::FIVE) && board.allows(color, point) {
                    let expected = [Threats::FOUR, Threats::OPEN_FOUR].into_iter().filter(|&class| threats.has(class));
                    assert_eq!(wins_after(position, color, point).min(2), expected.count(), "{color} {point}");
                }
            }
            assert_eq!(board.present(color), present);
        }
    });
}

#[test]
fn the_points_near_stones_are_those_that_a_plain_look_finds() {
    for_positions(7, |board, position| {
        let is_near = |point: Point, stone: Point| {
            let apart = [point.column().abs_diff(stone.column()), point.row().abs_diff(stone.row())];
            point.king_distance(stone) <= 2 || apart.iter().all(|steps| [0, 3].contains(steps))
        };
        let stones = || position.size().points().filter(|&point| position.stone(point).is_some());
        let near = board.empty_points().points().filter(|&point| stones().any(|stone| is_near(point, stone)));
        assert_eq!(board.points_near_stones(), near.collect::<PointSet>());
    });
}

/// Whether the side to move wins within so many plies, by trying everything.
fn wins_within(position: &mut line::Board, plies: i32) -> bool {
    let own = position.to_move();
    let fails = |position: &mut line::Board, defence| {
        position.play(defence);
        let fails = position.outcome().is_none() && wins_within(position, plies - 2);
        position.undo();
        fails
    };
    position.legal_moves().into_iter().any(|mv| {
        position.play(mv);
        let wins = match position.outcome() {
            Some(outcome) => outcome == Outcome::Win(own),
            None => plies > 1 && position.legal_moves().into_iter().all(|defence| fails(position, defence)),
        };
        position.undo();
        wins
    })
}

#[test]
fn the_defences_are_the_moves_that_do_not_lose_to_an_open_four() {
    let mut seen = 0;
    for_positions(28, |board, position| {
        let Some(defences) = board.defences().filter(|_| board.situation() == Situation::Open) else { return };
        seen += 1;
        let own = board.to_move();
        for point in
            position.legal_moves().into_iter().filter_map(Move::point).filter(|point| point.index() % 3 == seen % 3)
        {
            position.play(point.into());
            let loses = wins_within(position, 3);
            position.undo();
            // Fours only put the loss off, and in Renju a threat that may be forbidden is given the benefit of the
            // doubt.
            let lenient = board.threats(own, point).has(Threats::FOUR) || board.goal().restricts(Color::Black);
            assert!(if defences.contains(point) { !loses || lenient } else { loses }, "{point}");
        }
    });
    assert!(seen > 20, "{seen}");
}

#[test]
fn every_window_has_a_number_of_its_own() {
    let windows = Windows::new();
    let numbers = Windows::all().map(|window| windows.at(Windows::strip(&window, false), REACH));
    assert!(numbers.eq(0..WINDOWS));
}

/// The value, and the policy score of each point.
fn value_and_policy(evaluator: &mut Evaluator, board: &Board) -> (i32, Vec<(Point, i32)>) {
    let ranked = evaluator.ranked(board, board.empty_points());
    (evaluator.value(board), ranked.into_iter().map(|scored| (scored.point(), scored.policy_score())).collect())
}

#[test]
fn an_evaluation_that_catches_up_equals_a_portable_one_from_scratch() {
    let model = Model::embedded();
    let mut random = Random::new(1);
    for name in ["gomoku 15", "renju 15", "standard 25x6", "tictactoe 7 4"] {
        let mut position = position(&game(name, ""));
        let mut fast = board(&position, Simd::detected());
        let mut evaluator = Evaluator::new(&model, &fast);
        for _ in 0..150 {
            match lively_move(&fast, &position, &mut random).filter(|_| random.percent(65)) {
                Some(point) => (position.play(point.into()), fast.play(point)),
                None => (position.undo(), fast.undo()),
            };
            if random.percent(40) {
                // The last two moves are played again, since the policy knows where they were.
                let mut earlier = position.clone();
                let recent = &fast.past()[fast.past().len().saturating_sub(2)..];
                recent.iter().for_each(|_| earlier.undo());
                let mut slow = board(&earlier, Simd::SCALAR);
                let mut fresh = Evaluator::new(&model, &slow);
                recent.iter().for_each(|stone| slow.play(stone.point));
                assert_eq!(value_and_policy(&mut evaluator, &fast), value_and_policy(&mut fresh, &slow), "{name}");
            }
        }
    }
}

#[test]
fn a_value_is_the_same_in_every_mirror_and_with_the_colours_exchanged() {
    let model = Model::embedded();
    let start = game("gomoku 15", "h8 j9 h9 h7 k10 g6 b2");
    let value = |symmetry: Symmetry, color: fn(Color) -> Color| {
        let stones = start.stones().map(|(owner, point)| (color(owner), symmetry.apply(point))).collect();
        let image = Game::from_setup(start.rules(), Setup::new(stones, color(start.to_move()))).unwrap();
        let board = board(&position(&image), Simd::detected());
        Evaluator::new(&model, &board).value(&board)
    };
    let values: Vec<i32> = Symmetry::all(start.size())
        .flat_map(|symmetry| [value(symmetry, |same| same), value(symmetry, |own| !own)])
        .collect();
    assert!(values[0] != 0 && values.iter().all(|&value| value == values[0]), "{values:?}");
}

#[test]
fn weights_read_back_and_those_of_the_wrong_length_are_refused() {
    for file in [Model::embedded().to_file(), Model::untrained(Size::square(15)).to_file()] {
        assert_eq!(Model::from_file(file.clone()).unwrap().to_file(), file);
        let short = WeightsFile { numbers: file.numbers[1..].to_vec(), ..file.clone() };
        let long = WeightsFile { bytes: [&file.bytes[..], &[0]].concat().into(), ..file.clone() };
        for wrong in [short, long, WeightsFile { kind: "line-other".to_owned(), ..file }] {
            assert!(Model::from_file(wrong).is_err_and(|why| why.to_string().contains("does not hold the weights")));
        }
    }
}

#[test]
fn the_wildest_weights_that_a_file_may_hold_cause_no_panic() {
    let mut file = Model::embedded().to_file();
    let mut random = Random::new(1);
    file.numbers.iter_mut().for_each(|number| *number = if random.percent(80) { 1e4 } else { -1e4 });
    file.bytes.to_mut().fill(127);
    let model = Arc::new(Model::from_file(file).unwrap());
    for name in ["gomoku 25", "tictactoe 25 6"] {
        let game = game(name, "h8 j9 h9 h7");
        let mut engine = LineEngine { model: Arc::clone(&model), ..engine(&game) };
        let job = Job::new(game.clone(), Purpose::Play, Limits { nodes: Some(3000), ..Limits::default() }, 1);
        assert!(game.legal_moves().contains(&engine.search(&job, &mut |_| {}).candidates[0].mv));
    }
}

fn engine(game: &Game) -> LineEngine {
    LineEngine::new(game.rules().variant().goal().unwrap(), 4 << 20, None)
}

pub fn best(game: &Game, purpose: Purpose, nodes: u64) -> Option<Candidate> {
    let job = Job::new(game.clone(), purpose, Limits { nodes: Some(nodes), ..Limits::default() }, 1);
    engine(game).search(&job, &mut |_| {}).best().cloned()
}

/// The result of playing a candidate's line.
fn result_of_the_line(game: &Game, candidate: &Candidate) -> Option<Outcome> {
    let mut game = game.clone();
    candidate.line().for_each(|mv| game.play(game.to_move(), mv).unwrap());
    game.outcome()
}

#[test]
fn analysis_gives_a_forced_win_its_length_and_its_whole_line() {
    let by_fours = "b:e8 b:f8 b:g8 w:d8 b:h9 b:h10 w:a1 w:a3 w:p1";
    let by_threats = "h8 a1 j9 a15 j7 p1";
    for (moves, purpose) in
        [by_fours, by_threats].into_iter().flat_map(|moves| [(moves, Purpose::Analyse), (moves, Purpose::Solve)])
    {
        let game = game("gomoku 15", moves);
        let best = best(&game, purpose, 60_000).unwrap();
        assert_eq!(best.value, Value::WinIn(best.line().count() as i32), "{moves}");
        assert_eq!(result_of_the_line(&game, &best), Some(Outcome::Win(Color::Black)));
    }
}

#[test]
fn white_wins_by_a_four_whose_block_is_forbidden() {
    let stones = "b:f8 b:g8 b:h6 b:h7 w:k10 w:l11 w:m12 b:n13";
    let trap = best(&game("renju 15", stones), Purpose::Solve, 10_000).unwrap();
    assert_eq!((trap.mv, trap.value), (mv("j9"), Value::WinIn(3)));
    assert_ne!(best(&game("gomoku 15", stones), Purpose::Solve, 10_000).map(|best| best.value), Some(Value::WinIn(3)));
}

#[test]
fn black_does_not_win_by_a_forbidden_fork() {
    let stones = "b:e8 b:f8 b:g8 w:d8 b:h5 b:h6 b:h7 w:h4";
    let win = |rules| best(&game(rules, stones), Purpose::Solve, 10_000).map(|best| (best.mv, best.value));
    assert_eq!(win("gomoku 15"), Some((mv("h8"), Value::WinIn(3))));
    assert!(win("renju 15").is_none_or(|(point, _)| point != mv("h8")));
}
