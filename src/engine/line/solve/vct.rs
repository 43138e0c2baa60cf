//! Victory by continuous threats (VCT): each move of the attacker is a four, an open three, or threatens a VCF.
//!
//! It is a depth-first proof-number search (df-pn; Nagai, 2002), which follows the lines that leave the fewest defences
//! to refute. The policy and the evaluation give each move its first numbers.
//!
//! It only proposes moves to the [prover](super::proof), so it may leave out unlikely defences. Above all, it lets the
//! defender delay only once, by one run of linked fours: every subset of the fours would multiply the work without end.

use crate::engine::line::crossing::Threats;
use crate::engine::line::search::Search;
use crate::engine::line::shape::Shape;
use crate::engine::line::tactics::Situation;
use crate::grid::{Cell, Point, PointSet, keys};
use crate::search::abdada::Queue;
use crate::search::{Bound, Entry};

/// The first estimate of the work of proving a win after a move of either player. The next two add to it.
const LEAST_WORK: i32 = 4;
/// One more for each step of this size by which the policy likes an attack less than the best.
const GAP_STEP: i32 = 48;
/// One more for each step of this size by which the attacker's evaluation is below [`WINNING`].
const EVALUATION_STEP: i32 = 50;
const WINNING: i32 = 1000;
/// A defence with this gap is taken to be half as much work to refute as the best.
const DEFENCE_GAP: i32 = 256;

/// The proof number of what cannot be proven. Any other stays below it.
const NEVER: i32 = 30_000;
/// The transposition table keeps apart the attacker's nodes, the defender's, and the defences that the prover has met.
const SALTS: [u64; 3] = [keys::mix(!3), keys::mix(!4), keys::mix(!5)];

/// Estimates of the work that it takes to show that the side to move gets its way, and that it does not.
#[derive(Clone, Copy)]
struct Numbers {
    proof: i32,
    disproof: i32,
}

impl Numbers {
    const SUCCESS: Numbers = Numbers { proof: 0, disproof: NEVER };
    const FAILURE: Numbers = Numbers { proof: NEVER, disproof: 0 };
}

#[derive(Clone, Copy)]
struct Node {
    is_defence: bool,
    has_delayed: bool,
    /// The search returns when either number reaches its threshold.
    thresholds: Numbers,
}

struct Child {
    point: Point,
    numbers: Numbers,
    delays: bool,
}

/// The work of refuting all the moves. Their sum would count the same work many times: attacks and delaying fours
/// mostly transpose into each other, and defences often fall to the same moves.
fn work_against(children: &[Child], is_defence: bool) -> i32 {
    let proofs = |delays| children.iter().filter(move |child| child.delays == delays).map(|child| child.numbers.proof);
    let hardest = children.iter().map(|child| child.numbers.proof).max().unwrap_or(0);
    if is_defence {
        let sum = proofs(false).sum::<i32>() + proofs(true).max().unwrap_or(0);
        hardest + (sum - hardest + 1) / 2
    } else {
        hardest + children.len() as i32 - 1
    }
}

impl Search<'_> {
    /// The first move of what seems to be a VCT. It searches until it knows, or the meter stops it.
    pub fn vct(&mut self) -> Option<Point> {
        let thresholds = Numbers { proof: NEVER, disproof: NEVER };
        let (numbers, point) = self.explore(Node { is_defence: false, has_delayed: false, thresholds });
        point.filter(|_| numbers.proof == 0)
    }

    /// Takes note that no win of the side to move could be proven.
    pub fn doubt_attack(&mut self) {
        self.remember(false, Numbers { proof: 1, disproof: 1 }, 0);
    }

    /// Takes note that none could be proven after this defence, which is tried from now on.
    pub fn doubt_defence(&mut self, point: Point) {
        self.remember(true, Numbers { proof: 1, disproof: 1 }, 0);
        let entry = Entry { score: 0, bound: Bound::Exact, depth: 256, hash_move: point.index() as u16 };
        self.table.store(self.board.key() ^ SALTS[2], entry);
    }

    /// An entry's score and hash move hold the two numbers. Its depth, by which it is kept, grows with the work.
    fn remember(&self, is_defence: bool, Numbers { proof, disproof }: Numbers, work: u64) {
        let entry = Entry {
            score: proof,
            bound: Bound::Exact,
            depth: 16 * (work + 1).ilog2() as i32,
            hash_move: disproof as u16,
        };
        self.table.store(self.board.key() ^ SALTS[usize::from(is_defence)], entry);
    }

    fn recall(&self, is_defence: bool, point: Point) -> Option<Numbers> {
        let entry = self.table.probe(self.board.key_after(point) ^ SALTS[usize::from(is_defence)])?;
        Some(Numbers { proof: entry.score, disproof: entry.hash_move.into() })
    }

    /// A node's numbers, and its most promising move.
    fn explore(&mut self, node: Node) -> (Numbers, Option<Point>) {
        let before = self.meter.nodes();
        let moves = if node.is_defence { self.defences(node.has_delayed) } else { self.attacks() };
        let found = match moves {
            Ok(children) => self.explore_children(node, children),
            Err(known) => known,
        };
        if !self.meter.stopped() {
            self.remember(node.is_defence, found.0, self.meter.nodes() - before);
        }
        found
    }

    fn explore_children(&mut self, node: Node, mut children: Vec<Child>) -> (Numbers, Option<Point>) {
        // Each threat costs a little, or fours that lead nowhere would always look best.
        let toll = i32::from(!node.is_defence);
        children.iter().for_each(|child| {
            self.table.prefetch(self.board.key_after(child.point) ^ SALTS[usize::from(!node.is_defence)])
        });
        for round in 0.. {
            // Other threads, too, find things out.
            for child in children.iter_mut().filter(|_| round == 0 || self.threads.are_several()) {
                child.numbers = self.recall(!node.is_defence, child.point).unwrap_or(child.numbers);
            }
            children.retain(|child| child.numbers.proof > 0);
            children.sort_by_key(|child| child.numbers.disproof);
            let Some(best) = children.first() else { break };
            if best.numbers.disproof == 0 {
                return (Numbers::SUCCESS, Some(best.point));
            }
            let all = work_against(&children, node.is_defence);
            let numbers =
                Numbers { proof: (best.numbers.disproof + toll).min(NEVER - 1), disproof: all.min(NEVER - 1) };
            let Numbers { proof, disproof } = node.thresholds;
            if numbers.proof >= proof || numbers.disproof >= disproof || !self.meter.visit() {
                return (numbers, Some(best.point));
            }

            let is_near = |&index: &usize| children[index].numbers.disproof <= 2 * best.numbers.disproof;
            let mut queue = Queue::new((0..children.len().min(3)).filter(is_near).collect(), false);
            let key = |&index: &usize| self.board.key_after(children[index].point);
            let Some((index, _claim)) = self.threads.next(&mut queue, key) else { break };
            // The 1+ε trick (Pawlewicz and Lew, 2007): staying a little longer saves many returns.
            let rival =
                children.get(index + 1).map_or(NEVER, |next| next.numbers.disproof + next.numbers.disproof / 2 + 1);
            let child = &mut children[index];
            let thresholds = Numbers {
                proof: (disproof - numbers.disproof + child.numbers.proof).min(NEVER),
                disproof: rival.min(proof - toll).max(child.numbers.disproof + 1),
            };
            let has_delayed = node.has_delayed || child.delays;
            self.board.play(child.point);
            child.numbers = self.explore(Node { is_defence: !node.is_defence, has_delayed, thresholds }).0;
            self.board.undo();
        }
        (Numbers::FAILURE, None)
    }

    /// The points that are allowed, each with the numbers that its gap suggests.
    fn children(&mut self, points: PointSet, numbers: impl Fn(i32) -> Numbers) -> Vec<Child> {
        let points = self.board.allowed(points);
        let child = |point, gap| Child { point, numbers: numbers(gap), delays: false };
        if points.points().nth(1).is_none() {
            return points.points().map(|point| child(point, 0)).collect();
        }
        let ranked = self.evaluator.ranked(&self.board, points);
        ranked
            .iter()
            .map(|scored| child(scored.point(), (ranked[0].policy_score() - scored.policy_score()).min(4000)))
            .collect()
    }

    /// The moves that may be threats, or else the result.
    fn attacks(&mut self) -> Result<Vec<Child>, (Numbers, Option<Point>)> {
        let points = match self.board.situation() {
            Situation::Won(_) => return Err((Numbers::SUCCESS, Some(self.board.winning_point()))),
            Situation::Lost(_) | Situation::Drawn => return Err((Numbers::FAILURE, None)),
            Situation::MustBlock(blocks) => blocks.points().collect(),
            Situation::Open => {
                if let Some((_, point)) = self.quick_vcf() {
                    return Err((Numbers::SUCCESS, Some(point)));
                }
                let (board, own) = (&self.board, self.board.to_move());
                // A two can only be part of a VCF that another four begins.
                let least = if board.present(own).has(Threats::FOUR) { Shape::Two } else { Shape::Three };
                let may_threaten = |&point: &Point| (0..4).any(|line| board.crossings(point)[own].reaches(line, least));
                board.defences().unwrap_or_else(|| board.plausible_points().points().filter(may_threaten).collect())
            }
        };
        let work = self.work(points, 1);
        Ok(self.children(points, |gap| Numbers { proof: 1, disproof: work + gap / GAP_STEP }))
    }

    /// The work of a proof after the best of these moves; `sign` is 1 if they are the attacker's, and otherwise -1.
    fn work(&mut self, points: PointSet, sign: i32) -> i32 {
        let is_forced = points.points().nth(1).is_none();
        let shortfall = if is_forced { 0 } else { WINNING - sign * self.evaluator.value(&self.board) };
        LEAST_WORK + shortfall.max(0) / EVALUATION_STEP
    }

    /// The moves that may answer the threat, or else the result.
    fn defences(&mut self, has_delayed: bool) -> Result<Vec<Child>, (Numbers, Option<Point>)> {
        let numbers = |work: i32| {
            move |gap| Numbers {
                proof: work * DEFENCE_GAP / (DEFENCE_GAP + gap) + 1,
                disproof: LEAST_WORK + 2 * gap / DEFENCE_GAP,
            }
        };
        let direct = match self.board.situation() {
            Situation::Won(_) | Situation::Drawn => None,
            Situation::Lost(_) => return Err((Numbers::FAILURE, None)),
            Situation::MustBlock(blocks) => {
                return Ok(self.children(blocks.points().collect(), numbers(LEAST_WORK - 1)));
            }
            Situation::Open => self.board.direct_defences().or_else(|| self.vcf_defences()),
        };
        let direct = direct.ok_or((Numbers::SUCCESS, None))?;
        let mut points = direct;
        let last = self.board.recent_move(1);
        for point in self.board.points_with(self.board.to_move(), Threats::FOUR).points() {
            if !has_delayed || last.is_some_and(|last| self.board.are_linked(point, last)) {
                points.insert(point);
            }
        }
        let doubted =
            self.table.probe(self.board.key() ^ SALTS[2]).map(|entry| Point::from_index(entry.hash_move.into()));
        doubted
            .filter(|&point| self.board.cell(point) == Cell::Empty)
            .into_iter()
            .for_each(|point| points.insert(point));
        let work = self.work(points, -1);
        let mut children = self.children(points, numbers(work));
        children.iter_mut().for_each(|child| child.delays = !direct.contains(child.point));
        Ok(children)
    }

    /// If the opponent would have a VCF after a null move, the points that are likely to stop it: its own, those that
    /// would turn a block into a four, and those around its last threat.
    fn vcf_defences(&mut self) -> Option<PointSet> {
        let (defender, empty) = (self.board.to_move(), self.board.empty_points());
        let mut zone = PointSet::default();
        let mut played = 0;
        self.board.null_move();
        loop {
            let is_attack = self.board.to_move() != defender;
            let point = match self.board.situation() {
                Situation::MustBlock(blocks) => Some(blocks.0),
                Situation::Won(plies) if is_attack && (plies < 5 || played > 0) => Some(self.board.winning_point()),
                Situation::Open | Situation::Won(_) if is_attack => self.begin_quick_vcf(true).map(|(_, point)| point),
                _ => None,
            };
            let Some(point) = point else { break };
            let least = if is_attack { Shape::Five } else { Shape::Three };
            zone = zone.union(&self.board.with_its_lines(point, defender, least));
            self.board.play(point);
            played += 1;
        }
        for five in self.board.points_with(!defender, Threats::FIVE).points() {
            // Where the block is forbidden, a stone on one of its lines may allow it.
            let least = if self.board.allows(defender, five) { Shape::Five } else { Shape::Overline };
            zone = zone.union(&self.board.with_its_lines(five, defender, least));
        }
        (0..played).for_each(|_| self.board.undo());
        self.board.null_move();
        (played > 0).then(|| zone.intersection(&empty))
    }
}
