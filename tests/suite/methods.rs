//! The textbook methods from the outside: `papan-explain`, `papan compare`, the order of moves and the terms' weights.

use std::fs;

use crate::support::{Engine, papan, run, text};

#[test]
fn the_method_can_change_in_mid_game_and_each_explains_in_its_own_numbers() {
    let mut engine = Engine::start(&mut papan("--game othello --size 6 --depth 1 --seed 1"));
    engine.ask("play b c2");
    let mut line_of_b4 = |method: &str| {
        engine.ask(&format!("papan-set method {method}"));
        engine.ask("papan-explain").lines().find(|line| line.starts_with("B4 ")).unwrap().to_owned()
    };
    assert_eq!(line_of_b4("ida"), "B4 14 f 14 g 1 h 13 succeeds nodes 1");
    assert_eq!(line_of_b4("greedy"), "B4 3 discs 3 flips 1 nodes 1");
    assert_eq!(line_of_b4("corner"), "B4 2 corner A6 nodes 1");
}

#[test]
fn gos_cost_terms_add_up_to_the_value_at_depth_one() {
    for flags in ["--method bnb", "--method greedy --strategy"] {
        let mut engine = Engine::start(&mut papan(&format!("--size 7 --depth 1 {flags}")));
        engine.ask("gogui-setup b b3 b c2 b d2 w c3 w e5");
        let explained = engine.ask("papan-explain");
        assert!(!explained.is_empty(), "{flags}");
        for line in explained.lines() {
            let numbers: Vec<f32> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
            assert!(numbers.len() == 13 && (numbers[0] - numbers[1..12].iter().sum::<f32>()).abs() < 0.01, "{line}");
        }
    }
}

#[test]
fn compare_prints_a_row_for_each_position_and_method() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("set.txt"), "a1b1\nb2b1a1c3\n").unwrap();
    let compare =
        |flags: &str| run(papan(&format!("compare --game tictactoe --depth 9 {flags}")).current_dir(&folder), "");
    let csv = text(&compare("--methods minimax,alphabeta --csv set.txt").stdout);
    let cells: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(cells[0], ["position", "method", "move", "value", "depth", "nodes", "seconds"]);
    assert_eq!(
        cells[1..].iter().map(|row| [row[0], row[1], row[3]].join(" ")).collect::<Vec<_>>(),
        [
            "1 minimax 29995 win in 5",
            "1 alphabeta 29995 win in 5",
            "2 minimax 29997 win in 3",
            "2 alphabeta 29997 win in 3"
        ]
    );
    assert!(text(&compare("--method negamax").stdout).contains(" 549946 "));
    assert!(text(&compare("--methods corner").stderr).contains("corner does not play TicTacToe"));
    assert!(text(&compare("--moves a1,a1").stderr).contains("a1: the point is occupied"));
}

#[test]
fn compare_runs_over_depths_and_gives_branching_factors_means_and_a_chart() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "compare --game tictactoe --methods minimax --depths 1-2 --moves a1 --moves a1,b1 --csv --chart c.svg";
    let csv = text(&run(papan(flags).current_dir(&folder), "").stdout);
    let cells = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    assert_eq!(
        Vec::from_iter(cells.map(|row| [row[0], row[5], row[7], row[8]].join(" "))),
        [
            "position nodes limit branching",
            "1 9 1 8.00",
            "1 65 2 7.52",
            "2 8 1 7.00",
            "2 50 2 6.52",
            "mean 8 1 7.50",
            "mean 58 2 7.02"
        ]
    );
    let chart = fs::read_to_string(folder.path().join("c.svg")).unwrap();
    assert!(chart.matches("<polyline").count() == 3 && !chart.contains("NaN"), "{chart}");
    assert!(text(&run(&mut papan("compare --depths 3-2"), "").stderr).contains("from 3 to 1000"));
}

#[test]
fn without_ordering_the_searches_visit_the_textbooks_nodes_whatever_the_seed() {
    for (method, seed, nodes) in [("alphabeta", 1, 18_297), ("alphabeta", 2, 18_297), ("minimax", 3, 549_946)] {
        let mut engine = Engine::start(&mut papan(&format!(
            "--game tictactoe --method {method} --depth 9 --ordering off --seed {seed}"
        )));
        assert_eq!(engine.ask("genmove b"), "A3");
        assert!(engine.ask("papan-stats").contains(&format!("\nnodes {nodes}\n")), "{method}");
    }
}

#[test]
fn a_file_weighs_the_terms_and_their_shares_add_up() {
    let folder = tempfile::tempdir().unwrap();
    let explain = |flags: &str, terms: &[u8]| {
        fs::write(folder.path().join("t.txt"), terms).unwrap();
        let output = run(
            papan(&format!("{flags} --depth 1 --ordering off --terms t.txt")).current_dir(&folder),
            "papan-explain\n",
        );
        text(&[output.stdout, output.stderr].concat()).lines().next().unwrap().to_owned()
    };
    let utf_16: Vec<u8> = "\u{feff}discs 1.5\r\nothers 0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for typed in
        [&b"discs 1.5\nothers 0\n"[..], b"\xef\xbb\xbf# mine\r\n\r\nOthers: 0;\r\n Discs = 1,5 # more\r\n", &utf_16]
    {
        assert_eq!(explain("--game othello --method alphabeta", typed), "= D3 4.50 discs 4.5 nodes 1");
    }
    assert_eq!(explain("--game othello --method greedy", b"others 0\ndiscs 1000"), "= D3 3000.00 discs 3000 nodes 1");
    assert!(
        explain("--game tictactoe --method greedy", b"others 0\n\"other-lack-2\",-0,125").starts_with("= B2 0.50 ")
    );
    for (flags, terms) in [
        ("--game othello --method greedy", "mobility 3\nfrontier -1"),
        ("--game gomoku --method bnb", "other-lack-more -7"),
        ("--size 7 --method negamax", "territory 2\nconnect 0"),
    ] {
        let [even, weighted] = ["others 1", terms].map(|terms| explain(flags, terms.as_bytes()));
        let numbers: Vec<f32> = weighted.split(' ').filter_map(|word| word.parse().ok()).collect();
        let sum: f32 = numbers[1..numbers.len() - 1].iter().sum();
        assert!(even != weighted && numbers.len() > 8 && (numbers[0] - sum).abs() < 0.06, "{weighted}");
    }
    for (flags, terms, cause) in [
        (
            "--game othello --method bnb",
            "\nlife 2",
            "line 2: 'life' is not a term of Othello; set the game first, or use one of: mob",
        ),
        ("--method bnb", "life 1,000", "line 1 is not a name and a number"),
        ("--method bnb", "life 1\nlife 2", "line 2: life is given twice"),
        ("--method bnb", "# later", "names no term"),
        ("--method best", "life 2", "only the textbook methods"),
    ] {
        assert!(explain(flags, terms.as_bytes()).contains(cause), "{cause}");
    }
}
