//! The tic-tac-toe study's worked tree: three plies, two moves at each.

use std::cell::RefCell;

use super::deepening::Scored;
use super::{Evaluator, MoveFilter, Schedule, Walk, alphabeta, bnb, deepen, minimax, negamax};
use crate::grid::{Color, Move, Point, Size};
use crate::rules::{Outcome, Position};
use crate::search::{Analysis, Budget, Limits, Score, Value};

const LEAVES: [Score; 8] = [3, 5, 6, 9, 1, 2, 0, -1];

/// The choices so far, each 0 for left or 1 for right.
#[derive(Clone)]
struct Path(Vec<usize>);

impl Position for Path {
    fn size(&self) -> Size {
        Size::square(2)
    }
    fn stone(&self, _: Point) -> Option<Color> {
        None
    }
    fn to_move(&self) -> Color {
        Color::BOTH[self.0.len() % 2]
    }
    fn set_to_move(&mut self, _: Color) {}
    fn moves(&self, out: &mut Vec<Move>) {
        out.extend([0, 1].map(|column| Move::from(Point::at(column, 0))));
    }
    fn play(&mut self, mv: Move) {
        self.0.push(mv.point().unwrap().column());
    }
    fn undo(&mut self) {
        self.0.pop();
    }
    fn outcome(&self) -> Option<Outcome> {
        None
    }
    fn key(&self) -> u64 {
        0
    }
}

/// Knows only the leaves, and notes which it is asked about.
#[derive(Default)]
struct Leaves(RefCell<Vec<Score>>);

impl Evaluator<Path> for Leaves {
    fn evaluate(&self, path: &Path) -> Score {
        let [a, b, c] = path.0[..] else { return 0 };
        self.0.borrow_mut().push(LEAVES[4 * a + 2 * b + c]);
        -LEAVES[4 * a + 2 * b + c]
    }
}

impl MoveFilter<Path> for Leaves {}

fn search(search_root: impl Fn(&mut Walk<Path>, &[Move], u32) -> Vec<Scored>) -> (Analysis, Vec<Score>) {
    let leaves = Leaves::default();
    let budget = Budget::starting_now(Limits::default());
    let mut walk = Walk::new(Path(Vec::new()), &leaves, &budget, false, true);
    let schedule = Schedule { depths: 3..=3, moves: walk.moves() };
    let analysis = deepen(&mut walk, schedule, &budget, search_root, &mut |_| {});
    assert_eq!((analysis.candidates[0].mv, analysis.candidates[0].value), (Point::at(0, 0).into(), Value::Units(5)));
    (analysis, leaves.0.take())
}

#[test]
fn minimax_and_negamax_look_at_every_leaf() {
    for (analysis, seen) in [search(minimax::search_root), search(negamax::search_root)] {
        assert_eq!((analysis.nodes, seen), (15, LEAVES.to_vec()));
        assert!(!analysis.tree.unwrap().contains("cut"));
    }
}

#[test]
fn alphabeta_skips_the_nine_and_the_last_pair() {
    let (analysis, seen) = search(alphabeta::search_root);
    assert_eq!((analysis.nodes, seen), (11, vec![3, 5, 6, 1, 2]));
    let dot = analysis.tree.unwrap();
    assert_eq!((dot.matches("label=\"cut\"").count(), dot.matches("->").count()), (2, 12), "{dot}");
}

#[test]
fn branch_and_bound_looks_at_no_leaf_that_alphabeta_skips() {
    assert_eq!(search(|walk, moves, depth| bnb::search_root(walk, moves, depth, 1 << 20)).1, [3, 5, 1, 2, 6]);
}
