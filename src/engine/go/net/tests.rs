use super::cache::{Cache, CompactOutput};
use super::inputs::{inputs, viewed};
use super::{Evaluator, PositionHistory, Weights};
use crate::engine::go::board::ladders::LadderReader;
use crate::engine::go::board::pass_alive::tromp_taylor_margin;
use crate::engine::go::board::tests::{names, position};
use crate::grid::{Move, PointMap};
use crate::nn::{Precision, testing};
use crate::rules::testing::{game, mv, point, random_game, rules};
use crate::rules::{Game, IllegalMove, Position, Status};

#[test]
fn a_position_history_agrees_with_the_rules_on_suicide_superko_and_the_count() {
    let mut superkos = 0;
    for (seed, name) in (0..).zip(["tromp-taylor 3", "chinese 3x2", "new-zealand 3", "aga 4", "japanese 5"].repeat(40))
    {
        let whole = random_game(rules(name), 80, seed);
        let mut game = Game::new(whole.rules());
        let mut history = PositionHistory::new(&Game::new(whole.rules()));
        for turn in whole.history() {
            let slow = position(&game);
            let choices = history.choices();
            let color = turn.color;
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
                let legality = game.judge(color, point.into());
                assert!(matches!(legality, Err(IllegalMove::Ko | IllegalMove::Superko)));
                superkos += usize::from(legality == Err(IllegalMove::Superko));
            }
            let counted = slow.count(&PointMap::filled(Status::Alive)).margin_for(color) as f32;
            assert_eq!(tromp_taylor_margin(history.board()) as f32 + history.own_komi(), counted, "{name} {seed}");
            game.play(color, turn.mv).unwrap();
            history.play(turn.mv);
        }
    }
    assert!(superkos > 10);
}

#[test]
fn the_inputs_show_liberties_ko_history_and_the_rules() {
    let seen = |game: &Game| {
        let history = PositionHistory::new(game);
        let view = viewed(game.size(), 0);
        let inputs = inputs(&history, &history.choices(), &view, &mut LadderReader::new(), false);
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
    let mut evaluator = Evaluator::new(Weights::from(testing::model(15)).network(straight.size(), Precision::Fast));
    let [a, b, c] = [(&straight, 0), (&mirrored, 2), (&mirrored, 0)]
        .map(|(game, view)| evaluator.evaluate(&PositionHistory::new(game), view));
    assert_eq!((a.win, a.ownership(point("a5"))), (b.win, b.ownership(point("g5"))));
    assert!((a.prior(mv("a5")).unwrap() - b.prior(mv("g5")).unwrap()).abs() < 1e-6 && a.win != c.win);

    let cache = Cache::new(0);
    let output = CompactOutput::new(&a, false);
    cache.put(5, output);
    assert_eq!([cache.get(5), cache.get(6)], [Some(output), None]);
}
