//! A review as JSON, in the format `papan-review` 1. `docs/reviews.md` lists its fields.

use serde_json::{Map, Value, json};

use super::{Assessment, Effort, Mistake, Review, Selection};
use crate::record::Record;
use crate::record::coordinates::vertex;
use crate::rules::Turn;

/// Single precision would show as a long tail of digits.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut first, second) {
        fields.extend(more);
    }
    first
}

fn value(assessment: &Assessment) -> Value {
    let forced = assessment.forced.map(|(winner, plies)| json!({ "winner": winner.to_string(), "moves": plies }));
    json!({
        "win_rate": rounded(assessment.win_rate),
        "lead": assessment.lead.map(rounded),
        "exact": assessment.is_exact,
        "forced_win": forced,
        "search": assessment.look.to_string(),
    })
}

pub fn json(review: &Review, record: &Record, effort: &Effort, selection: Selection) -> Value {
    let (rules, unit) = (review.rules, review.unit());
    let numbered = |(number, Turn { color, mv }): (usize, Turn)| json!({ "number": number, "color": color.to_string(), "vertex": vertex(rules, mv), "gtp": mv.to_string() });
    let played = |index: usize| {
        let position = &review.positions[index];
        let judgement = json!({
            "phase": review.phase(index),
            "loss": review.judged(index, unit).map(|judged| rounded(judged.loss)),
            "grade": review.mistake_at(index, unit).map(|mistake| mistake.grade),
            "after": position.assessment.as_ref().map(value),
        });
        Some(joined(numbered((position.number, position.turn?)), judgement))
    };
    let mistake = |mistake: &Mistake| {
        let details = json!({
            "exact": mistake.is_exact,
            "missed_win": mistake.missed_win,
            "allowed_win": mistake.allowed_win,
            "better": Vec::from_iter(review.better_line(mistake).map(numbered)),
            "text": review.describe(mistake),
        });
        joined(played(mistake.index).unwrap_or_default(), details)
    };
    let phases = |color| {
        let totals = review.summary(color).into_iter();
        totals.map(|totals| joined(json!(totals), json!({ "mean_loss": rounded(totals.mean_loss) }))).collect()
    };
    let summary: Map<_, _> = selection.colors().map(|color| (color.to_string(), phases(color))).collect();
    let worst = review.worst(Selection { most: selection.most.or(Some(usize::MAX)), ..selection });
    let ([black, white], settings) = (&record.info.players.0, &effort.settings);
    json!({
        "format": "papan-review",
        "version": 1,
        "game": rules.kind().to_string(),
        "rules": rules.to_string(),
        "black": black,
        "white": white,
        "result": record.info.result,
        "opening": review.opening(record),
        "network": effort.evaluator,
        "effort": {
            "seconds": settings.move_time.map(|time| time.as_secs_f64()),
            "depth": settings.depth,
            "nodes": settings.nodes,
            "deeper": effort.deeper,
        },
        "unit": unit,
        "mistakes": Vec::from_iter(worst.iter().map(mistake)),
        "summary": summary,
        "moves": Vec::from_iter((0..review.positions.len()).filter_map(played)),
    })
}
