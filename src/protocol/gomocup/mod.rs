//! The Gomocup (Piskvork) protocol, with Swap2 and Yixin's four published commands.
//!
//! An engine is never told its colour: stones are its own or the opponent's. So the stones are kept in that form,
//! and a position is set up from them for each search.

mod info;
mod swap2;
#[cfg(test)]
mod tests;

use std::time::Duration;

use info::Info;

use super::lines::Line;
use super::{Next, Protocol, nothing_found};
use crate::engine::Options;
use crate::grid::{Color, Move, Point, Size, quoted};
use crate::player::{Decision, Finished, Player, Request, Task};
use crate::rules::{Board, Game, Setup};
use crate::search::{Analysis, Value};

/// The commands by which Yixin-Board is known.
const YIXIN_COMMANDS: [&str; 5] = ["YXBOARD", "YXHASHCLEAR", "YXSHOWFORBID", "YXSHOWINFO", "YXSTOP"];

/// A point, and whether the stone on it is the engine's own.
type Stone = (Point, bool);

/// The command whose lines are being collected until `DONE`.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Board,
    /// Yixin's, which asks for no move.
    QuietBoard,
    Swap2,
}

/// What a running search is for.
#[derive(Clone, Copy)]
enum Question {
    Move(Color, Duration),
    /// Whether to take Black, or to play White's move.
    Swap,
}

pub struct Gomocup {
    player: Player,
    info: Info,
    /// In playing order where that is known; `None` before `START`.
    stones: Option<Vec<Stone>>,
    /// A fault in a list is reported at its end, since the manager reads nothing before.
    listing: Option<(Listing, Result<Vec<Stone>, String>)>,
    question: Option<Question>,
    /// Whether the player's game is the present position, just after the engine's move.
    may_ponder: bool,
}

impl Gomocup {
    pub fn new(player: Player) -> Gomocup {
        Gomocup {
            info: Info::new(player.options()),
            player,
            stones: None,
            listing: None,
            question: None,
            may_ponder: false,
        }
    }

    fn size(&self) -> Size {
        self.player.game().size()
    }

    fn stones(&mut self) -> Result<&mut Vec<Stone>, String> {
        self.stones.as_mut().ok_or_else(|| "START must come first".to_owned())
    }

    /// Reads `x,y` and returns any further number.
    fn point(&self, text: &str) -> Result<(Point, Option<usize>), String> {
        let numbers: Option<Vec<usize>> = text.split(',').take(4).map(|number| number.trim().parse().ok()).collect();
        let Some([x, y, rest @ ..]) = numbers.as_deref().filter(|numbers| numbers.len() < 4) else {
            return Err(format!("{} is not a point, x,y", quoted(text)));
        };
        let point = (self.size().height() - 1)
            .checked_sub(*y)
            .and_then(|row| Point::new(*x, row))
            .filter(|&point| self.size().contains(point));
        Ok((point.ok_or_else(|| format!("{x},{y} is off the board"))?, rest.first().copied()))
    }

    /// Reads `x,y` with nothing after it.
    fn bare_point(&self, text: &str) -> Result<Point, String> {
        match self.point(text)? {
            (point, None) => Ok(point),
            _ => Err(format!("{} is not a point, x,y", quoted(text))),
        }
    }

    fn coordinates(&self, point: Point) -> (usize, usize) {
        (point.column(), self.size().height() - 1 - point.row())
    }

    fn name(&self, point: Point) -> String {
        let (x, y) = self.coordinates(point);
        format!("{x},{y}")
    }

    fn with(&self, mut stones: Vec<Stone>, stone: Stone) -> Result<Vec<Stone>, String> {
        if stones.iter().any(|(point, _)| *point == stone.0) {
            return Err(format!("{} is occupied", self.name(stone.0)));
        }
        stones.push(stone);
        Ok(stones)
    }

    fn start(&mut self, size: Option<Size>, out: &mut String) -> Result<Next, String> {
        let size = size.ok_or("a side must be from 5 to 25")?;
        self.player.configure(Options { size, ..self.player.options().clone() })?;
        self.player.start(Game::new(self.player.game().rules()));
        self.info.new_game();
        self.stones = Some(Vec::new());
        out.push_str("OK\n");
        Ok(Next::Read)
    }

    /// Applies the settings, and sets the player's board up with the engine's stones in one colour.
    fn set_up(&mut self, stones: &[Stone], own: Color, to_move: Color) -> Result<(), String> {
        self.player.set_position(Game::new(self.player.game().rules()));
        self.info.apply(&mut self.player)?;
        let stones = stones.iter().map(|&(point, is_own)| (if is_own { own } else { !own }, point)).collect();
        let game = Game::from_setup(self.player.game().rules(), Setup::new(stones, to_move))
            .map_err(|error| error.to_string())?;
        self.player.set_position(game);
        Ok(())
    }

    /// Takes over a position and moves in it, as White if the opponent has more stones.
    fn think(&mut self, stones: Vec<Stone>, start: Duration, out: &mut String) -> Result<Next, String> {
        self.stones()?;
        let color =
            if 2 * stones.iter().filter(|(_, own)| *own).count() < stones.len() { Color::White } else { Color::Black };
        self.set_up(&stones, color, color)?;
        if stones.len() == self.size().area() {
            return Err("the board is full".to_owned());
        }
        self.stones = Some(stones);
        Ok(self.ask(Question::Move(color, start), Request::Move(color), start, out))
    }

    fn ask(&mut self, question: Question, request: Request, start: Duration, out: &mut String) -> Next {
        let Some(task) = self.player.prepare(request, start) else {
            self.answer(question, None, out);
            return Next::Read;
        };
        self.question = Some(question);
        Next::think(task)
    }

    fn answer(&mut self, question: Question, analysis: Option<&Analysis>, out: &mut String) {
        let color = if let Question::Move(color, _) = question { color } else { Color::White };
        let best = analysis.and_then(Analysis::best);
        if matches!(question, Question::Swap) && best.is_some_and(|best| best.value.win_rate() < 0.5) {
            self.stones.iter_mut().flatten().for_each(|(_, own)| *own = !*own);
            return out.push_str("SWAP\n");
        }
        // There is no pass and no resignation: even a lost game gets a move.
        let chosen = if let Decision::Play(Move::Place(point)) = self.player.decide(color, analysis) {
            Some(point)
        } else {
            None
        };
        let Some(point) =
            chosen.or_else(|| self.size().points().find(|&point| self.player.game().stone(point).is_none()))
        else {
            return;
        };
        if let (Some(analysis), Some(best)) = (analysis, best) {
            *out += &format!("MESSAGE depth {} value {} nodes {}", analysis.depth, best.value, analysis.nodes);
            if let Value::WinIn(_) | Value::LossIn(_) = best.value {
                *out += " line";
                best.line().filter_map(Move::point).for_each(|point| *out += &format!(" {}", self.name(point)));
            }
            out.push('\n');
        }
        if let Question::Move(_, start) = question {
            self.info.charge(self.player.now().saturating_sub(start));
            self.may_ponder = self.player.play(color, point.into()).is_ok();
        }
        self.stones.iter_mut().for_each(|stones| stones.push((point, true)));
        *out += &format!("{}\n", self.name(point));
    }

    /// Handles one line of a list.
    fn list(
        &mut self,
        kind: Listing,
        stones: Result<Vec<Stone>, String>,
        text: &str,
        start: Duration,
        out: &mut String,
    ) -> Result<Next, String> {
        if text.eq_ignore_ascii_case("DONE") {
            return match kind {
                Listing::Board => self.think(stones?, start, out),
                Listing::QuietBoard => {
                    *self.stones()? = stones?;
                    Ok(Next::Read)
                }
                Listing::Swap2 => self.swap2(stones?, start, out),
            };
        }
        let stones = stones.and_then(|stones| match (self.point(text)?, kind) {
            // Swap2 lists Black's stone first, and the engine counts itself White until it decides otherwise.
            ((point, None), Listing::Swap2) => self.with(stones.clone(), (point, stones.len() % 2 == 1)),
            ((point, Some(owner @ (1 | 2))), Listing::Board | Listing::QuietBoard) => {
                self.with(stones, (point, owner == 1))
            }
            _ => Err(format!("{} is not a stone of this list; continuous games are not played", quoted(text))),
        });
        self.listing = Some((kind, stones));
        Ok(Next::Read)
    }

    /// Yixin's `FORBID xxyyxxyy.`, which has points only when Black is to move.
    fn forbidden_points(&mut self) -> Result<String, String> {
        let stones = self.stones()?.clone();
        let own = if stones.first().is_none_or(|(_, own)| *own) { Color::Black } else { Color::White };
        self.set_up(&stones, own, Color::Black)?;
        let Board::Line(board) = self.player.game().board() else {
            unreachable!("this protocol plays only line games")
        };
        let forbidden = |&point: &Point| {
            stones.len() % 2 == 0 && self.player.game().stone(point).is_none() && board.forbids(Color::Black, point)
        };
        let points = self.size().points().filter(forbidden).map(|point| self.coordinates(point));
        Ok(format!("FORBID {}.\n", points.map(|(x, y)| format!("{x:02}{y:02}")).collect::<String>()))
    }

    fn command(&mut self, text: &str, start: Duration, out: &mut String) -> Result<Next, String> {
        let (word, rest) = text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()));
        let word = word.to_uppercase();
        self.may_ponder &= word == "INFO";
        self.info.yixin |= YIXIN_COMMANDS.contains(&word.as_str());
        match word.as_str() {
            // Old versions of Yixin-Board send both sides.
            "START" | "RECTSTART" => {
                return self.start(
                    rest.split([',', ' ']).filter(|side| !side.is_empty()).collect::<Vec<_>>().join("x").parse().ok(),
                    out,
                );
            }
            "RESTART" => return self.start(Some(self.size()), out),
            "BEGIN" | "TURN" => {
                let stones = self.stones()?.clone();
                let stones = if word == "TURN" { self.with(stones, (self.bare_point(rest)?, false))? } else { stones };
                return self.think(stones, start, out);
            }
            "BOARD" => self.listing = Some((Listing::Board, Ok(Vec::new()))),
            "YXBOARD" => self.listing = Some((Listing::QuietBoard, Ok(Vec::new()))),
            "SWAP2BOARD" => self.listing = Some((Listing::Swap2, Ok(Vec::new()))),
            "TAKEBACK" => {
                let point = self.bare_point(rest)?;
                let index = self
                    .stones()?
                    .iter()
                    .position(|stone| stone.0 == point)
                    .ok_or(format!("{} is empty", self.name(point)))?;
                self.stones()?.remove(index);
                out.push_str("OK\n");
            }
            "PLAY" => {
                let (point, stones) = (self.bare_point(rest)?, self.stones()?.clone());
                self.stones = Some(self.with(stones, (point, true))?);
                *out += &format!("{}\n", self.name(point));
            }
            "INFO" => self.info.read(rest),
            "ABOUT" => out.push_str(concat!(
                "name=\"papan\", version=\"",
                env!("CARGO_PKG_VERSION"),
                "\", author=\"The papan contributors\"\n"
            )),
            "END" => return Ok(Next::Quit),
            "YXSHOWFORBID" => *out += &self.forbidden_points()?,
            "YXHASHCLEAR" => self.player.forget(),
            "YXSHOWINFO" => out.push_str("MESSAGE INFO MAX_THREAD_NUM 256\nMESSAGE INFO MAX_HASH_SIZE 24\n"),
            "YXSTOP" => {}
            _ => *out += &format!("UNKNOWN command {}\n", quoted(&word)),
        }
        Ok(Next::Read)
    }
}

impl Protocol for Gomocup {
    fn handle(&mut self, line: &Line, start: Duration, out: &mut String) -> Next {
        let text = String::from_utf8_lossy(&line.bytes);
        let text = if line.cut { "(too-long)" } else { text.trim() };
        if text.is_empty() {
            return Next::Read;
        }
        let result = match self.listing.take() {
            Some((kind, stones)) if !text.eq_ignore_ascii_case("END") => self.list(kind, stones, text, start, out),
            _ => self.command(text, start, out),
        };
        result.unwrap_or_else(|cause| {
            *out += &format!("ERROR {cause}\n");
            Next::Read
        })
    }

    fn interrupts(&self, line: &Line) -> bool {
        [&b"YXSTOP"[..], b"END"].iter().any(|word| line.bytes.trim_ascii().eq_ignore_ascii_case(word))
    }

    fn finish(&mut self, finished: Finished, out: &mut String) {
        let Some(question) = self.question.take() else { return self.player.conclude_pondering(finished) };
        let analysis = self.player.conclude(finished).unwrap_or_else(nothing_found);
        self.answer(question, Some(&analysis), out);
    }

    fn ponder(&mut self) -> Option<Task> {
        self.may_ponder.then(|| self.player.prepare_to_ponder())?
    }
}
