//! Fixed pieces of work by which to time the boards and the engines.

use std::time::{Duration, Instant};

use super::{Aids, Job, Options, go};
use crate::grid::{Size, keys};
use crate::rules::{Game, perft};
use crate::search::{Allowance, Limits, Purpose};

/// An amount of work and the time that it took.
pub struct Measurement {
    pub count: u64,
    pub time: Duration,
    /// A digest of the results. On one thread it changes only when behaviour does.
    pub signature: u32,
}

impl Measurement {
    fn of(work: impl FnOnce() -> (u64, u64)) -> Measurement {
        let start = Instant::now();
        let (count, digest) = work();
        Measurement { count, time: start.elapsed(), signature: keys::mix(digest) as u32 }
    }

    pub fn per_second(&self) -> f64 {
        self.count as f64 / self.time.as_secs_f64()
    }
}

#[derive(Clone, Copy)]
enum Work {
    Perft(u32),
    LightPlayouts(u64),
    /// Self-play from an opening, within a depth or node limit.
    Search {
        opening: &'static str,
        depth: Option<u32>,
        nodes: Option<u64>,
    },
}

pub struct Benchmark {
    pub name: &'static str,
    settings: &'static [(&'static str, &'static str)],
    work: Work,
}

const fn to_depth(opening: &'static str, depth: u32) -> Work {
    Work::Search { opening, depth: Some(depth), nodes: None }
}

const fn playouts(opening: &'static str, nodes: u64) -> Work {
    Work::Search { opening, depth: None, nodes: Some(nodes) }
}

const OTHELLO_OPENING: &str = "f5 d6 c3 d3 c4 f4 f6 f3 e6 e7";
const LINE_OPENING: &str = "h8 j9 k7 h9 g9 j7";
const MOVES_SEARCHED: usize = 6;

pub static BENCHMARKS: &[Benchmark] = &[
    Benchmark { name: "perft-othello", settings: &[("game", "othello")], work: Work::Perft(12) },
    Benchmark { name: "perft-othello-12", settings: &[("game", "othello"), ("size", "12")], work: Work::Perft(9) },
    Benchmark { name: "perft-go-9", settings: &[("size", "9")], work: Work::Perft(4) },
    Benchmark { name: "perft-renju", settings: &[("game", "renju")], work: Work::Perft(3) },
    Benchmark { name: "playouts-go-9", settings: &[("size", "9")], work: Work::LightPlayouts(200_000) },
    Benchmark { name: "playouts-go-19", settings: &[], work: Work::LightPlayouts(40_000) },
    Benchmark { name: "search-go-9", settings: &[("size", "9"), ("method", "rave")], work: playouts("e5 c4", 8000) },
    Benchmark { name: "search-go-19", settings: &[("method", "rave")], work: playouts("q16 d4 q3 d16", 2000) },
    Benchmark { name: "network-go-9", settings: &[("size", "9")], work: playouts("e5 c4", 1500) },
    Benchmark { name: "network-go-19", settings: &[], work: playouts("q16 d4 q3 d16", 400) },
    Benchmark { name: "search-othello", settings: &[("game", "othello")], work: to_depth(OTHELLO_OPENING, 20) },
    Benchmark { name: "search-gomoku", settings: &[("game", "gomoku")], work: to_depth(LINE_OPENING, 14) },
    Benchmark { name: "search-renju", settings: &[("game", "renju")], work: to_depth(LINE_OPENING, 14) },
];

impl Benchmark {
    pub fn unit(&self) -> &'static str {
        match self.work {
            Work::Perft(_) => "leaves",
            Work::LightPlayouts(_) | Work::Search { depth: None, .. } => "playouts",
            Work::Search { .. } => "nodes",
        }
    }

    /// Does the fixed work on one thread.
    pub fn run(&self) -> Measurement {
        let (options, game) = self.start();
        Measurement::of(|| match self.work {
            Work::Perft(depth) => perft(&game, depth).map_or((0, 0), |leaves| (leaves, leaves)),
            Work::LightPlayouts(count) => {
                (count, go::light_playouts(game.board().go().expect("playouts are Go's"), count, 1))
            }
            Work::Search { depth, nodes, .. } => self_play(&options, game, Limits { depth, nodes, time: None }, 1),
        })
    }

    /// Searches for a fixed time on this many threads; `None` if the work is not a search.
    pub fn run_threads(&self, threads: usize) -> Option<Measurement> {
        let (options, game) = self.start();
        let limits = Limits { time: Some(Allowance::fixed(Duration::from_millis(300))), ..Limits::default() };
        matches!(self.work, Work::Search { .. }).then(|| Measurement::of(|| self_play(&options, game, limits, threads)))
    }

    fn start(&self) -> (Options, Game) {
        let mut options = Options::default();
        self.settings.iter().for_each(|(name, value)| options.set(name, value).expect("a valid setting"));
        let mut game = Game::new(options.rules().expect("valid rules"));
        if let Work::Search { opening, .. } = self.work {
            for name in opening.split(' ') {
                game.play(game.to_move(), name.parse().expect("a vertex")).expect("a legal opening");
            }
        }
        (options, game)
    }
}

/// The rate of Go's embedded network on one thread, by a search of a quarter of a second.
pub fn embedded_evals_per_second(size: Size) -> f64 {
    let mut options = Options::default();
    options.rules.size = size;
    let game = Game::new(options.rules().expect("a board for Go"));
    let mut engine = options.search.method.engine(game.rules(), &options.resources);
    let limits = Limits { time: Some(Allowance::fixed(Duration::from_millis(250))), ..Limits::default() };
    let job = Job { threads: 1, ..Job::new(game, Purpose::Analyse, limits, 1) };
    Measurement::of(|| (engine.search(&job, &mut |_| {}).evals.unwrap_or(1), 0)).per_second()
}

/// The nodes of a few moves, and a digest of those moves and node counts.
fn self_play(options: &Options, mut game: Game, limits: Limits, threads: usize) -> (u64, u64) {
    let mut engine = options.search.method.engine(game.rules(), &options.resources);
    let mut nodes = 0;
    let mut digest = 0;
    for _ in 0..MOVES_SEARCHED {
        let aids = Aids { book: false, ..Aids::default() };
        let job = Job { threads, aids, ..Job::new(game.clone(), Purpose::Play, limits, 1) };
        let analysis = engine.search(&job, &mut |_| {});
        nodes += analysis.nodes;
        let Some(best) = analysis.best() else { break };
        digest =
            keys::mix(digest ^ analysis.nodes ^ best.nodes << 32) ^ best.mv.point().map_or(0, |p| p.index() as u64);
        if game.play(job.color, best.mv).is_err() || game.outcome().is_some() {
            break;
        }
    }
    (nodes, digest)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A change of strength changes its line, in the same commit as its match result. A refactor changes none. The
    /// playout searches use only those float operations that every processor rounds alike; the networks do not.
    const SIGNATURES: [(&str, u32); 11] = [
        ("perft-othello", 0xe20c2637),
        ("perft-othello-12", 0x3fbe5359),
        ("perft-go-9", 0xe6d26ac8),
        ("perft-renju", 0x54ab9906),
        ("playouts-go-9", 0xf9ad6c5a),
        ("playouts-go-19", 0x8836de73),
        ("search-go-9", 0x8cfd249a),
        ("search-go-19", 0xb30a6f19),
        ("search-othello", 0x8362e672),
        ("search-gomoku", 0xaee1229b),
        ("search-renju", 0xf96f1299),
    ];

    const LONGEST: &str = "perft-othello";

    fn are_pinned(is_wanted: fn(&str) -> bool) {
        let wanted = BENCHMARKS.iter().filter(|benchmark| is_wanted(benchmark.name));
        let found: Vec<(&str, u32)> = wanted.map(|benchmark| (benchmark.name, benchmark.run().signature)).collect();
        assert!(SIGNATURES.iter().filter(|(name, _)| is_wanted(name)).eq(&found), "they are now {found:08x?}");
    }

    #[test]
    fn the_work_that_is_timed_on_threads_is_searched_and_not_taken_from_the_book() {
        let (options, game) = BENCHMARKS.iter().find(|one| one.name == "search-othello").unwrap().start();
        let limits = Limits { time: Some(Allowance::fixed(Duration::from_millis(50))), ..Limits::default() };
        // A move from the book counts as one node.
        assert!(self_play(&options, game, limits, 1).0 > MOVES_SEARCHED as u64);
    }

    #[test]
    fn every_signature_without_a_go_network_is_pinned() {
        are_pinned(|name| !name.starts_with("network-") && name != LONGEST);
    }

    #[test]
    #[ignore = "it takes half a minute in this build"]
    fn the_longest_signature_is_pinned() {
        are_pinned(|name| name == LONGEST);
    }
}
