//! The branch and bound study's cost: a sum of territory, the stones' worth, life and death, and tactics.
//!
//! The study names the terms and gives no numbers. The weights here are a player's judgement, and are not tuned.

use super::static_analysis::{Chain, FAR, StaticAnalysis, TacticalStatus};
use crate::engine::evaluation::Term;
use crate::engine::go::playout::area_komi;
use crate::grid::{Color, Point, Step};
use crate::rules::{Position, go};
use crate::search::Score;

/// Scores count in parts of a point.
pub const POINT: Score = 10;
/// For a point that both players can reach, by how much nearer one of them is.
const INFLUENCE: [Score; 4] = [0, 3, 6, 8];
/// A stone's influence fades to nothing over this many steps.
const REACH: Score = 6;
/// Stones on the first two lines hold less than their nearness to points suggests.
const LOW_STONE: [Score; 3] = [0, -6, -2];
const FOR_EACH_GROUP: Score = -8;
const CUT: Score = 6;
const INVADE: Score = 6;
const REDUCE: Score = 2;
const TWO_EYES: Score = 20;
const SENTE: Score = 6;
const SEKI_STONE: Score = 2;

/// Each is in points already.
pub const TERMS: [Term; 11] = [
    ("territory", 1.0),
    ("connect", 1.0),
    ("cut", 1.0),
    ("invade", 1.0),
    ("reduce", 1.0),
    ("life", 1.0),
    ("atari", 1.0),
    ("ladder", 1.0),
    ("seki", 1.0),
    ("sente", 1.0),
    ("sacrifice", 1.0),
];

/// Each term is one player's worth less the other's.
#[derive(Debug, Default, PartialEq)]
pub struct Terms {
    /// Stones, the points that they surround or lean on, and komi.
    pub territory: Score,
    /// Fewer groups are easier to keep alive.
    pub connect: Score,
    /// Chains that stand between two enemy groups.
    pub cut: Score,
    /// Chains that live among enemy stones.
    pub invade: Score,
    /// Stones at the border of the enemy's sphere.
    pub reduce: Score,
    /// Groups with two eyes, and the risk to those that lack both eyes and room.
    pub life: Score,
    pub atari: Score,
    pub ladder: Score,
    pub seki: Score,
    /// Threats that the opponent must answer.
    pub sente: Score,
    /// Stones that cannot be saved are written off now, so that adding to them only costs more.
    pub sacrifice: Score,
}

impl Terms {
    pub fn of(position: &go::Board, player: Color) -> Terms {
        let analysis = StaticAnalysis::of(position);
        let sign = |color: Color| color.sign() * player.sign();
        // The komi of a territory game is adjusted for whose turn it is, which must not make a pass look like a gain.
        let tempo = if position.rule_set().counts_area { 0.0 } else { f32::from(position.to_move() == Color::White) };
        let komi = ((area_komi(position) + tempo).clamp(-1000.0, 1000.0) * POINT as f32) as Score;
        let mut terms = Terms { territory: player.sign() * (blacks_territory(&analysis) - komi), ..Terms::default() };
        for chain in &analysis.chains {
            terms.add_chain(&analysis, chain, sign(chain.color));
        }
        for group in &analysis.groups {
            terms.connect += sign(group.color) * FOR_EACH_GROUP;
            let at_risk = 2 * POINT * (group.stones * group.danger()) as Score / 8;
            terms.life += sign(group.color) * if group.eyes >= 2 { TWO_EYES } else { -at_risk };
        }
        terms
    }

    fn add_chain(&mut self, analysis: &StaticAnalysis, chain: &Chain, sign: Score) {
        let stones = chain.stones.len() as Score;
        // A captured stone's point passes from one player to the other.
        let loss = -sign * 2 * POINT * stones;
        match chain.status {
            TacticalStatus::Taken => self.atari += loss,
            TacticalStatus::Laddered => self.ladder += loss,
            TacticalStatus::PastSaving => self.sacrifice += loss,
            TacticalStatus::MustRun => self.sente -= sign * SENTE,
            TacticalStatus::Seki => self.seki += sign * SEKI_STONE * stones,
            TacticalStatus::Free => {
                let enemies = analysis.chains_around(&chain.stones, !chain.color);
                let separates =
                    enemies.iter().any(|&enemy| analysis.chains[enemy].group != analysis.chains[enemies[0]].group);
                self.cut += sign * CUT * Score::from(separates);
                self.invade +=
                    sign * INVADE * Score::from(chain.liberties.len() >= 3 && is_outnumbered(analysis, chain));
                let (own, other) = (&analysis.distance[chain.color], &analysis.distance[!chain.color]);
                let faces_their_sphere = |liberty: &&Point| {
                    liberty.neighbours().iter().any(|&next| other[next] > 0 && other[next] < own[next])
                };
                self.reduce += sign * REDUCE * chain.liberties.iter().filter(faces_their_sphere).count() as Score;
            }
        }
    }

    /// In the order of [`TERMS`].
    pub fn scores(&self) -> [Score; TERMS.len()] {
        let Terms { territory, connect, cut, invade, reduce, life, atari, ladder, seki, sente, sacrifice } = *self;
        [territory, connect, cut, invade, reduce, life, atari, ladder, seki, sente, sacrifice]
    }
}

/// Black's stones and points, less White's. A point is whole if only one player's living stones can reach it.
fn blacks_territory(analysis: &StaticAnalysis) -> Score {
    let both_present = Color::BOTH.iter().all(|&color| analysis.chains.iter().any(|chain| chain.color == color));
    let of = |point: Point| {
        let [black, white] = Color::BOTH.map(|color| Score::from(analysis.distance[color][point]));
        let side = (white - black).signum();
        let (nearer, farther) = (black.min(white), black.max(white));
        match analysis.cells[point].stone() {
            Some(color) => {
                let is_loose = analysis.chains_around(&[point], !color).is_empty()
                    && analysis.chains_around(&[point], color).is_empty();
                color.sign() * (POINT + LOW_STONE.get(analysis.size.line_of(point)).filter(|_| is_loose).unwrap_or(&0))
            }
            None if farther == Score::from(FAR) && both_present => side * POINT,
            None => side * INFLUENCE[(farther - nearer).min(3) as usize] * (REACH - nearer).max(0) / (REACH - 1),
        }
    };
    analysis.size.points().map(of).sum()
}

/// Whether the enemy has at least two stones more than the chain's own side within three steps of its first stone.
fn is_outnumbered(analysis: &StaticAnalysis, chain: &Chain) -> bool {
    let steps =
        (-3i16..=3).flat_map(|rows| (rows.abs() - 3..=3 - rows.abs()).map(move |columns| Step::new(columns, rows)));
    let stones = steps.filter_map(|step| analysis.cells[chain.stones[0] + step].stone());
    stones.map(|color| if color == chain.color { -1 } else { 1 }).sum::<i32>() >= 2
}
