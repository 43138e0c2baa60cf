//! What the page is told of a game. `page/types.d.ts` describes each view.
//!
//! The short views are made at every turn of the hub, and sent if they differ from the last. The long ones are made only
//! when they are out of date.

use serde_json::{Map, Value, json};

use super::OpenGame;
use super::new::rule_options;
use super::play::act_in_words;
use crate::board::wire::{Named, rounded, stones};
use crate::engine::othello::openings;
use crate::grid::{Color, Move, Point, Step};
use crate::record::coordinates::column_letter;
use crate::record::diagram::{counts, marks, rows_from_top, symbol};
use crate::record::svg::is_played_in_squares;
use crate::rules::go::fixed_handicap;
use crate::rules::opening::{Act, MOST_DECLARED, Opening, Task};
use crate::rules::{Family, Game};

impl OpenGame {
    /// For a game that no tab shows, they have yet to be made.
    pub fn present_views(&mut self) -> Map<String, Value> {
        if self.views.is_empty() { self.changed_views() } else { self.views.clone() }
    }

    pub fn changed_views(&mut self) -> Map<String, Value> {
        let is_missing = |name| !self.views.contains_key(name);
        let made = [
            ("game", Some(self.game_view())),
            ("position", Some(self.position_view())),
            ("play", Some(self.play_view())),
            ("study", Some(self.study_view())),
            ("tree", is_missing("tree").then(|| self.tree_view())),
            ("lessons", is_missing("lessons").then(|| self.lessons_view())),
            ("review", self.fresh_review_view()),
        ];
        let made = made.into_iter().filter_map(|(name, view)| Some((name.to_owned(), view?)));
        let changed: Map<_, _> = made.filter(|(name, view)| self.views.get(name) != Some(view)).collect();
        self.views.extend(changed.clone());
        changed
    }

    pub(super) fn rules_in_words(&self) -> String {
        let (game, opening) = (self.session.game(), self.record().opening_rule());
        let handicap =
            Some(game.setup().handicap).filter(|&stones| stones > 0).map(|stones| format!("handicap {stones}"));
        let own = game.rules().to_string().replace("TicTacToe", "Tic-tac-toe");
        [own]
            .into_iter()
            .chain(handicap)
            .chain(opening.map(|rule| rule.title().to_owned()))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn game_view(&self) -> Value {
        let (game, [black, white]) = (self.session.game(), &self.record().info.players.0);
        let (rules, mut options) = (game.rules(), self.session.options().clone());
        options.rules.komi = Some(rules.komi()).filter(|&komi| komi != options.rules.go_rules.usual_komi());
        options.rules.komi.take_if(|_| rules.go_rules().is_none());
        let origin = self.state.origin.as_ref().and_then(|origin| origin.path.file_name());
        json!({
            "kind": Named(rules.kind()),
            "title": self.title(),
            "rules": self.rules_in_words(),
            "occasion": [&self.record().info.event, &self.record().info.date],
            "options": rule_options(&options),
            "handicap": game.setup().handicap,
            "columns": Vec::from_iter((0..game.size().width()).map(|column| column_letter(rules, column))),
            "rows": Vec::from_iter(rows_from_top(game).iter().map(|row| row + 1)),
            "is_in_squares": is_played_in_squares(rules.kind()),
            "stars": self.numbering().all(stars(game)),
            "black": black,
            "white": white,
            "mode": self.state.mode,
            "terms": self.state.contest.as_ref().map(|contest| &contest.terms),
            "file": origin.map(|name| name.display().to_string()),
        })
    }

    fn position_view(&self) -> Value {
        let (record, game, numbering) = (self.record(), self.session.game(), self.numbering());
        let (what, tallies) = counts(game);
        let moves = if game.rules().go_rules().is_some() { game.moves_for(game.to_move()) } else { game.legal_moves() };
        let legal = match record.open_opening() {
            Some(opening) => numbering.all(opening_points(game, opening)),
            None => moves.into_iter().map(|mv| numbering.of(mv)).collect(),
        };
        let forbidden = game.board().line().map(|_| marks(game).0);
        let book = self.session.book_moves().into_iter();
        json!({
            "node": record.anchor().index(),
            "tip": record.anchor_of(self.tip).index(),
            "head": record.anchor_of(self.head).index(),
            "number": record.moves_played(),
            "stones": stones(game),
            "to_move": Named(game.to_move()),
            "last": game.history().last().map(|turn| json!({ "point": numbering.of(turn.mv), "color": Named(turn.color) })),
            "legal": legal,
            "forbidden": numbering.all(forbidden.unwrap_or_default()),
            "winning": numbering.all(winning_row(game)),
            "counts": { "what": what, "black": tallies[Color::Black], "white": tallies[Color::White] },
            "outcome": game.outcome().filter(|_| game.rules().go_rules().is_none()).map(|outcome| outcome.in_words()),
            "result": record.info.result,
            "comment": record.comment(),
            "markup": Vec::from_iter(record.markup().into_iter().map(|(at, text)| json!({ "point": numbering.of(at), "text": text }))),
            "opening": openings::name(game),
            "book": Vec::from_iter(book.map(|it| json!({ "point": numbering.of(it.point), "discs": rounded(it.discs) }))),
            "choice": record.open_opening().and_then(|opening| self.choice_view(opening)),
        })
    }

    fn choice_view(&self, opening: &Opening) -> Option<Value> {
        let choice = opening.choice()?;
        let offerable = self.session.game().size().points().filter(|&point| opening.judge(Act::Offer(point)).is_ok());
        Some(json!({
            "words": format!("{} is to {choice}", choice.color.title()),
            "may_swap": choice.may_swap,
            "may_add_two": choice.may_add_two,
            "most_declared": if choice.task == Task::Declaration { MOST_DECLARED } else { 0 },
            "offerable": self.numbering().all(offerable.filter(|_| choice.may_offer)),
            "offers": self.numbering().all(opening.offers()),
            "is_offering": matches!(choice.task, Task::Offers(_)),
        }))
    }

    /// Lists with an entry for each step, each before its variations.
    fn tree_view(&self) -> Value {
        let (record, numbering, steps) = (self.record(), self.numbering(), || self.steps.iter());
        let name = |node| record.act_at(node).map_or("setup".to_owned(), |act| act_in_words(numbering.0, act));
        let names = steps().enumerate().skip(1).filter(|(_, step)| step.turn.is_none());
        let commented = steps().enumerate().filter(|(_, step)| record.has_comment(step.node));
        json!({
            "nodes": Vec::from_iter(steps().map(|step| step.node.index())),
            "parents": Vec::from_iter(steps().map(|step| step.parent)),
            "points": Vec::from_iter(steps().map(|step| numbering.of(step.turn.map_or(Move::Pass, |turn| turn.mv)))),
            "colors": String::from_iter(steps().map(|step| symbol(step.turn.map(|turn| turn.color)))),
            "names": Map::from_iter(names.map(|(index, step)| (index.to_string(), name(step.node).into()))),
            "commented": Vec::from_iter(commented.map(|(index, _)| index)),
        })
    }
}

/// Where a click does something under an opening rule.
fn opening_points(game: &Game, opening: &Opening) -> Vec<Point> {
    let wants_offers = opening.choice().is_some_and(|choice| matches!(choice.task, Task::Offers(_)));
    let act = if wants_offers { Act::Offer } else { Act::Play };
    game.size().points().filter(|&point| opening.judge(act(point)).is_ok()).collect()
}

fn stars(game: &Game) -> Vec<Point> {
    match game.rules().family() {
        Family::Go(_) => marks(game).0,
        Family::Line(_) if !is_played_in_squares(game.rules().kind()) => {
            fixed_handicap(game.size(), 5).unwrap_or_default()
        }
        Family::Othello | Family::Line(_) => Vec::new(),
    }
}

/// The stones in a row with which the last move won a line game.
fn winning_row(game: &Game) -> Vec<Point> {
    let row = || {
        let (goal, turn) = (game.rules().variant().goal()?, game.history().last()?);
        let last = turn.mv.point().filter(|_| game.outcome().and_then(|it| it.winner()) == Some(turn.color))?;
        let run = |step: Step| {
            let points = std::iter::successors(Some(last + step), move |&point| Some(point + step));
            points.take_while(|&point| game.stone(point) == Some(turn.color))
        };
        let rows = Step::LINES.map(|step| run(step).chain(run(-step)).chain([last]).collect::<Vec<_>>());
        rows.into_iter().find(|row| goal.is_met(turn.color, row.len(), false))
    };
    row().unwrap_or_default()
}
