//! The Go board, written to be obviously right. The playout engine has a faster one, tested against this.

use std::collections::HashMap;

use super::chains::{regions, smothered};
use super::rule_set::{Repetition, RuleSet};
use crate::grid::{ByColor, Cell, Color, Move, Point, PointMap, Size, keys};
use crate::rules::{IllegalMove, Outcome, Position, Setup, SetupError, Status};

#[derive(Clone, Debug)]
pub struct Board {
    size: Size,
    rule_set: RuleSet,
    /// Komi and the compensation for a handicap.
    white_bonus: f64,
    cells: PointMap<Cell>,
    state: State,
    past: Vec<Past>,
    /// How often each position has stood on the board, by its repetition key.
    seen: HashMap<u64, u32>,
}

#[derive(Clone, Copy, Debug)]
struct State {
    to_move: Color,
    /// The player who may not retake on this point with the next move.
    ko: Option<(Color, Point)>,
    /// Passes in a row, up to two.
    passes: u8,
    prisoners: ByColor<u32>,
    stones_key: u64,
}

/// What `undo` needs.
#[derive(Clone, Debug)]
struct Past {
    state: State,
    mv: Move,
    removed: Removal,
}

/// The stones that a move takes off the board: the opponent's, or in a suicide the mover's own.
#[derive(Clone, Debug)]
struct Removal {
    color: Color,
    stones: Vec<Point>,
}

impl Removal {
    fn key(&self) -> u64 {
        self.stones.iter().fold(0, |key, &stone| key ^ keys::stone(self.color, stone))
    }
}

impl Board {
    pub fn new(size: Size, rule_set: RuleSet, komi: f64, setup: &Setup) -> Result<Board, SetupError> {
        let mut cells = PointMap::empty_board(size);
        let mut stones_key = 0;
        for &(color, point) in &setup.stones {
            cells[point] = color.into();
            stones_key ^= keys::stone(color, point);
        }
        if !setup.stones.is_empty() {
            let breathless = |chain: &super::Region| chain.cell != Cell::Empty && !chain.touches(&cells, Cell::Empty);
            if let Some(chain) = regions(&cells, size).into_iter().find(breathless) {
                return Err(SetupError::NoLiberty(chain.points[0]));
            }
        }
        let state = State { to_move: setup.to_move, ko: None, passes: 0, prisoners: setup.prisoners, stones_key };
        let white_bonus = komi + rule_set.compensation(setup.handicap) as f64;
        let mut board = Board { size, rule_set, white_bonus, cells, state, past: Vec::new(), seen: HashMap::new() };
        board.seen.insert(board.repetition_key(stones_key, setup.to_move), 1);
        Ok(board)
    }

    pub fn cells(&self) -> &PointMap<Cell> {
        &self.cells
    }

    pub fn rule_set(&self) -> RuleSet {
        self.rule_set
    }

    /// Komi and the compensation for a handicap.
    pub fn white_bonus(&self) -> f64 {
        self.white_bonus
    }

    /// The stones that each player has captured.
    pub fn prisoners(&self) -> ByColor<u32> {
        self.state.prisoners
    }

    /// How many more stones Black has put on the board than White, captured ones included.
    pub fn extra_stones(&self) -> i64 {
        let played =
            |color: Color| self.cells.count(color.into(), self.size) as i64 + i64::from(self.prisoners()[!color]);
        played(Color::Black) - played(Color::White)
    }

    /// The point where the side to move may not retake a ko.
    pub fn ko(&self) -> Option<Point> {
        self.state.ko.filter(|&(barred, _)| barred == self.state.to_move).map(|(_, point)| point)
    }

    /// Whether a pass now would end the game.
    pub fn follows_pass(&self) -> bool {
        self.state.passes > 0
    }

    /// Whether both players have passed.
    pub fn is_over(&self) -> bool {
        self.state.passes >= 2
    }

    pub fn last_point(&self) -> Option<Point> {
        self.past.last()?.mv.point()
    }

    /// Lets play go on after two passes, as when the players disagree about dead stones.
    pub fn resume(&mut self) {
        self.state.passes = self.state.passes.min(1);
    }

    /// Applies the full rules to a pass, or to a move on an empty point.
    pub fn judge(&self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        let Move::Place(point) = mv else { return Ok(()) };
        if self.state.ko == Some((color, point)) {
            return Err(IllegalMove::Ko);
        }
        let removed = self.removal(color, point);
        if removed.color == color && !self.rule_set.allows_suicide() {
            return Err(IllegalMove::Suicide);
        }
        let stones_key = self.state.stones_key ^ keys::stone(color, point) ^ removed.key();
        let repeats = || self.seen.contains_key(&self.repetition_key(stones_key, !color));
        if self.rule_set.repetition() != Repetition::SimpleKo && repeats() { Err(IllegalMove::Superko) } else { Ok(()) }
    }

    /// A player's moves under the full rules, even after two passes.
    pub fn moves_for(&self, color: Color) -> impl Iterator<Item = Move> {
        let empty = self.size.points().filter(|&point| self.cells[point] == Cell::Empty);
        empty.map(Move::Place).filter(move |&mv| self.judge(color, mv).is_ok()).chain([Move::Pass])
    }

    fn removal(&self, color: Color, point: Point) -> Removal {
        let enemy = Cell::from(!color);
        let mut stones = Vec::new();
        for next in point.neighbours() {
            if self.cells[next] == enemy && !stones.contains(&next) {
                stones.extend(smothered(&self.cells, enemy, next, point).unwrap_or_default());
            }
        }
        if stones.is_empty()
            && let Some(stones) = smothered(&self.cells, color.into(), point, point)
        {
            return Removal { color, stones };
        }
        Removal { color: !color, stones }
    }

    fn repetition_key(&self, stones_key: u64, to_move: Color) -> u64 {
        if self.rule_set.repetition() == Repetition::Situational {
            stones_key ^ keys::turn(to_move)
        } else {
            stones_key
        }
    }

    fn place(&mut self, color: Color, point: Point) -> Removal {
        let removed = self.removal(color, point);
        // A lone stone that takes a lone stone could be taken straight back.
        let alone = point.neighbours().iter().all(|&next| ![Cell::Empty, color.into()].contains(&self.cells[next]));
        if let [taken] = removed.stones[..]
            && alone
            && removed.color != color
        {
            self.state.ko = Some((!color, taken));
        }
        self.cells[point] = color.into();
        for &stone in &removed.stones {
            self.cells[stone] = Cell::Empty;
        }
        self.state.stones_key ^= keys::stone(color, point) ^ removed.key();
        let prisoners = &mut self.state.prisoners[!removed.color];
        *prisoners = prisoners.saturating_add(removed.stones.len() as u32);
        removed
    }
}

impl Position for Board {
    fn size(&self) -> Size {
        self.size
    }

    fn stone(&self, point: Point) -> Option<Color> {
        self.cells[point].stone()
    }

    fn to_move(&self) -> Color {
        self.state.to_move
    }

    fn set_to_move(&mut self, color: Color) {
        self.state.to_move = color;
    }

    fn moves(&self, out: &mut Vec<Move>) {
        if !self.is_over() {
            out.extend(self.moves_for(self.state.to_move));
        }
    }

    fn play(&mut self, mv: Move) {
        let state = self.state;
        let color = state.to_move;
        let passes = if mv == Move::Pass { (state.passes + 1).min(2) } else { 0 };
        self.state = State { to_move: !color, ko: None, passes, ..state };
        let removed = match mv {
            Move::Place(point) => self.place(color, point),
            Move::Pass => Removal { color, stones: Vec::new() },
        };
        self.past.push(Past { state, mv, removed });
        *self.seen.entry(self.repetition_key(self.state.stones_key, !color)).or_default() += 1;
    }

    fn undo(&mut self) {
        let Some(past) = self.past.pop() else { return };
        let key = self.repetition_key(self.state.stones_key, !past.state.to_move);
        if let Some(times @ 2..) = self.seen.remove(&key) {
            self.seen.insert(key, times - 1);
        }
        for &stone in &past.removed.stones {
            self.cells[stone] = past.removed.color.into();
        }
        if let Move::Place(point) = past.mv {
            self.cells[point] = Cell::Empty;
        }
        self.state = past.state;
    }

    fn outcome(&self) -> Option<Outcome> {
        self.is_over().then(|| self.count(&PointMap::filled(Status::Alive)))
    }

    fn key(&self) -> u64 {
        let state = &self.state;
        state.stones_key ^ keys::turn(state.to_move) ^ keys::passes(state.passes) ^ self.ko().map_or(0, keys::ko)
    }
}

#[cfg(test)]
mod tests {
    use crate::grid::Color::{Black, White};
    use crate::rules::IllegalMove::{Ko, Suicide, Superko};
    use crate::rules::testing::{game, mv, point};

    const KO_TAKEN: &str = "b1 c1 a2 c3 b3 d2 pass b2 c2";

    #[test]
    fn a_ko_may_be_retaken_only_after_another_move() {
        let mut game = game("japanese 9", KO_TAKEN);
        assert_eq!((game.stone(point("b2")), game.prisoners().0), (None, [1, 0]));
        assert_eq!(game.play(White, mv("b2")), Err(Ko));
        assert_eq!(game.judge(Black, mv("b2")), Ok(()));
        game.play(Black, mv("pass")).unwrap();
        assert_eq!(game.judge(White, mv("b2")), Ok(()));
    }

    #[test]
    fn play_tolerates_a_repetition_that_the_move_list_leaves_out() {
        let mut game = game("chinese 9", &format!("{KO_TAKEN} b:pass"));
        assert_eq!(game.judge(White, mv("b2")), Err(Superko));
        assert!(!game.legal_moves().contains(&mv("b2")));
        assert_eq!(game.play(White, mv("b2")), Ok(()));
    }

    #[test]
    fn situational_superko_minds_whose_turn_it_was() {
        // Black sends two stones and takes one back. The stones repeat, but with White to move this time.
        let moves = "w:a2 c2 b2 d1 j9 b1 j8 a1 c1";
        assert_eq!(game("chinese 9", moves).judge(Black, mv("b1")), Err(Superko));
        assert_eq!(game("aga 9", moves).judge(Black, mv("b1")), Ok(()));
        assert_eq!(game("aga 9", &format!("{KO_TAKEN} b:pass")).judge(White, mv("b2")), Err(Superko));
    }

    #[test]
    fn suicide_depends_on_the_rule_set() {
        let moves = "a1 a2 pass b2 pass c1";
        assert_eq!(game("chinese 5", moves).play(Black, mv("b1")), Err(Suicide));
        let game = game("new-zealand 5", &format!("{moves} b1"));
        assert_eq!((game.stone(point("a1")), game.stone(point("b1")), game.prisoners().0), (None, None, [0, 2]));
    }
}
