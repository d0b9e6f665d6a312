use crate::faults::clues::{has_word, in_function_with};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::swap_name;
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "min-max",
    about: "Swaps a minimum for a maximum, and the other way round. If this survives, no test has \
            candidates that differ.",
    before: "prices.iter().min()",
    after: "prices.iter().max()",
    propose: Propose::Expr(propose),
};

const PAIRS: &[[&str; 2]] = &[
    ["min", "max"],
    ["min_by", "max_by"],
    ["min_by_key", "max_by_key"],
    ["minimum", "maximum"],
];

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    // A bound on how much to reserve aggregates nothing.
    swap(site, expr)
        .filter(|_| !in_function_with(site, "reserve") || !has_word(site.text(expr), "capacity"))
}

fn swap(site: &Site, expr: &Expr) -> Option<Proposal> {
    // An imported `min` does not bring `max` with it.
    if let Expr::Call(call) = expr
        && let Expr::Path(function) = &*call.func
        && let Some(name) = function.path.get_ident()
        && !site.declared.has_function(Some(""), &name.to_string())
    {
        let other = if name == "min" { "max" } else { "min" };
        return IMPORTED.propose(site, expr, format_args!("replace {name} with {other}"));
    }
    swap_name(site, expr, PAIRS)
}

static IMPORTED: Patterns = Patterns::new(&[
    ["min($a, $b)", "Ord::max($a, $b)"],
    ["max($a, $b)", "Ord::min($a, $b)"],
]);

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn methods_paths_and_imported_functions_are_swapped() {
        check(&OPERATOR, "a.max(b)", &["a.min(b)"]);
        check(&OPERATOR, "v.fold(x, f64::min)", &["v.fold(x, f64::max)"]);
        check(&OPERATOR, "cmp::min(a, b)", &["cmp::max(a, b)"]);
        check(&OPERATOR, "min(a, b)", &["Ord::max(a, b)"]);
    }

    #[test]
    fn variables_and_methods_with_no_counterpart_are_left_alone() {
        check(&OPERATOR, "max - min", &[]);
        check(&OPERATOR, "fn reserve_more() { n.min(MAX_CAPACITY); }", &[]);
        check(
            &OPERATOR,
            "impl T { fn min(&self) {} fn f(&self) { self.min() } }",
            &[],
        );
    }
}
