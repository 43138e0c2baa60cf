//! The syntax of SGF, read into an arena. Nothing recurses, so a tree may be of any depth.

use std::borrow::Cow;

use nom::bytes::complete::is_not;
use nom::character::complete::{alpha1, anychar, char, multispace0};
use nom::combinator::recognize;
use nom::multi::{many0_count, many1_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser, branch::alt};

use crate::grid::quoted;
use crate::record::source::{Problem, Source};

/// What stands between a value's brackets, escapes and all.
fn value(input: &str) -> IResult<&str, &str> {
    let piece = alt((is_not("\\]"), recognize((char('\\'), anychar))));
    preceded(multispace0, delimited(char('['), recognize(many0_count(piece)), char(']'))).parse(input)
}

fn property(input: &str) -> IResult<&str, &str> {
    recognize((alpha1, many1_count(value))).parse(input)
}

/// Where the first game tree begins. Prose before it may have brackets of its own.
pub fn find_start(text: &str) -> Option<usize> {
    let begins = |rest: &str| {
        let opens = |rest: &str| {
            let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            after_name.len() < rest.len() && after_name.trim_start().starts_with('[')
        };
        match rest.trim_start().strip_prefix(';').map(str::trim_start) {
            Some(node) => node.is_empty() || node.starts_with([';', '(', ')']) || opens(node),
            None => opens(rest.trim_start()),
        }
    };
    text.match_indices('(').map(|(start, _)| start).find(|&start| begins(&text[start + 1..]))
}

/// A name and its values, as they stand in the text.
#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub text: &'a str,
}

impl<'a> Property<'a> {
    fn written_name(self) -> &'a str {
        &self.text[..self.text.bytes().take_while(u8::is_ascii_alphabetic).count()]
    }

    /// The capitals of the name, since old files write `AddBlack` for `AB`.
    pub fn name(self) -> Cow<'a, str> {
        match self.written_name() {
            name if name.bytes().all(|letter| letter.is_ascii_uppercase()) => name.into(),
            name if name.bytes().all(|letter| letter.is_ascii_lowercase()) => name.to_uppercase().into(),
            name => name.chars().filter(char::is_ascii_uppercase).collect::<String>().into(),
        }
    }

    /// Each value, still escaped.
    pub fn values(self) -> impl Iterator<Item = &'a str> {
        let mut rest = &self.text[self.written_name().len()..];
        std::iter::from_fn(move || {
            let (after, found) = value(rest).ok()?;
            rest = after;
            Some(found)
        })
    }

    /// The first value, trimmed: for numbers, points and the like.
    pub fn value(self) -> &'a str {
        self.values().next().unwrap_or_default().trim()
    }

    /// The first value as SGF's Text, which keeps its line breaks.
    pub fn formatted_text(self) -> String {
        let mut text = String::new();
        let mut chars = self.values().next().unwrap_or_default().chars();
        while let Some(c) = chars.next() {
            // An escaped line break only folds a long line.
            let c = if c == '\\' { chars.next().filter(|&next| next != '\n') } else { Some(c) };
            text.extend(c.map(|c| if c.is_control() && c != '\n' { ' ' } else { c }));
        }
        text
    }

    /// The first value as SGF's SimpleText, on one line.
    pub fn simple_text(self) -> String {
        self.formatted_text().replace('\n', " ")
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// The root is its own parent.
    parent: u32,
    /// Its properties run from here to the next node's first.
    first_property: u32,
}

/// One game tree. Nodes lie in the order of the text, so a node's first child comes right after it.
pub struct Tree<'a> {
    /// From the opening bracket on.
    text: &'a str,
    nodes: Vec<Node>,
    /// The start and end of each in `text`.
    properties: Vec<(u32, u32)>,
    /// How many of the first properties can be root or game-info properties.
    game_info: usize,
    closed: bool,
}

impl<'a> Tree<'a> {
    fn empty(text: &'a str) -> Tree<'a> {
        Tree { text, nodes: Vec::new(), properties: Vec::new(), game_info: 0, closed: false }
    }

    /// Parses the tree whose `(` is at `start`.
    pub fn parse(source: &mut Source<'a>, start: usize) -> Result<Tree<'a>, Problem> {
        let (before, text) = source.text.split_at(start);
        if let Some(stray) = stray_move(before) {
            return source.refuse(stray, "a move stands before the game's opening bracket");
        }
        // A server's GGF files put a count of games here.
        source.warn_if(before.trim().parse::<u8>().is_err() && !before.trim().is_empty(), 0, || {
            "text before the game is skipped".into()
        });
        let mut tree = Tree::empty(text);
        let rest = tree.parse_nodes(source)?.trim_matches(|c: char| c.is_whitespace() || c.is_control());
        tree.game_info = tree.count_game_info();
        let next_game = find_start(rest);
        if let Some(stray) = stray_move(&rest[..next_game.unwrap_or(rest.len())]) {
            return source.refuse(stray, "a move stands after the game's closing bracket");
        } else if next_game
            .is_some_and(|next| stray_move(&rest[next..]).is_some_and(|first| rest[next + 1..].trim_start() == first))
        {
            return source.refuse(rest, "a variation stands after the game's closing bracket");
        } else if !rest.is_empty() {
            source.warn(
                rest,
                if next_game.is_some() { "only the first game is read" } else { "text after the game is skipped" },
            );
        }
        Ok(tree)
    }

    /// The length of the tree at the start of a text, if it is sound.
    pub fn length(text: &'a str) -> Option<usize> {
        let mut tree = Tree::empty(text);
        tree.parse_nodes(&mut Source::new(text)).ok().map(|rest| text.len() - rest.len())
    }

    /// Returns the text after the tree.
    fn parse_nodes(&mut self, source: &mut Source<'a>) -> Result<&'a str, Problem> {
        // For each open bracket, the node that it branches from.
        let mut branches: Vec<u32> = Vec::new();
        let mut rest = self.text;
        let mut current = 0;
        let mut last = '(';
        loop {
            rest = rest.trim_start();
            let next = rest.chars().next().filter(|&c| c != '\u{1a}' || !rest[1..].trim().is_empty());
            match next {
                None if matches!(last, ']' | ')') => {
                    source.warn(rest, "the last closing bracket is missing");
                    return Ok("");
                }
                None => return source.refuse(rest, "the file ends in the middle of the game"),
                Some('(') => branches.push(current),
                Some(')') => current = branches.pop().unwrap_or(0),
                Some(';' | 'A'..='Z' | 'a'..='z') if last == ')' => {
                    return source.refuse(rest, "the game goes on after a variation, outside any bracket");
                }
                Some(';') => current = self.add_node(current),
                Some(_) => {
                    if last == '(' {
                        source.warn(rest, "a ';' is missing after '('");
                        current = self.add_node(current);
                    }
                    rest = self.add_property(rest, source)?;
                    last = ']';
                    continue;
                }
            }
            last = char::from(rest.as_bytes()[0]);
            rest = &rest[1..];
            if branches.is_empty() {
                self.closed = true;
                return Ok(rest);
            }
        }
    }

    fn add_node(&mut self, parent: u32) -> u32 {
        self.nodes.push(Node { parent, first_property: self.properties.len() as u32 });
        self.nodes.len() as u32 - 1
    }

    fn add_property(&mut self, input: &'a str, source: &mut Source<'a>) -> Result<&'a str, Problem> {
        let (rest, text) = property(input).unwrap_or((input.trim_start_matches(|c: char| c.is_ascii_alphabetic()), ""));
        if rest.trim_start().starts_with('[') && rest.len() < input.len() {
            return source.refuse(rest.trim_start(), "the file ends inside this value");
        } else if text.is_empty() {
            let word: String = input.chars().take_while(|c| !c.is_whitespace()).take(20).collect();
            return source.refuse(input, format_args!("{} is not a property with a value", quoted(&word)));
        }
        let found = Property { text };
        if let Some(value) = found.values().find(|value| ends_in_a_move(value)) {
            return source.refuse(value, "this value has lost its closing bracket, and runs on into a move");
        } else if found.name() != found.written_name() {
            source.warn(text, format_args!("{} is read as {}", quoted(found.written_name()), quoted(&found.name())));
        }
        let start = self.text.len() - input.len();
        self.properties.push((start as u32, (start + text.len()) as u32));
        Ok(rest)
    }

    /// The text from the opening bracket on, to point messages at.
    pub fn start(&self) -> &'a str {
        self.text
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn property_count(&self) -> usize {
        self.properties.len()
    }

    fn properties(&self, node: usize) -> impl Iterator<Item = Property<'a>> + Clone {
        let end = self.nodes.get(node + 1).map_or(self.properties.len(), |next| next.first_property as usize);
        (self.nodes[node].first_property as usize..end).map(|index| self.property(index))
    }

    fn property(&self, index: usize) -> Property<'a> {
        let (start, end) = self.properties[index];
        Property { text: &self.text[start as usize..end as usize] }
    }

    /// How many properties the main line has, up to and including the node of its first move.
    fn count_game_info(&self) -> usize {
        let mut count = 0;
        for mut node in self.main_line() {
            count += node.clone().count();
            if node.any(|property| matches!(&*property.name(), "B" | "W")) {
                break;
            }
        }
        count
    }

    /// Every node in the order of the text: its parent, unless it is the root, and its properties.
    pub fn nodes(&self) -> impl Iterator<Item = (Option<usize>, impl Iterator<Item = Property<'a>>)> {
        self.nodes
            .iter()
            .enumerate()
            .map(|(index, node)| ((index > 0).then_some(node.parent as usize), self.properties(index)))
    }

    /// The properties of each node from the root, through every first variation.
    pub fn main_line(&self) -> impl Iterator<Item = impl Iterator<Item = Property<'a>> + Clone> {
        let nodes =
            (0..self.nodes.len()).take_while(|&node| self.nodes[node].parent as usize == node.saturating_sub(1));
        nodes.map(|node| self.properties(node))
    }

    /// The properties of this name in the nodes up to the first move, where the game info belongs.
    pub fn find_all(&self, name: &str) -> impl Iterator<Item = Property<'a>> {
        (0..self.game_info).map(|index| self.property(index)).filter(move |property| property.name() == name)
    }

    pub fn find(&self, name: &str) -> Option<Property<'a>> {
        self.find_all(name).find(|property| !property.value().is_empty())
    }
}

/// Whether a value ends like `;B[dd`, the mark of a missing bracket.
fn ends_in_a_move(value: &str) -> bool {
    let Some((before, point)) = value.rsplit_once('[') else { return false };
    let is_point = point.len() <= 2 && point.bytes().all(|letter| letter.is_ascii_alphanumeric());
    is_point && before.strip_suffix(['B', 'W']).is_some_and(|before| before.trim_end().ends_with(';'))
}

/// The text from the first thing that looks like a move node.
fn stray_move(text: &str) -> Option<&str> {
    let is_move = |node: &&str| ["B[", "W["].iter().any(|start| node[1..].trim_start().starts_with(start));
    text.match_indices(';').map(|(at, _)| &text[at..]).find(is_move)
}
