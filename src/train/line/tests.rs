use super::lessons::{Lessons, Losses};
use super::network::NetworkLearner;
use super::shape_table::TableLearner;
use super::{Learner, openings, play, teach};
use crate::engine::line::Model;
use crate::engine::line::board::Board;
use crate::engine::line::evaluation::{Evaluator, PROMISE_ONE, VALUE_ONE};
use crate::engine::{Method, Options};
use crate::random::Random;
use crate::rules::GameKind;
use crate::rules::testing::{point, rules};
use crate::search::Limits;
use crate::train::games::Ply;

fn lessons(games: usize, seed: u64) -> Lessons {
    let mut lessons = Lessons::default();
    let mut random = Random::new(seed);
    for rules in ["gomoku 11", "renju 11"].map(rules) {
        let mut engine = Method::Best.engine(rules, &Options { hash: 1, ..Options::default() });
        for _ in 0..games / 2 {
            let game =
                play::play_game(engine.as_mut(), rules, Limits { nodes: Some(120), ..Limits::default() }, &mut random);
            lessons.add(rules, &game[..game.len().min(30)], 0.3).unwrap();
        }
    }
    lessons
}

fn losses(learner: &mut dyn Learner, exam: &mut Lessons) -> (f64, f64) {
    let mut losses = Losses::default();
    exam.visit(0, 1, &mut Random::new(1), |lesson, _| learner.study(lesson, &mut losses, false));
    losses.means()
}

/// The same, of the engine's whole numbers.
fn losses_in_play(model: &Model, exam: &mut Lessons) -> (f64, f64) {
    let mut losses = Losses::default();
    exam.visit(0, 1, &mut Random::new(1), |lesson, _| {
        let mut empty: Board = lesson.board.clone();
        lesson.board.past().iter().for_each(|_| empty.undo());
        let mut evaluator = Evaluator::new(model, &empty);
        losses.of_value(evaluator.value(lesson.board) as f32 / VALUE_ONE, lesson);
        let mut rated = Vec::new();
        evaluator.rate(lesson.board, lesson.moves.iter().copied().collect(), |_| 0, &mut rated);
        losses
            .of_policy(&mut rated.iter().map(|rated| rated.promise() as f32 / PROMISE_ONE).collect::<Vec<_>>(), lesson);
    });
    losses.means()
}

#[test]
fn a_fit_foresees_unseen_games_better_and_the_engine_computes_what_was_fitted() {
    let mut course = lessons(300, 1);
    let mut exam = lessons(30, 2);
    let mut table = TableLearner::new();
    let mut network = NetworkLearner::new();
    let fitted = [&mut table as &mut dyn Learner, &mut network].map(|learner| {
        let before = losses(learner, &mut exam);
        teach(learner, "", 16, [&mut course, &mut exam], &mut |_, _, _| {});
        let after = losses(learner, &mut exam);
        assert!(after.0 < before.0 - 0.01 && after.1 < before.1 - 0.1, "{before:?} {after:?}");
        after
    });
    let mut model = Model { table: table.finish(), ..Model::untrained(rules("gomoku 11").size()) };
    for fitted in fitted {
        let whole = losses_in_play(&model, &mut exam);
        assert!((whole.0 - fitted.0).abs() < 0.005 && (whole.1 - fitted.1).abs() < 0.02, "{whole:?} {fitted:?}");
        model.network = Some(network.finish());
    }
}

#[test]
fn a_label_leans_on_the_next_unless_the_move_was_random() {
    let ply = |name, value, random| Ply { point: point(name), value, exact: false, random };
    let mut lessons = Lessons::default();
    let game = [ply("a1", 0, false), ply("c3", 0, true), ply("e5", 0, false), ply("g7", -29_990, false)];
    lessons.add(rules("gomoku 15"), &game, 0.5).unwrap();
    let mut labels = Vec::new();
    lessons.visit(0, 1, &mut Random::new(1), |lesson, _| labels.push((lesson.chance, !lesson.moves.is_empty())));
    assert_eq!(labels, [(0.5, false), (0.75, true), (0.0, false)]);
    assert!(lessons.add(rules("gomoku 15"), &[game[0], game[0]], 0.5).unwrap_err().contains("illegal move"));
}

#[test]
fn made_openings_differ_and_follow_the_seed() {
    let make = |seed| {
        let mut options = Options { nodes: Some(5000), seed: Some(seed), threads: 1, hash: 1, ..Options::default() };
        options.choose_game(GameKind::Renju);
        openings::make(&options, 3, &mut |_, _, _| {}).unwrap()
    };
    let text = make(1);
    assert_eq!(text.lines().collect::<std::collections::HashSet<_>>().len(), 3);
    assert!(text == make(1) && text != make(2));
}
