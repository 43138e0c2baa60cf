//! A file of balanced openings, for matches.

use std::collections::BTreeSet;
use std::convert::Infallible;

use crate::engine::line::openings::balanced;
use crate::engine::othello::openings::even;
use crate::engine::{Job, Options};
use crate::grid::{Point, Symmetry};
use crate::random::Random;
use crate::record::ggf::move_name;
use crate::record::offsets;
use crate::rules::Game;
use crate::search::{Limits, Purpose};
use crate::train::{Progress, TrainError, Trainer};

const STONES: std::ops::Range<usize> = 3..8;
const ROUNDS: u32 = 3;
/// A small board may have fewer even openings than are asked for.
const MOST_REPEATS: usize = 100;

/// A line for each opening, none of which mirrors another. Othello's are transcripts. Those of a line game are Gomocup's
/// offsets from the centre, and each takes the options' nodes.
pub fn make(options: &Options, count: usize, progress: Progress) -> Result<String, TrainError> {
    let rules = options.rules()?;
    let mut random = Random::new(options.search.seed.unwrap_or_default());
    let mut engine = options.search.method.engine(rules, &options.resources);
    let mut text = String::new();
    let mut seen = BTreeSet::new();
    let mut repeats = 0;
    let mut stones = |random: &mut Random| {
        let Ok(game) = balanced(rules, STONES.start + random.below(STONES.len()), ROUNDS, random, |game, share| {
            let nodes = options.search.nodes.map(|nodes| (nodes as f64 * share).ceil() as u64);
            let job =
                Job::new(game.clone(), Purpose::Analyse, Limits { nodes, depth: options.search.depth, time: None }, 1);
            let analysis = engine.search(&Job { threads: options.resources.threads, ..job }, &mut |_| {});
            Ok::<_, Infallible>(analysis.candidates[0].value.win_rate())
        });
        game
    };
    while seen.len() < count {
        progress(seen.len() as u64, count as u64, "openings");
        let (game, line) = match Trainer::of(rules.kind())? {
            Trainer::Othello => {
                let game = even(rules, random.bits()).expect("the rules are Othello's");
                let line = game.history().iter().map(|turn| move_name(turn.mv).to_ascii_lowercase()).collect();
                (game, line)
            }
            Trainer::Line => {
                let game = stones(&mut random);
                let line = offsets::write(game.history().iter().filter_map(|turn| turn.mv.point()), game.size());
                (game, line)
            }
        };
        if seen.insert(identity(&game)) {
            text += &line;
            text.push('\n');
        } else if repeats == MOST_REPEATS {
            return Err(TrainError::TooFewOpenings { size: rules.size(), found: seen.len() });
        } else {
            repeats += 1;
        }
    }
    Ok(text)
}

/// The same for all the mirror images of a position.
fn identity(game: &Game) -> Option<BTreeSet<(Point, usize)>> {
    let image =
        |symmetry: Symmetry| game.stones().map(|(color, point)| (symmetry.apply(point), color as usize)).collect();
    Symmetry::all(game.size()).map(image).min()
}
