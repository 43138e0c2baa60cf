//! Go's rule sets, as KGS and KataGo name and describe them.

use serde_json::{Value, json};

use super::{Answer, Failure, done, reply};
use crate::rules::go::RuleSet;
use crate::session::Session;

/// Further arguments are ignored, as KGS asks.
pub fn set_for_kgs(session: &mut Session, arguments: &[&str]) -> Answer {
    set(session, &arguments[..1])
}

pub fn set(session: &mut Session, arguments: &[&str]) -> Answer {
    let text = arguments.join(" ");
    let go_rules = match text.to_lowercase().replace('_', "-").as_str() {
        "chinese-ogs" | "chinese-kgs" => RuleSet::Chinese,
        "bga" | "french" => RuleSet::Aga,
        _ if text.starts_with('{') => {
            nearest(&serde_json::from_str(&text).map_err(|cause| format!("the rules are not JSON: {cause}"))?)?
        }
        _ => text.parse()?,
    };
    let mut options = session.options().clone();
    options.rules.go_rules = go_rules;
    session.configure(options)?;
    done()
}

pub fn get(session: &mut Session, _: &[&str]) -> Answer {
    reply(describe(session.options().rules.go_rules))
}

fn describe(rule_set: RuleSet) -> Value {
    let (ko, bonus) = match rule_set {
        RuleSet::Chinese => ("POSITIONAL", "N"),
        RuleSet::Japanese | RuleSet::Korean => ("SIMPLE", "0"),
        RuleSet::Aga => ("SITUATIONAL", "N-1"),
        RuleSet::NewZealand => ("SITUATIONAL", "0"),
        RuleSet::TrompTaylor => ("POSITIONAL", "0"),
    };
    let (scoring, tax) = if rule_set.counts_area() { ("AREA", "NONE") } else { ("TERRITORY", "SEKI") };
    json!({
        "friendlyPassOk": rule_set.removes_dead_stones(),
        "hasButton": false,
        "ko": ko,
        "scoring": scoring,
        "suicide": rule_set.allows_suicide(),
        "tax": tax,
        "whiteHandicapBonus": bonus,
    })
}

/// The rule set with this scoring, ko rule and suicide. A tax or a button would change the count, and is refused.
fn nearest(json: &Value) -> Result<RuleSet, Failure> {
    let fields = json.as_object().into_iter().flatten();
    let given = |key: &str| {
        let (_, value) = fields.clone().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(value.as_str().map_or(value.to_string(), str::to_owned).to_lowercase())
    };
    let choice = [given("scoring"), given("ko"), given("suicide")];
    let rule_set = match choice.each_ref().map(Option::as_deref) {
        [Some("territory"), Some("simple"), None | Some("false")] => RuleSet::Japanese,
        [Some("area"), Some("simple" | "positional"), None | Some("false")] => RuleSet::Chinese,
        [Some("area"), Some("situational"), None | Some("false")] => RuleSet::Aga,
        [Some("area"), Some("situational"), Some("true")] => RuleSet::NewZealand,
        [Some("area"), Some("positional"), Some("true")] => RuleSet::TrompTaylor,
        _ => return Err("no rule set of papan's has that scoring, ko rule and suicide".into()),
    };
    let ours = describe(rule_set);
    let difference = |key: &str| {
        let agrees = ours[key].to_string().trim_matches('"').eq_ignore_ascii_case(&given(key)?);
        (!agrees).then(|| format!("the nearest rule set, {}, has {key} {}", rule_set.name(), ours[key]))
    };
    if let Some(cause) = ["tax", "hasButton"].into_iter().find_map(difference) {
        return Err(cause.into());
    }
    for warning in ["whiteHandicapBonus", "friendlyPassOk"].into_iter().filter_map(difference) {
        log::warn!("{warning}");
    }
    Ok(rule_set)
}
