//! The first moves of each round: from an opening book, or at random.

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use super::settings::Settings;
use crate::grid::{Color, Move, Size, keys};
use crate::random::Random;
use crate::record::{Context, Input, InputError, Place, Problem, Record};
use crate::rules::{Family, Game, GameKind, IllegalMove, Rules, Turn};

/// The openings of a file are much alike, and so are their repairs.
const MOST_WARNED: usize = 10;

#[derive(Debug, thiserror::Error)]
#[error("cannot use the openings in {}: {cause}", .path.display())]
pub struct OpeningsError {
    pub path: PathBuf,
    pub cause: FileError,
}

/// What is wrong with a file of openings.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{place}: {cause}", place = opening_at(*.number, *.place))]
    Opening { number: usize, place: Place, cause: OpeningError },
}

fn opening_at(number: usize, place: Place) -> String {
    if let Place::Text { line, .. } = place { format!("the one at line {line}") } else { format!("number {number}") }
}

/// What is wrong with one opening.
#[derive(Debug, thiserror::Error)]
pub enum OpeningError {
    #[error("{}", .0.cause)]
    Record(Problem),
    #[error("it is for {} {size}", .game.title())]
    OtherGame { game: GameKind, size: Size },
    #[error("it sets stones up, and an opening must be made of moves")]
    Setup,
    #[error("{0} {1} is out of turn")]
    OutOfTurn(Color, Move),
    #[error("{0} {1}: {2}")]
    Illegal(Color, Move, IllegalMove),
    #[error("the game is already over")]
    GameOver,
}

/// The openings of a file; none without one.
#[derive(Default)]
pub struct Openings(Vec<Vec<Turn>>);

/// A number that stands for a sequence of moves.
pub fn digest<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> u64 {
    turns.into_iter().fold(0, |hash, turn| keys::mix(hash) ^ keys::stone(turn.color, turn.mv.packed()))
}

impl Openings {
    /// Reads games in any format, or lines of Gomocup offsets. With a seed they are shuffled.
    pub fn read(path: &Path, rules: Rules, seed: Option<u64>) -> Result<Openings, OpeningsError> {
        let read = || -> Result<Vec<Vec<Turn>>, FileError> {
            let input = Input::file_or_stdin(path);
            let collection = input.open(Context { is_list: true, ..Context::new(rules) })?;
            let opening = |index| {
                let loaded = collection.game(index).map_err(OpeningError::Record);
                let warnings = loaded.iter().flat_map(|loaded| &loaded.warnings);
                warnings.filter(|_| index < MOST_WARNED).for_each(|warning| log::warn!("{input}: {warning}"));
                let turns = loaded.and_then(|loaded| opening(&loaded.record, rules));
                turns.map_err(|cause| match cause {
                    OpeningError::Record(problem) if collection.len() == 1 => InputError::Record(problem).into(),
                    cause => FileError::Opening { number: index + 1, place: collection.place(index), cause },
                })
            };
            collection.indices(input.number).map_err(InputError::Record)?.map(opening).collect()
        };
        let mut openings = read().map_err(|cause| OpeningsError { path: path.to_owned(), cause })?;
        if let Some(seed) = seed {
            Random::new(seed).shuffle(&mut openings);
        }
        Ok(Openings(openings))
    }

    pub fn digest(&self) -> Option<String> {
        let digest = self.0.iter().map(digest).fold(0, |all, one| keys::mix(all) ^ one);
        (!self.0.is_empty()).then(|| format!("{} openings, {digest:016x}", self.0.len()))
    }

    /// The game after a round's opening: the file's next, and then any random moves.
    pub fn start(&self, rules: Rules, settings: &Settings, round: u64) -> Game {
        let mut game = Game::new(rules);
        for turn in self.0.get(round as usize % self.0.len().max(1)).into_iter().flatten() {
            game.force(turn.color, turn.mv);
        }
        play_at_random(&mut game, settings.random_openings, &mut Random::new(keys::mix(settings.opening_seed) ^ round));
        game
    }
}

/// Plays up to so many moves of an opening, which must leave a game to play.
pub fn play_at_random(game: &mut Game, count: usize, random: &mut Random) {
    for _ in 0..count {
        let mut moves = game.legal_moves();
        random.shuffle(&mut moves);
        moves.sort_by_key(|&mv| !is_plausible(game.rules(), mv));
        let goes_on =
            |mv: &Move| game.play(game.to_move(), *mv).is_ok() && (game.outcome().is_none() || game.undo().is_none());
        if !moves.iter().filter(|&&mv| mv != Move::Pass).any(goes_on) {
            break;
        }
    }
}

/// Whether a random opening may use the move: not Go's first two lines, nor far from Gomoku's centre.
fn is_plausible(rules: Rules, mv: Move) -> bool {
    let size = rules.size();
    let centre = rules.size().centre();
    mv.point().is_some_and(|point| match rules.family() {
        Family::Go(_) => size.line_of(point) >= 3,
        Family::Othello => true,
        Family::Line(_) => point.king_distance(centre) <= 3,
    })
}

/// Whether a pass is a move of the referee's game. Forced ones are left out.
fn keeps_passes(rules: Rules) -> bool {
    match rules.family() {
        Family::Go(_) | Family::Line(_) => true,
        Family::Othello => false,
    }
}

/// Go allows a move out of turn, as in a handicap, and Othello's board refuses one itself.
fn must_check_turns(rules: Rules) -> bool {
    match rules.family() {
        Family::Line(_) => true,
        Family::Go(_) | Family::Othello => false,
    }
}

fn opening(record: &Record, rules: Rules) -> Result<Vec<Turn>, OpeningError> {
    let recorded = record.game().rules();
    if discriminant(&recorded.family()) != discriminant(&rules.family()) || recorded.size() != rules.size() {
        return Err(OpeningError::OtherGame { game: recorded.kind(), size: recorded.size() });
    }
    let mut game = Game::new(rules);
    let turns = record.plain_game().ok_or(OpeningError::Setup)?.history();
    for &Turn { color, mv } in turns.iter().filter(|turn| turn.mv != Move::Pass || keeps_passes(rules)) {
        if must_check_turns(rules) && color != game.to_move() {
            return Err(OpeningError::OutOfTurn(color, mv));
        }
        game.judge(color, mv)
            .and_then(|()| game.play(color, mv))
            .map_err(|cause| OpeningError::Illegal(color, mv, cause))?;
    }
    if game.outcome().is_some() { Err(OpeningError::GameOver) } else { Ok(game.history().to_vec()) }
}
