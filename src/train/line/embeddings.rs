//! The NNUE's feature embeddings while they are learnt, with feature factorisation.
//!
//! Most windows are rare, so an embedding is the sum of four parts: one for the window itself, one for how it looks to
//! each player alone, and one for the two shapes that it makes. What a common window teaches thus reaches its rare kin.

use std::collections::HashMap;

use crate::engine::line::evaluation::nnue::{BOTH, CHANNELS, EMBEDDING_ONE, LENGTH};
use crate::engine::line::evaluation::window::{REACH, WINDOWS, Windows};
use crate::engine::line::shape::Shapes;
use crate::grid::Color::{Black, White};
use crate::random::Random;
use crate::rules::line::{Goal, Overline};
use crate::train::adam::Adam;

const LEARNING_RATE: f32 = 0.01;
/// The window's own part takes this share of the others' steps, and weight decay shrinks it unless games keep it up.
const OWN_SHARE: f32 = 0.5;
const OWN_WEIGHT_DECAY: f32 = 0.3;
const LARGEST: f32 = 127.0 / EMBEDDING_ONE;

type Embedding = [f32; CHANNELS];

/// The embeddings of one window from the perspectives of the side to move and of the opponent.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct EmbeddingPair(pub [f32; BOTH]);

pub struct Embeddings {
    /// By window, as if Black were to move.
    pub pairs: Vec<EmbeddingPair>,
    pub gradients: Vec<EmbeddingPair>,
    pub swapped: Vec<usize>,
    /// Each window's parts. One without stones has none.
    parts_of: Vec<Option<[usize; 4]>>,
    /// The windows' own parts come first.
    parts: Vec<Embedding>,
    part_gradients: Vec<Embedding>,
    adams: [Adam; 2],
}

impl Embeddings {
    pub fn new(random: &mut Random) -> Embeddings {
        let shapes = Shapes::new(Goal { length: LENGTH, overline: Overline::Wins });
        let mut numbers = HashMap::new();
        let mut parts = |(window, sides): (usize, [Vec<u8>; 2])| {
            let mut number = |name: (u8, [Vec<u8>; 2])| {
                let next = WINDOWS + numbers.len();
                *numbers.entry(name).or_insert(next)
            };
            let seen_by = |player: u8| {
                let mut sides =
                    sides.clone().map(|side| side.into_iter().take_while(|&cell| cell != 3 - player).collect());
                sides.sort();
                (player, sides)
            };
            let made = shapes.at(Windows::strip(&sides, false), REACH);
            let parts = [
                window,
                number(seen_by(1)),
                number(seen_by(2)),
                number((0, [Black, White].map(|color| vec![made[color] as u8]))),
            ];
            sides.concat().iter().any(|&cell| cell != 0).then_some(parts)
        };
        let parts_of: Vec<_> = Windows::all().enumerate().map(&mut parts).collect();
        let mut parts = vec![[0.0; CHANNELS]; WINDOWS + numbers.len()];
        parts[WINDOWS..].as_flattened_mut().iter_mut().for_each(|weight| *weight = super::network::noise(random, 0.15));
        let mut embeddings = Embeddings {
            pairs: vec![EmbeddingPair([0.0; BOTH]); WINDOWS],
            gradients: vec![EmbeddingPair([0.0; BOTH]); WINDOWS],
            swapped: Windows::new().swapped(),
            parts_of,
            part_gradients: vec![[0.0; CHANNELS]; parts.len()],
            parts,
            adams: [WINDOWS, numbers.len()].map(|parts| Adam::new(parts * CHANNELS)),
        };
        embeddings.step(0.0);
        embeddings
    }

    /// Hands the embeddings' gradients to their parts, moves those, and adds them up again.
    #[inline(always)]
    pub fn step(&mut self, rate_scale: f32) {
        for (window, parts) in self.parts_of.iter().enumerate() {
            let (own, other) = (&self.gradients[window].0, &self.gradients[self.swapped[window]].0);
            for &part in parts.iter().flatten() {
                for (channel, gradient) in self.part_gradients[part].iter_mut().enumerate() {
                    *gradient += own[channel] + other[CHANNELS + channel];
                }
            }
        }
        self.gradients.fill(EmbeddingPair([0.0; BOTH]));
        let (own, shared) = self.parts.as_flattened_mut().split_at_mut(WINDOWS * CHANNELS);
        let (own_gradients, shared_gradients) = self.part_gradients.as_flattened_mut().split_at_mut(WINDOWS * CHANNELS);
        self.adams[0].step(own, own_gradients, OWN_SHARE * LEARNING_RATE * rate_scale, OWN_WEIGHT_DECAY);
        self.adams[1].step(shared, shared_gradients, LEARNING_RATE * rate_scale, 0.0);
        for (window, parts) in self.parts_of.iter().enumerate() {
            let Some([a, b, c, d]) =
                parts.map(|[a, b, c, d]| [&self.parts[a], &self.parts[b], &self.parts[c], &self.parts[d]])
            else {
                continue;
            };
            let mut embedding = [0.0; CHANNELS];
            for channel in 0..CHANNELS {
                embedding[channel] = (a[channel] + b[channel] + c[channel] + d[channel]).clamp(-LARGEST, LARGEST);
            }
            self.pairs[window].0[..CHANNELS].copy_from_slice(&embedding);
            self.pairs[self.swapped[window]].0[CHANNELS..].copy_from_slice(&embedding);
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let byte = |weight: &f32| (weight * EMBEDDING_ONE).round() as i8 as u8;
        self.pairs.iter().flat_map(|pair| pair.0[..CHANNELS].iter().map(byte)).collect()
    }

    /// Whether the window's embedding can be other than zero.
    #[inline(always)]
    pub fn counts(&self, window: usize) -> bool {
        self.parts_of[window].is_some()
    }
}
