//! The noise that recurs in code which deals with streams, clocks and threads.

use crate::faults::clues::{called, has_word, is_one_of};
use crate::faults::precedence::symbol;
use crate::faults::site::{Function, Node, Site};
use crate::model::Form;
use crate::syntax::{as_literal, last_name, unparenthesised, untyped};
use syn::{Expr, Stmt};

const WRITES: &str = "write writeln flush print fmt serialize encode";
const BUFFERS: &str = "buf buffer bytes scratch";
const CLOCKS: &str = "now elapsed deadline instant";

pub fn of_applications(site: &Site, node: Node, form: &Form) -> Option<&'static str> {
    let is_error = site.scope.prefix.contains("Error");
    if is_error && site.scope.implements.is_some_and(|it| it == "Display")
        || site.function_name() == "expecting"
    {
        return Some("it changes only the wording of an error");
    }
    if site.function().is_some_and(is_a_setting) {
        return Some("it changes only the default of a setting");
    }
    let Node::Expr(expr) = node else { return None };
    match (expr, form) {
        (Expr::Try(tried), Form::Try { .. }) => {
            is_a_write(&tried.expr).then_some("it matters only when a write fails")
        }
        (Expr::Binary(binary), Form::Operator { to, .. }) => of_operator(site, binary, to),
        (Expr::Lit(_), Form::Literal) if is_a_fill_value(site, expr) => {
            Some("it changes only what a buffer holds before it is filled")
        }
        (Expr::Lit(_) | Expr::Path(_) | Expr::Range(_), _) => of_amount(site),
        _ => None,
    }
}

/// `fn default_limit() -> u8 { 16 }`, as serde asks for.
fn is_a_setting(function: Function) -> bool {
    function.sig.ident.to_string().starts_with("default_")
        && function.sig.inputs.is_empty()
        && matches!(&function.block.stmts[..], [Stmt::Expr(value, None)] if as_literal(value).is_some())
}

fn is_a_write(mut step: &Expr) -> bool {
    while let Expr::Await(awaited) = step {
        step = &awaited.base;
    }
    match step {
        Expr::Macro(call) => has_word(&last_name(&call.mac.path), WRITES),
        _ => has_word(&called(step), WRITES),
    }
}

fn of_operator(site: &Site, binary: &syn::ExprBinary, to: &str) -> Option<&'static str> {
    let operands = [&*binary.left, &*binary.right];
    match (&*symbol(&binary.op), to) {
        ("<", "<=") | (">", ">=")
            if operands.iter().any(|it| has_word(&site.brief(*it), CLOCKS)) =>
        {
            Some("two readings of a clock are hardly ever equal")
        }
        ("<", "<=") | (">", ">=")
            if operands.iter().any(|it| site.declared.is_float(it))
                && operands.iter().all(|it| as_literal(it).is_none()) =>
        {
            Some("two computed floats are hardly ever equal")
        }
        ("*", "/") if called(unparenthesised(&binary.right)) == "signum" => {
            Some("dividing by a sign is multiplying by it")
        }
        _ => None,
    }
}

/// The `0` of `[0; n]` or `vec![0; n]`, if the array is of bytes or is called a buffer.
fn is_a_fill_value(site: &Site, value: &Expr) -> bool {
    let is_repeated = site.file.text.as_str()[site.span(value).end..].starts_with(';');
    let is_in_an_array = matches!(
        site.parent(),
        Some(Node::Expr(Expr::Repeat(_)) | Node::Macro(_))
    );
    let is_a_buffer = |parent: &Node| match *parent {
        Node::Stmt(Stmt::Local(local)) => has_word(site.text(untyped(&local.pat)), BUFFERS),
        Node::Field(field) => has_word(site.text(&field.member), BUFFERS),
        _ => false,
    };
    let nearest = site
        .parents
        .iter()
        .rfind(|it| matches!(it, Node::Stmt(_) | Node::Field(_)));
    is_repeated
        && is_in_an_array
        && (site.text(value).ends_with("u8") || nearest.is_some_and(is_a_buffer))
}

/// For a number that moves by one.
fn of_amount(site: &Site) -> Option<&'static str> {
    let mut around = site
        .outer_exprs()
        .skip_while(|it| matches!(it, Expr::Binary(_) | Expr::Range(_)));
    let name = called(around.next()?);
    let kinds = [
        (
            "channel sync_channel bounded",
            "it changes only how much a channel can hold",
        ),
        (
            "from_millis from_micros from_nanos",
            "it changes a time by a moment",
        ),
        (
            "gen_range random_range",
            "it changes only the range of a random number",
        ),
    ];
    let mut kinds = kinds.into_iter();
    kinds.find_map(|(names, label)| is_one_of(&name, names).then_some(label))
}

#[cfg(test)]
mod tests {
    use crate::faults::harness::discovered;

    #[test]
    fn each_kind_is_labelled_and_its_lookalike_is_not() {
        for (noisy, other, fault, label) in [
            (
                "out.write_all(a).await?;",
                "out.parse(a).await?;",
                "ignore",
                "a write fails",
            ),
            (
                "writeln!(out)?;",
                "check!(out)?;",
                "ignore",
                "a write fails",
            ),
            (
                "let mut buf = [0; N];",
                "let mut counts = [0; N];",
                "replace 0",
                "a buffer",
            ),
            (
                "g(vec![0u8; n]);",
                "g(vec![0u8, n]);",
                "replace 0",
                "a buffer",
            ),
            (
                "mpsc::channel(32);",
                "chunks(32);",
                "replace 32",
                "a channel",
            ),
            (
                "fn default_limit() -> u8 { 16 }",
                "fn default_limit(a: u8) -> u8 { 16 }",
                "replace 16",
                "a setting",
            ),
            ("from_millis(5);", "from_secs(5);", "replace 5", "a moment"),
            (
                "rng.gen_range(0..9);",
                "text.get(0..9);",
                "replace 9",
                "random",
            ),
            (
                "when > Instant::now();",
                "when > limit;",
                "replace > with >=",
                "a clock",
            ),
            (
                "a.sqrt() < b;",
                "a.sqrt() < 0.0;",
                "replace < with <=",
                "floats",
            ),
            (
                "a * b.signum();",
                "a * b.abs();",
                "replace * with /",
                "a sign",
            ),
        ] {
            let noise = |code: &str| {
                let faults = discovered(&format!("fn f() {{ {code} }}"));
                faults
                    .into_iter()
                    .find(|it| it.name.starts_with(fault))
                    .expect(code)
                    .noise
            };
            assert!(noise(noisy).is_some_and(|it| it.contains(label)), "{noisy}");
            assert_eq!(noise(other), None, "{other}");
        }
    }
}
