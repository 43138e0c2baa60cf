//! A human-style network's further inputs: the record of a game that the players of a profile might have played.

use std::f64::consts::TAU;

use crate::engine::Profile;
use crate::grid::{ByColor, Color};
use crate::nn::METADATA;

/// Where there are several inputs, this is the first. Those of the side to move come before the opponent's.
mod input {
    pub const IS_HUMAN: usize = 0;
    /// For each player, as many ones as the rank is from the top.
    pub const RANKS: usize = 6;
    pub const IS_UNRATED: usize = 74;
    pub const TIME_IS_UNKNOWN: usize = 75;
    pub const TIME_IS_BYO_YOMI: usize = 79;
    /// Main time, a period's time, the periods, and Canadian overtime's stones.
    pub const CLOCK: usize = 82;
    pub const AREA: usize = 86;
    /// A cosine and a sine for each of 32 periods.
    pub const DATE: usize = 87;
    pub const FROM_KGS: usize = 153;
    pub const FROM_GOGOD: usize = 156;
    pub const FROM_GO4GO: usize = 157;
}

const INPUTS_PER_RANK: usize = 34;
/// The first days of September 2016 and of March 2020, counted from 1970.
const BEFORE_ALPHAGO: i32 = 17_045;
const AFTER_ALPHAGO: i32 = 18_322;

pub fn metadata(profile: Profile, to_move: Color, area: usize) -> Vec<f32> {
    let mut inputs = vec![0.0; METADATA];
    let (ranks, day, [main_time, period_time, periods]) = match profile {
        Profile::Amateurs { ranks, before_alphago } => {
            inputs[input::IS_UNRATED] = 0.5;
            inputs[input::TIME_IS_BYO_YOMI] = 1.0;
            inputs[input::FROM_KGS] = 1.0;
            (ranks, if before_alphago { BEFORE_ALPHAGO } else { AFTER_ALPHAGO }, [1200.0, 30.0, 5.0])
        }
        Profile::Professionals { year } => {
            inputs[input::TIME_IS_UNKNOWN] = 1.0;
            inputs[if year > 2020 { input::FROM_GO4GO } else { input::FROM_GOGOD }] = 1.0;
            (ByColor([1; 2]), first_of_june(year.into()), [0.0; 3])
        }
    };
    for (index, player) in [to_move, !to_move].into_iter().enumerate() {
        inputs[input::IS_HUMAN + index] = 1.0;
        inputs[input::RANKS + index * INPUTS_PER_RANK..][..ranks[player].into()].fill(1.0);
    }
    let scaled = |factor: f64, value: f64, usual: f64| factor * (value.ln() - usual);
    inputs[input::CLOCK..][..4].copy_from_slice(&[
        scaled(0.4, main_time + 60.0, 6.5),
        scaled(0.3, period_time + 1.0, 3.0),
        scaled(0.5, periods + 2.0, 1.5),
        scaled(0.25, 2.0, 1.5),
    ]);
    inputs[input::AREA] = scaled(0.5, area as f64 / 361.0, 0.0);
    for (number, wave) in inputs[input::DATE..][..64].chunks_exact_mut(2).enumerate() {
        // The periods grow evenly from a week to 80,000 weeks.
        let angle = TAU * f64::from(day) / (7.0 * 80_000f64.powf(number as f64 / 31.0));
        wave.copy_from_slice(&[angle.cos(), angle.sin()]);
    }
    inputs.into_iter().map(|input| input as f32).collect()
}

/// In days from the start of 1970.
fn first_of_june(year: i32) -> i32 {
    let days = |year: i32| 365 * year + year / 4 - year / 100 + year / 400;
    days(year) - days(1970) + 151
}
