//! No false proof: claims against plain alpha-beta, and proofs against the plain rules.

use std::collections::HashMap;
use std::sync::Arc;

use super::proof::{Prover, Source};
use super::tree::{Loss, Proofs, Win};
use crate::engine::line::Model;
use crate::engine::line::board::Board;
use crate::engine::line::constants::Constants;
use crate::engine::line::crossing::Threats;
use crate::engine::line::kernel::Kernel;
use crate::engine::line::search::{PRESUMED, Search, Shared};
use crate::engine::line::shape::Shapes;
use crate::engine::line::tactics::Situation;
use crate::engine::line::tests::{best, board, engine, fives, four_after, lively_move, position, result_of_the_line};
use crate::engine::{Engine, Job};
use crate::grid::{Color, Move};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::testing::{game, mv};
use crate::rules::{Game, Outcome, Position, Setup, line};
use crate::search::score::win_in;
use crate::search::{Budget, Candidate, Limits, Means, Purpose, TranspositionTable, Value};

/// Far more than any solve here needs, so that a broken solver fails instead of hanging.
const MAX_NODES: u64 = 200_000_000;

/// 1, 0 or -1 for the side to move, by the rules alone.
fn alphabeta(position: &mut line::Board, alpha: i32, beta: i32, known: &mut HashMap<(u64, i32, i32), i32>) -> i32 {
    let own = position.to_move();
    if let Some(outcome) = position.outcome() {
        return outcome.winner().map_or(0, |winner| if winner == own { 1 } else { -1 });
    } else if let Some(&value) = known.get(&(position.key(), alpha, beta)) {
        return value;
    }
    let mut moves = position.legal_moves();
    let mut best = -1;
    moves.sort_by_cached_key(|mv| mv.point().map(|point| (!position.wins(own, point), !position.wins(!own, point))));
    for mv in moves {
        position.play(mv);
        best = best.max(-alphabeta(position, -beta, -alpha.max(best), known));
        position.undo();
        if best >= beta {
            break;
        }
    }
    known.insert((position.key(), alpha, beta), best);
    best
}

/// A position with so many empty points, in which nothing is obvious.
fn open_position(name: &str, empties: usize, random: &mut Random) -> Game {
    for _ in 0..100_000 {
        let mut game = game(name, "");
        let mut board = board(&position(&game), Simd::detected());
        for _ in 0..10 * game.size().area() {
            let Some(point) = lively_move(&board, &position(&game), random) else { break };
            board.play(point);
            if board.situation() != Situation::Open || game.play(game.to_move(), point.into()).is_err() {
                board.undo();
            } else if game.outcome().is_some() {
                break;
            } else if board.empties() == empties {
                return game;
            }
        }
    }
    panic!("no open position of {name} has {empties} empty points");
}

/// The same with many threats, so that it is often won. Stones are taken off a full board, each the best of a few.
fn sharp_position(name: &str, empties: usize, random: &mut Random) -> Game {
    let rules = game(name, "").rules();
    let shapes = Arc::new(Shapes::new(rules.variant().goal().unwrap()));
    let mut attempt = || {
        let to_move = Color::BOTH[random.below(2)];
        // Taking a stone off an overline can leave a five, so each step looks for one.
        let unwon = |stones| {
            let game = Game::from_setup(rules, Setup::new(stones, to_move)).ok()?;
            game.outcome().and_then(|outcome| outcome.winner()).is_none().then_some(game)
        };
        let mut game = unwon(rules.size().points().map(|point| (Color::BOTH[random.below(2)], point)).collect())?;
        for _ in 0..empties {
            let without_one = |_| {
                let mut stones: Vec<_> = game.stones().collect();
                stones.swap_remove(random.below(stones.len()));
                let game = unwon(stones)?;
                let board = Board::new(&position(&game), Arc::clone(&shapes), Kernel::new(Simd::detected()));
                let count = |color| board.points_with(color, Threats::FOUR | Threats::OPEN_THREE).points().count();
                (board.situation() == Situation::Open).then(|| (2 * count(to_move) + count(!to_move), game))
            };
            game = (0..10).filter_map(without_one).max_by_key(|(threats, _)| *threats)?.1;
        }
        Some(game)
    };
    (0..100_000).find_map(|_| attempt()).unwrap_or_else(|| panic!("no position of {name} has {empties} empty points"))
}

fn with_a_search<T>(game: &Game, nodes: u64, work: impl FnOnce(&mut Search) -> T) -> T {
    let model = Model::embedded();
    let table = TranspositionTable::new(1 << 20);
    let budget = Budget::starting_now(Limits { nodes: Some(nodes), ..Limits::default() });
    let shared = Shared { model: &model, constants: &Constants::TUNED, table: &table, claims: None, budget: &budget };
    work(&mut Search::new(board(&position(game), Simd::detected()), shared, true))
}

/// Small boards of each rule, with the number of empty points at which plain alpha-beta is still quick.
const SMALL_BOARDS: [(&str, usize); 7] = [
    ("tictactoe 5 4", 13),
    ("tictactoe 6x4 4", 13),
    ("gomoku 7", 12),
    ("standard 8x6", 12),
    ("renju 7", 11),
    ("caro 8x6", 12),
    ("caro-overline 7", 12),
];

#[test]
fn every_claim_on_a_small_board_agrees_with_plain_alphabeta() {
    let (results, claims) = check_claims(SMALL_BOARDS.into_iter().cycle().take(126));
    assert!(results.iter().all(|&count| count > 0) && claims >= 20, "{results:?} {claims}");
}

#[test]
#[ignore = "takes minutes"]
fn no_proof_is_false_in_ten_thousand_positions_of_each_rule() {
    for (name, empties) in &SMALL_BOARDS[2..] {
        let (results, claims) = check_claims(std::iter::repeat_n((*name, empties - 2), 10_000));
        println!("{name}: lost, drawn and won {results:?}; {claims} wins claimed by the selective searches");
        assert!(results[2] > 500 && claims > 500);
    }
}

/// Returns how many of the positions were lost, drawn and won, and the wins that the selective searches claimed.
fn check_claims(boards: impl Iterator<Item = (&'static str, usize)>) -> ([usize; 3], usize) {
    let mut random = Random::new(1);
    let mut results = [0; 3];
    let mut claims = 0;
    for (name, empties) in boards {
        let game = sharp_position(name, empties, &mut random);
        let mut position = position(&game);
        let known = &mut HashMap::new();
        let truth = alphabeta(&mut position, -1, 1, known);
        results[(truth + 1) as usize] += 1;

        let solved = best(&game, Purpose::Solve, MAX_NODES).unwrap();
        assert_eq!(solved.value.win_rate(), (1 + truth) as f32 / 2.0, "{name} {:?}", game.setup());
        position.play(solved.mv);
        assert_eq!(-alphabeta(&mut position, -1, 1, known), truth, "{name} {:?}", game.setup());

        // The selective searches must not let a guess pass for a proof.
        let wins = with_a_search(&game, 20_000, |search| {
            let by_search = search.best_move(8, &[]).filter(|_| !search.meter.stopped());
            let by_search = by_search.is_some_and(|(score, _)| score > win_in(PRESUMED));
            [by_search, search.quick_vcf().is_some(), search.vcf(9).is_some()]
        });
        assert!(truth == 1 || wins == [false; 3], "{name} {:?}", game.setup());
        claims += wins.iter().filter(|&&wins| wins).count();
    }
    (results, claims)
}

/// Checks a win by the rules alone, and returns how many defences the proof had left to its zone.
fn check_win(position: &mut line::Board, win: &Win, random: &mut Random) -> usize {
    let attacker = position.to_move();
    assert!(position.stone(win.point).is_none() && position.judge(attacker, win.point.into()).is_ok());
    position.play(win.point.into());
    let dismissed = match position.outcome() {
        Some(outcome) => {
            assert_eq!(outcome, Outcome::Win(attacker));
            0
        }
        None => check_loss(position, &win.then, random),
    };
    position.undo();
    dismissed
}

/// Every move must lose: by its own answer, to a five, to two ways of making one, or to the win after a null move.
fn check_loss(position: &mut line::Board, loss: &Loss, random: &mut Random) -> usize {
    let defender = position.to_move();
    let mut dismissed = 0;
    assert_eq!(fives(position, defender), 0);
    // The whole tree would be too large, so below a move that had no answer of its own only a sample is tried.
    for point in position.legal_moves().into_iter().filter_map(Move::point) {
        position.play(point.into());
        let opens_a_four = |mv: Move| mv.point().is_some_and(|point| four_after(position, !defender, point)[1]);
        match (loss.answers.iter().find(|answer| answer.0 == point), &loss.after_null_move) {
            (Some((_, win)), _) => dismissed += check_win(position, win, random),
            (None, Some(win)) if random.percent(30) => dismissed += 1 + check_win(position, win, random),
            (None, Some(_)) => {}
            (None, None) if fives(position, !defender) > 0 => {}
            (None, None) => {
                assert!(fives(position, defender) == 0 && position.legal_moves().into_iter().any(opens_a_four))
            }
        }
        position.undo();
    }
    dismissed
}

#[test]
fn proofs_hold_by_the_rules_and_against_the_defences_outside_their_zones() {
    let mut random = Random::new(2);
    let mut proofs = 0;
    let mut dismissed = 0;
    let boards = [
        ("gomoku 8", 50),
        ("standard 8", 50),
        ("renju 8", 49),
        ("renju 8", 50),
        ("tictactoe 6 4", 31),
        ("caro 8", 48),
        ("caro-overline 9x8", 56),
    ];
    for (name, empties) in boards.into_iter().cycle().take(175) {
        let game = open_position(name, empties, &mut random);
        // A loss is asked for, since it mostly begins without a threat on the board.
        if let Some(loss) = with_a_search(&game, 3000, |search| {
            Prover::new(&Proofs::new(1 << 20)).loss(search, Source::new(Means::Any, 500))
        }) {
            proofs += 1;
            dismissed += check_loss(&mut position(&game), &loss, &mut random);
        }
    }
    assert!(proofs >= 10 && dismissed >= 50, "{proofs} {dismissed}");
}

#[test]
fn the_known_values_of_m_n_k_games_are_found() {
    let value = |name| best(&game(name, ""), Purpose::Solve, MAX_NODES).unwrap().value;
    for name in ["tictactoe 5 4", "tictactoe 6x4 4", "gomoku 5"] {
        assert_eq!(value(name), Value::Exact(0.0), "{name}");
    }
    for name in ["tictactoe 6x5 4", "tictactoe 5 3", "tictactoe 10 4"] {
        assert!(matches!(value(name), Value::WinIn(_)), "{name}");
    }
}

#[test]
fn a_proof_that_outgrows_its_memory_is_given_up() {
    let game = game("gomoku 15", "h8 a1 j9 a15 j7 p1");
    let proves = |bytes| {
        with_a_search(&game, 200_000, |search| {
            Prover::new(&Proofs::new(bytes)).win(search, Source::new(Means::Any, 5000)).is_some()
        })
    };
    assert!(proves(1 << 20) && !proves(400));
}

fn solved(game: &Game, means: Means) -> Option<Candidate> {
    let mut job = Job::new(game.clone(), Purpose::Solve, Limits { nodes: Some(300_000), ..Limits::default() }, 1);
    (job.focus.means, job.focus.whole_line) = (means, true);
    engine(game).search(&job, &mut |_| {}).best().cloned()
}

#[test]
fn a_proof_keeps_to_its_means_and_its_line_ends_the_game() {
    for (moves, least) in [
        ("b:e8 b:f8 b:g8 w:d8 b:h9 b:h10 w:a1 w:a3 w:p1", Means::Fours),
        ("b:f8 b:g8 b:h6 b:h7 w:a1", Means::Threats),
        ("h8 a1 j9 a15", Means::Any),
    ] {
        let game = game("gomoku 15", moves);
        for means in [Means::Fours, Means::Threats, Means::Any] {
            let result = solved(&game, means).map(|best| result_of_the_line(&game, &best));
            assert_eq!(result, (means >= least).then_some(Some(Outcome::Win(Color::Black))), "{moves} {means:?}");
        }
    }
    let drawn = game("tictactoe 4 4", "a1");
    assert_eq!(result_of_the_line(&drawn, &solved(&drawn, Means::Any).unwrap()), Some(Outcome::Draw));
}

#[test]
fn explaining_after_a_proof_agrees_with_it_however_shallow_the_search() {
    let mut game = game("gomoku 15", "h8 a1 j9 a15");
    let mut engine = engine(&game);
    let mut best = |game: &Game, purpose, depth| {
        let job = Job::new(game.clone(), purpose, Limits { nodes: Some(300_000), depth, time: None }, 1);
        engine.search(&job, &mut |_| {}).candidates.swap_remove(0)
    };
    let proven = best(&game, Purpose::Solve, None);
    assert_eq!(best(&game, Purpose::Explain, Some(1)).value, proven.value);
    game.play(Color::Black, proven.mv).unwrap();
    assert!(matches!(best(&game, Purpose::Explain, Some(1)).value, Value::LossIn(_)));
    game.play(Color::White, mv("b2")).unwrap();
    assert!(matches!(best(&game, Purpose::Explain, Some(1)).value, Value::WinIn(_)), "outside the zone");

    let blocking = crate::rules::testing::game("gomoku 15", "b:f8 b:g8 b:h6 b:h7 b:a1 w:a2 w:a3 w:a4 w:a5");
    assert_eq!(best(&blocking, Purpose::Solve, None).value, best(&blocking, Purpose::Explain, Some(1)).value);
}

#[test]
fn black_is_lost_by_fours_when_the_only_block_is_forbidden() {
    let trapped = game("renju 15", "b:f8 b:g8 b:h6 b:h7 w:k10 w:l11 w:m12 b:n13 w:j9");
    let best = solved(&trapped, Means::Fours).unwrap();
    assert_eq!((best.value, result_of_the_line(&trapped, &best)), (Value::LossIn(2), Some(Outcome::Win(Color::White))));
}
