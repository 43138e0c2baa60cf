use std::fs;

use super::*;

fn sample(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

#[test]
fn a_second_tab_and_a_restart_find_the_games_at_the_same_address() {
    let (folder, board) = start();
    let mut tab = board.tab();
    let timing = json!({ "timing": { "kind": "fischer", "main": 86_400, "extra": 0 } });
    tab.begin("game gomoku opening-rule swap2", ["Ayu", "Budi"], timing).unwrap();
    let mut second = board.tab();
    tab.play("H8 I9 J10").unwrap();
    tab.act(json!("swap")).unwrap();
    tab.obey(json!({ "play": { "pause": true } }));
    second.until_equal("/game/black", "Budi");
    let mut studied = board.tab_with("(;SZ[9];B[ee](;W[cc])(;W[gg]C[here];B[aa]))");
    studied.obey(json!({ "edit": { "go": 3 } }));

    let root = board.root.clone();
    let port = board.host.rsplit(':').next().unwrap().to_owned();
    drop(board);
    let board = Running::new(Launch { port: None, ..launch(folder.path()) });
    // Another test may have taken the port meanwhile.
    assert_eq!(board.root == root, board.host.ends_with(&format!(":{port}")));
    assert_eq!((board.tab().at("/position/comment"), board.tab().count("/games")), ("here".into(), 2));
    let again = board.tab_on(&tab.at("/id"));
    for view in ["/game", "/position", "/play"] {
        assert_eq!(again.at(view), tab.at(view));
    }
}

#[test]
fn two_boards_run_at_once_and_the_next_finds_the_games_of_both() {
    let (folder, first) = start();
    let second = Running::new(launch(folder.path()));
    assert_ne!(first.root, second.root);
    let ids = [&first, &second].map(|board| board.tab_with("f5").at("/id"));
    drop((first, second));
    let board = Running::new(launch(folder.path()));
    assert!(ids.iter().all(|id| board.tab_on(id).at("/id") == *id));
}

#[test]
fn a_game_kept_by_version_1_opens_and_a_damaged_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (kept, text) = (folder.path().join("kept/1"), fs::read_to_string(sample("board-1.game")).unwrap());
    fs::create_dir_all(&kept).unwrap();
    let files =
        [("good", text.clone()), ("later", text.replace("board 1", "board 2")), ("cut", text.replace(";W[", ";W[z"))];
    files.iter().for_each(|(name, text)| fs::write(kept.join(format!("{name}.game")), text).unwrap());
    let board = Running::new(launch(folder.path()));
    let mut tab = board.tab_on(&"good".into());
    assert_eq!((tab.at("/game/title"), tab.at("/position/number")), ("Ayu – papan level 3".into(), 2.into()));
    assert_eq!(
        (tab.at("/play/black/wins"), tab.at("/play/black/clock")),
        (1.into(), json!({ "seconds": 25.0, "count": 2 }))
    );
    assert!(tab.request(json!({ "to": "watch", "id": "cut" })).unwrap_err().contains("not a point"));
    assert_eq!(tab.at("/id"), "good");
    for (name, text) in &files[1..] {
        assert_eq!(fs::read_to_string(kept.join(format!("{name}.game"))).unwrap(), *text);
    }
}

#[test]
fn the_game_in_hand_settles_only_a_record_of_its_own_size() {
    let (_folder, board) = start();
    let mut tab = board.tab();
    tab.begin("game renju", ["Ayu", "Budi"], json!({})).unwrap();
    for (record, kind) in [("h8 i9", "renju"), ("(;GM[1]SZ[15];B[hh])", "renju"), ("(;GM[1]SZ[19];B[pd])", "go")] {
        let opened = board.post(&format!("open/record?like={}", tab.text("/id")), record);
        assert_eq!(board.tab_on(&opened["id"]).at("/game/kind"), kind, "{record}");
    }
}

#[test]
fn a_closed_game_leaves_its_record() {
    let (folder, board) = start();
    let mut tab = board.tab_with("(;SZ[9];B[ee])");
    tab.play("C3").unwrap();
    let id = tab.text("/id");
    tab.request(json!({ "to": "close", "id": id })).unwrap();
    assert!(fs::read_to_string(folder.path().join(format!("kept/closed/{id}.sgf"))).unwrap().contains(";W[cg]"));
    assert!(tab.text("/id") != id && tab.count("/games") == 1 && tab.text("/notice").ends_with(".sgf"));
}

#[test]
fn a_game_is_saved_to_its_own_place_in_its_file_unless_that_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two games.sgf");
    fs::write(&path, "(;SZ[9]PB[First];B[aa])\n(;SZ[9]PB[Second];B[bb])\n").unwrap();
    let board = Running::new(Launch { file: Some(path.clone()), ..launch(folder.path()) });
    assert_eq!(board.post("open/given", "")["listing"]["games"][1]["black"], "Second");
    let mut tab = board.tab_on(&board.post("open/given?game=2", "")["id"]);
    tab.play("E5").unwrap();
    tab.obey(json!("save"));
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.starts_with("(;SZ[9]PB[First];B[aa])\n(") && saved.contains(";W[ee]"), "{saved}");
    assert_eq!(board.post("open/given?game=2", "")["id"], tab.at("/id"));

    let edited = saved.replace(";W[ee]", ";W[ee]XX[mine]");
    fs::write(&path, &edited).unwrap();
    assert!(tab.command(json!("save")).unwrap_err().contains("has changed since"));
    assert_eq!(fs::read_to_string(&path).unwrap(), edited);

    // SGF must not take the place of another format.
    fs::write(&path, "f5d6").unwrap();
    assert!(board.tab_on(&board.post("open/given", "")["id"]).at("/game/file").is_null());
}

#[test]
fn a_match_opens_as_standings_and_games_from_the_command_line_or_the_page() {
    let (folder, games) = (tempfile::tempdir().unwrap(), sample("match-format-1"));
    let board = Running::new(Launch { file: Some(games.clone()), ..launch(folder.path()) });
    let listing = board.post("open/given", "")["listing"].take();
    assert_eq!((&listing["count"], &listing["standings"]["engines"][1]["games"]), (&2.into(), &2.into()));
    let tab = board.tab_on(&board.post("open/given?game=2", "")["id"]);
    assert_eq!((tab.at("/game/black"), tab.at("/game/file")), (listing["games"][1]["black"].clone(), Value::Null));
    let [settings, results] = ["match.json", "games.jsonl"].map(|name| fs::read_to_string(games.join(name)).unwrap());
    assert_eq!(
        board.post("open/match", &json!({ "settings": settings, "results": results }).to_string())["listing"],
        listing
    );

    let other = Server::start(Launch { file: Some(folder.path().to_owned()), ..launch(folder.path()) });
    assert!(format!("{:#}", other.err().unwrap()).contains("has no match.json"));
}
