//! Iterative deepening at the root, with aspiration windows and MultiPV, for the strong alpha-beta engines.
//!
//! Each iteration searches the last one's best move first, and asks of every other move only whether it is better, by a
//! null window (principal variation search, PVS). Threads all run the same iterations. They help each other through the
//! transposition table, and divide the tree by [ABDADA](super::abdada).

use super::abdada::Claim;
use super::score::{INFINITY, MAX_EVAL, is_decisive};
use super::{Analysis, Budget, Candidate, Meter, Purpose, Report, Score, Value, with_helpers};
use crate::grid::Move;
use crate::random::Random;

/// One thread's search below the root.
pub trait Searcher<'a> {
    /// The value of a root move to the root's player, by a fail-soft search of `depth` plies, that move included.
    fn search_move(&mut self, mv: Move, depth: i32, alpha: Score, beta: Score) -> Score;
    /// The principal variation after a root move.
    fn replies(&mut self, mv: Move) -> Vec<Move>;
    /// Perfect play after a root move whose score is proven. `None` if the budget runs out before its end.
    fn perfect_replies(&mut self, mv: Move, _score: Score) -> Option<Vec<Move>> {
        Some(self.replies(mv))
    }
    /// What a score found at this depth means.
    fn value(&self, score: Score, depth: i32) -> Value;
    /// `None` if another thread is searching this root move. By default, threads search each one together.
    fn claim(&self, _mv: Move) -> Option<Claim<'a>> {
        Some(Claim::default())
    }
    fn meter(&mut self) -> &mut Meter<'a>;
}

/// How an engine wants its root searched.
pub struct Plan {
    /// The root moves, the likeliest to be best first.
    pub moves: Vec<Move>,
    /// The depth of each iteration, rising. The last leaves nothing more to find.
    pub depths: Vec<i32>,
    /// The most plies that the game can still last. A greater depth sees no further, but is less selective.
    pub plies_left: i32,
    /// Half the width of the first aspiration window around the last iteration's score.
    pub window: Score,
    /// Each root move gets a random bonus up to this, so that games differ.
    pub variety: Score,
    /// MultiPV: how many of the best moves get a value of their own.
    pub multi_pv: usize,
    /// Whether a certain result comes with perfect play to the end.
    pub whole_line: bool,
    pub purpose: Purpose,
    pub threads: usize,
    pub seed: u64,
}

/// Searches ever deeper until the budget is spent or the result is certain.
pub fn deepen<'a, S: Searcher<'a>>(
    plan: &Plan,
    budget: &'a Budget,
    searcher: impl Fn() -> S + Sync,
    report: Report,
) -> Analysis {
    let run = |thread: usize, report: Report| Deepening::new(plan, budget, searcher(), thread).run(report);
    let (main, helpers) = with_helpers(1..plan.threads, |thread| run(thread, &mut |_| {}), || run(0, report));
    let (_, best) = helpers.into_iter().fold(main, |best, other| if other.0 > best.0 { other } else { best });
    Analysis { nodes: budget.nodes(), ..best }
}

/// How far a thread has got. The thread with the greatest gives the analysis, and the earlier fields count first.
#[derive(PartialEq, PartialOrd)]
struct Progress {
    certain: bool,
    depth: u32,
    /// Whether an unfinished iteration has found a better move.
    improved: bool,
}

struct RootMove {
    candidate: Candidate,
    /// With the bonus.
    score: Score,
    bonus: Score,
}

struct Deepening<'a, 'p, S> {
    plan: &'p Plan,
    budget: &'a Budget,
    searcher: S,
    thread: usize,
    moves: Vec<RootMove>,
}

impl<'a, 'p, S: Searcher<'a>> Deepening<'a, 'p, S> {
    fn new(plan: &'p Plan, budget: &'a Budget, searcher: S, thread: usize) -> Self {
        let mut random = Random::new(plan.seed);
        let variety = if plan.purpose.is_to_play() { plan.variety } else { 0 };
        let root_move = |&mv| RootMove {
            candidate: Candidate::new(mv, Value::Unknown),
            score: 0,
            bonus: random.below(variety as usize + 1) as Score,
        };
        Deepening { plan, budget, searcher, thread, moves: plan.moves.iter().map(root_move).collect() }
    }

    fn run(mut self, report: Report) -> (Progress, Analysis) {
        let _stop_all_on_leaving = self.budget.stop.on_drop();
        let Plan { depths, plies_left, .. } = self.plan;
        let limit = self.budget.limits.depth.map(|depth| depth.max(1) as i32).filter(|limit| limit < plies_left);
        let iterations = depths.iter().copied().filter(|&depth| limit.is_none_or(|limit| depth < limit)).chain(limit);
        let mut analysis = self.analysis(0);
        for depth in iterations {
            let finished = if self.searcher.meter().visit() { self.iteration(depth) } else { 0 };
            if finished < self.moves.len() {
                self.leave_a_lost_move(finished, &analysis);
                break;
            }
            analysis = self.analysis(depth.min(*plies_left));
            report(&analysis);
            if self.is_certain(depth) {
                if let Some(best) = analysis.candidates.first_mut().filter(|_| self.plan.whole_line) {
                    // Part of a line would pass for the whole.
                    let Some(replies) = self.searcher.perfect_replies(best.mv, self.moves[0].score) else {
                        best.value = Value::Unknown;
                        break;
                    };
                    best.replies = replies;
                }
                return (Progress { certain: true, depth: analysis.depth, improved: false }, analysis);
            } else if self.thread == 0 && self.is_enough() {
                break;
            }
        }
        // An unfinished iteration may still have found a better move, but leaves the other values uneven.
        let first = |analysis: &Analysis| analysis.best().map(|best| best.mv);
        let before = first(&analysis);
        if self.plan.purpose.is_to_play() {
            analysis = self.analysis(analysis.depth as i32);
        }
        (Progress { certain: false, depth: analysis.depth, improved: first(&analysis) != before }, analysis)
    }

    fn is_certain(&self, depth: i32) -> bool {
        let decided = |root: &RootMove| match root.candidate.value {
            Value::WinIn(plies) | Value::LossIn(plies) => plies <= depth || self.plan.purpose == Purpose::Solve,
            _ => false,
        };

        Some(&depth) == self.plan.depths.last() || self.moves.iter().take(self.plan.multi_pv).all(decided)
    }

    fn is_enough(&self) -> bool {
        let forced = self.moves.len() == 1 && self.plan.purpose.is_to_play() && self.budget.limits.time.is_some();
        // An iteration takes about as long as all those before it, so one begun now would end near the target.
        forced || self.budget.could_save_time_after(0.55)
    }

    /// Searches every root move to one depth, keeping the best in front. Returns how many it has finished.
    fn iteration(&mut self, depth: i32) -> usize {
        for index in 0..self.moves.len() {
            let before = self.searcher.meter().nodes();
            let in_multi_pv = index < self.plan.multi_pv;
            let to_beat = self.moves[index.min(self.plan.multi_pv - 1)].score;
            let score = if in_multi_pv {
                self.aspiration_search(index, depth)
            } else {
                let _claim = self.claim_or_work_ahead(index, depth, to_beat);
                self.null_window_search(index, depth, to_beat)
            };
            let Some(score) = score else { return index };
            self.moves[index].candidate.nodes += self.searcher.meter().nodes() - before;
            if in_multi_pv || score > to_beat {
                self.record(index, depth, score);
                let place = self.moves.iter().take(index).position(|earlier| earlier.score < score);
                self.moves[place.unwrap_or(index)..=index].rotate_right(1);
            }
        }
        self.moves.len()
    }

    /// While another thread has a move, tries later ones. Their results wait in the transposition table.
    fn claim_or_work_ahead(&mut self, index: usize, depth: i32, best: Score) -> Option<Claim<'a>> {
        let mut later = index + 1..self.moves.len();
        loop {
            if let Some(claim) = self.searcher.claim(self.moves[index].candidate.mv) {
                return Some(claim);
            }
            let ahead = later.next()?;
            if let Some(_claim) = self.searcher.claim(self.moves[ahead].candidate.mv) {
                self.search(ahead, depth, best, best + 1)?;
            }
        }
    }

    /// If an iteration is cut short just after it has found that the best move loses, the next is the better hope.
    fn leave_a_lost_move(&mut self, finished: usize, before: &Analysis) {
        let was_lost = before.best().is_some_and(|best| best.value.to_score() < -MAX_EVAL);
        if self.moves[0].score < -MAX_EVAL && !was_lost {
            let is_unfinished = |&index: &usize| self.moves[index].score >= -MAX_EVAL;
            let hope = (finished..self.moves.len()).find(is_unfinished).unwrap_or(0);
            self.moves[..=hope].rotate_right(1);
            (self.moves[0].candidate.value, self.moves[0].candidate.replies) = (Value::Unknown, Vec::new());
        }
    }

    /// Finds a move's value, starting from an aspiration window around its last one.
    fn aspiration_search(&mut self, index: usize, depth: i32) -> Option<Score> {
        let guess = self.moves[index].score;
        let mut width = if depth < 4 || is_decisive(guess) { 2 * INFINITY } else { self.plan.window };
        let (mut alpha, mut beta) = (guess - width, guess + width);
        loop {
            let score = self.search(index, depth, alpha.max(-INFINITY), beta.min(INFINITY))?;
            width *= 2;
            if score <= alpha {
                alpha = score - width;
            } else if score >= beta {
                beta = score + width;
            } else {
                return Some(score);
            }
        }
    }

    /// PVS: a null window tells whether a move beats `best`, and only then a re-search finds its value.
    fn null_window_search(&mut self, index: usize, depth: i32, best: Score) -> Option<Score> {
        let score = self.search(index, depth, best, best + 1)?;
        let value = if score > best { self.search(index, depth, best, INFINITY) } else { Some(score) };
        if value.is_none() {
            // It is the better move, though there was no time to learn by how much. So its value is only an estimate,
            // and a bound that is a loss says nothing.
            self.record(index, 1, score);
            if score < -MAX_EVAL {
                (self.moves[index].score, self.moves[index].candidate.value) = (0, Value::Unknown);
            }
            self.moves[self.plan.multi_pv - 1..=index].rotate_right(1);
        }
        value
    }

    /// The bonus applies to estimates only: it must not change a forced or exact result.
    fn bonus(&self, index: usize, depth: i32, score: Score) -> Score {
        if is_decisive(score) || depth >= self.plan.plies_left { 0 } else { self.moves[index].bonus }
    }

    fn search(&mut self, index: usize, depth: i32, alpha: Score, beta: Score) -> Option<Score> {
        let [alpha, beta] = [alpha, beta].map(|bound| bound - self.bonus(index, depth, bound));
        let score = self.searcher.search_move(self.moves[index].candidate.mv, depth, alpha, beta);
        (!self.searcher.meter().stopped()).then(|| score + self.bonus(index, depth, score))
    }

    fn record(&mut self, index: usize, depth: i32, score: Score) {
        let value = self.searcher.value(score - self.bonus(index, depth, score), depth);
        let root = &mut self.moves[index];
        root.score = score;
        root.candidate.value = value;
        root.candidate.replies = self.searcher.replies(root.candidate.mv);
    }

    fn analysis(&mut self, depth: i32) -> Analysis {
        let candidates = self.moves.iter().take(self.plan.multi_pv).map(|root| root.candidate.clone()).collect();
        Analysis { candidates, depth: depth as u32, nodes: self.searcher.meter().report(), ..Analysis::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Point;
    use crate::search::abdada::{Abdada, Claims};
    use crate::search::{Limits, TranspositionTable};

    const SCORES: [Score; 4] = [10, 30, 20, 0];

    fn moves() -> Vec<Move> {
        (0..4).map(|x| Point::new(x, 0).unwrap().into()).collect()
    }

    fn index(mv: Move) -> usize {
        moves().iter().position(|&other| other == mv).unwrap()
    }

    /// Has fixed scores. Another thread holds the second move, until this one has searched `until`.
    struct Fixed<'a> {
        abdada: Abdada<'a>,
        meter: Meter<'a>,
        held: Option<Claim<'a>>,
        until: Option<usize>,
        searched: Vec<usize>,
    }

    impl<'a> Searcher<'a> for Fixed<'a> {
        fn search_move(&mut self, mv: Move, _: i32, _: Score, _: Score) -> Score {
            self.held.take_if(|_| self.until == Some(index(mv)));
            self.searched.push(index(mv));
            SCORES[index(mv)]
        }
        fn replies(&mut self, _: Move) -> Vec<Move> {
            Vec::new()
        }
        fn value(&self, _: Score, _: i32) -> Value {
            Value::Unknown
        }
        fn claim(&self, mv: Move) -> Option<Claim<'a>> {
            self.abdada.claim(index(mv) as u64 + 1)
        }
        fn meter(&mut self) -> &mut Meter<'a> {
            &mut self.meter
        }
    }

    #[test]
    fn a_thread_works_ahead_of_a_claimed_move_and_still_finishes_all_in_order() {
        let plan = Plan {
            moves: moves(),
            depths: vec![1],
            plies_left: 9,
            window: 10,
            variety: 0,
            multi_pv: 1,
            whole_line: false,
            purpose: Purpose::Solve,
            threads: 2,
            seed: 0,
        };
        // The second move is searched twice in a row, since it beats the null window.
        let cases =
            [(Some(0), vec![0, 1, 1, 2, 3]), (Some(2), vec![0, 2, 1, 1, 2, 3]), (None, vec![0, 2, 3, 1, 1, 2, 3])];
        for (until, expected) in cases {
            let (claims, table) = (Claims::for_threads(2), TranspositionTable::new(1));
            let (abdada, budget) = (Abdada::new(claims.as_ref(), &table), Budget::starting_now(Limits::default()));
            let searcher = Fixed { held: abdada.claim(2), abdada, meter: budget.meter(1), until, searched: Vec::new() };
            let mut deepening = Deepening::new(&plan, &budget, searcher, 0);
            assert_eq!(deepening.iteration(1), 4);
            assert_eq!(deepening.searcher.searched, expected);
            assert_eq!((index(deepening.moves[0].candidate.mv), deepening.moves[0].score), (1, 30));
        }
    }
}
