//! The text being read, and messages that point into it.

use std::fmt::Display;

/// Finding a line number takes a pass over the text, so a hopeless file gets only this many warnings.
const MAX_WARNINGS: usize = 100;

/// A fault in a record, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct Problem {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

#[derive(Clone)]
pub struct Source<'a> {
    pub text: &'a str,
    warnings: Vec<Problem>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Source { text, warnings: Vec::new() }
    }

    /// Where a slice of the text begins.
    pub fn offset(&self, part: &str) -> usize {
        (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize).min(self.text.len())
    }

    pub fn problem(&self, offset: usize, cause: impl Display) -> Problem {
        let before = &self.text.as_bytes()[..offset];
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let column = String::from_utf8_lossy(&before[line_start..]).chars().count() + 1;
        Problem { line: before.iter().filter(|&&byte| byte == b'\n').count() + 1, column, cause: cause.to_string() }
    }

    /// A refusal that points at a slice of the text.
    pub fn refuse<T>(&self, part: &str, cause: impl Display) -> Result<T, Problem> {
        Err(self.problem(self.offset(part), cause))
    }

    /// A warning that points at a slice of the text.
    pub fn warn(&mut self, part: &str, repair: impl Display) {
        self.warn_if(true, self.offset(part), || repair.to_string());
    }

    pub fn warn_if(&mut self, needed: bool, offset: usize, repair: impl FnOnce() -> String) {
        if needed && self.warnings.len() <= MAX_WARNINGS {
            let last = self.warnings.len() == MAX_WARNINGS;
            self.warnings
                .push(self.problem(offset, if last { "further repairs are not listed".into() } else { repair() }));
        }
    }

    pub fn into_warnings(self) -> Vec<Problem> {
        self.warnings
    }
}
