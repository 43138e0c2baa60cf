//! The engine with a network: MCTS with PUCT, and what is special about its root.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::engine::go::board::Board;
use crate::engine::go::mcts::{OwnershipSums, Pace, Search, Tree};
use crate::engine::go::net::{
    Cache, Evaluation, Evaluator, PositionHistory, PuctGuide, PuctStats, SYMMETRIES, Utility,
};
use crate::engine::go::passing::NetPassing;
use crate::engine::{Engine, Job, Skill};
use crate::grid::{Move, keys};
use crate::nn::Network;
use crate::rules::go;
use crate::search::{Analysis, Purpose, Report, Value, prove};

/// The multiplications between two reports: a few hundredths of a second.
const WORK_PER_REPORT: usize = 2_000_000_000;
/// What is added to the prior of a move that must be tried.
const PRIOR_BOOST: f32 = 0.1;
/// A thread's boards and stack.
const BYTES_PER_THREAD: usize = 1 << 20;

pub struct NetEngine {
    network: Arc<Network>,
    /// One for each thread.
    evaluators: Vec<Evaluator>,
    tree: Tree<PuctStats>,
    cache: Arc<Cache>,
    /// The function that the tree's utilities were backed up with.
    utility: Utility,
}

impl NetEngine {
    /// What is left of `bytes` for the tree and the cache once each thread has what it needs.
    pub fn spare_bytes(network: &Network, bytes: usize, threads: usize) -> usize {
        bytes.saturating_sub(threads * (network.workspace_bytes() + BYTES_PER_THREAD)).max(bytes / 4)
    }

    /// The cache must hold the outputs of no other weights.
    pub fn new(network: Arc<Network>, spare_bytes: usize, cache: Arc<Cache>) -> NetEngine {
        let utility = Utility { score_centre: 0.0, score_scale: 1.2 * (network.size().area() as f32).sqrt() };
        // A fifth of what the cache leaves is for the lists that pruning the tree needs.
        let tree = Tree::new((spare_bytes - Cache::share_of(spare_bytes)) / 5 * 4);
        NetEngine { network, evaluators: Vec::new(), tree, cache, utility }
    }

    /// Keeps what is known of the position, unless the score has moved too far from the utility's centre. The
    /// `boosted` moves are tried whatever their priors.
    fn move_root(&mut self, job: &Job, position: &go::Board, root: &Evaluation, boosted: &[Move]) {
        self.tree.reuse_for(job);
        // Leaning toward zero keeps a leader from gambling for more.
        let score_centre = 0.8 * root.score * job.color.sign() as f32;
        if self.tree.root().totals.visits() == 0
            || !boosted.is_empty()
            || (score_centre - self.utility.score_centre).abs() > self.utility.score_scale / 2.0
        {
            self.tree.clear();
            self.utility.score_centre = score_centre;
        }
        let wanted = job.shuffled(root.policy.iter().map(|choice| choice.0).collect());
        let mut moves: Vec<(Move, f32)> =
            root.policy.iter().copied().filter(|choice| wanted.contains(&choice.0)).collect();
        moves.iter_mut().filter(|choice| boosted.contains(&choice.0)).for_each(|choice| choice.1 += PRIOR_BOOST);
        if job.purpose.is_to_play() && position.ko().is_none() && boosted.is_empty() {
            prune_symmetric_moves(job, &wanted, &mut moves);
        }
        if let Some(skill) = job.skill.filter(|_| boosted.is_empty()) {
            weaken_policy(skill, job.seed, position, &mut moves);
        }
        self.tree.set_root_children(&moves);
    }

    fn grow(
        &mut self,
        job: &Job,
        history: &PositionHistory,
        root: &Evaluation,
        visit_time: Duration,
        report: Report,
    ) -> Analysis {
        let NetEngine { network, evaluators, tree, cache, utility } = self;
        let work = evaluators[0].work();
        let guide =
            |(thread, evaluator)| PuctGuide::new(history, cache, *utility, evaluator, keys::mix(job.seed ^ thread));
        let mut guides: Vec<PuctGuide> = (0..).zip(evaluators).map(guide).collect();
        guides[0].back_up_root(tree, root.clone());
        job.budget.meter(1).add(1);
        let area = network.size().area();
        let mut sums = OwnershipSums::new(area);
        sums.add(None, &guides[0]);

        let every = (WORK_PER_REPORT / work).clamp(1, 64) as u64;
        let pace = Pace { clock: 1, report: every, visit_time, needs_room: true };
        let sums = &Mutex::new(sums);
        loop {
            let search = Search { tree, job, pace, sums };
            search.run(&mut guides, report);
            if !tree.is_full() || !job.budget.has_time_for(visit_time) {
                return search.analysis();
            }
            tree.prune();
        }
    }
}

impl Engine for NetEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let board = job.board();
        let position = board.go().expect("the registry pairs engines with games");
        if job.purpose == Purpose::Solve {
            return prove(&mut position.clone(), &job.budget);
        } else if let Some(pass) = NetPassing::immediate_pass(job, position) {
            return pass;
        }
        self.evaluators.resize_with(job.threads.max(1), || Evaluator::new(Arc::clone(&self.network)));
        self.evaluators.iter_mut().for_each(|evaluator| evaluator.evals = 0);
        let mut history = PositionHistory::new(position);
        history.give_turn(job.color);
        history.resume();

        let start = job.budget.elapsed();
        let root = self.evaluators[0].evaluate(&history, job.seed as usize % SYMMETRIES);
        let visit_time = job.budget.elapsed().saturating_sub(start);
        let passing = NetPassing::before_search(job, position, &root, &mut self.evaluators[0], visit_time);
        self.move_root(job, position, &root, &passing.moves_to_try(job));
        let mut analysis = self.grow(job, &history, &root, visit_time, report);
        analysis.evals = Some(self.evaluators.iter().map(|evaluator| evaluator.evals).sum());
        // Without a visit to any move, the position's value stands for that of the likeliest.
        if let Some(best) = analysis.candidates.first_mut().filter(|best| best.value == Value::Unknown) {
            best.value = Value::WinRate(root.win_rate());
            best.lead = Some(root.lead);
        }
        passing.after_search(job, &mut analysis);
        analysis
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

/// Root symmetry pruning: leaves one of each group of moves that mirror each other, with the priors of them all.
/// `order` says which.
fn prune_symmetric_moves(job: &Job, order: &[Move], moves: &mut Vec<(Move, f32)>) {
    let symmetries = job.symmetries().collect::<Vec<_>>();
    let mut kept = order.to_vec();
    if symmetries.len() > 1 {
        job.drop_mirrored(&mut kept);
        let mirrors =
            |a: Move, b: Move| symmetries.iter().any(|turn| a.point().map(|point| turn.apply(point)) == b.point());
        let prior = |mv: Move| moves.iter().filter(|choice| mirrors(mv, choice.0)).map(|choice| choice.1).sum();
        *moves = kept.into_iter().map(|mv| (mv, prior(mv))).collect();
    }
}
