//! Monte Carlo tree search with RAVE (Gelly and Silver, 2011), on several threads.
//!
//! Each visit walks down the tree by the most urgent moves, asks the guide for a value, and credits it both to the
//! moves of the path and to every sibling that the same player played later on.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::board::Board;
use super::guide::{FirstPlayers, Guide, Prior};
use super::tree::{Node, Tally, Tree};
use crate::engine::Job;
use crate::grid::{Color, Move, PointMap, keys};
use crate::random::Random;
use crate::search::{Analysis, Candidate, Purpose, Report, Value};

/// A leaf gets children on this visit.
const EXPAND_AT: u32 = 6;
/// After this many visits, a move's own results count as much as its AMAF results.
const RAVE_EQUIVALENCE: f32 = 3000.0;

pub struct Search<'a> {
    pub tree: &'a Tree,
    pub root: Board,
    /// The root's moves under the full rules.
    pub legal: &'a [Move],
    pub job: &'a Job,
    pub finals: Mutex<Finals>,
}

/// Sums over the final boards of a detailed search, for the root's player.
#[derive(Default)]
pub struct Finals {
    boards: u32,
    owned: Vec<i32>,
    /// By the first move: its boards, and their margins.
    leads: HashMap<Move, (u32, f64)>,
}

/// What one thread reuses from visit to visit.
struct Worker<'a, G> {
    guide: G,
    board: Board,
    path: Vec<&'a Node>,
    played: FirstPlayers,
    scratch: Vec<(Move, Prior)>,
}

impl<'a> Search<'a> {
    pub fn run<G: Guide>(&self, guide: impl Fn(u64) -> G + Sync, report: Report) -> Analysis {
        let guide = |thread: usize| guide(keys::mix(self.job.seed) ^ thread as u64);
        self.tree.expand(self.tree.root(), &mut Vec::new(), |moves| {
            guide(0).priors(&self.root, moves);
            moves.retain(|(mv, _)| self.legal.contains(mv));
            Random::new(self.job.seed).shuffle(moves);
        });
        thread::scope(|scope| {
            for thread in 1..self.job.threads {
                // A helper that the system cannot start is simply missed.
                let _ = thread::Builder::new().spawn_scoped(scope, move || self.work(guide(thread), None));
            }
            self.work(guide(0), Some(report));
        });
        self.analysis()
    }

    /// The thread that reports also decides when enough is known.
    fn work(&self, guide: impl Guide, mut report: Option<Report>) {
        let budget = &self.job.budget;
        let _stop_all_on_leaving = budget.stop.on_drop();
        let (board, played) = (self.root.clone(), PointMap::filled(None));
        let mut worker = Worker { guide, board, path: Vec::new(), played, scratch: Vec::new() };
        let most = budget.limits.playouts();
        let mut meter = budget.meter(if self.root.size().area() > 100 { 1 } else { 4 });
        while budget.nodes() < most && self.tree.root().results.games() < Tally::MOST_GAMES && meter.visit() {
            self.visit(&mut worker);
            if let Some(report) = &mut report {
                if meter.nodes().is_multiple_of(8) && self.is_enough() {
                    break;
                } else if meter.nodes().is_multiple_of(if self.job.focus.detailed { 64 } else { 1024 }) {
                    report(&self.analysis());
                }
            }
        }
    }

    /// Stops early when one move has most of the visits, and late when the visits are split.
    fn is_enough(&self) -> bool {
        let (budget, root) = (&self.job.budget, self.tree.root());
        let lead = || self.most_visited(root).map_or(1.0, |best| best.results.read().0 / root.results.read().0);
        budget.could_save_time_after(0.5) && budget.could_save_time_after((1.6 - 1.2 * f64::from(lead())).max(0.0))
    }

    fn visit(&self, worker: &mut Worker<'a, impl Guide>) {
        let Worker { guide, board, path, played, scratch } = worker;
        board.copy_from(&self.root);
        path.clear();
        let mut node = self.tree.root();
        loop {
            node.results.begin();
            path.push(node);
            // Two passes end the game, and the guide settles what is dead.
            if matches!(path[..], [_, .., a, b] if a.mv() == Move::Pass && b.mv() == Move::Pass) {
                break;
            } else if self.tree.children(node).is_empty() && node.results.games() >= EXPAND_AT {
                self.tree.expand(node, scratch, |moves| guide.priors(board, moves));
            }
            let Some(child) = most_urgent(self.tree.children(node)) else { break };
            board.play(child.mv());
            node = child;
        }
        let mut to_move = board.state().to_move;
        played.fill(None, board.size());
        let for_black = guide.value(board, played);
        if self.job.focus.detailed {
            self.note_final(board, path.get(1).map_or(Move::Pass, |first| first.mv()), guide.lead(board));
        }
        let reward = |player| if player == Color::Black { for_black } else { 1.0 - for_black };
        for node in path.iter().rev() {
            for child in self.tree.children(node).iter().filter(|child| played[child.point()] == Some(to_move)) {
                child.amaf.note(reward(to_move));
            }
            to_move = !to_move;
            node.results.finish(reward(to_move));
            if let Move::Place(point) = node.mv() {
                played[point] = Some(to_move);
            }
        }
    }

    fn note_final(&self, board: &Board, first: Move, black_lead: f32) {
        let (mut finals, sign) = (self.finals.lock().unwrap_or_else(PoisonError::into_inner), self.job.color.sign());
        finals.boards += 1;
        finals.owned.resize(board.size().area(), 0);
        for (owned, point) in finals.owned.iter_mut().zip(board.size().points()) {
            *owned += sign * board.owner(point).map_or(0, Color::sign);
        }
        let (boards, sum) = finals.leads.entry(first).or_default();
        (*boards, *sum) = (*boards + 1, *sum + f64::from(black_lead) * f64::from(sign));
    }

    fn most_visited(&self, node: &Node) -> Option<&'a Node> {
        self.tree
            .children(node)
            .iter()
            .filter(|child| child.results.games() > 0)
            .max_by_key(|child| child.results.games())
    }

    fn analysis(&self) -> Analysis {
        let mut children: Vec<&Node> = self.tree.children(self.tree.root()).iter().collect();
        children.sort_by_cached_key(|child| std::cmp::Reverse((child.results.games(), (urgency(child) * 1e6) as u32)));
        let finals = self.finals.lock().unwrap_or_else(PoisonError::into_inner);
        let candidate = |child: &Node| {
            let lead = finals.leads.get(&child.mv()).map(|&(boards, sum)| (sum / f64::from(boards)) as f32);
            let (games, wins) = child.results.read();
            let line = std::iter::successors(self.most_visited(child), |node| self.most_visited(node));
            let value = if games > 0.0 { Value::WinRate(wins / games) } else { Value::Unknown };
            Candidate {
                lead,
                nodes: games as u64,
                replies: line.map(Node::mv).collect(),
                ..Candidate::new(child.mv(), value)
            }
        };
        let wanted = |&(rank, child): &(usize, &Node)| {
            self.job.purpose == Purpose::Explain || rank < 2 || child.results.games() > 0 || child.mv() == Move::Pass
        };
        let candidates: Vec<Candidate> =
            children.into_iter().enumerate().filter(wanted).map(|(_, child)| candidate(child)).collect();
        let depth = candidates.first().map_or(0, |best| best.replies.len() as u32 + 1);
        let ownership = finals.owned.iter().map(|&owned| owned as f32 / finals.boards as f32).collect();
        Analysis { candidates, depth, ownership, nodes: self.job.budget.nodes(), ..Analysis::default() }
    }
}

#[inline]
fn most_urgent(children: &[Node]) -> Option<&Node> {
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
fn urgency(node: &Node) -> f32 {
    let ((games, wins), (amaf_games, amaf_wins), prior) = (node.results.read(), node.amaf.read(), node.prior());
    let (games, wins) = (games + f32::from(prior.wins + prior.losses), wins + f32::from(prior.wins));
    // Each AMAF game is worth a real one at first, and less as they pile up.
    let amaf_weight = RAVE_EQUIVALENCE / (RAVE_EQUIVALENCE + amaf_games);
    (wins + amaf_weight * amaf_wins) / (games + amaf_weight * amaf_games)
}
