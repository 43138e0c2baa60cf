//! Three panels of lines, one for each method: nodes, seconds and the effective branching factor.

use super::row::Row;
use crate::engine::Method;

pub const CLASS: &str = r#"class="papan-comparison""#;
const PANEL: f64 = 320.0;
const LEFT: f64 = 62.0;
const TOP: f64 = 40.0;
const PLOT: f64 = 240.0;
const LEGEND_TOP: f64 = TOP + PLOT + 60.0;
/// Okabe and Ito's colours. Each line has its own dashes too, so that none is known by colour alone.
const COLORS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000"];
const DASHES: [&str; 5] = ["none", "7 3", "2 3", "10 3 2 3", "4 6"];

struct Panel {
    title: &'static str,
    is_logarithmic: bool,
    value: fn(&Row) -> Option<f64>,
}

const PANELS: [Panel; 3] = [
    Panel { title: "Nodes", is_logarithmic: true, value: |row| Some(row.nodes) },
    Panel { title: "Seconds", is_logarithmic: true, value: |row| Some(row.seconds) },
    Panel { title: "Effective branching factor", is_logarithmic: false, value: |row| row.branching },
];

fn pen(index: usize) -> String {
    let (color, dashes) = (COLORS[index % COLORS.len()], DASHES[index % DASHES.len()]);
    format!(r#"fill="none" stroke="{color}" stroke-width="2" stroke-dasharray="{dashes}""#)
}

/// The horizontal axis is the depth, or else the position.
pub fn draw(rows: &[Row], by_depth: bool) -> String {
    let methods: Vec<Method> =
        Method::ALL.into_iter().filter(|&method| rows.iter().any(|row| row.method == method)).collect();
    let (width, height) = (3.0 * PANEL + 20.0, LEGEND_TOP + 20.0 * methods.len().div_ceil(6) as f64);
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" {CLASS} width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">"#
        ),
        format!(r##"<rect width="{width}" height="{height}" fill="#fff"/>"##),
    ];
    for (index, panel) in PANELS.iter().enumerate() {
        let drawn = panel.draw(rows, &methods, by_depth).join("\n");
        parts.push(format!("<g transform=\"translate({} {TOP})\">\n{drawn}\n</g>", LEFT + PANEL * index as f64));
    }
    for (index, method) in methods.iter().enumerate() {
        let (x, y) = (LEFT + 150.0 * (index % 6) as f64, LEGEND_TOP + 20.0 * (index / 6) as f64);
        parts.push(format!(
            r#"<path d="M{x} {}h36" {}/><text x="{}" y="{y}">{method}</text>"#,
            y - 4.0,
            pen(index),
            x + 42.0
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}

/// About `count` round steps cover a span, each of at least one.
fn step(span: f64, count: f64) -> f64 {
    let magnitude = 10f64.powf((span / count).log10().floor()).max(1.0);
    magnitude * [1.0, 2.0, 5.0].into_iter().find(|times| times * magnitude * count >= span).unwrap_or(10.0)
}

impl Panel {
    fn draw(&self, rows: &[Row], methods: &[Method], by_depth: bool) -> Vec<String> {
        let across =
            |row: &Row| if by_depth { row.limit.unwrap_or(0).into() } else { row.position.unwrap_or(0) as f64 };
        let up = |row: &Row| {
            (self.value)(row)
                .filter(|&value| value > 0.0)
                .map(|value| if self.is_logarithmic { value.log10() } else { value })
        };
        let ends = |values: Vec<f64>| [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap_or(1.0));
        let ([first, last], [least, most]) =
            (ends(rows.iter().map(across).collect()), ends(rows.iter().filter_map(up).collect()));
        let low = if self.is_logarithmic { least.floor() } else { 0.0 };
        let rise = step(most - low, 8.0);
        let high = low + rise * ((most - low) / rise).ceil().max(1.0);
        let x = |value: f64| PLOT * (value - first + 0.25) / (last - first + 0.5);
        let y = |value: f64| PLOT * (high - value) / (high - low);
        let label = |x: f64, y: f64, anchor: &str, text: String| {
            format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
        };
        let mut parts = vec![
            format!(r#"<text y="-16" font-weight="bold">{}</text>"#, self.title),
            label(PLOT / 2.0, PLOT + 34.0, "middle", if by_depth { "depth" } else { "position" }.to_owned()),
        ];
        let ticks = |from: f64, to: f64, by: f64| {
            (0..).map(move |count| from + by * f64::from(count)).take_while(move |&tick| tick <= to)
        };
        for tick in ticks(low, high, rise) {
            let text = if self.is_logarithmic {
                format!("{:.*}", (-tick).max(0.0) as usize, 10f64.powf(tick))
            } else {
                tick.to_string()
            };
            parts.push(format!(r##"<path d="M0 {:.1}H{PLOT}" stroke="#ddd"/>"##, y(tick)));
            parts.push(label(
                -6.0,
                y(tick) + 4.0,
                "end",
                if tick > 6.0 && self.is_logarithmic { format!("1e{tick}") } else { text },
            ));
        }
        parts.extend(
            ticks(first, last, step(last - first, 10.0))
                .map(|tick| label(x(tick), PLOT + 16.0, "middle", tick.to_string())),
        );
        for (index, &method) in methods.iter().enumerate() {
            let own = rows.iter().filter(|row| row.method == method);
            let points: Vec<String> =
                own.filter_map(|row| Some(format!("{:.1} {:.1}", x(across(row)), y(up(row)?)))).collect();
            let (dots, color): (String, _) =
                (points.iter().map(|point| format!("M{point}h0")).collect(), COLORS[index % COLORS.len()]);
            parts.push(format!(r#"<polyline points="{}" {}/>"#, points.join(" "), pen(index)));
            parts.push(format!(r#"<path d="{dots}" stroke="{color}" stroke-width="6" stroke-linecap="round"/>"#));
        }
        parts
    }
}
