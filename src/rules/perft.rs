//! Perft: counting move paths, to test and time move generation.

use super::{Board, Game, Position, on_board, othello};
use crate::grid::Move;
use crate::random::Random;

/// A count that would take too long to wait for.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("depth {0} has too many paths to count in reasonable time")]
pub struct TooDeep(u32);

/// Bounds the recursion. No tree that is still alive at this depth is small enough to count.
const MAX_DEPTH: u32 = 700;

/// The number of move paths of length `depth`. A forced pass is a ply; a game that ends earlier adds nothing.
pub fn perft(game: &Game, depth: u32) -> Result<u64, TooDeep> {
    let mut board = game.board().clone();
    on_board!(&mut board, board => board.set_to_move(game.to_move()));
    // Each limit is a few minutes of work.
    let max_nodes = match &board {
        Board::Othello(board) if board.size().width() <= 8 => 5e10,
        Board::Go(_) | Board::Othello(_) | Board::Line(_) => 2e9,
    };
    if on_board!(&board, board => estimate_nodes(board, depth.min(MAX_DEPTH))) > max_nodes {
        return Err(TooDeep(depth));
    }
    let depth = depth.min(MAX_DEPTH);
    Ok(match &mut board {
        Board::Othello(board) => othello::perft(board, depth),
        Board::Go(board) => count_paths(board, depth, &mut Vec::new()),
        Board::Line(board) => count_paths(board, depth, &mut Vec::new()),
    })
}

/// Perft for any game. `moves` is a stack that the plies share. The last ply is bulk-counted.
fn count_paths(position: &mut impl Position, depth: u32, moves: &mut Vec<Move>) -> u64 {
    if depth == 0 {
        return 1;
    }
    let first = moves.len();
    position.moves(moves);
    let mut paths = 0;
    if depth == 1 {
        paths = (moves.len() - first) as u64;
    } else {
        for index in first..moves.len() {
            position.play(moves[index]);
            paths += count_paths(position, depth - 1, moves);
            position.undo();
        }
    }
    moves.truncate(first);
    paths
}

/// Knuth's estimate of a tree's size: multiply the branching factors along random paths.
fn estimate_nodes(start: &impl Position, depth: u32) -> f64 {
    const PROBES: u32 = 100;
    let mut random = Random::new(0);
    let mut nodes = 0.0;
    for _ in 0..PROBES {
        let mut position = start.clone();
        let mut width = 1.0;
        for _ in 0..depth {
            let moves = position.legal_moves();
            let Some(mv) = random.pick(&moves).filter(|_| width < 1e15) else { break };
            width *= moves.len() as f64;
            nodes += width;
            position.play(mv);
        }
    }
    nodes / f64::from(PROBES)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;
    use std::time::Duration;

    use super::*;
    use crate::rules::testing::game;

    #[test]
    fn othello_counts_are_the_published_ones() {
        let table = [
            (4, [424, 3624, 20032]),
            (6, [1364, 47740, 2114912]),
            (8, [1396, 55092, 3005288]),
            (10, [1396, 55180, 3045812]),
            (12, [1396, 55180, 3046196]),
        ];
        for (size, counts) in table {
            let start = game(&format!("othello {size}"), "");
            assert_eq!([5, 7, 9].map(|depth| perft(&start, depth).unwrap()), counts, "{size}");
        }
        assert_eq!(perft(&game("othello 4", ""), 12), Ok(55112));
    }

    #[test]
    fn tic_tac_toe_paths_end_with_the_game() {
        let start = game("tictactoe 3", "");
        assert_eq!([0, 1, 6, 9, 10].map(|depth| perft(&start, depth).unwrap()), [1, 9, 54720, 127872, 0]);
        assert_eq!(perft(&start, u32::MAX), Ok(0));
    }

    #[test]
    fn hopeless_counts_are_refused() {
        for (rules, depth) in [("go 19", 6), ("othello 8", 1000), ("japanese 2", u32::MAX)] {
            // A count that is wrongly begun never ends.
            let (sender, result) = mpsc::channel();
            thread::spawn(move || sender.send(perft(&game(rules, ""), depth)));
            assert_eq!(result.recv_timeout(Duration::from_secs(300)), Ok(Err(TooDeep(depth))), "{rules}");
        }
    }
}
