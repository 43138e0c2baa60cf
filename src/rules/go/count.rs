//! Counting a finished game, by area or by territory.

use super::chains::regions;
use super::{Board, Tax};
use crate::grid::{Cell, Color, PointMap};
use crate::rules::{Count, Outcome, Position, Status};

/// Who scores each point once the dead stones are off: living stones, and empty regions that only one colour
/// touches. Rules with a tax give nothing for the eyes of a seki.
pub fn owners(board: &Board, status: &PointMap<Status>) -> PointMap<Option<Color>> {
    let mut cells = board.cells().clone();
    if board.rule_set().removes_dead_stones {
        for point in board.size().points().filter(|&point| status[point] == Status::Dead) {
            cells[point] = Cell::Empty;
        }
    }
    let mut owners = PointMap::filled(None);
    for region in regions(&cells, board.size()) {
        let surrounder = || {
            let in_seki = region.around().any(|point| cells[point] != Cell::Empty && status[point] == Status::Seki);
            match (region.touches(&cells, Cell::Black), region.touches(&cells, Cell::White)) {
                _ if in_seki && board.rule_set().tax != Tax::None => None,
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

/// How many more groups Black has than White. A group is stones and territory that are connected, and not in seki.
fn extra_groups(board: &Board, status: &PointMap<Status>, owners: &PointMap<Option<Color>>) -> i32 {
    let mut owned = PointMap::empty_board(board.size());
    board.size().points().for_each(|point| owned[point] = owners[point].map_or(Cell::Empty, Cell::from));
    let groups = regions(&owned, board.size()).into_iter();
    let taxed = groups.filter(|group| group.points.iter().all(|&point| status[point] != Status::Seki));
    taxed.filter_map(|group| group.cell.stone()).map(Color::sign).sum()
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
                _ if self.rule_set().counts_area => owner,
                Some(color) if status[point] == Status::Dead => owner - color.sign(),
                Some(_) => 0,
                None if protective_moves.contains(point) => 0,
                None => owner,
            };
        }
        if self.rule_set().tax == Tax::All {
            margin -= 2 * extra_groups(self, status, &owners);
        }
        // If the game is counted before anybody has passed, the button goes to the player who could take it.
        let button = if self.offers_button() { f64::from(self.to_move().sign()) / 2.0 } else { 0.0 };
        let [by_black, by_white] = self.prisoners().0.map(f64::from);
        let prisoners = if self.rule_set().counts_area { 0.0 } else { by_black - by_white };
        Outcome::from_margin(f64::from(margin) + prisoners + button - self.white_bonus())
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
    fn a_tax_takes_the_eyes_of_a_seki_or_two_points_from_every_group() {
        let (seki, all) = ("XXXXOOO .X.X.O.", "a2 b2 c2 d2 b1 d1 e2 f2 g2 f1");
        assert_eq!(count(&drawn("koSIMPLEscoreAREAtaxSEKIfpok1", seki, Color::Black), all, Status::Seki), "W+5.5");
        assert_eq!(count(&drawn("stone-scoring", seki, Color::Black), all, Status::Seki), "W+5.5");
        assert_eq!(count(&drawn("koSIMPLEscoreTERRITORYtaxNONE", seki, Color::Black), all, Status::Seki), "W+5.5");
        // Black's two groups have 18 points, and White's one has 9.
        let groups = "..XO.OX.. ..XO.OX.. ..XO.OX..";
        assert_eq!(count(&drawn("chinese", groups, Color::Black), "", Status::Alive), "B+1.5");
        assert_eq!(count(&drawn("stone-scoring", groups, Color::Black), "", Status::Alive), "W+0.5");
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
