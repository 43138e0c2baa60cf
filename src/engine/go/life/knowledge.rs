//! Static knowledge: life by Benson's algorithm, and death by the shape of the eye space. Both are proofs.

use super::local_board::{LocalBoard, State};
use crate::grid::Bits;

/// False eyes are looked for only beside so few other eye points that they could decide.
const LARGEST_STAR: u32 = 5;

/// What is known of a position without a search.
pub enum Verdict<B> {
    Alive,
    Dead,
    /// The points that might still become eyes.
    Open {
        eye_space: B,
    },
}

impl<B: Bits> LocalBoard<B> {
    #[inline(always)]
    pub fn verdict(&self, state: &State<B>) -> Verdict<B> {
        if (state.target & self.defender_anchors).any() {
            return Verdict::Alive;
        }
        let mut liberties = self.around(state.target) & state.empty();
        let Some(first) = liberties.pop() else { return Verdict::Dead };
        if !liberties.any() && !state.defender_moves && first != u32::from(state.ko) {
            return Verdict::Dead;
        }
        let outside = self.beside_attackers_wall(state);
        let mut eye_space = state.open & !(outside | state.target);
        if !(state.open & self.defender_anchors).any() {
            eye_space = self.without_false_eyes(state, eye_space);
            if self.makes_one_eye_at_most(state, eye_space) {
                return Verdict::Dead;
            }
        }
        if self.is_pass_alive(state, outside) { Verdict::Alive } else { Verdict::Open { eye_space } }
    }

    /// A lone eye point is false if one of its neighbours can reach no other eye but through it. Once the attacker has
    /// filled all that touches a wall, the stones there are in atari.
    #[inline(always)]
    fn without_false_eyes(&self, state: &State<B>, mut eye_space: B) -> B {
        let lone = eye_space & !self.around(eye_space);
        if (eye_space ^ lone).count() > LARGEST_STAR {
            return eye_space;
        }
        loop {
            let before = eye_space;
            for eye in (lone & eye_space).indices().map(B::bit) {
                if (self.around(eye) & state.open & !self.flood(eye_space ^ eye, state.open ^ eye)).any() {
                    eye_space = eye_space ^ eye;
                }
            }
            if eye_space == before {
                return eye_space;
            }
        }
    }

    /// Whether the eye space is a point, two points side by side, or a star whose centre the attacker holds (nakade).
    /// Then the attacker fills all that touches a wall, and then the eye, taking its centre again after each capture.
    #[inline(always)]
    fn makes_one_eye_at_most(&self, state: &State<B>, eye_space: B) -> bool {
        let is_centre = |point: u32| !(eye_space & !(self.around(B::bit(point)) | B::bit(point))).any();
        match eye_space.count() {
            0 | 1 => true,
            2 => eye_space.indices().any(is_centre),
            3..=LARGEST_STAR => {
                (eye_space & self.around(state.target)).any() && (eye_space & state.attacker).indices().any(is_centre)
            }
            _ => false,
        }
    }

    /// Benson's algorithm: whether the target keeps two vital regions when every region beside a chain that does not
    /// is struck off. A region that touches the attacker's wall is vital to nobody.
    #[inline(always)]
    fn is_pass_alive(&self, state: &State<B>, outside: B) -> bool {
        let others = state.open ^ state.defender;
        // The points on which the attacker would have to play to fill a region.
        let needed = if self.allows_suicide { others } else { state.empty() };
        let spoilt = (outside | needed & !self.around(state.defender)) & others;
        let mut regions = others ^ self.flood(spoilt, others);
        if (regions & needed & self.around(state.target)).count() < 2 {
            return false;
        }
        loop {
            let before = regions;
            for chain in self.parts(state.defender).filter(|&chain| !(chain & self.defender_anchors).any()) {
                let beside = self.flood(self.around(chain) & regions, regions);
                let vital = beside ^ self.flood(beside & needed & !self.around(chain), beside);
                if self.parts(vital).nth(1).is_none() {
                    if chain == state.target {
                        return false;
                    }
                    regions = regions ^ beside;
                }
            }
            if regions == before {
                return true;
            }
        }
    }
}
