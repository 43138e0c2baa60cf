//! A game in progress: its setup, its moves, and the judge of every move that comes from outside.

use super::{Board, GameKind, Outcome, Position, Rules, Variant, go, line, on_board, othello};
use crate::grid::{ByColor, Color, Move, Point, PointMap, Size};

/// A move and who made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// The player.
    pub color: Color,
    /// What they did.
    pub mv: Move,
}

/// The position before the first move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    /// Every stone on the board, Othello's start discs too. A game keeps them sorted.
    pub stones: Vec<(Color, Point)>,
    pub to_move: Color,
    /// How many of Black's stones are a Go handicap, for which White may be compensated.
    pub handicap: usize,
    /// Stones that each player has already captured.
    pub prisoners: ByColor<u32>,
}

impl Setup {
    pub fn new(stones: Vec<(Color, Point)>, to_move: Color) -> Setup {
        Setup { stones, to_move, handicap: 0, prisoners: ByColor::default() }
    }

    /// How the game normally starts.
    pub fn usual(rules: Rules) -> Setup {
        let stones = if rules.kind() == GameKind::Othello { othello::start_discs(rules.size()) } else { Vec::new() };
        Setup::new(stones, Color::Black)
    }

    pub fn handicap(points: &[Point]) -> Setup {
        let stones = points.iter().map(|&point| (Color::Black, point)).collect();
        Setup { handicap: points.len(), ..Setup::new(stones, Color::White) }
    }
}

/// Why stones cannot be set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("{0} is off the board")]
    OffBoard(Point),
    #[error("{0} is given twice")]
    Repeated(Point),
    #[error("the stone on {0} would have no liberty")]
    NoLiberty(Point),
    #[error("both players would have a winning line")]
    TwoWinners,
}

/// Why a move is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The point is beyond the edge.
    #[error("the point is off the board")]
    OffBoard,
    /// A stone is already there.
    #[error("the point is occupied")]
    Occupied,
    /// In Go, the stone would have no liberty.
    #[error("suicide is not allowed under these rules")]
    Suicide,
    /// In Go, the move retakes a ko at once.
    #[error("a ko may not be retaken at once")]
    Ko,
    /// In Go, the move repeats an earlier position.
    #[error("the move repeats an earlier position")]
    Superko,
    /// In Othello, the move flips nothing.
    #[error("the move flips no disc")]
    NoFlips,
    /// In Othello, it is the opponent's turn.
    #[error("it is the other player's turn")]
    OutOfTurn,
    /// The player has a move, and the game allows no voluntary pass.
    #[error("a player who can move may not pass")]
    MustMove,
    /// In Renju, the point is forbidden to Black.
    #[error("the point is forbidden to Black")]
    Forbidden,
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
}

/// A game of any kind, with its history.
///
/// ```
/// use papan::{Color, Game, Outcome, Rules, Variant};
///
/// let mut game = Game::new(Rules::new(Variant::TicTacToe(3), "3".parse()?)?);
/// for name in ["a1", "b1", "b2", "c1", "c3"] {
///     game.play(game.to_move(), name.parse()?)?;
/// }
/// assert_eq!(game.outcome(), Some(Outcome::Win(Color::Black)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    rules: Rules,
    setup: Setup,
    /// The moves as they were sent: an Othello pass that was left out is not here.
    history: Vec<Turn>,
    board: Board,
}

impl Game {
    /// A game at its usual start.
    pub fn new(rules: Rules) -> Game {
        Game::from_setup(rules, Setup::usual(rules)).expect("the usual start is valid")
    }

    pub(crate) fn from_setup(rules: Rules, mut setup: Setup) -> Result<Game, SetupError> {
        let size = rules.size();
        let mut taken = PointMap::filled(false);
        for &(_, point) in &setup.stones {
            if !size.contains(point) {
                return Err(SetupError::OffBoard(point));
            } else if std::mem::replace(&mut taken[point], true) {
                return Err(SetupError::Repeated(point));
            }
        }
        setup.stones.sort();
        let board = match (rules.variant(), rules.variant().goal()) {
            (Variant::Go(rule_set), _) => Board::Go(go::Board::new(size, rule_set, rules.komi(), &setup)?),
            (_, Some(goal)) => Board::Line(line::Board::new(size, goal, &setup)?),
            (_, None) => Board::Othello(othello::Board::new(size, &setup)),
        };
        Ok(Game { rules, setup, history: Vec::new(), board })
    }

    /// The same setup and moves under other rules, or the reason why they do not fit.
    pub(crate) fn replayed_under(&self, rules: Rules) -> Result<Game, String> {
        let mut game = Game::from_setup(rules, self.setup.clone()).map_err(|error| error.to_string())?;
        let allowed_suicide = matches!(self.rules.variant(), Variant::Go(rule_set) if rule_set.allows_suicide());
        for (&Turn { color, mv }, number) in self.history.iter().zip(1..) {
            match game.play(color, mv) {
                // A move that was already illegal came from a record, and stays.
                Err(IllegalMove::Ko) => game.force(color, mv),
                Err(IllegalMove::Suicide) if !allowed_suicide => game.force(color, mv),
                result => result.map_err(|error| format!("move {number}, {mv}: {error}"))?,
            }
        }
        Ok(game)
    }

    /// The rules in force.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The moves played so far.
    pub fn history(&self) -> &[Turn] {
        &self.history
    }

    /// The stone on a point, if any.
    pub fn stone(&self, point: Point) -> Option<Color> {
        if self.size().contains(point) { on_board!(&self.board, board => board.stone(point)) } else { None }
    }

    /// Whose turn it is. In Othello a player who must pass is skipped.
    pub fn to_move(&self) -> Color {
        match &self.board {
            Board::Othello(board) if board.must_pass() => !board.to_move(),
            board => on_board!(board, board => board.to_move()),
        }
    }

    /// Whose turn it is if a forced pass counts as a turn.
    pub(crate) fn due(&self) -> Color {
        self.history.last().map_or(self.setup.to_move, |turn| !turn.color)
    }

    /// The result, once the game is over. After two passes, Go is counted with every stone alive.
    pub fn outcome(&self) -> Option<Outcome> {
        on_board!(&self.board, board => board.outcome())
    }

    /// The moves of the side to move under the full rules; none once the game is over.
    pub fn legal_moves(&self) -> Vec<Move> {
        if self.outcome().is_some() { Vec::new() } else { self.moves_for(self.to_move()) }
    }

    /// Plays a move.
    ///
    /// Real records and front ends bend the rules, so this accepts a superko repetition and play after two passes
    /// in Go, either colour at any time outside Othello, and a forbidden point in Renju, which loses.
    ///
    /// # Errors
    /// If the move is illegal. The game is then unchanged.
    pub fn play(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        match self.judge(color, mv) {
            Ok(()) | Err(IllegalMove::Superko | IllegalMove::Forbidden) => {
                self.force(color, mv);
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// Takes back the last move and returns it.
    pub fn undo(&mut self) -> Option<Turn> {
        let turn = self.history.pop()?;
        let to_move = self.due();
        on_board!(&mut self.board, board => {
            board.undo();
            board.set_to_move(to_move);
        });
        Some(turn)
    }

    /// Applies the full rules to a move, without playing it.
    pub(crate) fn judge(&self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        if let Move::Place(point) = mv {
            if !self.size().contains(point) {
                return Err(IllegalMove::OffBoard);
            } else if self.stone(point).is_some() {
                return Err(IllegalMove::Occupied);
            }
        }
        on_board!(&self.board, board => board.judge(color, mv))
    }

    /// Plays a move that is legal, or in Go breaks only a rule of ko or suicide.
    pub(crate) fn force(&mut self, color: Color, mv: Move) {
        on_board!(&mut self.board, board => {
            board.set_to_move(color);
            board.play(mv);
        });
        self.history.push(Turn { color, mv });
    }

    pub(crate) fn size(&self) -> Size {
        self.rules.size()
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn board(&self) -> &Board {
        &self.board
    }

    /// A board to search, with `color` to move. A game of Go that two passes have ended is resumed.
    pub(crate) fn board_for(&self, color: Color) -> Board {
        let mut board = self.board.clone();
        on_board!(&mut board, board => board.set_to_move(color));
        if let Board::Go(board) = &mut board {
            board.resume();
        }
        board
    }

    /// The legal moves on [`Game::board_for`] that colour.
    pub(crate) fn moves_for(&self, color: Color) -> Vec<Move> {
        match &self.board {
            // A copy of a Go board holds all its past, which has no bound.
            Board::Go(board) => board.moves_for(color).collect(),
            _ => on_board!(self.board_for(color), board => board.legal_moves()),
        }
    }

    pub(crate) fn stones(&self) -> impl Iterator<Item = (Color, Point)> {
        self.size().points().filter_map(|point| Some((self.stone(point)?, point)))
    }

    /// The stones that each player has captured; zero outside Go.
    pub(crate) fn prisoners(&self) -> ByColor<u32> {
        if let Board::Go(board) = &self.board { board.prisoners() } else { ByColor::default() }
    }

    /// The moves that lead from an earlier state of this same game to the present one.
    pub(crate) fn moves_since(&self, earlier: &Game) -> Option<&[Turn]> {
        let same_start = self.rules == earlier.rules && self.setup == earlier.setup;
        self.history.strip_prefix(earlier.history.as_slice()).filter(|_| same_start)
    }
}
