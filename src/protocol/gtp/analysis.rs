//! Streaming analysis, in the dialects of Leela Zero and KataGo.

use std::time::Duration;

use super::{Answer, Failure, Shape, joined, point, search, spell};
use crate::analyzer::{Query, Question};
use crate::engine::Focus;
use crate::grid::{Color, Move, Point, quoted};
use crate::search::{Analysis, Candidate, Value};
use crate::session::Session;
use crate::text::number;

/// MultiPV: how many moves an alpha-beta search values, unless `minmoves` asks for more. Each costs depth, so fewer
/// are valued when a move is to be played.
const MULTI_PV: usize = 5;
const MULTI_PV_WHEN_PLAYING: usize = 3;
const LONGEST_LINE: usize = 30;
/// KataGo's switches for fields that the searches do not gather. Front ends send them unasked, so they are accepted.
const IGNORED_SWITCHES: [&str; 6] =
    ["ownershipStdev", "movesOwnership", "movesOwnershipStdev", "pvVisits", "pvEdgeVisits", "noResultValue"];

pub struct Stream {
    kata: bool,
    pub interval: Duration,
    most_moves: usize,
    root_info: bool,
    ownership: bool,
}

pub fn lz_analyze(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, false, Question::Analysis)
}

pub fn kata_analyze(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, true, Question::Analysis)
}

pub fn lz_genmove(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, false, Question::Move)
}

pub fn kata_genmove(session: &mut Session, arguments: &[&str]) -> Answer {
    begin(session, arguments, true, Question::Move)
}

/// `[COLOR] [INTERVAL] [KEY VALUE...]...`
fn begin(session: &Session, mut arguments: &[&str], kata: bool, question: Question) -> Answer {
    let named = arguments.first().and_then(|word| word.parse().ok()).inspect(|_| arguments = &arguments[1..]);
    let color = named.unwrap_or(session.game().to_move());
    let mut stream =
        Stream { kata, interval: Duration::from_secs(1), most_moves: usize::MAX, root_info: false, ownership: false };
    let multi_pv = if question.is_for_a_move() { MULTI_PV_WHEN_PLAYING } else { MULTI_PV };
    let mut focus = Focus { avoid: Vec::new(), multi_pv, detailed: true };
    let legal = session.game().moves_for(color);
    while let [key, values @ ..] = arguments {
        arguments = match (*key, values) {
            ("allow" | "avoid", [whose, list, plies, rest @ ..]) => {
                let listed = moves(session, list)?;
                if whose.parse::<Color>()? == color && number(plies, 0..=i32::MAX)? > 0 {
                    focus.avoid.extend(legal.iter().filter(|mv| listed.contains(mv) == (*key == "avoid")));
                }
                rest
            }
            (text, rest) if !text.starts_with(char::is_alphabetic) => {
                stream.interval = interval(text)?;
                rest
            }
            (key, [value, rest @ ..]) => {
                match (key, *value) {
                    ("interval", _) => stream.interval = interval(value)?,
                    ("minmoves", _) => focus.multi_pv = focus.multi_pv.max(number(value, 0..=i32::MAX as usize)?),
                    ("maxmoves", _) => stream.most_moves = number(value, 0..=i32::MAX as usize)?,
                    ("ownership", "true" | "false") => stream.ownership = *value == "true",
                    ("rootInfo", "true" | "false") if kata => stream.root_info = *value == "true",
                    (_, "true" | "false") if kata && IGNORED_SWITCHES.contains(&key) => {}
                    _ => return Err(unknown(key)),
                }
                rest
            }
            (key, _) => return Err(unknown(key)),
        };
    }
    if !legal.is_empty() && legal.iter().all(|mv| focus.avoid.contains(mv)) {
        return Err("allow and avoid leave no legal move".into());
    }
    focus.multi_pv = focus.multi_pv.min(stream.most_moves).max(1);
    search(Query { focus, ..session.query(question, color) }, Shape::Stream(stream))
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
    /// Appends one line that holds every candidate.
    pub fn write(&self, session: &Session, analysis: &Analysis, out: &mut String) {
        let rated = analysis
            .candidates
            .iter()
            .enumerate()
            .filter(|(rank, candidate)| *rank == 0 || candidate.value != Value::Unknown);
        let shown: Vec<&Candidate> = rated.map(|(_, candidate)| candidate).take(self.most_moves).collect();
        // Without a policy, the prior is the same for every move.
        let even = 1.0 / analysis.candidates.len().max(1) as f32;
        let share = |share: f32| if self.kata { format!("{share:.4}") } else { format!("{:.0}", 10_000.0 * share) };
        let worth = |candidate: &Candidate, nodes: u64| {
            let visits = nodes.clamp(1, i32::MAX as u64);
            let win_rate = share(candidate.value.win_rate());
            let lead = candidate.margin().unwrap_or(0.0);
            let lead = if self.kata { format!(" scoreMean {lead:.2} scoreLead {lead:.2}") } else { String::new() };
            format!("visits {visits} winrate {win_rate}{lead}")
        };
        let info = |(order, candidate): (usize, &&Candidate)| {
            let mv = spell(session, [candidate.mv]);
            let line = spell(session, candidate.line().take(LONGEST_LINE));
            let prior = share(candidate.prior.unwrap_or(even));
            format!("info move {mv} {} prior {prior} order {order} pv {line}", worth(candidate, candidate.nodes))
        };
        if shown.is_empty() {
            return;
        }
        *out += &joined(shown.iter().enumerate().map(info), " ");
        if self.root_info {
            // A tree that was kept from an earlier search has more visits than this search has made.
            let kept = analysis.candidates.iter().map(|candidate| candidate.nodes).sum();
            *out += &format!(" rootInfo {}", worth(shown[0], analysis.nodes.max(kept)));
        }
        if self.kata && self.ownership && !analysis.ownership.is_empty() {
            let from_top = analysis.ownership.chunks(session.game().size().width()).rev().flatten();
            *out += &format!(" ownership {}", joined(from_top.map(|share| format!("{share:.3}")), " "));
        }
        out.push('\n');
    }
}
