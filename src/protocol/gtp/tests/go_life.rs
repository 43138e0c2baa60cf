//! Life and death in Go: `papan-life`, and the counts and moves that rest on reading.

use super::go_endings::{by_both, last, set_up};
use super::replies;

/// Black has the left, apart from White's group in the corner, whose rows follow.
fn corner(rows: &str) -> String {
    let top = "....XO... .X..XO.O. ....XO... .X..XO.O. ....XO...".split(' ').take(9 - rows.split(' ').count());
    set_up(&format!("{} {rows}", top.collect::<Vec<_>>().join(" "))) + " / kgs-rules japanese / komi 6.5"
}

const THREE_IN_A_ROW: &str = "....XO... XXXXXO.O. OOOOXO... ...OXO...";
const FILLED_EYE: &str = "XXXXXO.O. OOOOXO... OXXOXO... .X.OXO...";
const BENT_FOUR: &str = "XXXXXO... OOXXXO.O. .OXXXO... XOOOXO... XX.OXO...";
const RABBITY_SIX: &str = "XXXXXO... OOOXXO... O.OOXO.O. ...OXO... ..OOXO...";

/// The result, move and sureness of each row.
fn life(board: &str, arguments: &str) -> Vec<String> {
    let reply = super::last(&format!("{board} / papan-life {arguments}"));
    reply.lines().map(|row| row.split(' ').take(4).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn an_enclosed_group_is_proven_with_either_player_first() {
    assert_eq!(life(&corner(THREE_IN_A_ROW), "a2"), ["attack dead B1 proven", "defend alive B1 proven"]);
    assert_eq!(life(&corner(FILLED_EYE), "a3"), ["attack dead pass proven", "defend dead pass proven"]);
    let seki = set_up("X.X.X.X XXXXXXX OOOOOOX .XXX.OX");
    assert_eq!(life(&seki, "a2"), ["attack seki pass proven", "defend seki pass proven"]);
}

#[test]
fn bent_four_in_the_corner_is_dead_under_territory_rules_and_a_ko_under_area_rules() {
    let board = corner(BENT_FOUR);
    assert_eq!(life(&board, "b2")[1], "defend dead pass proven");
    assert!(life(&format!("{board} / kgs-rules chinese"), "b2")[0].starts_with("attack ko"));
}

#[test]
fn a_book_problem_needs_no_frame() {
    let board = "gogui-setup w a2 w b2 w c2 w d2 w d1 b a3 b b3 b c3 b d3 b e3 b e2 b e1";
    assert_eq!(life(board, "a2"), ["attack dead B1 proven", "defend alive B1 proven"]);
}

#[test]
fn a_capturing_race_goes_to_whoever_moves_first() {
    let board = set_up("......... ......... ......... ......... OOOOXXXX. OOOOXXXX. OXXXOOOX. O..XO..X. OOOXOXXX.");
    let rows = life(&board, "d2");
    assert!(rows[0].starts_with("attack dead") && rows[1].starts_with("defend alive"), "{rows:?}");
}

#[test]
fn walls_that_are_only_expected_to_live_give_no_proof() {
    // Black's wall has only three liberties, which lead to more points than a region may have.
    let top = ".....XXOO .X...XXO. .....XXOO ..X..XXO. ".repeat(2);
    let board = set_up(&(top + ".....XXOO ...XXXXO. .X.XOOOOO ...OO.O.O XXXXXOOOO OOOOXO.O. ...OXOOOO"));
    assert_eq!(life(&board, "a2"), ["attack dead B1 likely", "defend alive B1 likely"]);
}

#[test]
fn an_open_problem_is_only_likely() {
    let rows = life("boardsize 9 / gogui-setup w e5 w e6 w d5 b c3 b g7", "e5 0.2");
    assert!(rows.iter().all(|row| row.ends_with(" likely")) && rows[1].starts_with("defend alive"), "{rows:?}");
}

#[test]
fn life_and_death_needs_a_stone_of_go() {
    let error = |script: &str| replies(script).pop().unwrap();
    assert_eq!(error("papan-life d4"), "? there is no stone on D4");
    assert_eq!(error("set_game Othello / papan-life d4"), "? only Go has life and death");
    assert!(error("play b d4 / papan-life d4 -1").starts_with('?') && error("papan-life pass").starts_with('?'));
}

#[test]
fn a_group_without_two_eyes_is_counted_dead() {
    let filled = "....XO... ....XO... .X..XO.O. ....XO... ....XO... XXXXXO.O. OOOOXO... OXXOXO... .X.OXO...";
    let bent_four = "....XO... ....XO... .X..XO.O. ....XO... XXX.XO... OOX.XO.O. .OXXXO... XOOOXO... XX.OXO...";
    let one_eye = "....XO... .XXXXO.O. XX..XO... OOO.XO.O. OOOOXO... OOO.XO.O. ..OOXO... OOO.XO.O. OOOOXO...";
    for (picture, score) in [(filled, "B+3.5"), (bent_four, "B+1.5"), (one_eye, "B+20.5")] {
        assert_eq!(last(&format!("{} / kgs-rules japanese / komi 6.5 / final_score", set_up(picture))), score);
    }
}

#[test]
fn a_kill_or_a_rescue_is_played_rather_than_a_pass_whether_winning_or_losing() {
    for komi in [-40, 40] {
        for (color, other) in [("b", "w"), ("w", "b")] {
            let script = format!("{} / komi {komi} / play {other} pass / genmove {color}", corner(RABBITY_SIX));
            let [with_network, without] = by_both(&script);
            assert!(with_network == "B2" && !["pass", "resign"].contains(&without.as_str()), "{script}");
        }
    }
}

#[test]
fn a_protective_move_costs_a_point_of_territory() {
    // Black's stone on D1 is in atari once White has filled E1, and Black cannot fill that first.
    // So Black's 14 points are 13, against White's 8.
    let board = set_up("..XXOO. .X.XO.O ..XXOO. .X.XO.. ..XXOO. .XXOOO. ...X.O.") + " / komi 0.5";
    assert_eq!(last(&format!("{board} / kgs-rules japanese / final_score")), "B+4.5");
}

#[test]
fn the_score_of_an_unfinished_game_is_the_search_s_lead() {
    let game = "boardsize 9 / komi 7.5 / play b e5 / play w c3 / play b c4 / play w d3";
    let explained = super::last(&format!("{game} / papan-explain"));
    let lead: f64 = explained.split(' ').skip_while(|word| *word != "lead").nth(1).unwrap().parse().unwrap();
    let score = last(&format!("{game} / final_score"));
    let for_black: f64 = score.replace("B+", "").replace("W+", "-").parse().unwrap();
    assert!((for_black - lead).abs() < 1.5 && score.ends_with(".5"), "{score} for a lead of {lead}");
    assert_eq!(last(&format!("{game} / kgs-rules tromp-taylor / komi 0.5 / final_score")), "W+0.5");
    let behind: f64 = last(&format!("{game} / komi 207.5 / final_score"))[2..].parse().unwrap();
    assert!((200.0 - behind - lead).abs() < 4.0, "W+{behind} for a lead of {lead}");
}
