//! Named filters: code whose faults would only waste a reader's time.
//!
//! Such faults are still listed, as `excluded`, with the filter's reason.

use super::operators::{BOUND, BRANCH, CLASSIC, IGNORED_AGGREGATION};
use super::site::{Node, Site};
use crate::syntax::{KnownMacro, Piece, callee, last_ident};
use syn::{Expr, Stmt};

/// An array with more entries than this is data, not logic.
const LARGE_TABLE: usize = 16;
/// A match that only picks a plain value is data too, once it has more arms than this.
const LARGE_LOOKUP: usize = 6;

pub const NO_OP: &str = "no-op: the replacement is the code that is already there";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Logging,
    /// `with_capacity`, which cargo-mutants leaves out too.
    InitialCapacity,
    CapacityHint,
    DebugAssertion,
    Table,
    Lookup,
    SkippedCall,
}

impl Filter {
    pub fn reason(self) -> &'static str {
        match self {
            Filter::Logging => "logging: it changes only what is logged",
            Filter::InitialCapacity | Filter::CapacityHint => {
                "capacity hint: it changes only how much memory is set aside"
            }
            Filter::DebugAssertion => "debug assertion: it changes a check, not the behaviour",
            Filter::Table => "table: it is one literal in a large array",
            Filter::Lookup => "lookup table: it is one row of a long match that only picks a value",
            Filter::SkippedCall => "skip_calls: the config names this call",
        }
    }

    /// No filter leaves out a fault that cargo-mutants runs.
    pub fn covers(self, site: &Site, family: &str) -> bool {
        match self {
            Filter::InitialCapacity | Filter::SkippedCall => true,
            Filter::Table => family == BOUND,
            Filter::Lookup => family == IGNORED_AGGREGATION || family == BRANCH,
            Filter::Logging | Filter::CapacityHint | Filter::DebugAssertion => {
                family != CLASSIC || site.scope.in_macro
            }
        }
    }
}

/// The filter that holds for a node and everything in it.
pub fn around(site: &Site, node: Node) -> Option<Filter> {
    match node {
        Node::Macro(call) if !is_used_as_value(site) => of_macro(call),
        Node::Stmt(Stmt::Macro(statement)) => of_macro(&statement.mac),
        Node::Stmt(Stmt::Expr(expr, _)) => of_call(site, expr).or_else(|| of_branch(expr)),
        Node::Expr(Expr::Array(array)) => is_table(array).then_some(Filter::Table),
        Node::Expr(Expr::Match(choice)) => is_lookup(choice).then_some(Filter::Lookup),
        Node::Expr(expr) => of_call(site, expr).or_else(|| of_branch(expr)),
        _ => None,
    }
}

/// A macro whose value is used is no logger, whatever its name: `Err(error!(..))`.
fn is_used_as_value(site: &Site) -> bool {
    matches!(
        site.parents[..],
        [
            ..,
            Node::Expr(_) | Node::Field(_) | Node::Stmt(Stmt::Local(_)),
            Node::Expr(_)
        ]
    )
}

fn of_macro(call: &syn::Macro) -> Option<Filter> {
    match KnownMacro::of(call)? {
        KnownMacro::Log => Some(Filter::Logging),
        KnownMacro::DebugAssert => Some(Filter::DebugAssertion),
        _ => None,
    }
}

fn of_call(site: &Site, expr: &Expr) -> Option<Filter> {
    let name = callee(expr)?;
    if site.config.skip_calls.iter().any(|skipped| name == skipped) {
        return Some(Filter::SkippedCall);
    }
    let is_hint = match name.to_string().as_str() {
        "with_capacity" if site.config.skip_calls_defaults == Some(false) => false,
        "with_capacity" => return Some(Filter::InitialCapacity),
        "shrink_to_fit" | "with_capacity_and_hasher" => true,
        "reserve" | "reserve_exact" => reserves_memory(site, expr),
        _ => false,
    };
    (is_hint && !is_about_capacity(site)).then_some(Filter::CapacityHint)
}

/// Seats and stock are reserved too, and a collection may rely on its own reservation.
fn reserves_memory(site: &Site, expr: &Expr) -> bool {
    let Expr::MethodCall(call) = expr else {
        return false;
    };
    let is_size = |amount| {
        let words = ["len", "size", "cap", "hint", "additional"];
        words.iter().any(|word| site.text(amount).contains(word))
    };
    call.args.len() == 1 && is_size(&call.args[0]) && site.text(&call.receiver) != "self"
}

/// A collection's own `reserve` is judged by the capacity that it leaves.
fn is_about_capacity(site: &Site) -> bool {
    let (name, words) = (site.function_name(), ["reserve", "shrink", "capacity"]);
    words.iter().any(|word| name.contains(word))
}

/// An `if` that does nothing but log.
fn of_branch(expr: &Expr) -> Option<Filter> {
    let Expr::If(branch) = expr else { return None };
    let logs = |stmt: &Stmt| match stmt {
        Stmt::Macro(statement) => of_macro(&statement.mac) == Some(Filter::Logging),
        _ => false,
    };
    let statements = &branch.then_branch.stmts;
    let only_logs = !statements.is_empty() && statements.iter().all(logs);
    (only_logs && branch.else_branch.is_none() && has_no_effect(&branch.cond))
        .then_some(Filter::Logging)
}

/// Whether a condition plainly has no effect of its own.
fn has_no_effect(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Field(field) => has_no_effect(&field.base),
        Expr::Paren(inner) => has_no_effect(&inner.expr),
        Expr::Unary(unary) => has_no_effect(&unary.expr),
        Expr::Binary(binary) => has_no_effect(&binary.right) && has_no_effect(&binary.left),
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            (name == "len" || name.starts_with("is_")) && has_no_effect(&call.receiver)
        }
        Expr::Macro(call) => last_ident(&call.mac.path)
            .is_some_and(|name| name == "log_enabled" || name == "enabled" || name == "cfg"),
        _ => false,
    }
}

fn is_table(array: &syn::ExprArray) -> bool {
    fn entries(expr: &Expr) -> usize {
        match expr {
            Expr::Array(row) => row.elems.iter().map(entries).sum(),
            Expr::Tuple(row) => row.elems.iter().map(entries).sum(),
            _ => 1,
        }
    }
    array.elems.iter().map(entries).sum::<usize>() > LARGE_TABLE
}

/// Whether a macro that stands as an item is given data.
pub fn is_table_of(code: &[Piece]) -> bool {
    code.iter()
        .filter(|it| matches!(it, Piece::Expression(_)))
        .count()
        > LARGE_TABLE
}

fn is_lookup(choice: &syn::ExprMatch) -> bool {
    fn is_value(expr: &Expr) -> bool {
        let is_variant = |name: &syn::Ident| name.to_string().starts_with(char::is_uppercase);
        match expr {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => is_value(expr),
            Expr::Tuple(row) => row.elems.iter().all(is_value),
            Expr::Array(row) => row.elems.iter().all(is_value),
            Expr::Call(call) => {
                callee(expr).is_some_and(is_variant) && call.args.iter().all(is_value)
            }
            Expr::MethodCall(call) => {
                call.args.is_empty() && matches!(*call.receiver, Expr::Lit(_))
            }
            _ => false,
        }
    }
    let is_row = |arm: &syn::Arm| {
        !matches!(arm.pat, syn::Pat::Guard(_))
            && (is_value(&arm.body) || matches!(arm.pat, syn::Pat::Wild(_)))
    };
    choice.arms.len() > LARGE_LOOKUP
        && has_no_effect(&choice.expr)
        && choice.arms.iter().all(is_row)
}
