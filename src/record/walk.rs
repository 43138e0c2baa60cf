//! The position at each node of a path through a tree.

use super::sgf::{self, Property, properties};
use super::tree::{NodeId, Tree};
use crate::grid::{Color, Point, PointMap, quoted};
use crate::rules::{Game, IllegalMove, Rules, Setup, SetupError, Turn};

/// Why a node cannot be reached.
#[derive(Debug, thiserror::Error)]
pub enum StepError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("move {number}, {} {}: {cause}", .turn.color, .turn.mv)]
    Move { number: usize, turn: Turn, cause: IllegalMove },
    #[error("{} cannot be read", quoted(.0))]
    Unreadable(String),
}

/// Changes to the position. They wait for the next move, since a setup may be spread over several nodes.
struct Edits {
    stones: PointMap<Option<Color>>,
    to_move: Option<Color>,
    prisoners: [u32; 2],
}

pub struct Walk<'a> {
    tree: &'a Tree,
    /// Since the last setup.
    pub game: Game,
    /// Those before a setup included.
    pub moves: usize,
    handicap: usize,
    edits: Option<Edits>,
}

impl Walk<'_> {
    pub fn new(tree: &Tree, rules: Rules, handicap: usize) -> Walk<'_> {
        let mut walk = Walk { tree, game: Game::new(rules), moves: 0, handicap, edits: None };
        walk.edits();
        walk
    }

    /// Goes on to a child of the last node, or at first to the root. Returns any rule that its move broke.
    pub fn visit(&mut self, node: NodeId) -> Result<Option<IllegalMove>, StepError> {
        for property in properties(self.tree.text(node)) {
            self.edit(property).ok_or_else(|| StepError::Unreadable(property.text.to_owned()))?;
        }
        let Some(turn) = self.tree.turn(node) else { return Ok(None) };
        self.settle(Some(turn.color), false)?;
        self.moves += 1;
        self.game.play_as_recorded(turn).map_err(|cause| StepError::Move { number: self.moves, turn, cause })
    }

    /// The game at the node that was visited last.
    pub fn stop_at(&mut self, node: NodeId) -> Result<(), SetupError> {
        let next = self.tree.main_line(node).skip(1).find_map(|node| self.tree.turn(node));
        self.settle(next.map(|turn| turn.color), true)
    }

    fn edits(&mut self) -> &mut Edits {
        self.edits.get_or_insert_with(|| {
            let mut stones = PointMap::filled(None);
            self.game.stones().for_each(|(color, point)| stones[point] = Some(color));
            Edits { stones, to_move: None, prisoners: self.game.prisoners().0 }
        })
    }

    fn edit(&mut self, property: Property) -> Option<()> {
        let stone = match &*property.name() {
            "AB" => Some(Color::Black),
            "AW" => Some(Color::White),
            "AE" => None,
            "PL" => return property.value().parse().ok().map(|color| self.edits().to_move = Some(color)),
            "PRISONERS" => return sgf::prisoners(property).map(|counts| self.edits().prisoners = counts),
            // A move that could be read is the node's turn.
            "B" | "W" => return None,
            _ => return Some(()),
        };
        for value in property.values() {
            let [from, to] = sgf::rectangle(self.game.rules(), value).ok()?;
            let edits = self.edits();
            for row in from.row().min(to.row())..=from.row().max(to.row()) {
                for column in from.column().min(to.column())..=from.column().max(to.column()) {
                    edits.stones[Point::at(column, row)] = stone;
                }
            }
        }
        Some(())
    }

    /// Sets up the waiting changes, before a move by `next`.
    fn settle(&mut self, next: Option<Color>, is_last: bool) -> Result<(), SetupError> {
        let Some(Edits { stones, to_move, prisoners }) = self.edits.take() else { return Ok(()) };
        let game = &self.game;
        let stones: Vec<_> = game.size().points().filter_map(|point| Some((stones[point]?, point))).collect();
        // Editors often repeat stones that are already there, and between moves the next says whose turn it is.
        // Only Othello refuses a move out of turn, and so needs a setup to hand the turn over.
        let is_heeded = is_last || game.board().othello().is_some() && next == to_move;
        let keeps_turn = !is_heeded || to_move.is_none_or(|color| color == game.to_move());
        if self.moves > 0 && keeps_turn && stones.iter().copied().eq(game.stones()) {
            return Ok(());
        }
        let usual = if self.moves == 0 && self.handicap > 0 { Color::White } else { game.to_move() };
        let mut setup = Setup { handicap: self.handicap, ..Setup::new(stones, to_move.or(next).unwrap_or(usual)) };
        setup.prisoners.0 = prisoners;
        self.game = Game::from_setup(game.rules(), setup)?;
        Ok(())
    }
}
