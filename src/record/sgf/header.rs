//! The game, rules, size, komi and game info that an SGF record names.

use super::tree::Property;
use super::{Tree, game_number};
use crate::grid::{ByColor, Size, quoted};
use crate::record::source::{Problem, Source};
use crate::record::{Context, Info};
use crate::rules::go::{RuleParts, RuleSet};
use crate::rules::{Family, GameKind, Rules, Variant};

/// Our own files mean exactly what they say, and get none of the guesses that others need.
pub fn is_ours(tree: &Tree) -> bool {
    tree.find("AP").is_some_and(|program| program.value().starts_with("papan:"))
}

/// The one value of a property that shapes the game. Two that differ leave the game in doubt.
fn single<'a>(tree: &Tree<'a>, name: &str, source: &Source) -> Result<Option<Property<'a>>, Problem> {
    let first = tree.find(name);
    let wanted = first.map(Property::value);
    match tree
        .find_all(name)
        .flat_map(Property::values)
        .find(|value| !value.trim().is_empty() && Some(value.trim()) != wanted)
    {
        Some(other) => source.refuse(other, format_args!("{name} is given twice, with different values")),
        None => Ok(first),
    }
}

/// The rules that the record names. With `as_line_game`, a record labelled as Go is taken for the current line game.
pub fn rules(tree: &Tree, source: &mut Source, context: Context, as_line_game: bool) -> Result<Rules, Problem> {
    let game = single(tree, "GM", source)?;
    let size = single(tree, "SZ", source)?;
    let named = tree.find("RU");
    let name = named.map(|named| named.value().to_lowercase()).unwrap_or_default();
    let number = game.map_or("1", Property::value);
    let mut families = GameKind::ALL.into_iter().map(GameKind::family);
    let Some(family) = families.find(|&family| game_number(family) == number) else {
        return source.refuse(number, format_args!("game {} is not Go (1), Othello (2) or Gomoku (4)", quoted(number)));
    };
    let mut go_rules = None;
    let (known, fallback) = match family {
        Family::Go(_) if as_line_game => (line_variant(&name), context.current.variant()),
        Family::Go(_) => {
            let known = go_rule_parts(&name);
            go_rules = known.or(Some(context.go_rules));
            (known.map(|parts| Variant::Go(parts.nearest)), Variant::Go(context.go_rules.nearest))
        }
        Family::Othello => (Some(Variant::Othello), Variant::Othello),
        Family::Line(_) => (line_variant(&name), context.line_rules().variant()),
    };
    let variant = known.unwrap_or(fallback);
    if let Some(named) = named.filter(|_| known.is_none()) {
        let used = variant.rules_name().unwrap_or(variant.kind().title());
        let used = go_rules.map_or(used.to_owned(), |parts| parts.to_string());
        source.warn(named.text, format_args!("the rules {} are unknown, so {used} rules apply", quoted(named.value())));
    }
    let at = size.map_or(tree.start(), |size| size.text);
    let size = match size.map(Property::value) {
        None => variant.kind().default_size(),
        Some(sides) => {
            sides.replace(' ', "").replacen(':', "x", 1).parse::<Size>().or_else(|cause| source.refuse(at, cause))?
        }
    };
    let rules = go_rules.map_or(Rules::new(variant, size), |parts| Rules::go(parts, size));
    let rules = rules.or_else(|cause| source.refuse(at, cause))?;
    let written = if go_rules.is_some() { single(tree, "KM", source)? } else { None };
    let komi = written.map_or(Ok(0.0), |written| komi(written, is_ours(tree), source))?;
    rules.with_komi(komi).or_else(|cause| source.refuse(written.map_or(at, |written| written.text), cause))
}

/// Whether a record labelled as Go could be the line game that is being played, as many programs label it so.
pub fn may_be_line_game(tree: &Tree, context: Context) -> bool {
    let has = |name, test: fn(&str) -> bool| tree.find(name).is_some_and(|found| test(&found.value().to_lowercase()));
    context.current.variant().goal().is_some()
        && !is_ours(tree)
        && !has("GM", |game| game != "1")
        && !has("RU", |name| go_rule_parts(name).is_some())
        && !has("HA", |stones| stones.parse().is_ok_and(|stones: u32| stones >= 2))
}

fn go_rule_parts(name: &str) -> Option<RuleParts> {
    // Ing's rules have always been read as New Zealand's, and records that say so must keep their results.
    let exact = name.parse().ok().filter(|_| !matches!(name, "ing" | "goe"));
    exact.or(go_rule_set(name).map(RuleSet::parts))
}

fn go_rule_set(name: &str) -> Option<RuleSet> {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let spellings: [(&[&str], RuleSet); 6] = [
        (&["japanese", "japan", "jp", "jpn", "日本"], RuleSet::Japanese),
        (&["korean", "korea", "kr", "한국"], RuleSet::Korean),
        (&["aga", "bga", "french"], RuleSet::Aga),
        // Ing's rules use area scoring and allow suicide, as New Zealand's do.
        (&["nz", "zealand", "newzealand", "ing", "goe"], RuleSet::NewZealand),
        (&["tromp", "tromptaylor", "tt"], RuleSet::TrompTaylor),
        (&["chinese", "china", "cn", "中国"], RuleSet::Chinese),
    ];
    spellings.into_iter().find(|(names, _)| has(names)).map(|(_, rule_set)| rule_set)
}

/// From a rule's name, Gomocup's number for it, or an opening rule that only Renju has.
fn line_variant(name: &str) -> Option<Variant> {
    let renju = ["renju", "rif", "soosyrv", "soosõrv", "taraguchi", "tarannikov", "yamaguchi", "sakata"];
    match name {
        "0" | "freestyle" | "free-style" => Some(Variant::FreestyleGomoku),
        "1" | "standard" => Some(Variant::StandardGomoku),
        "2" | "4" => Some(Variant::Renju),
        _ if renju.iter().any(|rule| name.starts_with(rule)) => Some(Variant::Renju),
        _ => name.strip_prefix("tictactoe-")?.parse().ok().map(Variant::TicTacToe),
    }
}

fn komi(written: Property, exact: bool, source: &mut Source) -> Result<f64, Problem> {
    let text = written.value();
    let number = text.replace(',', ".");
    let Ok(stated) = number.trim_end_matches(|c: char| !c.is_ascii_digit()).parse::<f64>() else {
        return source.refuse(written.text, format_args!("the komi {} is not a number", quoted(text)));
    };
    // Some servers write hundredths, and Chinese ones count in stones, each worth two points.
    let points = if stated.abs() >= 150.0 && stated % 25.0 == 0.0 { stated / 100.0 } else { stated };
    let komi = if exact {
        stated
    } else if points.abs() % 0.5 == 0.25 {
        2.0 * points
    } else {
        points
    };
    if text.parse() != Ok(komi) {
        source.warn(written.text, format_args!("the komi {} is read as {komi}", quoted(text)));
    }
    Ok(komi)
}

/// The number of handicap stones that the record declares; zero for none.
pub fn handicap(tree: &Tree, size: Size, source: &mut Source) -> usize {
    let Some(written) = tree.find("HA") else { return 0 };
    match written.value().parse::<usize>() {
        Ok(0) => 0,
        Ok(stones @ 2..) if stones < size.area() => stones,
        _ => {
            source.warn(written.text, format_args!("the handicap {} is read as none", quoted(written.value())));
            0
        }
    }
}

pub fn seconds(property: Property) -> Option<f64> {
    property.value().parse().ok().filter(|seconds: &f64| seconds.is_finite())
}

pub fn info(tree: &Tree) -> Info {
    let text = |name| tree.find_all(name).next().map(Property::simple_text).unwrap_or_default();
    Info {
        players: ByColor([text("PB"), text("PW")]),
        result: text("RE"),
        event: text("EV"),
        date: text("DT"),
        main_time: tree.find("TM").and_then(seconds),
        overtime: text("OT"),
        comment: String::new(),
    }
}
