//! Proof trees (AND/OR trees) of a win: one move for the attacker, and an answer to every defence.
//!
//! They are built depth first, not by proof-number search. VCF, VCT and the main search only propose the attacker's
//! moves, so their pruning cannot make a proof false. After a quiet move the defender may play anywhere. The prover
//! then first finds the win that would follow a null move. A defence outside that win's [relevance zone](super::zone)
//! changes nothing, and most of the others fall to the same moves played again (simulation).

use std::collections::HashMap;
use std::rc::Rc;

use super::zone::relevance_zone;
use crate::engine::line::crossing::Threats;
use crate::engine::line::search::Search;
use crate::engine::line::tactics::Situation;
use crate::grid::{Cell, Point, PointSet};
use crate::search::score::MAX_EVAL;

/// Roughly what one move of a proof takes in memory, with its entry in the map.
const BYTES_A_MOVE: usize = 200;
/// How many proposals are tried in one position, in one round.
const PROPOSALS: usize = 3;
const DEEPEST_PROPOSAL: i32 = 60;

/// The attacker's move, and why it wins.
pub struct Win {
    pub point: Point,
    pub then: Loss,
    _alive: Rc<()>,
}

/// Why the side to move loses.
#[derive(Default)]
pub struct Loss {
    /// The most plies to the end of the game; zero if it has ended.
    pub plies: i32,
    pub answers: Vec<(Point, Rc<Win>)>,
    /// Without a threat on the board, the win against a null move and the moves that have no answer of their own.
    pub after_null_move: Option<Rc<Win>>,
    /// Whether a defence or a four was left out because it is forbidden.
    pub traps: bool,
}

impl Win {
    pub fn plies(&self) -> i32 {
        self.then.plies + 1
    }

    /// The moves against the most stubborn defence.
    pub fn line(&self) -> Vec<Point> {
        [vec![self.point], self.then.line()].concat()
    }
}

impl Loss {
    pub fn line(&self) -> Vec<Point> {
        let longest = self.answers.iter().rev().max_by_key(|(_, win)| win.plies());
        longest.map_or(Vec::new(), |(defence, win)| [vec![*defence], win.line()].concat())
    }
}

/// How the attacker's moves are found.
#[derive(Clone, Copy)]
enum Source<'p> {
    /// By searches of this many nodes, unless the proof of a similar position serves.
    Search(u64, Option<&'p Win>),
    /// By simulation: only from the proof of a similar position.
    Simulation(Option<&'p Win>),
}

pub struct Prover {
    known: HashMap<u64, Rc<Win>>,
    /// Every [`Win`] holds a clone, so this counts them.
    alive: Rc<()>,
    most_alive: usize,
}

impl Prover {
    pub fn new(bytes: usize) -> Prover {
        Prover { known: HashMap::new(), alive: Rc::new(()), most_alive: bytes / BYTES_A_MOVE }
    }

    /// A proof that the side to move wins, if searches of `effort` nodes a move can find one.
    pub fn win(&mut self, search: &mut Search, effort: u64) -> Option<Rc<Win>> {
        self.attack(search, Source::Search(effort, None))
    }

    pub fn loss(&mut self, search: &mut Search, effort: u64) -> Option<Loss> {
        self.defend(search, Source::Search(effort, None))
    }

    /// A proof that this move wins.
    pub fn win_with(&mut self, search: &mut Search, point: Point, effort: u64) -> Option<Rc<Win>> {
        self.play(search, point, Source::Search(effort, None))
    }

    fn attack(&mut self, search: &mut Search, source: Source) -> Option<Rc<Win>> {
        match search.board.situation() {
            _ if !search.meter.visit() => return None,
            Situation::Won(_) => return self.play(search, search.board.winning_point(), Source::Simulation(None)),
            Situation::MustBlock(point) => return self.play(search, point, source),
            Situation::Lost(_) | Situation::Drawn => return None,
            Situation::Open => {}
        }
        if let Some(win) = self.known.get(&search.board.key()) {
            return Some(Rc::clone(win));
        }
        let (Source::Search(_, similar) | Source::Simulation(similar)) = source;
        let by_vcf = search.quick_vcf().and_then(|(_, point)| self.play(search, point, Source::Simulation(None)));
        let win = by_vcf.or_else(|| self.play(search, similar?.point, Source::Simulation(similar))).or_else(|| {
            let Source::Search(effort, _) = source else { return None };
            let mut refuted = Vec::new();
            while refuted.len() < PROPOSALS {
                let point = propose(search, effort, &refuted)?;
                if let Some(win) = self.play(search, point, Source::Search(effort, None)) {
                    return Some(win);
                }
                refuted.push(point);
            }
            None
        })?;
        if matches!(source, Source::Search(..)) {
            self.known.insert(search.board.key(), Rc::clone(&win));
        }
        Some(win)
    }

    fn play(&mut self, search: &mut Search, point: Point, source: Source) -> Option<Rc<Win>> {
        let board = &mut search.board;
        if board.cell(point) != Cell::Empty || !board.allows(board.to_move(), point) || !self.has_room() {
            return None;
        }
        let mut then = Some(Loss::default());
        if !board.completes_line(point) {
            board.play(point);
            then = self.defend(search, source);
            search.board.undo();
        }
        Some(Rc::new(Win { point, then: then?, _alive: Rc::clone(&self.alive) }))
    }

    /// Forgets finished proofs if memory is short.
    fn has_room(&mut self) -> bool {
        if Rc::strong_count(&self.alive) > self.most_alive {
            self.known.clear();
        }
        Rc::strong_count(&self.alive) <= self.most_alive
    }

    fn defend(&mut self, search: &mut Search, source: Source) -> Option<Loss> {
        let (Source::Search(_, similar) | Source::Simulation(similar)) = source;
        let guided_by = |win| match source {
            Source::Search(effort, _) => Source::Search(effort, win),
            Source::Simulation(_) => Source::Simulation(win),
        };
        let defender = search.board.to_move();
        let mut loss = Loss::default();
        let threatened = |threats| search.board.points_with(!defender, threats);
        // A hopeless block is among the defences too, so that every line runs to the end of the game.
        let defences = match (search.board.situation(), search.board.defences()) {
            (Situation::Won(_) | Situation::Drawn, _) => return None,
            (Situation::MustBlock(_) | Situation::Lost(_), _) => {
                loss.plies = 2;
                threatened(Threats::FIVE)
            }
            (Situation::Open, Some(defences)) => {
                loss.plies = 4;
                defences
                    .union(&threatened(Threats::OPEN_FOUR).points().take(usize::from(defences.is_empty())).collect())
            }
            (Situation::Open, None) => {
                search.board.null_move();
                let win = self.attack(search, guided_by(similar.and_then(|win| win.then.after_null_move.as_deref())));
                let zone = win.as_ref().map(|win| relevance_zone(search, win));
                search.board.null_move();
                loss.plies = win.as_ref()?.plies() + 1;
                loss.after_null_move = win;
                zone?
            }
        };
        let maybe_forbidden = search.board.points_with(defender, Threats::MAYBE_FORBIDDEN);
        loss.traps = maybe_forbidden
            .points()
            .any(|point| defences.contains(point) || search.board.threats(defender, point) == Threats::MAYBE_FORBIDDEN);
        for defence in ordered(search, defences) {
            let its_answer = similar.and_then(|win| win.then.answers.iter().find(|answer| answer.0 == defence));
            // After a four that the similar position did not have, and its block, that position is back.
            let delays = search.board.threats(defender, defence).has(Threats::FOUR) && loss.after_null_move.is_none();
            let model =
                its_answer.map(|(_, win)| &**win).or(similar.filter(|_| delays)).or(loss.after_null_move.as_deref());
            search.board.play(defence);
            let win = self.attack(search, guided_by(model));
            search.board.undo();
            loss.plies = loss.plies.max(win.as_ref()?.plies() + 1);
            loss.answers.push((defence, win?));
        }
        Some(loss)
    }
}

/// The defences that are allowed, the likeliest to succeed first.
fn ordered(search: &mut Search, defences: PointSet) -> Vec<Point> {
    let allowed = search.board.allowed(defences);
    match allowed.points().nth(2) {
        Some(_) => search.by_policy(allowed).collect(),
        None => allowed.points().collect(),
    }
}

/// A move that seems to win: by VCF, by VCT, or else by the main search.
fn propose(search: &mut Search, effort: u64, refuted: &[Point]) -> Option<Point> {
    let mut deepen = |nodes: u64, find: &dyn Fn(&mut Search, i32) -> Option<Point>| {
        search.meter.pause_after(nodes);
        let found =
            (1..DEEPEST_PROPOSAL).map_while(|depth| search.meter.visit().then(|| find(search, depth))).flatten().next();
        let found = found.filter(|point| !search.meter.stopped() && !refuted.contains(point));
        search.meter.resume();
        found
    };
    // A short run of fours is preferred. Beyond that, depth costs nothing, since most runs die out.
    let by_vcf = |search: &mut Search, depth| Some(search.vcf(if depth < 3 { 4 * depth } else { 100 })?.1);
    let by_vct = |search: &mut Search, depth| Some(search.vct(depth)?.1);
    let by_search =
        |search: &mut Search, depth| Some(search.best_move(depth, refuted).filter(|best| best.0 > MAX_EVAL)?.1);
    deepen(effort / 8, &by_vcf).or_else(|| deepen(effort / 2, &by_vct)).or_else(|| deepen(effort, &by_search))
}
