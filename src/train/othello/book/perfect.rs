//! The book that makes play perfect on a small board.
//!
//! For each colour it has a best move in every position that its own moves and any replies lead to, until the search
//! can solve them in time by itself.

use std::collections::HashSet;

use super::search_all;
use crate::engine::Options;
use crate::engine::book::{Book, Gap};
use crate::grid::Color;
use crate::rules::othello::Transcript;
use crate::search::{Limits, Purpose};
use crate::train::Progress;

/// Adds the positions whose solution takes more than `nodes`, as far as such positions lead to them.
pub fn make(book: &mut Book, options: &Options, nodes: u64, progress: Progress) {
    let mut level: Vec<Transcript> =
        Color::BOTH.iter().flat_map(|&color| turns(Transcript::start(book.size), color)).collect();
    let (mut seen, mut solved) = (HashSet::new(), 0);
    while !level.is_empty() {
        level.retain(|transcript| seen.insert(transcript.key()));
        let unknown = level.iter().filter(|transcript| book.get(transcript).is_none());
        let gaps: Vec<Gap> =
            unknown.map(|transcript| Gap { transcript: transcript.clone(), links: Vec::new() }).collect();
        let mut report = |done: usize| progress((solved + done) as u64, (solved + gaps.len()) as u64, "positions");
        let found = search_all(&gaps, 1, options, Purpose::Play, Limits::default(), &mut report);
        solved += gaps.len();
        let hard = gaps.iter().zip(found).filter(|(_, analysis)| analysis.nodes > nodes);
        hard.for_each(|(gap, analysis)| book.fill(gap, &analysis));
        let next = |transcript: &Transcript| {
            let entry = book.get(transcript)?;
            Some(turns(entry.transcript.after(entry.moves.first()?.point)?, entry.transcript.to_move))
        };
        level = level.iter().filter_map(next).flatten().collect();
    }
}

/// The positions in which it is next a player's turn, whatever the opponent does.
fn turns(transcript: Transcript, color: Color) -> Vec<Transcript> {
    let replies = transcript.moves().filter_map(|point| transcript.after(point)).collect::<Vec<_>>();
    match transcript.to_move == color && !replies.is_empty() {
        true => vec![transcript],
        false => replies.into_iter().flat_map(|next| turns(next, color)).collect(),
    }
}
