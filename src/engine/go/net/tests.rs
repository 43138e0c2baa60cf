use std::sync::Arc;

use super::super::board::Board;
use super::super::board::tests::{pictured, position};
use super::area::{area, plain_margin};
use super::cache::{Cache, Verdict};
use super::inputs::{inputs, viewed};
use super::ladders::Reader;
use super::{Evaluator, NetEngine, Trail, Weights};
use crate::engine::{Engine, Job};
use crate::grid::{Color, Move, Point, PointMap, PointSet};
use crate::nn::{Network, Precision, testing};
use crate::rules::Status;
use crate::rules::testing::{drawn, game, mv, point, random_game, rules};
use crate::rules::{Game, IllegalMove, Position};
use crate::search::{Analysis, Limits, Purpose};

fn network(game: &Game) -> Arc<Network> {
    Weights::from(testing::model(15)).network(game.size(), Precision::Fast)
}

fn job(game: &Game, purpose: Purpose, nodes: u64) -> Job {
    Job::new(game.clone(), purpose, Limits { nodes: Some(nodes), ..Limits::default() }, 1)
}

fn search(engine: &mut NetEngine, job: &Job) -> Analysis {
    engine.search(job, &mut |_| {})
}

fn names(points: PointSet) -> String {
    points.points().map(|point| point.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_trail_agrees_with_the_rules_on_suicide_superko_and_the_count() {
    let mut superkos = 0;
    for (seed, name) in (0..).zip(["tromp-taylor 3", "chinese 3x2", "new-zealand 3", "aga 4", "japanese 5"].repeat(40))
    {
        let whole = random_game(rules(name), 80, seed);
        let (mut game, mut trail) = (Game::new(whole.rules()), Trail::new(&Game::new(whole.rules())));
        for turn in whole.history() {
            let (slow, choices, color) = (position(&game), trail.choices(), turn.color);
            let is_lone_suicide = |mv: &Move| {
                let mut after = slow.clone();
                after.play(*mv);
                *mv != Move::Pass && after.cells() == slow.cells()
            };
            assert_eq!(
                choices.legal,
                slow.legal_moves().into_iter().filter(|mv| !is_lone_suicide(mv)).collect::<Vec<_>>()
            );
            for &point in &choices.banned {
                let verdict = game.judge(color, point.into());
                assert!(matches!(verdict, Err(IllegalMove::Ko | IllegalMove::Superko)));
                superkos += usize::from(verdict == Err(IllegalMove::Superko));
            }
            let counted = slow.count(&PointMap::filled(Status::Alive)).margin_for(color) as f32;
            assert_eq!(plain_margin(trail.board()) as f32 + trail.own_komi(), counted, "{name} {seed}");
            game.play(color, turn.mv).unwrap();
            trail.play(turn.mv);
        }
    }
    assert!(superkos > 10);
}

/// The slow twin of the ladder reader: every move that the definition allows, on a copy, with no short cut.
fn is_lost(board: &Board, prey: Point) -> bool {
    let after = |board: &Board, point: Point| {
        let mut after = Box::new(board.clone());
        board.is_legal(point).then(|| after.play(point.into())).map(|()| after)
    };
    let beside = board.stones(prey).flat_map(Point::neighbours).filter(|&next| board.cell(next) == board.enemy());
    let in_atari = beside.chain([prey]).filter(|&stone| board.liberties(stone).in_atari());
    let hunter_wins = |board: Box<Board>| {
        let ataris = board.two_liberties(prey).into_iter().flatten();
        board.liberties(prey).in_atari()
            || ataris.filter_map(|atari| after(&board, atari)).any(|next| is_lost(&next, prey))
    };
    board.liberties(prey).in_atari()
        && board.state().ko == Point::NOWHERE
        && in_atari.filter_map(|stone| after(board, board.liberties(stone).last())).all(hunter_wins)
}

#[test]
fn ladders_are_read_as_by_trying_every_move() {
    let (mut reader, mut verdicts) = (Reader::new(), [0; 2]);
    for seed in 0..150 {
        let slow = position(&random_game(rules("japanese 9"), 20 + seed as usize % 50, seed));
        let mut board = Board::from(&slow);
        let caught = reader.read(&board, seed).caught;
        board.lift_ko();
        for (color, stone) in slow.size().points().filter_map(|point| Some((slow.stone(point)?, point))) {
            if board.liberties(stone).in_atari() {
                board.give_turn(color);
                assert_eq!(caught.contains(stone), is_lost(&board, stone), "{seed} {stone}");
                verdicts[usize::from(caught.contains(stone))] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100));
}

#[test]
fn a_ladder_and_its_atari_are_marked_until_a_stone_breaks_it() {
    let read = |picture| Reader::new().read(&pictured(picture), 1);
    let ladder = read("....... ....... ....... ....... .XO.... ..XX... .......");
    assert_eq!([names(ladder.caught), names(ladder.ataris)], ["C3", "C4"]);
    assert!(read("....... ....... .....O. ....... .XO.... ..XX... .......").caught.is_empty());
}

#[test]
fn stones_count_for_the_opponent_only_inside_pass_alive_territory() {
    let owner = |picture, suicide| area(&pictured(picture), suicide)[point("a1")];
    assert_eq!(owner("...... XXXXXX O.X.X.", false), Some(Color::Black));
    // With one eye, Black is not pass-alive.
    assert_eq!(owner("...... ...... XXXX.. O.X...", false), Some(Color::White));
    // Only by suicide can White empty the corner, and so have a point there that does not touch Black.
    let corner = "....... ....... XXX.... .OXXX.. OOX.X..";
    assert_eq!([owner(corner, false), owner(corner, true)], [Some(Color::Black), Some(Color::White)]);
}

#[test]
fn the_inputs_show_liberties_ko_history_and_the_rules() {
    let seen = |game: &Game| {
        let (trail, view) = (Trail::new(game), viewed(game.size(), 0));
        let inputs = inputs(&trail, &trail.choices(), &view, &mut Reader::new(), false);
        let plane = |plane: u32| view.iter().zip(&inputs.points).filter(move |(_, bits)| *bits >> plane & 1 != 0);
        ([1, 3, 6, 9, 10, 13].map(|index| names(plane(index).map(|(&point, _)| point).collect())), inputs.globals)
    };
    let (planes, globals) = seen(&game("japanese 5", "a2 b2 b1 c1 pass a1"));
    assert_eq!(planes, ["A2", "A1 A2", "B1", "A1", "", "B2"]);
    // White has played one stone more, which is a point off the komi of 6.5.
    assert_eq!(globals[..11], [0.0, 1.0, 0.0, 0.0, 0.0, -5.5 / 20.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
    let (planes, globals) = seen(&game("tromp-taylor 5", "c3 pass"));
    assert_eq!((planes[4].as_str(), globals[0], globals[14], globals[18]), ("C3", 1.0, 1.0, -0.5));
    let (planes, globals) = seen(&game("chinese 5", "c3 pass"));
    assert_eq!((planes[4].as_str(), globals[0], globals[14]), ("", 0.0, 0.0));
}

#[test]
fn a_mirrored_game_looks_the_same_under_the_mirrored_view() {
    let (straight, mirrored) = (game("aga 7x5", "b2 c4 f3"), game("aga 7x5", "f2 e4 b3"));
    let mut evaluator = Evaluator::new(network(&straight));
    let [a, b, c] = [(&straight, 0), (&mirrored, 2), (&mirrored, 0)]
        .map(|(game, view)| evaluator.evaluate(&Trail::new(game), view));
    assert_eq!((a.win, a.ownership(point("a5"))), (b.win, b.ownership(point("g5"))));
    assert!((a.prior(mv("a5")).unwrap() - b.prior(mv("g5")).unwrap()).abs() < 1e-6 && a.win != c.win);

    let (cache, verdict) = (Cache::new(0), Verdict::new(&a, false));
    cache.put(5, verdict);
    assert_eq!([cache.get(5), cache.get(6)], [Some(verdict), None]);
}

#[test]
fn the_search_finds_the_capture_that_wins_whatever_the_network_says() {
    // Black is ahead after C2 and behind without it. The network is noise, so only the counted endings can tell.
    let game = drawn("tromp-taylor", "XXXX. XO.XX .XXX.", Color::Black)
        .replayed_under(rules("tromp-taylor 5x3").with_komi(13.5).unwrap());
    let game = game.unwrap();
    let analysis = search(&mut NetEngine::new(network(&game), 1 << 20, 1), &job(&game, Purpose::Explain, 1500));
    let value =
        |name: &str| analysis.candidates.iter().find(|candidate| candidate.mv == mv(name)).unwrap().value.win_rate();
    assert!(value("c2") > 0.8 && value("pass") < 0.5, "{analysis:?}");
}

#[test]
fn a_search_goes_on_in_a_full_tree_and_keeps_its_tree_and_cache() {
    let mut game = game("chinese 5", "c3");
    let mut engine = NetEngine::new(network(&game), 0, 1);
    let mut first = Job { threads: 3, ..job(&game, Purpose::Analyse, 1000) };
    first.focus.detailed = true;
    let analysis = search(&mut engine, &first);
    let visits: u64 = analysis.candidates.iter().map(|candidate| candidate.nodes).sum();
    assert!((999..1010).contains(&visits) && visits + 1 == analysis.nodes, "{visits}");
    assert!(analysis.ownership.len() == 25 && analysis.ownership.iter().all(|share| share.abs() <= 1.0));

    let mut engine = NetEngine::new(network(&game), 8 << 20, 1);
    let analysis = search(&mut engine, &job(&game, Purpose::Analyse, 300));
    assert_eq!(analysis, search(&mut NetEngine::new(network(&game), 8 << 20, 1), &job(&game, Purpose::Analyse, 300)));
    let best = analysis.best().unwrap();
    best.line().take(2).for_each(|mv| game.play(game.to_move(), mv).unwrap());
    let next = search(&mut engine, &job(&game, Purpose::Analyse, 1));
    assert!(next.evals == Some(1) && next.best().unwrap().nodes > 0);
    game.undo().and(game.undo()).unwrap();
    let again = search(&mut engine, &job(&game, Purpose::Analyse, 300));
    assert!(3 * again.evals.unwrap() < 2 * analysis.evals.unwrap(), "{:?} {:?}", again.evals, analysis.evals);
}
