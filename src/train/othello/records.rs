//! Records of Othello that training reads: people's games, and the test problems that it must keep clear of.

use crate::record::{Context, Input};
use crate::rules::othello::{Canonical, Transcript, canonical};
use crate::rules::{Game, Rules};
use crate::train::TrainError;

/// Gives `each` the lines to every position of each game that has these rules and the usual start. There must be one.
pub fn read(input: &Input, rules: Rules, mut each: impl FnMut(Vec<Transcript>)) -> Result<(), TrainError> {
    for_each(input, rules, &format!("game of {rules} from the usual start"), |game| {
        Transcript::through(game).filter(|all| all[0].size == rules.size()).map(&mut each).is_some()
    })
}

/// The last position of each unfinished record that has these rules, which are for a board of one word. There must be
/// one.
pub fn problems(input: &Input, rules: Rules) -> Result<Vec<Canonical>, TrainError> {
    let mut found = Vec::new();
    for_each(input, rules, &format!("record of {rules} that stops before the end of its game"), |game| {
        let board = game.board_for(game.to_move());
        let board = board.othello().filter(|_| game.size() == rules.size() && game.outcome().is_none());
        board.map(|board| found.push(canonical(board.discs(), rules.size()).0)).is_some()
    })?;
    Ok(found)
}

/// `take` says whether a game was of use.
fn for_each(input: &Input, rules: Rules, wanted: &str, mut take: impl FnMut(&Game) -> bool) -> Result<(), TrainError> {
    let unreadable = |cause: String| TrainError::Games { input: input.to_string(), cause };
    let collection = input.open(Context { is_list: true, ..Context::new(rules) });
    let collection = collection.map_err(|cause| unreadable(cause.to_string()))?;
    let mut any = false;
    for index in collection.indices(input.number).map_err(|cause| unreadable(cause.to_string()))? {
        any |= take(collection.game(index).map_err(|cause| unreadable(cause.to_string()))?.record.game());
    }
    if any { Ok(()) } else { Err(unreadable(format!("it has no {wanted}"))) }
}
