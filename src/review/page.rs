//! A review as one HTML page, with no script and nothing to fetch.

use super::{Assessment, Mistake, Review, Selection, Unit};
use crate::grid::Color;
use crate::record::Record;
use crate::record::coordinates::column_letter;
use crate::record::svg::{self, Label, escape};

const STYLE: &str = "body{font:16px/1.4 sans-serif;max-width:62em;margin:2em auto;padding:0 1em;color:#222}\
    svg{max-width:100%;height:auto}main{display:flex;flex-wrap:wrap;gap:1.5em}figure{margin:0;width:29em}\
    figcaption{margin:.4em 0}td,th{padding:.1em .7em;text-align:right}td:first-child{text-align:left;padding-left:0}";
const WIDTH: f32 = 900.0;
const HEIGHT: f32 = 200.0;
const MARGIN: f32 = 44.0;

pub fn page(review: &Review, record: &Record, selection: Selection) -> String {
    let info = &record.info;
    let name = |color: Color| match &info.players[color] {
        name if name.is_empty() => color.title().to_owned(),
        name => format!("{name} ({})", color.title()),
    };
    let title = escape(&format!("{} against {}", name(Color::Black), name(Color::White)));
    let facts = [
        review.rules.to_string(),
        format!("{} moves", review.moves()),
        review.opening(record).map(|name| format!("{name} opening")).unwrap_or_default(),
        info.event.clone(),
        info.date.clone(),
        info.result.clone(),
    ];
    let facts = escape(&facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · "));
    let worst = review.worst(selection);
    let figures: String = worst.iter().filter_map(|mistake| figure(review, record, mistake)).collect();
    let verdict = if figures.is_empty() {
        "The search found no mistake worth showing."
    } else {
        "A cross marks the move played, and the numbers are the better line."
    };
    let mut graphs = format!("<h2>Black's chance of winning</h2>\n{}", graph(review, &worst, &Scale::WIN_RATE));
    if review.unit() != Unit::WinRate {
        graphs = format!("<h2>Black's lead</h2>\n{}\n{graphs}", graph(review, &worst, &Scale::of_leads(review)));
    }
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n<p>{facts}</p>\n{graphs}\n\
         <h2>The players</h2>\n<table>\n{}</table>\n\
         <h2>The worst mistakes</h2>\n<p>{verdict}</p>\n<main>\n{figures}</main>\n<p>Analysed with {}.</p>\n</html>\n",
        table(&review.summary_table(selection)),
        escape(&Review::analyzer(record))
    )
}

fn table(rows: &[Vec<String>]) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
        )
    };
    rows.iter().enumerate().map(row).collect()
}

fn figure(review: &Review, record: &Record, mistake: &Mistake) -> Option<String> {
    let game = record.game_at(review.positions[mistake.index - 1].node).ok()?;
    let cross = |point| Label { point, text: "&#10005;".to_owned(), fill: "#c22", ink: "#fff" };
    let mut labels = Vec::from_iter(mistake.turn.mv.point().map(cross));
    for (number, turn) in review.better_line(mistake) {
        let (fill, ink) = if turn.color == Color::Black { ("#123", "#fff") } else { ("#def", "#000") };
        // A point shows its first move. The caption has them all.
        let point = turn.mv.point().filter(|&point| labels.iter().all(|label| label.point != point));
        labels.extend(point.map(|point| Label { point, text: number.to_string(), fill, ink }));
    }
    let (caption, number) = (review.describe(mistake), review.positions[mistake.index].number);
    let picture = svg::draw_with(&game, &caption, false, &|column| column_letter(review.rules, column), &labels);
    Some(format!("<figure id=\"move-{number}\">\n{picture}<figcaption>{}</figcaption>\n</figure>\n", escape(&caption)))
}

/// What a graph shows, and its least and greatest values.
struct Scale {
    value: fn(&Assessment) -> f32,
    ends: [f32; 2],
    suffix: &'static str,
}

impl Scale {
    const WIN_RATE: Scale = Scale { value: |known| 100.0 * known.win_rate, ends: [0.0, 100.0], suffix: "%" };

    fn of_leads(review: &Review) -> Scale {
        let leads = review.positions.iter().filter_map(|position| position.assessment.as_ref()?.lead);
        let most = (leads.fold(1.0, |most, lead| lead.abs().max(most)) / 10.0).ceil() * 10.0;
        Scale { value: |known| known.lead.unwrap_or(0.0), ends: [-most, most], suffix: "" }
    }
}

/// The value after each move. Each mistake is a dot that links to its diagram.
fn graph(review: &Review, worst: &[Mistake], &Scale { value, ends: [least, most], suffix }: &Scale) -> String {
    let moves = review.moves();
    let x = |played: usize| MARGIN + WIDTH * played as f32 / moves.max(1) as f32;
    let y = |value: f32| 10.0 + HEIGHT * (most - value) / (most - least);
    let place = |index: usize| {
        let position = &review.positions[index];
        Some((x(position.number), y(value(position.assessment.as_ref()?))))
    };
    let mut parts = vec![format!(
        r#"<svg viewBox="0 0 {} {}" role="img" aria-label="Evaluation graph" font-size="13">"#,
        WIDTH + MARGIN + 16.0,
        HEIGHT + 36.0
    )];
    for level in [least, least.midpoint(most), most] {
        parts.push(format!(
            r##"<path d="M{MARGIN} {}h{WIDTH}" stroke="#bbb"/><text x="0" y="{}">{level}{suffix}</text>"##,
            y(level),
            y(level) + 4.0,
        ));
    }
    for played in (0..=moves).step_by(if moves > 20 { moves.div_ceil(100) * 10 } else { 1 }) {
        parts.push(format!(r#"<text x="{:.1}" y="{}" text-anchor="middle">{played}</text>"#, x(played), HEIGHT + 30.0));
    }
    let points: Vec<String> =
        (0..review.positions.len()).filter_map(place).map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    parts.push(format!(r##"<polyline points="{}" fill="none" stroke="#222" stroke-width="2"/>"##, points.join(" ")));
    for (mistake, (x, y)) in worst.iter().filter_map(|mistake| Some((mistake, place(mistake.index)?))) {
        let (number, caption) = (review.positions[mistake.index].number, escape(&review.describe(mistake)));
        parts.push(format!(r##"<a href="#move-{number}"><circle cx="{x:.1}" cy="{y:.1}" r="6" fill="#c22"><title>{caption}</title></circle></a>"##));
    }
    parts.join("\n") + "\n</svg>"
}
