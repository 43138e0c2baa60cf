//! Makes opening books. One is grown from people's games and by the engine's own searches; the other is `perfect`.
//!
//! Beyond the games, a book grows by drop-out expansion (Lincke, 2001): where play is likeliest to go, along short
//! lines in which little has been given away.

pub mod perfect;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::records;
use crate::engine::book::{Book, Gap, Valued};
use crate::engine::{Aids, Focus, Job, Options};
use crate::record::Input;
use crate::rules::Rules;
use crate::rules::othello::{Canonical, Transcript};
use crate::search::{Analysis, Limits, Purpose, with_helpers};
use crate::train::{Progress, TrainError};

/// Giving away one disc makes a line as unlikely as this many further plies.
const PLIES_PER_DISC: f32 = 2.0;
/// Of a book's positions, up to so many in a hundred are the commonest of the games.
const PERCENT_FROM_GAMES: usize = 70;
/// Games are followed so far. Later they differ, unless they were copied.
const LONGEST_OPENING: usize = 32;
/// So many neighbours are searched by one engine, and share its transposition table.
const NEIGHBOURS: usize = 32;

/// The positions that games have passed through, and how many did.
pub type Tally = HashMap<Canonical, (Transcript, u32)>;

/// Counts the games of a file that are on this board and from the usual start.
pub fn count(tally: &mut Tally, input: &Input, rules: Rules) -> Result<(), TrainError> {
    records::read(input, rules, |transcripts| {
        let openings = transcripts.into_iter().take(1 + LONGEST_OPENING).filter(|line| line.moves().next().is_some());
        openings.for_each(|transcript| tally.entry(transcript.key()).or_insert((transcript, 0)).1 += 1);
    })
}

/// Grows a book to so many positions, each searched within the options' depth or nodes.
pub fn grow(book: &mut Book, options: &Options, tally: &Tally, positions: usize, progress: Progress) {
    book.entry(&Transcript::start(book.size));
    let mut common: Vec<_> = tally.values().filter(|(_, games)| *games > 1).collect();
    common.sort_by_key(|(transcript, games)| (Reverse(*games), transcript.points.len(), &transcript.points));
    for (transcript, _) in common.into_iter().take(positions * PERCENT_FROM_GAMES / 100) {
        if book.len() < positions {
            book.entry(transcript);
        }
    }
    let limits = Limits { depth: options.search.depth, nodes: options.search.nodes, time: None };
    loop {
        let gaps: Vec<Gap> = book.entries().iter().filter_map(|entry| book.gap(&entry.transcript)).collect();
        let before = book.len().saturating_sub(gaps.len());
        let mut report = |done: usize| progress((before + done) as u64, positions.max(book.len()) as u64, "positions");
        let found = search_all(&gaps, NEIGHBOURS, options, Purpose::Analyse, limits, &mut report);
        gaps.iter().zip(found).for_each(|(gap, analysis)| book.fill(gap, &analysis));
        book.back_up(0.0);
        // Each batch is chosen by the values that the last one has left.
        let leaves = likeliest_leaves(book, positions.saturating_sub(book.len()).min(1 + book.len() / 20));
        if leaves.is_empty() {
            break;
        }
        leaves.iter().for_each(|leaf| _ = book.entry(leaf));
    }
    for (transcript, games) in tally.values() {
        if book.get(transcript).is_some() {
            book.entry(transcript).games = *games;
        }
    }
}

/// The positions just beyond the book that are cheapest to reach, by Dijkstra's algorithm.
fn likeliest_leaves(book: &Book, count: usize) -> Vec<Transcript> {
    let mut waiting = vec![Transcript::start(book.size)];
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    let (mut seen, mut leaves) = (HashSet::new(), Vec::new());
    while let Some(Reverse((cost, index))) = queue.pop().filter(|_| leaves.len() < count) {
        let transcript = waiting[index].clone();
        if !seen.insert(transcript.key()) || transcript.moves().next().is_none() {
            continue;
        }
        let Some(entry) = book.get(&transcript) else {
            leaves.push(transcript);
            continue;
        };
        for &Valued { point, discs, .. } in entry.moves.iter().filter(|_| !entry.is_solved()) {
            let plies = 1.0 + PLIES_PER_DISC * (entry.moves[0].discs - discs);
            queue.push(Reverse((cost + (100.0 * plies) as u32, waiting.len())));
            waiting.push(entry.transcript.after(point).expect("a book's moves are legal"));
        }
    }
    leaves
}

/// Each thread takes groups of searches, and a new engine for each, so the results do not depend on their number.
fn search_all(
    gaps: &[Gap],
    group: usize,
    options: &Options,
    purpose: Purpose,
    limits: Limits,
    report: &mut dyn FnMut(usize),
) -> Vec<Analysis> {
    let next = AtomicUsize::new(0);
    let work = |report: &mut dyn FnMut(usize)| {
        let mut found = Vec::new();
        while let start = next.fetch_add(group, Relaxed)
            && let Some(first) = gaps.get(start)
        {
            report(start);
            let mut engine = options.search.method.engine(first.game().rules(), &options.resources);
            for (index, gap) in gaps.iter().enumerate().skip(start).take(group) {
                let focus = Focus { avoid: gap.links.clone(), unseen: true, ..Focus::default() };
                let aids = Aids { book: false, ..Aids::default() };
                let job = Job { focus, aids, ..Job::new(gap.game(), purpose, limits, 1) };
                found.push((index, engine.search(&job, &mut |_| {})));
            }
        }
        found
    };
    let (mut found, others) = with_helpers(1..options.resources.threads, |_| work(&mut |_| {}), || work(report));
    found.extend(others.into_iter().flatten());
    found.sort_by_key(|&(index, _)| index);
    found.into_iter().map(|(_, analysis)| analysis).collect()
}
