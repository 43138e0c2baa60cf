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
