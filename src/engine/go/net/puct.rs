//! PUCT selection (Silver and others, 2017), and the evaluation of leaves by a network.

use super::cache::{Cache, CacheKey, CompactOutput};
use super::evaluator::{Evaluation, Evaluator, SYMMETRIES};
use super::history::{Choices, PositionHistory};
use super::statistics::{KATAGO_UNIT, PuctStats, Utility};
use crate::engine::go::board::pass_alive::{area, tromp_taylor_margin};
use crate::engine::go::mcts::{Guide, Node, Path, Tree};
use crate::engine::{Ban, Job};
use crate::grid::{Color, Move};
use crate::random::Random;

/// The exploration constant, and its growth for each factor of e in the visits beyond a few hundred.
const CPUCT: f32 = 0.37;
const CPUCT_LOG: f32 = 0.17;
/// The standard deviation of the utility at which those two hold. A sharper position gets a wider search.
const UTILITY_STDEV_PRIOR: f32 = 0.15;

/// What all the guides of a search share.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub job: &'a Job,
    pub root: &'a PositionHistory,
    pub cache: &'a Cache,
    pub utility: Utility,
    /// Whether visits count by their weights, which needs a network that knows how sure it is.
    pub weighs_visits: bool,
    /// How many guides there are. They divide the job's threads.
    pub guides: usize,
}

/// One thread's guide.
pub struct PuctGuide<'a> {
    shared: Shared<'a>,
    evaluator: &'a mut Evaluator,
    history: PositionHistory,
    random: Random,
    scratch: Vec<(Move, f32)>,
    leaf: Option<Leaf>,
}

/// Where the last leaf's ownership is.
enum Leaf {
    Evaluated(Evaluation),
    Cached { key: CacheKey, lead: f32 },
    Counted { lead: f32 },
}

impl<'a> PuctGuide<'a> {
    pub fn new(shared: Shared<'a>, evaluator: &'a mut Evaluator, seed: u64) -> PuctGuide<'a> {
        let (history, random) = (shared.root.clone(), Random::new(seed));
        PuctGuide { shared, evaluator, history, random, scratch: Vec::new(), leaf: None }
    }

    /// Backs up the root's own evaluation, as its first visit.
    pub fn back_up_root(&mut self, tree: &Tree<PuctStats>, evaluation: Evaluation) {
        let output = CompactOutput::new(&evaluation, false, self.history.board().size());
        let utility = self.back_up_stats(&[tree.root()], &output);
        tree.root().totals.add_visit(1.0 - utility);
        self.leaf = Some(Leaf::Evaluated(evaluation));
    }

    /// The bans on the side to move, so many plies below the root.
    fn bans(&self, depth: usize) -> impl Iterator<Item = &'a Ban> + Clone + use<'a> {
        let to_move = self.history.to_move();
        self.shared.job.focus.bans.iter().filter(move |ban| ban.color == to_move && depth < ban.plies)
    }

    fn allowed_choices(&self, depth: usize) -> Choices {
        let mut choices = self.history.choices();
        choices.legal.retain(|&mv| !self.bans(depth).any(|ban| ban.covers(mv)));
        choices
    }

    fn leaf_output(&mut self, depth: usize) -> CompactOutput {
        let Shared { job, cache, guides, .. } = self.shared;
        let history = &self.history;
        if history.passes() >= 2 && history.rule_set().counts_as_it_stands() {
            let lead = tromp_taylor_margin(history.board()) as f32 + history.own_komi();
            self.leaf = Some(Leaf::Counted { lead });
            return CompactOutput::exact(lead);
        }
        let choices = self.allowed_choices(depth);
        // The cache keeps only the likeliest moves, which under a ban may be the wrong ones.
        let is_free = self.bans(depth).next().is_none();
        let key = is_free.then(|| CacheKey::new(history, &choices, self.evaluator.conditions));
        let needs_ownership = depth == 1 && job.focus.ownership_by_move;
        if let Some(key) = key.filter(|&key| !needs_ownership || cache.ownership(key).is_some())
            && let Some(output) = cache.get(key)
        {
            self.leaf = Some(Leaf::Cached { key, lead: output.lead });
            return output;
        }
        // A random symmetry for each position keeps the network's errors from all leaning one way.
        let symmetry = job.tuning.symmetry.unwrap_or_else(|| self.random.below(SYMMETRIES));
        self.evaluator.threads = (job.threads_now() / guides).max(1);
        let evaluation = self.evaluator.evaluate_choices(history, &choices, symmetry);
        let output = CompactOutput::new(&evaluation, history.passes() > 0, history.board().size());
        key.into_iter().for_each(|key| cache.put(key, output, &evaluation));
        self.leaf = Some(Leaf::Evaluated(evaluation));
        output
    }

    /// Returns the utility for the side to move.
    fn back_up_stats(&self, path: &Path<PuctStats>, output: &CompactOutput) -> f32 {
        let utility = self.shared.utility.of(output, self.history.to_move());
        let weight = if self.shared.weighs_visits { output.weight } else { 1.0 };
        for (node, is_own) in path.iter().rev().zip([false, true].into_iter().cycle()) {
            node.stats.add(output, utility, weight, is_own);
        }
        utility
    }

    /// A child's weight and the sum of its weighted utilities. A visit that is on its way counts as a loss.
    #[inline]
    fn totals(&self, child: &Node<PuctStats>) -> (f32, f32) {
        let (visits, sum) = child.totals.read();
        if !self.shared.weighs_visits || child.stats.finished_visits() == 0 {
            return (visits, sum);
        }
        let weight = child.stats.weight.get();
        (weight * visits / child.stats.finished_visits() as f32, weight * child.stats.utility.get())
    }

    /// PUCT: the child with the best mean utility plus a bonus, which grows with its prior and shrinks with its visits.
    fn select_child<'t>(
        &mut self,
        parent: &Node<PuctStats>,
        children: &'t [Node<PuctStats>],
        is_root: bool,
    ) -> Option<&'t Node<PuctStats>> {
        let tuning = &self.shared.job.tuning;
        let mut visits = 0.0;
        let mut visited_policy = 0.0;
        for child in children.iter().filter(|child| child.totals.visits() > 0) {
            visits += self.totals(child).0;
            visited_policy += child.stats.prior.get();
        }
        let reduction = KATAGO_UNIT * if is_root { tuning.root_fpu_reduction } else { tuning.fpu_reduction };
        let fpu = 1.0 - parent.stats.utility.get() - reduction * visited_policy.min(1.0).sqrt();
        // The prior standard deviation stands in for the first few visits.
        let stdev = ((parent.stats.variance() * (visits + 1.0) + 2.0 * UTILITY_STDEV_PRIOR * UTILITY_STDEV_PRIOR)
            / (visits + 2.0))
            .sqrt();
        let cpuct = CPUCT * tuning.exploration + CPUCT_LOG * (visits / 500.0).ln_1p();
        let exploration = cpuct * (0.15 + 0.85 * stdev / UTILITY_STDEV_PRIOR) * (visits + 0.01).sqrt();
        let noise = if is_root { KATAGO_UNIT * tuning.wide_root_noise } else { 0.0 };
        let mut best = (f32::MIN, None);
        for child in children {
            let (visits, utility_sum) = self.totals(child);
            let puct = if visits > 0.0 { utility_sum / visits } else { fpu }
                + exploration * child.stats.prior.get() / (1.0 + visits)
                + if noise > 0.0 { noise * about_normal(&mut self.random).max(0.0) } else { 0.0 };
            if puct > best.0 {
                best = (puct, Some(child));
            }
        }
        best.1
    }
}

/// The sum of three even draws, which has a mean of 0 and a variance of 1.
fn about_normal(random: &mut Random) -> f32 {
    random.bits().to_le_bytes()[..3].iter().map(|&byte| (f32::from(byte) - 127.5) / 128.0).sum()
}

impl Guide for PuctGuide<'_> {
    type NodeStats = PuctStats;

    fn restart(&mut self) {
        self.history.return_to(self.shared.root);
        self.leaf = None;
    }

    fn select<'a>(&mut self, tree: &'a Tree<PuctStats>, path: &Path<'a, PuctStats>) -> Option<&'a Node<PuctStats>> {
        let parent = path.last()?;
        self.select_child(parent, tree.children(parent), path.len() == 1).inspect(|child| self.history.play(child.mv()))
    }

    fn evaluate(&mut self, tree: &Tree<PuctStats>, path: &Path<PuctStats>) -> Option<f32> {
        let depth = path.len() - 1;
        let mut output = None;
        let mut scratch = std::mem::take(&mut self.scratch);
        // Two passes end the game. Where dead stones then come off, the network's value stands for the count.
        let has_no_move = || self.bans(depth).next().is_some() && self.allowed_choices(depth).legal.is_empty();
        let is_over = self.history.passes() >= 2 || has_no_move();
        if !is_over {
            tree.expand(path.last()?, &mut scratch, |moves| {
                moves.extend(output.insert(self.leaf_output(depth)).moves())
            });
        }
        self.scratch = scratch;
        let output = output.or_else(|| (is_over || tree.is_full()).then(|| self.leaf_output(depth)))?;
        let utility = self.back_up_stats(path, &output);
        Some(if self.history.to_move() == Color::Black { utility } else { 1.0 - utility })
    }

    fn add_ownership(&self, ownership: &mut [f32]) -> Option<f32> {
        let board = self.history.board();
        let sign = self.history.to_move().sign() as f32;
        let add = |(sum, for_mover): (&mut f32, f32)| *sum += sign * for_mover;
        let lead = match *self.leaf.as_ref()? {
            Leaf::Evaluated(ref evaluation) => {
                ownership.iter_mut().zip(board.size().points().map(|point| evaluation.ownership(point))).for_each(add);
                evaluation.lead
            }
            Leaf::Cached { key, lead } => {
                ownership.iter_mut().zip(self.shared.cache.ownership(key)?).for_each(add);
                lead
            }
            Leaf::Counted { lead } => {
                let area = area(board, true);
                let owner = |point| board.cell(point).stone().or(area[point]).map_or(0, Color::sign);
                ownership.iter_mut().zip(board.size().points().map(|point| sign * owner(point) as f32)).for_each(add);
                lead
            }
        };
        Some(sign * lead)
    }
}
