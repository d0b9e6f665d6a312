//! Matches code against a `find`.

use super::skeleton::{Kind, Skeleton, Subtree, Word};
use super::syntax::{Code, Mistake, hole};
use crate::model::Span;
use crate::syntax::{callee, last_ident};
use std::mem::{Discriminant, discriminant};
use syn::{BinOp, Expr, Stmt};

/// An expression or one statement, with holes.
#[derive(Clone, Debug)]
pub struct Find {
    /// A `let` has none.
    head: Option<Head>,
    pub(super) skeleton: Skeleton,
    pub(super) is_statement: bool,
}

/// Where a `find` matched. Spans are bytes of the text that syn parsed.
#[derive(Debug)]
pub struct Match {
    /// Without the attributes before it.
    pub span: Span,
    pub(super) holes: Vec<Filled>,
}

#[derive(Debug)]
pub(super) struct Filled {
    pub name: String,
    /// Without the parentheses around an expression.
    pub span: Span,
    /// `None` for a name, such as that of a method or a field.
    pub kind: Option<Kind>,
}

/// What can be compared at the root without looking at any token, which rules out nearly every node.
#[derive(Clone, Debug)]
struct Head {
    kind: Discriminant<Expr>,
    operator: Option<Discriminant<BinOp>>,
    /// Of the method, function, macro or path, unless a hole stands there.
    name: Option<String>,
}

impl Find {
    pub fn parse(text: &str) -> Result<Find, Mistake> {
        let whole = Span::new(0, text.len());
        let code = Code::parse(text)?;
        let head = match &code {
            Code::Expression(expression) => Some(Head::of(expression)),
            Code::Statements(statements) => match &statements[..] {
                [Stmt::Expr(expression, _)] => Some(Head::of(expression)),
                [Stmt::Macro(statement)] => Some(Head::of(&as_expression(statement))),
                [Stmt::Local(_)] => None,
                _ => {
                    let help = "for an item or a run of statements, write a `[[fault]]`";
                    let message = "is not one expression or one statement";
                    return Err(Mistake::new(message, whole, help));
                }
            },
        };
        let skeleton = code.skeleton();
        if (skeleton.tokens.iter()).all(|token| hole(&token.text).is_some() || token.text == ";") {
            let help = "put some code around it, such as `$a.checked_add($b)`";
            let message = "is a bare hole, which would match everything";
            return Err(Mistake::new(message, whole, help));
        }
        Ok(Find {
            head,
            skeleton,
            is_statement: matches!(code, Code::Statements(_)),
        })
    }

    pub fn in_expression(&self, expression: &Expr) -> Option<Match> {
        if self.is_statement || !self.head.as_ref()?.fits(expression) {
            return None;
        }
        self.compare(&Skeleton::of_expression(expression).tokens)
    }

    pub fn in_statement(&self, statement: &Stmt) -> Option<Match> {
        let fits = match (statement, &self.head) {
            (Stmt::Macro(call), Some(head)) => head.fits(&as_expression(call)),
            (Stmt::Expr(expression, _), Some(head)) => self.is_statement && head.fits(expression),
            (Stmt::Local(_), None) => true,
            _ => false,
        };
        match statement {
            _ if !fits => None,
            Stmt::Macro(call) if !self.is_statement => self.in_expression(&as_expression(call)),
            _ => self.compare(&Skeleton::of_statements(std::slice::from_ref(statement)).tokens),
        }
    }

    fn compare(&self, code: &[Word]) -> Option<Match> {
        let mut filled: Vec<(&str, Option<Kind>, &[Word])> = Vec::new();
        let mut at = 0;
        for (index, wanted) in self.skeleton.tokens.iter().enumerate() {
            let token = code.get(at)?;
            let Some(name) = hole(&wanted.text) else {
                if wanted.text != token.text || wanted.starts.len() != token.starts.len() {
                    return None;
                }
                at += 1;
                continue;
            };
            let (kind, end) = extent(wanted, index, token, at)?;
            let tokens = without_parentheses(code, at, end);
            let differs = |earlier: &[Word]| !texts(earlier).eq(texts(tokens));
            if filled.iter().any(|it| it.0 == name && differs(it.2)) {
                return None;
            }
            filled.push((name, kind, tokens));
            at = end;
        }
        let holes = filled.into_iter().map(|(name, kind, tokens)| Filled {
            name: name.to_owned(),
            span: span_of(tokens),
            kind,
        });
        (at == code.len()).then(|| Match {
            span: span_of(code),
            holes: holes.collect(),
        })
    }
}

/// What the hole at `index` stands for at `at`: the node that is as deep in the code as the hole is in the pattern.
fn extent(hole: &Word, index: usize, token: &Word, at: usize) -> Option<(Option<Kind>, usize)> {
    let Some(depth) = hole.starts.iter().position(|node| node.end == index + 1) else {
        let is_name = (token.text).starts_with(|it: char| it.is_alphanumeric() || it == '_');
        return (is_name && hole.starts.len() == token.starts.len()).then_some((None, at + 1));
    };
    let node = token.starts.get(depth)?;
    (node.kind == hole.starts[depth].kind).then_some((Some(node.kind), node.end))
}

fn without_parentheses(code: &[Word], start: usize, end: usize) -> &[Word] {
    let fills_them = |node: &Subtree| node.kind == Kind::Expression && node.end == end - 1;
    if code[start].text == "(" && code[start + 1].starts.iter().any(fills_them) {
        return without_parentheses(code, start + 1, end - 1);
    }
    &code[start..end]
}

fn texts(tokens: &[Word]) -> impl Iterator<Item = &str> {
    tokens.iter().map(|token| token.text.as_str())
}

fn span_of(tokens: &[Word]) -> Span {
    tokens[0].span.join(tokens[tokens.len() - 1].span)
}

impl Head {
    fn of(expression: &Expr) -> Head {
        let name = name_of(expression).map(ToString::to_string);
        Head {
            kind: discriminant(expression),
            operator: operator_of(expression),
            name: name.filter(|name| hole(name).is_none()),
        }
    }

    fn fits(&self, expression: &Expr) -> bool {
        let has_name = |name: &String| name_of(expression).is_some_and(|it| it == name);
        discriminant(expression) == self.kind
            && operator_of(expression) == self.operator
            && self.name.as_ref().is_none_or(has_name)
    }
}

fn name_of(expression: &Expr) -> Option<&syn::Ident> {
    match expression {
        Expr::Macro(call) => last_ident(&call.mac.path),
        Expr::Path(name) => last_ident(&name.path),
        _ => callee(expression),
    }
}

fn operator_of(expression: &Expr) -> Option<Discriminant<BinOp>> {
    match expression {
        Expr::Binary(binary) => Some(discriminant(&binary.op)),
        _ => None,
    }
}

/// syn has no expression inside `name!(..);`, so no walk would offer one.
fn as_expression(statement: &syn::StmtMacro) -> Expr {
    let (attrs, mac) = (Vec::new(), statement.mac.clone());
    Expr::Macro(syn::ExprMacro { attrs, mac })
}
