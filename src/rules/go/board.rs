//! The Go board, written to be obviously right. The playout engine has a faster one, tested against this.

use super::chains::{regions, smothered};
use super::history::History;
use super::parts::{Repetition, RuleParts};
use crate::grid::{ByColor, Cell, Color, Move, Point, PointMap, Size, keys};
use crate::rules::{IllegalMove, Outcome, Position, Setup, SetupError, Status, Turn};

#[derive(Clone, Debug)]
pub struct Board {
    size: Size,
    rule_set: RuleParts,
    /// Komi and the compensation for a handicap.
    white_bonus: f64,
    cells: PointMap<Cell>,
    state: State,
    history: History,
}

#[derive(Clone, Copy, Debug)]
struct State {
    to_move: Color,
    /// The player who may not retake on this point with the next move.
    ko: Option<(Color, Point)>,
    /// Passes in a row, up to two.
    passes: u8,
    prisoners: ByColor<u32>,
    /// Who has taken the button, where the rules have one.
    button: Option<Color>,
    /// With the button's key once that is taken, so that no position before it counts as a repetition.
    stones_key: u64,
}

/// A move, and what is needed to take it back.
#[derive(Clone, Debug)]
pub(super) struct Undo {
    /// Before the move.
    state: State,
    pub mv: Move,
    removed: Removal,
    /// Of the position that it made.
    pub repetition_key: u64,
    /// Whether it was a pass in a situation that had seen one before.
    repeats_pass: bool,
}

impl Undo {
    /// The key of the stones and the player to move, before the move.
    pub fn situation(&self) -> u64 {
        self.state.situation()
    }

    fn restore(&self, cells: &mut PointMap<Cell>) {
        for &stone in &self.removed.stones {
            cells[stone] = self.removed.color.into();
        }
        if let Move::Place(point) = self.mv {
            cells[point] = Cell::Empty;
        }
    }
}

impl State {
    fn situation(&self) -> u64 {
        self.stones_key ^ keys::turn(self.to_move)
    }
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
    pub fn new(size: Size, rule_set: RuleParts, komi: f64, setup: &Setup) -> Result<Board, SetupError> {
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
        let (to_move, prisoners) = (setup.to_move, setup.prisoners);
        let state = State { to_move, ko: None, passes: 0, prisoners, button: None, stones_key };
        let white_bonus = komi + rule_set.compensation(setup.handicap) as f64;
        Ok(Board::without_history(size, rule_set, white_bonus, cells, state))
    }

    fn without_history(
        size: Size,
        rule_set: RuleParts,
        white_bonus: f64,
        cells: PointMap<Cell>,
        state: State,
    ) -> Board {
        let touched = size.points().filter(|&point| cells[point] != Cell::Empty).collect();
        let history = History::starting_at(rule_set.repetition_key(state.stones_key, state.to_move), touched);
        Board { size, rule_set, white_bonus, cells, state, history }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// Lets copies of this board share the moves so far.
    pub fn share_history(&mut self) {
        self.history.share();
    }

    /// The position up to so many moves ago, without its history, and the moves since. Each comes with whether it
    /// was a second pass in the same situation.
    pub fn rewound(&self, moves: usize) -> (Board, Vec<(Turn, bool)>) {
        let mut cells = self.cells.clone();
        let mut state = self.state;
        let mut turns = Vec::new();
        for undo in self.history.moves().take(moves) {
            undo.restore(&mut cells);
            state = undo.state;
            turns.push((Turn { color: state.to_move, mv: undo.mv }, undo.repeats_pass));
        }
        turns.reverse();
        (Board::without_history(self.size, self.rule_set, self.white_bonus, cells, state), turns)
    }

    pub fn cells(&self) -> &PointMap<Cell> {
        &self.cells
    }

    pub fn rule_set(&self) -> RuleParts {
        self.rule_set
    }

    /// Komi, the compensation for a handicap, and the button's half point once that is taken.
    pub fn white_bonus(&self) -> f64 {
        self.white_bonus - self.state.button.map_or(0.0, |taker| f64::from(taker.sign()) / 2.0)
    }

    /// Whether a pass would take the button.
    pub fn offers_button(&self) -> bool {
        self.rule_set.has_button && self.state.button.is_none()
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
        self.history.moves().next()?.mv.point()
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
        if removed.color == color && !self.rule_set.allows_suicide {
            return Err(IllegalMove::Suicide);
        }
        let stones_key = self.state.stones_key ^ keys::stone(color, point) ^ removed.key();
        let repeats = || self.history.has_position(self.rule_set.repetition_key(stones_key, !color));
        if self.rule_set.repetition != Repetition::Simple && repeats() { Err(IllegalMove::Superko) } else { Ok(()) }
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
        // The first position belongs to whoever moves in it, as in a record of the game.
        if self.state.to_move != color && self.history.moves().next().is_none() {
            let key = self.rule_set.repetition_key(self.state.stones_key, color);
            self.history = History::starting_at(key, self.history.touched());
        }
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
        if mv == Move::Pass && self.offers_button() {
            let stones_key = state.stones_key ^ keys::BUTTON;
            self.state = State { passes: 0, button: Some(color), stones_key, ..self.state };
        }
        let removed = match mv {
            Move::Place(point) => self.place(color, point),
            Move::Pass => Removal { color, stones: Vec::new() },
        };
        let repetition_key = self.rule_set.repetition_key(self.state.stones_key, !color);
        let repeats_pass = mv == Move::Pass && self.history.has_pass_in(state.situation());
        self.history.push(Undo { state, mv, removed, repetition_key, repeats_pass });
    }

    fn undo(&mut self) {
        if let Some(undo) = self.history.pop() {
            undo.restore(&mut self.cells);
            self.state = undo.state;
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        self.is_over().then(|| self.count(&PointMap::filled(Status::Alive)))
    }

    fn key(&self) -> u64 {
        let state = &self.state;
        let button = state.button.map_or(0, |taker| keys::mix(keys::BUTTON ^ keys::turn(taker)));
        state.situation() ^ keys::passes(state.passes) ^ self.ko().map_or(0, keys::ko) ^ button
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
    fn situational_superko_gives_the_first_position_to_whoever_moved_in_it() {
        // Filling the board is suicide, which leaves it empty with the other player to move.
        let mut game = game("new-zealand 2", "w:a1 w:a2 w:b1");
        assert_eq!(game.judge(White, mv("b2")), Ok(()));
        while game.undo().is_some() {}
        ["a1", "a2", "b1"].into_iter().for_each(|vertex| game.play(Black, mv(vertex)).unwrap());
        assert_eq!(game.judge(Black, mv("b2")), Ok(()));
        while game.undo().is_some() {}
        game.play(White, mv("pass")).unwrap();
        ["a1", "a2", "b1"].into_iter().for_each(|vertex| game.play(Black, mv(vertex)).unwrap());
        assert_eq!(game.judge(Black, mv("b2")), Err(Superko));
    }

    #[test]
    fn the_first_pass_takes_the_button_and_lifts_superko() {
        assert_eq!(game("aga-button 3", "b2 pass pass").outcome(), None);
        assert_eq!(game("aga-button 3", "b2 pass pass pass").outcome().unwrap().to_string(), "B+1.5");
        assert_eq!(game("aga-button 3", "pass b2 pass pass").outcome().unwrap().to_string(), "W+15.5");
        assert_eq!(game("aga-button 9", "b1 c1 a2 c3 b3 d2 j9 b2 c2 b:pass").judge(White, mv("b2")), Ok(()));
    }

    #[test]
    fn suicide_depends_on_the_rule_set() {
        let moves = "a1 a2 pass b2 pass c1";
        assert_eq!(game("chinese 5", moves).play(Black, mv("b1")), Err(Suicide));
        let game = game("new-zealand 5", &format!("{moves} b1"));
        assert_eq!((game.stone(point("a1")), game.stone(point("b1")), game.prisoners().0), (None, None, [0, 2]));
    }
}
