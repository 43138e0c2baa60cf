//! A game that is only a tree, typed as nested lists of leaf values: `[[3, 5], [6, 9]]`.

use std::cell::RefCell;
use std::str::FromStr;
use std::sync::Arc;

use super::tree::Figure;
use super::{Evaluator, MoveFilter};
use crate::grid::{Color, Move, Point, Size, quoted};
use crate::rules::{Outcome, Position};
use crate::search::Score;

const MOST_NODES: usize = 20_000;
const MOST_LEVELS: usize = 100;
/// A branch is a move, and there are only so many points.
const MOST_BRANCHES: usize = Size::MAX * Size::MAX;
const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ExerciseError {
    #[error("a tree is one list in brackets, such as [[3, 5], [6, 9]]")]
    NotOneList,
    #[error("{} is not a number", quoted(.0))]
    NotANumber(String),
    #[error("a list is empty")]
    EmptyList,
    #[error("{0} of its lists are never closed")]
    Unclosed(usize),
    #[error("a tree may have {MOST_NODES} nodes, {MOST_LEVELS} levels and {MOST_BRANCHES} branches at a node")]
    TooLarge,
}

#[derive(Default)]
struct Node {
    children: Vec<usize>,
    /// For MAX.
    value: Option<f64>,
}

/// The tree, in the order in which it was typed, and a place in it. MAX is Black.
#[derive(Clone)]
pub struct Exercise {
    nodes: Arc<Vec<Node>>,
    path: Vec<usize>,
    to_move: Color,
}

/// The number of the branch that a move takes, from 1.
pub fn branch_number(mv: Move) -> usize {
    mv.point().map_or(0, |point| point.row() * Size::MAX + point.column() + 1)
}

impl FromStr for Exercise {
    type Err = ExerciseError;

    fn from_str(text: &str) -> Result<Exercise, ExerciseError> {
        // Text that is copied from a book has its own minus signs.
        let spaced =
            text.replace(OPENING, " [ ").replace(CLOSING, " ] ").replace([',', ';'], " ").replace(['−', '–'], "-");
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::<usize>::new());
        for word in spaced.split_whitespace() {
            let index = nodes.len();
            match (word, open.last()) {
                ("]", Some(&list)) if nodes[list].children.is_empty() => return Err(ExerciseError::EmptyList),
                ("]", Some(_)) => drop(open.pop()),
                (_, None) if word != "[" || index > 0 => return Err(ExerciseError::NotOneList),
                (_, list) => {
                    let number = word.parse().ok().filter(|number: &f64| number.is_finite());
                    let value = (word != "[").then(|| number.ok_or_else(|| ExerciseError::NotANumber(word.to_owned())));
                    list.into_iter().for_each(|&list| nodes[list].children.push(index));
                    let is_too_wide = list.is_some_and(|&list| nodes[list].children.len() > MOST_BRANCHES);
                    nodes.push(Node { children: Vec::new(), value: value.transpose()? });
                    open.extend((word == "[").then_some(index));
                    if is_too_wide || nodes.len() > MOST_NODES || open.len() > MOST_LEVELS {
                        return Err(ExerciseError::TooLarge);
                    }
                }
            }
        }
        match (nodes.len(), open.len()) {
            (0, _) => Err(ExerciseError::NotOneList),
            (_, 0) => Ok(Exercise { nodes: Arc::new(nodes), path: vec![0], to_move: Color::Black }),
            (_, unclosed) => Err(ExerciseError::Unclosed(unclosed)),
        }
    }
}

impl Exercise {
    /// No tree is deeper.
    pub const DEPTH: u32 = MOST_LEVELS as u32;

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn here(&self) -> usize {
        self.path[self.path.len() - 1]
    }
}

impl Position for Exercise {
    fn size(&self) -> Size {
        Size::square(2)
    }

    fn stone(&self, _: Point) -> Option<Color> {
        None
    }

    fn to_move(&self) -> Color {
        self.to_move
    }

    fn set_to_move(&mut self, color: Color) {
        self.to_move = color;
    }

    fn moves(&self, out: &mut Vec<Move>) {
        let branches = 0..self.nodes[self.here()].children.len();
        out.extend(branches.map(|branch| Move::from(Point::at(branch % Size::MAX, branch / Size::MAX))));
    }

    fn play(&mut self, mv: Move) {
        self.path.push(self.nodes[self.here()].children[branch_number(mv) - 1]);
        self.to_move = !self.to_move;
    }

    fn undo(&mut self) {
        self.path.pop();
        self.to_move = !self.to_move;
    }

    fn outcome(&self) -> Option<Outcome> {
        self.nodes[self.here()].value.map(Outcome::from_margin)
    }

    fn key(&self) -> u64 {
        self.here() as u64
    }
}

/// Scores the leaves by their rank, so that any numbers fit, and notes which it is asked about.
pub struct Leaves {
    /// The absolute values, rising from zero.
    magnitudes: Vec<f64>,
    seen: RefCell<Vec<usize>>,
}

impl Leaves {
    pub fn of(exercise: &Exercise) -> Leaves {
        let mut magnitudes: Vec<f64> = exercise.nodes.iter().map(|node| node.value.map_or(0.0, f64::abs)).collect();
        magnitudes.sort_by(f64::total_cmp);
        magnitudes.dedup();
        Leaves { magnitudes, seen: RefCell::default() }
    }

    /// The values of the leaves that were visited, in that order, and of the others.
    pub fn visited_and_not(&self, exercise: &Exercise) -> [Vec<f64>; 2] {
        let mut values: Vec<Option<f64>> = exercise.nodes.iter().map(|node| node.value).collect();
        let visited = self.seen.borrow().iter().filter_map(|&leaf| values[leaf].take()).collect();
        [visited, values.into_iter().flatten().collect()]
    }
}

impl Evaluator<Exercise> for Leaves {
    /// Nothing is known of a node until its leaves are.
    fn evaluate(&self, _: &Exercise) -> Score {
        0
    }

    fn final_score(&self, exercise: &Exercise, _: Outcome, _: i32) -> Score {
        self.seen.borrow_mut().push(exercise.here());
        self.given(exercise).unwrap_or_default()
    }

    fn given(&self, exercise: &Exercise) -> Option<Score> {
        let value = exercise.outcome()?.margin_for(exercise.to_move);
        Some(self.magnitudes.partition_point(|&less| less < value.abs()) as Score * value.signum() as Score)
    }

    fn figure(&self, score: Score, _: bool) -> Figure {
        Figure::of(self.magnitudes[score.unsigned_abs() as usize] * f64::from(score.signum()))
    }
}

impl MoveFilter<Exercise> for Leaves {}
