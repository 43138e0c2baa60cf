//! Each term of the cost, on a diagram where it applies and on one where it does not. Terms are Black's.

use super::terms::Terms;
use crate::engine::go::board::tests::position;
use crate::grid::Color::{self, Black, White};
use crate::rules::testing::{drawn, random_game, rules};

fn terms(picture: &str, to_move: Color) -> Terms {
    Terms::of(&position(&drawn("chinese", picture, to_move)), Black)
}

#[test]
fn walled_territory_is_counted_exactly() {
    // 15 points to 10, and komi 7.5.
    assert_eq!(terms("..XO. ..XO. ..XO. ..XO. ..XO.", Black).territory, -25);
}

#[test]
fn the_centre_leans_on_more_points_than_the_corner() {
    assert!(
        terms("..... ..... ..X.. ..... .....", White).territory
            > terms("..... ..... ..... ..... X....", White).territory + 40
    );
}

#[test]
fn a_diagonal_connects_and_a_distant_stone_does_not() {
    assert_eq!(
        [terms("..... .X... ..X.. ..... .....", White).connect, terms("..... .X... ..... ...X. .....", White).connect],
        [-8, -16]
    );
}

#[test]
fn a_wall_between_two_groups_cuts() {
    assert_eq!(terms("....... ...X... ..OXO.. ..OXO.. ...X... .......", Black).cut, 6);
    assert_eq!(terms("....... ...X... ..OX... ..OX... ...X... .......", Black).cut, 0);
}

#[test]
fn a_stone_with_room_among_enemies_invades() {
    assert_eq!(terms("....... ...O... ....... .O.X.O. ....... ....... .......", White).invade, 6);
    assert_eq!(terms("....... ...O... ....... ...X... ....... ....... .......", White).invade, 0);
}

#[test]
fn a_stone_at_the_mouth_of_a_territory_reduces_it() {
    assert!(
        terms("....... ....... ...X... OOO.OOO ....... .......", White).reduce
            > terms("...X... ....... ....... OOO.OOO ....... .......", White).reduce
    );
}

#[test]
fn two_eyes_live_and_one_eye_or_a_false_one_does_not() {
    let life = |bottom: &str| terms(&format!("....... ....... OOOOOOO {bottom}"), Black).life;
    let two = life("XXXXXOO .X.XXOO");
    let one = life("XXXXXOO ...XXOO");
    let straight_four = life("XXXXXOO ....XOO");
    assert!(two == straight_four && one < two - 40, "{two} {one} {straight_four}");
    assert!(life("XXXOOOO .X.XX.O") < two - 40);
}

#[test]
fn an_atari_is_a_capture_or_sente_by_whose_turn_it_is() {
    let picture = "..... ..X.. .XOX. ..... ..... ..... .....";
    assert_eq!([terms(picture, Black).atari, terms(picture, Black).sente], [20, 0]);
    assert_eq!([terms(picture, White).atari, terms(picture, White).sente], [0, 6]);
}

#[test]
fn a_ladder_counts_unless_it_is_broken() {
    assert_eq!(terms("....... ....... ....... ....... .XO.... ..XX... .......", Black).ladder, 20);
    assert_eq!(terms("....... ....... .....O. ....... .XO.... ..XX... .......", Black).ladder, 0);
}

#[test]
fn running_with_doomed_stones_only_loses_more() {
    assert_eq!(terms("....... ....... ....... ..O.... .OX.... ..OO... .......", Black).sacrifice, -20);
    assert_eq!(terms("....... ....... ....... ..O.... .OXXO.. ..OO... .......", Black).sacrifice, -40);
}

#[test]
fn chains_in_seki_are_neither_caught_nor_dying() {
    let seki = terms("X.X.X.X XXXXXXX OOOOOOX .XXX.OX", Black);
    assert_eq!((seki.seki, seki.ladder, seki.life), (2 * (3 - 7), 0, 20));
}

#[test]
fn the_two_players_views_are_opposite() {
    for seed in 0..40 {
        let position = position(&random_game(rules(["chinese 9", "japanese 5x7"][seed % 2]), 3 * seed, seed as u64));
        assert_eq!(Terms::of(&position, Black).scores(), Terms::of(&position, White).scores().map(|score| -score));
    }
}
