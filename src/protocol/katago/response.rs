//! The JSON protocol's answer for one position.

use super::fields::{Field, Fields, View, sign};
use super::request::Request;
use crate::analyzer::Query;
use crate::grid::{Color, Move, Point, PointMap, Size, Symmetry, keys};
use crate::rules::{Game, Outcome};
use crate::search::{Analysis, Candidate, Prediction, Value};

/// What a response needs of its position.
pub struct Facts {
    to_move: Color,
    symmetric_key: u64,
    outcome: Option<Outcome>,
    /// Whether the request leaves any move to show.
    pub allows_a_move: bool,
    /// A search that is left with no move ignores these.
    avoid: Vec<Move>,
}

impl Facts {
    pub fn of(Query { game, color, focus, .. }: &Query) -> Facts {
        let allows_a_move = focus.avoid.is_empty() || focus.avoid.len() < game.moves_for(*color).len();
        Facts {
            avoid: focus.avoid.clone(),
            to_move: *color,
            symmetric_key: symmetric_key(game),
            outcome: game.outcome(),
            allows_a_move,
        }
    }
}

/// The same for positions that mirror each other.
fn symmetric_key(game: &Game) -> u64 {
    let ko = game.board().go().and_then(|board| board.ko());
    let key = |symmetry: Symmetry| {
        let stones = game.stones().map(|(color, point)| keys::stone(color, symmetry.apply(point)));
        stones.chain(ko.map(|point| keys::ko(symmetry.apply(point)))).fold(keys::turn(game.to_move()), |a, b| a ^ b)
    };
    Symmetry::all(game.size()).map(key).min().unwrap_or_default() ^ keys::mix(!(game.size().area() as u64))
}

/// Adds the results. Without an analysis, the game is over.
pub fn add_results(fields: &mut Fields, request: &Request, facts: &Facts, analysis: Option<&Analysis>) {
    let size = request.course.rules.size();
    let nothing = Analysis::default();
    let view = View {
        analysis: analysis.unwrap_or(&nothing),
        size,
        sign: sign(request.perspective, facts.to_move),
        most_replies: request.most_replies,
        wanted: request.wanted,
        spell: &|mv| mv.to_string(),
    };
    let is_go = request.course.rules.go_rules().is_some();
    let analysis = view.analysis;
    let is_rated = |(rank, candidate): &(usize, &Candidate)| match analysis.statistics {
        Some(_) => candidate.nodes > 0,
        None => *rank == 0 || candidate.value != Value::Unknown,
    };
    let shown = analysis
        .candidates
        .iter()
        .enumerate()
        .filter(is_rated)
        .filter(|(_, candidate)| !facts.avoid.contains(&candidate.mv));
    let infos =
        shown.enumerate().map(|(order, (_, candidate))| Field::Object(move_info(&view, order, candidate, is_go)));
    fields.add("moveInfos", Field::List(infos.collect()));
    fields.add("rootInfo", Field::Object(root_info(&view, facts, is_go)));
    view.add_ownership(fields, ["ownership", "ownershipStdev"], None);
    for (name, prediction) in [("policy", &analysis.prediction), ("humanPolicy", &analysis.human_prediction)] {
        if let Some(prediction) = prediction.as_ref().filter(|_| request.wants_policy) {
            fields.add(name, Field::Numbers(policy(prediction, size)));
        }
    }
}

fn move_info(view: &View, order: usize, candidate: &Candidate, is_go: bool) -> Fields {
    let mut fields = view.move_info(order, candidate);
    if let Some(statistics) = candidate.statistics {
        fields.add_points("edgeWeight", statistics.weight);
        // The order is by weight, except that the surest of the heavy moves comes first.
        let is_first = candidate.mirror_of.unwrap_or(candidate.mv) == view.analysis.candidates[0].mv;
        let rivals = view.analysis.candidates.iter().filter(|_| is_first).filter_map(|rival| rival.statistics);
        fields.add_points("playSelectionValue", rivals.map(|rival| rival.weight).fold(statistics.weight, f32::max));
    }
    if let Some(human) = &view.analysis.human_prediction {
        let prior = human.policy.iter().find(|choice| choice.0 == candidate.mv);
        fields.add_share("humanPrior", prior.map_or(0.0, |choice| choice.1));
    }
    if !is_go {
        fields.add("value", Field::Text(candidate.value.to_string()));
    }
    view.add_ownership(&mut fields, ["ownership", "ownershipStdev"], Some(candidate));
    fields
}

fn root_info(view: &View, facts: &Facts, is_go: bool) -> Fields {
    let ended = facts.outcome.map_or(Value::Unknown, |outcome| match outcome {
        Outcome::Win(winner) => Value::WinRate(f32::from(winner == facts.to_move)),
        _ => Value::Exact(outcome.margin_for(facts.to_move)),
    });
    let mut fields = view.root_info(view.analysis.best().unwrap_or(&Candidate::new(Move::Pass, ended)));
    // KataGo has this other name for the lead only in its moves.
    fields.0.retain(|(name, _)| *name != "scoreMean");
    fields.add("currentPlayer", Field::Text(facts.to_move.letter().to_string()));
    fields.add("symHash", Field::Text(format!("{:016X}{:016X}", facts.symmetric_key, keys::mix(facts.symmetric_key))));
    if let Some(raw) = &view.analysis.prediction {
        fields.add_share("rawWinrate", view.chance(raw.win_rate));
        fields.add_points("rawLead", view.sign * raw.lead);
        fields.add_points("rawScoreSelfplay", view.sign * raw.score);
        fields.add_points("rawScoreSelfplayStdev", raw.score_stdev);
        fields.add_share("rawNoResultProb", raw.no_result);
    }
    if let Some(human) = &view.analysis.human_prediction {
        fields.add_share("humanWinrate", view.chance(human.win_rate));
        fields.add_points("humanScoreMean", view.sign * human.score);
        fields.add_points("humanScoreStdev", human.score_stdev);
        if let Some(uncertainty) = human.uncertainty {
            fields.add_share("humanStWrError", uncertainty.outcome / 2.0);
            fields.add_points("humanStScoreError", uncertainty.score);
        }
    }
    if !is_go {
        fields.add_count("depth", view.analysis.depth.into());
        facts.outcome.into_iter().for_each(|outcome| fields.add("result", Field::Text(outcome.to_string())));
    }
    fields
}

/// From the top left, and then the pass, with -1 for an illegal move.
fn policy(prediction: &Prediction, size: Size) -> Vec<f32> {
    let mut priors = PointMap::filled(-1.0);
    prediction.policy.iter().for_each(|&(mv, prior)| priors[mv.packed()] = prior);
    let from_top = (0..size.height()).rev().flat_map(|row| (0..size.width()).map(move |column| Point::at(column, row)));
    from_top.chain([Move::Pass.packed()]).map(|point| priors[point]).collect()
}
