use super::network::NetworkLearner;
use super::play::{Players, results};
use super::samples::{Losses, Samples};
use super::shape_table::TableLearner;
use super::{Learner, train};
use crate::engine::Options;
use crate::engine::line::Model;
use crate::engine::line::board::Board;
use crate::engine::line::constants::Constants;
use crate::engine::line::evaluation::{Evaluator, POLICY_ONE, VALUE_ONE};
use crate::random::Random;
use crate::rules::testing::{point, rules};
use crate::search::Limits;
use crate::train::games::{Ply, UNSEARCHED};
use crate::train::openings;

fn samples(games: usize, seed: u64) -> Samples {
    let mut samples = Samples::default();
    let mut random = Random::new(seed);
    for rules in ["gomoku 15", "renju 13"].map(rules) {
        // Rivals search every move in full, which gives the most samples.
        let limits = Limits { nodes: Some(120), ..Limits::default() };
        let mut players = Players::new(rules, limits, None, Some([Constants::TUNED; 2]));
        for game in players.play(games / 2, &mut random) {
            samples.add(rules, &game, 0.3).unwrap();
        }
    }
    samples
}

fn losses(learner: &mut dyn Learner, test_set: &mut Samples) -> (f64, f64) {
    let mut losses = Losses::default();
    test_set.visit(0, 1, &mut Random::new(1), |sample, _| learner.observe(sample, &mut losses, false));
    losses.means()
}

/// The same, of the engine's quantised weights.
fn losses_in_play(model: &Model, test_set: &mut Samples) -> (f64, f64) {
    let mut losses = Losses::default();
    test_set.visit(0, 1, &mut Random::new(1), |sample, _| {
        let mut empty: Board = sample.board.clone();
        sample.board.past().iter().for_each(|_| empty.undo());
        let mut evaluator = Evaluator::new(model, &empty);
        losses.of_value(evaluator.value(sample.board) as f32 / VALUE_ONE, sample);
        let mut scored = Vec::new();
        evaluator.score_moves(sample.board, sample.moves.iter().copied().collect(), |_| 0, &mut scored);
        losses.of_policy(
            &mut scored.iter().map(|scored| scored.policy_score() as f32 / POLICY_ONE).collect::<Vec<_>>(),
            sample,
        );
    });
    losses.means()
}

#[test]
fn a_fit_foresees_unseen_games_better_and_the_engine_computes_what_was_fitted() {
    let mut training_set = samples(240, 1);
    let mut test_set = samples(60, 2);
    let mut table = TableLearner::new();
    let mut network = NetworkLearner::new(None);
    let fitted = [&mut table as &mut dyn Learner, &mut network].map(|learner| {
        let before = losses(learner, &mut test_set);
        train(learner, "", 12, 1.0, [&mut training_set, &mut test_set], &mut |_, _, _| {});
        let after = losses(learner, &mut test_set);
        assert!(after.0 < before.0 - 0.002 && after.1 < before.1 - 0.1, "{before:?} {after:?}");
        after
    });
    let mut model = Model { table: table.finish(), ..Model::untrained(rules("gomoku 11").size()) };
    for fitted in fitted {
        let quantised = losses_in_play(&model, &mut test_set);
        assert!(
            (quantised.0 - fitted.0).abs() < 0.005 && (quantised.1 - fitted.1).abs() < 0.02,
            "{quantised:?} {fitted:?}"
        );
        model.network = Some(network.finish());
    }
}

#[test]
fn a_label_leans_on_the_next_unless_the_move_was_random() {
    let ply = |name, value, random| Ply { point: point(name), value, exact: false, random };
    let mut samples = Samples::default();
    let game = [ply("a1", 0, false), ply("c3", 0, true), ply("e5", 0, false), ply("g7", -29_990, false)];
    samples.add(rules("gomoku 15"), &game, 0.5).unwrap();
    let mut labels = Vec::new();
    samples
        .visit(0, 1, &mut Random::new(1), |sample, _| labels.push((sample.win_probability, !sample.moves.is_empty())));
    assert_eq!(labels, [(0.5, false), (0.75, true), (0.0, false)]);
    assert!(
        samples.add(rules("gomoku 15"), &[game[0], game[0]], 0.5).unwrap_err().to_string().contains("illegal move")
    );
}

#[test]
fn a_label_looks_past_the_moves_of_quick_searches() {
    let ply = |name, value| Ply { point: point(name), value, exact: false, random: false };
    let mut samples = Samples::default();
    let game = [ply("a1", UNSEARCHED), ply("c3", 0), ply("e5", UNSEARCHED), ply("g7", -29_990)];
    samples.add(rules("gomoku 15"), &game, 0.5).unwrap();
    let mut labels = Vec::new();
    samples.visit(0, 1, &mut Random::new(1), |sample, _| labels.push(sample.win_probability));
    assert_eq!(labels, [0.375, 0.0]);
}

#[test]
fn made_openings_differ_and_follow_the_seed() {
    let make = |seed| {
        let options = Options::default().with(&format!("game renju nodes 5000 seed {seed} threads 1 hash 1"));
        openings::make(&options, 3, &mut |_, _, _| {}).unwrap()
    };
    let text = make(1);
    assert_eq!(text.lines().collect::<std::collections::HashSet<_>>().len(), 3);
    assert!(text == make(1) && text != make(2));
}

#[test]
fn a_fit_that_goes_on_from_a_network_begins_with_its_losses() {
    let (model, mut test_set) = (Model::embedded(), samples(20, 2));
    let (fitted, played) = (
        losses(&mut NetworkLearner::new(model.network.as_ref()), &mut test_set),
        losses_in_play(&model, &mut test_set),
    );
    assert!((fitted.0 - played.0).abs() < 0.005 && (fitted.1 - played.1).abs() < 0.02, "{fitted:?} {played:?}");
}

#[test]
fn a_duel_counts_the_wins_of_the_first_constants_in_either_colour() {
    let blind: Constants =
        "pruning_moves=8,pruning_moves_per_ply=0,pruning_gap=0,pruning_gap_per_ply=0,root_gap=0".parse().unwrap();
    let duel = |rivals| {
        let limits = Limits { nodes: Some(500), ..Limits::default() };
        results(Players::new(rules("gomoku 15"), limits, None, Some(rivals)).play(30, &mut Random::new(1)).iter())
    };
    let ([won, _, lost], [won_blind, _, lost_blind]) =
        (duel([Constants::TUNED, blind]), duel([blind, Constants::TUNED]));
    assert!(won > 2 * lost && lost_blind > 2 * won_blind, "{won}-{lost} {won_blind}-{lost_blind}");
    assert!("reduction=9999".parse::<Constants>().is_err() && "other=1".parse::<Constants>().is_err());
}
