use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::syntax::{has_let, split_guard};

pub const OPERATOR: Operator = Operator {
    name: "match-guard",
    about: "Forces the guard of a `match` arm to `true` or to `false`. \
            If this survives, no test needs the guard to go the other way.",
    before: "match size { n if n > limit => None, n => Some(n) }",
    after: "match size { n if false => None, n => Some(n) }",
    propose: Propose::Match(propose),
};

fn propose(site: &Site, choice: &syn::ExprMatch) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for guard in choice.arms.iter().filter_map(|arm| split_guard(arm).1) {
        let span = site.span(guard);
        let lines: Vec<&str> = site.text(guard).lines().map(str::trim_start).collect();
        for value in [true, false] {
            let what = format!("replace match guard {} with {value}", lines.join(" "));
            proposals.push(match has_let(guard) {
                true => site.replace(&what, span, &value.to_string()),
                false => site.force(&what, span, value),
            });
        }
    }
    proposals
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::faults;
    use crate::model::Form;

    #[test]
    fn a_guard_is_named_on_one_line() {
        let faults = faults(&OPERATOR, "match x { A if a\r\n    && b => 1 }");
        assert_eq!(faults[0].name, "replace match guard a && b with true in f");
        assert!(matches!(
            faults[1].form,
            Form::Condition { value: false, .. }
        ));
    }

    #[test]
    fn a_guard_that_binds_is_no_plain_condition() {
        let faults = faults(&OPERATOR, "match x { A if let B(b) = a => b }");
        assert_eq!(faults[0].form, Form::Other);
    }
}
