//! A board that knows, for every empty point and both players, what a stone there would make.

use std::sync::Arc;

use super::rating::{Crossing, Rating, Ratings, Threat};
use super::shape::{Line, MARGIN, Shapes};
use crate::grid::{ByColor, Cell, Color, Point, PointMap, PointSet, Size, Step, keys};
use crate::rules::Position;
use crate::rules::line::{self, Goal, is_forbidden};
use crate::search::Score;

/// A point this close to a stone, along a line, is worth considering.
const NEAR: i32 = 3;

/// Sums over the empty points. Small enough that `undo` restores it from a copy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tally {
    threats: ByColor<[u16; Threat::COUNT]>,
    worth: ByColor<Score>,
    forcing: ByColor<PointSet>,
    empty: PointSet,
    near: PointSet,
    stones_key: u64,
}

#[derive(Clone)]
pub struct Board {
    size: Size,
    goal: Goal,
    shapes: Arc<Shapes>,
    ratings: ByColor<&'static Ratings>,
    to_move: Color,
    empties: usize,
    cells: PointMap<Cell>,
    /// By direction, then by the line's number.
    lines: [[Line; 64]; 4],
    crossings: PointMap<ByColor<Crossing>>,
    tally: Tally,
    /// The crossings that moves have overwritten.
    overwritten: Vec<(Point, ByColor<Crossing>)>,
    /// Each move, with the tally and the length of `overwritten` before it.
    past: Vec<(Point, Tally, usize)>,
}

/// The number of the line through a point in one of [`Step::LINES`], and the point's bit in it.
#[inline]
fn locate(point: Point, direction: usize) -> (usize, u32) {
    let (column, row) = (point.column(), point.row());
    let (number, place) =
        [(row, column), (column, row), (column + Size::MAX - row, column), (column + row, column)][direction];
    (number % 64, place as u32 + MARGIN)
}

impl Board {
    pub fn new(position: &line::Board, shapes: Arc<Shapes>) -> Board {
        let (size, goal) = (position.size(), position.goal());
        let mut board = Board {
            size,
            goal,
            shapes,
            ratings: ByColor::from_fn(|color| Ratings::get(goal.restricts(color))),
            to_move: position.to_move(),
            empties: 0,
            cells: position.cells().clone(),
            lines: [[ByColor([!0; 2]); 64]; 4],
            crossings: PointMap::filled(ByColor::default()),
            tally: Tally::default(),
            overwritten: Vec::new(),
            past: Vec::new(),
        };
        for point in size.points() {
            for color in Color::BOTH.into_iter().filter(|&color| position.stone(point) != Some(color)) {
                board.toggle(color, point);
            }
        }
        for point in size.points() {
            match position.stone(point) {
                Some(color) => board.note_stone(color, point),
                None => board.note_empty(point),
            }
        }
        board
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    pub fn to_move(&self) -> Color {
        self.to_move
    }

    pub fn empties(&self) -> usize {
        self.empties
    }

    pub fn key(&self) -> u64 {
        self.tally.stones_key ^ keys::turn(self.to_move)
    }

    #[inline]
    pub fn rating(&self, color: Color, point: Point) -> Rating {
        self.ratings[color].of(self.crossings[point][color])
    }

    /// On how many empty points a player could make this threat.
    #[inline]
    pub fn count(&self, color: Color, threat: Threat) -> usize {
        usize::from(self.tally.threats[color][threat as usize])
    }

    /// Whether nobody can win any more. In Renju, Black could still be left with only forbidden points.
    #[inline]
    pub fn is_drawn(&self) -> bool {
        let useless = Color::BOTH.into_iter().all(|color| self.count(color, Threat::Useless) == self.empties);
        useless && (self.empties == 0 || !self.goal.restricts(Color::Black))
    }

    /// The worth of all the empty points to a player.
    pub fn worth(&self, color: Color) -> Score {
        self.tally.worth[color]
    }

    pub fn empty_points(&self) -> PointSet {
        self.tally.empty
    }

    pub fn points_near_stones(&self) -> PointSet {
        self.tally.near.intersection(&self.tally.empty)
    }

    /// The points where a player would make a four or a five.
    pub fn forcing_points(&self, color: Color) -> PointSet {
        self.tally.forcing[color]
    }

    #[inline]
    pub fn allows(&self, color: Color, point: Point) -> bool {
        !(self.rating(color, point).doubtful && is_forbidden(&self.cells, point))
    }

    /// A point where the player may make this threat, which is a four or better.
    #[inline]
    pub fn find(&self, color: Color, threat: Threat) -> Option<Point> {
        if self.count(color, threat) == 0 {
            return None;
        }
        let mut points = self.forcing_points(color).points();
        points.find(|&point| self.rating(color, point).threat == threat && self.allows(color, point))
    }

    pub fn play(&mut self, point: Point) {
        let color = self.to_move;
        self.past.push((point, self.tally, self.overwritten.len()));
        self.cells[point] = color.into();
        self.toggle(color, point);
        self.note_stone(color, point);
        self.tally.empty.set(point, false);
        for player in Color::BOTH {
            self.tally_up(player, point, -1);
        }
        for direction in 0..4 {
            self.reshape_around(point, direction);
        }
        self.empties -= 1;
        self.to_move = !color;
    }

    pub fn undo(&mut self) {
        let Some(&(point, ref tally, overwritten)) = self.past.last() else { return };
        self.tally = *tally;
        self.past.pop();
        for (point, crossings) in self.overwritten.drain(overwritten..) {
            self.crossings[point] = crossings;
        }
        self.to_move = !self.to_move;
        self.empties += 1;
        self.cells[point] = Cell::Empty;
        self.toggle(self.to_move, point);
    }

    #[inline]
    fn toggle(&mut self, color: Color, point: Point) {
        for direction in 0..4 {
            let (number, bit) = locate(point, direction);
            self.lines[direction][number][color] ^= 1 << bit;
        }
    }

    /// `near` may take in points beyond the edge, but never wraps round to the far side: rows are 32 apart.
    #[inline]
    fn note_stone(&mut self, color: Color, point: Point) {
        self.tally.stones_key ^= keys::stone(color, point);
        for step in Step::LINES {
            (-NEAR..=NEAR).for_each(|distance| self.tally.near.insert(point + step * distance));
        }
    }

    fn note_empty(&mut self, point: Point) {
        self.empties += 1;
        self.tally.empty.insert(point);
        for color in Color::BOTH {
            for direction in 0..4 {
                let (number, bit) = locate(point, direction);
                let shape = self.shapes.shape(&self.lines[direction][number], color, bit);
                self.crossings[point][color] = self.crossings[point][color].with(direction, shape);
            }
            self.tally_up(color, point, 1);
        }
    }

    /// Adds a point's rating to the tally, or with a sign of -1 takes it out.
    #[inline]
    fn tally_up(&mut self, color: Color, point: Point, sign: i16) {
        let rating = self.rating(color, point);
        let count = &mut self.tally.threats[color][rating.threat as usize];
        *count = count.wrapping_add_signed(sign);
        self.tally.worth[color] += Score::from(sign) * Score::from(rating.worth);
        if rating.forcing {
            self.tally.forcing[color].set(point, sign > 0);
        }
    }

    /// Brings up to date the empty points that a new stone can affect along one line.
    #[inline]
    fn reshape_around(&mut self, stone: Point, direction: usize) {
        let (number, centre) = locate(stone, direction);
        let (line, reach) = (self.lines[direction][number], self.shapes.reach());
        let within_reach = (2u64 << (centre + reach).min(62)) - (1 << centre.saturating_sub(reach));
        for bit in crate::grid::Bits::indices(within_reach & !(line.0[0] | line.0[1])) {
            let point = stone + Step::LINES[direction] * (bit as i32 - centre as i32);
            let before = self.crossings[point];
            self.overwritten.push((point, before));
            for color in Color::BOTH {
                let after = before[color].with(direction, self.shapes.shape(&line, color, bit));
                if after != before[color] {
                    self.tally_up(color, point, -1);
                    self.crossings[point][color] = after;
                    self.tally_up(color, point, 1);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Move;
    use crate::random::Random;
    use crate::rules::{self, testing::game};

    /// The points where a player would win after playing on `point`, by the rules alone.
    fn wins_after(position: &line::Board, color: Color, point: Point) -> usize {
        let mut position = position.clone();
        position.set_to_move(color);
        position.play(point.into());
        position.size().points().filter(|&next| position.stone(next).is_none() && position.wins(color, next)).count()
    }

    fn check(board: &Board, position: &line::Board) {
        assert_eq!(board.tally, Board::new(position, Arc::clone(&board.shapes)).tally);
        for (color, point) in Color::BOTH.into_iter().flat_map(|c| board.empty_points().points().map(move |p| (c, p))) {
            let threat = board.rating(color, point).threat;
            assert_eq!(threat == Threat::Five, position.wins(color, point));
            assert_eq!(board.allows(color, point), !position.forbids(color, point));
            if board.count(color, Threat::Five) == 0 && board.allows(color, point) {
                let expected = [Threat::Four, Threat::OpenFour].iter().filter(|&&least| threat >= least).count();
                assert_eq!(wins_after(position, color, point).min(2), expected, "{color} {point}");
            }
        }
    }

    #[test]
    fn threats_agree_with_the_rules_through_play_and_undo() {
        let mut random = Random::new(3);
        let all = ["gomoku 9", "standard 11x7", "renju 9", "tictactoe 4", "tictactoe 25x3 7", "tictactoe 3x25 8"];
        for name in all.into_iter().cycle().take(36) {
            let rules::Board::Line(mut position) = game(name, "").board().clone() else { unreachable!() };
            let mut board = Board::new(&position, Arc::new(Shapes::new(position.goal())));
            // Mostly the strongest points for the mover, so that long shapes arise.
            let taste = |board: &Board, mv: &Move, luck: usize| {
                usize::from(board.rating(board.to_move, mv.point().unwrap()).worth.min(12)) + luck
            };
            while let Some(mv) = position.legal_moves().into_iter().max_by_key(|mv| taste(&board, mv, random.below(30)))
            {
                position.play(mv);
                board.play(mv.point().unwrap());
                check(&board, &position);
            }
            while !board.past.is_empty() {
                position.undo();
                board.undo();
                assert_eq!(board.tally, Board::new(&position, Arc::clone(&board.shapes)).tally);
            }
        }
    }
}
