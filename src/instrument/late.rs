//! The text of a late constant, and of its uses.

use super::constants::accessor;
use super::guards::Writer;
use super::instrumentation::Instrumentation;
use super::splice::{Insert, Owner, Spliced};
use crate::model::{ConstantSyntax, FunctionSyntax, Span};
use crate::syntax::code_tokens;
use regex::Regex;
use std::sync::LazyLock;

/// Outside the function's own wrapping, and inside it.
const LATE_RANK: u8 = 0;
const BORROW_RANK: u8 = 2;
/// Between the runtime's own constructors. Free constants come first.
const SECTIONS: [&str; 2] = [".init_array.00099", ".init_array.00100"];

impl Writer<'_> {
    /// Turns the constant's value into the body of a closure.
    pub fn late(
        &mut self,
        index: usize,
        slot: u32,
        function: &FunctionSyntax,
        constant: &ConstantSyntax,
    ) {
        let (runtime, text) = (&self.runtime, |text: String| {
            Insert::of(Owner::Function(index), text)
        });
        let mut path = function.name.clone();
        if path == "_" {
            path = format!("__LATE_{slot}");
            self.splices.replace(constant.name, text(path.clone()));
        }
        if let Some(owner) = &constant.owner {
            path = format!("<{owner}>::{path}");
        }
        // With braces, the text that rustc quotes cannot be taken for its name for the type.
        let kind = (
            format!(" {runtime}::late::Late<"),
            format!(", {{{slot}}}> "),
        );
        self.splices
            .wrap(constant.kind, LATE_RANK, text(kind.0), text(kind.1));
        let section = SECTIONS[usize::from(constant.owner.is_some())];
        let cache = format!("{runtime}::late::Cache");
        let before = format!(
            "{{ {runtime}::evaluated!(\"{section}\", {path}); {runtime}::late::Late {{ \
             cache: || {{ static __CACHE: {cache} = {cache}::empty(); &__CACHE }}, evaluate: || "
        );
        self.splices
            .wrap(function.body, LATE_RANK, text(before), text(" } }".into()));
    }

    /// For a value that starts with `&`, and which only a constant's own rules would keep alive.
    pub fn extend(&mut self, index: usize, value: Span) {
        let text = |text: &str| Insert::of(Owner::Function(index), text);
        let before = text(&self.extension());
        self.splices.wrap(value, BORROW_RANK, before, text(")"));
    }

    pub fn extension(&self) -> String {
        format!("{}::extended!(", self.runtime)
    }
}

impl Instrumentation<'_> {
    pub fn late_constants(&self) -> Vec<usize> {
        (0..self.survey.functions.len())
            .filter(|&it| self.is_late(it))
            .collect()
    }

    pub(super) fn is_late(&self, function: usize) -> bool {
        self.probes.functions[function] && self.survey.function(function).1.constant.is_some()
    }

    pub(super) fn needs_extension(&self, function: usize) -> bool {
        let Some(constant) = &self.survey.function(function).1.constant else {
            return false;
        };
        let needed = self.constants.needed_by([function]).into_iter();
        let uses_another = needed.filter(|&it| self.is_late(it)).count() > 1;
        constant.borrows_a_temporary && (uses_another || !constant.is_promotable)
    }

    /// It works on the finished text, so that the uses in every copy are found too.
    pub(super) fn rewrite_uses(&self, file: usize, spliced: Spliced) -> Spliced {
        let (source, text) = (&self.survey.files[file], spliced.text.as_str());
        let tokens = Vec::from_iter(code_tokens(text, Span::new(0, text.len())));
        let use_at = |at: usize| {
            let token = tokens[at];
            let origin = spliced.origin_of(token.span.start);
            let [constant] = self
                .constants
                .named(self.survey, file, origin, &tokens[..=at])[..]
            else {
                return None;
            };
            let is_value = source.bodies.constant_names.values.contains(&origin);
            let is_use = match spliced.owner_at(token.span.start) {
                Owner::Original => is_value,
                // What the fault itself puts in has no place of its own in the source.
                Owner::Fault(_) => {
                    is_value
                        || !(source.text.as_str().get(origin..))
                            .is_some_and(|it| it.starts_with(token.text))
                }
                Owner::Addition(_) => true,
                _ => false,
            };
            let syntax = self.survey.function(constant).1.constant.as_ref()?;
            (is_use && self.is_late(constant))
                .then(|| (token.span, accessor(syntax, &tokens, at), constant))
        };
        let uses = Vec::from_iter((0..tokens.len()).filter_map(use_at));
        spliced.with_accessors(&uses)
    }

    /// The late constants whose types rustc names in an error.
    pub(super) fn late_constants_in(&self, rendered: &str) -> Vec<usize> {
        static TYPE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\bLate<[^`\n]*?, (\d+)>").expect("a valid pattern"));
        let constant = |found: regex::Captures| self.probes.function_in(found[1].parse().ok()?);
        let named = TYPE.captures_iter(rendered).filter_map(constant);
        named.filter(|&it| self.is_late(it)).collect()
    }
}
