//! Entry points for the fuzzers in `tools/fuzz`. They exist only in a fuzzing build.

use std::time::Duration;

use crate::engine::Options;
use crate::player::Player;
use crate::protocol::gtp::{Gtp, syntax};
use crate::protocol::{Next, Protocol, lines};
use crate::record::{self, Context, diagram, sgf, svg};
use crate::rules::go::RuleSet;
use crate::rules::{GameKind, Rules};
use crate::time::TimeSource;

/// Feeds lines to GTP, and checks that each command gets exactly one reply. Searches are stopped as they begin.
pub fn gtp(mut input: &[u8]) {
    let options = Options { threads: 1, hash: 1, size: crate::grid::Size::square(5), ..Options::default() };
    let mut gtp = Gtp::new(Player::new(options, TimeSource::real()).unwrap());
    while let Some(line) = lines::read_line(&mut input).unwrap() {
        let command = syntax::parse(&line.bytes);
        let words = command.clone().and_then(|command| command.words).unwrap_or_default();
        // These touch files, or are meant to take much time or memory.
        let costly = [
            "loadsgf",
            "papan-perft",
            "tree",
            "papan-territory",
            "threads",
            "hash",
            "final_score",
            "final_status_list",
            "gogui-rules_final_result",
        ];
        let writes = words.len() > 1 && ["printsgf", "papan-diagram"].contains(&words[0].as_str());
        if writes || words.iter().any(|word| costly.contains(&word.as_str())) {
            continue;
        }
        let mut out = String::new();
        if let Next::Think(thought) = gtp.handle(&line, Duration::ZERO, &mut out) {
            let task = thought.task;
            task.stop().raise();
            gtp.finish(task.run(&mut |_| {}), &mut out);
        }
        assert_eq!(out.matches("\n\n").count(), usize::from(command.is_some()), "{out}");
    }
}

/// Feeds the same lines to Gomocup and to NBoard.
pub fn brains(input: &[u8]) {
    fn feed(mut protocol: impl Protocol, mut input: &[u8]) {
        while let Some(line) = lines::read_line(&mut input).unwrap() {
            let text = String::from_utf8_lossy(&line.bytes).to_lowercase();
            let costly = ["thread_num", "hash_size", "max_node"].iter().any(|key| text.contains(key));
            if !costly && let Next::Think(thought) = protocol.handle(&line, Duration::ZERO, &mut String::new()) {
                protocol.finish(thought.task.run(&mut |_| {}), &mut String::new());
            }
        }
    }
    let player = |game: GameKind| {
        let options =
            Options { game, size: game.default_size(), nodes: Some(5), threads: 1, hash: 1, ..Options::default() };
        Player::new(options, TimeSource::real()).unwrap()
    };
    feed(crate::protocol::gomocup::Gomocup::new(player(GameKind::Gomoku)), input);
    feed(crate::protocol::nboard::Nboard::new(player(GameKind::Othello)), input);
}

/// Reads a record, and checks that what loads can be drawn, saved and loaded again as the same game.
pub fn record(input: &[u8]) {
    let current = Rules::usual(GameKind::ALL[input.len() % GameKind::ALL.len()]);
    let context = Context { current, go_rules: RuleSet::Chinese, stop_before: None };
    let Ok(loaded) = record::read(input, context) else { return };
    let game = &loaded.record.game;
    assert!(!diagram::text(game, true).contains("\n\n") && svg::draw(game, "", true).ends_with("</svg>\n"));
    let again = record::read(sgf::write(&loaded.record).as_bytes(), context).unwrap().record.game;
    assert_eq!(again.moves_since(game), Some(&[][..]));
}
