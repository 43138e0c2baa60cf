use std::sync::Arc;

use super::NetEngine;
use crate::engine::go::net::{Cache, Weights};
use crate::engine::{Engine, Job};
use crate::grid::Color;
use crate::nn::{Precision, testing};
use crate::rules::Game;
use crate::rules::testing::{drawn, game, mv, rules};
use crate::search::{Analysis, Limits, Purpose};

fn new_engine(game: &Game, bytes: usize) -> NetEngine {
    let network = Weights::from(testing::model(15)).network(game.size(), Precision::Fast);
    NetEngine::new(network, bytes, Arc::new(Cache::for_engines_with(bytes)))
}

fn job(game: &Game, purpose: Purpose, nodes: u64) -> Job {
    Job::new(game.clone(), purpose, Limits { nodes: Some(nodes), ..Limits::default() }, 1)
}

fn search(engine: &mut NetEngine, job: &Job) -> Analysis {
    engine.search(job, &mut |_| {})
}

#[test]
fn the_search_finds_the_capture_that_wins_whatever_the_network_says() {
    // Black is ahead after C2 and behind without it. The network is noise, so only the counted endings can tell.
    let game = drawn("tromp-taylor", "XXXX. XO.XX .XXX.", Color::Black)
        .replayed_under(rules("tromp-taylor 5x3").with_komi(13.5).unwrap());
    let game = game.unwrap();
    let analysis = search(&mut new_engine(&game, 1 << 20), &job(&game, Purpose::Explain, 1500));
    let value =
        |name: &str| analysis.candidates.iter().find(|candidate| candidate.mv == mv(name)).unwrap().value.win_rate();
    assert!(value("c2") > 0.8 && value("pass") < 0.5, "{analysis:?}");
}

#[test]
fn a_search_goes_on_in_a_full_tree_and_keeps_its_tree_and_cache() {
    let mut game = game("chinese 5", "c3");
    let mut engine = new_engine(&game, 0);
    let mut first = Job { threads: 3, ..job(&game, Purpose::Analyse, 1000) };
    first.focus.detailed = true;
    let analysis = search(&mut engine, &first);
    let visits: u64 = analysis.candidates.iter().map(|candidate| candidate.nodes).sum();
    assert!((999..1010).contains(&visits) && visits + 1 == analysis.nodes, "{visits}");
    assert!(analysis.ownership.len() == 25 && analysis.ownership.iter().all(|share| share.abs() <= 1.0));

    let mut engine = new_engine(&game, 8 << 20);
    let analysis = search(&mut engine, &job(&game, Purpose::Analyse, 300));
    assert_eq!(analysis, search(&mut new_engine(&game, 8 << 20), &job(&game, Purpose::Analyse, 300)));
    let best = analysis.best().unwrap();
    best.line().take(2).for_each(|mv| game.play(game.to_move(), mv).unwrap());
    let next = search(&mut engine, &job(&game, Purpose::Analyse, 1));
    assert!(next.evals == Some(1) && next.best().unwrap().nodes > 0);
    game.undo().and(game.undo()).unwrap();
    let again = search(&mut engine, &job(&game, Purpose::Analyse, 300));
    assert!(3 * again.evals.unwrap() < 2 * analysis.evals.unwrap(), "{:?} {:?}", again.evals, analysis.evals);
}
