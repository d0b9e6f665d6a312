use crate::faults::clues::{has_word, mentions};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::{Function, Site};
use crate::model::Span;
use crate::syntax::last_name;
use quote::ToTokens;

pub const OPERATOR: Operator = Operator {
    name: "ignored-mode",
    about: "Fixes a mode, policy or aggregation argument at one of its values, whatever the caller \
            passes. If this survives, no test needs any other value.",
    before: "enum Fold { Sum, Max } fn total(how: Fold) -> i64 { run(how) }",
    after: "enum Fold { Sum, Max } fn total(how: Fold) -> i64 { let how = Fold::Sum; run(how) }",
    propose: Propose::Function(propose),
};

const MODES: &str = "mode policy aggregation aggregate aggregator agg fold strategy kind order direction \
                     rounding op operator operation method style behavior behaviour level format";
const FLAGS: &str = "reverse reversed ascending descending strict inclusive exclusive distinct ignore \
                     include skip allow force overwrite recursive";
/// Beyond this, an enum is a set of data rather than of modes.
const MAX_VALUES: usize = 8;

fn propose(site: &Site, function: &Function) -> Vec<Proposal> {
    let Some(first) = function.block.stmts.first() else {
        return Vec::new();
    };
    let mut proposals = Vec::new();
    for (parameter, binding) in function.parameters() {
        let name = binding.to_string();
        let values = values(site, &name, &parameter.ty);
        if values.is_empty() || !mentions(function.block.to_token_stream(), &name) {
            continue;
        }
        proposals.extend(values.iter().map(|value| {
            let shadow = format!("let {} = {value}; ", site.text(&parameter.pat));
            let edits = vec![site.edit(Span::at(site.span(first).start), &shadow)];
            let what = format!("ignore {name} and use {value}");
            site.proposal(&what, site.span(binding), edits)
        }));
    }
    proposals
}

fn values(site: &Site, name: &str, written: &syn::Type) -> Vec<String> {
    let (borrow, path) = match written {
        syn::Type::Path(path) => ("", &path.path),
        syn::Type::Reference(reference)
            if reference.mutability.is_none()
                && let syn::Type::Path(path) = &*reference.elem =>
        {
            ("&", &path.path)
        }
        _ => return Vec::new(),
    };
    let kind = last_name(path);
    let is_mode = has_word(name, MODES) || has_word(&kind, MODES);
    if kind == "bool" && (is_mode || has_word(name, FLAGS)) {
        return vec![format!("{borrow}false"), format!("{borrow}true")];
    }
    let variants = site.declared.variants(&kind);
    let is_generic = path.segments.iter().any(|it| !it.arguments.is_none());
    if !is_mode || is_generic || kind == "Self" {
        return Vec::new();
    }
    let value = |variant| format!("{borrow}{}::{variant}", site.text(path));
    variants.iter().take(MAX_VALUES).map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn the_values_come_from_the_enum_or_from_the_arms_that_name_them() {
        check(
            &OPERATOR,
            "fn f(p: &m::Policy) { match p { Policy::Lru => 1, _ => 2 } }",
            &[
                "fn f(p: &m::Policy) { let p = &m::Policy::Lru; match p { Policy::Lru => 1, _ => 2 } }",
            ],
        );
        check(
            &OPERATOR,
            "fn f(mut strict: bool) { g(strict) }",
            &[
                "fn f(mut strict: bool) { let mut strict = false; g(strict) }",
                "fn f(mut strict: bool) { let mut strict = true; g(strict) }",
            ],
        );
    }

    #[test]
    fn data_and_unused_arguments_are_left_alone() {
        check(
            &OPERATOR,
            "enum Suit { A, B } fn f(suit: Suit) { g(suit) }",
            &[],
        );
        check(&OPERATOR, "fn f(strict: bool) { g() }", &[]);
        check(&OPERATOR, "fn f(mode: u32) { g(mode) }", &[]);
    }
}
