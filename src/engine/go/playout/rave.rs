//! RAVE, rapid action value estimation (Gelly and Silver, 2011): a playout's result is backed up also to every sibling
//! whose move the same player made later on. Priors are rules of thumb, and a leaf's value is one heavy playout.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::policy::PlayoutPolicy;
use super::priors::{Prior, add_priors};
use crate::engine::go::board::Board;
use crate::engine::go::mcts::{Guide, Node, NodeStats, Path, Tree, VisitTotals};
use crate::grid::{Color, Move, Point, PointMap};
use crate::rules::{Position, go};
use crate::search::{Candidate, Value};

/// The expansion threshold: a leaf gets children on this visit.
const EXPAND_AT: u32 = 6;
/// After this many visits, a move's own results count as much as its AMAF results.
const RAVE_EQUIVALENCE: f32 = 3000.0;
/// The share of the utility that depends on the margin, so that a decided game is still played well.
const MARGIN_SHARE: f32 = 0.04;

#[derive(Zeroable)]
pub struct RaveStats {
    /// All moves as first (AMAF): the playouts in which the player made this move at any later time.
    amaf: VisitTotals,
    prior: [AtomicU16; 2],
}

impl NodeStats for RaveStats {
    type Prior = Prior;

    fn reset(&self, prior: Prior) {
        self.amaf.clear();
        self.prior[0].store(prior.wins, Relaxed);
        self.prior[1].store(prior.losses, Relaxed);
    }

    fn rank(siblings: &mut [&Node<RaveStats>]) {
        siblings.sort_by_cached_key(|node| Reverse((node.totals.visits(), (rave_value(node) * 1e6) as u32)));
    }

    fn candidate(node: &Node<RaveStats>) -> Candidate {
        let (visits, wins) = node.totals.read();
        Candidate::new(node.mv(), if visits > 0.0 { Value::WinRate(wins / visits) } else { Value::Unknown })
    }
}

/// One thread's guide.
pub struct RaveGuide<'a> {
    root: &'a Board,
    board: Board,
    policy: PlayoutPolicy,
    komi: f32,
    /// Who played first on each point, from some position on.
    played: PointMap<Option<Color>>,
    scratch: Vec<(Move, Prior)>,
}

impl<'a> RaveGuide<'a> {
    pub fn new(root: &'a Board, komi: f32, seed: u64) -> RaveGuide<'a> {
        let policy = PlayoutPolicy::new(seed);
        let played = PointMap::filled(None);
        RaveGuide { root, board: root.clone(), policy, komi, played, scratch: Vec::new() }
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
    position.white_bonus() as f32 + if position.rule_set().counts_area { 0.0 } else { extra_stones }
}

impl Guide for RaveGuide<'_> {
    type NodeStats = RaveStats;

    #[inline]
    fn restart(&mut self) {
        self.board.copy_from(self.root);
    }

    #[inline]
    fn select<'a>(&mut self, tree: &'a Tree<RaveStats>, path: &Path<'a, RaveStats>) -> Option<&'a Node<RaveStats>> {
        let node = path.last()?;
        // Two passes end the game, and the playout settles what is dead.
        if matches!(path, [_, .., a, b] if a.mv() == Move::Pass && b.mv() == Move::Pass) {
            return None;
        } else if tree.children(node).is_empty() && node.totals.visits() >= EXPAND_AT {
            tree.expand(node, &mut self.scratch, |moves| add_priors(&self.board, moves));
        }
        select_child(tree.children(node)).inspect(|child| self.board.play(child.mv()))
    }

    fn evaluate(&mut self, tree: &Tree<RaveStats>, path: &Path<RaveStats>) -> Option<f32> {
        let mut to_move = self.board.state().to_move;
        let size = self.board.size();
        let played = &mut self.played;
        played.fill(None, size);
        self.policy.play_out(&mut self.board, |color, point: Point| played[point] = played[point].or(Some(color)));
        let lead = self.lead();
        let result = f32::from(lead > 0.0) - f32::from(lead < 0.0);
        let margin = lead / (lead.abs() + size.area() as f32 / 8.0);
        let for_black = 0.5 + 0.5 * ((1.0 - MARGIN_SHARE) * result + MARGIN_SHARE * margin);
        for node in path.iter().rev() {
            let utility = if to_move == Color::Black { for_black } else { 1.0 - for_black };
            for child in tree.children(node).iter().filter(|child| self.played[child.point()] == Some(to_move)) {
                child.stats.amaf.add_visit(utility);
            }
            to_move = !to_move;
            if let Move::Place(point) = node.mv() {
                self.played[point] = Some(to_move);
            }
        }
        Some(for_black)
    }

    fn add_ownership(&self, ownership: &mut [f32]) -> Option<f32> {
        for (sum, point) in ownership.iter_mut().zip(self.board.size().points()) {
            *sum += self.board.owner(point).map_or(0, Color::sign) as f32;
        }
        Some(self.lead())
    }
}

#[inline]
fn select_child(children: &[Node<RaveStats>]) -> Option<&Node<RaveStats>> {
    let mut best = (f32::MIN, None);
    for child in children {
        let value = rave_value(child);
        if value > best.0 {
            best = (value, Some(child));
        }
    }
    best.1
}

/// A move's win rate, blended with its AMAF rate while its own visits are few. The priors do the exploring.
#[inline]
fn rave_value(node: &Node<RaveStats>) -> f32 {
    let (visits, wins) = node.totals.read();
    let (amaf_visits, amaf_wins) = node.stats.amaf.read();
    let [prior_wins, prior_losses] = [0, 1].map(|side| node.stats.prior[side].load(Relaxed));
    let (visits, wins) = (visits + f32::from(prior_wins + prior_losses), wins + f32::from(prior_wins));
    // Each AMAF visit is worth a real one at first, and less as they pile up.
    let amaf_weight = RAVE_EQUIVALENCE / (RAVE_EQUIVALENCE + amaf_visits);
    (wins + amaf_weight * amaf_wins) / (visits + amaf_weight * amaf_visits)
}
