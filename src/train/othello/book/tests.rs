use super::*;
use crate::grid::{Color, Size};
use crate::rules::testing::rules;

fn grown(threads: usize, games: &str, steps: &[usize]) -> Book {
    let options = Options::default().with(&format!("game othello depth 3 hash 1 threads {threads}"));
    let (file, mut tally) = (tempfile::NamedTempFile::new().unwrap(), Tally::new());
    if !games.is_empty() {
        std::fs::write(&file, games).unwrap();
        count(&mut tally, &Input::file(file.path()), rules("othello 8")).unwrap();
    }
    let mut book = Book::new(Size::square(8));
    steps.iter().for_each(|&positions| grow(&mut book, &options, &tally, positions, &mut |_, _, _| {}));
    book
}

/// Negamax by plain recursion.
fn value(book: &Book, transcript: &Transcript) -> f32 {
    let entry = book.get(transcript).unwrap();
    let of = |point| match entry.transcript.after(point).filter(|next| book.get(next).is_some()) {
        Some(next) => Some(-value(book, &next)),
        None => entry.moves.iter().find(|listed| listed.point == point).map(|listed| listed.discs),
    };
    entry.transcript.moves().filter_map(of).fold(f32::MIN, f32::max)
}

#[test]
fn a_grown_book_has_a_leaf_everywhere_and_is_the_same_on_any_number_of_threads() {
    let book = grown(1, "", &[40, 90]);
    assert!(book.len() == 90 && book == grown(3, "", &[40, 90]));
    for entry in book.entries() {
        assert!(book.gap(&entry.transcript).is_none());
        assert_eq!(entry.moves[0].discs, value(&book, &entry.transcript), "{}", entry.transcript);
    }
}

#[test]
fn a_book_takes_in_the_lines_that_several_games_share_however_bad() {
    let book = grown(1, "f5f6e6f4g7\nc4c3d3c5b2\nf5f4e3\n", &[12]);
    let games = |moves| book.get(&Transcript::start(book.size).extended(moves).unwrap()).map(|entry| entry.games);
    assert_eq!(["f5", "f5f6e6f4g7", "f5f4e3"].map(games), [Some(3), Some(2), None]);
}

#[test]
fn a_perfect_book_never_lets_its_player_fall_below_the_value() {
    fn worst(book: &Book, transcript: Transcript, color: Color) -> i32 {
        let nexts: Vec<Transcript> = match book.get(&transcript).filter(|_| transcript.to_move == color) {
            Some(entry) => entry.transcript.after(entry.moves[0].point).into_iter().collect(),
            None => transcript.moves().filter_map(|point| transcript.after(point)).collect(),
        };
        let margin = transcript.discs.margin(16) * transcript.to_move.sign() * color.sign();
        nexts.into_iter().map(|next| worst(book, next, color)).min().unwrap_or(margin)
    }
    let mut book = Book::new(Size::square(4));
    perfect::make(&mut book, &Options::default().with("game othello size 4 threads 2"), 0, &mut |_, _, _| {});
    assert_eq!(Color::BOTH.map(|color| worst(&book, Transcript::start(book.size), color)), [-10, 10]);
}
