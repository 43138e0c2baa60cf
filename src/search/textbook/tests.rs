//! The searches on typed trees: the tic-tac-toe study's worked one, and random ones.

use super::deepening::Scored;
use super::exercise::{Exercise, ExerciseError, Leaves};
use super::{Manner, Order, Relation, Schedule, Tree, View, Walk, alphabeta, bnb, deepen, minimax, negamax};
use crate::grid::{Color, Move};
use crate::random::Random;
use crate::rules::Position;
use crate::search::{Budget, Limits};

const SARY: &str = "[[[3, 5], [6, 9]], [[1, 2], [0, -1]]]";

type SearchRoot = fn(&mut Walk<Exercise>, &[Move], u32) -> Vec<Scored>;
const BNB: SearchRoot = |walk, moves, depth| bnb::search_root(walk, moves, depth, 1 << 20);

/// The tree, and the leaves that were visited.
fn search(exercise: &Exercise, search_root: SearchRoot) -> (Tree, Vec<f64>) {
    let (leaves, budget) = (Leaves::of(exercise), Budget::starting_now(Limits::default()));
    let view = if exercise.to_move() == Color::Black { View::Root } else { View::Opponent };
    let manner = Manner { filtered: false, order: Order::RisingRows, traced: Some(Exercise::DEPTH), view };
    let mut walk = Walk::new(exercise.clone(), &leaves, &budget, manner);
    let schedule = Schedule { depths: Exercise::DEPTH..=Exercise::DEPTH, moves: walk.moves() };
    let mut analysis = deepen(&mut walk, schedule, &budget, search_root, &mut |_| {});
    let [visited, _] = leaves.visited_and_not(exercise);
    (analysis.trees.remove(0), visited)
}

fn value(tree: &Tree, index: usize) -> Option<(Relation, f64)> {
    tree.nodes[index].value.as_ref().and_then(|(relation, figure)| Some((*relation, figure.number?)))
}

#[test]
fn minimax_and_negamax_look_at_every_leaf() {
    for search_root in [minimax::search_root as SearchRoot, negamax::search_root] {
        let (tree, seen) = search(&SARY.parse().unwrap(), search_root);
        assert_eq!((tree.visits, seen), (15, vec![3.0, 5.0, 6.0, 9.0, 1.0, 2.0, 0.0, -1.0]));
        assert_eq!(value(&tree, 0), Some((Relation::Equal, 5.0)));
    }
}

#[test]
fn alphabeta_skips_the_nine_and_the_last_pair() {
    let (tree, seen) = search(&SARY.parse().unwrap(), alphabeta::search_root);
    assert_eq!(seen, [3.0, 5.0, 6.0, 1.0, 2.0]);
    let said = |index: usize| {
        let node = &tree.nodes[index];
        let window: Vec<&str> = node.figures.iter().map(|(_, figure)| figure.text.as_str()).collect();
        (node.visit, value(&tree, index), window.join(" "))
    };
    use Relation::*;
    let interior = [
        (Some(1), Some((Equal, 5.0)), "-∞ +∞"),
        (Some(2), Some((Equal, 5.0)), "-∞ +∞"),
        (Some(8), Some((AtMost, 2.0)), "5 +∞"),
        (Some(3), Some((Equal, 5.0)), "-∞ +∞"),
        (Some(6), Some((AtLeast, 6.0)), "-∞ 5"),
        (Some(9), Some((AtMost, 2.0)), "5 +∞"),
        (None, None, ""),
    ];
    assert_eq!(
        Vec::from_iter((0..7).map(said)),
        interior.map(|(visit, value, window)| (visit, value, window.to_owned()))
    );
    assert_eq!(Vec::from_iter((0..tree.nodes.len()).filter(|&index| tree.nodes[index].is_on_best_line)), [0, 1, 3, 8]);
}

#[test]
fn branch_and_bound_looks_at_no_leaf_that_alphabeta_skips_and_shows_its_queue() {
    let (tree, seen) = search(&SARY.parse().unwrap(), BNB);
    assert_eq!(seen, [3.0, 5.0, 1.0, 2.0, 6.0]);
    assert_eq!(value(&tree, 2), Some((Relation::AtMost, 2.0)));
    let bounds = |step: usize| Vec::from_iter(tree.steps[step].queue.iter().map(|task| task.bound.text.as_str()));
    assert_eq!((bounds(0), bounds(tree.steps.len() - 1)), (vec!["+∞", "+∞"], vec!["5", "2", "1"]));
}

fn random_tree(random: &mut Random, levels: usize) -> String {
    let child = |random: &mut Random| match levels > 1 && random.percent(80) {
        true => random_tree(random, levels - 1),
        false => (random.below(21) as f64 / 2.0 - 5.0).to_string(),
    };
    format!("[{}]", Vec::from_iter((0..=random.below(3)).map(|_| child(random))).join(" "))
}

/// For MAX, by the definition.
fn true_value(exercise: &Exercise) -> f64 {
    let after = |mv| {
        let mut next = exercise.clone();
        next.play(mv);
        true_value(&next)
    };
    let better = if exercise.to_move() == Color::Black { f64::max } else { f64::min };
    let of_leaf = || exercise.outcome().unwrap().margin_for(Color::Black);
    exercise.legal_moves().into_iter().map(after).reduce(better).unwrap_or_else(of_leaf)
}

#[test]
fn every_value_and_bound_that_a_tree_shows_is_true_and_the_best_line_ends_in_the_roots_value() {
    let mut random = Random::new(1);
    for trial in 0..400 {
        let text = random_tree(&mut random, 5);
        let mut exercise: Exercise = text.parse().unwrap();
        exercise.set_to_move(Color::BOTH[trial % 2]);
        for search_root in [minimax::search_root, negamax::search_root, alphabeta::search_root, BNB] {
            let (tree, _) = search(&exercise, search_root);
            let mut positions = vec![exercise.clone()];
            for node in &tree.nodes[1..] {
                positions.push(positions[node.parent.unwrap()].clone());
                positions.last_mut().unwrap().play(node.mv.unwrap());
            }
            for (index, position) in positions.iter().enumerate() {
                let holds = |(relation, shown): (Relation, f64)| match relation {
                    Relation::Equal => true_value(position) == shown,
                    Relation::AtLeast => true_value(position) >= shown,
                    Relation::AtMost => true_value(position) <= shown,
                };
                assert!(value(&tree, index).is_none_or(holds), "{text}: {:?}", tree.nodes[index]);
            }
            let end = &positions[tree.nodes.iter().rposition(|node| node.is_on_best_line).unwrap()];
            assert_eq!(
                end.outcome().map(|outcome| outcome.margin_for(Color::Black)),
                Some(true_value(&exercise)),
                "{text}"
            );
        }
    }
}

#[test]
fn a_tree_is_read_as_people_type_it_or_refused_with_the_cause() {
    let read = |text: &str| text.parse::<Exercise>().map(|exercise| (exercise.node_count(), true_value(&exercise)));
    for text in ["[[3,-1.5],[2,+4]]", "((3 −1.5) (2 4))", " {{3; –1.5},\n{2, 4,},}"] {
        assert_eq!(read(text), Ok((7, 2.0)), "{text}");
    }
    use ExerciseError::*;
    let faults = [
        ("", NotOneList),
        ("3", NotOneList),
        ("[1][2]", NotOneList),
        ("[1]]", NotOneList),
        ("[1 []]", EmptyList),
        ("[[[1]", Unclosed(2)),
        ("[1 nan]", NotANumber("nan".to_owned())),
        (&"[".repeat(101), TooLarge),
        (&format!("[{}]", "1 ".repeat(626)), TooLarge),
    ];
    faults.into_iter().for_each(|(text, fault)| assert_eq!(read(text), Err(fault)));
}
