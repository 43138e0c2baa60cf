//! The position history: a position with as much of its past as a network's inputs and superko need.

use crate::engine::go::board::Board;
use crate::grid::{Cell, Color, Move, Point, PointSet, keys};
use crate::rules::go::{self, Repetition, RuleParts};
use crate::rules::{Game, Position, Turn};

const RECENT_MOVES: usize = 5;
/// The present board and the two before it.
pub const BOARDS: usize = 3;

#[derive(Clone)]
pub struct PositionHistory {
    rule_set: RuleParts,
    white_bonus: f32,
    /// A ring, and the key of each board's stones.
    boards: [(Board, u64); BOARDS],
    now: Now,
    /// The game before this history began, which is shared and not copied.
    game: go::History,
    /// The repetition key of every position since.
    seen: Vec<u64>,
    /// The situations in which somebody has passed since.
    passed_in: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Now {
    newest: usize,
    /// The latest first. Only the first `remembered` were played in turn, and since the game last ended.
    recent: [Move; RECENT_MOVES],
    remembered: usize,
    passes: u32,
    extra_stones: i64,
    offers_button: bool,
    /// Black's half point or White's, if the button has been taken since this history began.
    button_points: f32,
    /// The points that have ever held a stone. A stone anywhere else makes a new position.
    touched: PointSet,
}

/// The moves of the side to move.
pub struct Choices {
    /// A pass is the last.
    pub legal: Vec<Move>,
    /// The points that only a rule of ko forbids.
    pub banned: Vec<Point>,
}

impl PositionHistory {
    /// The position after a board's last move. Only the recent moves are replayed, however long the game.
    pub fn new(position: &go::Board) -> PositionHistory {
        let (start, recent) = position.rewound(RECENT_MOVES);
        let mut history = PositionHistory::starting_at(&start, start.rule_set(), start.white_bonus() as f32);
        history.now.passes = start.follows_pass().into();
        for (Turn { color, mv }, repeats_pass) in recent {
            history.give_turn(color);
            if repeats_pass {
                history.passed_in.push(history.situation());
            }
            history.play(mv);
        }
        history.now.touched = position.history().touched();
        PositionHistory { game: position.history().clone(), seen: Vec::new(), passed_in: Vec::new(), ..history }
    }

    /// The position after a game's last move, under any rules. It replays the whole game.
    pub fn after(game: &Game, rule_set: RuleParts) -> PositionHistory {
        let mut history = PositionHistory::before(game, rule_set);
        for turn in game.history() {
            history.give_turn(turn.color);
            history.play(turn.mv);
        }
        history
    }

    /// The position before a game's first move, under any rules.
    pub fn before(game: &Game, rule_set: RuleParts) -> PositionHistory {
        let mut start =
            go::Board::new(game.size(), rule_set, game.rules().komi(), game.setup()).expect("a valid setup");
        if let Some(first) = game.history().first() {
            start.set_to_move(first.color);
        }
        PositionHistory::starting_at(&start, rule_set, start.white_bonus() as f32)
    }

    /// A position without a past, under any rules.
    pub fn starting_at(position: &go::Board, rule_set: RuleParts, white_bonus: f32) -> PositionHistory {
        let key = position.stones().fold(0, |key, (color, point)| key ^ keys::stone(color, point));
        let offers_button = rule_set.has_button && position.offers_button();
        let key = if rule_set.has_button && !offers_button { key ^ keys::BUTTON } else { key };
        let now = Now {
            newest: 0,
            recent: [Move::Pass; RECENT_MOVES],
            remembered: 0,
            passes: 0,
            extra_stones: position.extra_stones(),
            offers_button,
            button_points: 0.0,
            touched: position.stones().map(|(_, point)| point).collect(),
        };
        let board = Board::from(position);
        let boards = std::array::from_fn(|_| (board.clone(), key));
        let seen = vec![rule_set.repetition_key(key, position.to_move())];
        PositionHistory {
            rule_set,
            white_bonus,
            boards,
            now,
            game: go::History::default(),
            seen,
            passed_in: Vec::new(),
        }
    }

    /// Takes back the moves that have been played since this was a copy of `root`.
    pub fn return_to(&mut self, root: &PositionHistory) {
        for ((board, key), (original, original_key)) in self.boards.iter_mut().zip(&root.boards) {
            board.copy_from(original);
            *key = *original_key;
        }
        self.now = root.now;
        self.seen.truncate(root.seen.len());
        self.passed_in.truncate(root.passed_in.len());
    }

    pub fn rule_set(&self) -> RuleParts {
        self.rule_set
    }

    pub fn board(&self) -> &Board {
        self.earlier(0).0
    }

    /// The board so many moves ago, and the key of its stones.
    pub fn earlier(&self, moves: usize) -> (&Board, u64) {
        let (board, key) = &self.boards[(self.now.newest + BOARDS - moves) % BOARDS];
        (board, *key)
    }

    pub fn to_move(&self) -> Color {
        self.board().state().to_move
    }

    /// Passes in a row.
    pub fn passes(&self) -> u32 {
        self.now.passes
    }

    /// Whether a pass would take the button.
    pub fn offers_button(&self) -> bool {
        self.now.offers_button
    }

    /// The latest moves that a network may see, the last first.
    pub fn recent(&self) -> &[Move] {
        &self.now.recent[..self.now.remembered]
    }

    /// What the side to move gets on top of its area. Territory is area less a point for each stone played.
    pub fn own_komi(&self) -> f32 {
        let for_stones = if self.rule_set.counts_area { 0.0 } else { self.now.extra_stones as f32 };
        (self.white_bonus + for_stones - self.now.button_points) * -self.to_move().sign() as f32
    }

    pub fn add_own_komi(&mut self, points: f32) {
        self.white_bonus -= points * self.to_move().sign() as f32;
    }

    /// Hides the moves so far from a network.
    pub fn forget_moves(&mut self) {
        self.now.remembered = 0;
    }

    /// As KataGo's networks know the rules: without superko, a second pass in the same situation also ends play.
    pub fn pass_would_end(&self) -> bool {
        let simple_ko = self.rule_set.repetition == Repetition::Simple;
        let situation = self.situation();
        self.now.passes > 0 || (simple_ko && (self.passed_in.contains(&situation) || self.game.has_pass_in(situation)))
    }

    /// Stands for all that a network sees, apart from the board's size, the rule set and the order of the last moves.
    pub fn key(&self, choices: &Choices) -> u64 {
        let rest = u64::from(self.own_komi().to_bits()) << 8 | u64::from(self.now.passes.min(2) << 1);
        let key = self.situation() ^ keys::mix(keys::mix(rest | u64::from(self.pass_would_end())));
        choices.banned.iter().fold(key, |key, &point| key ^ keys::ko(point))
    }

    /// Lets a player move, in turn or not.
    pub fn give_turn(&mut self, player: Color) {
        if player != self.to_move() {
            let board = &mut self.boards[self.now.newest].0;
            board.give_turn(player);
            board.lift_ko();
            self.now.remembered = 0;
        }
    }

    /// Lets play go on after two passes.
    pub fn resume(&mut self) {
        self.now.passes = self.now.passes.min(1);
    }

    /// Plays a pass, or a move on any empty point.
    pub fn play(&mut self, mv: Move) {
        let player = self.to_move();
        let mut key = self.earlier(0).1;
        let ends_play = mv == Move::Pass && self.pass_would_end();
        if let Move::Place(point) = mv {
            key = self.key_after(point);
            self.now.passes = 0;
            self.now.extra_stones += i64::from(player.sign());
            self.now.touched.insert(point);
        } else if self.now.offers_button {
            key ^= keys::BUTTON;
            self.now.offers_button = false;
            self.now.button_points = player.sign() as f32 / 2.0;
        } else {
            self.now.passes += 1;
            self.passed_in.push(self.situation());
        }
        self.now.recent.rotate_right(1);
        self.now.recent[0] = mv;
        self.now.remembered = if ends_play { 1 } else { RECENT_MOVES.min(self.now.remembered + 1) };

        let (old, new) = (self.now.newest, (self.now.newest + 1) % BOARDS);
        let [(old, _), (board, board_key)] = self.boards.get_disjoint_mut([old, new]).expect("two places of the ring");
        board.copy_from(old);
        board.play_even_suicide(mv);
        *board_key = key;
        self.now.newest = new;
        self.seen.push(self.rule_set.repetition_key(key, !player));
    }

    /// A lone stone's suicide is left out even where the rules allow it: it is a pass in all but name.
    pub fn choices(&self) -> Choices {
        let board = self.board();
        let mut choices = Choices { legal: Vec::with_capacity(board.empties().len() + 1), banned: Vec::new() };
        let has_superko = self.rule_set.repetition != Repetition::Simple;
        for point in board.size().points().filter(|&point| board.cell(point) == Cell::Empty) {
            let is_suicide = !board.is_legal(point);
            let joins = || point.neighbours().iter().any(|&next| board.cell(next) == board.own());
            let repeats = || self.has_seen(self.rule_set.repetition_key(self.key_after(point), !self.to_move()));
            if point == board.state().ko {
                choices.banned.push(point);
            } else if is_suicide && !(self.rule_set.allows_suicide && joins()) {
                continue;
            } else if has_superko && (is_suicide || self.now.touched.contains(point)) && repeats() {
                choices.banned.push(point);
            } else {
                choices.legal.push(point.into());
            }
        }
        choices.legal.push(Move::Pass);
        choices
    }

    fn situation(&self) -> u64 {
        self.earlier(0).1 ^ keys::turn(self.to_move())
    }

    fn has_seen(&self, repetition_key: u64) -> bool {
        self.seen.contains(&repetition_key) || self.game.has_position(repetition_key)
    }

    /// The key of the stones after a move on an empty point.
    fn key_after(&self, point: Point) -> u64 {
        let (board, key) = self.earlier(0);
        let player = self.to_move();
        let sides = point.neighbours();
        let is_suicide = !board.is_legal(point) && point != board.state().ko;
        let (loser, key) = if is_suicide { (player, key) } else { (!player, key ^ keys::stone(player, point)) };
        let is_taken = |&side: &usize| {
            board.cell(sides[side]) == loser.into()
                && board.liberties(sides[side]).in_atari()
                && sides[..side].iter().all(|&earlier| board.chain(earlier) != board.chain(sides[side]))
        };
        let taken = (0..4).filter(is_taken).flat_map(|side| board.stones(sides[side]));
        taken.fold(key, |key, stone| key ^ keys::stone(loser, stone))
    }
}
