use super::cache::{Cache, CacheKey, CompactOutput};
use super::inputs::{inputs, viewed};
use super::{Conditions, Evaluator, PositionHistory, Weights};
use crate::engine::go::board::ladders::LadderReader;
use crate::engine::go::board::pass_alive::tromp_taylor_margin;
use crate::engine::go::board::tests::{names, position};
use crate::grid::{Color, Move, PointMap};
use crate::nn::{Precision, testing};
use crate::random::Random;
use crate::rules::testing::{game, mv, point, random_game, rules};
use crate::rules::{Game, IllegalMove, Position, Status};

#[test]
fn a_position_history_agrees_with_the_rules_on_suicide_superko_and_the_count() {
    let mut superkos = 0;
    for (seed, name) in
        (0..).zip(["tromp-taylor 3", "chinese 3x2", "new-zealand 3", "aga 4", "japanese 5", "aga-button 3"].repeat(40))
    {
        let whole = random_game(rules(name), 80, seed);
        let mut game = Game::new(whole.rules());
        let mut history = PositionHistory::new(&position(&game));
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
            let button = f32::from(history.offers_button()) / 2.0;
            assert_eq!(
                tromp_taylor_margin(history.board()) as f32 + history.own_komi() + button,
                counted,
                "{name} {seed}"
            );
            game.play(color, turn.mv).unwrap();
            history.play(turn.mv);
        }
    }
    assert!(superkos > 10);
}

#[test]
fn the_inputs_show_liberties_ko_history_and_the_rules() {
    let seen = |game: &Game| {
        let history = PositionHistory::new(&position(game));
        let view = viewed(game.size(), 0);
        let inputs = inputs(&history, &history.choices(), &view, &mut LadderReader::new(), None, Conditions::default());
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
        .map(|(game, view)| evaluator.evaluate(&PositionHistory::new(&position(game)), view));
    assert_eq!((a.win, a.ownership(point("a5"))), (b.win, b.ownership(point("g5"))));
    assert!((a.prior(mv("a5")).unwrap() - b.prior(mv("g5")).unwrap()).abs() < 1e-6 && a.win != c.win);
}

#[test]
fn a_history_that_shares_the_games_agrees_with_one_that_replays_it() {
    let mut repeated_passes = 0;
    let names = [
        "japanese 2",
        "japanese 3x2",
        "tromp-taylor 3",
        "aga 3x2",
        "new-zealand 4",
        "aga-button 3",
        "chinese 7",
        "korean 9",
    ];
    for (seed, name) in (0..).zip(names.repeat(6)) {
        let mut random = Random::new(seed);
        let mut game = Game::new(rules(name));
        let view = viewed(game.size(), 0);
        let seen = |history: &PositionHistory| {
            let choices = history.choices();
            let inputs = inputs(history, &choices, &view, &mut LadderReader::new(), None, Conditions::default());
            (inputs.points, inputs.globals, history.key(&choices), history.recent().to_vec(), choices.legal)
        };
        for _ in 0..150 {
            let color = if random.below(10) == 0 { !game.to_move() } else { game.to_move() };
            match random.below(10) {
                0 => drop(game.undo()),
                1 | 2 => game.force(color, Move::Pass),
                _ => game.force(color, random.pick(&game.moves_for(color)).unwrap()),
            }
            let mut shared = PositionHistory::new(&position(&game));
            let mut replayed = PositionHistory::after(&game, shared.rule_set());
            // A search goes on from there, for either player.
            for color in Color::BOTH {
                assert_eq!(seen(&shared), seen(&replayed), "{name} {:?}", game.history());
                repeated_passes += usize::from(shared.passes() == 0 && shared.pass_would_end());
                [&mut shared, &mut replayed].into_iter().for_each(|history| history.give_turn(color));
                let mv = random.pick(&shared.choices().legal).unwrap();
                [&mut shared, &mut replayed].into_iter().for_each(|history| history.play(mv));
            }
        }
    }
    assert!(repeated_passes > 100, "{repeated_passes}");
}

#[test]
fn the_cache_returns_an_output_and_its_ownership_only_for_the_same_board_rules_and_komi() {
    let history = |game: &Game| PositionHistory::new(&position(game));
    let key = |game: &Game| CacheKey::new(&history(game), &history(game).choices(), Conditions::default());
    let stored = game("chinese 9", "c3 d4");
    let mut evaluator = Evaluator::new(Weights::embedded().network(stored.size(), Precision::Fast));
    let evaluation = evaluator.evaluate(&history(&stored), 0);
    let output = CompactOutput::new(&evaluation, false, stored.size());
    let cache = Cache::for_engines_with(0);
    cache.put(key(&stored), output, &evaluation);

    assert_eq!(cache.get(key(&stored)), Some(output));
    let ownership: Vec<f32> = cache.ownership(key(&stored)).unwrap().collect();
    assert_eq!(ownership.len(), 81);
    assert!(
        stored.size().points().zip(ownership).all(|(point, kept)| (kept - evaluation.ownership(point)).abs() < 0.016)
    );
    let other_komi = stored.replayed_under(stored.rules().with_komi(0.5).unwrap()).unwrap();
    for other in [game("chinese 9", "c3 d5"), game("aga 9", "c3 d4"), game("chinese 9x8", "c3 d4"), other_komi] {
        assert!(cache.get(key(&other)).is_none() && cache.ownership(key(&other)).is_none(), "{}", other.rules());
    }
}

#[test]
fn a_small_network_is_packed_once_for_each_of_the_last_few_boards() {
    let weights = Weights::from(testing::model(15));
    let packed = |side| std::sync::Arc::downgrade(&weights.network(crate::grid::Size::square(side), Precision::Fast));
    let first = packed(9);
    assert!([13, 9, 19, 9].map(packed)[3].ptr_eq(&first));
    drop([5, 6, 7].map(packed));
    assert!(first.upgrade().is_none());
}
