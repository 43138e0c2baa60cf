//! What a node keeps of the network outputs below it, and KataGo's score utility (Wu, 2019).
//!
//! A utility runs from 0 to 1. It is mostly the chance of winning, and partly how the score compares with what was
//! expected at the root, so that a point is worth having even when the game is decided.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::cache::CompactOutput;
use crate::engine::go::mcts::{Node, NodeStats};
use crate::grid::{Color, Size};
use crate::nn::Uncertainty;
use crate::search::{Candidate, Statistics, Value};

/// The share of the utility that depends on the score.
const SCORE_UTILITY_SHARE: f32 = 0.26;
/// Our utility for one of KataGo's, in which a win is two more than a loss.
pub const KATAGO_UNIT: f32 = (1.0 - SCORE_UTILITY_SHARE) / 2.0;
/// The lower confidence bounds (LCB) that are reported lie this many standard errors below their means.
const LCB_STDEVS: f32 = 4.0;
/// The move to play has the most merit among those with this share of the most weight.
const TRUSTED_SHARE: f32 = 0.15;
/// The utility that a factor of e in the prior is worth after one visit of the root.
const PRIOR_WORTH: f32 = 0.19;
/// A visit's weight is 1 when its utility is expected to be this far out, on KataGo's scale.
const USUAL_ERROR: f32 = 0.25;
pub const MOST_WEIGHT: f32 = 8.0;
/// Beyond this weight a float would lose each change to a mean, so the oldest visits fade instead.
const LONGEST_MEMORY: f32 = 262_144.0;

/// A float that threads share. A race may lose an update, which does no harm to a mean.
#[derive(Zeroable)]
pub struct AtomicF32(AtomicU32);

impl AtomicF32 {
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// Node statistics, for the player who makes the node's move. Unlike its totals, these hold no virtual losses.
#[derive(Zeroable)]
pub struct PuctStats {
    visits: AtomicU32,
    /// That of all the visits. The rest are means by it.
    pub weight: AtomicF32,
    pub prior: AtomicF32,
    pub utility: AtomicF32,
    utility_square: AtomicF32,
    win_rate: AtomicF32,
    no_result: AtomicF32,
    lead: AtomicF32,
    score: AtomicF32,
    score_square: AtomicF32,
}

impl PuctStats {
    fn means(&self) -> [&AtomicF32; 7] {
        let PuctStats { utility, utility_square, win_rate, no_result, lead, score, score_square, .. } = self;
        [utility, utility_square, win_rate, no_result, lead, score, score_square]
    }

    /// Counts a visit whose output and utility are for the node's player, or else for the opponent.
    pub fn add(&self, output: &CompactOutput, utility: f32, weight: f32, is_own: bool) {
        let (base, sign) = if is_own { (0.0, 1.0) } else { (1.0, -1.0) };
        let (utility, win_rate) = (base + sign * utility, base + sign * output.win_rate);
        let score_square = output.score * output.score + output.score_variance;
        let values = [
            utility,
            utility * utility,
            win_rate,
            output.no_result,
            sign * output.lead,
            sign * output.score,
            score_square,
        ];
        self.average_in(values, weight, LONGEST_MEMORY);
        self.visits.fetch_add(1, Relaxed);
    }

    /// Becomes the sum of its children, who are the opponent's.
    pub fn recount<'a>(&self, children: impl Iterator<Item = &'a PuctStats>) {
        self.reset(self.prior.get());
        for child in children.filter(|child| child.finished_visits() > 0) {
            let [utility, square, win_rate, no_result, lead, score, score_square] = child.means().map(AtomicF32::get);
            let square = 1.0 - 2.0 * utility + square;
            let values = [1.0 - utility, square, 1.0 - win_rate, no_result, -lead, -score, score_square];
            self.average_in(values, child.weight.get(), f32::MAX);
            self.visits.fetch_add(child.finished_visits(), Relaxed);
        }
    }

    fn average_in(&self, values: [f32; 7], weight: f32, memory: f32) {
        let total = self.weight.get() + weight;
        self.weight.set(total);
        let share = weight / total.min(memory);
        self.means()
            .into_iter()
            .zip(values)
            .for_each(|(mean, value)| mean.set(mean.get() + (value - mean.get()) * share));
    }

    pub fn finished_visits(&self) -> u32 {
        self.visits.load(Relaxed)
    }

    pub fn variance(&self) -> f32 {
        (self.utility_square.get() - self.utility.get().powi(2)).max(0.0)
    }

    /// Of the utility. A few visits may agree by chance, so they earn no trust.
    fn standard_error(&self) -> f32 {
        let visits = self.finished_visits().max(1) as f32;
        ((self.variance() + 0.25 / visits.powi(3)) / visits).sqrt()
    }

    /// A short search's utilities are noisy, so the prior has a say too, which fades as the root's visits grow.
    fn merit(&self, root_visits: u32) -> f32 {
        let by_prior = PRIOR_WORTH * (self.prior.get() + 1e-4).ln() / (root_visits.max(1) as f32).sqrt();
        self.utility.get() - self.standard_error() + by_prior
    }

    /// For the node's player, or else for the opponent; `None` before the first visit.
    pub fn summary(&self, is_own: bool) -> Option<Statistics> {
        let (base, sign) = if is_own { (0.0, 1.0) } else { (1.0, -1.0) };
        let [utility, _, win_rate, no_result, lead, score, score_square] = self.means().map(AtomicF32::get);
        let (utility, win_rate) = (base + sign * utility, (base + sign * win_rate).clamp(0.0, 1.0));
        let on_katagos_scale = |utility: f32| (utility.max(0.0) - 0.5) / KATAGO_UNIT;
        (self.finished_visits() > 0).then(|| Statistics {
            visits: self.finished_visits().into(),
            weight: self.weight.get(),
            win_rate,
            no_result,
            lead: sign * lead,
            score: sign * score,
            score_stdev: (score_square - score * score).max(0.0).sqrt(),
            utility: on_katagos_scale(utility),
            win_rate_bound: (win_rate - LCB_STDEVS * self.standard_error()).max(0.0),
            utility_bound: on_katagos_scale(utility - LCB_STDEVS * self.standard_error()),
        })
    }
}

impl NodeStats for PuctStats {
    type Prior = f32;

    fn reset(&self, prior: f32) {
        self.visits.store(0, Relaxed);
        self.weight.set(0.0);
        self.prior.set(prior);
        self.means().iter().for_each(|mean| mean.set(0.0));
    }

    fn visits(node: &Node<PuctStats>) -> u32 {
        node.stats.finished_visits()
    }

    fn rank(siblings: &mut [&Node<PuctStats>]) {
        siblings.sort_by_cached_key(|node| Reverse([&node.stats.weight, &node.stats.prior].map(|x| x.get().to_bits())));
        let enough = siblings.first().map_or(0.0, |node| TRUSTED_SHARE * node.stats.weight.get());
        let most_visited = siblings.iter().map(|node| &node.stats).take_while(|stats| stats.weight.get() >= enough);
        let trusted = most_visited.enumerate().filter(|(rank, stats)| *rank == 0 || stats.finished_visits() >= 2);
        let root_visits = siblings.iter().map(|node| node.stats.finished_visits()).fold(0, u32::saturating_add);
        let merits = trusted.map(|(rank, stats)| (rank, stats.merit(root_visits)));
        if let Some((best, _)) = merits.reduce(|best, next| if next.1 > best.1 { next } else { best }) {
            siblings[..=best].rotate_right(1);
        }
    }

    fn candidate(node: &Node<PuctStats>) -> Candidate {
        let (statistics, prior) = (node.stats.summary(true), node.stats.prior.get());
        let lead = statistics.map(|statistics| statistics.lead);
        let value = statistics.map_or(Value::Unknown, |statistics| Value::WinRate(statistics.win_rate));
        let detail = lead.map(|lead| format!("lead {lead:.1} ")).unwrap_or_default() + &format!("prior {prior:.3}");
        Candidate { lead, prior: Some(prior), detail, statistics, ..Candidate::new(node.mv(), value) }
    }
}

/// The utility function. Points matter most around a score for Black, and within about its scale.
#[derive(Clone, Copy)]
pub struct Utility {
    pub score_centre: f32,
    pub score_scale: f32,
}

impl Utility {
    pub fn new(size: Size) -> Utility {
        Utility { score_centre: 0.0, score_scale: 1.2 * (size.area() as f32).sqrt() }
    }

    /// The utility for the side to move.
    pub fn of(self, output: &CompactOutput, to_move: Color) -> f32 {
        let gain = output.score - self.score_centre * to_move.sign() as f32;
        // From -1 to 1, and flatter the less sure the score is.
        let soft = gain / (gain * gain + self.score_scale * self.score_scale + output.score_variance).sqrt();
        (1.0 - SCORE_UTILITY_SHARE) * output.win_rate + SCORE_UTILITY_SHARE * (1.0 + soft) / 2.0
    }
}

/// Uncertainty weighting: the surer the network is of a utility, the more its visit counts.
pub fn visit_weight(uncertainty: Uncertainty, size: Size) -> f32 {
    let per_point = SCORE_UTILITY_SHARE / 2.0 / Utility::new(size).score_scale / KATAGO_UNIT;
    USUAL_ERROR / ((uncertainty.outcome + per_point * uncertainty.score).max(0.0) + USUAL_ERROR / MOST_WEIGHT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slightly_better_utility_outweighs_a_far_better_prior_only_after_many_visits() {
        let merit = |prior: f32, utility: f32, visits: u32| {
            let stats = PuctStats::zeroed();
            stats.prior.set(prior);
            stats.utility.set(utility);
            stats.utility_square.set(utility * utility);
            stats.visits.store(visits / 2, Relaxed);
            stats.merit(visits)
        };
        assert!(merit(0.05, 0.52, 50) < merit(0.6, 0.5, 50));
        assert!(merit(0.05, 0.52, 5000) > merit(0.6, 0.5, 5000));
    }
}
