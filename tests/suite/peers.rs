//! Checks against outside programs, which must be on the `PATH`.

use std::process::Command;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::support::{Engine, papan, sorted};

fn gnugo(flags: &str) -> Engine {
    Engine::start(Command::new("gnugo").args(["--mode", "gtp"]).args(flags.split_whitespace()))
}

/// The points of one colour in a `gogui-rules_board` reply.
fn stones(board: &str, symbol: char) -> Vec<String> {
    let rows = board.lines().rev().zip(1..);
    let cells = rows.flat_map(|(cells, row)| {
        cells.chars().zip("ABCDEFGHJKLMNOPQRST".chars()).map(move |(cell, column)| (cell, column, row))
    });
    sorted(
        &cells
            .filter(|(cell, ..)| *cell == symbol)
            .map(|(_, column, row)| format!("{column}{row} "))
            .collect::<String>(),
    )
}

#[test]
#[ignore = "needs gnugo"]
fn legality_and_captures_agree_with_gnu_go_over_a_thousand_random_games() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let rule_sets = [
        ("japanese", "--simple-ko"),
        ("chinese", "--positional-superko"),
        ("aga", "--situational-superko"),
        ("tromp-taylor", "--positional-superko --allow-suicide"),
    ];
    for (rules, flags) in rule_sets {
        let mut ours = Engine::start(&mut papan(&format!("--rules {rules}")));
        let mut theirs = gnugo(flags);
        for game in 0..250 {
            let size = if game % 50 == 0 { 19 } else { [3, 4, 5, 6, 7, 9][game % 6] };
            let mut record = format!("boardsize {size}");
            assert_eq!(ours.ask(&record), theirs.ask(&record));
            theirs.ask("clear_board");
            // GNU Go remembers only its last 500 moves.
            for color in ["b", "w"].into_iter().cycle().take((2 * size * size).min(480)) {
                let mut legal = ours.ask_set("gogui-rules_legal_moves");
                legal.retain(|mv| mv != "PASS");
                assert_eq!(legal, theirs.ask_set(&format!("all_legal {color}")), "{rules}: {record}");
                if legal.is_empty() {
                    break;
                }
                let play = format!("play {color} {}", legal[random.next_u32() as usize % legal.len()]);
                assert_eq!(ours.ask(&play), theirs.ask(&play));
                record += &format!(" / {play}");
            }
            let board = ours.ask("gogui-rules_board");
            assert_eq!(
                [stones(&board, 'X'), stones(&board, 'O')],
                ["b", "w"].map(|c| theirs.ask_set(&format!("list_stones {c}")))
            );
            let captures = format!("{} {}", theirs.ask("captures b"), theirs.ask("captures w"));
            assert_eq!(ours.ask("gogui-rules_captured_count"), captures, "{rules}: {record}");
        }
    }
}

/// Plays to two passes, Black first, and returns the number of stones played.
fn play_out(engines: &mut [Engine; 2], relay_passes: bool) -> usize {
    let mut passes = 0;
    let mut stones = 0;
    for (mover, color) in [(0, "b"), (1, "w")].into_iter().cycle().take(1000) {
        let mv = engines[mover].ask(&format!("genmove {color}"));
        let is_pass = mv.eq_ignore_ascii_case("pass");
        if relay_passes || !is_pass {
            engines[1 - mover].ask(&format!("play {color} {mv}"));
        }
        (passes, stones) = if is_pass { (passes + 1, stones) } else { (0, stones + 1) };
        if passes == 2 {
            return stones;
        }
    }
    panic!("the game did not end");
}

#[test]
#[ignore = "needs gnugo"]
fn a_whole_game_against_gnu_go_ends_in_the_same_count() {
    let ours = Engine::start(&mut papan("--size 9 --nodes 200 --threads 1 --seed 1 --resign off"));
    let flags = "--boardsize 9 --komi 7.5 --level 10 --seed 1 --chinese-rules --positional-superko \
        --capture-all-dead --never-resign";
    let mut engines = [ours, gnugo(flags)];
    assert!(play_out(&mut engines, true) > 20);
    assert_eq!(engines[0].ask("final_score"), engines[1].ask("final_score"));
}

#[test]
#[ignore = "needs gtp-rhino"]
fn a_whole_game_against_rhino_ends_in_the_same_count() {
    let rhino = Engine::start(Command::new("gtp-rhino").args(["-l", "2", "-b", "0"]));
    let mut engines = [rhino, Engine::start(&mut papan("--game othello --depth 6 --threads 1 --seed 1"))];
    for command in ["boardsize 8", "clear_board"] {
        engines[0].ask(command);
    }
    assert!(play_out(&mut engines, false) > 8);
    assert_eq!(engines[0].ask("final_score"), engines[1].ask("final_score"));
}
