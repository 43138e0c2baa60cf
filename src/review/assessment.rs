//! What a search found of one position, from Black's side, and its form in SGF.

use super::Look;
use crate::grid::{Color, Move};
use crate::rules::{Family, Game, Rules, Turn};
use crate::search::{Candidate, Value};

/// The first word of a stored assessment.
const VERSION: &str = "1";
const LONGEST_LINE: usize = 8;
/// A forced win is shown to its end, unless that is very far.
const LONGEST_WIN: usize = 41;

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub look: Look,
    pub win_rate: f32,
    /// In points or discs, where the game and the search have a margin.
    pub lead: Option<f32>,
    /// Whether this is the result with best play.
    pub is_exact: bool,
    /// Who has a forced win in a line game, and in how many plies. They are 0 if it is won or they were not counted.
    pub forced: Option<(Color, u32)>,
    /// What the engine would play.
    pub line: Vec<Turn>,
}

/// A search's line, as far as it is legal under the full rules. The game is left as it was.
pub fn legal_line(game: &mut Game, mover: Color, moves: impl Iterator<Item = Move>) -> Vec<Turn> {
    let mut line: Vec<Turn> = Vec::new();
    for (mv, color) in moves.zip([mover, !mover].into_iter().cycle()) {
        let is_second_pass = mv == Move::Pass && line.last().is_some_and(|turn| turn.mv == Move::Pass);
        if is_second_pass || game.judge(color, mv).is_err() {
            break;
        }
        game.force(color, mv);
        line.push(Turn { color, mv });
    }
    line.iter().for_each(|_| _ = game.undo());
    line
}

fn has_margin(game: &Game) -> bool {
    match game.rules().family() {
        Family::Go(_) | Family::Othello => true,
        Family::Line(_) => false,
    }
}

impl Assessment {
    /// That of a game that is over.
    pub fn of_end(game: &Game) -> Assessment {
        let (outcome, has_margin) = (game.outcome(), has_margin(game));
        let margin = outcome.map_or(0.0, |outcome| outcome.margin_for(Color::Black));
        Assessment {
            look: Look::Deep,
            win_rate: Value::Exact(margin).win_rate(),
            lead: has_margin.then_some(margin as f32),
            is_exact: outcome.is_some(),
            forced: outcome.and_then(|outcome| outcome.winner()).filter(|_| !has_margin).map(|winner| (winner, 0)),
            line: Vec::new(),
        }
    }

    /// That of a position in which this is the best move. The game is left as it was.
    pub fn of(game: &mut Game, mover: Color, look: Look, best: &Candidate) -> Assessment {
        let has_margin = has_margin(game);
        let forced = match best.value {
            Value::WinIn(plies) if !has_margin => Some((mover, plies.unsigned_abs())),
            Value::LossIn(plies) if !has_margin => Some((!mover, plies.unsigned_abs())),
            _ => None,
        };
        let is_exact = forced.is_some() || matches!(best.value, Value::Exact(_));
        let longest = if forced.is_some() { LONGEST_WIN } else { LONGEST_LINE };
        Assessment {
            // No longer search could say anything else.
            look: if is_exact && has_margin { Look::Deep } else { look },
            win_rate: if mover == Color::Black { best.value.win_rate() } else { 1.0 - best.value.win_rate() },
            lead: best.margin().filter(|_| has_margin).map(|lead| lead * mover.sign() as f32 + 0.0),
            is_exact,
            forced,
            line: legal_line(game, mover, best.line().take(longest)),
        }
    }

    /// The plies to a player's forced win.
    pub fn win_of(&self, color: Color) -> Option<u32> {
        self.forced.filter(|forced| forced.0 == color).map(|forced| forced.1)
    }

    /// As `docs/records.md` has it: `1 KEY LOOK WIN_RATE LEAD PROOF MOVER LINE...`.
    pub(super) fn write(&self, key: u32) -> String {
        let Assessment { look, win_rate, line, .. } = self;
        let lead = self.lead.map_or("-".to_owned(), |lead| format!("{lead:.2}"));
        let proof = match self.forced {
            Some((winner, plies)) => format!("{}+{plies}", winner.letter()),
            None => if self.is_exact { "exact" } else { "-" }.to_owned(),
        };
        let mover = line.first().map(|turn| format!(" {}", turn.color.letter())).unwrap_or_default();
        let moves: String = line.iter().map(|turn| format!(" {}", turn.mv)).collect();
        format!("{VERSION} {key:08x} {look} {win_rate:.4} {lead} {proof}{mover}{moves}")
    }

    /// `None` for one that is damaged, or of another version or position. It is then made again.
    pub(super) fn read(text: &str, key: u32, rules: Rules) -> Option<Assessment> {
        let words: Vec<&str> = text.split_whitespace().take(7 + LONGEST_WIN).collect();
        let [VERSION, own_key, look, win_rate, lead, proof, ref line @ ..] = words[..] else { return None };
        (u32::from_str_radix(own_key, 16) == Ok(key)).then_some(())?;
        let forced = match proof.split_once('+') {
            Some((winner, plies)) => Some((winner.parse().ok()?, plies.parse().ok()?)),
            None => None,
        };
        let mover: Color = line.first().map_or(Some(Color::Black), |mover| mover.parse().ok())?;
        let turn = |(name, color): (&&str, Color)| {
            let mv: Move = name.parse().ok()?;
            mv.point().is_none_or(|point| rules.size().contains(point)).then_some(Turn { color, mv })
        };
        Some(Assessment {
            look: look.parse().ok()?,
            win_rate: win_rate.parse().ok().filter(|rate| (0.0..=1.0).contains(rate))?,
            lead: if lead == "-" { None } else { Some(lead.parse().ok().filter(|lead: &f32| lead.is_finite())?) },
            is_exact: proof != "-",
            forced,
            line: line.iter().skip(1).zip([mover, !mover].into_iter().cycle()).map(turn).collect::<Option<_>>()?,
        })
    }
}
