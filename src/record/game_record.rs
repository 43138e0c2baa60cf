//! A record: a tree of moves, the node that play has reached, and the game there.

use super::opening::{ACT, Progress};
use super::sgf::{self, STONES};
use super::tree::{NodeId, Tree};
use super::walk::{StepError, Walk};
use crate::grid::{ByColor, Color};
use crate::rules::{Game, IllegalMove, ReplayError, Rules, Setup, Turn};

/// The game info: what a record says about a game as a whole. Empty text means that it says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Info {
    pub players: ByColor<String>,
    /// As in SGF: `B+3.5`, `W+R`, `0`.
    pub result: String,
    pub event: String,
    pub date: String,
    /// Each player's main time, in seconds.
    pub main_time: Option<f64>,
    pub overtime: String,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub info: Info,
    pub(super) tree: Tree,
    pub(super) at: NodeId,
    game: Game,
    /// So many nodes came from a file. They stay when their moves are taken back, and the others go.
    kept: usize,
    /// The file's result, and the position that it belongs to.
    pub(super) recorded_result: (String, NodeId),
    /// Kept up with the node that play has reached.
    pub(super) opening: Progress,
}

impl Record {
    pub fn new(game: Game) -> Record {
        let mut tree = Tree::new();
        tree.set_text(NodeId::ROOT, sgf::setup_text(game.rules(), game.setup()));
        let at = game.history().iter().fold(NodeId::ROOT, |node, &turn| tree.add(node, Some(turn)));
        Record {
            info: Info::default(),
            tree,
            at,
            game,
            kept: 0,
            recorded_result: Default::default(),
            opening: Progress::default(),
        }
    }

    /// `game` is the one at the node `at`.
    pub(super) fn loaded(info: Info, tree: Tree, at: NodeId, game: Game) -> Record {
        let mut record = Record {
            info,
            kept: tree.len(),
            tree,
            at,
            game,
            recorded_result: Default::default(),
            opening: Progress::default(),
        };
        record.recorded_result = (record.info.result.clone(), record.anchor());
        record.opening = record.read_opening();
        record
    }

    /// Its history begins at the last setup.
    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn into_game(self) -> Game {
        self.game
    }

    pub fn node(&self) -> NodeId {
        self.at
    }

    /// Those before a setup included.
    pub fn moves_played(&self) -> usize {
        self.tree.ancestors(self.at).filter_map(|node| self.tree.turn(node)).count()
    }

    /// The whole game so far, if it has only moves from the usual start.
    pub fn plain_game(&self) -> Option<&Game> {
        let (setup, usual) = (self.game.setup(), Setup::usual(self.game.rules()));
        let mut stones = usual.stones;
        stones.sort();
        (self.moves_played() == self.game.history().len() && setup.stones == stones).then_some(&self.game)
    }

    /// Whether it has comments or variations, which most formats cannot hold.
    pub fn is_annotated(&self) -> bool {
        let path = self.tree.path(self.at);
        path.len() < self.tree.len() || path.iter().any(|&node| self.tree.has_any(node, &["C"]))
    }

    /// Whether a node changes the stones, or has an act of the opening.
    pub(super) fn is_step(&self, node: NodeId) -> bool {
        self.tree.turn(node).is_some() || self.tree.has_any(node, &STONES) || self.tree.has_any(node, &["B", "W", ACT])
    }

    /// The first of the nodes that have the present position.
    pub fn anchor(&self) -> NodeId {
        self.anchor_of(self.at)
    }

    pub fn anchor_of(&self, node: NodeId) -> NodeId {
        self.tree.ancestors(node).find(|&node| self.is_step(node)).unwrap_or_default()
    }

    /// The nodes that lead on from the present position, the main line's first. Each has its move, unless it is a setup
    /// or an act.
    pub fn variations(&self) -> Vec<(NodeId, Option<Turn>)> {
        let anchor = self.anchor();
        let (mut found, mut open) = (Vec::new(), vec![anchor]);
        while let Some(node) = open.pop() {
            if node != anchor && self.is_step(node) {
                found.push((node, self.tree.turn(node)));
            } else {
                let first = open.len();
                open.extend(self.tree.children(node));
                open[first..].reverse();
            }
        }
        found
    }

    /// A word or two for one of the [variations](Record::variations) that has no move.
    pub fn step_name(&self, node: NodeId) -> String {
        self.act_at(node).map_or("setup".to_owned(), |act| act.to_string())
    }

    /// Plays a move. If the record has it already, that variation is followed.
    pub fn play(&mut self, turn: Turn) -> Result<(), IllegalMove> {
        self.judge_opening(turn)?;
        self.game.play(turn.color, turn.mv)?;
        let known = self.variations().into_iter().find(|&(node, own)| own == Some(turn) && self.is_sound(node));
        let node = known.map_or_else(|| self.tree.add(self.at, Some(turn)), |variation| variation.0);
        self.arrive(node);
        Ok(())
    }

    /// Whether a variation's first move can be reached. A fault there is kept as it stands, in one of few properties.
    fn is_sound(&self, node: NodeId) -> bool {
        let anchor = self.anchor();
        let mut way = self.tree.ancestors(node).take_while(|&node| node != anchor);
        let may_be_damaged = way.any(|node| self.tree.has_any(node, &["AB", "AW", "AE", "B", "W", "PL", "PRISONERS"]));
        !may_be_damaged || self.game_at(node).is_ok()
    }

    /// Takes back the last move, with any setup after it. False if there is none.
    pub fn undo(&mut self) -> bool {
        let last = self.tree.ancestors(self.at).find(|&node| self.tree.turn(node).is_some());
        last.is_some_and(|node| self.leave(node))
    }

    /// Takes back the last move, setup or act. False at the root.
    pub fn back(&mut self) -> bool {
        self.leave(self.anchor())
    }

    fn leave(&mut self, node: NodeId) -> bool {
        let Some(parent) = self.tree.parent(node) else { return false };
        let left: Vec<NodeId> = self.tree.ancestors(self.at).take_while(|&node| node != parent).collect();
        if node == self.anchor() && self.tree.turn(node).is_some() && self.game.undo().is_some() {
            self.arrive(parent);
        } else if self.go_to(parent).is_err() {
            return false;
        }
        for &node in left.iter().take_while(|node| node.index() >= self.kept) {
            if node.index() + 1 == self.tree.len() {
                self.tree.remove_newest();
            }
        }
        true
    }

    /// Enters one of the [variations](Record::variations), and goes on through any setup that follows a setup.
    pub fn enter(&mut self, node: NodeId) -> Result<(), StepError> {
        match self.tree.turn(node) {
            Some(turn) if self.game.play(turn.color, turn.mv).is_ok() => {
                self.arrive(node);
                Ok(())
            }
            Some(_) => self.go_to(node),
            None if self.tree.has_any(node, &[ACT]) => self.go_to(node),
            None => {
                let setups = self.tree.main_line(node).take_while(|&node| self.tree.turn(node).is_none());
                self.go_to(setups.last().unwrap_or(node))
            }
        }
    }

    /// Goes back to before the move of this number, counted from 1, if there is one.
    pub fn rewind(&mut self, number: usize) -> Result<(), StepError> {
        let mut moves = self.tree.path(self.at).into_iter().filter(|&node| self.tree.turn(node).is_some());
        let before = moves.nth(number.saturating_sub(1)).and_then(|node| self.tree.parent(node));
        before.map_or(Ok(()), |node| self.go_to(node))
    }

    pub(super) fn walk(&self) -> Walk<'_> {
        Walk::new(&self.tree, self.game.rules(), self.game.setup().handicap)
    }

    pub fn game_at(&self, node: NodeId) -> Result<Game, StepError> {
        let mut walk = self.walk();
        self.tree.path(node).into_iter().try_for_each(|node| walk.visit(node).map(drop))?;
        walk.stop_at(node)?;
        Ok(walk.game)
    }

    /// Goes to any node, and drops none.
    pub fn go_to(&mut self, node: NodeId) -> Result<(), StepError> {
        self.game = self.game_at(node)?;
        self.arrive(node);
        Ok(())
    }

    /// A result belongs to one position.
    pub(super) fn arrive(&mut self, node: NodeId) {
        self.at = node;
        self.follow_opening();
        let (result, end) = &self.recorded_result;
        self.info.result = if !result.is_empty() && *end == self.anchor() { result.clone() } else { String::new() };
    }

    /// The same game under other rules for the same board.
    pub fn change_rules(&mut self, rules: Rules) -> Result<(), ReplayError> {
        self.game.replayed_under(rules).map(|game| self.game = game)
    }

    /// Takes Black's first moves in a row for a handicap. Unless `always`, only in a game from an empty board that came
    /// from no file, since a file has had its say.
    pub fn assume_handicap(&mut self, always: bool) {
        let (rules, setup, turns) = (self.game.rules(), self.game.setup(), self.game.history());
        if always {
            self.game.set_handicap(setup.implied_handicap(rules, turns));
        } else if self.kept == 0 && setup.stones.is_empty() && rules.go_rules().is_some() {
            self.game.set_handicap(crate::rules::go::played_handicap(turns.iter().copied()));
        }
    }

    /// That of the present position.
    pub fn comment(&self) -> String {
        let comments = self.commenting_nodes(self.anchor()).into_iter().map(|node| self.tree.comment(node));
        comments.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// Those whose comments are about a step's position. One that opens a variation belongs to its first move.
    pub(super) fn commenting_nodes(&self, anchor: NodeId) -> Vec<NodeId> {
        let tree = &self.tree;
        let is_branch = |node| tree.parent(node).is_some_and(|parent| tree.children(parent).nth(1).is_some());
        let opens_variation = |node| is_branch(node) && tree.main_line(node).any(|node| self.is_step(node));
        let above: Vec<_> = tree.ancestors(anchor).skip(1).take_while(|&node| !self.is_step(node)).collect();
        let above = above.into_iter().rev().skip_while(|&node| !is_branch(node));
        let below = tree.main_line(anchor).skip(1).take_while(|&node| !self.is_step(node) && !opens_variation(node));
        above.chain([anchor]).chain(below).collect()
    }

    pub fn add_comment(&mut self, node: NodeId, text: &str) {
        self.tree.add_comment(node, text);
    }

    /// Offers other moves in place of a node's, with a comment on the first.
    pub fn add_variation(&mut self, instead_of: NodeId, turns: &[Turn], comment: &str) {
        let mut node = self.tree.parent(instead_of).unwrap_or_default();
        for (index, &turn) in turns.iter().enumerate() {
            node = self.tree.add(node, Some(turn));
            self.tree.add_comment(node, if index == 0 { comment } else { "" });
        }
    }

    /// Notes the mover's clock after the last move, unless that move is a file's.
    pub fn note_time_left(&mut self, seconds: f64) {
        if let Some(turn) = self.tree.turn(self.at).filter(|_| self.at.index() >= self.kept) {
            self.tree.set(self.at, sgf::clock_name(turn.color), &seconds.to_string());
        }
    }

    /// The seconds on a player's clock after their last move, if it says.
    pub fn time_left(&self, color: Color) -> Option<f64> {
        let is_own = |&node: &NodeId| self.tree.turn(node).is_some_and(|turn| turn.color == color);
        self.tree.find(self.tree.ancestors(self.at).find(is_own)?, sgf::clock_name(color))?.number()
    }
}
