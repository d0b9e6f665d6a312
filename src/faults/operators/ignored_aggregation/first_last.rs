use crate::faults::clues::is_iterator;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::swap_name;
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "first-last",
    about: "Takes the last element in place of the first, and the other way round. If this survives, no \
            test has two elements that differ.",
    before: "queue.first()",
    after: "queue.last()",
    propose: Propose::Expr(propose),
};

const PAIRS: &[[&str; 2]] = &[
    ["first", "last"],
    ["first_mut", "last_mut"],
    ["split_first", "split_last"],
    ["split_first_mut", "split_last_mut"],
    ["first_key_value", "last_key_value"],
    ["first_entry", "last_entry"],
    ["pop_first", "pop_last"],
    ["front", "back"],
    ["front_mut", "back_mut"],
    ["pop_front", "pop_back"],
];

/// Every iterator has `last`, but only some have `next_back`.
static OF_ITERATORS: Patterns = Patterns::new(&[
    ["$all.next()", "$all.last()"],
    ["$all.last()", "$all.next()"],
    ["$all.next_back()", "$all.next()"],
]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    match expr {
        Expr::MethodCall(call) if !call.args.is_empty() => None,
        Expr::MethodCall(call) if is_iterator(&call.receiver) || call.method == "next_back" => {
            let name = &call.method;
            let other = if name == "next" { "last" } else { "next" };
            OF_ITERATORS.propose(site, expr, format_args!("replace {name} with {other}"))
        }
        // An iterator's own `last` passes the call on to another iterator, which has no `first`.
        Expr::MethodCall(_) if site.scope.implements.is_none_or(|name| name != "Iterator") => {
            swap_name(site, expr, PAIRS)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn iterators_have_no_first() {
        check(&OPERATOR, "m.keys().next()", &["m.keys().last()"]);
        check(
            &OPERATOR,
            "s.chars().map(f).last()",
            &["s.chars().map(f).next()"],
        );
        check(&OPERATOR, "it.next_back()", &["it.next()"]);
        check(&OPERATOR, "it.next()", &[]);
        check(&OPERATOR, "q.pop_back()", &["q.pop_front()"]);
    }
}
