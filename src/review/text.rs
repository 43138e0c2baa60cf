//! A review in words: for the terminal, and as comments in the record.

use super::summary::Totals;
use super::{Assessment, Grade, Mistake, Review, Selection, Unit};
use crate::engine::othello::openings;
use crate::grid::Color;
use crate::record::coordinates::vertex;
use crate::record::{Record, columns};
use crate::text::printable;

impl Unit {
    pub(super) fn amount(self, loss: f32) -> String {
        match self {
            Unit::Points => format!("{loss:.1} points"),
            Unit::Discs => format!("{loss:.1} discs"),
            Unit::WinRate => format!("{:.0}%", 100.0 * loss),
        }
    }
}

impl Mistake {
    /// What it did to a forced win, such as "allows a forced win in 5 moves".
    fn forced_in_words(&self) -> Option<String> {
        let win = |plies: u32| match plies {
            0 => "a forced win".to_owned(),
            1 => "an immediate win".to_owned(),
            _ => format!("a forced win in {plies} moves"),
        };
        let allows = |plies| match plies {
            0 => "loses the game".to_owned(),
            _ => format!("allows {}", win(plies)),
        };
        let parts = [self.missed_win.map(|plies| format!("misses {}", win(plies))), self.allowed_win.map(allows)];
        parts.into_iter().flatten().reduce(|first, second| format!("{first} and {second}"))
    }

    fn loss_in_words(&self) -> String {
        let rest = match self.unit {
            Unit::WinRate => " of the chance to win",
            Unit::Points | Unit::Discs if self.is_exact => " (exact)",
            Unit::Points | Unit::Discs => "",
        };
        format!("loses {}{rest}", self.unit.amount(self.loss))
    }

    /// Its cost in the game's own terms.
    pub fn cost(&self) -> String {
        self.forced_in_words().unwrap_or_else(|| self.loss_in_words())
    }
}

impl Assessment {
    fn in_words(&self) -> String {
        let lead = self.lead.map(|lead| format!(", lead {:+.1}", lead + 0.0)).unwrap_or_default();
        format!("Black {:.0}%{lead}", 100.0 * self.win_rate)
    }
}

impl Review {
    pub fn describe(&self, mistake: &Mistake) -> String {
        let (number, name) = (self.positions[mistake.index].number, |mv| vertex(self.rules, mv));
        let mut line = self.better_line(mistake);
        let better = line.next().map(|(_, turn)| name(turn.mv)).unwrap_or_default();
        let rest: Vec<String> = line.map(|(number, turn)| format!("{number}. {}", name(turn.mv))).collect();
        let then = if rest.is_empty() { String::new() } else { format!(" (then {})", rest.join(", ")) };
        let grade = match mistake.grade {
            Grade::Inaccuracy => "An inaccuracy",
            Grade::Mistake => "A mistake",
            Grade::Blunder => "A blunder",
        };
        let why = mistake.forced_in_words().map(|words| format!(": it {words}")).unwrap_or_default();
        let played = format!("{} {}", mistake.turn.color.title(), name(mistake.turn.mv));
        format!("Move {number}, {played}, {}. Better is {better}{then}. {grade}{why}.", mistake.loss_in_words())
    }

    /// The name of each position that has one.
    fn opening_names(&self, record: &Record) -> Vec<(usize, &'static str)> {
        let is_othello = record.game().board().othello().is_some();
        let name = |index: usize| {
            let game = record.game_at(self.positions[index].node).ok()?;
            Some((index, openings::name_of(game.board().othello()?)?))
        };
        (0..self.positions.len().min(self.rules.size().area())).filter(|_| is_othello).filter_map(name).collect()
    }

    pub(super) fn opening(&self, record: &Record) -> Option<&'static str> {
        self.opening_names(record).pop().map(|(_, name)| name)
    }

    /// The record with a comment on every move, and the better line beside each mistake.
    pub fn annotated(&self, record: &Record, selection: Selection) -> Record {
        let (names, mut record) = (self.opening_names(record), record.clone());
        let mut blames = vec![String::new(); self.positions.len()];
        for mistake in self.worst(selection) {
            blames[mistake.index] = format!("\n{}", self.describe(&mistake));
            let line: Vec<_> = self.better_line(&mistake).map(|(_, turn)| turn).collect();
            record.add_variation(self.positions[mistake.index].node, &line, "papan prefers this.");
        }
        for (index, position) in self.positions.iter().enumerate().filter(|(_, position)| position.turn.is_some()) {
            let value = position.assessment.as_ref().map(Assessment::in_words).unwrap_or_default();
            let named = names.iter().find(|named| named.0 == index);
            let opening = named.map(|(_, name)| format!(". This is the {name} opening")).unwrap_or_default();
            record.add_comment(position.node, &format!("papan: {value}{opening}.{}", blames[index]));
        }
        record
    }

    /// A heading, and a row for each player and phase.
    pub(super) fn summary_table(&self, selection: Selection) -> Vec<Vec<String>> {
        let heading = ["", "moves", "best", "mean loss", "inaccuracies", "mistakes", "blunders"];
        let (mut rows, unit) = (vec![heading.map(str::to_owned).to_vec()], self.unit());
        for color in selection.colors() {
            for Totals { phase, moves, best_moves, mean_loss, inaccuracies, mistakes, blunders } in self.summary(color)
            {
                let best = format!("{:.0}%", 100.0 * best_moves as f32 / moves as f32);
                let first = [format!("{}, {phase}", color.title()), moves.to_string(), best, unit.amount(mean_loss)];
                rows.push(first.into_iter().chain([inaccuracies, mistakes, blunders].map(|n| n.to_string())).collect());
            }
        }
        rows
    }
}

impl Selection {
    pub(super) fn colors(self) -> impl Iterator<Item = Color> {
        Color::BOTH.into_iter().filter(move |&color| self.color.is_none_or(|wanted| wanted == color))
    }
}

/// What `papan review` prints.
pub fn text(review: &Review, record: &Record, selection: Selection) -> String {
    let worst = review.worst(selection);
    let found = review.worst(Selection { most: Some(usize::MAX), ..selection }).len();
    let whose = selection.color.map(|color| format!(" of {}'s", color.title())).unwrap_or_default();
    let verdict =
        if found == 0 { format!("No mistake{whose} was found.") } else { format!("The worst mistakes{whose}:") };
    let opening = review.opening(record).map(|name| format!(" The opening is the {name}.")).unwrap_or_default();
    let mut lines = vec![format!("{}, {} moves.{opening} {verdict}", review.rules, review.moves())];
    lines.extend(worst.iter().map(|mistake| format!("  {}", review.describe(mistake))));
    if found > worst.len() {
        lines.push(format!("  There are {} lesser ones, which --mistakes {found} shows.", found - worst.len()));
    }
    let table = review.summary_table(selection);
    if table.len() > 1 {
        lines.extend([String::new()].into_iter().chain(columns(&table)).chain([String::new()]));
    }
    lines.push(format!("Analysed with {}.", Review::analyzer(record)));
    printable(&lines.join("\n"))
}
