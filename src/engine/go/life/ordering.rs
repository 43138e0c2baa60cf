//! Move ordering for proof-number search: the numbers with which a new position starts, and what each move costs.

use foldhash::HashMap;

use super::dfpn::Node;
use super::local_board::{LocalBoard, LocalMove, PASS, State, Window};
use super::tune;
use crate::grid::{Bits, Color, Point, PointMap};

/// A network's priors for a player's moves, given the stones on the open points of the region. It is told of the points
/// that have left the region as the attacker's.
pub type Policy<'a> = &'a mut dyn FnMut(&[(Color, Point)], Color) -> PointMap<f32>;

pub struct Ordering<'a> {
    window: Window,
    policy: Option<Policy<'a>>,
    priors: HashMap<u64, Box<[u8]>>,
    /// Countermoves: by player and the opponent's last move, the reply that last won.
    replies: [Vec<LocalMove>; 2],
    killers: [LocalMove; 2],
}

/// What the moves of one position are judged by.
pub struct View<B> {
    eye_space: B,
    wall: B,
    reply: LocalMove,
    killer: LocalMove,
    key: u64,
    has_priors: bool,
}

impl<'a> Ordering<'a> {
    pub fn new(window: Window, policy: Option<Policy<'a>>) -> Ordering<'a> {
        let replies = [(); 2].map(|()| vec![PASS - 1; window.bits() + 1]);
        Ordering { window, policy, priors: HashMap::default(), replies, killers: [PASS - 1; 2] }
    }

    fn slot(&self, mv: LocalMove) -> usize {
        usize::from(mv).min(self.window.bits())
    }

    #[inline]
    pub fn note_win(&mut self, by_defender: bool, last: LocalMove, mv: LocalMove) {
        let slot = self.slot(last);
        self.replies[usize::from(by_defender)][slot] = mv;
        self.killers[usize::from(by_defender)] = mv;
    }

    #[inline]
    pub fn view<B: Bits>(&mut self, board: &LocalBoard<B>, state: &State<B>, key: u64, last: LocalMove, work: u32) -> View<B> {
        let wall = board.beside_attackers_wall(state);
        let side = usize::from(state.defender_moves);
        let has_priors = work >= tune(5, 1000) && self.policy.is_some();
        if has_priors && let Some(policy) = &mut self.policy {
            self.priors.entry(key).or_insert_with(|| {
                let mover = if state.defender_moves { board.defender } else { !board.defender };
                let priors = policy(&board.stones(state), mover);
                let of = |index: u32| priors[board.window.point(index)];
                let best = state.empty().indices().map(of).fold(1e-9, f32::max);
                let mut ranks = vec![3; board.window.bits() + 1];
                state.empty().indices().for_each(|index| ranks[index as usize] = (best / of(index)).log2().min(10.0) as u8);
                ranks.into()
            });
        }
        View {
            eye_space: state.open & !(wall | state.target),
            wall,
            reply: self.replies[side][self.slot(last)],
            killer: self.killers[side],
            key,
            has_priors,
        }
    }

    #[inline]
    pub fn cost<B>(&self, view: &View<B>, mv: LocalMove) -> u32 {
        if view.has_priors { u32::from(self.priors[&view.key][self.slot(mv)]) * tune(6, 4) } else { 0 }
    }

    /// The proof and disproof numbers of a position that has not been expanded, for its side to move.
    #[inline]
    pub fn first_numbers<B: Bits>(
        &self,
        board: &LocalBoard<B>,
        view: &View<B>,
        parent: &State<B>,
        child: &Node<B>,
        eye_space: B,
    ) -> (u32, u32) {
        let state = &child.state;
        let mut score = tune(7, 4) as i32;
        if child.mv != PASS {
            let stone = B::bit(child.mv.into());
            let sides = board.around(stone) & parent.open;
            let eyes = (sides & view.eye_space & !parent.defender).count();
            let empty = (sides & parent.empty()).count();
            score = (eyes * tune(8, 4) + empty * tune(9, 2)) as i32;
            score += if (stone & view.wall).any() { tune(10, 2) as i32 } else { 0 };
        }
        score += if child.mv == view.reply { tune(11, 6) as i32 } else { 0 };
        score += if child.mv == view.killer { tune(12, 4) as i32 } else { 0 };
        let room = eye_space.count().min(tune(17, 12));
        let (for_defender, for_attacker) = ((tune(17, 12) - room) * tune(13, 0), room * tune(14, 0));
        let (own, other) = if state.defender_moves { (for_defender, for_attacker) } else { (for_attacker, for_defender) };
        (tune(15, 4) + own, (tune(16, 24) as i32 - score).max(1) as u32 + other)
    }
}
