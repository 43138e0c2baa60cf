//! `papan train` and `--net`, as a user runs them.

use std::fs;
use std::path::Path;

use crate::support::{Engine, PAPAN, command_line, papan, run, text};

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
    let player = format!("{} --nodes 50 --net shapes.weights", command_line(PAPAN));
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
fn go_samples_are_the_same_from_shards_and_after_resuming() {
    let home = tempfile::tempdir().unwrap();
    let net = concat!(env!("CARGO_MANIFEST_DIR"), "/weights/go.bin.gz");
    let label = |flags: &str| run(papan("train label --net").arg(net).args(flags.split(' ')).current_dir(&home), "");
    for flags in [
        "--games 55 --out whole",
        "--games 60 --out whole",
        "--games 60 --shard 1/2 --out a",
        "--games 60 --shard 2/2 --out b",
    ] {
        assert!(label(&format!("--size 3x2 {flags}")).status.success(), "{flags}");
    }
    assert!(text(&run(papan("train merge a b --out joined").current_dir(&home), "").stdout).ends_with(" samples\n"));
    let read = |name: &str| fs::read(home.path().join(name)).unwrap();
    for batch in ["000000.samples", "000001.samples"] {
        assert!(read(&format!("whole/{batch}")) == read(&format!("joined/{batch}")));
    }
    assert!(text(&label("--size 3x2 --games 60 --seed 1 --out whole").stderr).contains("is of another run"));

    // The second record is the first one mirrored, and the third is on another board.
    for (name, moves) in [("1", "SZ[5];B[bb];W[cd];B[dd]"), ("2", "SZ[5];B[db];W[cd];B[bd]"), ("3", "SZ[4];B[bb]")] {
        fs::write(home.path().join(format!("{name}.sgf")), format!("(;GM[1]{moves})")).unwrap();
    }
    let samples = |flags: &str, out: &str| {
        assert!(label(&format!("--size 5 --records . {flags} --out {out}")).status.success());
        text(&run(papan(&format!("train merge {out} --out {out}-again")).current_dir(&home), "").stdout)
    };
    assert!(["4", "5", "6"].contains(&samples("--positions 2", "records").split(' ').next().unwrap()));
    assert_eq!(samples("--except 1.sgf", "none"), "0 samples\n");

    // Three stones are no ending, but most games that are played to a pass are.
    fs::copy(net, home.path().join("student.bin.gz")).unwrap();
    fs::write(home.path().join("opening.txt"), "(;GM[1]SZ[19];B[dd];W[pp];B[dp])").unwrap();
    assert!(label("--records opening.txt --endings --player student.bin.gz --out early").status.success());
    assert_eq!(text(&run(papan("train merge early --out early-again").current_dir(&home), "").stdout), "0 samples\n");
    assert!(label("--size 7 --games 10 --endings --player student.bin.gz --out ends").status.success());
    let merged = text(&run(papan("train merge ends --out ends-again").current_dir(&home), "").stdout);
    assert!((5..40).contains(&merged.split(' ').next().unwrap().parse::<u32>().unwrap()), "{merged}");
    assert!(text(&label("--size 7 --games 10 --player student.bin.gz --out ends").stderr).contains("another run"));
}

/// The inputs for the whole board in each sample of a folder, and the ownership by point.
fn labels(folder: &Path, area: usize) -> Vec<(Vec<f32>, Vec<i8>)> {
    let fields = |sample: &[u8]| {
        let globals = sample[4 * area..][..4 * 19].as_chunks().0.iter().map(|&float| f32::from_le_bytes(float));
        (globals.collect(), sample[5 * area + 101..][..area].iter().map(|&byte| byte as i8).collect())
    };
    let mut labels = Vec::new();
    for file in (0..).map_while(|batch| fs::read(folder.join(format!("{batch:06}.samples"))).ok()) {
        let body = &file[file.iter().position(|&byte| byte == b'\n').unwrap() + 1..];
        labels.extend(body.chunks_exact(6 * area + 104).map(fields));
    }
    labels
}

#[test]
fn styles_vary_the_rules_and_the_advantage_and_a_share_thins_the_samples() {
    let home = tempfile::tempdir().unwrap();
    let net = concat!(env!("CARGO_MANIFEST_DIR"), "/weights/go.bin.gz");
    let label = |name: &str, flags: &str| {
        let mut command = papan(&format!("train label {flags} --out {name}"));
        assert!(run(command.args(["--net", net, "--player", net]).current_dir(&home), "").status.success(), "{flags}");
        home.path().join(name)
    };
    // The group tax, the advantage and the button.
    let used = |samples: &[(Vec<f32>, Vec<i8>)]| [11, 16, 17].map(|input| samples.iter().any(|x| x.0[input] != 0.0));
    let plain = labels(&label("plain", "--games 30 --size 4"), 16);
    assert_eq!(used(&plain), [false; 3]);
    // One game in twelve has the tax. Each vector path rounds its way to other games, so there must be plenty.
    assert_eq!(used(&labels(&label("varied", "--games 150 --size 4 --style varied"), 16)), [true; 3]);
    // A position after a pass is always labelled, so the games must be long enough to have many others.
    let count = |name, share| labels(&label(name, &format!("--games 10 --size 7 --share {share}")), 49).len();
    assert!(2 * count("thin", 10) < count("thick", 100));
    assert!(!labels(&label("tiny", "--games 30 --size 2 --style fights"), 4).is_empty());
    let handicap = labels(&label("handicap", "--games 30 --size 7 --style handicap --share 5"), 49);
    assert!(2 * handicap.iter().filter(|sample| sample.0[15] == 1.0).count() > handicap.len());
}

#[test]
fn a_solved_problem_has_the_proven_fate_with_each_player_first() {
    let home = tempfile::tempdir().unwrap();
    let net = concat!(env!("CARGO_MANIFEST_DIR"), "/weights/go.bin.gz");
    // White has a straight three in the top left corner.
    let record = "(;GM[1]SZ[9]KM[6.5]AW[da][ab][bb][cb][db]AB[ea][eb][ac][bc][cc][dc][ec])";
    fs::write(home.path().join("three.sgf"), record).unwrap();
    let mut command = papan("train label --size 9 --records three.sgf --problems --out solved");
    assert!(run(command.args(["--net", net, "--player", net]).current_dir(&home), "").status.success());
    // The komi says who is to move, and the ownership is that player's.
    let for_white = |(globals, ownership): &(Vec<f32>, Vec<i8>)| ownership[3] * globals[5].signum() as i8;
    let mut fates: Vec<i8> = labels(&home.path().join("solved"), 81).iter().map(for_white).collect();
    assert!(fates.len() >= 4, "{fates:?}");
    fates.dedup();
    assert_eq!(fates, [-127, 127]);
}

#[test]
fn the_records_that_are_listed_as_held_out_are_those_whose_samples_are() {
    let home = tempfile::tempdir().unwrap();
    for number in 0..200u8 {
        let [a, b, c] = [number % 5, number / 5 % 5, number / 25].map(|line| char::from(b'a' + line));
        fs::write(home.path().join(format!("{number}.sgf")), format!("(;SZ[9];B[{a}{b}];W[i{c}])")).unwrap();
    }
    let listed = text(&run(papan("train held-out --size 9 .").current_dir(&home), "").stdout);
    assert!((1..20).contains(&listed.lines().count()), "{listed}");
    let mut command = papan("train label --size 9 --positions 1 --out samples --records");
    command.args(listed.lines()).args(["--net", concat!(env!("CARGO_MANIFEST_DIR"), "/weights/go.bin.gz")]);
    assert!(run(command.current_dir(&home), "").status.success());
    let file = fs::read(home.path().join("samples/000000.samples")).unwrap();
    let flags: Vec<u8> = file.rchunks_exact(6 * 81 + 104).map(|sample| sample[sample.len() - 1]).collect();
    assert!(flags.len() >= listed.lines().count() && flags.iter().all(|&flag| flag == 1));
}

#[test]
fn stored_samples_of_version_1_still_open() {
    let out = tempfile::tempdir().unwrap();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/training");
    assert!(
        run(papan("train merge").args([&format!("{stored}/samples-1"), "--out"]).arg(out.path()), "").status.success()
    );
    let name = "000000.samples";
    assert!(fs::read(out.path().join(name)).unwrap() == fs::read(format!("{stored}/samples-1/{name}")).unwrap());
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
        ("train openings --game go --out a", "made for Othello, Gomoku and Renju"),
        ("train book --size 10 --depth 1 --out a", "up to 8x8"),
        ("train book --size 8 --perfect --nodes 100 --out a", "too large to solve"),
        ("train book --depth 1 --from none.book --out a", "missing or empty"),
        ("train openings --game gomoku --rules other --out a", "--rules"),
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
