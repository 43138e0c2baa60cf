//! An opening rule in a record. The root names it in `OPENING`, and each act other than a stone has a node with `ACT`.
//! So taking back and variations need no state of their own.

use super::Record;
use super::tree::NodeId;
use crate::grid::{Color, quoted};
use crate::rules::opening::{Act, Opening, OpeningError, OpeningRule};
use crate::rules::{IllegalMove, Setup, Turn};

const RULE: &str = "OPENING";
pub(super) const ACT: &str = "ACT";

/// What the path to a node makes of the opening rule.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    /// Its swaps stand, even if the path then breaks the rule.
    legal_part: Option<Opening>,
    pub(super) fault: Option<String>,
}

impl Record {
    pub fn opening_rule(&self) -> Option<OpeningRule> {
        let rule: OpeningRule = self.tree.find(NodeId::ROOT, RULE)?.value().parse().ok()?;
        rule.check(self.game().rules()).is_ok().then_some(rule)
    }

    /// Takes effect only on an empty board that nothing has led to.
    pub fn set_opening_rule(&mut self, rule: Option<OpeningRule>) {
        if self.tree.len() == 1 && *self.game().setup() == Setup::usual(self.game().rules()) {
            self.tree.set(NodeId::ROOT, RULE, rule.map_or("", OpeningRule::title));
            self.follow_opening();
        }
    }

    /// The opening up to the present position, or up to its end. `None` without a rule, or if the record breaks it.
    pub fn opening(&self) -> Option<&Opening> {
        self.opening.legal_part.as_ref().filter(|_| self.opening.fault.is_none())
    }

    /// The opening, while it has a decision to be made.
    pub fn open_opening(&self) -> Option<&Opening> {
        self.opening().filter(|opening| opening.choice().is_some())
    }

    /// Whether the player who began has White.
    pub fn is_swapped(&self) -> bool {
        self.opening.legal_part.as_ref().is_some_and(Opening::is_swapped)
    }

    /// The colour of the player who is to move or, in an opening, to decide.
    pub fn decider(&self) -> Color {
        self.opening().and_then(Opening::choice).map_or(self.game().to_move(), |choice| choice.color)
    }

    /// The act of a node that has no stone.
    pub fn act_at(&self, node: NodeId) -> Option<Act> {
        let acts = Act::read_all(self.tree.find(node, ACT)?.value().split_whitespace()).ok()?;
        if let [act] = acts[..] { Some(act).filter(|act| act.stone().is_none()) } else { None }
    }

    pub(super) fn read_opening(&self) -> Progress {
        // Only the line games look, since a root can be long.
        let named = self.game().board().line().and_then(|_| self.tree.find(NodeId::ROOT, RULE));
        let Some(rule) = named.and_then(|_| self.opening_rule()) else {
            let fault =
                named.map(|named| format!("{} is no opening rule of this game and board", quoted(named.value())));
            return Progress { legal_part: None, fault };
        };
        let mut opening = Opening::new(rule, self.game().size());
        let fault = self.retrace(&mut opening, self.at).err().or_else(|| {
            let is_due = opening.choice().is_none() || self.game().to_move() == opening.next_color();
            (!is_due).then(|| "the wrong colour is to move".to_owned())
        });
        let fault = fault.map(|cause| format!("the opening breaks {}: {cause}", rule.title()));
        Progress { legal_part: Some(opening), fault }
    }

    /// How many of the first stones on the way to a node were placed under an opening rule.
    pub fn opening_stones(&self, end: NodeId) -> usize {
        let Some(rule) = self.opening_rule() else { return 0 };
        let mut opening = Opening::new(rule, self.game().size());
        self.retrace(&mut opening, end).map_or(0, |()| opening.stones().len())
    }

    /// Applies the acts of the path to a node, as far as they are legal.
    fn retrace(&self, opening: &mut Opening, end: NodeId) -> Result<(), String> {
        for node in self.tree.path(end) {
            let act = match self.tree.turn(node) {
                _ if opening.choice().is_none() => break,
                Some(turn) => opening_stone(opening, turn),
                None if self.is_step(node) => self.act_at(node),
                None => continue,
            };
            let act = act.ok_or("it has a setup, a pass, a stone out of turn or an unknown act")?;
            opening.apply(act).map_err(|cause| cause.to_string())?;
        }
        Ok(())
    }

    /// Brings the opening up to date. The players' names follow their colours.
    pub(super) fn follow_opening(&mut self) {
        let was_swapped = self.is_swapped();
        self.opening = self.read_opening();
        if self.is_swapped() != was_swapped {
            self.info.players.0.reverse();
        }
    }

    /// Whether the opening rule allows a move.
    pub(super) fn judge_opening(&self, turn: Turn) -> Result<(), IllegalMove> {
        let allows = |opening| opening_stone(opening, turn).is_some_and(|act| opening.judge(act).is_ok());
        self.open_opening().is_none_or(allows).then_some(()).ok_or(IllegalMove::OpeningRule)
    }

    /// Makes all the acts, or else none. Those that the record has already are followed.
    pub fn act(&mut self, acts: &[Act]) -> Result<(), OpeningError> {
        let mut trial = self.opening().ok_or(OpeningError::Over)?.clone();
        acts.iter().try_for_each(|&act| trial.apply(act))?;
        for &act in acts {
            if let Act::Play(point) = act {
                let turn = Turn { color: self.game().to_move(), mv: point.into() };
                self.play(turn).expect("so few stones end no game");
                continue;
            }
            let known =
                self.variations().into_iter().map(|(node, _)| node).find(|&node| self.act_at(node) == Some(act));
            let node = known.unwrap_or_else(|| {
                let node = self.tree.add(self.at, None);
                self.tree.set(node, ACT, &act.to_string());
                node
            });
            self.arrive(node);
        }
        Ok(())
    }
}

/// A move as an act, if it is a stone of the colour that is due.
fn opening_stone(opening: &Opening, turn: Turn) -> Option<Act> {
    turn.mv.point().filter(|_| turn.color == opening.next_color()).map(Act::Play)
}
