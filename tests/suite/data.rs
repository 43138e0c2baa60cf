//! Checks against outside data. `PAPAN_DATA` names its folder.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use flate2::read::GzDecoder;
use papan::{Color, Game, Rules, Variant};

use crate::support::{Engine, data, papan, sorted};

#[test]
#[ignore = "needs PAPAN_DATA"]
fn every_wthor_game_replays_to_its_recorded_count() {
    let start = Game::new(Rules::new(Variant::Othello, "8".parse().unwrap()).unwrap());
    let mut games = 0;
    let mut unfinished = 0;
    for line in BufReader::new(GzDecoder::new(File::open(data("othello/wthor-1977-2025.txt.gz")).unwrap())).lines() {
        let line = line.unwrap();
        let [moves, black_discs, _] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut game = start.clone();
        for at in (0..moves.len()).step_by(2) {
            game.play(game.to_move(), moves[at..at + 2].parse().unwrap())
                .unwrap_or_else(|error| panic!("{line}: {error}"));
        }
        let expected = match 2 * black_discs.parse::<i32>().unwrap() - 64 {
            0 => "0".to_owned(),
            lead => format!("{}+{}", if lead > 0 { 'B' } else { 'W' }, lead.abs()),
        };
        match game.outcome() {
            Some(outcome) => assert_eq!(outcome.to_string(), expected, "{line}"),
            None => unfinished += 1,
        }
        games += 1;
    }
    assert_eq!((games, unfinished), (136_055, 413));
}

#[test]
#[ignore = "needs PAPAN_DATA"]
fn every_renju_position_has_the_listed_forbidden_points() {
    let rules = Rules::new(Variant::Renju, "15".parse().unwrap()).unwrap();
    let positions = fs::read_to_string(data("gomoku/renju-forbidden.txt")).unwrap();
    for line in positions.lines() {
        let [black, white, forbidden] = line.split(';').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut game = Game::new(rules);
        for (color, stones) in [(Color::Black, black), (Color::White, white)] {
            stones.split_whitespace().for_each(|stone| game.play(color, stone.parse().unwrap()).unwrap());
        }
        let legal = game.legal_moves();
        let refused =
            rules.size().points().filter(|&point| game.stone(point).is_none() && !legal.contains(&point.into()));
        assert_eq!(sorted(&refused.map(|point| format!("{point} ")).collect::<String>()), sorted(forbidden), "{line}");
    }
    assert_eq!(positions.lines().count(), 1500);
}

/// Sets up an `.obf` problem, and returns its moves with their scores.
fn pose(engine: &mut Engine, problem: &str) -> Vec<(String, i32)> {
    let discs = problem.bytes().zip(0..64u8).filter(|&(cell, _)| cell != b'-');
    let color = |cell| if cell == b'X' { 'b' } else { 'w' };
    let setup: String =
        discs.map(|(cell, n)| format!(" {} {}{}", color(cell), char::from(b'a' + n % 8), n / 8 + 1)).collect();
    engine.ask(&format!("gogui-setup{setup}"));
    engine.ask(&format!("gogui-setup_player {}", color(problem.as_bytes()[65])));
    let scores = problem.split(';').filter_map(|pair| pair.trim().split_once(':')).filter(|(mv, _)| *mv != "--");
    scores.map(|(mv, score)| (mv.to_uppercase(), score.parse().unwrap())).collect()
}

#[test]
#[ignore = "needs PAPAN_DATA"]
fn explain_gives_every_move_of_ffo_1_to_19_its_published_score() {
    let mut engine = Engine::start(&mut papan("--game othello --depth 60"));
    let problems = fs::read_to_string(data("othello/fforum-1-19.obf")).unwrap();
    for problem in problems.lines() {
        let mut published = pose(&mut engine, problem);
        let explained = engine.ask("papan-explain");
        let pair = |line: &str| {
            line.split_once(' ').map(|(mv, rest)| (mv.to_owned(), rest.split(' ').next().unwrap().parse().unwrap()))
        };
        let mut found: Vec<(String, i32)> = explained.lines().filter_map(pair).collect();
        assert!(found.is_sorted_by_key(|(_, score)| -score), "{explained}");
        found.sort();
        published.sort();
        assert_eq!(found, published, "{problem}");
    }
    assert_eq!(problems.lines().count(), 19);
}

#[test]
#[ignore = "needs PAPAN_DATA"]
fn the_go_ending_scripts_get_their_answers() {
    let answers = |name: &str| {
        let mut engine = Engine::start(&mut papan("--nodes 3000 --threads 1 --seed 1"));
        let script = fs::read_to_string(data(&format!("go/endings/{name}.gtp"))).unwrap();
        let replies = script.lines().skip(1).map(|line| (line, engine.ask(line)));
        replies
            .filter(|(line, _)| line.starts_with("final") || line.starts_with("genmove"))
            .map(|(_, reply)| reply)
            .collect::<Vec<_>>()
    };
    assert_eq!(answers("dead-after-passes"), ["A1", "B+1.5", "A1", "B+1.5"]);
    assert_eq!(answers("handicap-score"), ["B+6.5"]);
    assert_eq!(answers("pass-when-won"), ["pass"]);
    assert_eq!(answers("seki"), ["", "B1 C1 D1\nF1 A2 B2 C2 D2 E2 F2"]);
    assert!(answers("superko").is_empty());
    for name in ["early-pass", "handicap-by-play"] {
        assert!(answers(name)[0].parse::<papan::Point>().is_ok(), "{name}");
    }
}

#[test]
#[ignore = "takes some seconds"]
fn deep_othello_perft_equals_the_published_counts() {
    let mut engine = Engine::start(&mut papan("--game othello"));
    for (size, counts) in [(4, ["36412", "55112"]), (6, ["14976684", "811198864"]), (8, ["24571056", "1939879668"])] {
        engine.ask(&format!("boardsize {size}"));
        assert_eq!([engine.ask("papan-perft 10"), engine.ask("papan-perft 12")], counts);
    }
}
