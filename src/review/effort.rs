//! How hard a review searches, and with what.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use crate::analyzer::{Query, Question};
use crate::engine::{Method, Options, SearchSettings};
use crate::grid::Color;
use crate::rules::{Family, Game};

const USUAL_TIME: Duration = Duration::from_millis(250);
/// A long game of Go gets its graph within a few seconds.
const QUICK_TIME: Duration = Duration::from_millis(16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Look {
    /// For a first graph.
    Quick,
    Full,
    /// Around the worst mistakes.
    Deep,
}

pub struct Effort {
    /// Those of a full look.
    pub settings: SearchSettings,
    /// How many times as much a deep look gets.
    pub deeper: u32,
    /// The network, or whatever else values the positions.
    pub evaluator: String,
}

impl Effort {
    pub const USUAL_DEEPER: u32 = 4;

    /// For the game that the options name.
    pub fn new(options: &Options, deeper: u32) -> Effort {
        let mut settings = options.search.clone();
        if settings.depth.is_none() && settings.nodes.is_none() {
            settings.move_time.get_or_insert(USUAL_TIME);
        }
        let method = Some(settings.method).filter(|method| method.evaluates()).unwrap_or(Method::Best);
        let net = options.resources.net.as_ref().filter(|_| options.unsuited_net().is_none());
        let embedded = match options.rules.game.family() {
            Family::Go(_) | Family::Line(_) => "network",
            Family::Othello => "evaluation",
        };
        let evaluator = match net.and_then(|net| Path::new(&net.name).file_name()) {
            _ if method != Method::Best => format!("the method {method}"),
            Some(name) => format!("the network {}", name.display()),
            None => format!("the embedded {embedded} of papan {}", env!("CARGO_PKG_VERSION")),
        };
        // Each further ply of a textbook search may cost hundreds of times the last.
        let deeper = if method.is_strong() || settings.depth.is_none() { deeper } else { 1 };
        Effort { settings, deeper, evaluator }
    }

    pub fn can_deepen(&self) -> bool {
        self.deeper > 1
    }

    pub(super) fn query(&self, game: Game, mover: Color, look: Look) -> Query {
        let mut query = Query::new(game, mover, Question::Assessment, self.settings_for(look));
        query.focus.detailed = true;
        query
    }

    fn settings_for(&self, look: Look) -> SearchSettings {
        let SearchSettings { move_time, depth, nodes, .. } = self.settings;
        let (move_time, depth, nodes) = match look {
            Look::Quick => (Some(QUICK_TIME), depth, nodes),
            Look::Full => (move_time, depth, nodes),
            // A ply about doubles the work of a strong engine.
            Look::Deep => (
                move_time.map(|time| time * self.deeper),
                depth.map(|depth| depth + self.deeper.ilog2()),
                nodes.map(|nodes| nodes * u64::from(self.deeper)),
            ),
        };
        SearchSettings { move_time, depth, nodes, ..self.settings.clone() }
    }

    fn limits_in_words(&self, look: Look) -> String {
        let SearchSettings { move_time, depth, nodes, .. } = self.settings_for(look);
        let limits = [
            move_time.map(|time| format!("{} s", time.as_secs_f32())),
            depth.map(|depth| format!("depth {depth}")),
            nodes.map(|nodes| format!("{nodes} nodes")),
        ];
        limits.into_iter().flatten().collect::<Vec<_>>().join(" or ")
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, at {} a position", self.evaluator, self.limits_in_words(Look::Full))?;
        if self.can_deepen() {
            write!(f, " and {} at the worst mistakes", self.limits_in_words(Look::Deep))?;
        }
        Ok(())
    }
}
