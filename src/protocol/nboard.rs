//! The NBoard protocol, version 2, for Othello. Nothing is acknowledged, and unknown lines are ignored.

use std::time::Duration;

use super::lines::Line;
use super::{Next, Protocol, Thought, nothing_found};
use crate::engine::options::number;
use crate::engine::{Focus, Method, Options};
use crate::grid::{ByColor, Color, Move, quoted};
use crate::player::clock::{Overtime, TimeControl};
use crate::player::{Decision, Finished, Player, Request, Task};
use crate::record::ggf::{move_name, time_taken};
use crate::record::{self, named_move};
use crate::rules::GameKind;
use crate::search::{Analysis, Value};
use crate::time::parse_seconds;

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

pub struct Nboard {
    player: Player,
    /// The seconds on each clock, if the game has clocks.
    clocks: ByColor<Option<f64>>,
    /// What each move adds to a clock.
    increment: Duration,
    /// How many hints the running search is for; `None` if it is for a move.
    hints: Option<usize>,
}

impl Nboard {
    pub fn new(player: Player) -> Nboard {
        Nboard { player, clocks: ByColor::default(), increment: Duration::ZERO, hints: None }
    }

    fn set_game(&mut self, ggf: &str) -> Result<(), String> {
        let record = record::read(ggf.as_bytes(), self.player.context()).map_err(|problem| problem.to_string())?.record;
        if record.game.rules().kind() != GameKind::Othello {
            return Err("the game is not Othello".to_owned());
        }
        self.clocks = ByColor::from_fn(|color| {
            let own = record.game.history().iter().zip(&record.notes).rfind(|(turn, _)| turn.color == color);
            let main = record.info.main_time.filter(|&main| main > 0.0)?;
            Some(own.and_then(|(_, note)| note.time_left).unwrap_or(main))
        });
        let increment = record.info.overtime.strip_suffix(" fischer").and_then(|text| parse_seconds(text).ok());
        self.increment = increment.unwrap_or_default();
        self.player.load(record)
    }

    fn play(&mut self, text: &str) -> Result<(), String> {
        let mv = named_move(text.split('/').next().unwrap_or(text))
            .ok_or_else(|| format!("{} is not a move", quoted(text)))?;
        let color = if mv == Move::Pass { self.player.game().due() } else { self.player.game().to_move() };
        self.player.play(color, mv).map_err(|cause| format!("{}: {cause}", move_name(mv)))?;
        self.clocks[color] =
            self.clocks[color].map(|left| (left - time_taken(text)).max(0.0) + self.increment.as_secs_f64());
        Ok(())
    }

    /// Hints are in discs. `mcts` knows only win rates, so `best` stands in for it.
    fn prepare_hints(&mut self, color: Color, start: Duration) -> Result<Option<Task>, String> {
        let options = self.player.options().clone();
        let method = if options.method == Method::Mcts { Method::Best } else { options.method };
        self.player.configure(Options { method, ..options.clone() })?;
        let task = self.player.prepare(Request::Assessment(color), start);
        self.player.configure(options).map(|()| task)
    }

    fn search(&mut self, hints: Option<usize>, start: Duration, out: &mut String) -> Result<Next, String> {
        let color = self.player.game().due();
        let clock = self.clocks[color].filter(|_| hints.is_none());
        // An SGF record can state any time, even a negative one.
        let main = clock.map(|left| Duration::from_secs_f64(left.clamp(0.0, i32::MAX.into())));
        let overtime = Overtime::increment(self.increment);
        self.player.set_time_control(main.map(|main| TimeControl { main, overtime }));
        let task = match hints {
            Some(_) => self.prepare_hints(color, start)?,
            None => self.player.prepare(Request::Move(color), start),
        };
        let Some(task) = task else {
            out.push_str(if hints.is_some() { "status\n" } else { "=== PA\n" });
            return Ok(Next::Read);
        };
        out.push_str("status Thinking\n");
        self.hints = hints;
        let task = task.focused(Focus { lines: hints.unwrap_or(1), ..Focus::default() });
        Ok(Next::Think(Box::new(Thought { task, open_ended: false, interval: Some(REPORT_INTERVAL) })))
    }

    fn command(&mut self, text: &str, start: Duration, out: &mut String) -> Result<Next, String> {
        let words: Vec<&str> = text.split_whitespace().take(4).collect();
        match words[..] {
            ["nboard", ..] => out.push_str("set myname papan\n"),
            ["set", "depth", depth] => {
                let depth = number(depth, 1..=1000)?;
                self.player.configure(Options { depth: Some(depth), ..self.player.options().clone() })?;
                *out += &format!("set myname papan{depth}\n");
            }
            ["set", "game", ..] => self.set_game(text.split_once("game").unwrap_or_default().1.trim())?,
            ["move", mv, ..] => self.play(mv)?,
            ["go"] => return self.search(None, start, out),
            ["hint", count] => return self.search(Some(number(count, 1..=1000)?), start, out),
            ["ping", ..] => {
                *out += &format!("pong {}\n", words.get(1).and_then(|number| number.parse::<i64>().ok()).unwrap_or(0))
            }
            ["learn"] => out.push_str("learned\n"),
            ["quit"] => return Ok(Next::Quit),
            _ => {}
        }
        Ok(Next::Read)
    }
}

impl Protocol for Nboard {
    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next {
        let result = if line.cut {
            Err("a line is too long".to_owned())
        } else {
            self.command(&String::from_utf8_lossy(&line.bytes), start, out)
        };
        result.unwrap_or_else(|cause| {
            log::warn!("{cause}");
            *out += &format!("status Error: {cause}\n");
            Next::Read
        })
    }

    fn interrupts(&self, line: &Line) -> bool {
        line.bytes.trim_ascii().split(u8::is_ascii_whitespace).next() == Some(b"ping")
    }

    fn progress(&mut self, analysis: &Analysis, out: &mut String) {
        let valued = analysis.candidates.iter().filter_map(|candidate| Some((candidate, candidate.margin()?)));
        for (candidate, discs) in valued.take(self.hints.unwrap_or(1)) {
            let depth =
                if matches!(candidate.value, Value::Exact(_)) { "100%".to_owned() } else { analysis.depth.to_string() };
            let line: String = candidate.line().map(move_name).collect();
            *out += &format!("search {line} {discs:.2} 0 {depth}\n");
        }
    }

    fn finish(&mut self, finished: Finished, out: &mut String) {
        let analysis = self.player.conclude(finished).unwrap_or_else(nothing_found);
        let seconds = self.player.stats().time.as_secs_f64();
        self.progress(&analysis, out);
        *out += &format!("nodestats {} {seconds:.3}\nstatus\n", analysis.nodes);
        if let (None, Decision::Play(mv)) = (self.hints, self.player.decide(self.player.game().due(), Some(&analysis)))
        {
            // A blank is an unknown value, whereas zero would be an even game.
            let discs = analysis.best().and_then(|best| best.margin()).map(|discs| format!("{discs:.2}"));
            *out += &format!("=== {}/{}/{seconds:.3}\n", move_name(mv), discs.unwrap_or_default());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::TimeSource;

    const START: &str = "BO[8 ---------------------------O*------*O--------------------------- *]";

    /// The seconds that `go` means to take after these lines.
    fn allowance(lines: &[&str]) -> f64 {
        let mut options = Options { hash: 1, ..Options::default() };
        options.set("game", "othello").unwrap();
        let mut nboard = Nboard::new(Player::new(options, TimeSource::real()).unwrap());
        for line in lines.iter().chain(&["go"]) {
            nboard.command(line, Duration::ZERO, &mut String::new()).unwrap();
        }
        nboard.player.allowance(nboard.player.game().due()).unwrap().as_secs_f64()
    }

    fn game(clocks: &str, moves: &str) -> String {
        format!("set game (;GM[Othello]{clocks}{START}{moves};)")
    }

    #[test]
    fn each_player_has_a_clock_of_their_own() {
        let after = |moves| allowance(&[&game("TB[2]TW[1:00:00]", moves)]);
        assert!(after("") < 0.2 && after("B[f5]W[d6]") < 0.2 && after("B[f5]W[d6]B[c3]") > 60.0);
    }

    #[test]
    fn an_increment_is_earned_whether_the_moves_come_in_the_game_or_after_it() {
        let whole = allowance(&[&game("TI[30/20/2:00]", "B[f5//29]W[d6//1]")]);
        assert_eq!(whole, allowance(&[&game("TI[30/20/2:00]", ""), "move f5//29", "move d6//1"]));
        assert!((10.0..21.0).contains(&whole) && allowance(&[&game("TI[30//2:00]", "B[f5//29]W[d6//1]")]) < 0.1);
    }

    #[test]
    fn any_time_in_a_record_is_taken() {
        assert_eq!(allowance(&["set game (;GM[2]SZ[8]TM[60];B[f5]BL[-3];W[d6])"]), 0.0);
        assert!(allowance(&["set game (;GM[2]SZ[8]TM[1e300])"]) > 1000.0);
    }
}
