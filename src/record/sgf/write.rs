//! Writing strict FF[4] in UTF-8.

use std::fmt::Display;

use super::{has_pass, letters};
use crate::grid::{Color, Move, Point};
use crate::record::{Info, Record};
use crate::rules::go::RuleSet;
use crate::rules::{Game, Setup, Variant};

const MOVES_PER_LINE: usize = 10;

/// Text made safe inside a value. Escaping `[` as well keeps it from ever looking like a move.
pub(super) fn escape(text: &str, keep_lines: bool) -> String {
    let safe = |c: char| {
        ["[\\]".contains(c).then_some('\\'), Some(if c.is_control() && !(keep_lines && c == '\n') { ' ' } else { c })]
    };
    text.chars().flat_map(safe).flatten().collect()
}

struct Writer(String);

impl Writer {
    fn add(&mut self, name: impl Display, value: impl Display) {
        self.0 += &format!("{name}[{value}]");
    }

    /// Adds outside text, unless it is empty.
    fn add_text(&mut self, name: &str, text: &str) {
        if !text.is_empty() {
            self.add(name, escape(text, name == "C"));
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

    fn add_info(&mut self, info: &Info) {
        let [black, white] = &info.players.0;
        for (name, text) in [("PB", black), ("PW", white), ("EV", &info.event)] {
            self.add_text(name, text);
        }
        // These two have a fixed form. Whatever else a record had in them is kept in the game comment.
        let mut game_comment = Vec::new();
        for (name, label, text, fits) in
            [("RE", "Result", &info.result, is_result as fn(&str) -> bool), ("DT", "Date", &info.date, is_date)]
        {
            if text.is_empty() || fits(text) {
                self.add_text(name, text)
            } else {
                game_comment.push(format!("{label}: {text}"))
            }
        }
        self.add_text("GC", &game_comment.join("; "));
        if let Some(seconds) = info.main_time {
            self.add("TM", seconds);
        }
        self.add_text("OT", &info.overtime);
        self.add_text("C", &info.comment);
    }

    /// Readers begin Othello with its four discs, so an unusual start must also clear those that it lacks.
    fn add_setup(&mut self, game: &Game) {
        let setup = game.setup();
        let usual = Setup::usual(game.rules());
        let of = |player| setup.stones.iter().filter(move |stone| stone.0 == player).map(|stone| stone.1).collect();
        let cleared =
            usual.stones.iter().map(|stone| stone.1).filter(|&point| setup.stones.iter().all(|stone| stone.1 != point));
        let lists: [(&str, Vec<Point>); 3] =
            [("AB", of(Color::Black)), ("AW", of(Color::White)), ("AE", cleared.collect())];
        for (name, points) in lists.iter().filter(|(_, points)| setup.stones != usual.stones && !points.is_empty()) {
            self.add(name, points.iter().map(|&point| letters(game.rules(), point)).collect::<Vec<_>>().join("]["));
        }
        let implied = game.history().first().map_or(Color::Black, |turn| turn.color);
        if setup.stones != usual.stones || setup.to_move != implied || setup.handicap > 0 {
            self.add("PL", setup.to_move.letter());
        }
        if let [by_black, by_white] = setup.prisoners.0
            && by_black.max(by_white) > 0
        {
            self.add("PRISONERS", format_args!("{by_black}:{by_white}"));
        }
    }
}

/// The record as SGF, ending in a line feed.
pub fn write(record: &Record) -> String {
    let Record { game, info, notes } = record;
    let mut sgf = Writer("(;".to_owned());
    sgf.add_rules(game);
    sgf.add_info(info);
    sgf.add_setup(game);
    for (index, turn) in game.history().iter().enumerate() {
        sgf.0 += if index % MOVES_PER_LINE == 0 { "\n;" } else { ";" };
        let player = turn.color.letter();
        match turn.mv {
            Move::Place(point) => sgf.add(player, letters(game.rules(), point)),
            Move::Pass if has_pass(game.rules()) => sgf.add(player, ""),
            // Readers of the other games know no pass, but skip a property that they do not know.
            Move::Pass => sgf.add("PASS", player),
        }
        if let Some(note) = notes.get(index) {
            if let Some(seconds) = note.time_left {
                sgf.add(format_args!("{player}L"), seconds);
            }
            sgf.add_text("C", &note.comment);
        }
    }
    sgf.0 + ")\n"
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
