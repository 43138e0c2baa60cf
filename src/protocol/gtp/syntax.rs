//! The syntax of GTP: `[id] name [arguments]` in, `=[id] text` or `?[id] message` out.

use nom::bytes::complete::is_not;
use nom::character::complete::{digit1, space0, space1};
use nom::combinator::{eof, opt};
use nom::multi::many0;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser, branch::alt};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// As it was written, or empty.
    pub id: String,
    /// The name and then the arguments; `None` if they are not UTF-8.
    pub words: Option<Vec<String>>,
}

/// The command on a line; `None` if the line is blank or only a comment.
pub fn parse(line: &[u8]) -> Option<Command> {
    let uncommented = line.iter().take_while(|&&byte| byte != b'#');
    let spaced = uncommented.map(|&byte| if byte == b'\t' { b' ' } else { byte });
    let clean: Vec<u8> = spaced.filter(|byte| !byte.is_ascii_control()).collect();
    let (_, (id, words)) = command(&clean).ok().filter(|(_, (id, words))| id.is_some() || !words.is_empty())?;
    Some(Command {
        id: String::from_utf8_lossy(id.unwrap_or_default()).into_owned(),
        words: words.into_iter().map(|word| String::from_utf8(word.to_vec()).ok()).collect(),
    })
}

type Words<'a> = (Option<&'a [u8]>, Vec<&'a [u8]>);

fn command(input: &[u8]) -> IResult<&[u8], Words<'_>> {
    let id = terminated(digit1, alt((space1, eof)));
    preceded(space0, (opt(id), many0(terminated(is_not(" "), space0)))).parse(input)
}

/// Appends a whole reply. An empty line would end it early, so any in the text are dropped.
pub fn write_reply(id: &str, reply: Result<&str, &str>, out: &mut String) {
    let (Ok(text) | Err(text)) = reply;
    out.push(if reply.is_ok() { '=' } else { '?' });
    out.push_str(id);
    out.push(' ');
    for (number, line) in text.split('\n').enumerate().filter(|(number, line)| *number == 0 || !line.trim().is_empty())
    {
        out.extend((number > 0).then_some('\n'));
        out.extend(line.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }));
    }
    out.push_str("\n\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &[u8]) -> Option<(String, Option<String>)> {
        parse(line).map(|command| (command.id, command.words.map(|words| words.join("|"))))
    }

    #[test]
    fn lines_are_cleaned_as_the_protocol_says() {
        assert_eq!(parsed(b" 007\tpl\x00ay  b e5\r# caf\xe9"), Some(("007".into(), Some("play|b|e5".into()))));
        assert_eq!(parsed(b"7name"), Some(("".into(), Some("7name".into()))));
        assert_eq!(parsed(b"7"), Some(("7".into(), Some("".into()))));
        assert_eq!(parsed(b"8 play \xff"), Some(("8".into(), None)));
        assert_eq!(parsed(b" \r\t# only a comment"), None);
    }

    #[test]
    fn a_reply_holds_no_empty_line() {
        let mut out = String::new();
        write_reply("3", Ok("a\n\n \r\nb\tc\n"), &mut out);
        write_reply("", Err("no"), &mut out);
        assert_eq!(out, "=3 a\nb c\n\n? no\n\n");
    }
}
