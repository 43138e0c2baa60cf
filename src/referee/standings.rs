//! The running totals of a match. They take the same memory however many games are played, but for a bit a game.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::schedule;
use super::settings::Settings;
use super::statistics::{Estimate, Hypothesis, estimate};
use super::verdict::{GameLine, Reason, Winner};
use crate::grid::quoted;

/// A repeat is noticed among roughly this many recent games.
const GAMES_REMEMBERED: usize = 1 << 14;

/// Why a game cannot be counted.
#[derive(Debug, thiserror::Error)]
pub enum StandingsError {
    #[error("{} does not play in this match", quoted(.0))]
    UnknownEngine(String),
    #[error("game {0} is not part of this match")]
    UnknownGame(u64),
    #[error("game {0} is recorded twice")]
    RepeatedGame(u64),
}

/// A set of game numbers.
#[derive(Clone, Default)]
pub struct Played(Vec<u64>);

impl Played {
    pub fn contains(&self, game: u64) -> bool {
        self.0.get(game as usize / 64).is_some_and(|word| word >> (game % 64) & 1 == 1)
    }

    fn insert(&mut self, game: u64) {
        self.0.resize(self.0.len().max(game as usize / 64 + 1), 0);
        self.0[game as usize / 64] |= 1 << (game % 64);
    }
}

/// The games of two engines, as the first sees them.
pub struct Pairing {
    pub first: usize,
    pub second: usize,
    /// Losses, draws and wins.
    pub games: [u64; 3],
    /// The pentanomial counts: finished pairs of games, by their half points.
    pub pairs: [u64; 5],
    /// The half points of each round that has had only one of its games.
    unpaired: HashMap<u64, usize>,
}

impl Pairing {
    pub fn count(&self) -> u64 {
        self.games.iter().sum()
    }

    pub fn points(&self) -> f64 {
        self.games[2] as f64 + self.games[1] as f64 / 2.0
    }

    /// From the finished pairs, or from single games while there are none.
    pub fn estimate(&self) -> Estimate {
        if self.pairs == [0; 5] { estimate(&self.games) } else { estimate(&self.pairs) }
    }
}

#[derive(Clone, Default)]
pub struct EngineTotals {
    pub losses: BTreeMap<Reason, u64>,
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
}

pub struct Standings {
    pub settings: Settings,
    pub played: Played,
    pub pairings: Vec<Pairing>,
    pub engines: Vec<EngineTotals>,
    pub moves: u64,
    /// Games with the same players, colours and moves as an earlier one.
    pub repeats: u64,
    /// What the SPRT first decided. Games that were in flight do not reopen it.
    pub sprt_verdict: Option<Hypothesis>,
    seen: Vec<u64>,
}

impl Standings {
    pub fn new(settings: &Settings) -> Standings {
        let pairing =
            |(first, second)| Pairing { first, second, games: [0; 3], pairs: [0; 5], unpaired: HashMap::new() };
        Standings {
            settings: settings.clone(),
            played: Played::default(),
            pairings: schedule::pairings(settings).into_iter().map(pairing).collect(),
            engines: vec![EngineTotals::default(); settings.engines.len()],
            moves: 0,
            repeats: 0,
            sprt_verdict: None,
            seen: vec![0; GAMES_REMEMBERED],
        }
    }

    pub fn games(&self) -> u64 {
        self.pairings.iter().map(Pairing::count).sum()
    }

    pub fn games_planned(&self) -> u64 {
        schedule::length(&self.settings)
    }

    pub fn name(&self, engine: usize) -> &str {
        &self.settings.engines[engine].name
    }

    /// Counts a game, unless it does not belong to this match or has been counted.
    pub fn add(&mut self, line: &GameLine) -> Result<(), StandingsError> {
        let index = |name: &str| {
            let index = self.settings.engines.iter().position(|engine| engine.name == name);
            index.ok_or_else(|| StandingsError::UnknownEngine(name.to_owned()))
        };
        let (black, white) = (index(&line.black)?, index(&line.white)?);
        let in_range = (1..=self.settings.games * self.pairings.len() as u64).contains(&line.game);
        let meets = |pairing: &&mut Pairing| (pairing.first, pairing.second) == (black.min(white), black.max(white));
        let Some(pairing) = self.pairings.iter_mut().find(meets).filter(|_| in_range) else {
            return Err(StandingsError::UnknownGame(line.game));
        };
        if self.played.contains(line.game) {
            return Err(StandingsError::RepeatedGame(line.game));
        }
        self.played.insert(line.game);

        let (for_black, loser) = match line.winner {
            Winner::Black => (2, Some(white)),
            Winner::Draw => (1, None),
            Winner::White => (0, Some(black)),
        };
        let half_points = if pairing.first == black { for_black } else { 2 - for_black };
        pairing.games[half_points] += 1;
        if let Some(earlier) = pairing.unpaired.insert(line.round, half_points) {
            pairing.unpaired.remove(&line.round);
            pairing.pairs[earlier + half_points] += 1;
            self.sprt_verdict = self.sprt_verdict.or_else(|| self.settings.sprt?.verdict(&pairing.pairs));
        }
        if let Some(loser) = loser {
            *self.engines[loser].losses.entry(line.reason).or_default() += 1;
        }
        for (side, engine) in [black, white].into_iter().enumerate() {
            let totals = &mut self.engines[engine];
            totals.seconds += line.seconds[side];
            totals.cpu_seconds =
                line.cpu_seconds[side].map(|cpu| cpu + totals.cpu_seconds.unwrap_or(0.0)).or(totals.cpu_seconds);
        }
        self.moves += line.moves as u64;

        let mut hasher = DefaultHasher::new();
        (black, white, &line.digest).hash(&mut hasher);
        let key = hasher.finish();
        self.repeats += u64::from(std::mem::replace(&mut self.seen[key as usize % GAMES_REMEMBERED], key) == key);
        Ok(())
    }
}
