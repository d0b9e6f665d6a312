//! The walk's way through macro calls and definitions.

use super::Walker;
use crate::faults::filters::{self, Filter};
use crate::faults::macros::{self, Contents, Position};
use crate::faults::operator::Proposal;
use crate::faults::site::{ItemScope, Node};
use crate::model::{Form, Span, apply_edits};
use crate::syntax::macro_rules::{as_written, rules};
use crate::syntax::{Piece, code_in, last_name, tokens};
use itertools::Itertools;
use syn::visit::Visit;

/// The catalogue that first had faults in any macro.
const ANY_MACRO: u32 = 2;

impl<'a> Walker<'a> {
    pub(super) fn macro_call(&mut self, call: &'a syn::Macro, position: Position) {
        if let Some(contents) = macros::contents(call, position) {
            return self
                .inner()
                .enter(Node::Macro(call), |walker| match &contents {
                    Contents::Expressions(all) => {
                        all.iter().for_each(|expr| walker.visit_expr(expr))
                    }
                    Contents::Statements(all) => {
                        all.iter().for_each(|stmt| walker.visit_stmt(stmt))
                    }
                    Contents::ImplItems(all) => {
                        all.iter().for_each(|it| walker.visit_impl_item(it))
                    }
                });
        }
        let code = code_in(call);
        let mut walker = self.inner();
        let scope = &mut walker.site.scope;
        scope.catalogue = ANY_MACRO;
        if scope.holder.is_none() {
            scope.holder = Some(format!("{}{}!", scope.prefix, last_name(&call.path)));
            (walker.filters).extend(filters::is_table_of(&code).then_some(Filter::Table));
        }
        let brackets = walker.site.span(&call.delimiter.span().join());
        walker.enter(Node::Macro(call), |walker| walker.pieces(&code, brackets));
    }

    pub(super) fn macro_definition(&mut self, name: &syn::Ident, definition: &'a syn::Macro) {
        let origin = self.site.file.text.code_start();
        for rule in rules(definition) {
            let mut walker = self.inner();
            let outer = walker.site.scope;
            let name = format!("{}{name}!", outer.prefix);
            let own = rule.repetitions.iter().map(|it| it.clone().moved(origin));
            walker.site.scope = ItemScope {
                prefix: format!("{name}::"),
                holder: Some(name),
                function: None,
                catalogue: ANY_MACRO,
                repetitions: Some(outer.repetitions.into_iter().flatten().chain(own).collect()),
                ..outer
            };
            walker.pieces(&rule.code, rule.body.moved(origin));
        }
    }

    /// What is parsed of a macro lives only for one call, so it needs a walker of its own.
    fn inner<'b>(&'b mut self) -> Walker<'b> {
        let mut site = self.site.clone();
        site.scope.in_macro = true;
        Walker {
            site,
            filters: self.filters.clone(),
            modules: self.modules.clone(),
            settings: self.settings,
            found: self.found,
        }
    }

    fn pieces(&mut self, code: &'a [Piece], brackets: Span) {
        if code.is_empty() && self.settings.tests.at(brackets.start).is_none() {
            self.found.opaque_macros.push(brackets);
        }
        // Such a module may not exist, so no skip is passed on to its file.
        let modules = self.found.modules.len();
        code.iter().for_each(|piece| piece.visit(self));
        self.found.modules.truncate(modules);
    }

    /// Spells a proposal as a macro's rule must. `None` if no rule could hold it.
    pub(super) fn fitted_to_its_rule(&self, mut proposal: Proposal) -> Option<Proposal> {
        let Some(repetitions) = &self.site.scope.repetitions else {
            return Some(proposal);
        };
        proposal.name = as_written(&proposal.name);
        for edit in &mut proposal.edits {
            edit.replacement = as_written(&edit.replacement);
        }
        let edited = proposal.edits.iter().map(|it| it.span).reduce(Span::join)?;
        let guarded = match &mut proposal.form {
            Form::Body { value } => {
                *value = as_written(value);
                edited
            }
            Form::Operator { left, right, .. } => left.join(*right),
            Form::DropUnary { operand: it } | Form::Try { operand: it, .. } => edited.join(*it),
            Form::Branch { body: it } | Form::Condition { span: it, .. } => *it,
            Form::Literal | Form::DropArm { .. } | Form::Other => edited,
        };
        let text = &self.site.file.text;
        let fits = repetitions.iter().all(|it| {
            let repeats = |code: &str| {
                let mut pairs = tokens(code).tuple_windows();
                pairs.any(|(sign, name)| sign == "$" && it.drivers.iter().any(|it| it == name))
            };
            let loses_its_drivers = it.brackets.encloses(edited)
                && repeats(&text[it.brackets])
                && !repeats(&apply_edits(text.as_str(), it.brackets, &proposal.edits));
            let mut spans = proposal
                .edits
                .iter()
                .map(|it| it.span)
                .chain([edited, guarded]);
            !loses_its_drivers && !spans.any(|span| it.cuts(span))
        });
        fits.then_some(proposal)
    }
}
