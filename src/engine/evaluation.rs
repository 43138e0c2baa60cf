//! What the textbook searches evaluate by: each game's named terms, the same under a user's weights, or a caller's code.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::grid::{Color, Move, Point, Size, quoted};
use crate::record::{decode, file};
use crate::rules::{GameKind, Position};

const LARGEST_FILE: u64 = 1 << 20;
const LARGEST_WEIGHT: f32 = 100_000.0;
/// In a file, this gives the weight of every term that is not named.
const OTHERS: &str = "others";

/// A term's name, and its usual weight.
pub type Term = (&'static str, f32);

/// Your own judgement of a position, for [`Engine::evaluation`](crate::Engine::evaluation). Any closure that takes a
/// [`View`] and returns an `i32` is one.
///
/// ```
/// use papan::{Evaluation, View};
///
/// struct Material {
///     per_stone: i32,
/// }
///
/// impl Evaluation for Material {
///     fn evaluate(&self, view: &View) -> i32 {
///         let count = |color| view.stones(color).count() as i32;
///         self.per_stone * (count(view.to_move()) - count(!view.to_move()))
///     }
/// }
/// let engine = papan::Engine::new(papan::Method::Alphabeta).evaluation(Material { per_stone: 10 });
/// ```
pub trait Evaluation: Send + Sync + 'static {
    /// How good an unfinished position is for the side to move. Zero is even, and beyond ±29,000 counts as that.
    ///
    /// ```
    /// # use papan::{Engine, Game, Method, Rules, Value, Variant, View};
    /// # let game = Game::new(Rules::new(Variant::Othello, "8".parse()?)?);
    /// let mut engine = Engine::new(Method::Minimax).depth(1).evaluation(|_: &View| 7);
    /// // After any move it is the opponent who has the 7.
    /// assert_eq!(engine.analyze(&game)?.candidates[0].value, Value::Units(-7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn evaluate(&self, view: &View) -> i32;
}

impl<F: Fn(&View) -> i32 + Send + Sync + 'static> Evaluation for F {
    fn evaluate(&self, view: &View) -> i32 {
        self(view)
    }
}

/// A position inside a search, as an [`Evaluation`] sees it.
///
/// ```
/// use papan::{Engine, Game, Method, Rules, Variant, View};
///
/// fn mobility_and_corner(view: &View) -> i32 {
///     let (own, other) = (view.to_move(), !view.to_move());
///     let mobility = view.moves(own).len() as i32 - view.moves(other).len() as i32;
///     let corner = view.size().points().next().and_then(|point| view.stone(point));
///     mobility + corner.map_or(0, |owner| if owner == own { 10 } else { -10 })
/// }
/// let game = Game::new(Rules::new(Variant::Othello, "8".parse()?)?);
/// let mv = Engine::new(Method::Alphabeta).depth(3).evaluation(mobility_and_corner).choose(&game)?;
/// assert!(game.legal_moves().contains(&mv));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct View<'a>(&'a dyn AnyPosition);

/// [`Position`], for code that is compiled once for all games.
trait AnyPosition {
    fn size(&self) -> Size;
    fn stone(&self, point: Point) -> Option<Color>;
    fn to_move(&self) -> Color;
    fn moves(&self, color: Color) -> Vec<Move>;
}

impl<P: Position> AnyPosition for P {
    fn size(&self) -> Size {
        Position::size(self)
    }

    fn stone(&self, point: Point) -> Option<Color> {
        Position::stone(self, point)
    }

    fn to_move(&self) -> Color {
        Position::to_move(self)
    }

    fn moves(&self, color: Color) -> Vec<Move> {
        if color == Position::to_move(self) {
            return self.legal_moves();
        }
        let mut turned = self.clone();
        turned.set_to_move(color);
        turned.legal_moves()
    }
}

impl<'a> View<'a> {
    pub(super) fn of(position: &'a impl Position) -> View<'a> {
        View(position)
    }

    /// The board's size.
    ///
    /// ```
    /// let area = |view: &papan::View| view.size().points().count();
    /// ```
    pub fn size(&self) -> Size {
        self.0.size()
    }

    /// The player whom the evaluation is for.
    ///
    /// ```
    /// let opponent = |view: &papan::View| !view.to_move();
    /// ```
    pub fn to_move(&self) -> Color {
        self.0.to_move()
    }

    /// The stone on a point. There is none off the board.
    ///
    /// ```
    /// let is_ours = |view: &papan::View, point| view.stone(point) == Some(view.to_move());
    /// ```
    pub fn stone(&self, point: Point) -> Option<Color> {
        self.size().contains(point).then(|| self.0.stone(point)).flatten()
    }

    /// The points of a player's stones.
    ///
    /// ```
    /// let discs = |view: &papan::View| view.stones(view.to_move()).count();
    /// ```
    pub fn stones(&self, color: Color) -> impl Iterator<Item = Point> {
        self.size().points().filter(move |&point| self.0.stone(point) == Some(color))
    }

    /// The points where a player could play, were it their turn.
    ///
    /// ```
    /// let mobility = |view: &papan::View| view.moves(view.to_move()).len();
    /// ```
    pub fn moves(&self, color: Color) -> Vec<Point> {
        self.0.moves(color).into_iter().filter_map(Move::point).collect()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TermsError {
    #[error("cannot read {0}: {1}")]
    Read(String, std::io::Error),
    #[error("line {0} is not a name and a number from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}, written as in -1234.5")]
    Line(usize),
    #[error("line {line}: {} is not a term of {}; set the game first, or use one of: {known}, {OTHERS}", quoted(.name), game.title())]
    Unknown { line: usize, name: String, game: GameKind, known: String },
    #[error("line {0}: {1} is given twice")]
    Repeated(usize, String),
    #[error("the file names no term")]
    Empty,
}

/// One game's terms under the weights of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct TermFile {
    pub name: String,
    terms: Vec<Term>,
}

impl TermFile {
    /// Each line has a name and a weight, and `#` begins a comment.
    pub fn read(name: &str, game: GameKind, usual: &[Term]) -> Result<TermFile, TermsError> {
        let bytes =
            file::read_up_to(Path::new(name), LARGEST_FILE).map_err(|why| TermsError::Read(name.to_owned(), why))?;
        let mut given: Vec<(String, f32)> = Vec::new();
        for (line, text) in (1..).zip(decode(bytes).text.lines()) {
            let text = text
                .split('#')
                .next()
                .unwrap_or_default()
                .trim()
                .to_lowercase()
                .replace(['−', '–'], "-")
                .replace(['"', '\''], "");
            let is_between = |c: char| c.is_whitespace() || "=:,;".contains(c);
            let (term, weight) = text.split_once(is_between).unwrap_or((&text, ""));
            let term = term.replace('_', "-");
            if text.is_empty() {
                continue;
            } else if term != OTHERS && usual.iter().all(|(known, _)| *known != term) {
                let known = usual.iter().map(|(known, _)| *known).collect::<Vec<_>>().join(", ");
                return Err(TermsError::Unknown { line, name: term, game, known });
            } else if given.iter().any(|(earlier, _)| *earlier == term) {
                return Err(TermsError::Repeated(line, term));
            }
            // A line has one number, so a comma inside it is a decimal comma, unless it may group thousands.
            let weight = weight.trim_matches(is_between);
            let is_ambiguous =
                weight.rsplit_once(',').is_some_and(|(whole, digits)| digits.len() == 3 && whole.parse() != Ok(0));
            let weight = weight.replace(',', ".").parse().ok().filter(|_| !is_ambiguous);
            given.push((
                term,
                weight.filter(|weight: &f32| weight.abs() <= LARGEST_WEIGHT).ok_or(TermsError::Line(line))?,
            ));
        }
        if given.is_empty() {
            return Err(TermsError::Empty);
        }
        let weight_of = |name: &str| given.iter().find(|(term, _)| term == name).map(|&(_, weight)| weight);
        let terms = usual.iter().map(|&(term, usual)| (term, weight_of(term).or(weight_of(OTHERS)).unwrap_or(usual)));
        Ok(TermFile { name: name.to_owned(), terms: terms.collect() })
    }

    /// Whether it was read for the game that has these terms.
    pub fn is_for(&self, usual: &[Term]) -> bool {
        self.terms.iter().map(|term| term.0).eq(usual.iter().map(|term| term.0))
    }

    pub fn weights<const N: usize>(file: Option<&TermFile>, usual: &[Term; N]) -> [f32; N] {
        let terms = file.filter(|file| file.is_for(usual)).map_or(&usual[..], |file| &file.terms);
        std::array::from_fn(|index| terms[index].1)
    }
}

/// A caller's evaluation, among settings that can be copied and compared.
#[derive(Clone)]
pub struct OwnEvaluation(pub Arc<dyn Evaluation>);

impl fmt::Debug for OwnEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("OwnEvaluation")
    }
}

impl PartialEq for OwnEvaluation {
    fn eq(&self, other: &OwnEvaluation) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
