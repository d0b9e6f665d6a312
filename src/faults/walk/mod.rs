//! The one walk over a file that offers every node to every operator.

mod items;
mod macros;

use super::clues::Declarations;
use super::conditions::conditions;
use super::filters::{self, Filter};
use super::integers::Constants;
use super::layers::Layers;
use super::macros::Position;
use super::noise::noise;
use super::operator::{Proposal, Proposer};
use super::operators::{CLASSIC, first_catalogue};
use super::site::{ItemScope, Node, Site};
use super::skips::has_skip;
use super::surroundings::{Landmark, add_landmarks};
use crate::model::config::GenerateConfig;
use crate::model::{Compiled, Fault, Form, SourceFile, Span};
use crate::syntax::macro_rules::as_written;
use crate::syntax::{Extent, split_guard};
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

/// What the walk finds in one file.
#[derive(Default)]
pub struct Found {
    pub candidates: Vec<Candidate>,
    pub landmarks: Vec<Landmark>,
    /// Macro calls and rules in which no code was found.
    pub opaque_macros: Vec<Span>,
    /// Code under `#[mutants::skip]`.
    pub skipped: Vec<Span>,
    /// Modules that have files of their own, by their path within this one, and where they are
    /// declared. A skip of the whole file adds the empty path.
    pub modules: Vec<(Vec<String>, usize)>,
    /// The items, statements, arms and fields that a skip comment can mark, if the file has one.
    pub skippable: Vec<Span>,
}

/// A fault that has no id yet, and may have the same patch as another.
pub struct Candidate {
    pub fault: Fault,
    /// The offset that decides whether it is compiled, and whether it is skipped.
    pub anchor: usize,
    /// The `cfg` attributes of the items around it.
    pub cfgs: String,
}

/// Each proposer comes with its family.
pub fn walk(
    file: &SourceFile,
    tree: &syn::File,
    config: &GenerateConfig,
    proposers: &[(&str, &dyn Proposer)],
) -> Found {
    let regions = |keep: fn(&crate::model::Region) -> bool| {
        let regions = file.regions.iter().filter(|region| keep(region));
        regions.map(|region| (region.span, ())).collect()
    };
    let settings = WalkSettings {
        proposers,
        tests: regions(|region| region.is_test),
        off: regions(|region| region.compiled == Compiled::No),
        unsure: regions(|region| region.compiled == Compiled::Maybe),
        has_skip_comments: file.text.as_str().contains("touchstone:"),
    };
    let constants = Constants::of(tree);
    let declared = Declarations::of(tree);
    let mut found = Found::default();
    let mut walker = Walker {
        site: Site {
            file,
            config,
            declared: &declared,
            scope: ItemScope::default(),
            parents: Vec::new(),
            exits: Vec::new(),
            constants: &constants,
        },
        filters: Vec::new(),
        modules: Vec::new(),
        settings: &settings,
        found: &mut found,
    };
    walker.file(tree);
    found
}

/// What stays the same throughout a file.
struct WalkSettings<'a> {
    proposers: &'a [(&'a str, &'a dyn Proposer)],
    tests: Layers<()>,
    off: Layers<()>,
    unsure: Layers<()>,
    has_skip_comments: bool,
}

struct Walker<'a> {
    site: Site<'a>,
    filters: Vec<Filter>,
    /// The inline modules around.
    modules: Vec<String>,
    settings: &'a WalkSettings<'a>,
    found: &'a mut Found,
}

impl<'a> Walker<'a> {
    /// Offers a node to the operators, then walks what is inside it.
    fn enter(&mut self, node: Node<'a>, inside: impl FnOnce(&mut Self)) {
        add_landmarks(&self.site, node, &mut self.found.landmarks);
        let outer_filters = self.filters.len();
        self.filters.extend(filters::around(&self.site, node));
        for &(family, proposer) in self.settings.proposers {
            if self.site.scope.spared_by_classic && family == CLASSIC {
                continue;
            }
            for proposal in proposer.propose(&self.site, node) {
                self.record(family, proposer.name(), node, proposal);
            }
        }
        self.site.parents.push(node);
        inside(self);
        self.site.parents.pop();
        self.filters.truncate(outer_filters);
    }

    fn record(&mut self, family: &str, operator: &str, node: Node<'a>, mut proposal: Proposal) {
        proposal.edits.sort_by_key(|edit| edit.span);
        let (Some(proposal), site) = (self.fitted_to_its_rule(proposal), &self.site) else {
            return;
        };
        // A body's first statement may be under a `cfg` or a skip of its own.
        let anchor = match (&proposal.form, node) {
            (Form::Body { .. }, Node::Function(function)) => site.span(function.block).start,
            _ => proposal.span.start,
        };
        if self.settings.tests.at(anchor).is_some() {
            return;
        }
        let compiled = match (
            self.settings.off.at(anchor),
            self.settings.unsure.at(anchor),
        ) {
            (Some(()), _) => Compiled::No,
            (None, Some(())) => Compiled::Maybe,
            (None, None) => Compiled::Yes,
        };
        let mut filters = self.filters.iter();
        let filter = filters.find(|filter| filter.covers(site, family));
        let in_macro_body = site.scope.repetitions.is_some();
        let spell = |text: &String| {
            if in_macro_body {
                as_written(text)
            } else {
                text.clone()
            }
        };
        let fault = Fault {
            id: String::new(),
            former_id: None,
            family: family.to_owned(),
            also_in: Vec::new(),
            operator: operator.to_owned(),
            catalogue: first_catalogue(family).max(site.scope.catalogue),
            function: site.scope.holder.as_ref().map(spell),
            file: site.file.path.clone(),
            compiled: compiled.min(site.file.compiled),
            excluded: filter.map(|filter| filter.reason().to_owned()),
            noise: noise(site, node, &proposal.form),
            conditions: conditions(site, node),
            in_macro_body,
            in_changed_code: false,
            claims: None,
            name: proposal.name,
            span: proposal.span,
            edits: proposal.edits,
            form: proposal.form,
        };
        self.found.candidates.push(Candidate {
            fault,
            anchor,
            cfgs: site.scope.cfgs.clone(),
        });
    }

    fn note_skippable(&mut self, node: &impl Extent) {
        if self.settings.has_skip_comments {
            self.found.skippable.push(self.site.span(node));
        }
    }

    fn type_level(&mut self, inside: impl FnOnce(&mut Self)) {
        self.site.parents.push(Node::TypeLevel);
        inside(self);
        self.site.parents.pop();
    }
}

impl<'a> Visit<'a> for Walker<'a> {
    fn visit_item(&mut self, item: &'a syn::Item) {
        self.item(item);
    }

    fn visit_impl_item(&mut self, item: &'a syn::ImplItem) {
        self.impl_item(item);
    }

    fn visit_trait_item(&mut self, item: &'a syn::TraitItem) {
        self.trait_item(item);
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        self.enter(Node::Block(block), |walker| {
            let outer_exits = walker.site.exits.len();
            for stmt in &block.stmts {
                walker.visit_stmt(stmt);
                walker.site.exits.extend(early_exit(stmt));
            }
            walker.site.exits.truncate(outer_exits);
        });
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        if let Stmt::Item(item) = stmt {
            return self.item(item);
        }
        self.note_skippable(stmt);
        self.enter(Node::Stmt(stmt), |walker| visit::visit_stmt(walker, stmt));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.enter(Node::Expr(expr), |walker| visit::visit_expr(walker, expr));
    }

    fn visit_expr_repeat(&mut self, array: &'a syn::ExprRepeat) {
        array.attrs.iter().for_each(|it| self.visit_attribute(it));
        self.visit_expr(&array.expr);
        self.type_level(|walker| walker.visit_expr(&array.len));
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.note_skippable(arm);
        self.enter(Node::Arm(arm), |walker| {
            let (pattern, guard) = split_guard(arm);
            arm.attrs.iter().for_each(|it| walker.visit_attribute(it));
            walker.visit_pat(pattern);
            guard.into_iter().for_each(|guard| walker.visit_expr(guard));
            walker.visit_expr(&arm.body);
        });
    }

    fn visit_field_value(&mut self, field: &'a syn::FieldValue) {
        self.note_skippable(field);
        self.enter(Node::Field(field), |walker| {
            visit::visit_field_value(walker, field);
        });
    }

    fn visit_type(&mut self, ty: &'a syn::Type) {
        self.type_level(|walker| visit::visit_type(walker, ty));
    }

    fn visit_pat(&mut self, pattern: &'a syn::Pat) {
        self.type_level(|walker| visit::visit_pat(walker, pattern));
    }

    fn visit_generic_argument(&mut self, argument: &'a syn::GenericArgument) {
        self.type_level(|walker| visit::visit_generic_argument(walker, argument));
    }

    fn visit_generics(&mut self, generics: &'a syn::Generics) {
        self.type_level(|walker| visit::visit_generics(walker, generics));
    }

    fn visit_variant(&mut self, variant: &'a syn::Variant) {
        self.note_skippable(variant);
        self.type_level(|walker| visit::visit_variant(walker, variant));
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.macro_call(call, Position::Expression);
    }

    /// The node that an attribute stands on is the one that was entered last.
    fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
        let is_cfg = attribute.path().is_ident("cfg");
        if !is_cfg && !has_skip(std::slice::from_ref(attribute)) {
            return;
        }
        // On a statement, syn gives the attribute to the first operand.
        let site = &self.site;
        let start = site.span(&attribute.pound_token.span).start;
        let spans = site.parents.iter().rev().map_while(|parent| match *parent {
            Node::Expr(expr) => Some(site.span(expr)),
            Node::Stmt(stmt) => Some(site.span(stmt)),
            Node::Arm(arm) => Some(site.span(arm)),
            Node::Field(field) => Some(site.span(field)),
            _ => None,
        });
        let mut spans = spans.peekable();
        let owner = spans.peek().copied();
        let statement = spans.take_while(|span| span.start == start).last();
        let marked = statement.or(owner);
        if is_cfg {
            let condition = site.span(&attribute.bracket_token.span.join());
            let landmark = marked.map(|over| Landmark::head("cfg", condition, over));
            self.found.landmarks.extend(landmark);
        } else {
            self.found.skipped.extend(marked);
        }
    }
}

/// The condition of an `if` with no `else` that ends by leaving its block.
fn early_exit(stmt: &Stmt) -> Option<&Expr> {
    let Stmt::Expr(Expr::If(branch), _) = stmt else {
        return None;
    };
    let leaves = matches!(
        branch.then_branch.stmts.last()?,
        Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _)
    );
    (leaves && branch.else_branch.is_none()).then_some(&branch.cond)
}
