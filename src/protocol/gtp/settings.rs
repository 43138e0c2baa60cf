//! Commands that choose the game, its board, komi and the options.

use super::{Answer, Failure, done, fixed, joined, reply};
use crate::engine::Options;
use crate::engine::options::{Form, SETTINGS, parse_komi};
use crate::grid::{Size, quoted};
use crate::player::Player;
use crate::rules::Game;

/// Applies options and begins a new game, even if the rules are the same.
fn restart(player: &mut Player, options: Options) -> Answer {
    let game = Game::new(options.rules()?);
    player.configure(options)?;
    player.start(game);
    done()
}

pub fn set_game(player: &mut Player, arguments: &[&str]) -> Answer {
    let mut options = player.options().clone();
    options.choose_game(arguments[0].parse()?);
    restart(player, options)
}

pub fn boardsize(player: &mut Player, arguments: &[&str]) -> Answer {
    let side = |text: &str| match text.strip_prefix('-').unwrap_or(text).as_bytes() {
        digits @ [_, ..] if digits.iter().all(u8::is_ascii_digit) => Ok(text.parse().unwrap_or(0)),
        _ => Err(Failure(format!("{} is not a whole number", quoted(text)))),
    };
    let (width, height) = (side(arguments[0])?, side(arguments[arguments.len() - 1])?);
    let size = Size::new(width, height).ok_or_else(|| fixed("unacceptable size", "a side must be from 2 to 25"))?;
    let options = Options { size, ..player.options().clone() };
    options.rules().map_err(|cause| fixed("unacceptable size", cause))?;
    restart(player, options)
}

pub fn komi(player: &mut Player, arguments: &[&str]) -> Answer {
    player.configure(Options { komi: Some(parse_komi(arguments[0])?), ..player.options().clone() })?;
    done()
}

pub fn get_komi(player: &mut Player, _: &[&str]) -> Answer {
    reply(player.game().rules().komi())
}

pub fn set(player: &mut Player, arguments: &[&str]) -> Answer {
    let mut options = player.options().clone();
    match *arguments {
        [] => return list(&options),
        [_] => return Err("a value is missing; usage: papan-set NAME VALUE".into()),
        [name, ref value @ ..] => options.set(name, &value.join(" "))?,
    }
    player.configure(options)?;
    if arguments[0] == "seed" {
        player.forget();
    }
    done()
}

/// The options in GoGui's `param` form.
fn list(options: &Options) -> Answer {
    let lines = SETTINGS.iter().filter_map(|setting| {
        let form = match setting.form {
            Form::Text => "string".to_owned(),
            Form::Switch => "bool".to_owned(),
            Form::Choice(choices) => {
                format!("list/{}", Some(choices(options)).filter(|all| !all.is_empty())?.join("/"))
            }
        };
        Some(format!("[{form}] {} {}", setting.name, (setting.get)(options)))
    });
    reply(joined(lines, "\n"))
}
