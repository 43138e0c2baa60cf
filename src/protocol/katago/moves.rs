//! The game in a request: its stones and moves, which are judged as leniently as KataGo judges them.

use serde_json::Value;

use crate::grid::{Color, Move, Point, PointMap, Size, quoted};
use crate::protocol::Failure;
use crate::rules::{Game, IllegalMove, Rules, Setup, SetupError, Turn};

/// A real game has a few hundred.
const MOST_MOVES: usize = 10_000;

pub(super) fn color(value: &Value) -> Result<Color, Failure> {
    Ok(value.as_str().ok_or("a player must be \"B\" or \"W\"")?.parse()?)
}

/// A vertex of GTP, or `(x,y)` from the top left.
pub(super) fn vertex(value: &Value, size: Size) -> Result<Move, Failure> {
    let text = value.as_str().ok_or("a vertex must be a string, such as \"C4\"")?.trim();
    let by_numbers = || {
        let (x, y) = text.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
        Point::new(x.trim().parse().ok()?, (size.height() - 1).checked_sub(y.trim().parse().ok()?)?)
    };
    match by_numbers().map_or_else(|| text.parse(), |point| Ok(point.into()))? {
        Move::Place(point) if !size.contains(point) => Err(format!("{} is off the {size} board", quoted(text)).into()),
        mv => Ok(mv),
    }
}

pub(super) fn turns(value: &Value, size: Size) -> Result<Vec<Turn>, Failure> {
    let shape = "must be a list of pairs, such as [[\"B\",\"C4\"]]";
    let pairs = value.as_array().ok_or(shape)?;
    if pairs.len() > MOST_MOVES {
        return Err(format!("there are more than {MOST_MOVES}").into());
    }
    let turn = |pair: &Value| match pair.as_array().map(Vec::as_slice) {
        Some([player, place]) => Ok(Turn { color: color(player)?, mv: vertex(place, size)? }),
        _ => Err(shape.into()),
    };
    pairs.iter().map(turn).collect()
}

pub(super) fn stones(value: &Value, size: Size) -> Result<Vec<(Color, Point)>, Failure> {
    let stone = |turn: Turn| Ok((turn.color, turn.mv.point().ok_or("a stone cannot be placed on 'pass'")?));
    turns(value, size)?.into_iter().map(stone).collect()
}

/// A game whose moves are known to be playable. It is kept small, since thousands may wait.
pub struct Course {
    pub rules: Rules,
    setup: Setup,
    turns: Vec<Turn>,
}

#[derive(Debug, thiserror::Error)]
pub enum CourseError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// Clients know this error by its first words.
    #[error("Illegal move {number}: {mv}, since {cause}")]
    Move { number: usize, mv: Move, cause: IllegalMove },
}

impl Course {
    pub fn new(
        rules: Rules,
        stones: &[(Color, Point)],
        first: Option<Color>,
        turns: Vec<Turn>,
    ) -> Result<Course, CourseError> {
        let mut setup = match rules.go_rules() {
            _ if stones.is_empty() => Setup::usual(rules),
            Some(_) => placed(rules, stones),
            None => Setup::new(stones.to_vec(), Color::Black),
        };
        let usual_first = if setup.implied_handicap(rules, &[]) > 0 { Color::White } else { Color::Black };
        setup.to_move = first.or(turns.first().map(|turn| turn.color)).unwrap_or(usual_first);
        let mut game = Game::from_setup(rules, setup.clone())?;
        for (number, &turn) in turns.iter().enumerate() {
            play(&mut game, turn).map_err(|cause| CourseError::Move { number, mv: turn.mv, cause })?;
        }
        Ok(Course { rules, setup, turns })
    }

    /// The game after so many moves. Black's first moves in a row may be taken for a handicap.
    pub fn game_at(&self, moves: usize, assumes_handicap: bool) -> Game {
        let turns = &self.turns[..moves];
        let handicap = self.setup.implied_handicap(self.rules, if assumes_handicap { turns } else { &[] });
        let setup = Setup { handicap, ..self.setup.clone() };
        let mut game = Game::from_setup(self.rules, setup).expect("the setup has been checked");
        turns.iter().for_each(|&turn| play(&mut game, turn).expect("the moves have been checked"));
        game
    }
}

/// Stones of Go are put down in turn, so that one may capture others. The last on a point counts.
fn placed(rules: Rules, stones: &[(Color, Point)]) -> Setup {
    let mut last = PointMap::filled(None);
    stones.iter().for_each(|&(color, point)| last[point] = Some(color));
    let mut game = Game::new(rules);
    for &(color, point) in stones.iter().filter(|&&(color, point)| last[point] == Some(color)) {
        // One that is given twice, or could not stay on the board, is left out.
        _ = play(&mut game, Turn { color, mv: point.into() });
    }
    Setup { prisoners: game.prisoners(), ..Setup::new(game.stones().collect(), Color::Black) }
}

/// Records break the rules of ko and suicide, so in Go only a lone stone's suicide is refused, and a taken point.
fn play(game: &mut Game, Turn { color, mv }: Turn) -> Result<(), IllegalMove> {
    let Some(point) = mv.point().filter(|&point| game.rules().go_rules().is_some() && game.stone(point).is_none())
    else {
        return game.play(color, mv);
    };
    let lost = game.prisoners()[!color];
    game.force(color, mv);
    if game.stone(point).is_none() && game.prisoners()[!color] == lost + 1 {
        game.undo();
        return Err(IllegalMove::Suicide);
    }
    Ok(())
}
