//! `#[mutants::skip]` and `// touchstone: skip REASON`, and the code that each such comment marks.

use super::token_index::TokenIndex;
use crate::model::{Problem, Problems, SourceFile, Span};
use crate::syntax::Attributes;
use regex::Regex;
use std::sync::LazyLock;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"//[\t\pZ]*touchstone:[\t\pZ]*skip\b[\t\pZ:-]*([^\r\n]*)")
        .expect("the pattern is valid")
});

/// An attribute inside a `cfg_attr` counts, whatever its condition.
pub fn has_skip(attributes: &[syn::Attribute]) -> bool {
    Attributes::of(attributes).metas().any(|meta| {
        let names = meta.path().segments.iter().map(|segment| &segment.ident);
        names.eq(["mutants", "skip"].iter())
    })
}

/// The marked code with its reasons. `skippable` are the items, statements, arms and fields.
pub fn skip_comments(
    file: &SourceFile,
    index: &TokenIndex,
    skippable: &[Span],
) -> Result<Vec<(Span, String)>, Problems> {
    let (mut skips, mut problems) = (Vec::new(), Vec::new());
    for found in COMMENT.captures_iter(file.text.as_str()) {
        let comment = Span::new(found.get_match().start(), found.get_match().end());
        if !is_comment(file, index, comment) || file.is_test_at(comment.start) {
            continue;
        }
        let problem = |message, help| {
            Problem::new(message)
                .at(&file.path, &file.text, comment, "this comment")
                .help(help)
        };
        match (found[1].trim(), marked(file, index, skippable, comment)) {
            ("", _) => problems.push(problem(
                "a skip comment needs a reason",
                "write `// touchstone: skip` and then why no test should judge this code",
            )),
            (_, None) => problems.push(problem(
                "this skip comment marks no code",
                "put it on the line before an item or a statement, or at the end of its line",
            )),
            (reason, Some(span)) => skips.push((span, format!("skip comment: {reason}"))),
        }
    }
    Problems(problems).or(skips)
}

/// The same words may be inside a string, or quoted by another comment.
fn is_comment(file: &SourceFile, index: &TokenIndex, comment: Span) -> bool {
    let line = file.text.line_span(file.text.line_of(comment.start));
    let (before, _) = index.around(comment.start);
    let code_end = before.map_or(file.text.code_start(), |token| token.end);
    let lead = file
        .text
        .as_str()
        .get(code_end.max(line.start)..comment.start);
    lead.is_some_and(|lead| lead.trim().is_empty())
}

fn marked(
    file: &SourceFile,
    index: &TokenIndex,
    skippable: &[Span],
    comment: Span,
) -> Option<Span> {
    let line = file.text.line_span(file.text.line_of(comment.start));
    let starting_in = |stretch: Span| {
        let starting = skippable.iter().filter(|it| stretch.holds(it.start));
        starting.copied().reduce(Span::join)
    };
    let innermost_around = |token: Span| {
        let around = skippable.iter().filter(|it| it.encloses(token));
        around.copied().min_by_key(|it| it.len())
    };
    match index.around(comment.start) {
        (Some(last), _) if last.end > line.start => {
            // An item's attributes may have begun it on an earlier line.
            let ends = innermost_around(last);
            starting_in(line).into_iter().chain(ends).reduce(Span::join)
        }
        (_, Some(next)) if &file.text[next] != "}" => {
            starting_in(Span::new(comment.end, next.end)).or_else(|| innermost_around(next))
        }
        _ => None,
    }
}
