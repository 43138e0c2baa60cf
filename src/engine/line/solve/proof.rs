//! The prover, which builds [proof trees](super::tree) depth first, and not by proof-number search.
//!
//! VCF, VCT and the main search only propose the attacker's moves, so their pruning cannot make a proof false. After a
//! quiet move the defender may play anywhere. The prover then first finds the win that would follow a null move. A
//! defence outside that win's [relevance zone](super::zone) changes nothing, and most of the others fall to the same
//! moves played again (simulation).

use std::sync::Arc;

use super::tree::{Loss, Proofs, Win};
use super::zone::relevance_zone;
use crate::engine::line::crossing::Threats;
use crate::engine::line::search::Search;
use crate::engine::line::tactics::Situation;
use crate::grid::{Cell, Point, PointSet};
use crate::search::Means;
use crate::search::abdada::Queue;
use crate::search::score::MAX_EVAL;

/// How many different moves are tried in one position, in one round.
const MOST_MOVES: usize = 4;
/// A VCT search learns from each refutation, so it may have a better reason for the same move, up to so many times.
const MOST_PROPOSALS: usize = 32;
/// The nodes of the first turn in the search for a move are at most these. Each further turn is four times as long.
const FIRST_TURN: u64 = 250;
/// The check of a VCT or a VCF has this fraction of the effort that found it, but at least [`LEAST_FOR_A_CHECK`].
const CHECK_DIVISOR: u64 = 64;
const LEAST_FOR_A_CHECK: u64 = 2000;
const DEEPEST_PROPOSAL: i32 = 100;

/// How the attacker's moves are found.
#[derive(Clone, Copy)]
pub struct Source<'w> {
    means: Means,
    /// The nodes of each search for a move. With none, there is only simulation.
    effort: u64,
    /// Whether the position lies inside a VCT or a VCF that has been proposed. A gap there is reported at once, since
    /// the search that made the proposal can best judge where to mend it.
    is_check: bool,
    /// The proof of a similar position, which is tried first.
    similar: Option<&'w Win>,
}

impl Source<'_> {
    pub fn new(means: Means, effort: u64) -> Self {
        Source { means, effort, is_check: false, similar: None }
    }

    fn for_a_check(self) -> Self {
        let effort = (self.effort / CHECK_DIVISOR).max(LEAST_FOR_A_CHECK).min(self.effort);
        // Nothing but more fours can mend a VCF, so its check keeps the whole effort.
        if self.is_check || self.means == Means::Fours { self } else { Source { effort, is_check: true, ..self } }
    }
}

pub struct Prover<'p> {
    proofs: &'p Proofs,
    /// Whether a search for a move has run out of nodes, so that more effort might find more.
    pub was_cut_short: bool,
    /// The meter's reading at which it gives up.
    pub end: u64,
}

impl<'p> Prover<'p> {
    pub fn new(proofs: &'p Proofs) -> Self {
        Prover { proofs, was_cut_short: false, end: u64::MAX }
    }

    /// A proof that the side to move wins.
    pub fn win(&mut self, search: &mut Search, source: Source) -> Option<Arc<Win>> {
        let situation = search.board.situation();
        let simulation = Source { effort: 0, ..source };
        if !search.meter.visit()
            || search.meter.nodes() >= self.end
            || matches!(situation, Situation::Lost(_) | Situation::Drawn)
        {
            return None;
        } else if let Situation::MustBlock(blocks) = situation {
            return blocks.points().find_map(|point| self.win_with(search, point, source));
        }
        let key = search.board.key();
        if let Some(win) = self.proofs.known().wins.get(&key).filter(|win| win.then.means <= source.means) {
            return Some(Arc::clone(win));
        }
        let obvious = match situation {
            Situation::Won(_) => Some(search.board.winning_point()),
            _ => search.quick_vcf().map(|(_, point)| point),
        };
        let win = obvious
            .and_then(|point| self.win_with(search, point, Source { similar: None, ..simulation }))
            .or_else(|| self.win_with(search, source.similar?.point, simulation))
            .or_else(|| self.win_by_search(search, Source { similar: None, ..source }))?;
        if source.effort > 0 {
            self.proofs.known().wins.insert(key, Arc::clone(&win));
        }
        Some(win)
    }

    /// The win of the side to move that an earlier proof holds: of this position, or of the loss before the last move.
    pub fn recalled_win(&mut self, search: &mut Search) -> Option<Arc<Win>> {
        let board = &search.board;
        let (win, before) = {
            let known = self.proofs.known();
            let before =
                board.recent_move(0).and_then(|last| Some((last, known.losses.get(&board.key_before(last))?.clone())));
            (known.wins.get(&board.key()).cloned(), before)
        };
        let win = win.or_else(|| {
            let (last, loss) = before?;
            let similar = loss.after_null_move.as_deref();
            loss.answer_to(last).cloned().or_else(|| self.win(search, Source { similar, ..Source::new(Means::Any, 0) }))
        })?;
        self.proofs.keep(&search.board, &win);
        Some(win)
    }

    fn win_by_search(&mut self, search: &mut Search, source: Source) -> Option<Arc<Win>> {
        (source.effort > 0).then_some(())?;
        let mut refuted = Vec::new();
        for _ in 0..if source.is_check { 1 } else { MOST_PROPOSALS } {
            let (point, below) = self.propose(search, source, &refuted)?;
            if let Some(win) = self.win_with(search, point, below) {
                return Some(win);
            } else if !refuted.contains(&point) {
                refuted.push(point);
            }
            if refuted.len() == MOST_MOVES {
                break;
            }
        }
        self.was_cut_short = true;
        None
    }

    /// A proof that this move wins.
    pub fn win_with(&mut self, search: &mut Search, point: Point, source: Source) -> Option<Arc<Win>> {
        let board = &search.board;
        if board.cell(point) != Cell::Empty || !board.allows(board.to_move(), point) || !self.proofs.make_room() {
            return None;
        } else if board.completes_line(point) {
            return Some(self.proofs.win(point, Arc::new(Loss::new(0, Means::Fours))));
        }
        let then = search.with_stones(&[point], |search| self.loss(search, source));
        if then.is_none() && source.effort > 0 {
            search.doubt_attack();
        }
        Some(self.proofs.win(point, then?))
    }

    /// A proof that the side to move loses. It is kept wherever the defender has a choice, so that delaying fours are
    /// not proven again in each order.
    pub fn loss(&mut self, search: &mut Search, source: Source) -> Option<Arc<Loss>> {
        let key = search.board.key();
        let has_choice = search.board.situation() == Situation::Open;
        let is_fit = |loss: &Arc<Loss>| loss.means <= source.means;
        if has_choice && let Some(loss) = self.proofs.known().losses.get(&key).cloned().filter(is_fit) {
            return Some(loss);
        }
        let (mut loss, defences) = self.threat(search, source)?;
        let defender = search.board.to_move();
        let maybe_forbidden = search.board.points_with(defender, Threats::MAYBE_FORBIDDEN);
        loss.traps = maybe_forbidden
            .points()
            .any(|point| defences.contains(point) || search.board.threats(defender, point) == Threats::MAYBE_FORBIDDEN);
        let mut queue = Queue::new(ordered(search, defences), true);
        while let Some((defence, _claim)) = search.threads.next(&mut queue, |&point| search.board.key_after(point)) {
            let its_answer = source.similar.and_then(|win| win.then.answer_to(defence));
            // After a four that the similar position did not have, and its block, that position is back.
            let delays = search.board.threats(defender, defence).has(Threats::FOUR) && loss.after_null_move.is_none();
            let similar = (its_answer.map(|win| &**win))
                .or(source.similar.filter(|_| delays))
                .or(loss.after_null_move.as_deref());
            let win = search.with_stones(&[defence], |search| self.win(search, Source { similar, ..source }));
            let Some(win) = win else {
                if source.effort > 0 {
                    search.doubt_defence(defence);
                }
                return None;
            };
            (loss.plies, loss.means) = (loss.plies.max(win.plies() + 1), loss.means.max(win.then.means));
            loss.answers.push((defence, win));
        }
        let loss = Arc::new(loss);
        if has_choice {
            self.proofs.known().losses.insert(key, Arc::clone(&loss));
        }
        Some(loss)
    }

    /// The loss of a defender who ignores the threat, and the moves that may not lose so. A hopeless block is among
    /// them too, so that every line runs to the end of the game.
    fn threat(&mut self, search: &mut Search, source: Source) -> Option<(Loss, PointSet)> {
        let threatened = |threats| search.board.points_with(!search.board.to_move(), threats);
        match (search.board.situation(), search.board.defences()) {
            (Situation::Won(_) | Situation::Drawn, _) => None,
            (Situation::MustBlock(blocks), _) => Some((Loss::new(2, Means::Fours), blocks.points().collect())),
            (Situation::Lost(_), _) => Some((Loss::new(2, Means::Fours), threatened(Threats::FIVE))),
            (Situation::Open, _) if source.means == Means::Fours => None,
            (Situation::Open, Some(defences)) => {
                let hopeless = threatened(Threats::OPEN_FOUR).points().take(usize::from(defences.is_empty()));
                Some((Loss::new(4, Means::Threats), defences.union(&hopeless.collect())))
            }
            (Situation::Open, None) => {
                let similar = source.similar.and_then(|win| win.then.after_null_move.as_deref());
                let means = if source.means == Means::Threats { Means::Fours } else { Means::Any };
                search.board.null_move();
                let win = self.win(search, Source { similar, means, ..source });
                let zone = win.as_ref().map(|win| relevance_zone(search, win));
                search.board.null_move();
                let means = if win.as_ref()?.then.means == Means::Fours { Means::Threats } else { Means::Any };
                Some((Loss { after_null_move: win.clone(), ..Loss::new(win?.plies() + 1, means) }, zone?))
            }
        }
    }

    /// A move that seems to win, and the source for its proof. VCF, VCT and the main search take turns of growing length,
    /// so a move costs little more than the one of them that is quickest to find it.
    fn propose<'w>(
        &mut self,
        search: &mut Search,
        source: Source<'w>,
        refuted: &[Point],
    ) -> Option<(Point, Source<'w>)> {
        let Source { means, effort, .. } = source;
        // A short run of fours is preferred. Beyond that, depth costs nothing, since most runs die out.
        let by_vcf = |search: &mut Search| {
            [4, 8, 300]
                .into_iter()
                .find_map(|fours| Some(search.vcf(fours)?.1))
                .filter(|point| !refuted.contains(point))
        };
        let by_search = |search: &mut Search| {
            let deepen = |depth| search.best_move(depth, refuted).filter(|_| !search.meter.stopped());
            Some((1..DEEPEST_PROPOSAL).map_while(deepen).find(|best| best.0 > MAX_EVAL)?.1)
        };
        // Whether each method may still find a move.
        let [mut vcf, mut vct, mut main] = [Means::Fours, Means::Threats, Means::Any].map(|least| means >= least);
        let turns = (effort / FIRST_TURN).checked_ilog(4).map_or(1, |log| log + 2);
        for nodes in (0..turns).rev().map(|turn| effort >> (2 * turn)) {
            let for_vcf = if means == Means::Fours { nodes } else { nodes / 8 };
            let by_threats = (self.turn(search, &mut vcf, for_vcf, by_vcf))
                .or_else(|| self.turn(search, &mut vct, nodes, |search| search.vct()));
            if let Some(point) = by_threats {
                return Some((point, source.for_a_check()));
            }
            let for_search = if source.is_check {
                nodes / 8
            } else if vct {
                nodes / 2
            } else {
                nodes
            };
            if let Some(point) = self.turn(search, &mut main, for_search, by_search) {
                return Some((point, source));
            }
        }
        self.was_cut_short |= vcf || vct || main;
        None
    }

    /// What a method finds in so many nodes, if it may still find anything. It may do so afterwards if it was cut short.
    fn turn(
        &self,
        search: &mut Search,
        may_find: &mut bool,
        nodes: u64,
        find: impl Fn(&mut Search) -> Option<Point>,
    ) -> Option<Point> {
        may_find.then_some(())?;
        search.meter.pause_after(nodes.min(self.end.saturating_sub(search.meter.nodes())));
        let found = find(search);
        *may_find = search.meter.stopped();
        search.meter.resume();
        found.filter(|_| !*may_find)
    }
}

/// The defences that are allowed, the likeliest to succeed first.
fn ordered(search: &mut Search, defences: PointSet) -> Vec<Point> {
    let allowed = search.board.allowed(defences);
    match allowed.points().nth(2) {
        Some(_) => search.by_policy(allowed),
        None => allowed.points().collect(),
    }
}
