//! Grading a problem by its four games, and the main line.

use super::dfpn::Dfpn;
use super::goal::{Bounds, Goal};
use super::knowledge::Verdict;
use super::local_board::{LocalBoard, LocalMove, PASS, State, Window};
use super::ordering::Policy;
use super::region::Problem;
use super::table::Table;
use crate::grid::{Bits, Color, Move, Wide, keys};
use crate::search::Meter;

const LONGEST_LINE: usize = 30;
/// The nodes for each move of a main line, whose proof is mostly in the table.
const NODES_FOR_LINE: u64 = 20_000;

/// One problem's search, whatever the size of its bitboards.
pub trait Solver {
    /// Plays the game of one goal with `first` to move. Returns what that shows, and the move if `first` wins; `None`
    /// if that takes more than so many nodes, or the meter is spent. It goes on from there when asked again.
    fn prove(&mut self, first: Color, goal: Goal, nodes: u64) -> Option<(Bounds, Option<Move>)>;
    /// Best play from a first move that leads to so many goals, until the result is plain or a ko is taken.
    fn main_line(&mut self, first: Color, mv: Move, goals: u8) -> Vec<Move>;
    fn is_spent(&mut self) -> bool;
}

/// Lends `work` a solver for the problem.
pub fn with_solver<R>(
    problem: &Problem,
    table: &mut Table,
    meter: &mut Meter,
    policy: Option<Policy>,
    work: impl FnOnce(&mut dyn Solver) -> R,
) -> R {
    match Window::around(problem).bits() {
        ..=64 => with_bits::<u64, R>(problem, table, meter, policy, work),
        65..=128 => with_bits::<Wide<2>, R>(problem, table, meter, policy, work),
        129..=256 => with_bits::<Wide<4>, R>(problem, table, meter, policy, work),
        _ => with_bits::<Wide<11>, R>(problem, table, meter, policy, work),
    }
}

fn with_bits<B: Bits, R>(
    problem: &Problem,
    table: &mut Table,
    meter: &mut Meter,
    policy: Option<Policy>,
    work: impl FnOnce(&mut dyn Solver) -> R,
) -> R {
    let board = LocalBoard::<B>::new(problem);
    let seed = problem.region.points().fold(keys::ko(problem.target), |seed, point| keys::mix(seed ^ keys::ko(point)));
    // This shortens the lifetime of the policy to that of the board.
    let policy = policy.map(|policy| -> Policy { policy });
    let search = Dfpn::new(&board, table, meter, policy, seed, !problem.rule_set().counts_area);
    work(&mut SolverOn { board: &board, search })
}

struct SolverOn<'a, 'm, B> {
    board: &'a LocalBoard<B>,
    search: Dfpn<'a, 'm, B>,
}

impl<B: Bits> SolverOn<'_, '_, B> {
    fn prove_from(&mut self, state: &State<B>, goal: Goal, nodes: u64) -> Option<(Bounds, Option<LocalMove>)> {
        self.search.meter.resume();
        self.search.meter.pause_after(nodes);
        self.search.prove(state, goal)
    }

    /// A move that keeps the result, or else the one that holds out longest.
    fn best_move(&mut self, state: &State<B>, goals: u8) -> Option<LocalMove> {
        let goal = if state.defender_moves { goals.checked_sub(1) } else { Some(goals) };
        match goal.and_then(|index| Goal::ALL.get(usize::from(index))) {
            Some(&goal) => self.prove_from(state, goal, NODES_FOR_LINE)?.1,
            None => self.search.longest_resistance(state),
        }
    }
}

impl<B: Bits> Solver for SolverOn<'_, '_, B> {
    fn prove(&mut self, first: Color, goal: Goal, nodes: u64) -> Option<(Bounds, Option<Move>)> {
        let state = self.board.start(first == self.board.defender);
        // Whether the attacker needs a move to kill is for the search to say.
        match self.board.verdict(&state) {
            Verdict::Alive => Some((Bounds::ALIVE, None)),
            Verdict::Dead if state.defender_moves => Some((Bounds::DEAD, None)),
            Verdict::Dead | Verdict::Open { .. } => {
                let (bounds, mv) = self.prove_from(&state, goal, nodes)?;
                Some((bounds, mv.map(|mv| self.board.window.mv(mv))))
            }
        }
    }

    fn main_line(&mut self, first: Color, mv: Move, goals: u8) -> Vec<Move> {
        let mut state = self.board.start(first == self.board.defender);
        let mut next = mv.point().map(|point| self.board.window.index(point));
        let mut line = Vec::new();
        while let Some(mv) = next.filter(|&mv| mv != PASS && mv != state.ko && line.len() < LONGEST_LINE) {
            line.push(self.board.window.mv(mv));
            state = self.board.play(&state, mv.into()).expect("the search has played it");
            let is_plain = !matches!(self.board.verdict(&state), Verdict::Open { .. });
            let is_ko = state.ko != PASS && (1..Goal::Survive as u8).contains(&goals);
            next = if is_plain || is_ko { None } else { self.best_move(&state, goals) };
        }
        line
    }

    fn is_spent(&mut self) -> bool {
        self.search.meter.resume();
        self.search.meter.stopped()
    }
}

/// What the games so far have shown of a problem with one player first.
#[derive(Clone, Copy, Debug)]
pub struct Grade {
    pub first: Color,
    pub bounds: Bounds,
    /// The move of the hardest game that this player has won.
    pub mv: Option<Move>,
}

impl Grade {
    pub fn new(first: Color) -> Grade {
        Grade { first, bounds: Bounds::UNKNOWN, mv: None }
    }

    /// Plays a game unless its result is known. Returns whether the defender reaches the goal.
    pub fn test(&mut self, solver: &mut dyn Solver, goal: Goal, nodes: u64) -> Option<bool> {
        if self.bounds.reaches(goal).is_none() {
            let (bounds, mv) = solver.prove(self.first, goal, nodes)?;
            self.bounds = self.bounds.and(bounds);
            self.mv = mv.or(self.mv);
        }
        self.bounds.reaches(goal)
    }

    /// Plays the games in turn, so many nodes for each. Returns the number of goals once it is known.
    pub fn refine(&mut self, solver: &mut dyn Solver, nodes: u64) -> Option<u8> {
        for goal in [Goal::Survive, Goal::TwoEyes, Goal::SurviveWithThreats, Goal::SurviveWithoutThreats] {
            self.test(solver, goal, nodes)?;
        }
        Some(self.bounds.least)
    }
}
