//! A review as one HTML page, with no script and nothing to fetch.

use super::{Review, position_before};
use crate::grid::Color;
use crate::record::svg::{self, escape};

const STYLE: &str = "body{font:16px/1.4 sans-serif;max-width:62em;margin:2em auto;padding:0 1em;color:#222}\
    svg{max-width:100%;height:auto}main{display:flex;flex-wrap:wrap;gap:1.5em}figure{margin:0;width:29em}\
    figcaption{margin:.4em 0}";
const WIDTH: f32 = 900.0;
const HEIGHT: f32 = 200.0;
const MARGIN: f32 = 44.0;

pub fn page(review: &Review) -> String {
    let game = review.record.game();
    let info = &review.record.info;
    let name = |color: Color| match &info.players[color] {
        name if name.is_empty() => color.title().to_owned(),
        name => format!("{name} ({})", color.title()),
    };
    let title = escape(&format!("{} against {}", name(Color::Black), name(Color::White)));
    let facts = [
        game.rules().to_string(),
        format!("{} moves", review.moves()),
        review.opening().map(|name| format!("{name} opening")).unwrap_or_default(),
        info.event.clone(),
        info.date.clone(),
        info.result.clone(),
    ];
    let facts = escape(&facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · "));
    let figures: String = review.mistakes.iter().map(|mistake| figure(review, mistake)).collect();
    let verdict = if figures.is_empty() {
        "The search found no mistake worth showing."
    } else {
        "A marks the move played, and B the better one."
    };
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n<p>{facts}</p>\n\
         <h2>Black's chance of winning</h2>\n{}\n<h2>The worst mistakes</h2>\n<p>{verdict}</p>\n<main>\n{figures}</main>\n</html>\n",
        graph(review)
    )
}

fn figure(review: &Review, mistake: &super::Mistake) -> String {
    let index = mistake.index;
    let (step, caption) = (&review.steps[index], review.describe(mistake));
    let moves = [(step.turn.mv, 'A', "#c22"), (step.before.line[0].mv, 'B', "#15c")];
    let letters: Vec<_> =
        moves.into_iter().filter_map(|(mv, letter, color)| Some((mv.point()?, letter, color))).collect();
    let picture =
        svg::draw_with(&position_before(&review.stages[step.stage].game, step.index), &caption, false, &letters);
    format!("<figure id=\"move-{}\">\n{picture}<figcaption>{}</figcaption>\n</figure>\n", index + 1, escape(&caption))
}

/// The win rate after each move. Each mistake is a dot that links to its diagram.
fn graph(review: &Review) -> String {
    let moves = review.moves();
    let x = |played: usize| MARGIN + WIDTH * played as f32 / moves.max(1) as f32;
    let y = |win_rate: f32| 10.0 + HEIGHT * (1.0 - win_rate);
    let mut parts = vec![format!(
        r#"<svg viewBox="0 0 {} {}" role="img" aria-label="Evaluation graph" font-size="13">"#,
        WIDTH + MARGIN + 16.0,
        HEIGHT + 36.0
    )];
    for share in [0.0, 0.5, 1.0] {
        parts.push(format!(
            r##"<path d="M{MARGIN} {}h{WIDTH}" stroke="#bbb"/><text x="0" y="{}">{}%</text>"##,
            y(share),
            y(share) + 4.0,
            100.0 * share
        ));
    }
    for played in (0..=moves).step_by(if moves > 20 { moves.div_ceil(100) * 10 } else { 1 }) {
        parts.push(format!(r#"<text x="{:.1}" y="{}" text-anchor="middle">{played}</text>"#, x(played), HEIGHT + 30.0));
    }
    let points: Vec<String> =
        (0..=moves).map(|played| format!("{:.1},{:.1}", x(played), y(review.after(played).win_rate))).collect();
    parts.push(format!(r##"<polyline points="{}" fill="none" stroke="#222" stroke-width="2"/>"##, points.join(" ")));
    for mistake in &review.mistakes {
        let number = mistake.index + 1;
        let caption = escape(&review.describe(mistake));
        let (x, y) = (x(number), y(review.after(number).win_rate));
        parts.push(format!(r##"<a href="#move-{number}"><circle cx="{x:.1}" cy="{y:.1}" r="6" fill="#c22"><title>{caption}</title></circle></a>"##));
    }
    parts.join("\n") + "\n</svg>"
}
