//! KataGo's extensions, as its own notes describe them.

use super::{Gtp, last, quick, replies, served, test_clock};

#[test]
fn the_rules_that_are_reported_can_be_set_again() {
    for name in ["chinese", "japanese", "aga", "new-zealand", "tromp-taylor"] {
        let json = last(&format!("kgs-rules {name} / kata-get-rules"));
        let options = last(&format!("kgs-rules korean / kata-set-rules {json} / papan-set"));
        assert!(options.contains(&format!(" rules {name}\n")), "{json}");
    }
}

#[test]
fn both_commands_for_rules_take_katagos_names() {
    for command in ["kgs-rules", "kata-set-rules"] {
        assert!(last(&format!("{command} bga / papan-set")).contains(" rules aga\n"));
        assert!(last(&format!("{command} aga / {command} Chinese_KGS / papan-set")).contains(" rules chinese\n"));
    }
}

#[test]
fn rules_that_would_be_counted_wrongly_are_refused() {
    for (fields, cause) in [
        (r#""tax":"ALL""#, r#"chinese, has tax "NONE""#),
        (r#""hasButton":true"#, "has hasButton false"),
        (r#""suicide":"perhaps""#, "no rule set"),
        ("", "not JSON"),
    ] {
        let all = replies(&format!(
            r#"kgs-rules aga / kata-set-rules {{"ko":"SIMPLE", "scoring":"AREA", {fields}}} / papan-set"#
        ));
        assert!(all[1].starts_with('?') && all[1].contains(cause) && all[2].contains(" rules aga\n"), "{all:?}");
    }
}

/// The last update before a move on a small board.
fn update(options: &str) -> String {
    let reply = last(&format!("boardsize 5 / papan-set nodes 30 / kata-genmove_analyze b {options}"));
    reply.lines().rev().nth(1).unwrap_or_default().to_owned()
}

#[test]
fn root_info_comes_between_the_moves_and_the_ownership() {
    let update = update("maxmoves 1 ownership true rootInfo true");
    let (best, rest) = update.split_once(" rootInfo ").unwrap();
    let (root, _) = rest.split_once(" ownership ").unwrap();
    assert!(best.contains(root.strip_prefix("visits 30 ").unwrap()), "{update}");
}

#[test]
fn analysis_takes_the_numbers_that_katago_takes() {
    for options in ["2.5", "interval 0.0", "minmoves 999999999"] {
        assert!(update(options).starts_with("info move "), "{options}");
    }
    assert_eq!(update("maxmoves 0"), "");
    assert!(last("set_game Othello / lz-genmove_analyze minmoves 999999999").contains(" order 3 "));
}

#[test]
fn a_misspelt_switch_or_a_bad_interval_is_refused() {
    for (options, cause) in [("ownerhsip true", "not an analysis option"), ("interval nan", "centiseconds")] {
        let reply = replies(&format!("kata-analyze {options}")).remove(0);
        assert!(reply.starts_with('?') && reply.contains(cause), "{reply}");
    }
}

#[test]
fn the_raw_network_can_be_asked_for_either_colour() {
    let raw = |arguments| last(&format!("boardsize 5 / kata-raw-nn {arguments}"));
    let white_lead =
        |raw: String| -> f32 { raw.lines().find_map(|line| line.strip_prefix("whiteLead ")).unwrap().parse().unwrap() };
    assert_eq!(raw("b 0"), raw("0"));
    assert!(white_lead(raw("white 0")) > white_lead(raw("0")) + 5.0);
}

#[test]
fn stop_ends_pondering_until_the_next_move() {
    let ponders = |commands: &str| {
        let input = format!("set_game Othello\npapan-set ponder on\ngenmove b\n{commands}");
        served(Gtp::new, quick(), test_clock(), input.as_bytes()).0.session.ponder_query().is_some()
    };
    assert_eq!(["name", "stop\nname", "stop\ngenmove w"].map(ponders), [true, false, true]);
}

#[test]
fn clear_cache_drops_the_tree() {
    let visits = |between| {
        let search = "kata-genmove_analyze b rootInfo true";
        let reply = last(&format!("boardsize 5 / papan-set nodes 30 / papan-explain / {between} / {search}"));
        reply.rsplit(" rootInfo visits ").next().unwrap().split(' ').next().unwrap().parse::<u32>().unwrap()
    };
    assert!(visits("name") > 30 && visits("clear_cache") == 30);
}
