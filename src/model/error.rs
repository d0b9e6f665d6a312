//! Expected failures. Each kind has its exit code; any other error counts as bad input.

use super::{Span, Text};
use camino::Utf8PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// The project does not build or pass without faults.
    #[error("{0}")]
    Baseline(String),
    #[error("{0}\nnote: this is a bug in Touchstone; please report it")]
    Bug(String),
    #[error("interrupted")]
    Interrupted,
}

/// Mistakes in what the user wrote, all reported at once.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// The value, unless there is any problem.
    pub fn or<T>(self, value: T) -> Result<T, Problems> {
        if self.0.is_empty() {
            Ok(value)
        } else {
            Err(self)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub message: String,
    /// Where the mistake is, then other places that help to see it.
    pub excerpts: Vec<Excerpt>,
    pub help: Option<String>,
}

/// Whole lines of a file, with a stretch of them marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: Utf8PathBuf,
    pub first_line: u32,
    pub lines: String,
    /// Bytes of `lines`.
    pub marked: Span,
    pub label: String,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Problem {
        Problem {
            message: message.into(),
            excerpts: Vec::new(),
            help: None,
        }
    }

    pub fn at(
        mut self,
        file: impl Into<Utf8PathBuf>,
        text: &Text,
        span: Span,
        label: &str,
    ) -> Problem {
        let first_line = text.line_of(span.start);
        let last_line = text.line_of(span.end.saturating_sub(1).max(span.start));
        let lines = (text.visible_line(first_line)).join(text.visible_line(last_line));
        let within = |offset: usize| offset.saturating_sub(lines.start);
        self.excerpts.push(Excerpt {
            file: file.into(),
            first_line,
            lines: text[lines].to_owned(),
            marked: Span::new(within(span.start), within(span.end)),
            label: label.to_owned(),
        });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Problem {
        self.help = Some(help.into());
        self
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(excerpt) = self.excerpts.first() {
            write!(out, "{}:{}: ", excerpt.file, excerpt.first_line)?;
        }
        write!(out, "{}", self.message)?;
        self.help
            .iter()
            .try_for_each(|help| write!(out, "\nhelp: {help}"))
    }
}

/// The candidate that a mistyped word was most likely meant to be.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &&str| strsim::damerau_levenshtein(word, candidate);
    candidates.into_iter().min_by_key(distance)
}
