//! One assertion, with what it takes to get there.

use crate::model::{Edit, Span, Text, apply_edits, words};
use crate::suggest::api::Api;
use crate::suggest::drafts::{Bindings, Draft};
use crate::suggest::search::Found;
use crate::syntax::{span_of, tokens};
use itertools::Itertools;
use syn::visit::Visit;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub draft: usize,
    pub setup: String,
    pub assertion: String,
    /// Other assertions can follow the same setup.
    pub is_passive: bool,
    /// What it replaces in the user's own test. It then has no setup.
    pub anchor: Option<Span>,
}

impl Candidate {
    /// One for each assertion that might do, the best first.
    pub fn all_of(found: &Found) -> Vec<Candidate> {
        let anchor = found.moment.look.anchor.filter(|_| found.is_as_written);
        let candidate = |assertion: &String| Candidate {
            draft: found.draft,
            setup: anchor.map_or_else(|| needed(&found.moment.setup, assertion), |_| String::new()),
            assertion: assertion.clone(),
            is_passive: !found.moment.look.acts,
            anchor,
        };
        found.assertions.iter().map(candidate).collect()
    }

    /// As a test of its own, whatever it looks like.
    pub fn source(&self, api: &Api, draft: &Draft, name: &str) -> String {
        let Some((anchor, origin)) = self.anchor.zip(draft.origin.as_ref()) else {
            return format!(
                "\n{}\n",
                test_source(draft, name, &format!("{}{}", self.setup, self.assertion))
            );
        };
        let file = api.modules[draft.home].file;
        let edit = |span, text: &str| Edit {
            file: file.path.clone(),
            span,
            replacement: text.into(),
        };
        let edits = [edit(origin.name_span, name), edit(anchor, &self.assertion)];
        format!(
            "\n{}\n",
            apply_edits(file.text.as_str(), origin.span, &edits)
        )
    }
}

pub fn test_source(Draft { head, result, .. }: &Draft, name: &str, body: &str) -> String {
    let (blank, end) = if result.is_empty() {
        ("", "")
    } else {
        (" ", "\nOk(())")
    };
    format!("{head}{name}() {result}{blank}{{\n{body}{end}\n}}")
}

/// Without the declarations that nothing uses, unless they may change a variable.
fn needed(setup: &str, assertion: &str) -> String {
    let text = Text::new(format!("{{{setup}}}"));
    let Ok(block) = syn::parse_str::<syn::Block>(text.as_str()) else {
        return setup.into();
    };
    let declared = |statement: &syn::Stmt| {
        let mut bindings = Bindings(Vec::new());
        match statement {
            syn::Stmt::Local(local) => bindings.visit_pat(&local.pat),
            syn::Stmt::Item(syn::Item::Const(it)) => bindings.0.push((it.ident.to_string(), false)),
            _ => {}
        }
        bindings.0
    };
    let mut used = Vec::from_iter(words(assertion));
    let mut kept = Vec::new();
    for (at, statement) in block.stmts.iter().enumerate().rev() {
        let (code, own) = (&text[span_of(&text, statement)], declared(statement));
        let mut earlier = block.stmts[..at]
            .iter()
            .flat_map(declared)
            .filter(|it| it.1);
        let is_handed_over = |name: &str| {
            tokens(code)
                .tuple_windows()
                .any(|(before, word)| word == name && before != "&")
        };
        let may_change = earlier.any(|it| used.contains(&&*it.0) && is_handed_over(&it.0));
        let is_used = own.is_empty()
            || own
                .iter()
                .any(|it| it.0.starts_with('_') || used.contains(&&*it.0));
        if is_used || may_change {
            used.retain(|word| own.iter().all(|it| it.0 != *word));
            // What stands before the `=` of a declaration is no use of a variable.
            let value = code
                .split_once('=')
                .filter(|_| !own.is_empty())
                .map_or(code, |it| it.1);
            used.extend(
                words(value).chain(words(code).filter(|it| it.starts_with(char::is_uppercase))),
            );
            kept.push(format!("{code}\n"));
        }
    }
    kept.into_iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_stays_if_it_is_used_or_may_change_what_is() {
        let setup = "let a = 1;\nlet mut b = f(a);\nlet c = 2;\nlet d = b.pop();\nlet _guard = g();\nlet e = c;\n";
        let expected = "let a = 1;\nlet mut b = f(a);\nlet d = b.pop();\nlet _guard = g();\n";
        assert_eq!(needed(setup, "assert!(b.is_empty());"), expected);
    }
}
