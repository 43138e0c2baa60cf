//! Play as front ends ask for it, including what has tripped up other engines.

use std::collections::HashSet;

use super::{alternating, last, replies, self_play};

#[test]
fn one_colour_may_move_twice_in_go() {
    let board = last("boardsize 9 / genmove b / genmove b / play b pass / undo / undo / gogui-rules_board");
    assert_eq!(board.matches('X').count(), 1);
}

#[test]
fn a_repetition_is_accepted_but_never_played() {
    let ko = "boardsize 9 / play b b1 / play b a2 / play b b3 / play w c1 / play w c3 / play w d2 / play w b2 / play b c2 / play b pass";
    assert_eq!(last(&format!("{ko} / play w b2 / gogui-rules_captured_count")), "1 1");
    assert!(!last(&format!("{ko} / papan-explain w")).lines().any(|line| line.starts_with("B2 ")));
    assert_ne!(last(&format!("{ko} / reg_genmove w")), "B2");
}

#[test]
fn an_othello_pass_may_be_sent_asked_for_or_left_out() {
    let start = format!("set_game Othello / {}", alternating("d3 c3 b3 b2 f5 a3 a1 c1"));
    for pass in ["name", "play b pass", "genmove b"] {
        assert_eq!(last(&format!("{start} / {pass} / gogui-rules_side_to_move")), "white");
        assert_eq!(last(&format!("{start} / {pass} / play w e3 / gogui-rules_side_to_move")), "black");
    }
    assert_eq!(replies("set_game Othello / genmove w / undo")[1..], ["= pass", "? cannot undo"]);
}

#[test]
fn a_finished_game_answers_pass() {
    let won = format!("set_game TicTacToe / {}", alternating("a1 b1 a2 b2 a3"));
    let all =
        replies(&format!("{won} / genmove w / play b pass / gogui-rules_legal_moves / final_score / papan-solve"));
    assert_eq!(all[6..], ["= pass", "=", "=", "= B+", "= B+ pass"]);
}

#[test]
fn a_four_is_blocked_at_any_limit() {
    let moves = alternating("H8 H7 J7 G9 H6 G5 G7 J6 G8 F8 F6 E5 F5 K10 J10 J11 L9 H10 K12 M10");
    for limit in ["move-time 0", "nodes 1", "depth 1", "nodes 50000"] {
        assert_eq!(last(&format!("set_game Gomoku / {moves} / papan-set {limit} / genmove b")), "E7");
    }
}

#[test]
fn six_in_a_row_is_judged_by_the_rule_set() {
    let six = ["c8", "d8", "e8", "g8", "h8", "f8"].map(|point| format!("play b {point}")).join(" / ");
    let result = |rules| last(&format!("{rules} / {six} / gogui-rules_final_result"));
    let all = ["set_game Gomoku", "set_game Gomoku / papan-set rules standard", "set_game Renju"];
    assert_eq!(all.map(result), ["black", "unknown", "white"]);
}

#[test]
fn games_repeat_with_a_seed_and_vary_without() {
    for (game, nodes) in
        [("boardsize 9", 20), ("set_game Othello", 200), ("set_game Gomoku", 200), ("set_game TicTacToe", 200)]
    {
        let distinct = |seed: &str| {
            let ten = vec![format!("clear_board / {}", self_play(6)); 10].join(" / ");
            let all = replies(&format!("{game} / papan-set nodes {nodes} / papan-set seed {seed} / {ten}"));
            all[3..].chunks(13).map(<[String]>::concat).collect::<HashSet<_>>().len()
        };
        assert_eq!(distinct("5"), 1, "{game}");
        assert!(distinct("none") >= 3, "{game}");
    }
}

#[test]
fn advice_is_repeatable_and_plays_nothing() {
    let all = replies("boardsize 9 / papan-set seed none / papan-set threads 2 / reg_genmove b / reg_genmove b / undo");
    assert_eq!((&all[3], all[5].as_str()), (&all[4], "? cannot undo"));
}

#[test]
fn komi_outlives_the_board_and_the_game() {
    assert!(
        last("komi 0.5 / boardsize 9 / set_game Renju / set_game Go / kgs-rules aga / showboard").contains("komi 0.5")
    );
    assert!(last("kgs-rules japanese / showboard").contains("komi 6.5"));
}

#[test]
fn a_proof_gives_up_at_its_time_limit() {
    for game in ["Go", "Othello", "Gomoku"] {
        assert_eq!(last(&format!("set_game {game} / papan-solve 0.01")), "unknown");
    }
}

#[test]
fn a_seeded_player_can_leave_a_repeated_position() {
    let again = ["genmove b / undo / play b pass / play w pass"; 8].join(" / ");
    let all = replies(&format!(
        "boardsize 9 / kgs-rules japanese / papan-set method random / play b pass / play w pass / {again}"
    ));
    assert!(all[5..].iter().step_by(4).collect::<HashSet<_>>().len() > 4);
}
