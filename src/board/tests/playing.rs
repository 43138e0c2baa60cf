use std::time::Duration;

use super::*;

#[test]
fn papan_answers_hints_and_takes_back_in_every_game() {
    let (_folder, board) = start();
    let mut tab = board.tab();
    for (options, first) in [
        ("size 9", "E5"),
        ("game othello size 12", "F5"),
        ("game gomoku rules caro", "I8"),
        ("game renju", "H8"),
        ("game tictactoe size 5x4 line 4", "E4"),
    ] {
        tab.begin(options, ["Ayu", "best"], json!({})).unwrap();
        tab.play(first).unwrap();
        tab.until_equal("/position/number", 2);
        tab.obey(json!({ "play": "hint" }));
        tab.until(|tab| tab.count("/play/hint/points") == 1);
        assert_eq!(tab.at("/play/hint/points/0"), tab.point(&tab.text("/play/hint/words")));
        assert!(tab.at("/position/legal").as_array().unwrap().contains(&tab.at("/play/hint/points/0")));
        tab.obey(json!({ "play": "take_back" }));
        assert_eq!((tab.at("/position/number"), tab.count("/tree/nodes")), (0.into(), 3), "{options}");
        assert_eq!(tab.command(json!({ "play": "take_back" })).unwrap_err(), "there is no move to take back");
    }
}

#[test]
fn a_tally_follows_the_players_and_a_result_can_be_taken_back() {
    let (_folder, board) = start();
    let mut tab = board.tab();
    tab.begin("game tictactoe", ["Ayu", "Budi"], json!({})).unwrap();
    tab.play("A1 B1 A2 B2 A3").unwrap();
    assert_eq!((tab.text("/play/ending").as_str(), tab.count("/position/winning")), ("Black wins", 3));
    assert_eq!(tab.play("C3").unwrap_err(), "the game is over");
    tab.begin("game tictactoe", ["Budi", "Ayu"], json!({})).unwrap();
    tab.obey(json!({ "play": "resign" }));
    assert_eq!((tab.at("/play/black/wins"), tab.at("/play/white/wins")), (0.into(), 2.into()));
    assert!(board.sgf(&tab).contains("PB[Budi]PW[Ayu]RE[W+R]"));
    tab.obey(json!({ "play": "take_back" }));
    assert!(tab.at("/play/white/wins") == 1 && !board.sgf(&tab).contains("W+R"));

    tab.begin("game tictactoe", ["minimax", "random"], json!({})).unwrap();
    tab.until_equal("/play/phase", "over");
    assert_eq!(
        ["black/wins", "white/wins", "draws"]
            .map(|it| tab.at(&format!("/play/{it}")).as_u64().unwrap())
            .iter()
            .sum::<u64>(),
        1
    );
}

#[test]
fn go_is_counted_with_the_groups_that_the_players_mark() {
    let (_folder, board) = start();
    let mut tab =
        board.tab_with("(;SZ[7]KM[0.5]RU[Chinese]AB[ca:cg][ab][bb][ad][bd]AW[da:dg][ec][fc][gc][ee][fe][ge][af])");
    tab.begin("game go", ["Ayu", "Budi"], json!({ "is_from_here": true })).unwrap();
    tab.play("pass pass").unwrap();
    tab.until_equal("/play/count/words", "White wins by 7.5");
    assert_eq!(tab.at("/play/count/dead"), json!([tab.point("A2")]));
    assert_eq!(tab.play("A1").unwrap_err(), "the game is being counted");
    tab.obey(json!({ "play": { "mark": tab.point("D4") } }));
    assert_eq!((tab.count("/play/count/dead"), tab.text("/play/count/words").as_str()), (14, "Black wins by 48.5"));
    tab.obey(json!({ "play": { "mark": tab.point("G5") } }));
    tab.obey(json!({ "play": "accept" }));
    assert!(tab.text("/play/ending") == "White wins by 7.5" && board.sgf(&tab).contains("RE[W+7.5]"));

    tab.begin("size 9", ["Ayu", "Budi"], json!({ "handicap": 3 })).unwrap();
    assert_eq!((tab.text("/position/stones").matches('X').count(), tab.at("/play/decider")), (3, "white".into()));
    assert!(board.sgf(&tab).contains("KM[0.5]HA[3]"));
}

#[test]
fn renju_refuses_forbidden_points_and_an_opening_rule_swaps_the_seats() {
    let (_folder, board) = start();
    let mut tab = board.tab();
    tab.begin("game renju", ["Ayu", "Budi"], json!({})).unwrap();
    tab.play("G8 A1 H8 A3 I9 A5 I10 A7").unwrap();
    assert_eq!(tab.at("/position/forbidden"), json!([tab.point("I8")]));
    assert_eq!(tab.play("I8").unwrap_err(), "I8: the point is forbidden to Black");

    tab.begin("game renju opening-rule soosyrv-8", ["Ayu", "Budi"], json!({})).unwrap();
    assert_eq!(tab.play("A1").unwrap_err(), "Black must play a stone on the centre");
    tab.play("H8 I9 J8").unwrap();
    tab.act(json!("swap")).unwrap();
    tab.play("G7").unwrap();
    tab.act(json!({ "declare": 2 })).unwrap();
    tab.play("G8 I7").unwrap();
    assert_eq!((tab.at("/game/black"), tab.count("/position/legal")), ("Budi".into(), 2));
    tab.play("I7").unwrap();
    assert_eq!((tab.at("/position/choice"), tab.at("/position/number")), (Value::Null, 5.into()));

    tab.begin("game gomoku opening-rule swap2", ["best", "Budi"], json!({})).unwrap();
    tab.until_equal("/position/choice/may_swap", true);
    tab.act(json!("swap")).unwrap();
    tab.until_equal("/position/number", 4);
    assert_eq!((tab.at("/game/black"), tab.at("/play/black/is_person")), ("Budi".into(), true.into()));
}

#[test]
fn a_clock_starts_with_the_first_move_and_its_flag_ends_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let board = Running::new(Launch { time: TimeSource::ticking(Duration::from_secs(2)), ..launch(folder.path()) });
    let mut tab = board.tab();
    let timing = json!({ "timing": { "kind": "byoyomi", "main": 60, "extra": 30, "count": 2 } });
    tab.begin("size 9", ["Ayu", "Budi"], timing).unwrap();
    tab.play("E5").unwrap();
    tab.until_equal("/play/white/clock/count", 2);
    tab.until_equal("/play/ending", "Black wins on time");
    assert_eq!(tab.at("/play/black/clock"), json!({ "seconds": 60.0, "count": 0 }));
    assert!(board.sgf(&tab).contains("RE[B+T]TM[60]OT[2x30 byo-yomi]"));
}

#[test]
fn a_game_is_played_again_from_where_it_began() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("(;GM[4]SZ[3]RU[TicTacToe-3];B[ac];W[bc];B[ab];W[bb])");
    tab.begin("game go", ["Ayu", "Budi"], json!({ "is_from_here": true })).unwrap();
    tab.play("A3").unwrap();
    assert!(tab.begin("game go", ["Ayu", "Budi"], json!({ "is_from_here": true })).unwrap_err().contains("is over"));
    tab.request(json!({ "to": "again", "changes_colors": true })).unwrap();
    assert_eq!((tab.at("/position/number"), tab.count("/tree/nodes")), (4.into(), 5));
    assert_eq!((tab.at("/game/white"), tab.at("/play/white/wins")), ("Ayu".into(), 1.into()));
}

#[test]
fn the_stones_of_one_turn_under_an_opening_rule_earn_one_increment() {
    let (_folder, board) = start();
    let mut tab = board.tab();
    let timing = json!({ "timing": { "kind": "fischer", "main": 10_000, "extra": 10_000 } });
    tab.begin("game gomoku opening-rule swap2", ["Ayu", "Budi"], timing).unwrap();
    tab.play("H8 I9 J10").unwrap();
    assert!((19_000.0..=20_000.0).contains(&tab.at("/play/black/clock/seconds").as_f64().unwrap()));
    assert!(!board.sgf(&tab).contains("WL["));
}
