//! What one file says about the types of its own names.

use super::Type;
use crate::model::Span;
use crate::syntax::{Extent, bytes, callee, is_negative_zero, last_name, owner_name, trait_path};
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Expr, Pat};

#[derive(Default)]
pub struct Declarations {
    /// By the field's name or number: the struct that has it, and its type.
    pub(super) fields: HashMap<String, Vec<(String, Type)>>,
    /// By the function's name: the type that has it, and what it returns.
    pub(super) results: HashMap<String, Vec<(String, Type)>>,
    /// By the variable's name, in source order. An unknown type still hides an earlier variable.
    pub(super) variables: HashMap<String, Vec<(Span, Option<Type>)>>,
    /// Type parameters with a bound such as `Float`, and where they hold.
    pub(super) float_parameters: Vec<(String, Span)>,
    /// The variants of the enums whose variants hold no data.
    pub(super) plain_enums: HashMap<String, Vec<String>>,
    /// The variants without data that match arms name, by their enum, which may be in any file.
    pub(super) matched_variants: HashMap<String, Vec<String>>,
    /// Whether the code ever tells the two zeros apart.
    pub minds_zero_signs: bool,
    aliases: HashMap<String, Type>,
}

impl Declarations {
    pub fn of(file: &syn::File) -> Declarations {
        let mut walk = DeclarationWalk::default();
        // Items may be used before they are declared, so variables take a second pass.
        walk.visit_file(file);
        walk.reads_bodies = true;
        walk.visit_file(file);
        walk.found
    }

    pub(super) fn unaliased(&self, written: Type) -> Type {
        match self.aliases.get(&written.name) {
            Some(real) => Type {
                name: real.name.clone(),
                is_reference: real.is_reference || written.is_reference,
            },
            None => written,
        }
    }
}

#[derive(Default)]
struct DeclarationWalk {
    found: Declarations,
    reads_bodies: bool,
    /// The type of the enclosing `impl`.
    owner: String,
    /// Where a variable that is bound now would be visible.
    scope: Span,
}

impl DeclarationWalk {
    fn written(&self, written: &syn::Type) -> Type {
        let mut found = Type::written(written);
        if found.name == "Self" {
            found.name.clone_from(&self.owner);
        }
        found
    }

    fn within(&mut self, scope: Span, read: impl FnOnce(&mut DeclarationWalk)) {
        let outer = std::mem::replace(&mut self.scope, scope);
        read(self);
        self.scope = outer;
    }

    fn bind(&mut self, name: String, found: Option<Type>) {
        let variables = self.found.variables.entry(name).or_default();
        variables.push((self.scope, found));
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        if self.reads_bodies {
            self.bounds(&signature.generics, body.extent());
            self.within(body.extent(), |walk| walk.visit_signature(signature));
            return self.visit_block(body);
        }
        let result = match &signature.output {
            _ if signature.asyncness.is_some() => Type::named("Future"),
            syn::ReturnType::Default => Type::named("()"),
            syn::ReturnType::Type(_, written) => self.written(written),
        };
        let results = self.found.results.entry(signature.ident.to_string());
        results.or_default().push((self.owner.clone(), result));
    }

    fn bounds(&mut self, generics: &syn::Generics, scope: Span) {
        let inline = (generics.type_params()).map(|it| (it.ident.to_string(), &it.bounds));
        let clauses = generics.where_clause.iter().flat_map(|it| &it.predicates);
        let clauses = clauses.filter_map(|clause| match clause {
            syn::WherePredicate::Type(it) => Some((Type::written(&it.bounded_ty).name, &it.bounds)),
            _ => None,
        });
        let is_float = |name: String| name == "Real" || name.contains("Float");
        for (name, bounds) in inline.chain(clauses) {
            if bounds
                .iter()
                .filter_map(trait_path)
                .map(last_name)
                .any(is_float)
            {
                self.found.float_parameters.push((name, scope));
            }
        }
    }

    /// Binds a pattern's names. The value tells the type of a lone name.
    fn bind_to(&mut self, pattern: &Pat, value: Option<&Expr>) {
        match (pattern, value) {
            (Pat::Ident(name), Some(value)) => {
                self.bind(name.ident.to_string(), self.found.type_of(value));
            }
            _ => self.visit_pat(pattern),
        }
    }
}

impl Visit<'_> for DeclarationWalk {
    fn visit_item_struct(&mut self, node: &syn::ItemStruct) {
        for (index, field) in node.fields.iter().enumerate() {
            let name = (field.ident.as_ref()).map_or(index.to_string(), ToString::to_string);
            let declared = (node.ident.to_string(), Type::written(&field.ty));
            self.found.fields.entry(name).or_default().push(declared);
        }
    }

    fn visit_item_enum(&mut self, node: &syn::ItemEnum) {
        if node.variants.iter().all(|it| it.fields.is_empty()) {
            let names = node.variants.iter().map(|it| it.ident.to_string());
            (self.found.plain_enums).insert(node.ident.to_string(), names.collect());
        }
    }

    fn visit_item_type(&mut self, node: &syn::ItemType) {
        (self.found.aliases).insert(node.ident.to_string(), Type::written(&node.ty));
    }

    fn visit_item_const(&mut self, node: &syn::ItemConst) {
        let constant = (Span::new(0, usize::MAX), Some(Type::written(&node.ty)));
        (self.found.variables).insert(node.ident.to_string(), vec![constant]);
    }

    fn visit_item_impl(&mut self, node: &syn::ItemImpl) {
        self.bounds(&node.generics, bytes(node.brace_token.span.join()));
        let outer = std::mem::replace(&mut self.owner, Type::written(&node.self_ty).name);
        node.items.iter().for_each(|it| self.visit_impl_item(it));
        self.owner = outer;
    }

    fn visit_item_fn(&mut self, node: &syn::ItemFn) {
        self.function(&node.sig, &node.block);
    }

    fn visit_impl_item_fn(&mut self, node: &syn::ImplItemFn) {
        self.function(&node.sig, &node.block);
    }

    fn visit_trait_item_fn(&mut self, node: &syn::TraitItemFn) {
        if let Some(body) = &node.default {
            self.function(&node.sig, body);
        }
    }

    fn visit_receiver(&mut self, node: &syn::Receiver) {
        let receiver = Type {
            name: self.owner.clone(),
            is_reference: !matches!(node.kind, syn::ReceiverKind::Value),
        };
        self.bind("self".into(), Some(receiver));
    }

    fn visit_pat_type(&mut self, node: &syn::PatType) {
        match &*node.pat {
            Pat::Ident(name) => self.bind(name.ident.to_string(), Some(self.written(&node.ty))),
            other => self.visit_pat(other),
        }
    }

    fn visit_pat_ident(&mut self, node: &syn::PatIdent) {
        self.bind(node.ident.to_string(), None);
    }

    fn visit_pat(&mut self, node: &Pat) {
        if let Pat::Path(variant) = node
            && let Some(owner) = owner_name(&variant.path)
        {
            let variants = self.found.matched_variants.entry(owner);
            let (variants, name) = (variants.or_default(), last_name(&variant.path));
            if !variants.contains(&name) {
                variants.push(name);
            }
        }
        visit::visit_pat(self, node);
    }

    fn visit_expr(&mut self, node: &Expr) {
        let signs = "is_sign_negative is_sign_positive copysign neg_zero";
        self.found.minds_zero_signs |= is_negative_zero(node)
            || callee(node).is_some_and(|name| signs.split(' ').any(|sign| name == sign));
        visit::visit_expr(self, node);
    }

    fn visit_block(&mut self, node: &syn::Block) {
        self.within(node.extent(), |walk| visit::visit_block(walk, node));
    }

    fn visit_local(&mut self, node: &syn::Local) {
        node.init.iter().for_each(|it| self.visit_local_init(it));
        let after = Span::new(bytes(node.semi_token.span).end, self.scope.end);
        let value = node.init.as_ref().map(|init| &*init.expr);
        self.within(after, |walk| walk.bind_to(&node.pat, value));
    }

    fn visit_arm(&mut self, node: &syn::Arm) {
        self.within(node.extent(), |it| visit::visit_arm(it, node));
    }

    fn visit_expr_closure(&mut self, node: &syn::ExprClosure) {
        let closure = bytes(node.inputs_begin.span).join(node.body.extent());
        self.within(closure, |it| visit::visit_expr_closure(it, node));
    }

    fn visit_expr_for_loop(&mut self, node: &syn::ExprForLoop) {
        self.within(node.body.extent(), |it| {
            visit::visit_expr_for_loop(it, node)
        });
    }

    fn visit_expr_if(&mut self, node: &syn::ExprIf) {
        self.within(node.then_branch.extent(), |it| {
            visit::visit_expr_if(it, node)
        });
    }

    fn visit_expr_while(&mut self, node: &syn::ExprWhile) {
        self.within(node.body.extent(), |it| visit::visit_expr_while(it, node));
    }
}
