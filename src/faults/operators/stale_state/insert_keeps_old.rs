use super::FAMILY;
use crate::faults::clues::{has_word, is_discarded, is_place, subject};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use crate::model::Span;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "insert-keeps-old",
    family: FAMILY,
    about: "Makes a map's `insert` leave the value that the key already has. If this survives, no test \
            writes one key twice.",
    before: "fn set(cells: &mut HashMap<u32, f64>) { cells.insert(key, value); }",
    after: "fn set(cells: &mut HashMap<u32, f64>) { cells.entry(key).or_insert(value); }",
    propose: Propose::Expr(propose),
};

static AS_STATEMENT: Patterns = Patterns::new(&[[
    "$map.insert($key, $value)",
    "$map.entry($key).or_insert($value)",
    "keep the old value on insert",
]]);

static AS_VALUE: Patterns = Patterns::new(&[[
    "$map.insert($key, $value)",
    "match ($key, $value) { (new_key, new_value) => if $map.contains_key(&new_key) \
     { Some(new_value) } else { $map.insert(new_key, new_value) } }",
    "keep the old value on insert",
]]);

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let Expr::MethodCall(call) = expr else {
        return Vec::new();
    };
    let is_set = matches!(call.args.last(), Some(Expr::Tuple(value)) if value.elems.is_empty());
    if call.method != "insert"
        || is_set
        || !is_map(site, &call.receiver)
        || was_looked_up(site, &call.receiver)
    {
        Vec::new()
    } else if is_discarded(site, expr) {
        AS_STATEMENT.propose(site, expr)
    } else if is_place(&call.receiver) {
        AS_VALUE.propose(site, expr)
    } else {
        Vec::new()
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

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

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
