//! The typed interface, beyond its doc examples.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use papan::{Color, Engine, Game, Match, Method, Record, RuleSet, Rules, Variant, View};

fn start(variant: Variant, size: &str) -> Game {
    Game::new(Rules::new(variant, size.parse().unwrap()).unwrap())
}

#[test]
fn an_own_evaluation_decides_the_move_of_every_textbook_method_in_every_game() {
    use Method::*;
    for (game, particular, wanted) in [
        (start(Variant::Go(RuleSet::Chinese), "5"), vec![], ["b1", "e4"]),
        (start(Variant::Othello, "8"), vec![Corner, Ida], ["d3", "f5"]),
        (start(Variant::FreestyleGomoku, "5"), vec![Priority, Ida], ["b1", "e4"]),
    ] {
        for method in [Greedy, Minimax, Negamax, Alphabeta, Bnb, Mcts].into_iter().chain(particular) {
            for point in wanted.map(|name| name.parse().unwrap()) {
                let holds = move |view: &View| {
                    view.stone(point).map_or(0, |owner| if owner == view.to_move() { 9 } else { -9 })
                };
                let mut engine = Engine::new(method).depth(1).nodes(if method == Mcts { 100 } else { 1000 });
                engine = engine.evaluation(holds).option("filter", "off").unwrap().option("seed", "1").unwrap();
                assert_eq!(engine.choose(&game).unwrap().point(), Some(point), "{method} in {:?}", game.rules());
            }
        }
    }
}

#[test]
fn an_evaluation_that_is_unused_or_panics_is_an_error() {
    let game = start(Variant::Othello, "6");
    let refusal = Engine::new(Method::Best).evaluation(|_: &View| 0).choose(&game).unwrap_err();
    assert!(refusal.to_string().contains("only the textbook methods"));
    let calls = Arc::new(AtomicUsize::new(0));
    let fails_once = move |_: &View| if calls.fetch_add(1, Relaxed) == 0 { panic!("out of ideas") } else { i32::MIN };
    let mut engine = Engine::new(Method::Alphabeta).depth(2).evaluation(fails_once);
    assert!(engine.choose(&game).unwrap_err().to_string().contains("out of ideas"));
    assert_eq!(engine.analyze(&game).unwrap().candidates[0].value, papan::Value::Units(-29_000));
}

#[test]
fn a_seeded_match_repeats_swaps_colours_and_records_its_results() {
    let play = |rules| {
        let [first, second] = [Method::Greedy, Method::Random].map(Engine::new);
        Match::new(rules, 2).random_openings(2).seed(3).play(&first, &second).unwrap()
    };
    for game in [start(Variant::Othello, "6"), start(Variant::Go(RuleSet::Japanese), "5"), start(Variant::Renju, "9")] {
        let (result, again) = (play(game.rules()), play(game.rules()));
        assert!(result.records.iter().map(Record::to_sgf).eq(again.records.iter().map(Record::to_sgf)));
        assert_eq!(
            Vec::from_iter(result.records.iter().map(|record| record.player(Color::Black))),
            ["first", "second"].repeat(2)
        );
        assert_eq!(result.records[0].game().history()[..2], result.records[1].game().history()[..2]);
        let first_won = |record: &&Record| {
            record.result().starts_with(if record.player(Color::Black) == "first" { "B+" } else { "W+" })
        };
        assert_eq!(result.records.iter().filter(first_won).count() as u64, result.wins);
    }
}

#[test]
fn a_record_goes_back_into_its_collection_with_its_variations() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.sgf");
    fs::write(&path, "(;GM[1]SZ[9]PB[A];B[aa])(;GM[1]SZ[9]PB[B](;B[bb]C[why])(;B[cc]))").unwrap();
    let mut second = Record::load_all(&path).unwrap().nth(1).unwrap().unwrap();
    second.save(&path).unwrap();
    second.save(&path).unwrap();
    let saved: Vec<Record> = Record::load_all(&path).unwrap().map(Result::unwrap).collect();
    assert_eq!(Vec::from_iter(saved.iter().map(|record| record.player(Color::Black))), ["A", "B"]);
    assert!(["C[why]", "B[cc]"].iter().all(|part| saved[1].to_sgf().contains(part)));
}
