//! The proven fate of an enclosed group, with each player first.

use super::goal::{Bounds, Goal};
use super::region::Problem;
use super::solver::{Grade, Solver, with_solver};
use super::table::Table;
use crate::engine::go::net::{Evaluator, PositionHistory};
use crate::grid::{Color, Move, Point, PointMap};
use crate::rules::go::{self, RuleSet};
use crate::rules::{Position, Setup};
use crate::search::{Budget, Fate, Reading};

/// The two players' searches take turns of this many nodes at first, and then twice as many each time.
const FIRST_TURN: u64 = 4000;

/// The attacker's reading and the defender's, each if it is proven within the budget.
pub fn prove(problem: &Problem, evaluator: &mut Evaluator, budget: &Budget, bytes: usize) -> [Option<Reading>; 2] {
    let mut policy = |stones: &[(Color, Point)], mover: Color| priors(problem, evaluator, stones, mover);
    with_solver(problem, &mut Table::new(bytes), &mut budget.meter(256), Some(&mut policy), |solver| {
        let [mut attack, mut defend] = [!problem.defender, problem.defender].map(Grade::new);
        let mut nodes = FIRST_TURN;
        loop {
            // The defender can always pass, so moving first is never worse, unless it is into a ko.
            let may_compare = problem.position.ko().is_none();
            let is_done = attack.refine(solver, nodes).is_some();
            if may_compare {
                defend.bounds = defend
                    .bounds
                    .and(Bounds { least: attack.bounds.least.min(Goal::Survive as u8), ..Bounds::UNKNOWN });
            }
            if (defend.refine(solver, nodes).is_some() && is_done) || solver.is_spent() {
                break;
            }
            nodes = nodes.saturating_mul(2);
        }
        let is_settled = fate(attack.bounds) == fate(defend.bounds) && fate(attack.bounds) != Some(Fate::Ko);
        [attack, defend].map(|grade| reading(solver, grade, problem.defender, is_settled))
    })
}

fn fate(bounds: Bounds) -> Option<Fate> {
    let of = |goals: u8| [Fate::Dead, Fate::Ko, Fate::Ko, Fate::Seki, Fate::Alive][usize::from(goals)];
    (of(bounds.least) == of(bounds.most)).then(|| of(bounds.least))
}

fn reading(solver: &mut dyn Solver, grade: Grade, defender: Color, is_settled: bool) -> Option<Reading> {
    let fate = fate(grade.bounds)?;
    let goals = if grade.first == defender { grade.bounds.least } else { grade.bounds.most };
    // The goal that this player's move must win, if there is one. Bounds alone may have settled it.
    let index = if grade.first == defender { goals.checked_sub(1) } else { Some(goals) };
    let goal = index.and_then(|index| Goal::ALL.get(usize::from(index))).filter(|_| !is_settled);
    let mv = goal.and_then(|&goal| solver.prove(grade.first, goal, u64::MAX)).and_then(|proof| proof.1).or(grade.mv);
    let line = mv.filter(|_| goal.is_some()).map(|mv| solver.main_line(grade.first, mv, goals));
    Some(Reading { fate, is_proven: true, line: line.filter(|line| !line.is_empty()).unwrap_or(vec![Move::Pass]) })
}

/// The network's priors once the region holds these stones.
fn priors(problem: &Problem, evaluator: &mut Evaluator, stones: &[(Color, Point)], mover: Color) -> PointMap<f32> {
    let position = problem.position;
    let outside = position.stones().filter(|&(_, point)| !problem.region.contains(point));
    let setup = Setup::new(outside.chain(stones.iter().copied()).collect(), mover);
    let mut priors = PointMap::filled(0.0);
    // Stones in place of what the attacker has cut off may leave a wall without a liberty.
    if let Ok(board) = go::Board::new(position.size(), RuleSet::Chinese.parts(), 0.0, &setup) {
        let evaluation = evaluator.evaluate(&PositionHistory::starting_at(&board, RuleSet::Chinese.parts(), 0.0), 0);
        evaluation.policy.iter().for_each(|&(mv, prior)| priors[mv.packed()] = prior);
    }
    priors
}
