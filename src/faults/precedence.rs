//! Where a patch needs parentheses to keep the expression tree.

use super::extent::{leftmost_operand, rightmost_operand};
use super::site::{Node, Site};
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
pub fn symbol(op: &BinOp) -> &'static str {
    match op {
        BinOp::Add(_) => "+",
        BinOp::Sub(_) => "-",
        BinOp::Mul(_) => "*",
        BinOp::Div(_) => "/",
        BinOp::Rem(_) => "%",
        BinOp::And(_) => "&&",
        BinOp::Or(_) => "||",
        BinOp::BitXor(_) => "^",
        BinOp::BitAnd(_) => "&",
        BinOp::BitOr(_) => "|",
        BinOp::Shl(_) => "<<",
        BinOp::Shr(_) => ">>",
        BinOp::Eq(_) => "==",
        BinOp::Lt(_) => "<",
        BinOp::Le(_) => "<=",
        BinOp::Ne(_) => "!=",
        BinOp::Ge(_) => ">=",
        BinOp::Gt(_) => ">",
        BinOp::AddAssign(_) => "+=",
        BinOp::SubAssign(_) => "-=",
        BinOp::MulAssign(_) => "*=",
        BinOp::DivAssign(_) => "/=",
        BinOp::RemAssign(_) => "%=",
        BinOp::BitXorAssign(_) => "^=",
        BinOp::BitAndAssign(_) => "&=",
        BinOp::BitOrAssign(_) => "|=",
        BinOp::ShlAssign(_) => "<<=",
        BinOp::ShrAssign(_) => ">>=",
        _ => "",
    }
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
            Expr::Binary(binary) => Self::of_symbol(symbol(&binary.op)),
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
pub fn ends_in_cast(mut expr: &Expr) -> bool {
    while let Some(operand) = rightmost_operand(expr) {
        expr = operand;
    }
    matches!(expr, Expr::Cast(_))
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
