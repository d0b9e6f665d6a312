//! A test of the user's as a grammar: its literals vary, its statements may go, and its assertions only look.

use super::draft::{Draft, Origin};
use super::literals::Literals;
use crate::model::{SourceFile, Span, words};
use crate::suggest::api::TestFunction;
use crate::suggest::grammar::{Kind, Look, Shape};
use crate::syntax::macros::argument_list;
use crate::syntax::{Attributes, bytes, callee, last_name, span_of, tokens, unparenthesised};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{BinOp, Expr, Pat, Stmt};

/// A longer test would take much of the build, and give a suggestion that nobody reads.
const MAX_SHAPES: usize = 700;

struct Reader<'t> {
    literals: Literals<'t>,
    /// Each with whether it is `mut`. The items that the test declares are among them.
    locals: Vec<(String, bool)>,
    steps: Vec<Shape>,
    /// The asserted expressions that need nothing else of the test.
    apart: Vec<Shape>,
}

/// The test as a whole, and each of its assertions that stands alone.
pub fn drafts(file: &SourceFile, test: &TestFunction, goes_outside: bool) -> Vec<Draft> {
    let (text, syntax) = (&file.text, &test.syntax);
    let attributes = Attributes::of(&syntax.attrs);
    if attributes.has("should_panic") || attributes.has("ignore") || !syntax.sig.inputs.is_empty() {
        return Vec::new();
    }
    let source = |span| &text[bytes(span).moved(text.code_start())];
    let kept = syntax.attrs.iter().filter(|it| !it.path().is_ident("doc"));
    let head = String::from_iter(kept.map(|it| format!("{}\n", source(it.span()))));
    let head = head + syntax.sig.asyncness.map_or("fn ", |_| "async fn ");
    let result = match &syntax.sig.output {
        syn::ReturnType::Type(_, ty) => format!("-> {}", &text[span_of(text, &**ty)]),
        syn::ReturnType::Default => String::new(),
    };
    let mut reader = Reader {
        literals: Literals {
            text,
            keeps_strings: goes_outside,
        },
        locals: Vec::new(),
        steps: Vec::new(),
        apart: Vec::new(),
    };
    // An assertion may need a trait that the test imports.
    let may_split = result.is_empty()
        && !syntax
            .block
            .stmts
            .iter()
            .any(|it| matches!(it, Stmt::Item(_)));
    for (number, statement) in (1..).zip(&syntax.block.stmts) {
        match !result.is_empty() && number == syntax.block.stmts.len() {
            true => reader
                .steps
                .push(Shape::text(&text[span_of(text, statement)])),
            false => reader.statement(statement, may_split),
        }
    }
    let draft = |shape, origin| Draft {
        head: head.clone(),
        result: result.clone(),
        is_async: syntax.sig.asyncness.is_some(),
        origin,
        ..Draft::plain(test.module, shape)
    };
    let origin = Origin {
        name: syntax.sig.ident.to_string(),
        span: test.span,
        name_span: span_of(text, &syntax.sig.ident),
    };
    let mut all = Vec::from_iter(reader.apart.into_iter().map(|it| draft(it, None)));
    all.push(draft(Shape::all(reader.steps), Some(origin)));
    all.retain(|it| it.shape.shows_anything() && it.shape.each().count() <= MAX_SHAPES);
    all
}

impl Reader<'_> {
    fn statement(&mut self, statement: &Stmt, may_split: bool) {
        let span = span_of(self.literals.text, statement);
        let look = |shape, acts, anchor| Shape::new(Kind::Look(Look { acts, anchor }), vec![shape]);
        let after = Some(Span::at(span.end));
        let code = &self.literals.text[span];
        let is_changed = |it: &&(String, bool)| it.1 && words(code).any(|word| word == it.0);
        let mut shown =
            Vec::from_iter(self.locals.iter().filter(is_changed).map(|it| it.0.clone()));
        let whole = || self.literals.of_statement(statement).within("", "\n");
        if let Some(asserted) = asserted(statement) {
            for expr in &asserted {
                let code = &self.literals.text[span_of(self.literals.text, expr)];
                let is_own = tokens(code).any(|word| self.locals.iter().any(|it| it.0 == word));
                let shape = self.literals.of_expr(expr);
                match (is_own, calls_a_function(code)) {
                    (false, true) if may_split => self.apart.push(look(shape, true, None)),
                    (_, true) => self.steps.push(look(shape, true, None).optional()),
                    (true, false) => self.steps.push(look(shape, false, after)),
                    (false, false) => {}
                }
            }
        } else if let Some(expr) = dropped(statement) {
            self.steps
                .push(look(self.literals.of_expr(expr), true, Some(span)).optional());
        } else if let Stmt::Local(local) = statement {
            self.steps.push(whole());
            let mut bindings = Bindings(Vec::new());
            bindings.visit_pat(&local.pat);
            shown.extend(bindings.0.iter().map(|it| it.0.clone()));
            self.locals.extend(bindings.0);
        } else if let Stmt::Item(_) = statement {
            self.steps.push(whole());
            self.locals
                .extend(words(code).map(|it| (it.to_owned(), false)));
        } else {
            // The last one may lack its semicolon.
            let end = if code.ends_with([';', '}']) { "" } else { ";" };
            let shape = self
                .literals
                .of_statement(statement)
                .within("", &format!("{end}\n"));
            self.steps.push(shape.optional());
        }
        shown.retain(|it| !it.starts_with('_'));
        shown.dedup();
        self.steps.extend(
            shown
                .into_iter()
                .map(|it| look(Shape::text(it), false, after)),
        );
    }
}

/// The values that an assertion is about. `None` for any other statement.
fn asserted(statement: &Stmt) -> Option<Vec<Expr>> {
    let call = match statement {
        Stmt::Macro(it) => &it.mac,
        Stmt::Expr(Expr::Macro(it), _) => &it.mac,
        _ => return None,
    };
    let name = Some(last_name(&call.path)).filter(|it| it.contains("assert"))?;
    let most = if name.ends_with("assert") || name.contains("matches") {
        1
    } else {
        2
    };
    let arguments = call.parse_body_with(argument_list).unwrap_or_default();
    Some(arguments.iter().take(most).flat_map(operands).collect())
}

/// `x.is_ok()` is about `x`, and `a < b` about both.
fn operands(expr: &Expr) -> Vec<Expr> {
    match unparenthesised(expr) {
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Not(_)) => operands(&it.expr),
        Expr::Reference(it) => operands(&it.expr),
        Expr::Binary(it) if is_a_condition(it.op) => {
            [operands(&it.left), operands(&it.right)].concat()
        }
        Expr::MethodCall(it)
            if ["is_ok", "is_err", "is_some", "is_none"]
                .iter()
                .any(|name| it.method == name) =>
        {
            operands(&it.receiver)
        }
        Expr::Macro(it) if it.mac.path.is_ident("matches") => {
            let first = |input: syn::parse::ParseStream| {
                Ok((input.parse()?, input.parse::<proc_macro2::TokenStream>()?).0)
            };
            Vec::from_iter(it.mac.parse_body_with(first))
        }
        // Such a one is what was expected, and often has no type by itself.
        Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) => Vec::new(),
        call @ Expr::Call(_)
            if callee(call).is_some_and(|it| it.to_string().starts_with(char::is_uppercase)) =>
        {
            Vec::new()
        }
        Expr::Macro(it) if it.mac.path.is_ident("vec") => Vec::new(),
        other => vec![other.clone()],
    }
}

fn is_a_condition(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) | And(_) | Or(_)
    )
}

/// A call whose result nothing gets.
fn dropped(statement: &Stmt) -> Option<&Expr> {
    let expr = match statement {
        Stmt::Expr(expr, _) => expr,
        Stmt::Local(it) if matches!(it.pat, Pat::Wild(_)) => &it.init.as_ref()?.expr,
        _ => return None,
    };
    matches!(
        expr,
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_)
    )
    .then_some(expr)
}

/// A constructor such as `Some(1)` is none.
fn calls_a_function(code: &str) -> bool {
    let all = Vec::from_iter(tokens(code));
    all.windows(2)
        .any(|it| it[1] == "(" && (it[0] == ">" || it[0].starts_with(char::is_lowercase)))
}

pub struct Bindings(pub Vec<(String, bool)>);

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, it: &syn::PatIdent) {
        let name = it.ident.to_string();
        if !name.starts_with(char::is_uppercase) {
            self.0.push((name, it.mutability.is_some()));
        }
    }
}
