//! Renju's forbidden points, after the international rules of the RIF.

use super::Run;
use crate::grid::{Cell, Color, Point, PointMap, Step};

/// Whether Black may not play on this empty point.
pub fn is_forbidden(cells: &PointMap<Cell>, point: Point) -> bool {
    has_enough_company(cells, point) && forbidden(&mut cells.clone(), point)
}

/// Every forbidden shape needs at least four other black stones within reach. Most points fail this quick test.
fn has_enough_company(cells: &PointMap<Cell>, point: Point) -> bool {
    let reachable = |step: Step| {
        let ray = (1..=5).map(move |distance| cells[point + step * distance]);
        ray.take_while(|cell| matches!(cell, Cell::Black | Cell::Empty)).filter(|&cell| cell == Cell::Black).count()
    };
    Step::LINES.into_iter().map(|line| reachable(line) + reachable(-line)).sum::<usize>() >= 4
}

/// The rule itself. It tries stones on `cells` and takes them off again.
fn forbidden(cells: &mut PointMap<Cell>, point: Point) -> bool {
    if makes_five(cells, point) {
        return false;
    }
    if Step::LINES.into_iter().any(|line| run(cells, point, line).length > 5) {
        return true;
    }
    with_stone(cells, point, |cells| {
        Step::LINES.into_iter().map(|line| fours(cells, point, line)).sum::<usize>() >= 2
            || Step::LINES.into_iter().filter(|&line| has_real_three(cells, point, line)).count() >= 2
    })
}

fn run(cells: &PointMap<Cell>, point: Point, line: Step) -> Run {
    Run::through(cells, Color::Black, point, line)
}

fn with_stone<T>(cells: &mut PointMap<Cell>, point: Point, look: impl FnOnce(&mut PointMap<Cell>) -> T) -> T {
    cells[point] = Cell::Black;
    let found = look(cells);
    cells[point] = Cell::Empty;
    found
}

fn makes_five(cells: &PointMap<Cell>, point: Point) -> bool {
    Step::LINES.into_iter().any(|line| run(cells, point, line).length == 5)
}

/// How many ends of a run would make it exactly five.
fn winning_ends(cells: &PointMap<Cell>, ends: [Point; 2], line: Step) -> usize {
    ends.into_iter().filter(|&end| cells[end] == Cell::Empty && run(cells, end, line).length == 5).count()
}

/// The fours through a stone on one line. `.XXXX.` is one four, while `X.XXX.X` is two.
fn fours(cells: &PointMap<Cell>, stone: Point, line: Step) -> usize {
    let Run { length, ends } = run(cells, stone, line);
    let winning = winning_ends(cells, ends, line);
    if length == 4 { winning.min(1) } else { winning }
}

/// Whether one more stone, which Black could really play, makes an open four through this one.
fn has_real_three(cells: &mut PointMap<Cell>, stone: Point, line: Step) -> bool {
    run(cells, stone, line).ends.into_iter().any(|next| {
        let opens_four = |cells: &mut PointMap<Cell>| {
            let four = run(cells, stone, line);
            four.length == 4 && winning_ends(cells, four.ends, line) == 2
        };
        cells[next] == Cell::Empty
            && with_stone(cells, next, opens_four)
            && !makes_five(cells, next)
            && !forbidden(cells, next)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Size;
    use crate::random::Random;
    use crate::rules::testing::point;

    fn h8_is_forbidden(black: &str, white: &str) -> bool {
        let mut cells = PointMap::empty_board(Size::square(15));
        black.split_whitespace().for_each(|name| cells[point(name)] = Cell::Black);
        white.split_whitespace().for_each(|name| cells[point(name)] = Cell::White);
        is_forbidden(&cells, point("h8"))
    }

    #[test]
    fn double_threes_double_fours_and_overlines_are_forbidden() {
        assert!(h8_is_forbidden("f8 g8 h6 h7", ""));
        assert!(h8_is_forbidden("e8 f8 g8 h5 h6 h7", "d8 h4"));
        assert!(h8_is_forbidden("e8 g8 j8 l8", ""), "two fours on one line");
        assert!(h8_is_forbidden("e8 f8 g8 j8 k8", ""));
    }

    #[test]
    fn five_and_four_three_are_allowed() {
        assert!(!h8_is_forbidden("d8 e8 f8 g8 h5 h6 h7 h9 h10", ""), "five outranks an overline");
        assert!(!h8_is_forbidden("e8 f8 g8 h6 h7", ""));
        assert!(!h8_is_forbidden("f8 g8 h6 h7", "e8"), "a blocked three");
    }

    #[test]
    fn a_three_that_can_only_grow_on_a_forbidden_point_is_no_three() {
        assert!(h8_is_forbidden("f8 g8 h6 h7", "d8"));
        assert!(!h8_is_forbidden("f8 g8 h6 h7 j10 j11 j12 j13 j9", "d8"), "J8 would be an overline");
    }

    #[test]
    fn the_quick_test_never_hides_a_forbidden_point() {
        let size = Size::square(9);
        let mut random = Random::new(1);
        let mut found = 0;
        for _ in 0..300 {
            let mut cells = PointMap::empty_board(size);
            size.points().filter(|_| random.percent(22)).for_each(|point| cells[point] = Cell::Black);
            for point in size.points().filter(|&point| cells[point] == Cell::Empty) {
                assert_eq!(is_forbidden(&cells, point), forbidden(&mut cells.clone(), point));
                found += usize::from(is_forbidden(&cells, point));
            }
        }
        assert!(found > 300);
    }
}
