//! Passing, resigning and counting in Go.

use super::{replies, self_play};

/// The last reply with the network and without it.
pub(super) fn by_both(script: &str) -> [String; 2] {
    ["best", "rave"].map(|method| super::last(&format!("papan-set method {method} / {script}")))
}

/// The reply on which both agree.
pub(super) fn last(script: &str) -> String {
    let [with_network, without] = by_both(script);
    assert_eq!(with_network, without, "{script}");
    without
}

/// Commands that set up a picture, the highest row first.
pub(super) fn set_up(picture: &str) -> String {
    let rows: Vec<&str> = picture.split_whitespace().rev().collect();
    let mut script = format!("boardsize {} {} / gogui-setup", rows[0].len(), rows.len());
    for (row, cells) in rows.iter().enumerate() {
        for (letter, cell) in "ABCDEFGHJ".chars().zip(cells.chars()).filter(|&(_, cell)| cell != '.') {
            script += &format!(" {} {letter}{}", if cell == 'X' { 'b' } else { 'w' }, row + 1);
        }
    }
    script
}

/// Black has 28 points and White 21, once White's stone on A2 is dead.
const SETTLED: &str = "..XXOO. .X.XO.O ..XXOO. .X.XO.. ..XXOO. OX.XO.O ..XXOO.";

#[test]
fn dead_stones_come_off_before_the_count() {
    let board = set_up(SETTLED);
    assert_eq!(last(&format!("{board} / final_status_list dead")), "A2");
    assert_eq!(last(&format!("{board} / komi 0.5 / final_score")), "B+6.5");
    assert_eq!(last(&format!("{board} / kgs-rules tromp-taylor / final_status_list dead")), "");
}

#[test]
fn a_settled_game_is_passed_whether_won_or_lost() {
    for color in ["b", "w"] {
        assert_eq!(last(&format!("{} / komi 0.5 / papan-set nodes 2000 / genmove {color}", set_up(SETTLED))), "pass");
    }
}

#[test]
fn under_tromp_taylor_dead_stones_are_captured_before_passing() {
    let script = format!(
        "{} / kgs-rules tromp-taylor / komi 0.5 / {}",
        set_up(SETTLED),
        ["play w pass / genmove b"; 8].join(" / ")
    );
    assert!(by_both(&format!("{script} / final_score")).iter().all(|score| score.starts_with("B+")));
}

#[test]
fn a_seki_is_left_alone_and_reported() {
    // The two inner chains have no eye, and share A1 and E1.
    let board = set_up("X.X.X.X XXXXXXX OOOOOOX .XXX.OX");
    assert_eq!(last(&format!("{board} / final_status_list dead")), "");
    assert_eq!(last(&format!("{board} / final_status_list seki")).lines().count(), 2);
    assert_eq!(last(&format!("{board} / genmove b")), "pass");
    // Here the network alone would give the shared liberties to Black.
    let board = set_up("......... ......... ......... ......... OOOOOOOOO XXXXXXXXX XXXXXXX.X OOOOOOXXX .XXX.OX.X");
    assert_eq!(last(&format!("{board} / final_status_list seki")).lines().count(), 2);
}

#[test]
fn a_large_eye_beats_a_small_one_though_playouts_see_a_seki() {
    let board = set_up("...OXX.O. ...OOXXXX .OO.OXOOO .O.OXXOO. O.OXXXXOO .OXXXXXX.");
    let dead = super::last(&format!("{board} / kgs-rules japanese / final_status_list dead"));
    assert!(dead.contains("H4") && dead.contains("H6"), "{dead}");
}

#[test]
fn an_early_pass_or_a_handicap_does_not_end_the_game() {
    let is_a_move = |script: &str| by_both(script).iter().all(|mv| !["pass", "resign"].contains(&mv.as_str()));
    assert!(is_a_move("play b q16 / play w pass / genmove b"));
    assert!(is_a_move(
        "boardsize 9 / papan-set nodes 2000 / play b c3 / play b g7 / play b c7 / play b g3 / genmove w"
    ));
}

#[test]
fn a_lost_game_is_resigned_unless_that_is_off() {
    let lost = format!(
        "{} / komi 40 / papan-set nodes 2000",
        set_up("..XXOO. .X.XO.O ..XXOO. .X..... ..X.OO. .X.XO.O ..XXOO.")
    );
    assert_eq!(last(&format!("{lost} / genmove b")), "resign");
    assert!(!by_both(&format!("{lost} / papan-set resign off / genmove b")).contains(&"resign".to_owned()));
}

#[test]
fn cleaning_up_captures_dead_stones_before_passing() {
    let script = format!("{} / komi 0.5 / {}", set_up(SETTLED), ["play w pass / kgs-genmove_cleanup b"; 8].join(" / "));
    assert_eq!([last(&script), last(&format!("{script} / gogui-rules_captured_count"))], ["pass", "1 0"]);
}

#[test]
fn under_japanese_rules_a_settled_game_gets_no_more_stones() {
    let script = format!("{} / kgs-rules japanese / komi 0.5 / {}", set_up(SETTLED), self_play(1));
    assert_eq!([last(&script), last(&format!("{script} / final_score"))], ["pass", "B+6.5"]);
}

#[test]
fn whole_games_end_by_themselves_with_a_count_that_playouts_confirm() {
    for (size, rules, turns) in [("5", "chinese", 40), ("8 6", "japanese", 50), ("6", "tromp-taylor", 50)] {
        let start = format!("boardsize {size} / kgs-rules {rules} / papan-set nodes 30 / papan-set resign off");
        // Another method drops what the last pass assumed.
        let count = "final_score / papan-set method rave / papan-set hash 3 / final_score";
        let all = replies(&format!("{start} / {} / {count}", self_play(turns)));
        let [.., black, white, score, _, _, by_playouts] = &all[..] else { panic!() };
        assert_eq!([black, white, score], ["= pass", "= pass", by_playouts], "{rules}");
    }
}
