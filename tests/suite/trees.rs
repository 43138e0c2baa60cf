//! The textbook searches' trees, in each format, and `papan tree`.

use std::fs;

use serde_json::Value;

use crate::support::{papan, run, text};

fn drawn(flags: &str, commands: &str, file: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    run(papan(&format!("{flags} --tree {file}")).current_dir(&folder), commands);
    fs::read_to_string(folder.path().join(file)).unwrap()
}

fn trees(flags: &str, commands: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(&drawn(flags, commands, "t.json")).unwrap()["trees"].as_array().unwrap().clone()
}

fn at_ply(tree: &Value, ply: u32) -> Vec<&Value> {
    tree["nodes"].as_array().unwrap().iter().filter(|node| node["ply"] == ply).collect()
}

#[test]
fn a_tree_too_large_is_cut_by_depth_and_keeps_every_root_move() {
    let flags = "--game tictactoe --method minimax --depth 9";
    let tree = &trees(flags, "genmove b\n")[0];
    assert_eq!((&tree["cut_at"], &tree["visits"]), (&3.into(), &549_946.into()));
    assert_eq!([1, 2, 3, 4].map(|ply| at_ply(tree, ply).len()), [9, 72, 504, 0]);
    assert!(at_ply(tree, 1).iter().all(|node| node["value"]["text"] == "draw"));
    assert!(at_ply(tree, 2).iter().any(|node| node["value"]["text"] == "win in 7"));
    for file in ["t.dot", "t.svg"] {
        let picture = drawn(&format!("{flags} --tree-depth 2"), "genmove b\n", file);
        assert!(picture.contains("cut after ply 2") && picture.contains("win in 7") && !picture.contains("2999"));
    }
    for method in ["alphabeta", "bnb", "mcts", "ida", "greedy"] {
        let flags = format!("--game gomoku --size 9 --method {method} --nodes 20 --filter off");
        assert_eq!(at_ply(trees(&flags, "genmove b\n").last().unwrap(), 1).len(), 81, "{method}");
    }
}

#[test]
fn ida_shows_every_move_with_its_cost_in_every_round() {
    for (command, bounds) in [("genmove w", vec![15]), ("papan-explain", vec![15, 17])] {
        let commands = format!("play b c2\nplay w b4\nplay b b5\n{command}\n");
        let rounds = trees("--game othello --size 6 --method ida --depth 1 --ordering off", &commands);
        assert_eq!(rounds.len(), bounds.len());
        for (round, bound) in rounds.iter().zip(bounds) {
            assert_eq!(round["nodes"][0]["figures"]["bound"]["text"], bound.to_string());
            let cost = |node: &Value| {
                let [g, h, f] = ["g", "h", "f"].map(|name| node["figures"][name]["text"].as_str().unwrap());
                format!("{} {g}+{h}={f}", node["move"].as_str().unwrap())
            };
            assert_eq!(
                Vec::from_iter(at_ply(round, 1).into_iter().map(cost)),
                ["B2 2+13=15", "D2 2+13=15", "B6 2+15=17"]
            );
        }
    }
}

#[test]
fn mcts_shows_visits_means_and_the_bonus() {
    let tree = &trees("--game tictactoe --method mcts --nodes 200 --seed 1", "genmove b\n")[0];
    let number = |node: &Value, name: &str| node["figures"][name]["number"].as_f64().unwrap();
    assert_eq!(at_ply(tree, 1).iter().map(|node| number(node, "visits")).sum::<f64>(), 200.0);
    for node in at_ply(tree, 1) {
        assert!((number(node, "bonus") - (2.0 * 200f64.ln() / number(node, "visits")).sqrt()).abs() < 1e-9);
        assert!((0.0..=1.0).contains(&number(node, "mean")));
    }
}

#[test]
fn each_node_has_its_board_as_the_players_see_it() {
    let tree = &trees("--game tictactoe --method negamax --depth 1 --ordering off", "play b a1\ngenmove w\n")[0];
    assert_eq!(tree["nodes"][1]["board"], serde_json::json!(["O..", "...", "X.."]));
    let tree = &trees("--game othello --size 4 --method greedy --ordering off", "genmove b\n")[0];
    assert_eq!(tree["nodes"][1]["board"], serde_json::json!([".X..", ".XX.", ".XO.", "...."]));
}

#[test]
fn every_textbook_search_draws_well_formed_svg_and_dot() {
    for method in ["minimax", "negamax", "alphabeta", "bnb", "ida", "mcts", "greedy", "priority"] {
        let flags = format!("--game tictactoe --method {method} --depth 3 --nodes 500 --seed 1");
        let [dot, svg] = ["t.dot", "t.SVG"].map(|file| drawn(&flags, "play b a1\nplay w b1\ngenmove b\n", file));
        assert!(dot.starts_with("digraph search {") && dot.matches("n0 -> ").count() == 7, "{dot}");
        assert_eq!(dot.contains("style=dashed"), ["alphabeta", "bnb", "ida"].contains(&method), "{method}");
        let mut reader = quick_xml::Reader::from_str(&svg);
        while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
        assert_eq!(svg.matches("class=\"edge").count(), dot.matches(" -> ").count(), "{method}");
    }
    let folder = tempfile::tempdir().unwrap();
    let output = run(
        papan("--game tictactoe --method minimax --depth 1 --tree missing/tree.dot").current_dir(&folder),
        "genmove b\n",
    );
    assert!(text(&output.stdout).starts_with("= ") && text(&output.stderr).contains("cannot write missing/tree.dot"));
}

#[test]
fn an_exercise_is_one_command() {
    let solve = |flags: &str| run(&mut papan(&format!("tree [[[3,5],[6,9]],[[1,2],[0,-1]]] {flags}")), "");
    let lines =
        "value: 5\nbest branch: 1\nnodes visited: 11 of 15\nleaves visited: 3 5 6 1 2\nleaves not visited: 9 0 -1\n";
    assert_eq!(text(&solve("").stdout), lines);
    for method in ["minimax", "negamax", "alphabeta", "bnb"] {
        assert!(text(&solve(&format!("--min --method {method}")).stdout).starts_with("value: 1\nbest branch: 2\n"));
    }
    let of_min = &trees("tree [[3,5],[6,9]] --min --method negamax", "")[0]["nodes"][0];
    assert_eq!((&of_min["level"], &of_min["value"]["text"]), (&"min".into(), &"-5".into()));
    assert!(text(&solve("--method mcts").stdout).ends_with("best branch: 1\n"));
    assert!(text(&solve("--method ida").stderr).contains("ida needs a board"));
}
