use super::{Discs, Geometry, Kernel, Layout, Portable, Small, with_geometry, with_kernel};
use crate::grid::Color::{Black, White};
use crate::grid::{Bits, Cell, Point, PointMap, Size, Step, Symmetry};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::testing::{game, mv};
use crate::rules::{Board, IllegalMove};

/// Black's flips, found by walking from square to square.
fn walked_flips(cells: &PointMap<Cell>, point: Point) -> Vec<Point> {
    let mut flips = Vec::new();
    for step in Step::SIDES.into_iter().chain(Step::CORNERS) {
        let run: Vec<Point> = (1..).map(|n| point + step * n).take_while(|&next| cells[next] == Cell::White).collect();
        if cells[point + step * (run.len() as i32 + 1)] == Cell::Black {
            flips.extend(run);
        }
    }
    flips
}

fn agrees_with_walking<G: Geometry>(geometry: G, size: Size, random: &mut Random) {
    let mut cells = PointMap::empty_board(size);
    let white_share = 30 + random.below(65);
    for point in size.points() {
        if random.percent(80) {
            cells[point] = if random.percent(white_share) { Cell::White } else { Cell::Black };
        }
    }
    let layout = geometry.layout();
    let bits = |points: Vec<Point>| points.iter().fold(G::Bits::EMPTY, |all, &p| all | G::Bits::bit(layout.square(p)));
    let holding = |cell| size.points().filter(|&point| cells[point] == cell).collect::<Vec<_>>();
    let discs = Discs { own: bits(holding(Cell::Black)), other: bits(holding(Cell::White)) };

    let mut moves = holding(Cell::Empty);
    for &point in &moves {
        assert_eq!(geometry.flips(discs, layout.square(point)), bits(walked_flips(&cells, point)), "{size} {point}");
    }
    moves.retain(|&point| !walked_flips(&cells, point).is_empty());
    assert_eq!(geometry.moves(discs), bits(moves), "{size}");

    let last = random.pick(&layout.all.indices().collect::<Vec<_>>()).unwrap();
    let full = layout.all & !discs.other;
    let all_but_last = Discs { own: full & !G::Bits::bit(last), other: discs.other & !G::Bits::bit(last) };
    assert_eq!(geometry.last_flips(all_but_last, last), geometry.flips(all_but_last, last).count());
}

#[test]
fn every_kernel_and_size_agrees_with_walking_the_board() {
    let mut random = Random::new(7);
    for simd in Simd::each() {
        for size in (4..=24).step_by(2).map(Size::square) {
            for _ in 0..if size.width() <= 8 { 2000 } else { 20 } {
                with_geometry!(size, simd, geometry => agrees_with_walking(geometry, size, &mut random));
            }
        }
    }
}

#[test]
fn every_kernel_agrees_with_the_portable_one() {
    let mut random = Random::new(3);
    for layout in [4, 6, 8].map(|side| Layout::<u64>::new(Size::square(side))).iter().cycle().take(3000) {
        let filled = (random.bits() | random.bits() | random.bits()) & layout.all;
        let own = filled & (random.bits() | random.bits());
        let discs = Discs { own, other: filled ^ own };
        for simd in Simd::each() {
            with_kernel!(simd, kernel => {
                assert_eq!(kernel.stable(layout, discs, 0, 6), Portable.stable(layout, discs, 0, 6));
                for discs in [discs, discs.passed()] {
                    assert_eq!(kernel.moves(discs), Portable.moves(discs));
                    for square in layout.empty(discs).indices() {
                        assert_eq!(kernel.flips(discs, square), Portable.flips(discs, square));
                    }
                }
            });
        }
    }
}

#[test]
fn discs_that_no_filling_of_their_edge_can_flip_are_stable() {
    let size = Size::square(8);
    let geometry = Small::new(Portable, size);
    for symmetry in Symmetry::all(size) {
        let bits = |names: &str| {
            names.split(' ').map(|name| 1 << geometry.layout().square(symmetry.apply(name.parse().unwrap()))).sum()
        };
        // G1 can flip E1 and F1, but nothing on the far side of D1.
        let discs = Discs::<u64> { own: bits("b1 d1"), other: bits("a1 c1 e1 f1 h1") };
        assert_eq!(geometry.stable(discs), bits("b1 d1"));
        assert_eq!(geometry.stable(discs.passed()), bits("a1 c1 h1"));
    }
}

#[test]
fn stable_discs_never_flip_and_on_a_full_board_all_are_stable() {
    let mut random = Random::new(1);
    let mut full_boards = 0;
    for side in [4, 6, 8, 10].into_iter().cycle().take(200) {
        let Board::Othello(board) = game(&format!("othello {side}"), "").board().clone() else { unreachable!() };
        with_geometry!(Size::square(side), Simd::detected(), geometry => {
            let mut discs = board.discs();
            let mut stable = Discs { own: geometry.stable(discs), other: geometry.stable(discs.passed()) };
            let mut plies = 0;
            while (geometry.moves(discs) | geometry.moves(discs.passed())).any() {
                plies += 1;
                assert!(plies < 2 * geometry.layout().squares(), "the game does not end");
                let square = random.pick(&geometry.moves(discs).indices().collect::<Vec<_>>());
                discs = square.map_or(discs.passed(), |square| discs.played(square, geometry.flips(discs, square)));
                assert_eq!((stable.other & discs.own, stable.own & discs.other), (stable.other, stable.own));
                stable = Discs { own: geometry.stable(discs), other: geometry.stable(discs.passed()) };
            }
            if !geometry.layout().empty(discs).any() {
                assert_eq!(stable, discs);
                full_boards += 1;
            }
        });
    }
    assert!(full_boards > 50, "{full_boards}");
}

const BLACK_MUST_PASS: &str = "d3 c3 b3 b2 f5 a3 a1 c1";

#[test]
fn a_forced_pass_may_be_sent_or_left_out() {
    let left_out = game("othello 8", BLACK_MUST_PASS);
    let sent = game("othello 8", &format!("{BLACK_MUST_PASS} b:pass"));
    assert_eq!((left_out.to_move(), sent.to_move()), (White, White));
    assert_eq!(left_out.legal_moves(), sent.legal_moves());
    assert_eq!(sent.judge(Black, mv("pass")), Err(IllegalMove::OutOfTurn));
    assert_eq!(left_out.judge(White, mv("pass")), Err(IllegalMove::MustMove));
}

#[test]
fn undo_takes_a_left_out_pass_with_the_disc_before_it() {
    let mut game = game("othello 8", &format!("{BLACK_MUST_PASS} w:e3"));
    game.undo();
    assert_eq!(game.to_move(), White);
    assert_eq!(game.undo().unwrap().mv, mv("c1"));
    assert_eq!(game.to_move(), White);
}

#[test]
fn empty_squares_go_to_the_winner() {
    let mut game = game("othello 8", "d3 c3 b3 d2 e1 d6 d7 e3 f4");
    assert_eq!(game.outcome().unwrap().to_string(), "B+64");
    assert_eq!(game.play(White, mv("a1")), Err(IllegalMove::GameOver));
    assert_eq!(game.play(White, mv("pass")), Ok(()));
}

#[test]
fn moves_out_of_turn_or_without_flips_are_illegal() {
    let start = game("othello 8", "");
    assert_eq!(start.judge(White, mv("e3")), Err(IllegalMove::OutOfTurn));
    assert_eq!(start.judge(Black, mv("d6")), Err(IllegalMove::NoFlips));
    assert_eq!(start.legal_moves(), ["d3", "c4", "f5", "e6"].map(mv));
}
