//! Commands that make the engine think, and their replies once it has.

use std::time::Duration;

use super::{Action, Answer, color_or_mover, done, joined, reply, spell};
use crate::grid::Move;
use crate::player::{Decision, Player, Request, Stats};
use crate::search::{Analysis, Candidate};
use crate::time::parse_seconds;

const DEFAULT_SOLVE_TIME: Duration = Duration::from_secs(60);

pub fn genmove(_: &mut Player, arguments: &[&str]) -> Answer {
    Ok(Action::Search(Request::Move(arguments[0].parse()?)))
}

pub fn genmove_cleanup(_: &mut Player, arguments: &[&str]) -> Answer {
    Ok(Action::Search(Request::CleanUp(arguments[0].parse()?)))
}

pub fn reg_genmove(_: &mut Player, arguments: &[&str]) -> Answer {
    Ok(Action::Search(Request::Advice(arguments[0].parse()?)))
}

pub fn explain(player: &mut Player, arguments: &[&str]) -> Answer {
    Ok(Action::Search(Request::Explanation(color_or_mover(player, arguments.first())?)))
}

pub fn solve(_: &mut Player, arguments: &[&str]) -> Answer {
    Ok(Action::Search(Request::Proof(arguments.first().map_or(Ok(DEFAULT_SOLVE_TIME), |text| parse_seconds(text))?)))
}

pub fn stats(player: &mut Player, _: &[&str]) -> Answer {
    let Stats { method, threads, time, analysis } = player.stats();
    let (depth, nodes, seconds) = (analysis.depth, analysis.nodes, time.as_secs_f64());
    let evals = analysis.evals.map(|evals| format!("\nevals {evals}")).unwrap_or_default();
    reply(format_args!("method {method}\ndepth {depth}\nnodes {nodes}\nseconds {seconds:.6}\nthreads {threads}{evals}"))
}

pub fn clear_cache(player: &mut Player, _: &[&str]) -> Answer {
    player.forget();
    done()
}

/// The reply to a request, from its search if there was one.
pub fn answer(player: &mut Player, request: Request, analysis: Option<&Analysis>, start: Duration) -> String {
    match request {
        Request::Move(color) | Request::CleanUp(color) | Request::Advice(color) => {
            let decision = player.decide(color, analysis);
            if request != Request::Advice(color) {
                player.commit(color, decision, start);
            }
            if let Decision::Play(mv) = decision { spell(player, [mv]) } else { "resign".to_owned() }
        }
        Request::Explanation(_) | Request::Analysis(_) | Request::Assessment(_) => joined(
            analysis.iter().flat_map(|analysis| &analysis.candidates).map(|candidate| explained(player, candidate)),
            "\n",
        ),
        Request::Proof(_) => {
            let game = player.game();
            let proven = match analysis {
                Some(analysis) => analysis.best().and_then(|best| Some((best.value.outcome(game.to_move())?, best.mv))),
                None => game.outcome().map(|outcome| (outcome, Move::Pass)),
            };
            proven.map_or("unknown".to_owned(), |(outcome, mv)| format!("{outcome} {}", spell(player, [mv])))
        }
    }
}

fn explained(player: &Player, candidate: &Candidate) -> String {
    let Candidate { mv, value, nodes, detail, replies, .. } = candidate;
    let mv = spell(player, [*mv]);
    let line =
        if replies.is_empty() { String::new() } else { format!(" then {}", spell(player, replies.iter().copied())) };
    format!("{mv} {value} {detail}{}nodes {nodes}{line}", if detail.is_empty() { "" } else { " " })
}
