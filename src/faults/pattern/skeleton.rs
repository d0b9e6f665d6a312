//! Code as a flat row of tokens, each of which knows the syntax nodes that start at it.
//!
//! Two pieces of code have the same tree if they have the same tokens and the same starts. A skeleton
//! is plain data, so a pattern can be parsed once and shared between threads.

use crate::model::Span;
use crate::syntax::bytes;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt, Token};

#[derive(Clone, Debug, Default)]
pub(super) struct Skeleton {
    /// Without attributes, and without the commas that a formatter adds or removes.
    pub tokens: Vec<Word>,
}

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub text: String,
    /// Bytes of the text that syn parsed.
    pub span: Span,
    /// Outermost first.
    pub starts: Vec<Subtree>,
}

/// A syntax node that a hole can stand for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subtree {
    pub kind: Kind,
    /// The index after its last token.
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Expression,
    /// All that is between a block's braces.
    Statements,
    Pattern,
    Type,
}

impl Skeleton {
    pub fn of_expression(expression: &Expr) -> Skeleton {
        let mut nodes = Nodes::default();
        nodes.visit_expr(expression);
        nodes.skeleton(expression.to_token_stream())
    }

    pub fn of_statements(statements: &[Stmt]) -> Skeleton {
        let mut nodes = Nodes::default();
        statements.iter().for_each(|it| nodes.visit_stmt(it));
        nodes.skeleton(quote::quote!(#(#statements)*))
    }

    /// Every token of some code, with no nodes.
    pub fn of_text(text: &str) -> Skeleton {
        let nodes = Nodes {
            keeps_commas: true,
            ..Nodes::default()
        };
        nodes.skeleton(text.parse().unwrap_or_default())
    }

    pub fn reads_as(&self, other: &Skeleton) -> bool {
        let (ours, theirs) = (self.tokens.iter(), other.tokens.iter());
        ours.map(|it| &it.text).eq(theirs.map(|it| &it.text))
    }

    /// From the first token to the last.
    pub fn span(&self) -> Option<Span> {
        Some(self.tokens.first()?.span.join(self.tokens.last()?.span))
    }

    /// The tokens after a node, if exactly these bytes are one.
    pub fn after_node(&self, span: Span) -> Option<&[Word]> {
        let first = self.tokens.iter().find(|it| it.span.start == span.start)?;
        let ends_there = |node: &&Subtree| self.tokens[node.end - 1].span.end == span.end;
        Some(&self.tokens[first.starts.iter().find(ends_there)?.end..])
    }
}

#[derive(Default)]
struct Nodes {
    /// Outer before inner.
    found: Vec<(Kind, Span)>,
    /// The comma of `(a,)`, which is the only trailing one that means something.
    tuple_commas: Vec<Span>,
    /// Attributes, and the commas after match arms.
    ignored: Vec<Span>,
    keeps_commas: bool,
}

impl Nodes {
    fn skeleton(self, stream: TokenStream) -> Skeleton {
        let mut tokens = Vec::new();
        self.flatten(stream, &mut tokens);
        for &(kind, span) in &self.found {
            let start = tokens.partition_point(|token| token.span.start < span.start);
            let end = tokens.partition_point(|token| token.span.start < span.end);
            if start < end {
                tokens[start].starts.push(Subtree { kind, end });
            }
        }
        Skeleton { tokens }
    }

    fn flatten(&self, stream: TokenStream, tokens: &mut Vec<Word>) {
        let word = |text: String, span| Word {
            text,
            span: bytes(span),
            starts: Vec::new(),
        };
        for tree in stream {
            let span = bytes(tree.span());
            if self.ignored.iter().any(|ignored| ignored.encloses(span)) {
                continue;
            }
            let TokenTree::Group(group) = tree else {
                tokens.push(word(tree.to_string(), tree.span()));
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::Bracket => ("[", "]"),
            };
            tokens.push(word(open.into(), group.span_open()));
            self.flatten(group.stream(), tokens);
            if !self.keeps_commas {
                tokens.pop_if(|last| last.text == "," && !self.tuple_commas.contains(&last.span));
            }
            tokens.push(word(close.into(), group.span_close()));
        }
    }

    /// Most macros take expressions with `,` or `;` between them. The rest stays tokens.
    fn visit_macro_arguments(&mut self, input: ParseStream) -> syn::Result<()> {
        loop {
            self.visit_expr(&input.parse()?);
            if input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<Token![;]>()?;
            }
        }
    }
}

impl Visit<'_> for Nodes {
    fn visit_expr(&mut self, node: &Expr) {
        self.found.push((Kind::Expression, bytes(node.span())));
        if let Expr::Tuple(tuple) = node
            && tuple.elems.len() == 1
        {
            let commas = tuple.elems.pairs().filter_map(|it| it.punct().copied());
            self.tuple_commas.extend(commas.map(|it| bytes(it.span)));
        }
        visit::visit_expr(self, node);
    }

    fn visit_block(&mut self, node: &syn::Block) {
        let braces = bytes(node.brace_token.span.join());
        let inside = braces.inside();
        self.found.push((Kind::Statements, inside));
        visit::visit_block(self, node);
    }

    fn visit_pat(&mut self, node: &syn::Pat) {
        self.found.push((Kind::Pattern, bytes(node.span())));
        visit::visit_pat(self, node);
    }

    fn visit_type(&mut self, node: &syn::Type) {
        self.found.push((Kind::Type, bytes(node.span())));
        visit::visit_type(self, node);
    }

    fn visit_arm(&mut self, node: &syn::Arm) {
        self.ignored.extend(node.comma.map(|it| bytes(it.span)));
        visit::visit_arm(self, node);
    }

    fn visit_attribute(&mut self, node: &syn::Attribute) {
        self.ignored.push(bytes(node.span()));
    }

    fn visit_macro(&mut self, node: &syn::Macro) {
        // The error only says where the expressions end.
        let _ = node.parse_body_with(|input: ParseStream| self.visit_macro_arguments(input));
    }
}
