//! Why a fault would be likely noise, should it survive. A label never changes a verdict.

mod applications;
mod operators;

use super::integers;
use super::site::{Condition, Node, Site};
use crate::model::{Form, Span};
use crate::syntax::{callee, path_ends_with, tokens, unparenthesised};
use syn::{BinOp, Expr, Stmt};

/// How many of the conditions around a fault are looked at.
const NEAREST: usize = 8;

pub fn noise<'a>(site: &Site<'a>, node: Node<'a>, form: &Form) -> Option<String> {
    let of_operator = match (node, form) {
        (Node::Expr(expr @ Expr::Binary(binary)), Form::Operator { to, .. }) => {
            operators::of_operator(site, expr, binary, to)
        }
        _ => None,
    };
    let other =
        || of_place(site, node, form).or_else(|| applications::of_applications(site, node, form));
    of_operator.or_else(|| other().map(str::to_owned))
}

fn of_place<'a>(site: &Site<'a>, node: Node<'a>, form: &Form) -> Option<&'static str> {
    if site.scope.implements.is_some_and(|name| name == "Debug") {
        return Some("it changes only `Debug` output");
    }
    if site.function_name() == "size_hint" {
        return Some("`size_hint` is only a hint");
    }
    let forced = match (node, form) {
        (Node::Expr(Expr::If(branch)), Form::Condition { value, .. }) => Some((branch, *value)),
        _ => None,
    };
    let skipped = forced.filter(|(_, value)| !value).map(|(branch, _)| branch);
    let mut statements = skipped.iter().flat_map(|branch| &branch.then_branch.stmts);
    let is_itself = matches!(node, Node::Stmt(stmt) if reports_failed_allocation(stmt));
    if is_itself || statements.any(reports_failed_allocation) {
        return Some("it matters only when an allocation fails");
    }
    if is_sized_by_pointer_width(site, node) {
        return Some("it may matter only for another pointer width");
    }
    let forced = forced.map(|(branch, _)| &*branch.cond);
    let nearest = site.conditions(node).take(NEAREST);
    let around = nearest.map(|it| match it {
        Condition::If(tested)
        | Condition::Else(tested)
        | Condition::While(tested)
        | Condition::Arm(tested, _) => tested,
    });
    let mut conditions = forced.into_iter().chain(around);
    let other_build = conditions.any(|condition| depends_on_build(site, condition));
    other_build.then_some("the branch depends on the platform or on a `cfg!`, not on the input")
}

fn reports_failed_allocation(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Expr(call, _) if callee(call).is_some_and(|name| name == "handle_alloc_error"))
}

/// It is in a constant that is worked out from the pointer width, or fills an array of such a length.
fn is_sized_by_pointer_width(site: &Site, node: Node) -> bool {
    let inner = site.parents.iter().skip(1).chain([&node]);
    site.parents
        .iter()
        .zip(inner)
        .any(|(&outer, &inner)| match [outer, inner] {
            [Node::Constant(_), Node::Expr(value)] => {
                mentions_pointer_width(site, site.span(value), 2)
            }
            [_, Node::Expr(Expr::Repeat(array))] => {
                mentions_pointer_width(site, site.span(&array.len), 2)
            }
            _ => false,
        })
}

/// Follows the file's constants `depth` steps.
fn mentions_pointer_width(site: &Site, span: Span, depth: u8) -> bool {
    let file = site.file;
    let through_constant = |name: &str| {
        let mut items = file.items.iter().filter(|item| !item.span.overlaps(span));
        site.constants.get(name).is_some()
            && items.any(|item| {
                item.path.last().is_some_and(|last| last == name)
                    && mentions_pointer_width(site, item.span, depth - 1)
            })
    };
    names_pointer_width(&file.text[span])
        || depth > 0 && tokens(&file.text[span]).any(through_constant)
}

fn names_pointer_width(code: &str) -> bool {
    let pointers = ["usize>", "isize>", "*", "NonNull<"];
    let mut measured = code.split("size_of::<").skip(1);
    code.contains("size::BITS") || measured.any(|ty| pointers.iter().any(|it| ty.starts_with(it)))
}

fn depends_on_build(site: &Site, condition: &Expr) -> bool {
    match unparenthesised(condition) {
        Expr::Macro(call) => path_ends_with(&call.mac.path, "cfg"),
        Expr::Unary(not) => depends_on_build(site, &not.expr),
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
            depends_on_build(site, &binary.right) && depends_on_build(site, &binary.left)
        }
        Expr::Binary(binary) => {
            integers::literal(&binary.right).is_some() && depends_on_build(site, &binary.left)
        }
        call @ Expr::Call(_) if callee(call).is_some_and(|name| name == "size_of") => {
            names_pointer_width(site.text(call))
        }
        name @ Expr::Path(_) => mentions_pointer_width(site, site.span(name), 1),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::faults::harness::faults;
    use crate::faults::operators::{CLASSIC, catalogue};

    fn label(code: &str, name: &str) -> Option<String> {
        let syntactic = catalogue().into_iter().skip_while(|it| it.name != CLASSIC);
        let mut faults = syntactic
            .flat_map(|it| it.operators)
            .flat_map(|operator| faults(operator, code));
        faults
            .find(|fault| fault.name.contains(name))
            .expect(name)
            .noise
    }

    #[test]
    fn likely_noise_is_labelled() {
        for (code, name, expected) in [
            (
                "if a != b { a > b }",
                "> with >=",
                "`a` and `b` are known to differ",
            ),
            (
                "if b == a || c { return; } a < b",
                "< with <=",
                "known to differ",
            ),
            (
                "if a == b { 0 } else if a < b { 1 }",
                "< with <=",
                "known to differ",
            ),
            (
                "match x { A(a) if a >= b => 0, A(a) if a < b => 1 }",
                "< with <=",
                "known to differ",
            ),
            ("if a > most { most = a; }", "> with >=", "either branch"),
            ("if a < b { a } else { b }", "< with <=", "either branch"),
            ("(a << 8) | b", "| with ^", "share no bits"),
            ("0x80 | (a & 0x3f)", "| with ^", "share no bits"),
            (
                "if p.is_null() { handle_alloc_error(l); }",
                "with false",
                "allocation",
            ),
            (
                "if p.is_null() { handle_alloc_error(l); }",
                "delete",
                "allocation",
            ),
            (
                "const W: usize = size_of::<*const u8>(); const PAD: usize = 8 * (W < 8) as usize;",
                "< with >",
                "pointer width",
            ),
            (
                "const W: usize = size_of::<usize>(); const PAD: usize = 8 - W; fn f() { g([!0; PAD]) }",
                "delete !",
                "pointer width",
            ),
            (
                "const PAD: usize = 8 - size_of::<usize>();",
                "- with +",
                "pointer width",
            ),
            ("1 << 0", "<< with >>", "zero"),
            (
                "impl fmt::Debug for S { fn fmt() { g() } }",
                "fmt",
                "`Debug`",
            ),
            ("fn size_hint() -> u8 { g() }", "with 0", "only a hint"),
            ("if cfg!(windows) { a + b }", "+ with -", "platform"),
            (
                "if size_of::<usize>() == 8 {} else { a + b }",
                "+ with -",
                "platform",
            ),
        ] {
            let label = label(code, name).unwrap_or_default();
            assert!(label.contains(expected), "`{code}` got `{label}`");
        }
    }

    #[test]
    fn real_faults_are_not() {
        for (code, name) in [
            ("if a != b { a > b }", "> with <"),
            ("if a != c { a > b }", "> with >="),
            ("if a != b || c { a > b }", "> with >="),
            ("if a == b { g(); } a > b", "> with >="),
            ("if a == b { return; } a += 1; a > b", "> with >="),
            (
                "match x { A(a) if a >= b => 0, B(a) if a < b => 1 }",
                "< with <=",
            ),
            ("if a > most { most = a; at = i; }", "> with >="),
            ("if p.is_null() { handle_alloc_error(l); }", "with true"),
            (
                "const W: usize = size_of::<u32>(); const PAD: usize = 8 * (W < 8) as usize;",
                "< with >",
            ),
            ("a | b", "| with ^"),
            ("a | 0x80", "| with ^"),
            ("0x30 | (a & 0x3f)", "| with ^"),
            ("if cfg!(unix) && c { a + b }", "+ with -"),
        ] {
            assert_eq!(label(code, name), None, "{code}");
        }
    }
}
