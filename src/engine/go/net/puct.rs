//! The guide with a network: PUCT (Silver and others, 2017), with a value that also cares about the score (Wu, 2019).
//!
//! A reward runs from 0 to 1. It is mostly the chance of winning, and partly how the score compares with what was
//! expected at the root, so that a point is worth having even when the game is decided.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::cache::{Cache, Verdict};
use super::evaluator::{Evaluation, Evaluator, SYMMETRIES};
use super::history::Trail;
use crate::engine::go::board::pass_alive::plain_margin;
use crate::engine::go::mcts::{Guide, Node, Notes, Path, Tally, Tree};
use crate::grid::{Color, Move};
use crate::random::Random;
use crate::search::{Candidate, Value};

/// The share of a reward that depends on the score.
const SCORE_SHARE: f32 = 0.26;
/// How strongly the priors pull, and how much more for each factor of e in the visits beyond a few hundred.
const EXPLORATION: f32 = 0.37;
const EXPLORATION_GROWTH: f32 = 0.17;
/// The spread of rewards at which those two hold. A sharper position gets a wider search.
const USUAL_SPREAD: f32 = 0.15;
/// First-play urgency: an untried move is presumed this much worse than its parent, once the likely ones are tried.
const UNTRIED_PENALTY: f32 = 0.075;
const UNTRIED_PENALTY_AT_ROOT: f32 = 0.037;
/// The move to play has the best reward less this many standard errors, among those with this share of the most visits.
const CAUTION: f32 = 4.0;
const SHARE_TO_BE_CHOSEN: f32 = 0.15;

/// A float that threads share. A race may lose an update, which does no harm to a mean.
#[derive(Zeroable)]
struct Shared(AtomicU32);

impl Shared {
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

/// For the player who makes the node's move. Unlike its results, these count only the visits that have ended.
#[derive(Zeroable)]
pub struct Outlook {
    wins: Tally,
    prior: Shared,
    lead: Shared,
    reward: Shared,
    reward_square: Shared,
}

impl Outlook {
    fn variance(&self) -> f32 {
        (self.reward_square.get() - self.reward.get().powi(2)).max(0.0)
    }

    /// The least that the reward is likely to be. A few visits may agree by chance, so they earn no trust.
    fn lower_bound(&self) -> f32 {
        let visits = self.wins.read().0.max(1.0);
        self.reward.get() - CAUTION * ((self.variance() + 0.25 / visits.powi(3)) / visits).sqrt()
    }
}

impl Notes for Outlook {
    type Prior = f32;

    fn start(&self, prior: f32) {
        self.wins.clear();
        self.prior.set(prior);
        [&self.lead, &self.reward, &self.reward_square].iter().for_each(|mean| mean.set(0.0));
    }

    fn rank(siblings: &mut [&Node<Outlook>]) {
        siblings.sort_by_cached_key(|node| Reverse((node.notes.wins.games(), node.notes.prior.get().to_bits())));
        let enough = siblings.first().map_or(0.0, |node| SHARE_TO_BE_CHOSEN * node.notes.wins.read().0).max(2.0);
        let trusted = siblings.iter().take_while(|node| node.notes.wins.read().0 >= enough);
        let bounds = trusted.map(|node| node.notes.lower_bound()).enumerate();
        if let Some((surest, _)) = bounds.reduce(|best, next| if next.1 > best.1 { next } else { best }) {
            siblings[..=surest].rotate_right(1);
        }
    }

    fn describe(node: &Node<Outlook>) -> Candidate {
        let ((visits, wins), prior) = (node.notes.wins.read(), node.notes.prior.get());
        let lead = (visits > 0.0).then(|| node.notes.lead.get());
        let value = if visits > 0.0 { Value::WinRate(wins / visits) } else { Value::Unknown };
        let detail = lead.map(|lead| format!("lead {lead:.1} ")).unwrap_or_default() + &format!("prior {prior:.3}");
        Candidate { lead, prior: Some(prior), detail, ..Candidate::new(node.mv(), value) }
    }
}

/// The margin for Black around which points matter most, and about how far around it.
#[derive(Clone, Copy)]
pub struct Aim {
    pub margin: f32,
    pub width: f32,
}

impl Aim {
    /// The reward of the side to move.
    fn reward(self, verdict: &Verdict, to_move: Color) -> f32 {
        let gain = verdict.score - self.margin * to_move.sign() as f32;
        // From -1 to 1, and flatter the less sure the score is.
        let soft = gain / (gain * gain + self.width * self.width + verdict.score_variance).sqrt();
        (1.0 - SCORE_SHARE) * verdict.win_rate + SCORE_SHARE * (1.0 + soft) / 2.0
    }
}

pub struct Puct<'a> {
    root: &'a Trail,
    cache: &'a Cache,
    aim: Aim,
    evaluator: &'a mut Evaluator,
    trail: Trail,
    random: Random,
    scratch: Vec<(Move, f32)>,
    /// The last position's evaluation, unless the cache or a count answered.
    fresh: Option<Evaluation>,
}

impl<'a> Puct<'a> {
    pub fn new(root: &'a Trail, cache: &'a Cache, aim: Aim, evaluator: &'a mut Evaluator, seed: u64) -> Puct<'a> {
        let (trail, random) = (root.clone(), Random::new(seed));
        Puct { root, cache, aim, evaluator, trail, random, scratch: Vec::new(), fresh: None }
    }

    /// Credits the root with its own evaluation, as its first visit.
    pub fn begin(&mut self, tree: &Tree<Outlook>, evaluation: Evaluation) {
        let reward = self.take_notes(&[tree.root()], &Verdict::new(&evaluation, false));
        tree.root().results.note(1.0 - reward);
        self.fresh = Some(evaluation);
    }

    fn verdict(&mut self) -> Verdict {
        let trail = &self.trail;
        if trail.passes() >= 2 && !trail.rule_set().removes_dead_stones() {
            return Verdict::exact(plain_margin(trail.board()) as f32 + trail.own_komi());
        }
        let choices = trail.choices();
        let key = trail.key(&choices);
        self.cache.get(key).unwrap_or_else(|| {
            // A random view of each position keeps the network's errors from all leaning one way.
            let evaluation = self.evaluator.evaluate_choices(trail, &choices, self.random.below(SYMMETRIES));
            let verdict = Verdict::new(self.fresh.insert(evaluation), trail.passes() > 0);
            self.cache.put(key, verdict);
            verdict
        })
    }

    /// Returns the reward of the side to move.
    fn take_notes(&self, path: &Path<Outlook>, verdict: &Verdict) -> f32 {
        let for_mover = self.aim.reward(verdict, self.trail.to_move());
        let (mut reward, mut win_rate, mut lead) = (for_mover, verdict.win_rate, verdict.lead);
        for Node { notes, .. } in path.iter().rev() {
            (reward, win_rate, lead) = (1.0 - reward, 1.0 - win_rate, -lead);
            notes.wins.note(win_rate);
            let visits = notes.wins.read().0;
            notes.lead.average_in(lead, visits);
            notes.reward.average_in(reward, visits);
            notes.reward_square.average_in(reward * reward, visits);
        }
        for_mover
    }
}

impl Guide for Puct<'_> {
    type Notes = Outlook;

    fn restart(&mut self) {
        self.trail.return_to(self.root);
        self.fresh = None;
    }

    fn advance<'a>(&mut self, tree: &'a Tree<Outlook>, path: &Path<'a, Outlook>) -> Option<&'a Node<Outlook>> {
        let penalty = if path.len() == 1 { UNTRIED_PENALTY_AT_ROOT } else { UNTRIED_PENALTY };
        let parent = path.last()?;
        most_urgent(parent, tree.children(parent), penalty).inspect(|child| self.trail.play(child.mv()))
    }

    fn judge(&mut self, tree: &Tree<Outlook>, path: &Path<Outlook>) -> Option<f32> {
        let (mut verdict, mut scratch) = (None, std::mem::take(&mut self.scratch));
        // Two passes end the game. Where dead stones then come off, the network's value stands for the count.
        let is_over = self.trail.passes() >= 2;
        if !is_over {
            tree.expand(path.last()?, &mut scratch, |moves| moves.extend(verdict.insert(self.verdict()).moves()));
        }
        self.scratch = scratch;
        let verdict = verdict.or_else(|| (is_over || tree.is_full()).then(|| self.verdict()))?;
        let reward = self.take_notes(path, &verdict);
        Some(if self.trail.to_move() == Color::Black { reward } else { 1.0 - reward })
    }

    fn foresee(&self, ownership: &mut [f32]) -> Option<f32> {
        let (evaluation, sign) = (self.fresh.as_ref()?, self.trail.to_move().sign() as f32);
        let points = ownership.iter_mut().zip(self.trail.board().size().points());
        points.for_each(|(sum, point)| *sum += sign * evaluation.ownership(point));
        Some(sign * evaluation.lead)
    }
}

/// The child with the best mean reward plus a bonus, which grows with its prior and shrinks with its visits.
fn most_urgent<'a>(parent: &Node<Outlook>, children: &'a [Node<Outlook>], penalty: f32) -> Option<&'a Node<Outlook>> {
    let (mut visits, mut tried) = (0.0, 0.0);
    for child in children.iter().filter(|child| child.results.games() > 0) {
        (visits, tried) = (visits + child.results.read().0, tried + child.notes.prior.get());
    }
    let untried = 1.0 - parent.notes.reward.get() - penalty * tried.sqrt();
    // The usual spread stands in for the first few visits.
    let spread =
        ((parent.notes.variance() * (visits + 1.0) + 2.0 * USUAL_SPREAD * USUAL_SPREAD) / (visits + 2.0)).sqrt();
    let exploration =
        (EXPLORATION + EXPLORATION_GROWTH * (visits / 500.0).ln_1p()) * (0.15 + 0.85 * spread / USUAL_SPREAD);
    let pull = exploration * (visits + 0.01).sqrt();
    let mut best = (f32::MIN, None);
    for child in children {
        let (visits, rewards) = child.results.read();
        let urgency =
            if visits > 0.0 { rewards / visits } else { untried } + pull * child.notes.prior.get() / (1.0 + visits);
        if urgency > best.0 {
            best = (urgency, Some(child));
        }
    }
    best.1
}
