//! Textbook searches of the present position, with their trees, for the page to step through.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::search::{Priority, Search};
use super::{Mode, OpenGame};
use crate::analyzer::{Answer, Query, Question};
use crate::board::wire::Named;
use crate::drawing::Drawing;
use crate::engine::{Method, SearchSettings};
use crate::record::coordinates::vertex;
use crate::rules::Game;
use crate::search::textbook::Figure;

const MOST_TIME: Duration = Duration::from_secs(10);
const MOST_DEPTH: u32 = 12;
const MOST_PLAYOUTS: u64 = 10_000;

#[derive(Deserialize)]
pub struct Syllabus {
    /// One, or two to compare.
    methods: Vec<Named<Method>>,
    depth: u32,
    /// For `mcts`, in place of the depth.
    playouts: u64,
    ordering: bool,
    /// Whether only plausible moves are tried.
    filter: bool,
}

pub struct Lesson {
    search: Option<Search>,
    view: Value,
}

impl OpenGame {
    pub(super) fn begin_lessons(&mut self, syllabus: &Syllabus) -> Result<()> {
        let &Syllabus { ref methods, depth, playouts, ordering, filter } = syllabus;
        let game = self.session.game();
        ensure!(self.state.mode == Mode::Learn, "searches are shown under Learn");
        ensure!(methods.len() <= 2, "at most two methods are compared");
        ensure!((1..=MOST_DEPTH).contains(&depth), "the depth must be from 1 to {MOST_DEPTH}");
        ensure!((1..=MOST_PLAYOUTS).contains(&playouts), "there must be from 1 to {MOST_PLAYOUTS} simulations");
        ensure!(game.outcome().is_none(), "the game is over, so there is nothing to search");
        for &Named(method) in methods {
            method.check(game.rules().kind())?;
            ensure!(method.is_textbook(), "{method} is no textbook search");
        }
        let lesson = |&Named(method): &Named<Method>| {
            let (depth, nodes) = if method == Method::Mcts { (None, Some(playouts)) } else { (Some(depth), None) };
            // With one seed, two methods break ties alike.
            let (move_time, seed, filter) = (Some(MOST_TIME), Some(0), Some(filter));
            let settings =
                SearchSettings { method, depth, nodes, move_time, seed, ordering, filter, ..Default::default() };
            let query = Query { traced: true, ..Query::new(game.clone(), game.to_move(), Question::Move, settings) };
            Lesson {
                search: Some(self.searcher.begin(query, Priority::Asked)),
                view: json!({ "method": Named(method) }),
            }
        };
        self.lessons = methods.iter().map(lesson).collect();
        self.views.remove("lessons");
        Ok(())
    }

    pub(super) fn advance_lessons(&mut self) -> Result<()> {
        for lesson in &mut self.lessons {
            if let Some(answer) = Search::take_answer(&mut lesson.search)? {
                lesson.view["result"] = result(self.session.game(), &answer);
                self.views.remove("lessons");
            }
        }
        Ok(())
    }

    pub(super) fn lessons_view(&self) -> Value {
        self.lessons.iter().map(|lesson| lesson.view.clone()).collect()
    }
}

fn result(game: &Game, Answer { analysis, method, time, .. }: &Answer) -> Value {
    let name = |mv| vertex(game.rules(), mv);
    let drawing = Drawing { method: *method, game: Some(game), trees: &analysis.trees };
    json!({
        "move": analysis.best().map(|best| name(best.mv)),
        "value": analysis.best().map(|best| Figure::from(best.value).text),
        "nodes": analysis.nodes,
        // A little of the time is kept back.
        "is_cut_short": *time >= MOST_TIME.mul_f32(0.99),
        "trees": drawing.as_json(&name)["trees"].take(),
    })
}
