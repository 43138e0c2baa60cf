//! A program written against release 0.1.0, which uses all that it exported. Later releases must compile and pass it
//! unchanged, so add to it but edit nothing.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::ExitCode;
use std::str::FromStr;

use papan::{
    Color, Game, IllegalMove, Move, NotationError, Outcome, Point, RuleSet, Rules, RulesError, Size, Turn, Variant,
    run_cli, serve_gtp,
};

fn is_plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_value<T: Copy + PartialEq + Debug + Send + Sync>() {}
fn is_written<T: Copy + Eq + Hash + Display + FromStr<Err = NotationError>>() {}
fn is_ordered<T: Ord>() {}
fn is_error<T: Error + Clone + Eq + Send + Sync + 'static>() {}

const _: &[fn()] = &[
    is_plain::<Game>,
    is_value::<(Rules, Variant, RuleSet, Turn, Outcome, IllegalMove)>,
    is_written::<Color>,
    is_written::<Point>,
    is_written::<Move>,
    is_written::<Size>,
    is_ordered::<(Color, Point, Move)>,
    is_error::<NotationError>,
    is_error::<RulesError>,
    is_error::<IllegalMove>,
];
const _: fn() -> ExitCode = run_cli;

#[test]
fn the_rules_of_the_first_release_work_as_they_did() -> Result<(), Box<dyn Error>> {
    let size = Size::new(9, Size::MAX).ok_or("no size")?;
    let corner = Point::new(8, 24).ok_or("no point")?;
    assert_eq!((size.width(), size.height(), size.points().count(), size.contains(corner)), (9, 25, 225, true));
    assert_eq!((corner.column(), corner.row(), Move::from(corner).point()), (8, 24, Some(corner)));
    assert_eq!(format!("{size} {} {} {}", Move::Place(corner), Move::Pass, !Color::Black), "9x25 J25 pass white");

    use RuleSet::*;
    let go = [Chinese, Japanese, Korean, Aga, NewZealand, TrompTaylor].map(Variant::Go);
    let others =
        [Variant::Othello, Variant::FreestyleGomoku, Variant::StandardGomoku, Variant::Renju, Variant::TicTacToe(4)];
    let mut moves = Vec::new();
    for variant in go.into_iter().chain(others) {
        moves.push(Game::new(Rules::new(variant, "6".parse()?)?).legal_moves().len());
    }
    assert_eq!(moves, [37, 37, 37, 37, 37, 37, 4, 36, 36, 36, 36]);
    assert!(Rules::new(Variant::Othello, size).is_err());

    let rules = Rules::new(Variant::Go("aga".parse()?), "3".parse()?)?.with_komi(0.5)?;
    assert_eq!((rules.variant(), rules.size().width(), rules.komi()), (Variant::Go(Aga), 3, 0.5));
    assert_eq!(rules.to_string(), "Go 3x3, aga rules, komi 0.5");
    let mut game = Game::new(rules);
    for name in ["b2", "pass", "pass"] {
        game.play(game.to_move(), name.parse()?)?;
    }
    let finished = game.clone();
    assert_eq!(game.undo(), Some(Turn { color: Color::Black, mv: Move::Pass }));
    assert_eq!(game.play(Color::White, "b2".parse()?), Err(IllegalMove::Occupied));
    let history: &[Turn] = finished.history();
    assert_eq!((history.len(), game.rules(), game.stone("b2".parse()?)), (3, rules, Some(Color::Black)));
    assert_eq!((game.outcome(), finished.outcome()), (None, Some(Outcome::WinBy(Color::Black, 8.5))));
    assert_eq!([Outcome::Draw, Outcome::Win(Color::White)].map(Outcome::winner), [None, Some(Color::White)]);

    use IllegalMove::*;
    let refusals = [OffBoard, Suicide, Ko, Superko, NoFlips, OutOfTurn, MustMove, Forbidden, GameOver];
    assert_eq!(refusals[0].to_string(), "the point is off the board");
    Ok(())
}

#[test]
fn the_engine_of_the_first_release_works_as_it_did() -> std::io::Result<()> {
    let mut replies = Vec::new();
    serve_gtp("set_game TicTacToe\npapan-set depth 9\nplay b a1\n7 genmove w\nquit\n".as_bytes(), &mut replies)?;
    assert_eq!(replies, b"= \n\n= \n\n= \n\n=7 B2\n\n= \n\n");
    Ok(())
}
