use std::time::Duration;

use super::{Decision, Session};
use crate::analyzer::Question;
use crate::engine::Options;
use crate::grid::Color::{Black, White};
use crate::grid::{Move, PointMap};
use crate::rules::Status;
use crate::rules::testing::mv;
use crate::search::Analysis;
use crate::time::TimeSource;

fn session(options: &str) -> Session {
    Session::new(Options::default().with("threads 1 hash 8 seed 1").with(options), TimeSource::real()).unwrap()
}

fn change(session: &mut Session, options: &str) {
    session.configure(session.options().clone().with(options)).unwrap();
}

#[test]
fn the_count_after_a_pass_is_the_one_that_it_assumed_until_a_stone_is_played() {
    let mut session = session("size 5");
    let score = |session: &mut Session| session.score().unwrap().unwrap().to_string();
    session.play(Black, mv("c3")).unwrap();
    assert_eq!(score(&mut session), "B+17.5");
    let all_dead = Analysis {
        count: Some(Box::new(crate::rules::Count::of(PointMap::filled(Status::Dead)))),
        ..Analysis::default()
    };
    session.commit(White, Decision::Play(Move::Pass), Some(&all_dead), Duration::ZERO);
    session.play(Black, Move::Pass).unwrap();
    assert_eq!(score(&mut session), "W+7.5");
    session.play(Black, mv("c2")).unwrap();
    assert_eq!(score(&mut session), "B+17.5");
}

#[test]
fn the_cache_outlasts_a_change_of_komi_or_threads_but_not_of_hash() {
    let mut session = session("size 9 nodes 100");
    let mut evals_after = |changes: &str| {
        changes.split(" / ").for_each(|options| change(&mut session, options));
        session.ask(session.query(Question::Assessment, Black)).unwrap().evals.unwrap()
    };
    let evals =
        ["komi 7.5", "komi 0.5", "komi 7.5", "komi 0.5 threads 2 / threads 1", "komi 7.5 hash 9"].map(&mut evals_after);
    assert_eq!(evals.map(|evals| evals < 50), [false, false, true, true, false], "{evals:?}");
}

#[test]
fn pondering_is_only_for_the_position_after_the_engines_own_move() {
    let mut session = session("game othello ponder on");
    assert!(session.ponder_query().is_none());
    session.commit(Black, Decision::Play(mv("f5")), None, Duration::ZERO);
    assert_eq!(session.ponder_query().map(|query| query.color), Some(White));
    session.undo();
    session.play(Black, mv("d3")).unwrap();
    assert!(session.ponder_query().is_none());
}
