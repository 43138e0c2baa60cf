//! Property-based tests of every game, on every class of size.

use proptest::prelude::any;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::testing::{ALL_RULES, random_game, rules};
use super::{Game, GameKind, Outcome, Position, Setup, on_board, perft};
use crate::grid::{ByColor, Color, Move, Point, Symmetry};

/// Checks a property on seeded random games under every rule set.
fn for_all_games(property: impl Fn(&Game)) {
    for name in ALL_RULES {
        let rules = rules(name);
        let area = rules.size().area();
        let config = Config { cases: if area > 100 { 3 } else { 40 }, failure_persistence: None, ..Config::default() };
        let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        let result = runner.run(&(0..2 * area, any::<u64>()), |(length, seed)| {
            property(&random_game(rules, length, seed));
            Ok(())
        });
        result.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

fn key(game: &Game) -> u64 {
    on_board!(game.board(), board => board.key())
}

type Snapshot = (Vec<(Color, Point)>, Color, Vec<Move>, Option<Outcome>, ByColor<u32>, u64);

fn snapshot(game: &Game) -> Snapshot {
    (game.stones().collect(), game.to_move(), game.legal_moves(), game.outcome(), game.prisoners(), key(game))
}

#[test]
fn the_test_rules_include_every_variant() {
    let variants = ALL_RULES.map(|name| std::mem::discriminant(&rules(name).variant()));
    assert_eq!(std::collections::HashSet::from(variants).len(), <super::Variant as strum::EnumCount>::COUNT);
}

#[test]
fn undo_restores_every_earlier_position() {
    for_all_games(|played| {
        let mut game = Game::new(played.rules());
        let mut earlier = Vec::new();
        for turn in played.history() {
            earlier.push(snapshot(&game));
            game.play(turn.color, turn.mv).unwrap();
        }
        while game.undo().is_some() {
            assert_eq!(Some(snapshot(&game)), earlier.pop());
        }
        assert!(earlier.is_empty());
    });
}

#[test]
fn the_key_depends_on_the_position_and_not_on_the_path() {
    for_all_games(|played| {
        let set_up =
            |game: &Game, to_move| Game::from_setup(game.rules(), Setup::new(game.stones().collect(), to_move));
        let to_move = on_board!(played.board(), board => board.to_move());
        let same = set_up(played, to_move).unwrap();
        assert_ne!(key(&same), key(&set_up(played, !to_move).unwrap()));

        let mut before = played.clone();
        let Some(last) = before.undo() else { return };
        assert_ne!(key(&before), key(played));
        // A ko, a pass or a button that was taken is part of a Go position, and a setup has none of them.
        let offers_button = |game: &Game| game.board().go().map(|board| board.offers_button());
        let is_plain = last.mv != Move::Pass && before.prisoners() == played.prisoners();
        if played.rules().kind() != GameKind::Go || is_plain && offers_button(played) == offers_button(&same) {
            assert_eq!(key(&same), key(played));
        }
    });
}

#[test]
fn a_mirrored_game_has_mirrored_moves_and_the_same_result() {
    for_all_games(|played| {
        for symmetry in Symmetry::all(played.size()) {
            let mirror = |mv: Move| mv.point().map_or(Move::Pass, |point| symmetry.apply(point).into());
            let stones = played.setup().stones.iter().map(|&(color, point)| (color, symmetry.apply(point)));
            let mut game = Game::from_setup(played.rules(), Setup::new(stones.collect(), Color::Black)).unwrap();
            for turn in played.history() {
                game.play(turn.color, mirror(turn.mv)).unwrap();
            }
            let mut expected: Vec<Move> = played.legal_moves().into_iter().map(mirror).collect();
            expected.sort();
            assert_eq!(game.legal_moves(), expected);
            assert_eq!(game.outcome(), played.outcome());
        }
    });
}

#[test]
fn every_move_reads_back_from_its_name() {
    for_all_games(|played| {
        for mv in played.legal_moves().into_iter().chain(played.history().iter().map(|turn| turn.mv)) {
            assert_eq!(mv.to_string().parse(), Ok(mv));
            assert_eq!(mv.to_string().to_lowercase().parse(), Ok(mv));
        }
    });
}

#[test]
fn the_move_list_and_the_judge_agree() {
    for_all_games(|played| {
        assert_eq!(played.legal_moves().is_empty(), played.outcome().is_some());
        if played.outcome().is_none() {
            let all = played.size().points().map(Move::Place).chain([Move::Pass]);
            let allowed: Vec<Move> = all.filter(|&mv| played.judge(played.to_move(), mv).is_ok()).collect();
            assert_eq!(played.legal_moves(), allowed);
        }
    });
}

/// Perft by copy-make, which shares neither its code nor `undo` with the real one.
fn copy_make_perft(position: &impl Position, depth: u32) -> u64 {
    let moves = position.legal_moves();
    if depth == 1 {
        return moves.len() as u64;
    }
    let paths_after = |mv| {
        let mut child = position.clone();
        child.play(mv);
        copy_make_perft(&child, depth - 1)
    };
    moves.into_iter().map(paths_after).sum()
}

#[test]
fn perft_equals_a_plain_count() {
    for_all_games(|played| {
        if played.outcome().is_none() {
            let depth = if played.size().area() > 64 { 2 } else { 3 };
            let plain = on_board!(played.board_for(played.to_move()), board => copy_make_perft(&board, depth));
            assert_eq!(perft(played, depth), Ok(plain));
        }
    });
}
