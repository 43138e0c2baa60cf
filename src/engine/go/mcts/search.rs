//! Monte Carlo tree search, on several threads.
//!
//! Each visit walks down the tree by the moves that a guide chooses, asks it for a value, and credits that to the
//! moves of the path.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::guide::{Guide, Notes};
use super::tree::{Node, Tally, Tree};
use crate::engine::Job;
use crate::grid::{Color, Move};
use crate::search::{Analysis, Candidate, Purpose, Report, Stop, with_helpers};

/// A thread that meets others this many times in a row waits for them.
const MOST_MEETINGS: usize = 4;

/// How often a search looks up from its work, in visits.
#[derive(Clone, Copy)]
pub struct Pace {
    pub clock: u64,
    pub report: u64,
    /// No visit begins with less time left than this.
    pub visit_time: Duration,
    /// Whether to stop when the tree is full, so that room can be made.
    pub needs_room: bool,
}

pub struct Search<'a, N> {
    pub tree: &'a Tree<N>,
    pub job: &'a Job,
    pub pace: Pace,
    pub finals: &'a Mutex<Finals>,
}

/// Sums of what the visits of a detailed search foresaw, for Black.
pub struct Finals {
    count: u32,
    ownership: Vec<f32>,
    /// By the first move: its visits, and their margins.
    leads: HashMap<Move, (u32, f64)>,
}

impl Finals {
    /// More would be lost in the rounding of the sums.
    const MOST: u32 = 1 << 20;

    pub fn new(area: usize) -> Finals {
        Finals { count: 0, ownership: vec![0.0; area], leads: HashMap::new() }
    }

    pub fn add(&mut self, first: Option<Move>, guide: &impl Guide) {
        if self.count == Finals::MOST {
            self.count /= 2;
            self.ownership.iter_mut().for_each(|sum| *sum /= 2.0);
        }
        let Some(lead) = guide.foresee(&mut self.ownership) else { return };
        self.count += 1;
        if let Some(first) = first {
            let (count, sum) = self.leads.entry(first).or_default();
            (*count, *sum) = (*count + 1, *sum + f64::from(lead));
        }
    }
}

impl<'a, N: Notes> Search<'a, N> {
    /// Grows a tree whose root has its children, with one thread for each guide.
    pub fn run<G: Guide<Notes = N> + Send>(&self, guides: &mut [G], report: Report) {
        let (done, Some((first, others))) = (&Stop::default(), guides.split_first_mut()) else { return };
        with_helpers(others, |guide| self.work(guide, done, None), || self.work(first, done, Some(report)));
    }

    /// The thread that reports also decides when enough is known.
    fn work(&self, guide: &mut impl Guide<Notes = N>, done: &Stop, mut report: Option<Report>) {
        let _stop_all_on_leaving = done.on_drop();
        let (mut meter, mut path) = (self.job.budget.meter(self.pace.clock), Vec::new());
        while !done.is_raised() && self.may_go_on() && meter.visit() {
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
        let (budget, Pace { visit_time, needs_room, .. }) = (&self.job.budget, self.pace);
        budget.nodes() < budget.limits.playouts().min(budget.limits.nodes.unwrap_or(u64::MAX))
            && self.tree.root().results.games() < Tally::MOST_GAMES
            && !(needs_room && self.tree.is_full())
            && (visit_time.is_zero() || budget.has_time_for(visit_time))
    }

    /// Stops early when one move has most of the visits, and late when the visits are split.
    fn is_enough(&self) -> bool {
        let (budget, root) = (&self.job.budget, self.tree.root());
        let lead = || self.most_visited(root).map_or(1.0, |best| best.results.read().0 / root.results.read().0);
        budget.could_save_time_after(0.5) && budget.could_save_time_after((1.6 - 1.2 * f64::from(lead())).max(0.0))
    }

    fn visit(&self, guide: &mut impl Guide<Notes = N>, path: &mut Vec<&'a Node<N>>, done: &Stop) {
        // A walk that meets another thread keeps its virtual losses for a while, so that the next one turns off.
        let mut abandoned = Vec::new();
        for meetings in 1.. {
            self.walk(guide, path);
            if let Some(for_black) = guide.judge(self.tree, path) {
                self.credit(guide, path, for_black);
                break;
            }
            abandoned.append(path);
            if done.is_raised() {
                break;
            } else if meetings % MOST_MEETINGS == 0 {
                abandoned.drain(..).for_each(|node| node.results.cancel());
                thread::sleep(self.pace.visit_time / 8);
            }
        }
        abandoned.iter().for_each(|node| node.results.cancel());
    }

    fn walk(&self, guide: &mut impl Guide<Notes = N>, path: &mut Vec<&'a Node<N>>) {
        guide.restart();
        path.clear();
        let mut next = Some(self.tree.root());
        while let Some(node) = next {
            node.results.begin();
            path.push(node);
            next = guide.advance(self.tree, path);
        }
    }

    fn credit(&self, guide: &impl Guide, path: &[&Node<N>], for_black: f32) {
        if self.job.focus.detailed {
            self.finals.lock().unwrap_or_else(PoisonError::into_inner).add(path.get(1).map(|node| node.mv()), guide);
        }
        // The root's move is the opponent's.
        for (node, player) in path.iter().zip([!self.job.color, self.job.color].into_iter().cycle()) {
            node.results.finish(if player == Color::Black { for_black } else { 1.0 - for_black });
        }
    }

    fn most_visited(&self, node: &Node<N>) -> Option<&'a Node<N>> {
        let children = self.tree.children(node).iter();
        children.filter(|child| child.results.games() > 0).max_by_key(|child| child.results.games())
    }

    pub fn analysis(&self) -> Analysis {
        let mut children: Vec<&Node<N>> = self.tree.children(self.tree.root()).iter().collect();
        N::rank(&mut children);
        let (finals, sign) = (self.finals.lock().unwrap_or_else(PoisonError::into_inner), self.job.color.sign() as f32);
        let candidate = |child: &Node<N>| {
            let foreseen = finals.leads.get(&child.mv()).map(|&(count, sum)| sign * (sum / f64::from(count)) as f32);
            let line = std::iter::successors(self.most_visited(child), |node| self.most_visited(node));
            let (described, nodes) = (N::describe(child), child.results.games().into());
            Candidate { lead: described.lead.or(foreseen), nodes, replies: line.map(Node::mv).collect(), ..described }
        };
        let wanted = |&(rank, child): &(usize, &Node<N>)| {
            self.job.purpose == Purpose::Explain || rank < 2 || child.results.games() > 0 || child.mv() == Move::Pass
        };
        let candidates: Vec<Candidate> =
            children.into_iter().enumerate().filter(wanted).map(|(_, child)| candidate(child)).collect();
        let depth = candidates.first().map_or(0, |best| best.replies.len() as u32 + 1);
        let sums = finals.ownership.iter().filter(|_| finals.count > 0);
        let ownership = sums.map(|sum| sign * sum / finals.count as f32 + 0.0).collect();
        Analysis { candidates, depth, ownership, nodes: self.job.budget.nodes(), ..Analysis::default() }
    }
}
