//! What a stone would make on all four lines together: the threat, and its worth.

use std::sync::LazyLock;

use super::shape::Shape;

/// The shapes on a point's four lines, four bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Crossing(u16);

impl Crossing {
    #[inline]
    pub fn with(self, direction: usize, shape: Shape) -> Crossing {
        Crossing(self.0 & !(15 << (4 * direction)) | (shape as u16) << (4 * direction))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    /// No winning line passes through the point.
    #[default]
    Useless,
    Quiet,
    /// Must be answered, or an open four follows.
    OpenThree,
    DoubleThree,
    /// Must be answered on one point.
    Four,
    FourThree,
    /// Two ways to win next move: an open four, or two fours.
    OpenFour,
    Five,
}

impl Threat {
    pub const COUNT: usize = Threat::Five as usize + 1;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rating {
    pub worth: u8,
    pub threat: Threat,
    /// Whether a four or five is among the shapes, even if the point is forbidden.
    pub forcing: bool,
    /// Whether the point may be forbidden. Only the full rule can tell.
    pub doubtful: bool,
}

/// The rating of every crossing, for one player.
pub struct Ratings(Box<[Rating; 1 << 16]>);

impl Ratings {
    /// The ratings for a player to whom Renju's restrictions do or do not apply.
    pub fn get(restricted: bool) -> &'static Ratings {
        static FREE: LazyLock<Ratings> = LazyLock::new(|| Ratings::new(false));
        static RESTRICTED: LazyLock<Ratings> = LazyLock::new(|| Ratings::new(true));
        if restricted { &RESTRICTED } else { &FREE }
    }

    fn new(restricted: bool) -> Ratings {
        let mut table = vec![Rating::default(); 1 << 16];
        let kinds = Shape::ALL.len();
        for number in 0..kinds.pow(4) {
            let shapes = [0, 1, 2, 3].map(|digit| Shape::ALL[number / kinds.pow(digit) % kinds]);
            let crossing = (0..4).fold(Crossing::default(), |crossing, line| crossing.with(line, shapes[line]));
            table[usize::from(crossing.0)] = rate(shapes, restricted);
        }
        Ratings(table.try_into().expect("a rating for each crossing"))
    }

    #[inline]
    pub fn of(&self, crossing: Crossing) -> Rating {
        self.0[usize::from(crossing.0)]
    }
}

/// What one line adds to a point's worth.
fn worth(shape: Shape) -> u32 {
    match shape {
        Shape::Dead | Shape::Overline | Shape::One => 0,
        Shape::OpenOne => 1,
        Shape::Two => 2,
        Shape::OpenTwo => 5,
        Shape::Three => 6,
        Shape::OpenThree => 14,
        Shape::Four => 14,
        Shape::DoubleFour | Shape::OpenFour => 40,
        Shape::Five => 60,
    }
}

fn rate(shapes: [Shape; 4], restricted: bool) -> Rating {
    let count = |wanted: Shape| shapes.iter().filter(|&&shape| shape == wanted).count();
    let fours = count(Shape::Four) + count(Shape::OpenFour) + 2 * count(Shape::DoubleFour);
    let (five, threes) = (count(Shape::Five) > 0, count(Shape::OpenThree));
    let forbidden = restricted && !five && (fours >= 2 || count(Shape::Overline) > 0);
    let doubtful = forbidden || (restricted && !five && threes >= 2);
    let threat = match (fours, threes) {
        _ if five => Threat::Five,
        _ if forbidden => Threat::Quiet,
        _ if fours >= 2 || count(Shape::OpenFour) > 0 => Threat::OpenFour,
        (1, 0) => Threat::Four,
        (1, _) => Threat::FourThree,
        (_, 2..) if !doubtful => Threat::DoubleThree,
        (_, 1) => Threat::OpenThree,
        _ if count(Shape::Dead) == 4 => Threat::Useless,
        _ => Threat::Quiet,
    };
    // Shapes that cross are worth more than their sum, since one stone cannot answer both.
    let mut worths = shapes.map(worth);
    worths.sort_unstable();
    let total = worths.iter().sum::<u32>() + worths[3].min(14) * (worths[2] + worths[1]).min(20) / 6;
    Rating { worth: if doubtful { 0 } else { total.min(255) as u8 }, threat, forcing: five || fours > 0, doubtful }
}
