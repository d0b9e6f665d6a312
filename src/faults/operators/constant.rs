use crate::faults::integers::{Constant, Integer};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::precedence::{Precedence, symbol};
use crate::faults::site::Site;
use crate::model::Span;
use crate::syntax::{last_ident, owner_name};
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "constant",
    about: "Makes one use of an integer constant one more or one less. \
            If this survives, no test stands right at the limit in this place.",
    before: "name.len() > MAX_NAME",
    after: "name.len() > MAX_NAME + 1",
    propose: Propose::Several(propose),
};

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let Expr::Path(name) = expr else {
        return Vec::new();
    };
    let steps = steps(site, &name.path).filter(|_| !site.is_type_level());
    let step = |step: &&str| {
        let (span, code) = (site.span(expr), site.brief(expr));
        let mut edits = vec![site.edit(Span::at(span.end), step)];
        if !Precedence::Sum.fits_in_place_of(site, expr) {
            edits.extend(site.parenthesise(span));
        }
        site.proposal(&format!("replace {code} with {code}{step}"), span, edits)
    };
    steps.unwrap_or_default().iter().map(step).collect()
}

/// The ways that a path can move without leaving its type, if it seems to be an integer constant.
fn steps(site: &Site, path: &syn::Path) -> Option<&'static [&'static str]> {
    const BOTH: &[&str] = &[" + 1", " - 1"];
    let (up, down) = BOTH.split_at(1);
    let name = last_ident(path)?.to_string();
    if name.contains(char::is_lowercase) || !name.contains(char::is_uppercase) {
        return None;
    }
    match owner_name(path).as_deref() {
        Some(owner) if Integer::named(owner).is_some() => match name.as_str() {
            "MAX" => Some(down),
            "MIN" => Some(up),
            _ => Some(BOTH),
        },
        Some(owner) if owner != "Self" && owner.starts_with(char::is_uppercase) => None,
        Some("f32" | "f64" | "consts" | "char") => None,
        _ => match site.constants.get(&name) {
            Some(Constant { ty, value: Some(0) }) if !ty?.signed => Some(up),
            Some(Constant { ty, value }) if value == Some(ty?.max()) => Some(down),
            Some(_) => Some(BOTH),
            None => is_used_as_limit(site).then_some(BOTH),
        },
    }
}

fn is_used_as_limit(site: &Site) -> bool {
    match site.parent_expr() {
        Some(Expr::Binary(binary)) => matches!(&*symbol(&binary.op), "<" | "<=" | ">" | ">=" | "%"),
        Some(Expr::Range(_)) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn a_constant_moves_within_its_type() {
        check(&OPERATOR, "a % SIZE", &["a % (SIZE + 1)", "a % (SIZE - 1)"]);
        check(&OPERATOR, "u8::MAX as u32", &["(u8::MAX - 1) as u32"]);
        check(
            &OPERATOR,
            "const A: u8 = 0; g(A)",
            &["const A: u8 = 0; g(A + 1)"],
        );
    }

    #[test]
    fn what_may_not_be_an_integer_stays() {
        check(
            &OPERATOR,
            "const A: f64 = 1.0; g(a < A, NAME, a < f64::MAX, a < Duration::MAX)",
            &[],
        );
    }
}
