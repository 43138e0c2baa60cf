//! The solver against its slow twin, on random regions.

use super::exhaustive::Graph;
use super::goal::Goal;
use super::region::Problem;
use super::solver::{Grade, with_solver};
use super::table::Table;
use crate::grid::{Color, Point, PointMap, Size, Symmetry};
use crate::random::Random;
use crate::rules::go::{self, RuleParts, RuleSet};
use crate::rules::{Position, Setup};
use crate::search::{Budget, Limits};

const SIZE: Size = Size::square(8);
const MOST_POSITIONS: usize = 12_000;

/// A random region in a board full of two pass-alive walls, with a black target, after a random move that may be the
/// taking of a ko.
fn random_position(random: &mut Random) -> Option<(Setup, Point, Point)> {
    let mut stones = PointMap::filled(Some(Color::White));
    let black_wall = 6 - random.below(3) / 2;
    SIZE.points().filter(|point| point.row() >= black_wall).for_each(|point| stones[point] = Some(Color::Black));
    [(0, 7), (2, 7), (7, 0), (7, 2)].into_iter().for_each(|(column, row)| stones[Point::at(column, row)] = None);

    let mut region = vec![Point::at(random.below(3), random.below(3))];
    let area = 8 + random.below(12);
    while region.len() < area {
        let next = random.pick(&region)?.neighbours()[random.below(4)];
        if next.column() < 6 && next.row() < 5 && !region.contains(&next) {
            region.push(next);
        }
    }
    // A target along the border leaves an eye space, as real groups do.
    let is_outer = |point: &Point| point.neighbours().iter().any(|next| SIZE.contains(*next) && !region.contains(next));
    let share_outside = 55 + random.below(45);
    for point in &region {
        let is_black = random.percent(if is_outer(point) { share_outside } else { 12 });
        stones[*point] = if is_black { Some(Color::Black) } else { random.percent(25).then_some(Color::White) };
    }
    let [black, empty] = [Some(Color::Black), None]
        .map(|wanted| region.iter().copied().filter(|&point| stones[point] == wanted).collect::<Vec<_>>());
    let stones = SIZE.points().filter_map(|point| Some((stones[point]?, point))).collect();
    let first = random.pick(&[Color::Black, Color::White])?;
    Some((Setup::new(stones, first), random.pick(&black)?, random.pick(&empty)?))
}

fn after(setup: &Setup, rule_set: RuleParts, mv: Point) -> Option<go::Board> {
    let mut position = go::Board::new(SIZE, rule_set, 0.0, setup).ok()?;
    position.judge(setup.to_move, mv.into()).ok()?;
    position.play(mv.into());
    Some(position)
}

/// With the attacker first, and with the defender.
fn grades(problem: &Problem) -> [Grade; 2] {
    let budget = Budget::starting_now(Limits { nodes: Some(5_000_000), ..Limits::default() });
    with_solver(problem, &mut Table::new(1 << 18), &mut budget.meter(1024), None, |solver| {
        [!problem.defender, problem.defender].map(|first| {
            let mut grade = Grade::new(first);
            grade.refine(solver, u64::MAX).expect("a small problem is solved");
            grade
        })
    })
}

/// Returns how often each number of goals came up.
fn check_regions(count: usize, seed: u64) -> [usize; 5] {
    let mut random = Random::new(seed);
    let mut found = [0; 5];
    let mut checked = 0;
    while checked < count {
        let Some((setup, target, mv)) = random_position(&mut random) else { continue };
        let rule_set = [RuleSet::Chinese, RuleSet::Japanese, RuleSet::NewZealand][checked % 3].parts();
        let Some(position) = after(&setup, rule_set, mv) else { continue };
        let Some(problem) = Problem::enclosed(&position, target) else { continue };
        let Some(graph) =
            (3..=7).contains(&problem.empty_points()).then(|| Graph::new(&problem, MOST_POSITIONS)).flatten()
        else {
            continue;
        };
        let case = format!("{target} after {mv} under {rule_set:?} in {setup:?}");
        let solved = grades(&problem);
        for goal in Goal::ALL {
            let reached = graph.reached(goal);
            for (side, (grade, moves)) in solved.iter().zip(graph.winning_moves(goal)).enumerate() {
                assert_eq!(grade.bounds.reaches(goal), Some(reached[side]), "{goal:?}, {grade:?}: {case}");
                let is_deciding = goal as u8 == grade.bounds.least + u8::from(side == 0);
                let is_wrong = grade.mv.is_some_and(|mv| is_deciding && !moves.is_empty() && !moves.contains(&mv));
                assert!(!is_wrong, "{goal:?}, {grade:?}, not {moves:?}: {case}");
            }
        }
        for symmetry in Symmetry::all(SIZE) {
            for swaps in [false, true] {
                let paint = |color: Color| if swaps { !color } else { color };
                let stones = setup.stones.iter().map(|&(color, point)| (paint(color), symmetry.apply(point)));
                let setup = Setup::new(stones.collect(), paint(setup.to_move));
                let position = after(&setup, rule_set, symmetry.apply(mv)).unwrap();
                let turned = grades(&Problem::enclosed(&position, symmetry.apply(target)).unwrap());
                assert_eq!(turned.map(|grade| grade.bounds), solved.map(|grade| grade.bounds), "{case}");
            }
        }
        solved.iter().for_each(|grade| found[usize::from(grade.bounds.least)] += 1);
        checked += 1;
    }
    found
}

#[test]
fn the_solver_agrees_with_exhaustive_search_and_under_every_symmetry() {
    let found = check_regions(200, 1);
    assert!(found.iter().all(|&count| count > 0), "{found:?}");
}

#[test]
#[ignore = "takes minutes"]
fn it_does_so_on_thousands_of_regions() {
    let regions = std::env::var("PAPAN_REGIONS").map_or(1500, |text| text.parse().expect("a number of regions"));
    let found = check_regions(regions, 2);
    println!("dead, ko for the attacker, ko for the defender, seki, alive: {found:?}");
    assert!(found.iter().all(|&count| count > regions / 1000), "{found:?}");
}
