//! The swaps of an operator that most likely give the same value.

use crate::faults::clues::index_of_arm;
use crate::faults::integers;
use crate::faults::precedence::symbol;
use crate::faults::site::{Condition, Node, Site};
use crate::syntax::{else_block, inverted, split_guard, unparenthesised};
use syn::{Expr, Stmt};

/// How many earlier conditions of each kind are looked at.
const NEAREST: usize = 8;
/// How deep an operand is searched for the bits that it may set.
const MAX_DEPTH: usize = 8;

pub fn of_operator<'a>(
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
    let nearest = site.conditions(Node::Expr(expr)).take(NEAREST);
    let around = nearest.filter_map(|it| match it {
        Condition::If(condition) | Condition::While(condition) => Some((condition, true)),
        Condition::Else(condition) => Some((condition, false)),
        Condition::Arm(..) => None,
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
    let earlier = &choice.arms[..index_of_arm(choice, arm)];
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
    let (Some(left), Some(right)) = (PackedField::of(left, 0), PackedField::of(right, 0)) else {
        return false;
    };
    let is_shifted = |field: PackedField| !field.exact && field.lowest > 0;
    let packs = left.lowest != right.lowest && (is_shifted(left) || is_shifted(right));
    left.mask & right.mask == 0 || packs && !left.exact && !right.exact
}

/// The bits that a packed field may set.
#[derive(Clone, Copy)]
struct PackedField {
    mask: u128,
    /// How far it is shifted.
    lowest: u32,
    /// The mask comes from literals. Otherwise the field is taken to fit below the next one.
    exact: bool,
}

impl PackedField {
    fn of(expr: &Expr, depth: usize) -> Option<PackedField> {
        let number = |expr| integers::value(unparenthesised(expr));
        let exactly = |mask: u128| PackedField {
            mask,
            lowest: mask.trailing_zeros(),
            exact: true,
        };
        let unknown = PackedField {
            mask: u128::MAX,
            lowest: 0,
            exact: false,
        };
        match unparenthesised(expr) {
            _ if depth > MAX_DEPTH => None,
            Expr::Cast(cast) => PackedField::of(&cast.expr, depth + 1),
            Expr::Binary(binary) => match &*symbol(&binary.op) {
                "<<" => {
                    let shift = u32::try_from(number(&binary.right)?).ok()?;
                    let mut field = PackedField::of(&binary.left, depth + 1)?;
                    field.mask = field.mask.checked_shl(shift)?;
                    field.lowest += shift;
                    Some(field)
                }
                "&" => number(&binary.right).map(exactly),
                "|" => {
                    let left = PackedField::of(&binary.left, depth + 1)?;
                    let mut both = PackedField::of(&binary.right, depth + 1)?;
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
