use std::fs;

use super::*;
use crate::rules::testing::game;

fn book(lines: &str) -> Book {
    format!("papan-book 2 8\n{}", lines.replace(" / ", "\n")).parse().unwrap()
}

/// The book's moves after some, as `C3 0.5`.
fn listed(book: &Book, moves: &str) -> Vec<String> {
    let game = game(&format!("othello {}", book.size), moves);
    let found = book.moves(game.board_for(game.to_move()).othello().unwrap());
    found.iter().map(|found| format!("{} {}", found.point, found.discs + 0.0)).collect()
}

#[test]
fn a_position_is_found_in_any_mirror_image_and_by_any_order_of_moves() {
    let book = book("- 9 0 d3:0 / f5d6 9 0 c3:0.5 c5:-1 / f5f6e6f4 9 0 c3:1");
    assert_eq!(listed(&book, "").len(), 4);
    assert_eq!(listed(&book, "c4 e3"), ["F6 0.5", "F4 -1"]);
    assert_eq!(listed(&book, "d3 c5"), ["F6 0.5", "D6 -1"]);
    assert_eq!(listed(&book, "e6 f6 f5 d6"), ["C3 1"]);
    assert!(listed(&book, "f5").is_empty());
}

#[test]
fn negamax_follows_links_that_are_not_listed_and_keeps_the_sign_across_a_pass() {
    let mut short = book("f5 9 0 f6:-1 / f5d6 9 0 c3:-3");
    short.back_up(0.0);
    assert_eq!(listed(&short, "f5"), ["D6 3", "F6 -1"]);
    // After C1, Black must pass.
    let mut passing = book("d3c3b3b2f5a3a1 9 0 / d3c3b3b2f5a3a1c1 9 0 e3:7");
    passing.back_up(0.0);
    assert_eq!(listed(&passing, "d3 c3 b3 b2 f5 a3 a1"), ["C1 7"]);
}

#[test]
fn contempt_changes_only_what_leads_to_a_proven_draw() {
    let with = |contempt, moves| {
        let mut book = book("f5 9 0 f4:-5 / f5d6 exact 0 c3:0 / f5f6 9 0 e6:0");
        book.back_up(contempt);
        listed(&book, moves)
    };
    assert_eq!(with(100.0, "f5"), ["F6 0", "F4 -5", "D6 -100"]);
    assert_eq!(with(-100.0, "f5"), ["D6 100", "F6 0", "F4 -5"]);
    assert_eq!(with(100.0, "f5 d6"), ["C3 0"]);
}

#[test]
fn a_position_that_is_listed_twice_believes_the_deeper_search() {
    let joined = book("f5d6 9 2 c3:1 c5:2 / c4e3 12 3 f6:-1 f5:0 / f5d6 3 0 c3:9");
    assert_eq!(joined.to_string(), "papan-book 2 8x8\nf5d6 9 5 c5:2\nf5d6 12 0 c4:0 c3:-1\n");
}

#[test]
fn version_1_keeps_its_meaning_and_version_2_reads_back() {
    let old: Book = include_str!("../../../tests/data/training/old-1.book").parse().unwrap();
    assert_eq!(
        (old.len(), listed(&old, "d3 c3 c4 c5")),
        (12, ["D6 1.22", "B4 0.91", "B3 0.31"].map(String::from).into())
    );
    assert_eq!(old.to_string().parse::<Book>().unwrap(), old);
}

#[test]
fn a_file_is_read_as_editors_save_it_and_a_fault_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.book");
    let read = |bytes: &[u8]| fs::write(&path, bytes).map(|()| Book::read(&path)).unwrap();
    let clean = read(b"papan-book 2 8x8\nf5 9 1 d6:0.5\n").unwrap();
    let typed = "\u{feff}\r\npapan-book 2 8\r\n\r\n F5\t9  1 D6:+0.50 ";
    assert_eq!(read(typed.as_bytes()).unwrap(), clean);
    assert_eq!(read(&typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), clean);
    assert!(
        clean.is_some() && read(b"\n").unwrap().is_none() && Book::read(&folder.path().join("new")).unwrap().is_none()
    );
    assert!(Book::read(&folder.path().join("no/folder")).is_err());
    for (text, cause) in [
        ("(;GM[2])", "it is not a papan-book file"),
        ("papan-book 3 8", "it has version '3', and this papan reads 2"),
        ("papan-book 2 10", "line 1: '10' is not 4x4, 6x6 or 8x8"),
        ("papan-book 2 8\n\nf5f5 9 0", "line 3: 'f5f5' is not a sequence of legal moves"),
        ("papan-book 2 8\nf5 d6:1", "line 2: 'd6:1' is not a depth"),
        ("papan-book 2 8\nf5d6c3", "line 2 ends where a depth should be"),
        ("papan-book 2 8\nf5 9 0 a1:1", "line 2: 'a1:1' is not a legal move with its value, such as c3:-0.5"),
        ("papan-book 2 8\nf5 9 0 d6:NaN", "line 2: 'd6:NaN' is not a legal move with its value, such as c3:-0.5"),
    ] {
        assert_eq!(read(text.as_bytes()).unwrap_err().to_string(), cause);
    }
}

#[test]
fn the_embedded_book_of_8x8_goes_deep_and_reads_the_same_in_parts() {
    let book = embedded::whole(Size::square(8));
    let best = |transcript: &Transcript| {
        let entry = book.get(transcript)?;
        entry.transcript.after(entry.moves[0].point)
    };
    assert!(std::iter::successors(Some(Transcript::start(book.size)), best).count() > 20);
    assert!(book.len() >= 20_000 && !book.entries().iter().any(|entry| entry.is_solved()));
    for entry in book.entries().into_iter().step_by(100) {
        let board = entry.transcript.game().board_for(entry.transcript.to_move);
        let in_parts = embedded::moves(board.othello().unwrap());
        assert!(!in_parts.is_empty() && in_parts == book.moves(board.othello().unwrap()), "{}", entry.transcript);
    }
}

#[test]
fn the_embedded_book_of_6x6_is_proven_and_agrees_with_itself() {
    let book = embedded::whole(Size::square(6));
    assert_eq!(book.get(&Transcript::start(book.size)).unwrap().moves[0].discs, -4.0);
    let for_black = |entry: &Entry| entry.moves[0].discs * entry.transcript.to_move.sign() as f32;
    for entry in book.entries() {
        assert!(entry.is_solved());
        for point in entry.transcript.moves() {
            let Some(next) = book.get(&entry.transcript.after(point).unwrap()) else { continue };
            let gain = (for_black(next) - for_black(entry)) * entry.transcript.to_move.sign() as f32;
            assert!(gain == 0.0 || gain < 0.0 && point != entry.moves[0].point, "{} {point}", entry.transcript);
        }
    }
}

#[test]
fn games_that_are_learnt_at_once_all_reach_the_file_and_end_its_stamp() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.book");
    let made = "papan-book 2 4\n- exact 0 b1:-10".parse::<Book>().unwrap().stamped();
    fs::write(&path, &made).unwrap();
    let books = Books::default().with_file(path.to_str()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| Lesson::new(&books, &game("othello 4", "b1")).unwrap().finish().unwrap());
        }
    });
    assert_eq!(fs::read_to_string(&path).unwrap(), "papan-book 2 4x4\n- exact 8 b1:-10\n");
    assert!(Book::is_as_made(made.as_bytes()) && !Book::is_as_made(&fs::read(&path).unwrap()));
    assert!(!Book::is_as_made((made + "b1 9 0 a1:10\n").as_bytes()));
}
