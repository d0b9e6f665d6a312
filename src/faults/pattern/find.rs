//! Matches code against a `find`.

use super::skeleton::{Branch, Kind, Skeleton, Word};
use super::syntax::{Code, Mistake, hole};
use crate::model::Span;
use crate::syntax::{last_name, path_ends_with};
use std::mem::{Discriminant, discriminant};
use syn::{BinOp, Expr, Stmt};

/// An expression or one statement, with holes.
#[derive(Clone, Debug)]
pub struct Find {
    head: Head,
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
enum Head {
    Method(String, usize),
    Function(String, usize),
    Macro(String),
    Path(String),
    Operator(Discriminant<BinOp>),
    Expression(Discriminant<Expr>),
    Statement(Discriminant<Stmt>),
}

impl Find {
    pub fn parse(text: &str) -> Result<Find, Mistake> {
        let whole = Span::new(0, text.len());
        let code = Code::parse(text)?;
        let head = match &code {
            Code::Expression(expression) => Head::of(expression),
            Code::Statements(statements) => match &statements[..] {
                [Stmt::Expr(expression, _)] => Head::of(expression),
                [Stmt::Macro(statement)] => Head::Macro(last_name(&statement.mac.path)),
                [statement @ Stmt::Local(_)] => Head::Statement(discriminant(statement)),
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
        if self.is_statement || !self.head.fits(expression) {
            return None;
        }
        self.compare(&Skeleton::of_expression(expression).tokens)
    }

    pub fn in_statement(&self, statement: &Stmt) -> Option<Match> {
        let fits = match (statement, &self.head) {
            (Stmt::Expr(expression, _), head) => self.is_statement && head.fits(expression),
            (Stmt::Macro(statement), Head::Macro(name)) => is_named(&statement.mac.path, name),
            (_, Head::Statement(kind)) => discriminant(statement) == *kind,
            _ => false,
        };
        match statement {
            _ if !fits => None,
            // syn has no expression inside `name!(..);`, so no walk would offer one.
            Stmt::Macro(statement) if !self.is_statement => {
                self.in_expression(&Expr::Macro(syn::ExprMacro {
                    attrs: Vec::new(),
                    mac: statement.mac.clone(),
                }))
            }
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
    let fills_them = |node: &Branch| node.kind == Kind::Expression && node.end == end - 1;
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
        match expression {
            Expr::MethodCall(call) => Head::Method(call.method.to_string(), call.args.len()),
            Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                let name = last_name(&function.path);
                match hole(&name) {
                    Some(_) => Head::Expression(discriminant(expression)),
                    None => Head::Function(name, call.args.len()),
                }
            }
            Expr::Macro(call) => Head::Macro(last_name(&call.mac.path)),
            Expr::Path(name) => Head::Path(last_name(&name.path)),
            Expr::Binary(binary) => Head::Operator(discriminant(&binary.op)),
            _ => Head::Expression(discriminant(expression)),
        }
    }

    fn fits(&self, expression: &Expr) -> bool {
        match (self, expression) {
            (Head::Method(name, arity), Expr::MethodCall(call)) => {
                call.args.len() == *arity && (call.method == name || hole(name).is_some())
            }
            (Head::Function(name, arity), Expr::Call(call)) => {
                call.args.len() == *arity
                    && matches!(&*call.func, Expr::Path(function) if is_named(&function.path, name))
            }
            (Head::Macro(name), Expr::Macro(call)) => is_named(&call.mac.path, name),
            (Head::Path(name), Expr::Path(it)) => is_named(&it.path, name),
            (Head::Operator(operator), Expr::Binary(it)) => discriminant(&it.op) == *operator,
            (Head::Expression(kind), _) => discriminant(expression) == *kind,
            _ => false,
        }
    }
}

fn is_named(path: &syn::Path, name: &str) -> bool {
    hole(name).is_some() || path_ends_with(path, name)
}
