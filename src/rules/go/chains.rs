//! Flood fill: chains of stones and regions of empty points.

use crate::grid::{Cell, Point, PointMap, Size};

/// Connected points that hold the same thing: a chain of one colour, or an empty region.
#[derive(Clone, Debug)]
pub struct Region {
    pub cell: Cell,
    pub points: Vec<Point>,
}

impl Region {
    /// The region around `start`. Its points are marked in `seen`.
    fn flood(cells: &PointMap<Cell>, start: Point, seen: &mut PointMap<bool>) -> Region {
        let mut region = Region { cell: cells[start], points: vec![start] };
        seen[start] = true;
        let mut done = 0;
        while let Some(&point) = region.points.get(done) {
            for next in point.neighbours() {
                if cells[next] == region.cell && !seen[next] {
                    seen[next] = true;
                    region.points.push(next);
                }
            }
            done += 1;
        }
        region
    }

    /// The points next to the region that hold `cell`, each once.
    pub fn border(&self, cells: &PointMap<Cell>, cell: Cell) -> Vec<Point> {
        let mut border: Vec<Point> = self.around().filter(|&point| cells[point] == cell).collect();
        border.sort_unstable();
        border.dedup();
        border
    }

    pub fn touches(&self, cells: &PointMap<Cell>, cell: Cell) -> bool {
        self.around().any(|point| cells[point] == cell)
    }

    /// The neighbours of every point of the region, with repeats.
    pub fn around(&self) -> impl Iterator<Item = Point> {
        self.points.iter().flat_map(|point| point.neighbours())
    }
}

/// Every chain and empty region of a board.
pub fn regions(cells: &PointMap<Cell>, size: Size) -> Vec<Region> {
    let mut seen = PointMap::filled(false);
    let mut regions = Vec::new();
    for point in size.points() {
        if !seen[point] {
            regions.push(Region::flood(cells, point, &mut seen));
        }
    }
    regions
}

/// The chain of `color` through `start`, if it has no liberty once the point `filled` is taken.
///
/// `start` counts as a stone of the chain even if it is still empty, so a move can be tried without playing it.
pub(super) fn smothered(cells: &PointMap<Cell>, color: Cell, start: Point, filled: Point) -> Option<Vec<Point>> {
    let breathes = |stone: Point| stone.neighbours().iter().any(|&next| cells[next] == Cell::Empty && next != filled);
    if breathes(start) {
        return None;
    }
    let mut chain = vec![start];
    let mut seen = PointMap::filled(false);
    seen[start] = true;
    let mut done = 0;
    while let Some(&stone) = chain.get(done) {
        for next in stone.neighbours() {
            if cells[next] == color && !seen[next] {
                if breathes(next) {
                    return None;
                }
                seen[next] = true;
                chain.push(next);
            }
        }
        done += 1;
    }
    Some(chain)
}
