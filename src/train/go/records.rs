//! Positions from game records.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Focus, HELD_OUT, Labeller, endings, even_out, problems};
use crate::engine::go::net::{Evaluator, PositionHistory};
use crate::grid::{Size, Symmetry, keys};
use crate::record::{self, Context, file};
use crate::rules::go::RuleSet;
use crate::rules::{Game, Rules, Variant};
use crate::train::TrainError;

/// Two records of one game may differ near its end, so a game is known by this many first moves.
const KNOWN_BY: usize = 40;

pub struct Library {
    files: Vec<PathBuf>,
    unseen: HashSet<u64>,
    rules: Rules,
    positions: usize,
}

impl Library {
    pub fn new(paths: &[PathBuf], unseen: &[PathBuf], size: Size, positions: usize) -> Result<Library, TrainError> {
        let rules = Rules::new(Variant::Go(RuleSet::Japanese), size)?;
        let mut files = files_in(paths)?;
        let unseen = files_in(unseen)?;
        if files.is_empty() {
            return Err(TrainError::NoRecords);
        }
        // Shuffled, so that any part of a run is a fair sample.
        files.sort_by_cached_key(|path| (name_digest(path), path.clone()));
        let unseen =
            unseen.iter().map(|path| read(path, rules).map(|game| identity(&game))).collect::<Result<_, _>>()?;
        Ok(Library { files, unseen, rules, positions })
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn digest(&self) -> u64 {
        let parts = self.files.iter().map(|path| name_digest(path)).chain(self.unseen.iter().copied());
        parts.fold(self.positions as u64, |sum, part| sum.wrapping_add(keys::mix(part)))
    }

    /// A game that may be used, and whether it is held out. A file of another board or game gives none.
    fn game(&self, index: usize) -> Option<(Game, bool)> {
        let game = read(&self.files[index], self.rules).inspect_err(|why| log::warn!("{why}")).ok()?;
        let identity = identity(&game);
        let is_suited = game.size() == self.rules.size() && game.rules().go_rules().is_some();
        // Copies of a game fall on the same side, whatever their names.
        (is_suited && !self.unseen.contains(&identity)).then(|| (game, identity.is_multiple_of(HELD_OUT)))
    }

    /// The files of the games that no fit sees.
    pub fn held_out(&self) -> impl Iterator<Item = &Path> {
        let is_held_out = |&index: &usize| self.game(index).is_some_and(|(_, held_out)| held_out);
        (0..self.len()).filter(is_held_out).map(|index| self.files[index].as_path())
    }

    pub(super) fn label(&self, index: usize, focus: Focus, labeller: &mut Labeller, student: Option<&mut Evaluator>) {
        let Some((game, held_out)) = self.game(index) else { return };
        match (focus, student) {
            (Focus::Endings, Some(student)) => {
                endings::examine(&PositionHistory::after(&game, RuleSet::Chinese.parts()), labeller, student, held_out)
            }
            (Focus::Problems, Some(student)) => problems::solve(&game, labeller, student, held_out),
            _ => self.label_positions(&game, labeller, held_out),
        }
    }

    /// Labels some positions of a game, and often its last.
    fn label_positions(&self, game: &Game, labeller: &mut Labeller, held_out: bool) {
        let size = game.size();
        let turns = game.history();
        let mut chosen: Vec<usize> = (0..turns.len()).collect();
        labeller.random.shuffle(&mut chosen);
        chosen.truncate(self.positions);
        let rule_set = if labeller.random.percent(50) { RuleSet::Chinese } else { RuleSet::Japanese };
        let mut history = PositionHistory::before(game, rule_set.parts());
        let is_kept_even = !held_out && labeller.random.percent(30);
        for (number, turn) in turns.iter().enumerate() {
            history.give_turn(turn.color);
            if chosen.contains(&number) {
                let lead = labeller.label(&history, Some(turn.mv), held_out).lead;
                if is_kept_even {
                    even_out(&mut history, lead, size, &mut labeller.random);
                }
            }
            history.play(turn.mv);
        }
        // As the estimate of the final status would see it.
        if rule_set == RuleSet::Chinese {
            history.forget_moves();
            labeller.label(&history, None, held_out);
        }
    }
}

fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, TrainError> {
    let mut files = Vec::new();
    for path in paths {
        let cannot = |cause: io::Error| TrainError::reading(path, cause);
        if fs::metadata(path).map_err(cannot)?.is_dir() {
            let entries: Vec<_> = fs::read_dir(path).and_then(Iterator::collect).map_err(cannot)?;
            let inside = entries.iter().map(fs::DirEntry::path);
            files.extend(inside.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("sgf"))));
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

fn name_digest(path: &Path) -> u64 {
    keys::digest(path.file_name().unwrap_or_default().as_encoded_bytes())
}

fn read(path: &Path, current: Rules) -> Result<Game, TrainError> {
    let bytes = file::read(path).map_err(|cause| TrainError::reading(path, cause))?;
    let context = Context { go_rules: RuleSet::Japanese.parts(), ..Context::new(current) };
    Ok(record::read(&bytes, context).map_err(|cause| TrainError::reading(path, cause))?.record.into_game())
}

/// The same for a game however its board is turned. A record without moves is known by its stones.
fn identity(game: &Game) -> u64 {
    let points = || game.history().iter().take(KNOWN_BY).filter_map(|turn| turn.mv.point());
    let digest = |turn: Symmetry| match points().next() {
        Some(_) => points().fold(0, |digest, point| keys::mix(digest ^ turn.apply(point).index() as u64)),
        None => game.stones().fold(0, |digest, (color, point)| digest ^ keys::stone(color, turn.apply(point))),
    };
    keys::mix(Symmetry::all(game.size()).map(digest).min().unwrap_or_default())
}
