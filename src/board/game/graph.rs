//! The review of a line, filled in from the background: a quick look at every position, a full one, and then a deep
//! one at the worst mistakes.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::search::{Priority, Search, Searcher};
use crate::board::wire::{Named, Numbering, rounded};
use crate::grid::Color;
use crate::record::{NodeId, Record};
use crate::review::{Assessment, Effort, Look, Mistake, Review, Selection};
use crate::session::Session;

/// The least time between two views, and more for each position, since a long line's view is long.
const PAUSE: Duration = Duration::from_millis(100);
const PAUSE_PER_POSITION: Duration = Duration::from_micros(100);

pub struct Graph {
    pub review: Review,
    pub end: NodeId,
    /// Whether only the last move is to be judged.
    is_for_last_move: bool,
    search: Option<Search>,
    /// The position that is being searched, and how.
    task: (usize, Look),
    has_news: bool,
    next_view: Duration,
}

impl Graph {
    pub fn of_line(record: &Record, end: NodeId) -> Graph {
        let (review, task) = (Review::new(record, end), (0, Look::Quick));
        Graph { review, end, is_for_last_move: false, search: None, task, has_news: true, next_view: Duration::ZERO }
    }

    pub fn of_last_move(record: &Record) -> Graph {
        Graph { is_for_last_move: true, ..Graph::of_line(record, record.node()) }
    }

    fn next_task(&self, effort: &Effort) -> Option<(usize, Look)> {
        let first_lacking = |look| self.review.lacking(look).next().map(|index| (index, look));
        if self.is_for_last_move {
            return first_lacking(Look::Full).filter(|task| task.0 + 2 >= self.review.positions.len());
        }
        let shallow = first_lacking(Look::Quick).or_else(|| first_lacking(Look::Full));
        shallow.or_else(|| self.review.next_deep(effort, Selection::default()))
    }

    /// True if the record has gained an assessment.
    pub fn advance(&mut self, session: &mut Session, searcher: &Searcher, may_run: bool) -> Result<bool> {
        let effort = Effort::new(session.options(), Effort::USUAL_DEEPER);
        let mut answered = Search::take_answer(&mut self.search)?.map(|answer| Some(answer.analysis));
        self.search.take_if(|_| !may_run);
        let mut has_noted = false;
        loop {
            if let Some(analysis) = answered.take() {
                session
                    .edit(|record| self.review.note(record, self.task.0, &effort, self.task.1, analysis.as_ref()))?;
                (has_noted, self.has_news) = (true, true);
            }
            let next = (may_run && self.search.is_none()).then(|| self.next_task(&effort)).flatten();
            let Some((index, look)) = next else { return Ok(has_noted) };
            let query = self.review.query(session.kept().0, index, &effort, look)?;
            self.task = (index, look);
            match query.has_moves() {
                true => self.search = Some(searcher.begin(query, Priority::Background)),
                false => answered = Some(None),
            }
        }
    }

    pub fn fresh_view(&mut self, session: &Session) -> Option<Value> {
        let (review, now) = (&self.review, session.now());
        (self.has_news && now >= self.next_view).then_some(())?;
        let known = || review.positions.iter().map(|position| position.assessment.as_ref());
        let next = self.next_task(&Effort::new(session.options(), Effort::USUAL_DEEPER));
        (self.has_news, self.next_view) = (false, now + PAUSE + PAUSE_PER_POSITION * review.positions.len() as u32);
        Some(json!({
            "end": session.kept().0.anchor_of(self.end).index(),
            "win_rates": Vec::from_iter(known().map(|known| known.map(|known| rounded(known.win_rate)))),
            "leads": Vec::from_iter(known().map(|known| known?.lead.map(rounded))),
            "unit": review.unit(),
            "mistakes": Vec::from_iter(review.mistakes().map(|mistake| mistake_view(review, &mistake))),
            "black": review.summary(Color::Black),
            "white": review.summary(Color::White),
            "analyzer": Review::analyzer(session.kept().0),
            "pass": next.map(|(_, look)| json!({ "look": Named(look), "left": review.lacking(look).count() })),
        }))
    }
}

pub fn assessment_view(assessment: &Assessment) -> Value {
    let forced = assessment.forced.map(|(winner, plies)| json!({ "winner": Named(winner), "plies": plies }));
    let (win_rate, lead) = (rounded(assessment.win_rate), assessment.lead.map(rounded));
    json!({ "win_rate": win_rate, "lead": lead, "is_exact": assessment.is_exact, "forced": forced })
}

/// It does not give the better move away.
pub fn mistake_view(review: &Review, mistake: &Mistake) -> Value {
    let position = &review.positions[mistake.index];
    json!({
        "index": mistake.index,
        "node": position.node.index(),
        "number": position.number,
        "color": Named(mistake.turn.color),
        "point": Numbering(review.rules).of(mistake.turn.mv),
        "grade": mistake.grade,
        "loss": rounded(mistake.loss),
        "cost": mistake.cost(),
    })
}
