//! Writing strict FF[4] in UTF-8.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use super::{Property, STONES, escape, has_pass, letters, properties};
use crate::grid::{Color, Move, Point};
use crate::record::opening::ACT;
use crate::record::{NodeId, Record};
use crate::rules::go::RuleSet;
use crate::rules::{Game, Rules, Setup, Turn, Variant};

const NODES_PER_LINE: usize = 10;

struct Writer(String);

impl Writer {
    fn add(&mut self, name: impl Display, value: impl Display) {
        let _ = write!(self.0, "{name}[{value}]");
    }

    /// Adds outside text, unless it is empty.
    fn add_text(&mut self, name: &str, text: &str) {
        if !text.is_empty() {
            self.add(name, escape(text, name == "GC"));
        }
    }

    fn add_rules(&mut self, game: &Game) {
        let rules = game.rules();
        let size = game.size();
        let name = match rules.variant() {
            Variant::Go(rule_set) if rules.go_rules() == Some(rule_set.parts()) => rule_set_name(rule_set).to_owned(),
            Variant::Go(_) => rules.name().unwrap_or_default(),
            Variant::Othello => String::new(),
            Variant::FreestyleGomoku => "Freestyle".to_owned(),
            Variant::StandardGomoku => "Standard".to_owned(),
            Variant::Caro => "Caro".to_owned(),
            Variant::CaroOverline => "Caro-Overline".to_owned(),
            Variant::Renju => "Renju".to_owned(),
            Variant::TicTacToe(line) => format!("TicTacToe-{line}"),
        };
        self.add("GM", super::game_number(rules.family()));
        self.0 += concat!("FF[4]CA[UTF-8]AP[papan:", env!("CARGO_PKG_VERSION"), "]");
        self.add(
            "SZ",
            if size.is_square() { size.width().to_string() } else { format!("{}:{}", size.width(), size.height()) },
        );
        self.add_text("RU", &name);
        if rules.go_rules().is_some() {
            self.add("KM", rules.komi());
        }
        if game.setup().handicap > 0 {
            self.add("HA", game.setup().handicap);
        }
    }

    fn add_info(&mut self, record: &Record) {
        let info = &record.info;
        let [black, white] = &info.players.0;
        for (name, text) in [("PB", black), ("PW", white), ("EV", &info.event)] {
            self.add_text(name, text);
        }
        // These two have a fixed form. Whatever else a record had in them is kept in the game comment.
        let mut game_comment = Vec::from_iter(record.tree.find(NodeId::ROOT, "GC").map(Property::formatted_text));
        for (name, label, text, fits) in
            [("RE", "Result", &info.result, is_result as fn(&str) -> bool), ("DT", "Date", &info.date, is_date)]
        {
            if text.is_empty() || fits(text) {
                self.add_text(name, text)
            } else {
                game_comment.push(format!("{label}: {text}"))
            }
        }
        let (recorded, _) = &record.recorded_result;
        if !recorded.is_empty() && *recorded != info.result {
            game_comment.push(format!("Result of the line that was the main one: {recorded}"));
        }
        self.add_text("GC", &game_comment.join("; "));
        if let Some(seconds) = info.main_time {
            self.add("TM", seconds);
        }
        self.add_text("OT", &info.overtime);
    }

    fn add_turn(&mut self, rules: Rules, Turn { color, mv }: Turn) {
        match mv {
            Move::Place(point) => self.add(color.letter(), letters(rules, point)),
            Move::Pass if has_pass(rules) => self.add(color.letter(), ""),
            // Readers of the other games know no pass, but skip a property that they do not know.
            Move::Pass => self.add("PASS", color.letter()),
        }
    }
}

/// The properties for a start. Readers begin Othello with its four discs, so an unusual one clears those that it lacks.
pub fn setup_text(rules: Rules, setup: &Setup) -> String {
    let mut sgf = Writer(String::new());
    let mut usual = Setup::usual(rules).stones;
    usual.sort();
    let of = |player| setup.stones.iter().filter(move |stone| stone.0 == player).map(|stone| stone.1).collect();
    let cleared = usual.iter().map(|stone| stone.1).filter(|&point| setup.stones.iter().all(|stone| stone.1 != point));
    let lists: [Vec<Point>; 3] = [of(Color::Black), of(Color::White), cleared.collect()];
    for (name, points) in STONES.iter().zip(lists).filter(|(_, points)| setup.stones != usual && !points.is_empty()) {
        sgf.add(name, points.iter().map(|&point| letters(rules, point)).collect::<Vec<_>>().join("]["));
    }
    if setup.stones != usual || setup.to_move != Color::Black {
        sgf.add("PL", setup.to_move.letter());
    }
    if let [by_black, by_white] = setup.prisoners.0
        && by_black.max(by_white) > 0
    {
        sgf.add("PRISONERS", format_args!("{by_black}:{by_white}"));
    }
    sgf.0
}

/// The properties that give a game's position, whatever stones were there before.
pub fn replacing_setup_text(game: &Game) -> String {
    let (mut sgf, rules) = (Writer(String::new()), game.rules());
    for (name, stone) in STONES.iter().zip([Some(Color::Black), Some(Color::White), None]) {
        let points = game.size().points().filter(|&point| game.stone(point) == stone);
        let values: Vec<String> = points.map(|point| letters(rules, point)).collect();
        if !values.is_empty() {
            sgf.add(name, values.join("]["));
        }
    }
    sgf.add("PL", game.setup().to_move.letter());
    sgf.0
}

enum Next {
    Node(NodeId),
    /// A node that only says whose turn it is.
    End,
    Text(&'static str),
}

/// The record as SGF, ending in a line feed. Its main line is the game so far, and all else is a variation.
pub fn write(record: &Record) -> String {
    let (tree, game) = (&record.tree, record.game());
    let mut sgf = Writer("(;".to_owned());
    sgf.add_rules(game);
    sgf.add_info(record);
    sgf.0.extend(properties(tree.text(NodeId::ROOT)).filter(|kept| kept.name() != "GC").map(|kept| kept.text));

    let is_first = |parent: NodeId, node: NodeId| tree.children(parent).next() == Some(node);
    let promoted: HashMap<NodeId, NodeId> = (tree.ancestors(record.at))
        .filter_map(|node| tree.parent(node).filter(|&parent| !is_first(parent, node)).zip(Some(node)))
        .collect();
    let changes_position =
        |node| tree.turn(node).is_some() || tree.has_any(node, &["AB", "AW", "AE", "PL", "B", "W", ACT]);
    let is_cut_short = tree.main_line(record.at).skip(1).any(changes_position);
    let (mut open, mut written) = (vec![Next::Text(")\n"), Next::Node(NodeId::ROOT)], 0);
    while let Some(next) = open.pop() {
        match next {
            Next::Text(text) => sgf.0 += text,
            Next::End => sgf.add(";PL", game.to_move().letter()),
            Next::Node(node) => {
                if node != NodeId::ROOT {
                    sgf.0 += if written % NODES_PER_LINE == 0 && !sgf.0.ends_with('(') { "\n;" } else { ";" };
                    written += 1;
                    tree.turn(node).into_iter().for_each(|turn| sgf.add_turn(game.rules(), turn));
                    sgf.0 += tree.text(node);
                }
                let first = promoted.get(&node).copied();
                let end = (node == record.at && is_cut_short).then_some(Next::End);
                let children = first.into_iter().chain(tree.children(node).filter(|&child| Some(child) != first));
                let children: Vec<Next> = end.into_iter().chain(children.map(Next::Node)).collect();
                match children.len() {
                    1 => open.extend(children),
                    _ => open.extend(
                        children.into_iter().rev().flat_map(|child| [Next::Text(")"), child, Next::Text("\n(")]),
                    ),
                }
            }
        }
    }
    sgf.0
}

fn rule_set_name(rule_set: RuleSet) -> &'static str {
    match rule_set {
        RuleSet::Chinese => "Chinese",
        RuleSet::Japanese => "Japanese",
        RuleSet::Korean => "Korean",
        RuleSet::Aga => "AGA",
        RuleSet::NewZealand => "NZ",
        RuleSet::TrompTaylor => "Tromp-Taylor",
    }
}

fn is_result(text: &str) -> bool {
    let is_number =
        |how: &str| how.parse::<f64>().is_ok() && how.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_win = |how: &str| ["", "R", "Resign", "T", "Time", "F", "Forfeit"].contains(&how) || is_number(how);
    ["0", "Draw", "Void", "?"].contains(&text)
        || text.strip_prefix("B+").or(text.strip_prefix("W+")).is_some_and(is_win)
}

fn is_date(text: &str) -> bool {
    let mut parts = text.split(['-', ',']);
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len());
    parts.next().and_then(digits) == Some(4) && parts.all(|part| matches!(digits(part), Some(2 | 4)))
}
