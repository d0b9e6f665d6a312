//! Why a fault would be likely noise, should it survive. A label never changes a verdict.

mod applications;

use super::integers;
use super::precedence::symbol;
use super::site::{Guard, Node, Site};
use crate::model::{Form, Span};
use crate::syntax::{
    callee, else_block, inverted, path_ends_with, split_guard, tokens, unparenthesised,
};
use syn::{Expr, Stmt};

/// How many of the conditions around a fault are looked at.
const NEAREST: usize = 8;

pub fn noise<'a>(site: &Site<'a>, node: Node<'a>, form: &Form) -> Option<String> {
    let of_operator = match (node, form) {
        (Node::Expr(expr @ Expr::Binary(binary)), Form::Operator { to, .. }) => {
            of_operator(site, expr, binary, to)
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
    let guards = site.guards(node).take(NEAREST);
    let around = guards.map(|guard| match guard {
        Guard::If(tested) | Guard::Else(tested) | Guard::While(tested) | Guard::Arm(tested, _) => {
            tested
        }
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
        Expr::Binary(binary) if binary_is(binary, &["&&", "||"]) => {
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

fn of_operator<'a>(
    site: &Site<'a>,
    expr: &'a Expr,
    binary: &syn::ExprBinary,
    to: &str,
) -> Option<String> {
    let (left, right) = (&*binary.left, &*binary.right);
    let is =
        |expr, digits| integers::literal(expr).is_some_and(|int| int.base10_digits() == digits);
    let reason = match (&*symbol(&binary.op), to) {
        ("<", "<=") | (">", ">=") if known_to_differ(site, expr, binary) => {
            let (left, right) = (site.brief(left), site.brief(right));
            return Some(format!("`{left}` and `{right}` are known to differ here"));
        }
        ("<", "<=") | (">", ">=") if picks_an_operand(site, expr, binary) => {
            "when the two are equal, either branch gives that value"
        }
        ("|", "^") | ("^", "|") if are_disjoint(left, right) => {
            "the operands seem to share no bits"
        }
        ("+", "-") | ("-", "+") | ("<<", ">>") | (">>", "<<") if is(right, "0") => {
            "the right operand is zero"
        }
        ("*", "/") | ("/", "*") if is(right, "1") => "the right operand is one",
        _ => return None,
    };
    Some(reason.to_owned())
}

fn binary_is(binary: &syn::ExprBinary, symbols: &[&str]) -> bool {
    symbols.contains(&&*symbol(&binary.op))
}

fn known_to_differ<'a>(site: &Site<'a>, expr: &'a Expr, compared: &syn::ExprBinary) -> bool {
    let guards = site.guards(Node::Expr(expr)).take(NEAREST);
    let around = guards.filter_map(|guard| match guard {
        Guard::If(condition) | Guard::While(condition) => Some((condition, true)),
        Guard::Else(condition) => Some((condition, false)),
        Guard::Arm(..) => None,
    });
    let passed = site
        .exits
        .iter()
        .rev()
        .take(NEAREST)
        .map(|&exit| (exit, false));
    let refused = earlier_guards(site).into_iter().map(|guard| (guard, false));
    around
        .chain(passed)
        .chain(refused)
        .any(|(condition, holds)| {
            rules_out_equality(condition, holds, compared)
                && !is_assigned_since(site, condition, compared)
        })
}

/// Those of the arms just before this one that have its pattern.
fn earlier_guards<'a>(site: &Site<'a>) -> Vec<&'a Expr> {
    let mut pairs = site.parents.array_windows().rev();
    let Some((choice, arm)) = pairs.find_map(|pair| match *pair {
        [Node::Expr(Expr::Match(choice)), Node::Arm(arm)] => Some((choice, arm)),
        _ => None,
    }) else {
        return Vec::new();
    };
    let start = |it: &syn::Arm| site.span(&it.fat_arrow_token.spans[0]).start;
    let earlier = &choice.arms[..choice.arms.partition_point(|it| start(it) < start(arm))];
    let near = earlier.iter().rev().take(NEAREST).map(split_guard);
    let alike = near.filter(|(pattern, _)| *pattern == split_guard(arm).0);
    alike.filter_map(|(_, guard)| guard).collect()
}

fn rules_out_equality(condition: &Expr, holds: bool, compared: &syn::ExprBinary) -> bool {
    match unparenthesised(condition) {
        not if let Some(operand) = inverted(not) => rules_out_equality(operand, !holds, compared),
        Expr::Binary(both) if binary_is(both, if holds { &["&&"] } else { &["||"] }) => {
            rules_out_equality(&both.right, holds, compared)
                || rules_out_equality(&both.left, holds, compared)
        }
        Expr::Binary(test) => {
            let strict: &[&str] = if holds {
                &["!=", "<", ">"]
            } else {
                &["==", "<=", ">="]
            };
            binary_is(test, strict) && are_operands(&test.left, &test.right, compared)
        }
        _ => false,
    }
}

fn are_operands(a: &Expr, b: &Expr, of: &syn::ExprBinary) -> bool {
    let (left, right) = (&*of.left, &*of.right);
    a == left && b == right || a == right && b == left
}

fn is_assigned_since(site: &Site, condition: &Expr, compared: &syn::ExprBinary) -> bool {
    let between = site.span(condition).end..site.span(&compared.left).start;
    let between = &site.file.text.as_str()[between];
    [&compared.left, &compared.right]
        .into_iter()
        .any(|operand| {
            between.split(site.text(operand)).skip(1).any(|after| {
                let after = after
                    .trim_start()
                    .trim_start_matches(['+', '-', '*', '/', '%', '|', '&', '^']);
                after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>")
            })
        })
}

/// `if a < b { a } else { b }` or `if a > most { most = a }`.
fn picks_an_operand(site: &Site, condition: &Expr, compared: &syn::ExprBinary) -> bool {
    fn only(block: &syn::Block) -> Option<&Expr> {
        match &block.stmts[..] {
            [Stmt::Expr(expr, _)] => Some(expr),
            _ => None,
        }
    }
    let Some(Expr::If(branch)) = site.parent_expr() else {
        return false;
    };
    std::ptr::eq(&*branch.cond, condition)
        && match (only(&branch.then_branch), else_block(branch).and_then(only)) {
            (Some(Expr::Assign(assign)), _) if branch.else_branch.is_none() => {
                are_operands(&assign.left, &assign.right, compared)
            }
            (Some(first), Some(second)) => are_operands(first, second, compared),
            _ => false,
        }
}

fn are_disjoint(left: &Expr, right: &Expr) -> bool {
    let (Some(left), Some(right)) = (Bits::of(left, 0), Bits::of(right, 0)) else {
        return false;
    };
    let is_shifted = |bits: Bits| !bits.exact && bits.lowest > 0;
    let packs = left.lowest != right.lowest && (is_shifted(left) || is_shifted(right));
    left.mask & right.mask == 0 || packs && !left.exact && !right.exact
}

/// The bits that a packed field may set.
#[derive(Clone, Copy)]
struct Bits {
    mask: u128,
    /// How far it is shifted.
    lowest: u32,
    /// The mask comes from literals. Otherwise the field is taken to fit below the next one.
    exact: bool,
}

impl Bits {
    fn of(expr: &Expr, depth: usize) -> Option<Bits> {
        let number = |expr| integers::value(unparenthesised(expr));
        let exactly = |mask: u128| Bits {
            mask,
            lowest: mask.trailing_zeros(),
            exact: true,
        };
        let unknown = Bits {
            mask: u128::MAX,
            lowest: 0,
            exact: false,
        };
        match unparenthesised(expr) {
            _ if depth > NEAREST => None,
            Expr::Cast(cast) => Bits::of(&cast.expr, depth + 1),
            Expr::Binary(binary) => match &*symbol(&binary.op) {
                "<<" => {
                    let shift = u32::try_from(number(&binary.right)?).ok()?;
                    let mut field = Bits::of(&binary.left, depth + 1)?;
                    field.mask = field.mask.checked_shl(shift)?;
                    field.lowest += shift;
                    Some(field)
                }
                "&" => number(&binary.right).map(exactly),
                "|" => {
                    let left = Bits::of(&binary.left, depth + 1)?;
                    let mut both = Bits::of(&binary.right, depth + 1)?;
                    both.mask |= left.mask;
                    both.exact &= left.exact;
                    Some(both)
                }
                _ => Some(unknown),
            },
            other => Some(number(other).map_or(unknown, exactly)),
        }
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
