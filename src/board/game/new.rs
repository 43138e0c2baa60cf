//! How an open game begins: from the page's form, from the position of another, or from a record.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::contest::{Contest, Seat, Terms};
use super::{Mode, OpenGame, Saved, Workshop};
use crate::board::sources::Found;
use crate::board::wire::Named;
use crate::engine::Options;
use crate::engine::options::{RULE_NAMES, SETTINGS};
use crate::engine::othello::openings;
use crate::grid::{ByColor, Color, quoted};
use crate::random::Random;
use crate::record::Record;
use crate::rules::go::free_handicap;
use crate::rules::{Game, Setup};

const HANDICAP_KOMI: f64 = 0.5;

#[derive(Deserialize)]
pub struct NewGame {
    /// Options by their names on the command line. Only those that define a game are taken, so none names a file.
    #[serde(default)]
    options: BTreeMap<String, String>,
    #[serde(default)]
    handicap: usize,
    /// Whether Othello starts from eight random moves that leave it even.
    #[serde(default)]
    is_from_even_opening: bool,
    /// Whether it goes on from the position that the tab shows, in a copy of that record.
    #[serde(default)]
    is_from_here: bool,
    /// Black's seat is the first. Without terms, it is a board to study on.
    terms: Option<Terms>,
}

/// The options that define a game, as [`NewGame`] takes them.
pub fn rule_options(options: &Options) -> BTreeMap<String, String> {
    let settings = SETTINGS.iter().filter(|setting| RULE_NAMES.contains(&setting.name));
    settings.map(|setting| (setting.name.to_owned(), (setting.get)(options))).collect()
}

impl NewGame {
    pub fn usual(options: &Options) -> NewGame {
        let seat = |method| Seat { name: String::new(), method, level: Named(options.search.level) };
        let terms =
            Terms { seats: [seat(None), seat(Some(Named(options.search.method)))], timing: None, seconds: None };
        let options = rule_options(options);
        NewGame { options, handicap: 0, is_from_even_opening: false, is_from_here: false, terms: Some(terms) }
    }

    fn record(&self) -> Result<Record> {
        if let Some(name) = self.options.keys().find(|name| !RULE_NAMES.contains(&name.as_str())) {
            bail!("{} is not an option of a game", quoted(name));
        }
        let mut options = Options::default();
        for name in RULE_NAMES {
            let value = self.options.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
            value.map_or(Ok(()), |value| options.set(name, value))?;
        }
        if let Some(problem) = options.unwinnable() {
            bail!(problem);
        } else if self.handicap > 0 {
            options.rules.komi.get_or_insert(HANDICAP_KOMI);
        }
        let (rules, most) = (options.rules()?, options.rules.size.area() / 2);
        ensure!(self.handicap == 0 || rules.go_rules().is_some(), "only Go has handicaps");
        ensure!(self.handicap <= most, "this board takes a handicap of at most {most}");
        let mut record = Record::new(match self.handicap {
            _ if self.is_from_even_opening => {
                openings::even(rules, Random::fresh_seed()).context("only Othello has random even openings")?
            }
            // A handicap of one is the first move, with hardly any komi.
            0 | 1 => Game::new(rules),
            count => Game::from_setup(rules, Setup::handicap(&free_handicap(rules.size(), count)))?,
        });
        record.set_opening_rule(options.rules.opening_rule);
        Ok(record)
    }
}

impl OpenGame {
    /// `before` is the game that the tab shows.
    pub fn new(workshop: &Workshop, wishes: &NewGame, before: Option<&OpenGame>) -> Result<OpenGame> {
        let record = match wishes.is_from_here {
            true if wishes.terms.is_none() => bail!("playing from here needs players"),
            true => before.context("no game is shown")?.record().clone(),
            false => wishes.record()?,
        };
        let Some(mut terms) = wishes.terms.clone() else { return OpenGame::with(workshop, record, Saved::default()) };
        terms.seats.rotate_left(usize::from(record.is_swapped()));
        OpenGame::of_contest(workshop, record, terms, before)
    }

    /// The same players on the same terms, from where this contest began.
    pub fn again(&self, workshop: &Workshop, changes_colors: bool) -> Result<OpenGame> {
        let Contest { terms, start, .. } = self.state.contest.as_ref().context("nobody has played this game here")?;
        let mut terms = terms.clone();
        terms.seats.rotate_left(usize::from(changes_colors));
        let mut record = self.record().clone();
        let line = record.steps_to(self.head);
        record.go_to(line[(*start).min(line.len() - 1)].node)?;
        record.variations().into_iter().for_each(|(step, _)| record.remove(step));
        OpenGame::of_contest(workshop, record, terms, Some(self))
    }

    fn of_contest(
        workshop: &Workshop,
        mut record: Record,
        terms: Terms,
        before: Option<&OpenGame>,
    ) -> Result<OpenGame> {
        let (rules, swaps) = (record.game().rules(), usize::from(record.is_swapped()));
        terms.check(rules.kind())?;
        ensure!(record.game().outcome().is_none(), "the game is over in this position; go back by a move first");
        record.set_result("");
        record.promote(record.node());
        record.info.players = ByColor::from_fn(|color: Color| terms.name(color as usize ^ swaps));
        (record.info.main_time, record.info.overtime) = Default::default();
        terms.timing.iter().for_each(|timing| timing.control().describe(&mut record.info));
        let earlier = before.filter(|before| before.session.game().rules().kind() == rules.kind());
        let start = record.steps_to(record.node()).len() - 1;
        let contest = Contest::new(terms, start, earlier.and_then(|earlier| earlier.state.contest.as_ref()));
        OpenGame::with(workshop, record, Saved { mode: Mode::Play, contest: Some(contest), ..Saved::default() })
    }

    pub fn of_record(workshop: &Workshop, Found { record, name, origin, .. }: Found) -> Result<OpenGame> {
        OpenGame::with(workshop, record, Saved { name: Some(name), origin, ..Saved::default() })
    }
}
