//! What each move cost its player, and which are mistakes.

use serde::Serialize;

use super::{Assessment, Review, Selection, USUAL_MISTAKES};
use crate::rules::{Family, Turn};

/// A forced win of no more plies is one that a player could have seen, however good or bad the position was already.
const SHORT_WIN: u32 = 9;

/// What losses are measured in. A win rate hides how a decided game is played, so a margin comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Points,
    Discs,
    WinRate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Grade {
    pub const ALL: [Grade; 3] = [Grade::Inaccuracy, Grade::Mistake, Grade::Blunder];
}

impl Unit {
    /// The least loss of each grade. Less than the first is within the noise of a search.
    fn thresholds(self) -> [f32; 3] {
        match self {
            Unit::Points | Unit::Discs => [2.0, 5.0, 10.0],
            Unit::WinRate => [0.1, 0.2, 0.3],
        }
    }

    fn worth(self, assessment: &Assessment) -> f32 {
        assessment.lead.filter(|_| self != Unit::WinRate).unwrap_or(assessment.win_rate)
    }
}

/// A move between two assessments.
pub struct Judged<'a> {
    pub turn: Turn,
    pub before: &'a Assessment,
    pub after: &'a Assessment,
    pub is_best: bool,
    /// The engine's own choice loses nothing, whatever the next search finds.
    pub loss: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mistake {
    /// Of the position after it.
    pub index: usize,
    pub turn: Turn,
    pub grade: Grade,
    pub unit: Unit,
    pub loss: f32,
    /// Whether the values before and after it are both those of best play.
    pub is_exact: bool,
    /// The plies of a forced win that the player had, and of one that the opponent has now.
    pub missed_win: Option<u32>,
    pub allowed_win: Option<u32>,
}

impl Review {
    pub fn unit(&self) -> Unit {
        let mut known = self.positions.iter().filter_map(|position| position.assessment.as_ref());
        match (self.rules.family(), known.all(|assessment| assessment.lead.is_some())) {
            (Family::Go(_), true) => Unit::Points,
            (Family::Othello, true) => Unit::Discs,
            (Family::Go(_) | Family::Othello | Family::Line(_), _) => Unit::WinRate,
        }
    }

    /// The move that led to a position, if it can be judged yet.
    pub fn judged(&self, index: usize, unit: Unit) -> Option<Judged<'_>> {
        let position = Some(&self.positions[index]).filter(|position| position.number > self.agreed)?;
        let (turn, after) = (position.turn?, position.assessment.as_ref()?);
        let before = self.positions[index - 1].assessment.as_ref()?;
        let is_best = *before.line.first().filter(|best| best.color == turn.color)? == turn;
        let loss = (unit.worth(before) - unit.worth(after)) * turn.color.sign() as f32;
        Some(Judged { turn, before, after, is_best, loss: if is_best { 0.0 } else { loss.max(0.0) + 0.0 } })
    }

    pub fn mistake_at(&self, index: usize, unit: Unit) -> Option<Mistake> {
        let Judged { turn, before, after, loss, .. } = self.judged(index, unit).filter(|judged| !judged.is_best)?;
        let [own, others] = [turn.color, !turn.color].map(|color| (before.win_of(color), after.win_of(color)));
        let missed_win = own.0.filter(|_| own.1.is_none());
        let allowed_win = others.1.filter(|_| others.0.is_none());
        let is_exact = before.is_exact && after.is_exact;
        let changes_result = is_exact && loss > 0.0 && before.win_rate != after.win_rate;
        let reached = unit.thresholds().iter().filter(|&&least| loss >= least).count();
        let severity = match missed_win.into_iter().chain(allowed_win).min() {
            Some(..=SHORT_WIN) => reached.max(1) + 1,
            // A long win that is no longer found may only have left the search's horizon, so alone it says nothing.
            Some(_) => reached + usize::from(reached > 0 || changes_result || allowed_win.is_some()),
            None => reached + usize::from(changes_result),
        };
        // These two change no result, but a player would want to know.
        let overlooked = own.0.filter(|&plies| plies == 1 && own.1 != Some(0));
        let hastened = others.1.filter(|&plies| plies <= 3 && others.0 > Some(plies + 3));
        let severity = severity.max(usize::from(overlooked.or(hastened).is_some()));
        let (missed_win, allowed_win) = (missed_win.or(overlooked), allowed_win.or(hastened));
        let grade = Grade::ALL[severity.min(3).checked_sub(1)?];
        Some(Mistake { index, turn, grade, unit, loss, is_exact, missed_win, allowed_win })
    }

    /// In the order of play.
    pub fn mistakes(&self) -> impl Iterator<Item = Mistake> {
        let unit = self.unit();
        (0..self.positions.len()).filter_map(move |index| self.mistake_at(index, unit))
    }

    /// The worst first.
    pub fn worst(&self, Selection { color, most }: Selection) -> Vec<Mistake> {
        let is_wanted = |mistake: &Mistake| color.is_none_or(|color| color == mistake.turn.color);
        let mut worst: Vec<Mistake> = self.mistakes().filter(is_wanted).collect();
        worst.sort_by(|a, b| b.grade.cmp(&a.grade).then(b.loss.total_cmp(&a.loss)));
        let blunders = worst.partition_point(|mistake| mistake.grade == Grade::Blunder);
        worst.truncate(most.unwrap_or(blunders.max(USUAL_MISTAKES)));
        worst
    }

    /// What the engine would have played instead, each move with its number.
    pub fn better_line(&self, mistake: &Mistake) -> impl Iterator<Item = (usize, Turn)> {
        let line = self.positions[mistake.index - 1].assessment.iter().flat_map(|before| &before.line);
        (self.positions[mistake.index].number..).zip(line.copied())
    }
}
