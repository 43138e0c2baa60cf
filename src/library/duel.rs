//! A match between two engines inside this process. `papan match` is for separate programs, clocks and long runs.

use std::fmt;

use super::{Engine, Error, Record};
use crate::analyzer::Question;
use crate::grid::{Color, keys};
use crate::random::Random;
use crate::referee::openings::play_at_random;
use crate::referee::settings::usual_move_limit;
use crate::referee::statistics::estimate;
use crate::rules::{Game, Outcome, Rules};
use crate::session::{Decision, Session};

/// Games in pairs, with the colours swapped, each pair from its own random opening.
///
/// ```
/// use papan::{Engine, Match, Method, Rules, Variant};
///
/// let rules = Rules::new(Variant::TicTacToe(3), "3".parse()?)?;
/// let (perfect, random) = (Engine::new(Method::Alphabeta).depth(9), Engine::new(Method::Random));
/// let result = Match::new(rules, 10).random_openings(1).seed(1).play(&perfect, &random)?;
/// assert_eq!(result.losses, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Match {
    rules: Rules,
    pairs: u32,
    random_moves: usize,
    seed: Option<u64>,
}

/// How the first engine fared. It prints as a line with its error bars.
///
/// ```
/// # use papan::{Engine, Match, Method, Rules, Variant};
/// # let rules = Rules::new(Variant::TicTacToe(3), "3".parse()?)?;
/// let perfect = Engine::new(Method::Alphabeta).depth(9);
/// let result = Match::new(rules, 1).play(&perfect, &perfect)?;
/// assert_eq!((result.draws, result.elo, result.records.len()), (2, 0.0, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchResult {
    /// The games that it won.
    pub wins: u64,
    /// Those that were drawn, or went on for more than ten moves a point.
    pub draws: u64,
    /// Those that it lost.
    pub losses: u64,
    /// How much stronger it is.
    pub elo: f64,
    /// The 95% confidence interval of that.
    pub elo_bounds: (f64, f64),
    /// The games, whose players are named `first` and `second`.
    pub records: Vec<Record>,
}

impl Match {
    /// A match of so many pairs of games, from the start of the game.
    ///
    /// ```
    /// # let rules = papan::Rules::new(papan::Variant::Othello, "8".parse()?)?;
    /// let hundred_games = papan::Match::new(rules, 50);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(rules: Rules, pairs: u32) -> Match {
        Match { rules, pairs, random_moves: 0, seed: None }
    }

    /// Begins each pair with so many random moves. Without any, engines may play the same games again and again.
    ///
    /// ```
    /// # let rules = papan::Rules::new(papan::Variant::Othello, "8".parse()?)?;
    /// let varied = papan::Match::new(rules, 50).random_openings(4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn random_openings(self, moves: usize) -> Match {
        Match { random_moves: moves.min(self.rules.size().area()), ..self }
    }

    /// Fixes the openings, and each game's seed. With one thread and limits of depth or nodes, that fixes the games.
    ///
    /// ```
    /// # let rules = papan::Rules::new(papan::Variant::Othello, "8".parse()?)?;
    /// let repeatable = papan::Match::new(rules, 50).seed(1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn seed(self, seed: u64) -> Match {
        Match { seed: Some(seed), ..self }
    }

    /// Plays the games one after another. In Go, the embedded network counts them.
    ///
    /// ```
    /// # use papan::{Engine, Match, Method, Rules, Variant};
    /// let rules = Rules::new(Variant::Othello, "6".parse()?)?;
    /// let result = Match::new(rules, 2).play(&Engine::new(Method::Greedy), &Engine::new(Method::Corner))?;
    /// assert_eq!(result.wins + result.draws + result.losses, 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a method does not play the game, or an evaluation panics.
    pub fn play(self, first: &Engine, second: &Engine) -> Result<MatchResult, Error> {
        let mut sessions = [first.session(self.rules)?, second.session(self.rules)?];
        let mut judge = Engine::new(crate::Method::Best).session(self.rules)?;
        let mut random = Random::new(keys::mix(self.seed.unwrap_or_else(Random::fresh_seed)));
        let (mut games, mut pairs, mut records) = ([0; 3], [0; 5], Vec::new());
        for _ in 0..self.pairs {
            let mut opening = Game::new(self.rules);
            play_at_random(&mut opening, self.random_moves, &mut random);
            let mut half_points = 0;
            for firsts_color in Color::BOTH {
                for session in sessions.iter_mut().chain([&mut judge]) {
                    let mut options = session.options().clone();
                    options.search.seed = self.seed.map(|_| random.bits()).or(options.search.seed);
                    session.restart(options).map_err(Error::new)?;
                    session.set_position(opening.clone());
                }
                let winner = play_game(&mut sessions, &mut judge, firsts_color)?;
                let earned = winner.map_or(1, |winner| 2 * usize::from(winner == firsts_color));
                games[earned] += 1;
                half_points += earned;
                records.push(Record::of(judge.record()));
            }
            pairs[half_points] += 1;
        }
        let ([losses, draws, wins], found) = (games, estimate(&pairs));
        Ok(MatchResult { wins, draws, losses, elo: found.elo, elo_bounds: (found.low, found.high), records })
    }
}

/// Returns the winner. The judge keeps the record.
fn play_game(sessions: &mut [Session; 2], judge: &mut Session, firsts_color: Color) -> Result<Option<Color>, Error> {
    judge.name_player(firsts_color, "first");
    judge.name_player(!firsts_color, "second");
    while judge.game().outcome().is_none() && judge.game().history().len() < usual_move_limit(judge.game().size()) {
        let color = judge.game().to_move();
        let player = &mut sessions[usize::from(color != firsts_color)];
        let analysis = player.ask(player.query(Question::Move, color)).map_err(Error::new)?;
        let Decision::Play(mv) = player.decide(color, Some(&analysis)) else {
            judge.resign(color);
            return Ok(Some(!color));
        };
        sessions.iter_mut().chain([&mut *judge]).try_for_each(|session| session.play(color, mv)).map_err(Error::new)?;
    }
    Ok(judge.result().map_err(Error::new)?.and_then(Outcome::winner))
}

impl fmt::Display for MatchResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let MatchResult { wins, draws, losses, elo, elo_bounds: (low, high), .. } = self;
        write!(f, "+{wins} ={draws} -{losses}, Elo {elo:+.0} (95%: {low:+.0} to {high:+.0})")
    }
}
