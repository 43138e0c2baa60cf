//! Config files, and JSON analysis run in process through the real loop.

use std::io::{self, BufRead, BufReader, Cursor, Write};
use std::{fs, thread};

use serde_json::{Value, json};

use super::config::Config;
use super::{ServerOptions, adopt_defaults, serve};
use crate::engine::Options;
use crate::grid::Color;
use crate::nn::testing::{compressed, transformer_file};
use crate::protocol::lines::LONGEST;
use crate::protocol::tests::test_clock;
use crate::time::without_hanging;

const ENDLESS: u64 = 1 << 40;

fn options(more: &str) -> Options {
    let mut options = Options::default().with("threads 1 hash 4 seed 1").with(more);
    adopt_defaults(&mut options, false);
    options
}

fn one_at_a_time() -> ServerOptions {
    ServerOptions { most_searches: 1, ..ServerOptions::default() }
}

/// A small query of Go, with more fields or other values. A null takes a field out.
fn query(id: &str, changes: Value) -> Value {
    let mut query = json!({
        "id": id, "boardXSize": 5, "boardYSize": 4, "rules": "chinese", "komi": 0.5, "maxVisits": 12,
        "moves": [["B", "C3"], ["W", "B2"]],
    });
    query.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    query.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    query
}

fn served(options: Options, settings: ServerOptions, input: String) -> Vec<Value> {
    let output = without_hanging(move || {
        let mut output = Vec::new();
        serve(options, settings, Cursor::new(input), &mut output, &test_clock(), || ()).unwrap();
        output
    });
    output.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn responses(requests: &[Value]) -> Vec<Value> {
    served(options(""), one_at_a_time(), requests.iter().map(|request| format!("{request}\n")).collect())
}

fn answer(changes: Value) -> Value {
    let [answer] = responses(&[query("a", changes)]).try_into().unwrap();
    answer
}

/// Runs a client that reads between its requests.
fn converse(settings: ServerOptions, client: fn(&mut dyn FnMut(Value), &mut dyn FnMut() -> Value)) {
    without_hanging(move || {
        let ((input, mut requests), (replies, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let server = thread::spawn(move || serve(options(""), settings, input, output, &test_clock(), || ()));
        let mut lines = BufReader::new(replies).lines();
        let mut read = || serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        client(&mut |request| writeln!(requests, "{request}").unwrap(), &mut read);
        drop(requests);
        lines.for_each(drop);
        server.join().unwrap().unwrap();
    });
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn each_turn_gets_one_answer_with_the_visits_that_were_asked_for() {
    let all = responses(&[query("a", json!({ "analyzeTurns": [2, 0, 1, 1], "priorities": [0, 1, 5, 5] }))]);
    assert_eq!(all.iter().map(|answer| answer["turnNumber"].as_u64().unwrap()).collect::<Vec<_>>(), [1, 0, 2]);
    for (answer, player) in all.iter().zip(["W", "B", "B"]) {
        let searched = answer["moveInfos"].as_array().unwrap().iter().filter(|info| info.get("isSymmetryOf").is_none());
        assert_eq!(searched.map(|info| info["visits"].as_u64().unwrap()).sum::<u64>(), 11);
        assert_eq!((&answer["rootInfo"]["visits"], &answer["rootInfo"]["currentPlayer"]), (&json!(12), &json!(player)));
    }
}

#[test]
fn boards_begin_at_the_top_left_and_values_are_for_the_player_who_is_named() {
    let for_player = |player: &str| {
        let settings = json!({ "reportAnalysisWinratesAs": player });
        answer(json!({ "includePolicy": true, "includeOwnership": true, "overrideSettings": settings, "maxVisits": 1 }))
    };
    let [black, white] = ["SIDETOMOVE", "WHITE"].map(for_player);
    let policy = numbers(&black["policy"]);
    assert_eq!((0..21).filter(|&index| policy[index] == -1.0).collect::<Vec<_>>(), [7, 11]);
    assert!((policy.iter().sum::<f64>() + 1.0).abs() < 1e-4 && black["moveInfos"] == json!([]));
    assert_eq!(numbers(&black["ownership"]), numbers(&white["ownership"]).iter().map(|x| -x).collect::<Vec<_>>());
    let root = |answer: &Value, name: &str| answer["rootInfo"][name].as_f64().unwrap();
    assert!((root(&black, "winrate") + root(&white, "rawWinrate") - 1.0).abs() < 1e-6);
    assert!(root(&black, "scoreLead") > 0.0 && root(&black, "scoreLead") == -root(&white, "scoreLead"));
}

#[test]
fn a_mirror_image_has_the_mirrored_line_and_ownership() {
    let answer = answer(json!({ "moves": [["B", "C3"]], "includeMovesOwnership": true, "maxVisits": 30 }));
    let infos = answer["moveInfos"].as_array().unwrap();
    let image = infos.iter().find(|info| info.get("isSymmetryOf").is_some()).unwrap();
    let original = infos.iter().find(|info| info["move"] == image["isSymmetryOf"]).unwrap();
    let flipped: Vec<f64> =
        numbers(&original["ownership"]).chunks(5).flat_map(|row| row.iter().rev().copied()).collect();
    assert_eq!((numbers(&image["ownership"]), &image["winrate"]), (flipped, &original["winrate"]));
    assert!(image["pv"][0] == image["move"] && image["move"] != original["move"]);
}

#[test]
fn handicap_stones_count_whether_they_are_set_up_or_played() {
    let stones = json!([["B", "B2"], ["B", "D3"]]);
    let lead = |mut changes: Value| {
        (changes["maxVisits"], changes["overrideSettings"]) = (json!(1), json!({ "nnRandomize": false }));
        answer(changes)["rootInfo"]["scoreLead"].clone()
    };
    let set_up = lead(json!({ "initialStones": stones, "moves": [] }));
    assert_eq!(set_up, lead(json!({ "moves": stones })));
    assert_eq!(set_up, lead(json!({ "moves": stones, "whiteHandicapBonus": "0", "komi": 2.5 })));
    assert_ne!(set_up, lead(json!({ "moves": stones, "whiteHandicapBonus": "0" })));
}

#[test]
fn a_bad_request_gets_an_error_that_names_its_field_and_the_next_is_served() {
    let ban = |player| json!({ "player": player, "moves": ["A1"], "untilDepth": 1 });
    let cases = [
        ("boardXSize", json!({ "boardXSize": 29 })),
        ("moves", json!({ "moves": null })),
        ("moves", json!({ "moves": [["B", "F1"]] })),
        ("moves", json!({ "moves": vec![["B", "pass"]; 10_001] })),
        ("initialStones", json!({ "initialStones": [["B", "pass"]] })),
        ("analyzeTurns", json!({ "analyzeTurns": [3] })),
        ("priorities", json!({ "priorities": [3] })),
        ("rules", json!({ "rules": { "tax": 3 } })),
        ("komi", json!({ "komi": 0.25 })),
        ("overrideSettings", json!({ "overrideSettings": { "maxTime": "soon" } })),
        ("overrideSettings", json!({ "overrideSettings": { "humanSLProfile": "rank_1d" } })),
        ("allowMoves", json!({ "allowMoves": [ban("B"), ban("black")] })),
        ("player", json!({ "avoidMoves": [ban("red")] })),
        ("game", json!({ "game": "chess" })),
        ("boardXSize", json!({ "game": "othello" })),
        ("action", json!({ "action": "dance" })),
        ("terminateId", json!({ "action": "terminate" })),
    ];
    let requests: Vec<Value> = cases.iter().map(|(field, changes)| query(field, changes.clone())).collect();
    for (response, (field, _)) in responses(&requests).iter().zip(&cases) {
        assert!(response["error"].is_string() && response["id"] == *field && response["field"] == *field, "{response}");
    }
    let lines =
        format!("nonsense\n\n[1]\n{{\"id\":1}}\n{}\n\u{feff}{}\r\n", "[".repeat(LONGEST + 1), query("good", json!({})));
    let all = served(options(""), one_at_a_time(), lines);
    assert!(all.len() == 5 && all[..4].iter().all(|response| response["error"].is_string()) && all[4]["id"] == "good");
}

#[test]
fn moves_may_break_ko_and_suicide_but_not_take_a_point_twice() {
    let outcome = |moves: &str| {
        let moves: Vec<(&str, &str)> = moves.split(' ').map(|word| word.split_at(1)).collect();
        answer(json!({ "moves": moves }))["error"].as_str().unwrap_or("fine").to_owned()
    };
    assert_eq!(outcome("BB1 WC1 BA2 WC3 BB3 WD2 WB2 BC2 WB2"), "fine");
    assert_eq!(outcome("BA1 WA2 WB2 WC1 BB1"), "fine");
    assert!(
        outcome("BA2 BB1 WA1").starts_with("Illegal move 2: A1") && outcome("BA2 WA2").starts_with("Illegal move 1")
    );
}

#[test]
fn what_is_not_obeyed_gets_a_warning_and_an_answer() {
    let settings = json!({ "antiMirror": true, "useLcbForSelection": false });
    let all = responses(&[query("a", json!({ "maxVisit": 1, "overrideSettings": settings }))]);
    let warned: Vec<_> =
        all.iter().map(|response| response["field"].as_str().filter(|_| response["id"] == "a")).collect();
    assert_eq!(warned, [Some("overrideSettings"), Some("overrideSettings"), Some("maxVisit"), None]);
    assert!(all[0]["warning"].as_str().unwrap().contains("antiMirror") && all[3]["rootInfo"].is_object());
}

#[test]
fn only_allowed_moves_are_shown_even_if_that_is_none() {
    let shown = |allowed: Value| {
        let answer = answer(json!({ "allowMoves": [{ "player": "B", "moves": allowed, "untilDepth": 1 }] }));
        answer["moveInfos"].as_array().unwrap().iter().map(|info| info["move"].clone()).collect::<Vec<_>>()
    };
    assert_eq!((shown(json!(["(0,0)"])), shown(json!(["B2"]))), (vec![json!("A4")], vec![]));
    let suicide = json!([{ "player": "B", "moves": ["A1"], "untilDepth": 1 }]);
    let answer = answer(json!({ "rules": "nz", "moves": [["W", "A2"], ["W", "B1"]], "allowMoves": suicide }));
    assert_eq!(answer["moveInfos"], json!([]));
}

#[test]
fn wide_root_noise_spreads_the_visits() {
    let tried = |noise: f32| {
        let answer = answer(json!({ "maxVisits": 60, "overrideSettings": { "wideRootNoise": noise } }));
        answer["moveInfos"].as_array().unwrap().len()
    };
    assert!(tried(2.0) > tried(0.0) + 5, "{} {}", tried(2.0), tried(0.0));
}

#[test]
fn a_search_reports_until_it_is_terminated_and_those_that_wait_go_by_priority() {
    converse(one_at_a_time(), |send, read| {
        send(query("endless", json!({ "maxVisits": ENDLESS, "reportDuringSearchEvery": 0.001 })));
        assert_eq!(read()["isDuringSearch"], true);
        send(query("low", json!({ "analyzeTurns": [0, 1] })));
        send(query("high", json!({ "priority": 1 })));
        let terminate = json!({ "id": "t", "action": "terminate", "terminateId": "low", "turnNumbers": [1], "x": 1 });
        send(terminate.clone());
        send(json!({ "id": "u", "action": "terminate", "terminateId": "endless" }));
        let all: Vec<Value> =
            std::iter::repeat_with(read).filter(|each| each["isDuringSearch"] != true).take(6).collect();
        assert!(all.contains(&terminate));
        assert!(all.contains(&json!({ "id": "low", "turnNumber": 1, "isDuringSearch": false, "noResults": true })));
        let answered: Vec<&Value> =
            all.iter().filter(|each| each["rootInfo"].is_object()).map(|each| &each["id"]).collect();
        assert_eq!(answered, ["endless", "high", "low"]);
    });
}

#[test]
fn a_search_that_ponders_holds_up_neither_another_nor_the_end() {
    converse(ServerOptions { quits_without_waiting: true, ..ServerOptions::default() }, |send, read| {
        send(query("endless", json!({ "maxVisits": ENDLESS })));
        send(query("short", json!({})));
        assert_eq!(read()["id"], "short");
    });
}

#[test]
fn a_full_queue_refuses_a_request_whole() {
    let long = json!({ "moves": vec![["B", "pass"]; 9999], "analyzeTurns": (0..10_000).collect::<Vec<_>>(), "maxVisits": ENDLESS });
    let settings = ServerOptions { quits_without_waiting: true, ..one_at_a_time() };
    let all = served(
        options(""),
        settings,
        (0..11).map(|id| format!("{}\n", query(&id.to_string(), long.clone()))).collect(),
    );
    assert!(all.len() == 1 && all[0]["id"] == "10" && all[0]["error"].as_str().unwrap().contains("queue is full"));
}

#[test]
fn the_other_games_are_analysed_too() {
    let ask = |request: Value| responses(&[request]).remove(0);
    let moves = json!([["B", "A1"], ["W", "B2"], ["B", "A2"], ["W", "C3"], ["B", "A3"]]);
    let all = responses(&[json!({ "id": "a", "game": "tictactoe", "moves": moves, "analyzeTurns": [3, 5] })]);
    assert_eq!((&all[0]["moveInfos"][0]["move"], &all[0]["rootInfo"]["winrate"]), (&json!("A3"), &json!(0.5)));
    assert_eq!((&all[1]["moveInfos"], &all[1]["rootInfo"]["result"]), (&json!([]), &json!("B+")));
    let othello = ask(json!({ "id": "a", "game": "othello", "moves": [["B", "F5"]], "maxVisits": 2000 }));
    assert!(othello["moveInfos"].as_array().unwrap().len() == 3 && othello["rootInfo"]["currentPlayer"] == "W");
    assert!(
        ask(json!({ "id": "a", "game": "othello", "moves": [["B", "A1"]] }))["error"]
            .as_str()
            .unwrap()
            .starts_with("Illegal")
    );
    let four = json!([["B", "A1"], ["B", "A2"], ["B", "A3"], ["B", "A4"]]);
    let gomoku = json!({ "id": "a", "game": "gomoku", "rules": "standard", "initialStones": four, "moves": [], "maxVisits": 500 });
    assert_eq!(ask(gomoku)["moveInfos"][0]["value"], "29999 win in 1");
}

#[test]
fn a_human_style_network_is_asked_only_with_a_profile() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("human.bin.gz");
    fs::write(&path, compressed(&transformer_file(true, false, true))).unwrap();
    let mut options = options("");
    options.set("human-net", path.to_str().unwrap()).unwrap();
    let request =
        |profile| query("a", json!({ "includePolicy": true, "overrideSettings": { "humanSLProfile": profile } }));
    let all = served(
        options,
        one_at_a_time(),
        ["", "rank_5k", "proyear_1900"].map(|profile| format!("{}\n", request(profile))).concat(),
    );
    assert!(all[0].get("humanPolicy").is_none() && all[1]["humanPolicy"] != all[2]["humanPolicy"]);
    assert!(all[1]["moveInfos"][0]["humanPrior"].is_f64() && all[1]["rootInfo"]["humanWinrate"].is_f64());
}

fn configured(files: &[(&str, &[u8])], overrides: &str) -> Result<(Options, ServerOptions), String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (mut config, mut options, mut server) = (Config::default(), options("threads 8"), ServerOptions::default());
    let read = config.read_file(&folder.path().join(files[0].0)).and_then(|()| config.read_overrides(overrides));
    read.and_then(|()| config.apply(&mut options, &mut server)).map_err(|error| error.to_string())?;
    Ok((options, server))
}

#[test]
fn a_config_is_read_as_people_save_it() {
    let text = "# Caf\u{e9}\n@include 'base.cfg' # more\nmaxVisits=7 # few\n  reportAnalysisWinratesAs = \"BLACK\" # c\n\
                nnMaxBatchSize = 96\nkoRule = SITUATIONAL\nhash = 9\nmaxTime = 3\n";
    let base = ("base.cfg", &b"maxVisits = 500\nrules = japanese\nnumSearchThreadsPerAnalysisThread = 2"[..]);
    let read = |bytes: &[u8]| configured(&[("a.cfg", bytes), base], "maxTime=,defaultBoardSize=9").unwrap().0;
    let options = read(text.as_bytes());
    assert_eq!((options.search.tuning.visits, options.search.most_threads), (Some(7), Some(2)));
    assert_eq!(
        (options.gtp.perspective, options.resources.hash, options.search.move_time),
        (Some(Color::Black), 9, None)
    );
    assert!(options.rules().unwrap().to_string().starts_with("Go 9x9, koSITUATIONALscoreTERRITORYtaxSEKI"));
    let overridden = configured(&[("a.cfg", b"koRule = SIMPLE\nscoringRule = AREA")], "rules=japanese").unwrap().0;
    assert_eq!(overridden.rules.go_rules.to_string(), "japanese");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(read(windows.as_bytes()), options);
    assert_eq!(read(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), options);
    assert_eq!(read(&text.chars().map(|c| c as u8).collect::<Vec<_>>()), options);
}

#[test]
fn a_bad_config_is_refused_with_the_cause() {
    for (text, cause) in [
        ("maxVisits = 1\nmaxVisits 2", "line 2: 'maxVisits 2' is not KEY = VALUE"),
        ("maxVisits = 1\nmaxVisits = 2", "given twice"),
        ("maxTime = 1,5", "maxTime: '1,5' is not a number"),
        ("@include a.cfg", "include itself"),
        ("@include missing.cfg", "cannot read"),
        ("rules = japanese\nhasButton = true", "area scoring"),
    ] {
        let refusal = configured(&[("a.cfg", text.as_bytes())], "").err().unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn thread_counts_for_a_gpu_are_fitted_to_eight_cores() {
    for (at_once, each, expected) in [(12, 8, 4), (32, 1, 8), (1, 64, 1), (2, 16, 2)] {
        let (options, server) =
            configured(&[("a.cfg", b"")], &format!("numAnalysisThreads={at_once},numSearchThreads={each}")).unwrap();
        assert_eq!(server.searches(&options), expected);
    }
}

#[test]
fn only_a_conservative_pass_hides_that_a_game_is_over() {
    let policy = |passes: usize, conservative: bool| {
        let moves = [["B", "C3"], ["W", "B2"], ["B", "pass"], ["W", "pass"]];
        let settings = json!({"conservativePass": conservative, "nnForcedSymmetry": 0});
        let fields = json!({"moves": moves[..2 + passes], "includePolicy": true, "overrideSettings": settings});
        answer(fields)["policy"].clone()
    };
    assert_eq!(policy(2, true), policy(0, true));
    assert_ne!(policy(2, false), policy(0, false));
}
