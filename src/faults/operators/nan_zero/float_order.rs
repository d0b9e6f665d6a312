use crate::faults::clues::{called, has_word};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "float-order",
    about: "Swaps the three ways to order floats: `total_cmp`, `partial_cmp` and their bits. If this \
            survives, no test orders a NaN, the two zeros, or negative numbers.",
    before: "a.total_cmp(&b)",
    after: "a.to_bits().cmp(&b.to_bits())",
    propose: Propose::Several(propose),
};

// `core::` resolves in every edition, with or without `std`.
static TO_PARTIAL: Patterns = Patterns::new(&[
    [
        "$a.total_cmp($b)",
        "$a.partial_cmp($b).unwrap_or(core::cmp::Ordering::Equal)",
    ],
    [
        "f64::total_cmp",
        "|a: &f64, b: &f64| a.partial_cmp(b).unwrap_or(core::cmp::Ordering::Equal)",
    ],
    [
        "f32::total_cmp",
        "|a: &f32, b: &f32| a.partial_cmp(b).unwrap_or(core::cmp::Ordering::Equal)",
    ],
]);

static FROM_BITS: Patterns =
    Patterns::new(&[["$a.to_bits().cmp(&$b.to_bits())", "$a.total_cmp(&$b)"]]);

static BORROWED_TO_BITS: Patterns =
    Patterns::new(&[["$a.total_cmp(&$b)", "$a.to_bits().cmp(&$b.to_bits())"]]);

static TO_BITS: Patterns =
    Patterns::new(&[["$a.total_cmp($b)", "$a.to_bits().cmp(&$b.to_bits())"]]);

static FROM_PARTIAL: Patterns = Patterns::new(&[["$a.partial_cmp($b)", "Some($a.total_cmp($b))"]]);

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let swap = |table: &Patterns, from, to| {
        table.propose(site, expr, format_args!("order by {to} in place of {from}"))
    };
    let of_call = match expr {
        Expr::MethodCall(call) => match call.args.first() {
            Some(_) if call.method == "partial_cmp" && compares_floats(site, call) => {
                swap(&FROM_PARTIAL, "partial_cmp", "total_cmp")
            }
            Some(Expr::Reference(_)) => swap(&BORROWED_TO_BITS, "total_cmp", "bits"),
            _ => swap(&TO_BITS, "total_cmp", "bits"),
        },
        _ => None,
    };
    let always = swap(&TO_PARTIAL, "total_cmp", "partial_cmp")
        .or_else(|| swap(&FROM_BITS, "bits", "total_cmp"));
    always.into_iter().chain(of_call).collect()
}

/// Whoever unwraps a `partial_cmp` has a type with no `cmp`, which is nearly always a float.
fn compares_floats(site: &Site, call: &syn::ExprMethodCall) -> bool {
    match site.declared.type_of(&call.receiver) {
        Some(found) => found.is_primitive_float(),
        None => site
            .parent_expr()
            .is_some_and(|it| has_word(&called(it), "unwrap expect")),
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn each_order_becomes_the_others() {
        check(
            &OPERATOR,
            "a.total_cmp(b)",
            &[
                "a.partial_cmp(b).unwrap_or(core::cmp::Ordering::Equal)",
                "a.to_bits().cmp(&b.to_bits())",
            ],
        );
        check(
            &OPERATOR,
            "a.to_bits().cmp(&b.to_bits())",
            &["a.total_cmp(&b)"],
        );
        check(
            &OPERATOR,
            "a.partial_cmp(b).unwrap()",
            &["Some(a.total_cmp(b)).unwrap()"],
        );
        check(
            &OPERATOR,
            "v.sort_by(f32::total_cmp)",
            &[
                "v.sort_by(|a: &f32, b: &f32| a.partial_cmp(b).unwrap_or(core::cmp::Ordering::Equal))",
            ],
        );
        check(&OPERATOR, "self.key.partial_cmp(&other.key)", &[]);
    }
}
