//! Counting a finished game, by area or by territory.

use super::Board;
use super::chains::regions;
use crate::grid::{Cell, Color, PointMap};
use crate::rules::{Count, Outcome, Position, Status};

/// Who scores each point once the dead stones are off: living stones, and empty regions that only one colour
/// touches. Territory rules give nothing for the eyes of a seki.
pub fn owners(board: &Board, status: &PointMap<Status>) -> PointMap<Option<Color>> {
    let mut cells = board.cells().clone();
    if board.rule_set().removes_dead_stones() {
        for point in board.size().points().filter(|&point| status[point] == Status::Dead) {
            cells[point] = Cell::Empty;
        }
    }
    let mut owners = PointMap::filled(None);
    for region in regions(&cells, board.size()) {
        let surrounder = || {
            let in_seki = region.around().any(|point| cells[point] != Cell::Empty && status[point] == Status::Seki);
            match (region.touches(&cells, Cell::Black), region.touches(&cells, Cell::White)) {
                _ if in_seki && !board.rule_set().counts_area() => None,
                (true, false) => Some(Color::Black),
                (false, true) => Some(Color::White),
                _ => None,
            }
        };
        let owner = region.cell.stone().or_else(surrounder);
        for &point in &region.points {
            owners[point] = owner;
        }
    }
    owners
}

impl Board {
    /// The result if the game ended now with stones of this status.
    pub fn count(&self, status: &PointMap<Status>) -> Outcome {
        self.score(&Count::of(status.clone()))
    }

    /// The same with the protective moves, for which only territory rules charge.
    pub fn score(&self, Count { status, protective_moves, .. }: &Count) -> Outcome {
        let owners = owners(self, status);
        let mut margin = 0;
        for point in self.size().points() {
            let owner = owners[point].map_or(0, Color::sign);
            margin += match self.stone(point) {
                _ if self.rule_set().counts_area() => owner,
                Some(color) if status[point] == Status::Dead => owner - color.sign(),
                Some(_) => 0,
                None if protective_moves.contains(point) => 0,
                None => owner,
            };
        }
        let [by_black, by_white] = self.prisoners().0.map(f64::from);
        let prisoners = if self.rule_set().counts_area() { 0.0 } else { by_black - by_white };
        Outcome::from_margin(f64::from(margin) + prisoners - self.white_bonus())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::{drawn, game, point, rules};
    use crate::rules::{self, Game, Setup};

    fn count(game: &Game, marked: &str, mark: Status) -> String {
        let rules::Board::Go(board) = game.board() else { unreachable!() };
        let mut status = PointMap::filled(Status::Alive);
        marked.split_whitespace().for_each(|name| status[point(name)] = mark);
        board.count(&status).to_string()
    }

    #[test]
    fn a_dead_stone_counts_by_rule_set() {
        let picture = "..XO. ..XO. ..XO. ..XO. O.XO.";
        // Area 15 to 10; territory 10 and a prisoner to 5; with A1 left on the board, 5 to 11.
        for (name, result) in [("chinese", "W+2.5"), ("japanese", "W+0.5"), ("tromp-taylor", "W+13.5")] {
            assert_eq!(count(&drawn(name, picture, Color::Black), "a1", Status::Dead), result, "{name}");
        }
    }

    #[test]
    fn prisoners_count_only_for_territory() {
        let moves = "a2 a1 b1 pass pass";
        assert_eq!(game("japanese 3", moves).outcome().unwrap().to_string(), "B+1.5");
        assert_eq!(game("new-zealand 3", moves).outcome().unwrap().to_string(), "B+2");
    }

    #[test]
    fn the_eyes_of_a_seki_are_area_but_not_territory() {
        let picture = "XXXXOOO .X.X.O.";
        let all = "a2 b2 c2 d2 b1 d1 e2 f2 g2 f1";
        assert_eq!(count(&drawn("chinese", picture, Color::Black), all, Status::Seki), "W+4.5");
        assert_eq!(count(&drawn("japanese", picture, Color::Black), all, Status::Seki), "W+6.5");
    }

    #[test]
    fn each_rule_set_compensates_a_handicap_in_its_own_way() {
        for (name, result) in [("chinese", "B+22"), ("aga", "B+23"), ("new-zealand", "B+25"), ("japanese", "B+22")] {
            let rules = rules(&format!("{name} 5")).with_komi(0.0).unwrap();
            let game = Game::from_setup(rules, Setup::handicap(&["b2", "c3", "d4"].map(point))).unwrap();
            assert_eq!(count(&game, "", Status::Alive), result, "{name}");
        }
    }
}
