//! The Go engine with a network.
//!
//! A `trail` is a position with its past. Its `inputs`, among them `ladders` and `area`, go through the network in
//! the `evaluator`. The guide `puct` steers the tree search by the results, which it keeps in a `cache`. A
//! `survey` finds the dead stones, and `passing` ends the game.

mod area;
mod cache;
mod evaluator;
mod inputs;
mod ladders;
mod passing;
mod puct;
mod survey;
#[cfg(test)]
mod tests;
mod trail;

pub use evaluator::{Evaluation, Evaluator, SYMMETRIES};
pub use inputs::viewed;
pub use survey::survey;
pub use trail::Trail;

use std::cell::Cell;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use cache::Cache;
use puct::{Aim, Outlook, Puct};

use super::board::Board;
use super::ending::won_by_passing;
use super::search::{Finals, Pace, Search};
use super::tree::Tree;
use crate::engine::{Engine, Job, Skill};
use crate::grid::{Move, Size, keys};
use crate::nn::{Model, Network, Precision, katago};
use crate::platform::Simd;
use crate::rules::{self, go};
use crate::search::{Analysis, Candidate, Purpose, Report, Value, prove};

/// The multiplications between two reports: a few hundredths of a second.
const WORK_PER_REPORT: usize = 2_000_000_000;
/// What is added to the prior of a move that must be tried.
const URGING: f32 = 0.1;
/// The evaluations and playouts of a survey below the top level: a weak player must still pass and count properly.
const SURVEY_AT_ANY_LEVEL: u64 = 400;
/// A thread's boards and stack.
const BYTES_PER_THREAD: usize = 1 << 20;

/// A model, and its network for the board on which it was last used.
pub struct Weights {
    model: Arc<Model>,
    ready: Mutex<Option<(Precision, Arc<Network>)>>,
}

impl From<Model> for Weights {
    fn from(model: Model) -> Weights {
        Weights { model: Arc::new(model), ready: Mutex::new(None) }
    }
}

impl Weights {
    pub fn embedded() -> &'static Weights {
        static WEIGHTS: OnceLock<Weights> = OnceLock::new();
        let file: &[u8] = include_bytes!("../../../../weights/go.bin.gz");
        WEIGHTS.get_or_init(|| katago::read(file).expect("a test reads the embedded weights").0.into())
    }

    pub fn network(&self, size: Size, precision: Precision) -> Arc<Network> {
        let mut ready = self.ready.lock().unwrap_or_else(PoisonError::into_inner);
        ready.take_if(|ready| (ready.0, ready.1.size()) != (precision, size));
        let pack = || (precision, Arc::new(Network::new(Arc::clone(&self.model), size, precision, Simd::chosen())));
        Arc::clone(&ready.get_or_insert_with(pack).1)
    }
}

pub struct NetEngine {
    network: Arc<Network>,
    /// One for each thread.
    evaluators: Vec<Evaluator>,
    tree: Tree<Outlook>,
    cache: Cache,
    /// That of the rewards in the tree.
    aim: Aim,
}

impl NetEngine {
    pub fn new(network: Arc<Network>, bytes: usize, threads: usize) -> NetEngine {
        let bytes = bytes.saturating_sub(threads * (network.workspace_bytes() + BYTES_PER_THREAD)).max(bytes / 4);
        let aim = Aim { margin: 0.0, width: 1.2 * (network.size().area() as f32).sqrt() };
        // The last eighth is for the lists that making room in the tree needs.
        let (tree, cache) = (Tree::new(bytes / 8 * 5), Cache::new(bytes / 4));
        NetEngine { network, evaluators: Vec::new(), tree, cache, aim }
    }

    /// Keeps what is known of the position, unless the score has moved too far from the aim of those rewards. The
    /// `urged` moves are tried whatever their priors.
    fn move_root(&mut self, job: &Job, position: &go::Board, root: &Evaluation, urged: &[Move]) {
        self.tree.follow(job);
        // Leaning toward zero keeps a leader from gambling for more.
        let margin = 0.8 * root.score * job.color.sign() as f32;
        if self.tree.root().results.games() == 0
            || !urged.is_empty()
            || (margin - self.aim.margin).abs() > self.aim.width / 2.0
        {
            self.tree.clear();
            self.aim.margin = margin;
        }
        let wanted = job.shuffled(root.policy.iter().map(|choice| choice.0).collect());
        let mut moves: Vec<(Move, f32)> =
            root.policy.iter().copied().filter(|choice| wanted.contains(&choice.0)).collect();
        moves.iter_mut().filter(|choice| urged.contains(&choice.0)).for_each(|choice| choice.1 += URGING);
        if job.purpose.is_to_play() && position.ko().is_none() {
            join_mirrored(job, &wanted, &mut moves);
        }
        if let Some(skill) = job.skill.filter(|_| urged.is_empty()) {
            misjudge(skill, job.seed, position, &mut moves);
        }
        self.tree.renew_root(&moves);
    }

    fn grow(&mut self, job: &Job, trail: &Trail, root: &Evaluation, visit_time: Duration, report: Report) -> Analysis {
        let NetEngine { network, evaluators, tree, cache, aim } = self;
        let work = evaluators[0].work();
        let guide = |(thread, evaluator)| Puct::new(trail, cache, *aim, evaluator, keys::mix(job.seed ^ thread));
        let mut guides: Vec<Puct> = (0..).zip(evaluators).map(guide).collect();
        guides[0].begin(tree, root.clone());
        job.budget.meter(1).add(1);
        let area = network.size().area();
        let mut finals = Finals::new(area);
        finals.add(None, &guides[0]);

        let every = (WORK_PER_REPORT / work).clamp(1, 64) as u64;
        let (pace, finals) = (Pace { clock: 1, report: every, visit_time, needs_room: true }, &Mutex::new(finals));
        loop {
            let search = Search { tree, job, pace, finals };
            search.run(&mut guides, report);
            if !tree.is_full() || !job.budget.has_time_for(visit_time) {
                return search.analysis();
            }
            tree.make_room();
        }
    }
}

impl Engine for NetEngine {
    fn search(&mut self, job: &Job, report: Report) -> Analysis {
        let rules::Board::Go(mut position) = job.board() else { unreachable!("the registry pairs engines with games") };
        if job.purpose == Purpose::Solve {
            return prove(&mut position, &job.budget);
        } else if job.purpose.is_to_play() && won_by_passing(&position).is_some() {
            return Analysis {
                candidates: vec![Candidate::new(Move::Pass, Value::WinRate(1.0))],
                ..Analysis::default()
            };
        }
        self.evaluators.resize_with(job.threads.max(1), || Evaluator::new(Arc::clone(&self.network)));
        self.evaluators.iter_mut().for_each(|evaluator| evaluator.evals = 0);
        let mut trail = Trail::new(&job.game);
        trail.give_turn(job.color);
        trail.resume();

        let start = job.budget.elapsed();
        let root = self.evaluators[0].evaluate(&trail, job.seed as usize % SYMMETRIES);
        let visit_time = job.budget.elapsed().saturating_sub(start);
        let survey = (job.purpose.is_to_play() && passing::is_in_question(&position, &root)).then(|| {
            // It may take half of the time. Under a limit of visits it takes about as many evaluations as they do.
            let (limits, evals) = (job.budget.limits, Cell::new(0));
            let half = limits.time.map_or(Duration::ZERO, |time| time.most - time.target / 2);
            let most_evals = job.skill.map_or(limits.nodes.unwrap_or(limits.playouts()), |_| SURVEY_AT_ANY_LEVEL);
            survey(&mut self.evaluators[0], &position, || {
                evals.replace(evals.get() + 1) < most_evals && job.budget.has_time_for(half + visit_time)
            })
        });
        let urged = survey.as_ref().map(|survey| passing::clean_up_moves(job, survey)).unwrap_or_default();
        self.move_root(job, &position, &root, &urged);
        let mut analysis = self.grow(job, &trail, &root, visit_time, report);
        analysis.evals = Some(self.evaluators.iter().map(|evaluator| evaluator.evals).sum());
        // Without a visit to any move, the position's value stands for that of the likeliest.
        if let Some(best) = analysis.candidates.first_mut().filter(|best| best.value == Value::Unknown) {
            (best.value, best.lead) = (Value::WinRate(root.win_rate()), Some(root.lead));
        }
        if job.purpose.is_to_play() {
            passing::decide(&mut analysis, job, survey.as_ref());
        }
        analysis
    }
}

/// Gives the best prior to the move that a weaker player likes best. Such a player neither passes by mistake, nor
/// prefers a move that is worse than a pass, fills an eye or throws stones away.
fn misjudge(skill: Skill, seed: u64, position: &go::Board, moves: &mut [(Move, f32)]) {
    moves.sort_by(|a, b| b.1.total_cmp(&a.1));
    let board = Board::from(position);
    let is_sound = |point| !board.is_own_eye(point) && !board.is_pointless_sacrifice(point);
    let placements = moves.iter().enumerate().take_while(|(_, choice)| choice.0 != Move::Pass);
    let plausible = placements.filter(|(rank, choice)| *rank == 0 || choice.0.point().is_some_and(is_sound));
    let favourite = skill.favourite(plausible.map(|(_, &(mv, prior))| (mv, prior.ln())).collect(), seed);
    if let Some(rank) = moves.iter().position(|choice| Some(choice.0) == favourite) {
        (moves[0].0, moves[rank].0) = (moves[rank].0, moves[0].0);
    }
}

/// Leaves one of each group of moves that mirror each other, with the priors of them all. `order` says which.
fn join_mirrored(job: &Job, order: &[Move], moves: &mut Vec<(Move, f32)>) {
    let (symmetries, mut kept) = (job.symmetries().collect::<Vec<_>>(), order.to_vec());
    if symmetries.len() > 1 {
        job.drop_mirrored(&mut kept);
        let mirrors =
            |a: Move, b: Move| symmetries.iter().any(|turn| a.point().map(|point| turn.apply(point)) == b.point());
        let prior = |mv: Move| moves.iter().filter(|choice| mirrors(mv, choice.0)).map(|choice| choice.1).sum();
        *moves = kept.into_iter().map(|mv| (mv, prior(mv))).collect();
    }
}
