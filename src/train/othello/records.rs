//! People's games of Othello, from which books grow and self-play begins.

use crate::record::{Context, Input};
use crate::rules::Rules;
use crate::rules::othello::Transcript;
use crate::train::TrainError;

/// Gives `each` the lines to every position of each game that has these rules and the usual start. There must be one.
pub fn read(input: &Input, rules: Rules, mut each: impl FnMut(Vec<Transcript>)) -> Result<(), TrainError> {
    let unreadable = |cause: String| TrainError::Games { input: input.to_string(), cause };
    let collection = input.open(Context { is_list: true, ..Context::new(rules) });
    let collection = collection.map_err(|cause| unreadable(cause.to_string()))?;
    let mut counted = 0;
    for index in collection.indices(input.number).map_err(|cause| unreadable(cause.to_string()))? {
        let record = collection.game(index).map_err(|cause| unreadable(cause.to_string()))?.record;
        if let Some(transcripts) = Transcript::through(record.game()).filter(|all| all[0].size == rules.size()) {
            each(transcripts);
            counted += 1;
        }
    }
    if counted == 0 { Err(unreadable(format!("it has no game of {rules} from the usual start"))) } else { Ok(()) }
}
