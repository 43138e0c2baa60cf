//! Benson's algorithm (1976) for pass-alive chains and their territory, and the area counts that build on it.

use std::ops::Range;

use super::Board;
use super::tactics::PointList;
use crate::grid::{Cell, Color, Point, PointMap, PointSet};

/// Who has each point.
pub type Area = PointMap<Option<Color>>;

/// Connected points without a stone of the player.
struct Region {
    /// In a list of the points of all regions.
    points: Range<usize>,
    /// The player's chains that touch every point of it on which the opponent might have to play.
    vital_to: PointList,
    /// The points that touch none of the player's stones.
    inner_points: usize,
    has_enemy: bool,
    /// Whether every chain around it is pass-alive, as far as is known.
    is_sealed: bool,
}

/// The stones and territory that a player keeps even by passing for ever.
pub fn pass_alive_area(board: &Board, suicide: bool) -> Area {
    let mut area = PointMap::filled(None);
    for player in [Color::Black, Color::White] {
        mark(board, player, suicide, &mut area, &mut PointMap::filled(None));
    }
    area
}

/// The area count as the board stands, except that stones inside pass-alive territory are dead.
pub fn area(board: &Board, suicide: bool) -> Area {
    let mut area = PointMap::filled(None);
    let mut surrounded = PointMap::filled(None);
    for player in [Color::Black, Color::White] {
        mark(board, player, suicide, &mut area, &mut surrounded);
    }
    for point in board.size().points() {
        area[point] = area[point].or(surrounded[point]).or(board.cell(point).stone());
    }
    area
}

/// Leaves only its stones to an area that touches a neutral point or has a stone in atari. KataGo's networks take such
/// an area for a seki, where rules have a tax.
pub fn drop_eyes_of_seki(board: &Board, area: &mut Area) {
    let is_neutral = |point: Point| board.cell(point) == Cell::Empty && area[point].is_none();
    let is_in_atari = |point: Point| board.cell(point).stone() == area[point] && board.liberties(point).in_atari();
    let owned = board.size().points().filter(|&point| area[point].is_some());
    let mut pending: Vec<Point> =
        owned.filter(|&point| is_in_atari(point) || point.neighbours().into_iter().any(is_neutral)).collect();
    let mut in_seki: PointSet = pending.iter().copied().collect();
    while let Some(point) = pending.pop() {
        for next in point.neighbours() {
            if area[next] == area[point] && !in_seki.contains(next) {
                in_seki.insert(next);
                pending.push(next);
            }
        }
    }
    in_seki.for_each(|point| area[point] = area[point].filter(|&owner| board.cell(point) == owner.into()));
}

/// Marks what is certainly the player's, and the other empty regions that only the player touches.
fn mark(board: &Board, player: Color, suicide: bool, area: &mut Area, surrounded: &mut Area) {
    let stones = || board.size().points().filter(|&point| board.cell(point) == player.into());
    if stones().next().is_none() {
        return;
    }
    let (mut regions, points) = regions(board, player, suicide);
    let alive = pass_alive(board, player, &mut regions, &points);
    stones().filter(|&stone| alive.contains(board.chain(stone))).for_each(|stone| area[stone] = Some(player));
    for region in regions {
        // With one inner point at most, the opponent has no room for two eyes.
        let is_certain = region.is_sealed && (region.inner_points <= 1 || !region.has_enemy);
        if is_certain || !region.has_enemy {
            let marks = if is_certain { &mut *area } else { &mut *surrounded };
            points[region.points].iter().for_each(|&point| marks[point] = Some(player));
        }
    }
}

fn regions(board: &Board, player: Color, suicide: bool) -> (Vec<Region>, Vec<Point>) {
    let own = Cell::from(player);
    let mut regions = Vec::new();
    let mut points = Vec::with_capacity(board.size().area());
    let mut seen = PointMap::filled(false);
    for &start in board.empties() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut region = Region {
            points: points.len()..points.len(),
            vital_to: PointList::EMPTY,
            inner_points: 0,
            has_enemy: false,
            is_sealed: true,
        };
        let walls = start.neighbours().into_iter().filter(|&next| board.cell(next) == own);
        walls.for_each(|wall| region.vital_to.add(board.chain(wall)));
        points.push(start);
        while let Some(&point) = points.get(region.points.end) {
            region.points.end += 1;
            let sides = point.neighbours();
            let is_empty = board.cell(point) == Cell::Empty;
            if !region.vital_to.is_empty() && (is_empty || suicide) {
                region.vital_to.retain(|chain| sides.iter().any(|&next| board.chain(next) == chain));
            }
            region.has_enemy |= !is_empty;
            region.inner_points += usize::from(sides.iter().all(|&next| board.cell(next) != own));
            for next in sides {
                if board.cell(next) != own
                    && board.cell(next) != Cell::Edge
                    && !std::mem::replace(&mut seen[next], true)
                {
                    points.push(next);
                }
            }
        }
        regions.push(region);
    }
    (regions, points)
}

/// The heads of the chains that keep two vital regions when every region beside a chain that does not is struck off.
fn pass_alive(board: &Board, player: Color, regions: &mut [Region], points: &[Point]) -> PointSet {
    loop {
        let mut with_an_eye = PointSet::default();
        let mut alive = PointSet::default();
        for &chain in regions.iter().filter(|region| region.is_sealed).flat_map(|region| region.vital_to.iter()) {
            alive.set(chain, with_an_eye.contains(chain));
            with_an_eye.insert(chain);
        }
        let is_doomed = |next: Point| board.cell(next) == player.into() && !alive.contains(board.chain(next));
        let mut has_changed = false;
        for region in regions.iter_mut().filter(|region| region.is_sealed) {
            region.is_sealed =
                !points[region.points.clone()].iter().any(|point| point.neighbours().into_iter().any(is_doomed));
            has_changed |= !region.is_sealed;
        }
        if !has_changed {
            return alive;
        }
    }
}

/// The area of the side to move less the opponent's, with every stone alive.
pub fn tromp_taylor_margin(board: &Board) -> i32 {
    let area = |player: Color| {
        let stones = board.size().points().filter(|&point| board.cell(point) == player.into()).count();
        let territory = regions(board, player, false).0.into_iter().filter(|region| stones > 0 && !region.has_enemy);
        (stones + territory.map(|region| region.points.len()).sum::<usize>()) as i32
    };
    area(board.state().to_move) - area(!board.state().to_move)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::go::board::tests::pictured;
    use crate::rules::testing::point;

    #[test]
    fn stones_count_for_the_opponent_only_inside_pass_alive_territory() {
        let owner = |picture, suicide| area(&pictured(picture), suicide)[point("a1")];
        assert_eq!(owner("...... XXXXXX O.X.X.", false), Some(Color::Black));
        // With one eye, Black is not pass-alive.
        assert_eq!(owner("...... ...... XXXX.. O.X...", false), Some(Color::White));
        // Only by suicide can White empty the corner, and so have a point there that does not touch Black.
        let corner = "....... ....... XXX.... .OXXX.. OOX.X..";
        assert_eq!([owner(corner, false), owner(corner, true)], [Some(Color::Black), Some(Color::White)]);
    }
}
