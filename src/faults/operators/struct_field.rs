use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::print;
use crate::faults::site::Site;
use syn::{Expr, Member};

pub const OPERATOR: Operator = Operator {
    name: "struct-field",
    about: "Deletes a field from a struct literal that has a `..base` to supply it. \
            If this survives, no test checks that the field is set.",
    before: "Job { retries: 3, ..Job::default() }",
    after: "Job { ..Job::default() }",
    propose: Propose::Several(propose),
};

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let Expr::Struct(literal @ syn::ExprStruct { rest: Some(_), .. }) = expr else {
        return Vec::new();
    };
    let ty = print::tokens(&literal.path);
    let mut proposals = Vec::new();
    for pair in literal.fields.pairs() {
        let (field, comma) = pair.into_tuple();
        if let (Member::Named(name), Some(comma)) = (&field.member, comma) {
            let what = format!("delete field {name} from struct {ty} expression");
            let span = site.span(field).join(site.span(&comma.span));
            proposals.push(site.replace(&what, span, ""));
        }
    }
    proposals
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_a_literal_with_a_base_loses_fields() {
        check(
            &OPERATOR,
            "S { a, b: 1, ..c }",
            &["S { b: 1, ..c }", "S { a, ..c }"],
        );
        check(&OPERATOR, "S { a, b: 1 }", &[]);
    }
}
