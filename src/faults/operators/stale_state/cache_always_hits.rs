use super::words::{CACHES, FRESH, VERSIONS, says_dirty};
use crate::faults::clues::{condition_around, has_word, is_one_of, subject};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::force_check;
use crate::faults::pattern::Patterns;
use crate::faults::site::{Node, Site};
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "cache-always-hits",
    about: "Makes a check for staleness say that all is fresh, or a cache answer every key with its \
            first entry. If this survives, no test needs a second computation.",
    before: "if self.dirty { self.total = self.add_up(); }",
    after: "if false { self.total = self.add_up(); }",
    propose: Propose::Expr(propose),
};

static LOOKUPS: Patterns = Patterns::new(&[["$cache.get($key)", "$cache.values().next()"]]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    if let Expr::MethodCall(call) = expr
        && call.method == "get"
        && is_cache(&call.receiver)
        && (site.declared.type_of(&call.receiver))
            .is_none_or(|it| it.is_std_map() || it.name.starts_with("Ref"))
    {
        return LOOKUPS.propose(site, expr, "answer every key with the first entry");
    }
    let value = decides(site, expr).then(|| when_fresh(site, expr))??;
    Some(force_check(site, expr, value))
}

/// Whether an expression is a condition, or an operand of `&&` or `||`.
fn decides(site: &Site, expr: &Expr) -> bool {
    let mut parents = site.parents.iter().rev();
    let outer = parents.find(|it| !matches!(it, Node::Expr(Expr::Unary(_) | Expr::Paren(_))));
    condition_around(site, expr).is_some()
        || matches!(outer, Some(Node::Expr(Expr::Binary(it))) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)))
}

/// The value that a check has when nothing needs to be computed again.
fn when_fresh(site: &Site, check: &Expr) -> Option<bool> {
    let name = subject(check);
    match check {
        Expr::Binary(both) => {
            let is_stamp = |side: &Expr| has_word(&subject(side), VERSIONS) || is_cache(side);
            let is_constant = |side: &Expr| {
                matches!(side, Expr::Lit(_)) || !subject(side).contains(char::is_lowercase)
            };
            let sides = [&*both.left, &*both.right];
            let compares_stamps =
                sides.into_iter().any(is_stamp) && !sides.into_iter().any(is_constant);
            match both.op {
                BinOp::Eq(_) if compares_stamps => Some(true),
                BinOp::Ne(_) if compares_stamps => Some(false),
                _ => None,
            }
        }
        Expr::MethodCall(call) if is_one_of(&name, "contains contains_key") => {
            let owner = site.scope.prefix.rsplit("::").nth(2).unwrap_or_default();
            if says_dirty(&subject(&call.receiver)) {
                return Some(false);
            }
            (is_cache(&call.receiver) || has_word(owner, CACHES)).then_some(true)
        }
        _ if says_dirty(&name) => Some(false),
        // A `valid` that is computed from arguments checks input, not state.
        Expr::Field(_) if has_word(&name, FRESH) => Some(true),
        _ => has_word(&name, "fresh cached uptodate").then_some(true),
    }
}

fn is_cache(expr: &Expr) -> bool {
    has_word(&subject(expr), CACHES)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn checks_say_fresh() {
        check(&OPERATOR, "if !self.valid { g() }", &["if false { g() }"]);
        check(
            &OPERATOR,
            "if self.needs_rebuild { g() }",
            &["if false { g() }"],
        );
        check(
            &OPERATOR,
            "if a && e.is_expired(now) { g() }",
            &["if a && false { g() }"],
        );
        check(
            &OPERATOR,
            "if e.version == self.version { g() }",
            &["if true { g() }"],
        );
        check(
            &OPERATOR,
            "if !memo.contains_key(k) { g() }",
            &["if false { g() }"],
        );
        check(
            &OPERATOR,
            "self.cache.get(&k)",
            &["self.cache.values().next()"],
        );
    }

    #[test]
    fn other_checks_are_left_alone() {
        check(&OPERATOR, "if is_valid(name) { g() }", &[]);
        check(&OPERATOR, "if version == 2 { g() }", &[]);
        check(&OPERATOR, "if needs_comma { g() }", &[]);
        check(&OPERATOR, "g(self.dirty)", &[]);
        check(&OPERATOR, "fn f(cache: &[u8]) { cache.get(1); }", &[]);
    }
}
