//! The guide without a network: rules of thumb for priors, one heavy playout for a value, and RAVE (Gelly and
//! Silver, 2011), which credits a result also to every sibling that the same player played later on.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::policy::Policy;
use super::priors::{Prior, add_priors};
use crate::engine::go::board::Board;
use crate::engine::go::mcts::{Guide, Node, Notes, Path, Tally, Tree};
use crate::grid::{Color, Move, Point, PointMap};
use crate::rules::{Position, go};
use crate::search::{Candidate, Value};

/// A leaf gets children on this visit.
const EXPAND_AT: u32 = 6;
/// After this many visits, a move's own results count as much as its AMAF results.
const RAVE_EQUIVALENCE: f32 = 3000.0;
/// The share of a result that depends on the margin, so that a decided game is still played well.
const MARGIN_SHARE: f32 = 0.04;

#[derive(Zeroable)]
pub struct Amaf {
    /// Games in which the player made this move at any later time ("all moves as first").
    games: Tally,
    prior: [AtomicU16; 2],
}

impl Notes for Amaf {
    type Prior = Prior;

    fn start(&self, prior: Prior) {
        self.games.clear();
        self.prior[0].store(prior.wins, Relaxed);
        self.prior[1].store(prior.losses, Relaxed);
    }

    fn rank(siblings: &mut [&Node<Amaf>]) {
        siblings.sort_by_cached_key(|node| Reverse((node.results.games(), (urgency(node) * 1e6) as u32)));
    }

    fn describe(node: &Node<Amaf>) -> Candidate {
        let (games, wins) = node.results.read();
        Candidate::new(node.mv(), if games > 0.0 { Value::WinRate(wins / games) } else { Value::Unknown })
    }
}

pub struct Playouts<'a> {
    root: &'a Board,
    board: Board,
    policy: Policy,
    komi: f32,
    /// Who played first on each point, from some position on.
    played: PointMap<Option<Color>>,
    scratch: Vec<(Move, Prior)>,
}

impl<'a> Playouts<'a> {
    pub fn new(root: &'a Board, komi: f32, seed: u64) -> Playouts<'a> {
        let (policy, played) = (Policy::new(seed), PointMap::filled(None));
        Playouts { root, board: root.clone(), policy, komi, played, scratch: Vec::new() }
    }

    /// Black's margin after a playout.
    fn lead(&self) -> f32 {
        self.board.area_lead() as f32 - self.komi
    }
}

/// The komi under which counting area gives the same result as the game's own rules.
///
/// Area is territory plus a point for each stone played. The two agree if both players play equally many.
pub fn area_komi(position: &go::Board) -> f32 {
    let extra_stones = position.extra_stones() as f32 - f32::from(position.to_move() == Color::White);
    position.white_bonus() as f32 + if position.rule_set().counts_area() { 0.0 } else { extra_stones }
}

impl Guide for Playouts<'_> {
    type Notes = Amaf;

    #[inline]
    fn restart(&mut self) {
        self.board.copy_from(self.root);
    }

    #[inline]
    fn advance<'a>(&mut self, tree: &'a Tree<Amaf>, path: &Path<'a, Amaf>) -> Option<&'a Node<Amaf>> {
        let node = path.last()?;
        // Two passes end the game, and the playout settles what is dead.
        if matches!(path, [_, .., a, b] if a.mv() == Move::Pass && b.mv() == Move::Pass) {
            return None;
        } else if tree.children(node).is_empty() && node.results.games() >= EXPAND_AT {
            tree.expand(node, &mut self.scratch, |moves| add_priors(&self.board, moves));
        }
        most_urgent(tree.children(node)).inspect(|child| self.board.play(child.mv()))
    }

    fn judge(&mut self, tree: &Tree<Amaf>, path: &Path<Amaf>) -> Option<f32> {
        let (mut to_move, size) = (self.board.state().to_move, self.board.size());
        let played = &mut self.played;
        played.fill(None, size);
        self.policy.play_out(&mut self.board, |color, point: Point| played[point] = played[point].or(Some(color)));
        let lead = self.lead();
        let result = f32::from(lead > 0.0) - f32::from(lead < 0.0);
        let margin = lead / (lead.abs() + size.area() as f32 / 8.0);
        let for_black = 0.5 + 0.5 * ((1.0 - MARGIN_SHARE) * result + MARGIN_SHARE * margin);
        for node in path.iter().rev() {
            let reward = if to_move == Color::Black { for_black } else { 1.0 - for_black };
            for child in tree.children(node).iter().filter(|child| self.played[child.point()] == Some(to_move)) {
                child.notes.games.note(reward);
            }
            to_move = !to_move;
            if let Move::Place(point) = node.mv() {
                self.played[point] = Some(to_move);
            }
        }
        Some(for_black)
    }

    fn foresee(&self, ownership: &mut [f32]) -> Option<f32> {
        for (sum, point) in ownership.iter_mut().zip(self.board.size().points()) {
            *sum += self.board.owner(point).map_or(0, Color::sign) as f32;
        }
        Some(self.lead())
    }
}

#[inline]
fn most_urgent(children: &[Node<Amaf>]) -> Option<&Node<Amaf>> {
    let mut best = (f32::MIN, None);
    for child in children {
        let urgency = urgency(child);
        if urgency > best.0 {
            best = (urgency, Some(child));
        }
    }
    best.1
}

/// A move's win rate, blended with its AMAF rate while its own games are few. The priors do the exploring.
#[inline]
fn urgency(node: &Node<Amaf>) -> f32 {
    let ((games, wins), (amaf_games, amaf_wins)) = (node.results.read(), node.notes.games.read());
    let [prior_wins, prior_losses] = [0, 1].map(|side| node.notes.prior[side].load(Relaxed));
    let (games, wins) = (games + f32::from(prior_wins + prior_losses), wins + f32::from(prior_wins));
    // Each AMAF game is worth a real one at first, and less as they pile up.
    let amaf_weight = RAVE_EQUIVALENCE / (RAVE_EQUIVALENCE + amaf_games);
    (wins + amaf_weight * amaf_wins) / (games + amaf_weight * amaf_games)
}
