//! The opening rules of Gomoku and Renju, by which the players agree on a fair start and on their colours.
//!
//! Until the opening is over, colours are tentative: the first player begins as Black, and a swap exchanges them. Only
//! the player whose colour is to move may ever swap, and placing a stone instead declines that.

use std::fmt;
use std::str::FromStr;

use super::{GameKind, Rules, RulesError};
use crate::grid::{Color, NotationError, Point, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpeningRule {
    Swap2,
    Soosyrv8,
    Taraguchi10,
}

/// The most fifth moves that White may ask for under Soosyrv-8.
pub const MOST_DECLARED: usize = 8;
/// The fifth moves that Black may offer under Taraguchi-10.
pub const TARAGUCHI_OFFERS: usize = 10;

impl OpeningRule {
    pub const ALL: [OpeningRule; 3] = [OpeningRule::Swap2, OpeningRule::Soosyrv8, OpeningRule::Taraguchi10];

    pub fn title(self) -> &'static str {
        match self {
            OpeningRule::Swap2 => "Swap2",
            OpeningRule::Soosyrv8 => "Soosyrv-8",
            OpeningRule::Taraguchi10 => "Taraguchi-10",
        }
    }

    pub fn check(self, rules: Rules) -> Result<(), RulesError> {
        let (title, size) = (self.title(), rules.size());
        let has_room = self == OpeningRule::Swap2 || (size.is_square() && size.width() % 2 == 1 && size.width() >= 9);
        match rules.kind() {
            GameKind::Gomoku | GameKind::Renju if has_room => Ok(()),
            GameKind::Gomoku | GameKind::Renju => {
                Err(RulesError(format!("{title} needs an odd square from 9, not {size}")))
            }
            GameKind::Go | GameKind::Othello | GameKind::TicTacToe => {
                Err(RulesError(format!("{title} is for Gomoku and Renju, not {}", rules.kind().title())))
            }
        }
    }
}

impl fmt::Display for OpeningRule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.title().to_ascii_lowercase())
    }
}

impl FromStr for OpeningRule {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let plain =
            |name: &str| name.to_lowercase().replace(['-', ' '], "").replace('õ', "y").replace("soosorv", "soosyrv");
        let known = OpeningRule::ALL.into_iter().find(|rule| plain(rule.title()) == plain(text));
        known.ok_or_else(|| NotationError::new(text, "an opening rule (none, swap2, soosyrv-8 or taraguchi-10)"))
    }
}

/// One step of an opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// The next stone, whoever's colour it has. After offers it picks one of them.
    Play(Point),
    Swap,
    /// Swap2's third choice: to add two stones, and leave the choice of colour to the first player.
    Two,
    /// How many fifth moves Black must offer.
    Declare(usize),
    Offer(Point),
}

impl Act {
    /// Reads words like `play H8 J9 swap declare 2 offer G7 G9`. The first `play` may be left out.
    pub fn read_all<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Vec<Act>, NotationError> {
        let (mut acts, mut words) = (Vec::new(), words.into_iter().peekable());
        let mut on_point: fn(Point) -> Act = Act::Play;
        while let Some(word) = words.next() {
            let has_point = words.peek().is_some_and(|next| next.parse::<Point>().is_ok());
            match word.to_ascii_lowercase().as_str() {
                "play" | "offer" if !has_point => return Err(NotationError::new(word, "followed by a vertex")),
                "play" => on_point = Act::Play,
                "offer" => on_point = Act::Offer,
                "swap" => acts.push(Act::Swap),
                "two" => acts.push(Act::Two),
                "declare" => {
                    let count = words.next().and_then(|count| count.parse().ok());
                    acts.push(Act::Declare(count.ok_or_else(|| NotationError::new(word, "followed by a number"))?));
                }
                _ => {
                    let unknown = |_| NotationError::new(word, "a vertex, or play, swap, two, declare or offer");
                    acts.push(on_point(word.parse().map_err(unknown)?));
                }
            }
        }
        Ok(acts)
    }

    /// As [`Act::read_all`] reads them.
    pub fn write_all(acts: &[Act]) -> String {
        let words = |(index, &act): (usize, &Act)| match (acts[..index].last(), act) {
            (Some(Act::Play(_)), Act::Play(point)) | (Some(Act::Offer(_)), Act::Offer(point)) => point.to_string(),
            _ => act.to_string(),
        };
        acts.iter().enumerate().map(words).collect::<Vec<_>>().join(" ")
    }

    /// The point of the stone that it puts on the board.
    pub fn stone(self) -> Option<Point> {
        if let Act::Play(point) = self { Some(point) } else { None }
    }

    pub fn offer(self) -> Option<Point> {
        if let Act::Offer(point) = self { Some(point) } else { None }
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Act::Play(point) => write!(f, "play {point}"),
            Act::Swap => f.write_str("swap"),
            Act::Two => f.write_str("two"),
            Act::Declare(count) => write!(f, "declare {count}"),
            Act::Offer(point) => write!(f, "offer {point}"),
        }
    }
}

/// What an opening waits for, unless the player makes another of the [`Choice`]'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A stone, perhaps within the central square of this side.
    Stone(Option<usize>),
    Declaration,
    /// So many more fifth moves.
    Offers(usize),
    /// One of the offers, to be the fifth move.
    Pick,
}

/// Whose decision it is, and what it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The player's tentative colour, which need not be that of the next stone.
    pub color: Color,
    pub task: Task,
    pub may_swap: bool,
    pub may_add_two: bool,
    /// Whether Taraguchi's ten offers may begin.
    pub may_offer: bool,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.task {
            Task::Stone(None) => f.write_str("play a stone"),
            Task::Stone(Some(1)) => f.write_str("play a stone on the centre"),
            Task::Stone(Some(side)) => write!(f, "play a stone within the central {side}x{side}"),
            Task::Declaration => write!(f, "declare from 1 to {MOST_DECLARED} fifth moves"),
            Task::Offers(1) => f.write_str("offer one fifth move"),
            Task::Offers(count) => write!(f, "offer {count} fifth moves"),
            Task::Pick => f.write_str("pick one of the offers"),
        }?;
        let others = [(self.may_swap, "swap"), (self.may_add_two, "add two"), (self.may_offer, "offer ten")];
        others.iter().filter(|other| other.0).try_for_each(|(_, words)| write!(f, ", or {words}"))
    }
}

/// Why an act is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpeningError {
    #[error("no opening rule has a decision to be made")]
    Over,
    #[error("{0} is not allowed; {player} must {1}", player = .1.color.title())]
    Unwanted(Act, Choice),
    #[error("{0} is off the board")]
    OffBoard(Point),
    #[error("{0} is occupied")]
    Occupied(Point),
    #[error("{0} is the same as the offer {1}, or its mirror image")]
    Mirrored(Point, Point),
}

/// An opening so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opening {
    rule: OpeningRule,
    size: Size,
    acts: Vec<Act>,
}

impl Opening {
    /// The rule must [suit](OpeningRule::check) the board.
    pub fn new(rule: OpeningRule, size: Size) -> Opening {
        Opening { rule, size, acts: Vec::new() }
    }

    pub fn rule(&self) -> OpeningRule {
        self.rule
    }

    pub fn acts(&self) -> &[Act] {
        &self.acts
    }

    /// Black's first, and then in turn.
    pub fn stones(&self) -> Vec<Point> {
        self.acts.iter().filter_map(|act| act.stone()).collect()
    }

    /// That of the next stone.
    pub fn next_color(&self) -> Color {
        Color::BOTH[self.stones().len() % 2]
    }

    pub fn offers(&self) -> Vec<Point> {
        self.acts.iter().filter_map(|act| act.offer()).collect()
    }

    pub fn declared(&self) -> Option<usize> {
        self.acts.iter().find_map(|&act| if let Act::Declare(count) = act { Some(count) } else { None })
    }

    /// Whether the first player has White. A player who has added two stones has Black, until the other swaps.
    pub fn is_swapped(&self) -> bool {
        let has_added = self.acts.contains(&Act::Two) && self.stones().len() >= 5;
        (self.acts.iter().filter(|&&act| act == Act::Swap).count() % 2 == 1) != has_added
    }

    /// `None` once the colours are settled, and the ordinary rules alone apply.
    pub fn choice(&self) -> Option<Choice> {
        use Color::{Black, White};
        let (stones, offers) = (self.stones().len(), self.offers().len());
        let (has_swapped, adds_two) = (self.acts.last() == Some(&Act::Swap), self.acts.contains(&Act::Two));
        let duty = |color, task| Choice { color, task, may_swap: false, may_add_two: false, may_offer: false };
        let or_swap = |color, task| Choice { may_swap: !has_swapped, ..duty(color, task) };
        let (anywhere, central) = (Task::Stone(None), Task::Stone(Some(2 * stones + 1)));
        let offering = |count: usize| match count - offers {
            0 => duty(White, Task::Pick),
            left if offers == 0 => or_swap(Black, Task::Offers(left)),
            left => duty(Black, Task::Offers(left)),
        };
        Some(match (self.rule, stones) {
            (OpeningRule::Swap2, ..3) => duty(Black, anywhere),
            (OpeningRule::Swap2, 3 | 4) if adds_two => duty(White, anywhere),
            (OpeningRule::Swap2, 3) if !has_swapped => Choice { may_add_two: true, ..or_swap(White, anywhere) },
            (OpeningRule::Swap2, 5) if adds_two && !has_swapped => or_swap(White, anywhere),

            (OpeningRule::Soosyrv8, ..3) => duty(Black, central),
            (OpeningRule::Soosyrv8, 3) => or_swap(White, anywhere),
            (OpeningRule::Soosyrv8, 4) => self.declared().map_or(duty(White, Task::Declaration), offering),

            (OpeningRule::Taraguchi10, 0) => duty(Black, central),
            (OpeningRule::Taraguchi10, 1..4) => or_swap(self.next_color(), central),
            (OpeningRule::Taraguchi10, 4) if offers > 0 => offering(TARAGUCHI_OFFERS),
            (OpeningRule::Taraguchi10, 4) => Choice { may_offer: !has_swapped, ..or_swap(Black, central) },
            (OpeningRule::Taraguchi10, 5) if offers == 0 && !has_swapped => or_swap(White, anywhere),
            _ => return None,
        })
    }

    /// The decision's player: 0 is the one who began the game.
    pub fn decider(&self) -> Option<usize> {
        Some(self.choice()?.color as usize ^ usize::from(self.is_swapped()))
    }

    pub fn judge(&self, act: Act) -> Result<(), OpeningError> {
        let choice = self.choice().ok_or(OpeningError::Over)?;
        if let Act::Play(point) | Act::Offer(point) = act {
            self.size.contains(point).then_some(()).ok_or(OpeningError::OffBoard(point))?;
            (!self.stones().contains(&point)).then_some(()).ok_or(OpeningError::Occupied(point))?;
        }
        let is_wanted = match (act, choice.task) {
            (Act::Play(point), Task::Stone(side)) => {
                side.is_none_or(|side| point.king_distance(self.size.centre()) <= side / 2)
            }
            (Act::Play(point), task) => task == Task::Pick && self.offers().contains(&point),
            (Act::Swap, _) => choice.may_swap,
            (Act::Two, _) => choice.may_add_two,
            (Act::Declare(count), task) => task == Task::Declaration && (1..=MOST_DECLARED).contains(&count),
            (Act::Offer(_), task) => choice.may_offer || matches!(task, Task::Offers(_)),
        };
        is_wanted.then_some(()).ok_or(OpeningError::Unwanted(act, choice))?;
        let Act::Offer(point) = act else { return Ok(()) };
        let twin = mirror_images(&self.stones(), point).into_iter().find(|image| self.offers().contains(image));
        twin.map_or(Ok(()), |twin| Err(OpeningError::Mirrored(point, twin)))
    }

    /// On an error nothing changes.
    pub fn apply(&mut self, act: Act) -> Result<(), OpeningError> {
        self.judge(act).map(|()| self.acts.push(act))
    }

    /// Where the next stone may go.
    pub fn playable(&self) -> Vec<Point> {
        self.size.points().filter(|&point| self.judge(Act::Play(point)).is_ok()).collect()
    }
}

/// A point and those that are alike to it, among stones of alternating colours. As in Renju's tournaments, only the
/// shape of the stones counts, and not where on the board it lies.
pub fn mirror_images(stones: &[Point], point: Point) -> Vec<Point> {
    let count = stones.len().max(1) as i32;
    let place = |point: Point| [point.column() as i32, point.row() as i32];
    let sum = [0, 1].map(|axis| stones.iter().map(|&stone| place(stone)[axis]).sum::<i32>());
    // A symmetry of the shape keeps its centroid, which is `sum / count`.
    let image = |symmetry: usize, point: Point| {
        let mut offset = [0, 1].map(|axis| (count * place(point)[axis] - sum[axis]) * [1, -1][symmetry >> axis & 1]);
        offset.rotate_left(symmetry >> 2);
        let [column, row] = [0, 1].map(|axis| Some(offset[axis] + sum[axis]).filter(|scaled| scaled % count == 0));
        Point::new((column? / count).try_into().ok()?, (row? / count).try_into().ok()?)
    };
    let keeps_shape = |&symmetry: &usize| {
        let index = |stone| stones.iter().position(|&other| Some(other) == image(symmetry, stone));
        stones.iter().zip(0..).all(|(&stone, number)| index(stone).is_some_and(|index| index % 2 == number % 2))
    };
    (0..8).filter(keeps_shape).filter_map(|symmetry| image(symmetry, point)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::point;

    fn after(rule: &str, words: &str) -> Result<Opening, OpeningError> {
        let mut opening = Opening::new(rule.parse().unwrap(), Size::square(15));
        Act::read_all(words.split_whitespace()).unwrap().into_iter().try_for_each(|act| opening.apply(act))?;
        Ok(opening)
    }

    /// Who makes each act, and then who has Black.
    fn players(rule: &str, words: &str) -> String {
        let whole = after(rule, words).unwrap();
        assert_eq!(whole.choice(), None, "{words}");
        let decider = |length| Opening { acts: whole.acts[..length].to_vec(), ..whole.clone() }.decider().unwrap();
        let deciders: String = (0..whole.acts.len()).map(|length| ['1', '2'][decider(length)]).collect();
        format!("{deciders} {}", 1 + usize::from(whole.is_swapped()))
    }

    const TEN: &str = "offer a1 a2 a3 a4 a5 a6 a7 a8 a9 a10";

    #[test]
    fn each_decision_is_the_right_players() {
        for (rule, words, expected) in [
            ("swap2", "a1 b2 c3 d4", "1112 1"),
            ("swap2", "a1 b2 c3 swap", "1112 2"),
            ("swap2", "a1 b2 c3 two d4 e5 swap", "1112221 1"),
            ("swap2", "a1 b2 c3 two d4 e5 f6", "1112221 2"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 2 offer g7 g8 play g8", "11122112 1"),
            ("soosyrv-8", "h8 h9 k10 swap a1 declare 1 swap offer g7 play g7", "111211212 1"),
            ("taraguchi-10", "h8 h9 k10 l11 m12 a1", "121212 1"),
            ("taraguchi-10", "h8 swap h9 swap k10 swap l11 swap m12 swap", "1212121212 2"),
            ("taraguchi-10", &format!("h8 h9 k10 l8 {TEN} play a3"), "121211111111112 1"),
        ] {
            assert_eq!(players(rule, words), expected, "{rule}: {words}");
        }
    }

    #[test]
    fn the_last_act_of_each_of_these_is_refused() {
        for (rule, words) in [
            ("swap2", "a1 b2 swap"),
            ("swap2", "a1 a1"),
            ("swap2", "z1"),
            ("swap2", "a1 b2 c3 swap swap"),
            ("swap2", "a1 b2 c3 two swap"),
            ("swap2", "a1 b2 c3 two d4 e5 two"),
            ("soosyrv-8", "h9"),
            ("soosyrv-8", "h8 h10"),
            ("soosyrv-8", "h8 h9 l8"),
            ("soosyrv-8", "h8 h9 k10 swap swap"),
            ("soosyrv-8", "h8 h9 k10 a1 swap"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 9"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 0"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 1 play g7"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 2 offer g7 swap"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 2 offer g7 g7"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 1 offer g7 g8"),
            ("soosyrv-8", "h8 h9 k10 a1 declare 1 offer g7 play g8"),
            ("taraguchi-10", "h8 h9 k10 m8"),
            ("taraguchi-10", "h8 h9 k10 l8 n8"),
            ("taraguchi-10", "h8 h9 k10 l8 swap offer a1"),
            ("taraguchi-10", "h8 h9 k10 l8 offer a1 play a1"),
            ("taraguchi-10", &format!("h8 h9 k10 l8 {TEN} play a3 swap")),
        ] {
            let acts = Act::read_all(words.split(' ')).unwrap();
            assert!(after(rule, &Act::write_all(&acts[..acts.len() - 1])).is_ok(), "{words}");
            assert!(after(rule, words).is_err(), "{words}");
        }
    }

    #[test]
    fn offers_are_alike_by_the_shape_of_the_stones_wherever_its_axis_lies() {
        let images = |stones: &str, name| {
            let mut images = mirror_images(&stones.split(' ').map(point).collect::<Vec<_>>(), point(name));
            images.sort();
            images.iter().map(Point::to_string).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(images("h8 h9 h7 h6", "g8"), "G7 J7 G8 J8");
        assert_eq!(images("h8 h9 h7 h10", "g8"), "G8 J8");
        assert_eq!(images("h8 j9 j8 h9", "g7"), "G7 K7");
        assert_eq!(images("h8 h9 k10 a1", "g8"), "G8");
        let refusal = after("soosyrv-8", "h8 h9 h7 h6 declare 2 offer g8 j7").unwrap_err();
        assert_eq!(refusal.to_string(), "J7 is the same as the offer G8, or its mirror image");
    }
}
