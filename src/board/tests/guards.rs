use std::fs;

use super::*;
use crate::board::{assets, limits};

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";

#[test]
fn a_foreign_host_or_origin_or_a_wrong_secret_is_refused_on_every_route() {
    let (_folder, board) = start();
    let (Running { host, root, .. }, id) = (&board, board.tab().text("/id"));
    let port = host.split(':').nth(1).unwrap();
    assert!(host.starts_with("127.0.0.1:") && root.len() == 34);
    for (method, path) in
        [("GET", ""), ("GET", "icon.svg"), ("GET", "socket"), ("GET", &format!("games/{id}")), ("POST", "open/record")]
    {
        let more = if path == "socket" { UPGRADE } else { "Content-Length: 0" };
        let refusal = |root: &str, headers: &str| {
            let (status, response) = board.raw(&format!("{method} {root}{path} HTTP/1.1\r\n{more}{headers}"), &[]);
            assert!(status == 403 && !response.contains(&board.root[1..33]), "{root}{path} {headers}: {response}");
            response
        };
        for foreign in
            ["example.invalid", &format!("example.invalid:{port}"), "127.0.0.1:1", &format!("{host}.invalid")]
        {
            assert!(refusal(root, &format!("\r\nHost: {foreign}")).ends_with("or localhost"));
            assert!(refusal(root, &format!("\r\nHost: {host}\r\nOrigin: http://{foreign}")).ends_with("its own page"));
        }
        refusal(root, "");
        refusal(root, &format!("\r\nHost: {host}\r\nOrigin: null"));
        for wrong in
            ["/", &format!("{}/", &root[..32]), &format!("{}0/", &root[..33]), &format!("/{}/", "0".repeat(32))]
        {
            assert!(refusal(wrong, &format!("\r\nHost: {host}")).ends_with("when it started"));
        }
    }
    for own in [host, &format!("localhost:{port}")] {
        let (status, response) = board.raw(&format!("GET {root} HTTP/1.1\r\nHost: {own}\r\nOrigin: http://{own}"), &[]);
        assert!(status == 200 && response.contains("default-src 'none'; script-src 'sha256-"));
        assert!(!response.contains("unsafe-"));
    }
}

#[test]
fn the_page_reaches_no_file_that_the_user_did_not_open() {
    let (folder, board) = start();
    let private = folder.path().join("private.sgf");
    fs::write(&private, "(;SZ[9]C[private])").unwrap();
    let Running { host, root, .. } = &board;
    for path in ["../Cargo.toml", "..%2FCargo.toml", "games/..%2F..%2Fprivate.sgf", "games/address", "types.d.ts"] {
        assert_eq!(board.raw(&format!("GET {root}{path} HTTP/1.1\r\nHost: {host}"), &[]).0, 404, "{path}");
    }
    assert!(board.post("open/given?name=private.sgf", "")["error"].as_str().unwrap().contains("was given no"));
    let mut tab = board.tab_with("(;SZ[9];B[ee])");
    for option in ["net", "tree", "terms", "book-file"] {
        let request = json!({ "to": "new", "options": { option: private } });
        assert_eq!(tab.request(request), Err(format!("'{option}' is not an option of a game")));
    }
    assert!(tab.command(json!("save")).unwrap_err().contains("no file that papan may write"));
    assert!(tab.request(json!({ "to": "close", "id": "../../private" })).is_err() && private.exists());
}

#[test]
fn an_upload_or_a_message_past_its_limit_is_refused() {
    let (_folder, board) = start();
    let head = |more: &str| format!("POST {}open/record HTTP/1.1\r\nHost: {}\r\n{more}", board.root, board.host);
    let (status, response) = board.raw(&head(&format!("Content-Length: {}", limits::UPLOAD + 1)), &[]);
    assert!(status == 413 && response.ends_with("at most 64 MiB"), "{response}");
    let chunk = [format!("{:x}\r\n", limits::UPLOAD + 1).into_bytes(), vec![b' '; limits::UPLOAD + 1]].concat();
    assert_eq!(board.raw(&head("Transfer-Encoding: chunked"), &chunk).0, 413);
    let wide = format!("(;SZ[9]{})", "(;B[aa])".repeat(limits::POSITIONS));
    assert!(board.post("open/record", &wide)["error"].as_str().unwrap().contains("at most 200000 positions"));

    let mut tab = board.tab_with("(;SZ[9])");
    let comment = |length| json!({ "edit": { "comment": { "node": 0, "text": "囲".repeat(length) } } });
    tab.obey(comment(limits::COMMENT));
    assert_eq!(tab.command(comment(limits::COMMENT + 1)).unwrap_err(), "a comment has at most 50000 characters");
    assert!(tab.begin("game go", [&"A".repeat(101), "B"], json!({})).unwrap_err().contains("at most 100 characters"));
    drop(tab.socket.send(Message::text(" ".repeat(limits::MESSAGE + 1))));
    while tab.socket.read().is_ok_and(|message| !message.to_string().contains("understand")) {}
    assert!(!tab.socket.can_read() || tab.socket.read().is_err());
    assert_eq!(board.tab().text("/position/comment").chars().count(), limits::COMMENT);
}

#[test]
fn only_so_many_games_and_tabs_may_be_open() {
    let (_folder, board) = start();
    let open = || board.post("open/record", "(;SZ[9];B[ee])");
    let ids: Vec<Value> = (0..limits::GAMES).map(|_| open()["id"].take()).collect();
    assert_eq!(open()["error"], "200 games are open; remove some under Games");
    let mut tab = board.tab();
    tab.request(json!({ "to": "close", "id": ids[0] })).unwrap();
    assert!(open()["id"].is_string());

    let _others: Vec<_> = (1..limits::TABS).map(|_| board.socket().unwrap()).collect();
    assert!(board.socket().unwrap_err().contains("429"));
    drop(tab);
    crate::time::wait_until(|| board.socket().is_ok());
}

#[test]
fn a_bad_request_names_its_cause_and_changes_nothing() {
    let (_folder, board) = start();
    let mut tab = board.tab_with("(;SZ[9];B[ee];W[cc])");
    tab.obey(json!({ "study": { "analyse": false } }));
    let before = (tab.at("/position"), tab.at("/tree"), tab.count("/games"));
    let learn = json!({ "methods": ["minimax"], "depth": 1, "playouts": 1, "ordering": true, "filter": false });
    for (command, cause) in [
        (json!({ "edit": { "act": { "move": 81 } } }), "off the board"),
        (json!({ "edit": { "act": { "move": -2 } } }), "off the board"),
        (json!({ "edit": { "act": { "move": 40 } } }), "E5: the point is occupied"),
        (json!({ "edit": { "act": "swap" } }), "no opening rule"),
        (json!({ "edit": { "go": 3 } }), "no such position"),
        (json!({ "edit": { "delete": 0 } }), "the start cannot be deleted"),
        (json!({ "edit": { "line": { "color": "black", "moves": [0, 1, 0] } } }), "A9: the point is occupied"),
        (json!({ "edit": { "line": { "color": "black", "moves": [] } } }), "a line has a move"),
        (json!({ "edit": { "set_up": { "stones": "X", "to_move": "black" } } }), "for each point"),
        (json!({ "edit": { "set_up": { "stones": "X".repeat(81), "to_move": "black" } } }), "no liberty"),
        (json!({ "study": { "life": 0 } }), "no stone on A9"),
        (json!({ "study": { "retry": 0 } }), "only a move"),
        (json!({ "play": "hint" }), "not being played"),
        (json!({ "learn": learn }), "under Learn"),
        (json!({ "mode": "other" }), "unknown variant"),
    ] {
        assert!(tab.command(command.clone()).unwrap_err().contains(cause), "{command}");
    }
    for (options, seats, more, cause) in [
        ("game othello size 7", ["A", "B"], json!({}), "an even square"),
        ("game tictactoe line 4", ["A", "B"], json!({}), "does not fit"),
        ("game othello", ["A", "rave"], json!({}), "does not play Othello"),
        ("game othello", ["A", "B"], json!({ "handicap": 2 }), "only Go"),
        ("size 5", ["A", "B"], json!({ "handicap": 25 }), "at most 12"),
        ("size 5", ["A", "B"], json!({ "timing": { "kind": "fischer", "main": 0, "extra": 5 } }), "main time"),
    ] {
        assert!(tab.begin(options, seats, more).unwrap_err().contains(cause), "{options}");
    }
    assert!(board.post("open/record", "(;SZ[9];B[zz])")["error"].as_str().unwrap().contains("not a point"));
    assert_eq!((tab.at("/position"), tab.at("/tree"), tab.count("/games")), before);
}

#[test]
fn markup_in_a_record_reaches_the_page_only_as_data() {
    let (_folder, board) = start();
    let markup = "</script><script>alert(1)</script><!--";
    let id = board.post("open/record", &format!("(;SZ[9]PB[{markup}];B[ee]C[{markup}])"))["id"].take();
    board.post("open/record", "f5");
    let page = board.ask("GET", &format!("?game={}", id.as_str().unwrap()), &[]);
    let data = page.split_once("application/json\">").unwrap().1.split_once('<').unwrap().0;
    let views: Value = serde_json::from_str(data).unwrap();
    assert_eq!([&views["game"]["black"], &views["position"]["comment"]], [markup; 2]);
    assert_eq!(page.matches("<script").count(), 2);
}

#[test]
fn every_file_of_the_page_is_embedded_and_none_turns_text_into_markup() {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("page")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| [".js", ".css", ".html", ".svg"].iter().any(|end| name.ends_with(end)));
    names.sort();
    assert_eq!(names, Vec::from_iter(assets::FILES.iter().map(|file| file.0)));
    let script = assets::page(&Value::Null);
    assert_eq!(script.matches("_js = (() => {").count(), names.iter().filter(|name| name.ends_with(".js")).count());
    assert!(script.lines().all(|line| !line.starts_with("import") && !line.starts_with("export")));
    for (name, text) in assets::FILES {
        let sinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "document.write", "eval(", "https://"];
        assert!(sinks.iter().all(|sink| !text.contains(sink)), "{name}");
    }
}
