//! Studying a game: which analysis runs, and the quiz in which a mistake is tried again.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::finding::Finding;
use super::graph::{Graph, assessment_view, mistake_view};
use super::live::Live;
use super::{Attention, Mode, OpenGame};
use crate::board::wire::frames;
use crate::record::{NodeId, Record, Step};
use crate::review::{Assessment, Look};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Analyse(bool),
    /// Drops the line's analysis, so that it is made again.
    Forget,
    Solve,
    /// The life and death of the group on a point.
    Life(i32),
    /// Ends either, or puts its result away.
    Dismiss,
    /// Goes to the position before the move of this node, and hides the answer.
    Retry(usize),
    EndQuiz,
}

struct Quiz {
    mistake: Step,
    before: NodeId,
    /// The line to the move that was tried instead.
    attempt: Option<Graph>,
}

#[derive(Default)]
pub struct Study {
    attention: Attention,
    /// That of the line that is shown.
    graph: Option<Graph>,
    live: Live,
    finding: Option<Finding>,
    quiz: Option<Quiz>,
}

impl Study {
    pub fn is_in_quiz(&self) -> bool {
        self.quiz.is_some()
    }

    pub fn end_quiz(&mut self) {
        self.quiz = None;
    }

    pub fn leave_position(&mut self, now: Duration) {
        (self.live, self.finding) = (Live::after_a_step(now), None);
    }

    /// The first step from a quiz's position is the attempt, and any further one ends the quiz.
    pub fn note_attempt(&mut self, record: &Record) {
        self.quiz.take_if(|quiz| quiz.attempt.is_some());
        if let Some(quiz) = &mut self.quiz {
            quiz.attempt = Some(Graph::of_last_move(record));
        }
    }
}

impl OpenGame {
    pub fn is_analysed(&self) -> bool {
        self.state.mode == Mode::Study && !self.state.is_analysis_off
    }

    pub(super) fn obey_in_study(&mut self, command: Command) -> Result<()> {
        ensure!(self.state.mode == Mode::Study, "the game is not being studied");
        match command {
            Command::Analyse(is_on) => {
                self.state.is_analysis_off = !is_on;
                self.unsaved.note_detail(self.session.now());
            }
            Command::Forget => {
                self.study
                    .graph
                    .take()
                    .into_iter()
                    .for_each(|mut graph| self.session.edit(|it| graph.review.forget(it)));
                self.unsaved.note_detail(self.session.now());
            }
            Command::Solve => self.study.finding = Some(Finding::proof(&self.session, &self.searcher)?),
            Command::Life(number) => {
                self.study.finding =
                    Some(Finding::life(&self.session, &self.searcher, self.numbering().point(number)?)?);
            }
            Command::Dismiss => self.study.finding = None,
            Command::Retry(node) => {
                let mistake = self.step(node)?;
                let color = mistake.turn.context("only a move can be tried again")?.color;
                let due = self.record().game_at(self.steps[mistake.parent].node)?.to_move();
                ensure!(color == due, "that move was played out of turn, so it cannot be tried again");
                self.study.end_quiz();
                self.visit(mistake)?;
                self.visit(self.steps[mistake.parent])?;
                self.study.quiz = Some(Quiz { mistake, before: self.steps[mistake.parent].node, attempt: None });
            }
            Command::EndQuiz => {
                let before = self.study.quiz.take().map(|quiz| quiz.before.index());
                before.map_or(Ok(()), |node| self.visit(self.step(node)?))?;
            }
        }
        Ok(())
    }

    /// A search that fails turns the analysis off, or it would fail for ever.
    pub(super) fn advance_study(&mut self, attention: Attention) -> Result<()> {
        if self.state.mode != Mode::Study {
            self.study = Study::default();
            return Ok(());
        }
        self.study.attention = attention;
        self.run_searches().inspect_err(|_| self.state.is_analysis_off = true)
    }

    fn run_searches(&mut self) -> Result<()> {
        let may_run = self.is_analysed() && self.study.attention == Attention::Full;
        let OpenGame { session, searcher, study: Study { graph, live, finding, quiz, .. }, unsaved, tip, .. } = self;
        graph.take_if(|graph| graph.end != *tip);
        let graph = graph.get_or_insert_with(|| Graph::of_line(session.kept().0, *tip));
        let is_busy = finding.as_mut().map_or(Ok(false), |finding| finding.advance(session))?;
        let attempt = quiz.as_mut().and_then(|quiz| quiz.attempt.as_mut());
        let has_judged = attempt.map_or(Ok(false), |attempt| attempt.advance(session, searcher, true))?;
        if graph.advance(session, searcher, may_run && !is_busy && quiz.is_none())? || has_judged {
            unsaved.note_detail(session.now());
        }
        live.advance(session, searcher, may_run && !is_busy && quiz.is_none())
    }

    /// `None` if it has not changed, or was sent a moment ago.
    pub(super) fn fresh_review_view(&mut self) -> Option<Value> {
        match &mut self.study.graph {
            Some(graph) => graph.fresh_view(&self.session),
            None => Some(Value::Null),
        }
    }

    fn line_of(&self, assessment: &Assessment) -> Vec<Value> {
        let (game, moves) = (self.session.game(), assessment.line.iter().map(|turn| turn.mv));
        frames(game, assessment.line.first().map_or(game.to_move(), |turn| turn.color), moves)
    }

    pub(super) fn study_view(&self) -> Value {
        let Study { attention, graph: Some(Graph { review, .. }), live, finding, quiz } = &self.study else {
            return Value::Null;
        };
        let anchor = self.record().anchor();
        let here = review.positions.iter().position(|position| position.node == anchor).filter(|_| quiz.is_none());
        let assessment = here.and_then(|index| review.positions[index].assessment.as_ref());
        let mistake = here.and_then(|index| review.mistake_at(index, review.unit()));
        json!({
            "is_on": !self.state.is_analysis_off,
            "is_elsewhere": *attention == Attention::Shared,
            "live": live.view.as_ref().filter(|_| self.is_analysed()),
            "assessment": assessment.map(assessment_view),
            "best": assessment.map(|assessment| self.line_of(assessment)),
            "mistake": mistake.map(|it| json!({ "about": mistake_view(review, &it), "words": review.describe(&it) })),
            "finding": finding.as_ref().map(|finding| finding.view(self.numbering())),
            "quiz": quiz.as_ref().map(|quiz| self.quiz_view(quiz)),
        })
    }

    fn quiz_view(&self, Quiz { mistake, attempt, .. }: &Quiz) -> Value {
        let verdict = attempt.as_ref().map(|Graph { review, .. }| {
            let (last, unit) = (review.positions.len() - 1, review.unit());
            let is_judged = review.has_had(last, Look::Full) && review.has_had(last - 1, Look::Full);
            match (review.judged(last, unit).map(|judged| judged.is_best), review.mistake_at(last, unit)) {
                _ if !is_judged => json!({ "kind": "pending" }),
                (_, Some(again)) => json!({ "kind": "bad", "cost": again.cost() }),
                (Some(true), None) => json!({ "kind": "best" }),
                (_, None) => json!({ "kind": "good" }),
            }
        });
        json!({ "node": mistake.node.index(), "verdict": verdict })
    }
}
