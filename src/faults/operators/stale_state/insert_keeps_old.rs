use crate::faults::clues::{has_word, is_discarded, is_one_of, is_place, mentions, subject};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use crate::model::Span;
use crate::syntax::{as_literal, callee, untyped};
use quote::ToTokens;
use syn::{Expr, ExprMethodCall, Pat, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "insert-keeps-old",
    about: "Makes a map's `insert` leave the value that the key already has. If this survives, no test \
            writes one key twice.",
    before: "fn set(cells: &mut HashMap<u32, f64>) { cells.insert(key, value); }",
    after: "fn set(cells: &mut HashMap<u32, f64>) { cells.entry(key).or_insert(value); }",
    propose: Propose::Expr(propose),
};

static AS_STATEMENT: Patterns = Patterns::new(&[[
    "$map.insert($key, $value)",
    "$map.entry($key).or_insert($value)",
]]);

static AS_VALUE: Patterns = Patterns::new(&[[
    "$map.insert($key, $value)",
    "match ($key, $value) { (new_key, new_value) => if $map.contains_key(&new_key) \
     { Some(new_value) } else { $map.insert(new_key, new_value) } }",
]]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::MethodCall(call) = expr else {
        return None;
    };
    let is_set = matches!(call.args.last(), Some(Expr::Tuple(value)) if value.elems.is_empty());
    let what = "keep the old value on insert";
    if call.method != "insert"
        || is_set
        || !is_map(site, &call.receiver)
        || was_looked_up(site, &call.receiver)
        || fills_a_new_map(site, call)
    {
        None
    } else if is_discarded(site, expr) {
        AS_STATEMENT.propose(site, expr, what)
    } else if is_place(&call.receiver) {
        AS_VALUE.propose(site, expr, what)
    } else {
        None
    }
}

/// A list has an `insert` of two arguments too.
fn is_map(site: &Site, receiver: &Expr) -> bool {
    match site.declared.type_of(receiver) {
        Some(found) => found.is_std_map(),
        None => has_word(
            &subject(receiver),
            "map table cache memo index entries cells by",
        ),
    }
}

/// After a lookup or a removal the key is most likely known to be absent, and the fault would change nothing.
fn was_looked_up(site: &Site, map: &Expr) -> bool {
    let Some(function) = site.function() else {
        return false;
    };
    let earlier = Span::new(site.span(function.block).start, site.span(map).start);
    let earlier: String = site.file.text[earlier].split_whitespace().collect();
    let map: String = site.text(map).split_whitespace().collect();
    let lookups = ["get(", "get_mut(", "contains_key(", "remove("];
    lookups
        .iter()
        .any(|lookup| earlier.contains(&format!("{map}.{lookup}")))
}

/// The function makes an empty map, and has put nothing in it but other literal keys.
fn fills_a_new_map(site: &Site, call: &ExprMethodCall) -> bool {
    let (Some(function), Some(key)) = (site.function(), literal_key(call)) else {
        return false;
    };
    let (map, start) = (site.text(&call.receiver), site.span(&call.receiver).start);
    let statements = &function.block.stmts;
    let Ok(own) = statements.binary_search_by_key(&start, |it| site.span(it).start) else {
        return false;
    };
    let is_harmless = |statement: &&Stmt| match statement {
        Stmt::Expr(Expr::MethodCall(other), _) if site.text(&other.receiver) == map => {
            other.method == "insert" && literal_key(other).is_some_and(|other| other != key)
        }
        _ => !mentions(statement.to_token_stream(), map),
    };
    let Some(Stmt::Local(made)) = statements[..own].iter().rfind(|it| !is_harmless(it)) else {
        return false;
    };
    let maker = made.init.as_ref().and_then(|init| callee(&init.expr));
    matches!(untyped(&made.pat), Pat::Ident(name) if name.ident == map)
        && maker.is_some_and(|it| it == "new" || it == "default" || it == "with_capacity")
}

/// The literal of a key such as `1`, `"a"` or `"a".to_owned()`.
fn literal_key(call: &ExprMethodCall) -> Option<&syn::Lit> {
    as_literal(match call.args.first()? {
        Expr::MethodCall(owned)
            if is_one_of(&owned.method.to_string(), "to_owned to_string into") =>
        {
            &owned.receiver
        }
        key => key,
    })
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::{check, faults};

    #[test]
    fn a_result_that_is_used_keeps_its_type() {
        check(
            &OPERATOR,
            "g(map.insert(k, v))",
            &[
                "g(match (k, v) { (new_key, new_value) => if map.contains_key(&new_key) { Some(new_value) } else { map.insert(new_key, new_value) } })",
            ],
        );
    }

    #[test]
    fn a_new_map_has_no_old_value_for_a_new_literal_key() {
        for (code, expected) in [
            (
                r#"map.insert("a".to_owned(), 1); let n = 2; map.insert("b".into(), n);"#,
                0,
            ),
            ("map.insert(1, 1); map.insert(1, 2);", 1),
            ("map.insert(k, 1); map.insert(1, 2);", 2),
            ("load(&mut map); map.insert(1, 2);", 1),
            ("for n in all { map.insert(1, n); }", 1),
        ] {
            let code = format!("let mut map = HashMap::new(); {code}");
            assert_eq!(faults(&OPERATOR, &code).len(), expected, "{code}");
        }
    }

    #[test]
    fn lists_sets_and_absent_keys_are_left_alone() {
        check(&OPERATOR, "self.map.insert(k, ());", &[]);
        check(
            &OPERATOR,
            "let mut map = Self::new(); map.insert(k, v);",
            &[],
        );
        check(
            &OPERATOR,
            "fn f(table: &mut Vec<u8>) { table.insert(0, 1); }",
            &[],
        );
        check(
            &OPERATOR,
            "if !map.contains_key(&k) { map.insert(k, v); }",
            &[],
        );
    }
}
