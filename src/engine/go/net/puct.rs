//! PUCT selection (Silver and others, 2017), with KataGo's score utility (Wu, 2019).
//!
//! A utility runs from 0 to 1. It is mostly the chance of winning, and partly how the score compares with what was
//! expected at the root, so that a point is worth having even when the game is decided.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::cache::{Cache, CacheKey, CompactOutput};
use super::evaluator::{Evaluation, Evaluator, SYMMETRIES};
use super::history::PositionHistory;
use crate::engine::go::board::pass_alive::tromp_taylor_margin;
use crate::engine::go::mcts::{Guide, Node, NodeStats, Path, Tree, VisitTotals};
use crate::grid::{Color, Move};
use crate::random::Random;
use crate::search::{Candidate, Value};

/// The share of the utility that depends on the score.
const SCORE_UTILITY_SHARE: f32 = 0.26;
/// The exploration constant, and its growth for each factor of e in the visits beyond a few hundred.
const CPUCT: f32 = 0.37;
const CPUCT_LOG: f32 = 0.17;
/// The standard deviation of the utility at which those two hold. A sharper position gets a wider search.
const UTILITY_STDEV_PRIOR: f32 = 0.15;
/// First-play urgency (FPU): an unvisited move is presumed this much worse than its parent, once the likely ones have
/// been visited.
const FPU_REDUCTION: f32 = 0.075;
const ROOT_FPU_REDUCTION: f32 = 0.037;
/// The move to play has the best lower confidence bound (LCB), its utility less this many standard errors, among those
/// with this share of the most visits.
const LCB_STDEVS: f32 = 4.0;
const LCB_VISIT_SHARE: f32 = 0.15;

/// A float that threads share. A race may lose an update, which does no harm to a mean.
#[derive(Zeroable)]
struct AtomicF32(AtomicU32);

impl AtomicF32 {
    fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }

    fn average_in(&self, value: f32, count: f32) {
        self.set(self.get() + (value - self.get()) / count);
    }
}

/// Node statistics, for the player who makes the node's move. Unlike its totals, these hold no virtual losses.
#[derive(Zeroable)]
pub struct PuctStats {
    wins: VisitTotals,
    prior: AtomicF32,
    lead: AtomicF32,
    utility: AtomicF32,
    utility_square: AtomicF32,
}

impl PuctStats {
    fn variance(&self) -> f32 {
        (self.utility_square.get() - self.utility.get().powi(2)).max(0.0)
    }

    /// The least that the utility is likely to be. A few visits may agree by chance, so they earn no trust.
    fn lower_confidence_bound(&self) -> f32 {
        let visits = self.wins.read().0.max(1.0);
        self.utility.get() - LCB_STDEVS * ((self.variance() + 0.25 / visits.powi(3)) / visits).sqrt()
    }
}

impl NodeStats for PuctStats {
    type Prior = f32;

    fn reset(&self, prior: f32) {
        self.wins.clear();
        self.prior.set(prior);
        [&self.lead, &self.utility, &self.utility_square].iter().for_each(|mean| mean.set(0.0));
    }

    fn rank(siblings: &mut [&Node<PuctStats>]) {
        siblings.sort_by_cached_key(|node| Reverse((node.stats.wins.visits(), node.stats.prior.get().to_bits())));
        let enough = siblings.first().map_or(0.0, |node| LCB_VISIT_SHARE * node.stats.wins.read().0).max(2.0);
        let trusted = siblings.iter().take_while(|node| node.stats.wins.read().0 >= enough);
        let bounds = trusted.map(|node| node.stats.lower_confidence_bound()).enumerate();
        if let Some((surest, _)) = bounds.reduce(|best, next| if next.1 > best.1 { next } else { best }) {
            siblings[..=surest].rotate_right(1);
        }
    }

    fn candidate(node: &Node<PuctStats>) -> Candidate {
        let (visits, wins) = node.stats.wins.read();
        let prior = node.stats.prior.get();
        let lead = (visits > 0.0).then(|| node.stats.lead.get());
        let value = if visits > 0.0 { Value::WinRate(wins / visits) } else { Value::Unknown };
        let detail = lead.map(|lead| format!("lead {lead:.1} ")).unwrap_or_default() + &format!("prior {prior:.3}");
        Candidate { lead, prior: Some(prior), detail, ..Candidate::new(node.mv(), value) }
    }
}

/// The utility function. Points matter most around a score for Black, and within about its scale.
#[derive(Clone, Copy)]
pub struct Utility {
    pub score_centre: f32,
    pub score_scale: f32,
}

impl Utility {
    /// The utility for the side to move.
    fn of(self, output: &CompactOutput, to_move: Color) -> f32 {
        let gain = output.score - self.score_centre * to_move.sign() as f32;
        // From -1 to 1, and flatter the less sure the score is.
        let soft = gain / (gain * gain + self.score_scale * self.score_scale + output.score_variance).sqrt();
        (1.0 - SCORE_UTILITY_SHARE) * output.win_rate + SCORE_UTILITY_SHARE * (1.0 + soft) / 2.0
    }
}

/// One thread's guide.
pub struct PuctGuide<'a> {
    root: &'a PositionHistory,
    cache: &'a Cache,
    utility: Utility,
    evaluator: &'a mut Evaluator,
    history: PositionHistory,
    random: Random,
    scratch: Vec<(Move, f32)>,
    /// `None` if a count valued the last leaf.
    leaf: Option<Leaf>,
}

/// Where the last leaf's ownership is.
enum Leaf {
    Evaluated(Evaluation),
    Cached { key: CacheKey, lead: f32 },
}

impl<'a> PuctGuide<'a> {
    pub fn new(
        root: &'a PositionHistory,
        cache: &'a Cache,
        utility: Utility,
        evaluator: &'a mut Evaluator,
        seed: u64,
    ) -> PuctGuide<'a> {
        let history = root.clone();
        let random = Random::new(seed);
        PuctGuide { root, cache, utility, evaluator, history, random, scratch: Vec::new(), leaf: None }
    }

    /// Backs up the root's own evaluation, as its first visit.
    pub fn back_up_root(&mut self, tree: &Tree<PuctStats>, evaluation: Evaluation) {
        let utility = self.back_up_stats(&[tree.root()], &CompactOutput::new(&evaluation, false));
        tree.root().totals.add_visit(1.0 - utility);
        self.leaf = Some(Leaf::Evaluated(evaluation));
    }

    fn leaf_output(&mut self) -> CompactOutput {
        let history = &self.history;
        if history.passes() >= 2 && !history.rule_set().removes_dead_stones() {
            return CompactOutput::exact(tromp_taylor_margin(history.board()) as f32 + history.own_komi());
        }
        let choices = history.choices();
        let key = CacheKey::new(history, &choices);
        if let Some(output) = self.cache.get(key) {
            self.leaf = Some(Leaf::Cached { key, lead: output.lead });
            return output;
        }
        // A random symmetry for each position keeps the network's errors from all leaning one way.
        let evaluation = self.evaluator.evaluate_choices(history, &choices, self.random.below(SYMMETRIES));
        let output = CompactOutput::new(&evaluation, history.passes() > 0);
        self.cache.put(key, output, &evaluation);
        self.leaf = Some(Leaf::Evaluated(evaluation));
        output
    }

    /// Returns the utility for the side to move.
    fn back_up_stats(&self, path: &Path<PuctStats>, output: &CompactOutput) -> f32 {
        let for_mover = self.utility.of(output, self.history.to_move());
        let mut utility = for_mover;
        let mut win_rate = output.win_rate;
        let mut lead = output.lead;
        for Node { stats, .. } in path.iter().rev() {
            utility = 1.0 - utility;
            win_rate = 1.0 - win_rate;
            lead = -lead;
            stats.wins.add_visit(win_rate);
            let visits = stats.wins.read().0;
            stats.lead.average_in(lead, visits);
            stats.utility.average_in(utility, visits);
            stats.utility_square.average_in(utility * utility, visits);
        }
        for_mover
    }
}

impl Guide for PuctGuide<'_> {
    type NodeStats = PuctStats;

    fn restart(&mut self) {
        self.history.return_to(self.root);
        self.leaf = None;
    }

    fn select<'a>(&mut self, tree: &'a Tree<PuctStats>, path: &Path<'a, PuctStats>) -> Option<&'a Node<PuctStats>> {
        let fpu_reduction = if path.len() == 1 { ROOT_FPU_REDUCTION } else { FPU_REDUCTION };
        let parent = path.last()?;
        select_child(parent, tree.children(parent), fpu_reduction).inspect(|child| self.history.play(child.mv()))
    }

    fn evaluate(&mut self, tree: &Tree<PuctStats>, path: &Path<PuctStats>) -> Option<f32> {
        let mut output = None;
        let mut scratch = std::mem::take(&mut self.scratch);
        // Two passes end the game. Where dead stones then come off, the network's value stands for the count.
        let is_over = self.history.passes() >= 2;
        if !is_over {
            tree.expand(path.last()?, &mut scratch, |moves| moves.extend(output.insert(self.leaf_output()).moves()));
        }
        self.scratch = scratch;
        let output = output.or_else(|| (is_over || tree.is_full()).then(|| self.leaf_output()))?;
        let utility = self.back_up_stats(path, &output);
        Some(if self.history.to_move() == Color::Black { utility } else { 1.0 - utility })
    }

    fn add_ownership(&self, ownership: &mut [f32]) -> Option<f32> {
        let sign = self.history.to_move().sign() as f32;
        let add = |(sum, for_mover): (&mut f32, f32)| *sum += sign * for_mover;
        let lead = match self.leaf.as_ref()? {
            Leaf::Evaluated(evaluation) => {
                let points = self.history.board().size().points();
                ownership.iter_mut().zip(points.map(|point| evaluation.ownership(point))).for_each(add);
                evaluation.lead
            }
            &Leaf::Cached { key, lead } => {
                ownership.iter_mut().zip(self.cache.ownership(key)?).for_each(add);
                lead
            }
        };
        Some(sign * lead)
    }
}

/// PUCT: the child with the best mean utility plus a bonus, which grows with its prior and shrinks with its visits.
fn select_child<'a>(
    parent: &Node<PuctStats>,
    children: &'a [Node<PuctStats>],
    fpu_reduction: f32,
) -> Option<&'a Node<PuctStats>> {
    let mut visits = 0.0;
    let mut visited_policy = 0.0;
    for child in children.iter().filter(|child| child.totals.visits() > 0) {
        visits += child.totals.read().0;
        visited_policy += child.stats.prior.get();
    }
    let fpu = 1.0 - parent.stats.utility.get() - fpu_reduction * visited_policy.sqrt();
    // The prior standard deviation stands in for the first few visits.
    let stdev = ((parent.stats.variance() * (visits + 1.0) + 2.0 * UTILITY_STDEV_PRIOR * UTILITY_STDEV_PRIOR)
        / (visits + 2.0))
        .sqrt();
    let cpuct = (CPUCT + CPUCT_LOG * (visits / 500.0).ln_1p()) * (0.15 + 0.85 * stdev / UTILITY_STDEV_PRIOR);
    let exploration = cpuct * (visits + 0.01).sqrt();
    let mut best = (f32::MIN, None);
    for child in children {
        let (visits, utility_sum) = child.totals.read();
        let puct = if visits > 0.0 { utility_sum / visits } else { fpu }
            + exploration * child.stats.prior.get() / (1.0 + visits);
        if puct > best.0 {
            best = (puct, Some(child));
        }
    }
    best.1
}
