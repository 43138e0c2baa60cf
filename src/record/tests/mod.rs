mod formats;
mod oddities;
mod round_trip;

use super::{Context, Loaded, Problem, read};
use crate::rules::go::RuleSet;
use crate::rules::testing::rules;

fn context(current: &str) -> Context {
    Context { current: rules(current), go_rules: RuleSet::Chinese.parts(), stop_before: None }
}

fn load(current: &str, text: impl AsRef<[u8]>) -> Result<Loaded, Problem> {
    read(text.as_ref(), context(current))
}

/// A loaded game in one line: its rules, any handicap, its setup and its moves.
fn summary(loaded: &Loaded) -> String {
    let game = &loaded.record.game;
    let mut parts = vec![game.rules().to_string()];
    if *game.setup() != crate::rules::Setup::usual(game.rules()) {
        parts.extend((game.setup().handicap > 0).then(|| format!("handicap {}", game.setup().handicap)));
        parts.extend(game.setup().stones.iter().map(|(color, point)| format!("+{}{point}", color.letter())));
    }
    parts.extend(game.history().iter().map(|turn| format!("{}:{}", turn.color.letter(), turn.mv)));
    parts.join(" ")
}
