//! The Othello board of any size, behind the interface that all games share.

use super::{Discs, Geometry, Kernel, Large, Layout, Portable};
use crate::grid::{Bits, Color, Move, Point, Size, Wide, keys};
use crate::rules::{IllegalMove, Outcome, Position, Setup};

/// Enough bits for 24x24.
type Squares = Wide<9>;

/// The four discs in the centre, sorted. White has D4 and E5 on the usual board.
pub fn start_discs(size: Size) -> Vec<(Color, Point)> {
    let (low, high) = (size.width() / 2 - 1, size.width() / 2);
    let discs =
        [(Color::Black, high, low), (Color::Black, low, high), (Color::White, low, low), (Color::White, high, high)];
    discs.map(|(color, column, row)| (color, Point::at(column, row))).to_vec()
}

#[derive(Clone, Debug)]
pub struct Board {
    size: Size,
    geometry: Large<Squares>,
    discs: Discs<Squares>,
    to_move: Color,
    past: Vec<(Discs<Squares>, Color)>,
}

impl Board {
    pub fn new(size: Size, setup: &Setup) -> Board {
        let geometry = Large::<Squares>::new(size);
        let of = |player: Color| {
            let points = setup.stones.iter().filter(|(color, _)| *color == player);
            points.fold(Squares::EMPTY, |bits, &(_, point)| bits | Squares::bit(geometry.layout().square(point)))
        };
        let discs = Discs { own: of(setup.to_move), other: of(!setup.to_move) };
        Board { size, geometry, discs, to_move: setup.to_move, past: Vec::new() }
    }

    /// The discs in a type of bit set that is wide enough for this board.
    pub fn discs<B: Bits>(&self) -> Discs<B> {
        narrowed(self.discs)
    }

    pub fn disc_count(&self, color: Color) -> u32 {
        self.seen_by(color).own.count()
    }

    /// Whether the side to move has no move although the game goes on.
    pub fn must_pass(&self) -> bool {
        !self.squares_for(self.to_move).any() && self.squares_for(!self.to_move).any()
    }

    /// Applies the rules to a pass, or to a move on an empty square. A forced pass may have been left out.
    pub fn judge(&self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        let squares = self.squares_for(color);
        let in_turn = color == self.to_move || self.must_pass();
        match mv {
            _ if !squares.any() && self.outcome().is_some() => {
                mv.point().map_or(Ok(()), |_| Err(IllegalMove::GameOver))
            }
            _ if !in_turn => Err(IllegalMove::OutOfTurn),
            Move::Pass if squares.any() => Err(IllegalMove::MustMove),
            Move::Place(point) if !squares.has(self.layout().square(point)) => Err(IllegalMove::NoFlips),
            _ => Ok(()),
        }
    }

    fn layout(&self) -> &Layout<Squares> {
        self.geometry.layout()
    }

    fn seen_by(&self, color: Color) -> Discs<Squares> {
        if color == self.to_move { self.discs } else { self.discs.passed() }
    }

    fn squares_for(&self, color: Color) -> Squares {
        let discs = self.seen_by(color);
        if self.size.width() <= 8 {
            widened(Portable.moves(narrowed(discs))) & self.layout().all
        } else {
            self.geometry.moves(discs)
        }
    }

    fn flips(&self, square: u32) -> Squares {
        if self.size.width() <= 8 {
            widened(Portable.flips(self.discs(), square))
        } else {
            self.geometry.flips(self.discs, square)
        }
    }
}

fn narrowed<B: Bits>(discs: Discs<Squares>) -> Discs<B> {
    Discs { own: B::from_words(&discs.own.0), other: B::from_words(&discs.other.0) }
}

fn widened(word: u64) -> Squares {
    let mut squares = Squares::EMPTY;
    squares.0[0] = word;
    squares
}

impl Position for Board {
    fn size(&self) -> Size {
        self.size
    }

    fn stone(&self, point: Point) -> Option<Color> {
        let square = self.layout().square(point);
        let has = |squares: &Squares| squares.0[square as usize / 64].has(square % 64);
        has(&self.discs.own).then_some(self.to_move).or(has(&self.discs.other).then_some(!self.to_move))
    }

    fn to_move(&self) -> Color {
        self.to_move
    }

    fn set_to_move(&mut self, color: Color) {
        self.discs = self.seen_by(color);
        self.to_move = color;
    }

    fn moves(&self, out: &mut Vec<Move>) {
        let squares = self.squares_for(self.to_move);
        out.extend(squares.indices().map(|square| Move::Place(self.layout().point(square))));
        if !squares.any() && self.must_pass() {
            out.push(Move::Pass);
        }
    }

    fn play(&mut self, mv: Move) {
        self.past.push((self.discs, self.to_move));
        self.discs = match mv.point().map(|point| self.layout().square(point)) {
            Some(square) => self.discs.played(square, self.flips(square)),
            None => self.discs.passed(),
        };
        self.to_move = !self.to_move;
    }

    fn undo(&mut self) {
        if let Some(past) = self.past.pop() {
            (self.discs, self.to_move) = past;
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let over = !self.squares_for(self.to_move).any() && !self.squares_for(!self.to_move).any();
        over.then(|| Outcome::from_margin(self.seen_by(Color::Black).margin(self.layout().squares()).into()))
    }

    fn key(&self) -> u64 {
        self.discs.key() ^ keys::turn(self.to_move)
    }
}
