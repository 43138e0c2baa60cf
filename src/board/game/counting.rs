//! The end of a contest that was played out. In Go, papan proposes the dead stones and the players may differ.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::OpenGame;
use super::contest::Contest;
use super::play::Phase;
use crate::rules::go::{Board, owners, regions};
use crate::rules::{Count, Status};

impl OpenGame {
    /// That of a game of Go that two passes have ended.
    fn final_board(&self) -> Option<&Board> {
        self.session.game().board().go().filter(|board| board.is_over())
    }

    pub(super) fn lacks_count(&self) -> bool {
        self.final_board().is_some() && self.play.count.is_none()
    }

    /// papan's count, with the players' marks.
    fn marked_count(&self, contest: &Contest) -> Option<(&Board, Count)> {
        let own = self.play.count.as_deref()?;
        let mut status = own.status.clone();
        for point in contest.remarked.iter().filter_map(|&number| self.numbering().point(number).ok()) {
            status[point] = if status[point] == Status::Dead { Status::Alive } else { Status::Dead };
        }
        // The protective moves follow from papan's own view of the stones.
        Some((self.final_board()?, if contest.remarked.is_empty() { own.clone() } else { Count::of(status) }))
    }

    pub(super) fn mark(&mut self, number: i32) -> Result<()> {
        let (point, board) = (self.numbering().point(number)?, self.final_board().context("only Go has dead stones")?);
        ensure!(board.rule_set().removes_dead_stones, "under these rules every stone on the board is alive");
        let mut chains = regions(board.cells(), self.session.game().size()).into_iter();
        let chain = chains.find(|chain| chain.cell.stone().is_some() && chain.points.contains(&point));
        let chain = self.numbering().all(chain.context("there is no stone there to mark")?.points);
        self.change_contest(|Contest { remarked, .. }| match remarked.contains(&number) {
            true => remarked.retain(|marked| !chain.contains(marked)),
            false => remarked.extend(chain),
        });
        Ok(())
    }

    pub(super) fn accept_count(&mut self) -> Result<()> {
        let counted = self.contest().and_then(|contest| self.marked_count(contest));
        let outcome = counted.map(|(board, count)| board.score(&count)).context("papan is still counting")?;
        self.finish(outcome);
        Ok(())
    }

    /// Ends a game that is played out, unless a person may dispute its count.
    pub(super) fn settle_unless_disputable(&mut self) -> Result<()> {
        let Some(contest) = self.contest().filter(|contest| self.phase(contest) == Phase::Counting) else {
            return Ok(());
        };
        match (self.final_board(), self.session.game().outcome()) {
            (None, Some(outcome)) => self.finish(outcome),
            _ if !contest.terms.has_person() && !self.lacks_count() => self.accept_count()?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn count_view(&self, contest: &Contest) -> Option<Value> {
        let ((board, count), numbering) = (self.marked_count(contest)?, self.numbering());
        let (owners, game) = (owners(board, &count.status), self.session.game());
        let is_dead = |&point: &_| board.rule_set().removes_dead_stones && count.status[point] == Status::Dead;
        Some(json!({
            "dead": numbering.all(game.stones().map(|stone| stone.1).filter(is_dead)),
            "territory": numbering.picture(|point| owners[point].filter(|&owner| game.stone(point) != Some(owner))),
            "words": board.score(&count).in_words(),
            "is_papans": contest.remarked.is_empty(),
            "is_finished": self.play.count.as_ref()?.is_finished,
        }))
    }
}
