//! The engines against slow, obvious searches and known answers.

use std::collections::HashMap;

use super::{Engine, Job, Method, Resources};
use crate::grid::Color::{self, Black, White};
use crate::grid::Move;
use crate::rules::testing::{ALL_RULES, game, mv, random_game, rules};
use crate::rules::{Game, Outcome, Position, on_board};
use crate::search::{Analysis, Limits, Purpose, Value};

/// For a search that should end by itself, so that a broken one fails instead of hanging.
const AMPLE_NODES: u64 = 200_000_000;

fn small() -> Resources {
    Resources { hash: 4, ..Resources::default() }
}

fn job(game: &Game, purpose: Purpose, nodes: Option<u64>, threads: usize, seed: u64) -> Job {
    Job {
        threads,
        ..Job::new(game.clone(), purpose, Limits { nodes: nodes.or(Some(AMPLE_NODES)), ..Limits::default() }, seed)
    }
}

fn search(job: &Job) -> Analysis {
    Method::Best.engine(job.game.rules(), &small()).search(job, &mut |_| {})
}

fn solved(game: &Game, threads: usize) -> Outcome {
    search(&job(game, Purpose::Solve, None, threads, 1)).candidates[0].value.outcome(game.to_move()).unwrap()
}

/// The mover's margin with best play, by trying everything.
fn exhaustive(position: &mut impl Position, known: &mut HashMap<u64, f64>) -> f64 {
    if let Some(outcome) = position.outcome() {
        return outcome.margin_for(position.to_move());
    } else if let Some(&margin) = known.get(&position.key()) {
        return margin;
    }
    let mut best = f64::MIN;
    for mv in position.legal_moves() {
        position.play(mv);
        best = best.max(-exhaustive(position, known));
        position.undo();
    }
    known.insert(position.key(), best);
    best
}

fn true_margin(game: &Game, player: Color) -> f64 {
    let for_mover = on_board!(game.board_for(game.to_move()), mut board => exhaustive(&mut board, &mut HashMap::new()));
    if player == game.to_move() { for_mover } else { -for_mover }
}

#[test]
fn endings_get_the_values_of_an_exhaustive_search() {
    let othello = [("othello 4", 3), ("othello 6", 24), ("othello 8", 52), ("othello 10", 89), ("othello 18", 315)];
    let lines = [("tictactoe 4 4", 7), ("tictactoe 4x3", 3), ("gomoku 5", 16), ("standard 7x5", 27), ("renju 6", 28)];
    for (name, length) in othello.into_iter().chain(lines) {
        let games = (0..10_000).map(|seed| random_game(rules(name), length, seed));
        let games: Vec<Game> = games.filter(|game| game.outcome().is_none()).take(8).collect();
        assert_eq!(games.len(), 8, "{name}");
        for (game, threads) in games.into_iter().zip([1, 1, 1, 1, 1, 1, 2, 3]) {
            let mover = game.to_move();
            assert_eq!(solved(&game, threads).margin_for(mover), true_margin(&game, mover), "{name}");
            let explained = search(&job(&game, Purpose::Explain, None, threads, 1));
            assert_eq!(explained.candidates.len(), game.legal_moves().len());
            for candidate in explained.candidates {
                let mut after = game.clone();
                after.play(mover, candidate.mv).unwrap();
                let claimed = candidate.value.outcome(mover).unwrap().margin_for(mover);
                assert_eq!(claimed, true_margin(&after, mover), "{name} {}", candidate.mv);
            }
        }
    }
}

#[test]
fn small_games_have_their_known_values() {
    let known = [
        ("othello 4", "W+10"),
        ("tictactoe 3", "0"),
        ("tictactoe 4x3", "B+"),
        ("tictactoe 4 4", "0"),
        ("tictactoe 5x4 4", "0"),
        // Black wins 2x2 Go by one point before komi (Tromp).
        ("tromp-taylor 2", "W+6.5"),
    ];
    for (name, result) in known {
        assert_eq!(solved(&game(name, ""), 1).to_string(), result, "{name}");
    }
}

/// Plays the engine against every line of the opponent, and returns the number of games.
fn never_loses(engine: &mut dyn Engine, game: &mut Game, color: Color, seed: u64) -> u32 {
    if let Some(outcome) = game.outcome() {
        assert_ne!(outcome.winner(), Some(!color), "{:?}", game.history());
        return 1;
    }
    let moves = match game.to_move() == color {
        true => vec![engine.search(&job(game, Purpose::Play, None, 1, seed), &mut |_| {}).candidates[0].mv],
        false => game.legal_moves(),
    };
    let games = moves.into_iter().map(|mv| {
        game.play(game.to_move(), mv).unwrap();
        let games = never_loses(engine, game, color, seed);
        game.undo();
        games
    });
    games.sum()
}

#[test]
fn tic_tac_toe_never_loses_whatever_the_opponent_plays() {
    for (color, seed) in [Black, White].into_iter().flat_map(|color| (0..5).map(move |seed| (color, seed))) {
        let mut engine = Method::Best.engine(rules("tictactoe 3"), &small());
        assert!(never_loses(engine.as_mut(), &mut game("tictactoe 3", ""), color, seed) > 50);
    }
}

#[test]
fn every_method_plays_legal_moves_on_any_budget() {
    for (name, seed) in ALL_RULES.into_iter().zip(0..) {
        let rules = rules(name);
        for method in Method::fitting(rules.kind()) {
            let mut engine = method.engine(rules, &small());
            let mut game = random_game(rules, rules.size().area() / 5, seed);
            let runs_a_network = method == Method::Best && game.board().go().is_some();
            for nodes in [1, 2, 10, if method.is_strong() && !runs_a_network { 300 } else { 20 }, 10] {
                if game.outcome().is_none() {
                    let best = engine
                        .search(&job(&game, Purpose::Play, Some(nodes), 1 + seed as usize % 2, seed), &mut |_| {});
                    assert!(game.legal_moves().contains(&best.candidates[0].mv), "{name} {method}");
                    game.play(game.to_move(), best.candidates[0].mv).unwrap();
                }
            }
        }
    }
}

#[test]
fn the_best_method_beats_random_play_in_every_game() {
    for (name, nodes) in
        [("chinese 7", 12), ("japanese 7", 12), ("othello 8", 3000), ("othello 10", 3000), ("renju 15", 2000)]
    {
        let mut game = game(name, "");
        let mut engines = [Method::Random, Method::Best].map(|method| method.engine(game.rules(), &small()));
        for seed in 0..400 {
            if game.outcome().is_none() {
                let engine = &mut engines[game.to_move() as usize];
                let analysis = engine.search(&job(&game, Purpose::Play, Some(nodes), 1, seed), &mut |_| {});
                game.play(game.to_move(), analysis.candidates[0].mv).unwrap();
            }
        }
        // Without superko, a random player may throw stones into one eye for ever.
        assert!(game.outcome().is_some() || name == "japanese 7", "{name}");
        let outcome = match game.board() {
            crate::rules::Board::Go(board) => Some(board.score(&super::go::count(board, None))),
            _ => game.outcome(),
        };
        assert_eq!(outcome.and_then(Outcome::winner), Some(White), "{name}");
    }
}

#[test]
fn rave_keeps_its_tree_when_the_game_goes_on() {
    let mut game = game("chinese 9", "e5");
    let mut engine = Method::Rave.engine(game.rules(), &small());
    let mut visits = |game: &Game| {
        let analysis = engine.search(&job(game, Purpose::Explain, Some(2000), 1, 1), &mut |_| {});
        (analysis.candidates.iter().map(|candidate| candidate.nodes).sum::<u64>(), analysis.candidates[0].mv)
    };
    let (fresh, best) = visits(&game);
    game.play(White, best).unwrap();
    assert!(fresh == 2000 && visits(&game).0 > 2100);
    game.undo();
    assert_eq!(visits(&game).0, 2000);
}

#[test]
fn gomoku_sees_a_win_by_continuous_fours() {
    let game = game("gomoku 15", "b:e8 b:f8 b:g8 w:d8 b:h9 b:h10 w:a1 w:a3 w:p1");
    let best = search(&job(&game, Purpose::Play, Some(20_000), 1, 1)).candidates.remove(0);
    assert_eq!((best.mv, best.value), (mv("h8"), Value::WinIn(5)));
    assert_eq!(best.replies.first(), Some(&Move::from(crate::rules::testing::point("j8"))));
}
