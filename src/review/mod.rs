//! Reviewing a game: the value of every position, and the moves that threw the most away.

mod page;

pub use page::page;

use crate::analyzer::{Query, QueryError, Question};
use crate::grid::{Color, Move};
use crate::record::Record;
use crate::record::sgf::Annotation;
use crate::rules::{Family, Game, Turn};
use crate::search::Value;
use crate::session::Session;

/// Less than this is within the noise of a search: a share of the chance to win, or in Othello discs.
const LEAST_LOSS: f32 = 0.05;
const LEAST_DISCS: f32 = 2.0;
const LONGEST_LINE: usize = 6;

/// Black's prospects in one position, and what the engine would play there.
struct Standing {
    win_rate: f32,
    lead: Option<f32>,
    line: Vec<Turn>,
}

impl Standing {
    fn in_words(&self) -> String {
        let lead = self.lead.map(|lead| format!(", lead {:+.1}", lead + 0.0)).unwrap_or_default();
        format!("Black {:.0}%{lead}", 100.0 * self.win_rate)
    }
}

pub struct Mistake {
    /// Of the move in the game's history.
    pub index: usize,
    loss: f32,
}

pub struct Review {
    record: Record,
    /// Before each move, and after the last.
    standings: Vec<Standing>,
    /// The worst first.
    pub mistakes: Vec<Mistake>,
}

impl Review {
    /// Searches each position of the session's game in turn, calling `progress` after each.
    pub fn of(session: &mut Session, most_mistakes: usize, mut progress: impl FnMut()) -> Result<Review, QueryError> {
        let mut review = Review { record: session.record(), standings: Vec::new(), mistakes: Vec::new() };
        let history = review.record.game.history().to_vec();
        let mut game = review.position_before(0);
        for next in history.iter().map(Some).chain([None]) {
            let mover = next.map_or(game.to_move(), |turn| turn.color);
            review.standings.push(assess(session, &mut game, mover)?);
            next.into_iter().for_each(|turn| game.force(turn.color, turn.mv));
            progress();
        }
        let least = if review.counts_discs() { LEAST_DISCS } else { LEAST_LOSS };
        review.mistakes = (0..history.len())
            .map(|index| Mistake { index, loss: review.loss(index) })
            .filter(|mistake| mistake.loss >= least)
            .collect();
        review.mistakes.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        review.mistakes.truncate(most_mistakes);
        Ok(review)
    }

    /// A win rate hides how a decided game of Othello is played, and its margins are reliable enough to use instead.
    fn counts_discs(&self) -> bool {
        match self.record.game.rules().family() {
            Family::Othello => true,
            Family::Go(_) | Family::Line(_) => false,
        }
    }

    /// What a move cost its player. The engine's own choice costs nothing, whatever the next search finds.
    fn loss(&self, index: usize) -> f32 {
        let turn = self.record.game.history()[index];
        let before = &self.standings[index];
        let after = &self.standings[index + 1];
        let worth = |standing: &Standing| standing.lead.filter(|_| self.counts_discs()).unwrap_or(standing.win_rate);
        if before.line.first().is_none_or(|best| *best == turn) {
            0.0
        } else {
            (worth(before) - worth(after)) * turn.color.sign() as f32
        }
    }

    fn position_before(&self, index: usize) -> Game {
        let mut game = self.record.game.clone();
        while game.history().len() > index {
            game.undo();
        }
        game
    }

    pub fn describe(&self, &Mistake { index, loss }: &Mistake) -> String {
        let Turn { color, mv } = self.record.game.history()[index];
        let cost = if self.counts_discs() {
            format!("{loss:.1} discs")
        } else {
            format!("{:.0}% of the chance to win", 100.0 * loss)
        };
        let line: Vec<String> = self.standings[index].line.iter().map(|turn| turn.mv.to_string()).collect();
        let then = if line.len() > 1 { format!(" (then {})", line[1..].join(" ")) } else { String::new() };
        format!("Move {}, {} {mv}, loses {cost}. Better is {}{then}.", index + 1, color.title(), line[0])
    }

    /// An annotation for every move, with the better line where it is one of the mistakes.
    pub fn annotations(&self) -> Vec<Annotation> {
        let annotation = |index: usize| {
            let mistake = self.mistakes.iter().find(|mistake| mistake.index == index);
            let blame = mistake.map(|mistake| format!("\n{}", self.describe(mistake))).unwrap_or_default();
            let better = mistake.map(|_| self.standings[index].line.clone()).unwrap_or_default();
            Annotation { comment: format!("papan: {}.{blame}", self.standings[index + 1].in_words()), better }
        };
        (0..self.standings.len() - 1).map(annotation).collect()
    }
}

/// The game is left as it was.
fn assess(session: &mut Session, game: &mut Game, mover: Color) -> Result<Standing, QueryError> {
    let has_margin = match game.rules().family() {
        Family::Go(_) | Family::Othello => true,
        Family::Line(_) => false,
    };
    let mut query = Query::new(game.clone(), mover, Question::Assessment, session.options().search.clone());
    query.focus.detailed = true;
    let analysis = query.has_moves().then(|| session.ask(query)).transpose()?;
    let Some(best) = analysis.as_ref().and_then(|analysis| analysis.best()) else {
        let margin = game.outcome().map_or(0.0, |outcome| outcome.margin_for(Color::Black));
        let lead = has_margin.then_some(margin as f32);
        return Ok(Standing { win_rate: Value::Exact(margin).win_rate(), lead, line: Vec::new() });
    };
    // The line is kept as far as it is legal under the full rules.
    let mut line: Vec<Turn> = Vec::new();
    for (mv, color) in best.line().take(LONGEST_LINE).zip([mover, !mover].into_iter().cycle()) {
        if game.judge(color, mv).is_err() || (mv == Move::Pass && line.last().is_some_and(|turn| turn.mv == Move::Pass))
        {
            break;
        }
        game.force(color, mv);
        line.push(Turn { color, mv });
    }
    line.iter().for_each(|_| _ = game.undo());
    let win_rate = if mover == Color::Black { best.value.win_rate() } else { 1.0 - best.value.win_rate() };
    let lead = best.margin().filter(|_| has_margin).map(|lead| lead * mover.sign() as f32);
    Ok(Standing { win_rate, lead, line })
}
