//! Writes a `replace` with its holes filled.

use super::find::{Filled, Find, Match};
use super::skeleton::{Kind, Skeleton};
use super::syntax::{Code, Mistake, hole};
use crate::model::{Span, Text, nearest};
use crate::syntax::macro_rules::readable;
use syn::parse::Parser;

#[derive(Clone, Debug)]
pub struct Replace {
    /// Each hole's name, with the text before it.
    holes: Vec<(String, String)>,
    rest: String,
    is_statement: bool,
}

impl Replace {
    pub fn parse(text: &str, find: &Find) -> Result<Replace, Mistake> {
        let whole = Span::new(0, text.len());
        let code = Code::parse(text)?;
        let skeleton = code.skeleton();
        let is_statement = matches!(code, Code::Statements(_));
        if is_statement && !find.is_statement {
            let help = "end `find` with `;` to match a statement, or put `{ }` around `replace`";
            let message = "is not an expression, but `find` is";
            return Err(Mistake::new(message, whole, help));
        }
        if skeleton.reads_as(&find.skeleton) {
            let help = "a fault must change the code";
            return Err(Mistake::new("is the same as `find`", whole, help));
        }
        // A comment at either end is left out: it could swallow the code after the match.
        let span = skeleton.span().unwrap_or_default();
        let mut copied = span.start;
        let known = Vec::from_iter(find.skeleton.tokens.iter().filter_map(|it| hole(&it.text)));
        let mut holes = Vec::new();
        for token in &skeleton.tokens {
            let Some(name) = hole(&token.text) else {
                continue;
            };
            if !known.contains(&name) {
                let help = match nearest(name, known) {
                    Some(other) => format!("did you mean `${other}`?"),
                    None => "`find` has no holes".to_owned(),
                };
                let message = format!("uses `${name}`, which is not in `find`");
                return Err(Mistake::new(message, token.span, help));
            }
            holes.push((text[copied..token.span.start].to_owned(), name.to_owned()));
            copied = token.span.end;
        }
        let mut rest = text[copied..span.end].to_owned();
        if find.is_statement && !rest.ends_with(';') && !span.is_empty() {
            rest.push(';');
        }
        Ok(Replace {
            holes,
            rest,
            is_statement: find.is_statement,
        })
    }

    /// The bytes of a match in its file, and what they become.
    pub fn apply(&self, found: &Match, file: &Text) -> (Span, String) {
        let origin = file.code_start();
        (
            found.span.moved(origin),
            self.fill(found, &file.as_str()[origin..]),
        )
    }

    /// What the match becomes. `source` is the text that syn parsed.
    pub fn fill(&self, found: &Match, source: &str) -> String {
        let mut text = String::new();
        for (index, (before, name)) in self.holes.iter().enumerate() {
            let filled = found.holes.iter().find(|hole| hole.name == *name);
            let filled = filled.expect("every hole of `replace` is in `find`");
            text += before;
            text += &self.fitted(index, filled, &source[filled.span.range()]);
        }
        text + &self.rest
    }

    /// A hole's code, in brackets if it would otherwise not stay one node.
    fn fitted(&self, index: usize, filled: &Filled, code: &str) -> String {
        let mut texts = self
            .holes
            .iter()
            .map(|it| it.0.as_str())
            .chain([&*self.rest]);
        let mut before = Vec::from_iter(texts.by_ref().take(index + 1)).join(" x ");
        let mut after = Vec::from_iter(texts).join(" x ");
        if !self.is_statement {
            before.insert(0, '(');
            after.push(')');
        }
        let bracketed = match filled.kind {
            None => return code.to_owned(),
            Some(Kind::Statements) if syn::parse_str::<syn::Expr>(code).is_err() => {
                format!("{{ {code} }}")
            }
            Some(_) => format!("({code})"),
        };
        if stays_whole(&before, code, &after) || !stays_whole(&before, &bracketed, &after) {
            return code.to_owned();
        }
        bracketed
    }
}

/// Whether `code` is one node of the statements that the three texts make. The parser knows
/// the odd cases too: `a as u8 < b`, `(self.f)()`, a struct literal in a condition.
pub(super) fn stays_whole(before: &str, code: &str, after: &str) -> bool {
    // `if a { b } else { c } - 1` has the node, but a new statement starts after it.
    let starts_after = |code: &str| {
        let tokens = [before, code, after].concat().parse().ok()?;
        let statements = syn::Block::parse_within.parse2(readable(tokens));
        let skeleton = Skeleton::of_statements(&statements.ok()?);
        let next = skeleton.after_node(Span::new(before.len(), before.len() + code.len()))?;
        Some(next.first().map_or(0, |token| token.starts.len()))
    };
    starts_after(code).is_some_and(|starts| starts_after("x").is_none_or(|it| it == starts))
}
