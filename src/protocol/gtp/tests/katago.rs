//! KataGo's extensions, as its own notes describe them.

use super::{last, replies};

#[test]
fn the_rules_that_are_reported_can_be_set_again() {
    for name in ["chinese", "japanese", "aga", "new-zealand", "tromp-taylor"] {
        let json = last(&format!("kgs-rules {name} / kata-get-rules"));
        let options = last(&format!("kgs-rules korean / kata-set-rules {json} / papan-set"));
        assert!(options.contains(&format!(" rules {name}\n")), "{json}");
    }
}

#[test]
fn both_commands_for_rules_take_katagos_names() {
    for command in ["kgs-rules", "kata-set-rules"] {
        assert!(last(&format!("{command} bga / papan-set")).contains(" rules aga\n"));
        assert!(last(&format!("{command} aga / {command} Chinese_KGS / papan-set")).contains(" rules chinese\n"));
    }
}

#[test]
fn rules_that_would_be_counted_wrongly_are_refused() {
    for (fields, cause) in [
        (r#""tax":"ALL""#, r#"chinese, has tax "NONE""#),
        (r#""hasButton":true"#, "has hasButton false"),
        (r#""suicide":"perhaps""#, "no rule set"),
        ("", "not JSON"),
    ] {
        let all = replies(&format!(
            r#"kgs-rules aga / kata-set-rules {{"ko":"SIMPLE", "scoring":"AREA", {fields}}} / papan-set"#
        ));
        assert!(all[1].starts_with('?') && all[1].contains(cause) && all[2].contains(" rules aga\n"), "{all:?}");
    }
}
