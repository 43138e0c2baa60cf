//! Monte Carlo tree search (MCTS), with threads that share one tree and keep apart by virtual loss.
//!
//! Each visit has the usual steps: selection of a path down to a leaf, expansion and evaluation of that leaf, and
//! backup of its utility along the path. A guide makes the choices and gives the values.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::guide::{Guide, NodeStats};
use super::ownership::OwnershipSums;
use super::tree::{Node, Tree, VisitTotals};
use crate::engine::Job;
use crate::grid::{Color, Move};
use crate::search::{Analysis, Candidate, Purpose, Report, Stop, with_helpers};

/// A thread that collides with others at a leaf this many times in a row waits for them.
const MOST_COLLISIONS: usize = 4;
/// How long a thread rests while other searches need its core.
const REST: Duration = Duration::from_millis(2);

/// How often a search looks up from its work, in visits.
#[derive(Clone, Copy)]
pub struct Pace {
    pub clock: u64,
    pub report: u64,
    /// No visit begins with less time left than this.
    pub visit_time: Duration,
    /// Whether to stop when the tree is full, so that it can be pruned.
    pub needs_room: bool,
}

pub struct Search<'a, N> {
    pub tree: &'a Tree<N>,
    pub job: &'a Job,
    pub pace: Pace,
    pub sums: &'a Mutex<OwnershipSums>,
}

impl<'a, N: NodeStats> Search<'a, N> {
    /// Grows a tree whose root has its children, with one thread for each guide.
    pub fn run<G: Guide<NodeStats = N> + Send>(&self, guides: &mut [G], report: Report) {
        let done = &Stop::default();
        let Some((first, others)) = guides.split_first_mut() else { return };
        let help = |(thread, guide): (usize, &mut G)| self.work(thread, guide, done, None);
        with_helpers((1..).zip(others), help, || self.work(0, first, done, Some(report)));
    }

    /// The thread that reports also decides when enough is known.
    fn work(&self, thread: usize, guide: &mut impl Guide<NodeStats = N>, done: &Stop, mut report: Option<Report>) {
        let _stop_all_on_leaving = done.on_drop();
        let mut meter = self.job.budget.meter(self.pace.clock);
        let mut path = Vec::new();
        while !done.is_raised() && self.may_go_on() {
            if thread >= self.job.threads_now() {
                thread::sleep(REST);
                continue;
            } else if !meter.visit() {
                break;
            }
            self.visit(guide, &mut path, done);
            if let Some(report) = &mut report {
                if meter.nodes().is_multiple_of(self.pace.report.min(8)) && self.is_enough() {
                    break;
                } else if meter.nodes().is_multiple_of(self.pace.report) {
                    report(&self.analysis());
                }
            }
        }
    }

    fn may_go_on(&self) -> bool {
        let budget = &self.job.budget;
        let Pace { visit_time, needs_room, .. } = self.pace;
        let most_visits = self.job.tuning.visits.unwrap_or(u64::MAX).min(VisitTotals::MOST_VISITS.into());
        budget.nodes() < budget.limits.playouts().min(budget.limits.nodes.unwrap_or(u64::MAX))
            && u64::from(self.tree.root().totals.visits()) < most_visits
            && !(needs_room && self.tree.is_full())
            && (visit_time.is_zero() || budget.has_time_for(visit_time))
    }

    /// Stops early when one move has most of the visits, and late when the visits are split.
    fn is_enough(&self) -> bool {
        let budget = &self.job.budget;
        let root = self.tree.root();
        let lead = || self.most_visited(root).map_or(1.0, |best| best.totals.read().0 / root.totals.read().0);
        budget.could_save_time_after(0.5) && budget.could_save_time_after((1.6 - 1.2 * f64::from(lead())).max(0.0))
    }

    fn visit(&self, guide: &mut impl Guide<NodeStats = N>, path: &mut Vec<&'a Node<N>>, done: &Stop) {
        // A path that ends in a collision keeps its virtual losses for a while, so that the next one turns off.
        let mut abandoned = Vec::new();
        for collisions in 1.. {
            self.select_leaf(guide, path);
            if let Some(for_black) = guide.evaluate(self.tree, path) {
                self.back_up(guide, path, for_black);
                break;
            }
            abandoned.append(path);
            if done.is_raised() {
                break;
            } else if collisions % MOST_COLLISIONS == 0 {
                abandoned.drain(..).for_each(|node| node.totals.remove_virtual_loss());
                thread::sleep(self.pace.visit_time / 8);
            }
        }
        abandoned.iter().for_each(|node| node.totals.remove_virtual_loss());
    }

    fn select_leaf(&self, guide: &mut impl Guide<NodeStats = N>, path: &mut Vec<&'a Node<N>>) {
        guide.restart();
        path.clear();
        let mut next = Some(self.tree.root());
        while let Some(node) = next {
            node.totals.add_virtual_loss();
            path.push(node);
            next = guide.select(self.tree, path);
        }
    }

    fn back_up(&self, guide: &impl Guide, path: &[&Node<N>], for_black: f32) {
        if self.job.focus.detailed {
            self.sums.lock().unwrap_or_else(PoisonError::into_inner).add(path.get(1).map(|node| node.mv()), guide);
        }
        // The root's move is the opponent's.
        for (node, player) in path.iter().zip([!self.job.color, self.job.color].into_iter().cycle()) {
            node.totals.back_up(if player == Color::Black { for_black } else { 1.0 - for_black });
        }
    }

    fn most_visited(&self, node: &Node<N>) -> Option<&'a Node<N>> {
        let children = self.tree.children(node).iter();
        children.filter(|child| N::visits(child) > 0).max_by_key(|child| N::visits(child))
    }

    pub fn analysis(&self) -> Analysis {
        let mut children: Vec<&Node<N>> = self.tree.children(self.tree.root()).iter().collect();
        N::rank(&mut children);
        let sums = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        let sign = self.job.color.sign() as f32;
        let candidate = |child: &Node<N>| {
            let line = std::iter::successors(self.most_visited(child), |node| self.most_visited(node));
            let (replies, reply_visits) = line.map(|node| (node.mv(), u64::from(N::visits(node)))).unzip();
            let described = N::candidate(child);
            let lead = described.lead.or(sums.lead_after(child.mv()).map(|lead| sign * lead));
            let (ownership, ownership_stdev) = sums.ownership(Some(child.mv()), sign);
            let nodes = N::visits(child).into();
            Candidate { lead, nodes, replies, reply_visits, ownership, ownership_stdev, ..described }
        };
        let wanted = |&(rank, child): &(usize, &Node<N>)| {
            self.job.purpose == Purpose::Explain || rank < 2 || N::visits(child) > 0 || child.mv() == Move::Pass
        };
        let candidates: Vec<Candidate> =
            children.into_iter().enumerate().filter(wanted).map(|(_, child)| candidate(child)).collect();
        let depth = candidates.first().map_or(0, |best| best.replies.len() as u32 + 1);
        let (ownership, ownership_stdev) = sums.ownership(None, sign);
        let nodes = self.job.budget.nodes();
        Analysis { candidates, depth, ownership, ownership_stdev, nodes, ..Analysis::default() }
    }
}
