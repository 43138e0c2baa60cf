//! Loading and saving real files.

use std::fs::{self, File};

use crate::support::{papan, run, text};

fn in_folder(folder: &tempfile::TempDir, input: &str) -> (Vec<String>, String) {
    let output = run(papan("--nodes 50 --threads 1").current_dir(folder), input);
    (
        text(&output.stdout).split_terminator("\n\n").map(|reply| reply.trim_end().to_owned()).collect(),
        text(&output.stderr),
    )
}

#[test]
fn a_saved_game_loads_with_its_rules_players_and_times() {
    let folder = tempfile::tempdir().unwrap();
    let game = "boardsize 9\nkgs-rules aga\nkomi 0.5\nkgs-time_settings byoyomi 60 5 3\n\
        fixed_handicap 2\ngenmove w\nplay b pass\n";
    let (saved, _) = in_folder(&folder, &format!("{game}printsgf game.sgf\nshowboard\nprintsgf\n"));
    let (loaded, warnings) = in_folder(&folder, "set_game Othello\nloadsgf game.sgf\nshowboard\nprintsgf\n");
    assert_eq!((&saved[8..], warnings.as_str()), (&loaded[2..], ""));
    assert!(
        saved[9].contains("RU[AGA]KM[0.5]HA[2]PW[papan]TM[60]OT[3x5 byo-yomi]AB[cg][gc]PL[W]")
            && saved[9].contains("WL[")
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_failed_load_keeps_the_game_and_logs_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.sgf"), "(;GM[2]\n;B[fe];W[d").unwrap();
    File::create(folder.path().join("huge.sgf")).unwrap().set_len((64 << 20) + 1).unwrap();
    for (name, cause) in [
        ("cut.sgf", "line 2, column 9: the file ends"),
        ("huge.sgf", "larger than 64 MiB"),
        (".", "not an ordinary file"),
    ] {
        let (replies, warnings) = in_folder(&folder, &format!("play b d4\nprintsgf\nloadsgf {name}\nprintsgf\n"));
        assert_eq!((replies[2].as_str(), &replies[1]), ("? cannot load file", &replies[3]));
        assert!(warnings.contains(cause), "{warnings}");
    }
}

#[test]
fn a_failed_save_names_the_cause_and_leaves_no_trace() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.sgf");
    fs::write(&kept, "old").unwrap();
    let mut permissions = fs::metadata(&kept).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&kept, permissions).unwrap();
    let (replies, _) =
        in_folder(&folder, "1 printsgf missing/game.sgf\n1 printsgf .\n1 printsgf kept.sgf\n1 papan-diagram svg .\n");
    assert!(replies.len() == 4 && replies.iter().all(|reply| reply.starts_with("?1 cannot write")), "{replies:?}");
    assert_eq!((fs::read_dir(&folder).unwrap().count(), fs::read_to_string(&kept).unwrap()), (1, "old".to_owned()));
}

#[test]
fn a_game_with_an_illegal_ko_capture_survives_a_change_of_komi() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ko.sgf"), "(;SZ[5]AB[ba][ab]AW[ca][bb];W[aa];B[ba])").unwrap();
    assert_eq!(in_folder(&folder, "loadsgf ko.sgf\nkomi 3\ngogui-rules_captured_count\n").0, ["=", "=", "= 1 1"]);
}
