//! Commands that load, save and draw the game.

use std::path::Path;

use super::{Answer, Failure, done, fixed, reply};
use crate::grid::{Color, quoted};
use crate::record::{self, Context, diagram, file, sgf, svg};
use crate::session::Session;
use crate::text::number;

pub fn load(session: &mut Session, arguments: &[&str]) -> Answer {
    let path = arguments[0];
    let stop_before = arguments.get(1).map(|text| number(text, 0..=i32::MAX as usize)).transpose()?;
    let context = Context { stop_before, ..session.context() };
    let refusal = |cause: String| fixed("cannot load file", format_args!("{}: {cause}", shown(path)));
    let bytes = file::read(Path::new(path)).map_err(|cause| refusal(cause.to_string()))?;
    let loaded = record::read(&bytes, context).map_err(|cause| refusal(cause.to_string()))?;
    for warning in loaded.warnings {
        log::warn!("{}: {warning}", shown(path));
    }
    session.load(loaded.record)?;
    done()
}

/// A path for a message: whole, unless it is too long to be one.
fn shown(path: &str) -> String {
    if path.len() > 4096 { quoted(path) } else { path.to_owned() }
}

pub fn print(session: &mut Session, arguments: &[&str]) -> Answer {
    deliver(sgf::write(&session.record()), arguments.first(), "")
}

pub fn diagram(session: &mut Session, arguments: &[&str]) -> Answer {
    let (numbered, path) = match arguments[1..] {
        ["numbers", ref path @ ..] => (true, path.first()),
        [_, _] => return Err("only 'numbers' may come between the format and the file".into()),
        ref path => (false, path.first()),
    };
    let game = session.game();
    match arguments[0].to_ascii_lowercase().as_str() {
        "text" => deliver(diagram::text(game, numbered) + "\n", path, "\n"),
        "svg" => {
            let names = Color::BOTH.map(|color| {
                Some(session.info().players[color].as_str()).filter(|name| !name.is_empty()).unwrap_or(color.title())
            });
            deliver(svg::draw(game, &format!("{}: {}", game.rules(), names.join(" against ")), numbered), path, "")
        }
        other => Err(format!("{} is not a format (text or svg)", quoted(other)).into()),
    }
}

/// Writes text to a file or, without one, into the reply after `lead`.
fn deliver(text: String, path: Option<&&str>, lead: &str) -> Answer {
    let Some(path) = path.filter(|&&path| path != "-") else { return reply(format_args!("{lead}{text}")) };
    file::write(Path::new(path), &text).map_err(|cause| Failure(format!("cannot write {}: {cause}", shown(path))))?;
    done()
}
