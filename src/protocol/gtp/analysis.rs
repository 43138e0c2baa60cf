//! Streaming analysis, in the dialects of Leela Zero and KataGo.

use std::time::Duration;

use super::{Answer, Ending, Failure, Shape, joined, point, search, spell};
use crate::analyzer::{Query, Question};
use crate::engine::{Ban, Focus, Method};
use crate::grid::{Color, Move, Point, quoted};
use crate::protocol::katago::fields::{self, Field, Fields, View, Wanted};
use crate::protocol::{MULTI_PV, MULTI_PV_WHEN_PLAYING};
use crate::rules::go::Dialect;
use crate::search::{Analysis, Value};
use crate::session::Session;
use crate::text::number;

/// What Leela Zero's form has. KataGo adds `lcb`, but scripts for plain papan may rely on these places.
const LEELA_FIELDS: [&str; 6] = ["move", "visits", "winrate", "prior", "order", "pv"];

pub struct Stream {
    kata: bool,
    color: Color,
    pub interval: Duration,
    most_moves: usize,
    root_info: bool,
    wanted: Wanted,
}

pub fn lz_analyze(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, false, None)
}

pub fn kata_analyze(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, true, None)
}

pub fn lz_genmove(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, false, Some(Ending::Played))
}

pub fn kata_genmove(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, true, Some(Ending::Played))
}

pub fn kata_search(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, true, Some(Ending::Advice))
}

pub fn kata_search_cancellable(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, true, Some(Ending::Cancellable))
}

/// `[COLOR] [INTERVAL] [KEY VALUE...]...`. Without an ending, the search is for no move and goes on until a line comes.
fn begin(session: &Session, mut arguments: &[&str], kata: bool, ending: Option<Ending>) -> Answer {
    let named = arguments.first().and_then(|word| word.parse().ok()).inspect(|_| arguments = &arguments[1..]);
    let color = named.unwrap_or(session.game().to_move());
    let (interval, wanted) = (Duration::from_secs(1), Wanted::default());
    let mut stream = Stream { kata, color, interval, most_moves: usize::MAX, root_info: false, wanted };
    let mut multi_pv = if ending.is_some() { MULTI_PV_WHEN_PLAYING } else { MULTI_PV };
    let mut bans = Vec::new();
    while let [key, values @ ..] = arguments {
        arguments = match (*key, values) {
            ("allow" | "avoid", [whose, list, plies, rest @ ..]) => {
                let (listed, whose, size) = (moves(session, list)?, whose.parse()?, session.game().size());
                bans.push(Ban::new(whose, &listed, *key == "avoid", number(plies, 0..=i32::MAX as usize)?, size));
                rest
            }
            (text, rest) if !text.starts_with(char::is_alphabetic) => {
                stream.interval = self::interval(text)?;
                rest
            }
            (key, [value, rest @ ..]) => {
                match (key, *value) {
                    ("interval", _) => stream.interval = self::interval(value)?,
                    ("minmoves", _) => multi_pv = multi_pv.max(number(value, 0..=i32::MAX as usize)?),
                    ("maxmoves", _) => stream.most_moves = number(value, 0..=i32::MAX as usize)?,
                    (_, "true" | "false") => *stream.switch(key).ok_or_else(|| unknown(key))? = *value == "true",
                    _ => return Err(unknown(key)),
                }
                rest
            }
            (key, _) => return Err(unknown(key)),
        };
    }
    let (multi_pv, ownership_by_move) = (multi_pv.min(stream.most_moves).max(1), stream.wanted.ownership_by_move());
    let mut focus = Focus { multi_pv, detailed: true, ownership_by_move, ..Focus::default() };
    restrict(session, &mut focus, &bans, color)?;
    let mut query = Query { focus, ..session.query(ending.map_or(Question::Analysis, |_| Question::Move), color) };
    if ending.is_none() {
        let (style, tuning) = (&session.options().gtp, &mut query.settings.tuning);
        (tuning.wide_root_noise, tuning.ignores_history) = (style.analysis_noise, style.analysis_ignores_history);
    }
    search(query, Shape::Stream(stream, ending.unwrap_or(Ending::Advice)))
}

fn restrict(session: &Session, focus: &mut Focus, bans: &[Ban], color: Color) -> Result<(), Failure> {
    let legal = session.game().moves_for(color);
    focus.restrict(bans, color, &legal);
    if !legal.is_empty() && focus.avoid.len() == legal.len() {
        return Err("allow and avoid leave no legal move".into());
    }
    let uses_network = session.game().rules().go_rules().is_some() && session.options().search.method == Method::Best;
    if !focus.bans.is_empty() && !uses_network {
        log::warn!("only the search with a network of Go obeys allow and avoid below the first move");
    }
    Ok(())
}

/// Reads centiseconds, decimals allowed. Less than one counts as one, so that reports cannot crowd out the search.
fn interval(text: &str) -> Result<Duration, Failure> {
    let centiseconds = text.parse().ok().filter(|centiseconds| (0.0..=f64::from(i32::MAX)).contains(centiseconds));
    let centiseconds: f64 =
        centiseconds.ok_or_else(|| format!("{} is not an interval in centiseconds", quoted(text)))?;
    Ok(Duration::from_secs_f64(centiseconds.max(1.0) / 100.0))
}

fn unknown(key: &str) -> Failure {
    format!("{} is not an analysis option, or lacks its values", quoted(key)).into()
}

/// Vertices and rectangles `A1:C3`, separated by commas.
fn moves(session: &Session, list: &str) -> Result<Vec<Move>, Failure> {
    let mut moves = Vec::new();
    for item in list.split(',').filter(|item| !item.is_empty() && !item.eq_ignore_ascii_case("resign")) {
        if let Some((from, to)) = item.split_once(':') {
            let (from, to) = (point(session, from)?, point(session, to)?);
            let within =
                |of: fn(Point) -> usize, point| (of(from).min(of(to))..=of(from).max(of(to))).contains(&of(point));
            moves.extend(
                session
                    .game()
                    .size()
                    .points()
                    .filter(|&point| within(Point::column, point) && within(Point::row, point))
                    .map(Move::Place),
            );
        } else {
            moves.push(super::vertex(session, item)?);
        }
        moves.sort_unstable();
        moves.dedup();
    }
    Ok(moves)
}

impl Stream {
    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        let wanted = &mut self.wanted;
        Some(match name {
            "ownership" => &mut wanted.ownership,
            _ if !self.kata => return None,
            "rootInfo" => &mut self.root_info,
            "ownershipStdev" => &mut wanted.ownership_stdev,
            "movesOwnership" => &mut wanted.moves_ownership,
            "movesOwnershipStdev" => &mut wanted.moves_ownership_stdev,
            "pvVisits" => &mut wanted.pv_visits,
            "pvEdgeVisits" => &mut wanted.pv_edge_visits,
            "noResultValue" => &mut wanted.no_result,
            _ => return None,
        })
    }

    /// Appends one line that holds every candidate.
    pub fn write(&self, session: &Session, analysis: &Analysis, out: &mut String) {
        let Some(best) = analysis.best().filter(|_| self.most_moves > 0) else { return };
        let style = &session.options().gtp;
        let view = View {
            analysis,
            size: session.game().size(),
            sign: fields::sign(style.perspective, self.color),
            most_replies: style.most_replies,
            wanted: self.wanted,
            spell: &|mv| spell(session, [mv]),
        };
        let others = analysis.candidates[1..].iter().filter(|candidate| candidate.value != Value::Unknown);
        let mut line = Fields::default();
        for (order, candidate) in [best].into_iter().chain(others).take(self.most_moves).enumerate() {
            let mut info = view.move_info(order, candidate);
            view.add_ownership(&mut info, ["movesOwnership", "movesOwnershipStdev"], Some(candidate));
            let has_bound = style.dialect == Dialect::KataGo;
            info.0.retain(|(name, _)| self.kata || LEELA_FIELDS.contains(name) || has_bound && *name == "lcb");
            line.add("info", Field::Object(info));
        }
        if self.root_info {
            line.add("rootInfo", Field::Object(view.root_info(best)));
        }
        if self.kata {
            view.add_ownership(&mut line, ["ownership", "ownershipStdev"], None);
        }
        *out += &self.words(&Field::Object(line));
        out.push('\n');
    }

    fn words(&self, field: &Field) -> String {
        match field {
            Field::Flag(flag) => flag.to_string(),
            Field::Count(count) => count.to_string(),
            Field::Share(share) if self.kata => format!("{share:.4}"),
            Field::Share(share) => format!("{:.0}", 10_000.0 * share),
            Field::Points(points) => format!("{points:.2}"),
            Field::Text(text) => text.clone(),
            Field::List(items) => joined(items.iter().map(|item| self.words(item)), " "),
            Field::Numbers(numbers) => joined(numbers.iter().map(|number| format!("{number:.3}")), " "),
            Field::Object(fields) => {
                joined(fields.0.iter().map(|(name, field)| format!("{name} {}", self.words(field))), " ")
            }
        }
    }
}
