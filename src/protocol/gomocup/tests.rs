//! What the engine believes after a conversation, which its replies do not show.

use super::Gomocup;
use crate::analyzer::Question;
use crate::protocol::tests::{quick, served, test_clock};

fn after(script: &str) -> Gomocup {
    served(Gomocup::new, quick("gomoku"), test_clock(), script.replace(" / ", "\n").as_bytes()).0
}

/// The seconds that the engine would be allowed for another move.
fn allowance(script: &str) -> f64 {
    let gomocup = after(script);
    gomocup.session.query(Question::Move, gomocup.own).limits().time.unwrap().target.as_secs_f64()
}

#[test]
fn time_left_holds_wherever_it_comes_among_the_settings() {
    for settings in [
        "START 15 / INFO timeout_match 1000000 / INFO time_left 1000",
        "INFO timeout_match 1000000 / INFO time_left 1000 / START 15 15",
        "START 15 / INFO time_left 1000 / INFO timeout_match 1000000",
        "START 15 / INFO time_left 1000 / RESTART",
    ] {
        assert!(allowance(&format!("{settings} / BEGIN")) < 0.1, "{settings}");
    }
}

#[test]
fn the_next_game_has_a_full_clock() {
    assert!(allowance("START 15 / INFO timeout_match 1000000 / INFO time_left 1000 / BEGIN / RESTART / BEGIN") > 10.0);
}

#[test]
fn the_clock_follows_the_engine_to_another_colour() {
    let as_black_then_white =
        "START 15 / INFO timeout_match 1000000 / INFO time_left 1000 / BEGIN / BOARD / 1,1,2 / DONE";
    assert!(allowance(as_black_then_white) < 0.1);
}

#[test]
fn the_table_fits_in_the_memory_limit() {
    let hash = |bytes| {
        after(&format!("START 15 / INFO hash_size 1048576 / INFO max_memory {bytes} / BEGIN"))
            .session
            .options()
            .resources
            .hash
    };
    assert_eq!([32 << 20, 0].map(hash), [18, 1024]);
}

#[test]
fn a_turn_after_swap2_finds_the_engine_playing_black() {
    for opening in ["7,7 / 0,0 / 8,8 / DONE", "DONE"] {
        let gomocup = after(&format!("START 15 / INFO max_node 2000 / SWAP2BOARD / {opening} / TURN 14,0"));
        let owners: Vec<bool> = gomocup.stones.unwrap().iter().map(|&(_, own)| own).collect();
        assert_eq!(owners, [true, false, true, false, true], "{opening}");
    }
}

fn output(script: &str) -> String {
    served(Gomocup::new, quick("gomoku"), test_clock(), script.replace(" / ", "\n").as_bytes()).1
}

#[test]
fn yixin_board_names_a_point_of_an_oblong_board_by_row_and_column() {
    assert_eq!(output("START 20 12 / PLAY 11,19 / PLAY 19,11"), "OK\n11,19\nERROR 19,11 is off the board\n");
    assert_eq!(output("RECTSTART 20,12 / PLAY 19,11"), "OK\n19,11\n");
}

#[test]
fn yixin_boards_database_commands_are_read_whole_and_find_nothing() {
    let found_nothing = "MESSAGE DATABASE REFRESH\nMESSAGE DATABASE DONE\n";
    for (command, reply) in [
        ("yxquerydatabaseall / 7,7 / 8,8 / done", found_nothing),
        ("yxquerydatabaseallt / done", found_nothing),
        ("yxquerydatabaseone / 7,7 / done", ""),
        ("yxedittextdatabase \"a \\\" / done / b\"done", ""),
        ("yxsetdatabase / my.db", ""),
        ("yxsavedatabase", ""),
    ] {
        assert_eq!(output(&format!("START 15 / {command} / PLAY 7,7")), format!("OK\n{reply}7,7\n"), "{command}");
    }
}

#[test]
fn a_byte_order_mark_before_the_first_command_is_skipped() {
    assert_eq!(output("\u{feff}START 15"), "OK\n");
}

/// The lines after `START`'s.
fn lines(script: &str) -> Vec<String> {
    output(&format!("START 15 / {script}")).lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn rules_8_and_9_are_the_two_forms_of_caro() {
    // The engine could make an enclosed five at 5,0, or six at 3,2, and otherwise must stop a five at 4,9.
    let stones =
        "1,0,1 2,0,1 3,0,1 4,0,1 0,0,2 6,0,2 0,2,1 1,2,1 2,2,1 4,2,1 5,2,1 0,9,2 1,9,2 2,9,2 3,9,2 9,9,2 9,12,2 12,9,2";
    let reply =
        |rule| lines(&format!("INFO rule {rule} / BOARD / {} / DONE", stones.replace(' ', " / "))).pop().unwrap();
    assert_eq!([1, 8, 9].map(reply), ["5,0", "3,2", "4,9"]);
}

#[test]
fn blocked_points_are_not_played_until_they_are_freed() {
    let four = "yxboard / 1,1,1 / 9,9,2 / 2,1,1 / 9,12,2 / 3,1,1 / 12,9,2 / 4,1,1 / 0,1,2 / done";
    let path = "1,1 / 9,9 / 2,1 / 9,12 / 3,1 / 12,9 / 4,1 / 0,1 / 5,1 / done";
    for (blocks, wins) in [
        ("yxblock / 5,1 / 5,1 / done / START 15".to_owned(), false),
        ("yxblock / 5,1 / done / yxblockundo / 5,1 / done".to_owned(), true),
        ("yxblock / 5,1 / done / yxblockreset".to_owned(), true),
        (format!("yxblockpath / {path}"), false),
        (format!("yxblockpath / {path} / yxblockpathundo / {path}"), true),
        (format!("yxblockpath / {path} / yxblockpathreset"), true),
        ("yxblockpath / 1,1 / 5,1 / done / yxblockpath / 30,30 / done".to_owned(), true),
    ] {
        let lines = lines(&format!("{blocks} / {four} / yxnbest 1"));
        assert!((lines.last().unwrap() == "5,1") == wins && !lines.concat().contains("ERROR"), "{blocks}: {lines:?}");
    }
}

#[test]
fn yxnbest_values_so_many_moves_in_the_messages_that_the_board_draws() {
    let lines = lines("INFO show_detail 3 / yxboard / 7,7,1 / 7,6,2 / done / yxnbest 3");
    let last_round = &lines[lines.iter().rposition(|line| line == "MESSAGE REALTIME REFRESH").unwrap()..];
    let count = |start: &str| last_round.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!(
        ["MESSAGE REALTIME POS", "INFO PV DONE", "INFO NUMPV 3", "INFO WINRATE 0.", "MESSAGE depth"].map(count),
        [3; 5]
    );
    assert_eq!(count(&format!("MESSAGE REALTIME BEST {}", lines.last().unwrap())), 1);
}

#[test]
fn yxnbest_lists_the_moves_in_the_order_of_their_values() {
    let lines = lines("INFO show_detail 3 / yxboard / 7,7,1 / 7,6,2 / done / yxnbest 20");
    let values = lines.iter().filter_map(|line| line.strip_prefix("INFO EVAL ")?.parse().ok());
    let last_first: Vec<i32> = values.rev().take(20).collect();
    assert!(last_first.len() == 20 && last_first.is_sorted(), "{last_first:?}");
}

#[test]
fn the_balance_commands_name_one_stone_or_two() {
    for (command, stones) in [("yxbalanceone 0", 1), ("yxbalancetwo -50", 2)] {
        let lines = lines(&format!("yxboard / 7,7,1 / 7,6,2 / done / {command}"));
        assert_eq!(lines.last().unwrap().split(' ').filter(|word| word.contains(',')).count(), stones, "{lines:?}");
    }
    assert!(lines("yxbalanceone much")[0].starts_with("ERROR") && lines("yxnbest 0")[0].starts_with("ERROR"));
}

#[test]
fn each_step_of_yixin_boards_openings_gets_its_messages() {
    let (three, four) = ("7,7 / 7,6 / 9,5", "7,7 / 7,6 / 8,6 / 0,0");
    for (script, expected) in [
        ("yxswap2step1".to_owned(), "SWAP2 MOVE1, SWAP2 MOVE2, SWAP2 MOVE3"),
        ("yxboard / 7,7,2 / 0,0,1 / 8,8,2 / done / yxswap2step2".to_owned(), "SWAP2 SWAP1 YES"),
        ("yxboard / 0,0,2 / 7,7,1 / 0,14,2 / done / yxswap2step2".to_owned(), "SWAP2 SWAP1 NO"),
        ("yxboard / 7,7,1 / 0,0,2 / 8,8,1 / 0,14,2 / 8,6,1 / done / yxswap2step3".to_owned(), "SWAP2 SWAP2 YES"),
        ("yxsoosorvstep1".to_owned(), "SOOSORV MOVE1 7 7, SOOSORV MOVE2, SOOSORV MOVE3"),
        (format!("yxsoosorvstep2 / {three} / done"), "SOOSORV SWAP1"),
        (format!("yxsoosorvstep3 / {three} / done"), "SOOSORV MOVE4"),
        (format!("yxsoosorvstep4 1 / {four} / done"), "SOOSORV SWAP2 NO"),
        (
            format!("yxsoosorvstep5 2 / {four} / done"),
            "SOOSORV MOVE5 REFRESH, SOOSORV MOVE5, SOOSORV MOVE5, SOOSORV MOVE5 DONE",
        ),
        (format!("yxsoosorvstep6 / {four} / 6,8 / 14,14 / done"), "SOOSORV MOVE5C 14 14"),
    ] {
        let (lines, expected): (_, Vec<&str>) = (lines(&script), expected.split(", ").collect());
        let fits = |(line, start): (&String, &&str)| line.starts_with(&format!("MESSAGE {start}"));
        assert!(lines.len() == expected.len() && lines.iter().zip(&expected).all(fits), "{script}: {lines:?}");
    }
    assert!(lines(&format!("yxsoosorvstep4 9 / {four} / done"))[0].starts_with("ERROR declare 9 is not allowed"));
}

#[test]
fn a_turn_after_yixin_boards_swap_finds_the_engine_on_its_new_side() {
    let lines = lines("yxboard / 7,7,2 / 0,0,1 / 7,8,2 / 0,14,1 / 7,9,2 / done / yxswap2step3 / turn 14,14");
    assert!(lines[0].ends_with("SWAP2 YES") && lines[1].contains("win in 3"), "{lines:?}");
}
