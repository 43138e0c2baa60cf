//! Static analysis of a position: the chains and their tactical status, the groups and their eyes, and influence.

use crate::engine::go::board::Board;
use crate::engine::go::board::tactics::{PointList, is_nakade_shape};
use crate::grid::{ByColor, Cell, Color, Point, PointMap, Size};
use crate::rules::Position;
use crate::rules::go::{self, Region, regions};

/// The distance of a point that no stone can reach.
pub const FAR: u8 = u8::MAX;

/// What short reading says of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TacticalStatus {
    Free,
    /// In atari, with the opponent to move.
    Taken,
    /// With two liberties and the opponent to move, who has a ladder.
    Laddered,
    /// In atari and to move, but every escape fails.
    PastSaving,
    /// In atari and to move, so its owner must answer.
    MustRun,
    /// It shares its last liberties with an enemy, and whoever fills one is captured.
    Seki,
}

impl TacticalStatus {
    pub fn is_lost(self) -> bool {
        matches!(self, TacticalStatus::Taken | TacticalStatus::Laddered | TacticalStatus::PastSaving)
    }
}

pub struct Chain {
    pub color: Color,
    pub stones: Vec<Point>,
    pub liberties: Vec<Point>,
    pub status: TacticalStatus,
    /// The index of the chain that stands for its group.
    pub group: usize,
}

/// Chains that cannot be cut apart.
pub struct Group {
    pub color: Color,
    pub stones: usize,
    pub eyes: usize,
    /// Its liberties, and half of the empty points beyond them.
    pub room: usize,
}

impl Group {
    /// The chance in eighths that it dies.
    pub fn danger(&self) -> usize {
        if self.eyes >= 2 { 0 } else { 7usize.saturating_sub(self.room + self.eyes) }
    }
}

pub struct StaticAnalysis {
    pub size: Size,
    pub cells: PointMap<Cell>,
    pub chains: Vec<Chain>,
    /// For each stone, the index of its chain.
    chain_at: PointMap<u16>,
    /// Without the chains that are lost or in seki.
    pub groups: Vec<Group>,
    /// Steps from a player's nearest living stone, through points that hold no living stone.
    pub distance: ByColor<PointMap<u8>>,
}

impl StaticAnalysis {
    pub fn of(position: &go::Board) -> StaticAnalysis {
        let size = position.size();
        let cells = position.cells().clone();
        let board = Board::from(position);
        let (spaces, chains): (Vec<Region>, Vec<Region>) =
            regions(&cells, size).into_iter().partition(|region| region.cell == Cell::Empty);
        let mut chain_at = PointMap::filled(0);
        let chain = |(index, region): (usize, Region)| {
            region.points.iter().for_each(|&stone| chain_at[stone] = index as u16);
            let liberties = region.border(&cells, Cell::Empty);
            let status = tactical_status(&board, region.points[0]);
            Some(Chain { color: region.cell.stone()?, stones: region.points, liberties, status, group: index })
        };
        let chains = chains.into_iter().enumerate().filter_map(chain).collect();
        let mut analysis = StaticAnalysis {
            size,
            cells,
            chains,
            chain_at,
            groups: Vec::new(),
            distance: ByColor::from_fn(|_| PointMap::filled(FAR)),
        };
        let eyes = analysis.link_chains(&spaces);
        let alive = analysis.form_groups(&eyes);
        analysis.measure_distances(&alive);
        analysis
    }

    /// The distinct chains of one colour next to some points.
    pub fn chains_around(&self, points: &[Point], color: Color) -> Vec<usize> {
        let stones =
            points.iter().flat_map(|point| point.neighbours()).filter(|&next| self.cells[next] == color.into());
        let mut chains: Vec<usize> = stones.map(|stone| self.chain_at[stone].into()).collect();
        chains.sort_unstable();
        chains.dedup();
        chains
    }

    fn join(&mut self, a: usize, b: usize) {
        let (old, new) = (self.chains[b].group, self.chains[a].group);
        self.chains.iter_mut().filter(|chain| chain.group == old).for_each(|chain| chain.group = new);
    }

    /// Joins chains that share two liberties or an eye. Returns each eye space as one of its chains and its eyes.
    fn link_chains(&mut self, spaces: &[Region]) -> Vec<(usize, usize)> {
        for a in 0..self.chains.len() {
            for b in self.chains_around(&self.chains[a].liberties, self.chains[a].color).into_iter().filter(|&b| b > a)
            {
                if self.chains[a].liberties.iter().filter(|liberty| self.chains[b].liberties.contains(liberty)).count()
                    >= 2
                {
                    self.join(a, b);
                }
            }
        }
        let mut eyes = Vec::new();
        let area = self.size.area();
        for space in spaces.iter().filter(|space| 2 * space.points.len() <= area) {
            for color in Color::BOTH {
                if !space.touches(&self.cells, (!color).into()) && !self.is_false_eye(&space.points, color) {
                    let walls = self.chains_around(&space.points, color);
                    walls.iter().for_each(|&wall| self.join(walls[0], wall));
                    eyes.push((
                        walls[0],
                        if space.points.len() <= 6 && is_nakade_shape(&space.points) { 1 } else { 2 },
                    ));
                }
            }
        }
        eyes
    }

    fn is_false_eye(&self, space: &[Point], color: Color) -> bool {
        let corners =
            |cell: Cell| space[0].diagonals().into_iter().filter(|&corner| self.cells[corner] == cell).count();
        space.len() == 1 && corners((!color).into()) + corners(Cell::Edge).min(1) >= 2
    }

    /// Returns for each chain whether it is likely to live.
    fn form_groups(&mut self, eyes: &[(usize, usize)]) -> Vec<bool> {
        let mut alive: Vec<bool> = self.chains.iter().map(|chain| !chain.status.is_lost()).collect();
        for leader in (0..self.chains.len()).filter(|&index| self.chains[index].group == index) {
            let is_member = |chain: &Chain| {
                chain.group == leader && matches!(chain.status, TacticalStatus::Free | TacticalStatus::MustRun)
            };
            let members = || self.chains.iter().filter(|chain| is_member(chain));
            let mut reach: Vec<Point> = members().flat_map(|chain| chain.liberties.iter().copied()).collect();
            let distinct = |points: &mut Vec<Point>| {
                points.sort_unstable();
                points.dedup();
                points.len()
            };
            let liberties = distinct(&mut reach);
            reach.extend(
                reach.clone().into_iter().flat_map(Point::neighbours).filter(|&next| self.cells[next] == Cell::Empty),
            );
            let group = Group {
                color: self.chains[leader].color,
                stones: members().map(|chain| chain.stones.len()).sum(),
                eyes: eyes
                    .iter()
                    .filter(|&&(wall, _)| self.chains[wall].group == leader)
                    .map(|&(_, count)| count)
                    .sum(),
                room: (liberties + distinct(&mut reach)) / 2,
            };
            self.chains
                .iter()
                .zip(&mut alive)
                .for_each(|(chain, alive)| *alive &= !is_member(chain) || group.danger() <= 4);
            self.groups.extend((group.stones > 0).then_some(group));
        }
        alive
    }

    fn measure_distances(&mut self, alive: &[bool]) {
        let is_open = |point: Point| match self.cells[point] {
            Cell::Empty => true,
            Cell::Edge => false,
            _ => !alive[usize::from(self.chain_at[point])],
        };
        for color in Color::BOTH {
            let living = self.chains.iter().zip(alive).filter(|(chain, alive)| chain.color == color && **alive);
            let mut queue: Vec<Point> = living.flat_map(|(chain, _)| chain.stones.iter().copied()).collect();
            let distance = &mut self.distance[color];
            let mut done = 0;
            queue.iter().for_each(|&stone| distance[stone] = 0);
            while let Some(&point) = queue.get(done) {
                for next in point.neighbours() {
                    if distance[next] == FAR && is_open(next) {
                        distance[next] = (distance[point] + 1).min(FAR - 2);
                        queue.push(next);
                    }
                }
                done += 1;
            }
        }
    }
}

fn tactical_status(board: &Board, stone: Point) -> TacticalStatus {
    let to_move = board.cell(stone) == board.own();
    if board.liberties(stone).in_atari() {
        if !to_move {
            return if board.is_legal(board.liberties(stone).last()) {
                TacticalStatus::Taken
            } else {
                TacticalStatus::Free
            };
        }
        let mut rescues = PointList::EMPTY;
        board.add_rescues(stone, &mut rescues);
        let works = |&rescue: &Point| rescue != board.liberties(stone).last() || !board.runs_into_ladder(rescue);
        return if rescues.iter().any(works) { TacticalStatus::MustRun } else { TacticalStatus::PastSaving };
    }
    let Some(liberties) = board.two_liberties(stone) else { return TacticalStatus::Free };
    // A chain of two stones or fewer can be given up to kill, so only a larger one makes a seki.
    let is_locked_with = |other: Point| {
        let same_liberties =
            board.two_liberties(other).is_some_and(|theirs| theirs.iter().all(|point| liberties.contains(point)));
        board.cell(other) != board.cell(stone)
            && board.chain_size(other).min(board.chain_size(stone)) >= 3
            && same_liberties
    };
    let rivals = liberties[0].neighbours().into_iter().filter(|&next| board.cell(next).stone().is_some());
    if liberties.iter().all(|&liberty| board.empty_neighbours(liberty) == 0) && rivals.clone().any(is_locked_with) {
        TacticalStatus::Seki
    } else if !to_move && liberties.iter().any(|&atari| board.starts_ladder(stone, atari)) {
        TacticalStatus::Laddered
    } else {
        TacticalStatus::Free
    }
}
