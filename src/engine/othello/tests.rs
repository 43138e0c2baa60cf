use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::endgame::{MAX_EMPTIES, Solver};
use super::network::{CHANNELS, EMBEDDING_ONE, OutputLayer};
use super::patterns::{Patterns, places};
use super::probcut::ErrorModel;
use super::{DISC, Model, OthelloEngine, Weights, nnue};
use crate::engine::weights::WeightsFile;
use crate::engine::{Engine, Focus, Job, Method, Resources};
use crate::grid::{Bits, Move, Size, Symmetry, keys};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::othello::{Board, Discs, Geometry, Portable, Small, with_geometry, with_kernel};
use crate::rules::testing::{game, random_game, rules};
use crate::rules::{self, Game};
use crate::search::{Allowance, Analysis, Budget, Limits, Purpose, Value};
use crate::time::TimeSource;

/// Far more than any solve here needs, so that a broken search fails instead of hanging.
const AMPLE: Limits = Limits { nodes: Some(2_000_000_000), depth: None, time: None };

pub fn board(game: &Game) -> Board {
    let rules::Board::Othello(board) = game.board_for(game.to_move()) else { unreachable!() };
    board
}

/// Unfinished random games with this many empty squares.
pub fn endings(side: u8, empties: usize) -> impl Iterator<Item = Game> {
    let side = usize::from(side);
    let games =
        (0..10_000).map(move |seed| random_game(rules(&format!("othello {side}")), side * side - 4 - empties, seed));
    let exhausted = std::iter::from_fn(move || panic!("too few games on {side}x{side} reach {empties} empty squares"));
    games.filter(|game| game.outcome().is_none()).chain(exhausted)
}

fn job(game: &Game, purpose: Purpose, limits: Limits, threads: usize, seed: u64) -> Job {
    Job { threads, ..Job::new(game.clone(), purpose, limits, seed) }
}

fn engine(game: &Game) -> OthelloEngine {
    OthelloEngine::new(game.size(), 1 << 20, None)
}

/// The final margin by plain alpha-beta.
fn alphabeta<G: Geometry>(geometry: &G, discs: Discs<G::Bits>, mut alpha: i32, beta: i32) -> i32 {
    let moves = geometry.moves(discs);
    if !moves.any() {
        let over = !geometry.moves(discs.passed()).any();
        return if over {
            discs.margin(geometry.layout().squares())
        } else {
            -alphabeta(geometry, discs.passed(), -beta, -alpha)
        };
    }
    for square in moves.indices() {
        alpha = alpha.max(-alphabeta(geometry, discs.played(square, geometry.flips(discs, square)), -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

fn true_margin(game: &Game) -> i32 {
    with_geometry!(game.size(), Simd::SCALAR, geometry => alphabeta(&geometry, board(game).discs(), -999, 999))
}

#[test]
fn the_solver_bounds_the_margin_of_plain_alphabeta_from_every_side() {
    for (side, most_empties, count) in [(4, 11, 3), (6, MAX_EMPTIES + 2, 3), (8, MAX_EMPTIES + 2, 3), (10, 7, 1)] {
        for empties in 3..=most_empties {
            for game in endings(side, empties as usize).take(count) {
                let margin = true_margin(&game);
                for simd in Simd::each() {
                    with_geometry!(game.size(), simd, geometry => {
                        let mut solver = Solver::new(geometry);
                        for alpha in [margin - 20, margin - 2, margin - 1, margin, margin + 1, margin + 20] {
                            let bound = solver.solve(board(&game).discs(), empties, alpha);
                            let possible = if margin > alpha { alpha + 1..=margin } else { margin..=alpha };
                            let holds = possible.contains(&bound);
                            assert!(holds, "{margin} against {alpha} gave {bound} after {:?}", game.history());
                        }
                    });
                }
            }
        }
    }
}

/// Scattered discs, most of them one player's, bring many more passes and early ends than games do.
#[test]
fn the_solver_on_every_path_visits_the_nodes_of_the_portable_one() {
    let mut random = Random::new(5);
    for number in 0..3000 {
        let size = Size::square([4, 6, 8][number % 3]);
        let portable = Small::new(Portable, size);
        let empties = [3, 3, 3, 4, 6, 3, 3, 5, 7, 9][number % 10];
        let mut filled = portable.layout().all;
        for _ in 0..empties {
            filled ^= 1 << random.pick(&filled.indices().collect::<Vec<_>>()).unwrap();
        }
        let few = (0..=random.below(4)).fold(filled, |few, _| few & random.bits());
        let own = if random.percent(50) { few } else { filled ^ few };
        let discs = Discs { own, other: filled ^ own };
        let margin = alphabeta(&portable, discs, -999, 999);
        for alpha in margin - 2..=margin + 1 {
            let mut plain = Solver::new(portable);
            let bound = plain.solve(discs, empties, alpha);
            assert_eq!(bound > alpha, margin > alpha, "{discs:?} against {alpha}");
            for simd in Simd::each() {
                with_kernel!(simd, kernel => {
                    let mut solver = Solver::new(Small::new(kernel, size));
                    assert_eq!((solver.solve(discs, empties, alpha), solver.nodes), (bound, plain.nodes), "{discs:?}");
                });
            }
        }
    }
}

#[test]
fn a_solve_equals_plain_alphabeta_on_any_number_of_threads() {
    for game in endings(8, 15).take(2).chain(endings(6, 15).take(3)) {
        let margin = true_margin(&game);
        for threads in [1, 2, 4] {
            let best =
                engine(&game).search(&job(&game, Purpose::Solve, AMPLE, threads, 1), &mut |_| {}).candidates.remove(0);
            assert_eq!(best.value, Value::Exact(margin.into()), "{threads} threads");
        }
    }
}

#[test]
fn a_solve_can_give_only_the_winner_or_else_a_whole_perfect_line() {
    let drawn = endings(6, 10).find(|game| true_margin(game) == 0);
    for game in endings(8, 13).take(4).chain(endings(4, 11).take(2)).chain(endings(10, 8).take(1)).chain(drawn) {
        let (margin, mover) = (true_margin(&game), game.to_move());
        for threads in [1, 3] {
            let solve = |focus| {
                let job = Job { focus, ..job(&game, Purpose::Solve, AMPLE, threads, 1) };
                engine(&game).search(&job, &mut |_| {}).candidates.remove(0)
            };
            let (winner, mut end) = (solve(Focus { winner_only: true, ..Focus::default() }), game.clone());
            let value = [Value::LossIn(0), Value::Exact(0.0), Value::WinIn(0)][(margin.signum() + 1) as usize];
            end.play(mover, winner.mv).unwrap();
            let kept = true_margin(&end) * end.to_move().sign() * mover.sign();
            assert_eq!((winner.value, kept.signum()), (value, margin.signum()));
            end.undo();
            for mv in solve(Focus { whole_line: true, ..Focus::default() }).line() {
                assert_eq!(true_margin(&end) * end.to_move().sign(), margin * mover.sign());
                end.play(end.due(), mv).unwrap();
            }
            assert_eq!(end.outcome().unwrap().margin_for(mover), f64::from(margin));
        }
    }
}

#[test]
fn a_perfect_line_that_its_limit_cuts_short_is_unknown() {
    let game = endings(8, 16).next().unwrap();
    let solve = |whole_line, nodes| {
        let job = job(&game, Purpose::Solve, Limits { nodes, ..AMPLE }, 1, 1);
        engine(&game).search(&Job { focus: Focus { whole_line, ..Focus::default() }, ..job }, &mut |_| {})
    };
    let between = Some(solve(false, AMPLE.nodes).nodes.midpoint(solve(true, AMPLE.nodes).nodes));
    assert!(matches!(solve(false, between).candidates[0].value, Value::Exact(_)));
    assert_eq!(solve(true, between).candidates[0].value, Value::Unknown);
}

#[test]
fn only_the_last_iteration_claims_to_be_exact_and_selective_entries_do_not_mislead_it() {
    for game in endings(8, 18).take(1) {
        let solve = |engine: &mut OthelloEngine, threads, report: &mut dyn FnMut(&Analysis)| {
            engine.search(&job(&game, Purpose::Analyse, AMPLE, threads, 1), report).candidates[0].value
        };
        let mut iterations = Vec::new();
        let value = solve(&mut engine(&game), 1, &mut |analysis| {
            iterations.push((analysis.depth, analysis.candidates[0].value))
        });
        assert!(matches!(iterations.pop(), Some((18, Value::Exact(_)))));
        assert_eq!(iterations.last().unwrap().0, 18);
        assert!(iterations.iter().all(|(_, value)| matches!(value, Value::Lead(_))));

        // Weights of noise, trusted blindly, make wrong ProbCuts all the time.
        let reckless = Model { errors: ErrorModel([0.0; 8]), ..Model::from_file(noise(8)).unwrap() };
        assert_eq!(solve(&mut OthelloEngine::new(game.size(), 1 << 20, Some(reckless.into())), 2, &mut |_| {}), value);
    }
}

/// A narrow network whose weights depend on nothing but their place in the file.
fn noise(side: u8) -> WeightsFile {
    let size = Size::square(side);
    let small = |count: usize| (0..count as u64).map(|place| keys::mix(place) as i8 / 16);
    let bytes = small(CHANNELS * Patterns::new(size).feature_count()).map(|weight| weight as u8).collect();
    let numbers = small(8 + size.area() * OutputLayer::NUMBERS).map(|weight| f32::from(weight) / 4.0).collect();
    WeightsFile { kind: "othello-network".to_owned(), size, numbers, bytes }
}

/// A selective iteration leaves in the table, as exact, whatever it found without a ProbCut.
#[test]
fn what_a_selective_search_passes_on_as_exact_is_so() {
    let model = |deviation| {
        let errors = ErrorModel([deviation, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        Arc::new(Model { errors, ..Model::from_file(noise(6)).unwrap() })
    };
    let [never_cuts, reckless @ ..] = [36.0, 1.0, 4.0].map(model);
    for game in endings(6, 18).take(25) {
        let solve = |model: &Arc<Model>, threads| {
            let mut engine = OthelloEngine::new(game.size(), 1 << 20, Some(Arc::clone(model)));
            engine.search(&job(&game, Purpose::Solve, AMPLE, threads, 1), &mut |_| {}).candidates[0].value
        };
        assert_eq!([solve(&reckless[0], 1), solve(&reckless[1], 2)], [solve(&never_cuts, 1); 2]);
    }
}

#[test]
fn nothing_is_searched_to_learn_that_no_margin_beats_a_wipe_out() {
    for game in endings(8, 12).take(5) {
        let mut solver = Solver::new(Small::new(Portable, game.size()));
        assert!(solver.solve(board(&game).discs(), 12, 64) <= 64 && solver.nodes <= 2, "{}", solver.nodes);
    }
}

#[test]
fn incremental_pattern_indices_equal_those_read_from_the_board() {
    for size in [6, 8].map(Size::square) {
        let patterns = Patterns::new(size).digits;
        let geometry = Small::new(Portable, size);
        for game in (2..30).flat_map(|empties| endings(size.width() as u8, empties).take(2)) {
            let discs = board(&game).discs();
            assert_eq!(patterns.of(discs).passed(), patterns.of(discs.passed()));
            for (square, flips) in geometry.moves(discs).indices().map(|square| (square, geometry.flips(discs, square)))
            {
                let played = patterns.played(&patterns.of(discs), square, flips);
                assert_eq!(played, patterns.of(discs.played(square, flips)));
            }
        }
    }
}

#[test]
fn the_narrow_network_equals_its_formula() {
    for side in [6, 8] {
        let model = Model::from_file(noise(side)).unwrap();
        let geometry = Small::new(Portable, Size::square(side));
        let Weights::Network(network) = &model.weights else { unreachable!() };
        for (empties, game) in (1..30).map(|empties| (empties, endings(side, empties).next().unwrap())) {
            let discs = board(&game).discs();
            let layer = network.output_layers[empties];
            let mobility = [discs, discs.passed()].map(|discs| geometry.moves(discs).count());
            let features = places(&network.patterns.digits.of(discs), mobility)
                .map(|place| network.patterns.feature_numbers()[place as usize]);
            let worth = |channel: usize| {
                let weights = features.map(|feature| {
                    f32::from(network.embeddings[CHANNELS * feature as usize + channel] as i8) / EMBEDDING_ONE
                });
                let sum = layer.bias[channel] + weights.iter().sum::<f32>();
                layer.linear[channel] * sum + layer.relu[channel] * sum.max(0.0)
            };
            assert_eq!(model.evaluate(&board(&game)), ((0..CHANNELS).map(worth).sum::<f32>() * DISC as f32) as i32);
        }
    }
}

#[test]
fn mirrored_positions_have_one_value() {
    let files = [noise(6), noise(8), nnue::tests::noise(6, 2), nnue::tests::noise(8, 2)];
    let models = files.map(|file| Model::from_file(file).unwrap().into());
    for model in models.into_iter().chain([Model::embedded(Size::square(12))]) {
        for game in endings(model.size.width() as u8, 15).take(5) {
            let values: HashSet<_> = Symmetry::all(game.size())
                .map(|symmetry| {
                    let stones = game.stones().map(|(color, point)| (color, symmetry.apply(point))).collect();
                    model.evaluate(&Board::new(game.size(), &rules::Setup::new(stones, game.to_move())))
                })
                .collect();
            assert_eq!(values.len(), 1);
        }
    }
}

/// If this fails, files that users have trained no longer mean what they did.
#[test]
fn version_1_of_the_weights_keeps_its_meaning() {
    let terms =
        WeightsFile::decode(Cow::Borrowed(include_bytes!("../../../tests/data/training/terms-1.weights"))).unwrap();
    let values = [noise(6), noise(8), terms].map(|file| {
        let model = Model::from_file(WeightsFile::decode(file.encode().into()).unwrap()).unwrap();
        assert_eq!(model.to_file(), file);
        [9, 22].map(|empties| model.evaluate(&board(&endings(file.size.width() as u8, empties).next().unwrap())))
    });
    assert_eq!(values, [[-169, -72], [-252, 43], [-218, 755]]);
}

#[test]
fn damaged_weights_are_refused_with_the_cause() {
    let file = Model::untrained(Size::square(12)).to_file();
    let refusal = |bytes: Vec<u8>| WeightsFile::decode(bytes.into()).and_then(Model::from_file).err().unwrap();
    let whole = file.encode();
    let damaged = [
        (b"(;GM[2])".to_vec(), "it is not a papan-weights file"),
        ([b"papan-weights 2", &whole[15..]].concat(), "it has version '2', and this papan reads 1"),
        (whole[..whole.len() - 1].to_vec(), "it has 543 bytes of weights instead of 544"),
        ([&whole[..whole.len() - 1], b"x"].concat(), "its weights do not match their checksum"),
        (WeightsFile { numbers: vec![f32::NAN; 136], ..file.clone() }.encode(), "it has a weight of NaN"),
        (
            WeightsFile { size: Size::square(8), ..noise(6) }.encode(),
            "it does not hold the weights that othello-network on 8x8 need",
        ),
    ];
    for (bytes, cause) in damaged {
        assert_eq!(refusal(bytes).to_string(), cause);
    }
}

#[test]
fn the_embedded_weights_foresee_the_result_better_than_the_heuristic_ones() {
    for (side, percent) in [(6, 70), (8, 70), (10, 95)] {
        let size = Size::square(side);
        let games: Vec<_> = endings(side, 8).take(60).map(|game| (board(&game), DISC * true_margin(&game))).collect();
        let error =
            |model: &Model| games.iter().map(|(board, margin)| (model.evaluate(board) - margin).abs()).sum::<i32>();
        let (trained, heuristic) = (error(&Model::embedded(size)), error(&Model::untrained(size)));
        assert!(100 * trained < percent * heuristic, "{size}: {trained} against {heuristic}");
    }
}

#[test]
fn the_book_varies_its_moves_and_gives_way_to_a_limit() {
    let start = game("othello 8", "");
    let choose = |limits, seed| {
        // A node limit would turn the book off, so a clock ends the search if the book has no move.
        let limits = Limits { time: Some(Allowance::fixed(Duration::from_millis(100))), ..limits };
        let budget = Budget::new(limits, TimeSource::ticking(Duration::from_millis(1)), Duration::ZERO);
        let job = Job { budget, ..job(&start, Purpose::Play, limits, 1, seed) };
        engine(&start).search(&job, &mut |_| {}).candidates.remove(0)
    };
    let first_moves: HashSet<Move> = (0..30).map(|seed| choose(Limits::default(), seed).mv).collect();
    assert_eq!(first_moves.len(), 4);
    assert_eq!(choose(Limits::default(), 1).detail, "book");
    assert_eq!(choose(Limits { depth: Some(2), ..Limits::default() }, 1).detail, "");
}

#[test]
fn a_player_who_grabs_discs_does_not_wipe_it_out() {
    for (side, seed) in [6, 8, 10, 12].into_iter().flat_map(|side| (0..6).map(move |seed| (side, seed))) {
        let mut game = random_game(rules(&format!("othello {side}")), 4, seed);
        let greedy = Method::Greedy.engine(game.rules(), &Resources::default());
        let mut players = [Box::new(engine(&game)), greedy];
        while game.outcome().is_none() && game.history().len() < 60 {
            let color = game.to_move();
            let limits = Limits { nodes: Some(3000), ..Limits::default() };
            let player = &mut players[(color as usize + seed as usize) % 2];
            let analysis = player.search(&job(&game, Purpose::Play, limits, 1, seed), &mut |_| {});
            game.play(color, analysis.candidates[0].mv).unwrap();
        }
        let winner = game.outcome().and_then(|outcome| outcome.winner());
        assert!(winner.is_none_or(|winner| winner as usize == seed as usize % 2), "{side}x{side}, seed {seed}");
    }
}
