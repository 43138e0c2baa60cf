//! Correcting an estimate of the final status by the life-and-death solver.
//!
//! First the chains are found that make two eyes even if no living enemy can be captured. They are the walls within
//! which every other chain is read. A chain that cannot be saved is dead only if a living enemy can get at it: the
//! stones that fill a dead group's eye can be captured too, and so can some of those in a seki.

use std::cmp::Reverse;

use super::final_status::{FinalStatus, Unsettled};
use crate::engine::go::board::Board;
use crate::engine::go::board::pass_alive::pass_alive_area;
use crate::engine::go::life::{Goal, Grade, Problem, Solver, Table, with_solver};
use crate::grid::{Cell, Color, Move, Point, PointMap, PointSet};
use crate::rules::{Position, Status, go};
use crate::search::{Budget, Meter};

/// The nodes for a whole board, which take at most some tenths of a second.
pub const NODES_TO_READ: u64 = 130_000;
/// The nodes for one game of one chain: to show that it is safe, and else to find its fate.
const NODES_FOR_SAFETY: u64 = 4_000;
const NODES_FOR_FATE: [u64; 2] = [2_000, 20_000];
/// A region with more empty points is not read.
const MOST_EMPTY: usize = 30;
/// A chain that cannot be read serves as a wall if its mean ownership is above this.
const TRUSTED: f32 = 0.3;
const TABLE_BYTES: usize = 4 << 20;

/// What reading shows of a chain. Nobody has a ko threat, as when a game is counted.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Finding {
    Unread,
    /// It lives with two eyes, whoever moves first.
    Safe,
    /// It lives, but neither player can give it two eyes.
    Seki,
    /// It lives, with two eyes or without.
    Survives,
    /// It can be captured, whoever moves first; `by_ko` if ko threats would save it.
    Lost {
        by_ko: bool,
    },
    Unsettled {
        kill: Move,
        rescue: Move,
    },
}

struct Reader<'a, 'm> {
    position: &'a go::Board,
    board: Board,
    /// One stone of each chain, the largest first.
    chains: Vec<Point>,
    /// By a chain's name on `board`.
    findings: PointMap<Finding>,
    table: Table,
    meter: Meter<'m>,
}

/// What the budget leaves unread keeps its estimate.
pub fn read<'a>(mut estimate: FinalStatus<'a>, budget: &Budget) -> FinalStatus<'a> {
    let position = estimate.position;
    let estimated = estimate.status();
    let mut reader = Reader::new(position, budget);
    reader.find_safe_chains(&estimate, &estimated);
    NODES_FOR_FATE.into_iter().for_each(|nodes| reader.find_fates(nodes));
    for &chain in &reader.chains {
        let stones: Vec<Point> = reader.board.stones(chain).collect();
        let status = reader.status(chain, estimated[chain]);
        stones.iter().for_each(|&stone| estimate.read[stone] = status);
        let moves = match reader.findings[chain] {
            Finding::Unsettled { kill, rescue } if status.is_none() => Some((kill, rescue)),
            Finding::Lost { by_ko: true } if status == Some(Status::Dead) => None,
            _ => continue,
        };
        estimate.unsettled.push(Unsettled { stones, moves });
    }
    estimate.follow_reading(&estimated);
    estimate
}

impl<'a, 'm> Reader<'a, 'm> {
    fn new(position: &'a go::Board, budget: &'m Budget) -> Reader<'a, 'm> {
        let board = Board::from(position);
        let mut chains: Vec<Point> =
            position.stones().map(|stone| stone.1).filter(|&at| board.chain(at) == at).collect();
        chains.sort_by_key(|&chain| Reverse(board.chain_size(chain)));
        let mut findings = PointMap::filled(Finding::Unread);
        let certain = pass_alive_area(&board, position.rule_set().allows_suicide);
        for &chain in &chains {
            if let Some(owner) = certain[chain] {
                let is_own = position.stone(chain) == Some(owner);
                findings[chain] = if is_own { Finding::Safe } else { Finding::Lost { by_ko: false } };
            }
        }
        Reader { position, board, chains, findings, table: Table::new(TABLE_BYTES), meter: budget.meter(256) }
    }

    fn finding(&self, stone: Point) -> Finding {
        self.findings[self.board.chain(stone)]
    }

    /// The problem within the safe chains and those that `is_wall` adds, if it is small enough.
    fn problem(&self, chain: Point, is_wall: impl Fn(Point) -> bool) -> Option<Problem<'a>> {
        let is_wall = |stone: Point, _: &PointSet| self.finding(stone) == Finding::Safe || is_wall(stone);
        Problem::within(self.position, &self.board, chain, is_wall)
            .filter(|problem| problem.empty_points() <= MOST_EMPTY)
    }

    fn solve<R>(&mut self, problem: &Problem, work: impl FnOnce(&mut dyn Solver) -> Option<R>) -> Option<R> {
        if self.meter.stopped() {
            return None;
        }
        let result = with_solver(problem, &mut self.table, &mut self.meter, None, work);
        self.meter.resume();
        result
    }

    fn find_safe_chains(&mut self, estimate: &FinalStatus, estimated: &PointMap<Status>) {
        for chain in self.chains.clone() {
            if self.findings[chain] != Finding::Unread || estimated[chain] == Status::Dead {
                continue;
            }
            let color = self.color(chain);
            let problem = self.problem(chain, |stone| self.color(stone) != color && estimated[stone] == Status::Alive);
            let has_two_eyes = problem.and_then(|problem| {
                self.solve(&problem, |solver| Grade::new(!color).test(solver, Goal::TwoEyes, NODES_FOR_SAFETY))
            });
            let held = self.board.stones(chain).map(|stone| estimate.ownership(color, stone)).sum::<f32>();
            let is_trusted = estimated[chain] == Status::Alive && held > TRUSTED * self.board.chain_size(chain) as f32;
            if has_two_eyes.unwrap_or(is_trusted) {
                self.findings[chain] = Finding::Safe;
            }
        }
    }

    fn find_fates(&mut self, nodes: u64) {
        for chain in self.chains.clone() {
            if self.findings[chain] == Finding::Unread
                && let Some(problem) = self.problem(chain, |_| false)
                && let Some(finding) = self.solve(&problem, |solver| fate(solver, problem.defender, nodes))
            {
                self.findings[chain] = finding;
            }
        }
    }

    fn color(&self, stone: Point) -> Color {
        self.position.stone(stone).expect("it is a stone")
    }

    /// The enemy chains that a chain reaches over empty points and such stones of its own as are not safe.
    fn enemies(&self, chain: Point) -> Vec<Point> {
        let own = self.board.cell(chain);
        let mut enemies = PointSet::default();
        let mut seen: PointSet = [chain].into_iter().collect();
        let mut pending = vec![chain];
        while let Some(point) = pending.pop() {
            for next in point.neighbours() {
                match self.board.cell(next) {
                    Cell::Edge => {}
                    cell if cell != own && cell != Cell::Empty => enemies.insert(self.board.chain(next)),
                    cell if seen.contains(next) || (cell == own && self.finding(next) == Finding::Safe) => {}
                    _ => {
                        seen.insert(next);
                        pending.push(next);
                    }
                }
            }
        }
        enemies.points().collect()
    }

    fn has_enemy(&self, chain: Point, is_wanted: impl Fn(Point, Finding) -> bool) -> bool {
        self.enemies(chain).into_iter().any(|enemy| is_wanted(enemy, self.findings[enemy]))
    }

    fn is_exposed(&self, chain: Point) -> bool {
        self.has_enemy(chain, |_, finding| finding == Finding::Safe)
    }

    /// Whether a chain is lost to a safe enemy, with no other whose own capture might come first.
    fn is_dead(&self, chain: Point) -> bool {
        let is_lost = |finding| matches!(finding, Finding::Lost { .. });
        is_lost(self.findings[chain])
            && self.is_exposed(chain)
            && !self.has_enemy(chain, |enemy, finding| is_lost(finding) && self.is_exposed(enemy))
    }

    /// `None` where reading does not decide.
    fn status(&self, chain: Point, estimated: Status) -> Option<Status> {
        let is_seki = |_, finding| finding == Finding::Seki;
        match self.findings[chain] {
            _ if !self.has_enemy(chain, |enemy, _| !self.is_dead(enemy)) => Some(Status::Alive),
            Finding::Unread | Finding::Unsettled { .. } => None,
            Finding::Safe => Some(Status::Alive),
            Finding::Seki => Some(Status::Seki),
            Finding::Survives => (estimated == Status::Dead).then_some(Status::Alive),
            Finding::Lost { .. } if self.is_dead(chain) => Some(Status::Dead),
            Finding::Lost { .. } if self.is_exposed(chain) => None,
            // If these stones are all that keeps an enemy from two eyes, the enemy cannot afford to capture them.
            Finding::Lost { .. } => self
                .has_enemy(chain, |enemy, finding| is_seki(enemy, finding) && !self.has_enemy(enemy, is_seki))
                .then_some(Status::Seki),
        }
    }
}

fn fate(solver: &mut dyn Solver, defender: Color, nodes: u64) -> Option<Finding> {
    let [mut attack, mut defend] = [!defender, defender].map(Grade::new);
    if !defend.test(solver, Goal::SurviveWithoutThreats, nodes)? {
        return Some(Finding::Lost { by_ko: defend.test(solver, Goal::SurviveWithThreats, nodes) == Some(true) });
    }
    if !attack.test(solver, Goal::SurviveWithoutThreats, nodes)? {
        return Some(Finding::Unsettled { kill: attack.mv?, rescue: defend.mv? });
    }
    Some(match attack.test(solver, Goal::TwoEyes, nodes) {
        Some(true) => Finding::Safe,
        Some(false) if is_seki(solver, attack, defend, nodes) == Some(true) => Finding::Seki,
        Some(false) | None => Finding::Survives,
    })
}

fn is_seki(solver: &mut dyn Solver, mut attack: Grade, mut defend: Grade, nodes: u64) -> Option<bool> {
    Some(!defend.test(solver, Goal::TwoEyes, nodes)? && attack.test(solver, Goal::Survive, nodes)?)
}
