//! Makes the opening book. It grows where play is likeliest to go: along short lines in which little has been given
//! away. Then each move takes the value of the position that it leads to, where the book has that.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::fmt::Write;

use crate::engine::othello::book::{MAGIC, TOLERANCE, VERSION};
use crate::engine::{Focus, Job, Options};
use crate::grid::{Move, Symmetry};
use crate::rules::{Game, GameKind, Rules};
use crate::search::{Limits, Purpose};
use crate::train::Progress;

/// How many moves of a position are valued.
const MULTI_PV: usize = 4;
/// Giving away one disc makes a line as unlikely as this many further plies.
const PLIES_PER_DISC: f32 = 2.0;

struct Entry {
    game: Game,
    moves: Vec<(Move, f32)>,
}

/// The text of a book of so many positions, each searched within the options' depth or nodes.
pub fn make(options: &Options, positions: usize, progress: Progress) -> String {
    let rules = Rules::usual(GameKind::Othello);
    let mut engine = options.search.method.engine(rules, &options.resources);
    let mut entries = HashMap::new();
    let mut waiting = vec![Game::new(rules)];
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((cost, index))) = queue.pop().filter(|_| entries.len() < positions) {
        let game = waiting[index].clone();
        if entries.contains_key(&identity(&game)) {
            continue;
        }
        progress(entries.len() as u64, positions as u64, "positions");
        let limits = Limits { depth: options.search.depth, nodes: options.search.nodes, time: None };
        let focus = Focus { multi_pv: MULTI_PV, ..Focus::default() };
        let job = Job { threads: options.resources.threads, focus, ..Job::new(game, Purpose::Analyse, limits, 1) };
        let candidates = engine.search(&job, &mut |_| {}).candidates;
        let mut moves: Vec<(Move, f32)> = Vec::new();
        for (mv, value) in candidates.iter().filter_map(|candidate| Some((candidate.mv, candidate.margin()?))) {
            let next = after(&job.game, mv);
            if moves.iter().all(|&(earlier, _)| identity(&after(&job.game, earlier)) != identity(&next)) {
                moves.push((mv, value));
                // The book's lines hold no pass.
                if next.to_move() != job.color && next.outcome().is_none() {
                    let plies = 1.0 + PLIES_PER_DISC * (moves[0].1 - value);
                    queue.push(Reverse((cost + (100.0 * plies) as u32, waiting.len())));
                    waiting.push(next);
                }
            }
        }
        entries.insert(identity(&job.game), Entry { game: job.game, moves });
    }
    back_up(&mut entries);
    let mut lines: Vec<String> = entries.values().map(line).collect();
    lines.sort();
    format!("{MAGIC} {VERSION}\n{}", lines.concat())
}

fn after(game: &Game, mv: Move) -> Game {
    let mut next = game.clone();
    next.force(game.to_move(), mv);
    next
}

/// The same for a position and its mirror images.
fn identity(game: &Game) -> Option<u64> {
    let board = game.board().othello()?;
    Symmetry::all(game.size()).map(|symmetry| board.mirrored_key(symmetry)).min()
}

/// Negamax over the book, from the longest lines to the shortest.
fn back_up(entries: &mut HashMap<Option<u64>, Entry>) {
    let mut keys: Vec<_> = entries.keys().copied().collect();
    keys.sort_by_key(|key| Reverse(entries[key].game.history().len()));
    for key in keys {
        let Some(mut entry) = entries.remove(&key) else { continue };
        for (mv, value) in &mut entry.moves {
            let best_reply = entries.get(&identity(&after(&entry.game, *mv))).and_then(|next| next.moves.first());
            *value = best_reply.map_or(*value, |reply| -reply.1);
        }
        entry.moves.sort_by(|one, other| other.1.total_cmp(&one.1));
        entries.insert(key, entry);
    }
}

fn line(Entry { game, moves }: &Entry) -> String {
    let mut line: String = game.history().iter().map(|turn| turn.mv.to_string()).collect();
    for (mv, value) in moves.iter().filter(|(_, value)| *value >= moves[0].1 - TOLERANCE) {
        let _ = write!(line, " {mv}:{:.2}", value + 0.0);
    }
    line.to_ascii_lowercase() + "\n"
}
