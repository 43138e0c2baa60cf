use super::last;

const GAME: &str = "boardsize 13 / komi 0.5 / papan-set nodes 30";
const DYNAMIC: &str = "kata-set-param dynamicPlayoutDoublingAdvantageCapPerOppLead 0.5";
const OFF: &str = "kata-set-param dynamicPlayoutDoublingAdvantageCapPerOppLead 0";
const FIXED: &str = "kata-set-param playoutDoublingAdvantage 2.5 / kata-set-param playoutDoublingAdvantagePla white";

#[test]
fn in_a_handicap_game_both_colours_suppose_that_white_is_the_stronger() {
    for commands in [
        "fixed_handicap 5 / kata-search_analyze w 100000",
        "play b d4 / play b k10 / play b d10 / play b k4 / kata-search_analyze w 100000",
        "fixed_handicap 5 / play w c6 / kata-search_analyze b 100000",
    ] {
        let supposed = last(&format!("{GAME} / {DYNAMIC} / {commands}"));
        assert_eq!(supposed, last(&format!("{GAME} / {FIXED} / {commands}")));
        let [off, by_default] = [OFF, "name"].map(|setting| last(&format!("{GAME} / {setting} / {commands}")));
        assert_ne!(supposed, off);
        assert_ne!(by_default, off);
    }
}

#[test]
fn an_even_game_an_analysis_and_a_white_who_leads_suppose_nothing() {
    for commands in [
        "komi -30 / play b d4 / kata-search_analyze w 100000",
        "fixed_handicap 5 / papan-explain w",
        "fixed_handicap 2 / komi 60 / kata-search_analyze w 100000",
    ] {
        assert_eq!(last(&format!("{GAME} / {OFF} / {commands}")), last(&format!("{GAME} / {DYNAMIC} / {commands}")));
    }
}

#[test]
fn white_plays_on_however_large_the_handicap() {
    assert!(!["resign", "pass"].contains(&last(&format!("{GAME} / fixed_handicap 9 / komi -50 / genmove w")).as_str()));
}

#[test]
fn a_handicap_that_is_sent_as_moves_is_counted_as_one() {
    let score = |start: &str| {
        super::last(&format!("boardsize 5 / komi 0.5 / {start} / play w pass / play b pass / final_score"))
    };
    assert_eq!([score("play b b2 / play b d4"), score("set_free_handicap b2 d4")], ["B+22.5"; 2]);
    assert_eq!(score("kgs-rules aga / komi 0.5 / play b b2 / play b d4 / play b b4"), "B+22.5");
    assert_eq!(score("play b b2 / play b d4 / undo"), "B+24.5");
    // A position that is sent colour by colour has none.
    assert!(!super::last("play b b2 / play b d4 / play w c3 / play w c4 / printsgf").contains("HA["));
}
