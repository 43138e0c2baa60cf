//! Commands that choose the game, its rules and the options.

use super::{Answer, Failure, done, fixed, joined, reply};
use crate::engine::Options;
use crate::engine::options::{Form, SETTINGS, parse_komi};
use crate::grid::{Size, quoted};
use crate::player::Player;
use crate::rules::Game;
use crate::rules::go::RuleSet;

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

pub fn kgs_rules(player: &mut Player, arguments: &[&str]) -> Answer {
    player.configure(Options { go_rules: arguments[0].parse()?, ..player.options().clone() })?;
    done()
}

/// KataGo's names for rule sets, or its JSON, of which the ko rule, the count and suicide are read.
pub fn kata_rules(player: &mut Player, arguments: &[&str]) -> Answer {
    let text = arguments.join(" ").to_lowercase();
    let go_rules = match text.as_str() {
        "chinese-ogs" | "chinese-kgs" => RuleSet::Chinese,
        "bga" | "french" => RuleSet::Aga,
        json if json.starts_with('{') => {
            let json: serde_json::Value = serde_json::from_str(json)?;
            match (json["scoring"].as_str(), json["ko"].as_str(), json["suicide"].as_bool().unwrap_or(false)) {
                (Some("territory"), Some("simple"), false) => RuleSet::Japanese,
                (Some("area"), Some("simple" | "positional"), false) => RuleSet::Chinese,
                (Some("area"), Some("situational"), false) => RuleSet::Aga,
                (Some("area"), Some("situational"), true) => RuleSet::NewZealand,
                (Some("area"), Some("positional"), true) => RuleSet::TrompTaylor,
                _ => return Err("no rule set of papan's has that scoring, ko rule and suicide".into()),
            }
        }
        name => name.parse()?,
    };
    player.configure(Options { go_rules, ..player.options().clone() })?;
    done()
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
