//! The dialogues of the opening rules: Gomocup's Swap2, and Yixin-Board's Swap2 and Soosyrv.
//!
//! The manager keeps the state, and sends the stones with each question. So the opening is rebuilt from those.

use std::time::Duration;

use super::{Awaited, Gomocup};
use crate::analyzer::Query;
use crate::grid::{Color, Point};
use crate::protocol::{Failure, Next};
use crate::rules::opening::{Act, Opening, OpeningRule, mirror_images};
use crate::text::number;

/// A question of a dialogue.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// `SWAP2BOARD`, whose stones tell what is asked.
    Swap2Board,
    /// `yxswap2step1` to `3`.
    Swap2(u8),
    /// `yxsoosorvstep1` to `6`, and the number of fifth moves for those that give one.
    Soosyrv(u8, usize),
}

impl Step {
    /// The word is in capitals.
    pub fn read(word: &str, rest: &str) -> Option<Step> {
        let step = |prefix, last| number(word.strip_prefix(prefix)?, 1..=last).ok();
        let soosyrv = step("YXSOOSORVSTEP", 6).map(|step| Step::Soosyrv(step, rest.parse().unwrap_or(0)));
        (word == "SWAP2BOARD").then_some(Step::Swap2Board).or(step("YXSWAP2STEP", 3).map(Step::Swap2)).or(soosyrv)
    }

    /// Whether its stones follow it, up to `DONE`.
    pub fn has_list(self) -> bool {
        matches!(self, Step::Swap2Board | Step::Soosyrv(2.., _))
    }

    /// Acts that lead to the question. Where the choice to swap is past, a swap stands for that.
    fn acts(self, points: &[Point]) -> Result<Vec<Act>, Failure> {
        let plays = |points: &[Point]| points.iter().copied().map(Act::Play).collect::<Vec<_>>();
        Ok(match (self, points.len()) {
            (Step::Swap2(1) | Step::Soosyrv(1, _), _) | (Step::Swap2Board, 0) => Vec::new(),
            (Step::Swap2Board | Step::Swap2(2) | Step::Soosyrv(2, _), 3) => plays(points),
            (Step::Swap2Board | Step::Swap2(3), 5) => {
                [plays(&points[..3]), vec![Act::Two], plays(&points[3..])].concat()
            }
            (Step::Soosyrv(3, _), 3) => [plays(points), vec![Act::Swap]].concat(),
            (Step::Soosyrv(4, count), 4) => [plays(points), vec![Act::Declare(count)]].concat(),
            (Step::Soosyrv(5, count), 4) => [plays(points), vec![Act::Declare(count), Act::Swap]].concat(),
            (Step::Soosyrv(6, _), 5..) => {
                // The board lets a person offer mirror images, and one of each is enough to pick from.
                let (stones, offers) = points.split_at(4);
                let is_new =
                    |&at: &usize| !mirror_images(stones, offers[at]).iter().any(|twin| offers[..at].contains(twin));
                let offers: Vec<Act> = (0..offers.len()).filter(is_new).map(|at| Act::Offer(offers[at])).collect();
                [plays(stones), vec![Act::Declare(offers.len())], offers].concat()
            }
            (Step::Swap2Board, count) => return Err(format!("Swap2 has 0, 3 or 5 stones, not {count}").into()),
            (_, count) => return Err(format!("this step of the opening cannot have {count} stones").into()),
        })
    }
}

impl Gomocup {
    /// Begins to decide a step, after these stones in playing order.
    pub(super) fn open(&mut self, step: Step, points: &[Point], start: Duration) -> Result<Next, Failure> {
        self.stones()?;
        let rule = if let Step::Soosyrv(..) = step { OpeningRule::Soosyrv8 } else { OpeningRule::Swap2 };
        self.set_up(&[], self.own, Color::Black)?;
        rule.check(self.session.game().rules())?;
        let mut opening = Opening::new(rule, self.size());
        step.acts(points)?.into_iter().try_for_each(|act| opening.apply(act))?;
        let own = opening.choice().map_or(Color::White, |choice| choice.color);
        let stones: Vec<_> =
            opening.stones().into_iter().zip(Color::BOTH.into_iter().cycle().map(|color| color == own)).collect();
        self.set_up(&stones, own, opening.next_color())?;
        (self.stones, self.are_sides_unsure) = (Some(stones), step != Step::Swap2Board);
        self.awaited = Some(Awaited::Opening(step));
        Ok(Next::think(Query { start: Some(start), ..self.session.opening_query(&opening) }))
    }

    pub(super) fn answer_step(&mut self, step: Step, acts: &[Act], out: &mut String) {
        let points: Vec<Point> = acts.iter().filter_map(|act| act.stone()).collect();
        let swaps = acts.contains(&Act::Swap);
        let yes_or_no = if swaps { "YES" } else { "NO" };
        let spaced = |point: Point| self.name(point).replace(',', " ");
        let moves =
            |first: usize| points.iter().zip(first..).map(|(&point, number)| format!("MOVE{number} {}", spaced(point)));
        let messages: Vec<String> = match (step, acts) {
            (_, []) => return out.push_str("ERROR the search has failed\n"),
            (Step::Swap2Board, _) => return self.answer_swap2_board(acts, &points, out),
            (Step::Swap2(1) | Step::Soosyrv(1, _), _) => moves(1).collect(),
            (Step::Swap2(2), [Act::Two, ..]) => moves(4).collect(),
            (Step::Swap2(2) | Step::Soosyrv(2, _), _) => vec![format!("SWAP1 {yes_or_no}")],
            (Step::Swap2(_) | Step::Soosyrv(4, _), _) => vec![format!("SWAP2 {yes_or_no}")],
            (_, &[Act::Play(point), Act::Declare(count)]) => vec![format!("MOVE4 {} {count}", spaced(point))],
            (_, &[Act::Play(point)]) => vec![format!("MOVE5C {}", spaced(point))],
            _ => {
                let offers = acts.iter().filter_map(|act| act.offer()).map(spaced);
                let all = ["REFRESH".to_owned()].into_iter().chain(offers).chain(["DONE".to_owned()]);
                all.map(|words| format!("MOVE5 {words}")).collect()
            }
        };
        let dialogue = if let Step::Soosyrv(..) = step { "SOOSORV" } else { "SWAP2" };
        messages.iter().for_each(|message| *out += &format!("MESSAGE {dialogue} {message}\n"));
    }

    /// Only an opponent who has White can answer with a `TURN`. So unless the engine has just moved as White, Black's
    /// stones are kept as its own.
    fn answer_swap2_board(&mut self, acts: &[Act], points: &[Point], out: &mut String) {
        *out += &if points.is_empty() { "SWAP\n".to_owned() } else { self.names(points.iter().copied()) + "\n" };
        let is_white = matches!(acts, [Act::Play(_)]);
        for stones in self.stones.iter_mut() {
            stones.extend(points.iter().map(|&point| (point, true)));
            stones.iter_mut().zip(0..).for_each(|((_, own), number)| *own = (number % 2 == 1) == is_white);
        }
    }
}
