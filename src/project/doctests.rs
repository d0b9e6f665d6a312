//! Where a doctest is written, which may be a Markdown file that the docs include.

use super::{Project, paths};
use crate::model::{Role, Test};
use crate::syntax::{closes_fence, doc_comment, fence};
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

pub struct Example {
    pub file: Utf8PathBuf,
    /// The line of its opening fence.
    pub line: u32,
    /// The lines between its fences, with no comment marks.
    lines: Vec<String>,
}

impl Example {
    /// Before edition 2024, rustdoc counts the lines of an included file on from the attribute that includes it.
    pub fn of(project: &Project, test: &Test) -> Option<Example> {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"doc\s*=\s*include_str!\(\s*"([^"]+)""#).expect("a valid pattern")
        });
        let (named, line) = test.doctest_place()?;
        let (file, text) = read(project, &named)?;
        // The line of an included example may be that of another item's fence.
        let is_its_own = |it: &Example| {
            let source = project.file(&it.file)?;
            let item = source.item_at(source.text.line_span(line).end - 1)?;
            Some(test.name.contains(&format!("{} (line", item.name())))
        };
        let own = Example::at(file, &text, line);
        if own.as_ref().and_then(is_its_own) == Some(true) {
            return own;
        }
        let included = |(code, number): (&str, u32)| {
            let path = named.parent()?.join(&INCLUDE.captures(code)?[1]);
            let (file, text) = read(project, &path)?;
            Example::at(file, &text, line - number + 1)
        };
        text.lines().zip(1..=line).find_map(included).or(own)
    }

    fn at(file: Utf8PathBuf, text: &str, line: u32) -> Option<Example> {
        let is_source = file.extension() == Some("rs");
        let prose = |line| match is_source {
            true => doc_comment(line).map(|it| &it[3..]),
            false => Some(line),
        };
        let mut lines = text
            .lines()
            .skip(line.checked_sub(1)? as usize)
            .map_while(prose);
        let opening = fence(lines.next()?)?;
        let lines = lines.take_while(|it| !closes_fence(it, opening));
        let lines = lines.map(str::to_owned).collect();
        Some(Example { file, line, lines })
    }

    /// How far below the fence a line of the program that rustdoc made stands. `before` are the program's lines up to it.
    pub fn find(&self, code: &str, before: &[&str]) -> Option<u32> {
        let twins = before.iter().filter(|it| it.trim() == code.trim()).count();
        self.lines_where(|it| it == code.trim()).nth(twins)
    }

    /// How far below the fence its only assertion stands.
    pub fn only_assertion(&self) -> Option<u32> {
        let mut found = self.lines_where(|it| it.contains("assert"));
        found.next().filter(|_| found.next().is_none())
    }

    fn lines_where(&self, holds: impl Fn(&str) -> bool) -> impl Iterator<Item = u32> {
        let shown = self.lines.iter().map(|line| {
            let line = line.trim();
            line.strip_prefix("# ").unwrap_or(line).trim_start()
        });
        shown.zip(1..).filter(move |it| holds(it.0)).map(|it| it.1)
    }
}

/// A file's real path and its text. Only a file that is no module has to be read from the disk.
fn read<'a>(project: &'a Project, path: &Utf8Path) -> Option<(Utf8PathBuf, Cow<'a, str>)> {
    if let Some(file) = project.file(path)
        && matches!(file.role, Role::Code | Role::Test)
    {
        return Some((file.path.clone(), file.text.as_str().into()));
    }
    let real = paths::resolved(&project.root.join(path));
    let text = std::fs::read_to_string(&real).ok()?;
    Some((paths::relative(&project.root, &real), text.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shorter_fence_does_not_end_an_example() {
        let text = "````\nlet text = \"\n```\n\";\nassert!(is_open(text));\n````\nWe assert it.";
        let example = Example::at("README.md".into(), text, 1).unwrap();
        assert_eq!(example.only_assertion(), Some(4));
    }
}
