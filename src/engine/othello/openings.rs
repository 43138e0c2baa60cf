//! The openings that players have named, and random ones that leave the game even.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::OthelloEngine;
use crate::engine::{Engine, Job};
use crate::grid::Size;
use crate::random::Random;
use crate::rules::othello::{Canonical, Transcript, canonical};
use crate::rules::{Game, Position, Rules, othello};
use crate::search::{Candidate, Limits, Purpose};

/// Each is written from F5, as tournament players write them.
const NAMED: &[(&str, &str)] = &[
    ("Diagonal", "f5f6"),
    ("Cow", "f5f6e6f4e3"),
    ("Chimney", "f5f6e6f4e3d6"),
    ("Bat", "f5f6e6f4e3c5g5"),
    ("Rose-v-Toth", "f5f6e6f4e3c5c4"),
    ("Tanida", "f5f6e6f4e3c5c4e7"),
    ("Aircraft", "f5f6e6f4e3c5c4e7g4"),
    ("Sailboat", "f5f6e6f4e3c5c4e7b5e2"),
    ("Landau", "f5f6e6f4e3c5c4d3c3"),
    ("Maruoka", "f5f6e6f4e3c5c4d3f3e2"),
    ("Buffalo", "f5f6e6f4c3"),
    ("Hokuriku Buffalo", "f5f6e6f4c3c4"),
    ("Maruoka Buffalo", "f5f6e6f4c3d7f3"),
    ("Heath", "f5f6e6f4g5"),
    ("Heath-Chimney", "f5f6e6f4g5d6"),
    ("Heath-Bat", "f5f6e6f4g5e7e3"),
    ("Iwasaki", "f5f6e6f4g5e7d7"),
    ("Snake", "f5f6e6f4g6"),
    ("Raccoon Dog", "f5f6e6f4g4"),
    ("Rocket", "f5f6e6f4g3"),
    ("Wing", "f5f6d3f4"),
    ("Semi-Wing", "f5f6c4f4"),
    ("Parallel", "f5f4"),
    ("Perpendicular", "f5d6"),
    ("Tiger", "f5d6c3d3c4"),
    ("Stephenson", "f5d6c3d3c4f4f6"),
    ("Comp'Oth", "f5d6c3d3c4f4f6f3"),
    ("Lightning Bolt", "f5d6c3d3c4f4f6f3e3"),
    ("No-Kung", "f5d6c3d3c4f4f6g5"),
    ("Kung", "f5d6c3d3c4f4f6b4"),
    ("Leader's Tiger", "f5d6c3d3c4f4e6"),
    ("Brightwell", "f5d6c3d3c4f4e3"),
    ("Rose-Bill", "f5d6c3d3c4f4c5b3c2"),
    ("Tamenori", "f5d6c3d3c4f4c5b3c2e6"),
    ("Ishii", "f5d6c3d3c4f4c5b4b5c6f3e6e3"),
    ("Aubrey", "f5d6c3d3c4b3"),
    ("Cat", "f5d6c4d3c5"),
    ("Sakaguchi", "f5d6c4d3c5f4e3f3c2c6"),
    ("Berner", "f5d6c4d3c5f4e3f3c2b4b3"),
    ("Italian", "f5d6c4d3e6"),
    ("No-Cat", "f5d6c4g5"),
    ("Swallow", "f5d6c4g5c6"),
    ("Rose", "f5d6c5f4e3c6d3f6e6d7"),
    ("Flat", "f5d6c5f4e3c6d3f6e6d7g4"),
    ("Rotating Flat", "f5d6c5f4e3c6d3f6e6d7g4c4"),
    ("Rose-Birth", "f5d6c5f4e3c6d3f6e6d7g3c4"),
    ("Greenberg", "f5d6c5f4e3c6d3f6e6d7e7"),
    ("Ralle", "f5d6c5f4e3c6d3f3"),
    ("Inoue", "f5d6c5f4e3c6e6"),
    ("Iago", "f5d6c5f4e3c6e6f6"),
    ("Shaman", "f5d6c5f4e3c6f3"),
    ("Bhagat", "f5d6c5f4e3c6d7"),
    ("Mimura", "f5d6c5f4e3d3"),
    ("Horse", "f5d6c5f4d3"),
];

/// As in XOT, an even opening has eight moves and leaves neither player more than two discs ahead.
const RANDOM_MOVES: usize = 8;
const EVEN: f32 = 2.0;
/// The nodes of a first look, which turns most openings down, and those of the search that decides.
const NODES: [u64; 2] = [3000, 400_000];
/// A small board may have no even opening.
const MOST_TRIES: usize = 300;

fn names() -> &'static HashMap<Canonical, &'static str> {
    static NAMES: LazyLock<HashMap<Canonical, &str>> = LazyLock::new(|| {
        let key = |moves| Transcript::start(Size::square(8)).extended(moves).expect("the moves are legal").key();
        NAMED.iter().map(|&(name, moves)| (key(moves), name)).collect()
    });
    &NAMES
}

/// The name of this very position, however it was reached or mirrored.
pub fn name_of(board: &othello::Board) -> Option<&'static str> {
    let size = Some(board.size()).filter(|size| size.width() == 8)?;
    names().get(&canonical(board.discs(), size).0).copied()
}

/// The last name that any position of a game had.
pub fn name(game: &Game) -> Option<&'static str> {
    let transcripts = Transcript::through(game).filter(|_| game.size().width() == 8)?;
    transcripts.iter().rev().find_map(|transcript| names().get(&transcript.key()).copied())
}

/// A game after a random even opening, or the most even that was found. `None` if the rules are not Othello's.
pub fn even(rules: Rules, seed: u64) -> Option<Game> {
    let start = Some(Game::new(rules)).filter(|game| game.board().othello().is_some())?;
    let (mut engine, mut random) = (OthelloEngine::new(rules.size(), 1 << 22, None), Random::new(seed));
    let mut lead = |game: &Game, nodes| {
        let mut job = Job::new(game.clone(), Purpose::Analyse, Limits { nodes: Some(nodes), ..Limits::default() }, 0);
        job.focus.unseen = true;
        engine.search(&job, &mut |_| {}).best().and_then(Candidate::margin).map_or(f32::INFINITY, f32::abs)
    };
    let mut best = (f32::INFINITY, start.clone());
    for _ in 0..MOST_TRIES {
        let mut game = start.clone();
        for _ in 0..RANDOM_MOVES {
            random.pick(&game.legal_moves()).into_iter().for_each(|mv| game.force(game.to_move(), mv));
        }
        let glance = if game.outcome().is_none() { lead(&game, NODES[0]) } else { f32::INFINITY };
        let found = if glance <= 2.0 * EVEN { lead(&game, NODES[1]) } else { glance };
        if found < best.0 {
            best = (found, game);
        }
        if found <= EVEN {
            break;
        }
    }
    Some(best.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::{game, rules};

    #[test]
    fn a_name_holds_in_any_mirror_image_and_lasts_until_the_next() {
        assert_eq!(names().len(), NAMED.len());
        let named = |moves| name(&game("othello 8", moves));
        assert_eq!(
            ["f5", "f5 d6", "d3 c3", "c4 c5"].map(named),
            [None, Some("Perpendicular"), Some("Diagonal"), Some("Parallel")]
        );
        assert_eq!(["f5 d6 c3 d3 c4", "c4 e3 f6 e6 f5 c5", "e6 f4 c3 c4 d3"].map(named), [Some("Tiger"); 3]);
        assert_eq!(named("f5 d6 c3 d3 c4 f4 f6"), Some("Stephenson"));
        assert_eq!([game("othello 10", "g6 e7"), game("gomoku 8", "f5 d6")].each_ref().map(name), [None; 2]);
    }

    #[test]
    fn an_even_opening_depends_on_the_seed_and_stays_close_in_a_search_of_its_own() {
        let games: Vec<Game> = [0, 0, 1, 2].map(|seed| even(rules("othello 8"), seed).unwrap()).into();
        assert!(games[0].history() == games[1].history() && games[1].history() != games[2].history());
        for game in &games[1..] {
            let job = Job::new(game.clone(), Purpose::Analyse, Limits { depth: Some(13), ..Limits::default() }, 5);
            let analysis = OthelloEngine::new(game.size(), 1 << 20, None).search(&job, &mut |_| {});
            assert!(game.history().len() == 8 && analysis.candidates[0].margin().unwrap().abs() < 3.5);
        }
        assert!(even(rules("othello 4"), 0).unwrap().outcome().is_none() && even(rules("gomoku 15"), 0).is_none());
    }
}
