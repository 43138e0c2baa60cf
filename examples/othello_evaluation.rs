//! An Othello player with an evaluation of your own, inside alpha-beta. It speaks GTP, so it can enter `papan match`.
//! With the argument `match`, it plays papan's textbook evaluation instead.

use std::{env, error::Error, io};

use papan::{Color, Engine, Match, Method, Point, Rules, Variant, View};

/// How good the position is for the side to move: corners count most, and then the choice of moves.
fn evaluate(view: &View) -> i32 {
    let last = view.size().width() - 1;
    let is_corner = |point: &Point| [0, last].contains(&point.column()) && [0, last].contains(&point.row());
    let worth = |player: Color| 25 * view.stones(player).filter(is_corner).count() + 3 * view.moves(player).len();
    worth(view.to_move()) as i32 - worth(!view.to_move()) as i32
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Rules::new(Variant::Othello, "8".parse()?)?;
    let mine = Engine::new(Method::Alphabeta).depth(4).evaluation(evaluate);
    if env::args().any(|argument| argument == "match") {
        let textbook = Engine::new(Method::Alphabeta).depth(4);
        println!("{}", Match::new(rules, 20).random_openings(4).seed(1).play(&mine, &textbook)?);
    } else {
        mine.serve_gtp(rules, io::stdin(), io::stdout())?;
    }
    Ok(())
}
