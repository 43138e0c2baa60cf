use super::*;
use crate::engine::Options;
use crate::record::{self, Context, sgf};
use crate::rules::GameKind;
use crate::time::TimeSource;

const NINE_STONES: &str = "(;GM[1]SZ[19]KM[0.5]HA[9]RU[Japanese]AB[dd][jd][pd][dj][jj][pj][dp][jp][pp]\
    ;W[qf];B[aa];W[nc];B[];W[rd];B[sa])";

fn read(text: &str) -> Record {
    record::read(text.as_bytes(), Context::new(Rules::usual(GameKind::Go))).unwrap().record
}

fn reviewed(text: &str, options: &str) -> (Review, Record) {
    let mut record = read(text);
    let mut session =
        Session::new(Options::default().with("threads 1 seed 1").with(options), TimeSource::real()).unwrap();
    session.load(record.clone(), None).unwrap();
    let effort = Effort::new(session.options(), Effort::USUAL_DEEPER);
    (Review::complete(&mut record, &mut session, &effort, Selection::default(), |_, _| {}).unwrap(), record)
}

fn described(review: &Review) -> Vec<String> {
    review.mistakes().map(|mistake| review.describe(&mistake)).collect()
}

#[test]
fn a_handicap_game_is_reviewed_in_points_and_its_worst_moves_are_searched_again() {
    let (review, record) = reviewed(NINE_STONES, "nodes 16");
    let blacks = review.worst(Selection { color: Some(Color::Black), most: None });
    let mut names: Vec<String> = blacks.iter().map(|mistake| mistake.turn.mv.to_string()).collect();
    names.sort();
    assert_eq!(names, ["A19", "T19", "pass"]);
    for mistake in blacks {
        assert!(mistake.unit == Unit::Points && mistake.grade >= Grade::Mistake, "{mistake:?}");
        assert!(review.has_had(mistake.index - 1, Look::Deep) && review.has_had(mistake.index, Look::Deep));
    }
    assert!(Review::analyzer(&record).ends_with("at 16 nodes a position and 64 nodes at the worst mistakes"));
}

#[test]
fn a_line_game_names_forced_wins_in_its_players_letters() {
    // White ignores an open three, and Black does not make the open four.
    let (review, _) = reviewed("(;GM[4]SZ[15]RU[Renju];B[ih];W[ig];B[jh];W[hg];B[kh];W[oo];B[aa])", "nodes 5000");
    let lines = described(&review);
    let [.., allowed, missed] = &lines[..] else { panic!("{lines:?}") };
    assert!(missed.starts_with("Move 7, Black A15") && missed.contains("misses a forced win in 3 moves"), "{missed}");
    assert!(missed.contains("Better is H8 (then 8. ") || missed.contains("Better is L8 (then 8. "), "{missed}");
    assert!(allowed.starts_with("Move 6, White O1") && allowed.contains("allows a forced win in 3 moves"), "{allowed}");
}

#[test]
fn a_five_that_is_overlooked_is_an_inaccuracy_even_if_the_game_stays_won() {
    let (review, _) =
        reviewed("(;GM[4]SZ[15];B[hh];W[aa];B[ih];W[ac];B[jh];W[ae];B[kh];W[ag];B[oo];W[ai];B[lh])", "nodes 500");
    let last = review.mistakes().last().unwrap();
    assert_eq!((last.index, last.grade, last.cost().as_str()), (9, Grade::Inaccuracy, "misses an immediate win"));
}

#[test]
fn a_search_that_ends_without_a_value_is_made_again() {
    let (review, _) = reviewed("d3c3b3b2f5a3a1c1", "nodes 1");
    assert!(review.unit() == Unit::Discs && review.mistakes().count() > 0);
}

#[test]
fn losses_in_othello_are_marked_exact_only_where_they_are() {
    let (small, _) = reviewed("(;GM[2]SZ[4];B[ba];W[ca];B[db])", "depth 20");
    assert!(small.mistakes().count() > 0 && small.mistakes().all(|mistake| mistake.cost().ends_with("discs (exact)")));
    let (large, _) = reviewed("f5f6e6f4g7", "depth 4");
    assert!(large.mistakes().count() > 0 && large.mistakes().all(|mistake| mistake.cost().ends_with(" discs")));
}

#[test]
fn the_summary_counts_each_move_once_in_its_phase() {
    let (review, _) = reviewed("(;GM[4]SZ[3]RU[TicTacToe-3];B[ac];W[bc];B[cc];W[ca];B[bb])", "depth 9");
    let row = |totals: &summary::Totals| (totals.phase, totals.moves, totals.blunders, totals.mean_loss);
    let rows: Vec<_> = review.summary(Color::White).iter().map(row).collect();
    assert_eq!(rows, [("opening", 1, 1, 0.5), ("middle game", 1, 1, 0.5), ("whole game", 2, 2, 0.5)]);
}

#[test]
fn stored_assessments_come_back_unless_the_game_was_edited() {
    let (review, record) = reviewed("(;SZ[9]KM[7];B[ee];W[aa];B[cc])", "nodes 8");
    let known = |text: &str| {
        let record = read(text);
        let again = Review::new(&record, record.node());
        (again.positions.iter().filter(|position| position.assessment.is_some()).count(), again.mistakes().count())
    };
    let text = sgf::write(&record);
    assert_eq!(known(&text), (4, review.mistakes().count()));
    assert_eq!(known(&text.replace("KM[7]", "KM[0.5]")).0, 0);
    assert_eq!(known(&text.replace("W[aa]", "W[ab]")).0, 2);
    assert_eq!(known(&text.replacen("ANALYSIS[1 ", "ANALYSIS[2 ", 1)).0, 3);
}

#[test]
fn an_assessment_is_read_as_version_1_wrote_it_and_a_damaged_one_not_at_all() {
    let (rules, text) = (Rules::usual(GameKind::Gomoku), "1 0000002a full 0.0000 - W+4 B H8 J9");
    let assessment = Assessment::read(text, 42, rules).unwrap();
    assert_eq!((assessment.forced, assessment.line[1].color), (Some((Color::White, 4)), Color::White));
    assert_eq!(assessment.write(42), text);
    for (good, bad) in [("0.0000", "NaN"), (" - ", " inf "), ("J9", "Z25"), ("full", "some"), ("W+4", "W+x")] {
        assert_eq!(Assessment::read(&text.replace(good, bad), 42, rules), None, "{bad}");
    }
}
