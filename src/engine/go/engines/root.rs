//! The root of a search with a network: its priors, and the moves that mirror each other.

use std::cmp::Reverse;

use crate::engine::go::board::Board;
use crate::engine::go::net::Evaluation;
use crate::engine::{Job, Skill};
use crate::grid::{Move, Point, Size, Symmetry};
use crate::rules::go;
use crate::search::Candidate;

/// What is added to the prior of a move that must be tried.
const PRIOR_BOOST: f32 = 0.1;
const MOST_PRIOR_OF_PASS: f32 = 0.95;

pub struct RootMoves {
    /// The moves to search, with their priors.
    pub priors: Vec<(Move, f32)>,
    /// Those of which only one image of each move is searched, the identity first.
    symmetries: Vec<Symmetry>,
}

impl RootMoves {
    /// The `boosted` moves are tried whatever their priors. `visits` are those that were kept from the last search.
    pub fn new(
        job: &Job,
        position: &go::Board,
        root: &Evaluation,
        boosted: &[Move],
        visits: impl Fn(Move) -> u32,
    ) -> RootMoves {
        let mut wanted = job.shuffled(root.policy.iter().map(|choice| choice.0).collect());
        let mut priors: Vec<(Move, f32)> =
            root.policy.iter().copied().filter(|choice| wanted.contains(&choice.0)).collect();
        if priors.len() < root.policy.len() || job.tuning.root_temperature != 1.0 {
            temper(&mut priors, job.tuning.root_temperature);
        }
        priors.iter_mut().filter(|choice| boosted.contains(&choice.0)).for_each(|choice| choice.1 += PRIOR_BOOST);

        let mut symmetries = Vec::new();
        let is_wanted = job.purpose.is_to_play() || job.tuning.mirrors_moves && job.focus.detailed;
        if is_wanted && position.ko().is_none() && boosted.is_empty() && job.focus.bans.is_empty() {
            let keeps_moves = |symmetry: &Symmetry| wanted.iter().all(|&mv| wanted.contains(&mirrored(*symmetry, mv)));
            symmetries = job.symmetries().take(1).chain(job.symmetries().skip(1).filter(keeps_moves)).collect();
        }
        if symmetries.len() > 1 {
            if !job.purpose.is_to_play() {
                // The upper right comes first, by custom.
                wanted.sort_unstable_by(|a, b| b.cmp(a));
            }
            wanted.sort_by_cached_key(|&mv| Reverse(visits(mv)));
            priors = merge_mirrored(&symmetries, &wanted, &priors);
        }
        if let Some(skill) = job.skill.filter(|_| boosted.is_empty()) {
            weaken_policy(skill, job.seed, position, &mut priors);
        }
        if job.tuning.wide_root_noise > 0.0 {
            priors
                .iter_mut()
                .for_each(|choice| choice.1 = choice.1.powf(1.0 / (1.0 + 4.0 * job.tuning.wide_root_noise)));
        }
        RootMoves { priors, symmetries }
    }

    /// Each candidate, followed by its mirror images.
    pub fn with_mirror_images(&self, candidates: Vec<Candidate>, size: Size) -> Vec<Candidate> {
        let mut all: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            let first = all.len();
            all.push(candidate);
            for &symmetry in &self.symmetries {
                if all[first..].iter().all(|known| known.mv != mirrored(symmetry, all[first].mv)) {
                    all.push(mirror_image(&all[first], symmetry, size));
                }
            }
        }
        all
    }
}

/// Holds the prior of a pass to what leaves the other moves some chance of a visit.
pub fn cap_pass(policy: &mut [(Move, f32)]) {
    if let [others @ .., (Move::Pass, pass)] = policy
        && *pass > MOST_PRIOR_OF_PASS
        && !others.is_empty()
    {
        *pass = MOST_PRIOR_OF_PASS;
        temper(others, 1.0);
        others.iter_mut().for_each(|choice| choice.1 *= 1.0 - MOST_PRIOR_OF_PASS);
    }
}

/// Takes a root of each prior, and makes them add up to 1.
fn temper(priors: &mut [(Move, f32)], temperature: f32) {
    let largest = priors.iter().map(|choice| choice.1).fold(f32::MIN_POSITIVE, f32::max);
    priors.iter_mut().for_each(|choice| choice.1 = (choice.1 / largest).powf(1.0 / temperature));
    let sum: f32 = priors.iter().map(|choice| choice.1).sum();
    priors.iter_mut().for_each(|choice| choice.1 /= sum.max(1.0));
}

fn mirrored(symmetry: Symmetry, mv: Move) -> Move {
    mv.point().map_or(mv, |point| symmetry.apply(point).into())
}

/// Root symmetry pruning: leaves one of each group of moves that mirror each other, with the priors of them all.
/// `order` says which.
fn merge_mirrored(symmetries: &[Symmetry], order: &[Move], priors: &[(Move, f32)]) -> Vec<(Move, f32)> {
    let mut merged: Vec<(Move, f32)> = Vec::new();
    for &mv in order {
        let images: Vec<Move> = symmetries.iter().map(|&symmetry| mirrored(symmetry, mv)).collect();
        if !merged.iter().any(|kept| images.contains(&kept.0)) {
            merged.push((mv, priors.iter().filter(|choice| images.contains(&choice.0)).map(|choice| choice.1).sum()));
        }
    }
    merged
}

fn mirror_image(candidate: &Candidate, symmetry: Symmetry, size: Size) -> Candidate {
    let index = |point: Point| point.row() * size.width() + point.column();
    let turned =
        |values: &[f32]| size.points().filter_map(|point| values.get(index(symmetry.undo(point))).copied()).collect();
    Candidate {
        mv: mirrored(symmetry, candidate.mv),
        replies: candidate.replies.iter().map(|&mv| mirrored(symmetry, mv)).collect(),
        ownership: turned(&candidate.ownership),
        ownership_stdev: turned(&candidate.ownership_stdev),
        mirror_of: Some(candidate.mv),
        ..candidate.clone()
    }
}

/// Gives the best prior to the move that a weaker player likes best. Such a player neither passes by mistake, nor
/// prefers a move that is worse than a pass, fills an eye or throws stones away.
fn weaken_policy(skill: Skill, seed: u64, position: &go::Board, moves: &mut [(Move, f32)]) {
    moves.sort_by(|a, b| b.1.total_cmp(&a.1));
    let board = Board::from(position);
    let is_sound = |point| !board.is_own_eye(point) && !board.is_bad_self_atari(point);
    let placements = moves.iter().enumerate().take_while(|(_, choice)| choice.0 != Move::Pass);
    let plausible = placements.filter(|(rank, choice)| *rank == 0 || choice.0.point().is_some_and(is_sound));
    let chosen = skill.choose(plausible.map(|(_, &(mv, prior))| (mv, prior.ln())).collect(), seed);
    if let Some(rank) = moves.iter().position(|choice| Some(choice.0) == chosen) {
        (moves[0].0, moves[rank].0) = (moves[rank].0, moves[0].0);
    }
}
