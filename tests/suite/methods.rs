//! The textbook methods from the outside: `papan-explain`, `papan compare` and the tree file.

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
fn every_textbook_search_can_draw_its_tree() {
    let folder = tempfile::tempdir().unwrap();
    for (method, cuts) in [
        ("minimax", false),
        ("negamax", false),
        ("alphabeta", true),
        ("bnb", true),
        ("ida", true),
        ("mcts", false),
        ("greedy", false),
    ] {
        let flags = format!("--game tictactoe --method {method} --depth 3 --nodes 500 --seed 1 --tree {method}.dot");
        run(papan(&flags).current_dir(&folder), "play b a1\nplay w b1\ngenmove b\n");
        let dot = fs::read_to_string(folder.path().join(format!("{method}.dot"))).unwrap();
        assert!(dot.starts_with("digraph search {") && dot.matches("n0 -> ").count() > 0, "{dot}");
        assert_eq!(dot.contains("style=dashed"), cuts, "{method}");
    }
    let output = run(
        papan("--game tictactoe --method minimax --depth 1 --tree missing/tree.dot").current_dir(&folder),
        "genmove b\n",
    );
    assert!(text(&output.stdout).starts_with("= ") && text(&output.stderr).contains("cannot write missing/tree.dot"));
}
