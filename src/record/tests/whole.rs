//! A record is kept whole, and can be stepped through.

use super::{load, outcome};
use crate::record::{Record, sgf};
use crate::rules::Turn;
use crate::rules::testing::mv;

const GO: &str = "chinese 19";
const HEADER: &str = "(;GM[1]FF[4]CA[UTF-8]AP[papan:0]SZ[9]RU[Chinese]KM[0]";

fn record(rest: &str) -> Record {
    load(GO, format!("{HEADER}{rest}")).unwrap().record
}

/// Without the header and the line breaks.
fn saved(record: &Record) -> String {
    sgf::write(record).split_once("KM[0]").unwrap().1.replace('\n', "")
}

fn play(record: &mut Record, name: &str) {
    record.play(Turn { color: record.game().to_move(), mv: mv(name) }).unwrap();
}

fn stones(record: &Record) -> String {
    record.game().stones().map(|(color, point)| format!("{}{point} ", color.letter())).collect()
}

#[test]
fn variations_comments_unknown_properties_and_setups_survive() {
    for rest in [
        "RE[B+R]BR[3d]XX[a\\]b][c];B[ee]C[Good]TR[aa][bb](;W[cc]N[Main];AB[gg]AE[ee];W[cg])(;W[dd]ZZ[];B[ff]))",
        "(;AB[aa:bb]C[First problem];B[cc])(;AW[dd]PL[W]C[Second];W[ee]))",
        ";B[ee];C[After];W[cc](;B[dd])(;B[zz]C[Damaged];W[aa]))",
    ] {
        assert_eq!(saved(&record(rest)), rest);
    }
}

#[test]
fn what_strict_sgf_forbids_is_put_right_and_not_dropped() {
    assert_eq!(saved(&record("B[aa]C[a]C[b];AW[cc]W[dd]B[ee]C[c])")), "C[ab];B[aa];AW[cc];W[dd];B[ee]C[c])");
    let text = sgf::write(&load(GO, "(;RU[Pair go]TM[3h]GC[Notes])").unwrap().record);
    assert!(text.contains("GC[Notes; Rules: Pair go; Time: 3h]"), "{text}");
}

#[test]
fn moves_before_a_setup_can_be_undone_and_redone() {
    let mut record = record(";B[ee];W[cc];AB[gg];W[cg])");
    let back: Vec<String> = std::iter::from_fn(|| record.undo().then(|| stones(&record))).collect();
    assert_eq!(back, ["BG3 BE5 WC7 ", "BE5 ", ""]);
    let mut steps = 0;
    while let Some(&(node, _)) = record.variations().first() {
        record.enter(node).unwrap();
        steps += 1;
    }
    assert_eq!((steps, stones(&record).as_str(), record.moves_played()), (4, "WC3 BG3 BE5 WC7 ", 3));
}

#[test]
fn the_game_so_far_is_the_main_line_and_a_file_s_moves_stay() {
    let mut record = record("RE[W+R];B[ee]C[a];W[cc]C[b])");
    let note = "GC[Result of the line that was the main one: W+R]";
    record.undo();
    assert_eq!(saved(&record), format!("{note};B[ee]C[a](;PL[W])(;W[cc]C[b]))"));
    assert!(outcome(GO, sgf::write(&record)).ends_with("komi 0 B:E5"));
    play(&mut record, "g3");
    assert_eq!(saved(&record), format!("{note};B[ee]C[a](;W[gg])(;W[cc]C[b]))"));
    // A move that was only tried goes, and the file's own is found again.
    record.undo();
    play(&mut record, "c7");
    assert_eq!(saved(&record), "RE[W+R];B[ee]C[a];W[cc]C[b])");
}

#[test]
fn a_variation_that_is_illegal_cannot_be_entered() {
    let mut record = record(";B[ee](;W[cc])(;W[ee])(;W[zz]))");
    record.undo();
    for (node, _) in record.variations().into_iter().skip(1) {
        assert!(record.enter(node).is_err() && stones(&record) == "BE5 ");
    }
    assert_eq!(record.variations().len(), 3);
}

#[test]
fn each_variation_has_its_own_comments_and_game_info() {
    for branches in ["(;W[cc]C[A];B[gg])(;W[cc]C[B];B[cg])", "(;C[A];W[cc])(;C[B];W[dd])"] {
        let mut record = record(&format!(";B[ee]{branches})"));
        record.rewind(2).unwrap();
        for (index, comment) in ["A", "B"].into_iter().enumerate() {
            assert_eq!(record.comment(), "");
            record.enter(record.variations()[index].0).unwrap();
            assert_eq!(record.comment(), comment);
            record.back();
        }
    }
    let text = saved(&record("(;PB[Crow];B[ee])(;PB[Heron];B[cc]))"));
    assert!(text.ends_with("(;PB[Crow];B[ee])(;PB[Heron];B[cc]))"), "{text}");
}
