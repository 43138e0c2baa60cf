use super::*;
use crate::time::wait_until;

/// White's first move loses, and Black's second gives the win back.
const NOUGHTS: &str = "(;GM[4]SZ[3]RU[TicTacToe-3];B[ac];W[bc];B[cc])";

fn deep_board() -> (TempDir, Running) {
    let folder = tempfile::tempdir().unwrap();
    let usual = launch(folder.path());
    let board = Running::new(Launch { options: usual.options.clone().with("nodes 100000"), ..usual });
    (folder, board)
}

fn until_reviewed(tab: &mut Tab) {
    tab.until(|tab| tab.at("/review/end") == tab.at("/position/tip") && tab.at("/review/pass").is_null());
}

#[test]
fn a_graph_fills_in_and_is_saved_with_the_record() {
    let (_folder, board) = deep_board();
    let mut tab = board.tab_with(NOUGHTS);
    until_reviewed(&mut tab);
    assert_eq!(tab.at("/review/win_rates"), json!([0.5, 0.5, 1.0, 0.5]));
    assert_eq!(tab.at("/review/mistakes/1/cost"), "misses a forced win in 5 moves");
    let sgf = board.sgf(&tab);

    let mut again = Tab { socket: board.socket().unwrap(), views: Map::new() };
    again.request(json!({ "to": "visibility", "is_visible": false })).unwrap();
    again.request(json!({ "to": "watch", "id": board.post("open/record", &sgf)["id"] })).unwrap();
    assert_eq!(again.at("/review"), tab.at("/review"));
    again.obey(json!({ "study": "forget" }));
    assert!(again.at("/review/win_rates/0").is_null() && !board.sgf(&again).contains("ANALY"));
}

#[test]
fn a_mistake_is_tried_again_with_its_answer_hidden() {
    let (_folder, board) = deep_board();
    let mut tab = board.tab_with(NOUGHTS);
    until_reviewed(&mut tab);
    let retry = json!({ "study": { "retry": tab.at("/review/mistakes/0/node") } });
    for (vertex, verdict) in [("C3", "bad"), ("B2", "best")] {
        tab.obey(retry.clone());
        assert_eq!(tab.at("/position/number"), 1);
        assert!(["live", "best", "assessment", "mistake"].iter().all(|it| tab.at(&format!("/study/{it}")).is_null()));
        tab.play(vertex).unwrap();
        tab.until(|tab| tab.at("/study/quiz/verdict/kind") != "pending");
        assert_eq!((tab.at("/study/quiz/verdict/kind"), tab.count("/review/mistakes")), (verdict.into(), 2));
    }
    tab.obey(json!({ "edit": { "step": -1 } }));
    assert_eq!((tab.at("/position/number"), tab.at("/study/best/0/point")), (1.into(), tab.point("B2").into()));
}

#[test]
fn variations_are_added_promoted_commented_and_deleted() {
    let (_folder, board) = start();
    let mut tab = board.tab();
    tab.request(json!({ "to": "visibility", "is_visible": false })).unwrap();
    tab.request(json!({ "to": "watch", "id": board.post("open/record", "(;SZ[9];B[ee];W[cc];C[old];B[gg])")["id"] }))
        .unwrap();
    let moves = |tab: &Tab| board.sgf(tab).split_once("KM[").unwrap().1.split_once(']').unwrap().1.replace('\n', "");
    tab.obey(json!({ "edit": { "step": -2 } }));
    tab.play("A1 A2").unwrap();
    assert_eq!(moves(&tab), ";B[ee](;W[cc];C[old];B[gg])(;W[ai];B[ah]))");
    tab.obey(json!({ "edit": { "comment": { "node": 2, "text": "new ] <b>" } } }));
    tab.obey(json!({ "edit": "promote" }));
    assert_eq!(moves(&tab), ";B[ee](;W[ai];B[ah])(;W[cc]C[new \\] <b>];;B[gg]))");
    tab.obey(json!({ "edit": { "delete": tab.at("/tree/nodes/2") } }));
    assert_eq!((moves(&tab).as_str(), tab.at("/position/number")), (";B[ee];W[cc]C[new \\] <b>];;B[gg])", 1.into()));

    tab.obey(json!({ "edit": { "step": 99 } }));
    let stones = format!("XO{}", ".".repeat(79));
    tab.obey(json!({ "edit": { "set_up": { "stones": stones, "to_move": "white" } } }));
    tab.play("A8").unwrap();
    let again = board.tab_with(&board.sgf(&tab));
    assert!(again.text("/position/stones").starts_with(".O.......O.") && again.at("/position/counts/white") == 1);
}

#[test]
fn a_variation_that_breaks_the_rules_is_kept_and_never_becomes_the_main_line() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("(;SZ[9](;B[ee])(;B[cc];W[cc];B[gg]))");
    assert!(tab.command(json!({ "edit": { "go": 3 } })).unwrap_err().contains("occupied"));
    tab.obey(json!({ "edit": { "go": 2 } }));
    tab.obey(json!({ "edit": "promote" }));
    let again = board.tab_with(&board.sgf(&tab));
    assert_eq!((again.at("/position/number"), again.count("/tree/nodes")), (1.into(), 5));
}

#[test]
fn candidates_come_with_their_lines_and_each_game_with_what_it_has() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("f5d6c3d3c4");
    tab.until(|tab| tab.count("/study/live/candidates") == tab.count("/position/legal"));
    assert_eq!(tab.text("/study/live/candidates/0/line/0/stones").matches('.').count(), 54);
    assert!(tab.at("/position/opening") == "Tiger" && tab.count("/position/book") > 0);

    let mut tab = board.tab_with("(;SZ[7]KM[0]AB[ab][bb][cb][db][da]AW[ac][bc][cc][dc][ec][eb][ea]PL[W])");
    tab.until(|tab| tab.count("/study/live/ownership") == 49);
    assert!(tab.at(&format!("/study/live/ownership/{}", tab.point("E5"))).as_i64() < Some(0));
    tab.obey(json!({ "study": { "life": tab.point("A6") } }));
    tab.until_equal("/study/finding/is_running", false);
    assert_eq!(tab.at("/study/finding/results/0/words"), "White first: it dies, after B7 (proven).");
    assert_eq!(tab.at("/study/finding/results/1/words"), "Black first: it lives, after B7 (proven).");

    let mut tab = board.tab_with("(;GM[4]SZ[15]RU[Renju]AB[ih][jh][kh]AW[aa][ac][ae]PL[B])");
    tab.obey(json!({ "study": "solve" }));
    tab.until_equal("/study/finding/is_running", false);
    assert!(
        ["H8", "L8"]
            .iter()
            .any(|it| tab.text("/study/finding/results/0/words") == format!("Black wins. Black plays {it}."))
    );
}

#[test]
fn analysis_stops_when_nobody_is_watching() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("(;SZ[19];B[pd])");
    let set_visible =
        |tab: &mut Tab, is_visible: bool| tab.request(json!({ "to": "visibility", "is_visible": is_visible })).unwrap();
    tab.until(|tab| tab.count("/study/live/candidates") > 0);
    assert!(board.is_searching());
    set_visible(&mut tab, false);
    wait_until(|| !board.is_searching());
    set_visible(&mut tab, true);
    wait_until(|| board.is_searching());

    let other = board.tab_with("(;SZ[19];B[dd])");
    tab.until_equal("/study/is_elsewhere", true);
    drop(other);
    tab.until_equal("/study/is_elsewhere", false);
    drop(tab);
    wait_until(|| !board.is_searching());
}

#[test]
fn two_textbook_searches_are_compared_with_their_trees() {
    let (_folder, board) = start();
    let mut tab = board.tab_with(NOUGHTS);
    tab.obey(json!({ "mode": "learn" }));
    let learn = |methods| json!({ "learn": { "methods": methods, "depth": 3, "playouts": 1, "ordering": true, "filter": false } });
    assert_eq!(tab.command(learn(["best", "bnb"])).unwrap_err(), "best is no textbook search");
    tab.obey(learn(["minimax", "alphabeta"]));
    tab.until(|tab| ["0", "1"].iter().all(|it| tab.at(&format!("/lessons/{it}/result")).is_object()));
    assert_eq!(tab.at("/lessons/0/result/value"), tab.at("/lessons/1/result/value"));
    assert_eq!(tab.count("/lessons/0/result/trees/0/nodes"), 1 + 6 + 6 * 5 + 6 * 5 * 4);
    assert!(tab.at("/lessons/1/result/nodes").as_u64() < Some(100));
    tab.obey(json!({ "edit": { "step": -1 } }));
    assert_eq!(tab.count("/lessons"), 0);
}

#[test]
fn a_setup_that_only_hands_the_turn_over_holds_in_othello() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("f5");
    tab.obey(json!({ "edit": { "set_up": { "stones": tab.at("/position/stones"), "to_move": "black" } } }));
    tab.play("D3").unwrap();
    assert_eq!(board.tab_with(&board.sgf(&tab)).at("/position/stones"), tab.at("/position/stones"));
}

#[test]
fn a_move_that_a_damaged_variation_has_starts_a_sound_one() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("(;SZ[9];B[aa](;W[ee])(;W[ba]PL[];B[cc]))");
    tab.obey(json!({ "edit": { "delete": 2 } }));
    tab.play("B9 E5").unwrap();
    assert_eq!(board.tab_with(&board.sgf(&tab)).at("/position/number"), 3);
}

#[test]
fn a_result_and_an_opening_comment_go_with_their_line() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("(;SZ[9]RE[B+R];B[aa](;C[first];W[ba];B[cc]LB[dd:A]TR[aa:ba])(;C[second];W[ee]))");
    let marks = json!([{ "point": 30, "text": "A" }, { "point": 0, "text": "△" }, { "point": 1, "text": "△" }]);
    assert_eq!((tab.at("/tree/commented"), tab.at("/position/markup")), (json!([2, 4]), marks));
    let promote_the_other = |tab: &mut Tab| {
        tab.obey(json!({ "edit": { "go": tab.at("/tree/nodes").as_array().unwrap().last() } }));
        tab.obey(json!({ "edit": "promote" }));
        board.sgf(tab)
    };
    let text = promote_the_other(&mut tab);
    let mut tab = board.tab_with(&text);
    assert!(!text.contains("RE[") && promote_the_other(&mut tab).contains("RE[B+R]"));

    tab.obey(json!({ "edit": { "delete": tab.at("/tree/nodes/2") } }));
    tab.obey(json!({ "edit": { "step": 9 } }));
    tab.play("A1").unwrap();
    let text = board.sgf(&tab);
    assert!(!text.contains("first") && board.tab_with(&text).at("/position/number") == 3, "{text}");
}
