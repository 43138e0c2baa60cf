//! Driving an Othello engine over the NBoard protocol. It is sent the whole game before each move.

use std::time::Instant;

use super::{Driver, GameConfig};
use crate::grid::quoted;
use crate::record::{ggf, named_move};
use crate::referee::child::Child;
use crate::referee::verdict::Fault;
use crate::rules::Game;
use crate::session::Decision;

/// These engines are limited by depth. A start-up command such as `set depth 6` overrides this.
const DEFAULT_DEPTH: u32 = 12;

pub struct Nboard {
    child: Child,
    pings: u64,
}

impl Nboard {
    pub fn new(child: Child) -> Nboard {
        Nboard { child, pings: 0 }
    }

    /// What follows `start` on the next line that has it. Engines print much else.
    fn wait_for(&mut self, start: &str, deadline: Instant) -> Result<String, Fault> {
        loop {
            if let Some(rest) = self.child.line(deadline)?.trim_start().strip_prefix(start) {
                return Ok(rest.trim().to_owned());
            }
        }
    }

    /// Sends lines, none of which has a reply, and waits until the engine has dealt with them.
    fn tell(&mut self, lines: &str, deadline: Instant) -> Result<(), Fault> {
        self.pings += 1;
        self.child.send(&format!("{lines}\nping {}", self.pings))?;
        while self.wait_for("pong", deadline)? != self.pings.to_string() {}
        Ok(())
    }
}

impl Driver for Nboard {
    fn child(&mut self) -> &mut Child {
        &mut self.child
    }

    fn handshake(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.tell("nboard 2", deadline)
    }

    fn new_game(&mut self, _: GameConfig, init: &[String], deadline: Instant) -> Result<(), Fault> {
        if self.pings == 1 && !init.iter().any(|line| line.starts_with("set depth")) {
            self.tell(&format!("set depth {DEFAULT_DEPTH}"), deadline)?;
        }
        init.iter().try_for_each(|line| self.tell(line, deadline))
    }

    fn prepare(&mut self, game: &Game, time_left: Option<f64>, deadline: Instant) -> Result<(), Fault> {
        self.tell(&format!("set game {}", ggf::write(game, time_left)), deadline)
    }

    fn choose(&mut self, _: &Game, _: bool, deadline: Instant) -> Result<Decision, Fault> {
        self.child.send("go")?;
        let reply = self.wait_for("===", deadline)?;
        let mv = named_move(reply.split(['/', ' ']).next().unwrap_or_default());
        mv.map(Decision::Play)
            .ok_or_else(|| self.child.protocol_fault(format_args!("{} is not a move", quoted(&reply))))
    }

    fn quit_command(&self) -> &'static str {
        "quit"
    }
}
