//! Puts new code in the place of old, keeping the tree around it and the layout of what stays.

use super::replace::stays_whole;
use super::skeleton::{Skeleton, Word};
use crate::faults::operator::Proposal;
use crate::faults::precedence::starts_with_block;
use crate::faults::site::{Node, Site};
use crate::model::Span;
use syn::{Expr, Stmt};

impl Site<'_> {
    /// A proposal that the offered expression become `code`.
    pub fn rewrite(&self, old: &Expr, what: &str, code: &str) -> Proposal {
        self.rewrite_span(old, self.span(old), what, code)
    }

    /// As [`Site::rewrite`], where `span` may leave out the expression's attributes.
    pub(super) fn rewrite_span(&self, old: &Expr, span: Span, what: &str, code: &str) -> Proposal {
        let code = match self.parent() {
            Some(Node::Field(field)) if field.colon_token.is_none() => {
                format!("{}: {code}", self.text(&field.member))
            }
            _ => fitted(self, old, span, code),
        };
        splice(self, span, what, &code)
    }
}

/// A proposal that edits only the tokens of `span` that differ from `code`.
pub(super) fn splice(site: &Site, span: Span, what: &str, code: &str) -> Proposal {
    let old = Skeleton::of_text(&site.file.text[span]).tokens;
    let new = Skeleton::of_text(code).tokens;
    // A doc comment is several tokens with one span, so no edit can start or end inside it.
    let same =
        |(old, new): &(&Word, &Word)| old.text == new.text && code[new.span.range()] == new.text;
    let front = old.iter().zip(&new).take_while(same).count();
    let from_back = old[front..].iter().rev().zip(new[front..].iter().rev());
    let back = from_back.take_while(same).count();
    let between = |tokens: &[Word], length: usize| {
        let start = tokens[..front].last().map_or(0, |token| token.span.end);
        let end = (tokens.get(tokens.len() - back)).map_or(length, |token| token.span.start);
        Span::new(start, end.max(start))
    };
    let (mut from, mut to) = (between(&old, span.len()), between(&new, code.len()));
    let is_swap = old.len().min(new.len()) > front + back;
    if is_swap {
        // Line breaks and comments beside the change stay; mere spacing is the new code's.
        let stays = |old_gap: std::ops::Range<usize>, new_gap: std::ops::Range<usize>| {
            let gap = site.file.text[span].get(old_gap);
            gap.is_some_and(|gap| gap.contains(['\n', '/'])) || gap == code.get(new_gap)
        };
        let (old_first, new_first) = (old[front].span.start, new[front].span.start);
        if stays(from.start..old_first, to.start..new_first) {
            (from.start, to.start) = (old_first, new_first);
        }
        let last = |tokens: &[Word]| tokens[tokens.len() - back - 1].span.end;
        if stays(last(&old)..from.end, last(&new)..to.end) {
            (from.end, to.end) = (last(&old), last(&new));
        }
    }
    let changed = from.moved(span.start);
    let mut proposal = site.replace(what, changed, &code[to.range()]);
    if !is_swap {
        proposal.span = span;
    }
    proposal
}

/// `code`, in brackets if it would otherwise not stay one expression in the place of `old`.
fn fitted(site: &Site, old: &Expr, span: Span, code: &str) -> String {
    let outermost = site.outer_exprs().last();
    let outside = site.parents.iter().rfind(|it| !matches!(it, Node::Expr(_)));
    let is_last = |span: Span| {
        site.file.text.as_str()[span.end..]
            .trim_start()
            .starts_with('}')
    };
    let (open, around, close) = match outside.copied() {
        Some(Node::Stmt(statement)) => {
            // A block needs no `;` before the next statement, but other code does.
            let is_bare_block = matches!(statement, Stmt::Expr(whole, None)
                if std::ptr::eq(whole, old) && starts_with_block(old));
            let around = site.span(statement);
            let is_followed = is_bare_block && !is_last(around);
            ("", around, if is_followed { " x" } else { "" })
        }
        Some(Node::Arm(arm)) if is_last(site.span(arm)) => ("match x { ", site.span(arm), " }"),
        Some(Node::Arm(arm)) => ("match x { ", site.span(arm), " _ => x }"),
        _ => ("(", outermost.map_or(span, |it| site.span(it)), ")"),
    };
    let before = [open, &site.file.text[Span::new(around.start, span.start)]].concat();
    let after = [&site.file.text[Span::new(span.end, around.end)], close].concat();
    let choices = [
        code.to_owned(),
        format!("({code})"),
        format!("{{ {code} }}"),
    ];
    let fitting = choices.iter().find(|it| stays_whole(&before, it, &after));
    fitting.unwrap_or(&choices[1]).clone()
}
