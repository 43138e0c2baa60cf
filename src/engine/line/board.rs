//! A board with incremental threat detection: it knows, for every empty point and both players, what a stone there
//! would make.

use std::sync::Arc;

use super::crossing::{Crossing, Threats};
use super::kernel::Kernel;
use super::shape::Shapes;
use super::strip::Strip;
use crate::grid::{ByColor, Cell, Color, Point, PointMap, PointSet, Size, Step, keys};
use crate::rules::Position;
use crate::rules::line::{self, Goal, is_forbidden};

/// A stone that was played since the board was made. Evaluations are updated lazily from these.
#[derive(Clone, Copy, Debug)]
pub struct Played {
    pub point: Point,
    pub color: Color,
    /// The four strips through the point, before the stone.
    pub strips: [Strip; 4],
    /// The key of the stones, with this one.
    pub key: u64,
    present_before: ByColor<Threats>,
    /// Where its changes end.
    changes_end: usize,
}

/// What a stone did to one point.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub point: Point,
    pub before: ByColor<Crossing>,
    pub after: ByColor<Crossing>,
    threats_before: ByColor<Threats>,
}

#[derive(Clone)]
pub struct Board {
    size: Size,
    goal: Goal,
    kernel: Kernel,
    shapes: Arc<Shapes>,
    classes: ByColor<&'static [Threats; 1 << 16]>,
    to_move: Color,
    empties: usize,
    stones_key: u64,
    cells: PointMap<Cell>,
    /// The board's points and its stones, as for [`PointSet::from_rows`].
    point_rows: [u32; 32],
    stone_rows: [u32; 32],
    /// By direction, then by number.
    strips: [[Strip; 64]; 4],
    crossings: PointMap<ByColor<Crossing>>,
    threats: ByColor<PointMap<Threats>>,
    /// All the threats that each player could make somewhere.
    present: ByColor<Threats>,
    past: Vec<Played>,
    changes: Vec<Change>,
}

impl Board {
    pub fn new(position: &line::Board, shapes: Arc<Shapes>, kernel: Kernel) -> Board {
        let size = position.size();
        let goal = position.goal();
        let mut board = Board {
            size,
            goal,
            kernel,
            shapes,
            classes: ByColor::from_fn(|color| Threats::table(goal.restricts(color))),
            to_move: position.to_move(),
            empties: size.area(),
            stones_key: 0,
            cells: PointMap::empty_board(size),
            point_rows: [0; 32],
            stone_rows: [0; 32],
            strips: [[Strip::OFF_THE_BOARD; 64]; 4],
            crossings: PointMap::filled(ByColor::default()),
            threats: ByColor::from_fn(|_| PointMap::filled(Threats::NONE)),
            present: ByColor::default(),
            past: Vec::new(),
            changes: Vec::new(),
        };
        for point in size.points() {
            board.point_rows[point.index() / 32] |= 1 << (point.index() % 32);
            board.edit_strips(point, Strip::with_empty);
            position.stone(point).into_iter().for_each(|color| board.put(color, point));
        }
        for (point, direction) in board.empty_points().points().flat_map(|point| (0..4).map(move |line| (point, line)))
        {
            let (strip, place) = board.strip(point, direction);
            board.reshape(point, direction, strip, place);
        }
        board.changes.clear();
        board.update_present();
        board
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub fn to_move(&self) -> Color {
        self.to_move
    }

    pub fn empties(&self) -> usize {
        self.empties
    }

    #[inline]
    pub fn key(&self) -> u64 {
        self.stones_key ^ keys::turn(self.to_move)
    }

    /// The key that the position will have after a move.
    #[inline]
    pub fn key_after(&self, point: Point) -> u64 {
        self.stones_key ^ keys::stone(self.to_move, point) ^ keys::turn(!self.to_move)
    }

    #[inline]
    pub fn cell(&self, point: Point) -> Cell {
        self.cells[point]
    }

    #[inline]
    pub fn past(&self) -> &[Played] {
        &self.past
    }

    /// What the stone with this index in [`Board::past`] changed.
    pub fn changes(&self, index: usize) -> &[Change] {
        let start = index.checked_sub(1).map_or(0, |before| self.past[before].changes_end);
        &self.changes[start..self.past[index].changes_end]
    }

    /// The strip through a point, and the point's place in it.
    #[inline(always)]
    pub fn strip(&self, point: Point, direction: usize) -> (Strip, u32) {
        let (number, place) = Strip::locate(point, direction);
        (self.strips[direction][number], place)
    }

    #[inline(always)]
    pub fn crossings(&self, point: Point) -> ByColor<Crossing> {
        self.crossings[point]
    }

    #[inline(always)]
    pub fn threats(&self, color: Color, point: Point) -> Threats {
        self.threats[color][point]
    }

    #[inline(always)]
    pub fn present(&self, color: Color) -> Threats {
        self.present[color]
    }

    /// For each empty point that shares a line with `point`, the threats that would be left to `color` on `point`
    /// if the opponent played there.
    #[inline]
    pub fn after_blocks(&self, color: Color, point: Point, direction: usize) -> impl Iterator<Item = (Point, Threats)> {
        let (strip, centre) = self.strip(point, direction);
        strip.empties_near(centre, self.shapes.reach()).filter(move |&place| place != centre).map(move |place| {
            let shape = self.shapes.at(strip.with_stone(place, !color), centre)[color];
            let left = self.classes[color][self.crossings[point][color].with(direction, shape).index()];
            (point + Step::LINES[direction] * (place as i32 - centre as i32), left)
        })
    }

    /// The points where a player would make any of these threats.
    #[inline]
    pub fn points_with(&self, color: Color, wanted: Threats) -> PointSet {
        let mut rows = [0; 32];
        self.kernel.find(self.threats[color].rows(self.size), wanted, &mut rows[1..]);
        PointSet::from_rows(&rows)
    }

    pub fn empty_points(&self) -> PointSet {
        PointSet::from_rows(&std::array::from_fn(|row| self.point_rows[row] & !self.stone_rows[row]))
    }

    /// The empty points within two steps of a stone, or three along a line.
    #[inline]
    pub fn points_near_stones(&self) -> PointSet {
        // Three blank rows on each side spare the loops any test for the edge.
        let mut square = [0; 38];
        let mut star = [0; 38];
        let mut rows = [0; 32];
        for (row, &stones) in self.stone_rows.iter().enumerate() {
            square[row + 3] = stones | stones << 1 | stones << 2 | stones >> 1 | stones >> 2;
            star[row + 3] = stones | stones << 3 | stones >> 3;
        }
        for row in 0..32 {
            let close = square[row + 1] | square[row + 2] | square[row + 3] | square[row + 4] | square[row + 5];
            rows[row] =
                (close | star[row] | star[row + 3] | star[row + 6]) & self.point_rows[row] & !self.stone_rows[row];
        }
        PointSet::from_rows(&rows)
    }

    #[inline]
    pub fn allows(&self, color: Color, point: Point) -> bool {
        !(self.threats(color, point).has(Threats::MAYBE_FORBIDDEN) && is_forbidden(&self.cells, point))
    }

    pub fn play(&mut self, point: Point) {
        self.kernel.run(
            #[inline(always)]
            || {
                let color = self.to_move;
                let present_before = self.present;
                let strip = |direction| self.strip(point, direction).0;
                let strips = [strip(0), strip(1), strip(2), strip(3)];
                self.put(color, point);
                self.change(point, ByColor::default());
                self.reshape_around(point, 0);
                self.reshape_around(point, 1);
                self.reshape_around(point, 2);
                self.reshape_around(point, 3);
                self.update_present();
                let key = self.stones_key;
                let changes_end = self.changes.len();
                self.past.push(Played { point, color, strips, key, present_before, changes_end });
                self.to_move = !color;
            },
        );
    }

    /// A null move, which the rules do not allow but a proof may imagine. A second undoes the first.
    #[inline]
    pub fn null_move(&mut self) {
        self.to_move = !self.to_move;
    }

    pub fn undo(&mut self) {
        let Some(Played { point, color, present_before, .. }) = self.past.pop() else { return };
        let start = self.past.last().map_or(0, |before| before.changes_end);
        for &Change { point, before, threats_before, .. } in &self.changes[start..] {
            self.crossings[point] = before;
            self.threats.0[0][point] = threats_before.0[0];
            self.threats.0[1][point] = threats_before.0[1];
        }
        self.changes.truncate(start);
        self.edit_strips(point, Strip::with_empty);
        self.cells[point] = Cell::Empty;
        self.stone_rows[point.index() / 32] ^= 1 << (point.index() % 32);
        self.stones_key ^= keys::stone(color, point);
        self.empties += 1;
        self.to_move = color;
        self.present = present_before;
    }

    #[inline(always)]
    fn put(&mut self, color: Color, point: Point) {
        self.edit_strips(point, |strip, place| strip.with_stone(place, color));
        self.cells[point] = color.into();
        self.stone_rows[point.index() / 32] ^= 1 << (point.index() % 32);
        self.stones_key ^= keys::stone(color, point);
        self.empties -= 1;
    }

    #[inline(always)]
    fn edit_strips(&mut self, point: Point, edit: impl Fn(Strip, u32) -> Strip) {
        for direction in 0..4 {
            let (number, place) = Strip::locate(point, direction);
            self.strips[direction][number] = edit(self.strips[direction][number], place);
        }
    }

    /// Brings up to date the empty points that a new stone can affect along one line.
    #[inline(always)]
    fn reshape_around(&mut self, stone: Point, direction: usize) {
        let (strip, centre) = self.strip(stone, direction);
        for place in strip.empties_near(centre, self.shapes.reach()) {
            self.reshape(stone + Step::LINES[direction] * (place as i32 - centre as i32), direction, strip, place);
        }
    }

    #[inline(always)]
    fn reshape(&mut self, point: Point, direction: usize, strip: Strip, place: u32) {
        let ByColor(before) = self.crossings[point];
        let ByColor(shapes) = self.shapes.at(strip, place);
        self.change(point, ByColor([before[0].with(direction, shapes[0]), before[1].with(direction, shapes[1])]));
    }

    /// It does not ask whether anything differs: that branch would cost more than the work it saves.
    #[inline(always)]
    fn change(&mut self, point: Point, after: ByColor<Crossing>) {
        let threats_before = ByColor([self.threats.0[0][point], self.threats.0[1][point]]);
        self.changes.push(Change { point, before: self.crossings[point], after, threats_before });
        self.crossings[point] = after;
        for color in 0..2 {
            self.threats.0[color][point] = self.classes.0[color][after.0[color].index()];
        }
    }

    /// A row is one vector, so looking at the whole board is quicker than keeping counts.
    #[inline(always)]
    fn update_present(&mut self) {
        for color in 0..2 {
            self.present.0[color] = self.kernel.gather(self.threats.0[color].rows(self.size));
        }
    }
}
