//! `protocol.md` is complete, and its examples are true.

use super::super::table::COMMANDS;
use super::{converse, quick};
use crate::protocol::tests::test_clock;

const MANUAL: &str = include_str!("../../../../protocol.md");

/// Each example as commands with their expected replies. A line is a command if the next begins a reply.
fn examples() -> Vec<Vec<(&'static str, String)>> {
    let example = |block: &'static str| {
        let lines: Vec<&str> = block.split("```").next().unwrap().lines().collect();
        let mut exchanges: Vec<(&str, String)> = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            match lines.get(number + 1).is_some_and(|next| next.starts_with(['=', '?'])) {
                true => exchanges.push((line, String::new())),
                false => exchanges.last_mut().unwrap().1 += &format!("{line}\n"),
            }
        }
        exchanges
    };
    MANUAL.split("```gtp\n").skip(1).map(example).collect()
}

/// Whether the text fits a pattern in which `...` is anything.
fn fits(text: &str, pattern: &str) -> bool {
    match pattern.split_once("...") {
        None => text == pattern,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            (0..=text.len())
                .any(|skip| text.is_char_boundary(skip) && fits(&text[skip..], rest.trim_start_matches('.')))
        }),
    }
}

#[test]
fn every_example_gives_the_replies_shown() {
    for example in examples() {
        let input: String = example.iter().map(|(command, _)| format!("{command}\n")).collect();
        let replies = converse(quick().with("nodes 20000"), test_clock(), input.as_bytes());
        assert_eq!(replies.len(), example.len(), "{input}");
        for ((command, expected), reply) in example.iter().zip(replies) {
            let reply = reply.replace(" \n", "\n");
            assert!(fits(&reply, expected.trim_end()), "{command} gave\n{reply}\nbut the manual says\n{expected}");
        }
    }
}

#[test]
fn every_command_is_described_and_has_an_example() {
    let examples = examples().concat();
    for name in COMMANDS.iter().map(|command| command.name) {
        assert!(
            MANUAL.contains(&format!("`{name}`")) || MANUAL.contains(&format!("`{name} ")),
            "{name} is not described"
        );
        assert!(
            examples.iter().any(|(line, _)| line.split(' ').take(2).any(|word| word == name)),
            "{name} has no example"
        );
    }
}
