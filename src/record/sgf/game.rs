//! The setups and moves of an SGF record's main line.

use super::tree::Property;
use super::{Tree, flip_row, has_named_moves, header};
use crate::grid::{Color, Move, Point, PointMap, quoted};
use crate::record::plain::named_move;
use crate::record::replay::Replay;
use crate::record::source::{Problem, Source};
use crate::record::{Context, Info, Record};
use crate::rules::{Game, Rules, Setup, go};

pub fn read(tree: &Tree, source: &mut Source, context: Context) -> Result<Record, Problem> {
    let (replay, info) = match header::may_be_line_game(tree, context) {
        true => replay_as_either(tree, source, context)?,
        false => replay_as(tree, source, context, false)?,
    };
    Ok(replay.finish(info))
}

/// For a record that is labelled as Go, as those of line games often are.
fn replay_as_either(tree: &Tree, source: &mut Source, context: Context) -> Result<(Replay, Info), Problem> {
    let mut attempt = source.clone();
    match replay_as(tree, &mut attempt, context, true) {
        Ok((replay, info)) => {
            *source = attempt;
            let game = replay.game().rules().kind().title();
            source.warn(tree.start(), format_args!("the record is labelled as Go, but read as {game}"));
            Ok((replay, info))
        }
        Err(problem) => {
            replay_as(tree, source, context, false).ok().filter(|(go, _)| looks_like_go(go.game())).ok_or(problem)
        }
    }
}

/// Only captures or passes show that it is Go after all, rather than a damaged line game.
fn looks_like_go(game: &Game) -> bool {
    game.prisoners().0 != [0, 0] || game.size().width() < 5 || game.history().iter().any(|turn| turn.mv == Move::Pass)
}

fn replay_as(
    tree: &Tree,
    source: &mut Source,
    context: Context,
    as_line_game: bool,
) -> Result<(Replay, Info), Problem> {
    let rules = header::rules(tree, source, context, as_line_game)?;
    let mut info = header::info(tree);
    let mut reader = Reader { tree, rules, replay: Replay::new(rules, context), edits: None, started: false };
    reader.edits(tree.start());
    for node in tree.main_line() {
        for property in node.clone() {
            reader.edit(property, source)?;
        }
        for (count, (color, property)) in
            node.clone().filter_map(|property| Some((mover(property)?, property))).enumerate()
        {
            source.warn_if(count == 1, source.offset(property.text), || "several moves share one node".into());
            reader.play(color, property, source)?;
        }
        let record = reader.replay.record();
        for property in node {
            match (&*property.name(), record.game.history().last().map(|turn| turn.color)) {
                ("C", None) => append(&mut info.comment, property),
                ("C", Some(_)) => append(&mut record.last_note().comment, property),
                ("BL", Some(Color::Black)) | ("WL", Some(Color::White)) => {
                    record.last_note().time_left = header::seconds(property)
                }
                _ => {}
            }
        }
    }
    reader.apply_edits(None, source)?;
    Ok((reader.replay, info))
}

fn append(comment: &mut String, property: Property) {
    comment.extend((!comment.is_empty()).then_some('\n'));
    comment.push_str(&property.formatted_text());
}

/// Who moves, if the property is a move. `PASS` is our own, for games whose SGF has no pass.
pub(super) fn mover(property: Property) -> Option<Color> {
    match &*property.name() {
        "B" => Some(Color::Black),
        "W" => Some(Color::White),
        "PASS" => property.value().parse().ok(),
        _ => None,
    }
}

/// Changes to the position that wait for the next move, since a setup may be spread over several nodes.
struct Edits<'a> {
    stones: PointMap<Option<Color>>,
    to_move: Option<Color>,
    prisoners: Option<[u32; 2]>,
    at: &'a str,
}

struct Reader<'t, 'a> {
    tree: &'t Tree<'a>,
    rules: Rules,
    replay: Replay,
    edits: Option<Edits<'a>>,
    /// Whether the first setup has been applied.
    started: bool,
}

impl<'a> Reader<'_, 'a> {
    fn edits(&mut self, at: &'a str) -> &mut Edits<'a> {
        let game = self.replay.game();
        self.edits.get_or_insert_with(|| {
            let mut stones = PointMap::filled(None);
            game.stones().for_each(|(color, point)| stones[point] = Some(color));
            Edits { stones, to_move: None, prisoners: None, at }
        })
    }

    fn edit(&mut self, property: Property<'a>, source: &mut Source) -> Result<(), Problem> {
        let stone = match &*property.name() {
            "AB" => Some(Color::Black),
            "AW" => Some(Color::White),
            "AE" => None,
            // Between moves, the next move says whose turn it is.
            "PL" if self.edits.is_some() => {
                let color = property.value().replace('1', "b").replace('2', "w").parse();
                self.edits(property.text).to_move = Some(color.or_else(|cause| source.refuse(property.text, cause))?);
                return Ok(());
            }
            "PRISONERS" if !self.started => {
                let counts =
                    property.value().split_once(':').and_then(|(b, w)| Some([b.parse().ok()?, w.parse().ok()?]));
                self.edits(property.text).prisoners = counts;
                return counts
                    .map_or_else(|| source.refuse(property.text, "the prisoners are not two numbers"), |_| Ok(()));
            }
            _ => return Ok(()),
        };
        for value in property.values().map(str::trim).filter(|value| !value.is_empty()) {
            // A compressed point list gives two corners of a rectangle.
            let (from, to) = value.split_once(':').unwrap_or((value, value));
            let (from, to) = (self.point(from, source)?, self.point(to, source)?);
            let edits = self.edits(property.text);
            edits.at = property.text;
            for row in from.row().min(to.row())..=from.row().max(to.row()) {
                for column in from.column().min(to.column())..=from.column().max(to.column()) {
                    edits.stones[Point::at(column, row)] = stone;
                }
            }
        }
        Ok(())
    }

    /// Sets up the waiting changes, before a move by `next` or at the end.
    fn apply_edits(&mut self, next: Option<Color>, source: &mut Source) -> Result<(), Problem> {
        let Some(Edits { stones, to_move, prisoners, at }) = self.edits.take() else { return Ok(()) };
        let game: &Game = self.replay.game();
        let stones: Vec<_> = game.size().points().filter_map(|point| Some((stones[point]?, point))).collect();
        let mut setup =
            Setup { stones, to_move: game.to_move(), handicap: game.setup().handicap, prisoners: game.prisoners() };
        setup.prisoners.0 = prisoners.unwrap_or(setup.prisoners.0);
        if std::mem::replace(&mut self.started, true) {
            // Editors often repeat stones that are already there.
            if setup.stones.iter().copied().eq(game.stones()) {
                return Ok(());
            }
        } else if self.rules.go_rules().is_some() {
            self.settle_handicap(&mut setup, to_move.or(next), source, at)?;
        }
        setup.to_move = to_move.or(next).unwrap_or(setup.to_move);
        self.replay.set_up(setup, source, at)
    }

    /// Reconciles `HA` with the stones, either of which may be missing.
    fn settle_handicap(
        &self,
        setup: &mut Setup,
        first: Option<Color>,
        source: &mut Source,
        at: &str,
    ) -> Result<(), Problem> {
        let declared = header::handicap(self.tree, self.rules.size(), source);
        let only_black = setup.stones.iter().all(|&(color, _)| color == Color::Black);
        let opening_run = self.tree.main_line().flatten().filter_map(mover).take_while(|&color| color == Color::Black);
        setup.handicap = declared;
        match (declared, setup.stones.len()) {
            _ if header::is_ours(self.tree) => {}
            (0, stones @ 2..) if only_black && first == Some(Color::White) => {
                source.warn(at, format_args!("{stones} black stones without HA are read as a handicap"));
                setup.handicap = stones;
            }
            (2.., 0) if first != Some(Color::Black) => {
                let points = go::fixed_handicap(self.rules.size(), declared);
                let points = points
                    .or_else(|_| source.refuse(at, "the handicap stones are missing, and have no standard places"))?;
                source.warn(at, "the handicap stones are missing, and are put on the standard points");
                *setup = Setup::handicap(&points);
            }
            (2.., 0) if opening_run.take(declared).count() < declared => {
                source.warn(at, "the handicap has no stones, and is read as none");
                setup.handicap = 0;
            }
            (2.., stones @ 1..) if only_black && stones != declared => {
                source.warn(
                    at,
                    format_args!("HA says {declared}, but the handicap is the {stones} stones that are set up"),
                );
                setup.handicap = if stones > 1 { stones } else { 0 };
            }
            _ => {}
        }
        setup.to_move = if setup.handicap > 0 { Color::White } else { Color::Black };
        Ok(())
    }

    fn play(&mut self, color: Color, property: Property<'a>, source: &mut Source) -> Result<(), Problem> {
        if property.values().nth(1).is_some() {
            return source.refuse(property.text, "a move has several points");
        }
        let value = property.value();
        let size = self.rules.size();
        let is_pass = value.is_empty()
            || property.name() == "PASS"
            || value.eq_ignore_ascii_case("pass")
            || (value == "tt" && (size.width() <= 19 || size.height() <= 19))
            || (has_named_moves(self.rules) && (value == "PA" || (value == "pa" && size.width() < 16)));
        let mv = if is_pass { Move::Pass } else { self.point(value, source)?.into() };
        self.apply_edits(Some(color), source)?;
        self.replay.play(color, mv, source, property.text)
    }

    /// Two letters from the top left or, in Othello, a square's name.
    fn point(&self, text: &str, source: &mut Source) -> Result<Point, Problem> {
        let size = self.rules.size();
        let point = match *text.to_ascii_lowercase().as_bytes() {
            [column @ b'a'..=b'z', row @ b'a'..=b'z'] => {
                // Capitals mean lines 27 and up, which no board here has.
                source.warn_if(text.contains(char::is_uppercase), source.offset(text), || {
                    format!("{} is read in lower case", quoted(text))
                });
                let row = Some(usize::from(row - b'a')).filter(|&row| row < size.height());
                row.and_then(|row| Point::new(usize::from(column - b'a'), flip_row(self.rules, row)))
            }
            _ => named_move(text).and_then(Move::point).filter(|_| has_named_moves(self.rules)),
        };
        let refusal = || source.refuse(text, format_args!("{} is not a point of the {size} board", quoted(text)));
        point.filter(|&point| size.contains(point)).map_or_else(refusal, Ok)
    }
}
