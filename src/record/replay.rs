//! Turning a record's setups and moves into a game, whatever its format.

use super::source::{Problem, Source};
use super::{Context, Info, Record};
use crate::grid::{Color, Move};
use crate::rules::{Game, IllegalMove, Rules, Setup};

pub struct Replay {
    record: Record,
    /// Moves so far, those before a setup in mid-game included.
    moves: usize,
    stop_before: Option<usize>,
    /// The record as it stood at `stop_before`.
    stopped: Option<Record>,
}

impl Replay {
    pub fn new(rules: Rules, context: Context) -> Replay {
        Replay { record: Record::new(Game::new(rules)), moves: 0, stop_before: context.stop_before, stopped: None }
    }

    pub fn game(&self) -> &Game {
        &self.record.game
    }

    pub fn record(&mut self) -> &mut Record {
        &mut self.record
    }

    /// Starts from another position. `at` is the part of the text to blame.
    pub fn set_up(&mut self, setup: Setup, source: &mut Source, at: &str) -> Result<(), Problem> {
        if !self.game().history().is_empty() {
            source.warn(at, "stones are set up in mid-game, so the moves before this cannot be undone or saved");
        }
        self.record.game = Game::from_setup(self.game().rules(), setup).or_else(|cause| source.refuse(at, cause))?;
        self.record.notes.clear();
        Ok(())
    }

    pub fn play(&mut self, color: Color, mv: Move, source: &mut Source, at: &str) -> Result<(), Problem> {
        self.moves += 1;
        if self.stopped.is_none() && self.stop_before.is_some_and(|number| number <= self.moves) {
            self.stopped = Some(self.record.clone());
        }
        let number = self.moves;
        match self.record.game.play(color, mv) {
            Ok(()) => {}
            // Such moves have really been played, and have usually lost the game.
            Err(cause @ (IllegalMove::Ko | IllegalMove::Suicide)) => {
                source.warn(at, format_args!("move {number}, {color} {mv}, was played although {cause}"));
                self.record.game.force(color, mv);
            }
            Err(cause) => return source.refuse(at, format_args!("move {number}, {color} {mv}: {cause}")),
        }
        Ok(())
    }

    pub fn finish(self, info: Info) -> Record {
        match self.stopped {
            // The result belongs to the whole game.
            Some(stopped) => Record { info: Info { result: String::new(), ..info }, ..stopped },
            None => Record { info, ..self.record },
        }
    }
}
