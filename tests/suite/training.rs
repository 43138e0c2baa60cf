//! `papan train` and `--net`, as a user runs them.

use std::fs;

use crate::support::{Engine, papan, run, text};

#[test]
fn trained_weights_replace_the_embedded_ones_on_the_boards_that_they_suit() {
    let home = tempfile::tempdir().unwrap();
    for command in [
        "train start --game othello --size 6 --out 0.weights",
        "train play --game othello --size 6 --net 0.weights --depth 1 --solve 4 --games 30 --out games",
        "train fit games --probes 3 --epochs 1 --out 1.weights",
    ] {
        let output = run(papan(command).current_dir(&home), "");
        assert!(output.status.success() && output.stdout.is_empty(), "{command}: {}", text(&output.stderr));
    }
    let mut engine = Engine::start(papan("--game othello --depth 2 --threads 1 --seed 1").current_dir(&home));
    let mut explain = |size: &str, net: &str| {
        engine.ask(&format!("boardsize {size}"));
        engine.ask(&format!("papan-set net {net}"));
        engine.ask("papan-explain")
    };
    assert_ne!(explain("6", "1.weights"), explain("6", "none"));
    assert_eq!(explain("8", "1.weights"), explain("8", "none"));

    fs::write(home.path().join("cut.weights"), &fs::read(home.path().join("1.weights")).unwrap()[..1000]).unwrap();
    engine.ask("papan-set net 0.weights");
    assert!(engine.try_ask("papan-set net cut.weights").unwrap_err().contains("bytes of weights instead of"));
    assert!(engine.ask("papan-set").contains("net 0.weights"));
}

#[test]
fn one_file_is_trained_on_gomoku_and_renju_and_plays_every_line_game() {
    let home = tempfile::tempdir().unwrap();
    for command in [
        "train start --game gomoku --out 0.weights",
        "train play --game gomoku --size 9 --net 0.weights --nodes 100 --games 20 --out gomoku",
        "train play --game renju --size 10 --net 0.weights --depth 1 --games 20 --out renju",
        "train fit gomoku renju --epochs 1 --out 1.weights",
        "train fit gomoku --shapes --out shapes.weights",
        "train openings --game gomoku --rules standard --size 12x9 --count 2 --nodes 2000 --out openings.txt",
    ] {
        let output = run(papan(command).current_dir(&home), "");
        assert!(output.status.success() && output.stdout.is_empty(), "{command}: {}", text(&output.stderr));
    }
    let mut engine = Engine::start(papan("--depth 2 --threads 1 --seed 1 --line 6").current_dir(&home));
    for game in ["gomoku", "renju", "tictactoe"] {
        let opinions = ["none", "1.weights"].map(|net| {
            for line in [&format!("set_game {game}"), "boardsize 9", "play b e5", &format!("papan-set net {net}")] {
                engine.ask(line);
            }
            engine.ask("papan-explain")
        });
        assert_ne!(opinions[0], opinions[1], "{game}");
    }
    let mut referee = papan("match --game gomoku --size 12x9 --openings openings.txt --games 2 --out match");
    let player = format!("{} --nodes 50 --net shapes.weights", env!("CARGO_BIN_EXE_papan"));
    let output = run(referee.args(["--engine", &player, "--engine", &player]).current_dir(&home), "");
    assert!(output.status.success(), "{}", text(&output.stderr));

    let othello = "train play --game othello --size 4 --depth 1 --games 1 --out othello";
    assert!(run(papan(othello).current_dir(&home), "").status.success());
    for (command, cause) in [
        ("train fit gomoku othello --out a", "holds othello on 4x4, not gomoku on 9x9"),
        ("train fit othello --shapes --out a", "Othello has no shape table"),
        ("train play --game othello --net 1.weights --depth 1 --games 1 --out a", "is for the line games, not Othello"),
    ] {
        assert!(text(&run(papan(command).current_dir(&home), "").stderr).contains(cause), "{command}");
    }
}

#[test]
fn bad_requests_are_refused_with_the_cause_and_write_nothing() {
    let home = tempfile::tempdir().unwrap();
    assert!(run(papan("train start --game othello --size 6 --out six").current_dir(&home), "").status.success());
    for (command, cause) in [
        ("train play --game go --depth 1 --games 1 --out a", "Go has nothing to train"),
        ("train play --game othello --size 7 --depth 1 --games 1 --out a", "--size"),
        (
            "train play --game othello --net six --depth 1 --games 1 --out a",
            "'six' is for Othello on 6x6, not Othello on 8x8",
        ),
        ("train play --game othello --net missing --depth 1 --games 1 --out a", "cannot read 'missing'"),
        ("train play --game renju --games 1 --out a", "--depth"),
        ("train openings --game othello --out a", "made for Gomoku and Renju"),
        ("train openings --game gomoku --rules caro --out a", "--rules"),
        ("train fit . --out a", ". holds no games"),
        ("train fit . --out missing/a", "cannot write missing/a"),
        ("train merge . --out a", "those folders hold no games"),
        ("--net .", "not an ordinary file"),
    ] {
        let output = run(papan(command).current_dir(&home), "");
        assert_eq!(output.status.code(), Some(2), "{command}");
        assert!(text(&output.stderr).contains(cause), "{command}: {}", text(&output.stderr));
    }
    assert_eq!(fs::read_dir(&home).unwrap().count(), 1);
}
