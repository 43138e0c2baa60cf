//! KataGo's extensions, as its own notes describe them.

use std::io::Read;

use flate2::read::GzDecoder;

use super::{Gtp, converse, last, quick, replies, served, test_clock};
use crate::analyzer::Question;
use crate::grid::Color;
use crate::nn::testing::{compressed, transformer_file};
use crate::protocol::katago::adopt_defaults;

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
fn rules_can_be_set_by_their_parts_and_are_saved_with_the_game() {
    let rules = "kgs-rules aga / kata-set-rule tax all / kata-set-rule hasButton true";
    let json = last(&format!("{rules} / kata-get-rules"));
    assert!(
        json.contains(r#""hasButton":true,"ko":"SITUATIONAL","scoring":"AREA","suicide":false,"tax":"ALL""#),
        "{json}"
    );
    assert_eq!(last(&format!("kata-set-rules {json} / kata-get-rules")), json);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.sgf").display().to_string();
    assert_eq!(
        last(&format!("{rules} / printsgf {file} / kgs-rules japanese / loadsgf {file} / kata-get-rules")),
        json
    );
    // Nine points, less two for the group, the button and the komi.
    let game = "boardsize 3 / komi 2 / play b b2 / play w pass / play b pass / play w pass / final_score";
    assert_eq!(last(&format!("{rules} / {game}")), "B+4.5");
}

#[test]
fn rules_that_cannot_be_played_are_refused() {
    for (command, cause) in [
        (r#"kata-set-rules {"scoring":"TERRITORY","hasButton":true}"#, "area scoring"),
        (r#"kata-set-rules {"suicide":"perhaps"}"#, "true or false"),
        (r#"kata-set-rules {"ko":"SIMPLE",}"#, "not JSON"),
        ("kata-set-rule ko SPIGHT", "SITUATIONAL"),
        ("kata-set-rule cake 1", "a part of the rules"),
    ] {
        let all = replies(&format!("kgs-rules aga / {command} / papan-set"));
        assert!(all[1].starts_with('?') && all[1].contains(cause) && all[2].contains(" rules aga\n"), "{all:?}");
    }
}

/// The replies in KataGo's place.
fn in_its_place(script: &str) -> Vec<String> {
    let mut options = quick().with("size 5 nodes 40");
    adopt_defaults(&mut options, true);
    converse(options, test_clock(), script.replace(" / ", "\n").as_bytes())
}

#[test]
fn chinese_rules_have_superko_except_in_katagos_own_commands() {
    let all = in_its_place("name / kata-set-rules chinese / kata-get-rules / kgs-rules chinese / kata-get-rules");
    assert!(all[0] == "= KataGo-compatible papan" && all[2].contains("SIMPLE") && all[4].contains("POSITIONAL"));
    assert!(last("kata-set-rules chinese / kata-get-rules").contains("POSITIONAL"));
}

#[test]
fn parameters_are_read_back_and_a_failure_changes_none() {
    let all = last("kata-set-param analysisWideRootNoise 0.5 / kata-set-param maxTime 2.5 / kata-get-params");
    assert!(all.contains(r#""analysisWideRootNoise":"0.5""#) && all.contains(r#""maxTime":"2.5""#), "{all}");
    assert_eq!(last(&format!("kata-set-params {all} / kata-get-params")), all);
    for (values, cause) in [
        (r#"{"maxTime":3,"wideRootNoise":9}"#, "from 0 to 5"),
        (r#"{"maxTime":3,"nonsense":1}"#, "not a parameter"),
        (r#"{"maxTime":3,"humanSLProfile":"rank_5k"}"#, "human-style network"),
    ] {
        let all = replies(&format!("kata-get-params / kata-set-params {values} / kata-get-params"));
        assert!(all[1].starts_with('?') && all[1].contains(cause) && all[0] == all[2], "{all:?}");
    }
}

#[test]
fn a_limit_of_visits_counts_those_that_were_kept() {
    let stats = last("boardsize 5 / kata-set-param maxVisits 30 / papan-explain / kata-search b / papan-stats");
    assert!(stats.contains("nodes 1\n"), "{stats}");
}

#[test]
fn a_search_plays_nothing_and_any_line_cancels_one_that_may_be_cancelled() {
    assert_eq!(
        last("boardsize 5 / kata-search b / kata-search_analyze b / gogui-rules_board").trim_matches(['.', '\n']),
        ""
    );
    let endless = "kata-set-param maxPlayouts 1000000000";
    let all =
        in_its_place(&format!("{endless} / kata-search_cancellable b / kata-search_analyze_cancellable b /  / name"));
    assert!(all[1] == "= cancelled" && all[2].ends_with("\nplay cancelled"), "{all:?}");
}

fn assert_that_an_advantage_helps(start: &str) {
    let white_lead = |settings: &str| value(&last(&format!("{start} / {settings} / kata-raw-nn 0")), "whiteLead");
    let advantage = "kata-set-param playoutDoublingAdvantage 2";
    let for_white = white_lead(&format!("{advantage} / kata-set-param playoutDoublingAdvantagePla white"));
    assert!(white_lead(advantage) < white_lead("name") - 1.0 && white_lead("name") + 1.0 < for_white);
}

#[test]
fn an_advantage_helps_the_player_who_is_given_it() {
    assert_that_an_advantage_helps("boardsize 13");
}

#[test]
fn komi_stands_in_for_an_advantage_with_a_network_of_the_first_release() {
    let mut weights = Vec::new();
    GzDecoder::new(&include_bytes!("../../../../weights/go.bin.gz")[..]).read_to_end(&mut weights).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.bin");
    std::fs::write(&path, [b"papan-b", weights.strip_prefix(b"papan2-b").unwrap()].concat()).unwrap();
    let start = format!("boardsize 13 / papan-set net {}", path.display());
    assert_that_an_advantage_helps(&start);
    let reply = |settings: &str| last(&format!("{start} / {settings} / kata-raw-nn 0"));
    let with_advantage = reply("komi 7 / kata-set-param playoutDoublingAdvantage 2");
    assert!((4..14).any(|halves| reply(&format!("komi {}", f64::from(halves) / 2.0)) == with_advantage));
}

#[test]
fn a_human_style_network_answers_by_its_profile_and_may_choose_the_move() {
    let folder = tempfile::tempdir().unwrap();
    let [human, plain] = [true, false].map(|is_human| {
        let path = folder.path().join(format!("{is_human}.bin.gz"));
        std::fs::write(&path, compressed(&transformer_file(true, true, is_human))).unwrap();
        format!("boardsize 7 / papan-set nodes 20 / papan-set human-net {}", path.display())
    });
    assert!(replies(&plain)[2].contains("not a human-style network"));
    let with = |profile: &str, commands: &str| {
        last(&format!("{human} / kata-set-param humanSLProfile {profile} / {commands}"))
    };
    assert_ne!(with("rank_5k", "kata-raw-human-nn 0"), with("preaz_5k", "kata-raw-human-nn 0"));
    assert!(with("rank_5k", "kata-get-models").contains(r#""usesHumanSLProfile":true"#));
    let game = "genmove b / genmove w / genmove b / gogui-rules_board";
    assert_eq!(with("rank_5k", game), with("_", game));
    assert_ne!(with("rank_5k", &format!("kata-set-param humanSLChosenMoveProp 1 / {game}")), with("_", game));
}

/// The number after a word.
fn value(text: &str, name: &str) -> f32 {
    text.split_whitespace().skip_while(|word| *word != name).nth(1).expect(name).parse().unwrap()
}

#[test]
fn an_analysis_has_katagos_fields_with_values_that_fit_together() {
    let switches = "pvVisits true movesOwnership true ownershipStdev true noResultValue true";
    let reply = in_its_place(&format!("play b c3 / kata-search_analyze w {switches}")).remove(1);
    let (moves, deviations) = reply.lines().rev().nth(1).unwrap().split_once(" ownershipStdev ").unwrap();
    assert_eq!(deviations.split(' ').count(), 25);
    let infos: Vec<&str> = moves.split("info ").skip(1).collect();
    for info in &infos {
        assert!(value(info, "lcb") < value(info, "winrate") || value(info, "lcb") == 0.0, "{info}");
        assert!(value(info, "utilityLcb") <= value(info, "utility") && value(info, "scoreStdev") > 0.0, "{info}");
        assert_eq!((value(info, "pvVisits"), value(info, "noResultValue")), (value(info, "visits"), 0.0));
        assert_eq!(info.split_once("movesOwnership").unwrap().1.split_whitespace().count(), 25);
    }
    let searched = infos.iter().filter(|info| !info.contains("isSymmetryOf"));
    assert!(searched.clone().count() < infos.len() && searched.map(|info| value(info, "visits")).sum::<f32>() == 39.0);
}

#[test]
fn allow_and_avoid_reach_below_the_first_move() {
    let update = update("allow w a1,a2 2 avoid b c3,b3,c2,d3,c4 3");
    for line in update.split(" pv ").skip(1).map(|rest| rest.split(" info").next().unwrap()) {
        let line: Vec<&str> = line.split(' ').collect();
        assert!(line.get(1).is_none_or(|mv| ["A1", "A2"].contains(mv)), "{update}");
        assert!(line.iter().take(3).all(|mv| !["C3", "B3", "C2", "D3", "C4"].contains(mv)), "{update}");
    }
    assert!(update.contains(" A2 ") || update.contains(" A1 "));
    // A player with no move left ends each line.
    assert!(self::update("allow b a1 1 allow w a1 2").ends_with("pv A1"));
}

/// The last update before a move on a small board.
fn update(options: &str) -> String {
    let reply = last(&format!("boardsize 5 / papan-set nodes 30 / kata-genmove_analyze b {options}"));
    reply.lines().rev().nth(1).unwrap_or_default().to_owned()
}

#[test]
fn root_info_comes_between_the_moves_and_the_ownership() {
    let update = update("maxmoves 1 ownership true rootInfo true");
    let (_, rest) = update.split_once(" rootInfo ").unwrap();
    assert!(rest.starts_with("visits 30 winrate ") && rest.contains(" ownership "), "{update}");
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
    let white_lead = |raw: String| value(&raw, "whiteLead");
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

#[test]
fn a_kept_tree_counts_only_the_visits_of_the_moves_that_it_still_has() {
    let search = "kata-search_analyze b rootInfo true";
    let all = in_its_place(&format!("kata-set-param maxVisits 30 / {search} / {search} / {search} allow b a1 1"));
    for reply in &all[1..] {
        let (moves, root) = reply.lines().rev().nth(1).unwrap().split_once(" rootInfo ").unwrap();
        let searched = moves.split("info ").skip(1).filter(|info| !info.contains("isSymmetryOf"));
        assert_eq!((searched.map(|info| value(info, "visits")).sum::<f32>(), value(root, "visits")), (29.0, 30.0));
    }
}

#[test]
fn in_katagos_place_blacks_first_moves_are_a_handicap() {
    let start = "komi 0.5 / play b b2 / play b d4 / play b b4";
    let score =
        |script: &str| in_its_place(&format!("{script} / play w pass / play b pass / final_score")).pop().unwrap();
    assert_eq!([start, &format!("{start} / undo")].map(score), ["= B+21.5", "= B+22.5"]);
    assert_eq!(
        score(&format!("kata-set-param assumeMultipleStartingBlackMovesAreHandicap false / {start}")),
        "= B+24.5"
    );
}

#[test]
fn pondering_and_the_clock_obey_their_parameters() {
    let input = "boardsize 5\nkata-set-params {\"ponderingEnabled\":true, \"maxTimePondering\":3}\ngenmove b\ntime_settings 0 10 1";
    let session = |more: &str| served(Gtp::new, quick(), test_clock(), format!("{input}\n{more}").as_bytes()).0.session;
    let limits = session("").ponder_query().unwrap().limits();
    assert!(limits.nodes.is_none() && limits.time.unwrap().most.as_secs() == 2);
    let most = |more| session(more).query(Question::Move, Color::White).allowance.unwrap().most;
    assert_eq!((most("") - most("kata-set-param lagBuffer 2")).as_secs_f64(), 2.0);
}
