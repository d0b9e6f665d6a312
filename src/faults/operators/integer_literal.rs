use crate::faults::integers::{self, Integer};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::precedence::Precedence;
use crate::faults::site::{Node, Site};
use crate::model::Form;
use crate::syntax::negated;
use syn::{Expr, Pat, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "integer-literal",
    about: "Makes an integer literal one more or one less. \
            If this survives, no test stands right at the value.",
    before: "age >= 18",
    after: "age >= 19",
    propose: Propose::Several(propose),
};

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let literal = integers::literal(expr).filter(|_| !site.is_type_level());
    let Some((literal, value)) = literal.zip(integers::value(expr)) else {
        return Vec::new();
    };
    let negated = site.parent_expr().and_then(negated).is_some();
    let ty = Integer::named(literal.suffix()).or_else(|| declared_type(site, negated));
    let largest = ty.map_or(u128::MAX, |ty| ty.max().saturating_add(negated.into()));
    let span = site.span(&literal.span());
    let written = &site.file.text[span];
    let spell = |value: u128| spell_like(written, value) + literal.suffix();

    let above = (value < largest).then(|| spell(value + 1));
    let below = match value {
        0 if negated || !ty.is_some_and(|ty| ty.signed) => None,
        0 if Precedence::Prefix.fits_in_place_of(site, expr) => Some(format!("-{}", spell(1))),
        0 => Some(format!("(-{})", spell(1))),
        _ => Some(spell(value - 1)),
    };
    let replace = |new: String| {
        let what = format!("replace {written} with {new}");
        site.replace(&what, span, &new).with_form(Form::Literal)
    };
    above.into_iter().chain(below).map(replace).collect()
}

/// The type of the `let`, the constant or the cast that the literal is the whole value of.
fn declared_type(site: &Site, negated: bool) -> Option<Integer> {
    match site.parents.iter().nth_back(negated.into())? {
        Node::Constant(ty) => Integer::of(ty),
        Node::Expr(Expr::Cast(cast)) => Integer::of(&cast.ty),
        Node::Stmt(Stmt::Local(syn::Local {
            pat: Pat::Type(typed),
            ..
        })) => Integer::of(&typed.ty),
        _ => None,
    }
}

fn spell_like(written: &str, value: u128) -> String {
    match written.get(..2) {
        Some("0x") if written.contains(char::is_uppercase) => format!("{value:#X}"),
        Some("0x") => format!("{value:#x}"),
        Some("0o") => format!("{value:#o}"),
        Some("0b") => format!("{value:#b}"),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn a_literal_keeps_its_base_and_its_suffix() {
        check(&OPERATOR, "0x1Fu32", &["0x20u32", "0x1Eu32"]);
        check(&OPERATOR, "1_000", &["1001", "999"]);
    }

    #[test]
    fn a_literal_stays_within_its_type() {
        check(&OPERATOR, "255u8", &["254u8"]);
        check(&OPERATOR, "-127i8", &["-128i8", "-126i8"]);
        check(&OPERATOR, "const A: u8 = 255;", &["const A: u8 = 254;"]);
        check(&OPERATOR, "0", &["1"]);
        check(
            &OPERATOR,
            "let a: i8 = 0;",
            &["let a: i8 = 1;", "let a: i8 = -1;"],
        );
        check(&OPERATOR, "0i8.max(a)", &["1i8.max(a)", "(-1i8).max(a)"]);
    }

    #[test]
    fn patterns_types_attributes_and_floats_stay() {
        let code = "#[repr(align(8))] let [1, a]: [u8; 2] = [g::<3>(1.0, 1f32, t.0); 2];";
        check(&OPERATOR, code, &[]);
    }
}
