//! The studies' published results, and the methods against each other.

use std::collections::HashSet;
use std::time::Duration;

use crate::engine::{Job, Method, Options, Resources};
use crate::grid::Color::{Black, White};
use crate::rules::testing::{ALL_RULES, drawn, game, mv, random_game, rules};
use crate::rules::{Game, Outcome};
use crate::search::{Allowance, Analysis, Budget, Limits, Purpose, Value};
use crate::time::TimeSource;

/// Far more than any search here needs, so that a broken one fails instead of hanging.
const MAX_NODES: u64 = 100_000_000;

/// A search under options written `method minimax depth 3`.
fn search(game: &Game, settings: &str, purpose: Purpose) -> Analysis {
    let options = Options::default().with(&format!("game {} {settings}", game.rules().kind()));
    let limits = Limits { depth: options.search.depth, nodes: options.search.nodes.or(Some(MAX_NODES)), time: None };
    let job = Job {
        aids: options.search.aids(false),
        ..Job::new(game.clone(), purpose, limits, options.search.seed.unwrap_or(0))
    };
    options.search.method.engine(game.rules(), &options.resources).search(&job, &mut |_| {})
}

fn best(game: &Game, settings: &str) -> (String, Value) {
    let best = search(game, settings, Purpose::Play).candidates.remove(0);
    (best.mv.to_string(), best.value)
}

fn play_out(mut game: Game, settings: [&str; 2], seed: u64) -> Game {
    while game.outcome().is_none() {
        let color = game.to_move();
        let seed = 1000 * seed + game.history().len() as u64;
        game.play(color, mv(&best(&game, &format!("{} seed {seed}", settings[color as usize])).0)).unwrap();
        assert!(game.history().len() < 1000);
    }
    game
}

#[test]
fn minimax_visits_the_whole_tic_tac_toe_tree_and_alphabeta_a_small_part() {
    let nodes = |settings: &str| {
        let analysis = search(&game("tictactoe 3", ""), &format!("{settings} depth 9"), Purpose::Play);
        assert_eq!(analysis.candidates[0].value, Value::Exact(0.0));
        analysis.nodes
    };
    assert_eq!([nodes("method minimax"), nodes("method negamax")], [549_946; 2]);
    assert!((0..20).all(|seed| nodes(&format!("method alphabeta seed {seed}")) < 21_000));
}

#[test]
fn forty_games_of_self_play_are_all_drawn() {
    for method in ["method minimax depth 9", "method alphabeta depth 9"] {
        let games: Vec<Game> = (0..40).map(|seed| play_out(game("tictactoe 3", ""), [method; 2], seed)).collect();
        assert!(games.iter().all(|game| game.outcome() == Some(Outcome::Draw)));
        assert!(games.iter().map(|game| format!("{:?}", game.history())).collect::<HashSet<_>>().len() > 30);
    }
}

#[test]
fn without_a_depth_every_iteration_is_counted() {
    let analysis = search(&game("tictactoe 3", ""), "method minimax nodes 200", Purpose::Play);
    assert_eq!((analysis.depth, analysis.nodes), (2, 200));
    let whole = search(&game("tictactoe 3", "a1 b2 c3 b1 b3 a3"), "method minimax nodes 9999", Purpose::Play);
    assert_eq!((whole.depth, whole.nodes), (3, 4 + 10 + 14));
}

#[test]
fn the_exact_searches_agree_on_random_positions_of_every_game() {
    // Large boards are slow to evaluate, and get one position each.
    let small = ALL_RULES.into_iter().filter(|name| rules(name).size().area() <= 64);
    let mut compared = 0;
    for (name, seed) in ALL_RULES.into_iter().chain(small.cycle().take(40)).zip(0u64..) {
        let rules = rules(name);
        let area = rules.size().area();
        let game = random_game(rules, area * (seed as usize % 7) / 8, seed);
        let depth = [(12, 4), (25, 3), (64, 2), (usize::MAX, 1)].into_iter().find(|&(most, _)| area <= most).unwrap().1;
        let values = |method: &str, purpose| {
            let analysis = search(&game, &format!("method {method} depth {depth} filter off"), purpose);
            // Deepening ends at a forced result, and alpha-beta may prove exact what minimax only estimates.
            let number = |value: Value| value.to_string().split(' ').next().unwrap().parse::<f32>().unwrap();
            (
                analysis.depth,
                analysis.candidates.iter().map(|candidate| (candidate.mv, number(candidate.value))).collect::<Vec<_>>(),
            )
        };
        for purpose in [Purpose::Play, Purpose::Explain].into_iter().filter(|_| game.outcome().is_none()) {
            let (_, expected) = values("minimax", purpose);
            assert_eq!(
                [values("negamax", purpose).1, values("alphabeta", purpose).1],
                [expected.clone(), expected.clone()],
                "{name}"
            );
            let (reached, found) = values("bnb", purpose);
            assert_eq!(found[0].1, expected[0].1, "{name} {seed}");
            assert!(purpose == Purpose::Play || reached < depth || found == expected, "{name} {seed}");
            compared += 1;
        }
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn the_ida_studys_game_has_its_sixteen_f_values() {
    let black = "c2 b5 e2 e4 b2 f2 c6 e5 a5 a2 f3 a4 e6 c1 b6 e1".split(' ');
    let white = "b4 d2 e3 c5 f1 b3 d5 a6 f5 b1 a3 f6 a1 d6 d1 f4".split(' ');
    let mut game = game("othello 6", "");
    for ((black, white), f) in black.zip(white).zip([14, 15, 16, 17, 20, 15, 16, 18, 15, 16, 18, 17, 13, 14, 15, 16]) {
        game.play(Black, mv(black)).unwrap();
        let explained = search(&game, "method ida depth 1", Purpose::Explain).candidates;
        let played = explained.iter().find(|candidate| candidate.mv == mv(white)).unwrap();
        assert_eq!(
            [played.value, explained[0].value, best(&game, "method ida depth 1").1],
            [Value::Units(f); 3],
            "{white}"
        );
        assert!(played.detail.starts_with(&format!("f {f} g {} h ", game.history().len() / 2 + 1)));
        game.play(White, mv(white)).unwrap();
    }
    assert!(game.outcome().is_some());
    assert_eq!([Black, White].map(|color| game.stones().filter(|stone| stone.0 == color).count()), [7, 29]);
}

/// The least bound under which the mover of an Othello game lasts `horizon` own moves, by trying everything.
fn least_bound(game: &Game, horizon: u32) -> i32 {
    let player = game.to_move();
    let after = |game: &Game, mv| {
        let mut next = game.clone();
        next.play(game.to_move(), mv).map(|()| next).unwrap()
    };
    let need = |candidate: &crate::search::Candidate| {
        let Value::Units(f) = candidate.value else { unreachable!() };
        let mut worst = 0;
        let mut open = vec![after(game, candidate.mv)];
        while let Some(next) = open.pop().filter(|_| horizon > 1 && !candidate.detail.contains("h 0 ")) {
            match next.to_move() == player && next.outcome().is_none() {
                true => worst = worst.max(least_bound(&next, horizon - 1)),
                false => open.extend(next.legal_moves().into_iter().map(|reply| after(&next, reply))),
            }
        }
        f.max(worst)
    };
    search(game, "method ida depth 1", Purpose::Explain).candidates.iter().map(need).min().unwrap()
}

#[test]
fn deeper_ida_finds_the_least_bound_that_holds_against_every_reply() {
    let mut games: Vec<Game> = (0..30).map(|seed| random_game(rules("othello 6"), seed, seed as u64)).collect();
    games.retain(|game| game.outcome().is_none());
    assert!(games.len() > 20);
    for game in games {
        assert_eq!(best(&game, "method ida depth 3").1, Value::Units(least_bound(&game, 3)));
    }
}

#[test]
fn ida_finds_the_shortest_forced_win_that_minimax_finds() {
    let mut wins = 0;
    for (seed, name) in (0..60).zip(["tictactoe 3", "tictactoe 4x3", "standard 5"].into_iter().cycle()) {
        let game = random_game(rules(name), rules(name).size().area().saturating_sub(7 + seed as usize % 3), seed);
        if game.outcome().is_none() {
            let found = search(&game, "method ida depth 9", Purpose::Play).candidates.remove(0);
            match best(&game, "method alphabeta depth 12").1 {
                Value::WinIn(plies) => {
                    assert!(
                        found.value == Value::Units(plies / 2 + 1) && found.detail.ends_with("succeeds"),
                        "{name} {seed}"
                    );
                    wins += 1;
                }
                _ => assert!(found.detail.ends_with("fails"), "{name} {seed}"),
            }
        }
    }
    assert!(wins > 10);
}

#[test]
fn the_one_move_players_follow_their_rules() {
    let othello = drawn("othello", "...... ...... .XOOO. ...... ..XO.. ......", Black);
    assert_eq!(best(&othello, "method greedy"), ("F4".to_owned(), Value::Units(6)));
    assert_eq!(best(&othello, "method corner"), ("E2".to_owned(), Value::Units(1)));
    let go = drawn("japanese", "..XO. ..XO. ...O. ..XO. ..XO.", Black);
    assert_eq!(best(&go, "method greedy"), ("C3".to_owned(), Value::Units(15)));
    assert_eq!(best(&drawn("chinese", ".XXO. XXXOO .XXO.", Black), "method greedy").0, "pass");
    assert_eq!(best(&game("gomoku 15", "h8 a1 h9 h7 h10 a3 h11"), "method greedy").0, "H12");
}

#[test]
fn priority_takes_the_first_rule_that_applies() {
    let choice = |moves| best(&game("tictactoe 3", moves), "method priority");
    assert_eq!(choice("a1 b1 a2 b2"), ("A3".to_owned(), Value::Units(4)));
    assert_eq!(choice("a1 b2 a2"), ("A3".to_owned(), Value::Units(3)));
    assert_eq!(choice("b2 b1 a1 c3").1, Value::Units(2));
    // Against opposite corners, taking a third corner loses. Only a threat from the side prevents the fork.
    let (side, rank) = choice("a1 b2 c3");
    assert!(["A2", "B1", "B3", "C2"].contains(&side.as_str()) && rank == Value::Units(1));
}

#[test]
fn every_method_that_looks_ahead_beats_random_play() {
    for name in ["chinese 5", "othello 6", "gomoku 9"] {
        for method in ["alphabeta nodes 500", "bnb nodes 500", "mcts nodes 300"] {
            let result =
                |seed| play_out(game(name, ""), ["method random", &format!("method {method}")], seed).outcome();
            assert!(
                (0..4).filter(|&seed| result(seed).and_then(Outcome::winner) == Some(White)).count() >= 3,
                "{name} {method}"
            );
        }
    }
}

#[test]
fn branch_and_bound_stops_deepening_when_its_memory_is_full() {
    let depth =
        |hash| search(&game("othello 8", "f5 d6 c3"), &format!("method bnb depth 9 hash {hash}"), Purpose::Play).depth;
    assert!((4..9).contains(&depth(1)) && depth(64) == 9);
}

#[test]
fn every_method_stops_on_time_even_at_a_hopeless_depth() {
    // It ends a search that ignores the clock, and no other reaches it.
    const BACKSTOP: u64 = 100_000;
    for name in ["chinese 19", "othello 24", "renju 25"] {
        let game = random_game(rules(name), 30, 1);
        for method in Method::fitting(game.rules().kind()) {
            let limits = Limits {
                time: Some(Allowance::fixed(Duration::from_millis(100))),
                depth: Some(50),
                nodes: Some(BACKSTOP),
            };
            let budget = Budget::new(limits, TimeSource::ticking(Duration::from_millis(1)), Duration::ZERO);
            let job = Job { budget, ..Job::new(game.clone(), Purpose::Play, limits, 1) };
            let analysis = method.engine(game.rules(), &Resources::default()).search(&job, &mut |_| {});
            assert!(
                analysis.candidates[0].mv.point().is_some() && game.legal_moves().contains(&analysis.candidates[0].mv),
                "{name} {method}"
            );
            assert!(job.budget.elapsed() < Duration::from_millis(110), "{name} {method}");
            assert!(job.budget.nodes() < BACKSTOP, "{name} {method}");
        }
    }
}
