//! The ratings as an SVG chart: a dot and its 95% bar for each engine.

use super::Summary;
use crate::record::svg::escape;

const WIDTH: f64 = 720.0;
const SIDE: f64 = 40.0;
const ROW: f64 = 46.0;
const TOP: f64 = 50.0;

pub fn chart(summary: &Summary) -> String {
    let ranked = summary.ranked();
    let reach = ranked.iter().map(|engine| engine.elo.abs() + engine.error).fold(10.0, f64::max);
    let x = |elo: f64| WIDTH / 2.0 + elo / reach * (WIDTH / 2.0 - SIDE);
    let bottom = TOP + ROW * ranked.len() as f64;
    let height = bottom + 30.0;
    let mut parts = vec![
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             font-family=\"sans-serif\" font-size=\"13\">"
        ),
        format!(r##"<rect width="{WIDTH}" height="{height}" fill="#fff"/>"##),
        format!(
            r#"<text x="{SIDE}" y="26" font-weight="bold">Elo with 95% bounds: {}, {} games</text>"#,
            escape(&summary.rules),
            summary.games
        ),
    ];
    let magnitude = 10f64.powf((reach / 2.0).log10().floor());
    let step = magnitude * [5.0, 2.0].into_iter().find(|times| times * magnitude <= reach / 2.0).unwrap_or(1.0);
    let ticks = (reach / step) as i32;
    for elo in (-ticks..=ticks).map(|tick| f64::from(tick) * step) {
        parts.push(format!(r##"<path d="M{:.1} {}V{bottom}" stroke="#ddd"/>"##, x(elo), TOP - 8.0));
        parts.push(format!(r#"<text x="{:.1}" y="{}" text-anchor="middle">{elo}</text>"#, x(elo), bottom + 18.0));
    }
    for (row, engine) in ranked.iter().enumerate() {
        let y = TOP + ROW * row as f64 + 28.0;
        let low = x(engine.elo - engine.error);
        let high = x(engine.elo + engine.error);
        parts.push(format!(
            r#"<text x="{SIDE}" y="{}">{}: {:+.0} &#177; {:.0}</text>"#,
            y - 14.0,
            escape(&engine.name),
            engine.elo,
            engine.error
        ));
        parts.push(format!(r##"<path d="M{low:.1} {y}H{high:.1}" stroke="#27a" stroke-width="3"/>"##));
        parts.push(format!(r##"<circle cx="{:.1}" cy="{y}" r="6" fill="#27a"/>"##, x(engine.elo)));
    }
    parts.join("\n") + "\n</svg>\n"
}
