use crate::faults::clues::{PatternNames, mentions, neighbours};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::syntax::{panics, split_guard};
use quote::ToTokens;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "arm-as-another",
    about: "Gives one variant's match arm the body of its nearest neighbour. If this survives, no test \
            tells the two variants apart.",
    before: "match how { Fold::Sum => sum(all), Fold::Max => max(all) }",
    after: "match how { Fold::Sum => sum(all), Fold::Max => sum(all) }",
    propose: Propose::Match(propose),
};

fn propose(site: &Site, choice: &syn::ExprMatch) -> Vec<Proposal> {
    if (site.scope.implements).is_some_and(|name| name == "Debug" || name == "Display") {
        return Vec::new();
    }
    let arms = Vec::from_iter(choice.arms.iter().filter_map(Case::of));
    let proposals = arms.iter().enumerate().filter_map(|(index, case)| {
        let donor = neighbours(&arms, index)
            .find(|it| it.can_stand_in_for(case))?
            .arm;
        let what = format!(
            "treat {} as {}",
            site.brief(split_guard(case.arm).0),
            site.brief(split_guard(donor).0)
        );
        let needs_comma = case.arm.comma.is_none() && !matches!(*donor.body, Expr::Block(_));
        let is_last = choice
            .arms
            .last()
            .is_some_and(|it| std::ptr::eq(it, case.arm));
        let comma = if needs_comma && !is_last { "," } else { "" };
        let body = format!("{}{comma}", site.text(&donor.body));
        Some(site.replace(&what, site.span(&case.arm.body), &body))
    });
    proposals.collect()
}

/// An arm that picks a variant of an enum other than `Option` and `Result`.
struct Case<'a> {
    arm: &'a syn::Arm,
    names: PatternNames,
}

impl<'a> Case<'a> {
    fn of(arm: &'a syn::Arm) -> Option<Case<'a>> {
        let names = PatternNames::of(arm);
        let gives_up = matches!(&*arm.body, Expr::Macro(call) if panics(&call.mac));
        (names.has_variant && arm.attrs.is_empty() && !gives_up).then_some(Case { arm, names })
    }

    /// A lone payload differs in type from one variant to the next; several of the same names seldom do.
    fn can_stand_in_for(&self, other: &Case) -> bool {
        let (ours, theirs) = (&self.names.bound, &other.names.bound);
        let is_used = |name: &String| mentions(self.arm.body.to_token_stream(), name);
        self.arm.body != other.arm.body
            && (ours.len() > 1 && ours == theirs || !ours.iter().chain(theirs).any(is_used))
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::{check, faults};

    #[test]
    fn a_body_moves_only_where_its_names_are_bound() {
        check(
            &OPERATOR,
            "match v { V::Int(x) => f(x), V::Text(x) => g(x) }",
            &[],
        );
        check(
            &OPERATOR,
            "match e { Add(a, b) => a + b, Sub(a, b) => { a - b } _ => 0 }",
            &[
                "match e { Add(a, b) => { a - b }, Sub(a, b) => { a - b } _ => 0 }",
                "match e { Add(a, b) => a + b, Sub(a, b) => a + b, _ => 0 }",
            ],
        );
    }

    #[test]
    fn the_rows_of_a_lookup_table_are_excluded() {
        for (arms, body, is_table) in [
            (7, "(\"k\", Some(-$))", true),
            (6, "$", false),
            (7, "fold($)", false),
        ] {
            let arm = |row: u8| format!("P::V{row} => {},", body.replace('$', &row.to_string()));
            let code = format!(
                "match *self {{ {} }}",
                String::from_iter((0..arms).map(arm))
            );
            let excluded = faults(&OPERATOR, &code).into_iter();
            let excluded = Vec::from_iter(excluded.map(|it| it.excluded.is_some()));
            assert_eq!(excluded, vec![is_table; arms.into()], "{code}");
        }
    }

    #[test]
    fn options_equal_bodies_and_dead_arms_are_left_alone() {
        check(&OPERATOR, "match v { Some(_) => 1, None => 2 }", &[]);
        check(
            &OPERATOR,
            "match v { A => 1, B => 1, C => unreachable!() }",
            &[],
        );
    }
}
