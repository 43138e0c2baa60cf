//! Elo with its confidence interval, the generalized sequential probability ratio test (SPRT), and Bradley-Terry
//! ratings.
//!
//! Every function takes counts of outcomes from the worst to the best: three for single games (trinomial), or five for
//! game pairs (pentanomial). Pairs are the right unit, since the two games of one opening are not independent.

use serde::{Deserialize, Serialize};

/// The two-sided 95% point of the normal distribution.
const Z95: f64 = 1.959964;
/// Normalized Elo for each standard deviation of one game.
const NORMALIZED_SCALE: f64 = 800.0 / std::f64::consts::LN_10;

fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The probabilities of the outcomes, whose scores run from 0 to 1 in equal steps.
#[derive(Clone)]
struct Distribution(Vec<f64>);

impl Distribution {
    fn of(counts: &[f64]) -> Distribution {
        Distribution(counts.iter().map(|count| count / counts.iter().sum::<f64>()).collect())
    }

    fn scores(&self) -> impl Iterator<Item = f64> {
        (0..self.0.len()).map(|index| index as f64 / (self.0.len() - 1) as f64)
    }

    fn expectation(&self, f: impl Fn(f64) -> f64) -> f64 {
        self.scores().zip(&self.0).map(|(score, probability)| probability * f(score)).sum()
    }

    fn mean(&self) -> f64 {
        self.expectation(|score| score)
    }

    fn std_dev(&self) -> f64 {
        let mean = self.mean();
        self.expectation(|score| (score - mean).powi(2)).sqrt()
    }

    /// The games in one outcome.
    fn games(&self) -> f64 {
        (self.0.len() / 2) as f64
    }

    /// The maximum likelihood estimate (MLE) from these frequencies, among the distributions under which `f` has
    /// expectation zero. Its Lagrange multiplier is found by bisection.
    fn mle_with(&self, f: impl Fn(f64) -> f64) -> Distribution {
        let (least, most) =
            self.scores().map(&f).fold((-1e-9, 1e-9), |(least, most): (f64, f64), x| (least.min(x), most.max(x)));
        let (mut low, mut high) = (-1.0 / most, -1.0 / least);
        for _ in 0..100 {
            let theta = (low + high) / 2.0;
            if self.expectation(|score| f(score) / (1.0 + theta * f(score))) > 0.0 {
                low = theta;
            } else {
                high = theta;
            }
        }
        let theta = (low + high) / 2.0;
        Distribution(
            self.scores().zip(&self.0).map(|(score, probability)| probability / (1.0 + theta * f(score))).collect(),
        )
    }
}

/// How much stronger one player is than the other. Errors are for 95%.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub elo: f64,
    pub error: f64,
    pub low: f64,
    pub high: f64,
    pub normalized_elo: f64,
    pub normalized_error: f64,
    /// The likelihood of superiority (LOS), from 0 to 1.
    pub los: f64,
}

pub fn estimate(counts: &[u64]) -> Estimate {
    let mut counts: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
    // Outcomes that are all alike would claim certainty, or infinite Elo. Half an outcome at each end prevents both.
    if counts.iter().filter(|&&count| count > 0.0).count() < 2 {
        for end in [0, counts.len() - 1] {
            counts[end] += 0.5;
        }
    }
    let total = counts.iter().sum::<f64>();
    let observed = Distribution::of(&counts);
    let mean = observed.mean();
    let standard_error = observed.std_dev() / total.sqrt();
    let nearest_end = mean.min(1.0 - mean).min(1.0 / total) / 10.0;
    let [low, high] = [-Z95, Z95].map(|z| elo_of((mean + z * standard_error).clamp(nearest_end, 1.0 - nearest_end)));
    let scale = NORMALIZED_SCALE / (observed.games().sqrt() * observed.std_dev());
    Estimate {
        elo: elo_of(mean),
        error: (high - low) / 2.0,
        low,
        high,
        normalized_elo: scale * (mean - 0.5),
        normalized_error: scale * Z95 * standard_error,
        los: libm::erfc((0.5 - mean) / standard_error / std::f64::consts::SQRT_2) / 2.0,
    }
}

/// The unit of an SPRT's bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Logistic,
    Normalized,
}

/// A test of whether the first engine is stronger by `elo0` (H0) or by `elo1` (H1), wrong 5% of the time either way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub model: Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Hypothesis {
    H0,
    H1,
}

impl Sprt {
    /// Wald's bound on the log-likelihood ratio.
    pub fn bound() -> f64 {
        (0.95f64 / 0.05).ln()
    }

    /// The generalized log-likelihood ratio (LLR) of H1 to H0.
    pub fn llr(&self, counts: &[u64]) -> f64 {
        let counts: Vec<f64> = counts.iter().map(|&count| (count as f64).max(0.001)).collect();
        let observed = Distribution::of(&counts);
        let [q0, q1] = [self.elo0, self.elo1].map(|elo| self.fit(&observed, elo).0);
        counts.iter().zip(q0.iter().zip(q1)).map(|(count, (q0, q1))| count * (q1 / q0).ln()).sum()
    }

    pub fn verdict(&self, counts: &[u64]) -> Option<Hypothesis> {
        let llr = self.llr(counts);
        (llr.abs() >= Sprt::bound()).then_some(if llr > 0.0 { Hypothesis::H1 } else { Hypothesis::H0 })
    }

    /// The MLE among the distributions in which the first engine is exactly this much stronger.
    fn fit(&self, observed: &Distribution, elo: f64) -> Distribution {
        if self.model == Model::Logistic {
            let expected = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
            return observed.mle_with(|score| score - expected);
        }
        // The condition involves the distribution's own mean and standard deviation, so it needs fixed-point iteration.
        let t = observed.games().sqrt() * elo / NORMALIZED_SCALE;
        (0..10).fold(Distribution::of(&vec![1.0; observed.0.len()]), |guess, _| {
            let mean = guess.mean();
            let sigma = guess.std_dev();
            observed.mle_with(|score| score - 0.5 - t * sigma * (1.0 + ((score - mean) / sigma).powi(2)) / 2.0)
        })
    }
}

/// The games between two players: their indices, the first one's points, and the number of games.
pub type HeadToHead = (usize, usize, f64, f64);

/// Each player's Elo about a mean of zero, and its 95% error with the others' held fixed (Bradley-Terry, fitted by
/// minorization-maximization). A prior of one virtual draw in each pairing keeps a perfect score finite.
pub fn ratings(players: usize, results: &[HeadToHead]) -> Vec<(f64, f64)> {
    let views = |player: usize| {
        results.iter().filter_map(move |&(a, b, points, games)| {
            let (opponent, points) = if player == a { (b, points) } else { (a, games - points) };
            (player == a || player == b).then_some((opponent, points + 0.5, games + 1.0))
        })
    };
    let mut strength = vec![1.0f64; players];
    for player in (0..players).cycle().take(5000 * players) {
        let (points, weight) = views(player).fold((0.0, 0.0), |(sum, weight), (opponent, points, games)| {
            (sum + points, weight + games / (strength[player] + strength[opponent]))
        });
        strength[player] = points / weight;
    }
    let scale = 400.0 / std::f64::consts::LN_10;
    let mean = strength.iter().map(|strength| strength.ln()).sum::<f64>() / players as f64;
    let rating = |player: usize| {
        let chance = |opponent: usize| strength[player] / (strength[player] + strength[opponent]);
        let information: f64 =
            views(player).map(|(opponent, _, games)| games * chance(opponent) * (1.0 - chance(opponent))).sum();
        (scale * (strength[player].ln() - mean), scale * Z95 / information.sqrt())
    };
    (0..players).map(rating).collect()
}

#[cfg(test)]
mod tests {
    use super::Model::{Logistic, Normalized};
    use super::*;

    /// The expected figures are those of fastchess's and cutechess's own tests.
    #[test]
    fn estimates_reproduce_the_published_vectors() {
        let vectors: [(&[u64], &str); 3] = [
            (&[96, 111, 136], "40.70 30.43 49.77 36.77 99.60"),
            (&[34, 54, 63, 64, 75], "55.58 27.65 57.94 28.28 100.00"),
            (&[332, 433, 498, 333, 334], "-8.64 10.33 -9.17 10.96 5.05"),
        ];
        for (counts, expected) in vectors {
            let e = estimate(counts);
            let figures = [e.elo, e.error, e.normalized_elo, e.normalized_error, 100.0 * e.los];
            assert_eq!(figures.map(|figure| format!("{figure:.2}")).join(" "), expected);
        }
    }

    #[test]
    fn likelihood_ratios_reproduce_the_published_vectors() {
        let vectors: [(&[u64], Model, f64, f64, &str); 7] = [
            (&[36027, 68692, 36433], Normalized, 0.0, 2.0, "0.92"),
            (&[21184, 40708, 21404], Logistic, 0.5, 2.5, "-1.57"),
            (&[365, 16618, 36229, 16974, 390], Normalized, 0.0, 2.0, "2.25"),
            (&[127, 4883, 10712, 5150, 104], Normalized, -1.75, 0.25, "3.01"),
            (&[223, 9863, 21279, 10037, 246], Logistic, 0.5, 2.5, "-3.07"),
            (&[0, 0, 0, 0, 5550], Normalized, 0.0, 5.0, "111.80"),
            (&[1351, 2942, 1477], Logistic, 0.0, 10.0, "2.52"),
        ];
        for (counts, model, elo0, elo1, expected) in vectors {
            assert_eq!(format!("{:.2}", Sprt { elo0, elo1, model }.llr(counts)), expected);
        }
    }

    #[test]
    fn perfect_scores_all_draws_and_no_games_give_finite_figures() {
        for counts in [[0, 0, 0, 0, 50], [50, 0, 0, 0, 0], [0, 0, 50, 0, 0], [0, 0, 0, 1, 9], [0; 5]] {
            let e = estimate(&counts);
            assert!(
                e.low < e.elo && e.elo < e.high && e.error.is_finite() && e.normalized_elo.is_finite(),
                "{counts:?}"
            );
            for (model, elo1) in [(Logistic, 5.0), (Normalized, 5.0), (Logistic, 500.0), (Normalized, 200.0)] {
                assert!(Sprt { elo0: 0.0, elo1, model }.llr(&counts).is_finite(), "{counts:?}");
            }
        }
    }

    #[test]
    fn ratings_recover_the_differences_that_made_the_scores() {
        let score = |elo: f64| 1e4 / (1.0 + 10f64.powf(-elo / 400.0));
        let found = ratings(3, &[(0, 1, score(100.0), 1e4), (0, 2, score(500.0), 1e4), (1, 2, score(400.0), 1e4)]);
        assert_eq!(found.iter().map(|rating| rating.0.round()).collect::<Vec<_>>(), [200.0, 100.0, -300.0]);
    }
}
