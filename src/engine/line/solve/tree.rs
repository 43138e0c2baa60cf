//! Proof trees (AND/OR trees) of a win: one move for the attacker, and an answer to every defence. Transpositions share
//! their subtrees, and so do threads and later searches.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::engine::line::board::Board;
use crate::grid::Point;
use crate::search::Means;

/// Roughly what one move of a proof takes in memory, with its entries in the maps.
const BYTES_A_MOVE: usize = 256;

/// The attacker's move, and why it wins.
pub struct Win {
    pub point: Point,
    pub then: Arc<Loss>,
    _alive: Arc<()>,
}

/// Why the side to move loses.
pub struct Loss {
    /// The most plies to the end of the game; zero if it has ended.
    pub plies: i32,
    /// The most that the attacker needs anywhere in it.
    pub means: Means,
    pub answers: Vec<(Point, Arc<Win>)>,
    /// Without a threat on the board, the win against a null move and the moves that have no answer of their own.
    pub after_null_move: Option<Arc<Win>>,
    /// Whether a defence or a four was left out because it is forbidden.
    pub traps: bool,
}

impl Win {
    pub fn plies(&self) -> i32 {
        self.then.plies + 1
    }

    /// The moves against the most stubborn defence.
    pub fn line(&self) -> Vec<Point> {
        [vec![self.point], self.then.line()].concat()
    }
}

impl Loss {
    /// One that has no answers yet.
    pub fn new(plies: i32, means: Means) -> Loss {
        Loss { plies, means, answers: Vec::new(), after_null_move: None, traps: false }
    }

    pub fn answer_to(&self, defence: Point) -> Option<&Arc<Win>> {
        self.answers.iter().find(|answer| answer.0 == defence).map(|answer| &answer.1)
    }

    /// The move that holds out longest, and the rest of the game.
    pub fn line(&self) -> Vec<Point> {
        let longest = self.answers.iter().rev().max_by_key(|(_, win)| win.plies());
        longest.map_or(Vec::new(), |(defence, win)| [vec![*defence], win.line()].concat())
    }
}

/// Finished proofs, by the keys of their positions.
#[derive(Default)]
pub struct Known {
    pub wins: HashMap<u64, Arc<Win>>,
    pub losses: HashMap<u64, Arc<Loss>>,
}

/// All the proofs of an engine, within a limit of memory.
pub struct Proofs {
    known: Mutex<Known>,
    /// Every [`Win`] holds a clone, so this counts them.
    alive: Arc<()>,
    most_alive: usize,
}

impl Proofs {
    pub fn new(bytes: usize) -> Proofs {
        Proofs { known: Mutex::default(), alive: Arc::new(()), most_alive: bytes / BYTES_A_MOVE }
    }

    pub fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn win(&self, point: Point, then: Arc<Loss>) -> Arc<Win> {
        Arc::new(Win { point, then, _alive: Arc::clone(&self.alive) })
    }

    /// Keeps the win of a search's root, with the loss after its move, from which the next search can go on.
    pub fn keep(&self, board: &Board, win: &Arc<Win>) {
        self.make_room();
        let mut known = self.known();
        known.wins.insert(board.key(), Arc::clone(win));
        known.losses.insert(board.key_after(win.point), Arc::clone(&win.then));
    }

    /// Forgets finished proofs if memory is short, and returns whether there is room then.
    pub fn make_room(&self) -> bool {
        if Arc::strong_count(&self.alive) > self.most_alive {
            *self.known() = Known::default();
        }
        Arc::strong_count(&self.alive) <= self.most_alive
    }
}
