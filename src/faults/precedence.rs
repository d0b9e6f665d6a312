//! Where a patch needs parentheses to keep the expression tree.

use super::site::{Node, Site};
use crate::syntax::{last_operand, leftmost_operand};
use quote::ToTokens;
use syn::{BinOp, Expr};

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// Closures, `return` and `break`.
    Jump,
    Assign,
    Range,
    Or,
    And,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    /// Names, literals, calls, fields and anything in brackets.
    Atom,
}

/// A binary operator as it is written.
pub fn symbol(op: &BinOp) -> String {
    op.to_token_stream().to_string()
}

impl Precedence {
    pub fn of_symbol(symbol: &str) -> Precedence {
        match symbol {
            "*" | "/" | "%" => Precedence::Product,
            "+" | "-" => Precedence::Sum,
            "<<" | ">>" => Precedence::Shift,
            "&" => Precedence::BitAnd,
            "^" => Precedence::BitXor,
            "|" => Precedence::BitOr,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => Precedence::Compare,
            "&&" => Precedence::And,
            "||" => Precedence::Or,
            _ => Precedence::Assign,
        }
    }

    pub fn of(expr: &Expr) -> Precedence {
        match expr {
            Expr::Closure(_) | Expr::Return(_) | Expr::Break(_) | Expr::Yield(_) => Self::Jump,
            Expr::Assign(_) => Self::Assign,
            Expr::Range(_) => Self::Range,
            Expr::Let(_) => Self::Compare,
            Expr::Binary(binary) => Self::of_symbol(&symbol(&binary.op)),
            Expr::Cast(_) => Self::Cast,
            Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) => Self::Prefix,
            _ => Self::Atom,
        }
    }

    /// Whether such an expression can stand bare on the left of an operator.
    pub fn fits_left_of(self, operator: Precedence) -> bool {
        let chains = !matches!(operator, Self::Compare | Self::Assign | Self::Range);
        self > operator || self == operator && chains
    }

    /// Whether such an expression can stand bare on the right of an operator.
    pub fn fits_right_of(self, operator: Precedence) -> bool {
        self > operator || self == Self::Jump || self == operator && self == Self::Assign
    }

    /// Whether such an expression can stand bare where the offered expression `old` is.
    pub fn fits_in_place_of(self, site: &Site, old: &Expr) -> bool {
        let Some(parent) = site.parent_expr() else {
            return true;
        };
        if leftmost_operand(parent).is_some_and(|left| std::ptr::eq(left, old)) {
            return self.fits_left_of(Precedence::of(parent));
        }
        match parent {
            Expr::Binary(_) | Expr::Range(_) => self > Precedence::of(parent),
            Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) => self >= Self::Prefix,
            Expr::Let(_) => self > Self::And,
            _ => true,
        }
    }
}

/// Whether an expression ends in a cast, after which `<` would open generic arguments.
pub fn ends_in_cast(expr: &Expr) -> bool {
    matches!(last_operand(expr), Expr::Cast(_))
}

/// Whether an expression starts with braces or a keyword that would end a statement early.
pub fn starts_with_block(mut expr: &Expr) -> bool {
    while let Some(operand) = leftmost_operand(expr) {
        expr = operand;
    }
    match expr {
        Expr::Macro(call) => matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_)),
        Expr::Block(_) | Expr::Const(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_) => true,
        Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => true,
        _ => false,
    }
}

/// Whether the offered expression is the first thing in a statement or in an arm's body.
pub fn starts_statement(site: &Site, expr: &Expr) -> bool {
    let mut first = expr;
    for parent in site.parents.iter().rev() {
        match *parent {
            Node::Expr(parent)
                if leftmost_operand(parent).is_some_and(|left| std::ptr::eq(left, first)) =>
            {
                first = parent;
            }
            Node::Stmt(stmt) => return matches!(stmt, syn::Stmt::Expr(..)),
            Node::Arm(arm) => return std::ptr::eq(&*arm.body, first),
            _ => return false,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::harness::{as_file, discovered, patched};
    use crate::model::Form;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};
    use syn::visit::{self, Visit};

    /// The operators of a tree in prefix order, with its leaves and without its parentheses.
    #[derive(Default)]
    struct Shape(Vec<String>);

    impl Visit<'_> for Shape {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0.extend(match expr {
                Expr::Paren(_) => None,
                Expr::Binary(binary) => Some(symbol(&binary.op)),
                Expr::Unary(_) => Some("unary".into()),
                Expr::Cast(_) => Some("as".into()),
                _ => Some("other".into()),
            });
            visit::visit_expr(self, expr);
        }
    }

    fn shape(source: &str) -> Vec<String> {
        let mut shape = Shape::default();
        shape.visit_file(&syn::parse_file(source).unwrap());
        shape.0
    }

    fn expression() -> impl Strategy<Value = String> {
        let operators: Vec<_> = "+ - * / % << >> & | ^ == < > >= && || += .."
            .split(' ')
            .collect();
        let operands = &[
            "a", "-a", "*a", "&a", "a as u8", "(a)", "!{ a }", "MAX", "0i8", "a.b()",
        ];
        let rest = prop::collection::vec(
            (select(operators), select(operands), select(&["", " "])),
            1..5,
        );
        (select(operands), rest).prop_map(|(first, rest)| {
            let append =
                |code, (operator, operand, gap)| format!("{code}{gap}{operator}{gap}{operand}");
            rest.into_iter().fold(first.to_owned(), append)
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_patch_parses_and_a_swap_changes_one_operator(code in expression()) {
            let source = as_file(&code);
            prop_assume!(syn::parse_file(&source).is_ok());
            let before = shape(&source);
            for fault in discovered(&source) {
                let after = shape(&patched(&source, &fault));
                if let Form::Operator { to, .. } = fault.form {
                    let changes: Vec<_> = before.iter().zip(&after).filter(|(old, new)| old != new).collect();
                    prop_assert_eq!(changes, [(&source[fault.span.range()].to_owned(), &to.to_owned())], "{}", fault.name);
                }
            }
        }
    }
}
