//! A game from the usual start on a board of one word, as opening books and lists of openings have it.

use std::fmt;

use super::portable::COLUMN;
use super::{Discs, Kernel, Portable, start_discs, transposed};
use crate::grid::{Color, Point, Size, Symmetry};
use crate::rules::{Game, Rules, Setup, Variant};

/// The same for a position and its mirror images, and for no other.
pub type Canonical = (u64, u64);

/// The least of a position's mirror images, and the symmetry that gives it.
pub fn canonical(discs: Discs<u64>, size: Size) -> (Canonical, Symmetry) {
    let images = images(discs.own, size).into_iter().zip(images(discs.other, size));
    images.zip(Symmetry::all(size)).min_by_key(|&(image, _)| image).expect("the identity is a symmetry")
}

/// In the order of [`Symmetry::all`].
fn images(bits: u64, size: Size) -> [u64; 8] {
    let spare = 8 - size.width();
    let mirror_columns = |bits: u64| bits.reverse_bits().swap_bytes() >> spare;
    let mirror_rows = |bits: u64| bits.swap_bytes() >> (8 * spare);
    let mirrored = [bits, mirror_columns(bits), mirror_rows(bits), mirror_rows(mirror_columns(bits))];
    bytemuck::cast([mirrored, mirrored.map(transposed)])
}

/// The moves so far, without passes, and the position that they lead to. A player who must pass is skipped.
#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub size: Size,
    pub points: Vec<Point>,
    pub discs: Discs<u64>,
    pub to_move: Color,
}

impl Transcript {
    pub fn fits(size: Size) -> bool {
        size.width() <= 8 && Rules::new(Variant::Othello, size).is_ok()
    }

    /// The size must [fit](Transcript::fits).
    pub fn start(size: Size) -> Transcript {
        let of = |player: Color| {
            start_discs(size).iter().filter(|(color, _)| *color == player).map(|&(_, point)| 1 << square(point)).sum()
        };
        let discs = Discs { own: of(Color::Black), other: of(Color::White) };
        Transcript { size, points: Vec::new(), discs, to_move: Color::Black }
    }

    /// The lines to each position of a game, if it is Othello on such a board and from the usual start.
    pub fn through(game: &Game) -> Option<Vec<Transcript>> {
        let is_usual = game.board().othello().is_some() && *game.setup() == Setup::usual(game.rules());
        let mut lines = vec![(is_usual && Transcript::fits(game.size())).then(|| Transcript::start(game.size()))?];
        for point in game.history().iter().filter_map(|turn| turn.mv.point()) {
            lines.push(lines.last()?.after(point)?);
        }
        Some(lines)
    }

    /// Reads moves that are written without spaces, as in `f5d6`. `None` if one is not legal.
    pub fn extended(mut self, text: &str) -> Option<Transcript> {
        for name in text.as_bytes().chunks(2) {
            self.play(str::from_utf8(name).ok()?.parse().ok()?)?;
        }
        Some(self)
    }

    pub fn after(&self, point: Point) -> Option<Transcript> {
        let mut next = self.clone();
        next.play(point).map(|()| next)
    }

    /// `None` if the move is not legal.
    pub fn play(&mut self, point: Point) -> Option<()> {
        self.allows(point).then_some(())?;
        self.discs = self.discs.played(square(point), Portable.flips(self.discs, square(point)));
        self.points.push(point);
        match self.squares() {
            0 => self.discs = self.discs.passed(),
            _ => self.to_move = !self.to_move,
        }
        Some(())
    }

    pub fn allows(&self, point: Point) -> bool {
        self.size.contains(point) && self.squares() >> square(point) & 1 == 1
    }

    fn squares(&self) -> u64 {
        let side = self.size.width();
        let first_column = COLUMN >> (64 - 8 * side);
        Portable.moves(self.discs) & (first_column * ((1 << side) - 1))
    }

    /// None at the end of the game.
    pub fn moves(&self) -> impl Iterator<Item = Point> {
        self.size.points().filter(|&point| self.allows(point))
    }

    pub fn empties(&self) -> usize {
        self.size.area() - (self.discs.own | self.discs.other).count_ones() as usize
    }

    pub fn key(&self) -> Canonical {
        canonical(self.discs, self.size).0
    }

    pub fn game(&self) -> Game {
        let mut game = Game::new(Rules::new(Variant::Othello, self.size).expect("the size fits"));
        self.points.iter().for_each(|&point| game.force(game.to_move(), point.into()));
        game
    }
}

fn square(point: Point) -> u32 {
    (8 * point.row() + point.column()) as u32
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.points.iter().try_for_each(|point| f.write_str(&point.to_string().to_ascii_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Bits;
    use crate::rules::othello::Layout;
    use crate::rules::testing::{random_game, rules};

    #[test]
    fn a_line_follows_the_game_and_its_images_equal_those_made_point_by_point() {
        for (side, seed) in [4, 6, 8].into_iter().flat_map(|side| (0..10).map(move |seed| (side, seed))) {
            let whole = random_game(rules(&format!("othello {side}")), 70, seed);
            let (size, layout) = (whole.size(), Layout::<u64>::new(whole.size()));
            for line in Transcript::through(&whole).unwrap() {
                let game = line.game();
                let moves: Vec<Point> = game.legal_moves().iter().filter_map(|mv| mv.point()).collect();
                assert_eq!(line.moves().collect::<Vec<_>>(), moves);
                assert!(moves.is_empty() || line.to_move == game.to_move());
                assert_eq!(Transcript::start(size).extended(&line.to_string()).as_ref(), Some(&line));
                let image = |symmetry: Symmetry| {
                    line.discs.own.indices().map(|at| 1 << layout.square(symmetry.apply(layout.point(at)))).sum::<u64>()
                };
                assert_eq!(images(line.discs.own, size).to_vec(), Symmetry::all(size).map(image).collect::<Vec<_>>());
            }
        }
    }
}
