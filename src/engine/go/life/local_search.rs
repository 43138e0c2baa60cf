//! The likely fate of a group that is not enclosed: PUCT over the moves near it, in which the value of a position is
//! the network's ownership of the group.
//!
//! Local moves transpose so often that the search is of a graph (Czech and others, 2021): a position has one node, whose
//! value is the mean of its children's, weighted by the visits to its own edges.
//!
//! Either player may retake a ko at once, as if after a threat. That player is the ko master from then on, but can gain
//! no more than an even value. So a ko lies between life and death, whoever takes it first.

use foldhash::HashMap;

use super::neighbourhood::Neighbourhood;
use crate::engine::go::net::{Evaluation, Evaluator, PositionHistory, SYMMETRIES};
use crate::grid::{Cell, Color, Move, Point, keys};
use crate::rules::Position;
use crate::rules::go::RuleSet;
use crate::search::{Fate, Meter, Reading};

/// The share of the utility that comes from all the stones near the target, so that it is not saved at any price.
const SHARE_AROUND: f32 = 0.4;
/// How much of what a ko takes from the target's value it takes from the utility: some of those stones share its fate.
const KO_UTILITY: f32 = 0.76;
/// Priors are flattened by this power, since a problem's answer is seldom the obvious move.
const PRIOR_POWER: f32 = 0.7;
const PASS_PRIOR: f32 = 0.03;
const RETAKE_PRIOR: f32 = 0.3;
const CPUCT: f32 = 0.8;
const ROOT_CPUCT: f32 = 1.5;
const FPU_REDUCTION: f32 = 0.1;
/// A child's weight in the mean is this power of its visits, which leans toward minimax.
const VISIT_POWER: f32 = 1.3;
/// No move is needed, and none helps, if the ownership is beyond this whoever moves first.
const SETTLED: f32 = 0.9;

const UNVISITED: u32 = u32::MAX;
const LONGEST_LINE: usize = 20;
/// An ownership nearer to zero than this is a ko's if the main line has one, and nearer than that it says nothing.
const KO_OR_LESS: f32 = 0.6;
const UNKNOWN_OR_LESS: f32 = 0.3;

/// How a position stands for the defender, each from -1 to 1.
#[derive(Clone, Copy, Default)]
struct Values {
    /// The ownership of the target.
    life: f32,
    /// That, and a little of all the stones near it: what the search goes by.
    utility: f32,
}

struct Edge {
    mv: Move,
    prior: f32,
    visits: u32,
    child: u32,
    /// Whether this retake makes its player the ko master.
    begins_ko: bool,
}

struct Node {
    defender_moves: bool,
    own: Values,
    mean: Values,
    visits: u32,
    edges: Vec<Edge>,
}

pub struct LocalSearch<'a> {
    neighbourhood: &'a Neighbourhood,
    evaluator: &'a mut Evaluator,
    defender: Color,
    /// With the attacker to move, and with the defender. Their nodes are the first two.
    roots: [PositionHistory; 2],
    nodes: Vec<Node>,
    indices: HashMap<u64, u32>,
    bytes: usize,
}

impl<'a> LocalSearch<'a> {
    pub fn new(neighbourhood: &'a Neighbourhood, evaluator: &'a mut Evaluator) -> LocalSearch<'a> {
        let position = &neighbourhood.position;
        let defender = position.stone(neighbourhood.target[0]).expect("the target is a stone");
        let mut start = PositionHistory::starting_at(position, RuleSet::Chinese.parts(), 0.0);
        let with_turn = |start: &PositionHistory, first: Color| {
            let mut root = start.clone();
            root.give_turn(first);
            root
        };
        // A network that is far ahead or behind expects no fight.
        for _ in 0..2 {
            let [own, other] =
                [start.to_move(), !start.to_move()].map(|first| evaluator.evaluate(&with_turn(&start, first), 0).lead);
            start.add_own_komi(((other - own) / 2.0).round().clamp(-150.0, 150.0));
        }
        let roots = [!defender, defender].map(|first| with_turn(&start, first));
        let mut search = LocalSearch {
            neighbourhood,
            evaluator,
            defender,
            roots,
            nodes: Vec::new(),
            indices: HashMap::default(),
            bytes: 0,
        };
        for root in search.roots.clone() {
            let index = search.add_node(&root, None) as usize;
            let banned = neighbourhood.ko.filter(|_| root.to_move() == position.to_move());
            search.nodes[index].edges.retain(|edge| Some(edge.mv) != banned.map(Move::Place));
        }
        search
    }

    /// Searches with each player first in turn, until the meter is spent or the nodes take so many bytes.
    pub fn run(&mut self, meter: &mut Meter, bytes: usize) {
        let mut histories = self.roots.clone();
        for root in [0, 1].into_iter().cycle() {
            if self.bytes >= bytes || !meter.visit() {
                break;
            }
            histories[root].return_to(&self.roots[root]);
            self.visit(root, &mut histories[root]);
        }
    }

    fn visit(&mut self, root: usize, history: &mut PositionHistory) {
        let mut path = vec![root];
        let mut ko_master = None;
        let mut at = root;
        while let Some(choice) = self.select(at, path.len() == 1) {
            let edge = &mut self.nodes[at].edges[choice];
            edge.visits += 1;
            ko_master = edge.begins_ko.then(|| history.to_move()).or(ko_master);
            let Edge { mv, mut child, visits, .. } = *edge;
            history.play(mv);
            if child == UNVISITED {
                let key = history.earlier(0).1 ^ keys::turn(history.to_move()) ^ keys::ko(history.board().state().ko);
                let key =
                    keys::mix(key ^ u64::from(history.passes()) << 2 ^ ko_master.map_or(0, |master| master as u64 + 1));
                child = self.indices.get(&key).copied().unwrap_or_else(|| self.add_node(history, ko_master));
                self.indices.insert(key, child);
                self.nodes[at].edges[choice].child = child;
            }
            at = child as usize;
            // A node that other paths have visited more often than this edge has an answer ready.
            if self.nodes[at].visits >= visits || path.contains(&at) {
                break;
            }
            path.push(at);
        }
        path.into_iter().rev().for_each(|index| self.update(index));
    }

    fn add_node(&mut self, history: &PositionHistory, ko_master: Option<Color>) -> u32 {
        let Neighbourhood { target, stones, .. } = self.neighbourhood;
        let evaluation = self.evaluator.evaluate(history, keys::mix(self.nodes.len() as u64) as usize % SYMMETRIES);
        let defender_moves = history.to_move() == self.defender;
        let held =
            |point: Point| if defender_moves { evaluation.ownership(point) } else { -evaluation.ownership(point) };
        let life = target.iter().map(|&stone| held(stone)).sum::<f32>() / target.len() as f32;
        let around = stones.points().map(held).sum::<f32>() / stones.points().count() as f32;
        let own = Values { life, utility: (1.0 - SHARE_AROUND) * life + SHARE_AROUND * around };
        let edges = if history.passes() < 2 { self.edges(history, &evaluation, ko_master) } else { Vec::new() };
        // The lists of nodes and of their keys may be half empty.
        self.bytes += 2 * (size_of::<Node>() + size_of::<(u64, u32)>()) + edges.capacity() * size_of::<Edge>();
        self.nodes.push(Node { defender_moves, own, mean: own, visits: 1, edges });
        self.nodes.len() as u32 - 1
    }

    fn edges(&self, history: &PositionHistory, evaluation: &Evaluation, ko_master: Option<Color>) -> Vec<Edge> {
        let edge = |mv: Move, prior: f32| Edge { mv, prior, visits: 0, child: UNVISITED, begins_ko: false };
        let board = history.board();
        let is_near = |mv: Move| mv.point().is_some_and(|point| self.neighbourhood.moves.contains(point));
        let near = evaluation.policy.iter().filter(|choice| is_near(choice.0));
        let mut edges: Vec<Edge> = near.map(|&(mv, prior)| edge(mv, prior.powf(PRIOR_POWER))).collect();
        let sum: f32 = edges.iter().map(|edge| edge.prior).sum();
        edges.iter_mut().for_each(|edge| edge.prior /= sum);
        edges.push(edge(Move::Pass, PASS_PRIOR));
        let ko = board.state().ko;
        if ko != Point::NOWHERE && ko_master != Some(!history.to_move()) {
            edges.push(Edge { begins_ko: ko_master.is_none(), ..edge(ko.into(), RETAKE_PRIOR) });
        }
        edges.shrink_to_fit();
        edges
    }

    fn values(&self, node: &Node, edge: &Edge) -> Values {
        let values = self.nodes[edge.child as usize].mean;
        let even = |value: f32| if node.defender_moves { (value - 1.0) / 2.0 } else { (value + 1.0) / 2.0 };
        if !edge.begins_ko {
            return values;
        }
        let life = even(values.life);
        Values { life, utility: values.utility + (life - values.life) * KO_UTILITY }
    }

    fn select(&self, index: usize, is_root: bool) -> Option<usize> {
        let node = &self.nodes[index];
        let sign = if node.defender_moves { 1.0 } else { -1.0 };
        let tried: f32 = node.edges.iter().filter(|edge| edge.visits > 0).map(|edge| edge.prior).sum();
        let first_play = sign * node.mean.utility - FPU_REDUCTION * tried.sqrt();
        let exploration = if is_root { ROOT_CPUCT } else { CPUCT } * (node.visits as f32).sqrt();
        let puct = |edge: &Edge| {
            let utility = if edge.visits == 0 { first_play } else { sign * self.values(node, edge).utility };
            utility + exploration * edge.prior / (1 + edge.visits) as f32
        };
        node.edges.iter().map(puct).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }

    fn update(&mut self, index: usize) {
        let node = &self.nodes[index];
        let (mut sum, mut total) = (node.own, 1.0);
        for edge in node.edges.iter().filter(|edge| edge.visits > 0) {
            let (values, weight) = (self.values(node, edge), (edge.visits as f32).powf(VISIT_POWER));
            sum = Values { life: sum.life + weight * values.life, utility: sum.utility + weight * values.utility };
            total += weight;
        }
        self.nodes[index].mean = Values { life: sum.life / total, utility: sum.utility / total };
        self.nodes[index].visits += 1;
    }

    fn best<'n>(&self, node: &'n Node) -> Option<&'n Edge> {
        let sign = if node.defender_moves { 1.0 } else { -1.0 };
        let bound = |edge: &Edge| sign * self.values(node, edge).utility - 1.0 / (edge.visits as f32).sqrt();
        node.edges.iter().filter(|edge| edge.visits > 0).max_by(|a, b| bound(a).total_cmp(&bound(b)))
    }

    /// The attacker's reading and the defender's.
    pub fn readings(&mut self) -> [Reading; 2] {
        let lives = [0, 1].map(|root| {
            let node = &self.nodes[root];
            self.best(node).map_or(node.own, |edge| self.values(node, edge)).life
        });
        let is_settled = lives.iter().all(|&life| life > SETTLED) || lives.iter().all(|&life| life < -SETTLED);
        [0, 1].map(|root| {
            let edges =
                std::iter::successors(self.best(&self.nodes[root]), |edge| self.best(&self.nodes[edge.child as usize]));
            let edges: Vec<&Edge> = edges.take(LONGEST_LINE).collect();
            let has_ko = edges.iter().any(|edge| edge.begins_ko);
            let line = edges.iter().take_while(|edge| edge.mv != Move::Pass && !edge.begins_ko && !is_settled);
            let line: Vec<Move> = line.map(|edge| edge.mv).collect();
            let fate = match lives[root] {
                life if life.abs() < KO_OR_LESS && has_ko => Fate::Ko,
                life if life.abs() < UNKNOWN_OR_LESS => Fate::Unknown,
                ..0.0 => Fate::Dead,
                _ if self.ends_in_seki(root, &line) => Fate::Seki,
                _ => Fate::Alive,
            };
            let line: Vec<Move> = line.into_iter().map(|mv| self.neighbourhood.on_real_board(mv)).collect();
            Reading { fate, is_proven: false, line: if line.is_empty() { vec![Move::Pass] } else { line } }
        })
    }

    /// Whether the target then has a liberty that is nobody's, and that neither player can fill without atari.
    fn ends_in_seki(&mut self, root: usize, line: &[Move]) -> bool {
        let mut history = self.roots[root].clone();
        line.iter().for_each(|&mv| history.play(mv));
        let evaluation = self.evaluator.evaluate(&history, 0);
        let mut board = history.board().clone();
        let stone = self.neighbourhood.target[0];
        let around: Vec<Point> = match board.cell(stone) == self.defender.into() {
            true => board.stones(stone).flat_map(Point::neighbours).collect(),
            false => Vec::new(),
        };
        around.into_iter().any(|point| {
            board.cell(point) == Cell::Empty
                && evaluation.ownership(point).abs() < UNKNOWN_OR_LESS
                && [Color::Black, Color::White].into_iter().all(|player| {
                    board.give_turn(player);
                    board.is_legal(point) && !board.is_safe(point)
                })
        })
    }
}
