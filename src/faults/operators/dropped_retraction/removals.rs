//! How code takes something away.

use crate::faults::clues::{called, has_word, subject};
use syn::{BinOp, Expr};

pub const REMOVALS: &str = "remove pop retain drain truncate delete erase evict detach unlink retract \
                            unregister unsubscribe decrement subtract withdraw";
const QUANTITIES: &str = "count counts total sum len size weight balance remaining";

pub fn removes(expr: &Expr) -> bool {
    has_word(&called(expr), REMOVALS)
}

/// The subtraction by which an expression lowers a stored quantity. A loop's counter is none.
pub fn subtraction(expr: &Expr) -> Option<&Expr> {
    let (place, mut value) = match expr {
        Expr::Binary(step) if matches!(step.op, BinOp::SubAssign(_)) => {
            return is_stored(&step.left).then_some(expr);
        }
        Expr::MethodCall(call) if call.method == "fetch_sub" => return Some(expr),
        Expr::Assign(store) if is_stored(&store.left) => (&*store.left, &*store.right),
        _ => return None,
    };
    let from = loop {
        value = match value {
            Expr::Binary(it) if matches!(it.op, BinOp::Sub(_)) => break &it.left,
            Expr::MethodCall(call) if called(value).ends_with("_sub") => break &call.receiver,
            Expr::MethodCall(call) => &call.receiver,
            Expr::Try(inner) => &inner.expr,
            _ => return None,
        };
    };
    let is_same = **from == *place || matches!(place, Expr::Unary(it) if it.expr == *from);
    is_same.then_some(value)
}

fn is_stored(place: &Expr) -> bool {
    !matches!(place, Expr::Path(_)) || has_word(&subject(place), QUANTITIES)
}
