use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::precedence::{Precedence, ends_in_cast, symbol};
use crate::faults::site::Site;
use crate::model::Form;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "binary-operator",
    about: "Swaps an arithmetic, comparison, logical or bit operator for a near one. \
            If this survives, no test has operands that tell the two apart, or none checks the result.",
    before: "total - price * count",
    after: "total - (price + count)",
    propose: Propose::Several(propose),
};

pub(super) fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let Expr::Binary(binary) = expr else {
        return Vec::new();
    };
    let from = symbol(&binary.op);
    let span = site.span(&binary.op);
    let (left, right) = (site.span(&binary.left), site.span(&binary.right));
    let swap = |&to: &&'static str| {
        let new = Precedence::of_symbol(to);
        let opens_generics = matches!(to, "<" | "<<") && ends_in_cast(&binary.left);
        let wrap_left = opens_generics || !Precedence::of(&binary.left).fits_left_of(new);
        let wrap_right = !Precedence::of(&binary.right).fits_right_of(new);
        let wrap_whole = !new.fits_in_place_of(site, expr);
        let wraps = [
            (wrap_whole, left.join(right)),
            (wrap_left, left),
            (wrap_right, right),
        ];
        let wraps = wraps.into_iter().filter(|&(needed, _)| needed);
        let mut edits = vec![site.edit(span, to)];
        edits.extend(wraps.flat_map(|(_, span)| site.parenthesise(span)));
        let proposal = site.proposal(&format!("replace {from} with {to}"), span, edits);
        proposal.with_form(Form::Operator { left, right, to })
    };
    replacements(&from).iter().map(swap).collect()
}

fn replacements(symbol: &str) -> &'static [&'static str] {
    match symbol {
        "==" => &["!="],
        "!=" => &["=="],
        "&&" => &["||"],
        "||" => &["&&"],
        "<" => &["==", ">", "<="],
        ">" => &["==", "<", ">="],
        "<=" => &[">"],
        ">=" => &["<"],
        "+" => &["-", "*"],
        "-" | "*" => &["+", "/"],
        "/" => &["%", "*"],
        "%" => &["/", "+"],
        "<<" => &[">>"],
        ">>" => &["<<"],
        "&" => &["|", "^"],
        "|" => &["&", "^"],
        "^" => &["|", "&"],
        "+=" => &["-=", "*="],
        "-=" | "*=" => &["+=", "/="],
        "/=" => &["%=", "*="],
        "%=" => &["/=", "+="],
        "<<=" => &[">>="],
        ">>=" => &["<<="],
        "&=" => &["|="],
        "|=" => &["&="],
        "^=" => &["|=", "&="],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn the_tree_is_kept_with_no_needless_parentheses() {
        check(&OPERATOR, "a += 1", &["a -= 1", "a *= 1"]);
        check(&OPERATOR, "a && b && c", &["a && b || c", "(a || b) && c"]);
        check(
            &OPERATOR,
            "a || b && c",
            &["a && (b && c)", "a || (b || c)"],
        );
        let expected = ["a - b - c", "(a - b) * c", "a + b + c", "a / b + c"];
        check(&OPERATOR, "a - b + c", &expected);
    }

    #[test]
    fn a_cast_never_runs_into_an_angle_bracket() {
        check(&OPERATOR, "a as u8 >= b", &["(a as u8) < b"]);
        check(&OPERATOR, "-a as u8 >> b", &["(-a as u8) << b"]);
    }

    #[test]
    fn an_operator_never_fuses_with_its_neighbour() {
        check(&OPERATOR, "a-*b", &["a+ *b", "a/ *b"]);
        check(&OPERATOR, "a|&b", &["a& &b", "a^ &b"]);
    }

    #[test]
    fn the_arguments_of_macros_are_reached() {
        check(&OPERATOR, "vec![0; a << b]", &["vec![0; a >> b]"]);
        check(
            &OPERATOR,
            r#"write!(f, "", x = a == b)"#,
            &[r#"write!(f, "", x = a != b)"#],
        );
        check(
            &OPERATOR,
            "matches!(a, B | C if d == e)",
            &["matches!(a, B | C if d != e)"],
        );
        check(&OPERATOR, "any!(a: b == c)", &["any!(a: b != c)"]);
        check(&OPERATOR, "const_assert!(A == B)", &[]);
    }
}
