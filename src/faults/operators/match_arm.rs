use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::print;
use crate::faults::site::Site;
use crate::model::Form;
use crate::syntax::split_guard;
use syn::{Arm, Pat};

pub const OPERATOR: Operator = Operator {
    name: "match-arm",
    about: "Deletes an arm of a `match` that has a `_` arm to fall into. \
            If this survives, no test tells that case from the default.",
    before: "match unit { 'k' => 1000, _ => 1 }",
    after: "match unit { _ => 1 }",
    propose: Propose::Match(propose),
};

fn propose(site: &Site, choice: &syn::ExprMatch) -> Vec<Proposal> {
    let is_wild = |arm: &Arm| matches!(split_guard(arm).0, Pat::Wild(_));
    if !choice.arms.iter().any(is_wild) {
        return Vec::new();
    }
    let delete = |arm: &Arm| {
        let what = format!("delete match arm {}", print::tokens(&arm.pat));
        let form = Form::DropArm {
            pattern: site.span(&arm.pat),
        };
        site.replace(&what, site.span(arm), "").with_form(form)
    };
    // Forcing a guard to `false` already does as much as deleting its arm.
    let is_plain = |arm: &&Arm| !is_wild(arm) && split_guard(arm).1.is_none();
    choice.arms.iter().filter(is_plain).map(delete).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_unguarded_arms_beside_a_wildcard_go() {
        let code = "match x { #[cfg(unix)] A => {} B if c => 2, _ => 3 }";
        check(&OPERATOR, code, &["match x { B if c => 2, _ => 3 }"]);
        check(&OPERATOR, "match x { A => 1, other => 2 }", &[]);
    }
}
