//! Changing a record in place, as an editor does.

use super::{NodeId, Record, sgf};
use crate::rules::{Game, Setup, SetupError};

/// The private property for the result of a line that is not the main one.
const SIDE_RESULT: &str = "RESULT";

impl Record {
    /// Makes the path to a node the main line.
    pub fn promote(&mut self, node: NodeId) {
        self.tree.path(node).into_iter().for_each(|node| self.tree.put_first(node));
    }

    /// Takes out a step and all that follows it. The present position must lie elsewhere.
    pub fn remove(&mut self, step: NodeId) {
        // The comment that opens its variation goes with it.
        let is_only_child = |node| self.tree.parent(node).is_some_and(|up| self.tree.children(up).nth(1).is_none());
        let opener = self.commenting_nodes(step)[0];
        let is_alone = self.tree.ancestors(step).take_while(|&node| node != opener).all(is_only_child);
        self.tree.unlink(if is_alone && !self.leads_to(opener, self.at) { opener } else { step });
    }

    /// Lets the result follow a change of the main line, which now ends at this node. Each line keeps its own.
    pub fn follow_main_line(&mut self, end: NodeId) {
        let ((result, old_end), end) = (std::mem::take(&mut self.recorded_result), self.anchor_of(end));
        if !result.is_empty() {
            self.tree.set(old_end, SIDE_RESULT, &result);
        }
        self.recorded_result = (self.property(end, SIDE_RESULT).unwrap_or_default(), end);
        self.tree.set(end, SIDE_RESULT, "");
        self.arrive(self.at);
    }

    /// Replaces all that is said of the position after a step.
    pub fn set_comment(&mut self, step: NodeId, text: &str) {
        self.commenting_nodes(step).into_iter().for_each(|node| self.tree.set(node, "C", ""));
        self.tree.set(step, "C", text);
    }

    /// Says that the game ended here with this result, as SGF has it, or if it is empty that it has not ended.
    pub fn set_result(&mut self, result: &str) {
        self.recorded_result = (result.to_owned(), self.anchor());
        result.clone_into(&mut self.info.result);
    }

    pub fn has_result(&self) -> bool {
        !self.recorded_result.0.is_empty()
    }

    /// Adds a step that replaces the stones, and goes there.
    pub fn set_up(&mut self, setup: Setup) -> Result<(), SetupError> {
        let setup = Setup { prisoners: self.game().prisoners(), ..setup };
        let wanted = Game::from_setup(self.game().rules(), setup)?;
        let node = self.tree.add(self.node(), None);
        self.tree.set_text(node, sgf::replacing_setup_text(&wanted));
        self.go_to(node).expect("the stones have been judged");
        Ok(())
    }

    pub fn property(&self, node: NodeId, name: &str) -> Option<String> {
        self.tree.find(node, name).map(sgf::Property::simple_text)
    }

    /// An empty value takes the property out.
    pub fn set_property(&mut self, node: NodeId, name: &str, value: &str) {
        self.tree.set(node, name, value);
    }
}
