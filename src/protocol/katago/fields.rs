//! The named fields of an analysis, which GTP writes as words and the JSON protocol as objects.

use serde::{Serialize, Serializer};

use crate::grid::{Color, Move, Size};
use crate::search::{Analysis, Candidate, Statistics};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Field {
    Flag(bool),
    Count(u64),
    /// A chance, or another small number.
    Share(f32),
    Points(f32),
    Text(String),
    List(Vec<Field>),
    Numbers(Vec<f32>),
    Object(Fields),
}

/// In order.
#[derive(Default)]
pub struct Fields(pub Vec<(&'static str, Field)>);

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, field)| (name, field)))
    }
}

impl Fields {
    pub fn add(&mut self, name: &'static str, field: Field) {
        self.0.push((name, field));
    }

    pub fn add_count(&mut self, name: &'static str, count: u64) {
        self.add(name, Field::Count(count));
    }

    pub fn add_share(&mut self, name: &'static str, share: f32) {
        self.add(name, Field::Share(share + 0.0));
    }

    pub fn add_points(&mut self, name: &'static str, points: f32) {
        self.add(name, Field::Points(points + 0.0));
    }
}

/// The fields that are given only on request.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub ownership: bool,
    pub ownership_stdev: bool,
    pub moves_ownership: bool,
    pub moves_ownership_stdev: bool,
    pub pv_visits: bool,
    pub pv_edge_visits: bool,
    pub no_result: bool,
}

impl Wanted {
    pub fn ownership_by_move(self) -> bool {
        self.moves_ownership || self.moves_ownership_stdev
    }
}

/// How one analysis is shown.
pub struct View<'a> {
    pub analysis: &'a Analysis,
    pub size: Size,
    /// 1 if the values are for the side to move, and -1 if they are for its opponent.
    pub sign: f32,
    pub most_replies: usize,
    pub wanted: Wanted,
    pub spell: &'a dyn Fn(Move) -> String,
}

/// For [`View::sign`].
pub fn sign(perspective: Option<Color>, to_move: Color) -> f32 {
    (perspective.unwrap_or(to_move).sign() * to_move.sign()) as f32
}

impl View<'_> {
    pub fn chance(&self, for_mover: f32) -> f32 {
        if self.sign > 0.0 { for_mover } else { 1.0 - for_mover }
    }

    /// A move's fields, up to its line.
    pub fn move_info(&self, order: usize, candidate: &Candidate) -> Fields {
        let mut fields = Fields::default();
        fields.add("move", Field::Text((self.spell)(candidate.mv)));
        // A move that has had no visit has the position's own values.
        let statistics = candidate.statistics.or(self.analysis.statistics);
        self.add_values(&mut fields, candidate.nodes, candidate, statistics);
        // Without a policy, the prior is the same for every move.
        fields.add_share("prior", candidate.prior.unwrap_or(1.0 / self.analysis.candidates.len() as f32));
        if let Some(statistics) = statistics {
            fields.add_share("lcb", self.chance(statistics.win_rate_bound));
            fields.add_share("utilityLcb", self.sign * statistics.utility_bound);
            fields.add_count("edgeVisits", shown_visits(candidate.nodes));
            if self.wanted.no_result {
                fields.add_share("noResultValue", statistics.no_result);
            }
        }
        if let Some(original) = candidate.mirror_of {
            fields.add("isSymmetryOf", Field::Text((self.spell)(original)));
        }
        if let Some(discs) = candidate.book {
            fields.add_points("book", self.sign * discs);
        }
        if let Some(name) = candidate.opening {
            fields.add("opening", Field::Text(one_word(name)));
        }
        fields.add_count("order", order as u64);
        let line = candidate.line().take(1 + self.most_replies);
        fields.add("pv", Field::List(line.map(|mv| Field::Text((self.spell)(mv))).collect()));
        // The search is a tree, so a position's visits are those of the move that leads to it.
        for (name, is_wanted) in [("pvVisits", self.wanted.pv_visits), ("pvEdgeVisits", self.wanted.pv_edge_visits)] {
            if is_wanted && candidate.reply_visits.len() == candidate.replies.len() {
                let visits = [shown_visits(candidate.nodes)].into_iter().chain(candidate.reply_visits.iter().copied());
                fields.add(name, Field::List(visits.take(1 + self.most_replies).map(Field::Count).collect()));
            }
        }
        fields
    }

    /// With a network these are means over all the visits. Otherwise they are the best move's.
    pub fn root_info(&self, best: &Candidate) -> Fields {
        let Analysis { statistics, candidates, nodes, prediction, .. } = self.analysis;
        // A tree that was kept from an earlier search has more visits than this search has made.
        let kept = candidates.iter().filter(|candidate| candidate.mirror_of.is_none()).map(|candidate| candidate.nodes);
        let mut fields = Fields::default();
        let visits = statistics.map_or(kept.sum::<u64>().max(*nodes), |statistics| statistics.visits);
        self.add_values(&mut fields, visits, best, *statistics);
        if let Some(prediction) = prediction {
            // These are KataGo's numbers for a network that cannot say.
            let (outcome, score, time_left) = prediction
                .uncertainty
                .map_or((-1.0, -1.0, -1.0), |known| (known.outcome, known.score, known.time_left));
            fields.add_share("rawStWrError", outcome / 2.0);
            fields.add_points("rawStScoreError", score);
            fields.add_points("rawVarTimeLeft", time_left);
        }
        fields
    }

    fn add_values(&self, fields: &mut Fields, visits: u64, candidate: &Candidate, statistics: Option<Statistics>) {
        let rough = (candidate.value.win_rate(), candidate.margin().unwrap_or(0.0));
        let (win_rate, lead) = statistics.map_or(rough, |statistics| (statistics.win_rate, statistics.lead));
        fields.add_count("visits", shown_visits(visits));
        fields.add_share("winrate", self.chance(win_rate));
        fields.add_points("scoreMean", self.sign * lead);
        fields.add_points("scoreLead", self.sign * lead);
        if let Some(Statistics { score, score_stdev, utility, weight, .. }) = statistics {
            fields.add_points("scoreStdev", score_stdev);
            fields.add_points("scoreSelfplay", self.sign * score);
            fields.add_share("utility", self.sign * utility);
            fields.add_points("weight", weight);
        }
    }

    /// Adds the ownership after a move, or else that of the position, as far as it is wanted and known.
    pub fn add_ownership(&self, fields: &mut Fields, names: [&'static str; 2], after: Option<&Candidate>) {
        let Wanted { ownership, ownership_stdev, moves_ownership, moves_ownership_stdev, .. } = self.wanted;
        let boards = match after {
            Some(after) => [(moves_ownership, &after.ownership), (moves_ownership_stdev, &after.ownership_stdev)],
            None => [(ownership, &self.analysis.ownership), (ownership_stdev, &self.analysis.ownership_stdev)],
        };
        for ((name, sign), (is_wanted, values)) in names.into_iter().zip([self.sign, 1.0]).zip(boards) {
            if is_wanted && !values.is_empty() {
                let from_top = values.chunks(self.size.width()).rev().flatten();
                // Further digits are noise, and would double the length of a response.
                fields.add(name, Field::Numbers(from_top.map(|x| (sign * x * 1e5).round() / 1e5 + 0.0).collect()));
            }
        }
    }
}

/// A name among keys and values, which spaces separate.
pub fn one_word(name: &str) -> String {
    name.replace(' ', "_")
}

/// Front ends divide by it, and hold it in 32 bits.
fn shown_visits(visits: u64) -> u64 {
    visits.clamp(1, i32::MAX as u64)
}
